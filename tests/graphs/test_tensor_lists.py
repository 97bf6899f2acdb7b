"""Lists are values, whether their items are small enough to be copied into pages or not."""

import numpy as np
import pytest

import highlevel as hl
import rawops

SHAPES = [(3,), (3,), (3,), (2,), (100,)]
FLOATS = {"element_dtype": hl.float32}


def change(rng, flow, model):
    """One random change of a list, and of a Python list that has None for an unset item."""
    item = rng.random(SHAPES[rng.integers(len(SHAPES))], np.float32)
    kind = rng.integers(10) if model else 0

    if kind < 3:
        return rawops.tensor_list_push_back(flow, item), [*model, item]
    if kind < 6:
        index = int(rng.integers(len(model)))
        changed = [*model[:index], item, *model[index + 1 :]]
        return rawops.tensor_list_set_item(flow, index, item), changed
    if kind == 6:
        return rawops.tensor_list_pop_back(flow, [3], **FLOATS)[0], model[:-1]
    if kind == 7:
        length = int(rng.choice([0, 16, 17, 31, 32, 33, 512, 600]))
        return rawops.tensor_list_resize(flow, length), (model + [None] * length)[:length]
    if kind == 8:
        return rawops.add_n([flow, flow]), [None if x is None else x + x for x in model]

    indices = rng.permutation(len(model))[:20].astype(np.int32)
    rows, changed = rng.random((len(indices), len(item)), np.float32), list(model)
    for index, row in zip(indices, rows, strict=True):
        changed[index] = row
    return rawops.tensor_list_scatter_into_existing_list(flow, rows, indices), changed


@pytest.mark.parametrize("seed", range(20))
def test_every_version_of_a_list_keeps_its_items(seed):
    rng = np.random.default_rng(seed)
    versions = [(rawops.tensor_list_reserve([-1], 0, **FLOATS), [])]
    for _ in range(60):
        versions.append(change(rng, *versions[-1 - rng.integers(min(len(versions), 2))]))

    for flow, model in filter(lambda version: version[1], versions):
        items = [np.zeros(1, np.float32) if item is None else item for item in model]
        joined, lengths = rawops.tensor_list_concat_v2(flow, [-1], [1] * len(model), **FLOATS)

        assert lengths.numpy().tolist() == list(map(len, items))
        np.testing.assert_array_equal(joined, np.concatenate(items))

        index = int(rng.integers(len(model)))
        item = rawops.tensor_list_get_item(flow, index, [len(items[index])], **FLOATS)
        np.testing.assert_array_equal(item, items[index])


def test_a_loop_that_records_small_values_allocates_no_tensors():
    @hl.function
    def totals(rows, count):
        def step(i, total, flow):
            total += hl.gather(rows, i)
            return i + 1, total, rawops.tensor_list_set_item(flow, i, total)

        start = (0, hl.zeros([4]), rawops.tensor_list_reserve([4], 1000, **FLOATS))
        flow = hl.while_loop(lambda i, *_: i < count, step, start)[2]
        return rawops.tensor_list_stack(flow, [4], **FLOATS)

    def allocated_bytes(count):
        with hl.profile() as profile:
            result = totals(hl.ones([1000, 4]), hl.constant(count))
        assert result.numpy()[:count, 0].tolist() == list(range(1, count + 1))
        return sum(total.bytes for total in profile.ops)

    allocated_bytes(10)
    assert allocated_bytes(1000) == allocated_bytes(10)
