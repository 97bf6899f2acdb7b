"""Lists and optionals. Each case goes from tensors to tensors by way of one."""

import numpy as np
from case_table import Case, Random, refusal

TABLE = Random((4, 3))
ROW = Random((3,))
DTYPES = ("float32", "float64", "int32")


def listed(tf, rows):
    return tf.raw_ops.TensorListFromTensor(tensor=rows, element_shape=-1)


def stacked(tf, items, like):
    return tf.raw_ops.TensorListStack(
        input_handle=items, element_shape=[3], element_dtype=like.dtype
    )


def get_items(tf, x):
    items = listed(tf, x)
    return [
        tf.raw_ops.TensorListGetItem(
            input_handle=items, index=i, element_shape=-1, element_dtype=x.dtype
        )
        for i in (2, 0, 2)
    ]


def set_item(index, **options):
    def run(tf, x, row):
        items = tf.raw_ops.TensorListSetItem(
            input_handle=listed(tf, x), index=index, item=row, **options
        )
        return stacked(tf, items, x)

    return run


def push_back(tf, x, row):
    return stacked(tf, tf.raw_ops.TensorListPushBack(input_handle=listed(tf, x), tensor=row), x)


def pop_back(tf, x):
    rest, last = tf.raw_ops.TensorListPopBack(
        input_handle=listed(tf, x), element_shape=-1, element_dtype=x.dtype
    )
    return stacked(tf, rest, x), last


def resize(size):
    return lambda tf, x: stacked(
        tf, tf.raw_ops.TensorListResize(input_handle=listed(tf, x), size=size), x
    )


def gather(indices):
    return lambda tf, x: tf.raw_ops.TensorListGather(
        input_handle=listed(tf, x), indices=indices, element_shape=-1, element_dtype=x.dtype
    )


def scatter(op, **options):
    def run(tf, x):
        items = getattr(tf.raw_ops, op)(
            tensor=x, indices=[2, 0, 4, 1], element_shape=[3], **options
        )
        return stacked(tf, items, x)

    return run


def scatter_into(tf, x, rows):
    items = tf.raw_ops.TensorListScatterIntoExistingList(
        input_handle=listed(tf, x), tensor=rows, indices=[3, 1]
    )
    return stacked(tf, items, x)


def pieces(tf, x):
    return tf.raw_ops.TensorListSplit(tensor=x, element_shape=[-1, 3], lengths=np.int64([1, 0, 3]))


def last_piece(tf, x):
    return tf.raw_ops.TensorListGetItem(
        input_handle=pieces(tf, x), index=2, element_shape=-1, element_dtype=x.dtype
    )


def concat(tf, x):
    return tf.raw_ops.TensorListConcat(input_handle=pieces(tf, x), element_dtype=x.dtype)


def concat_v2(tf, x):
    return tf.raw_ops.TensorListConcatV2(
        input_handle=pieces(tf, x),
        element_shape=[-1, 3],
        leading_dims=np.int64([]),
        element_dtype=x.dtype,
    )


def through_optional(tf, x, row):
    optional = tf.raw_ops.OptionalFromValue(components=[x, row])
    return tf.raw_ops.OptionalGetValue(
        optional=optional, output_types=[x.dtype] * 2, output_shapes=[[4, 3], [3]]
    )


def through_array(tf, x, row):
    array = tf.TensorArray(x.dtype, size=0, dynamic_size=True).unstack(x).write(4, row)
    return array.stack(), array.read(1)


def through_guards(tf, x, row):
    ops = tf.raw_ops
    empty = ops.TensorListReserve(element_shape=-1, num_elements=4, element_dtype=x.dtype)
    items = ops.TensorListGuardFill(input_handle=listed(tf, x), replaced=empty)
    items = ops.TensorListGuardWrite(input_handle=items, indices=4, dynamic_size=True)
    items = ops.TensorListSetItem(input_handle=items, index=4, item=row)
    items = ops.TensorListGuardRead(input_handle=items, indices=0, clear=False)
    return stacked(tf, ops.TensorListGuardReadAll(input_handle=items), x)


def rows_of(*places):
    """A model that picks from the rows of all the inputs, where -1 is a row of zeros."""
    return lambda *inputs: np.vstack([*inputs, 0 * inputs[0][0]])[list(places)]


CASES = [
    Case("stack", lambda tf, x: stacked(tf, listed(tf, x), x), (TABLE,), np.copy, DTYPES),
    Case("get items", get_items, (TABLE,), lambda x: [x[2], x[0], x[2]], DTYPES),
    Case("set an item", set_item(1), (TABLE, ROW), rows_of(0, 4, 2, 3), DTYPES),
    Case(
        "set past the end",
        set_item(5, resize_if_index_out_of_bounds=True),
        (TABLE, ROW),
        rows_of(0, 1, 2, 3, -1, 4),
        DTYPES,
    ),
    Case("push back", push_back, (TABLE, ROW), rows_of(0, 1, 2, 3, 4), DTYPES),
    Case("pop back", pop_back, (TABLE,), lambda x: (x[:3], x[3]), DTYPES),
    Case("pop for the item", lambda tf, x: pop_back(tf, x)[1], (TABLE,), lambda x: x[3], DTYPES),
    Case("pop for the rest", lambda tf, x: pop_back(tf, x)[0], (TABLE,), lambda x: x[:3], DTYPES),
    Case("shrink", resize(2), (TABLE,), rows_of(0, 1), DTYPES),
    Case("grow", resize(5), (TABLE,), rows_of(0, 1, 2, 3, -1), DTYPES),
    Case("gather", gather([2, 0]), (TABLE,), rows_of(2, 0), DTYPES),
    Case(
        "gather twice",
        gather([2, 0, 2]),
        (TABLE,),
        rows_of(2, 0, 2),
        DTYPES,
        gradient_differs="TensorFlow drops the gradient of all but the last read",
    ),
    Case("scatter", scatter("TensorListScatter"), (TABLE,), rows_of(1, 3, 0, -1, 2), DTYPES),
    Case(
        "scatter with a size",
        scatter("TensorListScatterV2", num_elements=6),
        (TABLE,),
        rows_of(1, 3, 0, -1, 2, -1),
        DTYPES,
    ),
    Case("scatter into", scatter_into, (TABLE, Random((2, 3))), rows_of(0, 5, 2, 4), DTYPES),
    Case("split", last_piece, (TABLE,), lambda x: x[1:], DTYPES),
    Case("concat", concat, (TABLE,), lambda x: (x, np.int64([1, 0, 3])), DTYPES),
    Case("ConcatV2", concat_v2, (TABLE,), lambda x: (x, np.int64([1, 0, 3])), DTYPES),
    Case("optional", through_optional, (TABLE, ROW), lambda x, row: (x, row), DTYPES),
    Case(
        "half an optional",
        lambda tf, *xs: through_optional(tf, *xs)[1],
        (TABLE, ROW),
        lambda _, row: row,
    ),
    Case(
        "guards", through_guards, (TABLE, ROW), rows_of(0, 1, 2, 3, 4), differs="it has no such ops"
    ),
    Case("TensorArray", through_array, (TABLE, ROW), lambda x, row: (np.vstack([x, row]), x[1])),
]


def reserved(tf, like, shape):
    return tf.raw_ops.TensorListReserve(
        element_shape=shape, num_elements=2, element_dtype=like.dtype
    )


def unset_item(shape):
    return lambda tf, x: tf.raw_ops.TensorListGetItem(
        input_handle=reserved(tf, x, shape), index=1, element_shape=-1, element_dtype=x.dtype
    )


def element_shape(shape):
    return lambda tf, x: tf.raw_ops.TensorListElementShape(
        input_handle=reserved(tf, x, shape), shape_type=tf.int64
    )


def pushed(shape, limit, *keys):
    def run(tf, x):
        items = tf.raw_ops.EmptyTensorList(
            element_shape=shape, max_num_elements=limit, element_dtype=x.dtype
        )
        for key in keys:
            items = tf.raw_ops.TensorListPushBack(input_handle=items, tensor=x[key])
        return items

    return run


def then(make, op, **options):
    """An op on the list that `make` gives."""
    return lambda tf, x: getattr(tf.raw_ops, op)(
        input_handle=make(tf, x), **{"element_shape": -1, "element_dtype": x.dtype, **options}
    )


def unwrapped(types, shapes):
    return lambda tf, x: tf.raw_ops.OptionalGetValue(
        optional=tf.raw_ops.OptionalFromValue(components=[x]),
        output_types=types,
        output_shapes=shapes,
    )


CASES += [
    Case("an unset item is zeros", unset_item([3]), (np.int32(0),), lambda _: np.zeros(3)),
    Case("element shape", element_shape([-1, 3]), (np.int32(0),), lambda _: np.int64([-1, 3])),
    Case("unknown element shape", element_shape(-1), (np.int32(0),), lambda _: np.int64(-1)),
]

CASES += [
    refusal(name, run, TABLE, match=match)
    for name, run, match in [
        ("an unset item needs a shape", unset_item([-1]), "nothing has been written"),
        ("a scalar is no shape", unset_item(3), "a vector or -1"),
        ("push past the limit", pushed(-1, 1, 0, 1), "0 to 1 items, not 2"),
        ("push another shape", pushed([3], -1, np.s_[:2]), r"the shape \[3\]"),
        ("pop from nothing", then(pushed(-1, -1), "TensorListPopBack"), "empty"),
        ("stack unlike items", then(pushed(-1, -1, 0, np.s_[:2]), "TensorListStack"), "shape"),
        ("stack another count", then(listed, "TensorListStack", num_elements=3), "has 4 items"),
        ("stack another dtype", then(listed, "TensorListStack", element_dtype="int32"), "holds"),
        ("stack another shape", then(listed, "TensorListStack", element_shape=[2]), "shape"),
        (
            "concat scalars",
            then(pushed(-1, -1, (0, 0)), "TensorListConcat", element_shape=None),
            "a scalar",
        ),
        ("unwrap too many", unwrapped(["float32"] * 2, [None] * 2), "holds 1 tensors, not 2"),
        ("unwrap another dtype", unwrapped(["int32"], [None]), "component 0 is float32"),
        ("unwrap with too many shapes", unwrapped(["float32"], [None] * 2), "2 output_shapes"),
    ]
]
