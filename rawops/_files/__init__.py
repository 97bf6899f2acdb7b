"""Checkpoint files, and the paths that name them."""
