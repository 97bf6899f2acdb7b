"""What a model does with one batch, and how that becomes one traced function."""

from __future__ import annotations

import functools
import types
import warnings
from collections.abc import Callable
from typing import Any

import optree
from keras.src import metrics, tree
from keras.src.trainers.data_adapters.data_adapter_utils import unpack_x_y_sample_weight
from keras.src.trainers.trainer import BaseTrainer

import highlevel as hl

from .tensors import convert_to_tensor, shape

Step = Callable[[Any], Any]


def _runner(step: Step, run_eagerly: bool, jit_compile: bool) -> Step:
    """`step` as a traced function. It takes flat tensors, as such calls are the quickest."""

    @functools.cache
    def flat_step(structure: Any) -> Callable[..., Any]:
        def run(*tensors: hl.Tensor) -> Any:
            return step(structure.unflatten(tensors))

        if run_eagerly:
            return run
        run.__name__ = getattr(step, "__name__", "step")
        options = {"autograph": False, "jit_compile": jit_compile, "reduce_retracing": True}
        return hl.function(run, **options)  # type: ignore[no-any-return, arg-type]

    def run_batch(batch: Any) -> Any:
        leaves, structure = optree.tree_flatten(batch, namespace="keras")
        return flat_step(structure)(*map(convert_to_tensor, leaves))

    return run_batch


class Steps(BaseTrainer):
    """The steps that a model may override, in the style of TensorFlow's backend."""

    def _runner(self, step: Step) -> Step:
        return _runner(step, self.run_eagerly, bool(self.jit_compile))

    def _resolve_auto_jit_compile(self) -> bool:
        return False  # It needs a C compiler, so it waits to be asked for.

    def _forward(self, x: Any, training: bool) -> Any:
        return self(x, training=training) if self._call_has_training_arg else self(x)

    def _tracked_loss(self, x: Any, y: Any, y_pred: Any, sample_weight: Any, training: bool) -> Any:
        loss = self._compute_loss(x, y, y_pred, sample_weight, training=training)
        first = next(leaf for leaf in tree.flatten(x) if leaf is not None)
        self._loss_tracker.update_state(loss, sample_weight=shape(first)[0])
        return loss

    def train_step(self, data: Any) -> Any:
        """Train on a batch, and give the metrics so far."""
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        with hl.GradientTape() as tape:
            y_pred = self._forward(x, training=True)
            loss = self._tracked_loss(x, y, y_pred, sample_weight, training=True)
            if self.optimizer is not None:
                loss = self.optimizer.scale_loss(loss)

        if weights := self.trainable_weights:
            self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        else:
            warnings.warn("The model does not have any trainable weights.", stacklevel=2)
        return self.compute_metrics(x, y, y_pred, sample_weight=sample_weight)

    def test_step(self, data: Any) -> Any:
        """Evaluate a batch, and give the metrics so far."""
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        y_pred = self._forward(x, training=False)
        self._tracked_loss(x, y, y_pred, sample_weight, training=False)
        return self.compute_metrics(x, y, y_pred, sample_weight=sample_weight)

    def predict_step(self, data: Any) -> Any:
        """The outputs for a batch."""
        return self._forward(unpack_x_y_sample_weight(data)[0], training=False)

    # Steps that were written for Keras 2 use these two.

    def compiled_loss(
        self, y: Any, y_pred: Any, sample_weight: Any = None, regularization_losses: Any = None
    ) -> Any:
        """`compute_loss`, which adds the layers' own losses whether or not they are given."""
        return self.compute_loss(x=None, y=y, y_pred=y_pred, sample_weight=sample_weight)

    @property
    def compiled_metrics(self) -> Any:
        """An object whose `update_state` updates every metric."""

        def update_state(y: Any, y_pred: Any, sample_weight: Any = None) -> None:
            for metric in self.metrics:
                values = (y_pred,) if isinstance(metric, metrics.Mean) else (y, y_pred)
                metric.update_state(*values, sample_weight=sample_weight)

        return types.SimpleNamespace(update_state=update_state)
