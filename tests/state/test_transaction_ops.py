"""The ops of transactions, against a model in NumPy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl
import rawops

SHAPE = (400, 8)


def change(random, variables, model):
    """Make one random update of the variables, and of the arrays that stand for them."""
    first, second = random.permutation(len(variables))[:2]
    variable, array = variables[first], model[first]
    rows = random.integers(0, SHAPE[0], 5)
    whole = random.integers(-9, 9, SHAPE).astype(np.float64)

    match random.integers(8):
        case 0:
            variable.assign(whole)
            array[...] = whole
        case 1:
            variable.assign_add(whole)
            array += whole
        case 2 | 3:
            variable.scatter_add(rows, whole[:5])
            np.add.at(array, rows, whole[:5])
        case 4:
            variable[rows[0] :: -7, 3].assign_add(2.0)
            array[rows[0] :: -7, 3] += 2
        case 5:
            variable[int(rows[0])].assign(whole[0])
            array[rows[0]] = whole[0]
        case 6:
            rawops.resource_apply_momentum(variable.handle, variables[second].handle, 0, whole, 1)
            model[second] += whole
        case 7:
            slot = variables[second].handle
            rawops.resource_sparse_apply_momentum(variable.handle, slot, 1, whole[:5], rows, 0)
            np.subtract.at(array, rows, whole[:5])
            model[second][rows] = whole[:5]


@pytest.mark.parametrize("seed", range(8))
def test_nested_transactions_follow_the_model(seed):
    random = np.random.default_rng(seed)
    model = np.zeros((3, *SHAPE))
    variables = [hl.Variable(array) for array in model]
    handles = [variable.handle for variable in variables]
    stack, reads = [], []

    def snapshot():
        return rawops.snapshot_variables(handles, dtypes=[hl.float64] * 3)

    with ThreadPoolExecutor(1) as other:
        for action in random.choice(7, 400, p=[0.14, 0.09, 0.09, 0.5, 0.06, 0.06, 0.06]):
            if action == 0:
                stack.append((rawops.begin_transaction(handles), model.copy()))
            elif action == 1 and stack:
                rawops.commit_transaction(stack.pop()[0])
            elif action == 2 and stack:
                transaction, model = stack.pop()
                rawops.abort_transaction(transaction)
            elif action == 3:
                change(random, variables, model)
            elif action == 4:
                reads = [*reads[-1:], (snapshot(), model.copy())]
            elif action == 5:
                seen = other.submit(snapshot).result()
                np.testing.assert_array_equal(seen, stack[0][1] if stack else model)
            else:
                for values, expected in [*reads, (snapshot(), model)]:
                    np.testing.assert_array_equal(values, expected)
                reads = []

    if stack:
        rawops.abort_transaction(stack[0][0])
    np.testing.assert_array_equal(snapshot(), stack[0][1] if stack else model)


def transfer(source, target, amount):
    transaction = rawops.begin_transaction([source.handle, target.handle])
    with hl.control_dependencies([transaction]):
        updates = [target.assign_add(amount), source.assign_sub(amount)]
    with hl.control_dependencies(updates):
        check = hl.debugging.assert_non_negative(source)
    with hl.control_dependencies([check]):
        return rawops.commit_transaction(transaction)


@pytest.mark.parametrize("under_a_tape", [False, True])
def test_a_function_that_fails_is_undone(under_a_tape):
    source, target = hl.Variable(5.0), hl.Variable(0.0)

    @hl.function
    def move(amount):
        transfer(source, target, amount)

    with hl.GradientTape(watch_accessed_variables=under_a_tape):
        move(hl.constant(3.0))
        with pytest.raises(hl.errors.InvalidArgumentError):
            move(hl.constant(3.0))
        target.assign_add(10.0)
    assert (source.numpy(), target.numpy()) == (2, 13)


def test_a_run_that_fails_is_undone():
    with hl.Graph().as_default(), hl.Session() as session:
        source, target = hl.Variable(5.0), hl.Variable(0.0)
        move = transfer(source, target, 3.0)
        session.run([source.initializer, target.initializer])

        session.run(move)
        with pytest.raises(hl.errors.InvalidArgumentError):
            session.run(move)
        assert session.run([source, target]) == [2, 3]


def test_strings_and_destruction_are_undone():
    words = hl.Variable([str(number) for number in range(500)])
    transaction = rawops.begin_transaction([words.handle])
    words.scatter_update([1], ["one"])
    rawops.destroy_resource_op(words.handle)
    rawops.abort_transaction(transaction)
    assert words.numpy()[:3].tolist() == [b"0", b"1", b"2"]


def test_a_snapshot_has_gradients_and_checks_dtypes():
    a, b = hl.Variable(2.0), hl.Variable(3.0)
    with hl.GradientTape() as tape:
        tape.watch([a, b])
        x, y = rawops.snapshot_variables([a.handle, b.handle], dtypes=[hl.float32] * 2)
        product = x * y
    assert [float(gradient) for gradient in tape.gradient(product, [a, b])] == [3, 2]

    with pytest.raises(hl.errors.InvalidArgumentError, match="variable 0 holds float32"):
        rawops.snapshot_variables([a.handle], dtypes=[hl.int32])
    with pytest.raises(hl.errors.InvalidArgumentError, match="one for each"):
        rawops.snapshot_variables([a.handle], dtypes=[])


def test_a_handle_of_another_kind_is_refused():
    variable, mutex = hl.Variable(np.int64([1, 2]), shared_name="both"), rawops.mutex_v2()

    with pytest.raises(hl.errors.InvalidArgumentError, match=r"of a mutex, but got .* a variable"):
        rawops.mutex_lock(variable.handle)
    with pytest.raises(hl.errors.InvalidArgumentError, match=r"of a variable, but got .* a mutex"):
        rawops.assign_variable_op(mutex, np.int64([1, 2]))
    with pytest.raises(hl.errors.InvalidArgumentError, match="a mutex"):
        rawops.begin_transaction([mutex])

    rawops.consume_mutex_lock(rawops.mutex_lock(rawops.mutex_v2(shared_name="both")))
    assert variable.numpy().tolist() == [1, 2]
    rawops.destroy_resource_op(variable.handle)


def test_a_transaction_and_a_critical_section_do_not_deadlock():
    variable, mutex = hl.Variable(0), rawops.mutex_v2()

    def outcome(function, *arguments):
        try:
            function(*arguments)
        except hl.errors.AbortedError:
            return "aborted"
        return "done"

    def update_then_unlock(lock):
        result = outcome(variable.assign_add, 1)
        rawops.consume_mutex_lock(lock)
        return result

    with ThreadPoolExecutor(1) as other:
        lock = other.submit(rawops.mutex_lock, mutex).result()
        transaction = rawops.begin_transaction([variable.handle])
        theirs = other.submit(update_then_unlock, lock)
        ours = outcome(rawops.mutex_lock, mutex)
        rawops.commit_transaction(transaction)
        assert sorted([ours, theirs.result()]) == ["aborted", "done"]
