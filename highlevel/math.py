"""TensorFlow's `math` namespace."""
