"""Times rawops beside its peers, each in its own process and at its default thread count."""

from __future__ import annotations

import argparse
import os
import re

from . import c_programs, footprint, keyed, limits, page, report, sweep, turns
from .libraries import TITLES
from .measure import BRISK, THOROUGH
from .row import Row
from .rows import ROWS


def run_sweep(rows: list[Row], libraries: list[str], shows_all: bool) -> None:
    """Time many cases briefly. Those that miss are timed again with care, on every library."""
    seconds = turns.measure(rows, libraries, BRISK)

    if missed := report.misses(rows, seconds):
        for library, again in turns.measure(missed, libraries, THOROUGH).items():
            seconds[library].update(again)

    print(f"\n{report.summary_table(rows, seconds)}")
    if shown := rows if shows_all else report.misses(rows, seconds):
        print(f"\n{report.speed_table(shown, seconds, limits={})}")


def main() -> None:
    """Run the chosen rows, and print the tables."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", default="", help="a regular expression for the rows' names")
    parser.add_argument("--libraries", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--sweep", action="store_true", help="time the sweep's cases instead")
    arguments = parser.parse_args()

    try:
        chosen = re.compile(arguments.rows, re.IGNORECASE).search
    except re.error as error:
        parser.error(f"--rows is not a regular expression: {error}")

    offered = sweep.ROWS if arguments.sweep else ROWS
    rows = [row for row in offered if chosen(row.name)]
    names = [row.name for row in offered]
    if not arguments.sweep:
        names += [footprint.NAME, c_programs.NAME, keyed.NAME]
    if not any(map(chosen, names)):
        parser.error("no row matches. The rows are:\n  " + "\n  ".join(names))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

    if arguments.sweep:
        libraries = [library for library in arguments.libraries if library in sweep.LIBRARIES]
        run_sweep(rows, libraries, shows_all=bool(arguments.rows))
        return

    seconds, tables = turns.measure(rows, arguments.libraries, THOROUGH) if rows else {}, []
    if rows:
        tables.append(report.speed_table(rows, seconds, limits.measure(rows)))
    if chosen(keyed.NAME):
        tables.append(keyed.table())
    if chosen(footprint.NAME):
        found = footprint.measure(arguments.libraries)
        tables.append(report.footprint_table(found))
    if chosen(c_programs.NAME):
        in_c = [library for library in arguments.libraries if library in c_programs.LIBRARIES]
        found = {library: c_programs.first_result(library) for library in in_c}
        sizes = {library: c_programs.stripped_megabytes(library) for library in in_c}
        tables.append(report.c_footprint_table(found, sizes))

    print("", *tables, sep="\n\n")
    if not arguments.rows and set(arguments.libraries) == set(TITLES):
        page.write(rows, seconds, tables)


if __name__ == "__main__":
    main()
