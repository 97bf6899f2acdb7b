"""A variable that is made inside a body starts with the value that eager mode would give it."""

import pytest

import highlevel as hl


def made_by(make, *arguments):
    """The values of the variables that `make` gives in a function's first call."""
    made = []

    @hl.function
    def first_call(*tensors):
        make(lambda value: len(made) < 3 and made.append(hl.Variable(value)), *tensors)
        made.extend([None] * 3)

    first_call(*arguments)
    return [variable.numpy().tolist() for variable in made if variable is not None]


def test_variables_from_one_random_tensor_agree():
    def make(new):
        start = hl.random.normal([2])
        new(start)
        new(-start)
        hl.cond(start[0] > 0, lambda: bool(new(start)), lambda: False)

    first, negated, in_branch = made_by(make)
    assert first == in_branch == [-x for x in negated]


def test_they_agree_in_a_sessions_graph_too(session):
    made = []

    def branch():
        start = hl.random.normal([])
        made.extend([hl.Variable(start), hl.Variable(start)])
        return start

    hl.cond(hl.placeholder(hl.bool, []), branch, lambda: 0.0)
    session.run(hl.global_variables_initializer())
    assert len(set(session.run(made))) == 1


@pytest.mark.parametrize("is_passed", [False, True])
def test_an_initial_value_sees_the_updates_before_it(is_passed):
    count, other = hl.Variable(1), hl.Variable(0)

    def make(new, step, count=count):
        before = count.read_value()
        other.assign(step)
        hl.cond(step > 0, lambda: count.assign_add(other), lambda: count)
        new(count * 10)
        count.assign_add(1)
        new(count)
        new(before)

    assert made_by(make, hl.constant(2), *[count] * is_passed) == [30, 4, 1]
    assert (int(count), int(other)) == (4, 2)


def test_an_inner_function_sees_the_updates_around_it():
    count, made = hl.Variable(1), []

    @hl.function
    def inner(x):
        if not made:
            made.append(hl.Variable(x + count))

    hl.function(lambda: inner(count.assign_add(1) * 10))()
    assert (int(made[0]), int(count)) == (22, 2)


def test_without_a_call_no_update_comes_first():
    count, made = hl.Variable(1), []

    def f(step):
        count.assign_add(step)
        if not made:
            made.append(hl.Variable(count * 10))

    hl.function(f).get_concrete_function(hl.TensorSpec([], hl.int32))
    assert (int(made[0]), int(count)) == (10, 1)


def test_an_initial_value_cannot_depend_on_a_loop():
    def make(new):
        hl.while_loop(lambda i: i < 3, lambda i: new(i) or i + 1, [0])

    with pytest.raises(ValueError, match="cannot depend on a loop's variables"):
        made_by(make)


def test_nor_on_an_update_in_a_sessions_graph(session):
    count = hl.Variable(0)
    with pytest.raises(ValueError, match="cannot depend on this update"):
        hl.cond(hl.placeholder(hl.bool, []), lambda: hl.Variable(count.count_up_to(3)), lambda: 0)
