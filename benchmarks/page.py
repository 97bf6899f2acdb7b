"""Writes the results of a whole run into docs/reference/performance.md, with a chart."""

from __future__ import annotations

import math
import os
import platform
import re
from html import escape
from importlib.metadata import version
from pathlib import Path

from .report import figure, ratios
from .row import Row

DOCS = Path(__file__).parent.parent / "docs/reference"

LABEL_WIDTH, DECADE_WIDTH, ROW_HEIGHT, TOP = 340, 110, 26, 56
DECADES = range(-2, 4)
COLOURS = {"TensorFlow": "#d9730d", "the best other peer": "#2b6cb0"}


def _x(ratio: float) -> float:
    decades = min(max(math.log10(ratio), DECADES[0]), DECADES[-1]) - DECADES[0]
    return round(LABEL_WIDTH + decades * DECADE_WIDTH, 1)


def _text(x: float, y: float, words: str, anchor: str = "start", fill: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def _bar(y: float, ratio: float, colour: str) -> list[str]:
    left, right = sorted([_x(1), _x(ratio)])
    return [
        f'<rect x="{left}" y="{y}" width="{right - left:.1f}" height="10" fill="{colour}"/>',
        _text(right + 4, y + 9, f"{figure(ratio)}x", fill=colour),
    ]


def chart(rows: list[Row], seconds: dict[str, dict[str, float]]) -> str:
    """An SVG with two bars for each row: the peers' times divided by ours."""
    rows = [row for row in rows if any(row.goals) and not row.name.startswith("Program")]
    width, height = _x(10 ** DECADES[-1]) + 40, TOP + ROW_HEIGHT * len(rows)
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']

    for i, (peer, colour) in enumerate(COLOURS.items()):
        parts.append(_text(LABEL_WIDTH + 230 * i, 16, f"■ Times as fast as {peer}", fill=colour))
    for decade in DECADES:
        x, stroke = _x(10**decade), "#ddd" if decade else "#222"
        parts.append(f'<path d="M{x} {TOP - 8}V{height}" stroke="{stroke}"/>')
        parts.append(_text(x, TOP - 14, f"{10**decade:g}x", "middle"))

    for i, row in enumerate(rows):
        y = TOP + i * ROW_HEIGHT
        parts.append(_text(LABEL_WIDTH - 8, y + 14, row.name, "end"))
        bars = zip(ratios(row, seconds), COLOURS.values(), strict=True)
        for k, (ratio, colour) in enumerate(bars):
            parts += _bar(y + 11 * k, ratio, colour) if ratio else []

    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def _machine() -> str:
    import rawops

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    packages = {"TensorFlow": "tensorflow-cpu", "NumPy": "numpy", "PyTorch": "torch", "JAX": "jax"}
    peers = ", ".join(f"{title} {version(package)}" for title, package in packages.items())
    return (
        f"Machine: {model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{rawops.instruction_set()} kernels. Python {platform.python_version()}, {peers}."
    )


def write(rows: list[Row], seconds: dict[str, dict[str, float]], tables: list[str]) -> None:
    """Replace the chart, and what stands between the page's two markers."""
    (DOCS / "performance.svg").write_text(chart(rows, seconds))

    page = DOCS / "performance.md"
    before, start, rest = page.read_text().partition("<!-- make bench -->\n")
    _, end, after = rest.partition("<!-- end -->\n")
    page.write_text(before + start + "\n\n".join([_machine(), *tables]) + "\n" + end + after)
