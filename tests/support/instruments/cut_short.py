"""Cuts a save short at each call that changes the disk. It needs disk.c preloaded."""

import ctypes
import itertools
import os
import re
import sys
import traceback

import highlevel as hl

FAULTS = KILL, FAIL_ONCE, FAIL_FROM_THEN_ON, NO_LINKS = range(4)
KILLED, REFUSED, UNTOUCHED = 42, 43, 44

faults = ctypes.CDLL(None)
faults.disarm.restype = ctypes.c_char_p


def state(version):
    """Each version has other sizes, so that no index fits another's data."""
    return {"a": hl.Variable([version] * (3 + version)), "b": hl.Variable(float(version))}


def save(kind, folder, version):
    if kind == "safetensors":
        hl.save(f"{folder}/model.safetensors", state(version))
    elif kind == "bundle":
        hl.train.Checkpoint(**state(version)).write(f"{folder}/model")
    else:
        hl.train.CheckpointManager(hl.train.Checkpoint(**state(version)), folder, 1).save(version)


def version_in(folder):
    found = {name[0]: variable.numpy() for name, variable in hl.load(folder).items()}
    version = int(found["b"])
    assert found["a"].tolist() == [version] * (3 + version)
    return version


def attempt(kind, folder, at, fault):
    faults.arm(at, fault)
    try:
        save(kind, folder, 2)
    except (hl.errors.ResourceExhaustedError, OSError):
        return REFUSED

    calls = faults.disarm().decode()
    if len(calls) > at:
        return 0

    # What is written is synced before it is renamed, and the folder is synced after.
    assert "r" in calls and not re.search("w[^ws]|w$|r[^s]|r$", calls), calls
    return UNTOUCHED


def in_child(*arguments):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os._exit(attempt(*arguments))
    finally:
        traceback.print_exc()
        os._exit(1)


def cut_everywhere(kind, fault):
    versions = []
    for at in itertools.count():
        folder = f"{kind}-{fault}-{at}"
        save(kind, folder, 1)

        outcome = in_child(kind, folder, at, fault)
        versions.append(version_in(folder))
        assert outcome in (0, KILLED, REFUSED, UNTOUCHED)
        assert outcome in (KILLED, REFUSED) or versions[-1] == 2
        if fault == FAIL_FROM_THEN_ON:
            assert not [name for name in os.listdir(folder) if name.endswith(".tmp")]

        save(kind, folder, 3)
        assert version_in(folder) == 3
        if kind == "manager":
            assert len(os.listdir(folder)) == 3, os.listdir(folder)
        if outcome == UNTOUCHED:
            break

    assert versions == sorted(versions) and versions[0] == 1 and len(versions) > 6
    return len(versions)


print(sum(cut_everywhere(sys.argv[1], fault) for fault in FAULTS))
