"""Making `import tensorflow` mean rawops, in one process."""

from __future__ import annotations

import functools
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from highlevel import _unsupported

from . import _keras

# The inner modules that old programs import, by the parts of `compat.v1` that have their names.
# A comma separates two parts, and an empty one is `compat.v1` itself.
_INNER = {
    "": "client.session eager.context framework.constant_op framework.ops framework.tensor_shape "
    "framework.tensor_spec framework.tensor_util ops.array_ops ops.check_ops ops.clip_ops "
    "ops.control_flow_ops ops.init_ops ops.random_ops ops.state_ops ops.tensor_array_ops "
    "ops.variable_scope ops.variables",
    "app": "platform.app",
    "dtypes": "framework.dtypes",
    "errors": "framework.errors framework.errors_impl",
    "flags": "platform.flags",
    "gfile": "platform.gfile",
    "graph_util": "framework.graph_util",
    "logging": "platform.tf_logging",
    "math,": "ops.math_ops",
    "nest": "util.nest",
    "nn": "ops.nn ops.nn_impl ops.nn_ops ops.embedding_ops",
}
_SOURCES = {f"python.{name}": parts for parts, names in _INNER.items() for name in names.split()}


def use_as_tensorflow(v1: bool = False) -> None:
    """From now on, have `import tensorflow` give `compat.v2` in this process.

    `import keras` then takes our backend, unless `KERAS_BACKEND` names JAX's or another.
    With `v1` it gives `compat.v1`, which acts as TensorFlow 1 did: in graph mode, among others.
    """
    finder = next((x for x in sys.meta_path if isinstance(x, _Finder)), None)
    if "tensorflow" in sys.modules and not (finder and finder.is_v1 == v1):
        raise RuntimeError("`tensorflow` has been imported already, and programs may be using it")

    if finder is None:
        sys.meta_path.insert(0, _Finder(v1))
        importlib.import_module("tensorflow")
        if v1:
            _find("compat.v1.disable_v2_behavior")()


def _find(path: str) -> Any:
    """What a dotted name stands for under `highlevel`."""
    first, *rest = filter(None, path.split("."))
    return functools.reduce(getattr, rest, importlib.import_module(f"highlevel.{first}"))


class _Finder:
    """Finds and loads the modules under `tensorflow`. The public ones are ours under a new name."""

    def __init__(self, is_v1: bool) -> None:
        self.is_v1 = is_v1
        self._root = "compat.v1" if is_v1 else "compat.v2"

    def find_spec(self, name: str, *_where: Any) -> ModuleSpec | None:
        if name == "keras":
            return _keras.spec_on_our_backend()

        top, _, inner = name.partition(".")
        if top != "tensorflow":
            return None

        is_view = not inner or any(f"{known}.".startswith(f"{inner}.") for known in _SOURCES)
        if is_view or self._public(inner):
            loader: Any = self
            return ModuleSpec(name, loader, is_package=True)

        parent, _, last = name.rpartition(".")
        if message := _unsupported.why_missing(parent, last):
            raise ImportError(message, name=name)
        return None

    def _public(self, inner: str) -> ModuleType | None:
        if inner.startswith("python.keras"):
            inner = inner.removeprefix("python.")
        try:
            found = _find(f"{self._root}.{inner}")
        except AttributeError:
            return None
        return found if isinstance(found, ModuleType) else None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        inner = module.__name__.partition(".")[2]
        if not inner:
            _show(module, [_find(self._root)])
        elif inner in _SOURCES:
            _show(module, [_find(f"compat.v1.{part}") for part in _SOURCES[inner].split(",")])
        elif public := self._public(inner):
            sys.modules[module.__name__] = public


def _show(view: ModuleType, sources: list[ModuleType]) -> None:
    """Give a module the names of others, of which the last says why one is missing."""

    def find(name: str) -> Any:
        source = next((x for x in sources[:-1] if hasattr(x, name)), sources[-1])
        return getattr(source, name)

    vars(view).update(__getattr__=find, __dir__=lambda: [x for s in sources for x in dir(s)])
