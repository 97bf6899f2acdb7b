"""A ranking model whose tables learn by Adam, then a start that adapts in a few inner steps."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(9)
    users = tf.Variable(rng.randn(6, 3).astype(np.float32), name="users")
    items = tf.Variable(rng.randn(8, 3).astype(np.float32), name="items")
    biases = tf.Variable(tf.zeros([8]), name="biases")
    tables = [users, items, biases]
    optimizer = tf.optimizers.Adam(learning_rate=np.float64(0.05), beta_1=0.8, name="adam")

    @tf.function(reduce_retracing=True)
    def score(user, item):
        products = tf.nn.embedding_lookup(users, user) * tf.nn.embedding_lookup(items, ids=item)
        return tf.reduce_sum(products, 1) + tf.gather(biases, item)

    def gradients_of(user, liked, other):
        with tf.GradientTape() as tape:
            loss = -tf.reduce_mean(tf.math.log(tf.sigmoid(score(user, liked) - score(user, other))))
        return tape.gradient(loss, tables)

    def batch():
        return rng.permutation(6)[:3], *rng.permutation(8)[:6].reshape(2, 3)

    for _ in range(4):
        optimizer.apply_gradients(zip(gradients_of(*batch()), tables))
    clipped, norm = tf.clip_by_global_norm(tf.function(gradients_of)(*batch()), 0.1)
    optimizer.apply_gradients(zip(clipped, tables))

    totals = [tf.zeros_like(table) for table in tables]
    for _ in range(2):
        totals = [total + g for total, g in zip(totals, gradients_of(*batch()))]
    pairs = zip(gradients_of(*batch()), gradients_of(*batch()))
    means = [tf.math.add_n(list(pair)) / 2 for pair in pairs]
    tf.optimizers.Adagrad(0.1).apply_gradients(zip(means, tables))
    sparse = gradients_of(*batch())[0]
    users.scatter_sub(tf.IndexedSlices(0.1 * sparse.values, sparse.indices))
    users.scatter_add(-sparse)
    users.assign_sub(tf.scalar_mul(0.1, sparse))

    def task_loss(table, item, rating):
        return tf.reduce_mean((tf.linalg.matvec(tf.gather(table, item), users[0]) - rating) ** 2)

    def meta_gradient(item, rating):
        def adapted_loss(task):
            fast = tf.convert_to_tensor(items)
            for _ in range(2):
                with tf.GradientTape() as inner:
                    inner.watch(fast)
                    loss = task_loss(fast, task[0][:2], task[1][:2])
                fast = fast - 0.1 * tf.convert_to_tensor(inner.gradient(loss, fast))
            return task_loss(fast, task[0][1:], task[1][1:])

        with tf.GradientTape() as outer:
            losses = tf.map_fn(adapted_loss, (item, rating), fn_output_signature=tf.float32)
        return [tf.convert_to_tensor(g) for g in outer.gradient(losses, [items, users])]

    tasks = tf.constant(rng.randint(8, size=(3, 4))), tf.constant(rng.randn(3, 4), tf.float32)
    return {
        "users": users,
        "items": items,
        "biases": biases,
        "norm": norm,
        "totals": totals[1],
        "sparse": [isinstance(sparse, tf.IndexedSlices), sparse.shape == (6, 3)],
        "meta": tf.concat(meta_gradient(*tasks), 0),
        "meta_traced": tf.concat(tf.function(meta_gradient)(*tasks), 0),
    }
