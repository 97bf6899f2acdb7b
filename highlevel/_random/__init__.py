"""Random numbers beyond the everyday ones: generators, and samples of classes."""
