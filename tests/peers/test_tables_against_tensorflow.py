"""Checkpoints with tables go both ways between TensorFlow and rawops."""

import numpy as np
import pytest
import tensorflow

import highlevel.compat.v2

BOTH_WAYS = [(tensorflow, highlevel.compat.v2), (highlevel.compat.v2, tensorflow)]
NUMBERS = np.arange(300) * 2**20
KEYS = {
    "numbers": (NUMBERS, -1, -2),
    "words": (np.array([b"w" * (n % 19) + b"%d" % n for n in range(300)], object), b"", b"?"),
    "pairs": (np.stack([NUMBERS, NUMBERS % 7], 1), [-1, -1], [-2, -2]),
}


def tables(tf):
    make = tf.lookup.experimental
    found = {
        name: make.DenseHashTable(tf.constant(keys).dtype, tf.int64, -1, *marks, 8, name)
        for name, (keys, *marks) in KEYS.items()
    }
    return found | {"plain": make.MutableHashTable(tf.string, tf.int64, -1, "plain")}


def keys_of(name):
    return KEYS.get(name, KEYS["words"])[0]


def fill(found):
    inserts = [table.insert(keys_of(name), NUMBERS) for name, table in found.items()]
    return inserts, [table.remove(keys_of(name)[:50]) for name, table in found.items()]


def look_up(found):
    return [table.lookup(keys_of(name)) for name, table in found.items()]


def check(results):
    for result in results:
        assert np.asarray(result).tolist() == [-1] * 50 + NUMBERS[50:].tolist()


@pytest.mark.parametrize("writer, reader", BOTH_WAYS)
def test_checkpoints_of_objects(tmp_path, writer, reader):
    fill(written := tables(writer))
    path = writer.train.Checkpoint(**written).save(str(tmp_path / "c"))

    reader.train.Checkpoint(**(read := tables(reader))).restore(path).assert_consumed()
    check(look_up(read))


@pytest.mark.parametrize("writer, reader", BOTH_WAYS)
def test_savers(tmp_path, writer, reader):
    with writer.Graph().as_default(), writer.compat.v1.Session() as session:
        for ops in fill(tables(writer)):
            session.run(ops)
        path = writer.compat.v1.train.Saver().save(session, str(tmp_path / "c"))

    with reader.Graph().as_default(), reader.compat.v1.Session() as session:
        read = tables(reader)
        reader.compat.v1.train.Saver().restore(session, path)
        check(session.run(look_up(read)))
