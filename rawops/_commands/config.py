"""Print what a C program needs to use the library that is in this package."""

from __future__ import annotations

import argparse
import os
import shlex

import rawops

_FOLDER = os.path.dirname(os.path.abspath(rawops.__file__))

# A wheel cannot hold links, so there is no librawops.so for -lrawops to find.
_LIBRARY = "librawops.so.0"
_TF_LIBRARY = "librawops_tf.so.0"

# A linker looks for the plain names. A program asks for the soname of what it was linked to.
_TF_NAMES = [
    f"libtensorflow{part}.so{version}"
    for part in ("", "_cc", "_framework")
    for version in ("", ".2")
] + [_TF_LIBRARY]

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
        os.path.join(_FOLDER, _TF_LIBRARY),
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    for option, (meaning, answer) in _ANSWERS.items():
        parser.add_argument(option, action="append_const", dest="words", const=answer, help=meaning)
    parser.add_argument(
        "--tf-links",
        metavar="FOLDER",
        help="fill a folder with links that stand in for TensorFlow's libraries, and print it",
    )


def _make_links(folder: str) -> str:
    folder = os.path.abspath(folder)
    links = [os.path.join(folder, name) for name in _TF_NAMES]
    for link in links:
        if os.path.islink(link) and os.path.basename(os.readlink(link)) == _TF_LIBRARY:
            continue
        if os.path.lexists(link):
            raise ValueError(f"'{link}' is in the way: give --tf-links a folder of its own")

    os.makedirs(folder, exist_ok=True)
    for link in links:
        if os.path.islink(link):
            os.remove(link)
        os.symlink(os.path.join(_FOLDER, _TF_LIBRARY), link)
    return folder


def run(arguments: argparse.Namespace) -> int:
    """Print the answers on one line, in the order they were asked for, with any folder last."""
    words = arguments.words or []
    if arguments.tf_links is not None:
        words.append(_make_links(arguments.tf_links))
    if not words:
        raise ValueError(f"config needs one or more of {', '.join(_ANSWERS)}, --tf-links")

    print(*words)
    return 0
