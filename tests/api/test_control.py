"""Branches, loops, arrays, concrete functions and tapes, in their less usual forms."""

import numpy as np
import pytest


@pytest.fixture(params=["eager", "traced"])
def in_mode(request, tf):
    """Wraps a function for one of the modes."""
    return lambda f: f if request.param == "eager" else tf.function(f, autograph=False)


def test_case_takes_the_first_that_holds(tf, in_mode):
    @in_mode
    def size(x):
        pairs = [(x < 10, lambda: x * 2), (x < 100, lambda: x * 3)]
        return tf.case(pairs, default=lambda: -x)

    assert [int(size(tf.constant(x))) for x in (1, 20, 200)] == [2, 60, -200]


def test_case_unpacks_a_list_of_one_unless_strict(tf):
    pairs = [(tf.constant(True), lambda: [tf.constant(7)])]

    assert tf.case(pairs, lambda: [tf.constant(0)]).shape == ()
    assert isinstance(tf.case(pairs, lambda: [tf.constant(0)], strict=True), list)


@pytest.mark.parametrize("form", [list, enumerate, lambda items: dict(enumerate(items))])
def test_switch_case_falls_to_the_default_or_the_last(tf, in_mode, form):
    branches = form([lambda: tf.constant(10), lambda: tf.constant(11)])
    branches = branches if isinstance(branches, dict) else list(branches)

    @in_mode
    def choose(i):
        return tf.switch_case(i, branches), tf.switch_case(i, branches, lambda: tf.constant(0))

    chosen = [tuple(map(int, choose(tf.constant(i)))) for i in (0, 1, 2, -1)]
    assert chosen == [(10, 10), (11, 11), (11, 0), (11, 0)]


def test_a_loop_without_back_prop_stops_gradients(tf, v1, v1_session):
    x = tf.constant(2.0)
    y = v1.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * x), (0, x), back_prop=False)[1]

    assert v1_session.run([y, *tf.gradients(y + x, x)]) == [16, 1]


def test_gradients_stop_where_they_are_told(tf, v1_session):
    a = tf.constant(3.0)
    b = a * a
    assert v1_session.run(tf.gradients(a * b, [a, b], stop_gradients=[b])) == [9, 3]


def test_an_array_describes_itself(tf, in_mode):
    @in_mode
    def rows():
        array = tf.TensorArray(tf.int32, 2, element_shape=[2])
        assert (array.dtype, array.element_shape) == (tf.int32, [2]) and not array.dynamic_size
        return array.write(0, [1, 2]).write(1, [3, 4]).stack(), array.size()

    assert [part.numpy().tolist() for part in rows()] == [[[1, 2], [3, 4]], 2]


def test_an_eager_array_takes_a_wide_index_and_may_be_empty(tf):
    array = tf.TensorArray(tf.float32, 2).write(tf.constant(1, tf.int64), 5.0)

    assert array.read(tf.constant(1, tf.int64)) == 5
    assert tf.TensorArray(tf.float32, 0).stack().shape == (0,)


def test_a_concrete_function_is_called_as_its_source_is(tf):
    scale = tf.function(lambda x, factor, y: x * factor + y, autograph=False)
    spec = tf.TensorSpec([None])
    doubled = scale.get_concrete_function(spec, 2, spec)
    x, y = tf.constant([1.0, 2.0]), tf.constant([10.0])

    assert doubled(x, 2, y).numpy().tolist() == doubled(y=y, x=x).numpy().tolist() == [12, 14]
    for arguments in (x, 3, y), (x,):
        with pytest.raises(TypeError):
            doubled(*arguments)


def test_functions_can_be_made_to_run_eagerly(tf):
    modes = []
    note = tf.function(lambda: modes.append(tf.executing_eagerly()), autograph=False)

    tf.config.run_functions_eagerly(True)
    try:
        assert tf.config.functions_run_eagerly()
        note()
    finally:
        tf.config.run_functions_eagerly(False)
    note()
    assert modes == [True, False]


def test_a_method_is_reached_through_its_class_or_an_instance(tf):
    class Scaler:
        factor = 3

        @tf.function(autograph=False)
        def scale(self, x):
            return x * self.factor

    scaler = Scaler()
    assert Scaler.scale(scaler, tf.constant(2)) == 6
    assert scaler.scale.get_concrete_function(tf.TensorSpec([], tf.int32))(tf.constant(5)) == 15


def test_a_tape_that_is_reset_forgets(tf):
    v = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        early = v * v
        tape.reset()
        total = early + 5 * v
    assert tape.gradient(total, v) == 5


def test_seeds_may_nest_as_the_targets_do(tf):
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        targets = {"a": x * 2, "b": x * 3}
    assert tape.gradient(targets, x, {"a": tf.constant(1.0), "b": tf.constant(10.0)}) == 32


def test_custom_gradient_may_be_called_to_make_the_decorator(tf):
    halves_gradient = tf.custom_gradient()(lambda x: (x * 1, lambda dy: dy / 2))
    x = tf.constant(4.0)

    with tf.GradientTape() as tape:
        tape.watch(x)
        y = halves_gradient(x)
    assert tape.gradient(y, x) == 0.5


def test_a_critical_section_orders_an_op_that_gives_nothing(tf, v1, v1_session):
    v = v1.Variable(1)
    step = tf.CriticalSection().execute(lambda: v.assign_add(2, read_value=False))

    v1_session.run(v.initializer)
    v1_session.run(step)
    assert v1_session.run(v) == 3


def test_dropout_takes_its_noise_shape_as_a_tensor(tf):
    rows = tf.nn.dropout(tf.ones([64, 3]), 0.5, tf.constant([64, 1]), seed=1).numpy()
    assert np.unique(rows, axis=0).tolist() == [[0, 0, 0], [2, 2, 2]]
