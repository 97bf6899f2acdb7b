"""The functions of `keras.ops.nn`."""

from .activations import *
from .attention import dot_product_attention
from .convolutions import conv, conv_transpose, depthwise_conv, separable_conv
from .ctc import ctc_decode, ctc_loss
from .losses import *
from .normalization import batch_normalization, moments
from .patches import depth_to_space, fold, space_to_depth, unfold
from .pooling import adaptive_average_pool, adaptive_max_pool, average_pool, max_pool
