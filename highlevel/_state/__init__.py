"""Variables, and the objects that own or guard them."""
