"""A clipped policy gradient with a shared value head, and returns from a reversed `scan`."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(8)
    body = tf.Variable(tf.constant(rng.randn(3, 6) * 0.5, dtype=tf.float32))
    policy = tf.Variable(tf.convert_to_tensor(rng.randn(6, 4) * 0.5, tf.float32))
    value = tf.Variable(tf.zeros_initializer()(shape=(6,), dtype=tf.float32))
    unused = tf.Variable([1.0, 2.0])
    variables = [body, policy, value, unused]
    optimizer = tf.optimizers.Adam(1e-2, epsilon=1e-5, global_clipnorm=0.5)
    optimizer.build(variables)

    def forward(states):
        hidden = tf.nn.l2_normalize(tf.tanh(tf.matmul(states, body)), axis=-1)
        return tf.nn.log_softmax(hidden @ policy), tf.einsum("bh,h->b", hidden, value)

    def returns_of(rewards):
        rewards = tf.cast(rewards, dtype=tf.float32)
        sums = tf.scan(lambda total, r: r + 0.9 * total, rewards, initializer=0.0, reverse=True)
        return (sums - tf.math.reduce_mean(sums)) / (tf.math.reduce_std(sums) + np.finfo("f").eps)

    def update(states, actions, old, returns):
        with tf.GradientTape() as tape:
            logs, values = forward(states)
            rows = tf.range(tf.shape(actions, out_type=tf.int64)[0])
            chosen = tf.gather_nd(logs, tf.stack([rows, actions], axis=1))
            ratio = tf.exp(chosen - old)
            advantage = returns - tf.stop_gradient(values)
            clipped = tf.clip_by_value(ratio, clip_value_min=0.98, clip_value_max=1.02)
            gain = tf.minimum(ratio * advantage, clipped * advantage)
            entropy = -tf.reduce_sum(tf.exp(logs) * logs, axis=-1, keepdims=True)
            misses = tf.boolean_mask(values - returns, actions != 3)
            loss = -tf.reduce_mean(gain) + tf.nn.l2_loss(misses) - 0.01 * tf.reduce_mean(entropy)
        gradients = tape.gradient(
            loss, variables, unconnected_gradients=tf.UnconnectedGradients.ZERO
        )
        tf.debugging.assert_all_finite(loss, "the loss")
        optimizer.apply_gradients(zip(gradients, variables))
        return loss

    @tf.function
    def epochs(*batch):
        def one(i, losses):
            return i + 1, losses.write(i, update(*batch))

        start = (0, tf.TensorArray(tf.float32, size=3))
        return tf.while_loop(lambda i, _: i < 3, one, start, parallel_iterations=1)[1].stack()

    history = []
    for _ in range(3):
        states, actions = rng.randn(7, 3).astype(np.float32), rng.randint(4, size=7)
        old = tf.gather(forward(states)[0], actions, batch_dims=1)
        returns = returns_of(rng.rand(7))
        history.append(epochs(states, actions, old, returns))
        update(states, actions, old.numpy().astype(float), returns)

    # A whole episode on one tape, step by step.
    with tf.GradientTape() as tape:
        terms = []
        for state, action, reward in zip(states, actions, rng.rand(7)):
            logs, estimate = forward(tf.expand_dims(tf.convert_to_tensor(state), 0))
            terms.append(-logs[0, action] * (reward - estimate[0]))
        total = sum(terms)
    episode = tape.gradient(total, variables)
    return {
        "history": history,
        "policy": policy,
        "value": value,
        "unused": unused,
        "episode": episode[0],
        "unconnected": [g is None for g in episode],
        "state": len(optimizer.variables),
    }
