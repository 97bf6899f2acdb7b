"""TensorFlow's `nn` namespace."""

import typing as _typing

from . import _lazy
from ._ops.elementwise import sigmoid, tanh
from ._ops.indexing import embedding_lookup
from ._ops.neural import *
from ._ops.ordering import in_top_k, top_k

if _typing.TYPE_CHECKING:
    from ._images.blocks import *
    from ._images.convolutions import *
    from ._images.normalization import *
    from ._images.pooling import *
    from ._ops.counting import zero_fraction
    from ._random.classes import compute_accidental_hits, nce_loss, sampled_softmax_loss
    from ._sparse.embeddings import embedding_lookup_sparse, safe_embedding_lookup_sparse
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._sparse.embeddings": "embedding_lookup_sparse safe_embedding_lookup_sparse",
            "highlevel._images.blocks": "depth_to_space space_to_batch space_to_depth",
            "highlevel._images.convolutions": (
                "atrous_conv2d atrous_conv2d_transpose conv1d conv1d_transpose conv2d "
                "conv2d_transpose conv3d conv3d_transpose conv_transpose convolution "
                "depthwise_conv2d depthwise_conv2d_backprop_filter "
                "depthwise_conv2d_backprop_input separable_conv2d"
            ),
            "highlevel._images.normalization": (
                "batch_norm_with_global_normalization fused_batch_norm "
                "local_response_normalization lrn"
            ),
            "highlevel._images.pooling": (
                "avg_pool avg_pool1d avg_pool2d avg_pool3d max_pool max_pool1d "
                "max_pool2d max_pool3d max_pool_with_argmax pool"
            ),
            "highlevel._ops.counting": "zero_fraction",
            "highlevel._random.classes": "compute_accidental_hits nce_loss sampled_softmax_loss",
        },
    )
