"""Sessions that restore or initialize their variables, run queues, and call hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import highlevel
from highlevel import GraphKeys
from highlevel._unsupported import refuse
from highlevel.train import Saver, get_checkpoint_state
from highlevel.train._coordinator import Coordinator
from highlevel.train._queue_runner import start_queue_runners
from rawops import errors

from ._hooks import (
    CheckpointSaverHook,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    StepCounterHook,
    SummarySaverHook,
)
from ._variables import (
    local_variables_initializer,
    report_uninitialized_variables,
    tables_initializer,
)

_Hooks = Iterable[SessionRunHook] | None
_ENDS_OF_INPUT = (errors.OutOfRangeError, StopIteration)
_DEFAULT: Any = object()


def _merged_summaries() -> Any:
    if not highlevel.get_collection(GraphKeys.SUMMARIES):
        return None
    from ._summaries import merge_all

    return merge_all()


_USUAL_PARTS: dict[str, tuple[str, Callable[[], Any]]] = {
    "init_op": (GraphKeys.INIT_OP, highlevel.global_variables_initializer),
    "ready_op": (GraphKeys.READY_OP, report_uninitialized_variables),
    "ready_for_local_init_op": (
        GraphKeys.READY_FOR_LOCAL_INIT_OP,
        lambda: report_uninitialized_variables(highlevel.global_variables()),
    ),
    "local_init_op": (GraphKeys.LOCAL_INIT_OP, lambda: Scaffold.default_local_init_op()),
    "summary_op": (GraphKeys.SUMMARY_OP, _merged_summaries),
    "saver": (GraphKeys.SAVERS, lambda: Saver(allow_empty=True)),
}


class Scaffold:
    """The ops and the saver that a training session needs. `finalize` makes those not given.

    `init_fn(scaffold, session)` is called after `init_op`, which a restore replaces.
    """

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Scaffold, Any], Any] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: Scaffold | None = None,
        local_init_feed_dict: Any = None,
    ) -> None:
        def part(name: str, given: Any) -> Any:
            return getattr(copy_from_scaffold, name, None) if given is None else given

        self.init_op = part("init_op", init_op)
        self.init_feed_dict = part("init_feed_dict", init_feed_dict)
        self._init_fn = part("_init_fn", init_fn)
        self.ready_op = part("ready_op", ready_op)
        self.ready_for_local_init_op = part("ready_for_local_init_op", ready_for_local_init_op)
        self.local_init_op = part("local_init_op", local_init_op)
        self.local_init_feed_dict = part("local_init_feed_dict", local_init_feed_dict)
        self.summary_op = part("summary_op", summary_op)
        self.saver = part("saver", saver)

    def finalize(self) -> Scaffold:
        """Fill in what is missing, from the graph's collections or anew, and finalize the graph."""
        for name, (key, make) in _USUAL_PARTS.items():
            if getattr(self, name) is None:
                setattr(self, name, self.get_or_default(name, key, make))

        self.saver.build()
        highlevel.get_default_graph().finalize()
        return self

    @staticmethod
    def get_or_default(arg_name: str, collection_key: str, default_constructor: Any) -> Any:
        """The only item of a collection, which is made and added if there is none."""
        found = highlevel.get_collection(collection_key)
        if len(found) > 1:
            raise RuntimeError(f"the collection {collection_key} has several: pass {arg_name}")
        if found:
            return found[0]

        made = default_constructor()
        if made is not None:
            highlevel.add_to_collection(collection_key, made)
        return made

    @staticmethod
    def default_local_init_op() -> Any:
        """An op that initializes the local variables and the tables."""
        return highlevel.group(local_variables_initializer(), tables_initializer())


class ChiefSessionCreator:
    """Makes a session whose variables come from a checkpoint, or else from their initializers."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        if checkpoint_dir and checkpoint_filename_with_path:
            raise ValueError("give either checkpoint_dir or checkpoint_filename_with_path")

        self._scaffold = scaffold or Scaffold()
        self._master, self._config = master, config
        self._folder, self._checkpoint = checkpoint_dir, checkpoint_filename_with_path

    def create_session(self) -> Any:
        """Finalize the graph, and give a session that is ready to run it."""
        scaffold = self._scaffold.finalize()
        session = highlevel.Session(self._master, config=self._config)
        state = get_checkpoint_state(self._folder) if self._folder else None

        if self._checkpoint or state:
            scaffold.saver.restore(
                session, state.model_checkpoint_path if state else self._checkpoint
            )
            scaffold.saver.recover_last_checkpoints(
                state.all_model_checkpoint_paths if state else ()
            )
        else:
            session.run(scaffold.init_op, scaffold.init_feed_dict)
            if scaffold._init_fn:
                scaffold._init_fn(scaffold, session)

        _check_ready(session, scaffold.ready_for_local_init_op)
        session.run(scaffold.local_init_op, scaffold.local_init_feed_dict)
        _check_ready(session, scaffold.ready_op)
        return session


def _check_ready(session: Any, report: Any) -> None:
    names = session.run(report)
    if names is not None and len(names):
        raise RuntimeError(f"these variables are not initialized: {b', '.join(names).decode()}")


class MonitoredSession:
    """A session that calls hooks around each run, and has the graph's queue runners going.

    As a context, it takes `OutOfRangeError` for the normal end of the training.
    """

    def __init__(
        self, session_creator: Any = None, hooks: _Hooks = None, stop_grace_period_secs: float = 120
    ) -> None:
        self.graph = highlevel.get_default_graph()
        self._was_finalized = self.graph.finalized
        self._hooks = list(hooks or ())
        self._grace = stop_grace_period_secs
        self._is_stopped = False

        for hook in self._hooks:
            hook.begin()
        self._session = (session_creator or ChiefSessionCreator()).create_session()
        self._coordinator = Coordinator()

        start_queue_runners(self._session, self._coordinator)
        try:
            for hook in self._hooks:
                hook.after_create_session(self._session, self._coordinator)
        except BaseException:
            self._close(calls_hooks=False)
            raise

    def should_stop(self) -> bool:
        """Whether a hook or a thread has asked to stop. What a thread raised is raised here."""
        if self._session is None:
            return True
        self._coordinator.raise_requested_exception()
        return self._is_stopped or self._coordinator.should_stop()

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """As `Session.run`, with the fetches and feeds that the hooks add."""
        if self._session is None or self._is_stopped:
            raise RuntimeError("the session has stopped: check `should_stop` before each run")

        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._session)
        requests = [hook.before_run(context) or SessionRunArgs(None) for hook in self._hooks]
        wanted = {i: x.fetches for i, x in enumerate(requests) if x.fetches is not None}

        feeds = dict(feed_dict or {})
        for request in requests:
            refuse(options=request.options)
            if not feeds.keys().isdisjoint(request.feed_dict or ()):
                raise RuntimeError("a hook feeds a tensor that is fed already")
            feeds.update(request.feed_dict or {})

        try:
            result, extras = self._session.run((fetches, wanted), feeds, options, run_metadata)
        except Exception:
            self._coordinator.raise_requested_exception()  # A thread's failure is the cause.
            raise

        for i, hook in enumerate(self._hooks):
            hook.after_run(context, SessionRunValues(extras.get(i), None, None))
        self._is_stopped |= context.stop_requested
        return result

    def close(self) -> None:
        """End the hooks, stop the threads, and close the session."""
        self._close(calls_hooks=True)

    def _close(self, calls_hooks: bool) -> None:
        session, self._session = self._session, None
        if session is None:
            raise RuntimeError("the session is closed already")

        try:
            for hook in self._hooks if calls_hooks else ():
                hook.end(session)
        finally:
            try:
                self._coordinator.request_stop()
                self._coordinator.join(None, self._grace, ignore_live_threads=True)
            finally:
                session.close()
                self.graph._finalized = self._was_finalized

    def __enter__(self) -> MonitoredSession:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        is_normal = error is None or isinstance(error, _ENDS_OF_INPUT)
        self._close(calls_hooks=is_normal)
        return is_normal


class SingularMonitoredSession(MonitoredSession):
    """A monitored session that takes the arguments of a `ChiefSessionCreator`."""

    def __init__(
        self,
        hooks: _Hooks = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        places = checkpoint_dir, checkpoint_filename_with_path
        creator = ChiefSessionCreator(scaffold, master, config, *places)
        super().__init__(creator, hooks, stop_grace_period_secs)

    def raw_session(self) -> Any:
        """The plain session, whose runs call no hook."""
        return self._session


def _interval(steps: Any, seconds: Any, default: tuple[Any, Any]) -> tuple[Any, Any] | None:
    """Steps and seconds, or None for never."""
    if steps is _DEFAULT and seconds is _DEFAULT:
        return default
    steps, seconds = (None if x is _DEFAULT else x or None for x in (steps, seconds))
    return (steps, seconds) if steps or seconds else None


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: Any = None,
    scaffold: Scaffold | None = None,
    hooks: _Hooks = None,
    chief_only_hooks: _Hooks = None,
    save_checkpoint_secs: float | None = _DEFAULT,
    save_summaries_steps: int | None = _DEFAULT,
    save_summaries_secs: float | None = _DEFAULT,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: int | None = _DEFAULT,
    summary_dir: Any = None,
    save_graph_def: bool = True,
) -> MonitoredSession:
    """A monitored session that resumes from `checkpoint_dir`, and saves there.

    By default it saves every 600 seconds, and writes summaries every 100 steps.
    """
    if not is_chief:
        raise NotImplementedError("is_chief=False is not supported: there is only this machine")

    scaffold, logdir = scaffold or Scaffold(), summary_dir or checkpoint_dir
    summaries = _interval(save_summaries_steps, save_summaries_secs, (100, None))
    saves = _interval(save_checkpoint_steps, save_checkpoint_secs, (None, 600))

    every = list(chief_only_hooks or ())
    if logdir and log_step_count_steps:
        every.append(StepCounterHook(log_step_count_steps, output_dir=logdir))
    if logdir and summaries:
        every.append(SummarySaverHook(*summaries, output_dir=logdir, scaffold=scaffold))
    if checkpoint_dir and saves:
        options = {"scaffold": scaffold, "save_graph_def": save_graph_def}
        every.append(CheckpointSaverHook(checkpoint_dir, saves[1], saves[0], **options))  # type: ignore[arg-type]

    creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(creator, [*every, *(hooks or ())], stop_grace_period_secs)


def summary_iterator(path: Any) -> Any:
    """The `Event`s in an event file."""
    from highlevel._summaries.events import read_events

    return read_events(path)
