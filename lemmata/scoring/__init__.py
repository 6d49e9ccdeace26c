"""Scores analyses against a gold corpus."""
