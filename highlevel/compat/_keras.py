"""`tf.keras`: Keras 3 itself, imported so that it takes our backend."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_OLDEST = 3, 16
_CHOICE = {"KERAS_BACKEND": "rawops", "KERAS_ALLOW_UNOFFICIAL_BACKEND": "1"}
_ADVICE = "install it with `pip install --upgrade 'rawops[keras]'`"


def _check_installed() -> None:
    from importlib import metadata  # It is slow to load.

    wanted = "rawops needs Keras {}.{} or later for this".format(*_OLDEST)
    try:
        version = metadata.version("keras")
    except metadata.PackageNotFoundError:
        raise ModuleNotFoundError(f"{wanted}: {_ADVICE}", name="keras") from None
    if tuple(map(int, version.split(".")[:2])) < _OLDEST:
        raise ImportError(f"{wanted}, but found {version}: {_ADVICE}", name="keras")


@contextlib.contextmanager
def _backend_chosen() -> Iterator[None]:
    """Keras reads the environment when it is imported. Child processes must not inherit this."""
    before = {name: os.environ[name] for name in _CHOICE if name in os.environ}
    os.environ.update(_CHOICE)
    try:
        yield
    finally:
        for name in _CHOICE:
            del os.environ[name]
        os.environ.update(before)


def keras() -> ModuleType:
    """The form of Keras that TensorFlow offers, which keeps more of Keras 2's names."""
    if "keras" not in sys.modules:
        _check_installed()
        with _backend_chosen():
            importlib.import_module("keras")

    backend = sys.modules["keras"].backend.backend()
    if backend != "rawops":
        raise ImportError(
            f"Keras has been imported already, with the backend {backend!r}: use `tf.keras` before "
            "`import keras`, or set KERAS_BACKEND=rawops and KERAS_ALLOW_UNOFFICIAL_BACKEND=1"
        )
    return importlib.import_module("keras._tf_keras.keras")


def spec_on_our_backend() -> ModuleSpec | None:
    """For `import keras`, in a program that would have had TensorFlow's backend."""
    if os.environ.get("KERAS_BACKEND", "") not in ("", "tensorflow", "rawops"):
        return None

    _check_installed()
    spec: Any = PathFinder.find_spec("keras")
    if spec is not None:
        spec.loader.exec_module = _backend_chosen()(spec.loader.exec_module)
    return spec  # type: ignore[no-any-return]


def offer(namespace: dict[str, Any], names: str, part: str = "") -> None:
    """Give a module names from Keras or a part of it. They need an extra, so `dir` omits them."""
    find_other = namespace["__getattr__"]

    def find(name: str) -> Any:
        if name not in names.split():
            return find_other(name)
        owner = getattr(keras(), part) if part else keras()
        return owner if name == "keras" else getattr(owner, name)

    namespace["__getattr__"] = find
