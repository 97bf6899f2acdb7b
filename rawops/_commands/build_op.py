"""Compile custom ops into a library for load_op_library."""

from __future__ import annotations

import argparse
import os
import subprocess

import rawops

from .._compiling.toolchain import find_compiler, words

_FLAGS = [
    "-shared",
    "-fPIC",
    "-O2",
    "-Wall",
    "-fvisibility=hidden",
    "-ffp-contract=off",  # The bits of a result must not depend on where threads cut a loop.
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a C file")
    parser.add_argument("-o", "--output", required=True, metavar="LIBRARY", help="the file to make")
    parser.epilog = "The variables CC, CFLAGS and LDFLAGS name the compiler and add to its flags."


def run(arguments: argparse.Namespace) -> int:
    """Run the compiler, which prints its own messages."""
    for source in arguments.sources:
        if not os.path.isfile(source):
            raise FileNotFoundError(f"there is no source file {source!r}")
        if os.path.realpath(source) == os.path.realpath(arguments.output):
            raise ValueError(f"the library would overwrite its source {source!r}")

    command = [*find_compiler(), *_FLAGS, f"-I{rawops.get_include()}", *words("CFLAGS")]
    command += [*arguments.sources, "-o", arguments.output, *words("LDFLAGS"), "-lm"]
    return subprocess.run(command).returncode
