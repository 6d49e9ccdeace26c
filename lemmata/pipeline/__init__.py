"""Analyze-then-write, for the command and the server: `slices.Pipeline`."""
