"""Ten times the size costs about ten times the instructions and the memory.

These are counts, which a busy machine does not change. `make scaling` times the same workloads.
"""

import platform
import re
from pathlib import Path

import pytest

from benchmarks.scaling import USUAL_SIZES

# Growth with the square would be 100. Sorting has a logarithm, and arrays grow by doubling.
MOST_IN_INSTRUCTIONS, MOST_IN_MEMORY = 15, 20

CALLGRIND = ["valgrind", "--tool=callgrind", "--instr-atstart=no", "--callgrind-out-file=count"]

SCRIPT = """
import ctypes, gc, sys
from benchmarks.scaling import USUAL_SIZES

allocator, callgrind = ctypes.CDLL(None), ctypes.CDLL(sys.argv[1])
allocator.take_peak_bytes.restype = ctypes.c_int64

for work, usual in USUAL_SIZES.items():
    work(10)
    for size in usual // 40, usual // 4:
        gc.collect()  # What the last workload left would be taken off this one's peak.
        allocator.take_peak_bytes()
        callgrind.start_counting()
        work(size)
        callgrind.write_count()
        print(allocator.take_peak_bytes())
"""


@pytest.mark.slow
def test_ten_times_the_size(run_python, compiled, counting_allocator, tmp_path):
    counter = compiled(Path(__file__).parents[1] / "support/instruments/instructions.c")
    steady = {"RAWOPS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    if platform.machine() == "x86_64":  # Valgrind cannot run what jit_compile would build.
        steady["CFLAGS"] = "-mno-avx512f"

    done = run_python(
        "-c", SCRIPT, counter, under=CALLGRIND, LD_PRELOAD=counting_allocator, **steady
    )

    peaks = list(map(int, done.stdout.split()))
    counts = [
        int(re.search(r"^totals: (\d+)", (tmp_path / f"count.{number + 1}").read_text(), re.M)[1])
        for number in range(len(peaks))
    ]

    for work, i in zip(USUAL_SIZES, range(0, len(peaks), 2), strict=True):
        in_instructions, in_memory = counts[i + 1] / counts[i], peaks[i + 1] / peaks[i]
        print(f"{work.__name__}: {in_instructions:.1f}x instructions, {in_memory:.1f}x memory")
        assert 1 < in_instructions < MOST_IN_INSTRUCTIONS and in_memory < MOST_IN_MEMORY, work
