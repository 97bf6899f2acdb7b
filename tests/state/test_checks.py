"""Assertions and critical sections."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
from highlevel import debugging, errors


@pytest.mark.parametrize("wrap", [lambda f: f, hl.function])
@pytest.mark.parametrize(
    ("check", "shown"),
    [
        (lambda x: debugging.assert_less(x, 3.0, "too big"), r"too big.*x < y.*\[1 inf\]"),
        (lambda x: debugging.assert_near(x, [1.0, 2.0]), "near"),
        (lambda x: debugging.assert_positive(3.0 - x), "x > 0"),
        (lambda x: debugging.check_numerics(x, "loss"), "loss.*Inf"),
        (lambda x: hl.Assert(x[1] < 3, ["it is", x], 1), r"\[it is\] \[1\.\.\.\]"),
    ],
)
def test_checks(wrap, check, shown):
    wrap(check)(hl.constant([1.0, 2.0]))
    with pytest.raises(errors.InvalidArgumentError, match=shown):
        wrap(check)(hl.constant([1.0, float("inf")]))


def test_shapes_are_checked_as_soon_as_they_are_known():
    def check(x, y):
        debugging.assert_shapes([(x, ("N", 2)), (y, (..., "N"))])

    traced = hl.function(check, [hl.TensorSpec(None), hl.TensorSpec(None)])
    for function, error in (check, ValueError), (traced, errors.InvalidArgumentError):
        function(hl.ones([3, 2]), hl.ones([4, 3]))
        for x in hl.ones([4, 2]), hl.ones([1, 3, 2]):
            with pytest.raises(error):
                function(x, hl.ones([3]))


def ticket_taker():
    section, counter = hl.CriticalSection(), hl.Variable(0)

    def take():
        ticket = counter.read_value()
        slow = hl.cast(hl.reduce_min(hl.ones([20_000]) + hl.cast(ticket, hl.float32)), hl.int32)
        with hl.control_dependencies([counter.assign(slow)]):
            return hl.identity(ticket)

    return lambda: section.execute(take)


def tickets(*takers):
    with ThreadPoolExecutor(4) as pool:
        return sorted(pool.map(lambda i: int(takers[i % len(takers)]()), range(200)))


def test_eager_code_and_functions_share_a_section():
    take = ticket_taker()
    assert tickets(take, hl.function(take)) == list(range(200))


def test_runs_of_a_session_share_a_section():
    with hl.Graph().as_default(), v1.Session() as session:
        ticket = ticket_taker()()
        session.run(v1.global_variables_initializer())
        assert tickets(lambda: session.run(ticket)) == list(range(200))


@pytest.mark.parametrize("wrap", [lambda f: f, hl.function])
def test_a_failure_frees_the_section(wrap):
    section = hl.CriticalSection()
    divide = wrap(lambda x: section.execute(lambda: 6 // x))

    with pytest.raises(errors.InvalidArgumentError):
        divide(hl.constant(0))
    with pytest.raises(errors.FailedPreconditionError, match="already in"):
        section.execute(lambda: divide(hl.constant(1)))
    assert divide(hl.constant(2)) == 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_of_fork_does_not_wait_for_its_parent():
    section, inside, done = hl.CriticalSection(), threading.Event(), threading.Event()
    holder = threading.Thread(target=section.execute, args=[lambda: inside.set() or done.wait()])
    holder.start()
    inside.wait()

    child = os.fork()
    if child == 0:
        os._exit(section.execute(lambda: 7))
    done.set()
    holder.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_tensorflow_1_checks_show_their_data():
    v1.assert_positive([1], ["unseen"])
    with pytest.raises(v1.errors.InvalidArgumentError, match=r"(?s)too big.*the limit.*77"):
        v1.assert_less(2, 1, ["the limit", v1.constant(77)], message="too big")
