"""Lookup tables and queues."""

import numpy as np
from case_table import Case, Random, refusal, strings

INT = np.int64
WORDS, ASKED = strings([b"a", b"", b"b\0", b"long " * 9]), strings([[b"b", b""], [b"a", b"b\0"]])
IDS = INT([5, -(2**63), 2**63 - 1, 0])
KEYS = {"string": (WORDS, ASKED), "int64": (IDS, INT([[1, 0], [5, 2**63 - 1]]))}
KEYS["int32"] = np.int32([5, -7, 9, 0]), np.int32([[1, 0], [5, -7]])


def found(keys, rows, asked, default):
    known = dict(zip(keys.tolist(), rows, strict=True))
    picked = [known.get(key, default[()]) for key in asked.ravel().tolist()]
    return np.array(picked, rows.dtype).reshape(asked.shape + rows.shape[1:])


def static(tf, keys, rows, asked, default):
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, rows), default)
    return table.lookup(asked), table.size()


def mutable(kind, *marks):
    def run(tf, keys, rows, asked, default):
        make = getattr(tf.lookup.experimental, kind)
        marked = [b"?", b"!"] if keys.dtype == tf.string else [-1, -2]
        table = make(keys.dtype, rows.dtype, default, *(marked if marks else []), *marks)

        table.insert(keys[:2], rows[2:])
        table.insert(keys, rows)
        table.remove(keys[:1])
        table.remove(keys[:1])
        return table.lookup(asked), table.size()

    return run


def after_changes(keys, rows, asked, default):
    return found(keys[1:], rows[1:], asked, default), INT(3)


def new_table(tf, default=-1):
    return tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, default)


def dense_table(tf, empty=-1, deleted=-2, buckets=4):
    return tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, 0, empty, deleted, buckets)


def with_defaults(tf, keys, defaults):
    table = new_table(tf)
    table.insert(keys[:1], keys[:1])
    return table.lookup(keys, defaults)


def of_floats(tf, keys):
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float64, [0.5, 0.5])
    table.insert(keys[0, :1], tf.cast(keys[:, :2], tf.float64) / 4)
    return table.lookup(keys)


def with_vector_keys(tf, keys):
    table = dense_table(tf, [-1, -1], [-2, -2])
    table.insert(keys, keys[:, 0] * 10)
    return table.lookup(keys[:, ::-1])


def exported(tf, keys):
    table = new_table(tf, [0, 0])
    table.insert(keys, tf.stack([keys, -keys], 1))
    keys, rows = table.export()
    return tf.gather(rows, tf.argsort(keys))


def buckets(tf, keys):
    table = dense_table(tf)
    table.insert(keys, keys + 1)
    return table.export()


def imported(tf, keys):
    table = new_table(tf)
    table.insert(keys[:1], keys[:1])
    tf.raw_ops.LookupTableImportV2(
        table_handle=table.resource_handle, keys=keys[1:], values=keys[1:]
    )
    return table.lookup(keys)


def vocabulary(words, key_dtype=None):
    def run(tf, asked):
        start = words and tf.lookup.KeyValueTensorInitializer(
            np.array(words), INT(range(len(words)))
        )
        table = tf.lookup.StaticVocabularyTable(start, 1000, key_dtype and tf.as_dtype(key_dtype))
        return table[asked], table.size()

    return run


def initialized(tf, keys, rows):
    handle = tf.raw_ops.AnonymousHashTable(key_dtype=tf.int64, value_dtype=tf.int64)
    tf.raw_ops.InitializeTableV2(table_handle=handle, keys=keys, values=rows)
    return tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=keys, default_value=INT(0))


def unfilled(tf, keys):
    handle = tf.raw_ops.AnonymousHashTable(key_dtype=tf.int64, value_dtype=tf.int64)
    return tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=keys, default_value=INT(0))


def in_order(tf, rows, labels):
    queue = tf.queue.FIFOQueue(9, [rows.dtype, labels.dtype], [[2], []])
    queue.enqueue([rows[0], labels[0]])
    queue.enqueue_many([rows[1:], labels[1:]])
    results = [queue.size(), *queue.dequeue(), *queue.dequeue_many(2), queue.is_closed()]
    queue.close()
    return [*results, *queue.dequeue_up_to(3), queue.is_closed()]


def in_order_model(rows, labels):
    first, middle, last = ((rows[at], labels[at, ...]) for at in (0, slice(1, 3), slice(3, 4)))
    return np.int32(4), *first, *middle, False, *last, True


def shuffled(tf, x):
    queue = tf.queue.RandomShuffleQueue(9, 2, x.dtype, [], seed=1)
    queue.enqueue_many(x)
    first = queue.dequeue_many(3)
    queue.close()
    return tf.sort(tf.concat([first, queue.dequeue_many(2)], 0))


def after_closing(act):
    def run(tf, x):
        queue = tf.queue.FIFOQueue(9, x.dtype, [])
        queue.enqueue(x)
        queue.close()
        return act(queue, x)

    return run


def queue_op(op, match, **attrs):
    def run(tf, x):
        return getattr(tf.raw_ops, op)(component_types=[x.dtype], **attrs)

    return refusal(match, run, INT(0), match=match)


CASES = [
    *(
        Case(
            f"sized-static-{name}",
            static,
            (keys, Random((4,)), asked, Random(())),
            lambda *arrays: (found(*arrays), INT(4)),
            ("int32", "int64", "string", "bool", "uint8"),
            tf_dtypes=("int32", "string"),
        )
        for name, (keys, asked) in KEYS.items()
    ),
    *(
        Case(
            f"sized-{kind[0]}-{name}{row}",
            mutable(*kind),
            (keys, Random((4, *row)), asked.ravel(), Random(row)),
            after_changes,
            ("int32", "int16", "string"),
            tf_dtypes=("int32",),
        )
        for kind in [("MutableHashTable",), ("DenseHashTable", 4)]
        for name, (keys, asked) in KEYS.items()
        for row in [(), (3,)]
    ),
    Case(
        "a default for each key", with_defaults, (INT([4, 5]), INT([7, 8])), lambda *_: INT([4, 8])
    ),
    Case(
        "vector keys",
        with_vector_keys,
        (INT([[1, 2], [2, 1], [3, 4]]),),
        lambda _: INT([20, 10, 0]),
    ),
    Case("floats", of_floats, (INT([[1, 2]]),), lambda _: np.array([[[0.25, 0.5], [0.5, 0.5]]])),
    Case("export", exported, (INT([3, 1]),), lambda _: INT([[1, -1], [3, -3]])),
    Case(
        "export of buckets",
        buckets,
        (INT([6, 2, 9]),),
        lambda _: (INT([[-1], [9], [6], [2]]), INT([[0], [10], [7], [3]])),
    ),
    Case("import replaces all", imported, (INT([3, 1]),), lambda _: INT([-1, 1])),
    Case("InitializeTableV2", initialized, (INT([3, 1, 3]), INT([4, 5, 4])), lambda _, rows: rows),
    Case(
        "vocabulary of words",
        vocabulary(["z", "y"]),
        (strings([b"y", b"a"]),),
        lambda _: (INT([1, 941]), INT(1002)),
    ),
    Case(
        "vocabulary of numbers",
        vocabulary([7, 8], "int32"),
        (np.int32([8, 1]),),
        lambda _: (INT([1, 851]), INT(1002)),
    ),
    Case("no vocabulary", vocabulary(None), (strings([b"a"]),), lambda _: (INT([939]), INT(1000))),
    refusal("unfilled", unfilled, INT([1]), raises="FailedPreconditionError", match="initializ"),
    refusal(
        "two values for a key",
        initialized,
        INT([1, 1]),
        INT([2, 3]),
        raises="FailedPreconditionError",
        match="the key 1 comes twice",
    ),
    refusal("too few values", initialized, INT([1, 2]), INT([2]), match=r"shape \[2\]"),
    refusal(
        "short row", lambda tf, x: new_table(tf, [0, 0]).insert(x, x), INT([1]), match=r"\[1,2\]"
    ),
    refusal("short default", with_defaults, INT([4, 5]), INT([7, 8, 9]), match="default_value"),
    refusal("empty key", lambda tf, x: dense_table(tf)[x], INT([-1]), match="empty_key"),
    refusal("deleted key", lambda tf, x: dense_table(tf).insert(x, x), INT([-2]), match="deleted"),
    refusal("one mark", lambda tf, x: dense_table(tf, x, x).size(), INT(1), match="must differ"),
    refusal(
        "odd buckets", lambda tf, x: dense_table(tf, x, -2, 5).size(), INT(1), match="power of 2"
    ),
    refusal("short key", with_vector_keys, INT([[1, 2, 3]]), match=r"must end in .*\[2\]"),
    Case(
        "FIFOQueue",
        in_order,
        (Random((4, 2)), WORDS),
        in_order_model,
        ("int32", "bool", "string"),
    ),
    Case("RandomShuffleQueue", shuffled, (Random((5,)),), np.sort, ("int64",)),
    refusal(
        "enqueue after close",
        after_closing(lambda queue, x: queue.enqueue(x)),
        INT(1),
        raises="CancelledError",
        match="closed",
    ),
    refusal(
        "dequeue past the end",
        after_closing(lambda queue, _: queue.dequeue_many(2)),
        INT(1),
        raises="OutOfRangeError",
        match="1 of the 2",
    ),
    refusal("negative batch", after_closing(lambda q, _: q.dequeue_many(-1)), INT(1), match="-1"),
    refusal(
        "batch without shapes",
        lambda tf, x: tf.queue.FIFOQueue(1, x.dtype).dequeue_many(1),
        INT(1),
        match="made with shapes",
    ),
    queue_op("FIFOQueueV2", "one for each", shapes=[[], []]),
    queue_op("RandomShuffleQueueV2", "less than the capacity", capacity=2, min_after_dequeue=2),
]
