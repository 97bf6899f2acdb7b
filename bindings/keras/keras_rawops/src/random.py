"""The functions behind `keras.random`."""
