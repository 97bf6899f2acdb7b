"""Run recurrent layers with and without masks, eagerly and traced, and take their gradients."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-3, 1e-5


def run(tf):
    layers, rng = tf.keras.layers, np.random.RandomState(1)
    x = tf.constant(rng.randn(3, 4, 2), "float32")
    holes = tf.constant([[1, 1, 0, 0], [0, 1, 0, 1], [1, 1, 1, 1]], "int32") > 0
    makers = {
        "lstm": lambda: layers.LSTM(2),
        "lstm backwards": lambda: layers.LSTM(
            2, return_sequences=True, go_backwards=True, use_bias=False
        ),
        "gru": lambda: layers.GRU(2, return_sequences=True),
        "gru reset first": lambda: layers.GRU(2, reset_after=False),
        "simple unrolled": lambda: layers.SimpleRNN(2, return_sequences=True, unroll=True),
        "both ways": lambda: layers.Bidirectional(layers.LSTM(2, return_sequences=True)),
        "stacked": lambda: layers.RNN([layers.LSTMCell(3), layers.GRUCell(2)]),
    }

    out = {}
    for name, make in makers.items():
        layer = make()
        layer.build(x.shape)
        layer.set_weights([rng.randn(*weight.shape) for weight in layer.get_weights()])

        for label, mask in (("", None), (" masked", holes)):

            def both(x):
                with tf.GradientTape() as tape:
                    y = layer(x, mask=mask)
                    loss = tf.reduce_sum(y * y)
                sums = [tf.reduce_sum(g * g) for g in tape.gradient(loss, layer.trainable_weights)]
                return tf.concat([tf.reshape(y, [-1]), sums], 0)

            length = 4 if "unrolled" in name else None
            out[name + label] = both(x)
            out[name + label + " traced"] = tf.function(both, [tf.TensorSpec([None, length, 2])])(x)
    return out
