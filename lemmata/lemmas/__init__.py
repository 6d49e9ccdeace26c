"""Which lemmas a form may have, and how likely each is for a tag. `lemmatizer` is the way in."""
