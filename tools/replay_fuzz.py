"""Runs each fuzz target in a folder on seeded inputs. With no search, every run tries the same."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

INPUTS = 2000

# The targets count their own leaks, so the sanitizer need not record every allocation's stack.
SANITIZER = "detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16"


def main() -> None:
    """Write the inputs, and fail with the end of the report of a target that fails on one."""
    targets = sorted(path for path in Path(sys.argv[1]).resolve().glob("fuzz_*") if path.is_file())
    if not targets:
        sys.exit(f"there is no fuzz target in {sys.argv[1]}")

    generator = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(INPUTS):
            Path(folder, str(number)).write_bytes(generator.randbytes(generator.randint(4, 160)))

        for target in targets:
            done = subprocess.run(
                [target, folder, "-runs=0", "-seed=1", "-timeout=60"],
                cwd=target.parent,
                env={**os.environ, "ASAN_OPTIONS": SANITIZER},
                capture_output=True,
                errors="replace",
            )
            if done.returncode != 0:
                sys.exit(f"{target.name} failed:\n{done.stderr[-6000:]}")
            print(f"{target.name}: {INPUTS} inputs passed")


if __name__ == "__main__":
    main()
