"""Gradients averaged over towers and accumulated over batches, some of them sparse."""

import numpy as np

API = "v1"
RTOL, ATOL = 1e-3, 1e-5


def run(tf):
    rng = np.random.RandomState(3)
    ids = tf.placeholder(tf.int32, [None, 3])
    targets = tf.placeholder(tf.float32, [None])
    table = tf.Variable(np.float32(rng.randn(9, 4)), name="table")
    head = tf.Variable(np.float32(rng.randn(4)), name="head")
    optimizer = tf.train.AdagradOptimizer(0.3, initial_accumulator_value=0.2)

    towers, losses = [], []
    for i, (x, y) in enumerate(zip(tf.split(ids, 2), tf.split(targets, 2))):
        with tf.device("/cpu:0"), tf.name_scope(f"tower_{i}"):
            pooled = tf.reduce_mean(tf.nn.embedding_lookup(table, x, max_norm=2.0), axis=1)
            losses.append(tf.losses.huber_loss(y, tf.tensordot(pooled, head, axes=1), delta=0.5))
            plain = tf.reduce_sum(tf.gather(table, x[:, 0]) ** 2) * 0.01
            towers.append(optimizer.compute_gradients(losses[-1] + plain, var_list=[table, head]))

    averages = []
    for pairs in zip(*towers):
        stacked = tf.concat(axis=0, values=[tf.expand_dims(g, 0) for g, _ in pairs])
        averages.append((tf.reduce_mean(stacked, 0), pairs[0][1]))
    totals = [tf.Variable(tf.zeros_like(v), trainable=False) for _, v in averages]
    clear = [total.assign(tf.zeros_like(total)) for total in totals]
    gather = [total.assign_add(g) for total, (g, _) in zip(totals, averages)]
    gather_raw = [tf.assign_add(total, g) for total, (g, _) in zip(totals, towers[0])]
    apply = optimizer.apply_gradients([(t / 3, v) for t, (_, v) in zip(totals, averages)])

    sparse = towers[0][0][0]
    summed = tf.add_n([pairs[0][0] for pairs in towers])
    halved = tf.IndexedSlices(sparse.values * 0.5, sparse.indices, dense_shape=sparse.dense_shape)
    apply_sparse = optimizer.apply_gradients([(halved, table)])
    clipped = [(tf.clip_by_value(g, -0.1, 0.1), v) for g, v in towers[1]]
    apply_clipped = optimizer.apply_gradients(clipped)
    apply_normed = optimizer.apply_gradients([(tf.clip_by_norm(g, 0.1), v) for g, v in towers[1]])
    wide = tf.cast(sparse, tf.float64)

    def batch():
        return {ids: rng.randint(9, size=(4, 3)), targets: rng.randn(4)}

    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(3):
            sess.run(clear)
            for op in (gather, gather, gather_raw):
                sess.run(op, batch())
            sess.run(apply)
            for op in (apply_sparse, apply_clipped, apply_normed):
                sess.run(op, batch())
        feed = batch()
        fetched = sess.run(sparse, feed)
        dense = np.zeros(fetched.dense_shape, np.float32)
        np.add.at(dense, fetched.indices, fetched.values)
        return {
            "table": sess.run(table),
            "head": sess.run(head),
            "fetched": dense,
            "summed": sess.run(summed, feed),
            "scaled": sess.run(tf.multiply(sparse, 2.0) + tf.zeros_like(sparse), feed),
            "wide": sess.run(tf.convert_to_tensor(wide), feed),
            "kinds": [isinstance(g, tf.IndexedSlices) for g in (sparse, summed, wide)],
            "described": [
                sparse.graph is tf.get_default_graph(),
                sparse.op is sparse.values.op,
                sparse.name == sparse.values.name,
                sparse.shape.is_compatible_with([9, 4]),
            ],
        }
