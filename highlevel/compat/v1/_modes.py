"""TensorFlow 1's switches between the modes."""

import contextlib
from typing import Any

import highlevel
from highlevel._unsupported import refuse
from rawops._runtime.tensors import give_dimensions

__all__ = [
    "colocate_with",
    "control_flow_v2_enabled",
    "disable_control_flow_v2",
    "disable_eager_execution",
    "disable_v2_behavior",
    "disable_v2_tensorshape",
    "enable_control_flow_v2",
    "enable_eager_execution",
    "enable_resource_variables",
    "enable_v2_behavior",
    "enable_v2_tensorshape",
    "executing_eagerly_outside_functions",
]

_control_flow_v2 = True


def disable_eager_execution() -> None:
    """Switch the process to graph mode."""
    highlevel.set_execution_mode(highlevel.GRAPH_MODE)


def enable_eager_execution(
    config: None = None, device_policy: None = None, execution_mode: None = None
) -> None:
    """Switch the process to eager mode."""
    refuse(config=config, device_policy=device_policy, execution_mode=execution_mode)
    highlevel.set_execution_mode(highlevel.EAGER_MODE)


def executing_eagerly_outside_functions() -> bool:
    """Whether ops would run at once, if no `function` were being traced."""
    with highlevel.init_scope():
        return highlevel.executing_eagerly()


def colocate_with(op: Any, ignore_existing: bool = False) -> contextlib.nullcontext[None]:
    """A context that changes nothing, since all ops are on one device."""
    return contextlib.nullcontext()


def disable_control_flow_v2() -> None:
    """Have `cond` unpack a list of one result in graphs too. It builds the same nodes."""
    global _control_flow_v2
    _control_flow_v2 = False


def enable_control_flow_v2() -> None:
    """Undo `disable_control_flow_v2`."""
    global _control_flow_v2
    _control_flow_v2 = True


def control_flow_v2_enabled() -> bool:
    """False after `disable_control_flow_v2`."""
    return _control_flow_v2


def disable_v2_tensorshape() -> None:
    """Have the items of a shape be `Dimension`s, as in `x.shape[0].value`."""
    give_dimensions(True)


def enable_v2_tensorshape() -> None:
    """Undo `disable_v2_tensorshape`."""
    give_dimensions(False)


def disable_v2_behavior() -> None:
    """Switch to graph mode, and to the older `cond` and shapes."""
    disable_v2_tensorshape()
    disable_eager_execution()
    disable_control_flow_v2()


def enable_v2_behavior() -> None:
    """Undo `disable_v2_behavior`."""
    enable_v2_tensorshape()
    enable_eager_execution()
    enable_control_flow_v2()


def enable_resource_variables() -> None:
    """Does nothing: every variable is a resource variable."""
