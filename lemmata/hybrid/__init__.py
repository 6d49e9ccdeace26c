"""The default engine: `crf` drafts every word, and `seq2seq` rescores the drafts in doubt."""
