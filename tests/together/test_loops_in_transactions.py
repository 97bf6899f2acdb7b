"""Python's loops, converted and perhaps compiled, inside transactions, under Ctrl-C and `fork`."""

import multiprocessing
import os
import signal
import threading
import time

import pytest

import highlevel as hl

FOR_EVER = 2**62
FORK = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


class Bank:
    """`move` pays one coin at a time. If it `is_traced`, its transaction is in the graph too."""

    def __init__(self, new_variable, jit_compile, is_traced):
        self.accounts = source, target = new_variable("source"), new_variable("target")

        def pay(coins):
            for coin in hl.range(coins):
                source.assign_sub([1])
                if coin % 2 == 0:
                    target.assign_add([1])
                else:
                    target.scatter_add([0], [1])

        def move(coins):
            with hl.transaction(source, target):
                paying(coins)

        paying = pay if is_traced else hl.function(pay, jit_compile=jit_compile)
        self._move = hl.function(move, jit_compile=jit_compile) if is_traced else move

    def move(self, coins):
        self._move(hl.constant(coins, hl.int64))

    def balances(self):
        return [int(value[0]) for value in hl.snapshot(self.accounts)]

    def wait_until_it_is_held(self):
        while True:
            try:
                with hl.transaction(self.accounts, timeout=0):
                    pass
            except hl.errors.DeadlineExceededError:
                return
            time.sleep(0.002)


@pytest.fixture(params=["heap", "store"])
def new_variable(request, tmp_path):
    if request.param == "heap":
        yield lambda name: hl.Variable([0])
        return
    with hl.Store(tmp_path / "store") as store:
        yield lambda name: store.variable(name, [0])


@pytest.fixture(params=[(False, False), (False, True), (True, False), (True, True)], ids=str)
def bank(request, new_variable):
    bank = Bank(new_variable, *request.param)
    bank.move(5)
    assert bank.balances() == [-5, 5]
    return bank


def interrupt_an_endless_move(bank, meanwhile):
    def interrupt():
        try:
            bank.wait_until_it_is_held()
            meanwhile()
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        bank.move(FOR_EVER)
    thread.join()


def test_ctrl_c_undoes_the_loop_and_frees_the_variables(bank):
    seen = []
    interrupt_an_endless_move(bank, lambda: seen.append(bank.balances()))
    assert seen == [bank.balances()] == [[-5, 5]]

    bank.move(2)
    assert bank.balances() == [-7, 7]


def test_a_child_of_fork_has_the_values_from_before_and_can_run_the_loop(bank):
    has_looked = FORK.Event()

    def look_and_move():
        assert bank.balances() == [-5, 5]
        has_looked.set()
        bank.move(2)  # In a store, this waits for the parent's transaction.
        assert bank.balances() == [-7, 7]

    child = FORK.Process(target=look_and_move)
    interrupt_an_endless_move(bank, lambda: child.start() or has_looked.wait(60))
    child.join(60)
    assert child.exitcode == 0
