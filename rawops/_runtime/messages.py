"""TensorFlow's protocol buffers. Each message of the schema is a class here, as `SignatureDef`."""

import typing as _typing

from .._messages import schema
from .._messages.message import message_class as _message_class


def __getattr__(name: str) -> _typing.Any:
    if name in ("from_text", "to_text"):  # They import an optional package.
        from .._messages import text

        return getattr(text, name)
    if name not in schema.MESSAGES:
        raise AttributeError(f"there is no message named {name!r}")
    return _message_class(name)
