"""Connectionist temporal classification: labels that are spread over time, with blanks between."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor, shape
from ..numpy import argsort, logaddexp
from ..promotion import floats, widened

# The logarithm of a probability that counts as none, but is finite and so has a gradient.
_NEVER = -1e30


def _delayed(x: Tensor, steps: int, filler: float) -> Tensor:
    """The rows of a matrix, moved to the right."""
    return hl.pad(x, [[0, 0], [steps, 0]], constant_values=filler)[:, :-steps]


def _picked(rows: Tensor, indices: Tensor) -> Tensor:
    return hl.gather(rows, indices, batch_dims=1)


def ctc_loss(
    target: Any, output: Any, target_length: Any, output_length: Any, mask_index: int = 0
) -> Tensor:
    """The negated logarithm of the probability of all the ways to spell each target."""
    logs = hl.nn.log_softmax(widened(floats(output)))
    target = convert_to_tensor(target, hl.int32)
    counts, durations = (
        hl.reshape(convert_to_tensor(each, hl.int32), [-1, 1])
        for each in (target_length, output_length)
    )

    # The states are the labels, with a blank before, between and after them.
    (batch, width), blank = shape(target), mask_index % shape(logs)[2]
    labels = hl.where(hl.range(width) < counts, target, blank)
    pairs = hl.stack([hl.zeros_like(labels) + blank, labels], -1)
    states = hl.pad(hl.reshape(pairs, [batch, 2 * width]), [[0, 0], [0, 1]], constant_values=blank)
    may_skip = hl.not_equal(states, _delayed(states, 2, -1))

    def advance(reached: Tensor, step: tuple[Tensor, Tensor]) -> Tensor:
        time, emitted = step
        skipping = hl.where(may_skip, _delayed(reached, 2, _NEVER), _NEVER)
        ways = hl.stack([reached, _delayed(reached, 1, _NEVER), skipping])
        moved = hl.where(time < durations, hl.reduce_logsumexp(ways, 0) + emitted, reached)
        return hl.ensure_shape(moved, reached.shape)

    emitted = hl.transpose(hl.gather(logs, states, axis=2, batch_dims=1), [1, 0, 2])
    start = hl.where(hl.range(2 * width + 1) > 0, _NEVER, hl.zeros_like(states, logs.dtype))
    reached = hl.foldl(advance, (hl.range(shape(logs)[1]), emitted), start)

    on_blank, on_label = (_picked(x, 2 * counts) for x in (reached, _delayed(reached, 1, _NEVER)))
    return -logaddexp(on_blank, on_label)[:, 0]


def _decode_greedily(
    logits: Tensor, durations: Tensor, blank: Any, merge_repeated: bool
) -> tuple[Tensor, Tensor]:
    best = hl.argmax(logits, -1, hl.int32)
    running = hl.range(shape(logits)[1]) < durations[:, None]
    kept = running & hl.not_equal(best, blank)
    if merge_repeated:
        kept &= hl.not_equal(best, _delayed(best, 1, -1))

    paths = _picked(hl.where(kept, best, -1), argsort(~kept))
    scores = hl.where(running, hl.reduce_max(logits, -1), 0)
    return paths[None], -hl.reduce_sum(scores, 1, keepdims=True)


class _Beams(NamedTuple):
    """The likeliest paths so far, and the logarithms of their chances by how they end."""

    paths: Tensor  # Padded with -1.
    on_blank: Tensor
    on_label: Tensor


def _extended(beams: _Beams, logs: Tensor, blank: Any) -> _Beams:
    """The beams of one sequence after a step whose classes have the probabilities `exp(logs)`."""
    paths, (width, duration), classes = beams.paths, shape(beams.paths), shape(logs)[0]
    counts = hl.reduce_sum(hl.cast(paths >= 0, hl.int32), 1, keepdims=True)
    is_last = hl.equal(hl.range(duration), counts - 1)
    last = hl.reduce_max(hl.where(is_last, paths, -1), 1)
    repeats = hl.equal(hl.range(classes), last[:, None])

    total = logaddexp(beams.on_blank, beams.on_label)
    grown = hl.where(repeats, beams.on_blank[:, None], total[:, None]) + logs
    grown = hl.where(hl.equal(hl.range(classes), blank), -math.inf, grown)

    # A path that grows into another of the beams gives its chance to that one.
    is_parent = hl.reduce_all(hl.equal(paths[:, None], hl.where(is_last, -1, paths)), -1)
    is_parent &= (last >= 0) & (total > -math.inf)
    given = hl.where(is_parent, hl.gather(grown, hl.maximum(last, 0), axis=1), -math.inf)
    is_given = hl.matmul(hl.cast(is_parent, hl.float32), hl.cast(repeats, hl.float32)) > 0
    grown = hl.reshape(hl.where(is_given, -math.inf, grown), [-1])

    stayed = beams.on_label + hl.gather(logs, hl.maximum(last, 0))
    on_label = hl.concat([logaddexp(stayed, hl.reduce_max(given, 0)), grown], 0)
    on_blank = hl.pad(total + logs[blank], [[0, width * classes]], constant_values=-math.inf)
    best = hl.math.top_k(logaddexp(on_blank, on_label), width).indices

    has_grown = best >= width
    sources = hl.where(has_grown, (best - width) // classes, best)
    is_new = has_grown[:, None] & hl.equal(hl.range(duration), hl.gather(counts, sources))
    paths = hl.where(is_new, ((best - width) % classes)[:, None], hl.gather(paths, sources))
    return _Beams(paths, hl.gather(on_blank, best), hl.gather(on_label, best))


def _search_beams(
    logits: Tensor, durations: Tensor, blank: Any, width: int, count: int
) -> tuple[Tensor, Tensor]:
    def search(sequence: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        logs, duration = sequence
        never = hl.fill([width], hl.constant(-math.inf, logs.dtype))
        empty = hl.fill([width, shape(logs)[0]], -1)
        start = _Beams(empty, hl.where(hl.range(width) > 0, never, 0), never)

        beams = hl.foldl(lambda beams, step: _extended(beams, step, blank), logs[:duration], start)
        return beams.paths[:count], logaddexp(beams.on_blank, beams.on_label)[:count]

    sequences = (hl.nn.log_softmax(logits), durations)
    paths, scores = hl.map_fn(search, sequences, fn_output_signature=(hl.int32, logits.dtype))
    return hl.transpose(paths, [1, 0, 2]), scores


def ctc_decode(
    inputs: Any,
    sequence_lengths: Any,
    strategy: str = "greedy",
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
    mask_index: int | None = 0,
) -> tuple[Tensor, Tensor]:
    """The likeliest labels, padded with -1, and their scores."""
    logits, durations = widened(floats(inputs)), convert_to_tensor(sequence_lengths, hl.int32)
    blank = (-1 if mask_index is None else mask_index) % shape(logits)[2]

    if strategy == "greedy":
        return _decode_greedily(logits, durations, blank, merge_repeated)
    if strategy != "beam_search":
        raise ValueError(f"Invalid strategy {strategy}: use 'greedy' or 'beam_search'")
    if top_paths > beam_width:
        raise ValueError(f"top_paths is {top_paths}, but there are only {beam_width} beams")
    return _search_beams(logits, durations, blank, beam_width, top_paths)
