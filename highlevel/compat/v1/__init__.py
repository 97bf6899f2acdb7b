"""A stand-in for `tensorflow.compat.v1`."""

import functools as _functools
import importlib as _importlib
import typing as _typing

import highlevel as _highlevel
from highlevel import __version__, _unsupported
from highlevel.compat.v2 import *

from ._modes import *
from ._scopes import *
from ._spellings import *  # type: ignore[assignment]
from ._variables import *  # type: ignore[assignment]

# `from . import nn` would only find the name that came from v2.
debugging = _importlib.import_module(".debugging", __name__)
initializers = _importlib.import_module(".initializers", __name__)
linalg = _importlib.import_module(".linalg", __name__)
logging = _importlib.import_module(".logging", __name__)
losses = _importlib.import_module(".losses", __name__)
math = _importlib.import_module(".math", __name__)
metrics = _importlib.import_module(".metrics", __name__)
nn = _importlib.import_module(".nn", __name__)
random = _importlib.import_module(".random", __name__)
train = _importlib.import_module(".train", __name__)

# TensorFlow 1 has all of `math` at the top.
globals().update({k: v for k, v in vars(math).items() if k[0] != "_" and k not in globals()})

# And nearly all of the checks.
globals().update({k: v for k, v in vars(debugging).items() if k.startswith("assert_")})

where_v2 = _highlevel.where
div_no_nan = math.divide_no_nan
floor_div = math.floordiv
lin_space = _highlevel.linspace
reverse_v2 = _highlevel.reverse

random_normal = random.normal
random_shuffle = random.shuffle
random_uniform = random.uniform
set_random_seed = random.set_seed
truncated_normal = random.truncated_normal

constant_initializer = initializers.constant  # type: ignore[misc]
glorot_uniform_initializer = initializers.glorot_uniform  # type: ignore[misc]
ones_initializer = initializers.ones  # type: ignore[misc]
random_normal_initializer = initializers.random_normal  # type: ignore[misc]
random_uniform_initializer = initializers.random_uniform  # type: ignore[misc]
truncated_normal_initializer = initializers.truncated_normal  # type: ignore[misc]
zeros_initializer = initializers.zeros  # type: ignore[misc]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
