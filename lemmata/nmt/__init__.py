"""The seq2seq engine (Ugray 2019). Inference on a CPU imports neither torch nor OpenNMT."""
