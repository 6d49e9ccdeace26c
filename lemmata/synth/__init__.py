"""Synthetic corpora: raw text, labelled by a teacher model on Dask."""
