"""Writing a session's graph as a SavedModel, as TensorFlow 1 does."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rawops import Tensor
from rawops._runtime import Operation, PathLike, files, messages

from .._graphs.context import GraphKeys
from .._graphs.graph import get_default_graph
from ..train._saver import Saver
from .asset import AssetFiles
from .constants import ASSETS_KEY, PREDICT_METHOD_NAME
from .meta_graph import meta_graph_of, write_model
from .tensor_infos import NOT_SIGNATURES, tensor_info

_MAIN_OP, _LEGACY_INIT_OP = "saved_model_main_op", "legacy_init_op"


def _check_signatures(signatures: Mapping[str, Any]) -> None:
    for key, signature in signatures.items():
        if key in NOT_SIGNATURES:
            raise KeyError(f"a signature cannot have the key {key!r}")

        for name, info in [*signature.inputs.items(), *signature.outputs.items()]:
            encoding = info.WhichOneof("encoding")
            if encoding is None or (encoding != "composite_tensor" and not info.dtype):
                raise AssertionError(f"{name!r} in the signature {key!r} needs a name and a dtype")


class SavedModelBuilder:
    """Collects graphs that share one set of variables. The folder is no model until `save`."""

    def __init__(self, export_dir: PathLike) -> None:
        self._folder = os.fsdecode(export_dir)
        if os.path.exists(self._folder) and os.listdir(self._folder):
            raise AssertionError(f"the folder {self._folder!r} already exists, and is not empty")

        files.make_folders(self._folder)
        self._meta_graphs: list[Any] = []
        self._has_variables = False
        self._assets = AssetFiles()

    def add_meta_graph_and_variables(
        self,
        sess: Any,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the session's graph under these tags, and write its variables.

        A loader runs `main_op` after it has restored them. `assets_collection` has the constants
        that name files, which are copied into the model.
        """
        if self._has_variables:
            raise AssertionError("the variables have been added: use `add_meta_graph` for more")

        with sess.graph.as_default():
            saver = saver or Saver(allow_empty=True)
            prefix = os.path.join(self._folder, "variables", "variables")
            saver.save(sess, prefix, write_meta_graph=False, write_state=False)
            main_op = legacy_init_op if main_op is None else main_op
            self._add(tags, signature_def_map, assets_collection, main_op, saver)
        self._has_variables = True

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the default graph under other tags. Its variables take the values of the first."""
        if not self._has_variables:
            raise AssertionError("add the first graph with `add_meta_graph_and_variables`")

        saver = saver or Saver(allow_empty=True)
        main_op = legacy_init_op if main_op is None else main_op
        self._add(tags, signature_def_map, assets_collection, main_op, saver)

    def _add(self, tags: Any, signatures: Any, assets: Any, main_op: Any, saver: Saver) -> None:
        graph = get_default_graph()
        _check_signatures(signatures or {})

        meta_graph = meta_graph_of(graph, saver)
        meta_graph.meta_info_def.tags = [tags] if isinstance(tags, str) else tags
        meta_graph.signature_def = signatures or {}

        collections = meta_graph.collection_def
        if main_op is not None:
            if not isinstance(main_op, Operation):
                raise TypeError(f"main_op must be an operation, but it is {main_op!r:.80}")
            collections.pop(_LEGACY_INIT_OP, None)
            collections[_MAIN_OP] = {"node_list": {"value": [main_op.name]}}

        # A graph that was loaded has this collection already, with the names in its own folder.
        collections.pop(ASSETS_KEY, None)
        for path in assets or ():
            collections[ASSETS_KEY].any_list.value.append(self._asset(path))
        self._meta_graphs.append(meta_graph)

    def _asset(self, path: Any) -> Any:
        name = self._assets.add(path)
        asset = messages.AssetFileDef(tensor_info={"name": path.name}, filename=name)
        return {
            "type_url": "type.googleapis.com/tensorflow.AssetFileDef",
            "value": asset.SerializeToString(),
        }

    def save(self, as_text: bool = False) -> bytes:
        """Write the assets and then the graphs, and give the path of the `saved_model.pb`."""
        self._assets.copy_to(self._folder)
        return os.fsencode(write_model(self._folder, self._meta_graphs, as_text))


def simple_save(
    session: Any,
    export_dir: PathLike,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: Operation | None = None,
) -> None:
    """Write a session's graph with the tag "serve", and one signature, "serving_default"."""
    if not inputs or not outputs:
        raise ValueError("a signature needs inputs and outputs")

    signature = messages.SignatureDef(
        inputs={key: tensor_info(tensor) for key, tensor in inputs.items()},
        outputs={key: tensor_info(tensor) for key, tensor in outputs.items()},
        method_name=PREDICT_METHOD_NAME,
    )
    assets = session.graph.get_collection(GraphKeys.ASSET_FILEPATHS)

    builder = SavedModelBuilder(export_dir)
    builder.add_meta_graph_and_variables(
        session, ["serve"], {"serving_default": signature}, assets, main_op=legacy_init_op
    )
    builder.save()
