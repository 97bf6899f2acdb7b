"""The functions behind `keras.src.ops.linalg`."""
