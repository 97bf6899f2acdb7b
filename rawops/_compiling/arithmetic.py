"""Rules for elementwise ops, on the scalar functions of kernels/hot."""

from __future__ import annotations

import dataclasses
import re

import numpy as np

from .._tensors.convert import convert
from .rules import RULES, Site, can_index, map_elements, mapped, rule
from .values import Value, c_number, constant

_MOST_TERMS = 64
_HALF_POWERS = set(range(-16, 17)) - {0, 2, 4, 6}  # `pow` itself multiplies for the rest.

# The scalar function of each of these ops is its name in snake_case.
_NAMESAKES = """
    Abs Add Ceil Cos Div DivNoNan Elu EluGrad Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod
    Invert IsFinite IsInf IsNan LeftShift Less LessEqual Log Log1p Mul MulNoNan Neg NotEqual Pow
    Reciprocal ReciprocalGrad Relu Relu6 Relu6Grad ReluGrad RightShift Round Rsqrt RsqrtGrad
    Selu SeluGrad Sigmoid SigmoidGrad Sign Sin Softplus SoftplusGrad Softsign SoftsignGrad
    Sqrt SqrtGrad Square SquaredDifference Sub Tanh TanhGrad TruncateDiv TruncateMod
"""
_FUNCTIONS = {op: re.sub("(?<=.)(?=[A-Z])", "_", op).lower() for op in _NAMESAKES.split()}
_FUNCTIONS |= {"AddV2": "add", "RealDiv": "div", "Mod": "truncate_mod", "Rint": "round"}
_FUNCTIONS |= {"Maximum": "max", "Minimum": "min", "Inv": "reciprocal", "LogicalNot": "is_zero"}
_FUNCTIONS |= {"BitwiseAnd": "and", "BitwiseOr": "or", "BitwiseXor": "xor"}
_FUNCTIONS |= {"LogicalAnd": "and", "LogicalOr": "or"}

# In these, $ stands for the suffix of the inputs' dtype.
_EXPRESSIONS = {
    "Greater": "less$({1}, {0})",
    "GreaterEqual": "less_equal$({1}, {0})",
    "ClipByValue": "max$(min$({0}, {2}), {1})",
    "SelectV2": "{0} ? {1} : {2}",
    "Atan2": "atan2((double){0}, (double){1})",
}

# For these, the kernels too call the C library in doubles.
_RARE = ["Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"]
_EXPRESSIONS |= {op: op.lower() + "((double){0})" for op in _RARE}

# What the kernels refuse in an integer, which is the last input.
_DIVISIONS = [
    "Div",
    "RealDiv",
    "FloorDiv",
    "FloorMod",
    "TruncateDiv",
    "TruncateMod",
    "Mod",
    "Reciprocal",
    "Inv",
]
_REFUSED = dict.fromkeys(_DIVISIONS, "== 0") | {"Pow": "< 0"}


def _elementwise(
    site: Site, expression: str, inputs: list[Value] | None = None
) -> list[Value] | None:
    writer, inputs = site.writer, inputs or site.inputs
    if not (can_index(*inputs) and site.outputs[0].is_small):
        return None

    refused = _REFUSED.get(site.node.type) if inputs[-1].dtype.is_integer else None
    if refused is None:
        return [mapped(writer, site.outputs[0], inputs, expression)]

    elements, output = writer.elements(inputs[-1]), writer.array(site.outputs[0])
    writer.line("is_bad = false;")
    writer.line(f"EACH(i, {inputs[-1].size}) is_bad |= {elements}[i] {refused};")
    with site.checked("!is_bad", output):
        map_elements(writer, output, inputs, expression)
    return [output]


def _cheaper(op_name: str, y: Value) -> str | None:
    """An expression for a constant second input, where the C compiler would not find one."""
    if y.constant is None or y.size != 1:
        return None

    number = y.numpy().item()
    if op_name == "Pow" and y.dtype.name == "float32" and 2 * number in _HALF_POWERS:
        return f"half_power({{0}}, {int(2 * number)})"
    if not (y.dtype.is_integer and number > 0 and number.bit_count() == 1):
        return None

    shift, mask = number.bit_length() - 1, c_number(number - 1)
    return {"FloorDiv": f"right_shift$({{0}}, {shift})", "FloorMod": f"and$({{0}}, {mask})"}.get(
        op_name
    )


def _by_function(site: Site) -> list[Value] | None:
    arguments = ", ".join(f"{{{i}}}" for i in range(len(site.inputs)))
    expression = _EXPRESSIONS.get(site.node.type) or f"{_FUNCTIONS[site.node.type]}$({arguments})"
    expression = _cheaper(site.node.type, site.inputs[-1]) or expression
    shapes = [value.shape or () for value in site.inputs]

    try:
        is_sound = np.broadcast_shapes(*shapes) == site.outputs[0].shape
    except ValueError:  # Equal may be told to take any two shapes.
        is_sound = False
    return _elementwise(site, expression) if is_sound else None


RULES.update(dict.fromkeys([*_FUNCTIONS, *_EXPRESSIONS], _by_function))


@rule("Select")
def _select(site: Site) -> list[Value] | None:
    is_plain = site.inputs[0].shape in ((), site.outputs[0].shape)
    return _elementwise(site, _EXPRESSIONS["SelectV2"]) if is_plain else None


@rule("BiasAdd")
def _bias_add(site: Site) -> list[Value] | None:
    is_last = site.node.get_attr("data_format") == b"NHWC"
    return _elementwise(site, "add$({0}, {1})") if is_last else None


@rule("AddN")
def _add_n(site: Site) -> list[Value] | None:
    total = "{0}"
    for i in range(1, len(site.inputs)):
        total = f"add$({total}, {{{i}}})"
    return _elementwise(site, total) if len(site.inputs) <= _MOST_TERMS else None


@rule("Cast")
def _cast(site: Site) -> list[Value] | None:
    if site.node.get_attr("Truncate"):
        return None
    return _elementwise(site, f"to_{site.outputs[0].dtype.name}$({{0}})")


@rule("BroadcastTo Fill")
def _broadcast(site: Site) -> list[Value] | None:
    value, dims = site.inputs[:: -1 if site.node.type == "Fill" else 1]
    return None if dims.constant is None else _elementwise(site, "{0}", [value])


@rule("LeakyRelu LeakyReluGrad")
def _leak(site: Site) -> list[Value] | None:
    alpha, x = c_number(site.node.get_attr("alpha")), f"{{{len(site.inputs) - 1}}}"
    return _elementwise(site, f"mul$({{0}}, {x} > 0 ? 1 : {alpha})")


@rule("OneHot")
def _one_hot(site: Site) -> list[Value] | None:
    writer, (indices, _, on, off), output = site.writer, site.inputs, site.outputs[0]
    if not (can_index(indices, on, off) and output.is_small and output.shape):
        return None

    shape, axis = indices.shape or (), site.node.get_attr("axis") % len(output.shape)
    places = np.arange(output.shape[axis], dtype=np.int32).reshape(-1, *[1] * len(shape[axis:]))
    spread = dataclasses.replace(indices, shape=(*shape[:axis], 1, *shape[axis:]))
    inputs = [spread, constant(convert(places)), on, off]
    return [mapped(writer, output, inputs, "{0} == {1} ? {2} : {3}")]
