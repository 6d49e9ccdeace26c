"""The model folder, and running a network on ONNX Runtime or torch."""
