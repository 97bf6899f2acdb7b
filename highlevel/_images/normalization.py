"""The normalizations that are for images alone."""

from __future__ import annotations

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes

from .._ops.neural import batch_normalization


def local_response_normalization(
    input: TensorLike,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divide by (bias + alpha * the sum of squares of the channels within the radius) ** beta."""
    return rawops.lrn(
        input, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, name=name
    )


lrn = local_response_normalization


def batch_norm_with_global_normalization(
    input: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    beta: TensorLike,
    gamma: TensorLike,
    variance_epsilon: float,
    scale_after_normalization: bool,
    name: str | None = None,
) -> Tensor:
    """`batch_normalization`, which uses `gamma` only if `scale_after_normalization` is true."""
    scale = gamma if scale_after_normalization else None
    return batch_normalization(input, mean, variance, beta, scale, variance_epsilon, name)


def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike = None,
    variance: TensorLike = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
    exponential_avg_factor: float = 1.0,
) -> tuple[Tensor, Tensor, Tensor]:
    """The normalized images, and the running mean and variance.

    Training uses the batch's own statistics, and moves `mean` and `variance` toward them by the
    share `exponential_avg_factor`. Otherwise the given ones are used as they are.
    """
    if (not is_training or exponential_avg_factor != 1) and (mean is None or variance is None):
        raise ValueError(
            "mean and variance are needed unless is_training is true "
            "and exponential_avg_factor is 1"
        )

    vectors = [scale, offset, *(() if old is None else old for old in (mean, variance))]
    y, new_mean, new_variance, *_ = rawops.fused_batch_norm_v3(
        x,
        *(convert(vector, dtypes.float32) for vector in vectors),
        epsilon=epsilon,
        exponential_avg_factor=exponential_avg_factor,
        data_format=data_format,
        is_training=is_training,
        name=name,
    )
    return y, new_mean, new_variance
