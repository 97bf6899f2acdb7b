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


def block(items, restarts=1, compression=0, pack=bytes):
    body = b"".join(b"\0" + varint(len(k)) + varint(len(v)) + k + v for k, v in items)
    body = pack(body + struct.pack("<II", 0, restarts)) + bytes([compression])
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


def literal(data, length_bytes=0):
    if not length_bytes:
        return bytes([len(data) - 1 << 2]) + data
    return bytes([59 + length_bytes << 2]) + (len(data) - 1).to_bytes(length_bytes, "little") + data


def compressed(pack):
    """An index whose one entry ends in a field of 300 zeros, which `pack` gets apart."""

    def packed(body):
        before, after = body[:-308], body[-8:]
        return varint(len(body)) + pack(before + b"\0") + literal(after, 4)

    return single(SOUND + field(15, bytes(300)), compression=1, pack=packed)


# Copies of 4 + 64 + 64 + 64 + 64 + 28 + 11 bytes, with distances of every width.
ZEROS = b"\1\1" + b"\xfe\1\0" * 3 + b"\xff\5\0\0\0" + b"\x6e\x80\0" + b"\x3d\1"


def test_a_compressed_index_opens(read):
    for length_bytes in range(5):
        data = compressed(lambda start, size=length_bytes: literal(start, size) + ZEROS)
        assert read(data).tolist() == list(DATA)


@pytest.mark.parametrize(
    "pack",
    [
        lambda start: ZEROS + literal(start),
        lambda start: literal(start) + b"\1\0" + ZEROS[2:],
        lambda start: literal(start) + ZEROS[2:],
        lambda start: literal(start) + ZEROS + b"\xfe\1\0",
        lambda start: literal(start) + ZEROS + b"\1\1",
        lambda start: b"",
    ],
)
def test_a_wrongly_compressed_index_is_refused(read, pack):
    with pytest.raises(errors.DataLossError, match="compressed block is corrupt"):
        read(compressed(pack))


@pytest.mark.parametrize("shards", [1, 2])
def test_a_failed_save_keeps_a_checkpoint_that_cannot_be_parsed(tmp_path, run_python, shards):
    """A limit on the size of files stands for a full disk: the data fits, but not the index."""
    old = {f"m.data-00000-of-0000{count + 1}": DATA for count in range(shards)}
    old["m.index"] = single(SOUND, compression=2)
    for name, data in old.items():
        (tmp_path / name).write_bytes(data)

    code = """if True:
        import resource, highlevel as hl
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))
        hl.train.Saver({"v": hl.Variable(7)}).save(None, "m")
    """
    assert "ResourceExhausted" in run_python("-B", "-c", code, status=1).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == old

    hl.train.Saver({"v": hl.Variable(7)}).save(None, tmp_path / "m", write_state=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.data-00000-of-00001", "m.index"]
    assert hl.train.load_variable(tmp_path / "m", "v") == 7


def one_file(*parts, listing=None):
    """A V1 checkpoint of a vector `v` of four bytes. A part is its start and its elements."""
    listing = listing or field(1, field(1, "v"), shape_field(2, [4]), integer(3, UINT8))
    entries = [
        (
            b"\0v\0\1\1\1" + bytes([128 + start, 128 + length]),
            field(
                2,
                field(1, "v"),
                field(2, field(1, integer(1, start), integer(2, length))),
                field(3, field(7, elements)),
            ),
        )
        for start, length, elements in parts
    ]
    return index([(b"", field(1, listing)), *entries])


def test_a_v1_checkpoint_may_be_in_several_files(tmp_path):
    (tmp_path / "m.ckpt-00000-of-00002").write_bytes(one_file((0, 1, DATA[:1])))
    with pytest.raises(errors.NotFoundError, match="00001-of-00002"):
        hl.load(tmp_path)

    (tmp_path / "m.ckpt-00001-of-00002").write_bytes(one_file((1, 3, DATA[1:])))
    for path in (tmp_path, tmp_path / "m.ckpt-?????-of-00002"):
        assert hl.train.load_variable(path, "v").tolist() == list(DATA)


def each(*cases):
    return pytest.mark.parametrize("data, message", cases, ids=[message for _, message in cases])


@each(
    (single(SOUND, HEADER + field(3, integer(2, 2))), "version 2 needs a newer"),
    (single(SOUND, HEADER + integer(2, 1)), "big-endian"),
    (single(SOUND, compression=2), "unknown method 2"),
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


@each(
    (one_file((0, 4, DATA[:3])), "fewer elements"),
    (one_file((0, 2, DATA[:2])), "do not add up"),
    (one_file((2, 4, DATA)), "outside its shape"),
    (one_file((0, 4, DATA), listing=field(1, field(1, "w"))), "not listed"),
    (one_file(listing=field(1, field(1, "v")) + field(1, field(1, "v"), integer(3, 1))), "twice"),
    (single(SOUND), "must end in .index"),
    (index([(b"key", b"")]), "not of tensors"),
)
def test_a_wrong_v1_checkpoint_is_refused(tmp_path, data, message):
    (tmp_path / "m").write_bytes(data)
    with pytest.raises(errors.DataLossError, match=message):
        hl.load(tmp_path / "m")
