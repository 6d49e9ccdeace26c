"""The model folder: its card and its files."""
