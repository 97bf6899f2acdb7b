"""TensorFlow 1's `strings` namespace."""

from highlevel import _lazy
from highlevel.strings import as_string, format, join, lower, strip, to_hash_bucket_fast, upper

from ._texts import length, reduce_join, split, substr
from ._texts import string_to_hash_bucket as to_hash_bucket
from ._texts import string_to_number as to_number

_lazy.attach(globals())
