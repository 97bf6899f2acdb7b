"""Ctrl-C at any moment is raised, leaves nothing locked or switched on, and leaks nothing."""

from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "support/instruments/interrupted.py"


@pytest.mark.parametrize("how", ["signals", "steps"])
def test_an_interrupt_at_any_moment_leaves_all_in_order(how, run_python, counting_allocator):
    assert "ignored" not in run_python(SCRIPT, how, LD_PRELOAD=counting_allocator).stderr
