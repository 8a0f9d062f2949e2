"""Whole runs of `audit` and `stress`, from their arguments to their files."""
