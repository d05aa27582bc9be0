"""The benchmark's nets in PyTorch: the reference for our results, and the peer for our speed."""
