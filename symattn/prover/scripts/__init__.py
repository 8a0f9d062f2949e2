"""Proof scripts: results stated step by step, each step settled by the kernel."""
