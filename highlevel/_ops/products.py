"""Matrix products, and the contractions that are made of them."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor, as_dtype
from rawops._runtime import DTypeLike, TensorLike, operands

__all__ = ["einsum", "matmul", "tensordot"]

# For choosing the order of an einsum's products, the length of an axis that is not known yet.
_TYPICAL_LENGTH = 64

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"  # `string` is slow to import.


def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: DTypeLike = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product of the matrices in the last two dimensions. The others are broadcast.

    The adjoint of a real matrix is its transpose. The `is_sparse` and `grad` arguments are hints
    that change no result. With `output_type`, the dtypes of `a` and `b` may differ.
    """
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("a matrix can be transposed or adjointed, but not both")

    a, b = operands(a, b)
    ranks = (a.ndim, b.ndim)
    if 0 in ranks or 1 in ranks:
        raise ValueError(
            f"a and b must have rank 2 or more, but their shapes are {a.shape} and {b.shape}"
        )

    flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    if output_type is not None and not a.dtype is b.dtype is as_dtype(output_type):
        return rawops.batch_mat_mul_v3(
            a, b, Tout=output_type, adj_x=flip_a, adj_y=flip_b, name=name
        )
    if ranks == (2, 2):
        return rawops.mat_mul(a, b, transpose_a=flip_a, transpose_b=flip_b, name=name)
    return rawops.batch_mat_mul_v2(a, b, adj_x=flip_a, adj_y=flip_b, name=name)


def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product of matrices and vectors. The dimensions before those are broadcast."""
    a, b = operands(a, b)
    columns = matmul(a, rawops.expand_dims(b, -1), transpose_a=transpose_a, adjoint_a=adjoint_a)
    return rawops.squeeze(columns, axis=[-1], name=name)


def _known_rank(tensor: Tensor) -> int:
    rank = tensor.shape.rank
    if rank is None:
        raise ValueError("tensordot needs to know the rank of each input: use `ensure_shape`")
    return rank


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence) or bool(getattr(value, "ndim", None))


def _paired_axes(axes: Any, a_rank: int, b_rank: int) -> list[list[int]]:
    if not _is_list(axes):
        count = operator.index(axes)
        if not 0 <= count <= min(a_rank, b_rank):
            raise ValueError(f"axes must be in [0, {min(a_rank, b_rank)}], but it is {count}")
        return [list(range(a_rank - count, a_rank)), list(range(count))]

    sides = [side if _is_list(side) else [side] for side in axes]
    if len(sides) != 2 or len(sides[0]) != len(sides[1]):
        raise ValueError(f"axes must be a number or two lists of one length, but it is {axes}")

    pairs = []
    for side, rank in zip(sides, (a_rank, b_rank), strict=True):
        inside = [axis % rank for axis in map(operator.index, side) if -rank <= axis < rank]
        if len(set(inside)) != len(side):
            raise ValueError(f"axes must be different axes in [{-rank}, {rank}), not {list(side)}")
        pairs.append(inside)
    return pairs


def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    """Sums of products over pairs of axes. The result has the other axes of `a`, then of `b`.

    `axes` is two lists of axes to pair up, or a count of the last of `a` and the first of `b`.
    """
    a, b = operands(a, b)
    a_axes, b_axes = _paired_axes(axes, _known_rank(a), _known_rank(b))
    letters, paired = iter(_LETTERS), dict(zip(b_axes, a_axes, strict=True))

    left = [next(letters) for _ in range(_known_rank(a))]
    right = [left[paired[i]] if i in paired else next(letters, "?") for i in range(_known_rank(b))]
    output = [letter for letter in left + right if (letter in left) != (letter in right)]
    return _contract([a, b], ["".join(left), "".join(right)], "".join(output), name)


def _contract(inputs: list[Tensor], subscripts: list[str], output: str, name: str | None) -> Tensor:
    return rawops.einsum(inputs, equation=f"{','.join(subscripts)}->{output}", name=name)


def _parse(equation: str, count: int) -> tuple[list[str], str]:
    """The subscripts of the inputs and of the output."""
    left, arrow, output = "".join(equation.split()).partition("->")
    subscripts = left.split(",")
    if not all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", s) for s in [*subscripts, output]):
        raise ValueError(f"each subscript must be letters and at most one '...': {equation!r}")
    if len(subscripts) != count:
        raise ValueError(f"{equation!r} needs {len(subscripts)} inputs, but {count} came")

    if not arrow:
        output = "..." * ("..." in left)
        output += "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    for letter in output.replace(".", ""):
        if letter not in left or output.count(letter) > 1:
            raise ValueError(f"the output's {letter!r} must come once, from an input: {equation!r}")
    return subscripts, output


def _cheapest_pair(tensors: list[Tensor], subscripts: list[str]) -> tuple[int, int]:
    lengths: dict[str, int] = {}
    for tensor, subscript in zip(tensors, subscripts, strict=True):
        dims = tensor.shape.as_list() if tensor.shape.rank else []
        before, _, after = subscript.partition("...")
        named = [*zip(before, dims, strict=False), *zip(after[::-1], dims[::-1], strict=False)]
        lengths |= {letter: dim for letter, dim in named if dim is not None}

    def multiplications(pair: tuple[int, int]) -> int:
        letters = {*subscripts[pair[0]], *subscripts[pair[1]]}
        return math.prod(lengths.get(letter, _TYPICAL_LENGTH) for letter in letters)

    return min(itertools.combinations(range(len(tensors)), 2), key=multiplications)


def einsum(
    equation: str, *inputs: TensorLike, optimize: str = "greedy", name: str | None = None
) -> Tensor:
    """Sums of products in Einstein's notation, such as `einsum("bij,bjk->bik", a, b)`.

    The axes under "..." are broadcast. Whatever `optimize` says, the cheapest product goes first.
    """
    subscripts, output = _parse(equation, len(inputs))
    tensors = list(operands(*inputs))

    while len(tensors) > 2:
        first, second = _cheapest_pair(tensors, subscripts)
        pair = [tensors.pop(second), tensors.pop(first)]
        taken = [subscripts.pop(second), subscripts.pop(first)]

        needed = set(output).union(*subscripts) - {"."}
        both = "".join(taken)
        subscripts.append("..." * ("..." in both) + "".join(sorted(needed.intersection(both))))
        tensors.append(_contract(pair, taken, subscripts[-1], None))
    return _contract(tensors, subscripts, output, name)
