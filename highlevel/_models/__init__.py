"""Whole models: SavedModels and meta graphs."""
