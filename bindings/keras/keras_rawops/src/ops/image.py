"""The functions behind `keras.src.ops.image`."""
