"""Times rawops beside its peers, each in its own process and at its default thread count."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor

from . import c_programs, footprint, limits, page, report
from .libraries import TITLES
from .measure import measure_rows
from .rows import ROWS


def in_new_process(library: str, names: list[str]) -> dict[str, float]:
    """Time the named rows on one library."""
    print(f"Timing {TITLES[library]}", file=sys.stderr)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure_rows, library, names).result()


def main() -> None:
    """Run the chosen rows, and print the tables."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", default="", help="a regular expression for the rows' names")
    parser.add_argument("--libraries", nargs="+", choices=TITLES, default=list(TITLES))
    arguments = parser.parse_args()

    try:
        chosen = re.compile(arguments.rows, re.IGNORECASE).search
    except re.error as error:
        parser.error(f"--rows is not a regular expression: {error}")

    rows = [row for row in ROWS if chosen(row.name)]
    if not rows and not chosen(footprint.NAME) and not chosen(c_programs.NAME):
        names = [*(row.name for row in ROWS), footprint.NAME, c_programs.NAME]
        parser.error("no row matches. The rows are:\n  " + "\n  ".join(names))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

    names, tables = [row.name for row in rows], []
    seconds = {library: in_new_process(library, names) for library in arguments.libraries if rows}
    if rows:
        tables.append(report.speed_table(rows, seconds, limits.measure(rows)))
    if chosen(footprint.NAME):
        found = {library: footprint.measure(library) for library in arguments.libraries}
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
