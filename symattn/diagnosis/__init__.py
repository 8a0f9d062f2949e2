"""Names what a function does, from its answers alone."""
