"""TensorFlow 1's `saved_model` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel._models.builder import simple_save
from highlevel.compat.v2 import saved_model as _v2

from . import (
    builder,
    constants,
    loader,
    signature_constants,
    signature_def_utils,
    tag_constants,
    utils,
)
from .constants import LEGACY_INIT_OP_KEY, MAIN_OP_KEY
from .loader import load, maybe_saved_model_directory
from .signature_def_utils import (
    build_signature_def,
    classification_signature_def,
    is_valid_signature,
    predict_signature_def,
    regression_signature_def,
)
from .utils import build_tensor_info, get_tensor_from_tensor_info

Builder = builder.SavedModelBuilder
load_v2 = _v2.load

if _typing.TYPE_CHECKING:
    from highlevel.compat.v2.saved_model import *  # type: ignore[assignment]
else:
    _lazy.attach(globals(), inherits=_v2)
