"""A stand-in for `tensorflow.compat.v1`."""

import typing as _typing

import highlevel as _highlevel
from highlevel import _lazy
from highlevel.debugging import assert_integer, assert_same_float_dtype, assert_shapes, assert_type
from highlevel.math import (
    bincount,
    cumprod,
    log_sigmoid,
    unsorted_segment_max,
    unsorted_segment_mean,
    unsorted_segment_min,
    unsorted_segment_prod,
    unsorted_segment_sum,
)
from rawops._runtime import Dimension
from rawops._runtime import publish_package as _publish_package

from .. import v2 as _v2
from .. import version
from .._dimensions import dimension_at_index, dimension_value
from . import (
    debugging,
    initializers,
    linalg,
    logging,
    losses,
    math,
    metrics,
    nn,
    pickled,
    random,
    train,
)
from ._checks import *
from ._modes import *
from ._scopes import *
from ._spellings import *
from ._variables import *

__version__ = VERSION = version.VERSION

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

constant_initializer = initializers.constant
glorot_uniform_initializer = initializers.glorot_uniform
ones_initializer = initializers.ones
random_normal_initializer = initializers.random_normal
random_uniform_initializer = initializers.random_uniform
truncated_normal_initializer = initializers.truncated_normal
zeros_initializer = initializers.zeros

if _typing.TYPE_CHECKING:
    from . import image
    from ._images import (
        batch_to_space,
        batch_to_space_nd,
        depth_to_space,
        space_to_batch,
        space_to_depth,
    )
    from .image import random_crop

    # isort: split
    from highlevel.compat.v2 import *  # type: ignore[assignment, no-redef]
else:
    _lazy.attach(
        globals(),
        {
            "highlevel.compat.v1._images": (
                "batch_to_space batch_to_space_nd depth_to_space space_to_batch space_to_depth"
            ),
            "highlevel.image": "random_crop",
        },
        modules="image",
        inherits=_v2,
    )

_publish_package(__name__)
