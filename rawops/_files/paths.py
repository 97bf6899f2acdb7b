"""Finding the checkpoint that a path means, and the `checkpoint` file that lists a folder's."""

from __future__ import annotations

import codecs
import dataclasses
import os
import re
from typing import TypeAlias

from .. import errors

PathLike: TypeAlias = "str | bytes | os.PathLike[str]"

STATE_FILE = "checkpoint"

_FIELD = rb"""(\w+)\s*:\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([-+.\deE]+))\s*[,;]?\s*"""
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}


@dataclasses.dataclass
class CheckpointState:
    """What a folder's `checkpoint` file says. The paths are prefixes, the oldest first."""

    model_checkpoint_path: str = ""
    all_model_checkpoint_paths: list[str] = dataclasses.field(default_factory=list)
    all_model_checkpoint_timestamps: list[float] = dataclasses.field(default_factory=list)
    last_preserved_timestamp: float = 0.0


def is_bundle(prefix: str) -> bool:
    """Whether a TensorFlow checkpoint has this prefix."""
    return os.path.isfile(prefix + ".index")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, other = escape.groups()
    if other:
        return _ESCAPES.get(other, other)
    return bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])


def _located(folder: str, quoted: bytes) -> str:
    """A listed prefix. If the folder was moved or copied, its own files are the ones meant."""
    path = os.fsdecode(re.sub(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", _unescaped, quoted))
    listed = os.path.join(folder, path)
    if not os.path.isabs(path) and is_bundle(listed):
        return listed

    here = os.path.join(folder, re.split(r"[/\\]", path)[-1])
    return here if is_bundle(here) else listed


def _lines(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        data = file.read()

    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    return [line.strip() for line in data.removeprefix(codecs.BOM_UTF8).splitlines()]


def _set_field(state: CheckpointState, folder: str, line: bytes) -> None:
    field = re.fullmatch(_FIELD + rb"(?:#.*)?", line)
    if field is None:
        raise ValueError(line)

    name, quoted, number = field[1].decode(), field[2] or field[3], field[4] or b""
    if name == "model_checkpoint_path" and quoted:
        state.model_checkpoint_path = _located(folder, quoted)
    elif name == "all_model_checkpoint_paths" and quoted:
        state.all_model_checkpoint_paths.append(_located(folder, quoted))
    elif name == "all_model_checkpoint_timestamps":
        state.all_model_checkpoint_timestamps.append(float(number))
    elif name == "last_preserved_timestamp":
        state.last_preserved_timestamp = float(number)
    else:
        raise ValueError(line)


def read_state(folder: PathLike, file_name: str | None = None) -> CheckpointState | None:
    """A folder's list of checkpoints, or None if it has none."""
    folder = os.fsdecode(folder)
    path = os.path.join(folder, file_name or STATE_FILE)
    if not os.path.isfile(path):
        return None

    state = CheckpointState()
    for number, line in enumerate(_lines(path), 1):
        try:
            if line and not line.startswith(b"#"):
                _set_field(state, folder, line)
        except ValueError:
            raise errors.DataLossError(
                f"line {number} of '{path}' should be like `model_checkpoint_path: \"ckpt-1\"`, "
                f"but it is {line[:80].decode(errors='replace')!r}"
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


def checkpoint_at(given: PathLike) -> str:
    """A path that the C library opens. A folder means its latest checkpoint, or its only one."""
    path = os.fsdecode(given)
    if is_bundle(path):
        return path
    if os.path.basename(path) == STATE_FILE and os.path.isfile(path) and _is_text(path):
        path = os.path.dirname(path) or "."
    if not os.path.isdir(path):
        return path

    if state := read_state(path):
        return state.model_checkpoint_path

    names = sorted(os.listdir(path))
    found = [name for name in names if name.endswith((".index", ".safetensors")) and name[0] != "."]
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
