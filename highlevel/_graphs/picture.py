"""A graph in Graphviz's DOT language."""

from __future__ import annotations

import itertools
import shutil
import subprocess
from collections.abc import Iterator

from rawops._runtime import GraphTensor, Operation, static_value
from rawops._runtime.graphs import FunctionView, GraphCore, op_def

_HEAD = [
    'graph [fontname="Helvetica" fontsize=11 compound=true nodesep=0.25 ranksep=0.3]',
    'node [fontname="Helvetica" fontsize=10 shape=box style="rounded,filled" fillcolor=white'
    " height=0.3]",
    'edge [fontname="Helvetica" fontsize=8 color="#444444" arrowsize=0.7]',
]

_VARIABLE = 'shape=cylinder style=filled fillcolor="#ffd98a"'
_UPDATE = 'fillcolor="#fff0cf"'
_INPUT = 'shape=ellipse fillcolor="#d3efd0"'
_CONSTANT = 'shape=plaintext style="" fontcolor="#666666"'
_CALLER = 'shape=hexagon style=filled fillcolor="#c9ddf7"'
_BODY = 'style="rounded,filled"; fillcolor="#eef4fc"; color="#5b8bc9"; labeljust=l'

_HANDLE_EDGE = 'color="#d98c00" penwidth=1.5'
_CONTROL_EDGE = 'color="#cc3333" style=dashed'
_BODY_EDGE = 'color="#5b8bc9" style=dotted penwidth=1.5 arrowhead=none minlen=2'


class Dot(str):
    """DOT text. A notebook shows it as a picture, where Graphviz is installed."""

    __slots__ = ()

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def _repr_svg_(self) -> str | None:
        program = shutil.which("dot")
        if program is None:
            return None

        done = subprocess.run([program, "-Tsvg"], input=self, capture_output=True, encoding="utf-8")
        return done.stdout if done.returncode == 0 else None


def to_dot(graph: GraphCore) -> Dot:
    """The text of a graph, and of the bodies in it."""
    lines = itertools.chain(_HEAD, _statements(graph, "n", _labels(graph)))
    return Dot("digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n")


def _statements(graph: GraphCore, prefix: str, labels: dict[Operation, str]) -> Iterator[str]:
    """`labels` has the nodes to show."""
    results = {x.op for x in graph.outputs} if isinstance(graph, FunctionView) else set()

    for node, label in labels.items():
        name, bodies = f"{prefix}{node._id}", _bodies(node)
        border = " peripheries=2" if node in results and not _is_capture(node) else ""
        yield f"{name} [label={_quoted(label)} {_look(node, bool(bodies))}{border}]"

        for source in node.inputs:
            yield f"{prefix}{source.op._id} -> {name} [{_edge_look(source)}]"
        for earlier in node.control_inputs if node.type != "Const" else ():
            yield f"{prefix}{earlier._id} -> {name} [{_CONTROL_EDGE}]"

        for role, body in bodies.items():
            inner, shown = f"{name}_{role}_", _body_labels(body, node, labels)
            yield f"subgraph cluster_{inner} {{"
            yield f"  label={_quoted(f'{node.name}: {role}')}; {_BODY}"
            yield from ("  " + line for line in _statements(body, inner, shown))
            yield "}"
            for first in itertools.islice(shown, 1):
                yield f"{name} -> {inner}{first._id} [lhead=cluster_{inner} {_BODY_EDGE}]"


def _labels(graph: GraphCore) -> dict[Operation, str]:
    return {node: _label(node) for node in graph.get_operations()}


def _body_labels(
    body: FunctionView, caller: Operation, outer: dict[Operation, str]
) -> dict[Operation, str]:
    """A capture is named for what it stands for. One that only the other body uses is left out."""
    labels = _labels(body)

    for parameter, source in zip(body.inputs[::-1], caller.inputs[::-1], strict=False):
        if not _is_capture(parameter.op):
            continue
        labels[parameter.op] = outer[source.op].partition("\n")[0]
        if not parameter.consumers():
            del labels[parameter.op]
    return labels


def _is_capture(node: Operation) -> bool:
    return node.type == "Placeholder" and node.name.startswith("captured")


def _bodies(node: Operation) -> dict[str, FunctionView]:
    attrs = {attr.name: node.get_attr(attr.name) for attr in op_def(node.type).attrs}
    return {name: value for name, value in attrs.items() if isinstance(value, FunctionView)}


def _label(node: Operation) -> str:
    if node.type == "Const":
        (output,) = node.outputs
        is_small = output.dtype.is_numpy_compatible and (output.shape.num_elements() or 0) <= 4
        return str(static_value(output)) if is_small else f"Const {output.shape}"
    if node.type == "VarHandleOp":
        return f"{node.name}\n{node.get_attr('dtype').name} {node.get_attr('shape')}"
    if node.type == "Placeholder" or node.name.rpartition("/")[2].startswith(node.type):
        return node.name
    return f"{node.name}\n{node.type}"


def _look(node: Operation, has_bodies: bool) -> str:
    if has_bodies:
        return _CALLER
    if node.type == "Placeholder" and node.outputs[0].dtype.name == "resource":
        return _VARIABLE
    looks = {"VarHandleOp": _VARIABLE, "Placeholder": _INPUT, "Const": _CONSTANT}
    return looks.get(node.type, _UPDATE if node._has_effects() else "")


def _edge_look(tensor: GraphTensor) -> str:
    if tensor.dtype.name == "resource":
        return _HANDLE_EDGE
    return f"label={_quoted(f' {tensor.shape}')}" if tensor.shape.rank else ""


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
