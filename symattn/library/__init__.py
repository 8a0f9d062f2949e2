"""Named lemmas for every size. Each is stored with its proof, which the kernel checks on use."""
