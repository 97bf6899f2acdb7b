"""A quantized autoencoder: custom gradients, a codebook lookup and a reversed gradient."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(7)
    data = rng.randn(10, 4).astype(np.float32)
    encoder = tf.Variable(
        rng.randn(4, 3), dtype="float32", constraint=lambda w: tf.clip_by_value(w, -1, 1)
    )
    codebook = tf.Variable(initial_value=rng.randn(5, 3).astype("f"), name="codebook")
    decoder = tf.Variable(tf.eye(3, num_columns=4))
    gain = tf.Variable(1.5)
    usage = tf.Variable(tf.zeros(5), trainable=False)

    @tf.custom_gradient
    def binarize(x):
        def grad(upstream):
            return upstream * tf.cast(tf.less_equal(tf.abs(x), 0.9), upstream.dtype)

        return tf.sign(x), grad

    @tf.custom_gradient
    def reverse(x, strength):
        return tf.identity(x), lambda dy: (tf.negative(dy) * strength, None)

    @tf.custom_gradient
    def amplify(x):
        def grad(dy, variables=None):
            return dy * gain, [tf.clip_by_norm(tf.reduce_sum(dy * x), 0.1) for _ in variables]

        return x * gain, grad

    @tf.custom_gradient
    def halves(x):
        return (x[:, :2], x[:, 2:]), lambda left, right: tf.concat([left, 2 * right], axis=-1)

    optimizer = tf.optimizers.RMSprop(0.02, rho=0.8, momentum=0.5, centered=True, weight_decay=0.01)
    variables = {"encoder": encoder, "codebook": codebook, "decoder": decoder, "gain": gain}

    def step(x):
        with tf.GradientTape() as tape:
            z = amplify(tf.matmul(x, binarize(encoder) * tf.reduce_mean(tf.abs(encoder))))
            distances = tf.math.squared_difference(z[:, None], codebook[None, ...])
            nearest = tf.argmin(tf.reduce_sum(distances, -1), axis=-1, output_type=tf.int32)
            code = tf.gather(params=codebook, indices=nearest)
            with tape.stop_recording():
                usage.assign_add(tf.math.bincount(nearest, minlength=5, dtype=tf.float32))
            left, right = halves((z + tf.stop_gradient(code - z)) @ decoder - x)
            loss = tf.add_n(
                [
                    tf.reduce_mean(left**2) + tf.reduce_mean(tf.abs(right)),
                    tf.reduce_mean((tf.stop_gradient(input=z, name="fixed") - code) ** 2),
                    0.25 * tf.math.reduce_std(reverse(z, 0.5)),
                ]
            )
        gradients = tape.gradient(loss, variables)
        dense = tf.nest.map_structure(tf.convert_to_tensor, gradients)
        optimizer.apply_gradients((dense[key], variables[key]) for key in variables)
        return loss

    losses = [step(data) for _ in range(3)]
    optimizer.learning_rate.assign(optimizer.learning_rate * 0.5)
    traced = tf.function(step)
    losses += [traced(data) for _ in range(2)]
    optimizer.learning_rate = 0.001
    losses += [traced(data) for _ in range(2)]
    return {"losses": tf.stack(losses), "usage": usage, **variables}
