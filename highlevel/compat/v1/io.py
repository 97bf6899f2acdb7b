"""TensorFlow 1's `io` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import io as _io

if _typing.TYPE_CHECKING:
    from ._texts import decode_csv, decode_raw, parse_example, parse_single_example

    # isort: split
    from highlevel.io import *  # type: ignore[assignment]
else:
    _lazy.attach(
        globals(),
        {f"{__package__}._texts": "decode_csv decode_raw parse_example parse_single_example"},
        inherits=_io,
    )
