"""Exact numbers, rigorous balls, and the arithmetics that models and learners share."""
