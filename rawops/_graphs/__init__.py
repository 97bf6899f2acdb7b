"""Graphs, their nodes, sessions and gradients."""
