"""Slices, gathers and scatters of variables, and the promises that they keep."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl
import rawops
from rawops.errors import FailedPreconditionError, InvalidArgumentError


def table(*shape, dtype=np.float32):
    return np.arange(np.prod(shape, dtype=int), dtype=dtype).reshape(shape)


def assert_equal(got, expected):
    np.testing.assert_array_equal(np.asarray(got), expected, strict=True)


def random_key(rng, shape):
    """A key that is valid for the shape. Its ellipsis keeps NumPy's result a view."""

    def item(dim):
        if dim and rng.random() < 0.25:
            return rng.randrange(-dim, dim)
        ends = [None, None, None, *range(-dim - 1, dim + 2)]
        return slice(rng.choice(ends), rng.choice(ends), rng.choice([None, 1, 1, 2, -1, -2]))

    first = rng.randint(0, len(shape))
    last = rng.randint(first, len(shape))
    items = [*map(item, shape[:first]), ..., *map(item, shape[last:])]
    if rng.random() < 0.3:
        items.insert(rng.randint(0, len(items)), None)
    return tuple(items)


def with_tensors(rng, item):
    if isinstance(item, tuple):
        return tuple(with_tensors(rng, part) for part in item)
    if isinstance(item, slice):
        return slice(*with_tensors(rng, (item.start, item.stop, item.step)))
    if isinstance(item, int):
        return rng.choice([int, np.int16, hl.constant, lambda i: hl.Variable(np.int64(i))])(item)
    return item


@pytest.mark.parametrize("seed", range(8))
def test_nested_slices_act_as_numpy_views(seed):
    rng = random.Random(seed)
    for _ in range(100):
        model = table(*(rng.randint(1, 9) for _ in range(rng.randint(0, 3))), dtype=np.int64)
        variable = hl.Variable(model, validate_shape=rng.random() < 0.5)

        view, part = model, variable
        for _ in range(rng.randint(1, 3)):
            key = random_key(rng, view.shape)
            view, part = view[key], part[with_tensors(rng, key)]
        before = view.copy()
        assert_equal(part, before)

        dims = [rng.choice([dim, dim, 1]) for dim in view.shape[rng.randint(0, view.ndim) :]]
        value = table(*dims, dtype=np.int64) + 1000
        method, result = rng.choice(
            [("assign", value), ("assign_add", view + value), ("assign_sub", view - value)]
        )
        view[...] = result

        assert getattr(part, method)(value) is variable
        assert_equal(variable, model)
        assert_equal(part, before)


def test_slices_nest_to_any_depth():
    variable = hl.Variable(np.zeros(2001, np.int32))
    part = variable
    for _ in range(2000):
        part = part[1:]
    part.assign_add(1)
    assert np.flatnonzero(variable.numpy()).tolist() == [2000]


def test_item_assignment():
    model = table(4, 3)
    variable = hl.Variable(model)
    for x in (model, variable):
        x[0] = 7
        x[-1, ::2] = [1, 2]
        x[1:3][1][1:] = -1
        x[2] += 10
        x[:, 1] *= 2
        x[x > 13] = 0.5
        x[np.array([False, True, False, False])] = [3, 2, 1]
    assert_equal(variable, model)


def test_a_slice_is_a_plain_snapshot_elsewhere():
    variable = hl.Variable(table(2, 2))
    row, whole = variable[1], variable[...]
    variable[:].assign(variable[::-1])
    variable[0].assign_add(row)

    assert_equal(variable, np.float32([[4, 6], [0, 1]]))
    assert_equal(whole, table(2, 2))
    for plain in (row + 1, hl.identity(row), hl.constant([1])[:], variable[variable > 0]):
        assert not hasattr(plain, "assign")
        with pytest.raises(TypeError, match="read-only"):
            plain[0] = 1


def test_a_key_keeps_the_value_that_its_variable_had():
    variable, index = hl.Variable([0, 0]), hl.Variable(0)
    part = variable[index]
    index.assign(1)
    assert_equal(part.assign(5), np.int32([5, 0]))


def test_a_slice_applies_to_the_current_shape():
    variable = hl.Variable([1, 2], shape=hl.TensorShape(None))
    last, tail = variable[-1], variable[1:][::-1]
    variable.assign([1, 2, 3])
    assert_equal(last.assign(0), np.int32([1, 2, 0]))
    assert_equal(tail.assign_add([10, 20]), np.int32([1, 22, 10]))

    variable.assign(np.int32([]))
    with pytest.raises(InvalidArgumentError, match="out of bounds"):
        last.assign(0)


def test_strided_slice_updates_the_variable_it_is_given():
    variable = hl.Variable([1, 2, 3])
    hl.strided_slice(variable, [1], [3], var=variable).assign([8, 9])
    assert_equal(variable, np.int32([1, 8, 9]))


def test_an_empty_spec_is_the_whole_variable():
    variable = hl.Variable(table(2, 2))
    rawops.resource_strided_slice_add(variable.handle, [], [], [], [10, 20])
    whole = rawops.resource_strided_slice(variable.handle, [], [], [], T="float32")
    assert_equal(whole, table(2, 2) + np.float32([10, 20]))


def test_equal_keys_of_other_types_do_not_share_a_cached_spec():
    tensor = hl.constant(table(3))
    assert_equal(tensor[1:], table(3)[1:])
    with pytest.raises(TypeError, match="integer"):
        tensor[1.0:]
    assert_equal(tensor[-(10**30) : 10**30], table(3))
    with pytest.raises(InvalidArgumentError, match="out of bounds"):
        tensor[10**30]


def test_many_empty_coordinates_cost_nothing():
    nothing = rawops.reshape(np.int32([]), [2**40, 0])
    assert hl.gather_nd(np.int32([]), nothing).shape == (2**40, 0)
    assert hl.scatter_nd(nothing, nothing, [0]).shape == (0,)


def test_scatters_take_both_forms_and_cast():
    variable = hl.Variable([0.0, 0.0, 0.0])
    assert variable.scatter_add([0, 0], [1, 2]) is variable
    variable.scatter_add(hl.IndexedSlices(np.float64([4]), [1]), True)
    variable.scatter_sub(sparse_delta=hl.IndexedSlices([1.0], [2]), use_locking=True)
    variable.scatter_update([], [])
    assert_equal(variable, np.float32([3, 4, -1]))


@pytest.mark.parametrize(
    ("update", "error"),
    [
        (lambda v: v.scatter_add([0, 1, 4], 1), InvalidArgumentError),
        (lambda v: v.scatter_update([0, -1], 1), InvalidArgumentError),
        (lambda v: v.scatter_sub(np.int64([0, 2**32]), 1), InvalidArgumentError),
        (lambda v: v.scatter_max(np.int64([0, -(2**63)]), 99), InvalidArgumentError),
        (
            lambda v: v.scatter_add(hl.constant([0] * 99999 + [4]), hl.constant(1)),
            InvalidArgumentError,
        ),
        (lambda v: v.scatter_div([1, 2], [[2, 2], [2, 0]]), InvalidArgumentError),
        (lambda v: v.scatter_mul([1, 2], [[2, 2]]), InvalidArgumentError),
        (lambda v: v.scatter_add([0.0], 1), InvalidArgumentError),
        (lambda v: v.scatter_add([0], 0.5), TypeError),
        (lambda v: v.scatter_add([0]), TypeError),
        (lambda v: v.scatter_add(hl.IndexedSlices(1, [0]), [1]), TypeError),
        (lambda v: v.scatter_nd_add([[0, 0], [0, 2]], [1, 1]), InvalidArgumentError),
        (lambda v: v.batch_scatter_update([[0], [0], [0], [2]], [[9]] * 4), InvalidArgumentError),
        (lambda v: v.batch_scatter_update([[0]], [[9]]), InvalidArgumentError),
        (lambda v: v[1].assign_add(hl.constant([1, 2, 3])), InvalidArgumentError),
        (lambda v: v[1].assign_add(hl.constant([0.5, 0.5])), TypeError),
        (lambda v: v[1:][0].assign([[1, 2], [3, 4]]), InvalidArgumentError),
        (lambda v: v.__setitem__(4, 1), InvalidArgumentError),
        (lambda v: v.__setitem__(2**64, 1), InvalidArgumentError),
        (lambda v: v.__setitem__(np.array([True, True]), 1), ValueError),
    ],
)
def test_a_failed_update_changes_nothing(update, error):
    start = table(4, 2, dtype=np.int32)
    variable = hl.Variable(start)
    with pytest.raises(error):
        update(variable)
    assert_equal(variable, start)


@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda v: v[0], FailedPreconditionError),
        (lambda v: v[:1], FailedPreconditionError),
        (lambda v: v.sparse_read(0), FailedPreconditionError),
        (lambda v: v.scatter_add([0], 1), hl.errors.NotFoundError),
    ],
)
def test_an_uninitialized_variable_has_no_parts(use, error):
    with pytest.raises(error, match="uninitialized"):
        use(hl.Variable(dtype="float32", shape=[2]))


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(("count", "width"), [(100_000, 1), (30_000, 17), (30, 9000)])
def test_repeated_indices_apply_in_order_on_any_threads(threads, count, width):
    rng = np.random.default_rng(0)
    indices, values = rng.integers(0, 23, count), rng.standard_normal((count, width), np.float32)
    sums, lasts, peaks = np.zeros((3, 23, width), np.float32)
    np.add.at(sums, indices, values)
    np.maximum.at(peaks, indices, values)
    for row, place in dict(zip(indices.tolist(), range(count), strict=True)).items():
        lasts[row] = values[place]

    rawops.set_num_threads(threads)
    for method, expected in [("add", sums), ("update", lasts), ("max", peaks)]:
        variable = hl.Variable(np.zeros_like(expected))
        assert_equal(getattr(variable, f"scatter_{method}")(indices, values), expected)
    assert_equal(variable.sparse_read(indices), peaks[indices])


def test_threads_share_a_batched_gather():
    params = table(7, 11, 13, 5)
    indices = np.random.default_rng(0).integers(0, 13, (7, 1001))
    rawops.set_num_threads(3)
    expected = np.take_along_axis(params, indices[:, None, :, None], 2)
    assert_equal(hl.gather(params, indices, axis=2, batch_dims=1), expected)


def test_updates_of_parts_are_atomic():
    variable = hl.Variable(np.zeros((2, 5000), np.int32))
    jobs = [
        lambda: variable[1].assign_add(1),
        lambda: variable[::-1][0].assign_add(1),
        lambda: variable[1:, ::-1].assign_sub(-1),
        lambda: variable.scatter_add([1], 1),
    ]

    def work(job):
        for _ in range(300):
            job()
            assert np.ptp(variable[1].numpy()) == np.ptp(variable.sparse_read(1).numpy()) == 0

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(work, jobs))
    assert_equal(variable[:, 0], np.int32([0, 1200]))
