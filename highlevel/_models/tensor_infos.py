"""The message `TensorInfo`, by which a signature names a tensor of a graph."""

from __future__ import annotations

from typing import Any

from rawops import errors
from rawops._runtime import GraphTensor, messages

from .._sparse.tensor import SparseTensor, SparseTensorSpec, shaped
from .._state.variable import Variable
from .structures import decode, shape_of, shape_proto

# The keys under which TensorFlow lists ops among the signatures.
INIT_OP = "__saved_model_init_op"
NOT_SIGNATURES = (INIT_OP, "__saved_model_train_op")


def tensor_info(tensor: Any) -> Any:
    """The message for a tensor, a sparse tensor or a variable of a graph."""
    if isinstance(tensor, Variable):
        tensor = tensor.value_handle

    parts = tensor._components() if isinstance(tensor, SparseTensor) else [tensor]
    if not all(isinstance(part, GraphTensor) for part in parts):
        raise TypeError(f"a TensorInfo names a tensor of a graph, but this is {tensor!r:.80}")

    info = messages.TensorInfo(dtype=tensor.dtype, tensor_shape=shape_proto(tensor.shape))
    if isinstance(tensor, SparseTensor):
        info.coo_sparse.indices_tensor_name = tensor.indices.name
        info.coo_sparse.values_tensor_name = tensor.values.name
        info.coo_sparse.dense_shape_tensor_name = tensor.dense_shape.name
    else:
        info.name = tensor.name
    return info


def element_for(info: Any, graph: Any, prefix: str = "") -> Any:
    """The tensor, sparse tensor or operation of a graph that a message names."""
    encoding = info.WhichOneof("encoding")
    if encoding == "name":
        return graph.as_graph_element(prefix + info.name)

    if encoding == "coo_sparse":
        sparse = info.coo_sparse
        names = [sparse.indices_tensor_name, sparse.values_tensor_name]
        names.append(sparse.dense_shape_tensor_name)
        shape = shape_of(info.tensor_shape) if info.HasField("tensor_shape") else None
    elif encoding == "composite_tensor":
        spec = decode(messages.StructuredValue(type_spec_value=info.composite_tensor.type_spec))
        if not isinstance(spec, SparseTensorSpec):
            raise errors.UnimplementedError(f"the TensorInfo describes {spec}")
        names, shape = [part.name for part in info.composite_tensor.components], spec.shape
    else:
        raise ValueError("the TensorInfo names no tensor")

    indices, values, dense_shape = (graph.get_tensor_by_name(prefix + name) for name in names)
    return shaped(indices, values, dense_shape, shape)
