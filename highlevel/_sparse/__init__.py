"""Sparse tensors, and the functions on them."""
