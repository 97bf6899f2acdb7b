"""Convolutions, pooling and the other functions on images. They load at their first use."""
