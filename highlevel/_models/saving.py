"""`saved_model.save`: an object, its functions and its state, as TensorFlow's SavedModel."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any

from rawops import Tensor, errors
from rawops._runtime import PathLike, files, messages, mode
from rawops._runtime.models import ModelDraft

from .._checkpoints.saving import refuse_in_function, stored
from .._state.slots import plain_name
from .._state.variable import Variable
from . import structures
from .asset import Asset
from .meta_graph import meta_info, write_model
from .saved_functions import (
    as_signature,
    function_spec,
    is_concrete,
    is_polymorphic,
    only_signature,
    refuse_python,
    saved_trace,
)
from .saved_objects import SavedObjects, Signatures, functions_of, is_resource, unbound
from .serving_graph import ServingGraph, node_name

_KINDS = (
    (Signatures, "signature_map"),
    (Mapping, "trackable_dict_wrapper"),
    (list, "trackable_list_wrapper"),
    (tuple, "trackable_tuple_wrapper"),
)


@dataclasses.dataclass
class SaveOptions:
    """`extra_tags` join "serve". Those on devices, debugging and namespaces change no result."""

    namespace_whitelist: Any = None
    save_debug_info: bool = False
    function_aliases: Mapping[str, Any] | None = None
    experimental_debug_stripper: bool = False
    experimental_io_device: str | None = None
    experimental_variable_policy: Any = None
    experimental_custom_gradients: bool = True
    experimental_image_format: bool = False
    experimental_skip_saver: bool = False
    experimental_sharding_callback: Any = None
    extra_tags: Sequence[str] | None = None

    def __post_init__(self) -> None:
        for name in ("debug_stripper", "image_format", "skip_saver", "sharding_callback"):
            if getattr(self, f"experimental_{name}"):
                raise NotImplementedError(f"experimental_{name} is not supported")


def _signatures(root: Any, given: Any) -> Signatures:
    own = getattr(root, "signatures", {})
    if not isinstance(own, Mapping) or not all(map(is_concrete, own.values())):
        raise ValueError("a saved object cannot have an attribute `signatures`: rename it")

    if given is None and hasattr(root, "_default_signature"):  # A Keras model knows its inputs.
        given = root._default_signature()
    if given is None:
        candidates = {"the root": root} if is_polymorphic(root) else functions_of(root)
        given = own or only_signature(candidates) or {}
    if not isinstance(given, Mapping):
        given = {"serving_default": given}
    for key in given:
        if not isinstance(key, str) or key.startswith("__saved_model_"):
            raise ValueError(f"a signature cannot have the key {key!r:.80}")
    return Signatures({key: as_signature(unbound(value), key) for key, value in given.items()})


def _saved_variable(variable: Any) -> Any:
    return messages.SavedVariable(
        dtype=variable.dtype,
        shape=structures.shape_proto(variable.shape),
        trainable=variable.trainable,
        name=node_name(plain_name(variable)),
        **{
            name: getattr(variable, name).value
            for name in ("synchronization", "aggregation")
            if hasattr(variable, name)
        },
    )


class _Model:
    """One save: the MetaGraphDef, and the tensors and files that go with it."""

    def __init__(self, root: Any, signatures: Signatures, options: SaveOptions) -> None:
        self._saved = saved = SavedObjects(root, signatures)
        named = {
            id(t): (t, saved.names[n]) for n, ts in saved.traces_by_number().items() for t in ts
        }
        bound = {key: saved.captured_by(trace, name) for key, (trace, name) in named.items()}

        checked: set[Any] = set()
        for trace, name in named.values():
            refuse_python(trace.graph, name, checked)

        self.meta_graph = messages.MetaGraphDef(
            meta_info_def=meta_info(["serve", *(options.extra_tags or ())])
        )
        self.object_graph = files.encode_links(saved.graph.links)
        self.serving = ServingGraph(saved, bound, self.meta_graph)
        self.serving.build(signatures, self.object_graph)
        self._names = self.serving.export([trace for trace, _ in named.values()])

        self.meta_graph.object_graph_def = messages.SavedObjectGraph(
            nodes=self._nodes(),
            concrete_functions={
                self._names[key]: saved_trace(trace, name, bound[key])
                for key, (trace, name) in named.items()
            },
        )
        for alias, function in (options.function_aliases or {}).items():
            self._add_alias(alias, unbound(function))

    def _add_alias(self, alias: str, function: Any) -> None:
        for trace in self._saved.traces.get(id(function), [function]):
            if id(trace) not in self._names:
                raise ValueError(f"the alias {alias!r} is for a function that is not being saved")
            self.meta_graph.meta_info_def.function_aliases[self._names[id(trace)]] = alias

    def _nodes(self) -> list[dict[str, Any]]:
        nodes = [self._kind(number, value) for number, value in enumerate(self._saved.objects)]
        for link in self._saved.graph.links:
            if link.target >= 0:
                reference = {"node_id": link.target, "local_name": link.name}
                nodes[link.owner].setdefault("children", []).append(reference)
        return nodes

    def _kind(self, number: int, value: Any) -> dict[str, Any]:
        """The fields of an object's SavedObject, but for its children."""
        if isinstance(value, Variable):
            return {"variable": _saved_variable(value)}
        if isinstance(value, Asset):
            return {"asset": {"asset_file_def_index": self.serving.asset_indices[number]}}
        if isinstance(value, Tensor):
            return {"constant": {"operation": self.serving.tensors[number].op.name}}
        if is_resource(value):
            return {"resource": {}, "saveable_objects": self._saveables(value)}
        if is_polymorphic(value):
            return {"function": self._function(value)}
        if is_concrete(value):
            return {"bare_concrete_function": self._bare_function(value)}

        kinds = () if hasattr(value, "_checkpoint_children") else _KINDS
        name = next((n for kind, n in kinds if isinstance(value, kind)), "_generic_user_object")
        return {"user_object": {"identifier": name, "version": {"producer": 1, "min_consumer": 1}}}

    def _saveables(self, resource: Any) -> dict[str, Any]:
        if id(resource) not in self._saved.table_functions:
            return {}
        save_function, restore_function = self._saved.table_functions[id(resource)]
        functions = {"save_function": save_function, "restore_function": restore_function}
        return {resource._attribute: functions}

    def _function(self, function: Any) -> Any:
        return messages.SavedFunction(
            concrete_functions=[self._names[id(t)] for t in self._saved.traces[id(function)]],
            function_spec=function_spec(function._signature, function.input_signature),
        )

    def _bare_function(self, trace: Any) -> Any:
        args, _ = trace.structured_input_signature
        count = len(trace._keywords)
        return messages.SavedBareConcreteFunction(
            concrete_function_name=self._names[id(trace)],
            argument_keywords=trace._keywords,
            allowed_positional_arguments=count if args or count == 1 else 0,
            function_spec=function_spec(trace._signature) if args and trace._signature else None,
        )

    def write(self, folder: str) -> None:
        """Fill a folder. The variables and tables are read at one moment."""
        values = stored(self._saved.graph.variables) | {files.OBJECT_GRAPH: self.object_graph}
        files.write(os.path.join(folder, "variables", "variables"), files.TENSOR_BUNDLE, values)
        self.serving.assets.copy_to(folder)
        write_model(folder, [self.meta_graph])


def save(
    obj: Any, export_dir: PathLike, signatures: Any = None, options: SaveOptions | None = None
) -> None:
    """Write an object to a folder. A kill leaves the model that was there or the new one, whole.

    The model has the variables, tables, assets and functions that the object's attributes reach.
    A function keeps the traces that it has by now, and that of its `input_signature`.

    Args:
        obj: A `Module`, a `Checkpoint`, a `function` or a loaded model.
        export_dir: The folder. Missing folders are made.
        signatures: What other languages can call: a concrete function or one with an
            `input_signature`, which gets the key "serving_default", or a dict of these. By default
            they are those of a loaded model, or else the object's only such function.
        options: A `SaveOptions`.
    """
    refuse_in_function("save")
    obj = unbound(obj)
    if not (
        hasattr(obj, "_checkpoint_children") or isinstance(obj, Variable) or is_polymorphic(obj)
    ):
        raise ValueError(f"expected a Module, a Checkpoint or a loaded model, but got {obj!r:.80}")
    if not isinstance(options, SaveOptions | None):
        raise TypeError(f"options must be SaveOptions, but it is {options!r:.80}")

    with mode.building(None):
        model = _Model(obj, _signatures(obj, signatures), options or SaveOptions())
        with ModelDraft(export_dir) as draft:
            try:
                model.write(draft)
            except errors.OpError as error:  # The draft is about to go, and the user never saw it.
                raise type(error)(error.message.replace(draft, os.fsdecode(export_dir))) from None
