"""Matrix products, and the contractions that are made of them."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import rawops
from rawops import Tensor, as_dtype, errors
from rawops._runtime import DTypeLike, TensorLike, certain_shape, operands

__all__ = ["einsum", "matmul", "tensordot"]

# For choosing the order of an einsum's products, the length of an axis that is not known yet.
_TYPICAL_LENGTH = 64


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


class _Term(NamedTuple):
    """A tensor with a label for each axis. A label that starts with a dot may be broadcast."""

    tensor: Tensor
    labels: list[str]

    def lengths(self) -> dict[str, Any]:
        """The length of each axis: an integer if it is certain, and otherwise a tensor."""
        dims: Any = certain_shape(self.tensor)
        if dims.rank is None and self.labels:
            dims = rawops.unpack(rawops.shape(self.tensor), num=len(self.labels))
        return {label: dims[axis] for axis, label in enumerate(self.labels)}

    def arranged(self, labels: list[str]) -> Tensor:
        """The tensor with its axes in another order."""
        if labels == self.labels:
            return self.tensor
        return rawops.transpose(self.tensor, [self.labels.index(label) for label in labels])


def _reshaped(tensor: Tensor, dims: list[Any]) -> Tensor:
    is_known = all(isinstance(dim, int) for dim in dims)
    return tensor if is_known and certain_shape(tensor) == dims else rawops.reshape(tensor, dims)


def _known_lengths(terms: Sequence[_Term]) -> dict[str, int]:
    """The lengths that are known by now. Axes with one label must agree."""
    known: dict[str, int] = {}
    for term in terms:
        for label, dim in zip(term.labels, term.tensor.shape.as_list(), strict=True):
            if dim is None or (dim == 1 and label.startswith(".")):
                continue
            if known.setdefault(label, dim) != dim:
                shapes = " and ".join(str(term.tensor.shape) for term in terms)
                raise errors.InvalidArgumentError(
                    f"axes that go together must have one length, but {known[label]} meets {dim} "
                    f"in the shapes {shapes}"
                )
    return known


def _as_matrices(
    term: _Term, batch: list[str], rows: list[str], columns: list[str], lengths: dict[str, Any]
) -> tuple[Tensor, bool]:
    """The term as a stack of matrices, and whether they came out transposed to save a copy."""
    is_transposed = term.labels == batch + columns + rows and bool(rows and columns)
    groups = [columns, rows] if is_transposed else [rows, columns]

    dims = [lengths[label] for label in batch]
    dims += [functools.reduce(operator.mul, map(lengths.get, group), 1) for group in groups]
    return _reshaped(term.arranged(batch + groups[0] + groups[1]), dims), is_transposed


def _contract(a: _Term, b: _Term, kept: set[str]) -> _Term:
    """Multiply two terms, and sum over the labels that they share unless those are kept."""
    batch = [label for label in a.labels if label in b.labels and label in kept]
    summed = [label for label in a.labels if label in b.labels and label not in kept]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]

    # b takes its shared lengths from a, so a mismatch that only a run reveals fails to reshape.
    a_lengths, b_lengths = a.lengths(), b.lengths()
    for label in batch + summed:
        if not label.startswith(".") and not isinstance(b_lengths[label], int):
            b_lengths[label] = a_lengths[label]

    x, flip_x = _as_matrices(a, batch, rows, summed, a_lengths)
    y, flip_y = _as_matrices(b, batch, summed, columns, b_lengths)
    product = matmul(x, y, flip_x, flip_y) if summed else x * y

    lengths = _Term(product, [*batch, "rows", "columns"]).lengths()
    dims = [lengths[label] for label in batch]
    dims += [a_lengths[label] for label in rows] + [b_lengths[label] for label in columns]
    return _Term(_reshaped(product, dims), batch + rows + columns)


def _named(tensor: Tensor, name: str | None) -> Tensor:
    return tensor if name is None else rawops.identity(tensor, name=name)


def _known_rank(tensor: Tensor, use: str) -> int:
    rank = tensor.shape.rank
    if rank is None:
        raise ValueError(f"{use} needs to know the rank of each input: use `ensure_shape`")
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
    a_rank, b_rank = _known_rank(a, "tensordot"), _known_rank(b, "tensordot")
    left = _Term(a, [f"a{axis}" for axis in range(a_rank)])
    right = _Term(b, [f"b{axis}" for axis in range(b_rank)])
    for a_axis, b_axis in zip(*_paired_axes(axes, a_rank, b_rank), strict=True):
        right.labels[b_axis] = left.labels[a_axis]

    _known_lengths([left, right])
    return _named(_contract(left, right, set()).tensor, name)


def _parse(equation: str, count: int) -> tuple[list[str], str]:
    """The subscripts of the inputs and of the output, with one dot for an ellipsis."""
    left, arrow, output = "".join(equation.split()).partition("->")
    subscripts = left.split(",")
    if not all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", s) for s in [*subscripts, output]):
        raise ValueError(f"each subscript must be letters and at most one '...': {equation!r}")
    if len(subscripts) != count:
        raise ValueError(f"{equation!r} needs {len(subscripts)} inputs, but {count} came")

    if not arrow:
        output = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    for letter in output.replace(".", ""):
        if letter not in left or output.count(letter) > 1:
            raise ValueError(f"the output's {letter!r} must come once, from an input: {equation!r}")
    return [s.replace("...", ".") for s in subscripts], output.replace("...", ".")


def _labels(subscript: str, spare: int) -> list[str]:
    """An ellipsis stands for `spare` axes, which are numbered from the right as they broadcast."""
    before, _, after = subscript.partition(".")
    return [*before, *(f".{place}" for place in range(spare, 0, -1)), *after]


def _term(tensor: Tensor, subscript: str) -> _Term:
    if tensor.shape.rank is None and "." not in subscript:
        tensor = rawops.ensure_shape(tensor, shape=[None] * len(subscript))

    spare = _known_rank(tensor, "einsum with '...'") - len(subscript.replace(".", ""))
    if spare < 0 or (spare > 0 and "." not in subscript):
        raise errors.InvalidArgumentError(
            f"the subscript {subscript.replace('.', '...')!r} does not fit the shape {tensor.shape}"
        )
    return _Term(tensor, _labels(subscript, spare))


def _diagonal(term: _Term) -> _Term:
    """Take the diagonal of the axes that share a label, until no two do."""
    repeated = next((label for label in term.labels if term.labels.count(label) > 1), None)
    if repeated is None:
        return term

    pair = [axis for axis, label in enumerate(term.labels) if label == repeated][:2]
    others = [axis for axis in range(len(term.labels)) if axis not in pair]
    labels = [term.labels[axis] for axis in others]
    lengths = term.lengths()
    side = lengths[repeated]

    squares = rawops.transpose(term.tensor, others + pair)
    flat = rawops.reshape(squares, [*(lengths[label] for label in labels), side * side])
    return _diagonal(_Term(flat[..., :: side + 1], [*labels, repeated]))


def _without_unused(term: _Term, used: set[str]) -> _Term:
    axes = [axis for axis, label in enumerate(term.labels) if label not in used]
    if not axes:
        return term
    return _Term(rawops.sum(term.tensor, axes), [label for label in term.labels if label in used])


def _used_beyond(terms: list[_Term], places: Sequence[int], output: list[str]) -> set[str]:
    """The labels that the output needs, or any term but those at `places`."""
    return set(output).union(*(term.labels for i, term in enumerate(terms) if i not in places))


def _cheapest_pair(terms: list[_Term], known: dict[str, int]) -> tuple[int, int]:
    def multiplications(pair: tuple[int, int]) -> int:
        labels = {*terms[pair[0]].labels, *terms[pair[1]].labels}
        return math.prod(known.get(label, _TYPICAL_LENGTH) for label in labels)

    return min(itertools.combinations(range(len(terms)), 2), key=multiplications)


def einsum(
    equation: str, *inputs: TensorLike, optimize: str = "greedy", name: str | None = None
) -> Tensor:
    """Sums of products in Einstein's notation, such as `einsum("bij,bjk->bik", a, b)`.

    The axes under "..." are broadcast. Whatever `optimize` says, the cheapest product goes first.
    """
    subscripts, wanted = _parse(equation, len(inputs))
    terms = list(map(_term, operands(*inputs), subscripts))
    known = _known_lengths(terms)

    spare = max(sum(label.startswith(".") for label in term.labels) for term in terms)
    if spare and "." not in wanted:
        raise errors.InvalidArgumentError(f"the output needs '...' as the inputs do: {equation!r}")
    output = _labels(wanted, spare)

    terms = [
        _without_unused(_diagonal(term), _used_beyond(terms, [i], output))
        for i, term in enumerate(terms)
    ]
    while len(terms) > 1:
        i, j = _cheapest_pair(terms, known)
        terms[i] = _contract(terms[i], terms[j], _used_beyond(terms, [i, j], output))
        del terms[j]
    return _named(terms[0].arranged(output), name)
