"""TensorFlow 1's `nn` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import nn as _nn

from ._neural import (
    dropout,
    embedding_lookup,
    in_top_k,
    log_softmax,
    moments,
    nce_loss,
    sampled_softmax_loss,
    softmax,
    softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
    sparse_softmax_cross_entropy_with_logits,
    weighted_cross_entropy_with_logits,
)

if _typing.TYPE_CHECKING:
    from highlevel.compat.v1._sparse import embedding_lookup_sparse, safe_embedding_lookup_sparse
    from highlevel.random import log_uniform_candidate_sampler, uniform_candidate_sampler

    from ._images import *

    # isort: split
    from highlevel.nn import *  # type: ignore[assignment]
else:
    _lazy.attach(
        globals(),
        {
            "highlevel.compat.v1._sparse": "embedding_lookup_sparse safe_embedding_lookup_sparse",
            "highlevel.compat.v1._images": (
                "avg_pool avg_pool2d avg_pool_v2 batch_norm_with_global_normalization "
                "conv1d conv2d conv2d_backprop_filter conv2d_backprop_input "
                "conv2d_transpose conv3d conv3d_backprop_filter "
                "conv3d_backprop_filter_v2 conv3d_transpose convolution "
                "depth_to_space depthwise_conv2d depthwise_conv2d_native "
                "depthwise_conv2d_native_backprop_filter "
                "depthwise_conv2d_native_backprop_input max_pool max_pool_v2 "
                "max_pool_with_argmax pool separable_conv2d space_to_batch "
                "space_to_depth"
            ),
            "highlevel._random.classes": "log_uniform_candidate_sampler uniform_candidate_sampler",
        },
        inherits=_nn,
    )
