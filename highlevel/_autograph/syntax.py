"""Asking about syntax trees, and making small ones."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

_Node = TypeVar("_Node", bound=ast.AST)

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_NAMED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler)


def within(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all in them that belongs to the same function."""
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def has(nodes: Iterable[ast.AST], *kinds: type) -> bool:
    """Whether a node of one of these kinds is `within` the nodes."""
    return any(isinstance(node, kinds) for node in within(nodes))


def bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these nodes bind or delete."""
    names = set()
    for node in within(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (*_NAMED, ast.MatchAs, ast.MatchStar)) and node.name:
            names.add(node.name)
        elif isinstance(node, ast.MatchMapping) and node.rest:
            names.add(node.rest)
    return names


def mentions(node: ast.AST) -> Counter[str]:
    """How often each name stands in a node, inner functions included."""
    return Counter(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def placed(node: _Node, where: Any) -> _Node:
    """A new node, on the first line of the one that it stands for."""
    end = where.end_col_offset if where.end_lineno == where.lineno else where.col_offset
    vars(node).update(lineno=where.lineno, end_lineno=where.lineno)
    vars(node).update(col_offset=where.col_offset, end_col_offset=end)
    return node


def load(name: str) -> ast.Name:
    """`name`, as a value."""
    return ast.Name(name, ast.Load())


def assign(names: Iterable[str], value: ast.expr, where: ast.AST) -> ast.stmt:
    """`name = ... = value`."""
    return placed(ast.Assign([ast.Name(name, ast.Store()) for name in names], value), where)


def parameters(*names: str) -> ast.arguments:
    """The parameters of a function that takes these by position."""
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def delayed(value: ast.expr) -> ast.Lambda:
    """`lambda: value`."""
    return ast.Lambda(parameters(), value)
