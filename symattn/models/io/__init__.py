"""Models to and from files: target files, and the checkpoints of trained networks."""
