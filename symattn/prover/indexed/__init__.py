"""The search for proofs about sums, entries and logic. It leaves scalar obligations to `scalar`."""
