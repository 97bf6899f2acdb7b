"""Rules for lists of small tensors of one shape, which become dense arrays.

A list stays dense only if every op on it has a rule here, and no version is read after a change.
Otherwise a rule raises `NeedsBox`, and in the next attempt that list is the library's own.
"""

from __future__ import annotations

import dataclasses

from .._binding.shapes import TensorShape
from .._tensors.tensor import address_of
from .rules import Site, can_index, rule
from .values import C_TYPES, Items, Kind, Value, c_copy, c_dtype, c_shape, full_shape

MAKERS = ("EmptyTensorList", "TensorListReserve", "TensorListFromTensor")
_MOST_ITEM_ELEMENTS = 256  # The library's lists share a larger item, and do not copy it.


class NeedsBox(Exception):
    """A list cannot be dense."""

    def __init__(self, dense: Value) -> None:
        self.list = dense


def _item(value: Value) -> Value:
    """What each item of a dense list is like."""
    assert value.items
    item = Value(value.items.dtype, value.items.shape)
    if not 0 < item.size <= _MOST_ITEM_ELEMENTS or len(item.shape or ()) > 8:
        raise NeedsBox(value)
    return item


def _hint(value: Value) -> TensorShape | None:
    """The shape that a constant stands for."""
    if value.constant is None or len(value.shape or ()) > 1:
        return None
    return TensorShape([n if n >= 0 else None for n in value.numpy()] if value.shape else None)


def _new_list(site: Site, hint: Value) -> Value | None:
    dtype, declared = site.node.get_attr("element_dtype"), _hint(hint)
    if declared is None or dtype.name not in C_TYPES:
        return None

    items = Items(address_of(site.node.outputs[0]), dtype, declared, full_shape(declared))
    return site.writer.placed(dataclasses.replace(site.outputs[0], items=items))


def _show(dense: Value, item: Value) -> None:
    """Learn the items' shape from one that is stored."""
    assert dense.items
    if dense.items.shape is None and dense.items.declared.is_compatible_with(item.shape):
        dense.items.shape = item.shape
    if (_item(dense).shape, dense.items.dtype) != (item.shape, item.dtype):
        raise NeedsBox(dense)


def _name(site: Site, changes: bool = False) -> str:
    """That of the list in the first input."""
    if changes and not site.inputs[0].is_last_use:
        raise NeedsBox(site.inputs[0])
    return site.writer.ready(site.inputs[0]).name


def _index(site: Site) -> str:
    if site.inputs[1].shape != ():
        raise NeedsBox(site.inputs[0])
    return f"{site.writer.elements(site.inputs[1])}[0]"


def _read_item(site: Site, hint: Value) -> Value:
    """What each item is like, if the op agrees."""
    item, shape = _item(site.inputs[0]), _hint(hint)
    is_same = site.node.get_attr("element_dtype") == item.dtype
    if not (is_same and shape is not None and shape.is_compatible_with(item.shape)):
        raise NeedsBox(site.inputs[0])
    return item


def _reach(site: Site, dense: Value, index: str) -> None:
    """Make the list long enough for an index."""
    assert dense.place and dense.items
    name, size = dense.place.name, site.writer.item_bytes(dense.items)
    site.writer.line(f"REACH({name}, {index}, {size});")


def _stored(site: Site, item: Value, index: str) -> str:
    """The elements of an item of the list in the first input."""
    return f"(({site.writer.c_type(item)} *){_name(site)}.items + (int64_t){index} * {item.size})"


def _may_write(name: str, index: str, grows: bool) -> str:
    return f"(uint64_t){index} < {'INT32_MAX' if grows else name + '.length'}"


@rule("EmptyTensorList TensorListReserve")
def _make(site: Site) -> list[Value] | None:
    count, is_empty = site.inputs[1], site.node.type == "EmptyTensorList"
    is_plain = count.shape == () and (not is_empty or count.numpy() == -1)
    dense = _new_list(site, site.inputs[0]) if is_plain else None
    if dense is None:
        return None

    length = "0" if is_empty else f"{site.writer.elements(count)}[0]"
    with site.checked(f"{length} >= 0"):
        site.writer.line(f"{site.writer.ready(dense).name}.length = {length};")
    return [dense]


@rule("TensorListFromTensor")
def _unstack(site: Site) -> list[Value] | None:
    writer, rows = site.writer, site.inputs[0]
    dense = _new_list(site, site.inputs[1]) if can_index(rows) and rows.shape else None
    if dense is None or not rows.shape:
        return None

    _show(dense, Value(rows.dtype, rows.shape[1:]))
    elements, name = writer.elements(rows), writer.ready(dense).name
    _reach(site, dense, str(rows.shape[0] - 1))
    writer.line(f"memcpy({name}.items, {elements}, {rows.bytes});")
    writer.line(f"memset({name}.states, RO_ITEM_IS_SET, {rows.shape[0]});")
    return [dense]


@rule("TensorListSetItem TensorListPushBack")
def _write(site: Site) -> list[Value] | None:
    writer, dense, item = site.writer, site.inputs[0], site.inputs[-1]
    if not dense.items:
        return None

    _show(dense, item)
    name, elements, pushes = _name(site, changes=True), writer.elements(item), len(site.inputs) == 2
    index = f"{name}.length" if pushes else _index(site)
    grows = pushes or site.node.get_attr("resize_if_index_out_of_bounds")

    with site.checked(_may_write(name, index, grows)):
        writer.line(f"int64_t at = {index};")
        _reach(site, dense, "at")
        writer.line(f"{name}.states[at] |= RO_ITEM_IS_SET;")
        writer.line(c_copy(_stored(site, item, "at"), elements, item.size))
    return [dense]


@rule("TensorListGuardWrite")
def _guard_write(site: Site) -> list[Value] | None:
    dense = site.inputs[0]
    if not dense.items:
        return None

    name, index = _name(site, changes=True), _index(site)
    is_inside = _may_write(name, index, site.node.get_attr("dynamic_size"))

    with site.checked(f"{is_inside} && !ro_item_state({name}, {index})"):
        _reach(site, dense, index)
        if site.node.get_attr("clear_after_read"):
            site.writer.line(f"{name}.states[{index}] = RO_ITEM_CLEARS;")
    return [dense]


@rule("TensorListGuardFill")
def _guard_fill(site: Site) -> list[Value] | None:
    dense, replaced = site.inputs
    if not (dense.items and replaced.items and site.node.inputs[0].op.type == MAKERS[-1]):
        return None

    name, old = _name(site, changes=True), site.writer.ready(replaced).name
    fits = "true" if site.node.get_attr("dynamic_size") else f"{name}.length <= {old}.length"
    with site.checked(f"{fits} && !states_in({old})"):
        if site.node.get_attr("clear_after_read"):
            site.writer.line(
                f"memset({name}.states, RO_ITEM_IS_SET | RO_ITEM_CLEARS, {name}.length);"
            )
    return [dense]


@rule("TensorListGuardRead TensorListGuardReadAll")
def _guard_read(site: Site) -> list[Value] | None:
    if not site.inputs[0].items:
        return None

    name = _name(site)
    if len(site.inputs) == 1:
        with site.checked(f"!(states_in({name}) & RO_ITEM_IS_CLEARED)"):
            return site.inputs

    index = _index(site)
    state = f"ro_item_state({name}, {index})"
    with site.checked(f"!({state} & RO_ITEM_IS_CLEARED)"):
        if site.node.get_attr("clear"):
            site.writer.line(
                f"if ({state} & RO_ITEM_CLEARS) {name}.states[{index}] |= RO_ITEM_IS_CLEARED;"
            )
    return site.inputs[:1]


@rule("TensorListGetItem")
def _read(site: Site) -> list[Value] | None:
    if not site.inputs[0].items:
        return None

    writer, name, index = site.writer, _name(site), _index(site)
    item = writer.array(_read_item(site, site.inputs[2]))

    with site.checked(f"ro_item_state({name}, {index}) & RO_ITEM_IS_SET", item):
        writer.line(c_copy(writer.elements(item), _stored(site, item, index), item.size))
    return [item]


@rule("TensorListGetItem")
def _read_boxed(site: Site) -> list[Value] | None:
    """Such as a residual that a forward function gave."""
    writer, (boxed, index, hint), item = site.writer, site.inputs, site.outputs[0]
    is_small = item.is_small and item.size <= _MOST_ITEM_ELEMENTS
    if not (is_small and boxed.place and index.shape == () and _hint(hint) is not None):
        return None

    place = f"{writer.ready(boxed).name}, {writer.elements(index)}[0]"
    item, form = writer.array(item), f"{c_dtype(item.dtype)}, {c_shape(item.shape)}"
    with site.checked(f"found = ro->item({place}, {form})", item):
        writer.line(c_copy(writer.elements(item), f"(({writer.c_type(item)} *)found)", item.size))
    return [item]


@rule("TensorListLength")
def _length(site: Site) -> list[Value] | None:
    if not site.inputs[0].items:
        return None

    length = site.writer.array(site.outputs[0])
    site.writer.line(f"{site.writer.elements(length)}[0] = {_name(site)}.length;")
    return [length]


@rule("TensorListStack")
def _stack(site: Site) -> list[Value] | None:
    if not site.inputs[0].items:
        return None

    writer, name, item = site.writer, _name(site), _read_item(site, site.inputs[1])
    count = (site.outputs[0].shape or [site.node.get_attr("num_elements")])[0]
    shape = (count, *(item.shape or ())) if count >= 0 else None
    output = writer.placed(Value(item.dtype, shape), Kind.BOX)

    is_usual = f"ro_item_state({name}, 0) & RO_ITEM_IS_SET"
    with site.checked(is_usual + f" && {name}.length == {count}" * (count >= 0), output):
        form = f"{c_dtype(item.dtype)}, {c_shape(item.shape)}"
        writer.line(f"TRY(ro->stack(&{writer.ready(output).name}, {form}, {name}));")
    return [output]
