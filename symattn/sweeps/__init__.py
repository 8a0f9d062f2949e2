"""Sweeps that measure learners against exact targets."""
