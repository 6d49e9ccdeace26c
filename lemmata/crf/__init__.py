"""The restricted CRF: one bi-LSTM pass a sentence, the category first, then the rest of the tag."""
