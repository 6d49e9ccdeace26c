"""The shared BPE model, and the source and target lines made with it."""
