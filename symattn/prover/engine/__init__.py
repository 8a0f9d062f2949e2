"""The search for proofs: contexts, goals, and the guidance that samples give."""
