"""Learns from a corpus how its text is cut into sentences, tokens and words."""
