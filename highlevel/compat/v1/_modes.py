"""TensorFlow 1's switches between the modes."""

import highlevel

__all__ = ["disable_eager_execution", "disable_v2_behavior", "enable_eager_execution"]


def disable_eager_execution() -> None:
    """Switch the process to graph mode."""
    highlevel.set_execution_mode(highlevel.GRAPH_MODE)


def enable_eager_execution() -> None:
    """Switch the process to eager mode."""
    highlevel.set_execution_mode(highlevel.EAGER_MODE)


disable_v2_behavior = disable_eager_execution
