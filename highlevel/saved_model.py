"""TensorFlow's `saved_model` namespace: whole models, with their graphs, variables and assets."""

from . import _lazy
from ._models.asset import Asset
from ._models.constants import *
from ._models.loading import LoadOptions, contains_saved_model, load
from ._models.saving import SaveOptions, save

_lazy.attach(globals())
