"""Between tensors and the messages that name them."""

from .._signatures import build_tensor_info, get_tensor_from_tensor_info
