"""Shapes at which the kernels change method give NumPy's results, on any number of threads."""

import numpy as np
import pytest

import highlevel as tf
import rawops

DTYPES = ["float32", "float64", "int32", "int8", "float16"]


def on_any_threads(compute):
    """The result, which must have the same bits for each number of threads."""
    results = []
    for threads in (1, 2, 3, 7):
        rawops.set_num_threads(threads)
        results.append(compute().numpy())

    assert len({result.tobytes() for result in results}) == 1
    return results[0]


def numbers(shape, dtype, limit=100):
    """Small whole numbers, so that there are ties."""
    return np.random.default_rng(0).integers(-limit, limit, shape).astype(dtype)


def check(compute, expected):
    np.testing.assert_array_equal(on_any_threads(compute), expected, strict=True)


@pytest.mark.parametrize("shape", [(3,), (70_001, 1), (3, 1, 3), ()])
def test_broadcasts(shape):
    random = np.random.default_rng(0)
    x, y = random.random((3, 70_001, 3), np.float32), random.random(shape, np.float32)

    check(lambda: tf.subtract(x, y), x - y)
    np.testing.assert_allclose(on_any_threads(lambda: tf.tanh(tf.pow(x, y))), np.tanh(x**y), 1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_nan_in_any_place_wins_max_and_min(dtype, axis):
    x = numbers((150, 150), "float32")
    x[range(149), range(149)] = np.nan

    for ours, theirs in ((tf.reduce_max, np.max), (tf.reduce_min, np.min)):
        found = tf.cast(ours(tf.cast(x, dtype), axis), "float32")
        np.testing.assert_array_equal(found.numpy(), theirs(x, axis))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(301, 1001), (50_001, 3), (9000, 17), (3, 263, 15), (2, 70_001)])
def test_extremes_and_their_first_places(shape, dtype):
    x = numbers(shape, dtype)
    for axis in range(x.ndim):
        check(lambda axis=axis: tf.reduce_max(x, axis), x.max(axis))
        check(lambda axis=axis: tf.argmax(x, axis), x.argmax(axis))
        check(lambda axis=axis: tf.argmin(x, axis), x.argmin(axis))


@pytest.mark.parametrize("columns", [1, 3, 20])
@pytest.mark.parametrize("place", [1, 255, 256, 4096, 170_000, 200_002])
def test_a_search_passes_over_nans(place, columns):
    x = np.zeros((200_003, columns), np.float32)
    x[::2] = np.nan
    x[[place, -1]] = 1
    assert tf.argmax(x, 0).numpy().tolist() == [place] * columns


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_search_of_short_rows_finds_the_first_in_any_place(dtype):
    for length in (15, 16, 31, 32, 33, 100, 129, 256, 257):
        x = np.triu(np.ones((length, length), dtype))
        if x.dtype.kind == "f":
            x[np.tril_indices(length, -2)] = np.nan
        check(lambda: tf.argmax(x, 1), np.arange(length))
        check(lambda: tf.argmin(-x, 1), np.arange(length))


def to_sort(shape, dtype):
    """Any bits at all; a few values; clusters within clusters; and both zeros."""
    random, width = np.random.default_rng(0), np.dtype(dtype).itemsize
    bits = random.integers(256**width, size=shape, dtype=f"u{width}")
    shifts = random.integers(8 * width, size=shape, dtype=bits.dtype)

    yield from (bits.view(dtype), numbers(shape, dtype, limit=9), (bits >> shifts).view(dtype))
    yield (bits << (8 * width - 1)).view(dtype)


@pytest.mark.parametrize("dtype", [*DTYPES, "int64", "uint32", "uint64"])
@pytest.mark.parametrize("length", [1, 6, 7, 32, 33, 64, 65, 129, 257, 3000, 70_001])
def test_sorting_moves_the_bits_that_a_stable_sort_does(length, dtype):
    for x in to_sort((max(9000 // length, 1), length), dtype):
        if dtype == "float16":  # It is sorted as float32, which makes a signalling NaN quiet.
            x = np.where(np.isnan(x), np.float16("nan"), x)

        rising = np.take_along_axis(x, np.argsort(x, kind="stable"), 1)
        falling = np.take_along_axis(x[:, ::-1], np.argsort(x[:, ::-1], kind="stable"), 1)[:, ::-1]
        assert on_any_threads(lambda: tf.sort(x)).tobytes() == rising.tobytes()
        assert tf.sort(x, direction="DESCENDING").numpy().tobytes() == falling.tobytes()


@pytest.mark.parametrize("width", [63, 64, 511, 512])
def test_permuting_whole_rows(width):
    x = numbers((3, 70, 5, width), "float32")
    check(lambda: tf.transpose(x, (0, 2, 1, 3)), x.transpose(0, 2, 1, 3))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(30_003, 3), (7, 1), (1003, 33, 2)])
def test_scans_of_many_lines(shape, dtype):
    x = numbers(shape, dtype, limit=9)
    backwards = np.flip(np.flip(x, 1).cumsum(1, dtype), 1)

    check(lambda: tf.cumsum(x, 1), x.cumsum(1, dtype))
    check(lambda: tf.cumsum(x, 1, exclusive=True, reverse=True), backwards - x)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 600])
@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_rows_of_every_width_are_moved(width, dtype):
    x = numbers((max(100_000 // width, 2001), width), dtype)
    rows = np.random.default_rng(1).integers(len(x), size=20_001)
    tensor, widths = tf.constant(x), [[1, 2], [3, 1]]

    check(lambda: tf.gather(tensor, rows), x[rows])
    check(lambda: tf.gather(tensor, rows.astype(np.int32)), x[rows])
    check(lambda: tf.pad(tensor, widths, constant_values=7), np.pad(x, widths, constant_values=7))
    for key in (np.s_[::-1, ::2], np.s_[1:, 1:], np.s_[::3, ::-3], np.s_[::2], np.s_[:, 0]):
        check(lambda key=key: tensor[key], x[key])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("flips", ["", "a", "b", "ab"])
@pytest.mark.parametrize(
    "sizes",
    [
        *[(1, 701, 1003), (1003, 701, 1), (11, 2100, 203), (13, 300, 999), (433, 431, 435)],
        *[(64, 1530, 121), (1, 99_999, 1), (7, 30_001, 1), (1, 30_001, 19), (17, 9001, 15)],
        (7, 1501, 1403),
    ],
)
def test_products(sizes, flips, dtype):
    random = np.random.default_rng(0)
    a, b = random.random(sizes[:2], dtype), random.random(sizes[1:], dtype)
    left, right = a.T.copy() if "a" in flips else a, b.T.copy() if "b" in flips else b

    found = on_any_threads(lambda: tf.matmul(left, right, "a" in flips, "b" in flips))
    np.testing.assert_allclose(found, a @ b, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("flips", ["", "a", "b", "ab"])
@pytest.mark.parametrize("sizes", [(70, 601, 45), (1, 30, 260), (33, 258, 1), (5, 1, 3), (2, 0, 2)])
def test_products_of_bfloat16_are_summed_in_float32(sizes, flips):
    random = np.random.default_rng(0)
    a, b = (random.integers(-9, 10, (2, *shape)).astype("f") for shape in (sizes[:2], sizes[1:]))
    left, right = (
        tf.cast(x.swapaxes(1, 2) if name in flips else x, tf.bfloat16)
        for name, x in (("a", a), ("b", b))
    )

    found = on_any_threads(
        lambda: tf.cast(tf.matmul(left, right, "a" in flips, "b" in flips), tf.float32)
    )
    np.testing.assert_array_equal(found, tf.cast(tf.cast(a @ b, tf.bfloat16), tf.float32))


def test_an_infinity_at_the_end_of_a_dot_product_counts_once():
    a = np.ones((5, 70), np.float32)
    a[:, 60] = np.inf
    assert np.isposinf(tf.matmul(a, np.ones((70, 2), np.float32))).all()
