"""Every name that the project promises is there."""

import functools
import importlib

import pytest

import highlevel
import rawops


def names(text, prefix=""):
    return [prefix + name for name in text.split()]


def family(prefix, endings, suffix=""):
    return [f"{prefix}{ending}{suffix}" for ending in endings.split()]


DTYPES = names("""bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32
    float64 resource variant string""")

ERRORS = family(
    "errors.",
    """Op Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists PermissionDenied
    Unauthenticated ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented Internal
    Unavailable DataLoss""",
    "Error",
)

TYPES = names("""Tensor TensorShape TensorSpec DType as_dtype IndexedSlices newaxis is_tensor
    Variable nest.flatten nest.map_structure nest.pack_sequence_as""")

MAKING = names("""constant convert_to_tensor cast zeros ones zeros_like ones_like fill range
    linspace eye one_hot sequence_mask identity make_tensor_proto make_ndarray""")

SHAPES = names("""shape size rank reshape transpose squeeze expand_dims broadcast_to ensure_shape
    concat stack unstack split tile pad reverse roll""")

INDEXING = names("""slice strided_slice gather gather_nd scatter_nd tensor_scatter_nd_update
    tensor_scatter_nd_add tensor_scatter_nd_sub where boolean_mask dynamic_partition dynamic_stitch
    nn.embedding_lookup""")

# These are both at the top and in `math`.
MATH = names("""add add_n subtract multiply divide truediv pow negative abs sign square sqrt exp
    sin cos tanh sigmoid floor round maximum minimum equal not_equal less less_equal greater
    greater_equal logical_and logical_or logical_not reduce_sum reduce_mean reduce_prod reduce_max
    reduce_min reduce_all reduce_any reduce_logsumexp argmax argmin cumsum""")

MATH_ALONE = names(
    """floordiv floormod rsqrt reciprocal expm1 log log1p erf ceil squared_difference divide_no_nan
    logical_xor is_nan is_inf is_finite reduce_std reduce_variance count_nonzero
    unsorted_segment_sum unsorted_segment_max unsorted_segment_min unsorted_segment_mean bincount
    top_k in_top_k softmax log_softmax softplus log_sigmoid l2_normalize""",
    "math.",
)

OTHER_NUMERICS = names("""clip_by_value norm histogram_fixed_width sort argsort searchsorted unique
    unique_with_counts matmul tensordot einsum linalg.matmul linalg.matvec linalg.norm""")

RANDOM = names("set_seed uniform normal truncated_normal shuffle", "random.")

INITIALIZERS = family(
    "",
    "zeros ones constant random_uniform random_normal",
    "_initializer",
) + names(
    "zeros ones constant random_uniform random_normal truncated_normal glorot_uniform",
    "initializers.",
)

GRAPHS = names("""Graph Operation control_dependencies group no_op name_scope device
    executing_eagerly Graph.as_graph_def import_graph_def io.write_graph""")

CONTROL = names("cond while_loop map_fn scan TensorArray function CriticalSection") + family(
    "debugging.assert_",
    """equal none_equal less less_equal greater greater_equal near positive negative non_negative
    non_positive all_finite rank rank_at_least type""",
)

GRADIENTS = names("""GradientTape GradientTape.jacobian gradients stop_gradient custom_gradient
    UnconnectedGradients RegisterGradient clip_by_norm clip_by_global_norm linalg.global_norm""")

NEURAL = names(
    """relu relu6 leaky_relu elu selu gelu silu softplus softsign sigmoid tanh softmax log_softmax
    bias_add xw_plus_b dropout l2_loss l2_normalize moments batch_normalization top_k in_top_k
    sigmoid_cross_entropy_with_logits softmax_cross_entropy_with_logits
    sparse_softmax_cross_entropy_with_logits""",
    "nn.",
)

TRAINING = names("Module train.ExponentialMovingAverage")

FILES = names("""train.Checkpoint train.CheckpointManager train.latest_checkpoint
    train.list_variables train.load_variable load_op_library""")

EVERYWHERE = [
    *(DTYPES + ERRORS + TYPES + MAKING + SHAPES + INDEXING + OTHER_NUMERICS),
    *(MATH + [f"math.{name}" for name in MATH] + MATH_ALONE + RANDOM + INITIALIZERS),
    *(GRAPHS + CONTROL + GRADIENTS + NEURAL + TRAINING + FILES),
]

OPTIMIZERS = names("SGD Adagrad RMSprop Adam", "optimizers.")

SESSIONS = names("""Session InteractiveSession ConfigProto placeholder placeholder_with_default
    get_default_graph reset_default_graph GraphKeys add_to_collection get_collection
    get_collection_ref""")

VERSION_1 = [
    *names("""assign assign_add assign_sub get_variable variable_scope AUTO_REUSE make_template
        global_variables local_variables trainable_variables variables_initializer
        global_variables_initializer local_variables_initializer is_variable_initialized
        global_norm nn.softmax_cross_entropy_with_logits_v2 metrics.mean metrics.accuracy"""),
    *family("scatter_", "update add sub mul div min max nd_update nd_add nd_sub"),
    *family("train.", "GradientDescent Momentum Adagrad RMSProp Adam", "Optimizer"),
    *family("train.", "get get_or_create create", "_global_step"),
    *names("Saver global_step exponential_decay piecewise_constant", "train."),
    *names(
        """mean_squared_error huber_loss softmax_cross_entropy sparse_softmax_cross_entropy add_loss
        get_total_loss""",
        "losses.",
    ),
]

MODELS = names("save load Asset contains_saved_model", "saved_model.")
OLD_MODELS = names(
    """loader.load Builder builder.SavedModelBuilder simple_save build_tensor_info
    build_signature_def predict_signature_def tag_constants.SERVING
    signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY""",
    "saved_model.",
) + names("""train.export_meta_graph train.import_meta_graph wrap_function
    graph_util.convert_variables_to_constants""")

SURFACE = {
    "highlevel": EVERYWHERE
    + OPTIMIZERS
    + SESSIONS
    + MODELS
    + names("save load train.Saver ExecutionContext"),
    "highlevel.compat.v2": EVERYWHERE + OPTIMIZERS + MODELS,
    "highlevel.compat.v1": EVERYWHERE + SESSIONS + VERSION_1 + MODELS + OLD_MODELS,
}

RAW_OPS = [
    *names("""VarHandleOp ReadVariableOp AssignVariableOp VarIsInitializedOp VariableShape
        DestroyResourceOp ResourceCountUpTo ResourceGather ResourceGatherNd"""),
    "ResourceStridedSlice",
    *family("Assign", "Add Sub Mul Div", "VariableOp"),
    *family("ResourceScatter", "Update Add Sub Mul Div Min Max"),
    *family("ResourceScatterNd", "Update Add Sub Min Max"),
    *family("ResourceStridedSlice", "Assign Add Sub"),
    *family("ResourceApply", "GradientDescent Adam"),
    *family("ResourceApply", "Momentum KerasMomentum Adagrad AdagradV2 RMSProp"),
    *family("ResourceSparseApply", "Momentum KerasMomentum Adagrad AdagradV2 RMSProp"),
    "TensorArrayV3",
    *family("TensorArray", "Read Write Gather Scatter Concat Split Size Grad Close", "V3"),
    "EmptyTensorList",
    *family(
        "TensorList",
        """Reserve FromTensor Stack GetItem SetItem PushBack PopBack Length ElementShape Gather
        ScatterIntoExistingList ConcatV2 Split Resize""",
    ),
    *names("""Const Placeholder PlaceholderWithDefault Identity IdentityN NoOp Assert If StatelessIf
        While StatelessWhile PartitionedCall StatefulPartitionedCall"""),
    *family("Optional", "FromValue GetValue None"),
]


def exists(root, path):
    try:
        functools.reduce(getattr, path.split("."), root)
    except AttributeError:
        return False
    return True


@pytest.mark.parametrize("module", SURFACE)
def test_every_name_exists(module):
    root = importlib.import_module(module)
    assert [name for name in SURFACE[module] if not exists(root, name)] == []


def test_every_raw_op_is_registered():
    assert sorted(set(RAW_OPS) - set(rawops.list_ops())) == []


@pytest.mark.parametrize("module", SURFACE)
def test_every_registered_op_is_in_raw_ops(module):
    root = importlib.import_module(module)
    assert [op for op in rawops.list_ops() if not exists(root, f"raw_ops.{op}")] == []


@pytest.mark.parametrize(
    "name, feature",
    [("complex64", "complex numbers"), ("RaggedTensor", "ragged tensors"), ("tpu", "XLA")],
)
@pytest.mark.parametrize("module", SURFACE)
def test_what_is_left_out_is_named(module, name, feature):
    with pytest.raises(AttributeError, match=f"{name} is not supported: .* leaves out {feature}"):
        getattr(importlib.import_module(module), name)


def test_linear_operators_are_named_as_left_out():
    with pytest.raises(AttributeError, match="leaves out linear operators"):
        importlib.import_module("highlevel.linalg").LinearOperatorDiag([1.0])


@pytest.mark.parametrize("name", ["constnat", "nn.rleu", "compat.v1.train.Savre"])
def test_a_misspelt_name_gets_the_usual_error(name):
    with pytest.raises(AttributeError, match=r"^module '[\w.]+' has no attribute '\w+'$"):
        functools.reduce(getattr, name.split("."), highlevel)
