"""Deterministic policy gradients: fed action gradients, and target networks that trail behind."""

import numpy as np

API = "v1"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(4)
    bound = np.array([2.0, 0.5])

    def layer(x, name, units):
        start = tf.constant_initializer(rng.uniform(-0.5, 0.5, (x.shape.as_list()[1], units)))
        w = tf.get_variable(name + "_w", [x.shape[1], units], initializer=start)
        b = tf.get_variable(name + "_b", [1, units], initializer=tf.constant_initializer(0.1))
        return tf.add(tf.matmul(x, w), b)

    def actor(s, scope, **options):
        with tf.variable_scope(scope, **options):
            return tf.multiply(tf.nn.tanh(layer(s, "a", 2)), bound, name="scaled")

    def critic(s, a, scope, **options):
        with tf.variable_scope(scope, **options):
            return layer(tf.nn.elu(layer(tf.concat([s, a], -1), "h", 5)), "q", 1)

    state, after = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
    reward, done = tf.placeholder(tf.float32, [None, 1]), tf.placeholder(tf.bool, [None])
    action = actor(state, "online/actor")
    value = critic(state, action, "online/critic")
    future = critic(after, actor(after, "target/actor"), "target/critic")
    online, target = tf.global_variables("online"), tf.global_variables(scope="target")
    copy = tf.group(*[tf.assign(t, o) for t, o in zip(target, online)])
    trail = tf.group([t.assign(0.9 * t + 0.1 * o.value()) for t, o in zip(target, online)])

    wanted = tf.stop_gradient(reward + 0.99 * tf.where(done, tf.zeros_like(future), future))
    error = wanted - value
    loss = tf.reduce_mean(
        tf.where(tf.abs(error) < 1.0, 0.5 * tf.square(error), tf.abs(error) - 0.5)
    )
    step = tf.train.create_global_step()
    rate = tf.train.exponential_decay(0.05, step, decay_steps=2, decay_rate=0.8, staircase=True)
    train_critic = tf.train.AdamOptimizer(rate).minimize(
        loss, step, tf.trainable_variables("online/critic")
    )

    (slope,) = tf.gradients(ys=value, xs=action, name="slope", gate_gradients=True)
    fed_slope = tf.placeholder(tf.float32, [None, 2])
    policy = tf.trainable_variables("online/actor")
    pulls = tf.gradients(action, policy, grad_ys=-fed_slope)
    pulls = [tf.div(g, tf.to_float(tf.shape(state)[0])) for g in pulls]
    train_actor = tf.train.RMSPropOptimizer(0.01, epsilon=1e-5).apply_gradients(zip(pulls, policy))
    partial = tf.gradients(
        value, [state, after], stop_gradients=[action], unconnected_gradients="zero"
    )
    weighted = tf.gradients([action], [policy[1]], [np.ones((6, 2), np.float32)])

    ema = tf.train.ExponentialMovingAverage(0.9, num_updates=step)
    with tf.control_dependencies([train_actor]):
        train_actor = ema.apply(policy)

    def shadow(getter, name, *args, **kwargs):
        return ema.average(getter(name, *args, **kwargs))

    smooth = actor(state, "online/actor", reuse=True, custom_getter=shadow)

    with tf.Session() as sess:
        sess.run(tf.initializers.global_variables())
        sess.run(copy)
        losses = []
        for _ in range(8):
            s = rng.randn(6, 3)
            feed = {state: s, after: s + 0.1, reward: rng.randn(6, 1), done: rng.rand(6) < 0.3}
            losses.append(sess.run([loss, train_critic], {**feed, action: rng.randn(6, 2)})[0])
            sess.run(train_actor, {state: s, fed_slope: sess.run(slope, {state: s})})
            sess.run(trail)
        return {
            "losses": losses,
            "future": sess.run(future, feed),
            "smooth": sess.run(smooth, feed),
            "partial": sess.run(partial, feed),
            "weighted": sess.run(weighted, feed),
            "average_name": ema.average_name(policy[0]),
        }
