"""Print what a C program needs to use the library that is in this package."""

from __future__ import annotations

import argparse
import os
import shlex

import rawops

_FOLDER = os.path.dirname(os.path.abspath(rawops.__file__))

# A wheel cannot hold links, so there is no librawops.so for -lrawops to find.
_LIBRARY = "librawops.so.0"

# For each option: its help, and what it prints.
_ANSWERS = {
    "--cflags": ("the compiler's flags", shlex.join([f"-I{rawops.get_include()}"])),
    "--libs": (
        "the linker's flags, with the run path",
        shlex.join([f"-L{_FOLDER}", f"-l:{_LIBRARY}", f"-Wl,-rpath,{_FOLDER}"]),
    ),
    "--library": ("the path of the library, for an FFI", os.path.join(_FOLDER, _LIBRARY)),
    "--tf-library": (
        "the path of the library that has TensorFlow's C ABI",
        os.path.join(_FOLDER, "librawops_tf.so.0"),
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    for option, (meaning, answer) in _ANSWERS.items():
        parser.add_argument(option, action="append_const", dest="words", const=answer, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    """Print the answers on one line, in the order they were asked for."""
    if not arguments.words:
        raise ValueError(f"config needs one or more of {', '.join(_ANSWERS)}")

    print(*arguments.words)
    return 0
