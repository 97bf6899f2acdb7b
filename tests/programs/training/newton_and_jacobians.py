"""Second-order methods in float64: Newton-CG, per-example gradients, and a differential equation."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-6, 1e-8


def run(tf):
    rng = np.random.RandomState(6)
    features, labels = rng.randn(20, 3), rng.randint(2, size=20) * 2.0 - 1
    w = tf.Variable(np.zeros(3))

    def losses(x, y):
        return tf.math.softplus(-y * tf.linalg.matvec(x, w))

    def derivatives():
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                loss = tf.reduce_mean(losses(features, labels)) + 0.05 * tf.tensordot(w, w, 1)
            gradient = inner.gradient(loss, w)
        return gradient, outer.jacobian(gradient, w)

    for step in (derivatives, tf.function(derivatives), derivatives):
        gradient, hessian = step()
        w.assign_sub(np.linalg.solve(hessian, gradient))

    @tf.function(
        input_signature=[tf.TensorSpec([None, 3], tf.float64), tf.TensorSpec([None], "float64")]
    )
    def per_example(x, y):
        with tf.GradientTape() as tape:
            each = losses(x, y)
        return tape.jacobian(each, {"w": w})["w"]

    @tf.function(input_signature=[tf.TensorSpec([None, 3], tf.float64)])
    def sensitivities(x):
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(x)
            y = tf.nn.softmax(x * w)[:, :2]
        return tape.batch_jacobian(y, x)

    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            loss = tf.reduce_logsumexp(losses(features, labels))
        gradient = inner.gradient(loss, [w])
    product = outer.gradient(
        gradient, [w], output_gradients=[tf.constant([1.0, 0, -1], tf.float64)]
    )

    # u'' = -u, with u(0) = 0 and u'(0) = 1.
    net = [tf.Variable(rng.randn(*shape) * 0.5) for shape in [(1, 6), (6,), (6, 1)]]
    optimizer = tf.optimizers.SGD(learning_rate=0.0078125, momentum=0.5, nesterov=True)

    @tf.function
    def fit(t):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(t)
            u = tf.sin(t @ net[0] + net[1]) @ net[2]
            du = tape.gradient(u, t)
            residual = tape.gradient(du, t) + u
            loss = tf.reduce_mean(tf.square(residual)) + u[0, 0] ** 2 + (du[0, 0] - 1) ** 2
        optimizer.apply(tape.gradient(loss, net), net)
        return loss

    times = tf.cast(tf.linspace(0.0, 2.0, 9), tf.float64)[:, tf.newaxis]
    return {
        "w": w,
        "hessian": hessian,
        "per_example": per_example(features[:5], labels[:5]),
        "sensitivities": sensitivities(features[:4]),
        "product": product[0],
        "fit": [fit(times).numpy() for _ in range(5)],
    }
