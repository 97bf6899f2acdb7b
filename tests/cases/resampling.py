"""The methods of `image.resize` that are composed, against the whole matrix of each axis."""

import numpy as np
from case_table import Case, Random


def cubic(b, c):
    """The family of Mitchell and Netravali."""
    near = [12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b]
    far = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return lambda x: np.where(x < 1, np.polyval(near, x), np.polyval(far, x) * (x < 2))


KERNELS = {
    "bilinear": lambda x: np.maximum(1 - x, 0),
    "bicubic": cubic(0, 0.5),
    "mitchellcubic": cubic(1 / 3, 1 / 3),
    "gaussian": lambda x: np.exp(-2 * x**2) * (x < 1.5),
    "lanczos3": lambda x: np.sinc(x) * np.sinc(x / 3) * (x < 3),
    "lanczos5": lambda x: np.sinc(x) * np.sinc(x / 5) * (x < 5),
}


def matrix(method, antialias, old, new):
    if method == "area":
        return np.repeat(np.eye(old), new, 0).reshape(new, old, old).mean(1)

    centres = (np.arange(new) + 0.5) * old / new - 0.5
    if method == "bicubic" and not antialias:
        centres = np.round(centres * 1024) / 1024

    stretch = max(old / new, 1) if antialias else 1
    weights = KERNELS[method](abs(centres[:, None] - np.arange(old)) / stretch)
    return weights / weights.sum(1, keepdims=True)


def case(method, antialias, shape=(2, 11, 4, 2), size=(3, 7)):
    def expected(x):
        down, across = (matrix(method, antialias, *n) for n in zip(shape[-3:-1], size, strict=True))
        return np.einsum("ih,jw,...hwc->...ijc", down, across, x)

    return Case(
        f"image.resize-{method}-{'smooth' if antialias else 'plain'}-rank{len(shape)}",
        lambda tf, x: tf.image.resize(x, size, method, antialias=antialias),
        (Random(shape),),
        expected,
        slack=10,
        lacks_float64=True,
        gradient_differs="TensorFlow has no gradient for it" if method == "area" else None,
        first_only="Its gradient op has no gradient there",
    )


CASES = [
    *(case(method, True) for method in KERNELS),
    *(case(method, False) for method in ("bicubic", "lanczos3", "area")),
    case("area", True, (4, 9, 1), (6, 2)),
]
