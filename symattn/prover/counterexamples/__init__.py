"""The search for points: counterexamples, and examples that satisfy the assumptions."""
