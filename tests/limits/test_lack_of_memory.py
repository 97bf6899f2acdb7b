"""Lack of memory, at any request, is a ResourceExhaustedError that harms nothing."""

from pathlib import Path

import pytest

import highlevel as hl

SCRIPT = Path(__file__).parents[1] / "support/instruments/each_request.py"
QUICK, SLOW = ["updates", "keyed", "ops", "compiled"], ["training", "gradients", "graphs", "bodies"]


@pytest.mark.parametrize("group", QUICK + [pytest.param(g, marks=pytest.mark.slow) for g in SLOW])
def test_each_request_may_fail(run_python, counting_allocator, group):
    failures = int(run_python(SCRIPT, group, LD_PRELOAD=counting_allocator).stdout)
    print(f"{group}: {failures} failures")
    assert failures > 100


def test_a_tensor_larger_than_any_memory_is_refused():
    with pytest.raises(hl.errors.ResourceExhaustedError, match="Fill"):
        hl.fill([2**55], 1.0)
