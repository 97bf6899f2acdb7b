"""Checks what the library exports against native/exported_symbols.txt.

Without --check, it first adds the header's new functions to the list. It never removes one.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
LIST = ROOT / "native" / "exported_symbols.txt"


def declared() -> set[str]:
    """The functions of the public header."""
    header = (ROOT / "native" / "include" / "rawops.h").read_text()
    return set(re.findall(r"\b(ro_\w+)\(", re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)))


def exported() -> set[str]:
    """The symbols of the library that was built."""
    command = ["nm", "--dynamic", "--defined-only", str(ROOT / "rawops" / "librawops.so.0")]
    return {line.split()[-1] for line in subprocess.check_output(command, text=True).splitlines()}


def main() -> None:
    """Refresh the list, or only check it."""
    listed, found = set(LIST.read_text().split()), exported()
    if "--check" not in sys.argv:
        listed |= declared()
        LIST.write_text("".join(f"{name}\n" for name in sorted(listed)))

    problems = {
        "are promised, but the library lacks them": listed - found,
        "leak out of the library": found - declared(),
        "are not listed: run `make generate`": declared() - listed,
    }
    for problem, names in problems.items():
        if names:
            sys.exit(f"{', '.join(sorted(names))} {problem}")


if __name__ == "__main__":
    main()
