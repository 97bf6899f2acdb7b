"""What the Keras backend uses of this package besides its public names. It is not for users."""

from ._images.resampling import pixel_weights
from ._state.slots import Step, report_new_state
from ._state.trackable import Trackable, unwrapped
from .optimizers._optimizer import building

__all__ = ["Step", "Trackable", "building", "pixel_weights", "report_new_state", "unwrapped"]
