"""Handles, errors and signatures: the C library as Python meets it."""
