"""TensorFlow 1's `nn` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel.nn import (
    batch_normalization,
    bias_add,
    elu,
    gelu,
    l2_loss,
    l2_normalize,
    leaky_relu,
    relu,
    relu6,
    selu,
    sigmoid,
    sigmoid_cross_entropy_with_logits,
    silu,
    softplus,
    softsign,
    swish,
    tanh,
    top_k,
    xw_plus_b,
)

from ._neural import (
    dropout,
    embedding_lookup,
    in_top_k,
    log_softmax,
    moments,
    softmax,
    softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
    sparse_softmax_cross_entropy_with_logits,
    weighted_cross_entropy_with_logits,
)

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
