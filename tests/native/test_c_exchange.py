"""Tensors and variables cross between C code and Python in one process."""

import ctypes
import shlex
from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
from rawops._binding.library import ffi, lib
from rawops._commands import main
from rawops._tensors.tensor import adopt

# ---- DLPack, against NumPy's ----

NAME = b"dltensor_versioned"
pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
versioned = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="this NumPy has no DLPack 1"
)


def from_numpy(array):
    capsule = array.__dlpack__(max_version=(1, 0))
    return adopt(lib.ro_tensor_from_dlpack(ffi.cast("void *", pointer_in(capsule, NAME))))


class Exported:
    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, **options):
        managed = lib.ro_tensor_to_dlpack(self.tensor.to_ptr())
        return new_capsule(int(ffi.cast("uintptr_t", managed)), NAME, None)


@versioned
@pytest.mark.parametrize("dtype", "?bhiqBHIQefd")
def test_dlpack_crosses_by_copy(dtype):
    whole = np.arange(24).reshape(2, 3, 4).astype(dtype)
    for array in (
        whole,
        whole.T,
        whole[::-1, 1:],
        whole[..., ::-2],
        whole[:0],
        whole[1, 1, 1, ...],
    ):
        tensor = from_numpy(array)
        back = np.from_dlpack(Exported(tensor))
        np.testing.assert_array_equal(back, array, strict=True)

        back[...] = 0
        np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


@versioned
def test_dlpack_refuses_other_dtypes():
    with pytest.raises(hl.errors.UnimplementedError, match="code 5"):
        from_numpy(np.zeros(2, np.complex64))
    assert not lib.ro_tensor_to_dlpack(hl.Variable(1.0).to_ptr())


def test_single_elements():
    whole, real = ffi.new("int64_t *"), ffi.new("double *")
    halves, large = hl.constant([0, 1.5], hl.bfloat16), hl.constant([7, 2**63], hl.uint64)

    assert lib.ro_tensor_get_float(halves.to_ptr(), 1, real) == 0 and real[0] == 1.5
    assert lib.ro_tensor_get_int(large.to_ptr(), 0, whole) == 0 and whole[0] == 7
    assert lib.ro_tensor_get_int(large.to_ptr(), 1, whole) == lib.RO_OUT_OF_RANGE
    assert lib.ro_tensor_get_float(large.to_ptr(), 2, real) == lib.RO_OUT_OF_RANGE
    assert lib.ro_tensor_get_int(halves.to_ptr(), 0, whole) == lib.RO_INVALID_ARGUMENT


# ---- C code in a Python process ----


def test_c_code_updates_a_variable_of_pythons(compiled, capsys):
    assert main(["config", "--cflags", "--libs"]) == main(["config", "--library"]) == 0
    flags, library = capsys.readouterr().out.splitlines()
    assert library in Path("/proc/self/maps").read_text()
    assert main(["config"]) == 1

    built = compiled(Path(__file__).parents[1] / "plugins/in_python.c", *shlex.split(flags))
    v = hl.Variable([1.0, 2.0])
    address = ctypes.c_void_p(int(ffi.cast("uintptr_t", v.to_ptr())))
    assert ctypes.CDLL(built).add_ten(address) == lib.RO_OK
    assert v.numpy().tolist() == [11, 12]
