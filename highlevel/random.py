"""Random tensors, in TensorFlow's distributions.

With no seed at all, the numbers differ from run to run of a program. With a global seed, an op's
own `seed` or both, a program gets the same sequence each time, for any number of threads.
"""

import typing as _typing

from . import _lazy
from ._random.drawing import *

if _typing.TYPE_CHECKING:
    from ._random.classes import (
        categorical,
        log_uniform_candidate_sampler,
        stateless_categorical,
        uniform_candidate_sampler,
    )
    from ._random.generator import (
        Generator,
        create_rng_state,
        get_global_generator,
        set_global_generator,
    )
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._random.classes": (
                "categorical log_uniform_candidate_sampler stateless_categorical "
                "uniform_candidate_sampler"
            ),
            "highlevel._random.generator": (
                "Generator create_rng_state get_global_generator set_global_generator"
            ),
        },
    )
