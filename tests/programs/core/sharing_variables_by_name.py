"""Variable scopes, templates, and the arguments that TensorFlow 1 spelled differently."""

import numpy as np

API = "v1"


def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "no error"


def scopes(tf):
    def layer():
        with tf.variable_scope(None, "layer"):
            return tf.get_variable("w", [2], initializer=tf.ones_initializer())

    with tf.name_scope("ignored"), tf.variable_scope("net", regularizer=tf.reduce_sum) as net:
        first = [layer(), layer()]
        sum_name = tf.add(1, 2, name="sum").name
    with tf.variable_scope("net", reuse=True):
        second = [layer(), layer()]
    with tf.variable_scope("elsewhere"), tf.variable_scope(net, dtype=tf.int32):
        tf.get_variable("count", [])
        tf.get_variable_scope().reuse_variables()
        tf.get_variable("count", [])
    with tf.variable_scope("doubled", custom_getter=lambda getter, **k: 2 * getter(**k)):
        doubled = tf.get_variable("w", initializer=[1.0, 2.0])

    def scale(x, start):
        return x * tf.get_variable("by", [], initializer=tf.constant_initializer(start))

    triple, half = (tf.make_template("scale", scale, start=start) for start in (3.0, 0.5))
    scaled = triple(half(triple(2.0)))
    tf.get_local_variable("seen", [], tf.int64)
    tf.Variable(0, False, collections=[tf.GraphKeys.LOCAL_VARIABLES], name="step")

    facts = {
        "shared": [a is b for a, b in zip(first, second)],
        "sum_name": sum_name,
        "globals": [v.name for v in tf.global_variables()],
        "locals": [v.name for v in tf.local_variables()],
        "trainable": [v.name for v in tf.trainable_variables()],
        "in_net": [v.name for v in net.global_variables()],
        "in_template": [v.name for v in half.trainable_variables],
        "tensor_as_shape": outcome(lambda: tf.get_variable("x", tf.placeholder(tf.int32, [1]))),
        "open_shape": outcome(lambda: tf.get_variable("y", [None, 2])),
        "value_and_shape": outcome(lambda: tf.get_variable("z", [1], initializer=[1.0])),
    }
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    return facts, {"doubled": doubled, "scaled": scaled, "losses": losses[:2]}


def spellings(tf):
    x = tf.constant([[1, -7], [5, 2]])
    shards = [tf.constant([0.0, 1.0]), tf.constant([2.0, 3.0])]
    return {
        "sum": tf.reduce_sum(x, reduction_indices=1, keep_dims=True),
        "argmax": tf.argmax(x, dimension=1),
        "expanded": tf.expand_dims(x, dim=0),
        "rows": tf.where([True, False], x, -x),
        "div": tf.div(x, 2),
        "float_div": tf.div(tf.to_float(x), 2),
        "log": tf.log(tf.to_double(1)),
        "cond": tf.cond(x[0, 0] > 0, fn1=lambda: [x], fn2=lambda: [-x]),
        "strict": tf.cond(x[0, 0] > 0, lambda: [x], lambda: [-x], strict=True),
        "loop": tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0]),
        "same": tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0], return_same_structure=True),
        "mod": tf.nn.embedding_lookup(shards, [1, 2]),
        "in_runs": tf.nn.embedding_lookup(shards, [1, 2], "div"),
        "typed": tf.ones_initializer(tf.int64)([2]),
        "through_v2": tf.compat.v2.compat.v1.to_int32(2.5),
    }


def run(tf):
    facts, fetches = scopes(tf)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        waiting = session.run(tf.report_uninitialized_variables())
        session.run(tf.local_variables_initializer())
        return {
            **facts,
            **session.run({**fetches, **spellings(tf)}),
            "waiting": np.array([name.decode() for name in waiting]),
            "none_waiting": len(session.run(tf.report_uninitialized_variables())),
        }
