"""A variational autoencoder of Modules that build at their first call, trained in a `function`."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(5)

    class Dense(tf.Module):
        def __init__(self, units, activation=None, name=None):
            super().__init__(name=name)
            self.units, self.activation = units, activation

        @tf.Module.with_name_scope
        def __call__(self, x):
            if not hasattr(self, "w"):
                start = rng.randn(x.shape[-1], self.units) * 0.3
                self.w = tf.Variable(start, dtype=tf.float32, name="w")
                self.b = tf.Variable(tf.zeros(shape=self.units), name="b")
            y = tf.linalg.matmul(x, self.w) + self.b
            return self.activation(y) if self.activation else y

    class Autoencoder(tf.Module):
        def __init__(self):
            super().__init__()
            self.encoder = [Dense(6, tf.nn.gelu, name="hidden"), Dense(4, name="code")]
            self.decoder = {"out": Dense(5, name="out")}
            rate = tf.optimizers.schedules.ExponentialDecay(0.05, decay_steps=4, decay_rate=0.5)
            self.optimizer = tf.optimizers.Adam(learning_rate=rate, amsgrad=True, clipnorm=1.0)

        def loss(self, x, noise):
            code = self.encoder[1](self.encoder[0](x))
            mean, log_variance = tf.split(code, num_or_size_splits=2, axis=1)
            z = noise * tf.exp(log_variance * 0.5) + mean
            misses = tf.nn.sigmoid_cross_entropy_with_logits(
                labels=x, logits=self.decoder["out"](z)
            )
            prior = log_normal(z, 0.0, 0.0) - log_normal(z, mean, log_variance)
            return tf.reduce_mean(tf.reduce_sum(misses, axis=[1]) - prior)

        @tf.function(input_signature=[tf.TensorSpec([None, 5]), tf.TensorSpec([None, 2])])
        def train(self, x, noise):
            with tf.GradientTape() as tape:
                loss = self.loss(x, noise)
            variables = tape.watched_variables()
            gradients = tape.gradient(target=loss, sources=variables)
            self.optimizer.apply_gradients(grads_and_vars=zip(gradients, variables))
            return {"loss": loss, "norm": tf.linalg.global_norm(gradients)}

    def log_normal(sample, mean, log_variance):
        log_two_pi = tf.math.log(2.0 * np.pi)
        terms = (sample - mean) ** 2.0 * tf.exp(-log_variance) + log_variance + log_two_pi
        return tf.reduce_sum(-0.5 * terms, axis=1)

    model, history = Autoencoder(), []
    for i in range(10):
        x = (rng.rand(4 + i % 2, 5) > 0.5).astype(np.float32)
        report = model.train(x, rng.randn(len(x), 2))
        history.append([report["loss"].numpy(), float(report["norm"])])

    with tf.GradientTape() as tape:
        outside = tf.function(model.loss)(x, np.ones((len(x), 2), np.float32))
    gradients = tape.gradient(outside, model.trainable_variables)
    return {
        "history": history,
        "gradients": tf.concat([tf.reshape(g, [-1]) for g in gradients], 0),
        "names": [v.name for v in model.trainable_variables],
        "iterations": int(model.optimizer.iterations.numpy()),
        "rate": float(model.optimizer.learning_rate),
        "submodules": [m.name for m in model.submodules],
    }
