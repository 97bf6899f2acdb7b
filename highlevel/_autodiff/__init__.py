"""Tapes, gradients of graphs, and gradient rules in Python."""
