"""A base for the unit tests of programs."""

from __future__ import annotations

import contextlib
import random
import shutil
import tempfile
import unittest
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rawops._runtime import Operand

from .. import nest
from .._graphs.graph import executing_eagerly, reset_default_graph
from .._graphs.session import Session, get_default_session
from ..random import set_seed

_SEED = 87654321


class TestCase(unittest.TestCase):
    """Each test starts with a new default graph and fixed seeds. Assertions take tensors too."""

    _session: Session | None = None
    _folder: str | None = None

    def setUp(self) -> None:
        """Reset the default graph, and seed Python, NumPy and the ops."""
        reset_default_graph()
        for seed in (random.seed, np.random.seed, set_seed):
            seed(_SEED)

    def get_temp_dir(self) -> str:
        """A folder that is deleted after this test."""
        if self._folder is None:
            self._folder = tempfile.mkdtemp()
            self.addCleanup(shutil.rmtree, self._folder, ignore_errors=True)
        return self._folder

    def session(self, graph: Any = None, config: Any = None, use_gpu: bool = True) -> Any:
        """A context with a new default session. In eager mode, what it runs has run already."""
        if graph is None and executing_eagerly():
            return contextlib.nullcontext(_EagerSession(self))
        return Session(graph=graph, config=config)

    @contextlib.contextmanager
    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = True
    ) -> Iterator[Any]:
        """As `session`, but the same one serves the whole test."""
        if graph is None and executing_eagerly():
            yield _EagerSession(self)
            return

        if self._session is None:
            self._session = Session(graph=graph, config=config)
            self.addCleanup(self._session.close)
        with self._session.graph.as_default(), self._session.as_default():
            yield self._session

    def test_session(self, graph: Any = None, config: Any = None, use_gpu: bool = True) -> Any:
        """The older name of `cached_session`, which unittest takes for a test."""
        if self._testMethodName == "test_session":
            self.skipTest("it is not a test")
        return self.cached_session(graph, config) if graph is None else self.session(graph, config)

    def evaluate(self, tensors: Any) -> Any:
        """The values of nested tensors, from a session if they are a graph's."""
        if executing_eagerly():
            return nest.map_structure(lambda x: x.numpy() if hasattr(x, "numpy") else x, tensors)
        if (session := get_default_session()) is not None:
            return session.run(tensors)
        with self.cached_session() as session:
            return session.run(tensors)

    def _values(self, value: Any) -> Any:
        return nest.map_structure(
            lambda x: self.evaluate(x) if isinstance(x, Operand) else x, value
        )

    def _compare(self, check: Callable[[Any, Any], None], a: Any, b: Any, msg: str | None) -> None:
        if isinstance(a, dict) and isinstance(b, dict):
            self.assertEqual(sorted(a), sorted(b), msg)
            for key in a:
                self._compare(check, a[key], b[key], msg)
            return

        try:
            ours, theirs = np.asarray(self._values(a)), np.asarray(self._values(b))
        except ValueError:  # They are lists of arrays whose shapes differ.
            self._compare(check, dict(enumerate(a)), dict(enumerate(b)), msg)
            return
        self.assertEqual(ours.shape, theirs.shape, msg or "the shapes differ")
        check(ours, theirs)

    def assertAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        """Fail unless the shapes and all elements are equal."""

        def check(ours: Any, theirs: Any) -> None:
            x, y = (np.char.encode(v) if v.dtype.kind == "U" else v for v in (ours, theirs))
            np.testing.assert_array_equal(x, y, msg or "")

        self._compare(check, a, b, msg)

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        """Fail unless the shapes are equal and `abs(a - b) <= atol + rtol * abs(b)` everywhere."""
        self._compare(
            lambda x, y: np.testing.assert_allclose(x, y, rtol, atol, True, msg or ""), a, b, msg
        )

    def assertNotAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        """Fail where `assertAllEqual` would not."""
        with self.assertRaises(AssertionError, msg=msg or "they are equal"):
            self.assertAllEqual(a, b)

    def assertNotAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        """Fail where `assertAllClose` would not."""
        with self.assertRaises(AssertionError, msg=msg or "they are close"):
            self.assertAllClose(a, b, rtol, atol)

    def assertNear(self, f1: float, f2: float, err: float, msg: str | None = None) -> None:
        """Fail unless two numbers differ by at most `err`."""
        self.assertAllClose(f1, f2, 0, err, msg)


class _EagerSession:
    def __init__(self, case: TestCase) -> None:
        self.run = case.evaluate
