"""The switches of TensorFlow's graph optimizer. They are remembered, and change nothing."""

import typing as _typing

from .. import _lazy

_settings: dict[str, _typing.Any] = {"jit": "", "options": {}}


def set_jit(enabled: bool | str) -> None:
    """Note whether TensorFlow would compile parts of graphs."""
    _settings["jit"] = "autoclustering" if enabled else ""


def get_jit() -> str:
    """What `set_jit` chose: "autoclustering" or nothing."""
    return str(_settings["jit"])


def set_experimental_options(options: dict[str, _typing.Any]) -> None:
    """Note which rewrites TensorFlow would make."""
    _settings["options"].update(options)


def get_experimental_options() -> dict[str, _typing.Any]:
    """What `set_experimental_options` was given."""
    return dict(_settings["options"])


_lazy.attach(globals())
