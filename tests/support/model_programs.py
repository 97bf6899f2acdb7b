"""Models that TensorFlow saves, each with a use that must give the same answers on both libraries.

A program is a class with `save(tf, folder)` and `use(tf, folder)`, where `tf` is the `compat.v2` of
a library. Running this file records the models and TensorFlow's answers in `RECORDING`.
"""

import collections
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).parents[1] / "files" / "tensorflow_models.zip"
PROGRAMS = {}
ROWS = np.linspace(-1, 1, 12, dtype=np.float32).reshape(4, 3)
KERNEL = np.linspace(-0.5, 0.8, 6, dtype=np.float32).reshape(3, 2)
IDS = np.int32([[1, 5, 7, 0, 0], [2, 2, 3, 4, 6]])
Pair = collections.namedtuple("Pair", "left right")


def program(kind):
    PROGRAMS[kind.__name__] = kind
    return kind


def failure(function, *args, **kwargs):
    """Whether a call is refused."""
    try:
        function(*args, **kwargs)
    except (TypeError, ValueError):
        return True
    return False


def gradients(tf, function, sources):
    """The gradients of a function's sum, eagerly and in a graph."""

    def take():
        with tf.GradientTape() as tape:
            tape.watch(sources)
            total = tf.reduce_sum(function() ** 2)
        return [tf.convert_to_tensor(each) for each in tape.gradient(total, sources)]

    return [take(), tf.function(take)()]


def keep_gradients(tf, folder, function, sources):
    """TensorFlow cannot differentiate a loop that it has loaded, so the original answers."""
    Path(folder, "gradients.json").write_text(json.dumps(plain(gradients(tf, function, sources))))


# ---- Objects ------------------------------------------------------------------------------------


@program
class Attributes:
    def save(tf, folder):
        root, inner = tf.Module(), tf.Module()
        root.scale = inner.scale = tf.Variable(2.0, name="scale")
        root.steps = tf.Variable(7, trainable=False, dtype=tf.int64)
        root.open = tf.Variable([1.0], shape=[None])
        root.word = tf.Variable("word")
        root.listed = [inner, 3, tf.Variable([1, 2])]
        root.named = {"a/b": tf.Variable(1.5), "deep": {"pair": Pair(inner, tf.Variable(True))}}
        inner.root = root
        tf.saved_model.save(root, folder)

    def use(tf, folder):
        root = tf.saved_model.load(folder)
        inner, pair = root.listed[0], root.named["deep"]["pair"]
        root.open.assign([1.0, 2.0, 3.0])
        return [
            [inner.scale is root.scale, inner.root is root, pair[0] is inner, root.listed[1]],
            [root.scale, root.steps, root.open, root.word, root.listed[2], root.named["a/b"]],
            [root.scale.name, root.scale.trainable, root.steps.trainable, root.open.shape.rank],
            [pair[1], len(root.signatures), callable(root), root.scale.value()],
        ]


@program
class Arguments:
    def save(tf, folder):
        class Model(tf.Module):
            @tf.function
            def __call__(self, x, training=False, *, power=2):
                return x**power * (3 if training else 1)

            @tf.function
            def nested(self, items, pair):
                total = items["b"][0] - items["a"] * pair.right
                return {"sum": Pair(total, [pair.left]), "nothing": None}

            @tf.function
            def spread(self, *values, **named):
                return sum(values) - 10 * named["z"] + named["y"]

            @tf.function(input_signature=[tf.TensorSpec([None], tf.float32, "given")])
            def fixed(self, x, offset=1.0):
                return x + offset

            @tf.function
            def add_to(self, variable, amount):
                variable.assign_add(amount)

            @tf.function(input_signature=[tf.SparseTensorSpec([None, 3], tf.float32)])
            def doubled(self, x):
                return x.with_values(2 * x.values)

        model, one = Model(), tf.constant(1.0)
        for training in (False, True):
            model.__call__.get_concrete_function(tf.TensorSpec([None, 3]), training)
        model(tf.constant(2), power=3)
        model.nested({"b": [one], "a": one}, Pair(one, 5.0))
        model.spread(one, one, z=one, y=one)
        model.add_to(tf.Variable(0.0), one)
        model.bare = model.__call__.get_concrete_function(tf.TensorSpec([]), True)
        tf.saved_model.save(model, folder, signatures={})

    def use(tf, folder):
        model, rows = tf.saved_model.load(folder), tf.constant(ROWS)
        two, three, counter = tf.constant(2.0), tf.constant(3.0), tf.Variable(1.0)
        nested = model.nested({"a": two, "b": [three]}, Pair(two, 5.0))
        sparse = model.doubled(tf.SparseTensor([[0, 1], [1, 2]], [1.0, 2.0], [2, 3]))
        model.add_to(counter, two)
        tf.function(model.add_to)(counter, three)
        traced = model.__call__.get_concrete_function(tf.TensorSpec([2, 3]), True)
        return [
            [model(rows), model(rows), model(rows[:1], True), model(x=ROWS, training=True)],
            [model(tf.constant(3), power=3), model(3, power=3), model(tf.Variable(ROWS))],
            [nested["sum"].left, nested["sum"].right, nested["nothing"], counter],
            [model.spread(two, three, y=two, z=three), model.fixed([1, 2]), model.fixed(x=ROWS[0])],
            [sparse.indices, sparse.values, sparse.dense_shape, traced(rows[:2])],
            [model.bare(two), model.bare(x=three), model.bare(two, True, power=2)],
            [failure(model, rows, power=3), failure(model, rows[0]), failure(model)],
            [failure(model.nested, {"a": two}, Pair(two, 5.0)), failure(model.spread, two, z=two)],
            [failure(model.nested, {"a": two, "b": [two]}, Pair(two, 4.0))],
            [failure(model.fixed, rows), failure(model.add_to, tf.Variable(1), two)],
        ]


@program
class Signatures:
    def save(tf, folder):
        root, offset = tf.Module(), tf.constant(np.arange(200.0, dtype=np.float32))
        root.kernel, root.calls = tf.Variable(KERNEL), tf.Variable(0, trainable=False)

        @tf.function(input_signature=[tf.TensorSpec([None, 3], name="rows")])
        def serve(x):
            root.calls.assign_add(1)
            return {"scores": x @ root.kernel + offset[:2], "calls": root.calls}

        @tf.function(input_signature=[tf.TensorSpec([], name="z"), tf.TensorSpec([], name="a")])
        def subtract(first, second):
            return first - second, first

        tf.saved_model.save(root, folder, {"serving_default": serve, "subtract": subtract})

    def use(tf, folder):
        root, rows, one = tf.saved_model.load(folder), tf.constant(ROWS), tf.constant(1.0)
        serve, subtract = root.signatures["serving_default"], root.signatures["subtract"]
        spec = serve.structured_input_signature[1]["rows"]
        return [
            [serve(rows=rows), serve(rows=rows), serve(rows), tf.function(serve)(rows=rows[:1])],
            [subtract(z=one, a=3 * one), subtract(a=one, z=3 * one), root.calls],
            [spec.shape.as_list(), spec.name, serve.structured_outputs["scores"].shape.as_list()],
            [len(serve.inputs), len(serve.outputs), len(serve.captured_inputs)],
            [[v is root.kernel for v in serve.trainable_variables], len(serve.variables)],
            [failure(serve), failure(serve, x=rows), failure(subtract, z=one, b=one)],
            gradients(tf, lambda: serve(rows=rows)["scores"], [root.kernel, rows]),
        ]


@program
class ControlFlow:
    def save(tf, folder):
        root = tf.Module()
        root.cell, root.table = tf.Variable(ROWS[:3]), tf.Variable(ROWS)

        @tf.function(input_signature=[tf.TensorSpec([None], tf.int32)])
        def run(ids):
            state, states = tf.ones([1, 3]), tf.TensorArray(tf.float32, tf.size(ids))
            for i in tf.range(tf.size(ids)):
                state = tf.tanh(state @ root.cell + tf.gather(root.table, ids[i]))
                if ids[i] > 1:
                    state = state * root.cell[0]
                states = states.write(i, state)
            return states.stack()

        root.run = run
        tf.saved_model.save(root, folder)
        keep_gradients(tf, folder, lambda: run([3, 0, 2, 3]), [root.cell, root.table])

    def use(tf, folder):
        root = tf.saved_model.load(folder)
        return root.run([3, 0, 2, 3])

    def differentiate(tf, folder):
        root = tf.saved_model.load(folder)
        return gradients(tf, lambda: root.run([3, 0, 2, 3]), [root.cell, root.table])


@program
class CustomGradient:
    def save(tf, folder):
        @tf.custom_gradient
        def rounded(x, y):
            return tf.round(4 * x) * y, lambda dy: (dy * y, dy * x * 7)

        root = tf.Module()
        root.weight = tf.Variable(ROWS)
        root.run = tf.function(lambda x: rounded(root.weight * x, x + 1), [tf.TensorSpec([4, 3])])
        tf.saved_model.save(root, folder)

    def use(tf, folder):
        root, rows = tf.saved_model.load(folder), tf.constant(ROWS)
        return [root.run(rows), gradients(tf, lambda: root.run(rows), [root.weight, rows])]


@program
class CustomGradientInALoop:
    def save(tf, folder):
        root = tf.Module()
        root.weight = tf.Variable(2.0)

        def run(x):
            scale = tf.unstack(x)[1]

            @tf.custom_gradient
            def floored(y):
                return tf.floor(y * scale), lambda dy: 3 * dy * scale

            def body(i, y):
                return i + 1, floored(y * root.weight)

            return tf.while_loop(lambda i, _: i < 2, body, [0, x[0]])[1]

        root.run = tf.function(run, [tf.TensorSpec([2])], autograph=False)
        tf.saved_model.save(root, folder)
        keep_gradients(tf, folder, lambda: root.run([1.5, 2.5]), [root.weight])

    def use(tf, folder):
        root = tf.saved_model.load(folder)
        return root.run([1.5, 2.5])

    def differentiate(tf, folder):
        root = tf.saved_model.load(folder)
        return gradients(tf, lambda: root.run([1.5, 2.5]), [root.weight])


@program
class Tables:
    def save(tf, folder):
        words = Path(folder).with_name("words.txt")
        words.write_text("zero\none\ntwo\n")
        lookup, root = tf.lookup, tf.Module()
        columns = tf.string, lookup.TextFileIndex.WHOLE_LINE, tf.int64, -1
        root.words = lookup.StaticHashTable(lookup.TextFileInitializer(str(words), *columns), -1)
        root.counts = lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
        root.counts.insert(["one"], tf.constant([10], tf.int64))
        root.file = tf.saved_model.Asset(str(words))

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
        def count(keys):
            root.counts.insert(keys, root.counts.lookup(keys) + 1)
            return root.words.lookup(keys), root.counts.lookup(keys), tf.io.read_file(root.file)

        root.count = count
        tf.saved_model.save(root, folder)
        words.unlink()

    def use(tf, folder):
        first, second = tf.saved_model.load(folder), tf.saved_model.load(folder)
        path = Path(first.file.asset_path.numpy().decode())
        keys = tf.constant(["two", "one", "other"])
        counted = [model.count(keys) for model in (first, first, second)]
        return [counted, path.samefile(Path(folder, "assets", path.name)), path.read_text()]


@program
class Keras:
    def save(tf, folder):
        import keras

        keras.utils.set_random_seed(0)
        layers = keras.layers
        model = keras.Sequential(
            [
                keras.Input([5], dtype="int32"),
                layers.Embedding(8, 3, mask_zero=True),
                layers.LSTM(3),
                layers.BatchNormalization(),
                layers.Dense(2, activation="softmax"),
            ]
        )
        model(np.ones([1, 5], np.int32))
        model.export(folder, verbose=False)
        keep_gradients(tf, folder, lambda: model(IDS), [v.value for v in model.trainable_variables])

    def use(tf, folder):
        model, ids = tf.saved_model.load(folder), tf.constant(IDS)
        return [
            [model.serve(ids), *model.signatures["serving_default"](ids).values()],
            [len(model.variables), [v.name for v in model.trainable_variables]],
        ]

    def differentiate(tf, folder):
        model = tf.saved_model.load(folder)
        return gradients(tf, lambda: model.serve(IDS), model.trainable_variables)


# ---- Sessions -----------------------------------------------------------------------------------


def build_regression(v1, use_resource):
    x = v1.placeholder(v1.float32, [None, 3], name="x")
    with v1.variable_scope("net", use_resource=use_resource):
        kernel = v1.get_variable("kernel", initializer=KERNEL)
        halves = v1.fixed_size_partitioner(2)
        rows = v1.get_variable(
            "rows", [4, 2], v1.float32, v1.ones_initializer(), partitioner=halves
        )
        step = v1.train.get_or_create_global_step()

    y = v1.add(x @ kernel, v1.reduce_mean(rows, 0), name="y")
    loss = v1.reduce_mean(v1.square(y - x[:, :2]), name="loss")
    train = v1.train.MomentumOptimizer(0.1, 0.9).minimize(loss, step, name="train")
    for key, value in {"outputs": y, "sizes": 3, "rates": 0.5, "notes": b"note"}.items():
        v1.add_to_collection(key, value)
    return x, y, train


def train_on(v1, session, scope=""):
    feeds, variables = {f"{scope}x:0": ROWS}, v1.trainable_variables()
    (y,), (train,) = v1.get_collection("outputs"), v1.get_collection("train_op")
    before = session.run([y, variables], feeds)
    session.run(train, feeds)

    # A new optimizer works on the variables that came back.
    loss = session.graph.get_tensor_by_name(f"{scope}loss:0")
    session.run(v1.train.GradientDescentOptimizer(0.1).minimize(loss), feeds)
    return [
        [before, session.run(loss, feeds), session.run(v1.train.get_global_step())],
        [[v.name, v.op.name, v.shape.as_list(), v.trainable] for v in v1.global_variables()],
        [v1.get_collection("sizes"), v1.get_collection("rates")],
        scope or v1.get_collection("notes"),  # TensorFlow puts the scope before any bytes too.
    ]


class MetaGraph:
    use_resource = None

    @classmethod
    def save(cls, tf, folder):
        v1 = tf.compat.v1
        with v1.Graph().as_default(), v1.Session() as session:
            x, _, train = build_regression(v1, cls.use_resource)
            session.run(v1.global_variables_initializer())
            session.run(train, {x: ROWS})
            v1.train.Saver(save_relative_paths=True).save(session, f"{folder}/model")

    def use(tf, folder):
        v1, results = tf.compat.v1, []
        with tempfile.TemporaryDirectory() as again:
            for source, scope in ((folder, "copy"), (folder, None), (again, None)):
                with v1.Graph().as_default(), v1.Session() as session:
                    saver = v1.train.import_meta_graph(f"{source}/model.meta", import_scope=scope)
                    saver.restore(session, f"{source}/model")
                    results.append(session.run(v1.global_variables()))
                    if source == folder:
                        results.append(train_on(v1, session, f"{scope}/" if scope else ""))
                        saver.save(session, f"{again}/model")
        return results


@program
class MetaGraphOfReferences(MetaGraph):
    use_resource = False


@program
class MetaGraphOfResources(MetaGraph):
    use_resource = True


@program
class Served:
    def save(tf, folder):
        v1 = tf.compat.v1
        with v1.Graph().as_default(), v1.Session() as session:
            x, y, train = build_regression(v1, use_resource=False)
            sparse = v1.sparse_placeholder(v1.float32, name="sparse")
            session.run(v1.global_variables_initializer())

            signature = v1.saved_model.predict_signature_def
            signatures = {
                "serving_default": signature({"rows": x}, {"y": y, "rows": x}),
                "sparse": signature({"s": sparse}, {"sum": v1.reduce_sum(sparse.values)}),
            }
            builder = v1.saved_model.Builder(folder)
            builder.add_meta_graph_and_variables(session, ["serve"], signatures)
            builder.add_meta_graph(["train", "other"])
            builder.save()

    def use(tf, folder):
        v1, rows = tf.compat.v1, tf.constant(ROWS)
        with v1.Graph().as_default(), v1.Session() as session:
            signature = v1.saved_model.load(session, ["serve"], folder).signature_def["sparse"]
            sparse = v1.saved_model.get_tensor_from_tensor_info(signature.inputs["s"])
            value = v1.SparseTensorValue([[0], [2]], [1.0, 2.0], [3])
            results = [session.run(signature.outputs["sum"].name, {sparse: value})]
            frozen = v1.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
            results.append(train_on(v1, session))

        wrapped = v1.wrap_function(lambda: v1.import_graph_def(frozen, name=""), [])
        results.append(wrapped.prune("x:0", wrapped.graph.as_graph_element("y:0"))(rows))

        model = tf.saved_model.load(folder, tags="serve")
        serve, loss = model.signatures["serving_default"], model.prune("x:0", {"it": "loss:0"})
        results += [serve(rows=rows), serve(rows), loss(rows)]
        return [*results, len(tf.saved_model.load(folder, ["other", "train"]).signatures)]


@program
class ServedWithResources:
    def save(tf, folder):
        v1 = tf.compat.v1
        with v1.Graph().as_default(), v1.Session() as session:
            x, y, _ = build_regression(v1, use_resource=True)
            session.run(v1.global_variables_initializer())
            v1.saved_model.simple_save(session, folder, {"x": x}, {"y": y})

    def use(tf, folder):
        model, rows = tf.saved_model.load(folder), tf.constant(ROWS)
        serve = model.signatures["serving_default"]
        kernel = next(v for v in model.variables if v.name == "net/kernel:0")
        results = [serve(x=rows), gradients(tf, lambda: serve(x=rows)["y"], [kernel, rows])]

        kernel.assign(2 * KERNEL)
        return [*results, tf.function(serve)(x=rows), [v.name for v in model.variables]]


@program
class ServedWithTables:
    def save(tf, folder):
        v1, words = tf.compat.v1, Path(folder).with_name("words.txt")
        words.write_text("zero\none\n")
        with v1.Graph().as_default(), v1.Session() as session:
            filler = v1.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1)
            keys = v1.placeholder(tf.string, [None])
            ids = v1.lookup.StaticHashTable(filler, -1).lookup(keys)
            names = v1.lookup.experimental.DenseHashTable(tf.int64, tf.float32, 0.0, -2, -3)
            session.run(names.insert(tf.constant([1], tf.int64), [2.5]))

            outputs = {"ids": ids, "values": names.lookup(ids)}
            signatures = {"find": v1.saved_model.predict_signature_def({"keys": keys}, outputs)}
            assets, builder = v1.get_collection("asset_filepaths"), v1.saved_model.Builder(folder)
            builder.add_meta_graph_and_variables(
                session, ["serve"], signatures, assets, main_op=v1.tables_initializer()
            )
            builder.save()
        words.unlink()

    def use(tf, folder):
        model = tf.saved_model.load(folder)
        return model.signatures["find"](keys=tf.constant(["one", "zero", "other"]))


# ---- Recording ----------------------------------------------------------------------------------


def plain(value):
    """Results as JSON holds them."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in sorted(value.items())}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if hasattr(value, "numpy"):
        return plain(value.numpy())
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    return value.decode() if isinstance(value, bytes) else value


def assert_same(got, expected, where="results"):
    if isinstance(expected, list | dict):
        assert type(got) is type(expected) and len(got) == len(expected), (where, got, expected)
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(got[key], expected[key], f"{where}[{key!r}]")
    elif isinstance(expected, float):
        assert abs(got - expected) <= 1e-5 + 1e-4 * abs(expected), (where, got, expected)
    else:
        assert got == expected, (where, got, expected)


def recorded(name, parent):
    """Unpack a model into a folder, and give its path and TensorFlow's answers."""
    with zipfile.ZipFile(RECORDING) as archive:
        archive.extractall(parent, [n for n in archive.namelist() if n.startswith(f"{name}/")])
        return str(Path(parent, name)), json.loads(archive.read(f"{name}.json"))


if __name__ == "__main__":
    import tensorflow.compat.v2 as tensorflow

    with zipfile.ZipFile(RECORDING, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, kind in PROGRAMS.items():
            with tempfile.TemporaryDirectory() as parent:
                kind.save(tensorflow, f"{parent}/{name}")
                for path in sorted(filter(Path.is_file, Path(parent).rglob("*"))):
                    archive.write(path, path.relative_to(parent))
                answers = plain(kind.use(tensorflow, f"{parent}/{name}"))
                archive.writestr(f"{name}.json", json.dumps(answers))
