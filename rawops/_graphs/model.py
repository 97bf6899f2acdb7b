"""SavedModels, which the C library loads, runs and saves."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .. import errors
from .._binding.dtypes import DType, as_dtype
from .._binding.library import (
    Pointer,
    c_text,
    c_texts,
    check,
    checked,
    collect,
    ffi,
    last_error,
    lib,
    text,
)
from .._binding.shapes import TensorShape, shape_by
from .._files.paths import PathLike, c_path
from .._tensors.tensor import EagerTensor, Tensor, adopt, strings_of, texts_of
from .graph import GraphCore, build_error
from .nodes import GraphTensor
from .session import SessionCore

_OBJECT_GRAPH_FIELD = 7
_MOST_TRIES = 100


class TensorInfo(NamedTuple):
    """An input or output of a signature. The dtype is None if rawops lacks it."""

    name: str
    dtype: DType | None
    shape: TensorShape


class Signature(NamedTuple):
    """A signature's inputs and outputs, each in the order of their keys."""

    inputs: dict[str, TensorInfo]
    outputs: dict[str, TensorInfo]


def find_model(path: PathLike) -> str:
    """The saved_model.pb or .pbtxt that a path means: itself, its folder, or their versions."""
    return os.fsdecode(strings_of(adopt(lib.ro_model_find(c_path(path))))[0])


def _binary_form(text_file: str) -> bytes:
    from .._messages.text import from_text  # It needs an optional package.

    with open(text_file, "rb") as file:
        try:
            return from_text("SavedModel", file.read()).SerializeToString()
        except errors.DataLossError as error:
            raise errors.DataLossError(f"cannot load '{text_file}': {error.message}") from None


def _c_signature(name: str | None) -> Pointer:
    return ffi.NULL if name is None else c_text(name, "a signature's name")


def _c_tags(tags: Iterable[str] | None) -> Pointer:
    if tags is None:
        return ffi.NULL
    return b",".join(c_text(tag, "a tag") for tag in ([tags] if isinstance(tags, str) else tags))


class Model:
    """One MetaGraph of a SavedModel. `data` stands for the contents of the file."""

    def __init__(
        self, path: PathLike, tags: Iterable[str] | None = None, data: bytes | None = None
    ) -> None:
        if data is None and (file := find_model(path)).endswith(".pbtxt"):
            data = _binary_form(file)

        self._source = c_path(path), _c_tags(tags), ffi.NULL if data is None else data
        self._size = len(data or b"")
        self._pointer = checked(lib.ro_model_open(*self._source, self._size))

    def start(self, session: SessionCore | None = None, prefix: str = "") -> None:
        """Import the graph, restore the variables and run the init op.

        Without a session it makes one, and reads the model again if a save replaces it meanwhile.
        """
        arguments = session._pointer if session else ffi.NULL, c_text(prefix, "the prefix")

        for tries_left in reversed(range(_MOST_TRIES)):
            if not lib.ro_model_start(self._pointer, *arguments):
                return
            error = last_error()
            if session or self._size or not (tries_left and isinstance(error, errors.AbortedError)):
                raise error
            self._pointer = checked(lib.ro_model_open(*self._source, 0))
            vars(self).pop("signatures", None)

    # What is known before the start.

    @property
    def folder(self) -> str:
        """The absolute path of the model's folder."""
        return os.fsdecode(ffi.string(lib.ro_model_folder(self._pointer)))

    @property
    def tag_sets(self) -> list[tuple[str, ...]]:
        """The tags of each MetaGraph in the file, with this one's first."""
        found: list[tuple[str, ...]] = []
        while tags := lib.ro_model_tags(self._pointer, len(found)):
            found.append(tuple(filter(None, text(tags).split(","))))
        return found

    @property
    def tags(self) -> tuple[str, ...]:
        """The tags of this MetaGraph."""
        return self.tag_sets[0]

    def _meta_graph(self) -> tuple[Pointer, int]:
        size = ffi.new("int64_t *")
        return checked(lib.ro_model_meta_graph(self._pointer, size)), size[0]

    @property
    def meta_graph(self) -> bytes:
        """The MetaGraphDef."""
        return bytes(ffi.buffer(*self._meta_graph()))

    @property
    def object_graph(self) -> bytes:
        """The SavedObjectGraph, which is empty for a model of TensorFlow 1."""
        found = lib.ro_message_get_bytes(*self._meta_graph(), _OBJECT_GRAPH_FIELD, 0)
        return strings_of(adopt(found))[0] if found else b""

    def _ports(self, signature: Pointer, part: int) -> dict[str, TensorInfo]:
        ports = {}

        for index in range(lib.ro_signature_count(self._pointer, signature, part)):
            port = self._pointer, signature, part, index
            dtype = lib.ro_signature_dtype(*port)
            ports[text(lib.ro_signature_key(*port))] = TensorInfo(
                text(lib.ro_signature_tensor_name(*port)),
                as_dtype(dtype) if dtype else None,
                shape_by(lib.ro_signature_shape, *port),
            )
        return ports

    @functools.cached_property
    def signatures(self) -> dict[str, Signature]:
        """The signatures, by name."""
        count = lib.ro_model_num_signatures(self._pointer)
        names = [lib.ro_model_signature_name(self._pointer, index) for index in range(count)]
        return {
            text(name): Signature(
                self._ports(name, lib.RO_INPUTS), self._ports(name, lib.RO_OUTPUTS)
            )
            for name in names
        }

    def signature(self, name: str | None) -> Signature:
        """The signature of a name. None is the only one, or else "serving_default"."""
        if lib.ro_signature_count(self._pointer, _c_signature(name), lib.RO_INPUTS) < 0:
            raise last_error()
        if name is None:
            name = next(iter(self.signatures)) if len(self.signatures) == 1 else "serving_default"
        return self.signatures[name]

    # What needs the start.

    def call(self, signature: str | None, inputs: Mapping[str, Tensor]) -> dict[str, EagerTensor]:
        """Run a signature on eager tensors."""
        keys = c_texts(inputs, "an input's key")
        given = ffi.new("char *[]", keys), [value.to_ptr() for value in inputs.values()], len(keys)
        wanted = self.signature(signature).outputs

        arguments = self._pointer, _c_signature(signature), *given, ffi.NULL, ..., len(wanted)
        outputs = collect(lib.ro_model_call, len(wanted), *arguments)
        if outputs is None:
            raise last_error()
        return dict(zip(wanted, map(adopt, outputs), strict=True))

    def missing_ops(self, signature: str | None) -> list[str]:
        """The ops that a signature has and rawops lacks."""
        return texts_of(adopt(lib.ro_signature_missing_ops(self._pointer, _c_signature(signature))))

    def save(self, path: PathLike) -> None:
        """Write the model as it was loaded, with the values that it has now."""
        check(lib.ro_model_save(self._pointer, c_path(path)))

    @property
    def variables(self) -> dict[str, EagerTensor]:
        """The handle of each variable, by its shared name."""
        if (count := lib.ro_model_num_variables(self._pointer)) < 0:
            raise last_error()
        names = [lib.ro_model_variable_name(self._pointer, index) for index in range(count)]
        return {text(name): adopt(lib.ro_model_variable(self._pointer, name)) for name in names}

    def variable(self, name: str) -> EagerTensor:
        """A variable's handle, by its shared name, its checkpoint key or its path of attributes."""
        return adopt(lib.ro_model_variable(self._pointer, c_text(name, "a variable's name")))

    def function(self, name: str) -> Pointer:
        """A finished C function of the library, which takes its arguments and its bound inputs."""
        return checked(lib.ro_model_function(self._pointer, c_text(name, "a function's name")))

    def object(self, node_id: int) -> EagerTensor:
        """What a node of the object graph is as a bound input."""
        return adopt(lib.ro_model_object(self._pointer, node_id))


def inline(
    function: GraphCore,
    graph: Pointer,
    context: Pointer,
    feeds: Sequence[tuple[Pointer, Tensor]],
    fetches: Sequence[Pointer],
    targets: Sequence[Pointer],
) -> list[GraphTensor]:
    """Copy a part of a C graph into a function, which captures the context's resources."""
    fed = [feed for feed, _ in feeds], function._input_pointers([value for _, value in feeds])
    outputs = ffi.new("ro_tensor *[]", len(fetches))

    arguments = *fed, len(feeds), fetches, outputs, len(fetches), targets, len(targets)
    if lib.ro_function_inline(function._pointer, graph, context, *arguments):
        raise build_error()
    return [function._tensor(output) for output in outputs]


class ModelDraft:
    """A context that gives an empty folder, whose files then replace a model's at one moment."""

    def __init__(self, path: PathLike) -> None:
        self._pointer = checked(lib.ro_model_draft_new(c_path(path)))

    def __enter__(self) -> str:
        return os.fsdecode(ffi.string(lib.ro_model_draft_path(self._pointer)))

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                check(lib.ro_model_draft_commit(self._pointer))
        finally:
            del self._pointer
