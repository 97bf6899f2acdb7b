"""Sharded tables beside plain variables. Actors on Ray are slow to start, so tests share tables."""

import json

import numpy as np
import pytest

import highlevel as hl
from highlevel import errors
from highlevel.distribute import ShardedVariable, load

SHAPE = (11, 4)
START = np.random.default_rng(0).normal(size=SHAPE).astype("float32")
IDS = np.array([[10, 0, 4], [4, 7, 0]])


same = np.testing.assert_array_equal


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    table = ShardedVariable(SHAPE, num_shards=3, name="words")
    same(table.numpy(), np.zeros(SHAPE))

    folder = tmp_path_factory.mktemp("start")
    table.assign(START).save(folder)
    return table, folder


@pytest.fixture
def table(shared):
    """Rows 0 to 3, 4 to 7 and 8 to 10 of START, with no slots."""
    table, folder = shared
    return table.restore(folder)


@pytest.fixture(scope="module")
def single():
    return ShardedVariable(SHAPE, num_shards=1)


@pytest.fixture
def plain():
    return hl.Variable(START)


def train(table, optimizer, steps=(IDS, [1, 1], IDS)):
    weights = hl.Variable(START[0]) if not optimizer.built else optimizer._trainable_variables[0]
    for ids in steps:
        with hl.GradientTape() as tape:
            loss = hl.reduce_sum(hl.tanh(hl.nn.embedding_lookup(table, ids) * weights))
        optimizer.apply(tape.gradient(loss, [weights, table]), [weights, table])


@pytest.mark.parametrize("dims", [(), (0,), (1,), (2, 3), (20_000,)])
def test_results_equal_a_plain_variables(table, single, plain, dims):
    random = np.random.default_rng(1)
    single.assign(plain)

    for method in ["scatter_add", "scatter_update", "scatter_sub"]:
        ids, rows = random.integers(11, size=dims), random.normal(size=(*dims, 4))
        for variable in (table, single, plain):
            update = getattr(variable, method)
            assert update(ids, 0.5) is variable
            update(hl.IndexedSlices(rows, hl.constant(ids, hl.int32)))

        for variable in (table, single):
            same(variable.sparse_read(ids), plain.sparse_read(ids), strict=True)
            same(variable.numpy(), plain.numpy(), strict=True)


@pytest.mark.parametrize("dtype, shape", [("int8", [5]), ("bfloat16", [3, 2, 2])])
def test_other_dtypes_and_ranks(dtype, shape):
    start = hl.ones_initializer()
    table = ShardedVariable(shape, dtype, num_shards=2, initializer=start)
    plain = hl.Variable(start(shape, dtype))

    for variable in (table, plain):
        variable.scatter_add([2, 0, 2], 3).scatter_update(1, plain.sparse_read(0) * 0 - 2)
    same(table.numpy(), plain.numpy(), strict=True)
    same(table.sparse_read([2, 1]), plain.sparse_read([2, 1]), strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda v: v.scatter_add([0, 11], 1.0),
        lambda v: v.scatter_update([0, -1], 1.0),
        lambda v: v.scatter_add([0, 10], np.ones((2, 3))),
        lambda v: v.scatter_add([0, 10], np.ones((3, 4))),
        lambda v: v.scatter_add([0, 10], "text"),
        lambda v: v.scatter_add([0, 10]),
        lambda v: v.scatter_sub(hl.constant([0.0]), 1.0),
        lambda v: v.sparse_read([2**40]),
        lambda v: v.assign(np.ones((10, 4))),
        lambda v: hl.optimizers.SGD().apply([hl.IndexedSlices(hl.ones([2, 4]), [0, 11])], [v]),
    ],
)
def test_bad_input_fails_as_for_a_plain_variable_and_changes_nothing(table, plain, call):
    with pytest.raises((errors.InvalidArgumentError, TypeError, ValueError)) as expected:
        call(plain)
    with pytest.raises(expected.type) as caught:
        call(table)
    assert caught.type.__name__ == expected.type.__name__
    same(table.numpy(), START)


def test_a_read_is_a_snapshot(table):
    rows, whole = table.sparse_read([0]), table.numpy()
    whole += 1
    table.scatter_add([0], 1.0)
    same(rows, START[:1])
    same(table.numpy()[1:], START[1:])


def test_what_is_not_supported_says_so(table, tmp_path):
    with pytest.raises(NotImplementedError, match="function"):
        hl.function(lambda: table.sparse_read([0]))()
    with pytest.raises(NotImplementedError, match="custom_gradient"):
        hl.custom_gradient(lambda x: (x + table.sparse_read(0), lambda dy: dy))(hl.ones([4]))
    with pytest.raises(TypeError, match="sparse_read"):
        hl.reduce_sum(table)

    module = hl.Module()
    module.table, module.bias = table, hl.Variable(1.0)
    assert [v.name for v in module.trainable_variables] == [module.bias.name, "words"]
    with pytest.warns(UserWarning, match="leaves out a sharded table"):
        hl.train.Checkpoint(module=module).write(str(tmp_path / "dense"))


def first_value(initializer):
    return ShardedVariable([400, 2], num_shards=2, initializer=initializer).numpy()


def test_an_initializer_fills_the_whole_table():
    drawn, limit = first_value(hl.glorot_uniform_initializer(seed=1)), (6 / 402) ** 0.5
    assert 0.95 * limit < abs(drawn).max() <= limit
    assert not np.any(drawn[:200] == drawn[200:])

    same(first_value(hl.constant_initializer(np.arange(800))).ravel(), np.arange(800))
    with pytest.raises(ValueError, match=r"float32 of shape \[2\] for shard 0"):
        ShardedVariable([2], num_shards=1, initializer=lambda shape, dtype: hl.zeros([3]))


def test_gradients_are_sparse_and_equal_a_plain_variables(table, plain):
    def derivatives(variable):
        with hl.GradientTape() as outer:
            with hl.GradientTape() as tape:
                variable.sparse_read([3])
                rows = hl.nn.embedding_lookup(variable, IDS, max_norm=1.5)
                loss = hl.reduce_sum(rows**3 * hl.gather(variable, 9))
            first = tape.gradient(loss, {"table": variable})["table"]
            size = hl.reduce_sum(first.values**2)

        assert sorted(first.indices.numpy()) == [0, 0, 4, 4, 7, 9, 10]
        return [hl.convert_to_tensor(g) for g in (first, outer.gradient(size, variable))]

    np.testing.assert_allclose(derivatives(table), derivatives(plain), 1e-5, 1e-6)


def test_a_tape_that_does_not_watch_gives_no_gradient(table):
    with hl.GradientTape(persistent=True, watch_accessed_variables=False) as tape:
        before = table.sparse_read([1])
        tape.watch(table)
        after = table.sparse_read([2])

    assert tape.gradient(before, table) is None
    assert not np.any(hl.convert_to_tensor(tape.gradient(before, table, None, "zero")))
    same(tape.gradient(after, table).indices, [2])


def echo(rate):
    """An optimizer with two slots of one name. A local class travels to the shards whole."""

    class Echo(hl.optimizers.Optimizer):
        def build(self, variables):
            super().build(variables)
            self.pairs = {v: [self.add_variable_from_reference(v) for _ in "ab"] for v in variables}

        def update_step(self, gradient, variable, learning_rate):
            last, before = self.pairs[variable]
            variable.assign_sub(learning_rate * before)
            before.assign(last)
            last.assign(hl.convert_to_tensor(gradient))

    return Echo(rate)


@pytest.mark.parametrize(
    "make",
    [
        lambda o: o.SGD(o.schedules.ExponentialDecay(0.1, 1, 0.5), clipnorm=1.0),
        lambda o: o.SGD(0.1, momentum=0.9),
        lambda o: o.SGD(0.1, weight_decay=0.1),
        lambda o: o.Adagrad(0.1, global_clipnorm=1.0),
        lambda o: o.RMSprop(0.1, momentum=0.5, centered=True),
        lambda o: o.Adam(0.1, amsgrad=True),
        lambda o: echo(0.1),
    ],
)
def test_optimizers_equal_those_of_a_plain_variable(table, plain, make):
    for variable in (table, plain):
        optimizer = make(hl.optimizers)
        train(variable, optimizer)
        optimizer.apply([hl.constant(START)], [variable])

    assert not np.array_equal(plain, START)
    same(table.numpy(), plain.numpy())


def test_a_checkpoint_restores_with_its_slots_on_other_numbers_of_shards(
    table, single, plain, tmp_path
):
    def step(variable, optimizer, ids):
        optimizer.apply([hl.IndexedSlices(START[ids], ids)], [variable])

    optimizer = hl.optimizers.Adagrad(0.1)
    step(plain, optimizer, [0, 9])
    step(table, hl.optimizers.Adagrad(0.1), [0, 9])  # The middle shard makes no slot.
    table.save(tmp_path)

    same(load(tmp_path).numpy(), plain.numpy())
    same(load(tmp_path, hl.Variable(START)).numpy(), plain.numpy())

    step(plain, optimizer, [0, 5, 9])
    for other in (single, ShardedVariable(SHAPE, num_shards=4)):
        step(other.restore(tmp_path), hl.optimizers.Adagrad(0.1), [0, 5, 9])
        same(other.numpy(), plain.numpy())


def test_a_restore_that_fails_changes_nothing(table, tmp_path):
    table.save(tmp_path)
    table.assign(START + 1)
    (last,) = tmp_path.glob("shard-2-*")

    last.write_bytes(last.read_bytes()[:-3])
    with pytest.raises(errors.DataLossError):
        table.restore(tmp_path)

    last.unlink()
    with pytest.raises(errors.NotFoundError):
        table.restore(tmp_path)

    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"dtype": "float64"}))
    with pytest.raises(ValueError, match="float64"):
        table.restore(tmp_path)
    same(table.numpy(), START + 1)
