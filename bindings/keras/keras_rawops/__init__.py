"""A backend for Keras 3. Keras imports `keras_rawops.src` when `KERAS_BACKEND` is `rawops`."""
