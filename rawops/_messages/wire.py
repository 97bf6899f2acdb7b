"""The binary encoding of protocol buffers: numbered fields, and the scalars in them."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterator
from typing import Any

from ..errors import DataLossError

VARINT, FIXED64, SIZED, FIXED32 = 0, 1, 2, 5

_FIXED = {"double": "<d", "fixed64": "<Q", "float": "<f"}
_WIDTHS = {FIXED64: 8, FIXED32: 4}
_ALL_BITS = 2**64 - 1


def damaged(what: str) -> DataLossError:
    """The error for bytes that do not hold the message that they should."""
    return DataLossError(f"the bytes are not a sound protocol buffer: {what}")


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for shift, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * shift
        if byte < 0x80:
            return value & _ALL_BITS, at + shift + 1
    raise damaged("a number has no end")


def _varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def read_fields(data: memoryview) -> Iterator[tuple[int, int, Any]]:
    """Each field's number, wire type and payload, which is an int or a part of `data`."""
    at, end = 0, len(data)
    while at < end:
        tag, at = (data[at], at + 1) if data[at] < 0x80 else _read_varint(data, at)
        number, wire = tag >> 3, tag & 7
        if number == 0 or wire not in (VARINT, FIXED64, SIZED, FIXED32):
            raise damaged(f"no field can have the tag {tag}")

        if wire in _WIDTHS:
            size = _WIDTHS[wire]
        else:
            short = at < end and data[at] < 0x80
            size, at = (data[at], at + 1) if short else _read_varint(data, at)

        if wire == VARINT:
            yield number, wire, size
        elif size > end - at:
            raise damaged(f"field {number} is cut short")
        else:
            yield number, wire, data[at : at + size]
            at += size


def write_field(number: int, wire: int, payload: Any) -> list[Any]:
    """The pieces of bytes that make a field."""
    tag = _varint(number << 3 | wire)
    if wire == VARINT:
        return [tag, _varint(payload)]
    return [tag, _varint(len(payload)), payload] if wire == SIZED else [tag, payload]


def wire_of(kind: str) -> int:
    """The wire type of a kind of scalar."""
    if kind in _FIXED:
        return FIXED32 if kind == "float" else FIXED64
    return SIZED if kind in ("string", "bytes") else VARINT


def decode(kind: str, payload: Any) -> Any:
    """The scalar in a payload. Text that is not UTF-8 is kept, as escapes."""
    if kind == "string":
        return str(payload, "utf-8", "surrogateescape")
    if kind == "bytes":
        return bytes(payload)
    if kind in _FIXED:
        return struct.unpack(_FIXED[kind], payload)[0]
    if kind == "bool":
        return bool(payload)
    if kind == "sint64":
        return payload >> 1 ^ -(payload & 1)
    return payload if kind[0] == "u" or payload < 2**63 else payload - 2**64


def encode(kind: str, value: Any) -> Any:
    """The payload for a scalar."""
    if kind == "string":
        return value.encode("utf-8", "surrogateescape")
    if kind == "bytes":
        return value
    if kind in _FIXED:
        return struct.pack(_FIXED[kind], value)
    return (value << 1 ^ value >> 63 if kind == "sint64" else value) & _ALL_BITS


def unpack(kind: str, data: memoryview) -> list[Any]:
    """The numbers that lie end to end in one field."""
    if kind in _FIXED:
        if len(data) % struct.calcsize(_FIXED[kind]):
            raise damaged("a list of numbers is cut short")
        return [value for (value,) in struct.iter_unpack(_FIXED[kind], data)]

    values, at = [], 0
    while at < len(data):
        payload, at = _read_varint(data, at)
        values.append(decode(kind, payload))
    return values


def pack(kind: str, values: list[Any]) -> bytes:
    """Numbers laid end to end."""
    payloads = [encode(kind, value) for value in values]
    return b"".join(payloads if kind in _FIXED else map(_varint, payloads))


def checked(kind: str, value: Any) -> Any:
    """A value as a scalar of a kind. Raises TypeError or ValueError if it cannot be one."""
    if kind == "string":
        return value if isinstance(value, str) else str(memoryview(value), "utf-8")
    if kind == "bytes":
        return bytes(memoryview(value))
    if kind in ("float", "double"):
        return decode(kind, encode(kind, float(value + 0)))

    number = operator.index(getattr(value, "as_datatype_enum", value))
    if kind == "bool":
        return bool(number)

    bits = int(kind[-2:])
    low = 0 if kind[0] in "uf" else -(2 ** (bits - 1))
    if not low <= number < low + 2**bits:
        raise ValueError(f"{number} does not fit in {kind}")
    return number
