"""The C side of a store."""

from .._files.stores import StoreCore, keyed_options, variable_dtype
