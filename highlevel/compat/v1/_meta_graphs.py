"""Graphs of TensorFlow 1 that come back: from a SavedModel or a `.meta` file, or as a function."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

import highlevel
from highlevel import nest
from highlevel._graphs.bodies import Layout, UsedVariables
from highlevel._models.graph_collections import restore_collections
from highlevel._models.loading import Tags, opened, start_in
from highlevel._models.pruning import LiveGraph, WrappedFunction
from highlevel._unsupported import refuse
from highlevel.train import Saver
from rawops import TensorSpec, errors
from rawops._runtime import Operation, PathLike, files, messages, mode, twofold
from rawops._runtime.graphs import session_or_default

from ._variables import Variable

# How the text form starts, and the binary one never does: with a BOM, a comment or a field's name.
_TEXT = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|(\s*#.*\n)*\s*[a-z_]+ *[:{]")
_OF_CHECKPOINT = re.compile(r"\.(index|data-\d+-of-\d+)$")


def load(
    sess: Any,
    tags: Tags,
    export_dir: PathLike,
    import_scope: str | None = None,
    clear_devices: bool = False,
) -> Any:
    """Load the graph of a SavedModel that has these tags into a session, and give its MetaGraphDef.

    The variables are restored, and the model's init op is run.
    """
    model = opened(export_dir, tags, RuntimeError)
    session = session_or_default(sess)
    with session.graph.name_scope(import_scope or session.graph._scopes.name) as prefix:
        return start_in(session, model, prefix, Variable)


def _advice(path: str) -> str:
    """What to do about a path that leads to no MetaGraphDef."""
    if files.model_at(path):
        return "it is a SavedModel, so load it with `saved_model.load`"
    if not os.path.isfile(path) or _OF_CHECKPOINT.search(path):
        return "add '.meta' to a checkpoint's prefix"
    return "for a GraphDef, use `import_graph_def`"


def _read(path: str) -> Any:
    if not os.path.isfile(path):
        raise twofold(OSError, errors.NotFoundError, f"there is no file '{path}': {_advice(path)}")

    with open(path, "rb") as file:
        data = file.read()
    try:
        if _TEXT.match(data):
            meta_graph = messages.from_text("MetaGraphDef", data)
        else:
            meta_graph = messages.MetaGraphDef.FromString(data)
        if meta_graph.graph_def.node:
            return meta_graph
        reason = "it has no nodes"
    except errors.DataLossError as error:
        reason = error.message

    message = f"'{path}' holds no MetaGraphDef ({reason}): {_advice(path)}"
    raise twofold(OSError, errors.DataLossError, message)


def _meta_graph(source: Any) -> Any:
    if type(source).__name__ == "MetaGraphDef":
        return messages.MetaGraphDef.FromString(source.SerializeToString())
    return _read(os.fsdecode(source))


def import_meta_graph(
    meta_graph_or_file: PathLike | Any,
    clear_devices: bool = False,
    import_scope: str | None = None,
    *,
    input_map: Mapping[str, Any] | None = None,
    unbound_inputs_col_name: str | None = None,
    restore_collections_predicate: Callable[[str], bool] | None = None,
) -> Saver | None:
    """Add a MetaGraphDef, or a file's, to the default graph with its collections.

    The result is its `Saver`, or None if it has neither one nor any variables.
    """
    refuse(unbound_inputs_col_name=unbound_inputs_col_name)
    if highlevel.executing_eagerly():
        raise RuntimeError("import_meta_graph needs a graph: use `with Graph().as_default():`")

    graph, meta_graph = highlevel.get_default_graph(), _meta_graph(meta_graph_or_file)
    with graph.name_scope(import_scope or graph._scopes.name) as prefix:
        highlevel.import_graph_def(meta_graph.graph_def, input_map, name=prefix)

    for key in list(meta_graph.collection_def) if restore_collections_predicate else ():
        if not restore_collections_predicate(key):  # type: ignore[misc]
            del meta_graph.collection_def[key]
    variables = restore_collections(graph, meta_graph, prefix, Variable)

    if not meta_graph.HasField("saver_def"):
        return Saver(variables) if variables else None

    saver_def = meta_graph.saver_def
    for field in ("filename_tensor_name", "save_tensor_name", "restore_op_name"):
        setattr(saver_def, field, prefix + getattr(saver_def, field))
    return Saver(saver_def=saver_def)


def _placeholder(spec: Any) -> Any:
    if not isinstance(spec, TensorSpec):
        return spec
    return highlevel.placeholder(spec.dtype, spec.shape, spec.name or "argument")


def _fetch(result: Any) -> Any:
    if isinstance(result, Operation):
        return result
    layout = Layout(result)
    return layout.rebuilt(layout.tensors)


def wrap_function(fn: Callable[..., Any], signature: Any, name: str | None = None) -> Any:
    """Build a graph once, by calling `fn` with a placeholder for each spec, and give a function.

    As in a session, a call runs only what the results depend on. New variables are initialized at
    once, and `prune` makes a function of any other part of the graph.
    """
    live, used = LiveGraph(), UsedVariables()
    with mode.building(None), live.graph.as_default(), mode.listening(used):
        arguments = nest.map_structure(_placeholder, tuple(signature))
        fetches = nest.map_structure(_fetch, fn(*arguments))

        made = [variable for variable in live.variables_in_graph() if not variable._imported]
        if made:
            live.session.run(highlevel.variables_initializer(made, "wrapped_init"))

    live.variables += (variable for variable in used.found.values() if variable._eager is not None)
    live.share_state()

    leaves = nest.flatten(arguments)
    feeds = tuple(leaf for leaf in leaves if isinstance(leaf, highlevel.Tensor))
    taken = arguments if len(feeds) == len(leaves) else feeds  # Constants are not passed again.
    return WrappedFunction(live, name or "wrapped_function", taken, {}, fetches)
