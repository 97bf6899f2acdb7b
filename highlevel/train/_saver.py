"""TensorFlow 1's `Saver`: checkpoints that match variables by name."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from rawops import errors
from rawops._runtime import PathLike, files
from rawops._runtime.paths import STATE_FILE, is_bundle

from .._checkpoints.by_name import entries_for, entry_for, joined, restore_entries
from .._checkpoints.saving import refuse_in_function, stored
from .._graphs.collecting import get_collection, global_variables
from .._graphs.context import GraphKeys
from .._graphs.graph import executing_eagerly, get_default_graph
from .._unsupported import refuse
from ._checkpoint import number_in
from ._history import History


class Saver:
    """Saves variables under their names, in TensorFlow's format, and restores them.

    `var_list` is a list, or a dict that gives other names, and by default the graph's global
    variables. The latest `max_to_keep` checkpoints are kept; None or 0 keeps all. A saver writes
    one data file, and adds no node to a graph until `as_saver_def`. In eager mode `sess` is None.
    With `reshape`, a stored tensor may have another shape of as many elements. With a
    `saver_def` it runs the nodes which that names, and keeps as many checkpoints as that says.
    """

    _reshapes = False
    _scope = "save"
    _def: Any = None  # The SaverDef of the nodes that this saver has in its graph, if any.
    _nodes: Any = None  # Those nodes, if they came with the graph and so do the work.
    _variables: dict[str, Any] | None

    def __init__(
        self,
        var_list: Mapping[str, Any] | Iterable[Any] | None = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: Any = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = 2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        if builder or write_version != 2:
            raise NotImplementedError("builder and write_version=1 are not supported")
        if defer_build and var_list is not None:
            raise ValueError("with defer_build, `build` finds the variables: leave out var_list")

        self._history = History(max(max_to_keep or 0, 0), keep_checkpoint_every_n_hours)
        self._step_digits = 8 if pad_step_number else 1
        self._relative = save_relative_paths
        self._reshapes = reshape
        self._scope = name or self._scope
        self._allows_empty = allow_empty
        self._variables = None
        if saver_def is not None:
            self._take_nodes(saver_def)
        elif not defer_build:
            self._find_variables(var_list)

    def _take_nodes(self, saver_def: Any) -> None:
        from ._saver_nodes import SaverNodes

        self._nodes, self._def = SaverNodes(get_default_graph(), saver_def), saver_def
        self._history = History(
            max(saver_def.max_to_keep, 0), saver_def.keep_checkpoint_every_n_hours
        )
        self._variables = {}

    def _find_variables(self, var_list: Any) -> None:
        if var_list is None:
            if executing_eagerly():
                raise RuntimeError("in eager mode a Saver needs a var_list")
            var_list = global_variables() + get_collection(GraphKeys.SAVEABLE_OBJECTS)

        if isinstance(var_list, Mapping):
            entries = {name: entry_for(item) for name, item in var_list.items()}
        else:
            entries = entries_for(var_list)
        if not entries and not self._allows_empty:
            raise ValueError("there are no variables to save")
        self._variables = entries

    def build(self) -> None:
        """After `defer_build`, take the graph's global variables as they are by now."""
        if self._variables is None:
            self._find_variables(None)

    def _entries(self) -> dict[str, Any]:
        if self._variables is None:
            raise RuntimeError("this Saver was made with defer_build: call `build` first")
        return self._variables

    def _graph(self) -> Any:
        """The graph of the variables."""
        if self._nodes:
            return self._nodes.graph

        variables = (v[0] if isinstance(v, list) else v for v in self._entries().values())
        return next((v._handle.graph for v in variables if v._eager is None), None)

    def _with_options(self, saver_def: Any) -> Any:
        saver_def.max_to_keep = self._history._max_to_keep or 0
        saver_def.keep_checkpoint_every_n_hours = self._history._hours or 0
        return saver_def

    def as_saver_def(self) -> Any:
        """Add the nodes that save and restore from another language, once, and give their names."""
        from .._models.meta_graph import saver_def_for

        if self._def is None:
            if self._graph() is None and executing_eagerly():
                raise RuntimeError("in eager mode a Saver has no nodes")

            graph = self._graph() or get_default_graph()
            with (
                graph.as_default(),
                graph.control_dependencies(None),
                graph.name_scope(self._scope),
            ):
                added = saver_def_for(self._entries(), self._reshapes, lambda v: v.handle)
            self._def = self._with_options(added)
        return self._def

    saver_def = property(as_saver_def)

    def _def_with(self, additions: Any) -> Any:
        """The SaverDef for an export. Nodes that the graph lacks go among the additions."""
        if self._def is not None:
            return self._def
        return self._with_options(additions.saver_def(self._entries(), self._reshapes))

    def export_meta_graph(
        self,
        filename: PathLike | None = None,
        collection_list: Iterable[str] | None = None,
        as_text: bool = False,
        export_scope: str | None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> Any:
        """The graph with this saver as a MetaGraphDef, which is also written to any `filename`."""
        from .._models.meta_graph import meta_graph_of, write_message

        refuse(export_scope=export_scope or None)
        meta_graph = meta_graph_of(self._graph(), self, collection_list)
        if filename:
            write_message(filename, meta_graph, as_text)
        return meta_graph

    def _write_meta_graph(self, path: str) -> None:
        """The values matter more than the graph, so one that cannot be exported loses no save."""
        try:
            self.export_meta_graph(path)
        except (ValueError, errors.UnimplementedError, errors.ResourceExhaustedError) as error:
            warnings.warn(f"{path!r} was not written: {error}", RuntimeWarning, stacklevel=2)

    @property
    def last_checkpoints(self) -> list[str]:
        """The prefixes of the checkpoints that are kept, the oldest first."""
        return list(self._history.times)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[PathLike]) -> None:
        """Take over those of these checkpoints that exist, so that they are deleted in turn."""
        prefixes = filter(is_bundle, map(os.fsdecode, checkpoint_paths))
        self._history.times = {prefix: os.path.getmtime(prefix + ".index") for prefix in prefixes}

    def set_last_checkpoints_with_time(
        self, last_checkpoints_with_time: Iterable[tuple[PathLike, float]]
    ) -> None:
        """Replace the list of the checkpoints that are kept, and the times of their saves."""
        self._history.times = {os.fsdecode(path): when for path, when in last_checkpoints_with_time}

    def set_last_checkpoints(self, last_checkpoints: Iterable[PathLike]) -> None:
        """The same for checkpoints of unknown age."""
        self.set_last_checkpoints_with_time((path, time.time()) for path in last_checkpoints)

    def save(
        self,
        sess: Any,
        save_path: PathLike,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Save under the prefix, with "-" and any `global_step` after it, and give that prefix.

        The graph goes to a `.meta` file beside the values, for `import_meta_graph`.
        """
        prefix = os.fsdecode(save_path)
        if global_step is not None:
            prefix += f"-{number_in(global_step, sess):0{self._step_digits}d}"

        if os.path.dirname(latest_filename or ""):
            raise ValueError(f"latest_filename must have no folder, but it is {latest_filename!r}")
        if os.path.basename(prefix) == (latest_filename or STATE_FILE):
            raise ValueError(f"{prefix!r} is the name of the folder's list of checkpoints")
        if not self._entries() and not self._nodes:
            return None

        def write() -> None:
            if self._nodes:
                self._nodes.save(sess, prefix)
            else:
                values = stored(joined(self._entries(), sess), sess)
                files.write(prefix, files.TENSOR_BUNDLE, values)
            if write_meta_graph and self._graph() is not None:
                self._write_meta_graph(f"{prefix}.{meta_graph_suffix}")

        if write_state:
            self._history.save(prefix, write, latest_filename, self._relative)
        else:
            write()
        return prefix

    def restore(self, sess: Any, save_path: PathLike | None) -> None:
        """Restore all of the variables, or on any failure none. They need not be initialized."""
        refuse_in_function("restore")
        if not self._entries() and not self._nodes:
            return
        if save_path is None:
            raise ValueError("there is nothing to restore: save_path is None")

        try:
            reader = files.Reader(save_path)
        except errors.NotFoundError as error:
            raise ValueError(f"save_path is not a valid checkpoint: {error.message}") from None

        if self._nodes:
            self._nodes.restore(sess, reader.path)
        else:
            restore_entries(reader, self._entries(), sess, self._reshapes)
