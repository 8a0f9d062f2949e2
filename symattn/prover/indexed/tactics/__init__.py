"""The tactics for a fact about sums and entries."""
