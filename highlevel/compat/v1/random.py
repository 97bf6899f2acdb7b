"""TensorFlow 1's `random` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import random as _random

set_random_seed = _random.set_seed

if _typing.TYPE_CHECKING:
    from highlevel.random import *

    from ._sampling import multinomial, stateless_multinomial
else:
    _lazy.attach(
        globals(),
        {"highlevel.compat.v1._sampling": "multinomial stateless_multinomial"},
        inherits=_random,
    )
