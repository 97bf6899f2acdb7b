"""The functions of `highlevel`, a module for each group. Each is made of raw ops."""
