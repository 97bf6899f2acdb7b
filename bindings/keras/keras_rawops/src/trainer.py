"""`fit`, `evaluate` and `predict`: the loops over batches, and the callbacks in them.

Keras's `BaseTrainer` documents the arguments.
"""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from keras.src import tree
from keras.src.backend import config
from keras.src.callbacks import CallbackList
from keras.src.trainers.data_adapters.array_slicing import train_validation_split
from keras.src.trainers.data_adapters.data_adapter_utils import unpack_x_y_sample_weight
from keras.src.utils.python_utils import pythonify_logs
from keras.src.utils.traceback_utils import filter_traceback

import highlevel as hl

from .adjustments import adjust_keras
from .batches import epoch_iterator, with_class_weights
from .steps import Step, Steps
from .tensors import convert_to_numpy

# Of the modules that Keras imports from a backend, this one comes after all that is adjusted.
adjust_keras()

# Takes up to `steps_per_execution` batches.
_Execution = Callable[[Iterable[Any]], Any]


def _joined(join: Callable[[Any], Any], outputs: list[Any]) -> Any:
    return tree.map_structure(lambda *parts: None if parts[0] is None else join(parts), *outputs)


def _concatenated(parts: Any) -> Any:
    if len(parts) == 1:
        return parts[0]
    return hl.stack(parts) if parts[0].shape.rank == 0 else hl.concat(parts, 0)


def _as_one_array(parts: Any) -> np.ndarray[Any, Any]:
    return convert_to_numpy(_concatenated(parts))


class Trainer(Steps):
    """The base of every model."""

    def __init__(self) -> None:
        super().__init__()
        self.train_function: _Execution | None = None
        self.test_function: _Execution | None = None
        self.predict_function: _Execution | None = None

    # The functions that run between two calls of the callbacks.

    def _execution(self, step: Step, combine: Callable[[list[Any]], Any]) -> _Execution:
        run, count = self._runner(step), self.steps_per_execution
        return lambda batches: combine([run(batch) for batch in itertools.islice(batches, count)])

    def make_train_function(self, force: bool = False) -> Any:
        """Make `train_function`, which takes batches and gives the last one's logs."""
        if self.train_function is None or force:
            self.train_function = self._execution(self.train_step, list.pop)
        return self.train_function

    def make_test_function(self, force: bool = False) -> Any:
        """Make `test_function`, which takes batches and gives the last one's logs."""
        if self.test_function is None or force:
            self.test_function = self._execution(self.test_step, list.pop)
        return self.test_function

    def make_predict_function(self, force: bool = False) -> Any:
        """Make `predict_function`, which takes batches and gives the outputs of all."""
        if self.predict_function is None or force:
            self.predict_function = self._execution(
                self.predict_step, lambda outputs: _joined(_concatenated, outputs)
            )
        return self.predict_function

    def _default_signature(self) -> Any:
        from .export import default_signature  # It imports Keras's models, which import this.

        return default_signature(self)

    # What the three loops share.

    def _batches(self, x: Any, steps: int | None, **options: Any) -> Any:
        return epoch_iterator(
            x, steps_per_epoch=steps, steps_per_execution=self.steps_per_execution, **options
        )

    def _callbacks(self, callbacks: Any, batches: Any, verbose: Any, **options: Any) -> Any:
        if isinstance(callbacks, CallbackList):
            return callbacks
        options = {"epochs": 1, "steps": batches.num_batches, "verbose": verbose} | options
        return CallbackList(callbacks, add_progbar=verbose != 0, model=self, **options)

    def _last_logs(self, batches: Any, callbacks: Any, kind: str, stop: str) -> dict[str, Any]:
        """Train or test for an epoch, or until a callback sets the attribute `stop`."""
        begin, end = (getattr(callbacks, f"on_{kind}_batch_{when}") for when in ("begin", "end"))
        logs: Any = {}

        for first, last, group in batches:
            begin(first)
            logs = getattr(self, f"{kind}_function")(iter(group))
            end(last, logs)
            if getattr(self, stop):
                break
        return dict(self._get_metrics_result_or_logs(logs) or {})

    def _reported(self, logs: Any, return_dict: bool) -> Any:
        logs = pythonify_logs(logs)
        return logs if return_dict else self._flatten_metrics_in_order(logs)

    # The loops.

    @filter_traceback
    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Any = "auto",
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: Any = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        validation_freq: Any = 1,
    ) -> Any:
        """Train for some epochs, and give the history."""
        self._assert_compile_called("fit")
        if epochs > (most := config.max_epochs() or epochs):
            warnings.warn(f"Limiting epochs to {most}", stacklevel=2)
            epochs = most

        if validation_split and validation_data is None:
            parts = train_validation_split((x, y, sample_weight), validation_split)
            (x, y, sample_weight), validation_data = parts
        data = {"y": y, "sample_weight": sample_weight, "class_weight": class_weight}
        batches = self._batches(x, steps_per_epoch, batch_size=batch_size, shuffle=shuffle, **data)

        callbacks = self._callbacks(callbacks, batches, verbose, epochs=epochs, add_history=True)
        validations = self._validations(
            validation_data, validation_steps, validation_batch_size or batch_size, callbacks
        )

        self.stop_training, logs = False, None
        self.make_train_function()
        callbacks.on_train_begin()

        for epoch in range(self._initial_epoch or initial_epoch, epochs):
            self.reset_metrics()
            callbacks.on_epoch_begin(epoch)
            logs = self._last_logs(batches, callbacks, "train", "stop_training")
            if validation_data is not None and self._should_eval(epoch, validation_freq):
                logs |= next(validations)

            callbacks.on_epoch_end(epoch, logs)
            if self.stop_training:
                break

        if self.optimizer is not None and epochs > 0:
            self.optimizer.finalize_variable_values(self.trainable_weights)
        callbacks.on_train_end(logs=logs)
        return self.history

    def _validations(
        self, data: Any, steps: int | None, batch_size: int | None, callbacks: Any
    ) -> Iterator[dict[str, Any]]:
        """The logs of one validation after another. It calls `evaluate`, which may be a user's."""
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        options = {"y": y, "sample_weight": sample_weight, "batch_size": batch_size}
        batches = self._batches(x, steps, **options)

        while True:
            logs = self.evaluate(
                x=x, steps=steps, callbacks=callbacks, return_dict=True, _batches=batches, **options
            )
            yield {f"val_{name}": value for name, value in logs.items()}

    @filter_traceback
    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: Any = None,
        return_dict: bool = False,
        **kwargs: Any,
    ) -> Any:
        """The loss and the metrics over some data."""
        self._assert_compile_called("evaluate")
        batches = kwargs.pop("_batches", None)
        if kwargs:
            raise ValueError(f"Arguments not recognized: {kwargs}")

        if batches is None:
            batches = self._batches(
                x, steps, y=y, sample_weight=sample_weight, batch_size=batch_size
            )
        else:
            batches.reset()
        callbacks = self._callbacks(callbacks, batches, verbose)

        self.stop_evaluating = False
        self.make_test_function()
        callbacks.on_test_begin()
        self.reset_metrics()

        logs = pythonify_logs(self._last_logs(batches, callbacks, "test", "stop_evaluating"))
        callbacks.on_test_end(logs)
        return self._reported(logs, return_dict)

    @filter_traceback
    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Any = None,
    ) -> Any:
        """The outputs for some data, as arrays."""
        batches = self._batches(x, steps, batch_size=batch_size)
        callbacks = self._callbacks(callbacks, batches, verbose)

        self.stop_predicting, outputs = False, []
        self.make_predict_function()
        assert self.predict_function
        callbacks.on_predict_begin()

        for first, last, group in batches:
            callbacks.on_predict_batch_begin(first)
            outputs.append(self.predict_function(group))
            callbacks.on_predict_batch_end(last, {"outputs": outputs[-1]})
            if self.stop_predicting:
                break

        callbacks.on_predict_end()
        if not outputs:
            raise ValueError("`predict` was given no samples")
        return _joined(_as_one_array, outputs)

    # One batch.

    def train_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        class_weight: Any = None,
        return_dict: bool = False,
    ) -> Any:
        """Take one step, and give the batch's loss and metrics."""
        self._assert_compile_called("train_on_batch")
        batch = x, y, sample_weight
        if class_weight is not None:
            batch = with_class_weights(batch, class_weight)

        self.reset_metrics()
        return self._reported(self.make_train_function()(iter([batch])), return_dict)

    def test_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, return_dict: bool = False
    ) -> Any:
        """The loss and the metrics of one batch."""
        self._assert_compile_called("test_on_batch")
        self.reset_metrics()
        return self._reported(self.make_test_function()(iter([(x, y, sample_weight)])), return_dict)

    def predict_on_batch(self, x: Any) -> Any:
        """The outputs for one batch, as arrays."""
        return _joined(_as_one_array, [self.make_predict_function()([(x,)])])
