"""What is derived from weights alone is kept, and no way of changing them leaves it stale."""

import contextlib
import threading

import numpy as np
import pytest

import highlevel as tf

WARM = 5  # More calls than it takes for weights to settle.
SIDE = 96


def whole(*shape):
    """Small integers, whose sums are exact."""
    return np.random.default_rng(shape).integers(-2, 3, shape).astype(np.float32)


X = whole(20, SIDE)


def uses(w):
    """Packed in both directions, transposed, cast, as a filter, and as a small row."""
    filters = tf.reshape(w, [2, 1, SIDE // 2, SIDE])
    image = X.reshape(1, 40, 1, SIDE // 2)
    return [
        X @ w,
        tf.matmul(X, w, transpose_b=True),
        X @ tf.transpose(w * 2),
        tf.cast(tf.cast(X, tf.bfloat16) @ tf.cast(w, tf.bfloat16), tf.float32),
        tf.nn.conv2d(image, filters, 1, "VALID"),
        X + tf.reshape(tf.reduce_sum(w, 0), [1, SIDE]),
    ]


def assert_current(f, w):
    expected = uses(tf.constant(w.numpy()))
    for _ in range(WARM):
        for found, wanted in zip(f(), expected, strict=True):
            np.testing.assert_array_equal(found, wanted)


def aborted(w):
    with contextlib.suppress(KeyError), tf.transaction(w):
        w[3].assign(tf.ones([SIDE]))
        assert_current(lambda: uses(w), w)
        raise KeyError


def committed(w):
    with tf.transaction(w):
        tf.raw_ops.ResourceApplyGradientDescent(var=w.handle, alpha=1.0, delta=tf.ones(w.shape))


def given_back(w):
    """Its old buffer is written over while no variable has it."""
    old = tf.function(lambda: (w.read_value(), w.assign(tf.zeros(w.shape)))[0] + 1)()
    w.assign(old)


CHANGES = {
    "assign": lambda w: w.assign(-whole(SIDE, SIDE)),
    "assign_add": lambda w: w.assign_add(tf.ones(w.shape)),
    "a slice": lambda w: w[5, 7].assign(9.0),
    "scatter": lambda w: w.scatter_add([4], tf.ones([1, SIDE])),
    "a chain": lambda w: tf.function(lambda x: w.assign(x * 2 - x) is None)(tf.ones(w.shape)),
    "an abort": aborted,
    "an optimizer in a transaction": committed,
    "its buffer given back": given_back,
}


@pytest.mark.parametrize("wrap", [tf.function, lambda f: f], ids=["traced", "eager"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen_at_once(change, wrap):
    w = tf.Variable(whole(SIDE, SIDE))
    f = wrap(lambda: uses(w))

    for _ in range(2):
        assert_current(f, w)
        CHANGES[change](w)
    assert_current(f, w)


def test_one_trace_tells_variables_apart():
    f = tf.function(uses)
    for w in [tf.Variable(whole(SIDE, SIDE) * sign) for sign in (1, -1)] * 2:
        assert_current(lambda w=w: f(w), w)


def test_another_shape_over_the_same_buffer():
    w = tf.Variable(whole(4, 6), shape=[None, None])
    f = tf.function(lambda: tf.transpose(w))
    for shape in [(4, 6), (6, 4)]:
        w.assign(tf.reshape(w, shape))
        assert {f().numpy().tobytes() for _ in range(WARM)} == {w.numpy().T.tobytes()}


def test_a_change_by_another_process_is_seen(tmp_path, run_python):
    model = tf.Module()
    model.w = w = tf.Variable(whole(SIDE, SIDE))
    f = tf.function(lambda: uses(w))
    assert_current(f, w)

    with tf.Store(tmp_path / "store") as store:
        store.attach(model)
        assert_current(f, w)
        run_python("-c", "import highlevel as tf; tf.Store('store')['w'][5, 7].assign(9.0)")
        assert w.numpy()[5, 7] == 9
        assert_current(f, w)


def test_threads_see_whole_versions_and_their_own_updates():
    w, x = tf.Variable(tf.zeros([SIDE, SIDE])), tf.ones([20, SIDE])
    f, faults = tf.function(lambda: x @ w), []

    def work():
        for _ in range(20):
            least = float(w.assign_add(tf.ones(w.shape))[0, 0]) * SIDE
            seen = [np.unique(f()) for _ in range(WARM)]
            faults.extend(each for each in seen if len(each) > 1 or each[0] < least)

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not faults and float(f()[0, 0]) == 60 * SIDE


def bytes_made(f):
    with tf.profile() as profile:
        f()
    return {total.op: total.bytes for total in profile.ops}


def test_weights_are_derived_once_and_still_updated_in_place():
    w, x = tf.Variable(whole(SIDE, SIDE)), tf.constant(X)
    f, ones = tf.function(lambda: x @ tf.transpose(w)), tf.ones(w.shape)
    update = tf.function(lambda: w.assign_add(ones) is None)

    for _ in range(2):
        made = [bytes_made(f) for _ in range(WARM)]
        assert [each["Transpose"] > 0 for each in made] == [True, True, True, False, False]
        assert [each["MatMul"] > X.nbytes for each in made] == [False, False, True, False, False]
        assert not any(bytes_made(update).values())


def test_the_allowance_can_be_lowered(run_python, counting_allocator):
    code = """
import ctypes, highlevel as hl
weights, x = hl.Variable(hl.ones([1024, 1024])), hl.ones([32, 1024])
allocator = ctypes.CDLL(None)
allocator.take_peak_bytes()
assert all((x @ weights)[0, 0] == 1024 for _ in range(5))
print(allocator.take_peak_bytes() >> 22)
"""
    copies = lambda limit: run_python("-c", code, LD_PRELOAD=counting_allocator, **limit).stdout
    assert [copies({}), copies({"RAWOPS_PACKED_MB": "3"})] == ["1\n", "0\n"]
