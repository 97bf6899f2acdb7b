"""TensorFlow 1's `train` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel.io import write_graph
from highlevel.train import (
    Checkpoint,
    CheckpointManager,
    Saver,
    get_checkpoint_state,
    latest_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)

from ._checkpoints import *
from ._optimizers import *
from ._training import *

if _typing.TYPE_CHECKING:
    from highlevel._models.meta_graph import export_meta_graph
    from highlevel.train import queue_runner
    from highlevel.train._coordinator import Coordinator
    from highlevel.train._example import BytesList, Example, Feature, Features, FloatList, Int64List
    from highlevel.train._queue_runner import QueueRunner, add_queue_runner, start_queue_runners

    from ._hooks import (
        CheckpointSaverHook,
        CheckpointSaverListener,
        FeedFnHook,
        FinalOpsHook,
        LoggingTensorHook,
        NanLossDuringTrainingError,
        NanTensorHook,
        SecondOrStepTimer,
        SessionRunArgs,
        SessionRunContext,
        SessionRunHook,
        SessionRunValues,
        StepCounterHook,
        StopAtStepHook,
        SummarySaverHook,
    )
    from ._messages import SaverDef
    from ._meta_graphs import import_meta_graph
    from ._monitored import (
        ChiefSessionCreator,
        MonitoredSession,
        MonitoredTrainingSession,
        Scaffold,
        SingularMonitoredSession,
        summary_iterator,
    )
    from ._warm_start import init_from_checkpoint
else:
    _lazy.attach(
        globals(),
        {
            "highlevel.compat.v1._hooks": (
                "CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook "
                "LoggingTensorHook NanLossDuringTrainingError NanTensorHook SecondOrStepTimer "
                "SessionRunArgs SessionRunContext SessionRunHook SessionRunValues "
                "StepCounterHook StopAtStepHook SummarySaverHook"
            ),
            "highlevel.compat.v1._monitored": (
                "ChiefSessionCreator MonitoredSession MonitoredTrainingSession Scaffold "
                "SingularMonitoredSession summary_iterator"
            ),
            "highlevel.compat.v1._messages": "SaverDef",
            "highlevel.compat.v1._meta_graphs": "import_meta_graph",
            "highlevel.compat.v1._warm_start": "init_from_checkpoint",
            "highlevel._models.meta_graph": "export_meta_graph",
            "highlevel.train.queue_runner": "queue_runner",
            "highlevel.train._coordinator": "Coordinator",
            "highlevel.train._queue_runner": "QueueRunner add_queue_runner start_queue_runners",
            "highlevel.train._example": "BytesList Example Feature Features FloatList Int64List",
        },
    )
