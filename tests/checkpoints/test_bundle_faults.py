"""Tensor bundles whose checksums are right, and whose contents are wrong."""

import struct

import pytest
from wire_format import field, integer, shape_field, varint

import highlevel as hl
from highlevel import errors

UINT8, STRING = 4, 7
HEADER = integer(1, 1)
MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)


def checksum(data):
    """CRC-32C, masked as in LevelDB."""
    crc = 2**32 - 1
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 2**32 - 1
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def block(items, restarts=1, compression=0):
    body = b"".join(b"\0" + varint(len(k)) + varint(len(v)) + k + v for k, v in items)
    body += struct.pack("<IIB", 0, restarts, compression)
    return body + checksum(body)


def index(items, **faults):
    def pointer(offset, target):
        return varint(offset) + varint(len(target) - 5)

    entries, filters = block(items, **faults), block([])
    blocks = block([(b"\xff", pointer(0, entries))])
    footer = pointer(len(entries), filters) + pointer(len(entries + filters), blocks)
    return entries + filters + blocks + footer.ljust(40, b"\0") + MAGIC


def entry(dims, data, offset=0, dtype=UINT8, shard=0):
    place = integer(3, shard) + integer(4, offset) + integer(5, len(data))
    return integer(1, dtype) + shape_field(2, dims) + place + b"\x35" + checksum(data)


def single(value, header=HEADER, **faults):
    return index([(b"", header), (b"v", value)], **faults)


def in_parts(length, listed, stored=None):
    """A vector `v` of DATA. A part is its start and length, and those `listed` may be `stored`."""
    parts = [
        (
            b"\0v\0\1\1\1" + bytes([128 + start, 128 + size]),
            entry([size], DATA[start:][:size], start),
        )
        for start, size in stored or listed
    ]
    slices = [
        field(
            7,
            *(field(1, integer(1, a), integer(2, b)) for a, b in zip(p[::2], p[1::2], strict=True)),
        )
        for p in listed
    ]
    whole = integer(1, UINT8) + shape_field(2, [length]) + b"".join(slices)
    return index([(b"", HEADER), *parts, (b"v", whole)])


DATA = bytes([1, 2, 3, 4])
SOUND = entry([4], DATA)


@pytest.fixture
def read(tmp_path):
    def write_and_read(index_bytes):
        (tmp_path / "m.index").write_bytes(index_bytes)
        (tmp_path / "m.data-00000-of-00001").write_bytes(DATA)
        return hl.train.load_variable(tmp_path / "m", "v")

    return write_and_read


def test_the_sound_ones_open(read):
    assert read(single(SOUND)).tolist() == list(DATA)
    assert read(in_parts(4, [(0, 1), (1, 3)])).tolist() == list(DATA)


def each(*cases):
    return pytest.mark.parametrize("data, message", cases, ids=[message for _, message in cases])


@each(
    (single(SOUND, HEADER + field(3, integer(2, 2))), "version 2 needs a newer"),
    (single(SOUND, HEADER + integer(2, 1)), "big-endian"),
    (single(SOUND, compression=1), "compressed"),
)
def test_what_is_not_supported_is_named(read, data, message):
    with pytest.raises(errors.UnimplementedError, match=message):
        read(data)


@each(
    (single(SOUND, integer(1, 10**6)), "claims 1000000 data files"),
    (index([(b"", b"")]), "no header"),
    (single(SOUND, restarts=99), "cut short or corrupt"),
    (index([(b"", HEADER), (b"w", SOUND), (b"v", SOUND)]), "index is cut short"),
    (index([]), "or corrupt"),
    (single(entry([4], DATA, shard=1)), "in data file 1, but there are 1"),
    (single(entry([-1], DATA)), "its shape is"),
    (single(entry([9], DATA, dtype=STRING)), "more strings than bytes"),
    (single(entry([1], DATA, dtype=STRING)), "checksum"),
    (in_parts(4, [(0, 2), (1, 2)]), "parts overlap"),
    (in_parts(4, [(0, 2)]), "do not add up"),
    (in_parts(4, [(0, 2), (2, 2)], [(0, 2)]), "a part is missing"),
    (in_parts(3, [(0, 2), (2, 2)]), "outside its shape"),
    (in_parts(4, [(0, 4, 0, 1)], [(0, 4)]), "too many dimensions"),
    (in_parts(2**40, [(0, 4)]), "larger than the data files"),
)
def test_a_wrong_index_is_refused(read, data, message):
    with pytest.raises(errors.DataLossError, match=message):
        read(data)
