"""TensorFlow 1's `Saver`: checkpoints that match variables by name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rawops import errors
from rawops._runtime import PathLike, files
from rawops._runtime.paths import STATE_FILE, is_bundle

from .._checkpoints.saving import by_own_names, refuse_in_function, restore, stored
from .._graphs.graph import executing_eagerly, global_variables
from ._checkpoint import number_in
from ._history import History


class Saver:
    """Saves variables under their names, in TensorFlow's format, and restores them.

    `var_list` is a list, or a dict that gives other names, and by default the graph's global
    variables. The latest `max_to_keep` checkpoints are kept; None or 0 keeps all. A saver adds no
    node to a graph, and writes one data file and no `.meta` file. In eager mode `sess` is None.
    """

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
        if reshape or saver_def or builder or defer_build or write_version != 2:
            raise NotImplementedError(
                "reshape, saver_def, builder, defer_build and write_version=1 are not supported"
            )
        if var_list is None:
            if executing_eagerly():
                raise RuntimeError("in eager mode a Saver needs a var_list")
            var_list = global_variables()

        if isinstance(var_list, Mapping):
            self._variables = dict(var_list)
            for variable in var_list.values():
                by_own_names([variable])  # It refuses anything else.
        else:
            self._variables = by_own_names(var_list)
        if not self._variables and not allow_empty:
            raise ValueError("there are no variables to save")

        self._history = History(max(max_to_keep or 0, 0), keep_checkpoint_every_n_hours)
        self._step_digits = 8 if pad_step_number else 1
        self._relative = save_relative_paths

    @property
    def last_checkpoints(self) -> list[str]:
        """The prefixes of the checkpoints that are kept, the oldest first."""
        return list(self._history.times)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[PathLike]) -> None:
        """Take over those of these checkpoints that exist, so that they are deleted in turn."""
        prefixes = filter(is_bundle, map(os.fsdecode, checkpoint_paths))
        self._history.times = {prefix: os.path.getmtime(prefix + ".index") for prefix in prefixes}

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
        """Save under the prefix, with "-" and any `global_step` after it, and give that prefix."""
        prefix = os.fsdecode(save_path)
        if global_step is not None:
            prefix += f"-{number_in(global_step, sess):0{self._step_digits}d}"

        if os.path.dirname(latest_filename or ""):
            raise ValueError(f"latest_filename must have no folder, but it is {latest_filename!r}")
        if os.path.basename(prefix) == (latest_filename or STATE_FILE):
            raise ValueError(f"{prefix!r} is the name of the folder's list of checkpoints")
        if not self._variables:
            return None

        def write() -> None:
            files.write(prefix, files.TENSOR_BUNDLE, stored(self._variables, sess))

        if write_state:
            self._history.save(prefix, write, latest_filename, self._relative)
        else:
            write()
        return prefix

    def restore(self, sess: Any, save_path: PathLike | None) -> None:
        """Restore all of the variables, or on any failure none. They need not be initialized."""
        refuse_in_function("restore")
        if not self._variables:
            return
        if save_path is None:
            raise ValueError("there is nothing to restore: save_path is None")

        try:
            reader = files.Reader(save_path)
        except errors.NotFoundError as error:
            raise ValueError(f"save_path is not a valid checkpoint: {error.message}") from None
        restore(reader, list(self._variables.items()), sess, errors.InvalidArgumentError)
