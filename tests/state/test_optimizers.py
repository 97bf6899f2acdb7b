"""Optimizers in every mode, and the promises that their steps keep."""

import pickle
import threading
import warnings

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
import rawops
from highlevel import optimizers

KERAS = {
    "sgd": lambda: optimizers.SGD(0.1),
    "nesterov": lambda: optimizers.SGD(0.1, 0.9, True, weight_decay=0.01),
    "adagrad": lambda: optimizers.Adagrad(0.5, clipvalue=3.0),
    "rmsprop": lambda: optimizers.RMSprop(0.05, momentum=0.1, centered=True, clipnorm=5.0),
    "adamw": lambda: optimizers.AdamW(0.1, beta_1=0.5),
    "ftrl": lambda: optimizers.Ftrl(0.5, l1_regularization_strength=0.01, beta=0.1),
    "adam": lambda: optimizers.Adam(
        optimizers.schedules.ExponentialDecay(0.2, 50, 0.5), amsgrad=True, global_clipnorm=5.0
    ),
}
V1 = {
    "descent": lambda: v1.train.GradientDescentOptimizer(0.1),
    "momentum": lambda: v1.train.MomentumOptimizer(lambda: 0.05, 0.5),
    "adagrad": lambda: v1.train.AdagradOptimizer(0.5),
    "rmsprop": lambda: v1.train.RMSPropOptimizer(0.05),
    "adam": lambda: v1.train.AdamOptimizer(0.2),
    "adadelta": lambda: v1.train.AdadeltaOptimizer(1.0, epsilon=1e-3),
    "ftrl": lambda: v1.train.FtrlOptimizer(0.5, linear_name="sums", beta=0.1),
    "proximal adagrad": lambda: v1.train.ProximalAdagradOptimizer(0.5, 0.1, 0.01),
    "proximal descent": lambda: v1.train.ProximalGradientDescentOptimizer(0.1, 0.01, 0.01),
}


def each(makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


def problem():
    """Its best table has ones in rows 0 and 2, and its best bias is as near 2 as is allowed."""
    table = hl.Variable(np.zeros((4, 2), "float32"), name="table")
    bias = hl.Variable(0.0, name="bias", constraint=lambda value: hl.minimum(value, 1.5))

    def loss():
        return hl.reduce_sum((hl.gather(table, [0, 2, 0]) - 1) ** 2) + (bias - 2) ** 2

    return [table, bias], loss


def step_of(optimizer, variables, loss):
    def step():
        with hl.GradientTape() as tape:
            value = loss()
        return optimizer.apply_gradients(
            zip(tape.gradient(value, variables), variables, strict=True)
        )

    return step


@each({**KERAS, **{f"v1 {name}": make for name, make in V1.items()}})
def test_every_mode_takes_the_same_steps_to_the_minimum(make):
    results = []
    for wrap in [lambda step: step, hl.function]:
        variables, loss = problem()
        step = wrap(step_of(make(), variables, loss))
        for _ in range(100):
            step()
        results.append([variable.numpy() for variable in variables])

    with hl.Graph().as_default(), hl.Session() as session:
        variables, loss = problem()
        train = make().apply_gradients(zip(hl.gradients(loss(), variables), variables, strict=True))
        session.run(hl.global_variables_initializer())
        for _ in range(100):
            session.run(train)
        results.append(session.run(variables))

    for table, bias in results:
        np.testing.assert_allclose(table, [[1, 1], [0, 0], [1, 1], [0, 0]], atol=0.1)
        np.testing.assert_allclose(table, results[0][0], atol=1e-5)
        assert bias == 1.5


@each(V1)
def test_minimize_counts_steps_in_both_modes(make):
    variables, loss = problem()
    optimizer, count = make(), hl.Variable(0, dtype="int64", trainable=False)
    for _ in range(3):
        optimizer.minimize(loss, count)

    with hl.Graph().as_default(), hl.Session() as session:
        twins, loss = problem()
        train = optimizer.minimize(loss(), v1.train.get_or_create_global_step())
        session.run(hl.global_variables_initializer())
        for _ in range(3):
            session.run(train)

        assert v1.train.global_step(session, v1.train.get_global_step()) == 3
        table = session.run(twins[0])

    assert count.numpy() == 3
    np.testing.assert_allclose(table, variables[0].numpy(), 1e-6)


def test_a_function_follows_a_new_learning_rate():
    variable, optimizer = hl.Variable(0.0), optimizers.SGD(1.0)
    step = hl.function(lambda: optimizer.apply([1.0], [variable]))

    step()
    optimizer.learning_rate = 0.25
    step()
    assert (variable.numpy(), optimizer.iterations.numpy()) == (-1.25, 2)


def test_a_pickled_optimizer_carries_on():
    variable, optimizer = hl.Variable(0.0), optimizers.Adam(0.5)
    optimizer.apply([1.0], [variable])
    twin, twin_optimizer = pickle.loads(pickle.dumps((variable, optimizer)))

    optimizer.apply([-3.0])
    twin_optimizer.apply([-3.0], [twin])
    assert twin.numpy() == variable.numpy()


def test_a_subclass_brings_its_own_rule_and_slots():
    class Averaging(optimizers.Optimizer):
        def build(self, variables):
            super().build(variables)
            self.lasts = [self.add_variable_from_reference(v, "last") for v in variables]

        def update_step(self, gradient, variable, learning_rate):
            last = self.lasts[self._get_variable_index(variable)]
            variable.assign_sub(learning_rate * (last + gradient) / 2)
            last.assign(gradient)

    variable, optimizer = hl.Variable(0.0), Averaging(1.0, clipvalue=4.0)
    for gradient in [2.0, 100.0]:
        optimizer.apply([gradient], [variable])
    assert variable.numpy() == -4


def test_weight_decay_spares_what_is_excluded():
    variables = [hl.Variable(1.0, name=name) for name in ["kernel", "bias", "scale"]]
    optimizer = optimizers.SGD(0.5, weight_decay=0.5)

    optimizer.exclude_from_weight_decay(variables[2:], ["bias"])
    optimizer.apply([0.0] * 3, variables)
    assert [variable.numpy() for variable in variables] == [0.75, 1, 1]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"use_ema": True}, NotImplementedError),
        ({"gradient_accumulation_steps": 2}, NotImplementedError),
        ({"lr": 0.1}, ValueError),
        ({"learning_rate": "fast"}, ValueError),
        ({"momentum": 1.5}, ValueError),
        ({"clipnorm": 1.0, "clipvalue": 1.0}, ValueError),
    ],
)
def test_bad_options_are_refused_by_name(options, error):
    with pytest.raises(error, match=next(iter(options))):
        optimizers.SGD(**options)


def test_bad_pairs_change_nothing():
    first, second, stranger = (hl.Variable([1.0, 2.0]) for _ in range(3))
    optimizer = optimizers.Adam(weight_decay=0.1)
    optimizer.build([first, second])

    for pairs, message in [
        ([([1.0, 1.0], first), ([1.0], second)], "shape"),
        ([([1.0, 1.0], first), ([1.0, 1.0], stranger)], "other variables"),
        ([(None, first)], "No gradients"),
    ]:
        with pytest.raises(ValueError, match=message):
            optimizer.apply_gradients(pairs)
    assert (first.numpy().tolist(), optimizer.iterations.numpy()) == ([1, 2], 0)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        optimizer.apply([[1.0, 1.0], None])
    assert second.name in str(caught[0].message)
    assert second.numpy().tolist() == [1, 2] != first.numpy().tolist()


@pytest.mark.parametrize("kind", [optimizers.Adagrad, optimizers.RMSprop, optimizers.Adam])
def test_a_bad_index_changes_neither_variable_nor_slots(kind):
    table, optimizer = hl.Variable(np.ones((3, 2), "float32")), kind()
    optimizer.apply([np.ones((3, 2), "float32")], [table])
    before = [variable.numpy() for variable in [table, *optimizer.variables]]

    with pytest.raises(hl.errors.InvalidArgumentError, match=r"3 is not in \[0, 3\)"):
        optimizer.apply([hl.IndexedSlices(hl.ones([2, 2]), [0, 3])], [table])
    for variable, value in zip([table, *optimizer.variables], before, strict=True):
        np.testing.assert_array_equal(variable.numpy(), value)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("kind", [optimizers.Adagrad, optimizers.RMSprop, optimizers.Adam])
def test_distinct_rows_step_as_their_dense_gradient_does(kind, dtype):
    random = np.random.default_rng(0)
    rows, values = random.permutation(3000)[:900], random.uniform(1, 2, (900, 70)).astype(dtype)
    dense = np.zeros((3000, 70), dtype)
    dense[rows] = values

    results = []
    for gradient in [dense, hl.IndexedSlices(values, rows)]:
        table, optimizer = hl.Variable(np.ones_like(dense)), kind(0.1, epsilon=0.01)
        optimizer.apply([np.ones_like(dense)], [table])
        optimizer.apply([gradient], [table])
        results.append(table.numpy())
    np.testing.assert_allclose(*results, atol=0 if dtype == "float32" else 2e-3)


def test_a_step_leaves_earlier_reads_alone_and_takes_one_variable_twice():
    for dtype in ["float32", "float64", "float16"]:
        variable = hl.Variable(np.full(1000, 2, dtype))
        read = variable.read_value()

        # As its own velocity it becomes 2 * 0.5 + 2, and then loses a quarter of that.
        rawops.resource_apply_momentum(variable, variable, 0.25, read, 0.5)
        assert set(read.numpy()) == {2}
        assert set(variable.numpy()) == {2.25}


def test_integers_are_refused():
    with pytest.raises(hl.errors.InvalidArgumentError, match=r"float.*int32"):
        rawops.resource_apply_gradient_descent(hl.Variable(1), 1, 1)


def test_threads_lose_no_step_whichever_variable_comes_first():
    first, second, ones = hl.Variable(hl.zeros([500])), hl.Variable(hl.zeros([500])), hl.ones([500])

    def work(variable, velocity):
        for _ in range(500):
            rawops.resource_apply_momentum(variable, velocity, 0.0, ones, 1.0)

    pairs = [(first, second), (second, first)] * 2
    threads = [threading.Thread(target=work, args=pair) for pair in pairs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(first.numpy()) == set(second.numpy()) == {1000}


REPEATABLE = """
import zlib, numpy as np, highlevel as hl, rawops
random = np.random.default_rng(0)
table, sums = (hl.Variable(random.random((5000, 37), "float32")) for _ in range(2))
some = hl.IndexedSlices(random.random((20000, 37), "float32"), random.integers(4000, size=20000))
rawops.resource_sparse_apply_adagrad(table, sums, 0.1, some.values, some.indices)
for optimizer in hl.optimizers.Adagrad(), hl.optimizers.Adam():
    optimizer.apply([some], [table])
    optimizer.apply([sums], [table])
print(zlib.crc32(table.numpy()))
"""


def test_steps_give_the_same_bits_for_any_threads_and_instruction_set(run_python):
    alone = run_python("-c", REPEATABLE, RAWOPS_NUM_THREADS="1", RAWOPS_ISA="baseline")
    assert run_python("-c", REPEATABLE, RAWOPS_NUM_THREADS="3").stdout == alone.stdout


def test_moving_average_in_eager_mode_and_in_a_function():
    for wrap in [lambda step: step, hl.function]:
        variable, averages = hl.Variable(8.0), hl.train.ExponentialMovingAverage(0.75)
        update = wrap(lambda variable=variable, averages=averages: averages.apply([variable]))

        update()
        variable.assign(0.0)
        update()
        update()
        assert averages.average(variable).numpy() == 4.5


def test_a_moving_average_takes_a_whole_number_as_its_decay():
    v, average = hl.Variable(0.0), hl.train.ExponentialMovingAverage(1, num_updates=8)
    average.apply([v])
    v.assign(2.0)
    average.apply([v])
    assert float(average.average(v)) == 1


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: optimizers.AdamW(weight_decay=None), "weight_decay must be a number"),
        (lambda: optimizers.Ftrl(learning_rate_power=1), "learning_rate_power must not be"),
        (lambda: v1.train.FtrlOptimizer(1, l2_regularization_strength=-1), "l2_regularization"),
        (lambda: v1.train.ProximalAdagradOptimizer(1, 0), "initial_accumulator_value"),
    ],
)
def test_settings_without_a_meaning_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
