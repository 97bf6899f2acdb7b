"""What summaries leave in their event files."""

import io

import numpy as np
import pytest
from PIL import Image

PIXELS = np.linspace(-0.2, 1.2, 24, dtype=np.float32).reshape(2, 2, 2, 3)


@pytest.fixture
def events(v1, tmp_path):
    return lambda: [
        event
        for path in sorted(tmp_path.glob("events.out.tfevents.*"))
        for event in v1.train.summary_iterator(str(path))
    ]


@pytest.fixture
def written(tf, events):
    def read():
        values = [(event.step, value) for event in events() for value in event.summary.value]
        return [(step, value.tag, tf.make_ndarray(value.tensor).tolist()) for step, value in values]

    return read


@pytest.fixture
def writer(tf, tmp_path):
    return tf.summary.create_file_writer(str(tmp_path))


def decoded(png):
    return np.asarray(Image.open(io.BytesIO(png))).tolist()


@pytest.mark.parametrize("is_traced", [False, True])
def test_each_kind(tf, writer, written, events, is_traced):
    def write(x):
        with writer.as_default(step=3), tf.name_scope("scope"):
            tf.summary.scalar("number", x, description="why")
            tf.summary.histogram("spread", [0, x, x], 4, buckets=2)
            tf.summary.text("words", ["a", "é"])
            return tf.summary.image("picture", PIXELS, max_outputs=1)

    assert (tf.function(write) if is_traced else write)(tf.constant(2))
    writer.close()

    *others, (_, _, (width, height, png)) = written()
    assert others == [
        (3, "scope/number", 2),
        (4, "scope/spread", [[0, 1, 1], [1, 2, 2]]),
        (3, "scope/words", [b"a", "é".encode()]),
    ]
    assert (width, height) == (b"2", b"2")
    assert decoded(png) == [[[0, 0, 0], [0, 11, 26]], [[42, 57, 73], [88, 104, 119]]]

    metadata = [value.metadata for event in events() for value in event.summary.value]
    assert [m.plugin_data.plugin_name for m in metadata] == [
        "scalars",
        "histograms",
        "text",
        "images",
    ]
    assert metadata[0].summary_description == "why" and events()[0].file_version == "brain.Event:2"


def test_a_function_follows_the_step_and_the_condition(tf, writer, written):
    step = tf.Variable(0, dtype=tf.int64)

    @tf.function
    def train():
        step.assign_add(1)
        with writer.as_default(step), tf.summary.record_if(lambda: tf.equal(step % 2, 0)):
            return tf.summary.scalar("x", step * 10)

    assert [bool(train()) for _ in range(4)] == [False, True, False, True]
    writer.flush()
    assert written() == [(2, "x", 20), (4, "x", 40)]


def test_when_nothing_is_written(tf, writer, written):
    assert not tf.summary.scalar("x", 1, 0) and not tf.summary.should_record_summaries()
    with tf.summary.create_noop_writer().as_default():
        tf.summary.scalar("x", 1, 0)

    with writer.as_default():
        with tf.summary.record_if(False):
            assert not tf.summary.scalar("x", 1, 0)
        with pytest.raises(ValueError, match="step"):
            tf.summary.scalar("x", 1)
        tf.summary.flush()
    assert written() == []


def test_the_graph_of_a_function(tf, writer, events):
    concrete = tf.function(lambda x: tf.tanh(x)).get_concrete_function(tf.TensorSpec([]))
    with writer.as_default():
        tf.summary.graph(concrete.graph)
    assert b"Tanh" in events()[-1].graph_def


def test_the_newer_kind_in_a_session(tf, v1, v1_session, tmp_path, written):
    writer, x = tf.summary.create_file_writer(str(tmp_path)), v1.placeholder(tf.float32, [])
    with writer.as_default():
        tf.summary.scalar("x", x, 5)

    v1_session.run(writer.init())
    v1_session.run(v1.summary.all_v2_summary_ops(), {x: 2})
    v1_session.run(writer.close())
    assert written() == [(5, "x", 2)]


def test_the_older_kinds(tf, v1, v1_session, tmp_path, events):
    x = v1.placeholder(tf.float32, [])
    assert v1.summary.merge_all() is None

    with v1.name_scope("scope"):
        v1.summary.scalar("a loss", x)
        v1.summary.scalar("a loss", -x, family="kin")
    v1.summary.scalar("aside", x, collections=[])
    v1.summary.histogram("spread", [0, x, x, -1])
    v1.summary.text("words", tf.constant("hello"))
    v1.summary.image("picture", PIXELS)

    with v1.summary.FileWriter(str(tmp_path), v1_session.graph) as writer:
        writer.add_summary(v1_session.run(v1.summary.merge_all(), {x: 2}), np.int64(7))
        writer.add_summary(v1.Summary(value=[v1.Summary.Value(tag="own", simple_value=1)]))

    assert any(b"Placeholder" in event.graph_def for event in events())
    merged, own = [event for event in events() if event.summary.value]
    assert merged.step == 7 and own.summary.value[0].tag == "own"

    found = {value.tag: value for value in merged.summary.value}
    assert list(found) == [
        "scope/a_loss",
        "kin/scope/kin/a_loss",
        "spread",
        "words",
        "picture/image/0",
        "picture/image/1",
    ]
    assert found["scope/a_loss"].simple_value == 2
    assert found["words"].tensor.string_val == [b"hello"]

    spread = found["spread"].histo
    assert (spread.min, spread.max, spread.num, spread.sum, spread.sum_squares) == (-1, 2, 4, 3, 9)
    assert spread.bucket == [0, 1, 0, 1, 0, 2, 0]
    np.testing.assert_allclose(spread.bucket_limit[:4], [-1.00897, -0.917246, 0, 1e-12], 1e-5)

    first, second = (
        decoded(found[f"picture/image/{i}"].image.encoded_image_string) for i in (0, 1)
    )
    assert (first[0][0], second[0][0]) == ([73, 90, 106], [112, 125, 138])


@pytest.mark.parametrize(
    "kind, value", [("scalar", [1.0, 2.0]), ("histogram", np.nan), ("image", [1.0])]
)
def test_bad_values_are_refused(tf, v1, v1_session, kind, value):
    x = v1.placeholder(tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError):
        v1_session.run(getattr(v1.summary, kind)("x", x), {x: value})


def test_tags_must_differ(tf, v1, v1_session):
    summary = v1.summary.scalar("x", 1)
    with pytest.raises(tf.errors.InvalidArgumentError, match="tag"):
        v1_session.run(v1.summary.merge([summary, summary]))


def test_a_closed_writer_warns_until_it_is_reopened(v1, v1_session, tmp_path, events):
    writer = v1.summary.FileWriter(str(tmp_path))
    writer.close()
    with pytest.warns(UserWarning):
        writer.add_event(v1.Event(step=1))

    writer.reopen()
    writer.add_event(v1.Event(step=2))
    writer.close()
    assert [event.step for event in events() if event.step] == [2]
    assert writer.get_logdir() == str(tmp_path)
