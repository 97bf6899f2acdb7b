"""Rules for small products. Each is spelled as `einsum` would, with a letter for each axis."""

from __future__ import annotations

import dataclasses
import math
import string

from .reducing import reduced
from .rules import Site, can_index, mapped, rule, strides
from .values import Value, loop

_MOST_MULTIPLICATIONS = 16384
_LEAST_LANES = 8

# Each term of a sum waits for the one before, so a product with few results has several sums.
_SUMS = 4
_FEW_RESULTS = 32


def _steps(value: Value, letters: str) -> dict[str, int]:
    """How far a step along each letter moves in a value. An axis of 1 is broadcast."""
    shape, steps = value.shape or (), dict.fromkeys(letters, 0)
    for letter, count, stride in zip(letters, shape, strides(shape), strict=True):
        steps[letter] += stride * (count > 1)
    return steps


def _index(steps: dict[str, int]) -> str:
    return " + ".join(f"i_{letter} * {step}" for letter, step in steps.items() if step) or "0"


def _contract(site: Site, left: str, right: str, result: str) -> list[Value] | None:
    writer, (a, b), output = site.writer, site.inputs, site.outputs[0]
    pairs = zip(left + right, (a.shape or ()) + (b.shape or ()), strict=True)
    counts = {letter: count for letter, count in pairs if count > 1}
    if math.prod(counts.values()) > _MOST_MULTIPLICATIONS or len(set(result)) < len(result):
        return None

    kept, summed = [x for x in result if x in counts], [x for x in counts if x not in result]
    steps = _steps(a, left), _steps(b, right)
    x, y = (f"{writer.elements(v)}[{_index(s)}]" for v, s in zip((a, b), steps, strict=True))
    at = _index(_steps(output, result))
    writer.effort += math.prod(counts.values()) // 8

    def nest(letters: list[str]) -> str:
        return "".join(f"EACH(i_{letter}, {counts[letter]}) " for letter in letters)

    def fills_lanes(letters: list[str]) -> bool:
        is_long = bool(letters) and counts[letters[-1]] >= _LEAST_LANES
        return is_long and all(step.get(letters[-1], 0) <= 1 for step in steps)

    if fills_lanes(summed) and not fills_lanes(kept):
        output = writer.array(output)
        writer.line(f"{nest(kept)}{{ {writer.c_type(a)} sum = 0; {nest(summed[:-1])}")
        writer.line(
            f'    _Pragma("omp simd reduction(+ : sum)") {nest(summed[-1:])}sum += {x} * {y};'
        )
        writer.line(f"    {writer.elements(output)}[{at}] = sum; }}")
        return [output]

    is_split = output.size <= _FEW_RESULTS and bool(summed) and counts[summed[-1]] >= 2 * _SUMS
    sums = mapped(writer, Value(a.dtype, (_SUMS if is_split else 1, output.size)), [], "0")
    which = f"i_{summed[-1]} % {_SUMS} * {output.size} + " if is_split else ""
    total = f"{writer.elements(sums)}[{which}{at}]"

    fused = f"RO_BY_TYPE(ro_mul_add, {x})({x}, {y}, {total})"
    added = fused if a.dtype.is_floating else f"{total} + {x} * {y}"
    unrolled = '_Pragma("GCC unroll 16") ' * bool(summed)
    lanes = "".join(loop(f"i_{letter}", counts[letter], True) for letter in kept[-1:])
    writer.line(
        f"{nest(kept[:-1] + summed[:-1])}{unrolled}{nest(summed[-1:])}{lanes}{total} = {added};"
    )

    whole = reduced(writer, sums, [0], "add") if is_split else sums
    assert whole
    return [dataclasses.replace(whole, shape=output.shape)]


def _takes(site: Site) -> bool:
    is_number = site.outputs[0].is_small and not site.outputs[0].dtype.is_bool
    return len(site.inputs) == 2 and can_index(*site.inputs) and is_number


@rule("MatMul BatchMatMul BatchMatMulV2")
def _multiply(site: Site) -> list[Value] | None:
    if not _takes(site):
        return None

    flags = ("transpose_a", "transpose_b") if site.node.type == "MatMul" else ("adj_x", "adj_y")
    turns_a, turns_b = map(site.node.get_attr, flags)
    return _with_ellipses(
        site, "...kr" if turns_a else "...rk", "...ck" if turns_b else "...kc", "...rc"
    )


@rule("Einsum")
def _einsum(site: Site) -> list[Value] | None:
    operands, _, result = site.node.get_attr("equation").decode().partition("->")
    is_plain = set(operands + result) <= set(string.ascii_letters + ",.")
    return _with_ellipses(site, *operands.split(","), result) if is_plain and _takes(site) else None


def _with_ellipses(site: Site, *terms: str) -> list[Value] | None:
    """The letters are renamed in order, since they are the user's text."""
    given = dict.fromkeys("".join(terms).replace(".", ""))
    names = str.maketrans(dict(zip(given, string.ascii_letters, strict=False)))
    spare, spelled = string.ascii_letters[len(given) :], []

    for term, value in zip(terms, [*site.inputs, *site.outputs], strict=True):
        count = len(value.shape or ()) - len(term.replace("...", ""))
        if count > len(spare):
            return None
        spelled.append(term.translate(names).replace("...", spare[len(spare) - count :]))
    return _contract(site, *spelled)
