"""Lack of memory, at any request, is a ResourceExhaustedError that harms nothing."""

from pathlib import Path

import pytest

import highlevel as hl
import rawops

# The allocator must be set before the library's first request, so this needs its own process.
FAILS_EACH_REQUEST = """
import ctypes, itertools, os, sys

libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
libc.malloc.argtypes = [ctypes.c_size_t]
libc.free.argtypes = [ctypes.c_void_p]
until_failure = 0

@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint64)
def allocate(user, size):
    global until_failure
    until_failure -= 1
    return libc.malloc(size) if until_failure else None

@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
def release(user, block):
    libc.free(block)

assert ctypes.CDLL(sys.argv[1]).ro_set_allocator(allocate, release, None) == 0
import highlevel as hl

def eager(v):
    with hl.GradientTape() as tape:
        loss = hl.reduce_sum(v[:] * v)
    v.assign_add(tape.gradient(loss, v))

def graph(v):
    @hl.function
    def step():
        with hl.GradientTape() as tape:
            _, x = hl.while_loop(lambda i, x: i < 2, lambda i, x: (i + 1, x * v), (0, hl.ones(4)))
        v.assign_add(tape.gradient(x, v))
    step()

def files(v):
    hl.save("v.safetensors", {"v": v * 3}, sync=False)
    hl.load("v.safetensors", into={"v": v})

for request in itertools.count(1):
    v = hl.Variable([1.0] * 4)
    held, expected, until_failure = v.read_value(), 3, request
    try:
        globals()[sys.argv[2]](v)
    except hl.errors.ResourceExhaustedError:
        expected = 1
    was_met, until_failure = until_failure <= 0, 0

    assert v.numpy().tolist() == [expected] * 4 and held.numpy().tolist() == [1] * 4, request
    if not was_met:
        assert expected == 3
        break

print(request - 1, flush=True)
os._exit(0)  # The library frees its registry after Python, and this allocator, are gone.
"""


@pytest.mark.parametrize("job", ["eager", "files", pytest.param("graph", marks=pytest.mark.slow)])
def test_each_request_may_fail(run_python, job):
    library = Path(rawops.__file__).with_name("librawops.so.0")
    done = run_python("-c", FAILS_EACH_REQUEST, library, job)
    assert int(done.stdout) > 10


def test_a_tensor_larger_than_any_memory_is_refused():
    with pytest.raises(hl.errors.ResourceExhaustedError, match="Fill"):
        hl.fill([2**55], 1.0)
