"""Compile custom ops into a library for load_op_library."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import subprocess

import rawops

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


def _words(variable: str) -> list[str]:
    return shlex.split(os.environ.get(variable, ""))


def _compiler() -> list[str]:
    candidates = [_words("CC")] if _words("CC") else [["cc"], ["gcc"], ["clang"]]
    for command in candidates:
        if shutil.which(command[0]):
            return command

    tried = ", ".join(command[0] for command in candidates)
    raise FileNotFoundError(f"found no C compiler (tried {tried}): install one, or name it in CC")


def run(arguments: argparse.Namespace) -> int:
    """Run the compiler, which prints its own messages."""
    for source in arguments.sources:
        if not os.path.isfile(source):
            raise FileNotFoundError(f"there is no source file {source!r}")
        if os.path.realpath(source) == os.path.realpath(arguments.output):
            raise ValueError(f"the library would overwrite its source {source!r}")

    command = [*_compiler(), *_FLAGS, f"-I{rawops.get_include()}", *_words("CFLAGS")]
    command += [*arguments.sources, "-o", arguments.output, *_words("LDFLAGS"), "-lm"]
    return subprocess.run(command).returncode
