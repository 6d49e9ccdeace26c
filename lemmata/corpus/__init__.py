"""Corpus files, bracketed tags and metrics."""
