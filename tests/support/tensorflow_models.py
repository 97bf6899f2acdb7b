"""Two small SavedModels that TensorFlow made. Running this writes them to tests/files again."""

import os
import shutil
import tempfile
from pathlib import Path

FILES = Path(__file__).parents[1] / "files"
OBJECTS, SESSIONS = FILES / "objects_model", FILES / "sessions_model"


def write_objects_model(tf, folder):
    """TensorFlow 2: a line that trains, three kinds of table, and an op that rawops lacks."""
    rows, words = tf.TensorSpec([None], tf.float32), tf.TensorSpec([None], tf.string)
    lookup, index = tf.lookup, tf.lookup.TextFileIndex

    model = tf.Module()
    model.weights = [tf.Variable(2.0, name="w"), tf.Variable(1.0, name="b")]
    model.calls = tf.Variable(0, name="calls")
    model.counts = lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    model.counts.insert("old", 7)

    columns = tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    model.vocabulary = lookup.StaticHashTable(lookup.TextFileInitializer("words.txt", *columns), -1)
    model.unnamed = lookup.StaticHashTable(
        lookup.KeyValueTensorInitializer([1], [10]), 0, experimental_is_anonymous=True
    )
    offset = tf.constant([0.0] * 200)

    @tf.function(input_signature=[rows])
    def predict(x):
        model.calls.assign_add(1)
        return {"y": model.weights[0] * x + model.weights[1] + offset[0], "calls": model.calls + 0}

    @tf.function(input_signature=[rows, rows, tf.TensorSpec([], tf.float32)])
    def train(x, y, rate=tf.constant(0.1)):  # noqa: B008
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model.weights[0] * x + model.weights[1] - y))
        for weight, gradient in zip(model.weights, tape.gradient(loss, model.weights), strict=True):
            weight.assign_sub(rate * gradient)
        return {"loss": loss}

    @tf.function(input_signature=[words])
    def count(words):
        model.counts.insert(words, model.counts.lookup(words) + 1)
        return {"ids": model.vocabulary[words], "counts": model.counts[words], "words": words}

    @tf.function(input_signature=[rows])
    def spectrum(x):
        return {"power": tf.abs(tf.signal.rfft(x))}

    signatures = {"serving_default": predict, "train": train, "count": count, "spectrum": spectrum}
    tf.saved_model.save(model, folder, signatures)


def write_sessions_model(tf, folder):
    """TensorFlow 1: two MetaGraphs, a reference variable, a sparse input and an op as an output."""
    v1, builder = tf.compat.v1, tf.compat.v1.saved_model.Builder(folder)
    info, signature = v1.saved_model.build_tensor_info, v1.saved_model.build_signature_def

    with v1.Graph().as_default(), v1.Session() as session:
        x, z = v1.placeholder(tf.float32, [2], "x"), v1.placeholder(tf.float32, None, "z")
        sparse = v1.sparse_placeholder(tf.float32, name="sparse")
        w = v1.Variable([2.0, 3.0], name="w", use_resource=False)
        text = v1.Variable("", name="text", collections=[], use_resource=False)
        path = tf.constant("words.txt", name="path")

        step = v1.assign_add(w, x, name="step")
        outputs = {"y": info(tf.multiply(w, x, "y")), "minus_z": info(-z)}
        signatures = {
            "serving_default": signature({"x": info(x), "z": info(z)}, outputs),
            "step": signature({"x": info(x)}, {"step": info(step)}),
            "text": signature({}, {"text": info(text)}),
            "total": signature({"s": info(sparse)}, {"total": info(tf.reduce_sum(sparse.values))}),
        }

        session.run(w.initializer)
        init = tf.group(text.assign(tf.io.read_file(path)), name="init")
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, [path], main_op=init)

    # An op as an output has no dtype, which this builder would not have accepted.
    op = builder._saved_model.meta_graphs[0].signature_def["step"].outputs["step"]
    op.Clear()
    op.name = "step"

    with v1.Graph().as_default():
        w = v1.Variable([0.0, 0.0], name="w", use_resource=False)
        builder.add_meta_graph(["train", "cpu"], {"w": signature({}, {"w": info(w)})})
    builder.save()


if __name__ == "__main__":
    import tensorflow

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("words.txt").write_text("red\ngreen\n")
        for write, path in (write_objects_model, OBJECTS), (write_sessions_model, SESSIONS):
            shutil.rmtree(path, ignore_errors=True)
            write(tensorflow, str(path))
