"""Learners, which recover a model from an oracle's answers."""
