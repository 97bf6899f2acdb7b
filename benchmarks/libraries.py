"""The libraries that are timed, and how each takes an array."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

TITLES = {
    "rawops": "rawops",
    "tensorflow": "TensorFlow",
    "numpy": "NumPy",
    "torch": "PyTorch",
    "jax": "JAX",
    "litert": "LiteRT",
}


@dataclass(frozen=True)
class Library:
    """The modules that a row's code sees, and the library's ways with data."""

    name: str
    modules: dict[str, Any]
    tensor: Callable[[Any], Any]
    variable: Callable[[Any], Any]
    wait: Callable[[Any], Any] = lambda result: result


def load(name: str) -> Library:
    """Import one library. A process loads only one, so that their threads do not compete."""
    if name == "numpy":
        return Library(name, {}, np.array, np.array)
    if name == "torch":
        torch = import_module("torch")
        torch.set_grad_enabled(False)
        return Library(name, {"torch": torch}, torch.tensor, torch.tensor)
    if name == "jax":
        jax = import_module("jax")
        return Library(name, {"jax": jax}, jax.numpy.array, jax.numpy.array, jax.block_until_ready)
    if name == "litert":  # By default it would take one thread, where the others take all.
        litert = import_module("ai_edge_litert.interpreter")
        modules = {"litert": litert, "threads": len(os.sched_getaffinity(0))}
        return Library(name, modules, np.array, np.array)

    tf = import_module("highlevel.compat.v2" if name == "rawops" else "tensorflow")
    return Library(name, {"tf": tf}, tf.constant, tf.Variable)
