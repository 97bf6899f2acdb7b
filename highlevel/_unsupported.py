"""A clear answer for the parts of TensorFlow that are out of scope."""

from __future__ import annotations

from typing import NoReturn

_OUT_OF_SCOPE = {
    "TensorFlow 1's layers, which `keras.layers` replaces": "layers rnn_cell dynamic_rnn "
    "static_rnn bidirectional_dynamic_rnn",
    "regular expressions": "regex_full_match regex_replace",
    "complex numbers": "complex complex64 complex128",
    "ragged tensors": "ragged RaggedFeature RaggedTensor bytes_split unicode_split",
    "image and audio codecs": "audio decode_bmp decode_gif decode_image decode_jpeg decode_png "
    "decode_and_crop_jpeg encode_jpeg encode_png",
    "resizing but by bilinear and nearest": "resize_area resize_bicubic",
    "some matrix decompositions": "eig eigvals expm logm lu lu_solve sqrtm "
    "lu_matrix_inverse lu_reconstruct",
    "linear operators": "LinearOperator LinearOperatorDiag LinearOperatorFullMatrix "
    "LinearOperatorIdentity LinearOperatorLowerTriangular",
    "Bessel, gamma-integral and zeta functions": "bessel_i0 bessel_i0e bessel_i1 bessel_i1e "
    "betainc igamma igammac zeta",
    "Fourier transforms": "signal spectral fft ifft fft2d ifft2d",
    "padding and priority queues": "PaddingFIFOQueue PriorityQueue",
    "Sobol sequences": "sobol_sample",
    "Estimator and contrib": "estimator feature_column contrib",
    "quantized ops": "quantization quantize dequantize qint8 quint8 qint32",
    "TensorFlow's distribution strategies": "distribute ClusterSpec Server replica_device_setter",
    "XLA and accelerators": "xla tpu",
}


def refuse(**options: object) -> None:
    """Fail if one of TensorFlow's options that have no counterpart here was given."""
    for name, value in options.items():
        if value is not None:
            raise NotImplementedError(f"{name} is not supported, but it is {value!r:.80}")


def why_missing(module: str, name: str) -> str | None:
    """The message for a name that is out of scope, and None for any other."""
    for feature, names in _OUT_OF_SCOPE.items():
        if name in names.split():
            return f"{module}.{name} is not supported: rawops leaves out {feature}"
    return None


def missing(module: str, name: str) -> NoReturn:
    """Fail for a name that a module lacks."""
    usual = f"module {module!r} has no attribute {name!r}"
    raise AttributeError(why_missing(module, name) or usual)
