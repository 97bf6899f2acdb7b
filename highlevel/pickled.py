"""What pickles name that has no other public path. Programs have no use for these names."""

from . import _lazy
from ._graphs.function import Function
from ._graphs.session import IndexedSlicesValue
from ._state.variable import _rebuild

Dot = str

_lazy.attach(
    globals(),
    {
        "highlevel._ops.protos": "TensorProto TensorShapeProto _Dim",
        "highlevel._state.keyed_steps": "KeyedSlot",
        "highlevel.train._history": "History",
        "highlevel.train._waiting": "Waiting",
    },
)
