import warnings

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
import highlevel.compat.v2 as v2
import rawops
from highlevel import errors

F32 = {"element_dtype": hl.float32}


def in_session(build):
    with hl.Graph().as_default(), v1.Session() as session:
        return session.run(build())


@pytest.fixture(params=[lambda f: f(), lambda f: hl.function(f)(), in_session])
def run(request):
    """Runs a function eagerly, traced, or in a session."""
    return lambda f: hl.nest.map_structure(lambda x: np.asarray(x).tolist(), request.param(f))


def test_every_way_in_and_out(run):
    def program():
        rows = hl.TensorArray(hl.int32, 3).unstack([[1, 2], [3, 4], [5, 6]])
        sparse = hl.TensorArray(hl.int32, 0, dynamic_size=True).scatter([2, 0], [7, 8])
        pieces = hl.TensorArray(hl.int32, 2).split([1, 2, 3], [1, 2])
        return rows.gather([2, 0]), rows.concat(), sparse.stack(), sparse.size(), pieces.read(1)

    assert run(program) == ([[5, 6], [1, 2]], [1, 2, 3, 4, 5, 6], [8, 0, 7], 3, [2, 3])


def test_a_write_leaves_the_old_array_alone(run):
    def program():
        base = hl.TensorArray(hl.int32, 2).write(0, 1)
        a, b = base.write(1, 2), base.write(1, 3)
        return base.stack(), a.read(1), b.read(1)

    assert run(program) == ([1, 0], 2, 3)


def count_up(array, index_of):
    step = lambda i, array: (i + 1, array.write(index_of(i), i))  # noqa: E731
    return hl.while_loop(lambda i, _: i < 300, step, (0, array))[1].stack()


def test_appends_in_a_loop(run):
    grown = run(lambda: count_up(hl.TensorArray(hl.int32, 0, dynamic_size=True), lambda i: i))
    assert grown == list(range(300))


def test_refusals_say_what_mends_them(run):
    def read_in_a_loop(**options):
        array = hl.TensorArray(hl.int32, 1, **options).write(0, 5)
        return hl.while_loop(lambda n: n < 10, lambda n: n + array.read(0), [0])[0]

    assert run(lambda: read_in_a_loop(clear_after_read=False)) == 10
    with pytest.raises(errors.InvalidArgumentError, match="clear_after_read=False"):
        run(read_in_a_loop)
    with pytest.raises(errors.InvalidArgumentError, match="write each index once"):
        run(lambda: count_up(hl.TensorArray(hl.int32, 300), lambda i: i // 2))
    with pytest.raises(errors.InvalidArgumentError, match="written twice"):
        run(lambda: hl.TensorArray(hl.int32, 2).write(0, 1).unstack([1, 2]).stack())
    with pytest.raises(errors.OpError, match="dynamic_size=True"):
        run(lambda: count_up(hl.TensorArray(hl.int32, 2), lambda i: i))
    with pytest.raises(ValueError, match="infer_shape=False"):
        run(lambda: hl.TensorArray(hl.int32, 2).write(0, [1]).write(1, [1, 2]))


def test_compat_takes_a_second_write(run):
    assert run(lambda: count_up(v2.TensorArray(hl.int32, 2), lambda i: i % 2)) == [298, 299]


def test_it_crosses_functions_and_branches():
    @hl.function
    def put(array, x):
        return hl.cond(x > 0, lambda: array.write(0, x), lambda: array.write(1, x))

    array = put(put(hl.TensorArray(hl.int32, 2), hl.constant(4)), hl.constant(-1))
    assert array.stack().numpy().tolist() == [4, -1]
    assert array.read(0) == 4
    with pytest.raises(errors.InvalidArgumentError, match="cleared"):
        array.stack()
    assert rawops.tensor_list_get_item(array.flow, 0, -1, element_dtype=hl.int32) == 4


@pytest.mark.parametrize("api", [hl, v2])
def test_a_dropped_write_names_its_line(api):
    array = api.TensorArray(hl.int32, 2)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        array.write(0, 1).stack()
        array.write(1, 1)
    assert [warning.filename for warning in caught] == [__file__]


def test_maps_scans_and_folds(run):
    def program():
        x = hl.constant([1, 2, 3])
        halves = {"half": hl.float64}
        return (
            hl.map_fn(lambda p: {"half": (p[0] + p[1]) / 4}, (x, x), fn_output_signature=halves),
            hl.scan(lambda a, b: a + b, x, reverse=True),
            hl.scan(lambda a, b: (a[1], a[0] + b), x, (0, 1)),
            hl.foldl(lambda a, b: a * 10 + b, x),
            hl.foldr(lambda a, b: a * 10 + b, x, 4),
        )

    assert run(program) == ({"half": [0.5, 1, 1.5]}, [6, 5, 3], ([1, 1, 3], [1, 3, 4]), 123, 4321)


def test_a_map_over_an_unknown_number_of_rows():
    double = hl.function(
        lambda x: hl.map_fn(lambda row: row * 2, x), [hl.TensorSpec([None, 2], hl.float32)]
    )
    assert double.get_concrete_function().outputs[0].shape == [None, 2]
    assert double(np.ones((0, 2), np.float32)).shape == [0, 2]
    assert double([[1.0, 2.0]]).numpy().tolist() == [[2, 4]]


def test_sums_of_huge_lists_cost_only_what_is_set():
    empty = rawops.tensor_list_reserve([1], 2**31 - 1, **F32)
    a = rawops.tensor_list_set_item(empty, 2**31 - 2, [1.5])
    b = rawops.tensor_list_set_item(a, 7, [4.0])
    total = rawops.add_n([a, rawops.zeros_like(b), b])
    picked = rawops.tensor_list_gather(total, [2**31 - 2, 7, 8], -1, **F32)
    assert picked.numpy().tolist() == [[3], [4], [0]]


def test_a_deep_nest_of_lists_is_freed():
    def empty():
        return rawops.empty_tensor_list(-1, -1, element_dtype=hl.variant)

    def wrap(i, inner):
        return i + 1, rawops.tensor_list_push_back(empty(), inner)

    deep = hl.function(lambda: hl.while_loop(lambda i, _: i < 200_000, wrap, (0, empty()))[1])()
    assert rawops.tensor_list_length(deep) == 1
    with pytest.raises(errors.InvalidArgumentError, match="nest at most"):
        rawops.zeros_like(deep)
    del deep


def test_optionals():
    some = rawops.optional_from_value([hl.constant(2.0)])
    twice = rawops.add_n([some, some])
    assert rawops.optional_get_value(twice, output_types=[hl.float32], output_shapes=[[]])[0] == 4
    assert not rawops.optional_has_value(rawops.optional_none())
    with pytest.raises(errors.InvalidArgumentError, match="holds a list"):
        rawops.tensor_list_length(some)


def test_a_failed_write_to_a_raw_array_changes_nothing():
    handle, flow = rawops.tensor_array_v3(2, dtype=hl.float32)
    with pytest.raises(errors.InvalidArgumentError):
        rawops.tensor_array_scatter_v3(handle, [0, 2], [1.0, 2.0], flow)

    rawops.tensor_array_write_v3(handle, 0, 3.0, flow)
    sums, _ = rawops.tensor_array_grad_v3(handle, flow, source="a")
    rawops.tensor_array_scatter_v3(sums, [1, 1], [1.0, 2.0], flow)
    assert rawops.tensor_array_read_v3(sums, 1, flow, dtype=hl.float32) == 3
    assert rawops.tensor_array_read_v3(handle, 0, flow, dtype=hl.float32) == 3

    rawops.tensor_array_close_v3(handle)
    with pytest.raises(errors.InvalidArgumentError, match="closed"):
        rawops.tensor_array_size_v3(handle, flow)


def test_a_map_never_leaves_out_the_rows_that_a_variable_has_gained():
    v = hl.Variable([1.0, 2.0])
    doubled = hl.function(lambda: hl.map_fn(lambda x: x * 2, v))
    assert doubled().shape == [2]

    v.assign([1.0, 2.0, 3.0], validate_shape=False)
    with pytest.raises(errors.InvalidArgumentError, match=r"\[3\]"):
        doubled()
