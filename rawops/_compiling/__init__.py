"""Writing C for a function, and loading it as a custom op. `compiled.py` is the way in."""
