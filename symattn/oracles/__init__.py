"""Oracles, which hide a model and answer queries."""
