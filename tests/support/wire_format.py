"""Protocol buffers by hand, for messages that no sound writer would make."""


def varint(value):
    value, encoded = value % 2**64, b""
    while value > 127:
        value, encoded = value >> 7, encoded + bytes([value & 127 | 128])
    return encoded + bytes([value])


def integer(number, value):
    """A field that holds an integer."""
    return varint(number << 3) + varint(value)


def field(number, *parts):
    """A field that holds text or a message."""
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def shape_field(number, dims):
    return field(number, *(field(2, integer(1, dim)) for dim in dims))


def node(name, op, *inputs, within=1, **attrs):
    entries = [field(5, field(1, key), field(2, value)) for key, value in attrs.items()]
    return field(within, field(1, name), field(2, op), *(field(3, x) for x in inputs), *entries)


def calling_chain(*callees):
    """A graph that calls f0, where each function calls the next of `callees`."""
    functions = [
        field(1, field(1, field(1, f"f{i}")), node("call", callee, within=3))
        for i, callee in enumerate(callees)
    ]
    return node("call", "f0") + field(2, *functions)
