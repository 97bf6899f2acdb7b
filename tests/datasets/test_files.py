"""Files as people save them, damaged ones, and ones that are larger than memory should be."""

import gzip
import random
import struct
import tracemalloc
import zlib

import pytest

import highlevel as hl
from rawops import errors
from rawops._runtime import files

RECORDS = [b"first", b"", b"third" * 9]
OFFSETS = [0, 21, 37, 98]


def write(path, records, compression=None):
    with hl.io.TFRecordWriter(path, compression) as writer:
        for record in records:
            writer.write(record)
    return path.read_bytes()


def until_the_loss(path, compression=None):
    found = []
    with pytest.raises(errors.DataLossError, match=path.name) as caught:
        found.extend(hl.data.TFRecordDataset(path, compression).as_numpy_iterator())
    return found, caught.value.message


def test_the_bytes_are_tensorflows(tmp_path):
    assert write(tmp_path / "f", ["abc"]).hex() == "0300000000000000b099490e6162636e57f121"


def test_every_cut_and_every_damaged_byte_is_reported_with_its_offset(tmp_path):
    path = tmp_path / "records"
    whole = write(path, RECORDS)

    for place in range(len(whole)):
        count = sum(offset <= place for offset in OFFSETS) - 1
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]

        for data in [flipped] if place in OFFSETS else [flipped, whole[:place]]:
            path.write_bytes(data)
            found, message = until_the_loss(path)
            assert found == RECORDS[:count] and f"offset {OFFSETS[count]} " in message


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_a_spoiled_compressed_file_gives_no_wrong_record(tmp_path, compression):
    path, draw = tmp_path / "records", random.Random(0)
    whole = write(path, RECORDS, compression)

    for place in range(10, len(whole)):
        noisy = whole[:place] + draw.randbytes(8) + whole[place + 8 :]
        for data in (whole[:place], noisy):
            path.write_bytes(data)
            found, message = until_the_loss(path, compression)
            assert found == RECORDS[: len(found)] and "offset" in message


def test_the_wrong_compression_is_named(tmp_path):
    write(tmp_path / "packed", RECORDS, "GZIP"), write(tmp_path / "plain", RECORDS)
    assert "compression_type" in until_the_loss(tmp_path / "packed")[1]
    assert "not in that format" in until_the_loss(tmp_path / "plain", "GZIP")[1]

    with pytest.raises(ValueError, match="GZIP"):
        hl.io.TFRecordWriter(tmp_path / "new", "BZIP")
    with pytest.raises(NotImplementedError, match="window_bits"):
        hl.io.TFRecordWriter(tmp_path / "new", hl.io.TFRecordOptions("ZLIB", window_bits=-15))
    assert not (tmp_path / "new").exists()


def test_a_huge_length_takes_no_memory(tmp_path):
    length = struct.pack("<Q", 2**62)
    (tmp_path / "f").write_bytes(length + struct.pack("<I", files.checksum(length)) + b"abcdef")
    assert "cut short" in until_the_loss(tmp_path / "f")[1]


def test_a_writer_that_is_dropped_finishes_its_file(tmp_path):
    hl.io.TFRecordWriter(tmp_path / "f", "GZIP").write(b"x")
    assert list(hl.data.TFRecordDataset(tmp_path / "f", "GZIP").as_numpy_iterator()) == [b"x"]

    writer = hl.io.TFRecordWriter(tmp_path / "f")
    with pytest.raises(TypeError):
        writer.write(3)
    writer.close()
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        writer.write(b"x")


@pytest.mark.parametrize(
    "data, compression",
    [
        (b"a\n\nb\n", ""),
        (b"a\r\n\r\nb", ""),
        (b"a\r\rb\r", ""),
        (b"\xef\xbb\xbfa\r\n\r\nb\r\n", ""),
        (gzip.compress(b"a\n", mtime=0) + gzip.compress(b"\nb", mtime=0), "GZIP"),
        (zlib.compress(b"a\n\nb"), "ZLIB"),
    ],
)
def test_text_reads_alike_however_it_was_saved(tmp_path, data, compression):
    (tmp_path / "f").write_bytes(data)
    lines = hl.data.TextLineDataset(tmp_path / "f", compression)
    assert list(lines.as_numpy_iterator()) == [b"a", b"", b"b"]


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "f").write_text("a\nb", "utf-16")
    with pytest.raises(errors.InvalidArgumentError, match="UTF-16"):
        list(hl.data.TextLineDataset(tmp_path / "f"))
    with pytest.raises(errors.UnimplementedError, match="only local files"):
        hl.io.gfile.exists("bucket://name")
    with pytest.raises(TypeError, match="strings"):
        hl.data.TextLineDataset(hl.constant(1))


def test_a_walk_reports_what_it_cannot_list(tmp_path):
    failures = []
    assert list(hl.io.gfile.walk(tmp_path / "missing", onerror=failures.append)) == []
    assert isinstance(failures[0], errors.NotFoundError)


@pytest.mark.parametrize("kind", ["TextLineDataset", "TFRecordDataset"])
def test_memory_does_not_grow_with_the_file(tmp_path, kind):
    path, line = tmp_path / "f", b"x" * 9999 + b"\n"
    if kind == "TextLineDataset":
        path.write_bytes(gzip.compress(line * 3000, 1))
    else:
        write(path, [line] * 3000, "GZIP")
    batches = getattr(hl.data, kind)(path, "GZIP").shuffle(10).batch(10).prefetch(2)

    tracemalloc.start()
    count = sum(len(batch) for batch in batches)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000 and peak < 3 << 20
