"""Making the messages by which a model of TensorFlow 1 names its inputs and outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import highlevel
from highlevel._models import constants as names
from highlevel._models.tensor_infos import element_for, tensor_info
from highlevel._unsupported import refuse
from rawops import Tensor
from rawops._runtime import messages


def build_tensor_info(tensor: Any) -> Any:
    """The TensorInfo for a tensor, a sparse tensor or a variable of a graph."""
    if highlevel.executing_eagerly():
        raise RuntimeError("build_tensor_info needs a graph: use `with Graph().as_default():`")
    return tensor_info(tensor)


def get_tensor_from_tensor_info(
    tensor_info: Any, graph: Any = None, import_scope: str | None = None
) -> Any:
    """The tensor or sparse tensor that a TensorInfo names, by default in the default graph."""
    prefix = f"{import_scope}/" if import_scope else ""
    return element_for(tensor_info, graph or highlevel.get_default_graph(), prefix)


def build_signature_def(
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    method_name: str | None = None,
    defaults: None = None,
) -> Any:
    """The SignatureDef with these TensorInfos."""
    refuse(defaults=defaults or None)
    return messages.SignatureDef(inputs=inputs, outputs=outputs, method_name=method_name)


def _signature(inputs: Mapping[str, Any], outputs: Mapping[str, Any], method: str) -> Any:
    if not inputs or not outputs:
        raise ValueError("a signature needs at least one input and one output")
    infos = ({key: tensor_info(x) for key, x in part.items()} for part in (inputs, outputs))
    return build_signature_def(next(infos), next(infos), method)


def _checked(name: str, tensor: Any, dtype: Any) -> Tensor:
    if not isinstance(tensor, Tensor) or tensor.dtype is not dtype:
        raise ValueError(f"{name} must be a {dtype.name} tensor, but it is {tensor!r:.80}")
    return tensor


def predict_signature_def(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    """The SignatureDef with these tensors."""
    return _signature(inputs, outputs, names.PREDICT_METHOD_NAME)


def regression_signature_def(examples: Tensor, predictions: Tensor) -> Any:
    """The SignatureDef from serialized Examples to float32 numbers."""
    inputs = {names.REGRESS_INPUTS: _checked("examples", examples, highlevel.string)}
    outputs = {names.REGRESS_OUTPUTS: _checked("predictions", predictions, highlevel.float32)}
    return _signature(inputs, outputs, names.REGRESS_METHOD_NAME)


def classification_signature_def(
    examples: Tensor, classes: Tensor | None, scores: Tensor | None
) -> Any:
    """The SignatureDef from serialized Examples to names of classes, float32 scores, or both."""
    inputs, outputs = {names.CLASSIFY_INPUTS: _checked("examples", examples, highlevel.string)}, {}
    if classes is not None:
        outputs[names.CLASSIFY_OUTPUT_CLASSES] = _checked("classes", classes, highlevel.string)
    if scores is not None:
        outputs[names.CLASSIFY_OUTPUT_SCORES] = _checked("scores", scores, highlevel.float32)
    return _signature(inputs, outputs, names.CLASSIFY_METHOD_NAME)


def is_valid_signature(signature_def: Any) -> bool:
    """Whether TensorFlow Serving can offer a signature, as one of its three methods."""
    if signature_def is None or not signature_def.inputs or not signature_def.outputs:
        return False

    inputs = {key: info.dtype for key, info in signature_def.inputs.items()}
    outputs = {key: info.dtype for key, info in signature_def.outputs.items()}
    text, number = highlevel.string.as_datatype_enum, highlevel.float32.as_datatype_enum
    allowed = {
        names.CLASSIFY_METHOD_NAME: {"classes": text, "scores": number},
        names.REGRESS_METHOD_NAME: {"outputs": number},
    }.get(signature_def.method_name)

    if allowed is None:
        return bool(signature_def.method_name == names.PREDICT_METHOD_NAME)
    return inputs == {"inputs": text} and outputs.items() <= allowed.items()
