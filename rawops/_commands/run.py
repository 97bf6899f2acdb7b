"""Run a Python script, in which `import tensorflow` means rawops."""

from __future__ import annotations

import argparse
import importlib
import os
import runpy
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("--v1", action="store_true", help="act as TensorFlow 1, in graph mode")
    parser.add_argument(
        "command", metavar="SCRIPT", nargs=argparse.PARSER, help="the script, and its arguments"
    )


def run(arguments: argparse.Namespace) -> int:
    """Run the script as Python would."""
    script = arguments.command[0]
    os.stat(script)

    # By name, since the layer above is not needed by any other part of this package.
    importlib.import_module("highlevel.compat").use_as_tensorflow(v1=arguments.v1)
    sys.argv, sys.path[0] = arguments.command, os.path.dirname(os.path.realpath(script))

    try:
        runpy.run_path(script, run_name="__main__")
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        return 1
    return 0
