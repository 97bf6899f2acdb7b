"""Fit from every kind of data, with every way to run a step, and with a step of one's own."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-5


def run(tf):
    keras, rng = tf.keras, np.random.RandomState(3)
    xs, ys = rng.randn(22, 3).astype(np.float32), rng.randint(0, 2, 22)
    start = [rng.randn(3, 2), rng.randn(2)]
    batches = [(xs[i : i + 5], ys[i : i + 5]) for i in range(0, 22, 5)]
    dataset = tf.data.Dataset.from_tensor_slices((xs, ys)).batch(5)

    class Batches(keras.utils.PyDataset):
        def __len__(self):
            return len(batches)

        def __getitem__(self, index):
            return batches[index]

    class Custom(keras.Sequential):
        def train_step(self, data):
            x, y = data
            with tf.GradientTape() as tape:
                loss = self.compute_loss(y=y, y_pred=self(x, training=True))
            gradients = [2 * g for g in tape.gradient(loss, self.trainable_variables)]
            self.optimizer.apply_gradients(zip(gradients, self.trainable_variables))
            self.compute_metrics(x, y, self(x))
            return {"loss": loss, "size": tf.shape(x)[0]}

    def trained(*data, kind=keras.Sequential, compiling={}, **options):
        model = kind([keras.Input([3]), keras.layers.Dense(2, "softmax", kernel_regularizer="l2")])
        model.set_weights(start)
        model.compile(
            "sgd", "sparse_categorical_crossentropy", weighted_metrics=["accuracy"], **compiling
        )
        ends = []
        note = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda step, logs: ends.append(step)
        )
        history = model.fit(
            *data, epochs=2, shuffle=False, verbose=0, callbacks=[note], **options
        ).history
        logs = [float(value) for name in sorted(history) for value in history[name]]
        return np.concatenate(
            [
                logs,
                ends,
                model.predict(xs, batch_size=5, verbose=0)[::7, 0],
                model.test_on_batch(xs, ys),
            ]
        )

    return {
        "arrays": trained(
            xs, ys, batch_size=5, validation_split=0.2, sample_weight=1 + rng.rand(22)
        ),
        "tensors": trained(
            tf.constant(xs), tf.constant(ys), batch_size=5, class_weight={0: 3.0, 1: 0.5}
        ),
        "dataset": trained(dataset, class_weight={0: 3.0, 1: 0.5}, validation_data=dataset.take(2)),
        "unknown length": trained(dataset.filter(lambda x, y: True)),
        "repeating": trained(dataset.repeat(), steps_per_epoch=3),
        "generator": trained((batch for batch in 3 * batches[:4]), steps_per_epoch=3),
        "PyDataset": trained(Batches(), validation_data=Batches(), validation_freq=2),
        "in twos": trained(xs, ys, batch_size=5, compiling={"steps_per_execution": 2}),
        "eagerly": trained(dataset, compiling={"run_eagerly": True}),
        "compiled": trained(xs[:20], ys[:20], batch_size=5, compiling={"jit_compile": True}),
        "custom": trained(dataset, kind=Custom),
    }
