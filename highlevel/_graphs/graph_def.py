"""Importing graphs, and writing them to files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rawops import Tensor
from rawops._runtime import Operation, PathLike, convert, files
from rawops._runtime.graphs import GraphDef, import_graph

from .._unsupported import refuse
from .graph import get_default_graph


def as_graph_def(source: Any) -> GraphDef:
    """Our `GraphDef` for itself, for its bytes, or for a message of that name."""
    if isinstance(source, GraphDef):
        return source
    if type(source).__name__ == "GraphDef":
        source = source.SerializeToString()
    if not isinstance(source, bytes | bytearray | memoryview):
        raise TypeError(f"expected a GraphDef or its bytes, but got {type(source).__name__}")
    return GraphDef.FromString(bytes(source))


def _name(name: Any, argument: str) -> str:
    if not isinstance(name, str | bytes):
        raise TypeError(f"{argument} must hold names, but it has {name!r:.80}")
    return name if isinstance(name, str) else name.decode()


def _replacement(name: str, value: Any) -> Tensor | Operation:
    if not name.startswith("^"):
        return get_default_graph()._capture(convert(value))
    if not isinstance(node := getattr(value, "op", value), Operation):
        raise TypeError(f"the control input {name!r} needs an operation, but got {value!r:.80}")
    return node


def _place(graph_def: GraphDef, name: str) -> tuple[int, int | None]:
    """The number of the node that a name means, and that of the output if it means one."""
    node, colon, output = name.partition(":")
    if colon and not output.isdecimal():
        raise ValueError(f"a tensor's name is like '{node}:0', but this one is {name!r}")
    return graph_def._find(node), int(output) if colon else None


def _element(node: Operation, output: int | None) -> Tensor | Operation:
    return node if output is None else node.outputs[output]


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Iterable[str] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Add the nodes of a `GraphDef`, ours or TensorFlow's, or of its bytes, to the default graph.

    `input_map` replaces tensors, by names such as "x:0". The tensors and operations that
    `return_elements` names are returned, or what replaced them. New names start with `name`, by
    default "import".
    """
    refuse(op_dict=op_dict, producer_op_list=producer_op_list)
    if not isinstance(input_map, Mapping | None):
        raise TypeError(f"input_map must be a dict, but it is {input_map!r:.80}")
    if isinstance(return_elements, str | bytes):
        raise TypeError(f"return_elements must be a list of names, but it is {return_elements!r}")

    graph, graph_def = get_default_graph(), as_graph_def(graph_def)
    wanted = [_name(element, "return_elements") for element in return_elements or ()]
    places = [_place(graph_def, element) for element in wanted]
    given = {_name(key, "input_map"): value for key, value in (input_map or {}).items()}

    with graph.as_default(), graph.name_scope("import" if name is None else name) as prefix:
        mapped = {key: _replacement(key, value) for key, value in given.items()}
        replaced: dict[tuple[int, int | None], Tensor] = {}
        for key, value in mapped.items():
            if isinstance(value, Tensor):
                index, output = _place(graph_def, key)
                replaced[index, output or 0] = value

        required = [element if ":" in element else f"^{element}" for element in wanted]
        nodes: list[Any] = import_graph(graph, graph_def, prefix, mapped, required)

    if return_elements is None:
        return None
    return [replaced.get((i, output), _element(nodes[i], output)) for i, output in places]


def write_graph(graph_or_graph_def: Any, logdir: PathLike, name: str, as_text: bool = True) -> str:
    """Write a graph to the file `name` in a folder, and give its path.

    The text form needs the `protobuf` package, and `GraphDef.from_text` reads it.
    """
    source = graph_or_graph_def
    graph_def = as_graph_def(source.as_graph_def() if hasattr(source, "as_graph_def") else source)
    path = os.path.join(os.fsdecode(logdir), name)
    data = graph_def.to_text().encode() if as_text else graph_def.SerializeToString()

    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    files.replace_file(path, data)
    return path
