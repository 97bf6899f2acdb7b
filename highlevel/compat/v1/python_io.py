"""TensorFlow 1's namespace for TFRecord files."""

import typing as _typing

from highlevel import _lazy
from highlevel._system import records as _records
from highlevel._system.records import TFRecordOptions, TFRecordWriter


class TFRecordCompressionType:
    """The older names of the kinds of compression."""

    NONE, ZLIB, GZIP = "", "ZLIB", "GZIP"


def tf_record_iterator(
    path: _typing.Any, options: TFRecordOptions | str | None = None
) -> _typing.Iterator[bytes]:
    """The records of a file."""
    compression = options.compression_type if isinstance(options, TFRecordOptions) else options
    return _records.read_records(path, compression)


_lazy.attach(globals())
