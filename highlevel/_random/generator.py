"""`Generator`: a stream of random numbers whose place is a variable."""

from __future__ import annotations

import operator
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import rawops
from rawops import Tensor, as_dtype
from rawops._runtime import DTypeLike, TensorLike, convert

from .._graphs.graph import init_scope
from .._state.trackable import Trackable
from .._state.variable import Variable
from ..dtypes import float32, int64, uint64
from .drawing import Algorithm, between, check_algorithm, scaled

_PHILOX = Algorithm.PHILOX.value
_STATE_WORDS = 3  # The counter's low and high halves, and the key.


def _words(value: Any, count: int) -> list[int]:
    """An integer's lowest 64-bit words, or a list's first numbers with zeros in front."""
    if np.ndim(value) == 0:
        return [operator.index(value) >> 64 * i & 2**64 - 1 for i in range(count)]

    words = [operator.index(word) % 2**64 for word in value][:count]
    return [0] * (count - len(words)) + words


def _as_state(words: list[int]) -> np.ndarray[Any, Any]:
    return np.array(words, np.uint64).view(np.int64)


def create_rng_state(seed: Any, alg: Any) -> np.ndarray[Any, Any]:
    """The state of a `Generator`, from an integer or a vector of them."""
    check_algorithm(alg)
    return _as_state(_words(seed, _STATE_WORDS))


def _from_key_counter(key: TensorLike, counter: TensorLike) -> Tensor:
    parts = [rawops.reshape(convert(counter, int64), [2]), rawops.reshape(convert(key, int64), [1])]
    return rawops.concat_v2(parts, 0)


class Generator(Trackable):
    """Gives TensorFlow's numbers for the same state. Checkpoints keep it, and threads may share it.

    Make one with `from_seed` or its kin, or as a copy of another.
    """

    def __init__(
        self, copy_from: Generator | None = None, state: TensorLike = None, alg: Any = None
    ) -> None:
        if (copy_from is None) == (state is None):
            raise ValueError("give either copy_from or state")

        check_algorithm(alg)
        if copy_from is not None:
            state = convert(copy_from.state)
        if isinstance(state, list | tuple):
            state = _as_state(_words(state, len(state)))
        if not isinstance(state, Variable):
            state = Variable(state, trainable=False, dtype=int64, name="StateVar")

        state.shape.assert_is_compatible_with([_STATE_WORDS])
        self._state_var: Variable = state  # TensorFlow's checkpoints know it by this name.

    @classmethod
    def from_state(cls, state: TensorLike, alg: Any) -> Generator:
        """A generator that goes on from a state."""
        return cls(state=state, alg=alg)

    @classmethod
    def from_seed(cls, seed: Any, alg: Any = None) -> Generator:
        """A generator whose state is an integer, or a vector of them."""
        return cls(state=create_rng_state(seed, alg))

    @classmethod
    def from_non_deterministic_state(cls, alg: Any = None) -> Generator:
        """A generator that differs from run to run."""
        return cls.from_seed(secrets.randbits(64 * _STATE_WORDS), alg)

    @classmethod
    def from_key_counter(cls, key: TensorLike, counter: TensorLike, alg: Any) -> Generator:
        """A generator with a key, and a counter of two integers."""
        return cls(state=_from_key_counter(key, counter), alg=alg)

    @property
    def state(self) -> Variable:
        """The counter's low and high halves, and then the key."""
        return self._state_var

    @property
    def algorithm(self) -> int:
        """1, which stands for Philox."""
        return _PHILOX

    @property
    def key(self) -> Tensor:
        """The part of the state that drawing leaves alone."""
        return convert(self.state)[-1]

    def reset(self, state: TensorLike) -> None:
        """Go on from another state."""
        self.state.assign(state)

    def reset_from_seed(self, seed: Any) -> None:
        """Start again as `from_seed` would."""
        self.reset(create_rng_state(seed, None))

    def reset_from_key_counter(self, key: TensorLike, counter: TensorLike) -> None:
        """Start again as `from_key_counter` would."""
        self.reset(_from_key_counter(key, counter))

    def skip(self, delta: TensorLike) -> Tensor:
        """Move past so many numbers, atomically, and give the state from before."""
        return rawops.rng_read_and_skip(self.state.handle, _PHILOX, rawops.cast(delta, DstT=uint64))

    def _next(
        self, op: Callable[..., Tensor], shape: TensorLike, *bounds: Any, **attrs: Any
    ) -> Any:
        shape = convert([], int64) if isinstance(shape, list | tuple) and not shape else shape
        size = rawops.prod(rawops.cast(shape, DstT=int64), 0)
        words = rawops.bitcast(self.skip(size), type=uint64)
        return op(shape, words[2:], words[:2], _PHILOX, *bounds, **attrs)

    def normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: DTypeLike = float32,
        name: str | None = None,
    ) -> Tensor:
        """Numbers from a normal distribution."""
        draw = partial(self._next, rawops.stateless_random_normal_v2, shape)
        return scaled(draw, as_dtype(dtype), stddev, mean, name or "stateful_normal")

    def truncated_normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: DTypeLike = float32,
        name: str | None = None,
    ) -> Tensor:
        """Normal numbers, drawn again where they are more than twice `stddev` from the mean."""
        draw = partial(self._next, rawops.stateless_truncated_normal_v2, shape)
        return scaled(draw, as_dtype(dtype), stddev, mean, name or "truncated_normal")

    def uniform(
        self,
        shape: TensorLike,
        minval: TensorLike = 0,
        maxval: TensorLike = None,
        dtype: DTypeLike = float32,
        name: str | None = None,
    ) -> Tensor:
        """Numbers drawn evenly from `[minval, maxval)`. Integers with no bounds take any."""
        dtype = as_dtype(dtype)
        if dtype.is_integer and minval is None and maxval is None:
            return self.uniform_full_int(shape, dtype, name)

        floats = partial(self._next, rawops.stateless_random_uniform_v2, shape)
        integers = partial(self._next, rawops.stateless_random_uniform_int_v2, shape)
        return between(floats, integers, minval, maxval, dtype, name or "stateful_uniform")

    def uniform_full_int(
        self, shape: TensorLike, dtype: DTypeLike = uint64, name: str | None = None
    ) -> Tensor:
        """Integers drawn evenly from all that the dtype has."""
        op = rawops.stateless_random_uniform_full_int_v2
        values: Tensor = self._next(op, shape, dtype=dtype, name=name)
        return values

    def make_seeds(self, count: TensorLike = 1) -> Tensor:
        """Seeds for the stateless functions, as the columns of a matrix."""
        keys = self.uniform_full_int([count], int64)
        return rawops.pack([keys, rawops.zeros_like(keys)])

    def split(self, count: int = 1) -> list[Generator]:
        """New generators, independent of this one and of each other."""
        keys = self.uniform_full_int([count], int64)
        return [self.from_key_counter(keys[i], [0, 0], None) for i in range(count)]


_global_generator: Generator | None = None


def get_global_generator() -> Generator:
    """The process's generator. Unless one was set, it differs from run to run."""
    global _global_generator
    if _global_generator is None:
        with init_scope():
            _global_generator = Generator.from_non_deterministic_state()
    return _global_generator


def set_global_generator(generator: Generator) -> None:
    """Replace the process's generator. A function that has been traced keeps the old one."""
    global _global_generator
    _global_generator = generator
