"""`break`, `continue` and `return` as flags, which a graph can carry like any other variable."""

from __future__ import annotations

import ast
from typing import Any

from .source import PREFIX
from .syntax import assign, has, load, placed, within

RESULT = f"{PREFIX}result"
_RETURNED = f"{PREFIX}returned"
_JUMPS = (ast.Break, ast.Continue, ast.Return)


def has_jump_in_finally(body: list[ast.stmt]) -> bool:
    """Such a jump also cancels an exception, which no flag does."""
    return any(has(getattr(node, "finalbody", []), *_JUMPS) for node in within(body))


def without_jumps(body: list[ast.stmt]) -> list[ast.stmt]:
    """A function's statements, with one `return` at their end if any was in a branch or a loop.

    A `for` that may end early gets the name of its flag as the attribute `stop`.
    """
    statements = (node for node in within(body) if isinstance(node, ast.If | ast.For | ast.While))
    if not any(has([node], *_JUMPS) for node in statements):
        return body

    ending = placed(ast.Return(None), body[-1])
    start = _set([_RETURNED], False, body[0])
    return [start, *_Flags().block([*body, ending]), placed(ast.Return(load(RESULT)), body[-1])]


def _set(flags: list[str], value: bool, where: ast.AST) -> ast.stmt:
    return assign(flags, ast.Constant(value), where)


def _blocks(node: Any) -> list[tuple[Any, str]]:
    """Where a statement holds others, as objects and attributes."""
    holders = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    fields = ("body", "orelse", "finalbody")
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return []
    return [(part, field) for part in holders for field in fields if getattr(part, field, None)]


def _may_jump(block: list[ast.stmt], kinds: tuple[type, ...] = _JUMPS) -> bool:
    """Whether a jump of these kinds leaves the block."""
    for node in block:
        if isinstance(node, ast.For | ast.While):
            returns = ast.Return in kinds and has(node.body, ast.Return)
            if returns or _may_jump(node.orelse, kinds):
                return True
        elif isinstance(node, kinds) or any(_may_jump(getattr(*b), kinds) for b in _blocks(node)):
            return True
    return False


def _always_jumps(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return any(map(_always_jumps, node.body)) and any(map(_always_jumps, node.orelse))
    if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value:
        return not _may_jump(node.body, (ast.Break,))
    return isinstance(node, _JUMPS)


class _Flags:
    """The flags of one loop, or of the function: `skip` ends an iteration, and `stop` the loop."""

    def __init__(self, outer: _Flags | None = None, loop: ast.stmt | None = None) -> None:
        name = f"{PREFIX}{loop.lineno}" if loop else ""
        self._skip, self._stop = (f"{name}_skip", f"{name}_stop") if loop else (_RETURNED, "")
        self._all: list[str] = [*outer._all, self._skip, self._stop] if outer else [_RETURNED]

    def block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        """The statements, where those after a jump depend on its flag."""
        done: list[ast.stmt] = []

        for i, node in enumerate(block):
            rest = [] if _always_jumps(node) else block[i + 1 :]
            if not _may_jump([node]):
                done += self._statement(node)
                continue

            if isinstance(node, ast.If) and any(map(_always_jumps, node.body)):
                node.orelse, rest = node.orelse + rest, []
            elif isinstance(node, ast.If) and any(map(_always_jumps, node.orelse)):
                node.body, rest = node.body + rest, []
            return done + self._statement(node) + self._unless(self._skip, self.block(rest), node)
        return done

    def _unless(self, flag: str, block: list[ast.stmt], where: ast.stmt) -> list[ast.stmt]:
        # Set again, the flag is Python's True after this statement if the block always sets it.
        guard = ast.If(placed(load(flag), where), [_set([flag], True, where)], block)
        return [placed(guard, where)] if block else []

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, ast.Continue):
            return [_set([self._skip], True, node)]
        if isinstance(node, ast.Break):
            return [_set([self._skip, self._stop], True, node)]
        if isinstance(node, ast.Return):
            value = node.value or ast.Constant(None)
            return [assign([RESULT], value, node), _set(self._all, True, node)]
        if isinstance(node, ast.For | ast.While):
            return self._loop(node)

        jumps = hasattr(node, "handlers") and _may_jump([node])
        for holder, field in _blocks(node):
            block = self.block(getattr(holder, field))
            if jumps and field == "orelse":
                block = self._unless(self._skip, block, node)
            elif jumps and holder is not node:  # An exception has cancelled any jump.
                block.insert(0, _set(self._all, False, holder))
            setattr(holder, field, block)
        return [node]

    def _loop(self, node: ast.For | ast.While) -> list[ast.stmt]:
        inner, stops = _Flags(self, node), _may_jump(node.body, (ast.Break, ast.Return))
        flags = [inner._skip, inner._stop] if stops else [inner._skip]
        node.body = [_set(flags, False, node), *inner.block(node.body)]
        after, node.orelse = self.block(node.orelse), []
        if not stops:
            return [node, *after]

        if isinstance(node, ast.While):
            goes_on = placed(ast.UnaryOp(ast.Not(), placed(load(inner._stop), node)), node)
            node.test = placed(ast.BoolOp(ast.And(), [goes_on, node.test]), node)
        else:
            vars(node).update(stop=inner._stop)
        return [_set([inner._stop], False, node), node, *self._unless(inner._stop, after, node)]
