"""An LSTM language model unrolled by `scan`, on padded batches, with clipped gradients."""

import numpy as np

API = "v1"
RTOL, ATOL = 1e-3, 1e-4


def run(tf):
    rng = np.random.RandomState(0)
    vocabulary, width = 7, 5
    tokens = tf.placeholder(tf.int64, shape=(None, None), name="tokens")
    lengths = tf.placeholder(tf.int32, shape=(None,), name="lengths")

    def weights(name, *shape):
        return tf.get_variable(name, initializer=(0.4 * rng.randn(*shape)).astype("float32"))

    with tf.variable_scope("lstm"):
        embedding = weights("embedding", vocabulary, width)
        kernel = weights("kernel", 2 * width, 4 * width)
        bias = tf.get_variable("bias", shape=4 * width, initializer=tf.constant_initializer(0.0))
        start = weights("start", 1, width)

    def cell(state, x):
        c, h = state
        gates = tf.nn.bias_add(tf.matmul(tf.concat(values=[x, h], axis=1), kernel), bias)
        i, j, f, o = tf.split(value=gates, num_or_size_splits=4, axis=1)
        c = c * tf.sigmoid(f + 1.0) + tf.nn.sigmoid(i) * tf.tanh(j)
        return c, tf.nn.tanh(c) * tf.math.sigmoid(o)

    inputs = tf.nn.embedding_lookup(params=embedding, ids=tokens[:, :-1])
    batch = tf.shape(tokens)[0]
    first = (tf.zeros([batch, width]), tf.tile(start, [batch, 1]))
    _, outputs = tf.scan(cell, tf.transpose(inputs, perm=[1, 0, 2]), initializer=first, name="rnn")
    logits = tf.einsum("tbh,vh->btv", outputs, embedding)
    mask = tf.sequence_mask(lengths, maxlen=tf.shape(logits)[1], dtype=tf.float32)
    loss = tf.losses.sparse_softmax_cross_entropy(tokens[:, 1:], logits, weights=mask)

    rate = tf.Variable(0.0, trainable=False)
    variables = tf.trainable_variables()
    gradients, norm = tf.clip_by_global_norm(tf.gradients(loss, variables), clip_norm=0.25)
    train = tf.train.GradientDescentOptimizer(learning_rate=rate).apply_gradients(
        zip(gradients, variables), global_step=tf.train.get_or_create_global_step(), name="train"
    )
    with tf.Session() as sess:
        tf.global_variables_initializer().run()
        history = []
        for epoch in range(8):
            sess.run(tf.assign(rate, np.float64(0.9) ** epoch))
            steps = 4 + epoch % 3
            feed = {tokens: rng.randint(vocabulary, size=(3, steps)), lengths: [steps - 1, 2, 1]}
            history.append(sess.run([loss, norm, train], feed_dict=feed)[:2])
        return {
            "history": history,
            "embedding": embedding.eval(),
            "start": start.eval(),
            "step": tf.train.global_step(sess, tf.train.get_global_step()),
            "names": [v.op.name for v in variables],
            "sizes": [int(np.prod(v.get_shape().as_list())) for v in variables],
            "shapes": [str(g.shape) for g in gradients],
        }
