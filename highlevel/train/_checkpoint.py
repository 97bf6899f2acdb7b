"""`Checkpoint` and `CheckpointManager`: saving objects by their paths from a root."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from typing import Any

from rawops import errors
from rawops._runtime import PathLike, files
from rawops._runtime.graphs import session_or_default
from rawops._runtime.paths import is_bundle, read_state

from .._checkpoints.object_graph import ObjectGraph, Saved, children, is_saved_in
from .._checkpoints.saving import refuse_in_function, stored, stored_key
from .._graphs.graph import executing_eagerly, init_scope, name_scope
from .._state.slots import plain_name
from .._state.trackable import Trackable
from .._state.variable import Variable
from .._unsupported import refuse
from ..dtypes import int64
from ._folder import turn_in
from ._history import History
from ._restoring import Restoration, RestoreStatus
from ._waiting import Visit


def number_in(value: Any, session: Any = None) -> int:
    """The integer that a number, a tensor or a variable holds, in either mode."""
    in_graph = getattr(value, "_eager", True) is None
    return int(session_or_default(session).run(value) if in_graph else value)


def _matches_by_name(graph: ObjectGraph, reader: files.Reader) -> list[tuple[str, Saved]]:
    """Each variable that a file has under its checkpoint key, its path or its own name."""
    paths = {id(v): ".".join(path) for v, path in zip(graph.objects, graph.paths, strict=False)}
    pairs = []

    for key, variable in graph.variables.items():
        own_name = stored_key(reader, plain_name(variable), variable)
        for name in (key, paths.get(id(variable), key), own_name):
            if is_saved_in(reader, name, variable):
                pairs.append((name, variable))
                break

    if not pairs:
        raise errors.NotFoundError(
            f"'{reader.path}' has no object graph, and no tensor in it has the path or the name "
            "of a variable here: use `load(path, into=...)` with a dict that names each"
        )
    return pairs


def _is_function(value: Any) -> bool:
    """A checkpoint leaves one out, but a SavedModel of the same object keeps it."""
    return hasattr(value, "get_concrete_function") or hasattr(value, "captured_inputs")


class Checkpoint(Trackable):
    """Saves and restores, in TensorFlow's format, the variables that some objects reach.

    Each keyword names a variable, a `Module`, an optimizer, or a list, tuple or dict of these. The
    attributes of `root` are saved as if they were keywords. A variable is matched by its path from
    here, and one that is made after a restore gets its value as soon as it is attached.
    """

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        given = kwargs if root is None else {"root": root, **kwargs}
        followed = children(given)

        for name, value in sorted(given.items()):
            if name not in followed and not _is_function(value):
                raise ValueError(
                    f"{name} must be a variable, a Module, an optimizer, a container of these or "
                    f"a `function`, but it is {value!r:.80}"
                )
            if root is not None and children(root).get(name, value) is not value:
                raise ValueError(f"root already has another object named {name!r}")
            setattr(self, name, value)

    def _graph(self) -> ObjectGraph:
        return ObjectGraph(vars(self).get("root", self), children(self))

    @property
    def save_counter(self) -> Variable:
        """A variable that counts the calls of `save`. It is saved too."""
        if "save_counter" not in vars(self):
            with init_scope(), name_scope(None):
                vars(self)["save_counter"] = Variable(0, False, dtype=int64, name="save_counter")
            if self._on_new_state:
                self._on_new_state("save_counter")

        counter: Variable = vars(self)["save_counter"]
        return counter

    def write(self, file_prefix: PathLike, options: Any = None, *, session: Any = None) -> str:
        """Save under exactly this prefix, without counting or listing the checkpoint."""
        refuse(options=options)
        graph = self._graph()
        values = stored(graph.variables, session)
        values[files.OBJECT_GRAPH] = files.encode_links(graph.links)

        files.write(file_prefix, files.TENSOR_BUNDLE, values)
        return os.fsdecode(file_prefix)

    def _counter_held(self, folder: str) -> Any:
        """A context to enter before a folder's turn, so that no save waits while it has the turn.

        The transaction that it would wait for might be about to save too.
        """
        from .._state.transactions import transaction  # Importing `highlevel` does not load it.

        with turn_in(folder):  # Threads must make one counter between them.
            counter = self.save_counter
        is_eager = counter._eager is not None and executing_eagerly()
        return transaction(counter) if is_eager else contextlib.nullcontext()

    def _save_next(
        self, file_prefix: str, history: History, number: Any, options: Any, session: Any
    ) -> str:
        counter = self.save_counter
        if counter._eager is None:
            session = session_or_default(session)
            try:
                session.run(counter)
            except errors.FailedPreconditionError:
                session.run(counter.initializer)

        count = number_in(counter, session) + 1
        prefix = f"{file_prefix}-{count if number is None else number_in(number, session)}"

        def write() -> None:
            counter.load(count, session)
            try:
                self.write(prefix, options, session=session)
            except BaseException:
                counter.load(count - 1, session)
                raise

        history.save(prefix, write)
        return prefix

    def save(self, file_prefix: PathLike, options: Any = None, *, session: Any = None) -> str:
        """Save under the prefix and the next number, make that the folder's latest, and give it."""
        prefix = os.fsdecode(file_prefix)
        folder = os.path.dirname(prefix)
        with self._counter_held(folder), turn_in(folder):
            return self._save_next(prefix, History(), None, options, session)

    def read(self, save_path: PathLike | None, options: Any = None) -> RestoreStatus:
        """Restore what `write` saved. All of the matched variables change, or none does.

        A file without an object graph, such as one from `save`, `rawops convert` or a `Saver`, is
        matched by the variables' paths or else their names, and at least one must match.
        In a graph, the status's `run_restore_ops` does the work.
        """
        refuse(options=options)
        refuse_in_function("restore")

        restoration = None if save_path is None else Restoration(files.Reader(save_path))
        if restoration and files.OBJECT_GRAPH in restoration.reader:
            roots = [self, vars(self).get("root", self)]
            restoration.match([Visit(0, root, None, ()) for root in roots])
        elif restoration:
            restoration.assign(_matches_by_name(self._graph(), restoration.reader))
        return RestoreStatus(restoration, self._graph, vars(self).get("save_counter"))

    def restore(self, save_path: PathLike | None, options: Any = None) -> RestoreStatus:
        """As `read`, for what `save` saved: the save counter is restored too."""
        _ = self.save_counter
        return self.read(save_path, options)

    def sync(self) -> None:
        """Does nothing: a save is on the disk when it returns."""


class CheckpointManager:
    """Numbers a `Checkpoint`'s saves in a folder, and deletes the old ones.

    Args:
        checkpoint: What to save.
        directory: The folder. The manager takes over the checkpoints that it lists.
        max_to_keep: How many of the latest to keep, or None for all.
        keep_checkpoint_every_n_hours: Spares an old checkpoint this often, for good.
        checkpoint_name: The start of the files' names.
        step_counter: A variable that `checkpoint_interval` watches.
        checkpoint_interval: `save` does nothing until this many steps have passed.
        init_fn: What `restore_or_initialize` calls when there is no checkpoint.
        last_checkpoint_step: The step that the first interval counts from.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: PathLike,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Variable | None = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], Any] | None = None,
        last_checkpoint_step: int | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"max_to_keep must be positive or None, but it is {max_to_keep}")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("checkpoint_interval needs a step_counter")

        self.checkpoint = checkpoint
        self.directory = os.fsdecode(directory)
        self.checkpoint_interval = checkpoint_interval
        self.latest_checkpoint: str | None = None

        self._prefix = os.path.join(self.directory, checkpoint_name)
        self._step_counter = step_counter
        self._last_step = last_checkpoint_step
        self._init_fn = init_fn
        self._history = History(max_to_keep, keep_checkpoint_every_n_hours, managed=True)
        self._take_over()

    def _take_over(self) -> None:
        state = read_state(self.directory)
        if state is None:
            return
        self.latest_checkpoint = state.model_checkpoint_path

        # One that has no time, or lies elsewhere, was not a manager's here, and is left alone.
        folder = os.path.realpath(os.path.dirname(self._prefix))
        times = zip(
            state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps, strict=False
        )
        for prefix, saved in times:
            if is_bundle(prefix) and os.path.realpath(os.path.dirname(prefix)) == folder:
                self._history.times[prefix] = min(saved, time.time())
        self._history.last_spared = min(state.last_preserved_timestamp or time.time(), time.time())

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes of the checkpoints that are kept, the oldest first."""
        return list(self._history.times)

    def save(
        self, checkpoint_number: Any = None, check_interval: bool = True, options: Any = None
    ) -> str | None:
        """Save under a number, by default the next, and give the prefix or, if too soon, None."""
        folder = os.path.dirname(self._prefix)
        with self.checkpoint._counter_held(folder), turn_in(folder):
            step, last = None, self._last_step
            if self.checkpoint_interval is not None:
                step = number_in(self._step_counter)
                wait = max(self.checkpoint_interval, 1) if check_interval else 1
                if last is not None and last <= step < last + wait:
                    return None

            prefix = self.checkpoint._save_next(
                self._prefix, self._history, checkpoint_number, options, None
            )
            self.latest_checkpoint, self._last_step = prefix, step
            return prefix

    def restore_or_initialize(self) -> str | None:
        """Restore the latest checkpoint and give its prefix, or else call `init_fn`."""
        if self.latest_checkpoint is None:
            if self._init_fn is not None:
                self._init_fn()
            return None

        self.checkpoint.restore(self.latest_checkpoint).run_restore_ops()
        if self.checkpoint_interval is not None:
            self._last_step = number_in(self._step_counter)
        return self.latest_checkpoint

    def sync(self) -> None:
        """Does nothing: a save is on the disk when it returns."""
