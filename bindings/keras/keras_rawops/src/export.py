"""`model.export` and `keras.export.ExportArchive`, which write a SavedModel."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from keras.src import layers, tree
from keras.src.export.export_utils import get_input_signature, make_input_spec
from keras.src.utils.io_utils import print_msg

import highlevel as hl
from highlevel._for_keras import unwrapped

from .tensors import as_dtype

_COLLECTIONS = ("variables", "trainable_variables", "non_trainable_variables")


def _as_spec(x: Any) -> hl.TensorSpec:
    if isinstance(x, hl.TensorSpec):
        return x
    spec = make_input_spec(x)
    return hl.TensorSpec(spec.shape, as_dtype(spec.dtype), spec.name)


def default_signature(model: Any) -> Any:
    """The model's call, for `saved_model.save`, or None if its inputs are not known yet."""
    try:
        specs = tree.map_structure(_as_spec, get_input_signature(model))
    except ValueError:
        return None

    # As in TensorFlow, the inputs are named by the argument: Keras's names vary from run to run.
    specs = tree.map_structure(lambda spec: hl.TensorSpec(spec.shape, spec.dtype), specs)
    call = (lambda inputs: model(inputs)) if len(specs) == 1 else (lambda *inputs: model(*inputs))
    return hl.function(call, specs, autograph=False)


class SavedModelExportArchive:
    """Endpoints and the state that they use. `keras.export.ExportArchive` documents the methods."""

    def __init__(self) -> None:
        self.variables: list[hl.Variable] = []
        self.trainable_variables: list[hl.Variable] = []
        self.non_trainable_variables: list[hl.Variable] = []

        self._attributes: dict[str, Any] = {name: getattr(self, name) for name in _COLLECTIONS}
        self._endpoints: dict[str, Any] = {}
        self._others: list[Any] = []

    def track(self, resource: Any) -> None:
        """Save a layer's variables, or any other object that a checkpoint can hold."""
        if isinstance(resource, layers.Layer):
            self._track_layer(resource)
        elif isinstance(unwrapped(resource), hl.Variable) or _has_state(resource):
            self._others.append(resource)
        else:
            raise ValueError(f"Invalid resource type. Expected a layer, but got {resource!r:.80}")

    def _track_layer(self, layer: Any) -> None:
        if not layer.built:
            raise ValueError("The layer provided has not yet been built. Build it before export.")

        for name in _COLLECTIONS:
            getattr(self, name).extend(map(unwrapped, getattr(layer, name)))
        for part in layer._flatten_layers():
            self._others += [x for x in vars(part).values() if hasattr(x, "resource_handle")]

    def add_endpoint(
        self, name: str, fn: Callable[..., Any], input_signature: Any = None, **kwargs: Any
    ) -> Any:
        """Offer a function under a name. It needs `input_signature`, unless it has been traced."""
        if name in self._endpoints:
            raise ValueError(f"Endpoint name '{name}' is already taken.")
        if kwargs:
            raise ValueError(f"the rawops backend has no options for export, but got {kwargs}")

        if input_signature is not None:
            specs = tree.map_structure(_as_spec, input_signature)
            fn = hl.function(fn, input_signature=specs, autograph=False)
            self._endpoints[name] = fn.get_concrete_function()
        elif not hasattr(fn, "_traces"):
            raise ValueError(
                f"the endpoint '{name}' is no `function`, so you must provide an `input_signature`"
            )
        elif not fn._traces:
            raise ValueError(f"the `function` of the endpoint '{name}' has never been called")
        else:
            args, named = next(iter(fn._traces.values())).structured_input_signature
            self._endpoints[name] = fn.get_concrete_function(*args, **named)  # type: ignore[attr-defined]

        self._attributes[name] = fn
        return fn

    def track_and_add_endpoint(
        self, name: str, resource: Any, input_signature: Any, **kwargs: Any
    ) -> Any:
        """Offer a layer's call under a name."""
        self.track(resource)
        return self.add_endpoint(name, resource.__call__, input_signature, **kwargs)

    def add_variable_collection(self, name: str, variables: Iterable[Any]) -> None:
        """Offer a list of variables under a name."""
        if not isinstance(variables, list | tuple | set):
            raise ValueError(f"Expected `variables` to be a list/tuple/set, not {variables!r:.80}")

        plain = list(map(unwrapped, variables))
        if not all(isinstance(variable, hl.Variable) for variable in plain):
            raise ValueError(f"Expected all elements in `variables` to be variables: {plain!r:.80}")
        self._attributes[name] = plain

    def write_out(self, filepath: Any, options: Any = None, verbose: bool = True) -> None:
        """Write the SavedModel. The first endpoint is also the signature "serving_default"."""
        if not self._endpoints:
            raise ValueError("No endpoints have been set yet. Call add_endpoint().")

        used = {id(v): v for trace in self._endpoints.values() for v in trace.variables}
        root = hl.train.Checkpoint()
        vars(root).update(
            self._attributes, _all_variables=list(used.values()), _misc_assets=self._others
        )

        signatures = {"serving_default": next(iter(self._endpoints.values()))} | self._endpoints
        hl.saved_model.save(root, filepath, signatures, options)

        if verbose:
            print_msg(f"Saved artifact at '{filepath}'. The following endpoints are available:")
            for name, trace in self._endpoints.items():
                print_msg(f"* Endpoint '{name}' takes {trace.structured_input_signature[0]}")


def _has_state(value: Any) -> bool:
    return hasattr(type(value), "_checkpoint_children")
