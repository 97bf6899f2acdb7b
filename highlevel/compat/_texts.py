"""Conversions between bytes and text."""

from __future__ import annotations

import os
from typing import Any


def _checked(value: Any) -> Any:
    if not isinstance(value, bytes | bytearray | str):
        raise TypeError(f"expected bytes or text, but got {value!r:.80}")
    return value


def as_bytes(bytes_or_text: bytes | str, encoding: str = "utf-8") -> bytes:
    """Bytes as they are, or text encoded."""
    value = _checked(bytes_or_text)
    return value.encode(encoding) if isinstance(value, str) else bytes(value)


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    """Text as it is, or bytes decoded."""
    value = _checked(bytes_or_text)
    return value if isinstance(value, str) else str(value, encoding)


def as_str_any(value: Any, encoding: str = "utf-8") -> str:
    """`str(value)`, but bytes are decoded."""
    return value.decode(encoding) if isinstance(value, bytes) else str(value)


def path_to_str(path: Any) -> Any:
    """A path object as text, and anything else as it is."""
    return os.fsdecode(path) if isinstance(path, os.PathLike) else path


as_str = as_text
