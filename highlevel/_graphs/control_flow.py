"""Branches and loops. In a graph they are single nodes, which the C library runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import rawops
from rawops import Tensor, TensorShape, TensorSpec
from rawops._runtime import TensorLike, convert, graph_for
from rawops._runtime.graphs import GraphCore

from .. import nest
from .alternatives import either, in_any_iteration, traced_branches
from .bodies import Body, Layout, is_composite

_Branch = Callable[[], Any]


def _check_callable(**functions: Any) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"{name} must be a function, but it is {function!r:.80}")


def _predicate(value: TensorLike) -> Tensor:
    """A scalar, since to the ops any other tensor is true unless it is empty."""
    predicate = convert(value)
    return predicate if predicate.shape.rank == 0 else rawops.reshape(predicate, [])


def cond(
    pred: TensorLike,
    true_fn: _Branch | None = None,
    false_fn: _Branch | None = None,
    name: str | None = None,
) -> Any:
    """`true_fn()` if `pred` holds, and else `false_fn()`.

    In a graph both functions are called once, to build their nodes, and must give the same
    structure and dtypes. Only what is built inside the branch that is taken runs.
    """
    _check_callable(true_fn=true_fn, false_fn=false_fn)
    assert true_fn and false_fn

    predicate = _predicate(pred)
    graph = graph_for([predicate])
    if graph is None:
        return true_fn() if predicate else false_fn()

    branches = {"then": true_fn, "else": false_fn}
    bodies, layout = traced_branches(graph, branches, "the results of true_fn and false_fn")
    return layout.rebuilt(graph._add_if(name or "cond", predicate, *bodies).outputs)


def while_loop(
    cond: Callable[..., TensorLike],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: TensorLike = None,
    name: str | None = None,
) -> Any:
    """Repeat `loop_vars = body(*loop_vars)` while `cond(*loop_vars)` holds, and give the last ones.

    In a graph each function is called once. A loop variable keeps its dtype, and its shape unless
    `shape_invariants` gives it a looser one. Iterations run in order, and memory is never swapped,
    so those two options change nothing.
    """
    _check_callable(cond=cond, body=body)
    if not isinstance(loop_vars, list | tuple) or not loop_vars:
        raise (ValueError if isinstance(loop_vars, list | tuple) else TypeError)(
            f"loop_vars must be a list or tuple that is not empty, but it is {loop_vars!r:.80}"
        )

    start = Layout(loop_vars)
    limit = None if maximum_iterations is None else convert(maximum_iterations)
    if limit is not None and limit.shape.rank:
        raise ValueError(f"maximum_iterations must be a scalar, but its shape is {limit.shape}")

    def step(variables: Any) -> Layout:
        result = body(*variables)
        if len(loop_vars) == 1 and not _fits(result, loop_vars):
            result = [result]
        return Layout(result, like=start.tensors)

    graph = graph_for([*start.tensors, limit])
    if graph is None:
        last, tensors = _loop_now(cond, step, start, limit)
    else:
        shapes = _invariants(loop_vars, shape_invariants, start)
        last, tensors = _build_loop(graph, name or "while", cond, step, start, shapes, limit)

    if not back_prop:
        tensors = [rawops.execute("StopGradient", [tensor]) for tensor in tensors]
    return last.rebuilt(tensors, start)


def _fits(result: Any, loop_vars: Any) -> bool:
    try:
        nest.assert_same_structure(result, loop_vars, check_types=False)
    except ValueError:
        return False
    return True


def _loop_now(
    cond: Callable[..., Any], step: Callable[[Any], Layout], start: Layout, limit: Tensor | None
) -> tuple[Layout, list[Tensor]]:
    last, left = start, float("inf") if limit is None else int(limit)
    variables = start.rebuilt(start.tensors)

    while left > 0 and cond(*variables):
        last, left = step(variables), left - 1
        start.check_same(last, "loop_vars and the result of body")
        variables = last.rebuilt(last.tensors, start)
    return last, last.tensors


def _invariants(loop_vars: Any, declared: Any, start: Layout) -> list[TensorShape]:
    """A shape for each tensor of the loop."""
    if declared is None or is_composite(loop_vars):
        return start.loop_shapes()
    if loop_vars is None:
        return []

    if nest.is_nested(loop_vars):
        if not nest.is_nested(declared) or len(declared) != len(loop_vars):
            raise ValueError("shape_invariants must have the structure of loop_vars")

        keys = sorted(loop_vars) if hasattr(loop_vars, "keys") else range(len(loop_vars))
        parts = (_invariants(loop_vars[key], declared[key], Layout(loop_vars[key])) for key in keys)
        return [shape for part in parts for shape in part]

    shape = TensorShape(declared.shape if isinstance(declared, TensorSpec) else declared)
    if not shape.is_compatible_with(start.tensors[0].shape):
        raise ValueError(
            f"a loop variable starts with the shape {start.tensors[0].shape}, "
            f"which its invariant {shape} rules out"
        )
    return [shape]


def _kept_shape(result: Tensor, invariant: TensorShape) -> Tensor:
    if result.shape.is_subtype_of(invariant):
        return result
    if result.shape.is_compatible_with(invariant):
        return rawops.ensure_shape(result, shape=invariant)

    looser = invariant.most_specific_compatible_shape(result.shape)
    raise ValueError(
        f"a loop variable has the shape {invariant}, but after one iteration {result.shape}: "
        f"to let it change, give it {looser!r} in `shape_invariants`"
    )


def _build_loop(
    graph: GraphCore,
    name: str,
    cond: Callable[..., Any],
    step: Callable[[Any], Layout],
    start: Layout,
    shapes: list[TensorShape],
    limit: Tensor | None,
) -> tuple[Layout, list[Tensor]]:
    initial, count = list(start.tensors), len(start.tensors)
    carried = in_any_iteration(start)
    if limit is not None:
        initial.append(convert(0, limit.dtype))
        shapes = [*shapes, TensorShape([])]

    test = Body(graph, "condition")
    with test.as_default():
        parameters = list(map(test._parameter_like, initial, shapes))
        goes_on = _predicate(cond(*carried.rebuilt(parameters[:count])))
        if limit is not None:
            goes_on = rawops.logical_and(rawops.less(parameters[count], limit), goes_on)
        test._set_results([goes_on])

    iteration = Body(graph, "body")
    with iteration.as_default():
        parameters = list(map(iteration._parameter_like, initial, shapes))
        last = step(carried.rebuilt(parameters[:count]))
        start.check_same(last, "loop_vars and the result of body")

        results = last.tensors + [counter + 1 for counter in parameters[count:]]
        iteration._set_results(list(map(_kept_shape, results, shapes)))

    outputs = graph._add_while(name, test, iteration, initial).outputs[:count]
    return either(last, start), list(outputs)
