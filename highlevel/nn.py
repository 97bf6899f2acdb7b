"""TensorFlow's `nn` namespace."""
