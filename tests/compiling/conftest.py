import warnings

import pytest

from rawops._compiling import compiled


@pytest.fixture(autouse=True)
def no_silent_fallback():
    """A test that ran uncompiled would prove nothing."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "jit_compile")
        yield
    compiled._warnings.clear()  # Or the next test with that cause would hear nothing.


@pytest.fixture
def quick_compiler(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-Og")
