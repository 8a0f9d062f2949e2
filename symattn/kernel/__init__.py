"""The proof kernel: the only code that makes a verdict."""
