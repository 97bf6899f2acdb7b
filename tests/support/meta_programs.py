"""A session's training graph that either library can build, and ways to go on from its files."""

import numpy as np

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]], np.float32)


def build(tf):
    """Add a partitioned variable, a table, a branch and an optimizer. Give the input and loss."""
    x = tf.placeholder(tf.float32, [None, 3], name="x")
    start = tf.constant_initializer(0.25)
    parts = tf.fixed_size_partitioner(2)
    table = tf.get_variable(
        "table", [5, 3], initializer=start, partitioner=parts, use_resource=True
    )
    w = tf.get_variable("w", initializer=np.tri(3, dtype="f"))

    seen = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0.0, name="seen")
    key = tf.constant(7, tf.int64)
    tf.add_to_collection("count", seen.insert(key, seen.lookup(key) + 1))
    tf.identity(seen.lookup(key), name="steps")

    y = x @ w + tf.nn.embedding_lookup(table, [4, 1])
    loss = tf.reduce_mean(tf.cond(x[0, 0] > 0, lambda: y * y, lambda: y), name="loss")
    tf.train.AdamOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())

    for key, value in [("out", loss), ("sizes", 3), ("rates", 0.5), ("words", "é")]:
        tf.add_to_collection(key, value)
    return x, loss


def train(tf, session):
    """Take three steps, with only the default graph's names and collections to go by."""
    (step,), (loss,) = tf.get_collection("train_op"), tf.get_collection("out")
    losses = []
    for _ in range(3):
        session.run([step, tf.get_collection("count")], {"x:0": X})
        losses.append(session.run(loss, {"x:0": X}))
    return [
        losses,
        session.run([tf.train.get_global_step(), "steps:0"]),
        session.run(tf.trainable_variables()),
    ]


def trained_and_saved(tf, write):
    """Train, call `write(session, x, loss)`, and give what more training then gives."""
    with tf.Graph().as_default(), tf.Session() as session:
        x, loss = build(tf)
        session.run(tf.global_variables_initializer())
        train(tf, session)
        write(session, x, loss)
        return train(tf, session)


def resumed(tf, read):
    """What training gives after `read(session)` in an empty graph."""
    with tf.Graph().as_default(), tf.Session() as session:
        read(session)
        kept = [tf.get_collection(key) for key in ("sizes", "rates", "words")]
        assert kept == [[3], [0.5], ["é".encode()]]
        return train(tf, session)
