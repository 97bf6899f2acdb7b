"""Objects that either library can build and save, each with a way to use it or a loaded copy.

A program takes `tf.compat.v2` and a folder for its files. What it gives `use` must work the same on
the object itself and on what any library loads.
"""

import collections
import functools

import numpy as np

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]], np.float32)

Program = collections.namedtuple("Program", "root use signatures", defaults=[None])
Pair = collections.namedtuple("Pair", "low high")


def rows(tf, name=None):
    return tf.TensorSpec([None, 3], name=name)


def gradients(tf, call, variables):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(call() ** 2)
    return [tf.convert_to_tensor(each) for each in tape.gradient(loss, list(variables))]


def twin_layers(tf, folder):
    """Its two layers have equal traces, which capture different variables."""
    offset = tf.constant([0.1, 0.2, 0.3])

    class Layer(tf.Module):
        def __init__(self, scale):
            self.w = tf.Variable(scale * np.tri(3, dtype="f"))

        @tf.function(input_signature=[rows(tf)])
        def __call__(self, x):
            return tf.tanh(x @ self.w + offset)

    class Network(tf.Module):
        def __init__(self):
            self.layers = [Layer(0.5), Layer(-0.25)]

        @tf.function(input_signature=[rows(tf)])
        def __call__(self, x):
            return self.layers[1](self.layers[0](x))

    def use(tf, model):
        x, weights = tf.constant(X), [layer.w for layer in model.layers]
        return [
            model(x),
            *(layer(x) for layer in model.layers),
            gradients(tf, lambda: model(x), weights),
        ]

    return Program(Network(), use)


def containers(tf, folder):
    root, shared = tf.Module(), tf.Variable([1, 2], trainable=False)
    root.items = ["text", shared, (tf.Variable(b"a"),), {"deep": [shared]}]
    root.table = {"a.b/c": tf.Variable(True), "double": tf.function(lambda x: 2 * x, [rows(tf)])}
    root.open = tf.Variable(np.ones((1, 2)), shape=[None, 2])
    root.itself = root

    def use(tf, model):
        model.items[1].assign_add([1, 1])
        model.open.assign(np.ones((3, 2)))
        flags = [model.items[1].trainable, model.open.trainable, model.itself is model]
        found = [model.items[3]["deep"][0], model.items[2][0], model.table["a.b/c"], model.open]
        return [flags, [variable.numpy() for variable in found], model.table["double"](X)]

    return Program(root, use)


def polymorphic(tf, folder):
    class Root(tf.Module):
        @tf.function
        def mix(self, parts, scale=2.0, *more, flip=False):
            total = sum(more, parts["pair"].low + parts["pair"].high) * scale
            return {"total": -total if flip else total, "rest": (parts["n"], None)}

        @tf.function
        def add_to(self, variable, amount):
            return variable.assign_add(amount)

        @tf.function(input_signature=[tf.SparseTensorSpec([None, 3])])
        def doubled(self, sparse):
            return sparse.with_values(sparse.values * 2)

        @tf.function
        def never_called(self, x):
            return x

    root = Root()
    root.fixed = tf.function(lambda x, y: x - y).get_concrete_function(rows(tf), rows(tf))

    def use(tf, model):
        x, variable = tf.constant(X), tf.Variable([1.0, 2.0])
        parts = {"pair": Pair(x, x * x), "n": tf.constant(3)}
        mixes = [model.mix(parts), model.mix(parts, 0.5, x, flip=True)]
        model.add_to(variable, x[0, :2])
        doubled = tf.sparse.to_dense(model.doubled(tf.sparse.from_dense(x)))
        totals = [(mix["total"], mix["rest"][0], mix["rest"][1] is None) for mix in mixes]
        return [totals, variable.numpy(), doubled, model.fixed(y=x, x=x * x)]

    use(tf, root)
    return Program(root, use)


def control_flow(tf, folder):
    root = tf.Module()
    root.w, root.calls = tf.Variable([0.5, -0.5, 0.25]), tf.Variable(0)

    def run(x):
        root.calls.assign_add(1)
        states = tf.scan(lambda state, row: tf.tanh(state * root.w + row), x)
        return tf.cond(root.calls > 1, lambda: states * root.w, lambda: states)

    root.run = tf.function(run, [rows(tf)])

    def use(tf, model):
        x = tf.constant(X)
        return [model.run(x), gradients(tf, lambda: model.run(x), [model.w]), model.calls.numpy()]

    return Program(root, use)


def training_step(tf, folder):
    """The optimizers make their slots only when the save traces the step."""
    root = tf.Module()
    root.w, root.b = tf.Variable(np.ones((3, 1), "f")), tf.Variable([0.5])
    root.optimizers = [tf.optimizers.Adam(0.1), tf.compat.v1.train.MomentumOptimizer(0.1, 0.9)]

    def train(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((x @ root.w + root.b - x[:, :1]) ** 2)
        pairs = zip(tape.gradient(loss, [root.w, root.b]), [root.w, root.b], strict=True)
        for optimizer, pair in zip(root.optimizers, pairs, strict=True):
            optimizer.apply_gradients([pair])
        return {"loss": loss}

    root.train = tf.function(train, [rows(tf)])

    def use(tf, model):
        return [[model.train(X)["loss"] for _ in range(3)], model.w.numpy(), model.b.numpy()]

    return Program(root, use, {"train": root.train})


def straight_through(tf, folder):
    """Only rawops keeps the gradient's rule."""

    @tf.custom_gradient
    def rounded(x):
        return tf.round(x), lambda dy: dy * tf.cos(x)

    root = tf.Module()
    root.w = tf.Variable([0.7, -1.2, 2.1])
    root.run = tf.function(lambda x: rounded(x * root.w), [rows(tf)])
    return Program(root, lambda tf, model: gradients(tf, lambda: model.run(X), [model.w]))


def assets(tf, folder):
    """Two files have one name, and they are gone when the model is loaded."""
    root, paths = tf.Module(), [folder / name / "words.txt" for name in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(path.parent.name)
    root.files = [tf.saved_model.Asset(path) for path in paths]

    second = tf.function(lambda: tf.io.read_file(root.files[1].asset_path))

    def read(x):
        return tf.cond(x[0, 0] > 0, lambda: tf.io.read_file(root.files[0]), second)

    root.read = tf.function(read, [rows(tf)])

    def use(tf, model):
        return [model.read(X), model.read(-X), tf.io.read_file(model.files[1].asset_path)]

    return Program(root, use)


def tables(tf, folder):
    (folder / "colours.txt").write_text("red\ngreen\n")
    lookup, mutable, root = tf.lookup, tf.lookup.experimental, tf.Module()

    lines = lookup.TextFileInitializer(str(folder / "colours.txt"), tf.string, -2, tf.int64, -1)
    pairs = lookup.KeyValueTensorInitializer(["red", "blue"], [0.5, 1.5])
    root.ids = lookup.StaticVocabularyTable(lines, 3)
    root.weights = lookup.StaticHashTable(pairs, -1.0, experimental_is_anonymous=True)
    root.counts = [mutable.MutableHashTable(tf.string, tf.int64, 0) for _ in range(2)]
    root.vectors = mutable.DenseHashTable(tf.int64, tf.float32, [0.0, 0.0], -1, -2, 8)

    def see(x):
        words = tf.where(x[0] > 0, ["red", "green", "blue"], "green")
        ids = root.ids.lookup(words)
        for step, table in enumerate(root.counts, 1):
            table.insert(words, table.lookup(words) + step)
        root.vectors.insert(ids, root.vectors.lookup(ids) + tf.transpose(x))
        counts = [table.lookup(words) for table in root.counts]
        return [ids, root.weights.lookup(words), root.vectors.lookup(ids), *counts]

    root.see = tf.function(see, [rows(tf)])
    root.see(X)
    return Program(root, lambda tf, model: [model.see(X), model.see(X)])


def generated(seed, tf, folder):
    """Layers of random kinds, each kept in a random kind of container."""
    random = np.random.default_rng(seed)

    def repeat(step, x):
        body = lambda i, n, y: (i + 1, n, step(y))  # noqa: E731
        return tf.while_loop(lambda i, n, y: i < n, body, (1, 3, x))[2]

    kinds = [
        lambda x, w, b: tf.nn.elu(x @ w + b),
        lambda x, w, b: tf.nn.softmax(tf.einsum("ij,kj->ik", x, w)) * b,
        lambda x, w, b: x + tf.gather(w, tf.argmax(x, 1)) - b,
        lambda x, w, b: tf.map_fn(lambda row: tf.sin(row * b), x @ w),
        lambda x, w, b: tf.cond(b[0] > 0, lambda: x @ w, lambda: x * b) + w[0] * b,
        lambda x, w, b: repeat(lambda y: y @ w * b, x),
        lambda x, w, b: tf.sort(x @ w) + tf.cumsum(b),
    ]

    def new_layer():
        layer, kind = tf.Module(), kinds[random.integers(len(kinds))]
        layer.state = [tf.Variable(random.normal(0, 0.7, s).astype("f")) for s in [(3, 3), 3]]
        layer.run = tf.function(lambda x: kind(x, *layer.state))
        return layer

    root, layers = tf.Module(), [new_layer() for _ in range(random.integers(2, 6))]
    root.layers = [[layer] if random.random() < 0.5 else {"it": layer} for layer in layers]
    root.run = tf.function(lambda x: functools.reduce(lambda y, f: f.run(y), layers, x), [rows(tf)])

    def use(tf, model):
        weights = [v for layer in tf.nest.flatten(model.layers) for v in layer.state]
        return [model.run(X), gradients(tf, lambda: model.run(tf.constant(X)), weights)]

    return Program(root, use)


KINDS = [twin_layers, containers, polymorphic, control_flow, training_step, assets, tables]
PROGRAMS = {program.__name__: program for program in KINDS}
PROGRAMS |= {f"generated{seed}": functools.partial(generated, seed) for seed in range(4)}


def save(tf, program, folder):
    """Save a program in `folder/model`. Give its `use`, and what that gives for the original."""
    sources = folder / "sources"
    sources.mkdir()
    root, use, signatures = program(tf, sources)
    tf.saved_model.save(root, str(folder / "model"), signatures)

    expected = use(tf, root)
    sources.rename(folder / "moved")
    return use, expected


def assert_same(got, expected):
    if isinstance(expected, list | tuple):
        for have, want in zip(got, expected, strict=True):
            assert_same(have, want)
    elif np.asarray(expected).dtype.kind == "f":
        got, expected = np.asarray(got), np.asarray(expected)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(got, expected, 1e-4, 1e-5)
    else:
        assert np.asarray(got).tolist() == np.asarray(expected).tolist()
