"""What every kind of resource promises. A new kind needs only a row in KINDS."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest

import highlevel as hl
import rawops
from rawops._binding.registry import op_def

errors = hl.errors


class Kind(NamedTuple):
    noun: str  # As messages name it.
    makers: str  # The ops that give its handles.
    make: Callable  # Gives an object of highlevel, or else the handle.
    change: Callable  # These two take a handle.
    look: Callable
    is_transient: bool = False
    is_saved: bool = False
    is_stored: bool = False


def key():
    return hl.constant([7], hl.int64)


KINDS = {
    "variable": Kind(
        "a variable",
        "VarHandleOp ScratchVariable",
        lambda: hl.Variable([1.0, 2.0]),
        lambda handle: rawops.assign_add_variable_op(handle, [1.0, 1.0]),
        lambda handle: rawops.read_variable_op(handle, dtype=hl.float32),
        is_saved=True,
        is_stored=True,
    ),
    "keyed variable": Kind(
        "a keyed variable",
        "KeyedHandleOp",
        lambda: hl.KeyedVariable([2]),
        lambda handle: rawops.keyed_scatter_add(handle, key(), [[1.0, 1.0]]),
        lambda handle: rawops.keyed_gather(handle, key(), dtype=hl.float32),
        is_saved=True,
        is_stored=True,
    ),
    "table": Kind(
        "a table",
        "HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2 MutableDenseHashTableV2 "
        "AnonymousHashTable AnonymousMutableHashTable AnonymousMutableHashTableOfTensors "
        "AnonymousMutableDenseHashTable",
        lambda: hl.lookup.experimental.MutableHashTable(hl.int64, hl.float32, 0.0),
        lambda handle: rawops.lookup_table_insert_v2(handle, key(), [1.0]),
        lambda handle: rawops.lookup_table_find_v2(handle, key(), 0.0),
        is_saved=True,
    ),
    "queue": Kind(
        "a queue",
        "FIFOQueueV2 RandomShuffleQueueV2",
        lambda: rawops.fifo_queue_v2(component_types=[hl.float32]),
        lambda handle: rawops.queue_enqueue_v2(handle, [hl.constant(1.0)]),
        rawops.queue_size_v2,
    ),
    "tensor array": Kind(
        "a tensor array",
        "TensorArrayV3",
        lambda: rawops.tensor_array_v3(0, dtype=hl.float32, dynamic_size=True)[0],
        lambda handle: rawops.tensor_array_write_v3(handle, 0, 1.0, 0.0),
        lambda handle: rawops.tensor_array_size_v3(handle, 0.0),
        is_transient=True,
    ),
    "stack": Kind(
        "a stack",
        "StackV2",
        lambda: rawops.stack_v2(-1, elem_type=hl.float32),
        lambda handle: rawops.stack_push_v2(handle, 1.0),
        lambda handle: rawops.stack_pop_v2(handle, elem_type=hl.float32),
        is_transient=True,
    ),
    "mutex": Kind(
        "a mutex", "MutexV2", rawops.mutex_v2, rawops.mutex_lock, None, is_transient=True
    ),
}


def each_kind(has=lambda kind: True):
    chosen = {name: kind for name, kind in KINDS.items() if has(kind)}
    return pytest.mark.parametrize("kind", chosen.values(), ids=chosen)


def handle_of(made):
    if isinstance(made, rawops.Tensor):
        return made
    return made.handle if isinstance(made, hl.Variable) else made.resource_handle


def seen(kind, made):
    return kind.look(handle_of(made)).numpy().tolist()


def changed(kind):
    made = kind.make()
    kind.change(handle_of(made))
    return made


def test_every_op_that_makes_a_resource_belongs_to_a_kind():
    def has_handle(args):
        return any(arg.dtype == hl.resource for arg in args)

    ops = [op_def(name) for name in rawops.list_ops()]
    makers = {
        op.name
        for op in ops
        if has_handle(op.outputs) and not has_handle(op.inputs) and not op.library
    }
    assert makers == {name for kind in KINDS.values() for name in kind.makers.split()}


@pytest.mark.parametrize(("wanted", "given"), list(itertools.permutations(KINDS, 2)))
def test_the_handle_of_another_kind_is_refused(wanted, given):
    wanted, given = KINDS[wanted], KINDS[given]
    made = given.make()

    message = f"expected the handle of {wanted.noun}, but got that of {given.noun}"
    with pytest.raises(errors.InvalidArgumentError, match=message):
        wanted.change(handle_of(made))


@each_kind(lambda kind: kind.look)
def test_a_destroyed_one_says_so(kind):
    made = changed(kind)
    rawops.destroy_resource_op(handle_of(made))

    with pytest.raises(errors.FailedPreconditionError, match="destroyed"):
        seen(kind, made)


@each_kind(lambda kind: not kind.is_transient)
@pytest.mark.parametrize("commits", [False, True])
def test_a_transaction_hides_a_change_and_then_keeps_or_undoes_it(kind, commits):
    made = kind.make()
    before, after = seen(kind, made), seen(kind, changed(kind))
    assert before != after

    transaction = rawops.begin_transaction([handle_of(made)])
    kind.change(handle_of(made))
    with ThreadPoolExecutor(1) as pool:
        elsewhere = pool.submit(seen, kind, made).result(60)
    inside = seen(kind, made)
    (rawops.commit_transaction if commits else rawops.abort_transaction)(transaction)

    assert (elsewhere, inside, seen(kind, made)) == (before, after, after if commits else before)


@each_kind(lambda kind: kind.is_transient)
def test_a_transaction_cannot_list_a_transient_one(kind):
    with pytest.raises(errors.InvalidArgumentError, match=f"got that of {kind.noun}"):
        rawops.begin_transaction([kind.make()])


@each_kind(lambda kind: kind.is_transient and kind.look)
def test_a_transaction_leaves_a_transient_one_be(kind):
    made = kind.make()
    transaction = rawops.begin_transaction([])
    kind.change(made)
    rawops.abort_transaction(transaction)

    assert seen(kind, made) == seen(kind, changed(kind))


@each_kind(lambda kind: kind.is_saved)
@pytest.mark.parametrize("name", ["state.safetensors", "state"])
def test_a_checkpoint_holds_it(kind, name, tmp_path):
    old, new = changed(kind), kind.make()
    hl.save(tmp_path / name, {"it": old})
    hl.load(tmp_path / name, into={"it": new})

    assert seen(kind, new) == seen(kind, old) != seen(kind, kind.make())


@each_kind(lambda kind: not kind.is_saved)
def test_a_checkpoint_refuses_the_others(kind, tmp_path):
    with pytest.raises(errors.InvalidArgumentError, match=f"cannot hold {kind.noun}"):
        hl.save(tmp_path / "state.safetensors", {"it": kind.make()})


@each_kind(lambda kind: kind.is_stored)
def test_a_store_holds_it(kind, tmp_path):
    old, new = kind.make(), kind.make()
    with hl.Store(tmp_path) as store:
        store.attach({"it": old})
        kind.change(handle_of(old))

    with hl.Store(tmp_path) as store:
        store.attach({"it": new})
        assert seen(kind, new) == seen(kind, changed(kind))


@each_kind(lambda kind: kind.is_stored)
def test_a_store_keeps_its_name_from_every_other_kind(kind, tmp_path):
    with hl.Store(tmp_path) as store:
        store.attach({"it": kind.make()})

        for other in KINDS.values():
            if other.is_stored and other is not kind:
                with pytest.raises(errors.InvalidArgumentError, match=f"has {kind.noun} of that"):
                    store.attach({"it": other.make()})
