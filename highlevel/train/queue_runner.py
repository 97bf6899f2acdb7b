"""TensorFlow 1's `train.queue_runner` namespace."""

from ._queue_runner import QueueRunner, add_queue_runner, start_queue_runners

__all__ = ["QueueRunner", "add_queue_runner", "start_queue_runners"]
