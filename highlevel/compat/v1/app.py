"""TensorFlow 1's `app` namespace."""

import sys as _sys
import typing as _typing

from . import flags


def run(main: _typing.Any = None, argv: list[str] | None = None) -> None:
    """Parse the flags, call `main(argv)` with the other arguments, and exit with its result."""
    from absl import app

    def parse(arguments: list[str]) -> _typing.Any:
        return flags.FLAGS(arguments, known_only=True)

    app.run(main or _sys.modules["__main__"].main, argv, flags_parser=parse)
