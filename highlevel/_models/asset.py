"""`Asset`: a file that travels with a model."""

from __future__ import annotations

import os
from typing import Any

from rawops import Tensor, errors
from rawops._runtime import EagerTensor, PathLike, convert, dtypes, files, static_value

from .._graphs.graph import init_scope
from .._ops.tensors import constant


class Asset:
    """A file that `saved_model.save` copies into the model. It converts to its `asset_path`."""

    def __init__(self, path: PathLike | Tensor) -> None:
        with init_scope():
            if not isinstance(path, Tensor):
                path = constant(os.fsencode(path), name="asset_path")
        if path.dtype is not dtypes.string or not path.shape.is_compatible_with([]):
            raise TypeError(f"an asset needs one path, but got {path!r:.80}")

        self._path = path
        if isinstance(path, EagerTensor):
            path._is_asset = True

    @property
    def asset_path(self) -> Tensor:
        """The path, as a string tensor. In a loaded model it leads into that model's folder."""
        return self._path

    def _as_dense_tensor(self) -> Tensor:
        return self._path

    def _checkpoint_children(self) -> dict[str, object]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Asset, (self._path,)


class AssetFiles:
    """The files that go into a model's `assets` folder, each under a name of its own."""

    def __init__(self) -> None:
        self._names: dict[bytes, str] = {}
        self._taken: set[str] = set()

    def add(self, path: Tensor) -> str:
        """The name that the file at a constant path gets."""
        source = static_value(convert(path))
        if not isinstance(source, bytes):
            raise TypeError(f"the path of an asset must be one constant string, not {path!r:.80}")
        if not os.path.isfile(source):
            raise errors.NotFoundError(f"the asset {os.fsdecode(source)!r} is not a file")

        if source not in self._names:
            name = stem = os.path.basename(source).decode(errors="replace")
            while name in self._taken:
                name = f"{stem}_{len(self._taken)}" if name == stem else name + "_"
            self._names[source] = name
            self._taken.add(name)
        return self._names[source]

    def copy_to(self, model: str) -> None:
        """Fill the `assets` folder of a model."""
        for source, name in self._names.items():
            files.make_folders(os.path.join(model, "assets"))
            with open(source, "rb") as file:
                files.replace_file(os.path.join(model, "assets", name), file.read())
