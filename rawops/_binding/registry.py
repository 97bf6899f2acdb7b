"""The signatures of ops, read from the C registry on first use."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .attrs import AttrDef, get_attr, has_value, set_attr
from .dtypes import BY_CODE, DType, int32, string
from .library import Pointer, c_text, checked, lib, text

_MOST_CALLS = 256

# Where TensorFlow's Python functions name an argument otherwise than the op does.
_RENAMED = {
    "reduction_indices": "axis",
    "ReduceJoin.reduction_indices": "reduction_indices",
    "squeeze_dims": "axis",
    "split_dim": "axis",
    "ExpandDims.dim": "axis",
    "Select.t": "x",
    "Select.e": "y",
    "Where.input": "condition",
}


class ArgDef(NamedTuple):
    """One input or output of an op's signature."""

    name: str
    text: str
    dtype: DType | None
    type_attr: AttrDef | None
    length_attr: AttrDef | None  # For a list: N, or the list of its dtypes.
    index_dtype: DType | None = None  # If its numbers are all integers: the dtype for Python's own.
    has_peers: bool = False  # Whether other tensors among the inputs must have the same dtype.


class OpDef:
    """An op's signature."""

    def __init__(self, name: str) -> None:
        op = checked(lib.ro_op_find(c_text(name, "an op's name")))

        self.name = name
        self.summary = text(lib.ro_op_summary(op))
        self.library = text(lib.ro_op_library(op))
        self.is_stateful = bool(lib.ro_op_is_stateful(op))
        self.attrs = [_attr(op, i) for i in range(lib.ro_op_part_count(op, lib.RO_ATTRS))]
        self.inputs = _args(op, lib.RO_INPUTS, self.attrs)
        self.outputs = _args(op, lib.RO_OUTPUTS, self.attrs)

        blank = self._new_call()
        self.defaults = {a.name: get_attr(blank, a) for a in self.attrs if has_value(blank, a)}

        self.attr_names = [attr.name for attr in self.attrs]
        self.inputs = [
            arg._replace(index_dtype=self._index_dtype(arg), has_peers=self._has_peers(arg))
            for arg in self.inputs
        ]

        # The attrs that a caller gives, as opposed to those that the inputs decide.
        inferred = {attr for arg in self.inputs for attr in (arg.type_attr, arg.length_attr)}
        self.parameters = [attr for attr in self.attrs if attr not in inferred]

        self.has_list_inputs = any(arg.length_attr for arg in self.inputs)
        self.has_one_output = len(self.outputs) == 1 and not self.outputs[0].length_attr

        # What stands for a parameter that is left out. For a shape, None means an unknown rank.
        self.omitted = {
            attr.name: self.defaults.get(attr.name) if attr.kind == lib.RO_ATTR_SHAPE else None
            for attr in self.parameters
        }

        self.result_type: Any = None
        if len(self.outputs) > 1:
            names = [arg.name for arg in self.outputs]
            fields = [(_identifier(field, names), Any) for field in names]
            self.result_type = NamedTuple(_identifier(name), fields)  # type: ignore[misc]

        self.calls: dict[tuple[Any, ...], Pointer] = {}
        self._can_cache = all(a.kind < lib.RO_ATTR_TENSOR for a in self.parameters)

    def _index_dtype(self, arg: ArgDef) -> DType | None:
        attr = arg.type_attr
        allowed = [dtype for dtype in (attr and attr.dtypes) or () if dtype is not string]
        if not attr or not allowed or not all(dtype.is_integer for dtype in allowed):
            return None

        usual = int32 if int32 in allowed else allowed[0]
        default = self.defaults.get(attr.name)
        return default if isinstance(default, DType) else usual

    def _has_peers(self, arg: ArgDef) -> bool:
        attr = arg.type_attr
        if attr is None or attr.is_list:
            return False
        return bool(arg.length_attr) or sum(other.type_attr is attr for other in self.inputs) > 1

    @property
    def function_name(self) -> str:
        """The op's name in snake case."""
        return _identifier(
            re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", self.name).lower()
        )

    def attr(self, name: str) -> AttrDef:
        """The attr of a name."""
        for attr in self.attrs:
            if attr.name == name:
                return attr
        raise ValueError(f"{self.name} has no attr {name!r}")

    def python_name(self, name: str) -> str:
        """The keyword for an input or an attr."""
        renames = {} if self.library else _RENAMED
        renamed = renames.get(f"{self.name}.{name}") or renames.get(name, name)
        taken = [entry.name for entry in self.inputs] + [attr.name for attr in self.parameters]
        return _unused(renamed, taken) if renamed == "name" else _identifier(renamed, taken)

    def _new_call(self) -> Pointer:
        return checked(lib.ro_call_new(self.name.encode()))

    def prepare(self, values: tuple[Any, ...]) -> Pointer:
        """A new C call with a value for each of `parameters`. None leaves a default in place."""
        call = self._new_call()
        for attr, value in zip(self.parameters, values, strict=True):
            if value is not None or (attr.kind == lib.RO_ATTR_SHAPE and not attr.is_list):
                set_attr(call, attr, value)
        return call

    def call(self, values: tuple[Any, ...]) -> Pointer:
        """The same as `prepare`, but shared: it must not be changed."""
        try:
            return self.calls[values]
        except KeyError:
            call = self.prepare(values)
        except TypeError:
            return self.prepare(values)

        if len(self.calls) >= _MOST_CALLS:
            self.calls.clear()
        if self._can_cache and all(map(_is_constant, self.parameters, values)):
            self.calls[values] = call
        return call


def _is_constant(attr: AttrDef, value: Any) -> bool:
    """Whether a value is safe as a key: it cannot change, and equal ones mean the same."""
    if type(value) is tuple:
        return all(_is_constant(attr, item) for item in value)
    if attr.kind == lib.RO_ATTR_FLOAT and value is not None:
        return type(value) in (int, float) and value != 0  # It would equal -0.0.
    if attr.kind == lib.RO_ATTR_TYPE and isinstance(value, int):
        return False  # It would equal True or 1.0, which name no dtype.
    return value is None or isinstance(value, int | str | DType | type)


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(name + "_", taken) if name + "_" in taken else name + "_"


def _identifier(name: str, taken: Sequence[str] = ()) -> str:
    return _unused(name, taken) if keyword.iskeyword(name) else name


def _attr(op: Pointer, index: int) -> AttrDef:
    allowed = lib.ro_op_attr_dtypes(op, index)
    return AttrDef(
        name=text(lib.ro_op_part_name(op, lib.RO_ATTRS, index)),
        text=text(lib.ro_op_part_text(op, lib.RO_ATTRS, index)),
        kind=lib.ro_op_attr_kind(op, index),
        is_list=bool(lib.ro_op_attr_is_list(op, index)),
        dtypes=tuple(dtype for code, dtype in BY_CODE.items() if allowed >> code & 1),
    )


def _args(op: Pointer, part: int, attrs: list[AttrDef]) -> list[ArgDef]:
    args = []
    by_index = dict(enumerate(attrs))

    for i in range(lib.ro_op_part_count(op, part)):
        type_attr = by_index.get(lib.ro_op_arg_type_attr(op, part, i))
        count_attr = by_index.get(lib.ro_op_arg_count_attr(op, part, i))
        args.append(
            ArgDef(
                name=text(lib.ro_op_part_name(op, part, i)),
                text=text(lib.ro_op_part_text(op, part, i)),
                dtype=BY_CODE.get(lib.ro_op_arg_dtype(op, part, i)),
                type_attr=type_attr,
                length_attr=type_attr if type_attr and type_attr.is_list else count_attr,
            )
        )
    return args


KNOWN: dict[str, OpDef] = {}


def op_def(name: str) -> OpDef:
    """The signature of a registered op."""
    try:
        return KNOWN[name]
    except KeyError:
        return KNOWN.setdefault(name, OpDef(name))


def list_ops() -> list[str]:
    """The names of the registered ops, sorted."""
    return sorted(text(lib.ro_op_name(lib.ro_op_at(i))) for i in range(lib.ro_op_count()))
