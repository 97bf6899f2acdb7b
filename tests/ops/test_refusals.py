"""A mistake in a call gets an error of the right class, whose message says what was wrong.

Mistakes in the inputs of an op are in the table of cases.
"""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
import highlevel.compat.v2 as tf
import rawops
from rawops.errors import (
    InvalidArgumentError,
    OperatorNotAllowedInGraphError,
    UnimplementedError,
)


def ones(*shape):
    return tf.ones(shape)


def fed(*shape):
    return v1.placeholder(tf.float32, shape)


def entered(*contexts):
    for context in contexts:
        context.__enter__()
        context.__exit__(None, None, None)


def on_tape(use):
    with tf.GradientTape() as tape:
        use(tape)


def gradient(target=lambda y: y, source=None, seeds=None):
    v = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        y = v * v
    tape.gradient(target(y), v if source is None else source, seeds)


def with_variable_in_custom_gradient():
    v = tf.Variable(1.0)
    tf.custom_gradient(lambda x: (x * v, lambda dy: dy))(ones())


def traced(f, *specs):
    return tf.function(f, input_signature=specs)


def loop(body=lambda x: [x], **options):
    return tf.while_loop(lambda x: False, body, [ones(2)], **options)


def importing(**options):
    with tf.Graph().as_default() as graph:
        tf.constant(1, name="x")
    tf.import_graph_def(graph.as_graph_def(), **options)


def built(optimizer):
    optimizer.build([tf.Variable(1.0)])
    return optimizer


STORED = Path(__file__).parents[1] / "files" / "version1.safetensors"
SPEC = tf.TensorSpec([])
SGD, SCHEDULES, DESCENT = (
    tf.optimizers.SGD,
    tf.optimizers.schedules,
    v1.train.GradientDescentOptimizer,
)

FUNCTIONS = [
    (lambda: tf.clip_by_global_norm(ones(2), 1.0), TypeError, "t_list must be a list"),
    (lambda: tf.clip_by_norm(ones(2), ones(2, 2)), ValueError, "clip_norm must broadcast"),
    (lambda: tf.scalar_mul(ones(2), ones(2)), ValueError, "scalar must have rank 0"),
    (lambda: tf.gather_nd(ones(2), [[0]], batch_dims=1), ValueError, "batch_dims must be from"),
    (lambda: tf.strided_slice(ones(2), [0], [1], var=1), TypeError, "var must be a variable"),
    (lambda: tf.boolean_mask(ones(2), [True] * 2, axis=-1), ValueError, "must not be negative"),
    (lambda: tf.nn.embedding_lookup([], [0]), ValueError, "at least one table"),
    (lambda: tf.nn.embedding_lookup([ones(2)] * 2, ones(1)), TypeError, "ids must be integers"),
    (lambda: v1.nn.embedding_lookup([ones(2)] * 2, [0], "x"), ValueError, "partition_strategy"),
    (lambda: tf.nn.dropout(ones(2), ones(2) / 2), ValueError, "rate must be a float32 scalar"),
    (lambda: v1.nn.dropout(ones(2)), ValueError, "rate or keep_prob"),
    (lambda: tf.math.l2_normalize(ones(2), 0, dim=0), ValueError, "give only one"),
    (lambda: tf.nn.sigmoid_cross_entropy_with_logits(None, ones(2)), ValueError, "one is None"),
    (lambda: v1.nn.weighted_cross_entropy_with_logits(1.0, 1.0), ValueError, "pos_weight is"),
    (lambda: tf.matmul(ones(2, 2), ones(2, 2), True, adjoint_a=True), ValueError, "not both"),
    (lambda: tf.tensordot(ones(2, 2), ones(2, 2), [[0, 0], [0, 1]]), ValueError, "different axes"),
    (lambda: tf.norm(ones(2, 2), axis=(0, 0)), ValueError, "two different"),
    (lambda: tf.norm(ones(2, 2), 3, (0, 1)), ValueError, "for matrices, ord must be"),
    (lambda: tf.math.bincount([1], [1.0], binary_output=True), ValueError, "not both"),
    (lambda: tf.math.bincount([[1]], axis=1), ValueError, "axis must be None, 0 or -1"),
    (lambda: tf.math.bincount([1], minlength=3, maxlength=2), ValueError, "2 < 3"),
    (lambda: tf.split(ones(2), tf.constant(2)), ValueError, "a Python integer or a vector"),
    (lambda: v1.expand_dims(ones(2)), ValueError, "needs an axis"),
    (lambda: tf.constant(ones(2), tf.int32), TypeError, "float32, not int32"),
    (lambda: tf.convert_to_tensor(ones(2), tf.int32), ValueError, "int32 is needed"),
    (lambda: tf.convert_to_tensor(tf.IndexedSlices(ones(1), [0])), ValueError, "dense_shape"),
    (lambda: tf.get_static_value(ones(2), partial=True), NotImplementedError, "partial"),
    (lambda: tf.make_tensor_proto(ones(2), tf.int32), TypeError, "float32, not int32"),
    (lambda: tf.make_tensor_proto(1, None, [], True, True), ValueError, "cannot both be true"),
    (lambda: tf.debugging.assert_near(1, 1), TypeError, "takes floats, not int32"),
    (lambda: tf.random.stateless_uniform([1], [1, 2], alg="x"), NotImplementedError, "alg must"),
    (lambda: tf.random_normal_initializer()([1], tf.int32), ValueError, "makes floats"),
    (lambda: tf.nest.flatten({1: 1, "a": 2}), TypeError, "keys must be sortable"),
    (lambda: tf.nest.pack_sequence_as([1], 1), TypeError, "must be a sequence"),
    (lambda: tf.nest.map_structure(1, [1]), TypeError, "func must be callable"),
    (lambda: tf.nest.map_structure(abs), ValueError, "at least one structure"),
    (lambda: tf.device(0), ValueError, "named by a string"),
    (lambda: hl.set_execution_mode("lazy"), ValueError, "EAGER_MODE or GRAPH_MODE"),
    (lambda: v1.enable_eager_execution(config=1), NotImplementedError, "config is not"),
    (lambda: v1.placeholder(tf.float32), RuntimeError, "needs a graph"),
    (lambda: tf.Variable(1.0).handle.numpy(), TypeError, "resource has no NumPy value"),
    (lambda: str(hl.profile().ops), RuntimeError, "once its `with` statement has ended"),
]

RAW_OPS = [
    (lambda: rawops.execute("Neg", ones(1)), TypeError, r"list of inputs \[x\]"),
    (lambda: rawops.execute("Neg", [1.0], colour=1), TypeError, "no attr 'colour'"),
    (lambda: rawops.execute("Neg", [ones(1)], T=tf.int32), InvalidArgumentError, "int32"),
    (lambda: rawops.execute("Ne\0g", [1.0]), ValueError, "NUL"),
    (lambda: rawops.execute(5, [1.0]), TypeError, "must be a string"),
    (lambda: rawops.add_n(1.0), TypeError, "inputs must be a list"),
    (lambda: rawops.dynamic_stitch([[0], [1]], [ones(1)]), InvalidArgumentError, "data must have"),
    (lambda: rawops.squeeze(ones(1), axis="0"), TypeError, "expected a list"),
    (lambda: rawops.leaky_relu(1.0, alpha=object()), TypeError, "alpha"),
    (lambda: rawops.mirror_pad([1], [[0, 0]], mode="X"), InvalidArgumentError, "'REFLECT', .*'X'"),
    (lambda: rawops.placeholder(dtype=tf.int32), InvalidArgumentError, "no value of its own"),
    (lambda: rawops.set_num_threads(-1), InvalidArgumentError, "0 or more"),
    (lambda: rawops.load_op_library("a\0b"), ValueError, "NUL"),
]

VARIABLES = [
    (lambda: tf.Variable(1.0, constraint=1), ValueError, "constraint must be a function"),
    (lambda: tf.Variable(ones(1), dtype=tf.int32), ValueError, "float32"),
    (lambda: tf.Variable(), ValueError, "initial_value must be given"),
    (lambda: tf.Variable(1, import_scope="a"), NotImplementedError, "import_scope"),
    (lambda: hl.Variable(4).__itruediv__(2), TypeError, "gives floats"),
    (lambda: hl.Variable([1])[:].__setitem__([True], 1), TypeError, "not to a slice"),
    (lambda: v1.scatter_add(ones(1), [0], [1.0]), TypeError, "updates a whole variable"),
    (lambda: v1.get_variable("v", [2], partitioner=lambda **_: [3]), ValueError, "partitioner"),
    (lambda: entered(v1.variable_scope(None)), TypeError, "needs a name"),
    (lambda: entered(v1.variable_scope(None, "a", reuse=True)), ValueError, "reuse needs"),
    (lambda: v1.make_template(None, len), ValueError, "needs a name"),
]

CONTROL = [
    (lambda: tf.cond(True, 1, len), TypeError, "true_fn must be a function"),
    (lambda: tf.while_loop(len, len, []), ValueError, "not empty"),
    (lambda: tf.while_loop(len, len, 1), TypeError, "must be a list or tuple"),
    (lambda: loop(maximum_iterations=[1, 2]), ValueError, "must be a scalar"),
    (lambda: tf.map_fn(1, ones(2)), TypeError, "fn must be a function"),
    (lambda: tf.map_fn(abs, ones()), ValueError, "rank 1 or more"),
    (lambda: tf.map_fn(abs, (ones(2), ones(3))), ValueError, r"as many rows.*\[2, 3\]"),
    (lambda: tf.map_fn(lambda x: (x, x), ones(2)), ValueError, "fn_output_signature"),
    (lambda: tf.TensorArray(tf.int32), ValueError, "needs a size"),
    (lambda: tf.TensorArray(tf.int32, 1, handle=1), ValueError, "handle is not supported"),
    (lambda: tf.TensorArray(tf.int32, 1).read(ones()), TypeError, "must be an integer"),
    (lambda: tf.TensorArray(tf.int32, 1).write(0, ones()), InvalidArgumentError, "holds int32"),
    (lambda: tf.TensorArray(tf.int32, 1).unstack([1, 2]), ValueError, "2 items do not fit"),
    (lambda: tf.function(1), TypeError, "expected a function"),
    (lambda: traced(abs, 1), TypeError, "must hold TensorSpecs"),
    (lambda: traced(lambda *x: x, SPEC, SPEC)(1.0), TypeError, "has 2 items"),
    (lambda: traced(lambda x: x, [SPEC, SPEC])([1.0]), TypeError, "must have the structure"),
    (lambda: traced(lambda x: x, SPEC)("one"), TypeError, "does not fit"),
    (
        lambda: traced(lambda x: x if x else None, SPEC).get_concrete_function(),
        OperatorNotAllowedInGraphError,
        "has no graph",
    ),
]

GRADIENTS = [
    (lambda: tf.gradients(ones(), ones()), RuntimeError, "needs a graph"),
    (lambda: tf.GradientTape().watch(ones()), RuntimeError, "recorded nothing"),
    (lambda: entered(tf.GradientTape().stop_recording()), RuntimeError, "not recording"),
    (lambda: on_tape(entered), ValueError, "already recording"),
    (lambda: on_tape(lambda tape: tape.watch(1.0)), ValueError, "only tensors and variables"),
    (lambda: gradient(target=lambda y: None), TypeError, "a target must be a tensor"),
    (lambda: gradient(source=1.0), TypeError, "a source must be a tensor"),
    (lambda: gradient(lambda y: [y, y], seeds=[ones(2)] * 3), ValueError, "2 targets, but 3"),
    (lambda: gradient(seeds=ones(3)), InvalidArgumentError, r"\[2\], but its gradient.*\[3\]"),
    (with_variable_in_custom_gradient, TypeError, "must take `variables`"),
]

TRAINING = [
    (lambda: SGD().apply_gradients([]), ValueError, "no gradients"),
    (lambda: SGD().apply([1.0, 1.0], [tf.Variable(1.0)]), ValueError, "2 gradients, but 1"),
    (lambda: SGD().apply([1.0], [ones()]), TypeError, r"\(gradient, variable\) pairs"),
    (lambda: SGD().apply([1], [tf.Variable(1)]), ValueError, "only floats can be trained"),
    (lambda: built(SGD()).exclude_from_weight_decay([]), ValueError, "only before"),
    (lambda: tf.optimizers.Adagrad(initial_accumulator_value=-1), ValueError, "not be negative"),
    (lambda: SCHEDULES.ExponentialDecay(1.0, 0, 0.5), ValueError, "decay_steps must be positive"),
    (lambda: SCHEDULES.PiecewiseConstantDecay([1], [1.0]), ValueError, "need 2 values"),
    (lambda: SCHEDULES.LearningRateSchedule()(0), NotImplementedError, "must define __call__"),
    (lambda: DESCENT(1.0, name=""), ValueError, "needs a name"),
    (lambda: DESCENT(1.0).compute_gradients(ones()), RuntimeError, "loss must be a function"),
    (lambda: DESCENT(1.0).compute_gradients(ones, gate_gradients=9), ValueError, "GATE_"),
    (lambda: DESCENT(1.0).apply_gradients([(1.0, ones())]), TypeError, "pairs"),
    (
        lambda: DESCENT(1.0).apply_gradients([(tf.ones([], "float64"), tf.Variable(1.0))]),
        TypeError,
        "float64",
    ),
    (lambda: v1.train.AdagradOptimizer(1.0, 0), ValueError, "must be positive"),
    (lambda: v1.train.exponential_decay(1.0, None, 1, 0.5), ValueError, "needs a global step"),
    (lambda: tf.train.ExponentialMovingAverage(0.5).apply([tf.Variable(1)]), TypeError, "floats"),
    (lambda: tf.train.ExponentialMovingAverage(0.5).apply([ones()]), TypeError, "only variables"),
    (lambda: v1.losses.huber_loss(None, ones(2)), ValueError, "labels must not be None"),
    (lambda: v1.losses.huber_loss(ones(3), ones(2)), ValueError, r"shape \(2,\), not \(3,\)"),
    (lambda: v1.losses.huber_loss(ones(2), ones(2), ones(3)), ValueError, "weights must be"),
    (lambda: v1.losses.huber_loss(1.0, 1.0, reduction="x"), ValueError, "constant of Reduction"),
    (lambda: v1.metrics.mean(ones(2)), RuntimeError, "metrics need a graph"),
]

FILES = [
    (lambda: tf.function(lambda: hl.save("m", {"x": 1}))(), RuntimeError, "save outside"),
    (
        lambda: tf.function(lambda: hl.load(STORED, [tf.Variable(1, name="int32")]))(),
        RuntimeError,
        "load outside",
    ),
    (lambda: tf.function(lambda: tf.train.Checkpoint().read("m"))(), RuntimeError, "restore out"),
    (lambda: hl.save("m", [tf.Variable(1), tf.Variable(2)]), ValueError, "two variables are named"),
    (lambda: hl.save("a\0b", {"x": 1}), ValueError, "NUL"),
    (lambda: hl.save("m" * 5000, {"x": 1}), InvalidArgumentError, "(?s)path|m{99}"),
    (lambda: hl.load("."), hl.errors.NotFoundError, "holds no checkpoint"),
    (lambda: tf.train.Checkpoint().write("m", options=1), NotImplementedError, "options"),
    (lambda: tf.train.CheckpointManager(tf.train.Checkpoint(), ".", 0), ValueError, "positive"),
    (
        lambda: tf.train.CheckpointManager(tf.train.Checkpoint(), ".", 1, checkpoint_interval=1),
        ValueError,
        "needs a step_counter",
    ),
    (lambda: v1.train.Saver(), RuntimeError, "needs a var_list"),
    (lambda: v1.train.Saver([]), ValueError, "no variables to save"),
    (lambda: v1.train.Saver([], write_version=1), NotImplementedError, "write_version"),
    (
        lambda: v1.train.Saver([tf.Variable(1)]).save(None, "m", None, "a/b"),
        ValueError,
        "no folder",
    ),
    (lambda: v1.train.Saver([tf.Variable(1)]).save(None, "checkpoint"), ValueError, "list of"),
    (lambda: v1.train.Saver([tf.Variable(1)]).restore(None, None), ValueError, "is None"),
]

IN_A_GRAPH = [
    (lambda: tf.cond(True, lambda: [1], lambda: [1, 2]), ValueError, "one structure"),
    (lambda: tf.cond(True, lambda: 1, lambda: ones()), TypeError, "the same dtypes"),
    (lambda: loop(shape_invariants=[None, None]), ValueError, "structure of loop_vars"),
    (lambda: loop(shape_invariants=[tf.TensorShape([3])]), ValueError, "starts with the shape"),
    (lambda: loop(lambda x: [x + tf.Variable(x)]), ValueError, "made once"),
    (
        lambda: tf.function(lambda x: x if x else None)(fed()),
        OperatorNotAllowedInGraphError,
        "cond",
    ),
    (lambda: tf.split(ones(2), v1.placeholder(tf.int32, [None])), ValueError, "give `num`"),
    (lambda: tf.debugging.assert_less(2, 1), InvalidArgumentError, "x < y"),
    (lambda: tf.group(1), TypeError, "an operation or a tensor"),
    (lambda: np.asarray(fed()), NotImplementedError, "no value until its graph runs"),
    (lambda: copy.deepcopy(fed()), TypeError, "cannot be copied"),
    (lambda: pickle.dumps(tf.Variable(1)), TypeError, "no value of its own"),
    (lambda: tf.Variable([1]).__setitem__(0, 1), RuntimeError, "nothing would run"),
    (lambda: hl.save("m", {"x": fed()}), TypeError, "no value to save"),
    (lambda: DESCENT(1.0).minimize(fed()), ValueError, "no variables to optimize"),
    (lambda: v1.metrics.accuracy(ones(2), ones(3)), ValueError, "labels must have the shape"),
    (lambda: v1.Session("elsewhere"), UnimplementedError, "only this process"),
    (lambda: v1.Session(graph=1), TypeError, "graph must be a Graph"),
    (lambda: v1.Session().run(ones(), options=1), UnimplementedError, "options"),
    (lambda: v1.Session().run(x := fed(), {x: ones()}), TypeError, "must be data"),
    (lambda: tf.Graph().as_graph_def(add_shapes=True), NotImplementedError, "add_shapes"),
    (lambda: tf.import_graph_def("text"), TypeError, "a GraphDef or its bytes"),
    (lambda: v1.GraphDef().ParseFromString("text"), TypeError, "expected bytes"),
    (lambda: importing(input_map=[1]), TypeError, "input_map must be a dict"),
    (lambda: importing(input_map={"^x": 1}), TypeError, "needs an operation"),
    (lambda: importing(return_elements="x"), TypeError, "a list of names"),
    (lambda: importing(return_elements=[1]), TypeError, "must hold names"),
    (lambda: importing(return_elements=["x:y"]), ValueError, "like 'x:0'"),
    (lambda: importing(return_elements=["x:1"]), ValueError, "no tensor or node 'x:1'"),
    (lambda: importing(producer_op_list=1), NotImplementedError, "producer_op_list"),
]


def each(mistakes):
    ids = [message for _, _, message in mistakes]
    return pytest.mark.parametrize("mistake, error, message", mistakes, ids=ids)


@each(FUNCTIONS + RAW_OPS + VARIABLES + CONTROL + GRADIENTS + TRAINING + FILES)
def test_in_eager_mode(mistake, error, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        mistake()
    assert not any(tmp_path.iterdir())


@each(IN_A_GRAPH)
def test_in_a_graph(mistake, error, message):
    with tf.Graph().as_default(), pytest.raises(error, match=message):
        mistake()
