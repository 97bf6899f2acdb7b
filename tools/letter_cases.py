"""Write the tables of native/src/kernels/letter_cases.inc from Python's Unicode database."""

import sys
import textwrap
import unicodedata
from collections.abc import Callable


def tables(name: str, change: Callable[[str], str]) -> str:
    """One direction: runs of letters that move by one distance, and letters that become several."""
    runs: list[list[int]] = []
    expansions = []
    for code in range(sys.maxunicode + 1):
        result = [ord(letter) for letter in change(chr(code))]
        if len(result) > 1:
            expansions.append([code, *result])
        elif distance := result[0] - code:
            first, last, step, moved = runs[-1] if runs else (0, 0, 0, 0)
            if moved == distance and code - last in ((1, 2) if first == last else (step,)):
                runs[-1] = [first, code, code - last, distance]
            else:
                runs.append([code, code, 1, distance])
    return array(f"letter_run {name}_runs", runs) + array(
        f"expansion {name}_expansions", expansions
    )


def array(declaration: str, rows: list[list[int]]) -> str:
    """A C array of structs."""
    items = " ".join("{" + ",".join(map(str, row)) + "}," for row in rows)
    body = textwrap.fill(items, 100, initial_indent="    ", subsequent_indent="    ")
    return f"\nstatic const {declaration}[] = {{\n{body}\n}};\n"


if __name__ == "__main__":
    print(f"/* Made by tools/letter_cases.py from Unicode {unicodedata.unidata_version}. */")
    print("/* clang-format off */")
    print(tables("lower", str.lower) + tables("upper", str.upper), end="")
