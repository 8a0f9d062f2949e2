"""Witnesses for the sign of a polynomial, which the kernel checks by multiplying them out."""
