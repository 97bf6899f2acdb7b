"""TensorFlow's `io` namespace."""

import typing as _typing

from .. import _lazy
from .._graphs.graph_def import write_graph

if _typing.TYPE_CHECKING:
    from .._ops.decoding import decode_csv, decode_raw, read_file
    from .._ops.features import (
        FixedLenFeature,
        FixedLenSequenceFeature,
        SparseFeature,
        VarLenFeature,
        parse_example,
        parse_single_example,
    )
    from .._system.records import TFRecordOptions, TFRecordWriter
    from . import gfile
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._ops.decoding": "decode_csv decode_raw read_file",
            "highlevel._ops.features": "FixedLenFeature FixedLenSequenceFeature SparseFeature "
            "VarLenFeature parse_example parse_single_example",
            "highlevel._system.records": "TFRecordOptions TFRecordWriter",
        },
        modules="gfile",
    )
