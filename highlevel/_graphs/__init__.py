"""Graphs, sessions, control flow and traced functions."""
