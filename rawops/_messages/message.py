"""Messages that behave like those of the `protobuf` package.

A message keeps its bytes, decodes its own fields when one is first read, and encodes them again
only after a change. So a graph that passes through costs nothing, and comes out as it went in.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, MutableSequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from . import schema, wire

_M = TypeVar("_M", bound="Message")


class Field(NamedTuple):
    """A field of the schema. `kind` names a scalar or a message, and `key` is set for a map."""

    number: int
    name: str
    kind: str
    repeated: bool = False
    key: str = ""
    group: str = ""
    enum: str = ""

    @classmethod
    def parse(cls, text: str) -> Field:
        number, name, spelled, *group = text.replace("@", "").split()
        key, _, kind = spelled.strip("[]{}").rpartition(":")
        enum = kind if kind in schema.ENUMS else ""
        kind = "int32" if enum else kind
        return cls(int(number), name, kind, spelled[0] == "[", key, "".join(group), enum)

    @property
    def holds_messages(self) -> bool:
        return self.kind in schema.MESSAGES

    @property
    def wire(self) -> int:
        return wire.SIZED if self.key or self.holds_messages else wire.wire_of(self.kind)

    def entry(self) -> tuple[Field, Field]:
        """The two fields of a map's entry."""
        return Field(1, self.name, self.key), self._replace(number=2, key="")


class Message:
    """A protocol buffer. Keywords set its fields, and a dict or bytes may stand for a message."""

    _fields: ClassVar[dict[str, Field]] = {}
    _numbered: ClassVar[dict[int, Field]] = {}

    _data: memoryview | None = memoryview(b"")  # None after a change.
    _values: dict[str, Any] | None = None  # None until the bytes are decoded.
    _unknown: tuple[Any, ...] = ()  # Fields that the schema lacks, which are written back.
    _parent: tuple[weakref.ref[Message], Field] | None = None
    _present = True  # False for a field that was read, and never set.

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            if value is not None:
                setattr(self, name, value)

    # Bytes.

    @classmethod
    def FromString(cls: type[_M], serialized: bytes) -> _M:
        """The message that these bytes hold."""
        message = cls()
        message.ParseFromString(serialized)
        return message

    def ParseFromString(self, serialized: bytes) -> int:
        """Replace the contents with those of the bytes, and give their length."""
        if not isinstance(serialized, bytes | bytearray | memoryview):
            raise TypeError(f"expected bytes, but got {serialized!r:.80}")

        data = memoryview(bytes(serialized))
        values, unknown = self._decode(data)
        self._change()
        self._data, self._values, self._unknown = data, values, unknown
        return len(data)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        """The bytes of the message, which are always the same for the same steps."""
        data = self._encoded()
        return (
            data.obj if isinstance(data.obj, bytes) and len(data.obj) == len(data) else bytes(data)
        )

    def ByteSize(self) -> int:
        """The length of those bytes."""
        return len(self._encoded())

    def _decode(self, data: memoryview) -> tuple[dict[str, Any], tuple[Any, ...]]:
        values: dict[str, Any] = {}
        parts: dict[Field, list[memoryview]] = {}
        unknown = []

        for number, wire_type, payload in wire.read_fields(data):
            field = self._numbered.get(number)
            if field is None:
                unknown += wire.write_field(number, wire_type, payload)
            elif field.repeated or field.key:
                if field.name not in values:
                    values[field.name] = self._empty(field)
                values[field.name]._read(wire_type, payload)
            else:
                self._drop_rivals(values, field)
                if field.holds_messages and field.name in values:
                    parts.setdefault(field, [values[field.name]._data]).append(payload)
                values[field.name] = self._item(field, wire_type, payload)

        for field, pieces in parts.items():  # A message that comes twice is merged.
            if field.name in values:
                values[field.name]._data = memoryview(b"".join(pieces))
        return values, tuple(unknown)

    def _encoded(self) -> memoryview:
        if self._data is None:
            pieces: list[Any] = []
            for field, value in self.ListFields():
                many = field.repeated or field.key
                pieces += value._write() if many else _written(field, value)
            self._data = memoryview(b"".join([*pieces, *self._unknown]))
        return self._data

    # Fields.

    def _decoded(self) -> dict[str, Any]:
        if self._values is None:
            values, self._unknown = self._decode(self._encoded())
            return vars(self).setdefault("_values", values)  # type: ignore[no-any-return]
        return self._values

    def _field(self, name: str) -> Field:
        if name not in self._fields:
            raise AttributeError(f"a {type(self).__name__} has no field named {name!r}")
        return self._fields[name]

    def _item(self, field: Field, wire_type: int, payload: Any) -> Any:
        """One value of a field, from its payload."""
        if wire_type != field.wire:
            raise wire.damaged(f"the {field.name} of a {type(self).__name__} has the wrong type")
        if not field.holds_messages:
            return wire.decode(field.kind, payload)

        child = object.__new__(message_class(field.kind))
        vars(child).update(_data=payload, _parent=(weakref.ref(self), field))
        return child

    def _copied(self, field: Field, value: Any) -> Any:
        """One value of a field, from what a user gave."""
        if field.holds_messages:
            return self._item(field, wire.SIZED, memoryview(_bytes_of(field.kind, value)))
        if field.enum and isinstance(value, str):
            value = schema.ENUMS[field.enum].get(value, value)
        try:
            return wire.checked(field.kind, value)
        except TypeError:
            wanted = f"{type(self).__name__}.{field.name} holds {field.enum or field.kind}"
            raise TypeError(f"{wanted}, but got {value!r:.80}") from None

    def _empty(self, field: Field) -> Any:
        if field.key or field.repeated:
            return (Map if field.key else Repeated)(self, field)
        return self._item(field, field.wire, _NOTHING[field.wire])

    def _drop_rivals(self, values: dict[str, Any], field: Field) -> None:
        for name in [*values] if field.group else ():
            if self._fields[name].group == field.group and name != field.name:
                dropped = values[name]
                if getattr(dropped, "_present", True):
                    del values[name]

    def _change(self) -> None:
        """Note a change in this message, and so in all those that hold it."""
        message: Message | None = self
        while message is not None:
            message._decoded()
            message._data, message._present = None, True
            if message._parent is None:
                break
            reference, field = message._parent
            if (message := reference()) is not None:
                message._drop_rivals(message._decoded(), field)

    def __getattr__(self, name: str) -> Any:
        field, values = self._field(name), self._decoded()
        if name in values:
            return values[name]

        empty = self._empty(field)
        if isinstance(empty, Message):
            empty._present = False
        return values.setdefault(name, empty) if isinstance(empty, Message | _Many) else empty

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_":
            vars(self)[name] = value
            return

        field, values = self._field(name), self._decoded()
        if field.repeated or field.key:
            items = self._empty(field)
            items.MergeFrom(value)
            values[name] = items
        else:
            values[name] = self._copied(field, value)
            self._drop_rivals(values, field)
        self._change()

    def _is_set(self, field: Field) -> bool:
        value = self._decoded().get(field.name)
        if isinstance(value, Message):
            return value._present
        return value is not None if field.group else bool(value)

    def ListFields(self) -> list[tuple[Field, Any]]:
        """The fields that are set, with their values."""
        fields = sorted(self._fields[name] for name in self._decoded())
        return [(field, getattr(self, field.name)) for field in fields if self._is_set(field)]

    def HasField(self, name: str) -> bool:
        """Whether a field is set."""
        return self._is_set(self._field(name))

    def WhichOneof(self, group: str) -> str | None:
        """The name of the field that is set, among those that exclude each other."""
        return next((field.name for field, _ in self.ListFields() if field.group == group), None)

    def ClearField(self, name: str) -> None:
        """Unset a field."""
        self._decoded().pop(self._field(name).name, None)
        self._change()

    def SetInParent(self) -> None:
        """Make this message count as set, though it be empty."""
        self._change()

    def CopyFrom(self, other: Any) -> None:
        """Replace the contents with those of another message, ours or TensorFlow's."""
        self.ParseFromString(_bytes_of(type(self).__name__, other))

    def MergeFrom(self, other: Any) -> None:
        """Take the fields that another message has set, and append its lists."""
        self.ParseFromString(self.SerializeToString() + _bytes_of(type(self).__name__, other))

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._encoded() == other._encoded() or self.ListFields() == other.ListFields()

    def __reduce__(self) -> Any:
        return parse, (type(self).__name__, self.SerializeToString())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        fields = ", ".join(f"{field.name}={value!r}" for field, value in self.ListFields())
        return f"{type(self).__name__}({fields})"


_NOTHING = {
    wire.SIZED: memoryview(b""),
    wire.VARINT: 0,
    wire.FIXED32: bytes(4),
    wire.FIXED64: bytes(8),
}


def _written(field: Field, value: Any) -> list[Any]:
    payload = value._encoded() if field.holds_messages else wire.encode(field.kind, value)
    return wire.write_field(field.number, field.wire, payload)


def _bytes_of(kind: str, value: Any) -> bytes:
    if isinstance(value, Mapping):
        value = message_class(kind)(**value)
    if isinstance(value, bytes):
        return value

    wrong = isinstance(value, Message) and type(value).__name__ != kind
    if wrong or not hasattr(value, "SerializeToString"):
        raise TypeError(f"expected a {kind}, but got {type(value).__name__}")
    return value.SerializeToString()  # type: ignore[no-any-return]


class _Many:
    """What lists and maps share. They copy what they are given."""

    _items: Any

    def __init__(self, owner: Message, field: Field) -> None:
        self._owner, self._kind, self._field = weakref.ref(owner), type(owner), field
        self._items = {} if field.key else []

    @property
    def _message(self) -> Message:
        owner = self._owner()
        return self._kind() if owner is None else owner

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)  # type: ignore[no-any-return]

    def __delitem__(self, key: Any) -> None:
        del self._items[key]
        self._message._change()

    def __eq__(self, other: object) -> bool:
        return bool(self._items == getattr(other, "_items", other))

    def __repr__(self) -> str:
        return repr(self._items)


class Repeated(_Many, MutableSequence[Any]):
    """The values of a repeated field."""

    def _read(self, wire_type: int, payload: Any) -> None:
        if wire_type == wire.SIZED != self._field.wire:
            self._items += wire.unpack(self._field.kind, payload)
        else:
            self._items.append(self._message._item(self._field, wire_type, payload))

    def _write(self) -> list[Any]:
        field = self._field
        if field.wire != wire.SIZED:
            return wire.write_field(field.number, wire.SIZED, wire.pack(field.kind, self._items))
        return [piece for item in self._items for piece in _written(field, item)]

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        copied = functools.partial(self._message._copied, self._field)
        self._items[index] = [*map(copied, value)] if isinstance(index, slice) else copied(value)
        self._message._change()

    def insert(self, index: int, value: Any) -> None:
        self[index:index] = [value]

    def extend(self, values: Iterable[Any]) -> None:
        self[len(self) :] = values

    MergeFrom = extend

    def add(self, **fields: Any) -> Any:
        """Append a new message, and give it."""
        self.append(fields)
        return self._items[-1]


class Map(_Many, MutableMapping[Any, Any]):
    """The entries of a map. Indexing one of messages by a new key adds an empty message."""

    def _read(self, wire_type: int, payload: Any) -> None:
        if wire_type != wire.SIZED:
            raise wire.damaged(f"the {self._field.name} of a {self._kind.__name__} are no map")

        found = {number: rest for number, *rest in wire.read_fields(payload)}
        key, value = (
            self._message._item(field, *found[field.number])
            if field.number in found
            else self._message._empty(field)
            for field in self._field.entry()
        )
        self._items[key] = value

    def _write(self) -> list[Any]:
        key_field, value_field = self._field.entry()
        pieces = []
        for key, value in sorted(self._items.items()):
            entry = b"".join(_written(key_field, key) + _written(value_field, value))
            pieces += wire.write_field(self._field.number, wire.SIZED, entry)
        return pieces

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def get(self, key: Any, default: Any = None) -> Any:
        return self._items.get(key, default)

    def __getitem__(self, key: Any) -> Any:
        if key not in self._items and self._field.holds_messages:
            self[key] = b""
        return self._items[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        key_field, value_field = self._field.entry()
        message = self._message
        self._items[message._copied(key_field, key)] = message._copied(value_field, value)
        message._change()

    def MergeFrom(self, other: Mapping[Any, Any]) -> None:
        self.update(other)


@functools.cache
def message_class(name: str) -> type[Message]:
    """The class of a message in the schema. It has its enums' values, such as `SaverDef.V2`."""
    fields = [Field.parse(text) for text in schema.MESSAGES[name]]
    members: dict[str, Any] = {
        "__doc__": f"TensorFlow's message {name}.",
        "_fields": {field.name: field for field in fields},
        "_numbered": {field.number: field for field in fields},
    }
    for field in fields:
        if field.enum in schema.INNER_ENUMS:
            members |= schema.ENUMS[field.enum]
    return type(name, (Message,), members)


def parse(name: str, serialized: bytes) -> Message:
    """The message of a class in the schema that these bytes hold."""
    return message_class(name).FromString(serialized)
