"""The `rawops` command.

A subcommand is a module here. Its docstring is its help, `add_arguments(parser)` declares its
arguments, and `run(arguments)` does its work and returns the exit status.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

import rawops

from . import build_op, call, config, convert, inspect, ops, run

_COMMANDS = {
    "build-op": build_op,
    "call": call,
    "config": config,
    "convert": convert,
    "inspect": inspect,
    "ops": ops,
    "run": run,
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rawops", description="The tools of rawops.")
    parser.add_argument("--version", action="version", version=f"rawops {rawops.__version__}")

    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """argparse ends a command's list of `words` at the first option, but they may go on after."""
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)

    if rest and (arguments.run is not call.run or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.words = [*arguments.words, *rest]
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = _parse(argv)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. This keeps Python's last flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (rawops.errors.OpError, OSError, ValueError) as error:
        print(f"rawops: {error}", file=sys.stderr)
        return 1
    return status
