"""The members of an eager `Variable`."""

import operator

import numpy as np
import pytest

import highlevel as hl
import rawops

UPDATES = ["assign", "assign_add", "assign_sub"]


@pytest.mark.parametrize(
    "initial", [[1, 2], np.array([1, 2]), hl.constant([1, 2]), hl.Variable([1, 2]), lambda: [1, 2]]
)
def test_initial_values(initial):
    v = hl.Variable(initial)
    assert (v.value.tolist(), v.shape.as_list(), v.rank) == ([1, 2], [2], 1)
    assert v.trainable and v.is_initialized() and v.initializer is None


@pytest.mark.parametrize("initial", [0, False, 0.0])
def test_zero_is_a_value(initial):
    value = hl.Variable(initial).value
    assert isinstance(value, np.generic) and value == 0


def test_without_a_value():
    with pytest.raises(ValueError, match="dtype"):
        hl.Variable()

    v = hl.Variable(dtype=hl.int64)
    assert not v.is_initialized() and "uninitialized" in repr(v)
    with pytest.raises(hl.errors.FailedPreconditionError):
        v.numpy()

    v.value = [1, 2, 3]
    assert v.shape.as_list() == [3] and v.value.dtype == np.int64
    with pytest.raises(ValueError, match="shape"):
        v.assign([1])


def test_reads():
    v = hl.Variable([[1, 2], [3, 4]])
    reads = [v.tensor, v.value_handle, v.read_value(), hl.identity(v)]
    flat = v.reshape([4])
    v.assign_add(v)

    assert all(read.numpy().tolist() == [[1, 2], [3, 4]] for read in reads)
    assert flat.numpy().tolist() == [1, 2, 3, 4]
    assert v.value.tolist() == [[2, 4], [6, 8]]


def test_the_handle_works_with_raw_ops():
    v = hl.Variable(1.0)
    rawops.assign_add_variable_op(v.handle, 2)
    assert v.value == 3 and v.handle.dtype is hl.resource
    assert v.to_ptr() == v.handle.to_ptr()

    rawops.destroy_resource_op(v.handle)
    assert not v.is_initialized()
    assert v.assign(5).value == 5


@pytest.mark.parametrize("member", ["consumers", "outputs"])
def test_graph_members_are_unavailable(member):
    with pytest.raises(hl.errors.UnavailableError):
        getattr(hl.Variable(1), member)


@pytest.mark.parametrize("update", UPDATES)
def test_updates_return_the_variable(update):
    v = hl.Variable(1.0)
    assert getattr(v, update)(2) is v
    assert getattr(v, update)(2, read_value=False) is None


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("wrap", [np.asarray, hl.constant, hl.Variable])
@pytest.mark.parametrize(
    "source, target", [("float64", "float32"), ("int64", "int8"), ("int32", "float16")]
)
def test_updates_cast_within_a_kind(update, wrap, source, target):
    v = getattr(hl.Variable([0], dtype=target), update)(wrap(np.array([3], source)))
    assert v.dtype.name == target and abs(v.value[0]) == 3


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(
    "value, error, cause",
    [
        (1.5, TypeError, "int8"),
        (np.float32(1), TypeError, "int8.*float32"),
        (hl.constant(1.0), TypeError, "int8.*float32"),
        (128, ValueError, "fit"),
        (np.int64(-129), ValueError, "fit"),
        (hl.constant(300), ValueError, "fit"),
        (hl.constant(200, hl.uint8), ValueError, "fit"),
    ],
)
def test_updates_refuse_what_would_be_lost(update, value, error, cause):
    v = hl.Variable(5, dtype=hl.int8)
    with pytest.raises(error, match=cause):
        getattr(v, update)(value)
    assert v.value == 5


def test_assign_add_takes_a_dtype():
    assert hl.Variable(0.0, dtype=hl.float64).assign_add(0.1, hl.float32).value == np.float32(0.1)


def test_shapes():
    v = hl.Variable([1, 2])
    with pytest.raises(ValueError, match=r"\(2,\).*\(3,\)"):
        v.assign([1, 2, 3])
    assert v.assign([[1, 2, 3]], validate_shape=False).shape.as_list() == [1, 3]

    rows = hl.Variable([[1, 2]], shape=[None, 2])
    assert len(rows.assign([[1, 2], [3, 4]])) == 2
    with pytest.raises(ValueError, match="shape"):
        rows.assign([[1, 2, 3]])
    with pytest.raises(ValueError, match="shape"):
        hl.Variable([1], shape=[2])
    assert hl.Variable(1, validate_shape=False).assign([1, 2]).value.tolist() == [1, 2]


@pytest.mark.parametrize("update", [operator.iadd, operator.isub, operator.imul, operator.itruediv])
def test_augmented_assignment_is_in_place_and_broadcasts(update):
    array = np.array([[2, 4], [6, 8]], np.float32)
    v = hl.Variable(array)
    assert update(v, [2, 4]) is v
    np.testing.assert_array_equal(v, update(array, [2, 4]))


def test_names_are_unique_while_they_are_taken():
    variables = [hl.Variable(0, name=name) for name in ("twin", "twin_1", "twin", "twin")]
    assert [v.name for v in variables] == ["twin", "twin_1", "twin_2", "twin_3"]

    del variables
    assert hl.Variable(0, name="twin").name == "twin"


def test_only_a_shared_name_shares_storage():
    first, second = (hl.Variable(1, shared_name="together") for _ in range(2))
    assert first.assign_add(1).value == second.value == 2

    first, second = (hl.Variable(1, name="apart") for _ in range(2))
    assert (first.assign_add(1).value, second.value) == (2, 1)


def test_collections_hold_live_variables():
    def names(key):
        return [v.name for v in hl.ExecutionContext.current().get_collection(key, "member")]

    trained, fixed = hl.Variable(0, name="member_a"), hl.Variable(0, False, name="member_b")
    assert names(hl.GraphKeys.GLOBAL_VARIABLES) == [trained.name, fixed.name]
    assert names(hl.GraphKeys.TRAINABLE_VARIABLES) == [trained.name]

    del trained
    assert names(hl.GraphKeys.GLOBAL_VARIABLES) == [fixed.name]


def test_an_eager_collection_changes_through_its_list():
    hl.add_to_collection("listed", 1)
    items = hl.get_collection_ref("listed")
    items.append(2)
    hl.add_to_collection("listed", 3)
    assert hl.get_collection("listed") == items == [1, 2, 3]

    items.clear()
    assert hl.get_collection("listed") == []


def test_the_shape_follows_a_raw_op_or_a_shared_name():
    v, twin = (hl.Variable([1, 2], shared_name="reshaped") for _ in range(2))
    rawops.assign_variable_op(v.handle, [[1], [2], [3]])
    assert v.shape == twin.shape == [3, 1]

    twin.assign([4], validate_shape=False)
    assert v.assign([5]).shape == [1]


def test_raising_to_a_power_in_place_is_refused():
    v = hl.Variable(2.0)
    with pytest.raises(RuntimeError, match=r"v.assign\(v \*\* x\)"):
        v **= 2


@pytest.mark.parametrize(
    "option, error", [({"collections": "a"}, ValueError), ({"name": 3}, TypeError)]
)
def test_a_refused_variable_leaves_shared_storage_alone(option, error):
    v = hl.Variable(1, shared_name="left_alone")
    with pytest.raises(error, match=f"{next(iter(option))} must be"):
        hl.Variable(2, shared_name="left_alone", **option)
    assert v.value == 1
    rawops.destroy_resource_op(v)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda v: v[2**70], hl.errors.InvalidArgumentError, str(2**70)),
        (lambda v: v[:1].scatter_add([0], [1]), AttributeError, "the whole variable"),
        (lambda v: (v + 1).scatter_nd_max([[0]], [1]), AttributeError, "read-only"),
        (lambda v: rawops.assign_variable_op([1, 2], v), TypeError, "must be a variable"),
    ],
)
def test_a_message_names_the_cause(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(hl.Variable([1, 2]))
