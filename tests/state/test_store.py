"""A store in one process: what it holds, what it refuses, and how it meets the rest of the API."""

import copy
import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as tf
import rawops

errors = hl.errors
KEPT = Path(__file__).parents[1] / "files" / "store1"
LARGE = [300, 64]  # A read of this pins it, and one of a small variable copies it.


@pytest.fixture
def store(tmp_path):
    with hl.Store(tmp_path / "store", timeout=30) as store:
        yield store


def after_reboot(store):
    """The values in the image alone."""
    folder = Path(store.path).with_name("rebooted")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(store.path, folder, ignore=shutil.ignore_patterns("work"))
    with hl.Store(folder, read_only=True) as other:
        return {name: variable.numpy() for name, variable in other.items()}


class Line(hl.Module):
    def __init__(self, start=0.0):
        self.w = hl.Variable([start, start])
        self.layers = [{"b": hl.Variable(start)}]

    def loss(self):
        return hl.reduce_sum(hl.square(self.w - [1.0, 2.0])) + hl.square(self.layers[0]["b"] - 3)


def test_it_is_like_a_dict(store):
    b, a = store.variable("b", [1, 2]), store.variable("é/a.0", 1.5)

    assert list(store) == store.keys() == ["b", "é/a.0"] and len(store) == 2
    assert store["b"] is b and store.values()[1] is a and dict(store)["b"] is b
    assert "b" in store and not any(name in store for name in ("c", "", 3, "b\0"))
    assert a.trainable and not b.trainable and not store.variable("c", 0.0, False).trainable
    assert repr(store) == f"<Store {store.path!r}>"

    del store["b"]
    for use in (store.__getitem__, store.__delitem__):
        with pytest.raises(KeyError):
            use("b")
        with pytest.raises(TypeError, match="must be a string"):
            use(0)


def test_what_is_there_wins_and_must_fit(store):
    store.variable("v", [1.0, 2.0])
    assert store.variable("v", [0.0, 0.0]).numpy().tolist() == [1, 2]
    assert store.variable("v", lambda: pytest.fail("not needed")) is store["v"]
    assert store.variable("u", lambda: 4, dtype=hl.int64).dtype is hl.int64

    for wrong in ([1.0], [1, 2]):
        with pytest.raises(errors.InvalidArgumentError, match=r"float32 of shape \[2\]"):
            store.variable("v", wrong)
    with pytest.raises(errors.InvalidArgumentError, match="only numbers and booleans"):
        store.variable("text", "a")
    with pytest.raises(errors.InvalidArgumentError, match="from 1 to 4096 bytes"):
        store.variable("x" * 5000, 0)
    assert list(store) == ["u", "v"]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "float64", "int64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (3, 1, 700)])
def test_every_dtype_and_shape_lasts(store, dtype, shape):
    value = np.random.default_rng(0).integers(0, 2, shape).astype(dtype)
    store.variable("v", value)
    store.sync()

    found = after_reboot(store)["v"]
    assert found.dtype == value.dtype and np.array_equal(found, value)


def update_at_random(random, variables):
    """The same update of each variable."""
    rows, amount = random.integers(0, LARGE[0], 5), float(random.integers(1, 4))
    row, column = int(rows[0]), int(random.integers(LARGE[1]))
    updates = [
        lambda v: v.scatter_add(rows, amount),
        lambda v: v.scatter_nd_update([[row, column]], [amount]),
        lambda v: v[row].assign_add(hl.fill([LARGE[1]], amount)),
        lambda v: v[row::-7, column::5].assign(amount),
        lambda v: v[row : row + 2].assign_sub(amount),
        lambda v: v[:, column].assign_add(amount),
        lambda v: v.assign_add(hl.fill(LARGE, amount)),
        lambda v: v.assign(v[::-1]),
        lambda v: rawops.resource_sparse_apply_adagrad_v2(
            v, v, 0.0, 1.0, hl.ones([5, LARGE[1]]), rows, update_slots=True
        ),
    ]
    update = updates[random.choice(len(updates), p=[0.15] * 6 + [0.03, 0.03, 0.04])]
    for variable in variables:
        update(variable)


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_a_plain_variable_through_transactions_reads_and_syncs(store, seed):
    random = np.random.default_rng(seed)
    pair = store.variable("v", hl.fill(LARGE, 1e4)), hl.Variable(hl.fill(LARGE, 1e4))
    reads = []

    def go_on(depth, committed):
        for _ in range(8 if depth else 60):
            choice = random.random()
            if choice < 0.15 and depth < 3:
                before = committed if depth else pair[1].numpy()
                with pytest.raises(ZeroDivisionError), hl.transaction(pair):
                    go_on(depth + 1, before)
                    raise ZeroDivisionError
            elif choice < 0.3 and depth < 3:
                before = committed if depth else pair[1].numpy()
                with hl.transaction(pair):
                    go_on(depth + 1, before)
            elif choice < 0.38:
                reads.append((pair[0].read_value(), pair[1].numpy()))
                del reads[:-3]
            elif choice < 0.41:
                store.sync()
                assert np.array_equal(after_reboot(store)["v"], committed if depth else pair[1])
            else:
                update_at_random(random, pair)

        assert np.array_equal(pair[0], pair[1])
        assert all(np.array_equal(*read) for read in reads)

    go_on(0, None)


def test_a_sync_writes_what_changed(store):
    table, image = store.variable("table", hl.zeros([50_000, 64])), Path(store.path, "image")
    store.variable("gone", 0)
    store.sync()
    size, inode = image.stat().st_size, image.stat().st_ino

    store.sync()
    assert image.stat().st_size == size

    table.scatter_add([7, 40_000], 1.0)
    del store["gone"]
    store.sync()
    assert 0 < image.stat().st_size - size < 1500 and image.stat().st_ino == inode
    assert {name: value.sum() for name, value in after_reboot(store).items()} == {"table": 128}


def test_the_files_stay_in_proportion(store):
    table = store.variable("table", hl.zeros([1000, 64]))
    for step in range(200):
        held = table.read_value()
        table.scatter_add(np.arange(step, 1000, 20), 1.0)
        store.sync()

    sizes = {path.name: path.stat().st_size for path in Path(store.path).iterdir()}
    assert sizes.keys() == {"image", "work"} and float(held[0, 0]) == 1
    assert sizes["image"] < 1.8 * 256_000 and sizes["work"] < 2.5 * 256_000


def test_a_variable_can_change_shape(store):
    store.variable("v", [1.0]).assign([1.0, 2.0, 3.0], validate_shape=False)

    any_length = hl.Variable([0.0], shape=[None])
    with hl.Store(store.path) as again:
        again.attach({"v": any_length})
        assert any_length.numpy().tolist() == [1, 2, 3]


def test_a_removed_variable_fails_but_its_reads_stay(store):
    old = store.variable("v", hl.ones(LARGE))
    read = old.read_value()
    del store["v"]
    store.sync()
    new = store.variable("v", hl.zeros(LARGE))

    with pytest.raises(errors.FailedPreconditionError, match="'v' was removed"):
        old.assign_add(read)
    with pytest.raises(errors.FailedPreconditionError, match="cannot be destroyed"):
        rawops.destroy_resource_op(new)
    with hl.transaction(new), pytest.raises(errors.FailedPreconditionError, match="inside a trans"):
        del store["v"]

    store.close()
    assert read.numpy().min() == 1


def test_reading_only(store, tmp_path):
    written = store.variable("v", 1.0)
    reader = hl.Store(store.path, read_only=True)
    v = reader["v"]

    for change in (
        lambda: v.assign(2.0),
        lambda: v.assign_add(2.0),
        lambda: reader.__delitem__("v"),
        hl.transaction(v).__enter__,
        reader.sync,
    ):
        with pytest.raises(errors.PermissionDeniedError, match="for reading only"):
            change()
    with pytest.raises(errors.NotFoundError, match="for reading only"):
        reader.variable("u", 0.0)

    written.assign_add(1.0)
    assert float(v) == 2 and reader.read_only and "read-only" in repr(reader)
    for absent in (tmp_path, tmp_path / "absent"):
        with pytest.raises(errors.NotFoundError):
            hl.Store(absent, read_only=True)
    assert os.listdir(tmp_path) == ["store"]


def test_closing_syncs_and_leaves_only_the_image(tmp_path):
    model = Line()
    with hl.Store(tmp_path) as store:
        store.attach(model)
        model.w.assign([4.0, 5.0])

    store.close()
    assert os.listdir(tmp_path) == ["image"] and "closed" in repr(store)
    for use in (model.w.numpy, store.sync, store.keys):
        with pytest.raises(errors.FailedPreconditionError, match="is closed"):
            use()

    with hl.Store(tmp_path) as store:
        store.attach(model)
        assert model.w.numpy().tolist() == [4, 5]


def test_a_large_working_file_stays_unless_it_is_largely_free(tmp_path):
    with hl.Store(tmp_path) as store:
        store.variable("large", hl.zeros([65, 2**20], hl.int8))
    assert sorted(os.listdir(tmp_path)) == ["image", "work"]

    with hl.Store(tmp_path) as store:
        del store["large"]
    assert os.listdir(tmp_path) == ["image"] and (tmp_path / "image").stat().st_size == 40


def test_a_program_that_does_not_close_syncs_as_it_ends(run_python, tmp_path):
    run_python("-c", "import highlevel as hl; v = hl.Store('s').variable('v', 1); v.assign_add(2)")
    (tmp_path / "s" / "work").unlink()
    assert int(hl.load(tmp_path / "s")["v"]) == 3


# ---- Attaching ----------------------------------------------------------------------------------


def test_traced_functions_follow_an_attached_model(store):
    model, other = Line(), Line(7.0)
    loss = hl.function(model.loss)
    assert float(loss()) == 14

    store.attach(other)
    store.attach(model)
    store.attach(model)
    assert list(store) == ["layers.0.b", "w"] and float(loss()) == 77

    with hl.transaction(model, other):
        other.w.assign([1.0, 2.0])
        model.layers[0]["b"].assign(3.0)
    assert float(loss()) == 0


def test_attaching_is_all_or_nothing(store, tmp_path):
    fresh = hl.Variable(1.0, name="fresh")
    store.variable("taken", [1.0])
    elsewhere = hl.Store(tmp_path / "other").variable("e", 0)
    with hl.Graph().as_default():
        in_graph = hl.Variable(0)

    for wrong, error, message in [
        (hl.Variable([1.0, 2.0]), errors.InvalidArgumentError, r"shape \[1\]"),
        (elsewhere, errors.FailedPreconditionError, "already in the open store"),
        (hl.lookup.experimental.MutableHashTable(hl.int64, hl.int64, 0), errors.OpError, "table"),
        (hl.constant(1.0), TypeError, "only variables"),
        (in_graph, TypeError, "in a graph"),
    ]:
        with pytest.raises(error, match=message):
            store.attach({"fresh": fresh, "taken": wrong})
    with pytest.raises(errors.NotFoundError, match="no value to give"):
        store.attach({"fresh": fresh, "empty": hl.Variable(None, dtype=hl.int32)})
    with pytest.raises(TypeError, match="expected a dict"):
        store.attach(3)
    with pytest.raises(ValueError, match="two variables have the path"):
        store.attach({"a.b": fresh, "a": {"b": hl.Variable(0)}})
    with hl.transaction(fresh), pytest.raises(errors.FailedPreconditionError, match="has changed"):
        store.attach([fresh.assign(2.0)])

    assert list(store) == ["taken"] and float(fresh) == 2
    store.attach(fresh)
    assert store[fresh.name] is fresh


def descend(model, optimizer, steps):
    variables = list(model.trainable_variables)
    for _ in range(steps):
        with hl.GradientTape() as tape:
            loss = model.loss()
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))


@pytest.mark.parametrize("make", [hl.optimizers.Adam, tf.train.AdamOptimizer])
@pytest.mark.parametrize("is_traced", [False, True])
def test_training_goes_on_from_the_store_with_the_slots_it_made(tmp_path, make, is_traced):
    expected = Line()
    descend(expected, make(0.1), 6)

    for _ in range(2):
        model, optimizer = Line(), make(0.1)
        with hl.Store(tmp_path) as store:
            store.attach({"optimizer": optimizer, "model": model})
            (hl.function(descend) if is_traced else descend)(model, optimizer, 3)
            found = model.w.numpy()
            assert {"model.w", "model.layers.0.b"} < set(store)
    assert np.array_equal(found, expected.w)


def test_a_first_step_that_aborts_leaves_the_stored_slots(tmp_path):
    for _ in range(2):
        weight, optimizer = hl.Variable(0.0), hl.optimizers.SGD(1.0, momentum=0.5)
        with hl.Store(tmp_path) as store:
            store.attach({"weight": weight, "optimizer": optimizer})
            with pytest.raises(ZeroDivisionError), hl.transaction(weight, optimizer):
                optimizer.apply_gradients([(hl.constant(100.0), weight)])
                raise ZeroDivisionError

            optimizer.apply_gradients([(hl.constant(1.0), weight)])
            found = float(weight)
    assert found == -(1 + 1.5)


def test_a_loaded_model_attaches(store, tmp_path):
    model = Line()
    model.evaluate = hl.function(model.loss, input_signature=[])
    hl.saved_model.save(model, tmp_path / "model")

    loaded = hl.saved_model.load(tmp_path / "model")
    store.attach(loaded)
    store.attach(model)
    model.w.assign([1.0, 2.0])
    assert list(store) == ["layers.0.b", "w"] and float(loaded.evaluate()) == 9


def rows_of(table):
    keys, rows = table.items()
    return dict(zip(keys.numpy().tolist(), rows.numpy().tolist(), strict=True))


@pytest.mark.parametrize("key_dtype", [hl.int64, hl.string])
def test_a_keyed_variable_agrees_with_one_in_no_store(tmp_path, key_dtype):
    def make(seed):
        start = hl.initializers.RandomNormal(seed=seed)
        return hl.KeyedVariable([8], key_dtype, initializer=start, max_rows=700, min_count=2)

    random, store = np.random.default_rng(0), hl.Store(tmp_path)
    tables = {"stored": make(1), "plain": make(1)}
    optimizers = {name: hl.optimizers.Adam(0.1) for name in tables}
    store.attach({"table": tables["stored"], "optimizer": optimizers["stored"]})

    for step in range(40):
        keys = hl.constant(random.integers(0, 60 * (step + 1), 300), hl.int64)
        keys = keys if key_dtype is hl.int64 else hl.as_string(keys)

        for name, table in tables.items():
            with pytest.raises(ZeroDivisionError), hl.transaction(table):
                table.scatter_add(keys, 5.0)
                table.remove(keys[:100])
                store.sync()
                raise ZeroDivisionError
            with hl.GradientTape() as tape:
                loss = hl.reduce_sum(hl.square(table.sparse_read(keys)))
            optimizers[name].apply_gradients([(tape.gradient(loss, table), table)])

    store.close()
    with hl.Store(tmp_path) as store:
        found, other = store["table"], make(2)
        assert rows_of(found) == rows_of(tables["plain"]) and int(found.size()) == 700
        assert (found.key_dtype, found.max_rows, found.min_count) == (key_dtype, 700, 2)

        store.attach({"table": other})
        assert np.array_equal(
            copy.deepcopy(other).sparse_read(keys), tables["plain"].sparse_read(keys)
        )
        assert hl.load(store)["table-values"].shape == [700, 8]

        for wrong, message in (
            (hl.KeyedVariable([9], key_dtype), "shape"),
            (hl.Variable(0), "is a v"),
        ):
            with pytest.raises(errors.InvalidArgumentError, match=message):
                store.attach({"table": wrong})


def test_one_transaction_changes_one_store(store, tmp_path):
    here, there = store.variable("v", 0.0), hl.Store(tmp_path / "other").variable("v", 1.0)
    with pytest.raises(errors.FailedPreconditionError, match="only one store"):
        hl.transaction(here, there).__enter__()
    with hl.transaction(here), pytest.raises(errors.FailedPreconditionError, match="only one"):
        hl.transaction(there).__enter__()
    assert [float(value) for value in hl.snapshot([here, there])] == [0, 1]


def test_a_variable_that_is_made_in_a_transaction_joins_it(store):
    store.variable("old", 1)
    with pytest.raises(ZeroDivisionError), hl.transaction():
        store.variable("new", 1).assign_add(1)
        with pytest.raises(errors.FailedPreconditionError, match="not part of the transaction"):
            store.variable("old", 0).assign_add(1)
        raise ZeroDivisionError
    assert {name: int(value) for name, value in hl.snapshot(store).items()} == {"new": 1, "old": 1}


def test_functions_and_sessions_can_use_a_stored_variable(store):
    v = store.variable("v", 1.0)
    add = hl.function(lambda: v.assign_add(store.variable("step", hl.ones([]) * 2)).read_value())
    assert float(add()) == 3

    with hl.Graph().as_default(), hl.Session() as session:
        add = hl.function(lambda: v.assign_add(store.variable("step", 0.0)).read_value())
        assert session.run(add()) == 5 and store.variable("v", 0.0) is v
        with pytest.raises(ValueError, match="is in a graph"):
            store.variable("u", hl.ones([]))


# ---- Copies and files ---------------------------------------------------------------------------


def test_a_pickled_variable_is_a_copy_and_a_pickled_store_is_not(store):
    v = store.variable("v", 1)
    copies = [copy.deepcopy(v), pickle.loads(pickle.dumps(v))]
    again = pickle.loads(pickle.dumps(store))

    v.assign_add(1)
    assert [int(each) for each in [*copies, again["v"]]] == [1, 1, 2]


def test_save_and_load_take_a_store(store, tmp_path):
    store.attach(Line(2.0))
    hl.save(tmp_path / "saved", store)
    assert hl.load(tmp_path / "saved", Line())["w"].numpy().tolist() == [2, 2]
    assert hl.load(store, Line())["w"].numpy().tolist() == [2, 2]

    with hl.Store(tmp_path / "other") as other:
        other.variable("w", [0.0])
        with pytest.raises(ValueError, match="incompatible"):
            hl.load(tmp_path / "saved", other)
        assert list(other) == ["w"]

        other["w"].assign([0.0, 0.0], validate_shape=False)
        hl.load(tmp_path / "saved", other)
        assert {name: v.numpy().sum() for name, v in other.items()} == {"layers.0.b": 2, "w": 4}


def test_the_kept_store_opens_and_inspect_shows_it(tmp_path, run_python):
    shutil.copytree(KEPT, tmp_path / "kept")
    values = {name: value.numpy() for name, value in hl.load(tmp_path / "kept").items()}
    assert values.keys() == {"flags", "steps", "table"} and values["steps"] == 3
    assert values["flags"].tolist() == [True, False]
    assert np.flatnonzero(values["table"].any(axis=1)).tolist() == [1, 38]

    shown = json.loads(run_python("-m", "rawops", "inspect", "kept", "--json").stdout)
    assert shown["format"] == "store" and shown["tensors"][2]["shape"] == [40, 16]


# ---- Damage -------------------------------------------------------------------------------------


def test_a_damaged_or_cut_image_is_refused_and_left_alone(tmp_path):
    whole, image = (KEPT / "image").read_bytes(), tmp_path / "image"
    places = [*range(110), *range(110, len(whole), 97), len(whole) - 1]
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in places]

    for damaged in flipped + [whole[:length] for length in places[::5]]:
        image.write_bytes(damaged)
        with pytest.raises(errors.DataLossError, match="its file 'image'"):
            hl.Store(tmp_path)
        assert os.listdir(tmp_path) == ["image"] and image.read_bytes() == damaged


def test_a_newer_format_is_refused(tmp_path):
    shutil.copy(KEPT.with_name("store_of_a_later_version") / "image", tmp_path)
    with pytest.raises(errors.UnimplementedError, match="version 2"):
        hl.Store(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20_000],
        lambda data: data[:20] + b"?" + data[21:],
        lambda data: data[:3000] + b"\x40" * 64 + data[3064:],
        lambda data: data[:19_000] + b"\xff" * 999 + data[19_999:],
    ],
)
def test_a_damaged_working_file_is_refused_and_removing_it_goes_back(store, tmp_path, damage):
    v = store.variable("v", 1)
    store.sync()
    v.assign(2)
    work = shutil.copytree(store.path, tmp_path / "copy") / "work"
    work.write_bytes(damage(work.read_bytes()))

    with pytest.raises(errors.DataLossError, match="remove that file"):
        hl.Store(work.parent)
    work.unlink()
    assert int(hl.Store(work.parent)["v"]) == 1


def test_inspect_finds_damage_to_an_open_store_and_a_sync_mends_a_header(store, run_python):
    store.variable("v", hl.ones([100]))
    store.sync()
    image = Path(store.path, "image")

    image.write_bytes(image.read_bytes()[:-1] + b"!")
    assert "checksum" in run_python("-m", "rawops", "inspect", store.path, status=1).stderr

    image.write_bytes(b"")
    store.sync()
    assert after_reboot(store)["v"].sum() == 100


def test_wrong_paths_and_timeouts(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(errors.OpError, match="cannot open the store"):
        hl.Store(tmp_path / "file")
    with pytest.raises(errors.InvalidArgumentError, match="needs a path"):
        hl.Store("")
    with pytest.raises(ValueError, match="timeout"):
        hl.Store(tmp_path, timeout=-1)


FULL_DISK = """
import resource, signal, numpy as np, pytest, highlevel as hl

store = hl.Store("s")
table = store.variable("table", hl.ones([4000, 64]))
table.scatter_add([0], 0.0)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, -1))

read = table.read_value()
model = {"small": hl.Variable(0), "large": hl.Variable(read)}
for needs_room in (
    lambda: store.attach(model),
    lambda: table.assign(read * 2),
    lambda: table.assign_add(read),
    lambda: table.scatter_add([1], 1.0),
    store.sync,
):
    with pytest.raises(hl.errors.ResourceExhaustedError):
        needs_room()
    assert list(store) == ["table"] and (table.numpy() == 1).all()

resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
store.attach(model)
store.close()
assert sorted(hl.load("s")) == ["large", "small", "table"]
"""


def test_a_lack_of_room_is_an_error_that_changes_nothing(run_python):
    run_python("-c", FULL_DISK)


@pytest.mark.parametrize("names", ["b", "abc"])
def test_slots_that_were_made_for_other_variables_are_refused(store, names):
    def step(names):
        weights, optimizer = [store.variable(name, 0.0) for name in names], hl.optimizers.Adam()
        store.attach({"adam": optimizer})
        optimizer.apply([1.0] * len(weights), weights)

    step("bc")
    slots = {name: float(store[name]) for name in store if name.startswith("adam._variables.")}
    with pytest.raises(ValueError, match="made for other variables"):
        step(names)
    assert {name: float(store[name]) for name in store if "_variables" in name} == slots

    for name in slots:
        del store[name]
    step(names)
    assert store["adam._iterations"] == 2


@pytest.mark.parametrize("wrap", [lambda step: step, hl.function])
def test_slots_for_another_order_of_variables_are_refused(store, wrap):
    def step(names):
        model, optimizer = {name: hl.Variable(0.0) for name in "ab"}, hl.optimizers.Adam()
        store.attach({"model": model, "adam": optimizer})
        wrap(lambda: optimizer.apply([1.0, 2.0], [model[name] for name in names]))()

    step("ab")
    with pytest.raises(ValueError, match="in another order"):
        step("ba")
    step("ab")
    assert store["adam._iterations"] == 2

    del store["adam._variables.order"]  # Slots without it still open.
    step("ab")
    assert store["adam._iterations"] == 3 and "adam._variables.order" not in store


def test_a_checkpoint_of_the_optimizer_itself_loads_into_its_store(store, tmp_path):
    state = {"w": hl.Variable(0.0), "adam": hl.optimizers.Adam()}
    store.attach(state)
    state["adam"].apply([1.0], [state["w"]])
    hl.save(tmp_path / "plain", state)

    state["adam"].apply([1.0], [state["w"]])
    hl.load(tmp_path / "plain", into=store)
    assert store["adam._iterations"] == 1
    assert "adam._variables.order" not in store  # The file does not say which order its slots have.


def trained_in(store, names):
    state = {"model": {name: hl.Variable(0.0) for name in "ab"}, "adam": hl.optimizers.Adam()}
    store.attach(state)
    state["adam"].apply([1.0, 2.0], [state["model"][name] for name in names])
    return state


def test_a_backup_with_slots_in_another_order_is_refused(store, tmp_path):
    trained_in(store, "ab")
    hl.save(tmp_path / "backup", store)

    with hl.Store(tmp_path / "other") as other:
        trained_in(other, "ba")
        other["model.a"].assign(7.0)
        with pytest.raises(ValueError, match="made for other variables"):
            hl.load(tmp_path / "backup", into=other)
        assert other["model.a"] == 7


def test_a_store_loads_into_a_model_and_its_optimizer(store):
    trained = trained_in(store, "ab")
    state = {"adam": hl.optimizers.Adam(), "model": {name: hl.Variable(5.0) for name in "ab"}}
    state["adam"].build(list(state["model"].values()))

    hl.load(store, into=state)
    assert state["model"]["b"] == trained["model"]["b"]
    assert [*map(float, state["adam"].variables)] == [*map(float, trained["adam"].variables)]

    with pytest.raises(errors.NotFoundError, match="_trainable_variables"):
        hl.load(store, into={"adam": state["adam"]})


@pytest.mark.parametrize("problem", ["is closed", "was removed"])
def test_a_variable_that_its_store_no_longer_gives_says_so(store, tmp_path, problem):
    model = hl.Module()
    model.v = store.variable("v", 1.0)
    store.close() if problem == "is closed" else store.__delitem__("v")

    assert problem in repr(model.v) and store.path in repr(model.v)
    with pytest.raises(errors.FailedPreconditionError, match=problem):
        copy.copy(model.v)
    with pytest.raises(errors.FailedPreconditionError, match=problem) as caught:
        hl.saved_model.save(model, tmp_path / "model")
    assert f"'{tmp_path}/model/variables/variables'" in caught.value.message
