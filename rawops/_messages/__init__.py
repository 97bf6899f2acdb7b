"""TensorFlow's protocol buffers as Python objects, which need no other package."""
