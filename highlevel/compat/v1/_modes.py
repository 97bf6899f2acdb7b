"""TensorFlow 1's switches between the modes."""

import highlevel

__all__ = ["disable_eager_execution", "disable_v2_behavior", "enable_eager_execution"]
__all__ += ["enable_control_flow_v2", "enable_resource_variables", "enable_v2_behavior"]


def disable_eager_execution() -> None:
    """Switch the process to graph mode."""
    highlevel.set_execution_mode(highlevel.GRAPH_MODE)


def enable_eager_execution() -> None:
    """Switch the process to eager mode."""
    highlevel.set_execution_mode(highlevel.EAGER_MODE)


def enable_resource_variables() -> None:
    """Does nothing: every variable is a resource variable."""


def enable_control_flow_v2() -> None:
    """Does nothing: every branch and loop is a node with bodies."""


disable_v2_behavior = disable_eager_execution
enable_v2_behavior = enable_eager_execution
