"""Functions whose names or arguments were different in TensorFlow 1."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel
import rawops
from highlevel import DType, Tensor, TensorShape, int32, int64, math, random
from highlevel._ops.elementwise import as_condition
from rawops._runtime import DTypeLike, TensorLike, convert, operands, twofold

from ._adapting import either, named_after
from ._modes import control_flow_v2_enabled

__all__ = [
    "arg_max",
    "arg_min",
    "argmax",
    "argmin",
    "boolean_mask",
    "cond",
    "confusion_matrix",
    "constant",
    "convert_to_tensor",
    "count_nonzero",
    "device",
    "div",
    "expand_dims",
    "gather",
    "gather_nd",
    "gradients",
    "multinomial",
    "norm",
    "ones_like",
    "pad",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "reverse_sequence",
    "setdiff1d",
    "shape",
    "size",
    "squeeze",
    "to_bfloat16",
    "to_double",
    "to_float",
    "to_int32",
    "to_int64",
    "transpose",
    "where",
    "while_loop",
    "zeros_like",
]

_Function = Callable[..., Any]


def _reduction(reduce: _Function) -> _Function:
    def reduction(
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any:
        axis = either("axis", axis, "reduction_indices", reduction_indices)
        keeps = either("keepdims", keepdims, "keep_dims", keep_dims)
        return reduce(input_tensor, axis, bool(keeps), name)

    return named_after(reduce, reduction)


reduce_sum = _reduction(math.reduce_sum)
reduce_mean = _reduction(math.reduce_mean)
reduce_prod = _reduction(math.reduce_prod)
reduce_max = _reduction(math.reduce_max)
reduce_min = _reduction(math.reduce_min)
reduce_all = _reduction(math.reduce_all)
reduce_any = _reduction(math.reduce_any)
reduce_logsumexp = _reduction(math.reduce_logsumexp)


def _position(find: _Function) -> _Function:
    def position(
        input: TensorLike,
        axis: TensorLike = None,
        name: str | None = None,
        dimension: TensorLike = None,
        output_type: DTypeLike = int64,
    ) -> Any:
        return find(input, either("axis", axis, "dimension", dimension), output_type, name)

    return named_after(find, position)


argmax = _position(math.argmax)
argmin = _position(math.argmin)


def arg_max(
    input: TensorLike,
    dimension: TensorLike,
    output_type: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """The oldest spelling of `argmax`."""
    return math.argmax(input, dimension, output_type, name)


def arg_min(
    input: TensorLike,
    dimension: TensorLike,
    output_type: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """The oldest spelling of `argmin`."""
    return math.argmin(input, dimension, output_type, name)


def count_nonzero(
    input_tensor: TensorLike = None,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: DTypeLike = int64,
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keep_dims: bool | None = None,
    input: TensorLike = None,
) -> Tensor:
    """How many elements are not zero."""
    return math.count_nonzero(
        either("input", input, "input_tensor", input_tensor),
        either("axis", axis, "reduction_indices", reduction_indices),
        either("keepdims", keepdims, "keep_dims", keep_dims),
        dtype,
        name,
    )


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The norm of vectors or matrices."""
    keeps = either("keepdims", keepdims, "keep_dims", keep_dims)
    return highlevel.norm(tensor, ord, axis, keeps, name)


def expand_dims(
    input: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """Insert a dimension of size 1."""
    axis = either("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("expand_dims needs an axis")
    return highlevel.expand_dims(input, axis, name)


def squeeze(
    input: TensorLike, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    """Remove dimensions of size 1."""
    return highlevel.squeeze(input, either("axis", axis, "squeeze_dims", squeeze_dims), name)


def shape(input: TensorLike, name: str | None = None, out_type: DTypeLike = None) -> Tensor:
    """The dimensions, as a tensor."""
    return highlevel.shape(input, out_type, name)


def size(input: TensorLike, name: str | None = None, out_type: DTypeLike = None) -> Tensor:
    """The number of elements, as a tensor."""
    return highlevel.size(input, out_type, name)


def transpose(
    a: TensorLike, perm: TensorLike = None, name: str = "transpose", conjugate: bool = False
) -> Tensor:
    """Permute the dimensions; by default, reverse them."""
    return highlevel.transpose(a, perm, conjugate, name)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: TensorLike = 0,
) -> Tensor:
    """Add elements before and after each dimension."""
    return highlevel.pad(tensor, paddings, mode, constant_values, name)


def zeros_like(
    tensor: TensorLike, dtype: DTypeLike = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Zeros in the shape of a tensor."""
    return highlevel.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: TensorLike, dtype: DTypeLike = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Ones in the shape of a tensor."""
    return highlevel.ones_like(tensor, dtype, name)


def constant(
    value: TensorLike,
    dtype: DTypeLike = None,
    shape: Any = None,
    name: str = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """A tensor of a value, whose last element fills the rest of `shape` unless `verify_shape`."""
    if shape is None:
        return highlevel.constant(value, dtype, name=name)

    given, shape = convert(value, dtype and highlevel.as_dtype(dtype)), TensorShape(shape)
    if verify_shape and given.shape != shape:
        raise TypeError(f"the value must have the shape {shape}, but it has {given.shape}")

    count, size = given.shape.num_elements(), shape.num_elements()
    if count is None or size is None or count in (1, size):
        return highlevel.constant(given, dtype, shape, name)
    if count > size:
        raise twofold(ValueError, TypeError, f"{count} elements do not fit in the shape {shape}")
    if count == 0:
        return highlevel.zeros(shape, given.dtype, name)

    places = rawops.minimum(highlevel.range(size, dtype=int64), count - 1)
    elements = highlevel.gather(rawops.reshape(given, [-1]), places)
    return highlevel.constant(elements, dtype, shape, name)


def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike = None,
    name: str | None = None,
    preferred_dtype: DTypeLike = None,
    dtype_hint: DTypeLike = None,
) -> Tensor:
    """A value as a tensor."""
    hint = either("dtype_hint", dtype_hint, "preferred_dtype", preferred_dtype)
    return highlevel.convert_to_tensor(value, dtype, dtype_hint=hint, name=name)


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: Any = None,
    name: str | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices along an axis that the indices pick."""
    return highlevel.gather(params, indices, validate_indices, axis, batch_dims, name)


def gather_nd(
    params: TensorLike,
    indices: TensorLike,
    name: str | None = None,
    batch_dims: int = 0,
    bad_indices_policy: str = "",
) -> Tensor:
    """The parts at the coordinates in the last dimension of `indices`."""
    return highlevel.gather_nd(params, indices, batch_dims, name, bad_indices_policy)


def boolean_mask(
    tensor: TensorLike, mask: TensorLike, name: str = "boolean_mask", axis: Any = None
) -> Tensor:
    """The parts where the mask is true."""
    return highlevel.boolean_mask(tensor, mask, axis=axis, name=name)


def where(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    """Choose between `x` and `y`, of one shape. A vector as the condition chooses whole rows."""
    if x is None or y is None:
        return highlevel.where(condition, x, y, name)
    return rawops.select(as_condition(condition), *operands(x, y), name=name)


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Tensor:
    """For each row of logits, classes drawn with the probabilities `softmax(row)`."""
    return random.categorical(logits, num_samples, output_dtype, seed, name)


def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    output_dtype: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """As `multinomial`, with a result that depends on the two integers in `seed`."""
    return random.stateless_categorical(logits, num_samples, seed, output_dtype, name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    dtype: DTypeLike = int32,
    name: str | None = None,
    weights: TensorLike = None,
) -> Tensor:
    """Element (i, j) counts the examples of class i that were taken for j, or their weights."""
    return math.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Reverse the start of each sequence. The axes were once called `seq_dim` and `batch_dim`."""
    seq_axis = either("seq_axis", seq_axis, "seq_dim", seq_dim)
    batch_axis = either("batch_axis", batch_axis, "batch_dim", batch_dim)
    return highlevel.reverse_sequence(input, seq_lengths, seq_axis, batch_axis, name)


def setdiff1d(
    x: TensorLike, y: TensorLike, index_dtype: DTypeLike = int32, name: str | None = None
) -> Any:
    """The elements of x that are not in y, as `out`, and their places, as `idx`."""
    return rawops.list_diff(*operands(x, y), out_idx=index_dtype, name=name)


def div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Python 2's division: integers round down, and floats do not."""
    x, y = operands(x, y)
    x = highlevel.convert_to_tensor(x, getattr(y, "dtype", None))
    return (math.divide if x.dtype.is_floating else math.floordiv)(x, y, name or "div")


def _cast_to(dtype: DType, default_name: str) -> _Function:
    def cast(x: TensorLike, name: str = default_name) -> Tensor:
        return highlevel.cast(x, dtype, name)

    cast.__name__ = cast.__qualname__ = "to_" + default_name.removeprefix("To").lower()
    cast.__doc__ = f"Cast to {dtype.name}."
    return cast


to_float = _cast_to(highlevel.float32, "ToFloat")
to_double = _cast_to(highlevel.float64, "ToDouble")
to_bfloat16 = _cast_to(highlevel.bfloat16, "ToBFloat16")
to_int32 = _cast_to(int32, "ToInt32")
to_int64 = _cast_to(int64, "ToInt64")


def cond(
    pred: TensorLike,
    true_fn: _Function | None = None,
    false_fn: _Function | None = None,
    strict: bool = False,
    name: str | None = None,
    fn1: _Function | None = None,
    fn2: _Function | None = None,
) -> Any:
    """`true_fn()` or `false_fn()`.

    Unless `strict`, a list of one result gives that result, as it does in TensorFlow: in eager
    mode, and in a graph after `disable_v2_behavior`.
    """
    branches = either("true_fn", true_fn, "fn1", fn1), either("false_fn", false_fn, "fn2", fn2)
    result = highlevel.cond(pred, *branches, name)

    unpacks = not strict and (highlevel.executing_eagerly() or not control_flow_v2_enabled())
    return result[0] if unpacks and type(result) in (list, tuple) and len(result) == 1 else result


def while_loop(
    cond: _Function,
    body: _Function,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike = None,
    return_same_structure: bool = False,
) -> Any:
    """Repeat `body` while `cond` holds. Unless `return_same_structure`, one result comes bare."""
    options = {"back_prop": back_prop, "maximum_iterations": maximum_iterations, "name": name}
    result = highlevel.while_loop(cond, body, loop_vars, shape_invariants, **options)

    leaves = highlevel.nest.flatten(result)
    return leaves[0] if len(leaves) == 1 and not return_same_structure else result


def device(device_name_or_function: Any) -> Any:
    """As `highlevel.device`. A function that would pick among devices has only the CPU."""
    return highlevel.device(None if callable(device_name_or_function) else device_name_or_function)


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = highlevel.UnconnectedGradients.NONE,
) -> list[Any]:
    """The gradient of the sum of `ys` for each of `xs`. With one device, all ops are colocated."""
    options = (gate_gradients, aggregation_method, stop_gradients, unconnected_gradients)
    return highlevel.gradients(ys, xs, grad_ys, name, *options)
