"""TensorFlow 1's initializer of tables."""

from typing import Any

import highlevel


def tables_initializer(name: str = "init_all_tables") -> Any:
    """An op that fills all the static tables of the default graph. In eager mode, None."""
    if highlevel.executing_eagerly():
        return None
    fills = highlevel.get_collection(highlevel.GraphKeys.TABLE_INITIALIZERS)
    return highlevel.group(fills, name=name)


initialize_all_tables = tables_initializer
