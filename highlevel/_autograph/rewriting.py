"""A function's syntax tree, with its control flow, calls and stores turned into calls of `hooks`.

A block becomes an inner function that declares its variables `nonlocal`. A hook is given those
variables as `lambda: (a, b)`, whose closure holds their cells.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

from .jumps import RESULT, has_jump_in_finally, without_jumps
from .source import PREFIX, Definition
from .syntax import (
    assign,
    bound_names,
    delayed,
    has,
    load,
    mentions,
    parameters,
    placed,
    within,
)

_STATEMENTS = (ast.If, ast.For, ast.While)
_INSPECTORS = ("dir", "eval", "exec", "locals", "vars")


def rewrite(node: Definition, free_names: Iterable[str]) -> Definition:
    """Convert a function, unless its meaning depends on having one frame of its own."""
    body = node.body if isinstance(node.body, list) else [node.body]
    if has(body, ast.Yield, ast.YieldFrom) or any(map(_inspects_frame, within(body))):
        return node

    if isinstance(node, ast.Lambda):
        node.body = _Rewriter(node, [node.body], free_names).visit(node.body)
    elif not has_jump_in_finally(node.body):
        start = int(ast.get_docstring(node) is not None)
        statements = node.body[start:] = without_jumps(node.body[start:])
        node.body[start:] = _Rewriter(node, statements, free_names).function_body(statements)
    return node


def _inspects_frame(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or getattr(node.func, "id", None) not in _INSPECTORS:
        return False
    return len(node.args) == (ast.unparse(node.func) in ("eval", "exec"))


def _hook(name: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
    return placed(ast.Call(ast.Attribute(load(PREFIX), name, ast.Load()), [*arguments], []), where)


def _hook_statement(name: str, where: ast.AST, *arguments: ast.expr) -> ast.stmt:
    return placed(ast.Expr(_hook(name, where, *arguments)), where)


def _cells(names: Iterable[str]) -> ast.expr:
    return delayed(ast.Tuple([*map(load, sorted(names))], ast.Load()))


class _Rewriter(ast.NodeTransformer):
    """Rewrites what belongs to one function."""

    def __init__(self, function: Definition, body: list[Any], free_names: Iterable[str]) -> None:
        nodes = list(within(body))
        self._function, self._mentions = function, mentions(function)
        self._globals = {name for x in nodes if isinstance(x, ast.Global) for name in x.names}
        self._foreign = {name for x in nodes if isinstance(x, ast.Nonlocal) for name in x.names}
        self._foreign |= self._globals

        # The locals that blocks bind, and all the names whose cells may hold an `Unsettled`.
        self._shared = bound_names(x for x in nodes if isinstance(x, _STATEMENTS)) - self._foreign
        self._checked = {*free_names, *self._shared}

    def function_body(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """The function's statements, after what prepares its variables."""
        where, arguments = self._function, self._function.args
        given = {part.arg for part in ast.iter_child_nodes(arguments) if isinstance(part, ast.arg)}
        start = self._declarations(self._foreign)

        for name in sorted(self._shared - given):
            start.append(assign([name], _hook("Unbound", where, ast.Constant(name)), where))

        inner = (x for x in ast.walk(where) if isinstance(x, ast.Nonlocal))
        lent = {name for x in inner for name in x.names} & (bound_names(body) | given)
        if lent - self._foreign or arguments.kwarg:
            keywords = load(arguments.kwarg.arg) if arguments.kwarg else ast.Constant(None)
            start.append(_hook_statement("entered", where, _cells(lent - self._foreign), keywords))
        return start + self._block(body)

    def _declarations(self, names: set[str]) -> list[ast.stmt]:
        kinds = ((ast.Global, names & self._globals), (ast.Nonlocal, names - self._globals))
        return [kind(sorted(some)) for kind, some in kinds if some]

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        done: list[ast.stmt] = []
        for node in block:
            names = bound_names([node]) & self._foreign if self._foreign else None
            if names and not isinstance(node, _STATEMENTS):
                reads = ast.Constant(not isinstance(node, ast.Assign))
                done.append(_hook_statement("rebinding", node, _cells(names), reads))

            result = self.visit(node)
            done += result if isinstance(result, list) else [result]
        return done or [ast.Pass()]

    def _define(self, role: str, block: list[ast.stmt], where: ast.stmt, *given: str) -> Any:
        """A block as a function."""
        body = self._declarations(bound_names(block) | self._globals) + self._block(block)
        function: Any = ast.parse(f"def {PREFIX}{role}(): pass").body[0]
        function.args, function.body = parameters(*given), body
        return placed(function, where)

    def _variables(self, node: ast.stmt, parts: list[Any]) -> list[ast.expr]:
        """The locals that a statement binds, and those of them that other statements mention."""
        names, own = bound_names(parts) - self._foreign, mentions(node)
        return [_cells(names), _cells(n for n in names if self._mentions[n] > own[n])]

    # Statements

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        variables = self._variables(node, node.body + node.orelse)
        blocks = [self._define("then", node.body, node), self._define("else", node.orelse, node)]
        names = [load(block.name) for block in blocks]
        return [*blocks, _hook_statement("if_", node, self._test(node.test), *names, *variables)]

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        extras = [*self._variables(node, [node.test, *node.body]), self._options(node)]
        test = placed(ast.Return(placed(_Test(node.test), node)), node)
        blocks = [self._define("test", [test], node), self._define("body", node.body, node)]
        loop = _hook_statement("while_", node, *(load(block.name) for block in blocks), *extras)
        return [*blocks, loop, *self._block(node.orelse)]

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        extras = [*self._variables(node, [node.target, *node.body]), self._options(node)]
        stop = delayed(load(node.stop) if hasattr(node, "stop") else ast.Constant(False))
        take = placed(ast.Assign([node.target], load(f"{PREFIX}item")), node)
        body = self._define("body", [take, *node.body], node, f"{PREFIX}item")
        loop = _hook_statement("for_", node, self.visit(node.iter), load(body.name), stop, *extras)
        return [body, loop, *self._block(node.orelse)]

    def _options(self, loop: ast.For | ast.While) -> ast.expr:
        """Take out a call of `set_loop_options`, which is needed before the loop is built."""
        for node in loop.body:
            call = node.value if isinstance(node, ast.Expr) else None
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("set_loop_options"):
                loop.body.remove(node)
                return delayed(self.visit(call))
        return ast.Constant(None)

    def visit_Assert(self, node: ast.Assert) -> Any:
        if has([node], ast.NamedExpr):
            return self.generic_visit(node)

        node.msg = node.msg and self.visit(node.msg)
        message = delayed(node.msg or ast.Constant(None))
        node.test = _hook("assert_", node, self._test(node.test), message)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        node.targets, node.value = [*map(self.visit, node.targets)], self._maybe_new(node.value)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.value is not None:
            return self.visit_Assign(ast.copy_location(ast.Assign([node.target], node.value), node))
        return placed(ast.Pass(), node) if getattr(node.target, "id", "") in self._shared else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[Any]:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return [node]

        value = self.visit(placed(load(node.target.id), node))
        return [assign([node.target.id], _hook("changing", node, value), node), node]

    def visit_Global(self, node: ast.stmt) -> ast.stmt:
        return placed(ast.Pass(), node)  # It stands at the start of every function now.

    visit_Nonlocal = visit_Global

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [*map(self.visit, node.decorator_list)]
        return self.visit_Lambda(node)

    def visit_Lambda(self, node: Definition) -> ast.AST:
        node.args.defaults = [*map(self.visit, node.args.defaults)]
        node.args.kw_defaults = [value and self.visit(value) for value in node.args.kw_defaults]
        return rewrite(node, self._checked)

    def generic_visit(self, node: Any) -> Any:
        if isinstance(node, ast.ClassDef | ast.AsyncFunctionDef | ast.pattern):
            return node  # A method is converted when it is called.

        blocks = {k: v for k, v in ast.iter_fields(node) if k in ("body", "orelse", "finalbody")}
        blocks = {k: self._block(v) for k, v in blocks.items() if isinstance(v, list) and v}
        vars(node).update(dict.fromkeys(blocks, []))
        vars(super().generic_visit(node)).update(blocks)
        return node

    # Expressions

    def _test(self, node: ast.expr) -> Any:
        """An expression of which only the truth counts."""
        if isinstance(node, ast.BoolOp):
            node.values = [placed(_Test(value), value) for value in node.values]
            return self.visit_BoolOp(node)
        return _hook("truth", node, self.visit(node))

    def _maybe_new(self, node: ast.expr) -> Any:
        """An expression whose value is about to get its first name, if it has just been made."""
        if isinstance(node, ast.Name | ast.Constant | ast.Attribute | ast.Starred):
            return self.visit(node)
        return _hook("new", node, self.visit(node))

    def visit__Test(self, node: _Test) -> Any:
        return self._test(node.value)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        if has(node.values[1:], ast.NamedExpr):  # In a lambda it would bind the lambda's variable.
            return self.generic_visit(node)

        first, *others = map(self.visit, node.values)
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        return _hook(name, node, first, *map(delayed, others))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if has([node.body, node.orelse], ast.NamedExpr):
            return self.generic_visit(node)

        choices = (delayed(self._maybe_new(choice)) for choice in (node.body, node.orelse))
        return _hook("choose", node, self._test(node.test), *choices)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return _hook("not_", node, self._test(node.operand))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = node.left, node.comparators[0]
        is_identity = len(node.ops) == 1 and isinstance(node.ops[0], ast.Is | ast.IsNot)
        if is_identity and not any(isinstance(side, ast.Constant) for side in sides):
            node.left, node.comparators[0] = (_hook("identified", x, self.visit(x)) for x in sides)
            return node
        if len(node.ops) == 1 or has(node.comparators, ast.NamedExpr):
            return self.generic_visit(node)

        # `a < b < c` is `a < b and b < c`, with `b` computed once.
        left, middle = f"{PREFIX}left", f"{PREFIX}middle"
        first = placed(ast.Compare(load(left), node.ops[:1], [load(middle)]), node)
        rest = placed(ast.Compare(load(middle), node.ops[1:], node.comparators[1:]), node)
        both = _hook("and_", node, first, delayed(self.visit(rest)))
        operands = [self.visit(node.left), self.visit(node.comparators[0])]
        return placed(ast.Call(ast.Lambda(parameters(left, middle), both), operands, []), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        own = [*self._function.args.posonlyargs, *self._function.args.args][:1]
        is_bare_super = getattr(node.func, "id", None) == "super" and not node.args
        if is_bare_super and own and "__class__" in self._checked:
            node.args = [load("__class__"), load(own[0].arg)]
            return node

        node.func = _hook("callee", node.func, self.visit(node.func))
        node.args = [*map(self._maybe_new, node.args)]
        node.keywords = [*map(self.visit, node.keywords)]
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not isinstance(node.ctx, ast.Load) or node.id not in self._checked:
            return node

        value = ast.Attribute(load(PREFIX), "result" if node.id == RESULT else "read", ast.Load())
        return ast.copy_location(ast.Call(value, [node], []), node)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = _hook("storing", node, node.value)
        return node

    visit_Subscript = visit_Attribute


class _Test(ast.expr):
    """Marks an expression for `_Rewriter._test`."""

    _fields = ("value",)

    def __init__(self, value: ast.expr) -> None:
        self.value = value
