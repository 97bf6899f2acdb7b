"""What pickles name that has no other public path. Programs have no use for these names."""

from . import _lazy
from ._graphs.function import Function
from ._graphs.session import IndexedSlicesValue
from ._ops.protos import TensorProto, TensorShapeProto, _Dim
from ._state.variable import _rebuild
from .train._history import History
from .train._waiting import Waiting

Dot = str

_lazy.attach(globals(), {"highlevel._state.keyed_steps": "KeyedSlot"})
