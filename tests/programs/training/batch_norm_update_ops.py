"""Batch normalization with moving averages in UPDATE_OPS, and a switch for training."""

import numpy as np

API = "v1"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(1)
    data = rng.randn(32, 4) * 3 + 1
    classes = (data[:, 0] > data[:, 1]).astype(int)
    x = tf.placeholder("float", [None, 4])
    y = tf.placeholder(tf.int64, [None])
    training = tf.placeholder_with_default(False, shape=(), name="training")

    def queued(h):
        size = h.get_shape()[-1:]
        beta = tf.get_variable("beta", size, initializer=tf.zeros_initializer)
        gamma = tf.get_variable("gamma", size, initializer=tf.ones_initializer)
        means = tf.get_variable("mean", size, initializer=tf.zeros_initializer(), trainable=False)
        spread = tf.get_variable("var", size, initializer=tf.ones_initializer(), trainable=False)
        mean, variance = tf.nn.moments(h, axes=[0], keep_dims=False, name="moments")
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_sub(means, (means - mean) * 0.1))
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, spread.assign(0.9 * spread + 0.1 * variance))
        mean, variance = tf.cond(training, lambda: (mean, variance), lambda: (means, spread))
        return tf.nn.batch_normalization(h, mean, variance, beta, gamma, variance_epsilon=1e-3)

    def averaged(h):
        batch_mean, batch_variance = tf.nn.moments(h, [0])
        ema = tf.train.ExponentialMovingAverage(decay=0.5)

        def update():
            with tf.control_dependencies([ema.apply([batch_mean, batch_variance])]):
                return tf.identity(batch_mean), tf.identity(batch_variance)

        mean, variance = tf.cond(
            pred=training,
            true_fn=update,
            false_fn=lambda: (ema.average(batch_mean), ema.average(batch_variance)),
        )
        return tf.nn.batch_normalization(h, mean, variance, None, None, 1e-3)

    w1 = tf.Variable(rng.randn(4, 6), dtype=tf.float32, name="w1")
    w2 = tf.Variable(rng.randn(6, 2), dtype=tf.float32, name="w2")
    with tf.variable_scope("bn"):
        hidden = tf.nn.relu(queued(x @ w1), name="hidden")
    logits = averaged(tf.matmul(a=hidden, b=w2))
    tf.losses.softmax_cross_entropy(tf.one_hot(y, depth=2), logits, label_smoothing=0.1)
    decay = tf.add_n([tf.nn.l2_loss(v) for v in tf.trainable_variables() if "bn" not in v.name])
    tf.losses.add_loss(tf.multiply(decay, 1e-3, name="decay"))
    loss = tf.losses.get_total_loss()

    step = tf.Variable(0, name="global_step", trainable=False)
    rate = tf.train.piecewise_constant(step, boundaries=[4, 8], values=[0.1, 0.05, 0.01])
    optimizer = tf.train.MomentumOptimizer(rate, momentum=0.9, use_nesterov=True)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train = optimizer.minimize(loss, global_step=step, colocate_gradients_with_ops=True)
    accuracy, count = tf.metrics.accuracy(labels=y, predictions=tf.argmax(logits, 1))

    with tf.Session() as sess:
        sess.run(tf.group(tf.global_variables_initializer(), tf.local_variables_initializer()))
        losses = [
            sess.run([train, loss], {x: data, y: classes, training: True})[1] for _ in range(12)
        ]
        sess.run(count, {x: data, y: classes})
        return {
            "losses": losses,
            "moving": sess.run(tf.global_variables("bn")[:4]),
            "logits": logits.eval({x: data[:4]}),
            "accuracy": accuracy.eval(),
            "slot": sess.run(optimizer.get_slot(w2, "momentum")),
            "slots": optimizer.get_slot_names(),
        }
