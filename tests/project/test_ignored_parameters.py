"""An argument that would change a result is honoured or refused. These are the ones that cannot."""

import ast
from pathlib import Path

import rawops

ROOT = Path(rawops.__file__).parents[1]  # The checkout, or where the wheel was installed.
# The backend for Keras lies beside them in the wheel, and under `bindings` in the checkout.
PACKAGES = [ROOT / name for name in ("highlevel", "rawops", "keras_rawops", "bindings/keras")]

# For each reason, the parameters that it excuses, and the functions that take each.
HARMLESS = {
    "there is one device, the CPU": {
        "caching_device": "Variable",
        "colocate_gradients_with_ops": "compute_gradients gradients minimize",
        "colocate_with_first_write_call": "PlainArray",
        "ignore_existing": "colocate_with",
        "op": "colocate_with",
        "skip_gradients_aggregation": "apply_gradients",
        "swap_memory": "foldl foldr map_fn scan set_loop_options while_loop",
        "use_cudnn_on_gpu": "conv1d conv2d conv2d_backprop_filter conv2d_backprop_input",
    },
    "ops run one after another, which meets any limit on how many run at once": {
        "gate_gradients": "gradients",
        "parallel_iterations": """batch_jacobian foldl foldr jacobian map_fn scan set_loop_options
            while_loop""",
        "restore_sequentially": "Saver",
    },
    "it picks among ways to compute the same values": {
        "a_is_sparse": "matmul matvec",
        "b_is_sparse": "matmul matvec",
        "grad_a": "matmul",
        "grad_b": "matmul",
        "aggregation_method": "compute_gradients gradients minimize",
        "allow_fast_lookup": "embedding_lookup_sparse safe_embedding_lookup_sparse",
        "experimental_attributes": "function",
        "experimental_autograph_options": "function",
        "experimental_implements": "function",
        "experimental_optional_features": "to_code to_graph",
        "experimental_use_pfor": "batch_jacobian jacobian",
        "optimize": "einsum ones_like zeros_like",
        "sharded": "Saver",
    },
    "we always do the stricter thing": {
        "deterministic": "SerializeToString",
        "stable": "argsort",
        "use_locking": "Optimizer assign assign_add assign_sub batch_scatter_update scatter",
        "use_resource": "Variable",
        "validate_args": "matrix_rank pinv",
        "validate_indices": "embedding_lookup gather",
    },
    "TensorFlow's results do not depend on it either": {
        "arg_types": "to_code to_graph",
        "arg_values": "to_code to_graph",
        "indentation": "to_code",
        "recursive": "to_code",
        "exclusive_resource_access": "execute",
        "expected_shape": "Variable",
        "experimental_follow_type_hints": "function",
        "shift": "moments",
        "unconnected_gradients": "batch_jacobian",
    },
    "there is no GPU, and no other machine to wait for": {
        "cuda_only": "is_gpu_available",
        "enable": "set_memory_growth",
        "max_wait_secs": "MonitoredTrainingSession",
        "min_cuda_compute_capability": "is_gpu_available",
        "use_gpu": "cached_session session test_session",
    },
    "a dataset makes its elements in order, and calls Python every time": {
        "buffer_size": "_FileDataset",
        "deterministic": "batch interleave map",
        "num_parallel_calls": "batch interleave map",
        "stateful": "numpy_function py_func",
        "synchronous": "map",
        "use_unbounded_threadpool": "map",
    },
    "it is a label for TensorFlow's profiler": {
        "name": """_FileDataset batch cache concatenate create_file_writer enumerate filter flat_map
            from_generator from_tensor_slices from_tensors get_single_element interleave list_files
            map padded_batch prefetch range reduce repeat shard shuffle skip take take_while unbatch
            window zip""",
    },
    "each event is written at once, and no model can hold a writer": {
        "experimental_trackable": "create_file_writer",
        "flush_millis": "create_file_writer",
        "flush_secs": "FileWriter",
        "max_queue": "FileWriter create_file_writer",
        "writer": "flush",
    },
    "every hook is given it, and some have no use for it": {
        "coord": "after_create_session",
        "run_context": "after_run before_run",
        "session": "after_create_session",
    },
    "Keras passes it to every backend, and another argument or the one device settles it": {
        "assume_unique": "isin",
        "input_length": "rnn",
        "is_stable": "top_k",
        "regularization_losses": "compiled_loss",
        "sorted": "reduce",
        "synchronized": "moments",
    },
    "a real number is its own conjugate": {"conjugate": "matrix_transpose transpose"},
    "a partitioned variable is initialized whole": {"support_partition": "Constant"},
    "it names a node, and none is made": {
        "filename": "Saver",
        "name": """assert_integer assert_scalar assert_type assign scatter_add scatter_sub
            scatter_update sparse_read stack write""",
        "tensor_array_name": "PlainArray",
    },
    "it changes what an exported graph says, but not what it does": {
        "clear_devices": "add_meta_graph add_meta_graph_and_variables export_meta_graph "
        "import_meta_graph load",
        "clear_extraneous_savers": "export_meta_graph",
        "save_debug_info": "export_meta_graph save",
        "strip_default_attrs": "add_meta_graph add_meta_graph_and_variables export_meta_graph save",
    },
}


def is_stub(function):
    last = function.body[-1]
    is_blank = isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant)
    return is_blank or (isinstance(last, ast.Raise) and len(function.body) <= 2)


def unread_parameters(function):
    arguments = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    names = [
        node for part in function.body for node in ast.walk(part) if isinstance(node, ast.Name)
    ]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)} | {"self", "cls"}
    return [name for name in arguments if name not in read and not name.startswith("_")]


def ignored_in(node, owner=None):
    """Pairs of a parameter and a function. A constructor goes by the name of its class."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef) and not is_stub(child):
            name = owner if child.name in ("__init__", "__call__") else child.name
            if not name.startswith("_") or name != child.name:
                yield from ((parameter, name) for parameter in unread_parameters(child))
        yield from ignored_in(child, child.name if isinstance(child, ast.ClassDef) else owner)


def test_only_harmless_parameters_are_ignored():
    sources = [path for folder in PACKAGES for path in folder.rglob("*.py")]
    found = {pair for path in sources for pair in ignored_in(ast.parse(path.read_text()))}
    listed = {
        (parameter, function)
        for excused in HARMLESS.values()
        for parameter, functions in excused.items()
        for function in functions.split()
    }

    assert sorted(found - listed) == [], "honour or refuse these, or say why they are harmless"
    assert sorted(listed - found) == [], "these are no longer ignored"


def test_an_ignored_parameter_is_found():
    code = "class C:\n def __init__(self, a, b, *, c=1, _d=2):\n  del c\n  self.a = a"
    assert list(ignored_in(ast.parse(code))) == [("b", "C"), ("c", "C")]
