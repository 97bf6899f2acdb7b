import numpy as np
import pytest
import tensorflow

import highlevel.compat.v2

ROWS = np.float32([[1, 2], [3, 4], [5, 6]])


def filled(tf, **options):
    return tf.TensorArray(tf.float32, 3, **options).unstack(ROWS)


def stack_after_a_read(tf):
    array = filled(tf, element_shape=[2])
    return array.read(1), array.stack()


def read_twice(tf):
    array = filled(tf)
    return array.read(1), array.read(1)


def raw_lists(tf):
    ops, typed = tf.raw_ops, {"element_dtype": tf.float32}
    items = ops.TensorListScatterV2(
        tensor=ROWS, indices=[3, 0, 1], element_shape=[-1], num_elements=5
    )
    items = ops.AddN(inputs=[items, ops.ZerosLike(x=items), items])
    items, last = ops.TensorListPopBack(input_handle=items, element_shape=[2], **typed)
    items = ops.TensorListResize(input_handle=items, size=3)
    joined = ops.TensorListConcatV2(
        input_handle=items, element_shape=[-1], leading_dims=[2, 2, 5], **typed
    )
    return last, *joined, ops.TensorListElementShape(input_handle=items, shape_type=tf.int32)


PROGRAMS = {
    "stack_after_a_read": stack_after_a_read,
    "read_twice": read_twice,
    "raw_lists": raw_lists,
    "rewrite": lambda tf: filled(tf).write(0, [9.0, 9.0]).concat(),
    "read_past_the_end": lambda tf: filled(tf).read(3),
    "write_past_the_end": lambda tf: filled(tf).write(3, ROWS[0]).stack(),
    "other_shape": lambda tf: filled(tf).write(0, [1.0]).stack(),
    # With no gap, which TensorFlow's graphs fill with stale memory.
    "grow": lambda tf: filled(tf, dynamic_size=True).scatter([4, 3], ROWS[:2]).stack(),
    "split": lambda tf: tf.TensorArray(tf.float32, 2).split(ROWS, [1, 2]).read(1),
    "unwritten": lambda tf: tf.TensorArray(tf.int32, 2, element_shape=[3]).gather([1]),
    "map": lambda tf: tf.map_fn(lambda row: (row[0], row * 2), ROWS, (tf.float32, tf.float32)),
    "scan": lambda tf: tf.scan(lambda a, row: a * row, ROWS, tf.ones([2]), reverse=True),
    "foldr": lambda tf: tf.foldr(lambda a, row: a - row, ROWS),
    "assert_equal": lambda tf: tf.debugging.assert_equal(ROWS, ROWS + 1),
    "assert_rank": lambda tf: tf.debugging.assert_rank(ROWS, 1),
}


def outcome(tf, program, traced):
    def call():
        return program(tf)

    try:
        result = (tf.function(call, autograph=False) if traced else call)()
    except Exception as error:
        return type(error).__name__
    return [(leaf.dtype.name, leaf.numpy().tolist()) for leaf in tf.nest.flatten(result)]


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_same_outcome(name, traced):
    program = PROGRAMS[name]
    assert outcome(highlevel.compat.v2, program, traced) == outcome(tensorflow, program, traced)
