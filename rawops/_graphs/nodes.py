"""The parts of a graph: operations, and the tensors that they give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

from .. import errors
from .._binding import mode as _mode
from .._binding.attrs import get_attr
from .._binding.dtypes import BY_CODE, DType
from .._binding.library import Pointer, check, checked, lib, text
from .._binding.registry import op_def
from .._binding.shapes import ShapeLike, TensorShape, shape_by, shape_to_c
from .._binding.twofold import twofold
from .._tensors.tensor import NO_ORIGIN, EagerTensor, Tensor, adopt

if TYPE_CHECKING:
    from .graph import GraphCore


def session_or_default(session: Any) -> Any:
    """The given session, or else this thread's default one."""
    session = session or _mode.default_session()
    if session is None:
        raise ValueError("there is no default session: pass one, or use `with Session():`")
    return session


class Operation:
    """A node of a graph."""

    __slots__ = ("__weakref__", "_id", "_outputs", "_pointer", "graph")

    def __init__(self, graph: GraphCore, pointer: Pointer, node_id: int) -> None:
        self.graph = graph
        self._pointer = pointer
        self._id = node_id
        self._outputs: list[GraphTensor] = []

    @property
    def name(self) -> str:
        """The name, which is unique in the graph."""
        return text(lib.ro_node_name(self._pointer))

    @property
    def type(self) -> str:
        """The name of the op, such as "MatMul"."""
        call = self._call()
        return text(lib.ro_op_name(lib.ro_call_op(call)))

    @property
    def device(self) -> str:
        """Always empty: everything runs on the CPU."""
        return ""

    @property
    def inputs(self) -> tuple[GraphTensor, ...]:
        """The tensors that the node takes."""
        count = lib.ro_node_num_inputs(self._pointer)
        return tuple(self.graph._tensor(lib.ro_node_input(self._pointer, i)) for i in range(count))

    @property
    def outputs(self) -> list[GraphTensor]:
        """The tensors that the node gives."""
        # Differentiating a branch or a loop adds outputs.
        for index in range(len(self._outputs), lib.ro_node_num_outputs(self._pointer)):
            self._outputs[index : index + 1] = [GraphTensor(self, index)]
        return self._outputs.copy()

    @property
    def control_inputs(self) -> list[Operation]:
        """The nodes that run whenever this one does."""
        count = lib.ro_node_num_control_inputs(self._pointer)
        nodes = (lib.ro_node_control_input(self._pointer, i) for i in range(count))
        return list(map(self.graph._operation, nodes))

    def values(self) -> tuple[GraphTensor, ...]:
        """The outputs, as a tuple."""
        return tuple(self.outputs)

    def get_attr(self, name: str) -> Any:
        """The value of an attr. Strings come as bytes."""
        return get_attr(self._call(), op_def(self.type).attr(name))

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Run the node in a session, by default the current one."""
        session_or_default(session).run(self, feed_dict)

    def _call(self) -> Pointer:
        return checked(lib.ro_node_call(self._pointer))

    def _describe(self) -> str:
        """The node and where it was made, for a message."""
        origin = text(lib.ro_node_origin(self._pointer))
        return f"the node '{self.name}'" + (f", made at {origin}" if origin else "")

    def _ancestors(self) -> list[Operation]:
        """This node and all that it takes values from, in the order they were built."""
        found, waiting = {self}, [self]

        while waiting:
            fresh = {source.op for source in waiting.pop().inputs} - found
            found |= fresh
            waiting += fresh
        return sorted(found, key=lambda node: node._id)

    def _has_effects(self) -> bool:
        return bool(lib.ro_node_has_effects(self._pointer))

    def __repr__(self) -> str:
        return f"<Operation {self.name!r} type={self.type}>"


class GraphTensor(Tensor):
    """An output of a node. It has a value only while the graph runs."""

    __slots__ = ("_dtype", "_pointer", "_truth", "op", "value_index")

    def __init__(self, op: Operation, index: int) -> None:
        self._eager = None
        self._origin = NO_ORIGIN
        self._pointer = lib.ro_node_output(op._pointer, index)
        self._dtype = BY_CODE[lib.ro_tensor_dtype(self._pointer)]
        self._truth: bool | None = None  # For the result of `==`; see `_tensors/operators.py`.
        self.op = op
        self.value_index = index

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        """The shape, as far as it is known while the graph is built."""
        return shape_by(lib.ro_tensor_static_shape, self._pointer)

    def set_shape(self, shape: ShapeLike) -> None:
        """Add to what is known of the shape. Unlike `ensure_shape`, no run checks it."""
        self.shape.assert_is_compatible_with(shape)
        check(lib.ro_tensor_refine_shape(self._pointer, *shape_to_c(shape)))

    @property
    def _element_shape(self) -> TensorShape:
        """The shape of what the variable or list behind this tensor holds."""
        return shape_by(lib.ro_tensor_element_shape, self._pointer)

    def _set_element(self, dtype: DType | None, shape: ShapeLike) -> None:
        code = dtype.as_datatype_enum if dtype else lib.RO_NO_DTYPE
        check(lib.ro_tensor_set_element(self._pointer, code, *shape_to_c(shape)))

    @property
    def graph(self) -> GraphCore:
        """The graph that the tensor is in."""
        return self.op.graph

    @property
    def name(self) -> str:
        """The node's name, a colon, and the number of the output."""
        return f"{self.op.name}:{self.value_index}"

    def consumers(self) -> list[Operation]:
        """The nodes that take this tensor."""
        found, node_id = [], self.op._id
        while (node_id := lib.ro_tensor_next_consumer(self._pointer, node_id)) >= 0:
            found.append(self.graph._operation(lib.ro_graph_node(self.graph._pointer, node_id)))
        return found

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Compute the value in a session, by default the current one."""
        return session_or_default(session).run(self, feed_dict)

    def to_ptr(self) -> Pointer:
        """The `ro_tensor *`, borrowed from the graph, as a cffi pointer."""
        return self._pointer

    def _static_value(self) -> EagerTensor | None:
        pointer = lib.ro_tensor_static_value(self._pointer)
        return adopt(pointer) if pointer else None

    def numpy(self) -> NoReturn:
        """Refused: only an eager tensor has a value."""
        raise twofold(AttributeError, NotImplementedError, self._why_no_value())

    def _to_array(self) -> NoReturn:
        raise NotImplementedError(self._why_no_value())

    def _why_no_value(self) -> str:
        return (
            f"a graph tensor has no value until its graph runs: fetch it with `Session.run`, or "
            f"return it from the `function`. This one comes from {self.op._describe()}"
        )

    def _needs_value(self, use: str) -> NoReturn:
        self.graph._on_python_control_flow(use)
        raise errors.OperatorNotAllowedInGraphError(
            f"{use} needs a tensor's value, which a graph has only while it runs: branch with "
            f"`cond`, and loop with `while_loop`. The tensor comes from {self.op._describe()}"
        )

    def _item(self, use: str) -> Any:
        if use == "bool" and self._truth is not None:
            return self._truth
        self._needs_value("Python's `if` or `while`" if use == "bool" else f"Python's {use}()")

    def __iter__(self) -> NoReturn:
        self._needs_value("Python's `for`")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a graph tensor cannot be copied or pickled")

    def __repr__(self) -> str:
        return f"<Tensor {self.name!r} shape={self.shape} dtype={self.dtype.name}>"


def certain_rank(tensor: Tensor) -> int | None:
    """The rank that a result may rest on. In a graph none is, since variables change shape."""
    return None if tensor._eager is None else tensor.ndim


def static_value(tensor: Tensor) -> Any:
    """A tensor's value as NumPy has it, or None if that is not known until a graph runs."""
    known = tensor._static_value() if isinstance(tensor, GraphTensor) else tensor
    return None if known is None else known.numpy()
