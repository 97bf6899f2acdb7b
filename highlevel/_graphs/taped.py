"""A call that is one step on an eager tape, with a forward and a backward graph.

Otherwise a tape records each op of the call, which for a loop costs ten times as much.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rawops import Tensor, errors, zeros_like
from rawops._runtime import Operation, mode, shortcuts
from rawops._runtime.gradients import RawGradient, Step, graph_gradients, record_step
from rawops._runtime.graphs import GraphCore, run_now

from .bodies import Body, call_of

Choice = tuple[int, ...]  # The numbers of some inputs, or of some outputs.


class _Runner:
    """Runs a finished function, as machine code if it `compiles`."""

    def __init__(self, function: GraphCore, compiles: bool) -> None:
        self.call, self.count = call_of(function), len(function._results())
        self._compiled = None

        if compiles:
            from rawops._runtime.compiling import Compiled

            self._compiled = Compiled(function, self.call)

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        call, pointers = self.call, [tensor._eager for tensor in inputs]
        if self._compiled and not mode.thread.listeners:  # Machine code has no gradient.
            call = self._compiled.call_for(pointers)
        return run_now(call, pointers, self.count)


class _Backward:
    """The gradients of some inputs of a call's node, given those of some outputs.

    Making it gives the node further outputs: the residuals, which its gradient needs.
    """

    def __init__(self, node: Operation, targets: Choice, sources: Choice, compiles: bool) -> None:
        self.targets = targets
        body, ys = Body(node.graph, "backward"), [node.outputs[i] for i in targets]
        seeds = [body._parameter_like(y) for y in ys]
        xs = [node.inputs[i] for i in sources]

        with body.as_default():
            found = graph_gradients(body, "gradients", ys, seeds, xs, ())
        body._set_results([part for pair in found for part in pair if part is not None])

        known: dict[Tensor, int] = {
            tensor: i for i, tensor in enumerate([*node.inputs, *node.outputs])
        }
        self._saved = [known[tensor] for tensor in body._captures().values()]
        body._finish()

        self._forms = {
            i: [part is not None for part in pair] for i, pair in zip(sources, found, strict=True)
        }
        self._run = _Runner(body, compiles)

    def __call__(self, seeds: list[Tensor], kept: list[Tensor]) -> dict[int, RawGradient]:
        """`kept` has the inputs of the forward call, and then its outputs."""
        parts = iter(self._run(seeds + [kept[i] for i in self._saved]))
        return {
            i: (next(parts) if has_values else None, next(parts) if is_sparse else None)
            for i, (has_values, is_sparse) in self._forms.items()
        }


class _Pair:
    """The forward and backward graphs of a function, for one choice of watched inputs."""

    def __init__(self, function: GraphCore, sources: Choice, compiles: bool) -> None:
        results = function._results()
        self._function, self._sources, self._compiles = function, sources, compiles
        self._targets = tuple(i for i, y in enumerate(results) if y.dtype.is_floating)
        self._count = len(results)

        node, backward = self._differentiated()
        self._forward = _Runner(node.get_attr("f"), compiles)
        self._backwards: dict[Choice, _Backward] = {self._targets: backward}

    def _differentiated(self) -> tuple[Operation, _Backward]:
        """A new call of the function, which has the residuals for all targets."""
        graph = Body(None, "forward", keeps_effects=True)
        inputs = [graph._parameter_like(x) for x in self._function._inputs()]
        node = graph._add(call_of(self._function), "call", inputs)
        return node, _Backward(node, self._targets, self._sources, self._compiles)

    def _backward_for(self, targets: Choice) -> _Backward:
        """Zeros for the other outputs would cost time, and could turn into NaNs."""
        if targets not in self._backwards:
            node, _ = self._differentiated()
            backward = _Backward(node, targets, self._sources, self._compiles)
            has_residuals = len(node.outputs) == self._forward.count
            self._backwards[targets] = backward if has_residuals else self._backwards[self._targets]
        return self._backwards[targets]

    def run(self, tape: Any, inputs: list[Tensor]) -> list[Tensor]:
        """Call the function, and record that on the only tape that is open."""
        with tape.stop_recording():
            outputs = self._forward(inputs)

        def rule(_step: Step, given: list[Tensor | None]) -> list[RawGradient]:
            targets = tuple(i for i in self._targets if given[i] is not None)
            backward = self._backward_for(targets)
            seeds = [_or_zeros(given[i], outputs[i]) for i in backward.targets]
            found = backward(seeds, inputs + outputs)
            return [found.get(i, (None, None)) for i in range(len(inputs))]

        record_step(inputs, outputs[: self._count], rule)
        return outputs[: self._count]


def _or_zeros(gradient: Tensor | None, output: Tensor) -> Tensor:
    return zeros_like(output) if gradient is None else gradient


class TapedCalls:
    """The calls of one finished function under tapes."""

    def __init__(self, function: GraphCore, compiles: bool) -> None:
        self._function, self._compiles = function, compiles
        self._pairs: dict[Choice, _Pair | None] = {}

        inputs = function._inputs()
        self._variable_shapes = {
            i: x._element_shape for i, x in enumerate(inputs) if x.dtype.name == "resource"
        }

    def run(self, tape: Any, sources: Choice, inputs: list[Tensor]) -> list[Tensor] | None:
        """The outputs; or None, before anything has run, if the tape has to record each op."""
        for i, traced in self._variable_shapes.items():
            shape = shortcuts.shape_of(inputs[i]._eager)
            if shape is not None and not shape.is_compatible_with(traced):
                return None

        if sources not in self._pairs:
            self._pairs[sources] = self._new_pair(sources)
        pair = self._pairs[sources]
        return pair.run(tape, inputs) if pair else None

    def _new_pair(self, sources: Choice) -> _Pair | None:
        ends = [*self._function._inputs(), *self._function._results()]
        if any(tensor.dtype.name == "variant" for tensor in ends):
            return None

        try:
            return _Pair(self._function, sources, self._compiles)
        except (LookupError, ValueError, errors.OpError):  # No gradient may ever reach that op.
            return None
