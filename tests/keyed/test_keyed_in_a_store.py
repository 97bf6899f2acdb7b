"""Keyed variables in a store: beside a dict, among processes, and under kills."""

import contextlib
import multiprocessing
import os
import time

import numpy as np
import pytest
from keyed_model import Model, as_dict, draw_step, new_table

import highlevel as hl

forking = multiprocessing.get_context("fork")


@pytest.mark.parametrize("key_dtype", [hl.int64, hl.string])
@pytest.mark.parametrize("max_rows, min_count", [(None, 1), (60, 2)])
def test_a_run_agrees_through_aborts_and_reopenings(tmp_path, key_dtype, max_rows, min_count):
    rng, table = np.random.default_rng(0), new_table(key_dtype, max_rows, min_count)
    model, store = Model(table), hl.Store(tmp_path / "s")
    store.attach({"table": table})

    for step in range(100):
        on_table, on_model = draw_step(rng, key_dtype, 20 + 5 * step)
        if step % 3 == 0:
            with contextlib.suppress(ZeroDivisionError), hl.transaction(table):
                on_table(table)
                raise ZeroDivisionError
            model.check(table)

        on_table(table)
        on_model(model)
        model.check(table)
        if step % 30 == 29:
            store.sync()
            store.close()
            store = hl.Store(tmp_path / "s")
            table = store["table"]

    hl.save(tmp_path / "file", {"table": table})
    table.expire(0)
    hl.load(tmp_path / "file", into={"table": table})
    model.check(table)
    store.close()


def count_for_ever(path, worker):
    """Each update adds to all the shared keys, and makes rows that evict others."""
    table = hl.Store(path)["table"]
    for step in range(10**9):
        fresh = [f"{worker} {step} {i}" for i in range(50)]
        table.scatter_add([*fresh, *map(str, range(100))], 1)


def test_processes_that_are_killed_leave_whole_updates(tmp_path):
    with hl.Store(tmp_path / "s") as store:
        table = hl.KeyedVariable([8], hl.string, hl.int64, max_rows=3000)
        store.attach({"table": table})
        shared, count = list(map(str, range(100))), 0

        for turn in range(8):
            arguments = [(tmp_path / "s", f"{turn} {i}") for i in range(2)]
            workers = [forking.Process(target=count_for_ever, args=each) for each in arguments]
            for worker in workers:
                worker.start()
            while table.sparse_read("0")[0] < count + 10:
                assert all(worker.is_alive() for worker in workers)
                time.sleep(0.002)
            for worker in workers:
                os.kill(worker.pid, 9)
                worker.join()

            (count,) = np.unique(table.sparse_read(shared))
            assert len(as_dict(table)) == table.size() == min(100 + 50 * count, 3000)


def test_a_backup_needs_its_keyed_variable_to_be_attached_first(tmp_path):
    with hl.Store(tmp_path / "old") as old:
        old.attach({"table": hl.KeyedVariable([]), "other-keys": hl.Variable(3)})
        old["table"].scatter_add([7], 2.0)
        hl.save(tmp_path / "backup", old)

    with hl.Store(tmp_path / "new") as new:
        with pytest.raises(ValueError, match="first attach a KeyedVariable"):
            hl.load(tmp_path / "backup", into=new)
        assert list(new) == []

        new.attach({"table": hl.KeyedVariable([])})
        hl.load(tmp_path / "backup", into=new)
        assert list(new) == ["other-keys", "table"] and float(new["table"].sparse_read(7)) == 2


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"shape": [3]}, r"int64 keys and float32 rows of shape \[3\]"),
        ({"shape": [2], "key_dtype": hl.string}, "string keys and float32 rows"),
        ({"shape": [2], "dtype": hl.float64}, "int64 keys and float64 rows"),
    ],
)
def test_other_keys_or_rows_than_the_stored_ones_are_refused(options, wanted, tmp_path):
    stored = r"'table' in the store .* it has int64 keys and float32 rows of shape \[2\], not "
    with hl.Store(tmp_path) as store:
        store.attach({"table": hl.KeyedVariable([2])})

        with pytest.raises(hl.errors.InvalidArgumentError, match=stored + wanted):
            store.attach({"table": hl.KeyedVariable(**options)})
