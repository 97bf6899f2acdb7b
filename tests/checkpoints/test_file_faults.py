"""Crashes, full disks, damaged files and files of the wrong kind."""

import json
import pickle
import struct
import threading
from pathlib import Path

import numpy as np
import pytest
from wire_format import field, integer, node

import highlevel as hl
from highlevel import errors
from highlevel.compat import v1

INSTRUMENTS = Path(__file__).parents[1] / "support/instruments"


@pytest.mark.parametrize("kind", ["safetensors", "bundle", "manager"])
def test_a_save_cut_short_leaves_the_old_state_or_the_new(kind, compiled, run_python):
    done = run_python(
        INSTRUMENTS / "cut_short.py", kind, LD_PRELOAD=compiled(INSTRUMENTS / "disk.c", "-ldl")
    )
    assert int(done.stdout) > 24


def saved(folder, name):
    """One of the files of a small checkpoint, and the variables in it, since changed."""
    variables = {"a": hl.Variable([1, 2, 3]), "b": hl.Variable(4.0)}
    hl.save(folder / "m.safetensors", variables)
    v1.train.Saver(variables).save(None, folder / "m")

    variables["a"].assign([0, 0, 0])
    variables["b"].assign(0)
    return folder / name, variables


def values(variables):
    return [variable.numpy().tolist() for variable in variables.values()]


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return changed


@pytest.mark.parametrize("name", ["m.safetensors", "m.index", "m.data-00000-of-00001"])
def test_a_file_cut_at_any_length_is_refused(name, tmp_path):
    path, _ = saved(tmp_path, name)
    data = path.read_bytes()
    for length in range(len(data)):
        path.write_bytes(data[:length])
        with pytest.raises(errors.DataLossError, match=name):
            hl.load(path)


@pytest.mark.parametrize("name", ["m.safetensors", "m.index", "m.data-00000-of-00001"])
def test_a_flipped_bit_never_gives_wrong_values(name, tmp_path):
    path, variables = saved(tmp_path, name)
    data = path.read_bytes()
    tensors_start = len(data) if name == "m.index" else len(data) - 16

    with path.open("r+b", buffering=0) as file:
        for bit in range(8 * len(data)):
            file.seek(0)
            file.write(flipped(data, bit))
            before = values(variables)
            try:
                hl.load(path, variables)
            except (errors.OpError, ValueError):
                assert values(variables) == before
            else:
                assert bit // 8 < tensors_start and values(variables) == [[1, 2, 3], 4]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sealed_block(entries):
    """A block of a bundle's index with its checksum, and its length without."""
    block = b"".join(b"\0" + varint(len(k)) + varint(len(v)) + k + v for k, v in entries) + bytes(5)
    crc = 0xFFFFFFFF
    for byte in block:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)

    crc ^= 0xFFFFFFFF
    masked = ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32
    return block + struct.pack("<I", masked), varint(len(block) - 1)


def test_a_part_that_is_listed_twice_is_refused(tmp_path):
    """Empty parts add up however many there are, so repeats could take unbounded time."""
    empty_vector, whole_axis = b"\x08\1\x12\2\x12\0", b"\x3a\2\x0a\0"
    entries = [(b"", b"\x08\1"), (b"\0w\0\1\1\1\x80\x7f", empty_vector)]
    block, size = sealed_block([*entries, (b"w", empty_vector + whole_axis * 2)])
    index, index_size = sealed_block([(b"w", b"\0" + size)])
    footer = ((varint(len(block)) + index_size) * 2).ljust(40, b"\0")

    (tmp_path / "m.index").write_bytes(
        block + index + footer + struct.pack("<Q", 0xDB4775248B80FB57)
    )
    (tmp_path / "m.data-00000-of-00001").touch()
    with pytest.raises(errors.DataLossError, match="a part twice"):
        hl.load(tmp_path / "m")


def entry(dtype="U8", shape=(2,), offsets=(0, 2)):
    return {"dtype": dtype, "shape": shape, "data_offsets": offsets}


def write_safetensors(path, header, data=b"\1\2"):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


@pytest.mark.parametrize(
    "header, message",
    [
        ({"a": entry(dtype="F8_E4M3")}, "F8_E4M3 is not supported"),
        ({"a": entry(shape=[2**40], offsets=[0, 2**40])}, "cut short"),
        ({"a": entry(shape=[2**40, 2**40])}, "overflows"),
        ({"a": entry(shape=[2**64])}, "63 bits"),
        ({"a": entry(shape=[-2])}, "whole number"),
        ({"a": entry(shape=[1] * 32 + [2])}, "32"),
        ({"a": entry(shape=[3])}, "take 3 bytes"),
        ({"a": entry(), "b": entry()}, "overlap"),
        ({"a": entry(shape=[1], offsets=[1, 2])}, "gap"),
        ({"a\0": entry()}, "NUL"),
        ({"\ud800": entry()}, "UTF-8"),
        ({"__metadata__": {"rawops.version": "2"}}, "newer rawops"),
        (b'{"a":{"x":' + b"[" * 100_000, "100 deep"),
        (b"{%s,%s}" % ((b'"a":' + json.dumps(entry()).encode(),) * 2), "twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_header_is_refused(header, message, tmp_path):
    with pytest.raises(errors.OpError, match=message):
        hl.load(write_safetensors(tmp_path / "bad", header))


def test_a_dtype_that_we_lack_is_listed(tmp_path):
    header = {"a": entry("F8_E4M3", [1], [0, 1]), "b": entry("U8", [1], [1, 2])}
    reader = hl.train.load_checkpoint(write_safetensors(tmp_path / "m", header))
    dtypes = reader.get_variable_to_dtype_map()
    assert dtypes["a"].name == "F8_E4M3" and dtypes["b"] is hl.uint8


def test_a_header_may_be_written_in_other_ways(tmp_path):
    header = {"é😀\n": entry("BOOL") | {"later": [{"x": -1.5e3}, None]}, "__metadata__": None}
    path = write_safetensors(tmp_path / "odd", json.dumps(header, indent=2).encode())
    assert hl.load(path)["é😀\n"].numpy().view(np.uint8).tolist() == [1, 1]


@pytest.mark.parametrize("name", ["m.safetensors", "m.index", "m.data-00000-of-00001"])
@pytest.mark.parametrize(
    "data, message",
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
        (pickle.dumps({"a": 1}), "pickle"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5"),
        (b"PK\3\4" + bytes(99), "zip"),
    ],
    ids=["lfs", "pickle", "hdf5", "zip"],
)
def test_another_kind_of_file_is_named(name, data, message, tmp_path):
    path, _ = saved(tmp_path, name)
    path.write_bytes(data)
    with pytest.raises(errors.DataLossError, match=message):
        hl.load(path)


@pytest.mark.parametrize(
    "data, message",
    [
        (node("x", "Placeholder"), "a GraphDef.*import_graph_def"),
        (b'node {\n  name: "x"', "a GraphDef"),
        (field(1, field(2, field(1, "Add"))) + field(2, ""), "a MetaGraph.*import_meta_graph"),
        (b"meta_info_def {", "a MetaGraph"),
        (integer(1, 1) + field(2, field(1, "")), "a SavedModel.*saved_model.load"),
        (b"\x1c\0\0\0TFL3", "a TensorFlow Lite model"),
        (bytes(8) + b"\x29\x03\x98\x07" + bytes(4), "a TFRecord file"),
        (bytes(23) + b"brain.Event:2", "a log of events"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_of_tensorflows_files_is_told_its_reader(data, message, tmp_path):
    (tmp_path / "m").write_bytes(data)
    with pytest.raises(errors.DataLossError, match=f"not a checkpoint but {message}"):
        hl.load(tmp_path / "m")


def test_each_new_folder_is_synced(compiled, run_python):
    code = """if True:
        import ctypes, highlevel as hl
        disk = ctypes.CDLL(None)
        disk.disarm.restype = ctypes.c_char_p
        for _ in range(2):
            disk.arm(1000, 0)
            hl.save("a/b/m", {"v": 1})
            print(disk.disarm().index(b"w"))
    """
    done = run_python("-c", code, LD_PRELOAD=compiled(INSTRUMENTS / "disk.c", "-ldl"))
    assert done.stdout.split() == ["2", "0"]  # The syncs before the first write.


@pytest.mark.parametrize("name", ["m.safetensors", "m"])
def test_saves_and_loads_amid_updates_see_whole_values(name, tmp_path):
    v, ones, done = hl.Variable(hl.zeros([50_000])), hl.ones([50_000]), threading.Event()
    path, failures = tmp_path / name, []

    def save_and_load():
        for _ in range(10):
            try:
                if name == "m":
                    v1.train.Saver({"v": v}).save(None, path)
                else:
                    hl.save(path, {"v": v})
                assert np.ptp(hl.train.load_variable(path, "v")) == 0
            except Exception as error:
                failures.append(error)

    def update():
        while not done.is_set():
            v.assign_add(ones)

    threads = [threading.Thread(target=job) for job in (update, save_and_load, save_and_load)]
    for thread in threads:
        thread.start()
    for thread in threads[:0:-1]:
        thread.join()
    done.set()
    threads[0].join()
    assert failures == []
