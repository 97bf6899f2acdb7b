"""Optimizers, moving averages, losses and metrics: the same programs, here and on TensorFlow."""

import numpy as np
import pytest
import tensorflow.compat.v1 as their_v1
import tensorflow.compat.v2 as their_v2

import highlevel.compat.v1 as our_v1
import highlevel.compat.v2 as our_v2

RANDOM = np.random.default_rng(0)
STARTS = [RANDOM.normal(size=shape) for shape in [(6, 3), (3,), ()]]
GRADIENTS = [[RANDOM.normal(size=start.shape) for start in STARTS] for _ in range(4)]
ROWS = np.int32([[0, 0, 1, 4, 0, 1], [2, 2, 2, 2, 1, 3], [5, 4, 3, 2, 1, 0], [1, 1, 1, 1, 1, 1]])


def assert_same(program, ours, theirs, tolerance=2e-5):
    got, expected = program(ours), program(theirs)
    assert len(got) == len(expected)

    for have, want in zip(got, expected, strict=True):
        if isinstance(want, str):
            assert have == want
        else:
            have, want = np.asarray(have), np.asarray(want)
            assert (have.dtype, have.shape) == (want.dtype, want.shape)
            np.testing.assert_allclose(have, want, tolerance, tolerance / 10)


def gradients_at(tf, step, dtype, sparse):
    table, *rest = (tf.constant(gradient.astype(dtype)) for gradient in GRADIENTS[step])
    if sparse:
        table = tf.IndexedSlices(table, tf.constant(ROWS[step]), tf.constant([6, 3]))
    return [table, *rest]


def variables_of(tf, dtype):
    def limit(value):
        return tf.maximum(value, -0.5)

    return [
        tf.Variable(start.astype(dtype), name=name, constraint=limit if name == "bias" else None)
        for start, name in zip(STARTS, ["table", "bias", "scale"], strict=True)
    ]


KERAS = [
    "SGD()",
    "SGD(0.1, 0.9)",
    "SGD(0.1, momentum=0.9, nesterov=True, weight_decay=0.1)",
    "SGD(0.1, clipnorm=1.0)",
    "SGD(0.1, clipvalue=0.5)",
    "SGD(lambda: 0.25, global_clipnorm=1.0)",
    "SGD(schedules.ExponentialDecay(0.1, 2, 0.5))",
    "SGD(schedules.PiecewiseConstantDecay([0, 2], [0.3, 0.2, 0.1]))",
    "Adagrad()",
    "Adagrad(0.1, 0.5, 0.25)",
    "RMSprop()",
    "RMSprop(0.1, 0.8, 0.5, 0.01)",
    "RMSprop(0.1, centered=True)",
    "RMSprop(0.1, momentum=0.5, centered=True)",
    "Adam()",
    "Adam(0.1, 0.5, 0.6, 0.01, amsgrad=True)",
    "Adam(schedules.ExponentialDecay(0.1, 2, 0.5, staircase=True), weight_decay=0.1)",
    "AdamW()",
    "AdamW(0.1, 0.2, 0.5, 0.6, 0.01, True)",
    "Ftrl()",
    "Ftrl(0.1, -0.75, 0.5, 0.5, 0.25, 0.125, 0.3)",
]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("recipe", KERAS)
def test_keras_optimizer(recipe, sparse):
    for dtype in ["float32", "float64"]:

        def program(tf, dtype=dtype):
            names = {name: getattr(tf.optimizers, name) for name in our_v2.optimizers.__all__}
            optimizer, variables = eval(recipe, names), variables_of(tf, dtype)
            for step in range(4):
                gradients = gradients_at(tf, step, dtype, sparse)
                optimizer.apply_gradients(zip(gradients, variables, strict=True))
            return [variable.numpy() for variable in variables + optimizer.variables]

        assert_same(program, our_v2, their_v2, 2e-5 if dtype == "float32" else 2e-7)


V1 = [
    "GradientDescentOptimizer(exponential_decay(0.1, get_global_step(), 2, 0.5))",
    "MomentumOptimizer(piecewise_constant(get_global_step(), [1], [0.2, 0.1]), 0.9)",
    "MomentumOptimizer(0.1, 0.9, use_nesterov=True, name='Other')",
    "AdagradOptimizer(0.1)",
    "RMSPropOptimizer(0.1)",
    "RMSPropOptimizer(0.1, 0.8, 0.5, 0.01, centered=True)",
    "AdamOptimizer()",
    "AdamOptimizer(0.1, 0.5, 0.6, 0.01)",
    "AdadeltaOptimizer(0.5, 0.8, 0.01)",
    "FtrlOptimizer(0.1)",
    "FtrlOptimizer(0.1, -0.75, 0.5, 0.5, 0.25, False, 'F', 'sums', None, 0.125, 0.3)",
    "ProximalAdagradOptimizer(0.1, 0.5, 0.5, 0.25)",
    "ProximalGradientDescentOptimizer(0.1, 0.5, 0.25)",
]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("recipe", V1)
def test_v1_optimizer_has_the_same_names_and_values(recipe, sparse):
    def program(tf):
        with tf.Graph().as_default(), tf.Session() as session, tf.variable_scope("model"):
            step, variables = tf.train.get_or_create_global_step(), variables_of(tf, "float32")
            optimizer = eval(recipe, dict(vars(tf.train)))
            steps = [
                optimizer.apply_gradients(
                    zip(gradients_at(tf, i, "float32", sparse), variables, strict=True), step
                )
                for i in range(4)
            ]

            session.run(tf.global_variables_initializer())
            for op in steps:
                assert session.run(op) is None

            state = tf.global_variables()
            slots = [optimizer.get_slot(variables[0], name) for name in optimizer.get_slot_names()]
            names = [v.name for v in [*state, *optimizer.variables(), *slots]]
            return [*names, *optimizer.get_slot_names(), steps[0].name, *session.run(state)]

    assert_same(program, our_v1, their_v1)


@pytest.mark.parametrize("options", [{}, {"num_updates": 3}, {"zero_debias": True}])
def test_moving_averages(options):
    def program(tf):
        with tf.Graph().as_default(), tf.Session() as session, tf.variable_scope("model"):
            weights = tf.Variable([1.0, 2.0], name="weights")
            averages = tf.train.ExponentialMovingAverage(0.75, **options)
            double = tf.identity(weights * 2, name="double")
            update, change = averages.apply([weights, double]), weights.assign_add([1.0, -3.0])

            session.run(tf.global_variables_initializer())
            for op in [change, update] * 3:
                session.run(op)
            state = tf.global_variables()
            restored = sorted(averages.variables_to_restore())
            return [*(v.name for v in state), *restored, *session.run(state)]

    assert_same(program, our_v1, their_v1)


def test_clipping():
    def program(tf):
        table, bias, scale = gradients_at(tf, 0, "float32", sparse=True)
        clipped, norm = tf.clip_by_global_norm([table, None, bias, scale], 1.5)
        assert clipped[1] is None
        return [
            *(clipped[0].values, clipped[0].indices, *clipped[2:], norm),
            *tf.clip_by_global_norm([bias], 100.0)[0],
            *tf.clip_by_global_norm([bias], 1.0, use_norm=tf.constant(4.0))[0],
            *tf.clip_by_global_norm([bias, tf.constant([np.inf])], 1.0)[0],
            tf.linalg.global_norm([table, bias]),
            tf.clip_by_norm(table, 1.0).values,
            tf.clip_by_norm(table.values, 1.5, axes=[1]),
            tf.clip_by_norm([0.0, 0.0], 1.0),
        ]

    assert_same(program, our_v2, their_v2)


@pytest.mark.parametrize("reduction", their_v1.losses.Reduction.all())
@pytest.mark.parametrize("weights", [1.0, 0.0, np.float32([2, 0, 1, 0.5, 0, 3])])
def test_losses(weights, reduction):
    logits, labels = np.float32(STARTS[0] * 2), ROWS[0] % 3
    one_hot, column = np.eye(3)[labels], weights if np.isscalar(weights) else weights[:, None]

    def program(tf):
        with tf.Graph().as_default(), tf.Session() as session:
            x, options = tf.placeholder(tf.float32, [None, 3]), {"reduction": reduction}
            losses = [
                tf.losses.mean_squared_error(one_hot, x, column, **options),
                tf.losses.huber_loss(one_hot, x, column, 0.75, **options),
                tf.losses.softmax_cross_entropy(one_hot, x, weights, 0.1, **options),
                tf.losses.sparse_softmax_cross_entropy(labels, x, weights, **options),
                tf.losses.sparse_softmax_cross_entropy(labels[:, None], x, column, **options),
            ]
            if reduction != "none":
                tf.losses.add_loss(tf.constant(2.0))
                losses.append(tf.losses.get_total_loss())
            return session.run(losses, {x: logits})

    assert_same(program, our_v1, their_v1)


def test_metrics():
    def program(tf):
        with tf.Graph().as_default(), tf.Session() as session:
            x = tf.placeholder(tf.int32, [None])
            metrics = [
                tf.metrics.mean(x),
                tf.metrics.mean(x, weights=ROWS[2]),
                tf.metrics.accuracy(ROWS[0], x, name="hits"),
                tf.metrics.accuracy(ROWS[0][:, None], x, ROWS[2]),
            ]
            values, updates = map(list, zip(*metrics, strict=True))

            session.run(tf.local_variables_initializer())
            results = session.run(values)
            for rows in ROWS:
                results += session.run(updates, {x: rows}) + session.run(values)
            return [*results, *(v.name for v in tf.local_variables())]

    assert_same(program, our_v1, their_v1)
