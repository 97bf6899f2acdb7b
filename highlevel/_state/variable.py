"""`Variable`: a tensor that changes. The longer methods are in the files beside this one."""

from __future__ import annotations

import contextlib
import itertools
import types
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype, errors
from rawops._runtime import (
    DTypeLike,
    Operand,
    Operation,
    ShapeLike,
    TensorLike,
    convert,
    graph_for,
    mode,
    shortcuts,
)
from rawops._runtime.tensors import MAX_RANK, NUMBERS, adopt, placed, scalar

from .._graphs.bodies import note_new_variable
from .._graphs.context import ExecutionContext, GraphKeys, eager_context
from .._graphs.graph import Graph, init_scope, scoped_name
from .._graphs.lifting import lifted
from . import variable_nodes as nodes
from . import variable_scatter as scatters
from . import variable_slices as slices
from . import variable_updates as updates
from .handles import value_if_any
from .variable_cast import cast_for_update
from .variable_scatter import at_coordinates, of_rows

_HERE = contextlib.nullcontext()
_serials = itertools.count()

# What `__init__` gives an eager variable, and so a copy too.
_OWN_ATTRIBUTES = frozenset(
    {"_claim", "_constraint", "_handle", "_name", "_serial", "_shape", "_shared_name", "_trainable"}
    | {"_part", "_renamed", "_stored"}
)


def _outside_bodies() -> contextlib.AbstractContextManager[None]:
    note_new_variable()
    return init_scope()


class Variable(Operand):
    """A tensor that changes. Each update is atomic, and each read is a snapshot.

    Args:
        initial_value: A number, list, array, tensor, or a function that gives one. With None the
            variable needs a `dtype`, and has no value until one is assigned.
        trainable: Whether gradient tapes and optimizers pick the variable up by themselves.
        dtype: By default, that of the initial value.
        shape: The shapes that values may have; None stands for any dimension. By default, the
            shape of the first value.
        shared_name: Variables with the same shared name have the same storage.
        name: A suffix is added if it is taken.
        validate_shape: With False, values may have any shape.
        constraint: A function that optimizers apply to the value after each step.
        collections: Those to join instead of `GraphKeys.GLOBAL_VARIABLES`.
    """

    __slots__ = ("__dict__", "_dtype", "_has_fixed_shape")

    _handle: Any
    _initializer: Operation | None = None
    _updated: nodes.Update | None = None
    _imported: Operation | None = None  # The node that has its name, in an imported graph.

    # For checkpoints that go by names. `_checkpoints/by_name.py` explains them.
    _part: Any = None
    _renamed: tuple[str, str] | None = None

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = True,
        *,
        dtype: DTypeLike = None,
        shape: ShapeLike = None,
        shared_name: str | None = None,
        name: str | None = "Variable",
        validate_shape: bool = True,
        constraint: Callable[[Tensor], Tensor] | None = None,
        collections: Sequence[str] | None = None,
    ) -> None:
        if constraint is not None and not callable(constraint):
            raise ValueError(f"constraint must be a function, but it is {constraint!r}")
        if isinstance(collections, str):
            raise ValueError(f"collections must be a list of names, but it is {collections!r}")
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a string, but it is {name!r:.80}")
        if initial_value is None and dtype is None:
            raise ValueError("a variable needs an initial value, or else a dtype")

        self._trainable = trainable is None or bool(trainable)
        self._constraint = constraint
        self._shared_name = shared_name
        self._serial = next(_serials)
        if mode.graphs and isinstance(initial_value, Variable):
            initial_value = initial_value._as_tensor()  # Here, after the updates of an open body.

        with _outside_bodies() if mode.interceptors else _HERE:
            dtype = None if dtype is None else as_dtype(dtype)
            value = initial_value() if callable(initial_value) else initial_value
            if value is not None:
                value = convert(value, dtype, casts_items=True)
                if dtype is not None and value.dtype is not dtype:
                    raise ValueError(f"the initial value is {value.dtype.name}, not {dtype.name}")

            self._dtype: DType = dtype or value.dtype
            self._declare_shape(shape, value, validate_shape)
            if value is not None and value._eager is None:
                value = lifted(value)
                self._check_shape(self._shape, value, "the initial value")

            graph: Any = graph_for([value])
            if graph is None:
                self._create_now(name or "Variable", value)
            else:
                self._create_in(graph, name or "Variable", value)
        self._join(graph or eager_context, collections)

    @classmethod
    def _around(
        cls, handle: Tensor, dtype: DType, shape: TensorShape, name: str, trainable: bool
    ) -> Variable:
        """A variable for storage that a model or an imported graph has made."""
        self = cls.__new__(cls)
        self._trainable, self._constraint, self._shared_name = trainable, None, None
        self._serial, self._dtype = next(_serials), dtype
        self._handle, self._eager, self._name = handle, handle._eager, name
        self._set_shape(shape)
        return self

    def _create_now(self, name: str, value: Tensor | None) -> None:
        self._take_name(name)
        self._handle = shortcuts.new_variable(self._dtype, self._shared_name, value)
        self._eager = self._handle._eager

    def _create_in(self, context: Graph, name: str, value: Tensor | None) -> None:
        self._eager = None
        with context.as_default(), context.name_scope(name) as scope:
            self._handle = rawops.var_handle_op(
                dtype=self._dtype, shape=self.shape, shared_name=self._shared_name or "", name=scope
            )
            self._name: str = self._handle.op.name
            self._initial_value = None if value is None else placed(value, "initial_value")
            if value is not None:
                self._initializer = rawops.assign_variable_op(
                    self._handle, self._initial_value, name="Assign"
                )

    def _declare_shape(self, shape: ShapeLike, value: Tensor | None, validate: bool) -> None:
        # None is a shape that the first value will fix.
        self._shape: TensorShape | None = None
        if shape is not None:
            if (TensorShape(shape).rank or 0) > MAX_RANK:
                raise ValueError(f"a variable has at most {MAX_RANK} dimensions, not {shape}")
            self._set_shape(TensorShape(shape))
        elif not validate:
            self._set_shape(TensorShape(None))
        else:
            self._set_shape(None if value is None else value.shape)

        if value is not None and shape is not None:
            self._check_shape(TensorShape(shape), value, "the initial value")

    def _set_shape(self, shape: TensorShape | None) -> None:
        self._shape = shape
        self._has_fixed_shape = False

    def _reshape_to(self, shape: TensorShape) -> None:
        """Tell later reads, by this object and the one that it came from, of a new shape."""
        variable: Variable | None = self
        while variable is not None:
            variable._set_shape(shape)
            if variable._eager is None:
                variable._handle._set_element(self._dtype, shape)
            variable = variable._updated and variable._updated.variable

    @staticmethod
    def _check_shape(shape: Any, value: Tensor, what: str) -> None:
        if not shape.is_compatible_with(value.shape):
            raise ValueError(
                f"the variable's shape is {shape}, but {what} has the shape {value.shape}"
            )

    def _take_name(self, name: str) -> None:
        self._claim = eager_context._claim_name(scoped_name(name))
        self._name = self._claim.name

    def _join(self, context: ExecutionContext, collections: Sequence[str] | None) -> None:
        names = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
        if self._trainable:
            names.append(GraphKeys.TRAINABLE_VARIABLES)
        context.add_to_collections(names, self)

    # What the variable is.

    @property
    def name(self) -> str:
        """The name, which is unique in the variable's context."""
        return self._name

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return self._dtype

    @property
    def trainable(self) -> bool:
        """Whether gradient tapes and optimizers pick the variable up by themselves."""
        return self._trainable

    @property
    def constraint(self) -> Callable[[Tensor], Tensor] | None:
        """The function that optimizers apply after each step, if any."""
        return self._constraint

    @property
    def shape(self) -> TensorShape:
        """The shape. It has None where values may differ."""
        # A raw op, or another variable of the same shared name, may have changed it.
        known = self._shape
        current = None if self._eager is None else shortcuts.shape_of(self._eager)
        if current is None:
            return TensorShape(None) if known is None else known
        if known is not None and (current._dims == known._dims or current.is_subtype_of(known)):
            return known

        self._set_shape(current)
        return current

    @property
    def rank(self) -> int | None:
        """The number of dimensions, or None if it is open."""
        return self.shape.rank

    @property
    def handle(self) -> Tensor:
        """The resource handle, which raw ops take."""
        return self._as_handle()

    def set_shape(self, shape: ShapeLike) -> None:
        """Add to what is known of the shape, with which it must be compatible."""
        self._reshape_to(self.shape.merge_with(shape))

    def _is_plain(self) -> bool:
        """Whether this is an eager variable with nothing of its own but a name and a value."""
        is_ours = type(self).__module__.startswith("highlevel")
        is_bare = self._constraint is None and _OWN_ATTRIBUTES.issuperset(vars(self))
        return is_ours and is_bare and self._eager is not None

    def _root(self) -> Variable:
        """The variable itself, where this is the result of an update."""
        variable = self
        while variable._updated:
            variable = variable._updated.variable
        return variable

    def _as_handle(self) -> Tensor:
        graph = None
        if mode.interceptors:
            graph = mode.current_graph()
            for listener in mode.thread.listeners:
                listener._saw(self._root())

        if graph is None or (self._eager is None and not graph.building_function):
            handle: Tensor = self._handle
            return handle

        captured = graph._capture(self._handle)
        captured._set_element(self._dtype, self.shape)
        return captured

    def _shortcut(self) -> Any:
        """The C handle, if C may use it at once. A tape sees that, once it knows of the variable.

        While `mode.interceptors` is empty the answer is `_eager`, so hot paths skip this call then.
        """
        if self._eager is None or mode.is_profiling or (mode.graphs and mode.current_graph()):
            return None

        for listener in mode.thread.listeners:
            listener._saw(self)
        return self._eager

    def to_ptr(self) -> Any:
        """The handle's `ro_tensor *`, borrowed from this object, as a cffi pointer."""
        return self._handle.to_ptr()

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Whether the variable has a value, as a boolean tensor."""
        return rawops.var_is_initialized_op(self, name=name)

    # Reading.

    def _as_tensor(self) -> Tensor:
        handle = self._shortcut() if mode.interceptors else self._eager
        return self._read() if handle is None else adopt(shortcuts.read(handle))

    def _read(self) -> Tensor:
        return rawops.read_variable_op(self.handle, dtype=self._dtype)

    def read_value(self) -> Tensor:
        """A snapshot of the value."""
        return self._as_tensor()

    @property
    def value(self) -> Any:
        """A NumPy array or scalar; in a graph, a new read. Setting it assigns."""
        value = self._as_tensor()
        return value if value._eager is None else value.numpy()

    @value.setter
    def value(self, value: TensorLike) -> None:
        if self._eager is not None or self._runs_every_update():
            self.assign(value)
        else:
            self._initial_value = self.graph._capture(self._cast(value))
            self._initializer = updates.store(self, self._initial_value, None, None)
            self.graph._has_late_initializers = True

    @property
    def value_handle(self) -> Tensor:
        """A tensor with the current value; in a graph, a new read."""
        return self._as_tensor()

    @property
    def tensor(self) -> Tensor:
        """In eager mode, a tensor with the current value."""
        if self._eager is None:
            raise errors.UnavailableError(
                "a variable in a graph has no `tensor`: use `value_handle`"
            )
        return self._as_tensor()

    def reshape(self, shape: TensorLike) -> Tensor:
        """The value, as a tensor of another shape. The variable keeps its own."""
        return rawops.reshape(self, shape)

    __getitem__ = slices.get_item
    sparse_read = scatters.sparse_read
    gather_nd = scatters.gather_nd

    # Updating.

    assign = updates.assign
    assign_add = updates.assign_add
    assign_sub = updates.assign_sub

    __iadd__ = updates.add_in_place
    __isub__ = updates.subtract_in_place
    __imul__ = updates.multiply_in_place
    __itruediv__ = updates.divide_in_place
    __ipow__ = updates.refuse_power_in_place
    __setitem__ = slices.set_item

    scatter_update = of_rows("ResourceScatterUpdate", "Replace rows. The last repeat wins.")
    scatter_add = of_rows("ResourceScatterAdd", "Add to rows. Repeats accumulate.")
    scatter_sub = of_rows("ResourceScatterSub", "Subtract from rows. Repeats accumulate.")
    scatter_mul = of_rows("ResourceScatterMul", "Multiply rows. Repeats accumulate.")
    scatter_div = of_rows("ResourceScatterDiv", "Divide rows. Integers truncate.")
    scatter_min = of_rows("ResourceScatterMin", "Lower rows to the values that are less.")
    scatter_max = of_rows("ResourceScatterMax", "Raise rows to the values that are greater.")

    scatter_nd_update = at_coordinates("ResourceScatterNdUpdate", "Replace parts.")
    scatter_nd_add = at_coordinates("ResourceScatterNdAdd", "Add to parts.")
    scatter_nd_sub = at_coordinates("ResourceScatterNdSub", "Subtract from parts.")
    scatter_nd_min = at_coordinates("ResourceScatterNdMin", "Lower parts to lesser updates.")
    scatter_nd_max = at_coordinates("ResourceScatterNdMax", "Raise parts to greater updates.")
    batch_scatter_update = scatters.batch_scatter_update

    def _operand(self, value: TensorLike) -> Tensor:
        """An update's argument, as a tensor of the variable's dtype."""
        return scalar(value, self._dtype) if type(value) in NUMBERS else self._cast(value)

    def _cast(self, value: TensorLike) -> Tensor:
        return cast_for_update(value, self._dtype)

    def _after(self, update: Any, read_value: bool = True) -> Any:
        """What an update returns, given what its op returned."""
        if not read_value:
            return update
        if update is None or self._runs_every_update():
            return self

        # The same variable behind a handle that depends on the update, so every use does too.
        after = object.__new__(type(self))
        after.__dict__.update(self.__dict__)
        after._dtype, after._eager, after._has_fixed_shape = self._dtype, None, False
        with update.graph.as_default(), update.graph.control_dependencies([update]):
            after._handle = rawops.identity(self.handle)
            value = rawops.read_variable_op(after._handle, dtype=self._dtype)
        after._updated = nodes.Update(self, update, value)
        return after

    def _runs_every_update(self) -> bool:
        """Whether an update made here takes effect without being fetched."""
        graph = graph_for([self._handle])
        return graph is None or graph._keeps_effects

    def _check_statement(self, statement: str, instead: str) -> None:
        if not self._runs_every_update():
            raise RuntimeError(
                f"in a session's graph nothing would run {statement}: use {instead}, and run that"
            )

    def count_up_to(self, limit: int) -> Tensor:
        """Add one to an integer scalar and give its old value, or fail once it is at `limit`."""
        return rawops.resource_count_up_to(self, limit=limit, T=self._dtype)

    # In a graph.

    @property
    def initializer(self) -> Any:
        """In a graph, the op that assigns the initial value. In eager mode, None."""
        return self._initializer

    consumers = property(nodes.consumers)
    outputs = property(nodes.outputs)
    graph = property(nodes.graph)
    op = property(nodes.op)
    initial_value = property(nodes.initial_value)
    initialized_value = nodes.initialized_value
    eval = nodes.eval
    load = nodes.load

    # Python's habits.

    def __repr__(self) -> str:
        head = f"<Variable {self.name!r} shape={self.shape} dtype={self._dtype.name}"
        if self._eager is None:
            return head + ">"
        try:
            value = value_if_any(self._handle)
            text = "uninitialized" if value is None else value._text()
        except errors.FailedPreconditionError as error:
            text = error.message.removeprefix("ReadVariableOp: ")
        gap = "\n" if "\n" in text else " "
        return f"{head}:{gap}{text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has storage of its own, and keeps any open dimensions."""
        if self._eager is None:
            raise TypeError("a variable in a graph has no value of its own to copy or pickle")
        options = {
            "dtype": self._dtype,
            "shape": self._shape,
            "name": self._name,
            "trainable": self._trainable,
            "constraint": self._constraint,
        }
        return _rebuild, (type(self), value_if_any(self._handle), options), self._added_attributes()

    def _added_attributes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What a subclass or a user has set, in the instance's dictionary and in slots."""
        slots = [
            name
            for kind in type(self).__mro__
            if kind not in Variable.__mro__
            for name, member in vars(kind).items()
            if isinstance(member, types.MemberDescriptorType) and hasattr(self, name)
        ]
        added = {name: value for name, value in vars(self).items() if name not in _OWN_ATTRIBUTES}
        return added, {name: getattr(self, name) for name in slots}


def _rebuild(kind: type[Variable], value: Tensor | None, options: dict[str, Any]) -> Variable:
    variable = kind.__new__(kind)
    Variable.__init__(variable, value, **options)
    return variable
