"""The results, as Markdown tables."""

from __future__ import annotations

from statistics import median

from . import c_programs, footprint
from .libraries import TITLES
from .row import Row


def table(lines: list[list[str]]) -> str:
    """A table whose first line is its head, with the figures aligned right."""
    first, *widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * first] + ["-" * (width - 1) + ":" for width in widths]

    def text(line: list[str]) -> str:
        cells = [line[0].ljust(first), *map(str.rjust, line[1:], widths)]
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(text, [lines[0], rule, *lines[1:]]))


def figure(value: float) -> str:
    """About three digits."""
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float | None) -> str:
    """A time, in the unit that suits it."""
    if seconds is None:
        return ""

    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 1:
            return f"{figure(seconds * scale)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def verdict(met: bool) -> str:
    """Whether a goal is reached."""
    return "met" if met else "MISSED"


def ratio_cells(ratio: float | None, goal: float | None) -> list[str]:
    """A ratio, and how it stands to its goal."""
    if ratio is None:
        return ["", ""]
    return [f"{figure(ratio)}x", f"{figure(goal)}x {verdict(ratio >= goal)}" if goal else ""]


def ratios(row: Row, seconds: dict[str, dict[str, float]]) -> list[float | None]:
    """TensorFlow's time and the best other peer's, each divided by ours, where they were timed."""
    times = {library: found.get(row.name) for library, found in seconds.items()}
    ours, tensorflow = times.pop("rawops", None), times.pop("tensorflow", None)
    best = min(filter(None, times.values()), default=None)
    return [theirs / ours if ours and theirs else None for theirs in (tensorflow, best)]


def misses(rows: list[Row], seconds: dict[str, dict[str, float]]) -> list[Row]:
    """The rows that miss a goal, the worst first."""

    def reach(row: Row) -> float:
        pairs = zip(ratios(row, seconds), row.goals, strict=True)
        return min((ratio / goal for ratio, goal in pairs if ratio and goal), default=1)

    return [row for row in sorted(rows, key=reach) if reach(row) < 1]


def speed_table(
    rows: list[Row], seconds: dict[str, dict[str, float]], limits: dict[str, tuple[float, str]]
) -> str:
    """Each row's times by library, and its ratios: the peer's time divided by ours."""
    titles = [TITLES[library] for library in seconds]
    lines = [["Workload", *titles, "vs TensorFlow", "Goal", "vs best other", "Goal"]]
    if limits:
        lines[0].append("Over limit")

    for row in rows:
        line = [row.name, *(duration(found.get(row.name)) for found in seconds.values())]
        for ratio, goal in zip(ratios(row, seconds), row.goals, strict=True):
            line += ratio_cells(ratio, goal)

        ours = seconds.get("rawops", {}).get(row.name)
        if ours and row.most_seconds:
            line[-1] = f"{duration(row.most_seconds)} {verdict(ours <= row.most_seconds)}"
        if limits:
            least, cause = limits.get(row.name, (None, ""))
            line.append(f"{ours / least:.1f}x {cause}" if ours and least else "")
        lines.append(line)
    return table(lines)


def summary_table(rows: list[Row], seconds: dict[str, dict[str, float]]) -> str:
    """For the rows whose names start with the same word, the ratios that have goals."""
    lines = [["Op", "Cases", "Missed", "vs TensorFlow", "Worst", "vs best other", "Worst"]]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.name.split()[0].rstrip(","), []).append(row)

    for name, group in {**groups, "All (median ratios)": rows}.items():
        line = [name, str(len(group)), str(len(misses(group, seconds)))]
        for peer in range(2):
            found = [r for row in group if row.goals[peer] and (r := ratios(row, seconds)[peer])]
            line += [f"{figure(pick(found))}x" if found else "" for pick in (median, min)]
        lines.append(line)
    return table(lines)


def footprint_table(found: dict[str, footprint.Footprint]) -> str:
    """The import's time and memory by library, and ours beside NumPy's."""
    head = [footprint.NAME.capitalize(), *(TITLES[library] for library in found)]
    time = ["Time", *(duration(each.seconds) for each in found.values())]
    memory = ["Peak memory", *(f"{each.megabytes:.0f} MB" for each in found.values())]

    if "rawops" in found and "numpy" in found:
        ratio, most_ratio = (
            found["rawops"].seconds / found["numpy"].seconds,
            footprint.MOST_TIME_RATIO,
        )
        extra = found["rawops"].megabytes - found["numpy"].megabytes
        most_extra = footprint.MOST_EXTRA_MEGABYTES

        head += ["vs NumPy", "Goal"]
        time += [f"{ratio:.2f}x", f"{most_ratio}x {verdict(ratio <= most_ratio)}"]
        memory += [f"{extra:+.1f} MB", f"+{most_extra} MB {verdict(extra <= most_extra)}"]
    return table([head, time, memory])


def c_footprint_table(found: dict[str, footprint.Footprint], sizes: dict[str, float]) -> str:
    """The cost of a C program's first result, and the size of its library."""
    head = ["A C program's first result", *(TITLES[library] for library in found)]
    time = ["Time", *(duration(each.seconds) for each in found.values())]
    memory = ["Peak memory", *(f"{figure(each.megabytes)} MB" for each in found.values())]
    size = ["The library, stripped", *(f"{figure(each)} MB" for each in sizes.values())]

    if ours := found.get("rawops"):
        goals, most = c_programs.GOALS, c_programs.MOST_LIBRARY_MEGABYTES
        head.append("Goal")
        time.append(f"{duration(goals.seconds)} {verdict(ours.seconds <= goals.seconds)}")
        memory.append(f"{goals.megabytes} MB {verdict(ours.megabytes <= goals.megabytes)}")
        size.append(f"{most} MB {verdict(sizes['rawops'] <= most)}")
    return table([head, time, memory, size])
