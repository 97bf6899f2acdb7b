"""Fields of strings and numbers in the text form of protocol buffers, as in a `checkpoint` file."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

_GAP = rb"(?:\s+|\xc2\xa0|#[^\r\n]*)*"
_STRING = rb""" "(?:[^"\\\r\n]|\\.)*" | '(?:[^'\\\r\n]|\\.)*' """
_NUMBER = rb"[-+]?[.\d]+(?:[eE][-+]?\d+)?[fF]?"
_ESCAPE = rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))"
_CODE_POINTS = rb"(?:\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8})+"
_LETTERS = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code_points, octal, hexadecimal, other = escape.groups()
    if code_points:  # Two of them may be the halves of one character.
        text = code_points.decode("unicode_escape")
        return text.encode("utf-16", "surrogatepass").decode("utf-16").encode()
    if other:
        return _LETTERS.get(other, other)
    return bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])


class Fields:
    """Iterating gives each name with a value, and raises ValueError at anything else."""

    def __init__(self, data: bytes) -> None:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16", errors="replace").encode()
        self._data = data.removeprefix(codecs.BOM_UTF8)
        self._start = self._at = 0  # Of the current field, and of what is left.

    def line(self) -> tuple[int, str]:
        """The number and the text of the line where the current field starts."""
        number = len((self._data[: self._start] + b".").splitlines())
        return number, self._data.splitlines()[number - 1].strip().decode(errors="replace")

    def _skip_gap(self) -> int:
        if gap := re.compile(_GAP).match(self._data, self._at):
            self._at = gap.end()
        return self._at

    def _take(self, pattern: bytes) -> bytes:
        found = re.compile(pattern, re.VERBOSE).match(self._data, self._skip_gap())
        self._at = found.end() if found else self._at
        return found[0] if found else b""

    def _value(self) -> bytes | float:
        pieces = [piece[1:-1] for piece in iter(lambda: self._take(_STRING), b"")]
        if not pieces:
            return float(self._take(_NUMBER).rstrip(b"fF"))
        return b"".join(re.sub(b"(%s)|%s" % (_CODE_POINTS, _ESCAPE), _unescaped, p) for p in pieces)

    def _values(self) -> Iterator[bytes | float]:
        if not self._take(rb"\["):
            yield self._value()
            return

        while not self._take(rb"\]"):
            yield self._value()
            self._take(b",")

    def __iter__(self) -> Iterator[tuple[str, bytes | float]]:
        while self._skip_gap() < len(self._data):
            self._start = self._at
            name = self._take(rb"\w+").decode()
            if not name or not self._take(b":"):
                raise ValueError(name)

            for value in self._values():
                yield name, value
            self._take(b"[,;]")
