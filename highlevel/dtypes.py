"""The element types."""

from rawops import DType, as_dtype
from rawops._runtime import dtypes as _dtypes

bool = _dtypes.bool
int8, int16, int32, int64 = _dtypes.int8, _dtypes.int16, _dtypes.int32, _dtypes.int64
uint8, uint16, uint32, uint64 = _dtypes.uint8, _dtypes.uint16, _dtypes.uint32, _dtypes.uint64
float16 = half = _dtypes.float16
bfloat16 = _dtypes.bfloat16
float32 = _dtypes.float32
float64 = double = _dtypes.float64
string, resource, variant = _dtypes.string, _dtypes.resource, _dtypes.variant

__all__ = ["DType", "as_dtype", "bool", "half", "double", "string", "resource", "variant"]
__all__ += ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
__all__ += ["float16", "bfloat16", "float32", "float64"]
