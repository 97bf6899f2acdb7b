"""Hooks, which a monitored session calls around each run."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

import highlevel
from highlevel import GraphKeys
from highlevel._system import gfile
from highlevel._system.log import get_logger

from ._training import get_global_step


class SessionRunArgs(NamedTuple):
    """What a hook adds to a run."""

    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    """What a run gave for a hook's fetches."""

    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    """A run as a hook sees it: the caller's `original_args`, and the plain `session`."""

    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self.original_args, self.session = original_args, session
        self.stop_requested = False

    def request_stop(self) -> None:
        """Have `should_stop` be true after this run."""
        self.stop_requested = True


class SessionRunHook:
    """The base of hooks. Its methods do nothing."""

    def begin(self) -> None:
        """Called before the graph is finalized, so it may add nodes."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Called once the variables have their values."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Called before each run, to which it may add fetches and feeds."""

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Called after each run that succeeds."""

    def end(self, session: Any) -> None:
        """Called before the session closes, unless an error other than the end of input ends it."""


class SecondOrStepTimer:
    """Says when something is due: every so many seconds, or every so many steps."""

    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError("give either a number of seconds or a number of steps")
        self._seconds, self._steps = every_secs, every_steps
        self.reset()

    def reset(self) -> None:
        """Forget the last time."""
        self._last: tuple[float, int] | None = None

    def should_trigger_for_step(self, step: int) -> bool:
        """Whether it is due. The first step is, and no step is twice."""
        if self._last is None or self._last[1] == step:
            return self._last is None
        if self._steps is not None:
            return bool(step >= self._last[1] + self._steps)
        return time.monotonic() >= self._last[0] + (self._seconds or 0)

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Note that it was done. Gives the seconds and the steps since the last time, or Nones."""
        last, now = self._last, time.monotonic()
        self._last = now, step
        return (None, None) if last is None else (now - last[0], step - last[1])

    def last_triggered_step(self) -> int | None:
        """The step at which it was last done."""
        return None if self._last is None else self._last[1]


class _StepHook(SessionRunHook):
    """Fetching a variable gives its value at the end of the run, so the step is never stale."""

    _global_step: Any

    def begin(self) -> None:
        """Find the global step."""
        self._global_step = get_global_step()
        if self._global_step is None:
            raise RuntimeError(f"a {type(self).__name__} needs a global step: make one first")

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Ask for the global step."""
        return SessionRunArgs(self._global_step)


def _writer_for(folder: Any) -> Any:
    """A folder's shared writer. Training goes on without one if TensorBoard is not installed."""
    try:
        from ._summaries import FileWriterCache
    except ImportError as error:
        get_logger().warning("no event file is written in %s, since %s", folder, error)
        return None
    return FileWriterCache.get(folder)


class StopAtStepHook(_StepHook):
    """Stops after `num_steps` more steps, or once the global step reaches `last_step`."""

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("give either num_steps or last_step")
        self._num_steps, self._last_step = num_steps, last_step

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Work out the last step."""
        if self._last_step is None:
            self._last_step = session.run(self._global_step) + self._num_steps

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Stop at the last step."""
        if run_values.results >= self._last_step:
            run_context.request_stop()


class CheckpointSaverListener:
    """The base of what a `CheckpointSaverHook` tells of its saves. Its methods do nothing."""

    def begin(self) -> None:
        """Called before the graph is finalized."""

    def before_save(self, session: Any, global_step_value: int) -> None:
        """Called before each save."""

    def after_save(self, session: Any, global_step_value: int) -> bool | None:
        """Called after each save. A true result stops the training."""

    def end(self, session: Any, global_step_value: int) -> None:
        """Called after the last save."""


class CheckpointSaverHook(_StepHook):
    """Saves a checkpoint at the start, at the end, and every so many seconds or steps."""

    def __init__(
        self,
        checkpoint_dir: Any,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Iterable[CheckpointSaverListener] | None = None,
        save_graph_def: bool = True,
    ) -> None:
        if saver is not None and scaffold is not None:
            raise ValueError("give either saver or scaffold, not both")

        self._folder, self._prefix = (
            checkpoint_dir,
            os.path.join(checkpoint_dir, checkpoint_basename),
        )
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._saver, self._scaffold = saver, scaffold
        self._listeners = list(listeners or ())
        self._saves_graph = save_graph_def

    def begin(self) -> None:
        """Find the global step, and tell the listeners."""
        super().begin()
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Save the graph and the first checkpoint."""
        if self._saver is None:
            savers = session.graph.get_collection(GraphKeys.SAVERS)
            if self._scaffold is None and len(savers) != 1:
                raise RuntimeError(f"the graph has {len(savers)} savers, so the hook needs `saver`")
            self._saver = self._scaffold.saver if self._scaffold else savers[0]

        gfile.makedirs(self._folder)
        if self._saves_graph:
            try:
                highlevel.io.write_graph(session.graph, self._folder, "graph.pbtxt")
            except ImportError as error:
                get_logger().warning("graph.pbtxt is not written, since %s", error)
        self._save(session, session.run(self._global_step))

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Save if that is due."""
        step = run_values.results
        if self._timer.should_trigger_for_step(step) and self._save(run_context.session, step):
            run_context.request_stop()

    def end(self, session: Any) -> None:
        """Save the last checkpoint."""
        step = session.run(self._global_step)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)

    def _save(self, session: Any, step: int) -> bool:
        self._timer.update_last_triggered_step(step)
        for listener in self._listeners:
            listener.before_save(session, step)

        get_logger().info("Saving checkpoints for %d into %s.", step, self._prefix)
        self._saver.save(session, self._prefix, step, write_meta_graph=self._saves_graph)
        return any([listener.after_save(session, step) for listener in self._listeners])


class StepCounterHook(_StepHook):
    """Logs the steps per second, and writes them as a summary if it has a folder or a writer."""

    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
    ) -> None:
        self._timer = SecondOrStepTimer(every_n_secs, every_n_steps)
        self._folder, self._writer = output_dir, summary_writer

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Find the writer."""
        self._writer = self._writer or (self._folder and _writer_for(self._folder))

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Report if that is due."""
        step = run_values.results
        if not self._timer.should_trigger_for_step(step):
            return

        seconds, steps = self._timer.update_last_triggered_step(step)
        if not seconds:
            return
        tag, rate = f"{self._global_step.op.name}/sec", steps / seconds
        get_logger().info("%s: %g", tag, rate)
        if self._writer:
            from .summary import Summary

            self._writer.add_summary(Summary(value=[{"tag": tag, "simple_value": rate}]), step)


class SummarySaverHook(_StepHook):
    """Fetches summary ops, or the scaffold's, and writes them every so many seconds or steps."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("give either scaffold or summary_op")

        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._folder, self._writer = output_dir, summary_writer
        self._scaffold, self._summary_op = scaffold, summary_op
        self._next_step: int | None = None

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Find the ops and the writer."""
        ops = self._summary_op if self._scaffold is None else self._scaffold.summary_op
        self._ops = [] if ops is None else highlevel.nest.flatten(ops)
        self._writer = self._writer or (self._folder and _writer_for(self._folder))

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Ask for the global step, and for the summaries if they are due."""
        is_due = self._next_step is None or self._timer.should_trigger_for_step(self._next_step)
        return SessionRunArgs([self._global_step, self._ops] if is_due else [self._global_step])

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Write them."""
        step, *fetched = run_values.results
        if self._writer and self._next_step is None:
            from .summary import SessionLog

            self._writer.add_session_log(SessionLog(status=SessionLog.START), step)

        self._next_step = step + 1
        if fetched:
            self._timer.update_last_triggered_step(step)
            for summary in fetched[0] if self._writer else ():
                self._writer.add_summary(summary, step)


class LoggingTensorHook(SessionRunHook):
    """Logs tensors, a list or a dict of them, every so many runs or seconds, or at the end."""

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], str] | None = None,
    ) -> None:
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, but it is {every_n_iter}")

        only_at_end = at_end and every_n_iter is None and every_n_secs is None
        self._timer = None if only_at_end else SecondOrStepTimer(every_n_secs, every_n_iter)
        is_named = isinstance(tensors, Mapping)
        self._tensors = dict(sorted(tensors.items())) if is_named else {x: x for x in tensors}
        self._at_end, self._formatter = at_end, formatter
        self._runs = 0

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Ask for the tensors if they are due."""
        is_due = self._timer and self._timer.should_trigger_for_step(self._runs)
        return SessionRunArgs(list(self._tensors.values())) if is_due else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Log them."""
        if self._timer and run_values.results is not None:
            self._log(run_values.results, self._timer.update_last_triggered_step(self._runs)[0])
        self._runs += 1

    def end(self, session: Any) -> None:
        """Log them once more, if that was asked for."""
        if self._at_end:
            self._log(session.run(list(self._tensors.values())), None)

    def _log(self, results: list[Any], seconds: float | None) -> None:
        values = dict(zip(self._tensors, results, strict=True))
        with np.printoptions(suppress=True):
            if self._formatter:
                text = self._formatter(values)
            else:
                text = ", ".join(f"{name} = {value!s}" for name, value in values.items())
                text += "" if seconds is None else f" ({seconds:.3f} sec)"
        get_logger().info("%s", text)


class NanLossDuringTrainingError(RuntimeError):
    """The loss became NaN."""


class NanTensorHook(SessionRunHook):
    """Fails, or only stops, when the loss becomes NaN."""

    def __init__(self, loss_tensor: Any, fail_on_nan_loss: bool = True) -> None:
        self._loss, self._fails = loss_tensor, fail_on_nan_loss

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Ask for the loss."""
        return SessionRunArgs(self._loss)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Check it."""
        if np.isnan(run_values.results).any():
            if self._fails:
                raise NanLossDuringTrainingError("the loss became NaN during training")
            get_logger().warning("the loss became NaN, so the training stops")
            run_context.request_stop()


class FinalOpsHook(SessionRunHook):
    """Runs some fetches at the end, and leaves their results in `final_ops_values`."""

    def __init__(self, final_ops: Any, final_ops_feed_dict: Any = None) -> None:
        self._fetches, self._feeds = final_ops, final_ops_feed_dict
        self.final_ops_values: Any = None

    def end(self, session: Any) -> None:
        """Run them."""
        if self._fetches is not None:
            self.final_ops_values = session.run(self._fetches, self._feeds)


class FeedFnHook(SessionRunHook):
    """Adds the dict that a function gives to the feeds of each run."""

    def __init__(self, feed_fn: Callable[[], Any]) -> None:
        self.feed_fn = feed_fn

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Call the function."""
        return SessionRunArgs(None, self.feed_fn())
