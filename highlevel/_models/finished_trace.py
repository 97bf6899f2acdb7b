"""A concrete function around a graph that no Python function of this process has traced."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import EagerTensor, convert, mode, twofold
from rawops._runtime.tensors import packed_form

from .. import nest
from .._graphs.bodies import call_of
from .._graphs.tracing import ConcreteFunction
from . import matching
from .structures import Lacking

_MOST_QUICK_FORMS = 256


class FinishedTrace(ConcreteFunction):
    """A subclass supplies the graph, its captures and its structures, each at its first use.

    So a model's unused functions cost nothing, and one that cannot be built stops no load.
    """

    def __init__(self, name: str, keywords: Sequence[str] | None, most_positional: int) -> None:
        """Each tensor can be passed by its keyword, and the first few by position too."""
        self.name = name.encode()
        self._given_keywords = keywords
        self._most_positional = most_positional
        self._quick_forms: set[tuple[int, ...]] = set()  # Of flat arguments that are known to fit.
        self._outer_graphs = set()

    # What the function is.

    @cached_property
    def _specs(self) -> list[Any]:
        leaves = nest.flatten(self.structured_input_signature, expand_composites=True)
        return [leaf for leaf in leaves if isinstance(leaf, matching.SPECS)]

    @cached_property
    def _keywords(self) -> list[str]:  # type: ignore[override]
        if self._given_keywords is not None:
            return list(self._given_keywords)
        return [parameter.op.name for parameter in self._parameters]

    @cached_property
    def inputs(self) -> list[Any]:  # type: ignore[override]
        """The placeholders: those of the arguments, and then those of `captured_inputs`."""
        return self.graph.inputs  # type: ignore[attr-defined,no-any-return]

    @cached_property
    def _parameters(self) -> list[Any]:  # type: ignore[override]
        return self.inputs[: len(self.inputs) - len(self.captured_inputs)]

    @cached_property
    def outputs(self) -> list[Any]:  # type: ignore[override]
        """The tensors that the graph gives."""
        return self.graph._results()

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        """Those of `variables` that are trainable."""
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def output_dtypes(self) -> Any:
        """The dtypes of `structured_outputs`."""
        return nest.map_structure(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def output_shapes(self) -> Any:
        """The shapes of `structured_outputs`."""
        return nest.map_structure(lambda x: getattr(x, "shape", None), self.structured_outputs)

    def _takes_text(self) -> str:
        args, kwargs = self.structured_input_signature
        named = (f"{key}={matching.described(value)}" for key, value in sorted(kwargs.items()))
        return f"({', '.join([*map(matching.described, args), *named])})"

    def __repr__(self) -> str:
        gives = matching.described(self.structured_outputs)
        return f"<ConcreteFunction {self._takes_text()} -> {gives}>"

    # Running it.

    @cached_property
    def _call(self) -> Any:
        self._pack  # noqa: B018  Results that cannot be given are refused before any update.
        return call_of(self.graph)

    @cached_property
    def _captured_pointers(self) -> list[Any]:  # type: ignore[override]
        return [tensor._eager for tensor in self.captured_inputs]

    @cached_property
    def _pack(self) -> Callable[[list[Tensor]], Any]:  # type: ignore[override]
        return _packer(self.structured_outputs, len(self.outputs))

    def _match(self, signature: inspect.Signature, call: Any, fills: bool, converts: bool) -> Any:
        """The tensors of a call that is spelled as one of the Python function."""
        traced = self.structured_input_signature
        call = matching.arranged(signature, call, traced, fills)
        return matching.tensors_in_call(signature, call, traced, converts)

    def _flat(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any] | None:
        """The arguments in order, if they are one for each keyword."""
        if len(args) > self._most_positional or len(args) + len(kwargs) != len(self._keywords):
            return None
        try:
            return [*args, *map(kwargs.__getitem__, self._keywords[len(args) :])]
        except KeyError:
            return None

    def _tensors(self, call: Any, flat: list[Any] | None) -> list[Tensor]:
        try:
            signature = self._signature or matching.ANY_ARGUMENTS
            return self._match(signature, call, fills=True, converts=True)  # type: ignore[no-any-return]
        except TypeError:
            if flat is None or len(flat) != len(self._specs):
                raise

        triples = zip(self._specs, flat, self._keywords, strict=True)
        return [matching.tensors_for(spec, x, True, name)[0] for spec, x, name in triples]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        flat = self._flat(args, kwargs)
        if flat is not None and not mode.graphs:
            # Most calls pass only tensors and arrays, like those of an earlier call.
            ready = [convert(x) if type(x) is np.ndarray else x for x in flat]
            pointers = [x._eager for x in ready if type(x) is EagerTensor]
            forms = tuple(map(packed_form, pointers))
            if forms in self._quick_forms and len(forms) == len(flat):
                return self._run_now(pointers)

        try:
            tensors = self._tensors((args, kwargs), flat)
        except TypeError as error:
            message = f"{error}. The function takes {self._takes_text()}"
            raise twofold(TypeError, errors.InvalidArgumentError, message) from None

        if flat is not None and len(self._quick_forms) < _MOST_QUICK_FORMS:
            self._remember(tensors, flat)
        return self._run(tensors)

    def _remember(self, tensors: list[Tensor], flat: list[Any]) -> None:
        """Note the forms of a call, if its flat arguments were all that it passed."""
        pairs = zip(tensors, flat, strict=False)
        is_plain = all(t._eager is not None and (t is x or type(x) is np.ndarray) for t, x in pairs)
        if is_plain and len(tensors) == len(flat):
            forms = tuple(packed_form(tensor._eager) for tensor in tensors)
            self._quick_forms.update([forms] if all(forms) else [])


def _packer(structure: Any, count: int) -> Callable[[list[Tensor]], Any]:
    """What gives a call's outputs the structure of some specs."""
    leaves = nest.flatten(structure, expand_composites=True)
    for leaf in leaves:
        if isinstance(leaf, Lacking):
            raise errors.UnimplementedError(f"the function gives {leaf}")

    places = [i for i, leaf in enumerate(leaves) if isinstance(leaf, matching.SPECS)]
    if len(places) > count:
        raise errors.DataLossError(f"a function should give {len(places)} tensors, not {count}")

    if isinstance(structure, TensorSpec):
        return operator.itemgetter(0)
    if type(structure) is dict and all(type(x) is TensorSpec for x in structure.values()):
        keys = sorted(structure)
        return lambda outputs: dict(zip(keys, outputs, strict=False))

    def pack(outputs: list[Tensor]) -> Any:
        filled = leaves.copy()
        for place, output in zip(places, outputs, strict=False):
            filled[place] = output
        return nest.pack_sequence_as(structure, filled, expand_composites=True)

    return pack
