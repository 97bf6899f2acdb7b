"""Gradients of keyed variables, and the optimizers' steps beside those of plain variables."""

import pickle

import numpy as np
import pytest
from keyed_model import as_dict

import highlevel as hl
import highlevel.compat.v1 as v1
from highlevel import KeyedVariable, optimizers

NUMBERS = np.array([-7, 2**50, 0, 1 << 20, 9])
WORDS = np.array([b"a", b"", b"b", b"word", b"c"], object)
KEYS = pytest.mark.parametrize("keys", [NUMBERS, WORDS], ids=["numbers", "words"])

SOME = [[0, 1, 0], [2, 3, 3], [0, 2, 1]]
ALL = [[0, 1, 2, 3, 4, 0], [4, 3, 3, 2, 1, 0], [0, 2, 4, 1, 3, 2]]

# Those that leave a plain variable's other rows alone, and those that equal it when given all.
OPTIMIZERS = {
    "SGD": (lambda: optimizers.SGD(0.1, clipnorm=0.5), SOME),
    "Adagrad": (lambda: optimizers.Adagrad(0.1), SOME),
    "Ftrl": (lambda: optimizers.Ftrl(0.1, l1_regularization_strength=0.01), SOME),
    "momentum": (lambda: optimizers.SGD(0.1, 0.9, True), ALL),
    "RMSprop": (lambda: optimizers.RMSprop(0.1, momentum=0.5, centered=True), ALL),
    "AdamW": (lambda: optimizers.AdamW(0.1, 0.1, amsgrad=True), ALL),
    "v1.GradientDescent": (lambda: v1.train.GradientDescentOptimizer(0.1), SOME),
    "v1.Adagrad": (lambda: v1.train.AdagradOptimizer(0.1), SOME),
    "v1.Ftrl": (lambda: v1.train.FtrlOptimizer(0.1), SOME),
    "v1.Momentum": (lambda: v1.train.MomentumOptimizer(0.1, 0.9), SOME),
    "v1.Adam": (lambda: v1.train.AdamOptimizer(0.1), ALL),
}


def table_for(keys, **options):
    return KeyedVariable([2], hl.constant(keys).dtype, **options)


def trainer(table, optimizer):
    weights = hl.Variable([1.0, -2.0])

    def step(ids):
        with hl.GradientTape() as tape:
            loss = hl.reduce_sum(hl.sin(hl.nn.embedding_lookup(table, ids) + weights))
        gradients = tape.gradient(loss, [table, weights])
        return optimizer.apply_gradients(zip(gradients, [table, weights], strict=True))

    return step


@KEYS
@pytest.mark.parametrize("mode", ["eager", "function", "session"])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_steps_equal_a_plain_variables(name, mode, keys):
    make, batches = OPTIMIZERS[name]
    plain = hl.Variable(hl.zeros([5, 2]))
    list(map(trainer(plain, make()), batches))

    if mode == "session":
        with hl.Graph().as_default(), hl.Session() as session:
            table = table_for(keys)
            ids = hl.placeholder(table.key_dtype, [None])
            step = trainer(table, make())(ids)
            session.run(hl.global_variables_initializer())
            for batch in batches:
                session.run(step, {ids: keys[batch]})
            rows = session.run(table.sparse_read(keys))
    else:
        table = table_for(keys)
        step = trainer(table, make())
        list(map(hl.function(step) if mode == "function" else step, keys[batches,]))
        rows = table.sparse_read(keys)
    np.testing.assert_allclose(rows, plain, 1e-6, 1e-7)


def step_on(table, optimizer, keys):
    optimizer.apply_gradients([(hl.IndexedSlices(hl.ones([len(keys), 2]), keys), table)])


@pytest.mark.parametrize("name", ["momentum", "RMSprop", "AdamW", "v1.Adam"])
def test_a_step_touches_only_the_rows_given(name):
    table, optimizer = KeyedVariable([2]), OPTIMIZERS[name][0]()
    step_on(table, optimizer, [1, 2])
    before = as_dict(table)

    step_on(table, optimizer, [2])
    assert as_dict(table)[1] == before[1] and as_dict(table)[2] != before[2]
    assert table.expire(1) == 1


def test_slots_die_with_their_row_and_survive_in_files(tmp_path):
    table, optimizer = KeyedVariable([2], max_rows=2), optimizers.Adagrad(1.0, 3.0, 0.0)
    for keys in [1], [2], [3], [1, 3]:
        step_on(table, optimizer, keys)
    assert as_dict(table) == {1: [-0.5] * 2, 3: pytest.approx([-0.5 - 5**-0.5] * 2)}

    path = hl.train.Checkpoint(table=table, optimizer=optimizer).save(tmp_path / "c")
    restored = KeyedVariable([2], max_rows=2), optimizers.Adagrad(9.0, 3.0, 0.0)
    status = hl.train.Checkpoint(table=restored[0], optimizer=restored[1]).restore(path)
    data = pickle.dumps((table, optimizer))

    for pair in restored, pickle.loads(data):
        step_on(*pair, [1])
        assert as_dict(pair[0])[1] == pytest.approx([-0.5 - 5**-0.5] * 2)
    status.assert_consumed()
    assert b"highlevel._" not in data


def test_an_optimizer_of_tensorflow_1_joins_a_checkpoint_with_tables(tmp_path):
    table, optimizer = KeyedVariable([2]), v1.train.MomentumOptimizer(1.0, 1.0)
    step_on(table, optimizer, [1])
    names = hl.lookup.experimental.MutableHashTable(hl.int64, hl.int64, 0)
    checkpoint = hl.train.Checkpoint(table=table, optimizer=optimizer, names=names)

    path = checkpoint.save(tmp_path / "c")
    step_on(table, optimizer, [1])
    checkpoint.restore(path).assert_consumed()
    assert optimizer.get_slot(table, "momentum").sparse_read([1, 2])[:, 0].numpy().tolist() == [
        1,
        0,
    ]


def test_a_step_that_fails_changes_nothing():
    table, plain = KeyedVariable([2], max_rows=1).scatter_add(1, 1.0), hl.Variable(hl.ones([2, 2]))
    rows, optimizer = hl.ones([1, 2]), optimizers.Adam()

    with pytest.raises(hl.errors.InvalidArgumentError):
        optimizer.apply([hl.IndexedSlices(rows, [5])] * 2, [table, plain])
    with pytest.raises(TypeError, match="must be IndexedSlices"):
        optimizer.apply([rows], [table])
    with pytest.raises(ValueError, match="is a slot"):
        step_on(optimizer.variables[2], optimizers.SGD(), [1])
    with pytest.raises(NotImplementedError, match="read their rows outside"):
        hl.recompute_grad(lambda x: x * table.sparse_read(1))(rows)
    assert as_dict(table) == {1: [1, 1]}


def by_key(gradient):
    sums = {}
    for key, row in zip(
        np.array(gradient.indices).tolist(), np.array(gradient.values), strict=True
    ):
        sums[key] = sums.get(key, 0) + row.sum()
    return sums


@KEYS
@pytest.mark.parametrize("tape_is_inside", [False, True])
def test_gradients_pass_through_branches_and_loops(keys, tape_is_inside):
    table, ids = table_for(keys, initializer=1.0), hl.constant(keys)

    @hl.function
    def loss(count):
        def body(i, total):
            rows = hl.cond(i % 2 == 0, lambda: table.sparse_read(ids[i]), lambda: hl.ones(2))
            return i + 1, total + hl.reduce_sum(rows) * hl.cast(i + 1, hl.float32)

        start = hl.reduce_sum(hl.gather(table, hl.reshape(ids[3:], [2, 1])))
        return hl.while_loop(lambda i, _: i < count, body, (0, start))[1]

    def gradient(count):
        with hl.GradientTape() as tape:
            value = loss(count)
        return tape.gradient(value, tape.watched_variables())[0]

    gradient = hl.function(gradient) if tape_is_inside else gradient
    assert by_key(gradient(hl.constant(3))) == {keys[0]: 2, keys[2]: 6, keys[3]: 2, keys[4]: 2}
    assert by_key(gradient(hl.constant(0))) == {keys[3]: 2, keys[4]: 2}


def test_watching_second_derivatives_and_no_gradient():
    table, other = KeyedVariable([], initializer=2.0, trainable=False), KeyedVariable([])

    with hl.GradientTape(persistent=True) as outer:
        outer.watch(table)
        with hl.GradientTape() as inner:
            inner.watch(table)
            cube = table.sparse_read([4]) ** 3
        slope = inner.gradient(cube, table).values

    assert by_key(outer.gradient(slope, table)) == {4: 12} and outer.gradient(slope, other) is None
    assert by_key(outer.gradient(slope, other, unconnected_gradients="zero")) == {}


@KEYS
def test_bags_of_keys_train_in_a_graph(keys):
    with hl.Graph().as_default(), hl.Session() as session:
        table = table_for(keys)
        bags = hl.SparseTensor([[0, 0], [0, 1], [1, 0]], keys[[0, 1, 0]], [2, 2])
        loss = hl.reduce_sum(hl.nn.embedding_lookup_sparse(table, bags, None, "mean"))

        session.run(v1.train.GradientDescentOptimizer(1.0).minimize(loss))
        assert session.run(table.sparse_read(keys[:3]))[:, 0].tolist() == [-1.5, -0.5, 0]
