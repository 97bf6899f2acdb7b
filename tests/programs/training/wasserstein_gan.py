"""A GAN with a gradient penalty: two optimizers, each with its own `var_list`."""

import numpy as np

API = "v1"
RTOL, ATOL = 2e-3, 2e-4


def run(tf):
    rng = np.random.RandomState(2)

    def linear(x, units, scope):
        shape = [x.shape[1], units]
        with tf.variable_scope(scope):
            start = tf.constant_initializer(rng.randn(int(x.shape[1]), units) * 0.5)
            w = tf.get_variable("w", shape=shape, dtype=tf.float32, initializer=start)
            return tf.matmul(x, w) + tf.get_variable("b", initializer=tf.fill([units], 0.1))

    def generator(z):
        with tf.variable_scope("generator"):
            return linear(tf.nn.softplus(linear(z, 6, "hidden")), 2, "out")

    def critic(x, reuse=None):
        with tf.variable_scope("critic", reuse=reuse):
            h = tf.nn.leaky_relu(features=linear(x, 6, "first"), alpha=0.2)
            h = linear(h, 4, "second")
            return tf.squeeze(linear(tf.maximum(0.1 * h, tf.tanh(h)), 1, "out"), axis=[1])

    real = tf.placeholder(tf.float32, [None, 2])
    noise = tf.placeholder(tf.float32, [None, 3])
    alpha = tf.placeholder(tf.float32, [None, 1])
    fake = generator(noise)
    on_real, on_fake = critic(real), critic(fake, reuse=True)
    between = real + alpha * (fake - real)
    slope = tf.gradients(critic(between, True), [between], colocate_gradients_with_ops=True)[0]
    norms = tf.sqrt(tf.reduce_sum(tf.square(slope), reduction_indices=[1]))
    penalty = tf.reduce_mean((norms - 1.0) ** 2) + 0.1 * tf.reduce_mean(tf.norm(slope, axis=1))
    drift = 0.1 * tf.reduce_mean(tf.square(on_real))
    critic_loss = tf.reduce_mean(on_fake) - tf.reduce_mean(on_real) + 10 * penalty + drift
    generator_loss = tf.reduce_mean(
        tf.nn.sigmoid_cross_entropy_with_logits(logits=on_fake, labels=tf.ones_like(on_fake))
    )

    critics = tf.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES, scope="critic")
    makers = [v for v in tf.trainable_variables() if v.name.startswith("generator")]
    adam = tf.train.AdamOptimizer(learning_rate=1e-2, beta1=0.5, beta2=0.9, name="CriticAdam")
    train_critic = adam.minimize(critic_loss, var_list=critics)
    train_maker = tf.train.RMSPropOptimizer(5e-3, decay=0.9, momentum=0.1, centered=True).minimize(
        generator_loss,
        var_list=makers,
        gate_gradients=tf.train.Optimizer.GATE_NONE,
        aggregation_method=tf.AggregationMethod.EXPERIMENTAL_TREE,
    )
    clip = [v.assign(tf.clip_by_value(v, -0.9, 0.9)) for v in critics]

    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        history = []
        for _ in range(6):
            feed = {real: rng.randn(8, 2) + 2, noise: rng.randn(8, 3), alpha: rng.rand(8, 1)}
            history.append(sess.run([critic_loss, penalty, generator_loss], feed))
            sess.run(train_critic, feed)
            sess.run(clip)
            train_maker.run(feed_dict=feed)
        return {
            "history": history,
            "samples": sess.run(fake, {noise: np.eye(3)}),
            "unconnected": [g is None for g in tf.gradients(on_real, makers)],
            "state": sorted(v.name for v in adam.variables()),
        }
