"""Finding the checkpoint that a path means, and the `checkpoint` file that lists a folder's."""

from __future__ import annotations

import dataclasses
import os
import re
from typing import TypeAlias

from .. import errors
from .._binding.library import ffi, lib
from .text_fields import Fields

PathLike: TypeAlias = "str | bytes | os.PathLike[str]"

STATE_FILE = "checkpoint"

MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_INDEX_OF_SHARDS = ".safetensors.index.json"


@dataclasses.dataclass
class CheckpointState:
    """What a folder's `checkpoint` file says. The paths are prefixes, the oldest first."""

    model_checkpoint_path: str = ""
    all_model_checkpoint_paths: list[str] = dataclasses.field(default_factory=list)
    all_model_checkpoint_timestamps: list[float] = dataclasses.field(default_factory=list)
    last_preserved_timestamp: float = 0.0


def refuse_address(path: str) -> None:
    """Fail for one such as gs://bucket, which the system would take for a folder named "gs:"."""
    scheme, found, _ = path.partition("://")
    if found and scheme.isalnum():
        raise errors.UnimplementedError(f"only local files are supported, by path, not {path}")


def c_path(path: PathLike) -> bytes:
    """A path for a C function."""
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"a path must not hold a NUL character, but it is {path!r}")
    refuse_address(os.fsdecode(encoded))
    return encoded


def is_bundle(prefix: str) -> bool:
    """Whether a TensorFlow checkpoint has this prefix."""
    return os.path.isfile(prefix + ".index")


def is_checkpoint(prefix: str) -> bool:
    """The same, in the older format too: one file, or a pattern for several."""
    first_of_pattern = re.sub(r"-\?{5}(?=-of-\d{5}$)", "-00000", prefix)
    return is_bundle(prefix) or os.path.isfile(first_of_pattern)


def _located(folder: str, quoted: bytes) -> str:
    """A listed prefix. If the folder was moved or copied, its own files are the ones meant."""
    path = os.fsdecode(quoted)
    listed = os.path.join(folder, "" if path in (".", "./") else path)
    if not os.path.isabs(path) and is_checkpoint(listed):
        return listed
    if not os.path.isabs(path) and is_bundle(listed + "/"):  # Writers drop a final slash.
        return listed + "/"

    here = os.path.join(folder, re.split(r"[/\\]", path)[-1])
    return here if is_checkpoint(here) else listed


def _set_field(state: CheckpointState, folder: str, name: str, value: bytes | float) -> None:
    if name == "model_checkpoint_path" and isinstance(value, bytes) and value:
        state.model_checkpoint_path = _located(folder, value)
    elif name == "all_model_checkpoint_paths" and isinstance(value, bytes) and value:
        state.all_model_checkpoint_paths.append(_located(folder, value))
    elif name == "all_model_checkpoint_timestamps" and isinstance(value, float):
        state.all_model_checkpoint_timestamps.append(value)
    elif name == "last_preserved_timestamp" and isinstance(value, float):
        state.last_preserved_timestamp = value
    else:
        raise ValueError(name)


def read_state(folder: PathLike, file_name: str | None = None) -> CheckpointState | None:
    """A folder's list of checkpoints, or None if it has none."""
    folder = os.fsdecode(folder)
    path = os.path.join(folder, file_name or STATE_FILE)
    if not os.path.isfile(path):
        return None

    state = CheckpointState()
    with open(path, "rb") as file:
        fields = Fields(file.read())
    try:
        for name, value in fields:
            _set_field(state, folder, name, value)
    except ValueError:
        number, line = fields.line()
        raise errors.DataLossError(
            f"line {number} of '{path}' should be like `model_checkpoint_path: \"ckpt-1\"`, "
            f"but it is {line[:80]!r}"
        ) from None
    return state if state.model_checkpoint_path else None


def _quoted(path: str) -> str:
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)
    )
    return f'"{"".join(plain)}"'


def state_text(state: CheckpointState) -> bytes:
    """The contents of a `checkpoint` file."""
    lines = [f"model_checkpoint_path: {_quoted(state.model_checkpoint_path)}"]
    for path in state.all_model_checkpoint_paths:
        lines.append(f"all_model_checkpoint_paths: {_quoted(path)}")
    for time in state.all_model_checkpoint_timestamps:
        lines.append(f"all_model_checkpoint_timestamps: {time!r}")
    if state.last_preserved_timestamp:
        lines.append(f"last_preserved_timestamp: {state.last_preserved_timestamp!r}")
    return "".join(line + "\n" for line in lines).encode()


def model_at(given: PathLike) -> str | None:
    """The folder of the SavedModel that a path means: by itself, its file, or its versions."""
    path = os.fsencode(given)
    if b"\0" in path or not (found := lib.ro_model_find(path)):
        return None

    folder, name = os.path.split(os.fsdecode(ffi.string(lib.ro_tensor_string(found, 0, ffi.NULL))))
    return (folder or ".") if name in MODEL_FILES else None


def _variables_of(model: str) -> str:
    prefix = os.path.join(model, "variables", "variables")
    if not is_bundle(prefix):
        raise errors.NotFoundError(
            f"the SavedModel '{model}' has no variables: load it with `saved_model.load`"
        )
    return prefix


def _checkpoints_among(names: list[str]) -> list[str]:
    """A file for each checkpoint. An index of safetensors files stands for all of those."""
    visible = [name for name in names if name[0] != "." or name == ".index"]
    indexes = [name for name in visible if name.endswith(_INDEX_OF_SHARDS)]
    shard = r".*-\d{5}-of-\d+\.safetensors" if indexes else ""

    found = [name for name in visible if name.endswith((".index", ".safetensors"))]
    found = indexes + [name for name in found if not re.fullmatch(shard, name)]
    old = [name for name in visible if re.search(r"\.ckpt(-\d+)?(-0{5}-of-\d{5})?$", name)]
    return found or [name.replace("-00000-of-", "-?????-of-") for name in old]


def _is_store(folder: str) -> bool:
    """A store's image is known by its name, so that a damaged one is reported as that."""
    return os.path.isfile(os.path.join(folder, "image")) and not read_state(folder)


def checkpoint_at(given: PathLike) -> str:
    """A path that the C library opens.

    A folder means its latest checkpoint, or else its only one, or else its model's variables.
    """
    path = os.fsdecode(given)
    if is_bundle(path) or _is_store(path):
        return path
    if os.path.basename(path) == STATE_FILE and os.path.isfile(path) and _is_text(path):
        path = os.path.dirname(path) or "."

    if os.path.isdir(path) and (state := read_state(path)):
        return state.model_checkpoint_path

    found = _checkpoints_among(sorted(os.listdir(path))) if os.path.isdir(path) else []
    if not found and (model := model_at(path)):
        return _variables_of(model)
    if not os.path.isdir(path):
        return path

    if not found:
        raise errors.NotFoundError(f"the folder '{path}' holds no checkpoint")
    if len(found) > 1:
        raise errors.InvalidArgumentError(
            f"the folder '{path}' holds several checkpoints, so name one: {', '.join(found[:10])}"
        )
    return os.path.join(path, found[0])


def _is_text(path: str) -> bool:
    """Tells a list of checkpoints from a safetensors file, whose length ends in zeros."""
    with open(path, "rb") as file:
        return file.read(8)[4:] != bytes(4)
