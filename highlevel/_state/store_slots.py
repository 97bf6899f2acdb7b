"""An optimizer in a store: what its slots are named there, and how later ones follow it in."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Callable, Mapping
from multiprocessing.reduction import ForkingPickler
from typing import TYPE_CHECKING, Any

from rawops._runtime import dtypes, files, mode

from .._checkpoints.object_graph import children, has_slots, is_optimizer
from .slots import new_state_hooks
from .trackable import unwrapped
from .variable import Variable

if TYPE_CHECKING:
    from .store import Store

# Beside numbered slots: a checksum of the names of the variables that they were made for.
_ORDER = "_variables.order"


def own_children(value: Any) -> dict[Any, Any]:
    """What an optimizer trains is named by the model, as a server with no optimizer names it."""
    found = children(value)
    if is_optimizer(value):
        found.pop("_trainable_variables", None)
    return found


def entries_beside(
    store: Store, optimizer: Any, path: tuple[str, ...], named: Mapping[str, Any]
) -> dict[str, Any]:
    """What attaches with an optimizer, apart from the variables in `named`, which paths reach."""
    if has_slots(optimizer):
        return _slots_by_variable(optimizer, path, {**store._known, **named})
    return _order_of_slots(store, optimizer, path, named)


def _slots_by_variable(
    optimizer: Any, path: tuple[str, ...], variables: Mapping[str, Any]
) -> dict[str, Any]:
    """Those of TensorFlow 1's optimizers go by the names of their variables."""
    slots = {
        ".".join((*path, slot_name, name)): optimizer.get_slot(variable, slot_name)
        for name, variable in variables.items()
        for slot_name in optimizer.get_slot_names()
    }
    return {name: slot for name, slot in slots.items() if slot is not None}


def _order_of_slots(
    store: Store, optimizer: Any, path: tuple[str, ...], named: Mapping[str, Any]
) -> dict[str, Any]:
    """Refuse numbered slots that would go to the wrong variables. New ones get a checksum."""
    prefix, order = ".".join((*path, "_variables", "")), ".".join((*path, _ORDER))
    stored, wanted = ({n for n in names if n.startswith(prefix)} for names in (store, named))
    if not wanted:
        return {}

    slots, checksum = stored - {order}, _checksum(store, optimizer, named)
    if slots and slots != wanted and getattr(optimizer, "_has_all_slots", False):
        raise _misfit(prefix, f"the store has {len(slots)}, and this optimizer {len(wanted)}")
    if checksum is None:
        return {}

    with mode.building(None):
        if order in stored and int(store[order]) != checksum:
            raise _misfit(prefix, "or for these in another order")
        return {} if stored else {order: Variable(checksum, False, dtype=dtypes.int64, name=order)}


def _checksum(store: Store, optimizer: Any, named: Mapping[str, Any]) -> int | None:
    """Of the names that the trained variables have in the store, or None if one has none."""
    arriving = {id(variable): name for name, variable in named.items()}
    trained = map(unwrapped, getattr(optimizer, "_trainable_variables", ()))
    plain: list[Any] = [v for v in trained if isinstance(v, Variable)]  # Keyed ones hold theirs.
    names: list[Any] = [v._stored[1] if store._has(v) else arriving.get(id(v)) for v in plain]
    return zlib.crc32("\0".join(names).encode()) if names and None not in names else None


def outdated_orders(reader: files.Reader, named: Mapping[str, Any]) -> list[str]:
    """A store's checksums that a file lacks. Refuse a file whose slots have another."""
    orders = [name for name in named if f".{name}".endswith(f".{_ORDER}")]
    for name in orders:
        if name in reader and int(reader.read(name)) != int(named[name]):
            raise _misfit(name.removesuffix("order"), f"not for those of '{reader.path}'")
    return [name for name in orders if name not in reader]


def _misfit(prefix: str, how: str) -> ValueError:
    return ValueError(
        f"the slots under {prefix!r} were made for other variables ({how}): delete all that the "
        "store has under that prefix, or attach the optimizer under another name"
    )


def follow(optimizer: Any, attach_new_state: Callable[[Any], None]) -> None:
    """Have this called with the optimizer when it makes slots, also in another process."""
    new_state_hooks[optimizer] = attach_new_state
    ForkingPickler.register(type(optimizer), _with_its_hook)


def _with_its_hook(optimizer: Any) -> Any:
    """An optimizer may be sent before its first step, and then makes its slots over there."""
    make, arguments, *rest = optimizer.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    return _hooked_again, (make, arguments, new_state_hooks.get(optimizer)), *rest


def _hooked_again(make: Callable[..., Any], arguments: tuple[Any, ...], hook: Any) -> Any:
    optimizer = make(*arguments)
    if hook:
        follow(optimizer, hook)
    return optimizer
