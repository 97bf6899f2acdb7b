"""From a function's code to its syntax tree, and back."""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import functools
import linecache
import re
import sys
from types import CodeType
from typing import Any, NamedTuple

Definition = ast.FunctionDef | ast.Lambda

# Every name that the conversion adds starts so. On its own, it is the module `hooks`.
PREFIX = "_rawops_"

_LIBRARIES = sys.stdlib_module_names | {"highlevel", "keras", "numpy", "pandas", "rawops", "scipy"}
_LOCALS = ".<locals>."
_PADDING = frozenset({"EXTENDED_ARG", "NOP", "PUSH_NULL"})


def package_of(namespace: dict[str, Any]) -> str:
    """The top package of the module that has these globals."""
    return str(namespace.get("__name__")).partition(".")[0]


def is_library(namespace: dict[str, Any]) -> bool:
    """Whether a module is one of those that are never converted."""
    return package_of(namespace) in _LIBRARIES


class Found(NamedTuple):
    """A function's syntax tree, and the name of the class around it or else nothing."""

    node: Definition
    owner: str


def definition_of(code: CodeType) -> Found | None:
    """A copy of the tree that some code came from, or None if its source is not at hand."""
    text = "".join(linecache.getlines(code.co_filename))
    for found in _definitions(text, code.co_filename).get((code.co_name, code.co_firstlineno), ()):
        if _is_source_of(code, found):
            return copy.deepcopy(found)
    return None


@functools.lru_cache(maxsize=16)
def _definitions(text: str, file: str) -> dict[tuple[str, int], list[Found]]:
    """A file's functions by name and first line, each with the name of the class around it."""
    found: dict[tuple[str, int], list[Found]] = {}
    waiting: list[tuple[ast.AST, str]] = [(ast.parse(text, file), "")]

    while waiting:
        node, owner = waiting.pop()
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(Found(node, owner))
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            found.setdefault((node.name, first), []).append(Found(node, owner))
        elif isinstance(node, ast.ClassDef):
            owner = node.name
        waiting += ((child, owner) for child in ast.iter_child_nodes(node))
    return found


def _is_source_of(code: CodeType, found: Found) -> bool:
    """A file may have been edited since it was loaded, and a line may hold several lambdas."""
    loaded = _instructions(code)
    if any(isinstance(name, str) and name.startswith("@py") for _, name in loaded):
        return isinstance(found.node, ast.FunctionDef)  # pytest has rewritten its assertions.
    try:
        return _instructions(compiled(*found, code)) == loaded
    except SyntaxError:
        return False


def _instructions(code: CodeType) -> list[tuple[str, Any]]:
    """What code does, without the details that depend on the file around it."""
    found: list[tuple[str, Any]] = [("arguments", code.co_varnames[: code.co_argcount])]

    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            found += _instructions(step.argval)
        elif step.opcode in dis.hasjrel or step.opcode in dis.hasjabs:
            found.append((step.opname, None))
        elif isinstance(step.argval, str) and _LOCALS in step.argval:
            found.append((step.opname, step.argval.rpartition(_LOCALS)[2]))
        elif step.opname not in _PADDING:
            found.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), step.argval))
    return found


def compiled(node: Definition, owner: str, like: CodeType) -> CodeType:
    """Compile a function with the free variables of `like`, and a class that mangles its names."""
    node = copy.copy(node)
    arguments = node.args = copy.copy(node.args)
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.name, node.decorator_list = f"{PREFIX}function", []
        vars(node).update(type_params=[])

    free = ", ".join([PREFIX, *like.co_freevars])
    module: Any = ast.parse(f"def {PREFIX}({free}):\n class ___{owner}: pass")
    module.body[0].body[0].body = [ast.Expr(node) if isinstance(node, ast.Lambda) else node]

    flags = like.co_flags & __future__.annotations.compiler_flag
    code = compile(ast.fix_missing_locations(module), like.co_filename, "exec", flags, True)
    for _ in range(3):
        code = [item for item in code.co_consts if isinstance(item, CodeType)][-1]

    path = getattr(like, "co_qualname", like.co_name)
    return _renamed(code, like.co_name, path)


def _renamed(code: CodeType, name: str, path: str) -> CodeType:
    """Give code the user's names again, for tracebacks and for what it defines."""

    def cleaned(item: Any) -> Any:
        if isinstance(item, CodeType):
            return _renamed(item, name if item.co_name.startswith(PREFIX) else item.co_name, path)
        if isinstance(item, str) and item.startswith(PREFIX + _LOCALS):
            inner = item.split(".", 4)[4:]
            return re.sub(rf"\.<locals>\.{PREFIX}\w+", "", ".".join([path, *inner]))
        return item

    code = code.replace(co_name=name, co_consts=tuple(map(cleaned, code.co_consts)))
    if hasattr(code, "co_qualname"):
        code = code.replace(**{"co_qualname": cleaned(code.co_qualname)})
    return code
