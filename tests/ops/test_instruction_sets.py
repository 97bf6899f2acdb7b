"""The tests of the kernels pass again on each instruction set below the machine's best."""

from pathlib import Path

import pytest

import rawops

INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]
LOWER = INSTRUCTION_SETS[: INSTRUCTION_SETS.index(rawops.instruction_set())]


@pytest.mark.parametrize("name", LOWER)
def test_the_environment_chooses_it(name, run_python):
    code = "import rawops; print(rawops.instruction_set())"
    assert run_python("-c", code, RAWOPS_ISA=name).stdout.strip() == name


@pytest.mark.parametrize(
    "setting",
    [
        {"RAWOPS_ISA": "basline"},
        {"RAWOPS_NUM_THREADS": "one"},
        {"RAWOPS_NUM_THREADS": "-1"},
        {"RAWOPS_PACKED_MB": "1 GB"},
    ],
)
def test_a_mistyped_setting_is_refused(setting, run_python):
    errors = run_python("-c", "import rawops", status=1, **setting).stderr
    assert f"InvalidArgumentError: {next(iter(setting))} must be" in errors


@pytest.mark.slow
@pytest.mark.parametrize("tests", ["test_kernels.py", "test_numerics.py", "test_ops.py::test_case"])
@pytest.mark.parametrize("name", LOWER)
def test_kernels(name, tests, run_python):
    path = Path(__file__).parent / tests
    run_python("-m", "pytest", "-qx", "-pno:cacheprovider", path, RAWOPS_ISA=name)
