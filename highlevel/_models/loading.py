"""`saved_model.load`: the C library loads a model, and this gives it objects."""

from __future__ import annotations

import dataclasses
import functools
import types
from collections.abc import Iterable
from typing import Any

from rawops import errors
from rawops._runtime import PathLike, messages, mode, twofold
from rawops._runtime.models import Model, find_model

from .._graphs.graph import Graph
from .._graphs.session import Session
from .._state.variable import Variable
from .graph_collections import restore_collections
from .loaded_objects import LoadedObject, revived
from .pruning import LiveGraph, PrunedFunction, pruned
from .saved_gradients import attach_gradients
from .tensor_infos import NOT_SIGNATURES

Tags = Iterable[str] | str | None

_MOST_TRIES = 100


@dataclasses.dataclass
class LoadOptions:
    """Those on devices change no result. The others are refused."""

    allow_partial_checkpoint: bool = False
    experimental_io_device: str | None = None
    experimental_skip_checkpoint: bool = False
    experimental_variable_policy: Any = None
    experimental_load_function_aliases: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value and name not in ("experimental_io_device", "experimental_variable_policy"):
                raise NotImplementedError(f"{name} is not supported")


def contains_saved_model(export_dir: PathLike) -> bool:
    """Whether `load` would find a model at a path. The model's files are not checked."""
    try:
        find_model(export_dir)
    except errors.OpError:
        return False
    return True


def opened(path: PathLike, tags: Tags, wrong_tags: type[Exception]) -> Model:
    """A model that is not yet started. Errors have TensorFlow's classes too."""
    try:
        find_model(path)
    except errors.OpError as error:
        raise twofold(OSError, type(error), error.message) from None

    try:
        return Model(path, tags)
    except errors.NotFoundError as error:
        raise twofold(wrong_tags, type(error), error.message) from None
    except errors.DataLossError as error:
        raise twofold(OSError, type(error), error.message) from None


def start_in(session: Session, model: Model, prefix: str, variable_class: type[Variable]) -> Any:
    """Load a model into a session and its graph, and give the MetaGraphDef."""
    graph: Graph = session.graph
    if graph.finalized:
        raise RuntimeError("the graph is finalized, so it cannot change")

    model.start(session._core, prefix)
    for node in graph.get_operations():
        graph._name_counts.setdefault(node.name, 1)

    meta_graph = messages.MetaGraphDef.FromString(model.meta_graph)
    restore_collections(graph, meta_graph, prefix, variable_class)
    return meta_graph


def _from_graph(model: Model, variable_class: type[Variable]) -> tuple[Any, Any]:
    """The object for a model of TensorFlow 1, which has only a graph and its signatures."""
    live, root = LiveGraph(), LoadedObject()
    meta_graph = start_in(live.session, model, "", variable_class)
    live.share_state()

    signatures = {
        key: PrunedFunction(live, key, (), signature.inputs, dict(signature.outputs))
        for key, signature in sorted(meta_graph.signature_def.items())
        if key not in NOT_SIGNATURES
    }
    vars(root).update(
        signatures=types.MappingProxyType(signatures), variables=live.variables.copy()
    )
    vars(root).update(graph=live.graph, prune=functools.partial(pruned, live), _tables=live.tables)
    return root, meta_graph


def _expect_unchanged(model: Model, meta_graph: bytes) -> None:
    if model.meta_graph != meta_graph:
        raise errors.AbortedError(f"cannot load '{model.folder}': a save replaced it meanwhile")


def _from_objects(model: Model, variable_class: type[Variable]) -> tuple[Any, Any]:
    """The object for a model of TensorFlow 2."""
    original = model.meta_graph
    meta_graph = messages.MetaGraphDef.FromString(original)
    if attach_gradients(meta_graph):
        rewritten = messages.SavedModel(saved_model_schema_version=1, meta_graphs=[meta_graph])
        model = Model(model.folder, data=rewritten.SerializeToString())
        _expect_unchanged(Model(model.folder, model.tags), original)
        model.start()
    else:
        model.start()  # It may read the file again.
        _expect_unchanged(model, original)
    return revived(model, variable_class), meta_graph


def _loaded(variable_class: type[Variable], path: PathLike, tags: Tags) -> tuple[Any, Any]:
    """It begins again if a save replaces the model meanwhile."""
    for _ in range(_MOST_TRIES):
        model = opened(path, tags, ValueError)
        try:
            return (_from_objects if model.object_graph else _from_graph)(model, variable_class)
        except errors.AbortedError as error:
            last = error
    raise last


def load_with(variable_class: type[Variable], path: PathLike, tags: Tags, options: Any) -> Any:
    """`load`, with variables of a class."""
    if not isinstance(options, LoadOptions | None):
        raise TypeError(f"options must be LoadOptions, but it is {options!r:.80}")
    with mode.building(None):
        root, meta_graph = _loaded(variable_class, path, tags)

    if isinstance(root, LoadedObject):
        info = meta_graph.meta_info_def
        vars(root).setdefault("tensorflow_version", info.tensorflow_version)
        vars(root).setdefault("tensorflow_git_version", info.tensorflow_git_version)
    return root


def load(export_dir: PathLike, tags: Tags = None, options: LoadOptions | None = None) -> Any:
    """Load a SavedModel, and give the object that was saved, with its `signatures`.

    The path is the model's folder, its file, or a folder of numbered versions. `tags` choose among
    several graphs; by default it is the only one, or else that for "serve". A model of
    TensorFlow 1 gives an object with `signatures`, `variables`, `graph` and `prune`.
    """
    return load_with(Variable, export_dir, tags, options)
