"""Tensors: their values, their operators, and running ops on them."""
