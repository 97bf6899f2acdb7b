"""Each limit in docs/reference/limits.md is refused at once, and what is within them works."""

import textwrap

import numpy as np
import pytest

import highlevel as hl

# A refusal that came only after the work, or by running out of stack, would break these caps.
CAPPED = """
import json, resource, struct
import numpy as np, pytest
import highlevel as hl, rawops

mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

def refused(text):
    return pytest.raises((ValueError, hl.errors.OpError), match=text)

def safetensors(header):
    with open("file.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header.encode() + bytes(1))
    return "file.safetensors"

def holding(shape, extra="0"):
    entry = f'"dtype": "U8", "shape": {shape}, "data_offsets": [0, 1], "extra": {extra}'
    return safetensors('{"x": {' + entry + "}}")
"""

LIMITS = {
    "rank": """
        most = hl.ones([1] * 32)
        assert hl.reduce_sum(hl.transpose(most + most)) == 2

        for attempt in [
            lambda: hl.ones([1] * 33),
            lambda: hl.ones([1] * 100_000),
            lambda: hl.expand_dims(most, 0),
            lambda: hl.Variable(None, dtype=hl.float32, shape=[1] * 33),
            lambda: hl.stack([most, most]),
            lambda: most[None],
            lambda: hl.gather(most, hl.zeros([1, 1], hl.int32)),
            lambda: hl.one_hot(hl.cast(most, hl.int32), 2),
            lambda: hl.constant(json.loads("[" * 33 + "1" + "]" * 33)),
            lambda: hl.load(holding([1] * 33)),
        ]:
            with refused("32"):
                attempt()
    """,
    "size": """
        for attempt in [
            lambda: hl.zeros([2**32, 2**32]),
            lambda: hl.zeros([0, 2**32, 2**32]),
            lambda: hl.broadcast_to(1.0, [2**40, 2**40]),
            lambda: hl.tile([[1.0, 2.0]], [2**40, 2**40]),
            lambda: hl.pad([1.0], np.array([[2**62, 2**62]])),
            lambda: hl.range(-(2**62), 2**62, dtype=hl.int64),
            lambda: hl.matmul(hl.zeros([2**40, 0]), hl.zeros([0, 2**40])),
            lambda: hl.concat([hl.zeros([2**58, 0])] * 64, 0),
            lambda: hl.load(holding([2**32, 2**32])),
        ]:
            with refused("too large|too many|overflow"):
                attempt()
    """,
    "memory": """
        with pytest.raises(hl.errors.ResourceExhaustedError):
            hl.zeros([2**30])
        with pytest.raises(hl.errors.ResourceExhaustedError):
            hl.fill([2**24, 1], True) & hl.fill([2**24], True)

        v = hl.Variable(hl.zeros([40_000_000]))
        held = v.read_value()  # So an update needs a second buffer, which does not fit.
        with pytest.raises(hl.errors.ResourceExhaustedError):
            v[:2].assign_add([1.0, 1.0])
        assert hl.reduce_max(v) == 0

        del held
        assert v[:2].assign_add([1.0, 1.0])[1] == 1
    """,
    "control flow": """
        def branches(x, depth):
            return hl.cond(x > 0, lambda: branches(x, depth - 1), lambda: x) if depth else x + 1

        def loops(x, depth):
            body = lambda i, x: (i + 1, loops(x, depth - 1))
            return hl.while_loop(lambda i, x: i < 1, body, (0, x))[1] if depth else x + 1

        for nest in branches, loops:
            with hl.Graph().as_default(), hl.Session() as session:
                assert session.run(nest(hl.constant(1.0), 100)) == 2
                for depth in 101, 10**6:
                    with refused("100 deep"):
                        nest(hl.constant(1.0), depth)
    """,
    "functions": """
        def calls(x, depth):
            return hl.function(lambda x: calls(x, depth - 1))(x) if depth else x + 1

        assert calls(hl.constant(1.0), 101) == 2  # The outermost is inside no other.
        for depth in 102, 10**6:
            with refused("100 deep"):
                calls(hl.constant(1.0), depth)
    """,
    "files": """
        assert "x" in hl.load(holding([1], "[" * 100 + "]" * 100))
        for depth in 101, 10**6:
            with refused("100 deep"):
                hl.load(holding([1], "[" * depth + "]" * depth))

        with open("long.safetensors", "wb") as file:
            file.write(struct.pack("<Q", 100_000_001) + b"{")
            file.truncate(200_000_000)
        with refused("at most 100 MB"):
            hl.load("long.safetensors")
    """,
    "lists that are added": """
        def nested(depth):
            flow = hl.constant(1.0)
            for _ in range(depth):
                empty = rawops.empty_tensor_list(-1, -1, element_dtype=flow.dtype)
                flow = rawops.tensor_list_push_back(empty, flow)
            return flow

        rawops.add_n([nested(100)] * 2)
        for depth in 101, 10_000:
            with refused("100 deep"):
                rawops.add_n([nested(depth)] * 2)
    """,
    "functions in a file": """
        from wire_format import calling_chain

        for depth in 101, 20_000:
            with hl.Graph().as_default(), refused("100 deep"):
                hl.import_graph_def(calling_chain(*(f"f{i}" for i in range(1, depth)), "NoOp"))
    """,
    "items in a list": """
        assert hl.TensorArray(hl.int32, 2**31 - 1).write(2**31 - 2, 7).read(2**31 - 2) == 7

        full = rawops.tensor_list_reserve([], 2**31 - 1, element_dtype=hl.int32)
        with refused("0 to 2147483647 items"):
            rawops.tensor_list_push_back(full, 1)
    """,
    "outputs": """
        for count in 2**24 + 1, 2**62:
            with refused("at most 16777216"):
                rawops.split(0, hl.zeros([0]), num_split=count)
    """,
    "items in a key": """
        x = hl.ones([1] * 31)
        assert x[(0,) * 31 + (None,) * 32].shape.rank == 32
        with pytest.raises(IndexError, match="at most 63"):
            x[(None,) * 64]
        with refused("at most 63"):
            rawops.strided_slice(x, *[hl.ones([10**6], hl.int32)] * 3)
    """,
    "signatures": """
        from rawops._binding.library import check, lib

        for part, kind in enumerate(["float", "float", "int"]):
            def declare(count):
                parts = [b""] * 3
                parts[part] = "; ".join(f"x{i}: {kind}" for i in range(count)).encode()
                check(lib.ro_op_declare(f"Wide{part}By{count}".encode(), *parts))

            declare(32)
            with refused("no more than 32"):
                declare(33)
    """,
    "no limit on containers": """
        nested = hl.constant(1.0)
        for _ in range(100_000):
            nested = rawops.optional_from_value([nested])
        del nested
    """,
    "no limit on length": """
        with hl.Graph().as_default(), hl.Session() as session:
            y = x = hl.placeholder(hl.float32, [])
            for _ in range(20_000):
                y = -y
            assert session.run([y, *hl.gradients(y, x)], {x: 3}) == [3, 1]
    """,
}


@pytest.mark.parametrize("limit", LIMITS)
def test_limit(run_python, limit):
    run_python("-c", CAPPED + textwrap.dedent(LIMITS[limit]), RAWOPS_NUM_THREADS="1")


@pytest.mark.slow
def test_more_than_2_to_the_31_elements(tmp_path):
    size, far = 2**31 + 10, 2**31 + 5

    v = hl.Variable(hl.fill([size], np.uint8(1)))
    v.scatter_update([far], [7])
    v[far + 1 :].assign_add([1, 1, 1, 1])
    v[far - 1].assign(0)
    assert v.shape.as_list() == [size]

    doubled = v + v
    assert hl.size(doubled, out_type=hl.int64) == size
    assert doubled[far - 2 :].numpy().tolist() == [2, 0, 14, 4, 4, 4, 4]
    assert doubled[far :: -(2**31)].numpy().tolist() == [14, 2]
    assert hl.gather(doubled, [0, far]).numpy().tolist() == [2, 14]
    assert (hl.argmax(doubled), hl.argmin(doubled)) == (far, far - 1)
    assert (hl.reduce_max(doubled), hl.reduce_sum(doubled)) == (14, 2 * (size + 9) % 256)
    assert hl.reduce_max(hl.reshape(doubled, [-1, 2]), 0).numpy().tolist() == [4, 14]
    with pytest.raises(hl.errors.InvalidArgumentError, match="int32"):
        hl.shape(doubled)

    assert hl.transpose(hl.reshape(doubled, [-1, 2]))[1, far // 2] == 14
    assert hl.concat([doubled[:3], doubled], 0)[far + 3] == hl.pad(doubled, [[1, 1]])[far + 1] == 14
    assert hl.function(lambda x: (x + x) * x)(v)[far] == 98

    v.assign_add(doubled)
    del doubled
    hl.save(tmp_path / "large", {"v": v}, sync=False)
    for variable in v, hl.load(tmp_path / "large")["v"]:
        assert (variable[0], variable[far], variable[-1]) == (3, 21, 6)
    (tmp_path / "large").unlink()
