"""What only the training of `seq2seq` needs."""
