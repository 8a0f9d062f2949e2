"""The inputs that an audit tries."""
