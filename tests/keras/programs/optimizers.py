"""Step Keras's optimizers on a plain variable, with dense and sparse gradients, under tf.function."""

import numpy as np

API = "v2"
RTOL, ATOL = 1e-4, 1e-6


def run(tf):
    o = tf.keras.optimizers
    recipes = {
        "sgd": lambda: o.SGD(0.1),
        "nesterov": lambda: o.SGD(0.1, momentum=0.9, nesterov=True, weight_decay=0.1),
        "adam": lambda: o.Adam(0.1),
        "amsgrad": lambda: o.Adam(o.schedules.CosineDecay(0.1, 5), amsgrad=True),
        "adamw": lambda: o.AdamW(0.1, weight_decay=0.1),
        "accumulating": lambda: o.Adam(0.1, gradient_accumulation_steps=2),
        "averaging": lambda: o.SGD(0.1, use_ema=True, ema_momentum=0.5, ema_overwrite_frequency=2),
        "clipping": lambda: o.SGD(0.1, global_clipnorm=1.0),
        "rmsprop": lambda: o.RMSprop(0.1, momentum=0.5, centered=True),
        "adagrad": lambda: o.Adagrad(0.1),
        "nadam": lambda: o.Nadam(0.1),
        "lion": lambda: o.Lion(0.1),
    }

    out = {}
    for name, make in recipes.items():
        start = np.random.RandomState(2).randn(4, 2).astype(np.float32)
        table, scale, optimizer = tf.Variable(start), tf.keras.Variable(start[0]), make()

        @tf.function
        def step(rows):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.square(tf.gather(table, rows) * scale - 1))
            optimizer.apply_gradients(zip(tape.gradient(loss, [table, scale]), [table, scale]))

        for rows in ([0, 2], [1, 2], [3, 0], [0, 1]):
            step(tf.constant(rows))
        out[name] = np.vstack([table, scale])
    return out
