"""Running a model on lines of any width: ONNX Runtime or PyTorch, on a CPU or a GPU."""
