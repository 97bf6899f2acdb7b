"""The TensorArray*V3 ops, which graphs of TensorFlow 1 hold."""

import numpy as np
from case_table import Case, Random, refusal

TABLE = Random((4, 3))
GRAPHS_ONLY = "TensorFlow's rules work only in a graph"


def filled(tf, x, **options):
    handle, flow = tf.raw_ops.TensorArrayV3(size=4, dtype=x.dtype, **options)
    flow = tf.raw_ops.TensorArrayScatterV3(
        handle=handle, indices=[3, 2, 1, 0], value=x, flow_in=flow
    )
    return {"handle": handle, "flow_in": flow}


def read(tf, x):
    array = filled(tf, x, element_shape=[3])
    size = tf.raw_ops.TensorArraySizeV3(**array)
    return tf.raw_ops.TensorArrayReadV3(index=0, dtype=x.dtype, **array), size


def gather(indices, **options):
    return lambda tf, x: tf.raw_ops.TensorArrayGatherV3(
        indices=indices, dtype=x.dtype, **filled(tf, x, **options)
    )


def split_and_concat(lengths):
    def run(tf, x):
        handle, flow = tf.raw_ops.TensorArrayV3(size=3, dtype=x.dtype)
        flow = tf.raw_ops.TensorArraySplitV3(
            handle=handle, value=x, lengths=np.int64(lengths), flow_in=flow
        )
        return tf.raw_ops.TensorArrayConcatV3(handle=handle, flow_in=flow, dtype=x.dtype)

    return run


def sums_by_source(tf, x):
    array = filled(tf, x)
    flow = array["flow_in"]

    for source in "aba":
        sums, flow = tf.raw_ops.TensorArrayGradV3(
            handle=array["handle"], flow_in=flow, source=source
        )
        flow = tf.raw_ops.TensorArrayWriteV3(handle=sums, index=1, value=x[0], flow_in=flow)
    return tf.raw_ops.TensorArrayReadV3(handle=sums, index=1, flow_in=flow, dtype=x.dtype)


def growing(tf, x):
    """Of items of several shapes, one is read twice and one never."""
    handle, flow = tf.raw_ops.TensorArrayV3(
        size=0, dtype=x.dtype, dynamic_size=True, clear_after_read=False
    )
    for index, value in enumerate([x[0, :2], x[2:], x[1, :2]]):
        flow = tf.raw_ops.TensorArrayWriteV3(handle=handle, index=index, value=value, flow_in=flow)

    a, b, c = (
        tf.raw_ops.TensorArrayReadV3(handle=handle, index=index, flow_in=flow, dtype=x.dtype)
        for index in (0, 0, 2)
    )
    return a * b * c


CASES = [
    Case(name, run, (TABLE,), model, ("float32", "int32"), gradient_differs=GRAPHS_ONLY)
    for name, run, model in [
        ("read", read, lambda x: (x[3], np.int32(4))),
        ("gather", gather([1, 3]), lambda x: x[[2, 0]]),
        ("gather twice", gather([1, 1], clear_after_read=False), lambda x: x[[2, 2]]),
        ("split and concat", split_and_concat([1, 0, 3]), lambda x: (x, np.int64([1, 0, 3]))),
        ("each source has its own sums", sums_by_source, lambda x: 2 * x[0]),
        ("growing", growing, lambda x: x[0, :2] ** 2 * x[1, :2]),
    ]
]

CASES += [
    refusal(name, run, TABLE, match=match)
    for name, run, match in [
        ("gather past the end", gather([4]), "4"),
        ("gather what was cleared", gather([1, 1]), "clear"),
        ("too few lengths", split_and_concat([1, 3]), "2 lengths for an array of size 3"),
        ("lengths that do not add up", split_and_concat([1, 1, 1]), "add up to the 4 rows"),
    ]
]

CASES.append(
    refusal(
        "flow of many",
        lambda tf, x: tf.raw_ops.TensorArraySizeV3(**filled(tf, x) | {"flow_in": x}),
        TABLE,
        match="flow_in must have rank 0",
        differs="TensorFlow never looks at a flow",
    )
)
