"""Tensors and variables behave as Python programmers expect an array to."""

import copy
import pickle

import numpy as np
import pytest

import highlevel as hl
from rawops._binding import registry

each_kind = pytest.mark.parametrize("make", [hl.constant, hl.Variable])
each_copier = pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)


class Tagged(hl.Variable):
    __slots__ = ("tag", "unset")

    def __init__(self, value, tag):
        super().__init__(value)
        self.tag, self.notes = tag, {"owner": self}


@each_copier
def test_a_copy_of_a_subclass_keeps_its_attributes(duplicate):
    original = Tagged([1.0], "bias")
    twin = duplicate(original)
    twin.assign_add([1.0])

    assert (type(twin), twin.tag, hasattr(twin, "unset")) == (Tagged, "bias", False)
    assert twin.notes["owner"] is (original if duplicate is copy.copy else twin)
    assert (float(original[0]), float(twin[0])) == (1, 2)
    assert twin.name != original.name


@each_kind
def test_numpy_takes_it(make):
    x = make([[1.0, 2.0], [3.0, 4.0]])
    assert np.asarray(x).dtype == np.float32
    assert np.asarray(x, np.int64).tolist() == [[1, 2], [3, 4]]
    assert (np.sum(x), np.mean(x), np.max(x), np.shape(x), np.ndim(x)) == (10, 2.5, 4, (2, 2), 2)
    assert np.array([make(1), make(2)]).tolist() == [1, 2]
    with pytest.raises(ValueError, match="copy"):
        x.__array__(copy=False)


@each_kind
@pytest.mark.parametrize("left", [np.array([2.0, 2.0]), np.float64(2), [2, 2], 2], ids=repr)
def test_reflected_operators_give_tensors(make, left):
    x = make([1.0, 4.0])
    for result, expected in [(left * x, [2, 8]), (left - x, [1, -2]), (left < x, [False, True])]:
        assert isinstance(result, hl.Tensor)
        assert result.numpy().tolist() == expected


@each_kind
def test_numbers(make):
    assert (float(make(1.5)), int(make(2.7)), bool(make(0))) == (1.5, 2, False)
    assert "abc"[make(1)] == "b"
    assert int(make(2**63, dtype=hl.uint64)) == 2**63
    assert float(make(1.5, dtype=hl.bfloat16)) == 1.5

    with pytest.raises(ValueError, match="one element"):
        bool(make([1, 2]))
    with pytest.raises(TypeError, match="one element"):
        float(make([1, 2]))
    with pytest.raises(TypeError, match="integer"):
        range(make(1.0))


@each_kind
def test_length_and_iteration(make):
    x = make([[1, 2], [3, 4], [5, 6]])
    assert len(x) == 3
    assert [row.numpy().tolist() for row in x] == [[1, 2], [3, 4], [5, 6]]
    assert [int(item) for item in reversed(x[0])] == [2, 1]
    assert list(make([])) == []

    for use in (len, iter):
        with pytest.raises(TypeError, match="scalar"):
            use(make(1))


def test_iteration_sees_one_snapshot():
    v = hl.Variable([1, 2])
    assert [int(item) for item in v if v.assign_add([10, 10]) is v] == [1, 2]


@each_kind
def test_text(make):
    assert f"{make(3.14159):.2f} {make(7):03d} {make([1, 2])}" == "3.14 007 [1 2]"
    for part in ("(2,)", "float32", "1.5"):
        assert part in repr(make([1.5, 2]))
    assert len(repr(make(np.zeros((1000, 1000))))) < 1000


@each_kind
def test_as_a_key(make):
    x, y = make([1, 2]), make([1, 2])
    assert {x.ref(): "x", y.ref(): "y"}[x.ref()] == "x"
    assert x.ref().deref() is x
    assert x not in (None, "text")


@each_kind
@each_copier
@pytest.mark.parametrize("dtype", [hl.bool, hl.int8, hl.bfloat16, hl.float64], ids=repr)
@pytest.mark.parametrize("value", [1, [], [[1, 0]]], ids=repr)
def test_copies_are_equal(make, duplicate, dtype, value):
    x = make(value, dtype=dtype)
    twin = duplicate(x)
    assert type(twin) is type(x)
    np.testing.assert_array_equal(twin.numpy(), x.numpy(), strict=True)


@each_copier
def test_a_copied_variable_has_its_own_storage_and_keeps_open_dimensions(duplicate):
    v = hl.Variable([1, 2], trainable=False, shape=[None], shared_name="copied")
    twin = duplicate(v).assign_add([1, 1])
    assert (v.numpy().tolist(), twin.numpy().tolist()) == ([1, 2], [2, 3])
    assert not twin.trainable
    assert twin.assign([1, 2, 3]).shape.as_list() == [None]
    assert not duplicate(hl.Variable(dtype=hl.int8)).is_initialized()


@each_kind
def test_dlpack_with_numpy(make):
    source = np.arange(6).reshape(2, 3).T
    x = make(hl.from_dlpack(source))
    source[0, 0] = 9
    assert np.from_dlpack(x).tolist() == [[0, 3], [1, 4], [2, 5]]

    with pytest.raises(BufferError, match="copy"):
        x.__dlpack__(copy=False)
    with pytest.raises(TypeError, match="__dlpack__"):
        hl.from_dlpack([1])


def test_bfloat16_needs_no_other_package(run_python):
    code = """
import pickle, sys
sys.modules["ml_dtypes"] = None
import highlevel as hl
v = hl.Variable([1.5, 2.0], dtype=hl.bfloat16).assign_add([1, 1])
print(hl.from_dlpack(pickle.loads(pickle.dumps(v))), float(hl.constant(0.5, hl.bfloat16)))
v.numpy()
"""
    done = run_python("-c", code, status=1)
    assert "dtype=bfloat16: [2.5 3. ]> 0.5" in done.stdout
    assert "pip install ml_dtypes" in done.stderr


def test_tensors_say_that_they_are_read_only():
    tensor = hl.constant([1, 2])
    with pytest.raises(AttributeError, match="read-only.*Variable"):
        tensor.assign_add([1, 1])
    with pytest.raises(TypeError, match="read-only"):
        tensor[0] = 1


# A result must not depend on which calls came before, or on which path a call takes.


@pytest.mark.parametrize(
    ("run", "usual", "equal"),
    [
        (lambda axis: hl.raw_ops.Pack(values=[[1, 2]], axis=axis), 1, 1.0),
        (lambda keep: hl.raw_ops.Sum(input=[[1]], axis=0, keep_dims=keep), True, 1.0),
        (lambda shape: hl.raw_ops.EnsureShape(input=[1, 2], shape=shape), (2,), (2.0,)),
        (lambda dtype: hl.raw_ops.Cast(x=[1], DstT=dtype), 1, True),
    ],
)
def test_an_attr_means_the_same_after_an_equal_one(run, usual, equal):
    def outcome():
        try:
            return repr(run(equal))
        except TypeError as error:
            return str(error)

    for op in registry.KNOWN.values():
        op.calls.clear()
    first = outcome()
    run(usual)
    assert outcome() == first


def test_an_operator_reads_a_handle_on_every_path():
    x, handle = hl.constant([[[2.0]]]), hl.Variable([[[3.0]]]).handle
    assert float(x + handle) == float(hl.function(lambda: x + handle)()) == 5
    assert float(x @ handle) == 6


@pytest.mark.parametrize("assigns", [0, 2])
def test_a_fixed_shape_outlasts_a_destroy(assigns):
    variable = hl.Variable([1.0, 2.0])
    for _ in range(assigns):
        variable.assign([3.0, 4.0])
    hl.raw_ops.DestroyResourceOp(resource=variable.handle)

    with pytest.raises(ValueError, match="shape"):
        variable.assign([1.0])
    assert variable.assign([5.0, 6.0]).numpy().tolist() == [5, 6]
