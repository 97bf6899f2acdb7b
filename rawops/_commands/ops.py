"""List the ops, or describe one."""

from __future__ import annotations

import argparse
import difflib

from .._binding.codegen import signature_lines
from .._binding.registry import OpDef, list_ops, op_def
from .._plugins import load_op_library


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("name", nargs="?", metavar="NAME", help="an op's name, or its function's")
    parser.add_argument("--library", metavar="LIBRARY", help="show this plugin's ops instead")


def _find(ops: list[OpDef], name: str) -> OpDef:
    by_name = {op.function_name: op for op in ops} | {op.name: op for op in ops}
    if name in by_name:
        return by_name[name]

    close = difflib.get_close_matches(name, by_name, 1)
    raise ValueError(f"no op is named {name!r}" + (f"; did you mean {close[0]}?" if close else ""))


def run(arguments: argparse.Namespace) -> int:
    """Print a line for each op, or the signature of one."""
    library = load_op_library(arguments.library).__file__ if arguments.library else ""
    ops = [op for op in map(op_def, list_ops()) if op.library == library]

    if arguments.name is None:
        width = max(len(op.name) for op in ops)
        print("\n".join(f"{op.name:{width}}  {op.summary}" for op in ops))
    else:
        op = _find(ops, arguments.name)
        print(f"{op.name}: {op.summary}", "", *signature_lines(op), sep="\n")
        print(f"Function: {op.function_name}")
    return 0
