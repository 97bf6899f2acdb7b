"""Parsing Example messages."""

import numpy as np
from case_table import Case, refusal, strings

from highlevel import train


def example(**features):
    """Keys start with the kind of their list: f, i or b. None is a feature with no list."""
    kinds = {"f": "float_list", "i": "int64_list", "b": "bytes_list"}
    lists = {key: {} if v is None else {kinds[key[0]]: {"value": v}} for key, v in features.items()}
    return train.Example(features={"feature": lists}).SerializeToString()


FIRST = example(f=[1.5, 2, 3, 4], i=[3, 1], b=[b"a\0", b""], i_signed=[-(2**63)], f_two=[5, 6])
BATCH = strings([FIRST, b"", example(f=[7, 8], b=None, i=[], f_two=[]) + example(i_signed=[9])])

# The feature "f" with 1.0 and 2.0 as fields of their own, and not packed.
UNPACKED = b"\n\x13\n\x11\n\x01f\x12\x0c\x12\n\r\0\0\x80?\r\0\0\0@"


def parsed(describe, function="parse_example"):
    def run(tf, x):
        found = getattr(tf.compat.v1.io, function)(x, describe(tf.io))
        parts = [
            (y.indices, y.values, y.dense_shape) if isinstance(y, tf.SparseTensor) else (y,)
            for _, y in sorted(found.items())
        ]
        return [part for some in parts for part in some]

    return run


def gives(name, run, serialized, *expected):
    arrays = [x if isinstance(x, np.ndarray) else np.array(x) for x in expected]
    return Case(name, run, (serialized,), lambda _: arrays)


def refuses(match, describe, serialized=BATCH, **options):
    return refusal(match, parsed(describe), serialized, match=match, **options)


def flat(result):
    return [tensor for tensors in result for tensor in tensors]


def old_form(tf, x, names=("x", "y", "z"), shape=(1,), default=(0,)):
    keys = {"names": list(names), "sparse_keys": ["i"], "dense_keys": ["i_signed"]}
    dense = {"dense_defaults": [np.int64(default)], "dense_shapes": [shape]}
    return flat(tf.raw_ops.ParseExample(serialized=x, sparse_types=[tf.int64], **keys, **dense))


def single_form(tf, x, num_sparse=1):
    sparse = {"num_sparse": num_sparse, "sparse_keys": ["i"], "sparse_types": [tf.int64]}
    dense = {"dense_keys": ["f"], "dense_defaults": [0.0], "dense_shapes": [[None, 2]]}
    return flat(tf.raw_ops.ParseSingleExample(serialized=x, **sparse, **dense))


def with_row_splits(tf, x):
    none = dict.fromkeys(["names", "sparse_keys", "dense_keys", "dense_defaults"], ())
    none |= {"num_sparse": 0, "sparse_types": [], "dense_shapes": []}
    ragged = {"ragged_value_types": [tf.float32], "ragged_split_types": [tf.int32]}
    return flat(tf.raw_ops.ParseExampleV2(serialized=x, ragged_keys=["f"], **ragged, **none))


def floats(io):
    return {"f": io.VarLenFeature("float32")}


CASES = [
    gives(
        "fixed",
        parsed(
            lambda io: {
                "b": io.FixedLenFeature([2, 1], "string", ["x", "y"]),
                "i_signed": io.FixedLenFeature([], "int64", 4),
            }
        ),
        BATCH,
        strings([[[b"a\0"], [b""]], [[b"x"], [b"y"]], [[b"x"], [b"y"]]]),
        [-(2**63), 4, 9],
    ),
    gives(
        "sequences",
        parsed(lambda io: {"f": io.FixedLenSequenceFeature([2], "float32", True, -1.0)}),
        BATCH,
        [[[1.5, 2], [3, 4]], [[-1, -1], [-1, -1]], [[7, 8], [-1, -1]]],
    ),
    gives(
        "lists",
        parsed(lambda io: {"b": io.VarLenFeature("string")}),
        BATCH,
        [[0, 0], [0, 1]],
        strings([b"a\0", b""]),
        [3, 2],
    ),
    gives(
        "sparse",
        parsed(lambda io: {"x": io.SparseFeature("i", "f_two", "float32", 5)}),
        BATCH,
        [[0, 1], [0, 3]],
        [6, 5],
        [3, 5],
    ),
    gives(
        "single", parsed(floats, "parse_single_example"), strings(UNPACKED), [[0], [1]], [1, 2], [2]
    ),
    gives("last counts", parsed(floats), strings([FIRST + example(f=[9])]), [[0, 0]], [9], [1, 1]),
    gives("no examples", parsed(floats), strings([]), np.zeros((0, 2)), [], [0, 0]),
    gives("old form", old_form, BATCH, [[0, 0], [0, 1]], [3, 1], [3, 2], [[-(2**63)], [0], [9]]),
    gives("single form", single_form, strings(FIRST), [[0], [1]], [3, 1], [2], [[1.5, 2], [3, 4]]),
    gives("row splits", with_row_splits, BATCH, [1.5, 2, 3, 4, 7, 8], [0, 4, 4, 6]),
    refuses("example 0: it is not a serialized Example", floats, strings([FIRST[:-1]])),
    refuses(
        "cut short",
        floats,
        strings([UNPACKED.replace(b"\r\0\0\0@", b"\x15\0\0\0@").replace(b"\r", b"\t")]),
    ),
    refuses("it holds float32, but int64", lambda io: {"f": io.VarLenFeature("int64")}),
    refuses("'f': example 1: it is missing", lambda io: {"f": io.FixedLenFeature([4], "float32")}),
    refuses("2 values do not fit", lambda io: {"f": io.FixedLenFeature([4], "float32", [0.0] * 4)}),
    refuses(
        "4 values do not fit", lambda io: {"f": io.FixedLenSequenceFeature([3], "float32", True)}
    ),
    refuses("positive dimensions", lambda io: {"f": io.FixedLenFeature([0], "float32")}),
    refuses("rank at most 1", floats, BATCH[None]),
    refuses("at least one feature", lambda io: {}, raises="ValueError"),
    refuses("described by a feature", lambda io: {"f": "float32"}, raises="ValueError"),
    refuses(
        "fully known", lambda io: {"f": io.FixedLenFeature([None], "float32")}, raises="ValueError"
    ),
    refuses(
        "allow_missing",
        lambda io: {"f": io.FixedLenSequenceFeature([], "int64")},
        raises="ValueError",
    ),
    refusal("named", lambda tf, x: old_form(tf, x, default=()), BATCH, match="example 'y'"),
    refusal("names", lambda tf, x: old_form(tf, x, names="x"), BATCH, match="names must have"),
    refusal(
        "default", lambda tf, x: old_form(tf, x, default=(1, 2)), BATCH, match="dense_defaults"
    ),
    refusal(
        "padding", lambda tf, x: old_form(tf, x, shape=[None], default=()), BATCH, match="pads"
    ),
    refusal(
        "counts", lambda tf, x: single_form(tf, x, 2), strings(FIRST), match="num_sparse counts 2"
    ),
]
