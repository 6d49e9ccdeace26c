"""What only the training of the lemmatizer needs."""
