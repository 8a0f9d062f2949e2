"""Proof and counterexample search. It only suggests; the kernel decides."""
