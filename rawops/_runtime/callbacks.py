"""Python functions as nodes of a graph, and Python objects as tensors."""

from .._graphs.callbacks import (
    add_callback,
    eagerly,
    handle_for,
    object_in,
    running_session,
    thread_cap,
)
