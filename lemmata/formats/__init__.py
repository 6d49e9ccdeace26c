"""Readers and writers of corpora and tables, and the notation of tags."""
