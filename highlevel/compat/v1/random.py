"""TensorFlow 1's `random` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import random as _random

from ._spellings import multinomial, stateless_multinomial

set_random_seed = _random.set_seed

if _typing.TYPE_CHECKING:
    from highlevel.random import *
else:
    _lazy.attach(globals(), inherits=_random)
