"""Rules for elementwise ops, reductions and products, on the scalar functions of kernels/hot."""

from __future__ import annotations

import re

import numpy as np

from .rules import RULES, Site, can_index, each_element, map_elements, rule
from .values import Value, c_dtype, c_number

_MOST_REDUCED = 64  # A longer sum needs the kernel's pairwise order, for its error and its speed.
_MOST_PRODUCT = 16384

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
}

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

_REDUCERS = {"Sum": "add", "Mean": "add", "Prod": "mul", "Max": "max", "Min": "min"}
_REDUCERS |= {"All": "and", "Any": "or"}


def _suffix(site: Site, value: Value) -> str:
    """That of the scalar functions for a value's dtype. Bools work as int32s."""
    site.writer.c_type(value)
    return "_RO_INT32" if value.dtype.is_bool else f"_{c_dtype(value.dtype)}"


def _elementwise(
    site: Site, expression: str, inputs: list[Value] | None = None
) -> list[Value] | None:
    writer, inputs = site.writer, inputs or site.inputs
    if not (can_index(*inputs) and site.outputs[0].is_small):
        return None

    output = writer.placed(site.outputs[0])
    expression = expression.replace("$", _suffix(site, inputs[-1]))
    refused = _REFUSED.get(site.node.type) if inputs[-1].dtype.is_integer else None
    if refused is None:
        map_elements(writer, output, inputs, expression)
        return [output]

    elements = writer.elements(inputs[-1])
    writer.line("is_bad = false;")
    writer.line(f"for (int i = 0; i < {inputs[-1].size}; i++) is_bad |= {elements}[i] {refused};")
    with site.checked("!is_bad", output):
        map_elements(writer, output, inputs, expression)
    return [output]


def _by_function(site: Site) -> list[Value] | None:
    arguments = ", ".join(f"{{{i}}}" for i in range(len(site.inputs)))
    expression = _EXPRESSIONS.get(site.node.type) or f"{_FUNCTIONS[site.node.type]}$({arguments})"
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
    return _elementwise(site, total) if len(site.inputs) <= _MOST_REDUCED else None


@rule("Cast")
def _cast(site: Site) -> list[Value] | None:
    if site.node.get_attr("Truncate"):
        return None
    return _elementwise(site, f"to_{site.outputs[0].dtype.name}$({{0}})")


@rule("BroadcastTo Fill")
def _broadcast(site: Site) -> list[Value] | None:
    value, dims = site.inputs[:: -1 if site.node.type == "Fill" else 1]
    return None if dims.constant is None else _elementwise(site, "{0}", [value])


def _neutral(function: str, value: Value) -> float:
    if function not in ("max", "min"):
        return int(function in ("mul", "and"))
    if value.dtype.is_floating:
        return -np.inf if function == "max" else np.inf
    return int(value.dtype.min if function == "max" else value.dtype.max)


@rule(" ".join(_REDUCERS))
def _reduce(site: Site) -> list[Value] | None:
    writer, (x, axes), function = site.writer, site.inputs, _REDUCERS[site.node.type]
    if not (can_index(x) and site.outputs[0].is_small and axes.constant is not None):
        return None

    count = x.size // site.outputs[0].size
    if count > _MOST_REDUCED or (site.node.type == "Mean" and not x.dtype.is_floating):
        return None

    shape, suffix = x.shape or (), _suffix(site, x)
    reduced = {axis % len(shape) for axis in np.ravel(axes.numpy())}
    kept = tuple(1 if axis in reduced else n for axis, n in enumerate(shape))
    loops, (source, target) = each_element(shape, shape, kept)

    elements, output = writer.elements(x), writer.placed(site.outputs[0])
    total = f"{writer.elements(output)}[{target}]"
    map_elements(writer, output, [], c_number(_neutral(function, x)))
    writer.line(f"{loops}{total} = {function}{suffix}({total}, {elements}[{source}]);")
    if site.node.type == "Mean":
        map_elements(writer, output, [output], f"div{suffix}({{0}}, {count})")
    return [output]


@rule("MatMul BatchMatMulV2")
def _product(site: Site) -> list[Value] | None:
    writer, (a, b) = site.writer, site.inputs
    if not (can_index(a, b) and site.outputs[0].is_small and a.shape and b.shape):
        return None

    flags = ("transpose_a", "transpose_b") if site.node.type == "MatMul" else ("adj_x", "adj_y")
    turns_a, turns_b = map(site.node.get_attr, flags)
    rows, inner = a.shape[-2:][:: -1 if turns_a else 1]
    columns = b.shape[-2 if turns_b else -1]
    is_batch = a.size != rows * inner or b.size != inner * columns
    if is_batch or rows * inner * columns > _MOST_PRODUCT:
        return None

    x = writer.elements(a) + (f"[k * {rows} + r]" if turns_a else f"[r * {inner} + k]")
    y = writer.elements(b) + (f"[c * {inner} + k]" if turns_b else f"[k * {columns} + c]")
    output = writer.placed(site.outputs[0])
    total = f"{writer.elements(output)}[r * {columns} + c]"
    counts = {"r": rows, "k": inner, "c": columns}
    r, k, c = (f"for (int {i} = 0; {i} < {count}; {i}++)" for i, count in counts.items())

    writer.effort += rows * inner * columns // 8
    if inner >= 16 and (turns_b or columns == 1):  # The terms of a sum are neighbours.
        writer.line(f"{r} {c} {{ {writer.c_type(a)} sum = 0;")
        writer.line('    _Pragma("omp simd reduction(+ : sum)")')
        writer.line(f"    {k} sum += {x} * {y};")
        writer.line(f"    {total} = sum; }}")
    else:
        fused = f"RO_BY_TYPE(ro_mul_add, {x})({x}, {y}, {total})"
        added = fused if a.dtype.is_floating else f"{total} + {x} * {y}"
        map_elements(writer, output, [], "0")
        writer.line(f"{r} {k} {c} {total} = {added};")
    return [output]
