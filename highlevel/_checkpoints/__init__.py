"""Saving and loading variables, and the objects that lead to them."""
