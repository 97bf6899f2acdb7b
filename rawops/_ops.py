"""One function for each op. `make generate` writes this file from the registry."""

# fmt: off
# mypy: disable-error-code="no-any-return"

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._binding.dtypes import DTypeLike
from ._binding.shapes import ShapeLike
from ._tensors.dispatch import run as _run
from ._tensors.operand import TensorLike
from ._tensors.tensor import Tensor

__all__ = [
    "abort_transaction",
    "abs",
    "accumulate_nv2",
    "acos",
    "acosh",
    "add",
    "add_n",
    "add_v2",
    "all",
    "anonymous_hash_table",
    "anonymous_mutable_dense_hash_table",
    "anonymous_mutable_hash_table",
    "anonymous_mutable_hash_table_of_tensors",
    "any",
    "approximate_equal",
    "arg_max",
    "arg_min",
    "as_string",
    "asin",
    "asinh",
    "assert_",
    "assign_add_variable_op",
    "assign_div_variable_op",
    "assign_mul_variable_op",
    "assign_sub_variable_op",
    "assign_variable_op",
    "atan",
    "atan2",
    "atanh",
    "avg_pool",
    "avg_pool3d",
    "avg_pool3d_grad",
    "avg_pool_grad",
    "batch_mat_mul",
    "batch_mat_mul_v2",
    "batch_mat_mul_v3",
    "batch_norm_with_global_normalization",
    "batch_to_space",
    "batch_to_space_nd",
    "begin_transaction",
    "bessel_i0e",
    "bessel_i1e",
    "betainc",
    "bias_add",
    "bias_add_grad",
    "bias_add_v1",
    "bincount",
    "bitcast",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "broadcast_args",
    "broadcast_gradient_args",
    "broadcast_to",
    "bucketize",
    "case",
    "cast",
    "ceil",
    "check_numerics",
    "cholesky",
    "cholesky_grad",
    "clip_by_value",
    "commit_transaction",
    "compute_accidental_hits",
    "concat",
    "concat_offset",
    "concat_v2",
    "const",
    "consume_mutex_lock",
    "conv2d",
    "conv2d_backprop_filter",
    "conv2d_backprop_filter_v2",
    "conv2d_backprop_input",
    "conv2d_backprop_input_v2",
    "conv3d",
    "conv3d_backprop_filter",
    "conv3d_backprop_filter_v2",
    "conv3d_backprop_input",
    "conv3d_backprop_input_v2",
    "cos",
    "cosh",
    "cross",
    "cumprod",
    "cumsum",
    "cumulative_logsumexp",
    "custom_gradient",
    "decode_csv",
    "decode_padded_raw",
    "decode_raw",
    "dense_bincount",
    "dense_to_dense_set_operation",
    "depth_to_space",
    "depthwise_conv2d_native",
    "depthwise_conv2d_native_backprop_filter",
    "depthwise_conv2d_native_backprop_input",
    "destroy_resource_op",
    "diag",
    "diag_part",
    "digamma",
    "disable_copy_on_read",
    "div",
    "div_no_nan",
    "dynamic_partition",
    "dynamic_stitch",
    "einsum",
    "elu",
    "elu_grad",
    "empty_tensor_list",
    "ensure_shape",
    "equal",
    "erf",
    "erfc",
    "erfinv",
    "euclidean_norm",
    "exp",
    "expand_dims",
    "expm1",
    "fifo_queue",
    "fifo_queue_v2",
    "fill",
    "floor",
    "floor_div",
    "floor_mod",
    "fused_batch_norm",
    "fused_batch_norm_grad",
    "fused_batch_norm_grad_v2",
    "fused_batch_norm_grad_v3",
    "fused_batch_norm_v2",
    "fused_batch_norm_v3",
    "gather",
    "gather_nd",
    "gather_v2",
    "greater",
    "greater_equal",
    "hash_table",
    "hash_table_v2",
    "histogram_fixed_width",
    "identity",
    "identity_n",
    "if_",
    "igamma",
    "igamma_grad_a",
    "igammac",
    "in_top_k",
    "in_top_kv2",
    "initialize_table",
    "initialize_table_from_text_file",
    "initialize_table_from_text_file_v2",
    "initialize_table_v2",
    "inv",
    "inv_grad",
    "invert",
    "invert_permutation",
    "is_finite",
    "is_inf",
    "is_nan",
    "keyed_contains",
    "keyed_expire",
    "keyed_export",
    "keyed_gather",
    "keyed_gather_slots",
    "keyed_handle_op",
    "keyed_import",
    "keyed_items",
    "keyed_remove",
    "keyed_scatter_add",
    "keyed_scatter_slots",
    "keyed_scatter_sub",
    "keyed_scatter_update",
    "keyed_size",
    "l2_loss",
    "lrn",
    "lrn_grad",
    "leaky_relu",
    "leaky_relu_grad",
    "left_shift",
    "less",
    "less_equal",
    "lgamma",
    "lin_space",
    "list_diff",
    "log",
    "log1p",
    "log_matrix_determinant",
    "log_softmax",
    "log_uniform_candidate_sampler",
    "logical_and",
    "logical_not",
    "logical_or",
    "lookup_table_export",
    "lookup_table_export_v2",
    "lookup_table_find",
    "lookup_table_find_v2",
    "lookup_table_import",
    "lookup_table_import_v2",
    "lookup_table_insert",
    "lookup_table_insert_v2",
    "lookup_table_remove_v2",
    "lookup_table_size",
    "lookup_table_size_v2",
    "lower_bound",
    "mat_mul",
    "matrix_band_part",
    "matrix_determinant",
    "matrix_diag",
    "matrix_diag_part",
    "matrix_diag_part_v2",
    "matrix_diag_part_v3",
    "matrix_diag_v2",
    "matrix_diag_v3",
    "matrix_inverse",
    "matrix_set_diag",
    "matrix_set_diag_v2",
    "matrix_set_diag_v3",
    "matrix_solve",
    "matrix_solve_ls",
    "matrix_triangular_solve",
    "max",
    "max_pool",
    "max_pool3d",
    "max_pool3d_grad",
    "max_pool3d_grad_grad",
    "max_pool_grad",
    "max_pool_grad_grad",
    "max_pool_grad_grad_v2",
    "max_pool_grad_grad_with_argmax",
    "max_pool_grad_v2",
    "max_pool_grad_with_argmax",
    "max_pool_v2",
    "max_pool_with_argmax",
    "maximum",
    "mean",
    "merge_v2_checkpoints",
    "min",
    "minimum",
    "mirror_pad",
    "missing_op",
    "mod",
    "mul",
    "mul_no_nan",
    "multinomial",
    "mutable_dense_hash_table",
    "mutable_dense_hash_table_v2",
    "mutable_hash_table",
    "mutable_hash_table_of_tensors",
    "mutable_hash_table_of_tensors_v2",
    "mutable_hash_table_v2",
    "mutex_lock",
    "mutex_v2",
    "ndtri",
    "neg",
    "next_after",
    "no_op",
    "not_equal",
    "one_hot",
    "ones_like",
    "optional_from_value",
    "optional_get_value",
    "optional_has_value",
    "optional_none",
    "pack",
    "pad",
    "pad_v2",
    "parallel_dynamic_stitch",
    "parse_example",
    "parse_example_v2",
    "parse_single_example",
    "partitioned_call",
    "placeholder",
    "placeholder_with_default",
    "polygamma",
    "pow",
    "prevent_gradient",
    "print",
    "print_v2",
    "prod",
    "py_func",
    "qr",
    "queue_close",
    "queue_close_v2",
    "queue_dequeue",
    "queue_dequeue_many",
    "queue_dequeue_many_v2",
    "queue_dequeue_up_to",
    "queue_dequeue_up_to_v2",
    "queue_dequeue_v2",
    "queue_enqueue",
    "queue_enqueue_many",
    "queue_enqueue_many_v2",
    "queue_enqueue_v2",
    "queue_is_closed",
    "queue_is_closed_v2",
    "queue_size",
    "queue_size_v2",
    "random_shuffle",
    "random_shuffle_queue",
    "random_shuffle_queue_v2",
    "random_standard_normal",
    "random_uniform",
    "random_uniform_int",
    "range",
    "rank",
    "read_file",
    "read_variable_op",
    "real_div",
    "reciprocal",
    "reciprocal_grad",
    "reduce_join",
    "relu",
    "relu6",
    "relu6_grad",
    "relu_grad",
    "reshape",
    "resize_bilinear",
    "resize_bilinear_grad",
    "resize_nearest_neighbor",
    "resize_nearest_neighbor_grad",
    "resource_apply_ada_max",
    "resource_apply_adadelta",
    "resource_apply_adagrad",
    "resource_apply_adagrad_v2",
    "resource_apply_adam",
    "resource_apply_adam_with_amsgrad",
    "resource_apply_centered_rms_prop",
    "resource_apply_ftrl",
    "resource_apply_ftrl_v2",
    "resource_apply_gradient_descent",
    "resource_apply_keras_adagrad",
    "resource_apply_keras_adam",
    "resource_apply_keras_momentum",
    "resource_apply_keras_rms_prop",
    "resource_apply_momentum",
    "resource_apply_proximal_adagrad",
    "resource_apply_proximal_gradient_descent",
    "resource_apply_rms_prop",
    "resource_count_up_to",
    "resource_gather",
    "resource_gather_nd",
    "resource_nested_slice_update",
    "resource_scatter_add",
    "resource_scatter_div",
    "resource_scatter_max",
    "resource_scatter_min",
    "resource_scatter_mul",
    "resource_scatter_nd_add",
    "resource_scatter_nd_max",
    "resource_scatter_nd_min",
    "resource_scatter_nd_sub",
    "resource_scatter_nd_update",
    "resource_scatter_sub",
    "resource_scatter_update",
    "resource_sparse_apply_adadelta",
    "resource_sparse_apply_adagrad",
    "resource_sparse_apply_adagrad_v2",
    "resource_sparse_apply_centered_rms_prop",
    "resource_sparse_apply_ftrl",
    "resource_sparse_apply_ftrl_v2",
    "resource_sparse_apply_keras_adagrad",
    "resource_sparse_apply_keras_adam",
    "resource_sparse_apply_keras_ftrl",
    "resource_sparse_apply_keras_momentum",
    "resource_sparse_apply_keras_rms_prop",
    "resource_sparse_apply_momentum",
    "resource_sparse_apply_proximal_adagrad",
    "resource_sparse_apply_proximal_gradient_descent",
    "resource_sparse_apply_rms_prop",
    "resource_strided_slice",
    "resource_strided_slice_add",
    "resource_strided_slice_assign",
    "resource_strided_slice_sub",
    "restore",
    "restore_slice",
    "restore_v2",
    "reverse",
    "reverse_sequence",
    "reverse_v2",
    "right_shift",
    "rint",
    "rng_read_and_skip",
    "rng_skip",
    "roll",
    "round",
    "rsqrt",
    "rsqrt_grad",
    "save",
    "save_slices",
    "save_v2",
    "scatter_nd",
    "scratch_variable",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_prod",
    "segment_sum",
    "select",
    "select_v2",
    "self_adjoint_eig_v2",
    "selu",
    "selu_grad",
    "shape",
    "shape_n",
    "sharded_filename",
    "sharded_filespec",
    "sigmoid",
    "sigmoid_grad",
    "sign",
    "sin",
    "sinh",
    "size",
    "slice",
    "snapshot",
    "snapshot_variables",
    "softmax",
    "softmax_cross_entropy_with_logits",
    "softplus",
    "softplus_grad",
    "softsign",
    "softsign_grad",
    "sort",
    "space_to_batch",
    "space_to_batch_nd",
    "space_to_depth",
    "sparse_cross",
    "sparse_dense_cwise_div",
    "sparse_dense_cwise_mul",
    "sparse_fill_empty_rows",
    "sparse_fill_empty_rows_grad",
    "sparse_reduce_sum",
    "sparse_reduce_sum_sparse",
    "sparse_reorder",
    "sparse_reshape",
    "sparse_segment_mean",
    "sparse_segment_mean_grad",
    "sparse_segment_mean_grad_v2",
    "sparse_segment_mean_with_num_segments",
    "sparse_segment_sqrt_n",
    "sparse_segment_sqrt_n_grad",
    "sparse_segment_sqrt_n_grad_v2",
    "sparse_segment_sqrt_n_with_num_segments",
    "sparse_segment_sum",
    "sparse_segment_sum_grad",
    "sparse_segment_sum_grad_v2",
    "sparse_segment_sum_with_num_segments",
    "sparse_slice",
    "sparse_softmax_cross_entropy_with_logits",
    "sparse_tensor_dense_add",
    "sparse_tensor_dense_mat_mul",
    "sparse_to_dense",
    "split",
    "split_v",
    "sqrt",
    "sqrt_grad",
    "square",
    "squared_difference",
    "squeeze",
    "stack_close_v2",
    "stack_pop_v2",
    "stack_push_v2",
    "stack_v2",
    "stateful_partitioned_call",
    "stateless_case",
    "stateless_if",
    "stateless_multinomial",
    "stateless_random_get_alg",
    "stateless_random_get_key_counter",
    "stateless_random_get_key_counter_alg",
    "stateless_random_normal",
    "stateless_random_normal_v2",
    "stateless_random_uniform",
    "stateless_random_uniform_full_int",
    "stateless_random_uniform_full_int_v2",
    "stateless_random_uniform_int",
    "stateless_random_uniform_int_v2",
    "stateless_random_uniform_v2",
    "stateless_truncated_normal",
    "stateless_truncated_normal_v2",
    "stateless_while",
    "static_regex_full_match",
    "stop_gradient",
    "strided_slice",
    "strided_slice_grad",
    "string_format",
    "string_join",
    "string_length",
    "string_lower",
    "string_n_grams",
    "string_split",
    "string_split_v2",
    "string_strip",
    "string_to_hash_bucket",
    "string_to_hash_bucket_fast",
    "string_to_number",
    "string_upper",
    "sub",
    "substr",
    "sum",
    "svd",
    "tan",
    "tanh",
    "tanh_grad",
    "tensor_array_close_v3",
    "tensor_array_concat_v3",
    "tensor_array_gather_v3",
    "tensor_array_grad_v3",
    "tensor_array_read_v3",
    "tensor_array_scatter_v3",
    "tensor_array_size_v3",
    "tensor_array_split_v3",
    "tensor_array_v3",
    "tensor_array_write_v3",
    "tensor_list_concat",
    "tensor_list_concat_v2",
    "tensor_list_element_shape",
    "tensor_list_from_tensor",
    "tensor_list_gather",
    "tensor_list_get_item",
    "tensor_list_guard_fill",
    "tensor_list_guard_read",
    "tensor_list_guard_read_all",
    "tensor_list_guard_write",
    "tensor_list_length",
    "tensor_list_pop_back",
    "tensor_list_push_back",
    "tensor_list_reserve",
    "tensor_list_resize",
    "tensor_list_scatter",
    "tensor_list_scatter_into_existing_list",
    "tensor_list_scatter_v2",
    "tensor_list_set_item",
    "tensor_list_split",
    "tensor_list_stack",
    "tensor_scatter_add",
    "tensor_scatter_max",
    "tensor_scatter_min",
    "tensor_scatter_sub",
    "tensor_scatter_update",
    "tensor_strided_slice_update",
    "tile",
    "timestamp",
    "top_k",
    "top_kv2",
    "transpose",
    "truncate_div",
    "truncate_mod",
    "truncated_normal",
    "uniform_candidate_sampler",
    "unique",
    "unique_v2",
    "unique_with_counts",
    "unique_with_counts_v2",
    "unpack",
    "unsorted_segment_max",
    "unsorted_segment_min",
    "unsorted_segment_prod",
    "unsorted_segment_sum",
    "upper_bound",
    "var_handle_op",
    "var_is_initialized_op",
    "variable_guard_shape",
    "variable_shape",
    "where",
    "while_",
    "xdivy",
    "xlog1py",
    "xlogy",
    "zeros_like",
    "zeta",
]


def abort_transaction(
    transaction: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Ends a transaction, and undoes its updates.

    This is the op AbortTransaction.
    Inputs: transaction: variant
    """
    return _run("AbortTransaction", (transaction,), (), name)


def abs(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the absolute value of x.

    This is the op Abs.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Abs", (x,), (), name)


def accumulate_nv2(
    inputs: Sequence[TensorLike],
    *,
    shape: ShapeLike,
    name: str | None = None,
) -> Tensor:
    """Adds up tensors of one shape.

    This is the op AccumulateNV2.
    Inputs: inputs: N * T
    Outputs: sum: T
    Attrs: N: int >= 1; T: numbertype; shape: shape
    """
    return _run("AccumulateNV2", (inputs,), (shape,), name)


def acos(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse cosine of x.

    This is the op Acos.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Acos", (x,), (), name)


def acosh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse hyperbolic cosine of x.

    This is the op Acosh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Acosh", (x,), (), name)


def add(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds x and y, like AddV2, or joins strings.

    This is the op Add.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, string}
    """
    return _run("Add", (x, y), (), name)


def add_n(
    inputs: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Tensor:
    """Adds tensors of one shape, or lists of one length, from first to last.

    This is the op AddN.
    Inputs: inputs: N * T
    Outputs: sum: T
    Attrs: N: int >= 1; T: {numbertype, variant}
    """
    return _run("AddN", (inputs,), (), name)


def add_v2(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds x and y.

    This is the op AddV2.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("AddV2", (x, y), (), name)


def all(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Tells whether every element along some axes is true.

    This is the op All.
    Inputs: input: bool; reduction_indices: Tidx
    Outputs: output: bool
    Attrs: keep_dims: bool = false; Tidx: {int32, int64} = DT_INT32
    """
    return _run("All", (input, axis), (keep_dims,), name)


def anonymous_hash_table(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Makes a table that is filled once.

    This is the op AnonymousHashTable.
    Outputs: table_handle: resource
    Attrs: key_dtype: type; value_dtype: type
    """
    return _run("AnonymousHashTable", (), (key_dtype, value_dtype), name)


def anonymous_mutable_dense_hash_table(
    empty_key: TensorLike,
    deleted_key: TensorLike,
    *,
    value_dtype: DTypeLike,
    value_shape: ShapeLike = (),
    initial_num_buckets: int = 131072,
    max_load_factor: float = 0.8,
    name: str | None = None,
) -> Tensor:
    """Makes a table that is exported as buckets.

    This is the op AnonymousMutableDenseHashTable.
    Inputs: empty_key: key_dtype; deleted_key: key_dtype
    Outputs: table_handle: resource
    Attrs: key_dtype: type; value_dtype: type; value_shape: shape = {}; initial_num_buckets: int =
        131072; max_load_factor: float = 0.8
    """
    return _run("AnonymousMutableDenseHashTable", (empty_key, deleted_key), (value_dtype, value_shape, initial_num_buckets, max_load_factor), name)


def anonymous_mutable_hash_table(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Makes a table of scalars.

    This is the op AnonymousMutableHashTable.
    Outputs: table_handle: resource
    Attrs: key_dtype: type; value_dtype: type
    """
    return _run("AnonymousMutableHashTable", (), (key_dtype, value_dtype), name)


def anonymous_mutable_hash_table_of_tensors(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    value_shape: ShapeLike = (),
    name: str | None = None,
) -> Tensor:
    """Makes a table of vectors.

    This is the op AnonymousMutableHashTableOfTensors.
    Outputs: table_handle: resource
    Attrs: key_dtype: type; value_dtype: type; value_shape: shape = {}
    """
    return _run("AnonymousMutableHashTableOfTensors", (), (key_dtype, value_dtype, value_shape), name)


def any(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Tells whether any element along some axes is true.

    This is the op Any.
    Inputs: input: bool; reduction_indices: Tidx
    Outputs: output: bool
    Attrs: keep_dims: bool = false; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Any", (input, axis), (keep_dims,), name)


def approximate_equal(
    x: TensorLike,
    y: TensorLike,
    *,
    tolerance: float = 1e-05,
    name: str | None = None,
) -> Tensor:
    """Says where x and y differ by less than the tolerance.

    This is the op ApproximateEqual.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: numbertype; tolerance: float = 1e-05
    """
    return _run("ApproximateEqual", (x, y), (tolerance,), name)


def arg_max(
    input: TensorLike,
    dimension: TensorLike,
    *,
    output_type: DTypeLike = 'int64',
    name: str | None = None,
) -> Tensor:
    """Gives the index of the first greatest element along an axis, skipping NaNs.

    This is the op ArgMax.
    Inputs: input: T; dimension: Tidx
    Outputs: output: output_type
    Attrs: T: {numbertype, bool}; Tidx: {int16, int32, int64} = DT_INT32; output_type: {int16,
        uint16, int32, int64} = DT_INT64
    """
    return _run("ArgMax", (input, dimension), (output_type,), name)


def arg_min(
    input: TensorLike,
    dimension: TensorLike,
    *,
    output_type: DTypeLike = 'int64',
    name: str | None = None,
) -> Tensor:
    """Gives the index of the first least element along an axis, skipping NaNs.

    This is the op ArgMin.
    Inputs: input: T; dimension: Tidx
    Outputs: output: output_type
    Attrs: T: {numbertype, bool}; Tidx: {int32, int64} = DT_INT32; output_type: {int32, int64} =
        DT_INT64
    """
    return _run("ArgMin", (input, dimension), (output_type,), name)


def as_string(
    input: TensorLike,
    *,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = '',
    name: str | None = None,
) -> Tensor:
    """Writes each element as text, as printf would with fill for its flag.

    This is the op AsString.
    Inputs: input: T
    Outputs: output: string
    Attrs: T: {realnumbertype, bool, string}; precision: int = -1; scientific: bool = false;
        shortest: bool = false; width: int = -1; fill: string = ''
    """
    return _run("AsString", (input,), (precision, scientific, shortest, width, fill), name)


def asin(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse sine of x.

    This is the op Asin.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Asin", (x,), (), name)


def asinh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse hyperbolic sine of x.

    This is the op Asinh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Asinh", (x,), (), name)


def assert_(
    condition: TensorLike,
    data: Sequence[TensorLike],
    *,
    summarize: int = 3,
    name: str | None = None,
) -> Any:
    """Fails unless the condition holds, and shows the first elements of the data.

    This is the op Assert.
    Inputs: condition: bool; data: T
    Attrs: T: list(type) >= 1; summarize: int = 3
    """
    return _run("Assert", (condition, data), (summarize,), name)


def assign_add_variable_op(
    resource: TensorLike,
    value: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Adds a value of the same shape to a variable.

    This is the op AssignAddVariableOp.
    Inputs: resource: resource; value: dtype
    Attrs: dtype: type
    """
    return _run("AssignAddVariableOp", (resource, value), (), name)


def assign_div_variable_op(
    resource: TensorLike,
    value: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Divides a variable by a value, which is broadcast. Integers truncate.

    This is the op AssignDivVariableOp.
    Inputs: resource: resource; value: dtype
    Attrs: dtype: type
    """
    return _run("AssignDivVariableOp", (resource, value), (), name)


def assign_mul_variable_op(
    resource: TensorLike,
    value: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Multiplies a variable by a value, which is broadcast.

    This is the op AssignMulVariableOp.
    Inputs: resource: resource; value: dtype
    Attrs: dtype: type
    """
    return _run("AssignMulVariableOp", (resource, value), (), name)


def assign_sub_variable_op(
    resource: TensorLike,
    value: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Subtracts a value of the same shape from a variable.

    This is the op AssignSubVariableOp.
    Inputs: resource: resource; value: dtype
    Attrs: dtype: type
    """
    return _run("AssignSubVariableOp", (resource, value), (), name)


def assign_variable_op(
    resource: TensorLike,
    value: TensorLike,
    *,
    validate_shape: bool = False,
    name: str | None = None,
) -> Any:
    """Replaces a variable's value, and initializes the variable if need be.

    This is the op AssignVariableOp.
    Inputs: resource: resource; value: dtype
    Attrs: dtype: type; validate_shape: bool = false
    """
    return _run("AssignVariableOp", (resource, value), (validate_shape,), name)


def atan(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse tangent of x.

    This is the op Atan.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Atan", (x,), (), name)


def atan2(
    y: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the angle of the point (x, y), from -pi to pi.

    This is the op Atan2.
    Inputs: y: T; x: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Atan2", (y, x), (), name)


def atanh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse hyperbolic tangent of x.

    This is the op Atanh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Atanh", (x,), (), name)


def avg_pool(
    value: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Gives the mean of each window of images, not counting the padding.

    This is the op AvgPool.
    Inputs: value: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID'}; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; T: {half, bfloat16, float, double}
    """
    return _run("AvgPool", (value,), (ksize, strides, padding, data_format), name)


def avg_pool3d(
    input: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    name: str | None = None,
) -> Tensor:
    """AvgPool for volumes.

    This is the op AvgPool3D.
    Inputs: input: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 5; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; data_format:
        {'NDHWC', 'NCDHW'} = 'NDHWC'; T: {half, bfloat16, float, double}
    """
    return _run("AvgPool3D", (input,), (ksize, strides, padding, data_format), name)


def avg_pool3d_grad(
    orig_input_shape: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    name: str | None = None,
) -> Tensor:
    """AvgPoolGrad for volumes.

    This is the op AvgPool3DGrad.
    Inputs: orig_input_shape: int32; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 5; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; data_format:
        {'NDHWC', 'NCDHW'} = 'NDHWC'; T: {half, bfloat16, float, double}
    """
    return _run("AvgPool3DGrad", (orig_input_shape, grad), (ksize, strides, padding, data_format), name)


def avg_pool_grad(
    orig_input_shape: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Shares each gradient equally among the elements of its window.

    This is the op AvgPoolGrad.
    Inputs: orig_input_shape: int32; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID'}; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; T: {half, bfloat16, float, double}
    """
    return _run("AvgPoolGrad", (orig_input_shape, grad), (ksize, strides, padding, data_format), name)


def batch_mat_mul(
    x: TensorLike,
    y: TensorLike,
    *,
    adj_x: bool = False,
    adj_y: bool = False,
    grad_x: bool = False,
    grad_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies two stacks of matrices that have the same batch dimensions.

    This is the op BatchMatMul.
    Inputs: x: T; y: T
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double, int32, int64}; adj_x: bool = false; adj_y: bool =
        false; grad_x: bool = false; grad_y: bool = false
    """
    return _run("BatchMatMul", (x, y), (adj_x, adj_y, grad_x, grad_y), name)


def batch_mat_mul_v2(
    x: TensorLike,
    y: TensorLike,
    *,
    adj_x: bool = False,
    adj_y: bool = False,
    grad_x: bool = False,
    grad_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies two stacks of matrices, and broadcasts the batch dimensions.

    This is the op BatchMatMulV2.
    Inputs: x: T; y: T
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double, int16, int32, int64, uint8, uint16, uint32, uint64};
        adj_x: bool = false; adj_y: bool = false; grad_x: bool = false; grad_y: bool = false
    """
    return _run("BatchMatMulV2", (x, y), (adj_x, adj_y, grad_x, grad_y), name)


def batch_mat_mul_v3(
    x: TensorLike,
    y: TensorLike,
    *,
    Tout: DTypeLike,
    adj_x: bool = False,
    adj_y: bool = False,
    grad_x: bool = False,
    grad_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies two stacks of matrices of any dtypes, and gives the dtype Tout.

    This is the op BatchMatMulV3.
    Inputs: x: Ta; y: Tb
    Outputs: output: Tout
    Attrs: Ta: {bfloat16, half, float, double, uint8, int8, int16, int32, int64}; Tb: {bfloat16,
        half, float, double, uint8, int8, int16, int32, int64}; Tout: {bfloat16, half, float,
        double, int16, int32, int64}; adj_x: bool = false; adj_y: bool = false; grad_x: bool =
        false; grad_y: bool = false
    """
    return _run("BatchMatMulV3", (x, y), (Tout, adj_x, adj_y, grad_x, grad_y), name)


def batch_norm_with_global_normalization(
    t: TensorLike,
    m: TensorLike,
    v: TensorLike,
    beta: TensorLike,
    gamma: TensorLike,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
    name: str | None = None,
) -> Tensor:
    """Normalizes each channel by a given mean and variance, in the oldest graphs.

    This is the op BatchNormWithGlobalNormalization.
    Inputs: t: T; m: T; v: T; beta: T; gamma: T
    Outputs: result: T
    Attrs: T: numbertype; variance_epsilon: float; scale_after_normalization: bool
    """
    return _run("BatchNormWithGlobalNormalization", (t, m, v, beta, gamma), (variance_epsilon, scale_after_normalization), name)


def batch_to_space(
    input: TensorLike,
    crops: TensorLike,
    *,
    block_size: int,
    name: str | None = None,
) -> Tensor:
    """BatchToSpaceND for square blocks.

    This is the op BatchToSpace.
    Inputs: input: T; crops: Tidx
    Outputs: output: T
    Attrs: T: type; block_size: int >= 2; Tidx: {int32, int64} = DT_INT32
    """
    return _run("BatchToSpace", (input, crops), (block_size,), name)


def batch_to_space_nd(
    input: TensorLike,
    block_shape: TensorLike,
    crops: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Interleaves images into blocks, and crops the result.

    This is the op BatchToSpaceND.
    Inputs: input: T; block_shape: Tblock_shape; crops: Tcrops
    Outputs: output: T
    Attrs: T: type; Tblock_shape: {int32, int64} = DT_INT32; Tcrops: {int32, int64} = DT_INT32
    """
    return _run("BatchToSpaceND", (input, block_shape, crops), (), name)


def begin_transaction(
    resources: Sequence[TensorLike],
    *,
    timeout: float = -1.0,
    grows: bool = False,
    name: str | None = None,
) -> Tensor:
    """Begins a transaction of this thread. Dropping the result aborts it.

    This is the op BeginTransaction.
    Inputs: resources: N * resource
    Outputs: transaction: variant
    Attrs: N: int >= 0; timeout: float = -1; grows: bool = false
    """
    return _run("BeginTransaction", (resources,), (timeout, grows), name)


def bessel_i0e(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the modified Bessel function of order 0, times exp(-abs(x)).

    This is the op BesselI0e.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("BesselI0e", (x,), (), name)


def bessel_i1e(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the modified Bessel function of order 1, times exp(-abs(x)).

    This is the op BesselI1e.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("BesselI1e", (x,), (), name)


def betainc(
    a: TensorLike,
    b: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the regularized incomplete beta function.

    This is the op Betainc.
    Inputs: a: T; b: T; x: T
    Outputs: z: T
    Attrs: T: {float, double}
    """
    return _run("Betainc", (a, b, x), (), name)


def bias_add(
    value: TensorLike,
    bias: TensorLike,
    *,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Adds a vector along the last axis, or for NCHW along axis 1.

    This is the op BiasAdd.
    Inputs: value: T; bias: T
    Outputs: output: T
    Attrs: T: numbertype; data_format: {'NHWC', 'NCHW'} = 'NHWC'
    """
    return _run("BiasAdd", (value, bias), (data_format,), name)


def bias_add_grad(
    out_backprop: TensorLike,
    *,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Sums over every axis but the one that BiasAdd adds along.

    This is the op BiasAddGrad.
    Inputs: out_backprop: T
    Outputs: output: T
    Attrs: T: numbertype; data_format: {'NHWC', 'NCHW'} = 'NHWC'
    """
    return _run("BiasAddGrad", (out_backprop,), (data_format,), name)


def bias_add_v1(
    value: TensorLike,
    bias: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds a vector along the last axis.

    This is the op BiasAddV1.
    Inputs: value: T; bias: T
    Outputs: output: T
    Attrs: T: numbertype
    """
    return _run("BiasAddV1", (value, bias), (), name)


def bincount(
    arr: TensorLike,
    size: TensorLike,
    weights: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts each integer below size, or adds up its weights if there are any.

    This is the op Bincount.
    Inputs: arr: int32; size: int32; weights: T
    Outputs: bins: T
    Attrs: T: {int32, int64, float, double}
    """
    return _run("Bincount", (arr, size, weights), (), name)


def bitcast(
    input: TensorLike,
    *,
    type: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Reads the bytes of a tensor as another dtype.

    This is the op Bitcast.
    Inputs: input: T
    Outputs: output: type
    Attrs: T: numbertype; type: numbertype
    """
    return _run("Bitcast", (input,), (type,), name)


def bitwise_and(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the bits that are set in both x and y.

    This is the op BitwiseAnd.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("BitwiseAnd", (x, y), (), name)


def bitwise_or(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the bits that are set in x or y.

    This is the op BitwiseOr.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("BitwiseOr", (x, y), (), name)


def bitwise_xor(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the bits in which x and y differ.

    This is the op BitwiseXor.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("BitwiseXor", (x, y), (), name)


def broadcast_args(
    s0: TensorLike,
    s1: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the shape that two shapes broadcast to.

    This is the op BroadcastArgs.
    Inputs: s0: T; s1: T
    Outputs: r0: T
    Attrs: T: {int32, int64} = DT_INT32
    """
    return _run("BroadcastArgs", (s0, s1), (), name)


def broadcast_gradient_args(
    s0: TensorLike,
    s1: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives, for each of two shapes, the axes to sum over to undo their broadcast.

    This is the op BroadcastGradientArgs.
    Inputs: s0: T; s1: T
    Outputs: r0: T; r1: T
    Attrs: T: {int32, int64} = DT_INT32
    """
    return _run("BroadcastGradientArgs", (s0, s1), (), name)


def broadcast_to(
    input: TensorLike,
    shape: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Repeats a tensor to fill a shape, by NumPy's rules.

    This is the op BroadcastTo.
    Inputs: input: T; shape: Tidx
    Outputs: output: T
    Attrs: T: type; Tidx: {int32, int64} = DT_INT32
    """
    return _run("BroadcastTo", (input, shape), (), name)


def bucketize(
    input: TensorLike,
    *,
    boundaries: Sequence[float],
    name: str | None = None,
) -> Tensor:
    """Counts the boundaries that each element has reached.

    This is the op Bucketize.
    Inputs: input: T
    Outputs: output: int32
    Attrs: T: {int32, int64, float, double}; boundaries: list(float)
    """
    return _run("Bucketize", (input,), (boundaries,), name)


def case(
    branch_index: TensorLike,
    input: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    branches: Sequence[Any],
    output_shapes: Sequence[ShapeLike] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Calls the branch of this index, or the last one if there is no such branch.

    This is the op Case.
    Inputs: branch_index: int32; input: Tin
    Outputs: output: Tout
    Attrs: Tin: list(type) >= 0; Tout: list(type) >= 0; branches: list(func) >= 1; output_shapes:
        list(shape) = []
    """
    return _run("Case", (branch_index, input), (Tout, branches, output_shapes), name)


def cast(
    x: TensorLike,
    *,
    DstT: DTypeLike,
    Truncate: bool = False,
    name: str | None = None,
) -> Tensor:
    """Converts x to DstT. With Truncate, a narrowed float is cut short, not rounded.

    This is the op Cast.
    Inputs: x: SrcT
    Outputs: y: DstT
    Attrs: SrcT: type; DstT: type; Truncate: bool = false
    """
    return _run("Cast", (x,), (DstT, Truncate), name)


def ceil(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Rounds x up.

    This is the op Ceil.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Ceil", (x,), (), name)


def check_numerics(
    tensor: TensorLike,
    *,
    message: str,
    name: str | None = None,
) -> Tensor:
    """Gives its input, but fails if that holds a NaN or an infinity.

    This is the op CheckNumerics.
    Inputs: tensor: T
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; message: string
    """
    return _run("CheckNumerics", (tensor,), (message,), name)


def cholesky(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the lower triangle whose product with its transpose is the input.

    This is the op Cholesky.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: {double, float, half}
    """
    return _run("Cholesky", (input,), (), name)


def cholesky_grad(
    l: TensorLike,
    grad: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the gradient of Cholesky, from its output l.

    This is the op CholeskyGrad.
    Inputs: l: T; grad: T
    Outputs: output: T
    Attrs: T: {half, float, double}
    """
    return _run("CholeskyGrad", (l, grad), (), name)


def clip_by_value(
    t: TensorLike,
    clip_value_min: TensorLike,
    clip_value_max: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Limits t to a range. Each bound is a scalar or has the shape of t.

    This is the op ClipByValue.
    Inputs: t: T; clip_value_min: T; clip_value_max: T
    Outputs: output: T
    Attrs: T: numbertype
    """
    return _run("ClipByValue", (t, clip_value_min, clip_value_max), (), name)


def commit_transaction(
    transaction: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Ends a transaction, and keeps its updates.

    This is the op CommitTransaction.
    Inputs: transaction: variant
    """
    return _run("CommitTransaction", (transaction,), (), name)


def compute_accidental_hits(
    true_classes: TensorLike,
    sampled_candidates: TensorLike,
    *,
    num_true: int,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """Finds the candidates that are a row's true classes.

    This is the op ComputeAccidentalHits.
    Inputs: true_classes: int64; sampled_candidates: int64
    Outputs: indices: int32; ids: int64; weights: float
    Attrs: num_true: int; seed: int = 0; seed2: int = 0
    """
    return _run("ComputeAccidentalHits", (true_classes, sampled_candidates), (num_true, seed, seed2), name)


def concat(
    concat_dim: TensorLike,
    values: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Tensor:
    """Joins tensors along an axis, which is the first input.

    This is the op Concat.
    Inputs: concat_dim: int32; values: N * T
    Outputs: output: T
    Attrs: N: int >= 2; T: type
    """
    return _run("Concat", (concat_dim, values), (), name)


def concat_offset(
    concat_dim: TensorLike,
    shape: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> list[Tensor]:
    """Gives where tensors of these shapes start once they are concatenated.

    This is the op ConcatOffset.
    Inputs: concat_dim: int32; shape: N * shape_type
    Outputs: offset: N * shape_type
    Attrs: N: int >= 2; shape_type: {int32, int64} = DT_INT32
    """
    return _run("ConcatOffset", (concat_dim, shape), (), name)


def concat_v2(
    values: Sequence[TensorLike],
    axis: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Joins tensors along an axis.

    This is the op ConcatV2.
    Inputs: values: N * T; axis: Tidx
    Outputs: output: T
    Attrs: N: int >= 2; T: type; Tidx: {int32, int64} = DT_INT32
    """
    return _run("ConcatV2", (values, axis), (), name)


def const(
    *,
    value: TensorLike,
    dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives the tensor in its attr.

    This is the op Const.
    Outputs: output: dtype
    Attrs: value: tensor; dtype: type
    """
    return _run("Const", (), (value, dtype), name)


def consume_mutex_lock(
    mutex_lock: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Releases a mutex.

    This is the op ConsumeMutexLock.
    Inputs: mutex_lock: variant
    """
    return _run("ConsumeMutexLock", (mutex_lock,), (), name)


def conv2d(
    input: TensorLike,
    filter: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Slides a filter over images. A filter for fewer channels convolves them in groups.

    This is the op Conv2D.
    Inputs: input: T; filter: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double, int32}; strides: list(int); use_cudnn_on_gpu: bool =
        true; padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = [];
        data_format: {'NHWC', 'NCHW'} = 'NHWC'; dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("Conv2D", (input, filter), (strides, use_cudnn_on_gpu, padding, explicit_paddings, data_format, dilations), name)


def conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of Conv2D's filter.

    This is the op Conv2DBackpropFilter.
    Inputs: input: T; filter_sizes: int32; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int); use_cudnn_on_gpu: bool = true;
        padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = []; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("Conv2DBackpropFilter", (input, filter_sizes, out_backprop), (strides, use_cudnn_on_gpu, padding, explicit_paddings, data_format, dilations), name)


def conv2d_backprop_filter_v2(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Conv2DBackpropFilter, given the filter for its shape.

    This is the op Conv2DBackpropFilterV2.
    Inputs: input: T; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int); use_cudnn_on_gpu: bool = true;
        padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = []; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("Conv2DBackpropFilterV2", (input, filter, out_backprop), (strides, use_cudnn_on_gpu, padding, explicit_paddings, data_format, dilations), name)


def conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of Conv2D's input, which is the transposed convolution.

    This is the op Conv2DBackpropInput.
    Inputs: input_sizes: int32; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double, int32}; strides: list(int); use_cudnn_on_gpu: bool =
        true; padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = [];
        data_format: {'NHWC', 'NCHW'} = 'NHWC'; dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("Conv2DBackpropInput", (input_sizes, filter, out_backprop), (strides, use_cudnn_on_gpu, padding, explicit_paddings, data_format, dilations), name)


def conv2d_backprop_input_v2(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Conv2DBackpropInput, given the input for its shape.

    This is the op Conv2DBackpropInputV2.
    Inputs: input: T; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double, int32}; strides: list(int); use_cudnn_on_gpu: bool =
        true; padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = [];
        data_format: {'NHWC', 'NCHW'} = 'NHWC'; dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("Conv2DBackpropInputV2", (input, filter, out_backprop), (strides, use_cudnn_on_gpu, padding, explicit_paddings, data_format, dilations), name)


def conv3d(
    input: TensorLike,
    filter: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Slides a filter over volumes.

    This is the op Conv3D.
    Inputs: input: T; filter: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int) >= 5; padding: {'SAME', 'VALID'};
        data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'; dilations: list(int) = [1, 1, 1, 1, 1]
    """
    return _run("Conv3D", (input, filter), (strides, padding, data_format, dilations), name)


def conv3d_backprop_filter(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Conv3DBackpropFilterV2, given the filter for its shape.

    This is the op Conv3DBackpropFilter.
    Inputs: input: T; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, float, double}; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; dilations:
        list(int) = [1, 1, 1, 1, 1]
    """
    return _run("Conv3DBackpropFilter", (input, filter, out_backprop), (strides, padding, dilations), name)


def conv3d_backprop_filter_v2(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of Conv3D's filter.

    This is the op Conv3DBackpropFilterV2.
    Inputs: input: T; filter_sizes: int32; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int) >= 5; padding: {'SAME', 'VALID'};
        data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'; dilations: list(int) = [1, 1, 1, 1, 1]
    """
    return _run("Conv3DBackpropFilterV2", (input, filter_sizes, out_backprop), (strides, padding, data_format, dilations), name)


def conv3d_backprop_input(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Conv3DBackpropInputV2, given the input for its shape.

    This is the op Conv3DBackpropInput.
    Inputs: input: T; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, float, double}; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; dilations:
        list(int) = [1, 1, 1, 1, 1]
    """
    return _run("Conv3DBackpropInput", (input, filter, out_backprop), (strides, padding, dilations), name)


def conv3d_backprop_input_v2(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of Conv3D's input, which is the transposed convolution.

    This is the op Conv3DBackpropInputV2.
    Inputs: input_sizes: Tshape; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int) >= 5; padding: {'SAME', 'VALID'};
        data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'; dilations: list(int) = [1, 1, 1, 1, 1]; Tshape:
        {int32, int64} = DT_INT32
    """
    return _run("Conv3DBackpropInputV2", (input_sizes, filter, out_backprop), (strides, padding, data_format, dilations), name)


def cos(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the cosine of x, in radians.

    This is the op Cos.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Cos", (x,), (), name)


def cosh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the hyperbolic cosine of x.

    This is the op Cosh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Cosh", (x,), (), name)


def cross(
    a: TensorLike,
    b: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the cross products of the vectors of 3 along the last axis.

    This is the op Cross.
    Inputs: a: T; b: T
    Outputs: product: T
    Attrs: T: realnumbertype
    """
    return _run("Cross", (a, b), (), name)


def cumprod(
    x: TensorLike,
    axis: TensorLike,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the running products of x along an axis.

    This is the op Cumprod.
    Inputs: x: T; axis: Tidx
    Outputs: out: T
    Attrs: exclusive: bool = false; reverse: bool = false; T: numbertype; Tidx: {int32, int64} =
        DT_INT32
    """
    return _run("Cumprod", (x, axis), (exclusive, reverse), name)


def cumsum(
    x: TensorLike,
    axis: TensorLike,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the running sums of x along an axis.

    This is the op Cumsum.
    Inputs: x: T; axis: Tidx
    Outputs: out: T
    Attrs: exclusive: bool = false; reverse: bool = false; T: numbertype; Tidx: {int32, int64} =
        DT_INT32
    """
    return _run("Cumsum", (x, axis), (exclusive, reverse), name)


def cumulative_logsumexp(
    x: TensorLike,
    axis: TensorLike,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the logarithms of the running sums of exp(x) along an axis.

    This is the op CumulativeLogsumexp.
    Inputs: x: T; axis: Tidx
    Outputs: out: T
    Attrs: exclusive: bool = false; reverse: bool = false; T: {bfloat16, half, float, double}; Tidx:
        {int32, int64} = DT_INT32
    """
    return _run("CumulativeLogsumexp", (x, axis), (exclusive, reverse), name)


def custom_gradient(
    values: Sequence[TensorLike],
    sources: Sequence[TensorLike],
    saved: Sequence[TensorLike],
    *,
    backward: Any,
    receivers: Sequence[int],
    name: str | None = None,
) -> list[Tensor]:
    """Gives values, with a gradient that goes to sources by a function of its own.

    This is the op CustomGradient.
    Inputs: values: T; sources: Tsources; saved: Tsaved
    Outputs: output: T
    Attrs: T: list(type); Tsources: list(type) >= 0; Tsaved: list(type) >= 0; backward: func;
        receivers: list(int)
    """
    return _run("CustomGradient", (values, sources, saved), (backward, receivers), name)


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    *,
    field_delim: str = ',',
    use_quote_delim: bool = True,
    na_value: str = '',
    select_cols: Sequence[int] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Reads CSV records into a tensor for each column.

    This is the op DecodeCSV.
    Inputs: records: string; record_defaults: OUT_TYPE
    Outputs: output: OUT_TYPE
    Attrs: OUT_TYPE: list({float, double, int32, int64, string}) >= 1; field_delim: string = ',';
        use_quote_delim: bool = true; na_value: string = ''; select_cols: list(int) = []
    """
    return _run("DecodeCSV", (records, record_defaults), (field_delim, use_quote_delim, na_value, select_cols), name)


def decode_padded_raw(
    input_bytes: TensorLike,
    fixed_length: TensorLike,
    *,
    out_type: DTypeLike,
    little_endian: bool = True,
    name: str | None = None,
) -> Tensor:
    """Is DecodeRaw for strings that are cut, or padded with zeros, to a length.

    This is the op DecodePaddedRaw.
    Inputs: input_bytes: string; fixed_length: int32
    Outputs: output: out_type
    Attrs: out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, bfloat16};
        little_endian: bool = true
    """
    return _run("DecodePaddedRaw", (input_bytes, fixed_length), (out_type, little_endian), name)


def decode_raw(
    bytes: TensorLike,
    *,
    out_type: DTypeLike,
    little_endian: bool = True,
    name: str | None = None,
) -> Tensor:
    """Reads the bytes of strings of one length as numbers, along a new last axis.

    This is the op DecodeRaw.
    Inputs: bytes: string
    Outputs: output: out_type
    Attrs: out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, bfloat16,
        bool}; little_endian: bool = true
    """
    return _run("DecodeRaw", (bytes,), (out_type, little_endian), name)


def dense_bincount(
    input: TensorLike,
    size: TensorLike,
    weights: TensorLike,
    *,
    binary_output: bool = False,
    name: str | None = None,
) -> Tensor:
    """Counts, weighs or marks each integer below size, row by row.

    This is the op DenseBincount.
    Inputs: input: Tidx; size: Tidx; weights: T
    Outputs: output: T
    Attrs: Tidx: {int32, int64}; T: {int32, int64, float, double}; binary_output: bool = false
    """
    return _run("DenseBincount", (input, size, weights), (binary_output,), name)


def dense_to_dense_set_operation(
    set1: TensorLike,
    set2: TensorLike,
    *,
    set_operation: str,
    validate_indices: bool = True,
    name: str | None = None,
) -> Any:
    """Gives the sorted difference, intersection or union of each pair of rows.

    This is the op DenseToDenseSetOperation.
    Inputs: set1: T; set2: T
    Outputs: result_indices: int64; result_values: T; result_shape: int64
    Attrs: set_operation: string; validate_indices: bool = true; T: {int8, int16, int32, int64,
        uint8, uint16, string}
    """
    return _run("DenseToDenseSetOperation", (set1, set2), (set_operation, validate_indices), name)


def depth_to_space(
    input: TensorLike,
    *,
    block_size: int,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Spreads the channels of each pixel over a square of pixels.

    This is the op DepthToSpace.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type; block_size: int >= 2; data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'
    """
    return _run("DepthToSpace", (input,), (block_size, data_format), name)


def depthwise_conv2d_native(
    input: TensorLike,
    filter: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Slides filters of its own over each channel of images.

    This is the op DepthwiseConv2dNative.
    Inputs: input: T; filter: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int); padding: {'SAME', 'VALID',
        'EXPLICIT'}; explicit_paddings: list(int) = []; data_format: {'NHWC', 'NCHW'} = 'NHWC';
        dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("DepthwiseConv2dNative", (input, filter), (strides, padding, explicit_paddings, data_format, dilations), name)


def depthwise_conv2d_native_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of DepthwiseConv2dNative's filter.

    This is the op DepthwiseConv2dNativeBackpropFilter.
    Inputs: input: T; filter_sizes: int32; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int); padding: {'SAME', 'VALID',
        'EXPLICIT'}; explicit_paddings: list(int) = []; data_format: {'NHWC', 'NCHW'} = 'NHWC';
        dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("DepthwiseConv2dNativeBackpropFilter", (input, filter_sizes, out_backprop), (strides, padding, explicit_paddings, data_format, dilations), name)


def depthwise_conv2d_native_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of DepthwiseConv2dNative's input.

    This is the op DepthwiseConv2dNativeBackpropInput.
    Inputs: input_sizes: int32; filter: T; out_backprop: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}; strides: list(int); padding: {'SAME', 'VALID',
        'EXPLICIT'}; explicit_paddings: list(int) = []; data_format: {'NHWC', 'NCHW'} = 'NHWC';
        dilations: list(int) = [1, 1, 1, 1]
    """
    return _run("DepthwiseConv2dNativeBackpropInput", (input_sizes, filter, out_backprop), (strides, padding, explicit_paddings, data_format, dilations), name)


def destroy_resource_op(
    resource: TensorLike,
    *,
    ignore_lookup_error: bool = True,
    name: str | None = None,
) -> Any:
    """Frees a variable's value. Its handles stay valid, and an assign revives it.

    This is the op DestroyResourceOp.
    Inputs: resource: resource
    Attrs: ignore_lookup_error: bool = true
    """
    return _run("DestroyResourceOp", (resource,), (ignore_lookup_error,), name)


def diag(
    diagonal: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a tensor of twice the rank, with the input where both indices are equal.

    This is the op Diag.
    Inputs: diagonal: T
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double, int32, int64}
    """
    return _run("Diag", (diagonal,), (), name)


def diag_part(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Takes the elements whose index has two equal halves.

    This is the op DiagPart.
    Inputs: input: T
    Outputs: diagonal: T
    Attrs: T: {bfloat16, half, float, double, int32, int64}
    """
    return _run("DiagPart", (input,), (), name)


def digamma(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the derivative of Lgamma.

    This is the op Digamma.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Digamma", (x,), (), name)


def disable_copy_on_read(
    resource: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Does nothing, since reading a variable never copies it.

    This is the op DisableCopyOnRead.
    Inputs: resource: resource
    """
    return _run("DisableCopyOnRead", (resource,), (), name)


def div(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides x by y. A quotient of integers is rounded toward zero.

    This is the op Div.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("Div", (x, y), (), name)


def div_no_nan(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides x by y, and gives 0 wherever y is 0.

    This is the op DivNoNan.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {half, float, bfloat16, double}
    """
    return _run("DivNoNan", (x, y), (), name)


def dynamic_partition(
    data: TensorLike,
    partitions: TensorLike,
    *,
    num_partitions: int,
    name: str | None = None,
) -> list[Tensor]:
    """Deals the rows of a tensor out to the outputs that `partitions` names.

    This is the op DynamicPartition.
    Inputs: data: T; partitions: int32
    Outputs: outputs: num_partitions * T
    Attrs: num_partitions: int >= 1; T: type
    """
    return _run("DynamicPartition", (data, partitions), (num_partitions,), name)


def dynamic_stitch(
    indices: Sequence[TensorLike],
    data: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Tensor:
    """Puts rows at their indices. The last one wins, and missing ones are zeros.

    This is the op DynamicStitch.
    Inputs: indices: N * int32; data: N * T
    Outputs: merged: T
    Attrs: N: int >= 1; T: type
    """
    return _run("DynamicStitch", (indices, data), (), name)


def einsum(
    inputs: Sequence[TensorLike],
    *,
    equation: str,
    name: str | None = None,
) -> Tensor:
    """Gives sums of products of one tensor or two, as an equation says.

    This is the op Einsum.
    Inputs: inputs: N * T
    Outputs: output: T
    Attrs: equation: string; N: int >= 1; T: type
    """
    return _run("Einsum", (inputs,), (equation,), name)


def elu(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives exp(features) - 1 below 0, and features elsewhere.

    This is the op Elu.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Elu", (features,), (), name)


def elu_grad(
    gradients: TensorLike,
    outputs: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Elu where it gave outputs.

    This is the op EluGrad.
    Inputs: gradients: T; outputs: T
    Outputs: backprops: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("EluGrad", (gradients, outputs), (), name)


def empty_tensor_list(
    element_shape: TensorLike,
    max_num_elements: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Makes a list with no items. Unless it is -1, max_num_elements limits its length.

    This is the op EmptyTensorList.
    Inputs: element_shape: shape_type; max_num_elements: int32
    Outputs: handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("EmptyTensorList", (element_shape, max_num_elements), (element_dtype,), name)


def ensure_shape(
    input: TensorLike,
    *,
    shape: ShapeLike,
    name: str | None = None,
) -> Tensor:
    """Gives its input, and fails unless that has the given shape.

    This is the op EnsureShape.
    Inputs: input: T
    Outputs: output: T
    Attrs: shape: shape; T: type
    """
    return _run("EnsureShape", (input,), (shape,), name)


def equal(
    x: TensorLike,
    y: TensorLike,
    *,
    incompatible_shape_error: bool = True,
    name: str | None = None,
) -> Tensor:
    """Tells where x equals y.

    This is the op Equal.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: type; incompatible_shape_error: bool = true
    """
    return _run("Equal", (x, y), (incompatible_shape_error,), name)


def erf(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the error function of x.

    This is the op Erf.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Erf", (x,), (), name)


def erfc(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 - erf(x), accurately for large x.

    This is the op Erfc.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Erfc", (x,), (), name)


def erfinv(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the inverse of Erf.

    This is the op Erfinv.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Erfinv", (x,), (), name)


def euclidean_norm(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the square root of the sum of the squares over some axes.

    This is the op EuclideanNorm.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("EuclideanNorm", (input, axis), (keep_dims,), name)


def exp(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Raises e to the power x.

    This is the op Exp.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Exp", (x,), (), name)


def expand_dims(
    input: TensorLike,
    axis: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Inserts a dimension of length 1.

    This is the op ExpandDims.
    Inputs: input: T; dim: Tdim
    Outputs: output: T
    Attrs: T: type; Tdim: {int32, int64} = DT_INT32
    """
    return _run("ExpandDims", (input, axis), (), name)


def expm1(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives exp(x) - 1, accurately near 0.

    This is the op Expm1.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Expm1", (x,), (), name)


def fifo_queue(
    *,
    component_types: Sequence[DTypeLike],
    shapes: Sequence[ShapeLike] = (),
    capacity: int = -1,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """The old form of FIFOQueueV2.

    This is the op FIFOQueue.
    Outputs: handle: Ref(string)
    Attrs: component_types: list(type) >= 1; shapes: list(shape) >= 0 = []; capacity: int = -1;
        container: string = ''; shared_name: string = ''
    """
    return _run("FIFOQueue", (), (component_types, shapes, capacity, container, shared_name), name)


def fifo_queue_v2(
    *,
    component_types: Sequence[DTypeLike],
    shapes: Sequence[ShapeLike] = (),
    capacity: int = -1,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a queue that keeps its elements in order.

    This is the op FIFOQueueV2.
    Outputs: handle: resource
    Attrs: component_types: list(type) >= 1; shapes: list(shape) >= 0 = []; capacity: int = -1;
        container: string = ''; shared_name: string = ''
    """
    return _run("FIFOQueueV2", (), (component_types, shapes, capacity, container, shared_name), name)


def fill(
    dims: TensorLike,
    value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a tensor of a shape, with one value everywhere.

    This is the op Fill.
    Inputs: dims: index_type; value: T
    Outputs: output: T
    Attrs: T: type; index_type: {int32, int64} = DT_INT32
    """
    return _run("Fill", (dims, value), (), name)


def floor(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Rounds x down.

    This is the op Floor.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Floor", (x,), (), name)


def floor_div(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides x by y and rounds down.

    This is the op FloorDiv.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("FloorDiv", (x, y), (), name)


def floor_mod(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the remainder of FloorDiv, which has the sign of y.

    This is the op FloorMod.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("FloorMod", (x, y), (), name)


def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    *,
    epsilon: float = 0.0001,
    exponential_avg_factor: float = 1.0,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """Normalizes each channel, in training by the batch's own mean and variance.

    This is the op FusedBatchNorm.
    Inputs: x: T; scale: T; offset: T; mean: T; variance: T
    Outputs: y: T; batch_mean: T; batch_variance: T; reserve_space_1: T; reserve_space_2: T
    Attrs: T: {float}; epsilon: float = 0.0001; exponential_avg_factor: float = 1; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; is_training: bool = true
    """
    return _run("FusedBatchNorm", (x, scale, offset, mean, variance), (epsilon, exponential_avg_factor, data_format, is_training), name)


def fused_batch_norm_grad(
    y_backprop: TensorLike,
    x: TensorLike,
    scale: TensorLike,
    reserve_space_1: TensorLike,
    reserve_space_2: TensorLike,
    *,
    epsilon: float = 0.0001,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """The gradients of FusedBatchNorm, given the mean and variance that it used.

    This is the op FusedBatchNormGrad.
    Inputs: y_backprop: T; x: T; scale: T; reserve_space_1: T; reserve_space_2: T
    Outputs: x_backprop: T; scale_backprop: T; offset_backprop: T; reserve_space_3: T;
        reserve_space_4: T
    Attrs: T: {float}; epsilon: float = 0.0001; data_format: {'NHWC', 'NCHW'} = 'NHWC'; is_training:
        bool = true
    """
    return _run("FusedBatchNormGrad", (y_backprop, x, scale, reserve_space_1, reserve_space_2), (epsilon, data_format, is_training), name)


def fused_batch_norm_grad_v2(
    y_backprop: TensorLike,
    x: TensorLike,
    scale: TensorLike,
    reserve_space_1: TensorLike,
    reserve_space_2: TensorLike,
    *,
    epsilon: float = 0.0001,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """The gradients of FusedBatchNormV2.

    This is the op FusedBatchNormGradV2.
    Inputs: y_backprop: T; x: T; scale: float; reserve_space_1: U; reserve_space_2: U
    Outputs: x_backprop: T; scale_backprop: U; offset_backprop: U; reserve_space_3: U;
        reserve_space_4: U
    Attrs: T: {half, bfloat16, float}; U: {float}; epsilon: float = 0.0001; data_format: {'NHWC',
        'NCHW'} = 'NHWC'; is_training: bool = true
    """
    return _run("FusedBatchNormGradV2", (y_backprop, x, scale, reserve_space_1, reserve_space_2), (epsilon, data_format, is_training), name)


def fused_batch_norm_grad_v3(
    y_backprop: TensorLike,
    x: TensorLike,
    scale: TensorLike,
    reserve_space_1: TensorLike,
    reserve_space_2: TensorLike,
    reserve_space_3: TensorLike,
    *,
    epsilon: float = 0.0001,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """The gradients of FusedBatchNormV3.

    This is the op FusedBatchNormGradV3.
    Inputs: y_backprop: T; x: T; scale: float; reserve_space_1: U; reserve_space_2: U;
        reserve_space_3: U
    Outputs: x_backprop: T; scale_backprop: U; offset_backprop: U; reserve_space_4: U;
        reserve_space_5: U
    Attrs: T: {half, bfloat16, float}; U: {float}; epsilon: float = 0.0001; data_format: {'NHWC',
        'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'; is_training: bool = true
    """
    return _run("FusedBatchNormGradV3", (y_backprop, x, scale, reserve_space_1, reserve_space_2, reserve_space_3), (epsilon, data_format, is_training), name)


def fused_batch_norm_v2(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    *,
    epsilon: float = 0.0001,
    exponential_avg_factor: float = 1.0,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """FusedBatchNorm, also for images of 16-bit floats.

    This is the op FusedBatchNormV2.
    Inputs: x: T; scale: U; offset: U; mean: U; variance: U
    Outputs: y: T; batch_mean: U; batch_variance: U; reserve_space_1: U; reserve_space_2: U
    Attrs: T: {half, bfloat16, float}; U: {float}; epsilon: float = 0.0001; exponential_avg_factor:
        float = 1; data_format: {'NHWC', 'NCHW'} = 'NHWC'; is_training: bool = true
    """
    return _run("FusedBatchNormV2", (x, scale, offset, mean, variance), (epsilon, exponential_avg_factor, data_format, is_training), name)


def fused_batch_norm_v3(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    *,
    epsilon: float = 0.0001,
    exponential_avg_factor: float = 1.0,
    data_format: str = 'NHWC',
    is_training: bool = True,
    name: str | None = None,
) -> Any:
    """FusedBatchNormV2, also for volumes.

    This is the op FusedBatchNormV3.
    Inputs: x: T; scale: U; offset: U; mean: U; variance: U
    Outputs: y: T; batch_mean: U; batch_variance: U; reserve_space_1: U; reserve_space_2: U;
        reserve_space_3: U
    Attrs: T: {half, bfloat16, float}; U: {bfloat16, float}; epsilon: float = 0.0001;
        exponential_avg_factor: float = 1; data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC';
        is_training: bool = true
    """
    return _run("FusedBatchNormV3", (x, scale, offset, mean, variance), (epsilon, exponential_avg_factor, data_format, is_training), name)


def gather(
    params: TensorLike,
    indices: TensorLike,
    *,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Gives the rows of a tensor that indices pick.

    This is the op Gather.
    Inputs: params: Tparams; indices: Tindices
    Outputs: output: Tparams
    Attrs: validate_indices: bool = true; Tparams: type; Tindices: {int32, int64}
    """
    return _run("Gather", (params, indices), (validate_indices,), name)


def gather_nd(
    params: TensorLike,
    indices: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives the elements or slices of a tensor at a list of coordinates.

    This is the op GatherNd.
    Inputs: params: Tparams; indices: Tindices
    Outputs: output: Tparams
    Attrs: Tparams: type; Tindices: {int16, int32, int64}; bad_indices_policy: string = ''
    """
    return _run("GatherNd", (params, indices), (bad_indices_policy,), name)


def gather_v2(
    params: TensorLike,
    indices: TensorLike,
    axis: TensorLike,
    *,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Gives the slices along an axis that indices pick, batch by batch.

    This is the op GatherV2.
    Inputs: params: Tparams; indices: Tindices; axis: Taxis
    Outputs: output: Tparams
    Attrs: batch_dims: int = 0; Tparams: type; Tindices: {int16, int32, int64}; Taxis: {int32,
        int64}
    """
    return _run("GatherV2", (params, indices, axis), (batch_dims,), name)


def greater(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x > y.

    This is the op Greater.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: numbertype
    """
    return _run("Greater", (x, y), (), name)


def greater_equal(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x >= y.

    This is the op GreaterEqual.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: numbertype
    """
    return _run("GreaterEqual", (x, y), (), name)


def hash_table(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    name: str | None = None,
) -> Tensor:
    """The old form of HashTableV2.

    This is the op HashTable.
    Outputs: table_handle: Ref(string)
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type
    """
    return _run("HashTable", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype), name)


def hash_table_v2(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a table that is filled once.

    This is the op HashTableV2.
    Outputs: table_handle: resource
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type
    """
    return _run("HashTableV2", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype), name)


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike,
    *,
    dtype: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Counts values in bins of equal width. The end bins take those out of range.

    This is the op HistogramFixedWidth.
    Inputs: values: T; value_range: T; nbins: int32
    Outputs: out: dtype
    Attrs: T: {int32, int64, float, double}; dtype: {int32, int64} = DT_INT32
    """
    return _run("HistogramFixedWidth", (values, value_range, nbins), (dtype,), name)


def identity(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives its input, as a new tensor.

    This is the op Identity.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("Identity", (input,), (), name)


def identity_n(
    input: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> list[Tensor]:
    """Gives its inputs, as new tensors.

    This is the op IdentityN.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: list(type)
    """
    return _run("IdentityN", (input,), (), name)


def if_(
    cond: TensorLike,
    input: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    then_branch: Any,
    else_branch: Any,
    output_shapes: Sequence[ShapeLike] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Calls then_branch if cond holds, and else_branch otherwise.

    This is the op If.
    Inputs: cond: Tcond; input: Tin
    Outputs: output: Tout
    Attrs: Tcond: type; Tin: list(type) >= 0; Tout: list(type) >= 0; then_branch: func; else_branch:
        func; output_shapes: list(shape) = []
    """
    return _run("If", (cond, input), (Tout, then_branch, else_branch, output_shapes), name)


def igamma(
    a: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the lower regularized incomplete gamma function.

    This is the op Igamma.
    Inputs: a: T; x: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Igamma", (a, x), (), name)


def igamma_grad_a(
    a: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the derivative of Igamma by a.

    This is the op IgammaGradA.
    Inputs: a: T; x: T
    Outputs: z: T
    Attrs: T: {float, double}
    """
    return _run("IgammaGradA", (a, x), (), name)


def igammac(
    a: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 - Igamma, accurately for large x.

    This is the op Igammac.
    Inputs: a: T; x: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Igammac", (a, x), (), name)


def in_top_k(
    predictions: TensorLike,
    targets: TensorLike,
    *,
    k: int,
    name: str | None = None,
) -> Tensor:
    """Does what InTopKV2 does, with k as an attr.

    This is the op InTopK.
    Inputs: predictions: float; targets: T
    Outputs: precision: bool
    Attrs: k: int; T: {int32, int64} = DT_INT32
    """
    return _run("InTopK", (predictions, targets), (k,), name)


def in_top_kv2(
    predictions: TensorLike,
    targets: TensorLike,
    k: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells whether each row is finite, and fewer than k of it beat its target.

    This is the op InTopKV2.
    Inputs: predictions: float; targets: T; k: T
    Outputs: precision: bool
    Attrs: T: {int32, int64} = DT_INT32
    """
    return _run("InTopKV2", (predictions, targets, k), (), name)


def initialize_table(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """The old form of InitializeTableV2.

    This is the op InitializeTable.
    Inputs: table_handle: Ref(string); keys: Tkey; values: Tval
    Attrs: Tkey: type; Tval: type
    """
    return _run("InitializeTable", (table_handle, keys, values), (), name)


def initialize_table_from_text_file(
    table_handle: TensorLike,
    filename: TensorLike,
    *,
    key_index: int,
    value_index: int,
    vocab_size: int = -1,
    delimiter: str = '\t',
    offset: int = 0,
    name: str | None = None,
) -> Any:
    """The old form of InitializeTableFromTextFileV2.

    This is the op InitializeTableFromTextFile.
    Inputs: table_handle: Ref(string); filename: string
    Attrs: key_index: int >= -2; value_index: int >= -2; vocab_size: int >= -1 = -1; delimiter:
        string = '\\t'; offset: int = 0
    """
    return _run("InitializeTableFromTextFile", (table_handle, filename), (key_index, value_index, vocab_size, delimiter, offset), name)


def initialize_table_from_text_file_v2(
    table_handle: TensorLike,
    filename: TensorLike,
    *,
    key_index: int,
    value_index: int,
    vocab_size: int = -1,
    delimiter: str = '\t',
    offset: int = 0,
    name: str | None = None,
) -> Any:
    """Fills a static table from columns, line numbers (-1) or whole lines (-2).

    This is the op InitializeTableFromTextFileV2.
    Inputs: table_handle: resource; filename: string
    Attrs: key_index: int >= -2; value_index: int >= -2; vocab_size: int >= -1 = -1; delimiter:
        string = '\\t'; offset: int = 0
    """
    return _run("InitializeTableFromTextFileV2", (table_handle, filename), (key_index, value_index, vocab_size, delimiter, offset), name)


def initialize_table_v2(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Fills a static table.

    This is the op InitializeTableV2.
    Inputs: table_handle: resource; keys: Tkey; values: Tval
    Attrs: Tkey: type; Tval: type
    """
    return _run("InitializeTableV2", (table_handle, keys, values), (), name)


def inv(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 over x, like Reciprocal.

    This is the op Inv.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Inv", (x,), (), name)


def inv_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives -dy * y * y, like ReciprocalGrad.

    This is the op InvGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("InvGrad", (y, dy), (), name)


def invert(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Flips every bit of x.

    This is the op Invert.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("Invert", (x,), (), name)


def invert_permutation(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the permutation that undoes x.

    This is the op InvertPermutation.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {int32, int64} = DT_INT32
    """
    return _run("InvertPermutation", (x,), (), name)


def is_finite(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x is neither infinite nor NaN.

    This is the op IsFinite.
    Inputs: x: T
    Outputs: y: bool
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("IsFinite", (x,), (), name)


def is_inf(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x is infinite.

    This is the op IsInf.
    Inputs: x: T
    Outputs: y: bool
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("IsInf", (x,), (), name)


def is_nan(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x is NaN.

    This is the op IsNan.
    Inputs: x: T
    Outputs: y: bool
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("IsNan", (x,), (), name)


def keyed_contains(
    resource: TensorLike,
    keys: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells whether each key has a row.

    This is the op KeyedContains.
    Inputs: resource: resource; keys: key_dtype
    Outputs: found: bool
    Attrs: key_dtype: {int64, string}
    """
    return _run("KeyedContains", (resource, keys), (), name)


def keyed_expire(
    resource: TensorLike,
    age: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Drops the rows that the last age updates did not touch, and counts them.

    This is the op KeyedExpire.
    Inputs: resource: resource; age: int64
    Outputs: dropped: int64
    """
    return _run("KeyedExpire", (resource, age), (), name)


def keyed_export(
    resource: TensorLike,
    *,
    dtypes: Sequence[DTypeLike],
    name: str | None = None,
) -> list[Tensor]:
    """Gives the tensors that a checkpoint holds for a keyed variable.

    This is the op KeyedExport.
    Inputs: resource: resource
    Outputs: tensors: dtypes
    Attrs: dtypes: list(type) >= 1
    """
    return _run("KeyedExport", (resource,), (dtypes,), name)


def keyed_gather(
    resource: TensorLike,
    keys: TensorLike,
    *,
    dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives the row of each key, or its initial row if it has none.

    This is the op KeyedGather.
    Inputs: resource: resource; keys: key_dtype
    Outputs: rows: dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype
    """
    return _run("KeyedGather", (resource, keys), (dtype,), name)


def keyed_gather_slots(
    resource: TensorLike,
    keys: TensorLike,
    fills: TensorLike,
    *,
    slots: Sequence[str],
    N: int,
    name: str | None = None,
) -> list[Tensor]:
    """Gives the rows of keys, and then those of each slot.

    This is the op KeyedGatherSlots.
    Inputs: resource: resource; keys: key_dtype; fills: dtype
    Outputs: values: N * dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype; slots: list(string) >= 0; N: int >= 1
    """
    return _run("KeyedGatherSlots", (resource, keys, fills), (slots, N), name)


def keyed_handle_op(
    *,
    key_dtype: DTypeLike,
    row_shape: ShapeLike,
    initial: TensorLike,
    scale: TensorLike,
    max_rows: int = 0,
    min_count: int = 1,
    distribution: str = 'none',
    seed: int = 0,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a keyed variable. A row starts as initial + scale * random.

    This is the op KeyedHandleOp.
    Outputs: resource: resource
    Attrs: key_dtype: {int64, string}; row_shape: shape; initial: tensor; scale: tensor; max_rows:
        int >= 0 = 0; min_count: int >= 1 = 1; distribution: {'none', 'uniform', 'normal',
        'truncated_normal'} = 'none'; seed: int = 0; container: string = ''; shared_name: string =
        ''
    """
    return _run("KeyedHandleOp", (), (key_dtype, row_shape, initial, scale, max_rows, min_count, distribution, seed, container, shared_name), name)


def keyed_import(
    resource: TensorLike,
    tensors: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Any:
    """Replaces all that a keyed variable holds with what KeyedExport gave.

    This is the op KeyedImport.
    Inputs: resource: resource; tensors: dtypes
    Attrs: dtypes: list(type) >= 1
    """
    return _run("KeyedImport", (resource, tensors), (), name)


def keyed_items(
    resource: TensorLike,
    *,
    key_dtype: DTypeLike,
    dtype: DTypeLike,
    name: str | None = None,
) -> Any:
    """Gives all the keys that have rows, and those rows.

    This is the op KeyedItems.
    Inputs: resource: resource
    Outputs: keys: key_dtype; rows: dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype
    """
    return _run("KeyedItems", (resource,), (key_dtype, dtype), name)


def keyed_remove(
    resource: TensorLike,
    keys: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Drops the rows of those of the keys that have one.

    This is the op KeyedRemove.
    Inputs: resource: resource; keys: key_dtype
    Attrs: key_dtype: {int64, string}
    """
    return _run("KeyedRemove", (resource, keys), (), name)


def keyed_scatter_add(
    resource: TensorLike,
    keys: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Adds to the rows of keys. Repeats accumulate.

    This is the op KeyedScatterAdd.
    Inputs: resource: resource; keys: key_dtype; updates: dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype
    """
    return _run("KeyedScatterAdd", (resource, keys, updates), (), name)


def keyed_scatter_slots(
    resource: TensorLike,
    keys: TensorLike,
    fills: TensorLike,
    values: Sequence[TensorLike],
    *,
    slots: Sequence[str],
    name: str | None = None,
) -> Any:
    """Sets the rows of keys, and then those of each slot, as one update.

    This is the op KeyedScatterSlots.
    Inputs: resource: resource; keys: key_dtype; fills: dtype; values: N * dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype; slots: list(string) >= 0; N: int >= 1
    """
    return _run("KeyedScatterSlots", (resource, keys, fills, values), (slots,), name)


def keyed_scatter_sub(
    resource: TensorLike,
    keys: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Subtracts from the rows of keys.

    This is the op KeyedScatterSub.
    Inputs: resource: resource; keys: key_dtype; updates: dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype
    """
    return _run("KeyedScatterSub", (resource, keys, updates), (), name)


def keyed_scatter_update(
    resource: TensorLike,
    keys: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Sets the rows of keys. The last repeat wins.

    This is the op KeyedScatterUpdate.
    Inputs: resource: resource; keys: key_dtype; updates: dtype
    Attrs: key_dtype: {int64, string}; dtype: numbertype
    """
    return _run("KeyedScatterUpdate", (resource, keys, updates), (), name)


def keyed_size(
    resource: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the rows of a keyed variable.

    This is the op KeyedSize.
    Inputs: resource: resource
    Outputs: size: int64
    """
    return _run("KeyedSize", (resource,), (), name)


def l2_loss(
    t: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives half the sum of the squares.

    This is the op L2Loss.
    Inputs: t: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("L2Loss", (t,), (), name)


def lrn(
    input: TensorLike,
    *,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divides by (bias + alpha * the sum of squares of the channels around) ** beta.

    This is the op LRN.
    Inputs: input: T
    Outputs: output: T
    Attrs: depth_radius: int = 5; bias: float = 1; alpha: float = 1; beta: float = 0.5; T: {half,
        bfloat16, float} = DT_FLOAT
    """
    return _run("LRN", (input,), (depth_radius, bias, alpha, beta), name)


def lrn_grad(
    input_grads: TensorLike,
    input_image: TensorLike,
    output_image: TensorLike,
    *,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """The gradient of LRN's input.

    This is the op LRNGrad.
    Inputs: input_grads: T; input_image: T; output_image: T
    Outputs: output: T
    Attrs: depth_radius: int = 5; bias: float = 1; alpha: float = 1; beta: float = 0.5; T: {half,
        bfloat16, float} = DT_FLOAT
    """
    return _run("LRNGrad", (input_grads, input_image, output_image), (depth_radius, bias, alpha, beta), name)


def leaky_relu(
    features: TensorLike,
    *,
    alpha: float = 0.2,
    name: str | None = None,
) -> Tensor:
    """Multiplies the features that are not positive by alpha.

    This is the op LeakyRelu.
    Inputs: features: T
    Outputs: activations: T
    Attrs: alpha: float = 0.2; T: {half, bfloat16, float, double} = DT_FLOAT
    """
    return _run("LeakyRelu", (features,), (alpha,), name)


def leaky_relu_grad(
    gradients: TensorLike,
    features: TensorLike,
    *,
    alpha: float = 0.2,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of LeakyRelu at features.

    This is the op LeakyReluGrad.
    Inputs: gradients: T; features: T
    Outputs: backprops: T
    Attrs: alpha: float = 0.2; T: {half, bfloat16, float, double} = DT_FLOAT
    """
    return _run("LeakyReluGrad", (gradients, features), (alpha,), name)


def left_shift(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Moves the bits of x up by y places.

    This is the op LeftShift.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("LeftShift", (x, y), (), name)


def less(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x < y.

    This is the op Less.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: numbertype
    """
    return _run("Less", (x, y), (), name)


def less_equal(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x <= y.

    This is the op LessEqual.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: numbertype
    """
    return _run("LessEqual", (x, y), (), name)


def lgamma(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the logarithm of the absolute value of the gamma function.

    This is the op Lgamma.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Lgamma", (x,), (), name)


def lin_space(
    start: TensorLike,
    stop: TensorLike,
    num: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives num evenly spaced numbers, from start to stop.

    This is the op LinSpace.
    Inputs: start: T; stop: T; num: Tidx
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32
    """
    return _run("LinSpace", (start, stop, num), (), name)


def list_diff(
    x: TensorLike,
    y: TensorLike,
    *,
    out_idx: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Gives the elements of x that are not in y, and their places.

    This is the op ListDiff.
    Inputs: x: T; y: T
    Outputs: out: T; idx: out_idx
    Attrs: T: type; out_idx: {int32, int64} = DT_INT32
    """
    return _run("ListDiff", (x, y), (out_idx,), name)


def log(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the natural logarithm of x.

    This is the op Log.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Log", (x,), (), name)


def log1p(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives log(1 + x), accurately near 0.

    This is the op Log1p.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Log1p", (x,), (), name)


def log_matrix_determinant(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the signs of determinants, and the logarithms of their magnitudes.

    This is the op LogMatrixDeterminant.
    Inputs: input: T
    Outputs: sign: T; log_abs_determinant: T
    Attrs: T: {half, float, double}
    """
    return _run("LogMatrixDeterminant", (input,), (), name)


def log_softmax(
    logits: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the logarithm of Softmax, without underflow.

    This is the op LogSoftmax.
    Inputs: logits: T
    Outputs: logsoftmax: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("LogSoftmax", (logits,), (), name)


def log_uniform_candidate_sampler(
    true_classes: TensorLike,
    *,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """Draws classes by Zipf's law, and says how often each class is expected.

    This is the op LogUniformCandidateSampler.
    Inputs: true_classes: int64
    Outputs: sampled_candidates: int64; true_expected_count: float; sampled_expected_count: float
    Attrs: num_true: int >= 1; num_sampled: int >= 1; unique: bool; range_max: int >= 1; seed: int =
        0; seed2: int = 0
    """
    return _run("LogUniformCandidateSampler", (true_classes,), (num_true, num_sampled, unique, range_max, seed, seed2), name)


def logical_and(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where both x and y are true.

    This is the op LogicalAnd.
    Inputs: x: bool; y: bool
    Outputs: z: bool
    """
    return _run("LogicalAnd", (x, y), (), name)


def logical_not(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x is false.

    This is the op LogicalNot.
    Inputs: x: bool
    Outputs: y: bool
    """
    return _run("LogicalNot", (x,), (), name)


def logical_or(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells where x or y is true.

    This is the op LogicalOr.
    Inputs: x: bool; y: bool
    Outputs: z: bool
    """
    return _run("LogicalOr", (x, y), (), name)


def lookup_table_export(
    table_handle: TensorLike,
    *,
    Tkeys: DTypeLike,
    Tvalues: DTypeLike,
    name: str | None = None,
) -> Any:
    """The old form of LookupTableExportV2.

    This is the op LookupTableExport.
    Inputs: table_handle: Ref(string)
    Outputs: keys: Tkeys; values: Tvalues
    Attrs: Tkeys: type; Tvalues: type
    """
    return _run("LookupTableExport", (table_handle,), (Tkeys, Tvalues), name)


def lookup_table_export_v2(
    table_handle: TensorLike,
    *,
    Tkeys: DTypeLike,
    Tvalues: DTypeLike,
    name: str | None = None,
) -> Any:
    """Gives all the keys and values of a table.

    This is the op LookupTableExportV2.
    Inputs: table_handle: resource
    Outputs: keys: Tkeys; values: Tvalues
    Attrs: Tkeys: type; Tvalues: type
    """
    return _run("LookupTableExportV2", (table_handle,), (Tkeys, Tvalues), name)


def lookup_table_find(
    table_handle: TensorLike,
    keys: TensorLike,
    default_value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """The old form of LookupTableFindV2.

    This is the op LookupTableFind.
    Inputs: table_handle: Ref(string); keys: Tin; default_value: Tout
    Outputs: values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableFind", (table_handle, keys, default_value), (), name)


def lookup_table_find_v2(
    table_handle: TensorLike,
    keys: TensorLike,
    default_value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the value of each key, or the default if it has none.

    This is the op LookupTableFindV2.
    Inputs: table_handle: resource; keys: Tin; default_value: Tout
    Outputs: values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableFindV2", (table_handle, keys, default_value), (), name)


def lookup_table_import(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """The old form of LookupTableImportV2.

    This is the op LookupTableImport.
    Inputs: table_handle: Ref(string); keys: Tin; values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableImport", (table_handle, keys, values), (), name)


def lookup_table_import_v2(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Replaces all that a table holds, unless it is static and full.

    This is the op LookupTableImportV2.
    Inputs: table_handle: resource; keys: Tin; values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableImportV2", (table_handle, keys, values), (), name)


def lookup_table_insert(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """The old form of LookupTableInsertV2.

    This is the op LookupTableInsert.
    Inputs: table_handle: Ref(string); keys: Tin; values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableInsert", (table_handle, keys, values), (), name)


def lookup_table_insert_v2(
    table_handle: TensorLike,
    keys: TensorLike,
    values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Sets the values of keys. Among repeated keys, the last wins.

    This is the op LookupTableInsertV2.
    Inputs: table_handle: resource; keys: Tin; values: Tout
    Attrs: Tin: type; Tout: type
    """
    return _run("LookupTableInsertV2", (table_handle, keys, values), (), name)


def lookup_table_remove_v2(
    table_handle: TensorLike,
    keys: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Removes those of the keys that a table has.

    This is the op LookupTableRemoveV2.
    Inputs: table_handle: resource; keys: Tin
    Attrs: Tin: type
    """
    return _run("LookupTableRemoveV2", (table_handle, keys), (), name)


def lookup_table_size(
    table_handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """The old form of LookupTableSizeV2.

    This is the op LookupTableSize.
    Inputs: table_handle: Ref(string)
    Outputs: size: int64
    """
    return _run("LookupTableSize", (table_handle,), (), name)


def lookup_table_size_v2(
    table_handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the keys of a table.

    This is the op LookupTableSizeV2.
    Inputs: table_handle: resource
    Outputs: size: int64
    """
    return _run("LookupTableSizeV2", (table_handle,), (), name)


def lower_bound(
    sorted_inputs: TensorLike,
    values: TensorLike,
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Gives the first place in its sorted row where each value could be inserted.

    This is the op LowerBound.
    Inputs: sorted_inputs: T; values: T
    Outputs: output: out_type
    Attrs: T: type; out_type: {int32, int64} = DT_INT32
    """
    return _run("LowerBound", (sorted_inputs, values), (out_type,), name)


def mat_mul(
    a: TensorLike,
    b: TensorLike,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrix a by the matrix b.

    This is the op MatMul.
    Inputs: a: T; b: T
    Outputs: product: T
    Attrs: transpose_a: bool = false; transpose_b: bool = false; T: {bfloat16, half, float, double,
        int32, int64, uint8, uint16, uint32, uint64}; grad_a: bool = false; grad_b: bool = false
    """
    return _run("MatMul", (a, b), (transpose_a, transpose_b, grad_a, grad_b), name)


def matrix_band_part(
    input: TensorLike,
    num_lower: TensorLike,
    num_upper: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Keeps so many diagonals below the main one and above it, or all if negative.

    This is the op MatrixBandPart.
    Inputs: input: T; num_lower: Tindex; num_upper: Tindex
    Outputs: band: T
    Attrs: T: type; Tindex: {int32, int64} = DT_INT64
    """
    return _run("MatrixBandPart", (input, num_lower, num_upper), (), name)


def matrix_determinant(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the determinants of square matrices.

    This is the op MatrixDeterminant.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: {half, float, double}
    """
    return _run("MatrixDeterminant", (input,), (), name)


def matrix_diag(
    diagonal: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes square matrices that have the given diagonals.

    This is the op MatrixDiag.
    Inputs: diagonal: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("MatrixDiag", (diagonal,), (), name)


def matrix_diag_part(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Takes the main diagonals of matrices.

    This is the op MatrixDiagPart.
    Inputs: input: T
    Outputs: diagonal: T
    Attrs: T: type
    """
    return _run("MatrixDiagPart", (input,), (), name)


def matrix_diag_part_v2(
    input: TensorLike,
    k: TensorLike,
    padding_value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Is MatrixDiagPartV3 with every diagonal aligned to the left.

    This is the op MatrixDiagPartV2.
    Inputs: input: T; k: int32; padding_value: T
    Outputs: diagonal: T
    Attrs: T: type
    """
    return _run("MatrixDiagPartV2", (input, k, padding_value), (), name)


def matrix_diag_part_v3(
    input: TensorLike,
    k: TensorLike,
    padding_value: TensorLike,
    *,
    align: str = 'RIGHT_LEFT',
    name: str | None = None,
) -> Tensor:
    """Takes some diagonals of matrices, and pads the shorter ones.

    This is the op MatrixDiagPartV3.
    Inputs: input: T; k: int32; padding_value: T
    Outputs: diagonal: T
    Attrs: T: type; align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'
    """
    return _run("MatrixDiagPartV3", (input, k, padding_value), (align,), name)


def matrix_diag_v2(
    diagonal: TensorLike,
    k: TensorLike,
    num_rows: TensorLike,
    num_cols: TensorLike,
    padding_value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Is MatrixDiagV3 with every diagonal aligned to the left.

    This is the op MatrixDiagV2.
    Inputs: diagonal: T; k: int32; num_rows: int32; num_cols: int32; padding_value: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("MatrixDiagV2", (diagonal, k, num_rows, num_cols, padding_value), (), name)


def matrix_diag_v3(
    diagonal: TensorLike,
    k: TensorLike,
    num_rows: TensorLike,
    num_cols: TensorLike,
    padding_value: TensorLike,
    *,
    align: str = 'RIGHT_LEFT',
    name: str | None = None,
) -> Tensor:
    """Makes matrices that have the given diagonals, and padding_value elsewhere.

    This is the op MatrixDiagV3.
    Inputs: diagonal: T; k: int32; num_rows: int32; num_cols: int32; padding_value: T
    Outputs: output: T
    Attrs: T: type; align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'
    """
    return _run("MatrixDiagV3", (diagonal, k, num_rows, num_cols, padding_value), (align,), name)


def matrix_inverse(
    input: TensorLike,
    *,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """Inverts square matrices.

    This is the op MatrixInverse.
    Inputs: input: T
    Outputs: output: T
    Attrs: adjoint: bool = false; T: {double, float, half}
    """
    return _run("MatrixInverse", (input,), (adjoint,), name)


def matrix_set_diag(
    input: TensorLike,
    diagonal: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Replaces the main diagonals of a copy of matrices.

    This is the op MatrixSetDiag.
    Inputs: input: T; diagonal: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("MatrixSetDiag", (input, diagonal), (), name)


def matrix_set_diag_v2(
    input: TensorLike,
    diagonal: TensorLike,
    k: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Is MatrixSetDiagV3 with every diagonal aligned to the left.

    This is the op MatrixSetDiagV2.
    Inputs: input: T; diagonal: T; k: int32
    Outputs: output: T
    Attrs: T: type
    """
    return _run("MatrixSetDiagV2", (input, diagonal, k), (), name)


def matrix_set_diag_v3(
    input: TensorLike,
    diagonal: TensorLike,
    k: TensorLike,
    *,
    align: str = 'RIGHT_LEFT',
    name: str | None = None,
) -> Tensor:
    """Replaces some diagonals of a copy of matrices.

    This is the op MatrixSetDiagV3.
    Inputs: input: T; diagonal: T; k: int32
    Outputs: output: T
    Attrs: T: type; align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'
    """
    return _run("MatrixSetDiagV3", (input, diagonal, k), (align,), name)


def matrix_solve(
    matrix: TensorLike,
    rhs: TensorLike,
    *,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solves linear systems.

    This is the op MatrixSolve.
    Inputs: matrix: T; rhs: T
    Outputs: output: T
    Attrs: adjoint: bool = false; T: {double, float, half}
    """
    return _run("MatrixSolve", (matrix, rhs), (adjoint,), name)


def matrix_solve_ls(
    matrix: TensorLike,
    rhs: TensorLike,
    l2_regularizer: TensorLike,
    *,
    fast: bool = True,
    name: str | None = None,
) -> Tensor:
    """Gives the shortest solutions that leave the least squared error.

    This is the op MatrixSolveLs.
    Inputs: matrix: T; rhs: T; l2_regularizer: double
    Outputs: output: T
    Attrs: T: {double, float, half}; fast: bool = true
    """
    return _run("MatrixSolveLs", (matrix, rhs, l2_regularizer), (fast,), name)


def matrix_triangular_solve(
    matrix: TensorLike,
    rhs: TensorLike,
    *,
    lower: bool = True,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solves linear systems, reading one triangle of each matrix.

    This is the op MatrixTriangularSolve.
    Inputs: matrix: T; rhs: T
    Outputs: output: T
    Attrs: lower: bool = true; adjoint: bool = false; T: {bfloat16, double, float, half}
    """
    return _run("MatrixTriangularSolve", (matrix, rhs), (lower, adjoint), name)


def max(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the greatest element along some axes, or NaN if there is one.

    This is the op Max.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Max", (input, axis), (keep_dims,), name)


def max_pool(
    input: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Gives the greatest element of each window of images. NaNs are passed over.

    This is the op MaxPool.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16} = DT_FLOAT;
        ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID', 'EXPLICIT'};
        explicit_paddings: list(int) = []; data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'
    """
    return _run("MaxPool", (input,), (ksize, strides, padding, explicit_paddings, data_format), name)


def max_pool3d(
    input: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPool for volumes.

    This is the op MaxPool3D.
    Inputs: input: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 5; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; data_format:
        {'NDHWC', 'NCDHW'} = 'NDHWC'; T: {half, bfloat16, float}
    """
    return _run("MaxPool3D", (input,), (ksize, strides, padding, data_format), name)


def max_pool3d_grad(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPoolGrad for volumes.

    This is the op MaxPool3DGrad.
    Inputs: orig_input: TInput; orig_output: TInput; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 5; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; data_format:
        {'NDHWC', 'NCDHW'} = 'NDHWC'; T: {half, bfloat16, float} = DT_FLOAT; TInput: {half,
        bfloat16, float} = DT_FLOAT
    """
    return _run("MaxPool3DGrad", (orig_input, orig_output, grad), (ksize, strides, padding, data_format), name)


def max_pool3d_grad_grad(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NDHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPoolGradGrad for volumes.

    This is the op MaxPool3DGradGrad.
    Inputs: orig_input: T; orig_output: T; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 5; strides: list(int) >= 5; padding: {'SAME', 'VALID'}; data_format:
        {'NDHWC', 'NCDHW'} = 'NDHWC'; T: realnumbertype
    """
    return _run("MaxPool3DGradGrad", (orig_input, orig_output, grad), (ksize, strides, padding, data_format), name)


def max_pool_grad(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Adds each gradient to the first greatest element of its window.

    This is the op MaxPoolGrad.
    Inputs: orig_input: T; orig_output: T; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID', 'EXPLICIT'};
        explicit_paddings: list(int) = []; data_format: {'NHWC', 'NCHW'} = 'NHWC'; T: realnumbertype
        = DT_FLOAT
    """
    return _run("MaxPoolGrad", (orig_input, orig_output, grad), (ksize, strides, padding, explicit_paddings, data_format), name)


def max_pool_grad_grad(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Picks from grad at the first greatest element of each window.

    This is the op MaxPoolGradGrad.
    Inputs: orig_input: T; orig_output: T; grad: T
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID'}; data_format:
        {'NHWC', 'NCHW'} = 'NHWC'; T: realnumbertype
    """
    return _run("MaxPoolGradGrad", (orig_input, orig_output, grad), (ksize, strides, padding, data_format), name)


def max_pool_grad_grad_v2(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    ksize: TensorLike,
    strides: TensorLike,
    *,
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPoolGradGrad, with ksize and strides as inputs.

    This is the op MaxPoolGradGradV2.
    Inputs: orig_input: T; orig_output: T; grad: T; ksize: int32; strides: int32
    Outputs: output: T
    Attrs: padding: {'SAME', 'VALID'}; data_format: {'NHWC', 'NCHW'} = 'NHWC'; T: realnumbertype
    """
    return _run("MaxPoolGradGradV2", (orig_input, orig_output, grad, ksize, strides), (padding, data_format), name)


def max_pool_grad_grad_with_argmax(
    input: TensorLike,
    grad: TensorLike,
    argmax: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Tensor:
    """Picks from grad at the places that MaxPoolWithArgmax gave.

    This is the op MaxPoolGradGradWithArgmax.
    Inputs: input: T; grad: T; argmax: Targmax
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID'};
        include_batch_in_index: bool = false; Targmax: {int32, int64}; T: realnumbertype
    """
    return _run("MaxPoolGradGradWithArgmax", (input, grad, argmax), (ksize, strides, padding, include_batch_in_index), name)


def max_pool_grad_v2(
    orig_input: TensorLike,
    orig_output: TensorLike,
    grad: TensorLike,
    ksize: TensorLike,
    strides: TensorLike,
    *,
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPoolGrad, with ksize and strides as inputs.

    This is the op MaxPoolGradV2.
    Inputs: orig_input: T; orig_output: T; grad: T; ksize: int32; strides: int32
    Outputs: output: T
    Attrs: padding: {'SAME', 'VALID'}; data_format: {'NHWC', 'NCHW'} = 'NHWC'; T: realnumbertype =
        DT_FLOAT
    """
    return _run("MaxPoolGradV2", (orig_input, orig_output, grad, ksize, strides), (padding, data_format), name)


def max_pool_grad_with_argmax(
    input: TensorLike,
    grad: TensorLike,
    argmax: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Tensor:
    """Adds each gradient to the place that MaxPoolWithArgmax gave.

    This is the op MaxPoolGradWithArgmax.
    Inputs: input: T; grad: T; argmax: Targmax
    Outputs: output: T
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; padding: {'SAME', 'VALID'};
        include_batch_in_index: bool = false; Targmax: {int32, int64}; T: realnumbertype
    """
    return _run("MaxPoolGradWithArgmax", (input, grad, argmax), (ksize, strides, padding, include_batch_in_index), name)


def max_pool_v2(
    input: TensorLike,
    ksize: TensorLike,
    strides: TensorLike,
    *,
    padding: str,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """MaxPool, with ksize and strides as inputs.

    This is the op MaxPoolV2.
    Inputs: input: T; ksize: int32; strides: int32
    Outputs: output: T
    Attrs: T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16} = DT_FLOAT;
        padding: {'SAME', 'VALID'}; data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'
    """
    return _run("MaxPoolV2", (input, ksize, strides), (padding, data_format), name)


def max_pool_with_argmax(
    input: TensorLike,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    Targmax: DTypeLike = 'int64',
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Any:
    """MaxPool, which also gives the place of each greatest in the flattened image.

    This is the op MaxPoolWithArgmax.
    Inputs: input: T
    Outputs: output: T; argmax: Targmax
    Attrs: ksize: list(int) >= 4; strides: list(int) >= 4; Targmax: {int32, int64} = DT_INT64;
        padding: {'SAME', 'VALID'}; include_batch_in_index: bool = false; T: realnumbertype
    """
    return _run("MaxPoolWithArgmax", (input,), (ksize, strides, Targmax, padding, include_batch_in_index), name)


def maximum(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the greater of x and y, or NaN if either is NaN.

    This is the op Maximum.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("Maximum", (x, y), (), name)


def mean(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Averages the elements along some axes. A mean of integers is truncated.

    This is the op Mean.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Mean", (input, axis), (keep_dims,), name)


def merge_v2_checkpoints(
    checkpoint_prefixes: TensorLike,
    destination_prefix: TensorLike,
    *,
    delete_old_dirs: bool = True,
    allow_missing_files: bool = False,
    name: str | None = None,
) -> Any:
    """Makes one tensor bundle of several, and removes those.

    This is the op MergeV2Checkpoints.
    Inputs: checkpoint_prefixes: string; destination_prefix: string
    Attrs: delete_old_dirs: bool = true; allow_missing_files: bool = false
    """
    return _run("MergeV2Checkpoints", (checkpoint_prefixes, destination_prefix), (delete_old_dirs, allow_missing_files), name)


def min(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the least element along some axes, or NaN if there is one.

    This is the op Min.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Min", (input, axis), (keep_dims,), name)


def minimum(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the lesser of x and y, or NaN if either is NaN.

    This is the op Minimum.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("Minimum", (x, y), (), name)


def mirror_pad(
    input: TensorLike,
    paddings: TensorLike,
    *,
    mode: str,
    name: str | None = None,
) -> Tensor:
    """Extends each axis with its mirror image. SYMMETRIC repeats the edge.

    This is the op MirrorPad.
    Inputs: input: T; paddings: Tpaddings
    Outputs: output: T
    Attrs: T: type; Tpaddings: {int32, int64} = DT_INT32; mode: {'REFLECT', 'SYMMETRIC'}
    """
    return _run("MirrorPad", (input, paddings), (mode,), name)


def missing_op(
    input: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    what: str,
    node_def: str = '',
    output_names: Sequence[str] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Stands for an imported op that is not supported. A run that needs it fails.

    This is the op MissingOp.
    Inputs: input: Tin
    Outputs: output: Tout
    Attrs: Tin: list(type) >= 0; Tout: list(type) >= 1; what: string; node_def: string = '';
        output_names: list(string) = []
    """
    return _run("MissingOp", (input,), (Tout, what, node_def, output_names), name)


def mod(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the remainder that has the sign of x, like TruncateMod.

    This is the op Mod.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int32, int64, half, bfloat16, float, double}
    """
    return _run("Mod", (x, y), (), name)


def mul(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies x by y.

    This is the op Mul.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("Mul", (x, y), (), name)


def mul_no_nan(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies x by y, and gives 0 wherever y is 0.

    This is the op MulNoNan.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("MulNoNan", (x, y), (), name)


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    *,
    seed: int = 0,
    seed2: int = 0,
    output_dtype: DTypeLike = 'int64',
    name: str | None = None,
) -> Tensor:
    """Draws classes for each row of logits.

    This is the op Multinomial.
    Inputs: logits: T; num_samples: int32
    Outputs: output: output_dtype
    Attrs: seed: int = 0; seed2: int = 0; T: realnumbertype; output_dtype: {int32, int64} = DT_INT64
    """
    return _run("Multinomial", (logits, num_samples), (seed, seed2, output_dtype), name)


def mutable_dense_hash_table(
    empty_key: TensorLike,
    *,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    value_shape: ShapeLike = (),
    initial_num_buckets: int = 131072,
    max_load_factor: float = 0.8,
    name: str | None = None,
) -> Tensor:
    """The old form of MutableDenseHashTableV2.

    This is the op MutableDenseHashTable.
    Inputs: empty_key: key_dtype
    Outputs: table_handle: Ref(string)
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type; value_shape: shape = {}; initial_num_buckets: int =
        131072; max_load_factor: float = 0.8
    """
    return _run("MutableDenseHashTable", (empty_key,), (container, shared_name, use_node_name_sharing, value_dtype, value_shape, initial_num_buckets, max_load_factor), name)


def mutable_dense_hash_table_v2(
    empty_key: TensorLike,
    deleted_key: TensorLike,
    *,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    value_shape: ShapeLike = (),
    initial_num_buckets: int = 131072,
    max_load_factor: float = 0.8,
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a table that is exported as buckets.

    This is the op MutableDenseHashTableV2.
    Inputs: empty_key: key_dtype; deleted_key: key_dtype
    Outputs: table_handle: resource
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type; value_shape: shape = {}; initial_num_buckets: int =
        131072; max_load_factor: float = 0.8
    """
    return _run("MutableDenseHashTableV2", (empty_key, deleted_key), (container, shared_name, use_node_name_sharing, value_dtype, value_shape, initial_num_buckets, max_load_factor), name)


def mutable_hash_table(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    name: str | None = None,
) -> Tensor:
    """The old form of MutableHashTableV2.

    This is the op MutableHashTable.
    Outputs: table_handle: Ref(string)
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type
    """
    return _run("MutableHashTable", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype), name)


def mutable_hash_table_of_tensors(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    value_shape: ShapeLike = (),
    name: str | None = None,
) -> Tensor:
    """The old form of MutableHashTableOfTensorsV2.

    This is the op MutableHashTableOfTensors.
    Outputs: table_handle: Ref(string)
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type; value_shape: shape = {}
    """
    return _run("MutableHashTableOfTensors", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype, value_shape), name)


def mutable_hash_table_of_tensors_v2(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    value_shape: ShapeLike = (),
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a table of vectors.

    This is the op MutableHashTableOfTensorsV2.
    Outputs: table_handle: resource
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type; value_shape: shape = {}
    """
    return _run("MutableHashTableOfTensorsV2", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype, value_shape), name)


def mutable_hash_table_v2(
    *,
    key_dtype: DTypeLike,
    value_dtype: DTypeLike,
    container: str = '',
    shared_name: str = '',
    use_node_name_sharing: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a table of scalars.

    This is the op MutableHashTableV2.
    Outputs: table_handle: resource
    Attrs: container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false;
        key_dtype: type; value_dtype: type
    """
    return _run("MutableHashTableV2", (), (container, shared_name, use_node_name_sharing, key_dtype, value_dtype), name)


def mutex_lock(
    mutex: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Waits for a mutex, and holds it until the result is consumed or dropped.

    This is the op MutexLock.
    Inputs: mutex: resource
    Outputs: mutex_lock: variant
    """
    return _run("MutexLock", (mutex,), (), name)


def mutex_v2(
    *,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a mutex. With no shared_name, it is a new one.

    This is the op MutexV2.
    Outputs: resource: resource
    Attrs: container: string = ''; shared_name: string = ''
    """
    return _run("MutexV2", (), (container, shared_name), name)


def ndtri(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the quantile x of the standard normal distribution.

    This is the op Ndtri.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Ndtri", (x,), (), name)


def neg(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Negates x.

    This is the op Neg.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Neg", (x,), (), name)


def next_after(
    x1: TensorLike,
    x2: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the float that is next to x1, in the direction of x2.

    This is the op NextAfter.
    Inputs: x1: T; x2: T
    Outputs: output: T
    Attrs: T: {double, float} = DT_FLOAT
    """
    return _run("NextAfter", (x1, x2), (), name)


def no_op(
    *,
    name: str | None = None,
) -> Any:
    """Does nothing. In a graph, it gathers control edges.

    This is the op NoOp.
    """
    return _run("NoOp", (), (), name)


def not_equal(
    x: TensorLike,
    y: TensorLike,
    *,
    incompatible_shape_error: bool = True,
    name: str | None = None,
) -> Tensor:
    """Tells where x differs from y.

    This is the op NotEqual.
    Inputs: x: T; y: T
    Outputs: z: bool
    Attrs: T: type; incompatible_shape_error: bool = true
    """
    return _run("NotEqual", (x, y), (incompatible_shape_error,), name)


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike,
    off_value: TensorLike,
    *,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """Gives on_value at each index along a new axis, and off_value elsewhere.

    This is the op OneHot.
    Inputs: indices: TI; depth: int32; on_value: T; off_value: T
    Outputs: output: T
    Attrs: axis: int = -1; T: type; TI: {uint8, int8, int32, int64} = DT_INT64
    """
    return _run("OneHot", (indices, depth, on_value, off_value), (axis,), name)


def ones_like(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes ones of the shape and dtype of x.

    This is the op OnesLike.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {numbertype, bool}
    """
    return _run("OnesLike", (x,), (), name)


def optional_from_value(
    components: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Tensor:
    """Makes an optional that holds the components.

    This is the op OptionalFromValue.
    Inputs: components: Toutput_types
    Outputs: optional: variant
    Attrs: Toutput_types: list(type) >= 1
    """
    return _run("OptionalFromValue", (components,), (), name)


def optional_get_value(
    optional: TensorLike,
    *,
    output_types: Sequence[DTypeLike],
    output_shapes: Sequence[ShapeLike],
    name: str | None = None,
) -> list[Tensor]:
    """Gives the components that an optional holds.

    This is the op OptionalGetValue.
    Inputs: optional: variant
    Outputs: components: output_types
    Attrs: output_types: list(type) >= 1; output_shapes: list(shape) >= 1
    """
    return _run("OptionalGetValue", (optional,), (output_types, output_shapes), name)


def optional_has_value(
    optional: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells whether an optional holds anything.

    This is the op OptionalHasValue.
    Inputs: optional: variant
    Outputs: has_value: bool
    """
    return _run("OptionalHasValue", (optional,), (), name)


def optional_none(
    *,
    name: str | None = None,
) -> Tensor:
    """Makes an optional that holds nothing.

    This is the op OptionalNone.
    Outputs: optional: variant
    """
    return _run("OptionalNone", (), (), name)


def pack(
    values: Sequence[TensorLike],
    *,
    axis: int = 0,
    name: str | None = None,
) -> Tensor:
    """Stacks tensors of one shape along a new axis.

    This is the op Pack.
    Inputs: values: N * T
    Outputs: output: T
    Attrs: N: int >= 1; T: type; axis: int = 0
    """
    return _run("Pack", (values,), (axis,), name)


def pad(
    input: TensorLike,
    paddings: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Puts zeros before and after each axis.

    This is the op Pad.
    Inputs: input: T; paddings: Tpaddings
    Outputs: output: T
    Attrs: T: type; Tpaddings: {int32, int64} = DT_INT32
    """
    return _run("Pad", (input, paddings), (), name)


def pad_v2(
    input: TensorLike,
    paddings: TensorLike,
    constant_values: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Puts a constant before and after each axis.

    This is the op PadV2.
    Inputs: input: T; paddings: Tpaddings; constant_values: T
    Outputs: output: T
    Attrs: T: type; Tpaddings: {int32, int64} = DT_INT32
    """
    return _run("PadV2", (input, paddings, constant_values), (), name)


def parallel_dynamic_stitch(
    indices: Sequence[TensorLike],
    data: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Tensor:
    """The same as DynamicStitch.

    This is the op ParallelDynamicStitch.
    Inputs: indices: N * int32; data: N * T
    Outputs: merged: T
    Attrs: N: int >= 1; T: type
    """
    return _run("ParallelDynamicStitch", (indices, data), (), name)


def parse_example(
    serialized: TensorLike,
    names: TensorLike,
    sparse_keys: Sequence[TensorLike],
    dense_keys: Sequence[TensorLike],
    dense_defaults: Sequence[TensorLike],
    *,
    sparse_types: Sequence[DTypeLike],
    dense_shapes: Sequence[ShapeLike],
    name: str | None = None,
) -> Any:
    """Reads features from a vector of serialized Examples.

    This is the op ParseExample.
    Inputs: serialized: string; names: string; sparse_keys: Nsparse * string; dense_keys: Ndense *
        string; dense_defaults: Tdense
    Outputs: sparse_indices: Nsparse * int64; sparse_values: sparse_types; sparse_shapes: Nsparse *
        int64; dense_values: Tdense
    Attrs: Nsparse: int >= 0; Ndense: int >= 0; sparse_types: list({float, int64, string}) >= 0;
        Tdense: list({float, int64, string}) >= 0; dense_shapes: list(shape) >= 0
    """
    return _run("ParseExample", (serialized, names, sparse_keys, dense_keys, dense_defaults), (sparse_types, dense_shapes), name)


def parse_example_v2(
    serialized: TensorLike,
    names: TensorLike,
    sparse_keys: TensorLike,
    dense_keys: TensorLike,
    ragged_keys: TensorLike,
    dense_defaults: Sequence[TensorLike],
    *,
    num_sparse: int,
    sparse_types: Sequence[DTypeLike],
    ragged_value_types: Sequence[DTypeLike],
    ragged_split_types: Sequence[DTypeLike],
    dense_shapes: Sequence[ShapeLike],
    name: str | None = None,
) -> Any:
    """Reads features from one serialized Example or a vector of them.

    This is the op ParseExampleV2.
    Inputs: serialized: string; names: string; sparse_keys: string; dense_keys: string; ragged_keys:
        string; dense_defaults: Tdense
    Outputs: sparse_indices: num_sparse * int64; sparse_values: sparse_types; sparse_shapes:
        num_sparse * int64; dense_values: Tdense; ragged_values: ragged_value_types;
        ragged_row_splits: ragged_split_types
    Attrs: Tdense: list({float, int64, string}) >= 0; num_sparse: int >= 0; sparse_types:
        list({float, int64, string}) >= 0; ragged_value_types: list({float, int64, string}) >= 0;
        ragged_split_types: list({int32, int64}) >= 0; dense_shapes: list(shape) >= 0
    """
    return _run("ParseExampleV2", (serialized, names, sparse_keys, dense_keys, ragged_keys, dense_defaults), (num_sparse, sparse_types, ragged_value_types, ragged_split_types, dense_shapes), name)


def parse_single_example(
    serialized: TensorLike,
    dense_defaults: Sequence[TensorLike],
    *,
    num_sparse: int,
    sparse_keys: Sequence[str],
    dense_keys: Sequence[str],
    sparse_types: Sequence[DTypeLike],
    dense_shapes: Sequence[ShapeLike],
    name: str | None = None,
) -> Any:
    """Reads features from one serialized Example.

    This is the op ParseSingleExample.
    Inputs: serialized: string; dense_defaults: Tdense
    Outputs: sparse_indices: num_sparse * int64; sparse_values: sparse_types; sparse_shapes:
        num_sparse * int64; dense_values: Tdense
    Attrs: num_sparse: int >= 0; sparse_keys: list(string) >= 0; dense_keys: list(string) >= 0;
        sparse_types: list({float, int64, string}) >= 0; Tdense: list({float, int64, string}) >= 0;
        dense_shapes: list(shape) >= 0
    """
    return _run("ParseSingleExample", (serialized, dense_defaults), (num_sparse, sparse_keys, dense_keys, sparse_types, dense_shapes), name)


def partitioned_call(
    args: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    f: Any,
    config: str = '',
    config_proto: str = '',
    executor_type: str = '',
    name: str | None = None,
) -> list[Tensor]:
    """Calls a function that has no state.

    This is the op PartitionedCall.
    Inputs: args: Tin
    Outputs: output: Tout
    Attrs: Tin: list(type) >= 0; Tout: list(type) >= 0; f: func; config: string = ''; config_proto:
        string = ''; executor_type: string = ''
    """
    return _run("PartitionedCall", (args,), (Tout, f, config, config_proto, executor_type), name)


def placeholder(
    *,
    dtype: DTypeLike,
    shape: ShapeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Stands for a value that is fed.

    This is the op Placeholder.
    Outputs: output: dtype
    Attrs: dtype: type; shape: shape = { unknown_rank: true }
    """
    return _run("Placeholder", (), (dtype, shape), name)


def placeholder_with_default(
    input: TensorLike,
    *,
    shape: ShapeLike,
    name: str | None = None,
) -> Tensor:
    """Gives its input, unless another value is fed.

    This is the op PlaceholderWithDefault.
    Inputs: input: dtype
    Outputs: output: dtype
    Attrs: dtype: type; shape: shape
    """
    return _run("PlaceholderWithDefault", (input,), (shape,), name)


def polygamma(
    a: TensorLike,
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives derivative number a of Digamma.

    This is the op Polygamma.
    Inputs: a: T; x: T
    Outputs: z: T
    Attrs: T: {float, double}
    """
    return _run("Polygamma", (a, x), (), name)


def pow(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Raises x to the power y.

    This is the op Pow.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {bfloat16, float, half, double, int8, int16, int32, int64}
    """
    return _run("Pow", (x, y), (), name)


def prevent_gradient(
    input: TensorLike,
    *,
    message: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives its input, as a new tensor whose gradient is an error with this message.

    This is the op PreventGradient.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type; message: string = ''
    """
    return _run("PreventGradient", (input,), (message,), name)


def print(
    input: TensorLike,
    data: Sequence[TensorLike],
    *,
    message: str = '',
    first_n: int = -1,
    summarize: int = 3,
    name: str | None = None,
) -> Tensor:
    """Gives its input, and prints the first elements of the data.

    This is the op Print.
    Inputs: input: T; data: U
    Outputs: output: T
    Attrs: T: type; U: list(type) >= 0; message: string = ''; first_n: int = -1; summarize: int = 3
    """
    return _run("Print", (input, data), (message, first_n, summarize), name)


def print_v2(
    input: TensorLike,
    *,
    output_stream: str = 'stderr',
    end: str = '\n',
    name: str | None = None,
) -> Any:
    """Prints a string to the standard output or the standard error stream.

    This is the op PrintV2.
    Inputs: input: string
    Attrs: output_stream: string = 'stderr'; end: string = '\\n'
    """
    return _run("PrintV2", (input,), (output_stream, end), name)


def prod(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the elements along some axes.

    This is the op Prod.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Prod", (input, axis), (keep_dims,), name)


def py_func(
    input: Sequence[TensorLike],
    *,
    token: str,
    Tout: Sequence[DTypeLike],
    name: str | None = None,
) -> list[Tensor]:
    """Calls the host's function that the token names in this process.

    This is the op PyFunc.
    Inputs: input: Tin
    Outputs: output: Tout
    Attrs: token: string; Tin: list(type) >= 0; Tout: list(type) >= 0
    """
    return _run("PyFunc", (input,), (token, Tout), name)


def qr(
    input: TensorLike,
    *,
    full_matrices: bool = False,
    name: str | None = None,
) -> Any:
    """Factors matrices into an orthonormal q and an upper triangular r.

    This is the op Qr.
    Inputs: input: T
    Outputs: q: T; r: T
    Attrs: full_matrices: bool = false; T: {double, float, half}
    """
    return _run("Qr", (input,), (full_matrices,), name)


def queue_close(
    handle: TensorLike,
    *,
    cancel_pending_enqueues: bool = False,
    name: str | None = None,
) -> Any:
    """The old form of QueueCloseV2.

    This is the op QueueClose.
    Inputs: handle: Ref(string)
    Attrs: cancel_pending_enqueues: bool = false
    """
    return _run("QueueClose", (handle,), (cancel_pending_enqueues,), name)


def queue_close_v2(
    handle: TensorLike,
    *,
    cancel_pending_enqueues: bool = False,
    name: str | None = None,
) -> Any:
    """Says that no more will be added to a queue.

    This is the op QueueCloseV2.
    Inputs: handle: resource
    Attrs: cancel_pending_enqueues: bool = false
    """
    return _run("QueueCloseV2", (handle,), (cancel_pending_enqueues,), name)


def queue_dequeue(
    handle: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """The old form of QueueDequeueV2.

    This is the op QueueDequeue.
    Inputs: handle: Ref(string)
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeue", (handle,), (component_types, timeout_ms), name)


def queue_dequeue_many(
    handle: TensorLike,
    n: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """The old form of QueueDequeueManyV2.

    This is the op QueueDequeueMany.
    Inputs: handle: Ref(string); n: int32
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeueMany", (handle, n), (component_types, timeout_ms), name)


def queue_dequeue_many_v2(
    handle: TensorLike,
    n: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """Waits for n elements, and takes them as a batch.

    This is the op QueueDequeueManyV2.
    Inputs: handle: resource; n: int32
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeueManyV2", (handle, n), (component_types, timeout_ms), name)


def queue_dequeue_up_to(
    handle: TensorLike,
    n: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """The old form of QueueDequeueUpToV2.

    This is the op QueueDequeueUpTo.
    Inputs: handle: Ref(string); n: int32
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeueUpTo", (handle, n), (component_types, timeout_ms), name)


def queue_dequeue_up_to_v2(
    handle: TensorLike,
    n: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """Takes n elements, or what a closed queue has left.

    This is the op QueueDequeueUpToV2.
    Inputs: handle: resource; n: int32
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeueUpToV2", (handle, n), (component_types, timeout_ms), name)


def queue_dequeue_v2(
    handle: TensorLike,
    *,
    component_types: Sequence[DTypeLike],
    timeout_ms: int = -1,
    name: str | None = None,
) -> list[Tensor]:
    """Waits for an element of a queue, and takes it.

    This is the op QueueDequeueV2.
    Inputs: handle: resource
    Outputs: components: component_types
    Attrs: component_types: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueDequeueV2", (handle,), (component_types, timeout_ms), name)


def queue_enqueue(
    handle: TensorLike,
    components: Sequence[TensorLike],
    *,
    timeout_ms: int = -1,
    name: str | None = None,
) -> Any:
    """The old form of QueueEnqueueV2.

    This is the op QueueEnqueue.
    Inputs: handle: Ref(string); components: Tcomponents
    Attrs: Tcomponents: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueEnqueue", (handle, components), (timeout_ms,), name)


def queue_enqueue_many(
    handle: TensorLike,
    components: Sequence[TensorLike],
    *,
    timeout_ms: int = -1,
    name: str | None = None,
) -> Any:
    """The old form of QueueEnqueueManyV2.

    This is the op QueueEnqueueMany.
    Inputs: handle: Ref(string); components: Tcomponents
    Attrs: Tcomponents: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueEnqueueMany", (handle, components), (timeout_ms,), name)


def queue_enqueue_many_v2(
    handle: TensorLike,
    components: Sequence[TensorLike],
    *,
    timeout_ms: int = -1,
    name: str | None = None,
) -> Any:
    """Waits for room, and adds an element for each row.

    This is the op QueueEnqueueManyV2.
    Inputs: handle: resource; components: Tcomponents
    Attrs: Tcomponents: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueEnqueueManyV2", (handle, components), (timeout_ms,), name)


def queue_enqueue_v2(
    handle: TensorLike,
    components: Sequence[TensorLike],
    *,
    timeout_ms: int = -1,
    name: str | None = None,
) -> Any:
    """Waits for room in a queue, and adds an element.

    This is the op QueueEnqueueV2.
    Inputs: handle: resource; components: Tcomponents
    Attrs: Tcomponents: list(type) >= 1; timeout_ms: int = -1
    """
    return _run("QueueEnqueueV2", (handle, components), (timeout_ms,), name)


def queue_is_closed(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """The old form of QueueIsClosedV2.

    This is the op QueueIsClosed.
    Inputs: handle: Ref(string)
    Outputs: is_closed: bool
    """
    return _run("QueueIsClosed", (handle,), (), name)


def queue_is_closed_v2(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells whether a queue is closed.

    This is the op QueueIsClosedV2.
    Inputs: handle: resource
    Outputs: is_closed: bool
    """
    return _run("QueueIsClosedV2", (handle,), (), name)


def queue_size(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """The old form of QueueSizeV2.

    This is the op QueueSize.
    Inputs: handle: Ref(string)
    Outputs: size: int32
    """
    return _run("QueueSize", (handle,), (), name)


def queue_size_v2(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the elements in a queue.

    This is the op QueueSizeV2.
    Inputs: handle: resource
    Outputs: size: int32
    """
    return _run("QueueSizeV2", (handle,), (), name)


def random_shuffle(
    value: TensorLike,
    *,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Tensor:
    """Puts the slices along the first axis in a random order.

    This is the op RandomShuffle.
    Inputs: value: T
    Outputs: output: T
    Attrs: seed: int = 0; seed2: int = 0; T: type
    """
    return _run("RandomShuffle", (value,), (seed, seed2), name)


def random_shuffle_queue(
    *,
    component_types: Sequence[DTypeLike],
    shapes: Sequence[ShapeLike] = (),
    capacity: int = -1,
    min_after_dequeue: int = 0,
    seed: int = 0,
    seed2: int = 0,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """The old form of RandomShuffleQueueV2.

    This is the op RandomShuffleQueue.
    Outputs: handle: Ref(string)
    Attrs: component_types: list(type) >= 1; shapes: list(shape) >= 0 = []; capacity: int = -1;
        min_after_dequeue: int = 0; seed: int = 0; seed2: int = 0; container: string = '';
        shared_name: string = ''
    """
    return _run("RandomShuffleQueue", (), (component_types, shapes, capacity, min_after_dequeue, seed, seed2, container, shared_name), name)


def random_shuffle_queue_v2(
    *,
    component_types: Sequence[DTypeLike],
    shapes: Sequence[ShapeLike] = (),
    capacity: int = -1,
    min_after_dequeue: int = 0,
    seed: int = 0,
    seed2: int = 0,
    container: str = '',
    shared_name: str = '',
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a queue that gives its elements at random.

    This is the op RandomShuffleQueueV2.
    Outputs: handle: resource
    Attrs: component_types: list(type) >= 1; shapes: list(shape) >= 0 = []; capacity: int = -1;
        min_after_dequeue: int = 0; seed: int = 0; seed2: int = 0; container: string = '';
        shared_name: string = ''
    """
    return _run("RandomShuffleQueueV2", (), (component_types, shapes, capacity, min_after_dequeue, seed, seed2, container, shared_name), name)


def random_standard_normal(
    shape: TensorLike,
    *,
    dtype: DTypeLike,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Tensor:
    """Draws normal numbers, of mean 0 and standard deviation 1.

    This is the op RandomStandardNormal.
    Inputs: shape: T
    Outputs: output: dtype
    Attrs: seed: int = 0; seed2: int = 0; dtype: {half, bfloat16, float, double}; T: {int32, int64}
    """
    return _run("RandomStandardNormal", (shape,), (seed, seed2, dtype), name)


def random_uniform(
    shape: TensorLike,
    *,
    dtype: DTypeLike,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Tensor:
    """Draws numbers evenly from [0, 1).

    This is the op RandomUniform.
    Inputs: shape: T
    Outputs: output: dtype
    Attrs: seed: int = 0; seed2: int = 0; dtype: {half, bfloat16, float, double}; T: {int32, int64}
    """
    return _run("RandomUniform", (shape,), (seed, seed2, dtype), name)


def random_uniform_int(
    shape: TensorLike,
    minval: TensorLike,
    maxval: TensorLike,
    *,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Tensor:
    """Draws integers evenly from [minval, maxval).

    This is the op RandomUniformInt.
    Inputs: shape: T; minval: Tout; maxval: Tout
    Outputs: output: Tout
    Attrs: seed: int = 0; seed2: int = 0; Tout: {int32, int64}; T: {int32, int64}
    """
    return _run("RandomUniformInt", (shape, minval, maxval), (seed, seed2), name)


def range(
    start: TensorLike,
    limit: TensorLike,
    delta: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts from start by delta, and stops before limit.

    This is the op Range.
    Inputs: start: Tidx; limit: Tidx; delta: Tidx
    Outputs: output: Tidx
    Attrs: Tidx: {bfloat16, half, float, double, int8, int16, int32, int64, uint16, uint32, uint64}
        = DT_INT32
    """
    return _run("Range", (start, limit, delta), (), name)


def rank(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the dimensions of a tensor.

    This is the op Rank.
    Inputs: input: T
    Outputs: output: int32
    Attrs: T: type
    """
    return _run("Rank", (input,), (), name)


def read_file(
    filename: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the bytes of a file.

    This is the op ReadFile.
    Inputs: filename: string
    Outputs: contents: string
    """
    return _run("ReadFile", (filename,), (), name)


def read_variable_op(
    resource: TensorLike,
    *,
    dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives a snapshot of a variable's value.

    This is the op ReadVariableOp.
    Inputs: resource: resource
    Outputs: value: dtype
    Attrs: dtype: type
    """
    return _run("ReadVariableOp", (resource,), (dtype,), name)


def real_div(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides x by y, like Div.

    This is the op RealDiv.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("RealDiv", (x, y), (), name)


def reciprocal(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 over x.

    This is the op Reciprocal.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Reciprocal", (x,), (), name)


def reciprocal_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives -dy * y * y, the gradient of Reciprocal.

    This is the op ReciprocalGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("ReciprocalGrad", (y, dy), (), name)


def reduce_join(
    inputs: TensorLike,
    reduction_indices: TensorLike,
    *,
    keep_dims: bool = False,
    separator: str = '',
    name: str | None = None,
) -> Tensor:
    """Joins the strings along axes, of which the first varies fastest.

    This is the op ReduceJoin.
    Inputs: inputs: string; reduction_indices: int32
    Outputs: output: string
    Attrs: keep_dims: bool = false; separator: string = ''
    """
    return _run("ReduceJoin", (inputs, reduction_indices), (keep_dims, separator), name)


def relu(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives max(features, 0).

    This is the op Relu.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: numbertype
    """
    return _run("Relu", (features,), (), name)


def relu6(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Limits features to the range from 0 to 6.

    This is the op Relu6.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: numbertype
    """
    return _run("Relu6", (features,), (), name)


def relu6_grad(
    gradients: TensorLike,
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Relu6 at features.

    This is the op Relu6Grad.
    Inputs: gradients: T; features: T
    Outputs: backprops: T
    Attrs: T: numbertype
    """
    return _run("Relu6Grad", (gradients, features), (), name)


def relu_grad(
    gradients: TensorLike,
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Relu at features.

    This is the op ReluGrad.
    Inputs: gradients: T; features: T
    Outputs: backprops: T
    Attrs: T: numbertype
    """
    return _run("ReluGrad", (gradients, features), (), name)


def reshape(
    tensor: TensorLike,
    shape: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the same elements under another shape, in which one -1 is worked out.

    This is the op Reshape.
    Inputs: tensor: T; shape: Tshape
    Outputs: output: T
    Attrs: T: type; Tshape: {int32, int64} = DT_INT32
    """
    return _run("Reshape", (tensor, shape), (), name)


def resize_bilinear(
    images: TensorLike,
    size: TensorLike,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes images by interpolating between the four nearest pixels.

    This is the op ResizeBilinear.
    Inputs: images: T; size: int32
    Outputs: resized_images: float
    Attrs: T: {int8, uint8, int16, uint16, int32, int64, half, bfloat16, float, double};
        align_corners: bool = false; half_pixel_centers: bool = false
    """
    return _run("ResizeBilinear", (images, size), (align_corners, half_pixel_centers), name)


def resize_bilinear_grad(
    grads: TensorLike,
    original_image: TensorLike,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    name: str | None = None,
) -> Tensor:
    """The gradient of ResizeBilinear's images.

    This is the op ResizeBilinearGrad.
    Inputs: grads: float; original_image: T
    Outputs: output: T
    Attrs: T: {float, bfloat16, half, double}; align_corners: bool = false; half_pixel_centers: bool
        = false
    """
    return _run("ResizeBilinearGrad", (grads, original_image), (align_corners, half_pixel_centers), name)


def resize_nearest_neighbor(
    images: TensorLike,
    size: TensorLike,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes images by taking the nearest pixel.

    This is the op ResizeNearestNeighbor.
    Inputs: images: T; size: int32
    Outputs: resized_images: T
    Attrs: T: {int8, uint8, int16, uint16, int32, int64, half, bfloat16, float, double};
        align_corners: bool = false; half_pixel_centers: bool = false
    """
    return _run("ResizeNearestNeighbor", (images, size), (align_corners, half_pixel_centers), name)


def resize_nearest_neighbor_grad(
    grads: TensorLike,
    size: TensorLike,
    *,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    name: str | None = None,
) -> Tensor:
    """The gradient of ResizeNearestNeighbor's images, given their size.

    This is the op ResizeNearestNeighborGrad.
    Inputs: grads: T; size: int32
    Outputs: output: T
    Attrs: T: {uint8, int8, int32, half, float, double, bfloat16}; align_corners: bool = false;
        half_pixel_centers: bool = false
    """
    return _run("ResizeNearestNeighborGrad", (grads, size), (align_corners, half_pixel_centers), name)


def resource_apply_ada_max(
    var: TensorLike,
    m: TensorLike,
    v: TensorLike,
    beta1_power: TensorLike,
    lr: TensorLike,
    beta1: TensorLike,
    beta2: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """An Adam step divided by the recent peak of the gradients' magnitudes.

    This is the op ResourceApplyAdaMax.
    Inputs: var: resource; m: resource; v: resource; beta1_power: T; lr: T; beta1: T; beta2: T;
        epsilon: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyAdaMax", (var, m, v, beta1_power, lr, beta1, beta2, epsilon, grad), (use_locking,), name)


def resource_apply_adadelta(
    var: TensorLike,
    accum: TensorLike,
    accum_update: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """A step scaled by the recent size of the steps over that of the gradients.

    This is the op ResourceApplyAdadelta.
    Inputs: var: resource; accum: resource; accum_update: resource; lr: T; rho: T; epsilon: T; grad:
        T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyAdadelta", (var, accum, accum_update, lr, rho, epsilon, grad), (use_locking,), name)


def resource_apply_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    update_slots: bool = True,
    name: str | None = None,
) -> Any:
    """A step divided by the root of the sum of squared gradients.

    This is the op ResourceApplyAdagrad.
    Inputs: var: resource; accum: resource; lr: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false; update_slots: bool = true
    """
    return _run("ResourceApplyAdagrad", (var, accum, lr, grad), (use_locking, update_slots), name)


def resource_apply_adagrad_v2(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    update_slots: bool = True,
    name: str | None = None,
) -> Any:
    """An Adagrad step with epsilon added to the root.

    This is the op ResourceApplyAdagradV2.
    Inputs: var: resource; accum: resource; lr: T; epsilon: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false; update_slots: bool = true
    """
    return _run("ResourceApplyAdagradV2", (var, accum, lr, epsilon, grad), (use_locking, update_slots), name)


def resource_apply_adam(
    var: TensorLike,
    m: TensorLike,
    v: TensorLike,
    beta1_power: TensorLike,
    beta2_power: TensorLike,
    lr: TensorLike,
    beta1: TensorLike,
    beta2: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    use_nesterov: bool = False,
    name: str | None = None,
) -> Any:
    """A step along the gradients' moving mean, over their root mean square.

    This is the op ResourceApplyAdam.
    Inputs: var: resource; m: resource; v: resource; beta1_power: T; beta2_power: T; lr: T; beta1:
        T; beta2: T; epsilon: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false; use_nesterov: bool = false
    """
    return _run("ResourceApplyAdam", (var, m, v, beta1_power, beta2_power, lr, beta1, beta2, epsilon, grad), (use_locking, use_nesterov), name)


def resource_apply_adam_with_amsgrad(
    var: TensorLike,
    m: TensorLike,
    v: TensorLike,
    vhat: TensorLike,
    beta1_power: TensorLike,
    beta2_power: TensorLike,
    lr: TensorLike,
    beta1: TensorLike,
    beta2: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """An Adam step that uses the greatest mean square so far.

    This is the op ResourceApplyAdamWithAmsgrad.
    Inputs: var: resource; m: resource; v: resource; vhat: resource; beta1_power: T; beta2_power: T;
        lr: T; beta1: T; beta2: T; epsilon: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyAdamWithAmsgrad", (var, m, v, vhat, beta1_power, beta2_power, lr, beta1, beta2, epsilon, grad), (use_locking,), name)


def resource_apply_centered_rms_prop(
    var: TensorLike,
    mg: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """A step divided by the moving standard deviation of the gradients.

    This is the op ResourceApplyCenteredRMSProp.
    Inputs: var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T;
        epsilon: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyCenteredRMSProp", (var, mg, ms, mom, lr, rho, momentum, epsilon, grad), (use_locking,), name)


def resource_apply_ftrl(
    var: TensorLike,
    accum: TensorLike,
    linear: TensorLike,
    grad: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    lr_power: TensorLike,
    *,
    use_locking: bool = False,
    multiply_linear_by_lr: bool = False,
    name: str | None = None,
) -> Any:
    """Follows the regularized leader: sets a variable from sums of its gradients.

    This is the op ResourceApplyFtrl.
    Inputs: var: resource; accum: resource; linear: resource; grad: T; lr: T; l1: T; l2: T;
        lr_power: T
    Attrs: T: numbertype; use_locking: bool = false; multiply_linear_by_lr: bool = false
    """
    return _run("ResourceApplyFtrl", (var, accum, linear, grad, lr, l1, l2, lr_power), (use_locking, multiply_linear_by_lr), name)


def resource_apply_ftrl_v2(
    var: TensorLike,
    accum: TensorLike,
    linear: TensorLike,
    grad: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    l2_shrinkage: TensorLike,
    lr_power: TensorLike,
    *,
    use_locking: bool = False,
    multiply_linear_by_lr: bool = False,
    name: str | None = None,
) -> Any:
    """An Ftrl step with an L2 penalty on the gradient too.

    This is the op ResourceApplyFtrlV2.
    Inputs: var: resource; accum: resource; linear: resource; grad: T; lr: T; l1: T; l2: T;
        l2_shrinkage: T; lr_power: T
    Attrs: T: numbertype; use_locking: bool = false; multiply_linear_by_lr: bool = false
    """
    return _run("ResourceApplyFtrlV2", (var, accum, linear, grad, lr, l1, l2, l2_shrinkage, lr_power), (use_locking, multiply_linear_by_lr), name)


def resource_apply_gradient_descent(
    var: TensorLike,
    alpha: TensorLike,
    delta: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """Subtracts alpha times delta from a variable.

    This is the op ResourceApplyGradientDescent.
    Inputs: var: resource; alpha: T; delta: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyGradientDescent", (var, alpha, delta), (use_locking,), name)


def resource_apply_keras_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """An Adagrad step with epsilon under the root, as in Keras 3.

    This is the op ResourceApplyKerasAdagrad.
    Inputs: var: resource; accum: resource; lr: T; epsilon: double; grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyKerasAdagrad", (var, accum, lr, epsilon, grad), (use_locking,), name)


def resource_apply_keras_adam(
    var: TensorLike,
    m: TensorLike,
    v: TensorLike,
    vhat: TensorLike,
    iterations: TensorLike,
    lr: TensorLike,
    beta1: TensorLike,
    beta2: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    amsgrad: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's Adam step. Without amsgrad, pass var for vhat.

    This is the op ResourceApplyKerasAdam.
    Inputs: var: resource; m: resource; v: resource; vhat: resource; iterations: int64; lr: T;
        beta1: double; beta2: double; epsilon: double; grad: T
    Attrs: T: numbertype; use_locking: bool = false; amsgrad: bool = false
    """
    return _run("ResourceApplyKerasAdam", (var, m, v, vhat, iterations, lr, beta1, beta2, epsilon, grad), (use_locking, amsgrad), name)


def resource_apply_keras_momentum(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    momentum: TensorLike,
    *,
    use_locking: bool = False,
    use_nesterov: bool = False,
    name: str | None = None,
) -> Any:
    """A step along a decaying sum of earlier steps.

    This is the op ResourceApplyKerasMomentum.
    Inputs: var: resource; accum: resource; lr: T; grad: T; momentum: T
    Attrs: T: numbertype; use_locking: bool = false; use_nesterov: bool = false
    """
    return _run("ResourceApplyKerasMomentum", (var, accum, lr, grad, momentum), (use_locking, use_nesterov), name)


def resource_apply_keras_rms_prop(
    var: TensorLike,
    mg: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    centered: bool = False,
    use_momentum: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's RMSprop step. For a slot that the attrs leave out, pass var.

    This is the op ResourceApplyKerasRMSProp.
    Inputs: var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; momentum:
        double; epsilon: double; grad: T
    Attrs: T: numbertype; use_locking: bool = false; centered: bool = false; use_momentum: bool =
        false
    """
    return _run("ResourceApplyKerasRMSProp", (var, mg, ms, mom, lr, rho, momentum, epsilon, grad), (use_locking, centered, use_momentum), name)


def resource_apply_momentum(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    momentum: TensorLike,
    *,
    use_locking: bool = False,
    use_nesterov: bool = False,
    name: str | None = None,
) -> Any:
    """A step along a decaying sum of gradients.

    This is the op ResourceApplyMomentum.
    Inputs: var: resource; accum: resource; lr: T; grad: T; momentum: T
    Attrs: T: numbertype; use_locking: bool = false; use_nesterov: bool = false
    """
    return _run("ResourceApplyMomentum", (var, accum, lr, grad, momentum), (use_locking, use_nesterov), name)


def resource_apply_proximal_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """An Adagrad step, and then the L1 and L2 penalties.

    This is the op ResourceApplyProximalAdagrad.
    Inputs: var: resource; accum: resource; lr: T; l1: T; l2: T; grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyProximalAdagrad", (var, accum, lr, l1, l2, grad), (use_locking,), name)


def resource_apply_proximal_gradient_descent(
    var: TensorLike,
    alpha: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    delta: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """A step of gradient descent, and then the L1 and L2 penalties.

    This is the op ResourceApplyProximalGradientDescent.
    Inputs: var: resource; alpha: T; l1: T; l2: T; delta: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyProximalGradientDescent", (var, alpha, l1, l2, delta), (use_locking,), name)


def resource_apply_rms_prop(
    var: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """A step divided by the root of a moving mean of squared gradients.

    This is the op ResourceApplyRMSProp.
    Inputs: var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; epsilon: T;
        grad: T
    Attrs: T: numbertype; use_locking: bool = false
    """
    return _run("ResourceApplyRMSProp", (var, ms, mom, lr, rho, momentum, epsilon, grad), (use_locking,), name)


def resource_count_up_to(
    resource: TensorLike,
    *,
    limit: int,
    T: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Adds one to a scalar variable that is below a limit, and gives its old value.

    This is the op ResourceCountUpTo.
    Inputs: resource: resource
    Outputs: output: T
    Attrs: limit: int; T: {int32, int64}
    """
    return _run("ResourceCountUpTo", (resource,), (limit, T), name)


def resource_gather(
    resource: TensorLike,
    indices: TensorLike,
    *,
    dtype: DTypeLike,
    batch_dims: int = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Gives the rows of a variable that indices pick, and copies no others.

    This is the op ResourceGather.
    Inputs: resource: resource; indices: Tindices
    Outputs: output: dtype
    Attrs: batch_dims: int = 0; validate_indices: bool = true; dtype: type; Tindices: {int32, int64}
    """
    return _run("ResourceGather", (resource, indices), (batch_dims, validate_indices, dtype), name)


def resource_gather_nd(
    resource: TensorLike,
    indices: TensorLike,
    *,
    dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives the elements or slices of a variable at a list of coordinates.

    This is the op ResourceGatherNd.
    Inputs: resource: resource; indices: Tindices
    Outputs: output: dtype
    Attrs: dtype: type; Tindices: {int32, int64}
    """
    return _run("ResourceGatherNd", (resource, indices), (dtype,), name)


def resource_nested_slice_update(
    ref: TensorLike,
    bounds: Sequence[TensorLike],
    value: TensorLike,
    *,
    update: str,
    masks: Sequence[int],
    name: str | None = None,
) -> Any:
    """Updates a slice of a slice, to any depth. Each has StridedSlice's 3 bounds and 5 masks.

    This is the op ResourceNestedSliceUpdate.
    Inputs: ref: resource; bounds: Tbounds; value: T
    Attrs: update: {'assign', 'add', 'sub'}; masks: list(int); T: type; Tbounds: list({int32,
        int64})
    """
    return _run("ResourceNestedSliceUpdate", (ref, bounds, value), (update, masks), name)


def resource_scatter_add(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Adds to rows of a variable. Repeated indices accumulate.

    This is the op ResourceScatterAdd.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterAdd", (resource, indices, updates), (), name)


def resource_scatter_div(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Divides rows of a variable by updates. Integers truncate.

    This is the op ResourceScatterDiv.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterDiv", (resource, indices, updates), (), name)


def resource_scatter_max(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Raises rows of a variable to the updates that are greater.

    This is the op ResourceScatterMax.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterMax", (resource, indices, updates), (), name)


def resource_scatter_min(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Lowers rows of a variable to the updates that are less.

    This is the op ResourceScatterMin.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterMin", (resource, indices, updates), (), name)


def resource_scatter_mul(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Multiplies rows of a variable by updates.

    This is the op ResourceScatterMul.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterMul", (resource, indices, updates), (), name)


def resource_scatter_nd_add(
    ref: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    use_locking: bool = True,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Any:
    """Adds to parts of a variable. Repeated indices accumulate.

    This is the op ResourceScatterNdAdd.
    Inputs: ref: resource; indices: Tindices; updates: T
    Attrs: T: type; Tindices: {int32, int64}; use_locking: bool = true; bad_indices_policy: string =
        ''
    """
    return _run("ResourceScatterNdAdd", (ref, indices, updates), (use_locking, bad_indices_policy), name)


def resource_scatter_nd_max(
    ref: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    use_locking: bool = True,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Any:
    """Raises parts of a variable to the updates that are greater.

    This is the op ResourceScatterNdMax.
    Inputs: ref: resource; indices: Tindices; updates: T
    Attrs: T: type; Tindices: {int32, int64}; use_locking: bool = true; bad_indices_policy: string =
        ''
    """
    return _run("ResourceScatterNdMax", (ref, indices, updates), (use_locking, bad_indices_policy), name)


def resource_scatter_nd_min(
    ref: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    use_locking: bool = True,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Any:
    """Lowers parts of a variable to the updates that are less.

    This is the op ResourceScatterNdMin.
    Inputs: ref: resource; indices: Tindices; updates: T
    Attrs: T: type; Tindices: {int32, int64}; use_locking: bool = true; bad_indices_policy: string =
        ''
    """
    return _run("ResourceScatterNdMin", (ref, indices, updates), (use_locking, bad_indices_policy), name)


def resource_scatter_nd_sub(
    ref: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    use_locking: bool = True,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Any:
    """Subtracts from parts of a variable. Repeated indices accumulate.

    This is the op ResourceScatterNdSub.
    Inputs: ref: resource; indices: Tindices; updates: T
    Attrs: T: type; Tindices: {int32, int64}; use_locking: bool = true; bad_indices_policy: string =
        ''
    """
    return _run("ResourceScatterNdSub", (ref, indices, updates), (use_locking, bad_indices_policy), name)


def resource_scatter_nd_update(
    ref: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    use_locking: bool = True,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Any:
    """Replaces parts of a variable. Among repeated indices, the last wins.

    This is the op ResourceScatterNdUpdate.
    Inputs: ref: resource; indices: Tindices; updates: T
    Attrs: T: type; Tindices: {int32, int64}; use_locking: bool = true; bad_indices_policy: string =
        ''
    """
    return _run("ResourceScatterNdUpdate", (ref, indices, updates), (use_locking, bad_indices_policy), name)


def resource_scatter_sub(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Subtracts from rows of a variable. Repeated indices accumulate.

    This is the op ResourceScatterSub.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: numbertype; Tindices: {int32, int64}
    """
    return _run("ResourceScatterSub", (resource, indices, updates), (), name)


def resource_scatter_update(
    resource: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Replaces rows of a variable. Among repeated indices, the last wins.

    This is the op ResourceScatterUpdate.
    Inputs: resource: resource; indices: Tindices; updates: dtype
    Attrs: dtype: type; Tindices: {int32, int64}
    """
    return _run("ResourceScatterUpdate", (resource, indices, updates), (), name)


def resource_sparse_apply_adadelta(
    var: TensorLike,
    accum: TensorLike,
    accum_update: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """The Adadelta step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyAdadelta.
    Inputs: var: resource; accum: resource; accum_update: resource; lr: T; rho: T; epsilon: T; grad:
        T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyAdadelta", (var, accum, accum_update, lr, rho, epsilon, grad, indices), (use_locking,), name)


def resource_sparse_apply_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    update_slots: bool = True,
    name: str | None = None,
) -> Any:
    """The Adagrad step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyAdagrad.
    Inputs: var: resource; accum: resource; lr: T; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; update_slots: bool =
        true
    """
    return _run("ResourceSparseApplyAdagrad", (var, accum, lr, grad, indices), (use_locking, update_slots), name)


def resource_sparse_apply_adagrad_v2(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    update_slots: bool = True,
    name: str | None = None,
) -> Any:
    """The AdagradV2 step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyAdagradV2.
    Inputs: var: resource; accum: resource; lr: T; epsilon: T; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; update_slots: bool =
        true
    """
    return _run("ResourceSparseApplyAdagradV2", (var, accum, lr, epsilon, grad, indices), (use_locking, update_slots), name)


def resource_sparse_apply_centered_rms_prop(
    var: TensorLike,
    mg: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """The CenteredRMSProp step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyCenteredRMSProp.
    Inputs: var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T;
        epsilon: T; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyCenteredRMSProp", (var, mg, ms, mom, lr, rho, momentum, epsilon, grad, indices), (use_locking,), name)


def resource_sparse_apply_ftrl(
    var: TensorLike,
    accum: TensorLike,
    linear: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    lr_power: TensorLike,
    *,
    use_locking: bool = False,
    multiply_linear_by_lr: bool = False,
    name: str | None = None,
) -> Any:
    """The Ftrl step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyFtrl.
    Inputs: var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; lr: T; l1:
        T; l2: T; lr_power: T
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false;
        multiply_linear_by_lr: bool = false
    """
    return _run("ResourceSparseApplyFtrl", (var, accum, linear, grad, indices, lr, l1, l2, lr_power), (use_locking, multiply_linear_by_lr), name)


def resource_sparse_apply_ftrl_v2(
    var: TensorLike,
    accum: TensorLike,
    linear: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    l2_shrinkage: TensorLike,
    lr_power: TensorLike,
    *,
    use_locking: bool = False,
    multiply_linear_by_lr: bool = False,
    name: str | None = None,
) -> Any:
    """The FtrlV2 step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyFtrlV2.
    Inputs: var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; lr: T; l1:
        T; l2: T; l2_shrinkage: T; lr_power: T
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false;
        multiply_linear_by_lr: bool = false
    """
    return _run("ResourceSparseApplyFtrlV2", (var, accum, linear, grad, indices, lr, l1, l2, l2_shrinkage, lr_power), (use_locking, multiply_linear_by_lr), name)


def resource_sparse_apply_keras_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's Adagrad step on some rows. Repeats add up, as do their squares.

    This is the op ResourceSparseApplyKerasAdagrad.
    Inputs: var: resource; accum: resource; lr: T; epsilon: double; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyKerasAdagrad", (var, accum, lr, epsilon, grad, indices), (use_locking,), name)


def resource_sparse_apply_keras_adam(
    var: TensorLike,
    m: TensorLike,
    v: TensorLike,
    vhat: TensorLike,
    iterations: TensorLike,
    lr: TensorLike,
    beta1: TensorLike,
    beta2: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    amsgrad: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's Adam step on all rows, given the gradients of some.

    This is the op ResourceSparseApplyKerasAdam.
    Inputs: var: resource; m: resource; v: resource; vhat: resource; iterations: int64; lr: T;
        beta1: double; beta2: double; epsilon: double; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; amsgrad: bool = false
    """
    return _run("ResourceSparseApplyKerasAdam", (var, m, v, vhat, iterations, lr, beta1, beta2, epsilon, grad, indices), (use_locking, amsgrad), name)


def resource_sparse_apply_keras_ftrl(
    var: TensorLike,
    accum: TensorLike,
    linear: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    l2_shrinkage: TensorLike,
    lr_power: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's Ftrl step on all rows, given the gradients of some.

    This is the op ResourceSparseApplyKerasFtrl.
    Inputs: var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; lr: T; l1:
        T; l2: T; l2_shrinkage: T; lr_power: T
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyKerasFtrl", (var, accum, linear, grad, indices, lr, l1, l2, l2_shrinkage, lr_power), (use_locking,), name)


def resource_sparse_apply_keras_momentum(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    momentum: TensorLike,
    *,
    use_locking: bool = False,
    use_nesterov: bool = False,
    name: str | None = None,
) -> Any:
    """The KerasMomentum step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyKerasMomentum.
    Inputs: var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; use_nesterov: bool =
        false
    """
    return _run("ResourceSparseApplyKerasMomentum", (var, accum, lr, grad, indices, momentum), (use_locking, use_nesterov), name)


def resource_sparse_apply_keras_rms_prop(
    var: TensorLike,
    mg: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    centered: bool = False,
    use_momentum: bool = False,
    name: str | None = None,
) -> Any:
    """Keras 3's RMSprop step on all rows, given the gradients of some.

    This is the op ResourceSparseApplyKerasRMSProp.
    Inputs: var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; momentum:
        double; epsilon: double; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; centered: bool =
        false; use_momentum: bool = false
    """
    return _run("ResourceSparseApplyKerasRMSProp", (var, mg, ms, mom, lr, rho, momentum, epsilon, grad, indices), (use_locking, centered, use_momentum), name)


def resource_sparse_apply_momentum(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    momentum: TensorLike,
    *,
    use_locking: bool = False,
    use_nesterov: bool = False,
    name: str | None = None,
) -> Any:
    """The Momentum step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyMomentum.
    Inputs: var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false; use_nesterov: bool =
        false
    """
    return _run("ResourceSparseApplyMomentum", (var, accum, lr, grad, indices, momentum), (use_locking, use_nesterov), name)


def resource_sparse_apply_proximal_adagrad(
    var: TensorLike,
    accum: TensorLike,
    lr: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """The ProximalAdagrad step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyProximalAdagrad.
    Inputs: var: resource; accum: resource; lr: T; l1: T; l2: T; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyProximalAdagrad", (var, accum, lr, l1, l2, grad, indices), (use_locking,), name)


def resource_sparse_apply_proximal_gradient_descent(
    var: TensorLike,
    alpha: TensorLike,
    l1: TensorLike,
    l2: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """The ProximalGradientDescent step on some rows. Repeats step in turn.

    This is the op ResourceSparseApplyProximalGradientDescent.
    Inputs: var: resource; alpha: T; l1: T; l2: T; grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyProximalGradientDescent", (var, alpha, l1, l2, grad, indices), (use_locking,), name)


def resource_sparse_apply_rms_prop(
    var: TensorLike,
    ms: TensorLike,
    mom: TensorLike,
    lr: TensorLike,
    rho: TensorLike,
    momentum: TensorLike,
    epsilon: TensorLike,
    grad: TensorLike,
    indices: TensorLike,
    *,
    use_locking: bool = False,
    name: str | None = None,
) -> Any:
    """The RMSProp step on some rows. Repeats step one after another.

    This is the op ResourceSparseApplyRMSProp.
    Inputs: var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; epsilon: T;
        grad: T; indices: Tindices
    Attrs: T: numbertype; Tindices: {int32, int64}; use_locking: bool = false
    """
    return _run("ResourceSparseApplyRMSProp", (var, ms, mom, lr, rho, momentum, epsilon, grad, indices), (use_locking,), name)


def resource_strided_slice(
    ref: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    *,
    T: DTypeLike,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    """Gives a snapshot of a slice of a variable, and copies nothing else.

    This is the op ResourceStridedSlice.
    Inputs: ref: resource; begin: Index; end: Index; strides: Index
    Outputs: output: T
    Attrs: T: type; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0; ellipsis_mask:
        int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("ResourceStridedSlice", (ref, begin, end, strides), (T, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def resource_strided_slice_add(
    ref: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    value: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Any:
    """Adds a value, which is broadcast, to a slice of a variable.

    This is the op ResourceStridedSliceAdd.
    Inputs: ref: resource; begin: Index; end: Index; strides: Index; value: T
    Attrs: T: numbertype; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0;
        ellipsis_mask: int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("ResourceStridedSliceAdd", (ref, begin, end, strides, value), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def resource_strided_slice_assign(
    ref: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    value: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Any:
    """Replaces a slice of a variable with a value, which is broadcast.

    This is the op ResourceStridedSliceAssign.
    Inputs: ref: resource; begin: Index; end: Index; strides: Index; value: T
    Attrs: T: type; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0; ellipsis_mask:
        int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("ResourceStridedSliceAssign", (ref, begin, end, strides, value), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def resource_strided_slice_sub(
    ref: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    value: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Any:
    """Subtracts a value, which is broadcast, from a slice of a variable.

    This is the op ResourceStridedSliceSub.
    Inputs: ref: resource; begin: Index; end: Index; strides: Index; value: T
    Attrs: T: numbertype; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0;
        ellipsis_mask: int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("ResourceStridedSliceSub", (ref, begin, end, strides, value), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def restore(
    file_pattern: TensorLike,
    tensor_name: TensorLike,
    *,
    dt: DTypeLike,
    preferred_shard: int = -1,
    name: str | None = None,
) -> Tensor:
    """Reads a tensor from a checkpoint.

    This is the op Restore.
    Inputs: file_pattern: string; tensor_name: string
    Outputs: tensor: dt
    Attrs: dt: type; preferred_shard: int = -1
    """
    return _run("Restore", (file_pattern, tensor_name), (dt, preferred_shard), name)


def restore_slice(
    file_pattern: TensorLike,
    tensor_name: TensorLike,
    shape_and_slice: TensorLike,
    *,
    dt: DTypeLike,
    preferred_shard: int = -1,
    name: str | None = None,
) -> Tensor:
    """Reads a part of a tensor from a checkpoint.

    This is the op RestoreSlice.
    Inputs: file_pattern: string; tensor_name: string; shape_and_slice: string
    Outputs: tensor: dt
    Attrs: dt: type; preferred_shard: int = -1
    """
    return _run("RestoreSlice", (file_pattern, tensor_name, shape_and_slice), (dt, preferred_shard), name)


def restore_v2(
    prefix: TensorLike,
    tensor_names: TensorLike,
    shape_and_slices: TensorLike,
    *,
    dtypes: Sequence[DTypeLike],
    name: str | None = None,
) -> list[Tensor]:
    """Reads tensors, or parts of them, from a checkpoint.

    This is the op RestoreV2.
    Inputs: prefix: string; tensor_names: string; shape_and_slices: string
    Outputs: tensors: dtypes
    Attrs: dtypes: list(type) >= 1
    """
    return _run("RestoreV2", (prefix, tensor_names, shape_and_slices), (dtypes,), name)


def reverse(
    tensor: TensorLike,
    dims: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Reverses the axes for which dims is true.

    This is the op Reverse.
    Inputs: tensor: T; dims: bool
    Outputs: output: T
    Attrs: T: {uint8, int8, uint16, int16, uint32, int32, uint64, int64, bool, bfloat16, half,
        float, double, string}
    """
    return _run("Reverse", (tensor, dims), (), name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    *,
    seq_dim: int,
    batch_dim: int = 0,
    name: str | None = None,
) -> Tensor:
    """Reverses the first seq_lengths[i] steps of each sequence i.

    This is the op ReverseSequence.
    Inputs: input: T; seq_lengths: Tlen
    Outputs: output: T
    Attrs: seq_dim: int; batch_dim: int = 0; T: type; Tlen: {int32, int64} = DT_INT64
    """
    return _run("ReverseSequence", (input, seq_lengths), (seq_dim, batch_dim), name)


def reverse_v2(
    tensor: TensorLike,
    axis: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Reverses a tensor along the given axes.

    This is the op ReverseV2.
    Inputs: tensor: T; axis: Tidx
    Outputs: output: T
    Attrs: Tidx: {int32, int64} = DT_INT32; T: {numbertype, bool, string}
    """
    return _run("ReverseV2", (tensor, axis), (), name)


def right_shift(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Moves the bits of x down by y places, and keeps its sign.

    This is the op RightShift.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}
    """
    return _run("RightShift", (x, y), (), name)


def rint(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Rounds x to the nearest integer, like Round.

    This is the op Rint.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Rint", (x,), (), name)


def rng_read_and_skip(
    resource: TensorLike,
    alg: TensorLike,
    delta: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Moves a generator past delta numbers, and gives its state from before.

    This is the op RngReadAndSkip.
    Inputs: resource: resource; alg: int32; delta: uint64
    Outputs: value: int64
    """
    return _run("RngReadAndSkip", (resource, alg, delta), (), name)


def rng_skip(
    resource: TensorLike,
    algorithm: TensorLike,
    delta: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Moves a generator past delta numbers.

    This is the op RngSkip.
    Inputs: resource: resource; algorithm: int64; delta: int64
    """
    return _run("RngSkip", (resource, algorithm, delta), (), name)


def roll(
    input: TensorLike,
    shift: TensorLike,
    axis: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Shifts elements along axes. Those that pass the end come back at the start.

    This is the op Roll.
    Inputs: input: T; shift: Tshift; axis: Taxis
    Outputs: output: T
    Attrs: T: type; Tshift: {int32, int64}; Taxis: {int32, int64}
    """
    return _run("Roll", (input, shift, axis), (), name)


def round(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Rounds x to the nearest integer, and ties to the even one.

    This is the op Round.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Round", (x,), (), name)


def rsqrt(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 over the square root of x.

    This is the op Rsqrt.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Rsqrt", (x,), (), name)


def rsqrt_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives -dy * y * y * y / 2, the gradient of Rsqrt.

    This is the op RsqrtGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("RsqrtGrad", (y, dy), (), name)


def save(
    filename: TensorLike,
    tensor_names: TensorLike,
    data: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Any:
    """Writes tensors to a V1 checkpoint.

    This is the op Save.
    Inputs: filename: string; tensor_names: string; data: T
    Attrs: T: list(type) >= 1
    """
    return _run("Save", (filename, tensor_names, data), (), name)


def save_slices(
    filename: TensorLike,
    tensor_names: TensorLike,
    shapes_and_slices: TensorLike,
    data: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Any:
    """Writes tensors, or parts of larger ones, to a V1 checkpoint.

    This is the op SaveSlices.
    Inputs: filename: string; tensor_names: string; shapes_and_slices: string; data: T
    Attrs: T: list(type) >= 1
    """
    return _run("SaveSlices", (filename, tensor_names, shapes_and_slices, data), (), name)


def save_v2(
    prefix: TensorLike,
    tensor_names: TensorLike,
    shape_and_slices: TensorLike,
    tensors: Sequence[TensorLike],
    *,
    name: str | None = None,
) -> Any:
    """Writes tensors, or parts of larger ones, to a tensor bundle.

    This is the op SaveV2.
    Inputs: prefix: string; tensor_names: string; shape_and_slices: string; tensors: dtypes
    Attrs: dtypes: list(type) >= 1
    """
    return _run("SaveV2", (prefix, tensor_names, shape_and_slices, tensors), (), name)


def scatter_nd(
    indices: TensorLike,
    updates: TensorLike,
    shape: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Adds updates into zeros, at a list of coordinates.

    This is the op ScatterNd.
    Inputs: indices: Tindices; updates: T; shape: Tindices
    Outputs: output: T
    Attrs: T: type; Tindices: {int16, int32, int64}; bad_indices_policy: string = ''
    """
    return _run("ScatterNd", (indices, updates, shape), (bad_indices_policy,), name)


def scratch_variable(
    value: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the handle of a new variable with this value, each time that it runs.

    This is the op ScratchVariable.
    Inputs: value: dtype
    Outputs: resource: resource
    Attrs: dtype: numbertype
    """
    return _run("ScratchVariable", (value,), (), name)


def segment_max(
    data: TensorLike,
    segment_ids: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives each segment's maximum, or 0 if it is empty. The ids are sorted.

    This is the op SegmentMax.
    Inputs: data: T; segment_ids: Tindices
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SegmentMax", (data, segment_ids), (), name)


def segment_mean(
    data: TensorLike,
    segment_ids: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives each segment's mean, or 0 if it is empty. The ids are sorted.

    This is the op SegmentMean.
    Inputs: data: T; segment_ids: Tindices
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SegmentMean", (data, segment_ids), (), name)


def segment_min(
    data: TensorLike,
    segment_ids: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives each segment's minimum, or 0 if it is empty. The ids are sorted.

    This is the op SegmentMin.
    Inputs: data: T; segment_ids: Tindices
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SegmentMin", (data, segment_ids), (), name)


def segment_prod(
    data: TensorLike,
    segment_ids: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies the rows of data in each segment. The ids are sorted.

    This is the op SegmentProd.
    Inputs: data: T; segment_ids: Tindices
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SegmentProd", (data, segment_ids), (), name)


def segment_sum(
    data: TensorLike,
    segment_ids: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds up the rows of data in each segment. The ids are sorted.

    This is the op SegmentSum.
    Inputs: data: T; segment_ids: Tindices
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SegmentSum", (data, segment_ids), (), name)


def select(
    condition: TensorLike,
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Takes t where the condition holds, and e elsewhere. A vector chooses rows.

    This is the op Select.
    Inputs: condition: bool; t: T; e: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("Select", (condition, x, y), (), name)


def select_v2(
    condition: TensorLike,
    t: TensorLike,
    e: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Takes t where the condition holds, and e elsewhere. All three broadcast.

    This is the op SelectV2.
    Inputs: condition: bool; t: T; e: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("SelectV2", (condition, t, e), (), name)


def self_adjoint_eig_v2(
    input: TensorLike,
    *,
    compute_v: bool = True,
    name: str | None = None,
) -> Any:
    """Gives the eigenvalues of symmetric matrices, least first, and the eigenvectors.

    This is the op SelfAdjointEigV2.
    Inputs: input: T
    Outputs: e: T; v: T
    Attrs: compute_v: bool = true; T: {double, float, half}
    """
    return _run("SelfAdjointEigV2", (input,), (compute_v,), name)


def selu(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives Elu times about 1.758 below 0, and times about 1.051 elsewhere.

    This is the op Selu.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Selu", (features,), (), name)


def selu_grad(
    gradients: TensorLike,
    outputs: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Selu where it gave outputs.

    This is the op SeluGrad.
    Inputs: gradients: T; outputs: T
    Outputs: backprops: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("SeluGrad", (gradients, outputs), (), name)


def shape(
    input: TensorLike,
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Gives the dimensions of a tensor, as a vector.

    This is the op Shape.
    Inputs: input: T
    Outputs: output: out_type
    Attrs: T: type; out_type: {int32, int64} = DT_INT32
    """
    return _run("Shape", (input,), (out_type,), name)


def shape_n(
    input: Sequence[TensorLike],
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> list[Tensor]:
    """Gives the dimensions of each of several tensors.

    This is the op ShapeN.
    Inputs: input: N * T
    Outputs: output: N * out_type
    Attrs: N: int >= 1; T: type; out_type: {int32, int64} = DT_INT32
    """
    return _run("ShapeN", (input,), (out_type,), name)


def sharded_filename(
    basename: TensorLike,
    shard: TensorLike,
    num_shards: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the name of one of a checkpoint's shards.

    This is the op ShardedFilename.
    Inputs: basename: string; shard: int32; num_shards: int32
    Outputs: filename: string
    """
    return _run("ShardedFilename", (basename, shard, num_shards), (), name)


def sharded_filespec(
    basename: TensorLike,
    num_shards: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives a pattern for the names of all of a checkpoint's shards.

    This is the op ShardedFilespec.
    Inputs: basename: string; num_shards: int32
    Outputs: filename: string
    """
    return _run("ShardedFilespec", (basename, num_shards), (), name)


def sigmoid(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1 / (1 + exp(-x)).

    This is the op Sigmoid.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Sigmoid", (x,), (), name)


def sigmoid_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives dy * y * (1 - y), the gradient of Sigmoid.

    This is the op SigmoidGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("SigmoidGrad", (y, dy), (), name)


def sign(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives -1, 0 or 1 by the sign of x, and NaN for NaN.

    This is the op Sign.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double, int8, int16, int32, int64}
    """
    return _run("Sign", (x,), (), name)


def sin(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the sine of x, in radians.

    This is the op Sin.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Sin", (x,), (), name)


def sinh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the hyperbolic sine of x.

    This is the op Sinh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Sinh", (x,), (), name)


def size(
    input: TensorLike,
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Counts the elements of a tensor.

    This is the op Size.
    Inputs: input: T
    Outputs: output: out_type
    Attrs: T: type; out_type: {int32, int64} = DT_INT32
    """
    return _run("Size", (input,), (out_type,), name)


def slice(
    input: TensorLike,
    begin: TensorLike,
    size: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives a block of a tensor. A size of -1 reaches to the end.

    This is the op Slice.
    Inputs: input: T; begin: Index; size: Index
    Outputs: output: T
    Attrs: T: type; Index: {int32, int64}
    """
    return _run("Slice", (input, begin, size), (), name)


def snapshot(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives its input, which like every tensor will never change.

    This is the op Snapshot.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("Snapshot", (input,), (), name)


def snapshot_variables(
    resources: Sequence[TensorLike],
    *,
    dtypes: Sequence[DTypeLike],
    name: str | None = None,
) -> list[Tensor]:
    """Gives the values that variables have at one moment.

    This is the op SnapshotVariables.
    Inputs: resources: N * resource
    Outputs: values: dtypes
    Attrs: N: int >= 0; dtypes: list(type) >= 0
    """
    return _run("SnapshotVariables", (resources,), (dtypes,), name)


def softmax(
    logits: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives exp(logits), divided by its sum along the last axis.

    This is the op Softmax.
    Inputs: logits: T
    Outputs: softmax: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Softmax", (logits,), (), name)


def softmax_cross_entropy_with_logits(
    features: TensorLike,
    labels: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives each row's cross-entropy with a distribution, and the gradient of that.

    This is the op SoftmaxCrossEntropyWithLogits.
    Inputs: features: T; labels: T
    Outputs: loss: T; backprop: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("SoftmaxCrossEntropyWithLogits", (features, labels), (), name)


def softplus(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives log(1 + exp(features)), without overflow.

    This is the op Softplus.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Softplus", (features,), (), name)


def softplus_grad(
    gradients: TensorLike,
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Softplus at features.

    This is the op SoftplusGrad.
    Inputs: gradients: T; features: T
    Outputs: backprops: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("SoftplusGrad", (gradients, features), (), name)


def softsign(
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives features / (1 + abs(features)).

    This is the op Softsign.
    Inputs: features: T
    Outputs: activations: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Softsign", (features,), (), name)


def softsign_grad(
    gradients: TensorLike,
    features: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies gradients by the slope of Softsign at features.

    This is the op SoftsignGrad.
    Inputs: gradients: T; features: T
    Outputs: backprops: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("SoftsignGrad", (gradients, features), (), name)


def sort(
    input: TensorLike,
    *,
    descending: bool = False,
    name: str | None = None,
) -> Tensor:
    """Sorts along the last axis. NaN is the greatest, and ties keep their order.

    This is the op Sort.
    Inputs: input: T
    Outputs: output: T
    Attrs: descending: bool = false; T: numbertype
    """
    return _run("Sort", (input,), (descending,), name)


def space_to_batch(
    input: TensorLike,
    paddings: TensorLike,
    *,
    block_size: int,
    name: str | None = None,
) -> Tensor:
    """SpaceToBatchND for square blocks.

    This is the op SpaceToBatch.
    Inputs: input: T; paddings: Tpaddings
    Outputs: output: T
    Attrs: T: type; Tpaddings: {int32, int64} = DT_INT32; block_size: int >= 2
    """
    return _run("SpaceToBatch", (input, paddings), (block_size,), name)


def space_to_batch_nd(
    input: TensorLike,
    block_shape: TensorLike,
    paddings: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Pads images, and makes an image of the pixels at each place in a block.

    This is the op SpaceToBatchND.
    Inputs: input: T; block_shape: Tblock_shape; paddings: Tpaddings
    Outputs: output: T
    Attrs: T: type; Tblock_shape: {int32, int64} = DT_INT32; Tpaddings: {int32, int64} = DT_INT32
    """
    return _run("SpaceToBatchND", (input, block_shape, paddings), (), name)


def space_to_depth(
    input: TensorLike,
    *,
    block_size: int,
    data_format: str = 'NHWC',
    name: str | None = None,
) -> Tensor:
    """Turns each square of pixels into the channels of one.

    This is the op SpaceToDepth.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type; block_size: int >= 2; data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'
    """
    return _run("SpaceToDepth", (input,), (block_size, data_format), name)


def sparse_cross(
    indices: Sequence[TensorLike],
    values: Sequence[TensorLike],
    shapes: Sequence[TensorLike],
    dense_inputs: Sequence[TensorLike],
    *,
    hashed_output: bool,
    num_buckets: int,
    hash_key: int,
    out_type: DTypeLike,
    internal_type: DTypeLike,
    name: str | None = None,
) -> Any:
    """Joins or hashes every combination of one value from each feature, row by row.

    This is the op SparseCross.
    Inputs: indices: N * int64; values: sparse_types; shapes: N * int64; dense_inputs: dense_types
    Outputs: output_indices: int64; output_values: out_type; output_shape: int64
    Attrs: N: int >= 0; hashed_output: bool; num_buckets: int >= 0; hash_key: int; sparse_types:
        list({int64, string}) >= 0; dense_types: list({int64, string}) >= 0; out_type: {int64,
        string}; internal_type: {int64, string}
    """
    return _run("SparseCross", (indices, values, shapes, dense_inputs), (hashed_output, num_buckets, hash_key, out_type, internal_type), name)


def sparse_dense_cwise_div(
    sp_indices: TensorLike,
    sp_values: TensorLike,
    sp_shape: TensorLike,
    dense: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides a sparse tensor's values by a dense tensor's at the same places.

    This is the op SparseDenseCwiseDiv.
    Inputs: sp_indices: int64; sp_values: T; sp_shape: int64; dense: T
    Outputs: output: T
    Attrs: T: numbertype
    """
    return _run("SparseDenseCwiseDiv", (sp_indices, sp_values, sp_shape, dense), (), name)


def sparse_dense_cwise_mul(
    sp_indices: TensorLike,
    sp_values: TensorLike,
    sp_shape: TensorLike,
    dense: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies a sparse tensor's values by a dense tensor's at the same places.

    This is the op SparseDenseCwiseMul.
    Inputs: sp_indices: int64; sp_values: T; sp_shape: int64; dense: T
    Outputs: output: T
    Attrs: T: numbertype
    """
    return _run("SparseDenseCwiseMul", (sp_indices, sp_values, sp_shape, dense), (), name)


def sparse_fill_empty_rows(
    indices: TensorLike,
    values: TensorLike,
    dense_shape: TensorLike,
    default_value: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Puts a default at the start of each row of a sparse tensor that has no entry.

    This is the op SparseFillEmptyRows.
    Inputs: indices: int64; values: T; dense_shape: int64; default_value: T
    Outputs: output_indices: int64; output_values: T; empty_row_indicator: bool; reverse_index_map:
        int64
    Attrs: T: type
    """
    return _run("SparseFillEmptyRows", (indices, values, dense_shape, default_value), (), name)


def sparse_fill_empty_rows_grad(
    reverse_index_map: TensorLike,
    grad_values: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the gradients of SparseFillEmptyRows.

    This is the op SparseFillEmptyRowsGrad.
    Inputs: reverse_index_map: int64; grad_values: T
    Outputs: d_values: T; d_default_value: T
    Attrs: T: type
    """
    return _run("SparseFillEmptyRowsGrad", (reverse_index_map, grad_values), (), name)


def sparse_reduce_sum(
    input_indices: TensorLike,
    input_values: TensorLike,
    input_shape: TensorLike,
    reduction_axes: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Adds up a sparse tensor along axes, into a dense one.

    This is the op SparseReduceSum.
    Inputs: input_indices: int64; input_values: T; input_shape: int64; reduction_axes: int32
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype
    """
    return _run("SparseReduceSum", (input_indices, input_values, input_shape, reduction_axes), (keep_dims,), name)


def sparse_reduce_sum_sparse(
    input_indices: TensorLike,
    input_values: TensorLike,
    input_shape: TensorLike,
    reduction_axes: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Any:
    """Adds up a sparse tensor along axes, into a sparse one.

    This is the op SparseReduceSumSparse.
    Inputs: input_indices: int64; input_values: T; input_shape: int64; reduction_axes: int32
    Outputs: output_indices: int64; output_values: T; output_shape: int64
    Attrs: keep_dims: bool = false; T: numbertype
    """
    return _run("SparseReduceSumSparse", (input_indices, input_values, input_shape, reduction_axes), (keep_dims,), name)


def sparse_reorder(
    input_indices: TensorLike,
    input_values: TensorLike,
    input_shape: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Sorts the entries of a sparse tensor into row-major order.

    This is the op SparseReorder.
    Inputs: input_indices: int64; input_values: T; input_shape: int64
    Outputs: output_indices: int64; output_values: T
    Attrs: T: type
    """
    return _run("SparseReorder", (input_indices, input_values, input_shape), (), name)


def sparse_reshape(
    input_indices: TensorLike,
    input_shape: TensorLike,
    new_shape: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the indices that a sparse tensor's values have under another shape.

    This is the op SparseReshape.
    Inputs: input_indices: int64; input_shape: int64; new_shape: int64
    Outputs: output_indices: int64; output_shape: int64
    """
    return _run("SparseReshape", (input_indices, input_shape, new_shape), (), name)


def sparse_segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Averages the rows that indices pick, by their sorted segment_ids.

    This is the op SparseSegmentMean.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32; sparse_gradient: bool = false
    """
    return _run("SparseSegmentMean", (data, indices, segment_ids), (sparse_gradient,), name)


def sparse_segment_mean_grad(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the gradient of SparseSegmentMean.

    This is the op SparseSegmentMeanGrad.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; output_dim0: int32
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentMeanGrad", (grad, indices, segment_ids, output_dim0), (), name)


def sparse_segment_mean_grad_v2(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    dense_output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the gradient of SparseSegmentMean for the rows in use.

    This is the op SparseSegmentMeanGradV2.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; dense_output_dim0: int32
    Outputs: output: T; sorted_unique_indices: Tidx
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentMeanGradV2", (grad, indices, segment_ids, dense_output_dim0), (), name)


def sparse_segment_mean_with_num_segments(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Is SparseSegmentMean with a given number of segments.

    This is the op SparseSegmentMeanWithNumSegments.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tnumsegments:
        {int32, int64} = DT_INT32; Tsegmentids: {int32, int64} = DT_INT32; sparse_gradient: bool =
        false
    """
    return _run("SparseSegmentMeanWithNumSegments", (data, indices, segment_ids, num_segments), (sparse_gradient,), name)


def sparse_segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Divides SparseSegmentSum by the root of each segment's size.

    This is the op SparseSegmentSqrtN.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32; sparse_gradient: bool = false
    """
    return _run("SparseSegmentSqrtN", (data, indices, segment_ids), (sparse_gradient,), name)


def sparse_segment_sqrt_n_grad(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the gradient of SparseSegmentSqrtN.

    This is the op SparseSegmentSqrtNGrad.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; output_dim0: int32
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentSqrtNGrad", (grad, indices, segment_ids, output_dim0), (), name)


def sparse_segment_sqrt_n_grad_v2(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    dense_output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the gradient of SparseSegmentSqrtN for the rows in use.

    This is the op SparseSegmentSqrtNGradV2.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; dense_output_dim0: int32
    Outputs: output: T; sorted_unique_indices: Tidx
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentSqrtNGradV2", (grad, indices, segment_ids, dense_output_dim0), (), name)


def sparse_segment_sqrt_n_with_num_segments(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Is SparseSegmentSqrtN with a given number of segments.

    This is the op SparseSegmentSqrtNWithNumSegments.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tnumsegments:
        {int32, int64} = DT_INT32; Tsegmentids: {int32, int64} = DT_INT32; sparse_gradient: bool =
        false
    """
    return _run("SparseSegmentSqrtNWithNumSegments", (data, indices, segment_ids, num_segments), (sparse_gradient,), name)


def sparse_segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Adds up the rows that indices pick, by their sorted segment_ids.

    This is the op SparseSegmentSum.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids
    Outputs: output: T
    Attrs: T: realnumbertype; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32, int64} =
        DT_INT32; sparse_gradient: bool = false
    """
    return _run("SparseSegmentSum", (data, indices, segment_ids), (sparse_gradient,), name)


def sparse_segment_sum_grad(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the gradient of SparseSegmentSum.

    This is the op SparseSegmentSumGrad.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; output_dim0: int32
    Outputs: output: T
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentSumGrad", (grad, indices, segment_ids, output_dim0), (), name)


def sparse_segment_sum_grad_v2(
    grad: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    dense_output_dim0: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the gradient of SparseSegmentSum for the rows in use.

    This is the op SparseSegmentSumGradV2.
    Inputs: grad: T; indices: Tidx; segment_ids: Tsegmentids; dense_output_dim0: int32
    Outputs: output: T; sorted_unique_indices: Tidx
    Attrs: T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32; Tsegmentids: {int32,
        int64} = DT_INT32
    """
    return _run("SparseSegmentSumGradV2", (grad, indices, segment_ids, dense_output_dim0), (), name)


def sparse_segment_sum_with_num_segments(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    sparse_gradient: bool = False,
    name: str | None = None,
) -> Tensor:
    """Is SparseSegmentSum with a given number of segments.

    This is the op SparseSegmentSumWithNumSegments.
    Inputs: data: T; indices: Tidx; segment_ids: Tsegmentids; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: realnumbertype; Tidx: {int32, int64} = DT_INT32; Tnumsegments: {int32, int64} =
        DT_INT32; Tsegmentids: {int32, int64} = DT_INT32; sparse_gradient: bool = false
    """
    return _run("SparseSegmentSumWithNumSegments", (data, indices, segment_ids, num_segments), (sparse_gradient,), name)


def sparse_slice(
    indices: TensorLike,
    values: TensorLike,
    shape: TensorLike,
    start: TensorLike,
    size: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the part of a sparse tensor that lies in a box.

    This is the op SparseSlice.
    Inputs: indices: int64; values: T; shape: int64; start: int64; size: int64
    Outputs: output_indices: int64; output_values: T; output_shape: int64
    Attrs: T: type
    """
    return _run("SparseSlice", (indices, values, shape, start, size), (), name)


def sparse_softmax_cross_entropy_with_logits(
    features: TensorLike,
    labels: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives each row's cross-entropy with one class, and the gradient of that.

    This is the op SparseSoftmaxCrossEntropyWithLogits.
    Inputs: features: T; labels: Tlabels
    Outputs: loss: T; backprop: T
    Attrs: T: {half, bfloat16, float, double}; Tlabels: {int32, int64} = DT_INT64
    """
    return _run("SparseSoftmaxCrossEntropyWithLogits", (features, labels), (), name)


def sparse_tensor_dense_add(
    a_indices: TensorLike,
    a_values: TensorLike,
    a_shape: TensorLike,
    b: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds a sparse tensor to a dense one of the same shape.

    This is the op SparseTensorDenseAdd.
    Inputs: a_indices: Tindices; a_values: T; a_shape: Tindices; b: T
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}
    """
    return _run("SparseTensorDenseAdd", (a_indices, a_values, a_shape, b), (), name)


def sparse_tensor_dense_mat_mul(
    a_indices: TensorLike,
    a_values: TensorLike,
    a_shape: TensorLike,
    b: TensorLike,
    *,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies a sparse matrix by a dense one.

    This is the op SparseTensorDenseMatMul.
    Inputs: a_indices: Tindices; a_values: T; a_shape: int64; b: T
    Outputs: product: T
    Attrs: T: type; Tindices: {int32, int64} = DT_INT64; adjoint_a: bool = false; adjoint_b: bool =
        false
    """
    return _run("SparseTensorDenseMatMul", (a_indices, a_values, a_shape, b), (adjoint_a, adjoint_b), name)


def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike,
    *,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Puts values at their indices in a tensor that is full of a default.

    This is the op SparseToDense.
    Inputs: sparse_indices: Tindices; output_shape: Tindices; sparse_values: T; default_value: T
    Outputs: dense: T
    Attrs: validate_indices: bool = true; T: type; Tindices: {int32, int64}
    """
    return _run("SparseToDense", (sparse_indices, output_shape, sparse_values, default_value), (validate_indices,), name)


def split(
    axis: TensorLike,
    value: TensorLike,
    *,
    num_split: int,
    name: str | None = None,
) -> list[Tensor]:
    """Cuts a tensor into equal pieces along an axis.

    This is the op Split.
    Inputs: split_dim: int32; value: T
    Outputs: output: num_split * T
    Attrs: num_split: int >= 1; T: type
    """
    return _run("Split", (axis, value), (num_split,), name)


def split_v(
    value: TensorLike,
    size_splits: TensorLike,
    axis: TensorLike,
    *,
    num_split: int,
    name: str | None = None,
) -> list[Tensor]:
    """Cuts a tensor into pieces of the given sizes, of which one may be -1.

    This is the op SplitV.
    Inputs: value: T; size_splits: Tlen; split_dim: int32
    Outputs: output: num_split * T
    Attrs: num_split: int >= 1; T: type; Tlen: {int8, int32, int64} = DT_INT64
    """
    return _run("SplitV", (value, size_splits, axis), (num_split,), name)


def sqrt(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the square root of x.

    This is the op Sqrt.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Sqrt", (x,), (), name)


def sqrt_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives dy / (2 * y), the gradient of Sqrt.

    This is the op SqrtGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("SqrtGrad", (y, dy), (), name)


def square(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Squares x.

    This is the op Square.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: numbertype
    """
    return _run("Square", (x,), (), name)


def squared_difference(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Squares x - y.

    This is the op SquaredDifference.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double, int32, int64}
    """
    return _run("SquaredDifference", (x, y), (), name)


def squeeze(
    input: TensorLike,
    *,
    axis: Sequence[int] = (),
    name: str | None = None,
) -> Tensor:
    """Removes the given dimensions of length 1, or all of them.

    This is the op Squeeze.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type; squeeze_dims: list(int) >= 0 = []
    """
    return _run("Squeeze", (input,), (axis,), name)


def stack_close_v2(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Frees the tensors on a stack, which cannot be used again.

    This is the op StackCloseV2.
    Inputs: handle: resource
    """
    return _run("StackCloseV2", (handle,), (), name)


def stack_pop_v2(
    handle: TensorLike,
    *,
    elem_type: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Takes the last tensor off a stack.

    This is the op StackPopV2.
    Inputs: handle: resource
    Outputs: elem: elem_type
    Attrs: elem_type: type
    """
    return _run("StackPopV2", (handle,), (elem_type,), name)


def stack_push_v2(
    handle: TensorLike,
    elem: TensorLike,
    *,
    swap_memory: bool = False,
    name: str | None = None,
) -> Tensor:
    """Puts elem on a stack, and gives it back.

    This is the op StackPushV2.
    Inputs: handle: resource; elem: T
    Outputs: output: T
    Attrs: T: type; swap_memory: bool = false
    """
    return _run("StackPushV2", (handle, elem), (swap_memory,), name)


def stack_v2(
    max_size: TensorLike,
    *,
    elem_type: DTypeLike,
    stack_name: str = '',
    name: str | None = None,
) -> Tensor:
    """Makes a stack of at most max_size tensors, or of any number if that is -1.

    This is the op StackV2.
    Inputs: max_size: int32
    Outputs: handle: resource
    Attrs: elem_type: type; stack_name: string = ''
    """
    return _run("StackV2", (max_size,), (elem_type, stack_name), name)


def stateful_partitioned_call(
    args: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    f: Any,
    config: str = '',
    config_proto: str = '',
    executor_type: str = '',
    name: str | None = None,
) -> list[Tensor]:
    """Calls a function.

    This is the op StatefulPartitionedCall.
    Inputs: args: Tin
    Outputs: output: Tout
    Attrs: Tin: list(type) >= 0; Tout: list(type) >= 0; f: func; config: string = ''; config_proto:
        string = ''; executor_type: string = ''
    """
    return _run("StatefulPartitionedCall", (args,), (Tout, f, config, config_proto, executor_type), name)


def stateless_case(
    branch_index: TensorLike,
    input: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    branches: Sequence[Any],
    output_shapes: Sequence[ShapeLike] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Calls one of several functions that have no state.

    This is the op StatelessCase.
    Inputs: branch_index: int32; input: Tin
    Outputs: output: Tout
    Attrs: Tin: list(type) >= 0; Tout: list(type) >= 0; branches: list(func) >= 1; output_shapes:
        list(shape) = []
    """
    return _run("StatelessCase", (branch_index, input), (Tout, branches, output_shapes), name)


def stateless_if(
    cond: TensorLike,
    input: Sequence[TensorLike],
    *,
    Tout: Sequence[DTypeLike],
    then_branch: Any,
    else_branch: Any,
    output_shapes: Sequence[ShapeLike] = (),
    name: str | None = None,
) -> list[Tensor]:
    """Calls one of two functions that have no state.

    This is the op StatelessIf.
    Inputs: cond: Tcond; input: Tin
    Outputs: output: Tout
    Attrs: Tcond: type; Tin: list(type) >= 0; Tout: list(type) >= 0; then_branch: func; else_branch:
        func; output_shapes: list(shape) = []
    """
    return _run("StatelessIf", (cond, input), (Tout, then_branch, else_branch, output_shapes), name)


def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    *,
    output_dtype: DTypeLike = 'int64',
    name: str | None = None,
) -> Tensor:
    """Gives classes for each row of logits, which depend on the inputs alone.

    This is the op StatelessMultinomial.
    Inputs: logits: T; num_samples: int32; seed: Tseed
    Outputs: output: output_dtype
    Attrs: T: realnumbertype; Tseed: {int32, int64} = DT_INT64; output_dtype: {int32, int64} =
        DT_INT64
    """
    return _run("StatelessMultinomial", (logits, num_samples, seed), (output_dtype,), name)


def stateless_random_get_alg(
    *,
    name: str | None = None,
) -> Tensor:
    """Gives 1, which stands for Philox.

    This is the op StatelessRandomGetAlg.
    Outputs: alg: int32
    """
    return _run("StatelessRandomGetAlg", (), (), name)


def stateless_random_get_key_counter(
    seed: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the key and the counter that two seeds stand for.

    This is the op StatelessRandomGetKeyCounter.
    Inputs: seed: Tseed
    Outputs: key: uint64; counter: uint64
    Attrs: Tseed: {int32, int64} = DT_INT64
    """
    return _run("StatelessRandomGetKeyCounter", (seed,), (), name)


def stateless_random_get_key_counter_alg(
    seed: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Gives the key and the counter that two seeds stand for, and 1 for Philox.

    This is the op StatelessRandomGetKeyCounterAlg.
    Inputs: seed: Tseed
    Outputs: key: uint64; counter: uint64; alg: int32
    Attrs: Tseed: {int32, int64} = DT_INT64
    """
    return _run("StatelessRandomGetKeyCounterAlg", (seed,), (), name)


def stateless_random_normal(
    shape: TensorLike,
    seed: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives standard normal numbers that depend on the two seeds alone.

    This is the op StatelessRandomNormal.
    Inputs: shape: T; seed: Tseed
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; T: {int32, int64} = DT_INT32; Tseed:
        {int32, int64} = DT_INT64
    """
    return _run("StatelessRandomNormal", (shape, seed), (dtype,), name)


def stateless_random_normal_v2(
    shape: TensorLike,
    key: TensorLike,
    counter: TensorLike,
    alg: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives standard normal numbers from a key and a counter.

    This is the op StatelessRandomNormalV2.
    Inputs: shape: Tshape; key: uint64; counter: uint64; alg: int32
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; Tshape: {int32, int64} = DT_INT32
    """
    return _run("StatelessRandomNormalV2", (shape, key, counter, alg), (dtype,), name)


def stateless_random_uniform(
    shape: TensorLike,
    seed: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives numbers in [0, 1) that depend on the two seeds alone.

    This is the op StatelessRandomUniform.
    Inputs: shape: T; seed: Tseed
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; T: {int32, int64} = DT_INT32; Tseed:
        {int32, int64} = DT_INT64
    """
    return _run("StatelessRandomUniform", (shape, seed), (dtype,), name)


def stateless_random_uniform_full_int(
    shape: TensorLike,
    seed: TensorLike,
    *,
    dtype: DTypeLike = 'uint64',
    name: str | None = None,
) -> Tensor:
    """Gives integers of any value that depend on the two seeds alone.

    This is the op StatelessRandomUniformFullInt.
    Inputs: shape: T; seed: Tseed
    Outputs: output: dtype
    Attrs: dtype: {int32, int64, uint32, uint64} = DT_UINT64; T: {int32, int64} = DT_INT32; Tseed:
        {int32, int64, uint32, uint64} = DT_INT64
    """
    return _run("StatelessRandomUniformFullInt", (shape, seed), (dtype,), name)


def stateless_random_uniform_full_int_v2(
    shape: TensorLike,
    key: TensorLike,
    counter: TensorLike,
    alg: TensorLike,
    *,
    dtype: DTypeLike = 'uint64',
    name: str | None = None,
) -> Tensor:
    """Gives integers of any value from a key and a counter.

    This is the op StatelessRandomUniformFullIntV2.
    Inputs: shape: Tshape; key: uint64; counter: uint64; alg: int32
    Outputs: output: dtype
    Attrs: dtype: {int32, int64, uint32, uint64} = DT_UINT64; Tshape: {int32, int64} = DT_INT32
    """
    return _run("StatelessRandomUniformFullIntV2", (shape, key, counter, alg), (dtype,), name)


def stateless_random_uniform_int(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike,
    maxval: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives integers in [minval, maxval) that depend on the two seeds alone.

    This is the op StatelessRandomUniformInt.
    Inputs: shape: T; seed: Tseed; minval: dtype; maxval: dtype
    Outputs: output: dtype
    Attrs: dtype: {int32, int64}; T: {int32, int64}; Tseed: {int32, int64} = DT_INT64
    """
    return _run("StatelessRandomUniformInt", (shape, seed, minval, maxval), (), name)


def stateless_random_uniform_int_v2(
    shape: TensorLike,
    key: TensorLike,
    counter: TensorLike,
    alg: TensorLike,
    minval: TensorLike,
    maxval: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives integers in [minval, maxval) from a key and a counter.

    This is the op StatelessRandomUniformIntV2.
    Inputs: shape: Tshape; key: uint64; counter: uint64; alg: int32; minval: dtype; maxval: dtype
    Outputs: output: dtype
    Attrs: dtype: {int32, int64, uint32, uint64}; Tshape: {int32, int64} = DT_INT32
    """
    return _run("StatelessRandomUniformIntV2", (shape, key, counter, alg, minval, maxval), (), name)


def stateless_random_uniform_v2(
    shape: TensorLike,
    key: TensorLike,
    counter: TensorLike,
    alg: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives numbers in [0, 1) from a key and a counter.

    This is the op StatelessRandomUniformV2.
    Inputs: shape: Tshape; key: uint64; counter: uint64; alg: int32
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; Tshape: {int32, int64} = DT_INT32
    """
    return _run("StatelessRandomUniformV2", (shape, key, counter, alg), (dtype,), name)


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives standard normal numbers in [-2, 2] that depend on the two seeds alone.

    This is the op StatelessTruncatedNormal.
    Inputs: shape: T; seed: Tseed
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; T: {int32, int64} = DT_INT32; Tseed:
        {int32, int64} = DT_INT64
    """
    return _run("StatelessTruncatedNormal", (shape, seed), (dtype,), name)


def stateless_truncated_normal_v2(
    shape: TensorLike,
    key: TensorLike,
    counter: TensorLike,
    alg: TensorLike,
    *,
    dtype: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Gives standard normal numbers in [-2, 2] from a key and a counter.

    This is the op StatelessTruncatedNormalV2.
    Inputs: shape: Tshape; key: uint64; counter: uint64; alg: int32
    Outputs: output: dtype
    Attrs: dtype: {half, bfloat16, float, double} = DT_FLOAT; Tshape: {int32, int64} = DT_INT32
    """
    return _run("StatelessTruncatedNormalV2", (shape, key, counter, alg), (dtype,), name)


def stateless_while(
    input: Sequence[TensorLike],
    *,
    cond: Any,
    body: Any,
    output_shapes: Sequence[ShapeLike] = (),
    parallel_iterations: int = 10,
    name: str | None = None,
) -> list[Tensor]:
    """Loops over functions that have no state.

    This is the op StatelessWhile.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: list(type) >= 0; cond: func; body: func; output_shapes: list(shape) = [];
        parallel_iterations: int = 10
    """
    return _run("StatelessWhile", (input,), (cond, body, output_shapes, parallel_iterations), name)


def static_regex_full_match(
    input: TensorLike,
    *,
    pattern: str,
    name: str | None = None,
) -> Tensor:
    """Tells which strings match a pattern, which is plain text that may end in `.*`.

    This is the op StaticRegexFullMatch.
    Inputs: input: string
    Outputs: output: bool
    Attrs: pattern: string
    """
    return _run("StaticRegexFullMatch", (input,), (pattern,), name)


def stop_gradient(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives its input, as a new tensor through which no gradient flows.

    This is the op StopGradient.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: type
    """
    return _run("StopGradient", (input,), (), name)


def strided_slice(
    input: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    """Gives `input[key]`, for a key of indices, ranges, new axes and an ellipsis.

    This is the op StridedSlice.
    Inputs: input: T; begin: Index; end: Index; strides: Index
    Outputs: output: T
    Attrs: T: type; Index: {int16, int32, int64}; begin_mask: int = 0; end_mask: int = 0;
        ellipsis_mask: int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("StridedSlice", (input, begin, end, strides), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def strided_slice_grad(
    shape: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    dy: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    """Gives zeros of a shape, with `dy` in a slice of them.

    This is the op StridedSliceGrad.
    Inputs: shape: Index; begin: Index; end: Index; strides: Index; dy: T
    Outputs: output: T
    Attrs: T: type; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0; ellipsis_mask:
        int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("StridedSliceGrad", (shape, begin, end, strides, dy), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def string_format(
    inputs: Sequence[TensorLike],
    *,
    template: str = '%s',
    placeholder: str = '%s',
    summarize: int = 3,
    name: str | None = None,
) -> Tensor:
    """Replaces each placeholder in a template with a summary of a tensor.

    This is the op StringFormat.
    Inputs: inputs: T
    Outputs: output: string
    Attrs: T: list(type) >= 0; template: string = '%s'; placeholder: string = '%s'; summarize: int =
        3
    """
    return _run("StringFormat", (inputs,), (template, placeholder, summarize), name)


def string_join(
    inputs: Sequence[TensorLike],
    *,
    separator: str = '',
    name: str | None = None,
) -> Tensor:
    """Joins tensors of strings element by element. Scalars go with every element.

    This is the op StringJoin.
    Inputs: inputs: N * string
    Outputs: output: string
    Attrs: N: int >= 0; separator: string = ''
    """
    return _run("StringJoin", (inputs,), (separator,), name)


def string_length(
    input: TensorLike,
    *,
    unit: str = 'BYTE',
    name: str | None = None,
) -> Tensor:
    """Counts the bytes or the characters of each string.

    This is the op StringLength.
    Inputs: input: string
    Outputs: output: int32
    Attrs: unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE'
    """
    return _run("StringLength", (input,), (unit,), name)


def string_lower(
    input: TensorLike,
    *,
    encoding: str = '',
    name: str | None = None,
) -> Tensor:
    """Turns capitals into small letters.

    This is the op StringLower.
    Inputs: input: string
    Outputs: output: string
    Attrs: encoding: string = ''
    """
    return _run("StringLower", (input,), (encoding,), name)


def string_n_grams(
    data: TensorLike,
    data_splits: TensorLike,
    *,
    separator: str,
    ngram_widths: Sequence[int],
    left_pad: str,
    right_pad: str,
    pad_width: int,
    preserve_short_sequences: bool,
    name: str | None = None,
) -> Any:
    """Joins neighbouring tokens within each of the sequences that data_splits marks.

    This is the op StringNGrams.
    Inputs: data: string; data_splits: Tsplits
    Outputs: ngrams: string; ngrams_splits: Tsplits
    Attrs: separator: string; ngram_widths: list(int) >= 0; left_pad: string; right_pad: string;
        pad_width: int; preserve_short_sequences: bool; Tsplits: {int32, int64} = DT_INT64
    """
    return _run("StringNGrams", (data, data_splits), (separator, ngram_widths, left_pad, right_pad, pad_width, preserve_short_sequences), name)


def string_split(
    input: TensorLike,
    delimiter: TensorLike,
    *,
    skip_empty: bool = True,
    name: str | None = None,
) -> Any:
    """Splits strings at any byte of delimiter, or into bytes, as a sparse tensor.

    This is the op StringSplit.
    Inputs: input: string; delimiter: string
    Outputs: indices: int64; values: string; shape: int64
    Attrs: skip_empty: bool = true
    """
    return _run("StringSplit", (input, delimiter), (skip_empty,), name)


def string_split_v2(
    input: TensorLike,
    sep: TensorLike,
    *,
    maxsplit: int = -1,
    name: str | None = None,
) -> Any:
    """Splits strings at sep, or at runs of white space, as a sparse tensor.

    This is the op StringSplitV2.
    Inputs: input: string; sep: string
    Outputs: indices: int64; values: string; shape: int64
    Attrs: maxsplit: int = -1
    """
    return _run("StringSplitV2", (input, sep), (maxsplit,), name)


def string_strip(
    input: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Drops ASCII white space from both ends of each string.

    This is the op StringStrip.
    Inputs: input: string
    Outputs: output: string
    """
    return _run("StringStrip", (input,), (), name)


def string_to_hash_bucket(
    string_tensor: TensorLike,
    *,
    num_buckets: int,
    name: str | None = None,
) -> Tensor:
    """Gives each string's MurmurHash, modulo num_buckets.

    This is the op StringToHashBucket.
    Inputs: string_tensor: string
    Outputs: output: int64
    Attrs: num_buckets: int >= 1
    """
    return _run("StringToHashBucket", (string_tensor,), (num_buckets,), name)


def string_to_hash_bucket_fast(
    input: TensorLike,
    *,
    num_buckets: int,
    name: str | None = None,
) -> Tensor:
    """Gives each string's FarmHash fingerprint, modulo num_buckets.

    This is the op StringToHashBucketFast.
    Inputs: input: string
    Outputs: output: int64
    Attrs: num_buckets: int >= 1
    """
    return _run("StringToHashBucketFast", (input,), (num_buckets,), name)


def string_to_number(
    string_tensor: TensorLike,
    *,
    out_type: DTypeLike = 'float32',
    name: str | None = None,
) -> Tensor:
    """Reads each string as a number.

    This is the op StringToNumber.
    Inputs: string_tensor: string
    Outputs: output: out_type
    Attrs: out_type: {float, double, int32, int64, uint32, uint64} = DT_FLOAT
    """
    return _run("StringToNumber", (string_tensor,), (out_type,), name)


def string_upper(
    input: TensorLike,
    *,
    encoding: str = '',
    name: str | None = None,
) -> Tensor:
    """Turns small letters into capitals.

    This is the op StringUpper.
    Inputs: input: string
    Outputs: output: string
    Attrs: encoding: string = ''
    """
    return _run("StringUpper", (input,), (encoding,), name)


def sub(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Subtracts y from x.

    This is the op Sub.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("Sub", (x, y), (), name)


def substr(
    input: TensorLike,
    pos: TensorLike,
    len: TensorLike,
    *,
    unit: str = 'BYTE',
    name: str | None = None,
) -> Tensor:
    """Takes up to len units from pos, which may count from the end.

    This is the op Substr.
    Inputs: input: string; pos: T; len: T
    Outputs: output: string
    Attrs: T: {int32, int64}; unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE'
    """
    return _run("Substr", (input, pos, len), (unit,), name)


def sum(
    input: TensorLike,
    axis: TensorLike,
    *,
    keep_dims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Adds up the elements along some axes.

    This is the op Sum.
    Inputs: input: T; reduction_indices: Tidx
    Outputs: output: T
    Attrs: keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32
    """
    return _run("Sum", (input, axis), (keep_dims,), name)


def svd(
    input: TensorLike,
    *,
    compute_uv: bool = True,
    full_matrices: bool = False,
    name: str | None = None,
) -> Any:
    """Gives singular values, largest first, and the left and right singular vectors.

    This is the op Svd.
    Inputs: input: T
    Outputs: s: T; u: T; v: T
    Attrs: compute_uv: bool = true; full_matrices: bool = false; T: {double, float, half}
    """
    return _run("Svd", (input,), (compute_uv, full_matrices), name)


def tan(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the tangent of x, in radians.

    This is the op Tan.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Tan", (x,), (), name)


def tanh(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the hyperbolic tangent of x.

    This is the op Tanh.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("Tanh", (x,), (), name)


def tanh_grad(
    y: TensorLike,
    dy: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives dy * (1 - y * y), the gradient of Tanh.

    This is the op TanhGrad.
    Inputs: y: T; dy: T
    Outputs: z: T
    Attrs: T: {bfloat16, half, float, double}
    """
    return _run("TanhGrad", (y, dy), (), name)


def tensor_array_close_v3(
    handle: TensorLike,
    *,
    name: str | None = None,
) -> Any:
    """Frees the items of an array, which cannot be used again.

    This is the op TensorArrayCloseV3.
    Inputs: handle: resource
    """
    return _run("TensorArrayCloseV3", (handle,), (), name)


def tensor_array_concat_v3(
    handle: TensorLike,
    flow_in: TensorLike,
    *,
    dtype: DTypeLike,
    element_shape_except0: ShapeLike | None = None,
    name: str | None = None,
) -> Any:
    """Reads all the items, and joins them along their first axis.

    This is the op TensorArrayConcatV3.
    Inputs: handle: resource; flow_in: float
    Outputs: value: dtype; lengths: int64
    Attrs: dtype: type; element_shape_except0: shape = { unknown_rank: true }
    """
    return _run("TensorArrayConcatV3", (handle, flow_in), (dtype, element_shape_except0), name)


def tensor_array_gather_v3(
    handle: TensorLike,
    indices: TensorLike,
    flow_in: TensorLike,
    *,
    dtype: DTypeLike,
    element_shape: ShapeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Reads the items at the indices, and stacks them.

    This is the op TensorArrayGatherV3.
    Inputs: handle: resource; indices: int32; flow_in: float
    Outputs: value: dtype
    Attrs: dtype: type; element_shape: shape = { unknown_rank: true }
    """
    return _run("TensorArrayGatherV3", (handle, indices, flow_in), (dtype, element_shape), name)


def tensor_array_grad_v3(
    handle: TensorLike,
    flow_in: TensorLike,
    *,
    source: str,
    name: str | None = None,
) -> Any:
    """Gives the array, one for each source, that sums the gradients of an array.

    This is the op TensorArrayGradV3.
    Inputs: handle: resource; flow_in: float
    Outputs: grad_handle: resource; flow_out: float
    Attrs: source: string
    """
    return _run("TensorArrayGradV3", (handle, flow_in), (source,), name)


def tensor_array_read_v3(
    handle: TensorLike,
    index: TensorLike,
    flow_in: TensorLike,
    *,
    dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Reads one item of an array.

    This is the op TensorArrayReadV3.
    Inputs: handle: resource; index: int32; flow_in: float
    Outputs: value: dtype
    Attrs: dtype: type
    """
    return _run("TensorArrayReadV3", (handle, index, flow_in), (dtype,), name)


def tensor_array_scatter_v3(
    handle: TensorLike,
    indices: TensorLike,
    value: TensorLike,
    flow_in: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Writes the rows of value at the indices.

    This is the op TensorArrayScatterV3.
    Inputs: handle: resource; indices: int32; value: T; flow_in: float
    Outputs: flow_out: float
    Attrs: T: type
    """
    return _run("TensorArrayScatterV3", (handle, indices, value, flow_in), (), name)


def tensor_array_size_v3(
    handle: TensorLike,
    flow_in: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the items of an array.

    This is the op TensorArraySizeV3.
    Inputs: handle: resource; flow_in: float
    Outputs: size: int32
    """
    return _run("TensorArraySizeV3", (handle, flow_in), (), name)


def tensor_array_split_v3(
    handle: TensorLike,
    value: TensorLike,
    lengths: TensorLike,
    flow_in: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Writes pieces of value, of these lengths, as all the items.

    This is the op TensorArraySplitV3.
    Inputs: handle: resource; value: T; lengths: int64; flow_in: float
    Outputs: flow_out: float
    Attrs: T: type
    """
    return _run("TensorArraySplitV3", (handle, value, lengths, flow_in), (), name)


def tensor_array_v3(
    size: TensorLike,
    *,
    dtype: DTypeLike,
    element_shape: ShapeLike | None = None,
    dynamic_size: bool = False,
    clear_after_read: bool = True,
    identical_element_shapes: bool = False,
    tensor_array_name: str = '',
    name: str | None = None,
) -> Any:
    """Makes an array of tensors, each of which is written once.

    This is the op TensorArrayV3.
    Inputs: size: int32
    Outputs: handle: resource; flow: float
    Attrs: dtype: type; element_shape: shape = { unknown_rank: true }; dynamic_size: bool = false;
        clear_after_read: bool = true; identical_element_shapes: bool = false; tensor_array_name:
        string = ''
    """
    return _run("TensorArrayV3", (size,), (dtype, element_shape, dynamic_size, clear_after_read, identical_element_shapes, tensor_array_name), name)


def tensor_array_write_v3(
    handle: TensorLike,
    index: TensorLike,
    value: TensorLike,
    flow_in: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Writes one item of an array.

    This is the op TensorArrayWriteV3.
    Inputs: handle: resource; index: int32; value: T; flow_in: float
    Outputs: flow_out: float
    Attrs: T: type
    """
    return _run("TensorArrayWriteV3", (handle, index, value, flow_in), (), name)


def tensor_list_concat(
    input_handle: TensorLike,
    *,
    element_dtype: DTypeLike,
    element_shape: ShapeLike | None = None,
    name: str | None = None,
) -> Any:
    """Joins the items along their first axis, and gives their lengths.

    This is the op TensorListConcat.
    Inputs: input_handle: variant
    Outputs: tensor: element_dtype; lengths: int64
    Attrs: element_dtype: type; element_shape: shape = { unknown_rank: true }
    """
    return _run("TensorListConcat", (input_handle,), (element_dtype, element_shape), name)


def tensor_list_concat_v2(
    input_handle: TensorLike,
    element_shape: TensorLike,
    leading_dims: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Any:
    """Joins the items along their first axis. Unset ones take leading_dims.

    This is the op TensorListConcatV2.
    Inputs: input_handle: variant; element_shape: shape_type; leading_dims: int64
    Outputs: tensor: element_dtype; lengths: int64
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListConcatV2", (input_handle, element_shape, leading_dims), (element_dtype,), name)


def tensor_list_element_shape(
    input_handle: TensorLike,
    *,
    shape_type: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives the shape declared for a list's items, with -1 for what is unknown.

    This is the op TensorListElementShape.
    Inputs: input_handle: variant
    Outputs: element_shape: shape_type
    Attrs: shape_type: {int32, int64}
    """
    return _run("TensorListElementShape", (input_handle,), (shape_type,), name)


def tensor_list_from_tensor(
    tensor: TensorLike,
    element_shape: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a list of the rows of a tensor.

    This is the op TensorListFromTensor.
    Inputs: tensor: element_dtype; element_shape: shape_type
    Outputs: output_handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListFromTensor", (tensor, element_shape), (), name)


def tensor_list_gather(
    input_handle: TensorLike,
    indices: TensorLike,
    element_shape: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Stacks the items at the indices.

    This is the op TensorListGather.
    Inputs: input_handle: variant; indices: int32; element_shape: int32
    Outputs: values: element_dtype
    Attrs: element_dtype: type
    """
    return _run("TensorListGather", (input_handle, indices, element_shape), (element_dtype,), name)


def tensor_list_get_item(
    input_handle: TensorLike,
    index: TensorLike,
    element_shape: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Gives one item of a list.

    This is the op TensorListGetItem.
    Inputs: input_handle: variant; index: int32; element_shape: Tshape
    Outputs: item: element_dtype
    Attrs: element_dtype: type; Tshape: {int32, int64} = DT_INT32
    """
    return _run("TensorListGetItem", (input_handle, index, element_shape), (element_dtype,), name)


def tensor_list_guard_fill(
    input_handle: TensorLike,
    replaced: TensorLike,
    *,
    dynamic_size: bool = False,
    clear_after_read: bool = True,
    name: str | None = None,
) -> Tensor:
    """Passes a list on, unless the one that it replaces is written or too short.

    This is the op TensorListGuardFill.
    Inputs: input_handle: variant; replaced: variant
    Outputs: output_handle: variant
    Attrs: dynamic_size: bool = false; clear_after_read: bool = true
    """
    return _run("TensorListGuardFill", (input_handle, replaced), (dynamic_size, clear_after_read), name)


def tensor_list_guard_read(
    input_handle: TensorLike,
    indices: TensorLike,
    *,
    clear: bool = True,
    name: str | None = None,
) -> Tensor:
    """Passes a list on, unless a read has cleared one of the indices.

    This is the op TensorListGuardRead.
    Inputs: input_handle: variant; indices: int32
    Outputs: output_handle: variant
    Attrs: clear: bool = true
    """
    return _run("TensorListGuardRead", (input_handle, indices), (clear,), name)


def tensor_list_guard_read_all(
    input_handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Passes a list on, unless a read has cleared any of its items.

    This is the op TensorListGuardReadAll.
    Inputs: input_handle: variant
    Outputs: output_handle: variant
    """
    return _run("TensorListGuardReadAll", (input_handle,), (), name)


def tensor_list_guard_write(
    input_handle: TensorLike,
    indices: TensorLike,
    *,
    dynamic_size: bool = False,
    clear_after_read: bool = True,
    name: str | None = None,
) -> Tensor:
    """Passes a list on, unless one of the indices has been written.

    This is the op TensorListGuardWrite.
    Inputs: input_handle: variant; indices: int32
    Outputs: output_handle: variant
    Attrs: dynamic_size: bool = false; clear_after_read: bool = true
    """
    return _run("TensorListGuardWrite", (input_handle, indices), (dynamic_size, clear_after_read), name)


def tensor_list_length(
    input_handle: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Counts the items of a list.

    This is the op TensorListLength.
    Inputs: input_handle: variant
    Outputs: length: int32
    """
    return _run("TensorListLength", (input_handle,), (), name)


def tensor_list_pop_back(
    input_handle: TensorLike,
    element_shape: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Any:
    """Gives the list without its last item, and that item.

    This is the op TensorListPopBack.
    Inputs: input_handle: variant; element_shape: int32
    Outputs: output_handle: variant; tensor: element_dtype
    Attrs: element_dtype: type
    """
    return _run("TensorListPopBack", (input_handle, element_shape), (element_dtype,), name)


def tensor_list_push_back(
    input_handle: TensorLike,
    tensor: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the list with one more item at its end.

    This is the op TensorListPushBack.
    Inputs: input_handle: variant; tensor: element_dtype
    Outputs: output_handle: variant
    Attrs: element_dtype: type
    """
    return _run("TensorListPushBack", (input_handle, tensor), (), name)


def tensor_list_reserve(
    element_shape: TensorLike,
    num_elements: TensorLike,
    *,
    element_dtype: DTypeLike,
    name: str | None = None,
) -> Tensor:
    """Makes a list of unset items, which read as zeros.

    This is the op TensorListReserve.
    Inputs: element_shape: shape_type; num_elements: int32
    Outputs: handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListReserve", (element_shape, num_elements), (element_dtype,), name)


def tensor_list_resize(
    input_handle: TensorLike,
    size: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the list cut short, or extended with unset items.

    This is the op TensorListResize.
    Inputs: input_handle: variant; size: int32
    Outputs: output_handle: variant
    """
    return _run("TensorListResize", (input_handle, size), (), name)


def tensor_list_scatter(
    tensor: TensorLike,
    indices: TensorLike,
    element_shape: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a list that has the rows of a tensor at the indices.

    This is the op TensorListScatter.
    Inputs: tensor: element_dtype; indices: int32; element_shape: shape_type
    Outputs: output_handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListScatter", (tensor, indices, element_shape), (), name)


def tensor_list_scatter_into_existing_list(
    input_handle: TensorLike,
    tensor: TensorLike,
    indices: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the list with the rows of a tensor at the indices.

    This is the op TensorListScatterIntoExistingList.
    Inputs: input_handle: variant; tensor: element_dtype; indices: int32
    Outputs: output_handle: variant
    Attrs: element_dtype: type
    """
    return _run("TensorListScatterIntoExistingList", (input_handle, tensor, indices), (), name)


def tensor_list_scatter_v2(
    tensor: TensorLike,
    indices: TensorLike,
    element_shape: TensorLike,
    num_elements: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a list of at least num_elements that has the rows at the indices.

    This is the op TensorListScatterV2.
    Inputs: tensor: element_dtype; indices: int32; element_shape: shape_type; num_elements: int32
    Outputs: output_handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListScatterV2", (tensor, indices, element_shape, num_elements), (), name)


def tensor_list_set_item(
    input_handle: TensorLike,
    index: TensorLike,
    item: TensorLike,
    *,
    resize_if_index_out_of_bounds: bool = False,
    name: str | None = None,
) -> Tensor:
    """Gives the list with one item replaced.

    This is the op TensorListSetItem.
    Inputs: input_handle: variant; index: int32; item: element_dtype
    Outputs: output_handle: variant
    Attrs: element_dtype: type; resize_if_index_out_of_bounds: bool = false
    """
    return _run("TensorListSetItem", (input_handle, index, item), (resize_if_index_out_of_bounds,), name)


def tensor_list_split(
    tensor: TensorLike,
    element_shape: TensorLike,
    lengths: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes a list by cutting a tensor into pieces of these lengths.

    This is the op TensorListSplit.
    Inputs: tensor: element_dtype; element_shape: shape_type; lengths: int64
    Outputs: output_handle: variant
    Attrs: element_dtype: type; shape_type: {int32, int64}
    """
    return _run("TensorListSplit", (tensor, element_shape, lengths), (), name)


def tensor_list_stack(
    input_handle: TensorLike,
    element_shape: TensorLike,
    *,
    element_dtype: DTypeLike,
    num_elements: int = -1,
    name: str | None = None,
) -> Tensor:
    """Stacks the items of a list.

    This is the op TensorListStack.
    Inputs: input_handle: variant; element_shape: int32
    Outputs: tensor: element_dtype
    Attrs: element_dtype: type; num_elements: int = -1
    """
    return _run("TensorListStack", (input_handle, element_shape), (element_dtype, num_elements), name)


def tensor_scatter_add(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Adds to parts of a tensor's copy. Repeated indices accumulate.

    This is the op TensorScatterAdd.
    Inputs: tensor: T; indices: Tindices; updates: T
    Outputs: output: T
    Attrs: T: type; Tindices: {int32, int64}; bad_indices_policy: string = ''
    """
    return _run("TensorScatterAdd", (tensor, indices, updates), (bad_indices_policy,), name)


def tensor_scatter_max(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Raises parts of a tensor's copy to the updates that are greater.

    This is the op TensorScatterMax.
    Inputs: tensor: T; indices: Tindices; updates: T
    Outputs: output: T
    Attrs: T: type; Tindices: {int32, int64}; bad_indices_policy: string = ''
    """
    return _run("TensorScatterMax", (tensor, indices, updates), (bad_indices_policy,), name)


def tensor_scatter_min(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Lowers parts of a tensor's copy to the updates that are less.

    This is the op TensorScatterMin.
    Inputs: tensor: T; indices: Tindices; updates: T
    Outputs: output: T
    Attrs: T: type; Tindices: {int32, int64}; bad_indices_policy: string = ''
    """
    return _run("TensorScatterMin", (tensor, indices, updates), (bad_indices_policy,), name)


def tensor_scatter_sub(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Subtracts from parts of a tensor's copy. Repeated indices accumulate.

    This is the op TensorScatterSub.
    Inputs: tensor: T; indices: Tindices; updates: T
    Outputs: output: T
    Attrs: T: type; Tindices: {int32, int64}; bad_indices_policy: string = ''
    """
    return _run("TensorScatterSub", (tensor, indices, updates), (bad_indices_policy,), name)


def tensor_scatter_update(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    *,
    bad_indices_policy: str = '',
    name: str | None = None,
) -> Tensor:
    """Replaces parts of a tensor's copy. Among repeated indices, the last wins.

    This is the op TensorScatterUpdate.
    Inputs: tensor: T; indices: Tindices; updates: T
    Outputs: output: T
    Attrs: T: type; Tindices: {int16, int32, int64, uint16}; bad_indices_policy: string = ''
    """
    return _run("TensorScatterUpdate", (tensor, indices, updates), (bad_indices_policy,), name)


def tensor_strided_slice_update(
    input: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike,
    value: TensorLike,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    """Replaces a slice of a tensor's copy with a value, which is broadcast.

    This is the op TensorStridedSliceUpdate.
    Inputs: input: T; begin: Index; end: Index; strides: Index; value: T
    Outputs: output: T
    Attrs: T: type; Index: {int32, int64}; begin_mask: int = 0; end_mask: int = 0; ellipsis_mask:
        int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0
    """
    return _run("TensorStridedSliceUpdate", (input, begin, end, strides, value), (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), name)


def tile(
    input: TensorLike,
    multiples: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Repeats a tensor a number of times along each axis.

    This is the op Tile.
    Inputs: input: T; multiples: Tmultiples
    Outputs: output: T
    Attrs: T: type; Tmultiples: {int32, int64} = DT_INT32
    """
    return _run("Tile", (input, multiples), (), name)


def timestamp(
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the seconds since the start of 1970, in UTC.

    This is the op Timestamp.
    Outputs: ts: double
    """
    return _run("Timestamp", (), (), name)


def top_k(
    input: TensorLike,
    *,
    k: int,
    sorted: bool = True,
    name: str | None = None,
) -> Any:
    """Finds the k largest elements along the last axis, and their indices.

    This is the op TopK.
    Inputs: input: T
    Outputs: values: T; indices: int32
    Attrs: k: int >= 0; sorted: bool = true; T: realnumbertype
    """
    return _run("TopK", (input,), (k, sorted), name)


def top_kv2(
    input: TensorLike,
    k: TensorLike,
    *,
    sorted: bool = True,
    index_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Gives the k greatest elements along the last axis, in order, and their places.

    This is the op TopKV2.
    Inputs: input: T; k: Tk
    Outputs: values: T; indices: index_type
    Attrs: sorted: bool = true; T: numbertype; Tk: {int16, int32, int64} = DT_INT32; index_type:
        {int16, int32, int64} = DT_INT32
    """
    return _run("TopKV2", (input, k), (sorted, index_type), name)


def transpose(
    x: TensorLike,
    perm: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Permutes axes: axis i of the result is axis perm[i] of x.

    This is the op Transpose.
    Inputs: x: T; perm: Tperm
    Outputs: y: T
    Attrs: T: type; Tperm: {int32, int64} = DT_INT32
    """
    return _run("Transpose", (x, perm), (), name)


def truncate_div(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Divides x by y and rounds toward zero.

    This is the op TruncateDiv.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: numbertype
    """
    return _run("TruncateDiv", (x, y), (), name)


def truncate_mod(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the remainder of TruncateDiv, which has the sign of x.

    This is the op TruncateMod.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {int32, int64, bfloat16, half, float, double}
    """
    return _run("TruncateMod", (x, y), (), name)


def truncated_normal(
    shape: TensorLike,
    *,
    dtype: DTypeLike,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Tensor:
    """Draws standard normal numbers, and draws again those that are outside [-2, 2].

    This is the op TruncatedNormal.
    Inputs: shape: T
    Outputs: output: dtype
    Attrs: seed: int = 0; seed2: int = 0; dtype: {half, bfloat16, float, double}; T: {int32, int64}
    """
    return _run("TruncatedNormal", (shape,), (seed, seed2, dtype), name)


def uniform_candidate_sampler(
    true_classes: TensorLike,
    *,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """Draws classes evenly, and says how often each class is expected.

    This is the op UniformCandidateSampler.
    Inputs: true_classes: int64
    Outputs: sampled_candidates: int64; true_expected_count: float; sampled_expected_count: float
    Attrs: num_true: int >= 1; num_sampled: int >= 1; unique: bool; range_max: int >= 1; seed: int =
        0; seed2: int = 0
    """
    return _run("UniformCandidateSampler", (true_classes,), (num_true, num_sampled, unique, range_max, seed, seed2), name)


def unique(
    x: TensorLike,
    *,
    out_idx: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Gives a vector's distinct elements as they first come, and each one's number.

    This is the op Unique.
    Inputs: x: T
    Outputs: y: T; idx: out_idx
    Attrs: T: type; out_idx: {int32, int64} = DT_INT32
    """
    return _run("Unique", (x,), (out_idx,), name)


def unique_v2(
    x: TensorLike,
    axis: TensorLike,
    *,
    out_idx: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Is Unique for the slices along an axis.

    This is the op UniqueV2.
    Inputs: x: T; axis: Taxis
    Outputs: y: T; idx: out_idx
    Attrs: T: type; Taxis: {int32, int64} = DT_INT64; out_idx: {int32, int64} = DT_INT32
    """
    return _run("UniqueV2", (x, axis), (out_idx,), name)


def unique_with_counts(
    x: TensorLike,
    *,
    out_idx: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Gives what Unique does, and how often each distinct element comes.

    This is the op UniqueWithCounts.
    Inputs: x: T
    Outputs: y: T; idx: out_idx; count: out_idx
    Attrs: T: type; out_idx: {int32, int64} = DT_INT32
    """
    return _run("UniqueWithCounts", (x,), (out_idx,), name)


def unique_with_counts_v2(
    x: TensorLike,
    axis: TensorLike,
    *,
    out_idx: DTypeLike = 'int32',
    name: str | None = None,
) -> Any:
    """Is UniqueWithCounts for the slices along an axis.

    This is the op UniqueWithCountsV2.
    Inputs: x: T; axis: Taxis
    Outputs: y: T; idx: out_idx; count: out_idx
    Attrs: T: type; Taxis: {int32, int64} = DT_INT64; out_idx: {int32, int64} = DT_INT32
    """
    return _run("UniqueWithCountsV2", (x, axis), (out_idx,), name)


def unpack(
    value: TensorLike,
    *,
    num: int,
    axis: int = 0,
    name: str | None = None,
) -> list[Tensor]:
    """Gives each slice along an axis, without that axis.

    This is the op Unpack.
    Inputs: value: T
    Outputs: output: num * T
    Attrs: num: int >= 0; T: type; axis: int = 0
    """
    return _run("Unpack", (value,), (num, axis), name)


def unsorted_segment_max(
    data: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives each segment's maximum, which is at least the lowest finite value.

    This is the op UnsortedSegmentMax.
    Inputs: data: T; segment_ids: Tindices; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}; Tnumsegments: {int32, int64} = DT_INT32
    """
    return _run("UnsortedSegmentMax", (data, segment_ids, num_segments), (), name)


def unsorted_segment_min(
    data: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives each segment's minimum, which is at most the highest finite value.

    This is the op UnsortedSegmentMin.
    Inputs: data: T; segment_ids: Tindices; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}; Tnumsegments: {int32, int64} = DT_INT32
    """
    return _run("UnsortedSegmentMin", (data, segment_ids, num_segments), (), name)


def unsorted_segment_prod(
    data: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Multiplies the rows of data in each segment. A negative id drops its row.

    This is the op UnsortedSegmentProd.
    Inputs: data: T; segment_ids: Tindices; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int32, int64}; Tnumsegments: {int32, int64} = DT_INT32
    """
    return _run("UnsortedSegmentProd", (data, segment_ids, num_segments), (), name)


def unsorted_segment_sum(
    data: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Adds up the rows of data in each segment. A negative id drops its row.

    This is the op UnsortedSegmentSum.
    Inputs: data: T; segment_ids: Tindices; num_segments: Tnumsegments
    Outputs: output: T
    Attrs: T: numbertype; Tindices: {int16, int32, int64}; Tnumsegments: {int32, int64} = DT_INT32
    """
    return _run("UnsortedSegmentSum", (data, segment_ids, num_segments), (), name)


def upper_bound(
    sorted_inputs: TensorLike,
    values: TensorLike,
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Gives the last place in its sorted row where each value could be inserted.

    This is the op UpperBound.
    Inputs: sorted_inputs: T; values: T
    Outputs: output: out_type
    Attrs: T: type; out_type: {int32, int64} = DT_INT32
    """
    return _run("UpperBound", (sorted_inputs, values), (out_type,), name)


def var_handle_op(
    *,
    dtype: DTypeLike,
    shape: ShapeLike,
    container: str = '',
    shared_name: str = '',
    debug_name: str = '',
    allowed_devices: Sequence[str] = (),
    name: str | None = None,
) -> Tensor:
    """Gives a handle to the variable of a shared name, or to a new, unnamed one.

    This is the op VarHandleOp.
    Outputs: resource: resource
    Attrs: container: string = ''; shared_name: string = ''; debug_name: string = ''; dtype: type;
        shape: shape; allowed_devices: list(string) = []
    """
    return _run("VarHandleOp", (), (container, shared_name, debug_name, dtype, shape, allowed_devices), name)


def var_is_initialized_op(
    resource: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Tells whether a variable has a value.

    This is the op VarIsInitializedOp.
    Inputs: resource: resource
    Outputs: is_initialized: bool
    """
    return _run("VarIsInitializedOp", (resource,), (), name)


def variable_guard_shape(
    resource: TensorLike,
    *,
    shape: ShapeLike,
    name: str | None = None,
) -> Any:
    """Fails if a variable has left the shape that a gradient was built for.

    This is the op VariableGuardShape.
    Inputs: resource: resource
    Attrs: shape: shape
    """
    return _run("VariableGuardShape", (resource,), (shape,), name)


def variable_shape(
    input: TensorLike,
    *,
    out_type: DTypeLike = 'int32',
    name: str | None = None,
) -> Tensor:
    """Gives the shape of a variable's value.

    This is the op VariableShape.
    Inputs: input: resource
    Outputs: output: out_type
    Attrs: out_type: {int32, int64} = DT_INT32
    """
    return _run("VariableShape", (input,), (out_type,), name)


def where(
    condition: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives the coordinates of the elements that are true or nonzero, one to a row.

    This is the op Where.
    Inputs: input: T
    Outputs: index: int64
    Attrs: T: {numbertype, bool} = DT_BOOL
    """
    return _run("Where", (condition,), (), name)


def while_(
    input: Sequence[TensorLike],
    *,
    cond: Any,
    body: Any,
    output_shapes: Sequence[ShapeLike] = (),
    parallel_iterations: int = 10,
    name: str | None = None,
) -> list[Tensor]:
    """Passes the values through body for as long as cond holds of them.

    This is the op While.
    Inputs: input: T
    Outputs: output: T
    Attrs: T: list(type) >= 0; cond: func; body: func; output_shapes: list(shape) = [];
        parallel_iterations: int = 10
    """
    return _run("While", (input,), (cond, body, output_shapes, parallel_iterations), name)


def xdivy(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives x / y, and 0 where x is 0.

    This is the op Xdivy.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Xdivy", (x, y), (), name)


def xlog1py(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives x * log1p(y), and 0 where x is 0.

    This is the op Xlog1py.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Xlog1py", (x, y), (), name)


def xlogy(
    x: TensorLike,
    y: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives x * log(y), and 0 where x is 0.

    This is the op Xlogy.
    Inputs: x: T; y: T
    Outputs: z: T
    Attrs: T: {half, bfloat16, float, double}
    """
    return _run("Xlogy", (x, y), (), name)


def zeros_like(
    x: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Makes zeros of the shape and dtype of x.

    This is the op ZerosLike.
    Inputs: x: T
    Outputs: y: T
    Attrs: T: type
    """
    return _run("ZerosLike", (x,), (), name)


def zeta(
    x: TensorLike,
    q: TensorLike,
    *,
    name: str | None = None,
) -> Tensor:
    """Gives Hurwitz's zeta function: the sum of (q + n) ^ -x for n from 0 up.

    This is the op Zeta.
    Inputs: x: T; q: T
    Outputs: z: T
    Attrs: T: {float, double}
    """
    return _run("Zeta", (x, q), (), name)
