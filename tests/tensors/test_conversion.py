"""Which tensor a Python or NumPy value becomes, and which values are refused."""

import ctypes

import numpy as np
import pytest

import highlevel as hl
import rawops

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64"
GRID = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


@pytest.mark.parametrize(
    "value, dtype",
    [
        (True, "bool"),
        (1, "int32"),
        (2**31, "int64"),
        (2**63, "uint64"),
        (1.0, "float32"),
        ([], "float32"),
        ([[], []], "float32"),
        ([1, 2.5], "float32"),
        ([1, 2**40], "int64"),
        (((1, 2), [3, 4]), "int32"),
        (range(3), "int32"),
        (np.float64(1), "float64"),
        (np.int8(1), "int8"),
        ([np.ones(2), np.ones(2)], "float64"),
        (np.array([1, 2], object), "int32"),
    ],
    ids=repr,
)
def test_default_dtypes(value, dtype):
    tensor = hl.constant(value)
    assert tensor.dtype.name == dtype
    np.testing.assert_array_equal(tensor.numpy(), np.array(value, dtype), strict=True)


@pytest.mark.parametrize("name", DTYPES.split())
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (5,), (2, 3)], ids=str)
def test_arrays_cross_unchanged(name, shape):
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    array = array.astype(hl.as_dtype(name).as_numpy_dtype)
    np.testing.assert_array_equal(np.asarray(hl.constant(array)), array, strict=True)


LAYOUTS = {
    "fortran": np.asfortranarray(GRID),
    "transposed": GRID.transpose(2, 0, 1),
    "reversed": GRID[::-1, :, ::-2],
    "broadcast": np.broadcast_to(GRID[0, 0], (5, 4)),
    "swapped": GRID.astype(GRID.dtype.newbyteorder()),
    "swapped and strided": GRID.astype(GRID.dtype.newbyteorder()).T[::2],
    "read-only and unaligned": np.frombuffer(b"\0" + GRID.tobytes(), np.float32, offset=1),
    "field": np.rec.fromarrays([GRID.astype(np.int8), GRID]).f1,
    "memoryview": memoryview(GRID),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout):
    array = LAYOUTS[layout]
    variable = hl.Variable(array).assign_add(array)
    assert variable.dtype is hl.float32
    np.testing.assert_array_equal(variable.numpy(), np.asarray(array) * 2)
    np.testing.assert_array_equal(rawops.add_v2(array, array), np.asarray(array) * 2)


def test_bools_are_zero_or_one_whatever_their_bytes():
    odd = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert hl.cast(odd, hl.int32).numpy().tolist() == [0, 1, 1, 1]


def test_lists_may_hold_tensors_and_variables():
    packed = hl.convert_to_tensor([[hl.Variable(1.0), 2], [hl.constant(3.0), np.float32(4)]])
    assert packed.dtype is hl.float32
    assert packed.numpy().tolist() == [[1, 2], [3, 4]]


def endless_list():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "value, dtype, error, cause",
    [
        ([[1, 2], [3]], None, ValueError, "ragged"),
        ([1, [2]], None, ValueError, "ragged"),
        (["1", "2"], "int32", TypeError, "text"),
        (np.array(["1.5"]), "float32", TypeError, "text"),
        (None, None, ValueError, "None"),
        ([1, None], None, ValueError, "None"),
        ({"a": 1}, None, TypeError, "dict"),
        (1j, None, TypeError, "complex"),
        ([1j], "float32", TypeError, "complex"),
        (np.ones(2, np.complex64), "float32", TypeError, "complex"),
        (np.array(["2020-01-01"], "datetime64[D]"), None, TypeError, "datetime"),
        (np.ma.masked_array([1, 2], [False, True]), None, ValueError, "masked"),
        ([[np.ma.masked_array([1, 2], [False, True])]], None, ValueError, "masked"),
        ([1.0, np.ma.masked], None, ValueError, "masked"),
        ([1, 1.0], "int32", TypeError, "int32"),
        ([2], "bool", ValueError, "2 does not fit"),
        (1.5, "int32", TypeError, "int32"),
        (300, "int8", ValueError, "300 does not fit"),
        ([-1], "uint32", ValueError, "-1 does not fit"),
        (2**64, None, ValueError, "does not fit"),
        (endless_list(), None, ValueError, "deep"),
    ],
    ids=lambda value: f"{value!r:.20}",
)
def test_refusals_name_the_cause(value, dtype, error, cause):
    with pytest.raises(error, match=cause):
        hl.constant(value, dtype)


def test_a_raw_op_gives_python_values_the_variables_dtype_and_never_casts():
    handle = rawops.var_handle_op(dtype="float64", shape=[2])
    rawops.assign_variable_op(handle, [1, 0.1])

    for other in (np.ones(2, np.float32), hl.constant([1.0, 1.0])):
        with pytest.raises(hl.errors.InvalidArgumentError, match="float32"):
            rawops.assign_add_variable_op(handle, other)
    assert rawops.read_variable_op(handle, dtype="float64").numpy().tolist() == [1, 0.1]


def test_equal_numbers_stay_apart():
    one = hl.constant(1.0)
    assert [float(one / zero) for zero in (0.0, -0.0, 0)] == [np.inf, -np.inf, np.inf]


def test_equal_lists_stay_apart():
    one, count = hl.constant([1.0]), hl.constant([1])
    assert [float(one / [zero]) for zero in (0.0, -0.0, 0)] == [np.inf, -np.inf, np.inf]

    for whole, real in ((1, 1.0), ([1], [1.0]), ([[1]], [[1.0]])):
        assert int(rawops.add_v2(count, whole)) == 2
        with pytest.raises(TypeError, match="floating-point"):
            rawops.add_v2(count, real)


def test_a_list_that_changes_is_read_again():
    rows = [[1, 2]]
    for value in range(3):
        rows[0][1] = value
        assert (hl.constant(0) + rows).numpy().tolist() == [[1, value]]


def test_equal_values_give_the_user_tensors_that_a_tape_tells_apart():
    for make in (hl.constant, lambda value: hl.einsum("i->i", value)):
        with hl.GradientTape() as tape:
            x = make([2.0])
            tape.watch(x)
            y = x * make([2.0]) * [2.0]
        assert tape.gradient(y, x).numpy().tolist() == [4]


@pytest.mark.parametrize("name", DTYPES.split())
def test_short_and_long_lists_agree(name):
    dtype = hl.as_dtype(name)
    row = [True, False]
    if dtype.is_floating:
        row += [0.1, -0.0, 1e300, -1e-300, 65520.0, 2**24 + 1, np.nan]
    elif dtype.is_integer:
        row += [int(dtype.min), int(dtype.max)]

    for items in (row, *([item] for item in row)):
        short, long = (hl.constant([items] * count, dtype).numpy() for count in (1, 1000))
        assert short.tobytes() == long[:1].tobytes()


@pytest.mark.parametrize("rank", [1, 2, 3, 7, 8, 32])
def test_shapes_of_any_rank_and_size(rank):
    for bits in range(0, 58):
        for shape in ([2**bits, *[0] * (rank - 1)], [*[0] * (rank - 1), 2**bits - 1]):
            if rank > 1 or bits < 8:
                tensor = hl.zeros(shape, hl.int8)
                assert tensor.shape == hl.Variable(tensor, shape=None).shape == shape


def test_floats_that_are_asked_to_be_integers_saturate():
    values = hl.constant(np.array([np.nan, 1e30, -1e30, -1.5]), hl.int32)
    assert values.numpy().tolist() == [0, 2**31 - 1, -(2**31), -1]


def test_a_list_of_mixed_integers_keeps_every_bit():
    large = 2**62 + 1
    assert hl.constant([np.uint64(large), -1]).numpy().tolist() == [large, -1]
    with pytest.raises(ValueError, match="-1 does not fit"):
        hl.constant([np.uint64(2**63), -1])


def test_printing_an_eager_tensor_adds_nothing_to_an_open_graph():
    x = hl.constant([1.5], hl.bfloat16)
    with hl.Graph().as_default() as graph:
        assert "[1.5]" in repr(x)
    assert graph.get_operations() == []


@pytest.mark.parametrize(
    "number, dtype, nearest",
    [(1 + 2**-11 + 2**-30, "float16", 1), (2**53 + 2**29 + 1, "float32", 2**53)],
)
def test_a_number_is_rounded_alike_in_any_container(number, dtype, nearest):
    for value in (number, [number], [number] * 300):
        assert set(hl.constant(value, dtype).numpy().flat) == {nearest}


def test_an_attr_keeps_the_sign_of_its_zero():
    results = [rawops.leaky_relu(-1.0, alpha=alpha) for alpha in (0, -0.0, 0.0)]
    assert np.signbit(results).tolist() == [True, False, True]


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="it has no DLPack 1")
@pytest.mark.parametrize("dtype", [hl.float32, hl.bfloat16])
def test_a_capsule_says_that_it_holds_a_copy(dtype):
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    capsule = hl.ones([2], dtype).__dlpack__(max_version=(1, 0))
    start = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    assert ctypes.c_uint64.from_address(start + 24).value == 2
