import collections
import types

import pytest

import highlevel as tf
from highlevel import nest

Point = collections.namedtuple("Point", "x y")


def test_flatten_sorts_keys_and_keeps_text_whole():
    structure = [{"b": 1, "a": (2, "text")}, Point(3, [None]), [], b"bytes"]
    assert nest.flatten(structure) == [2, "text", 1, 3, None, b"bytes"]
    assert nest.flatten(5) == [5]
    assert nest.is_nested({}) and not nest.is_nested(tf.constant([1]))


@pytest.mark.parametrize(
    "make",
    [
        dict,
        collections.OrderedDict,
        types.MappingProxyType,
        lambda items: collections.defaultdict(list, items),
    ],
)
def test_packing_keeps_types_and_the_order_of_keys(make):
    structure = make({"b": Point(0, [0]), "a": (0,)})
    packed = nest.pack_sequence_as(structure, [1, 2, 3])

    assert type(packed) is type(structure)
    assert list(packed.items()) == [("b", Point(2, [3])), ("a", (1,))]
    assert type(packed["b"]) is Point


@pytest.mark.parametrize("count", [1, 3])
def test_packing_counts_the_leaves(count):
    with pytest.raises(ValueError, match=f"2 leaves.*{count} items"):
        nest.pack_sequence_as([0, [0]], [0] * count)


def test_map_structure():
    assert nest.map_structure(lambda x, y: x + y, {"a": [1, 2]}, {"a": [3, 4]}) == {"a": [4, 6]}
    assert nest.map_structure(max, (1, 5), [3, 4], check_types=False) == (3, 5)


@pytest.mark.parametrize(
    ("a", "b", "error", "match"),
    [
        ([1, [2]], [1, 2], ValueError, r"at \[1\]"),
        ({"k": [1]}, {"k": [1, 2]}, ValueError, r"\['k'\].*1 items"),
        ({"a": 1}, {"b": 1}, ValueError, "keys"),
        ([1], (1,), TypeError, "list.*tuple"),
        (Point(1, 2), (1, 2), TypeError, "Point"),
    ],
)
def test_unlike_structures(a, b, error, match):
    with pytest.raises(error, match=match):
        nest.assert_same_structure(a, b)


def test_indexed_slices_expand_only_on_request():
    slices = tf.IndexedSlices(1, 2)
    assert nest.flatten(slices) == [slices]

    doubled = nest.map_structure(lambda x: 2 * x, slices, expand_composites=True)
    assert (doubled.values, doubled.indices, doubled.dense_shape) == (2, 4, None)
