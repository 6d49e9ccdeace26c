"""What only the training of `crf` and `transformer` needs."""
