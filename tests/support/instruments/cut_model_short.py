"""Cuts the save of one model over another short, at each call that changes the disk.

The arguments are the kind of fault, and "c" or "python" for who saves. It needs disk.c preloaded.
"""

import ctypes
import itertools
import os
import sys
import traceback
from pathlib import Path

from tensorflow_models import OBJECTS, SESSIONS

import highlevel as hl
from rawops import errors
from rawops._runtime.models import Model

KILL, FAIL_ONCE, FAIL_FROM_THEN_ON, KILL_WITHOUT_LINKS = range(4)
KILLED, REFUSED, UNTOUCHED = 42, 43, 44

faults = ctypes.CDLL(None)
faults.disarm.restype = ctypes.c_char_p


def started(path):
    model = Model(path)
    model.start()
    return model


class SavedByC:
    """Neither graph can restore from the other's variables, so a mixture fails to load."""

    def __init__(self, is_new):
        self.save = started(SESSIONS if is_new else OBJECTS).save

    @staticmethod
    def is_new(folder):
        return "text" in started(folder).signatures


class SavedByPython:
    """The two differ in the graph, a variable and an asset, and a mixture would load."""

    def __init__(self, is_new):
        version = int(is_new)
        source = Path(f"source{version}/version.txt")
        source.parent.mkdir()
        source.write_text(str(version))

        root = self.root = hl.Module()
        root.variable, root.asset = hl.Variable(version), hl.saved_model.Asset(source)
        root.versions = hl.function(
            lambda: (hl.constant(version), root.variable + 0, hl.io.read_file(root.asset)), []
        )

    def save(self, folder):
        hl.saved_model.save(self.root, folder)

    @staticmethod
    def is_new(folder):
        (version,) = {int(each.numpy()) for each in hl.saved_model.load(folder).versions()}
        return version == 1


def attempt(folder, at, fault):
    faults.arm(at, fault)
    try:
        new.save(folder)
    except errors.ResourceExhaustedError:
        return REFUSED
    return 0 if len(faults.disarm()) > at else UNTOUCHED


def in_child(*arguments):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os._exit(attempt(*arguments))
    finally:
        traceback.print_exc()
        os._exit(1)


def files_in(folder):
    """A saver that fails to remove its scratch files has still saved."""
    return sorted(str(path) for path in Path(folder).rglob("*") if "_temp" not in str(path))


fault, Saved = int(sys.argv[1]), {"c": SavedByC, "python": SavedByPython}[sys.argv[2]]
old, new = Saved(is_new=False), Saved(is_new=True)
old.save("model")
Path("model/notes.txt").write_text("mine")
files, is_new = files_in("model"), []

for at in itertools.count():
    outcome = in_child("model", at, fault)
    assert outcome in (0, KILLED, REFUSED, UNTOUCHED)

    is_new.append(Saved.is_new("model"))
    assert outcome in (KILLED, REFUSED) or is_new[-1]

    old.save("model")
    assert files_in("model") == files, files_in("model")
    assert not any(map(Path.is_symlink, Path("model").rglob("*")))
    if outcome == UNTOUCHED:
        break

assert not is_new[0] and is_new[-1]
print(len(is_new))
