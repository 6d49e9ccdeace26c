"""The hardware, and running a network on ONNX Runtime or torch."""
