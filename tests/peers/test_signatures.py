"""A call that is written for TensorFlow binds its arguments in the same way here."""

import inspect
import types

import pytest
import tensorflow.compat.v1 as their_v1
import tensorflow.compat.v2 as their_v2

import highlevel.compat.v1 as our_v1
import highlevel.compat.v2 as our_v2

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)

# Raw ops have a test of their own. Programs get dtypes and scopes from functions, and make none.
LEFT_OUT = ("raw_ops", "compat", "errors", "DType", "VariableScope")

# Nor do they make these. FLAGS parses the command line when it is looked at.
LEFT_OUT += ("Dataset", "Iterator", "NumpyIterator", "FLAGS")


def shared_callables(ours, theirs, path):
    """The functions and classes that two modules both have."""
    for name in dir(ours):
        if name.startswith("_") or name in LEFT_OUT:
            continue

        mine, other = getattr(ours, name), getattr(theirs, name, None)
        if isinstance(mine, types.ModuleType) and other is not None:
            yield from shared_callables(mine, other, f"{path}.{name}")
        elif callable(mine) and callable(other):
            yield f"{path}.{name}", (mine, other)


def parameters(function):
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # It is built in, or an enumeration.
        return []


def disagreements(mine, other):
    ours = {p.name: p for p in parameters(mine)}
    order = [p.name for p in ours.values() if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
    takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in ours.values())

    for place, theirs in enumerate(parameters(other)):
        name = theirs.name
        if theirs.kind in VARIADIC:
            continue
        if name not in ours:
            if not takes_any:
                yield f"lacks {name}"
        elif theirs.kind is not Parameter.KEYWORD_ONLY and order[place : place + 1] != [name]:
            yield f"{name} is not argument {place}"
        elif theirs.default is not Parameter.empty and ours[name].default is Parameter.empty:
            yield f"{name} has no default"


SHARED = {
    **dict(shared_callables(our_v1, their_v1, "v1")),
    **dict(shared_callables(our_v2, their_v2, "v2")),
    **dict(shared_callables(our_v2.data.Dataset, their_v2.data.Dataset, "v2.data.Dataset")),
    **dict(shared_callables(our_v1.data.Iterator, their_v1.data.Iterator, "v1.data.Iterator")),
}


def test_the_walk_reaches_into_namespaces():
    assert {"v1.nn.dropout", "v2.math.reduce_sum", "v1.Session", "v2.TensorArray"} <= set(SHARED)


@pytest.mark.parametrize("name", SHARED)
def test_takes_tensorflows_parameters_in_order(name):
    assert list(disagreements(*SHARED[name])) == []
