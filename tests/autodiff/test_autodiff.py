"""The machinery of gradients: tapes, bodies, sparse flows and rules in Python."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as tf

X, W = np.float64([0.3, -0.7, 1.1]), np.float64([0.9, 0.4, -0.5])


def dense(gradient):
    return None if gradient is None else tf.convert_to_tensor(gradient)


def on_tape(f, order):
    def derivative(x, w):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = f(x, w) if order == 1 else sum(map(tf.reduce_sum, on_tape(f, order - 1)(x, w)))
        return list(map(dense, tape.gradient(y, [x, w], unconnected_gradients="zero")))

    return derivative


def in_graph(f, order):
    def derivative(x, w):
        y = f(x, w) if order == 1 else sum(map(tf.reduce_sum, in_graph(f, order - 1)(x, w)))
        return list(map(dense, tf.gradients(y, [x, w], unconnected_gradients="zero")))

    return derivative


def eagerly(derivative):
    return [g.numpy() for g in derivative(tf.constant(X), tf.Variable(W))]


def in_session(derivative):
    with tf.Graph().as_default(), tf.Session() as session:
        x, w = tf.placeholder(tf.float64, [None]), tf.Variable(W)
        results = derivative(x, w)
        session.run(w.initializer)
        return session.run(results, {x: X})


WAYS = {
    "tape": lambda f, order: eagerly(on_tape(f, order)),
    "tape around function": lambda f, order: eagerly(on_tape(tf.function(f), order)),
    "tape inside function": lambda f, order: eagerly(tf.function(on_tape(f, order))),
    "tape between functions": lambda f, n: eagerly(tf.function(on_tape(tf.function(f), n))),
    "gradients": lambda f, order: in_session(in_graph(f, order)),
    "gradients of function": lambda f, order: in_session(in_graph(tf.function(f), order)),
}


def loop(x, w):
    return tf.while_loop(lambda i, h: i < 4, lambda i, h: (i + 1, tf.sin(h * w + x)), [0, x])[1]


def empty_loop(x, w):
    return tf.while_loop(lambda h: False, lambda h: h * w, [x * x])[0]


def branches(x, w):
    first = tf.cond(x[0] > 0, lambda: tf.exp(x * w), lambda: x)
    return tf.cond(x[1] > 0, lambda: first, lambda: tf.sin(first) * w)


def nested(x, w):
    def outer(i, h):
        def inner(j, k):
            return j + 1, tf.cond(j % 2 == 0, lambda: tf.tanh(k * w), lambda: k * h + x)

        return i + 1, tf.while_loop(lambda j, _: j <= i, inner, [0, h])[1]

    return tf.while_loop(lambda i, _: i < 3, outer, [0, x])[1]


def loop_in_branch(x, w):
    return tf.cond(x[0] > 0, lambda: loop(x, w), lambda: x)


def swapped(x, w):
    step = lambda i, a, b, c: (i + 1, b * w, c, tf.cos(a))
    return tf.while_loop(lambda i, *_: i < 4, step, [0, x, x * 0, x * 0 + 1])[1]


def gathers(x, w):
    def step(i, total):
        picked = tf.cond(i > 0, lambda: tf.gather(w, [i, 0]), lambda: x[:2])
        return i + 1, total * tf.reduce_sum(picked * picked) + tf.gather(w, i)

    return tf.while_loop(lambda i, _: i < 3, step, [0, x[0]])[1]


def growing(x, w):
    step = lambda h: tf.concat([h * w[0], x], 0)
    shapes = [tf.TensorShape([None])]
    return tf.while_loop(lambda h: True, step, [x], shapes, maximum_iterations=2)[0] ** 2


@tf.custom_gradient
def softplus(x):
    e = tf.exp(x)
    return tf.math.log1p(e), lambda dy: dy * e / (1 + e)


def custom_in_loop(x, w):
    return tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, softplus(h * w)), [0, x])[1]


PROGRAMS = [loop, empty_loop, branches, nested, loop_in_branch, swapped, gathers, growing]


def finite_differences(f, order, step=1e-4):
    def total(x, w, order):
        if order == 0:
            return np.sum(f(tf.constant(x), tf.Variable(w)).numpy())
        return np.sum(slopes(x, w, order))

    def slopes(x, w, order):
        nudges = np.eye(6).reshape(6, 2, 3) * step
        rises = [
            total(x + dx, w + dw, order - 1) - total(x - dx, w - dw, order - 1) for dx, dw in nudges
        ]
        return np.reshape(rises, (2, 3)) / (2 * step)

    return slopes(X, W, order)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("f", PROGRAMS)
def test_every_way_agrees_with_finite_differences(f, order):
    expected = finite_differences(f, order)
    for name, way in WAYS.items():
        np.testing.assert_allclose(way(f, order), expected, 1e-4, 1e-5, err_msg=name)


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_custom_gradient_in_a_loop(way):
    np.testing.assert_allclose(way(custom_in_loop, 1), finite_differences(custom_in_loop, 1), 1e-6)


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_custom_gradient_replaces_the_true_one(way):
    def f(x, w):
        @tf.custom_gradient
        def scaled(x):
            return x * w, lambda dy, variables: (dy * 5, [dy * 7])

        return scaled(x)

    np.testing.assert_array_equal(way(f, 1), [[5, 5, 5], [7, 7, 7]])


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_each_read_is_differentiated_at_the_value_it_saw(way):
    def f(x, w):
        def step(i, total):
            product = total + x * w * w
            with tf.control_dependencies([product]), tf.control_dependencies([w.assign(w * 2)]):
                return i + 1, tf.identity(product)

        return tf.while_loop(lambda i, _: i < 2, step, [0, x * 0])[1]

    np.testing.assert_allclose(way(f, 1), [5 * W * W, 6 * X * W])


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
@pytest.mark.parametrize("outer", [lambda f: f, tf.function])
def test_gathers_give_sparse_gradients_through_bodies(outer, wrap):
    table = tf.Variable(tf.ones([1000, 2]))

    @wrap
    def loss():
        def step(i, total):
            rows = tf.cond(i > 0, lambda: tf.gather(table, [i, 7]), lambda: tf.zeros([2, 2]))
            return i + 1, total + tf.reduce_sum(rows)

        return tf.while_loop(lambda i, _: i < 3, step, [0, 0.0])[1]

    @outer
    def gradient():
        with tf.GradientTape() as tape:
            value = loss()
        return tape.gradient(value, table)

    result = gradient()
    assert sorted(result.indices.numpy()) == [1, 2, 7, 7]
    assert result.values.numpy().tolist() == [[1, 1]] * 4
    assert result.dense_shape.numpy().tolist() == [1000, 2]


def test_a_forward_run_still_works_after_differentiating():
    with tf.Graph().as_default(), tf.Session() as session:
        x, w = tf.constant(X), tf.Variable(W)
        y = loop(x, w)
        session.run(w.initializer)
        before = session.run(y)

        first, second = tf.gradients(y, w)[0], tf.gradients(y, w)[0]
        np.testing.assert_array_equal(session.run([y, y + 0]), [before, before])
        np.testing.assert_array_equal(*session.run([first, second]))


def test_what_a_tape_watches():
    trained, frozen, x = tf.Variable(2.0), tf.Variable(3.0, trainable=False), tf.constant(5.0)

    with tf.GradientTape(persistent=True) as tape:
        y = trained * frozen * x
        with tape.stop_recording():
            unseen = trained * trained
        cut = tf.stop_gradient(y) * trained

    gradients = tape.gradient(y, {"trained": trained, "rest": [frozen, x]})
    assert float(gradients["trained"]) == 15 and gradients["rest"] == [None, None]
    assert tape.gradient(unseen, trained) is None
    assert float(tape.gradient(cut, trained)) == 30
    assert float(tape.gradient(trained, trained)) == 1
    assert [v is trained for v in tape.watched_variables()] == [True]

    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(frozen)
        y = trained * frozen
    of_trained, of_frozen = tape.gradient(y, [trained, frozen], output_gradients=10.0)
    assert of_trained is None and float(of_frozen) == 20

    with pytest.raises(RuntimeError, match="persistent=True"):
        tape.gradient(y, frozen)


def test_jacobians():
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = x * x

    diagonal = np.diag([2.0, 4.0, 6.0, 8.0])
    np.testing.assert_array_equal(tape.jacobian(y, x), diagonal.reshape(2, 2, 2, 2))
    np.testing.assert_array_equal(tape.batch_jacobian(y, x), [diagonal[:2, :2], diagonal[2:, 2:]])


def test_augmented_assignment_is_refused_under_a_tape():
    v, counter = tf.Variable(1.0), tf.Variable(0.0, trainable=False)
    with tf.GradientTape():
        counter += 1
        with pytest.raises(RuntimeError, match=r"assign_add.*v = v \+ x"):
            v += 1
    assert (float(v), float(counter)) == (1, 1)


def test_an_op_without_a_rule_is_an_error_that_names_it():
    x = tf.constant([1.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.raw_ops.Bitcast(input=x, type=tf.float16)
    with pytest.raises(LookupError, match="Bitcast"):
        tape.gradient(y, x)


def test_a_rule_that_raises_or_misfits_is_reported():
    def gradient_by(rule):
        x = tf.constant([1.0, 2.0])
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.custom_gradient(lambda x: (x, rule))(x)
        return tape.gradient(y, x)

    with pytest.raises(ZeroDivisionError):
        gradient_by(lambda dy: 1 / 0)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"shape \[2\]"):
        gradient_by(lambda dy: tf.ones([3]))
    with pytest.raises(ValueError, match="1 gradients"):
        gradient_by(lambda dy: (dy, dy))


def test_a_rule_that_misfits_is_reported_in_a_graph_too():
    @tf.function
    def gradient(x):
        return tf.gradients(tf.custom_gradient(lambda x: (x, lambda dy: tf.ones([3])))(x), x)

    with pytest.raises(ValueError, match=r"shape \[2\]"):
        gradient(tf.constant([1.0, 2.0]))


@pytest.mark.parametrize("axis, late_shape", [(-1, []), (2**30, [2])])
def test_a_late_hint_that_contradicts_a_node_is_refused(axis, late_shape):
    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32)
        y = tf.concat([x, x], axis)
        x.set_shape(late_shape)

        with pytest.raises(ValueError, match="the gradient of ConcatV2"):
            tf.gradients(y, x)


def test_a_tape_frees_its_rules():
    class Rule:
        def __call__(self, dy):
            return dy

    rule, x = Rule(), tf.Variable(1.0)
    weak_rule = weakref.ref(rule)
    with tf.GradientTape() as tape:
        y = tf.custom_gradient(lambda x: (x * 1, weak_rule()))(x)
    del rule

    assert float(tape.gradient(y, x)) == 1
    gc.collect()
    assert weak_rule() is None


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_custom_gradient_differentiates_again_through_what_it_kept(way):
    def f(x, w):
        return softplus(x * w)

    np.testing.assert_allclose(way(f, 2), finite_differences(f, 2), 1e-4)


def test_custom_gradient_tells_a_method_from_a_function_of_the_same_name():
    @tf.custom_gradient
    def clip(limits, x):  # An array has a method `clip` too.
        return tf.minimum(x, limits), lambda dy: (None, dy * 2)

    class Layer:
        @tf.custom_gradient
        def clip(self, x):
            return x, lambda dy: dy * 3

    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = Layer().clip(clip(np.zeros((), np.float32), x))
    assert float(tape.gradient(y, x)) == 6


def test_a_spent_tape_can_record_again():
    x, tape = tf.Variable(3.0), tf.GradientTape()
    for _ in range(2):
        with tape:
            y = x * x
        assert float(tape.gradient(y, x)) == 6


def test_a_tape_belongs_to_the_thread_that_entered_it():
    x = tf.Variable(3.0)
    with ThreadPoolExecutor(1) as pool:
        with tf.GradientTape() as tape:
            y = x * pool.submit(lambda: x * 1).result()
            with pytest.raises(tf.errors.FailedPreconditionError, match="thread"):
                pool.submit(tape.gradient, y, x).result()
            y = y * x
        assert float(pool.submit(tape.gradient, y, x).result()) == 18


@pytest.mark.parametrize(
    ("seeds", "listed"),
    [([2.0, 3.0], False), ([[2.0, 3.0]], False), ([[2.0, 3.0]], True), (np.float64([2, 3]), False)],
)
def test_seeds_come_alone_or_in_a_list(seeds, listed):
    x = tf.Variable([1.0, 1.0])
    with tf.GradientTape(persistent=True) as tape:
        y, total = x * 2, tf.reduce_sum(x)

    assert tape.gradient([y] if listed else y, x, seeds).numpy().tolist() == [4, 6]
    assert tape.gradient(total, x, [5.0]).numpy().tolist() == [5, 5]


@pytest.mark.parametrize("f", PROGRAMS)
def test_a_jacobian_in_a_graph_is_one_loop_for_any_shape(f):
    w, unused = tf.Variable(W), tf.Variable(1.0)

    def jacobians(x):
        with tf.GradientTape() as outer:
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = f(x, w)
            of_x, of_w, of_unused = tape.jacobian(y, [x, w, unused], "none")
            total = sum(tf.reduce_sum(part**2) for part in (of_x, of_w) if part is not None)
        assert of_unused is None
        return of_x, dense(outer.gradient(total, w, unconnected_gradients="zero"))

    traced = tf.function(
        lambda x: jacobians(tf.ensure_shape(x, [3])), [tf.TensorSpec(None, "float64")]
    )
    for have, want in zip(traced(X), jacobians(tf.constant(X)), strict=True):
        np.testing.assert_allclose(have, want, atol=1e-12)


@pytest.mark.parametrize("shape", [None, [None, 2]])
@pytest.mark.parametrize("rows", [0, 3])
def test_jacobians_of_shapes_that_only_a_run_knows(shape, rows):
    @tf.function(input_signature=[tf.TensorSpec(shape)])
    def jacobians(x):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = x * 2
        return tape.jacobian(y, x), tape.batch_jacobian(y, x)

    whole, batch = jacobians(tf.ones([rows, 2]))
    np.testing.assert_array_equal(whole, 2 * np.eye(rows * 2).reshape(rows, 2, rows, 2))
    np.testing.assert_array_equal(batch, np.tile(2 * np.eye(2), [rows, 1, 1]))


def test_sparse_gradients_join_unless_one_is_dense():
    table = tf.Variable(tf.ones([4]))
    with tf.GradientTape(persistent=True) as tape:
        rows = [tf.gather(table, kind([i, 3])) for i, kind in enumerate([np.int32, np.int64] * 2)]
        whole = table * 2

    sparse, mixed = tape.gradient(rows, table), tape.gradient([rows, whole], table)
    assert sorted(sparse.indices.numpy()) == [0, 1, 2, 3, 3, 3, 3, 3] and sparse.shape == [4]
    assert isinstance(mixed, tf.Tensor) and mixed.numpy().tolist() == [3, 3, 3, 7]


def test_functions_take_indexed_slices():
    rows = tf.IndexedSlices(tf.constant([2.0, 4.0]), tf.constant([1, 1]), tf.constant([3]))
    kept = [tf.identity(rows), tf.stop_gradient(rows), tf.cast(rows, tf.float64)]
    kept += [tf.scalar_mul(2, rows), tf.clip_by_value(rows, 0, 3)]

    assert [x.values.numpy().tolist() for x in kept] == [[2, 4]] * 3 + [[4, 8], [2, 3]]
    assert tf.add_n([rows, rows]).numpy().tolist() == [0, 12, 0]
    assert tf.stack([rows, rows]).numpy().tolist() == [[0, 6, 0]] * 2


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_rule_may_give_python_and_numpy_values(way):
    product = tf.custom_gradient(lambda a, b: (a * b, lambda dy: ([1, 2, 3], np.ones(3, "f"))))
    np.testing.assert_array_equal(way(lambda x, w: product(x, w * 1), 1), [[1, 2, 3], [1, 1, 1]])


def squares(w):
    return tf.reduce_mean(w * w)


USES = {
    "read": squares,
    "gather": lambda w: tf.reduce_sum(tf.gather(w, [0])),
    "call": tf.function(lambda w: tf.function(lambda: squares(w))()),
    "branch": lambda w: tf.cond(tf.constant(True), lambda: squares(w), lambda: tf.constant(0.0)),
    "loop": lambda w: tf.while_loop(lambda y: y < 1, lambda y: y + squares(w), [0.0])[0],
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
@pytest.mark.parametrize("shape", [[1], [None]])
def test_a_gradient_is_never_stale_after_its_variable_is_reshaped(use, shape):
    def gradient(w):
        with tf.GradientTape() as tape:
            y = use(w)
        return dense(tape.gradient(y, w))

    w = tf.Variable([2.0], shape=shape)
    traced = tf.function(lambda: gradient(w))
    assert traced().numpy() == gradient(w).numpy()
    w.assign([2.0, 4.0], validate_shape=False)

    if shape == [None]:
        np.testing.assert_array_equal(traced(), gradient(w))
    else:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"built for .* \[1\].* \[2\]"):
            traced()


def test_a_gradient_also_checks_the_variables_that_are_not_its_sources():
    with tf.Graph().as_default(), tf.Session() as session:
        w, scale, unused = tf.Variable([1.0]), tf.Variable([2.0]), tf.Variable([3.0])
        y = w * scale
        grow = [v.assign([2.0, 3.0], validate_shape=False) for v in (unused, scale)]
        (gradient,) = tf.gradients(y, w)

        session.run(tf.global_variables_initializer())
        session.run(grow[0])
        assert session.run(gradient) == [2]
        session.run(grow[1])
        with pytest.raises(tf.errors.InvalidArgumentError, match="test_autodiff.py"):
            session.run(gradient)
