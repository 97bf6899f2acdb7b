"""The text form of messages, which the `protobuf` package reads and writes by our schema."""

from __future__ import annotations

import codecs
import functools
from typing import Any

from ..errors import DataLossError
from . import schema
from .message import Field, Message, message_class, parse

try:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
except ImportError as error:
    raise ImportError("the text form needs protobuf: pip install 'rawops[protobuf]'") from error

_Described = descriptor_pb2.FieldDescriptorProto


def _describe(owner: Any, field: Field) -> None:
    described = owner.field.add(name=field.name, number=field.number)
    many = field.repeated or field.key
    described.label = _Described.LABEL_REPEATED if many else _Described.LABEL_OPTIONAL

    if field.key:
        entry = owner.nested_type.add(name=field.name.title().replace("_", "") + "Entry")
        entry.options.map_entry = True
        for name, part in zip(("key", "value"), field.entry(), strict=True):
            _describe(entry, part._replace(name=name))
        described.type, described.type_name = _Described.TYPE_MESSAGE, entry.name
    elif field.holds_messages:
        described.type = _Described.TYPE_MESSAGE
        described.type_name = ".google.protobuf.Any" if field.kind == "Any" else field.kind
    elif field.enum:
        described.type, described.type_name = _Described.TYPE_ENUM, field.enum
    else:
        described.type = getattr(_Described, f"TYPE_{field.kind.upper()}")

    if field.group:
        if not owner.oneof_decl:
            owner.oneof_decl.add(name=field.group)
        described.oneof_index = 0


@functools.cache
def _pool() -> Any:
    """A pool of our own, as TensorFlow may have registered the same names in the default one."""
    standard = descriptor_pb2.FileDescriptorProto(name="any.proto", package="google.protobuf")
    ours = descriptor_pb2.FileDescriptorProto(name="models.proto", package="tensorflow")
    ours.dependency.append(standard.name)
    standard.syntax = ours.syntax = "proto3"

    for name, values in schema.ENUMS.items():
        ours.enum_type.add(name=name, value=[{"name": k, "number": n} for k, n in values.items()])
    for name in schema.MESSAGES:
        described = (standard if name == "Any" else ours).message_type.add(name=name)
        for field in message_class(name)._fields.values():
            _describe(described, field)

    pool = descriptor_pool.DescriptorPool()
    pool.Add(standard)
    pool.Add(ours)
    return pool


def _twin(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"tensorflow.{name}"))()


def from_text(name: str, data: bytes) -> Message:
    """The message of a class in the schema that a text file's bytes hold."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        lines = data.decode("utf-16" if utf16 else "utf-8-sig").replace("\r\n", "\n")
        twin = text_format.Merge(lines.replace("\r", "\n"), _twin(name), descriptor_pool=_pool())
    except (text_format.ParseError, UnicodeError, RecursionError) as error:
        raise DataLossError(f"the text is not that of a {name}: {error!s:.300}") from None
    return parse(name, twin.SerializeToString(deterministic=True))


def to_text(name: str, serialized: bytes) -> str:
    """The text of a message, given its class in the schema and its bytes."""
    twin = _twin(name)
    twin.ParseFromString(serialized)
    return str(text_format.MessageToString(twin, descriptor_pool=_pool()))
