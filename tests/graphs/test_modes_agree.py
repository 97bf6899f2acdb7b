"""Seeded random programs give one answer in eager mode, a session, `function` and NumPy.

A program is a list of statements over some vectors of integers. Each statement takes a running
scalar and gives the next one.
"""

import random

import numpy as np
import pytest

import highlevel as hl

VARIABLES, LENGTH, MODULUS = 3, 6, 101
UPDATES = ["assign", "assign_add", "assign_sub"]
SCATTERS = ["scatter_update", "scatter_add", "scatter_sub"]


def random_block(rng, depth):
    return [random_statement(rng, depth) for _ in range(rng.randint(1, 4))]


def random_statement(rng, depth):
    kind = rng.choice(["read", "whole", "slice", "row", "scatter", *["if", "loop"] * bool(depth)])
    if kind == "if":
        return kind, random_block(rng, depth - 1), random_block(rng, depth - 1)
    if kind == "loop":
        return kind, random_block(rng, depth - 1)

    bounds = [rng.choice([None, rng.randint(-LENGTH, LENGTH)]) for _ in range(2)]
    part = slice(*bounds, rng.choice([1, 2, -1]))
    rows = [rng.randrange(LENGTH) for _ in range(3)]
    return kind, rng.randrange(VARIABLES), rng.randrange(VARIABLES), rng.randrange(3), part, rows


def modelled(block, arrays, x):
    for kind, *details in block:
        if kind == "if":
            x = modelled(details[x % 2], arrays, x)
            continue
        if kind == "loop":
            for i in range(x % 4):
                x = modelled(details[0], arrays, x + i)
            continue

        target, source, how, part, rows = details
        array, value = arrays[target], (arrays[source] + x) % MODULUS
        if kind == "read":
            x = (3 * x + int(array[part].sum())) % MODULUS
            continue

        places = {"whole": [slice(None)], "slice": [part], "row": [x % LENGTH], "scatter": rows}
        for number, place in enumerate(places[kind]):
            given = value[number if kind == "scatter" else place]
            array[place] = [given, array[place] + given, array[place] - given][how]
    return x


def performed(block, variables, x, after):
    """`after(update, x)` is x, made to wait for the update in whatever way the mode needs."""

    def inner(block, x):
        return performed(block, variables, x, after)

    for kind, *details in block:
        if kind == "if":
            x = hl.cond(x % 2 == 0, lambda: inner(details[0], x), lambda: inner(details[1], x))
            continue
        if kind == "loop":
            body = lambda i, y: (i + 1, inner(details[0], y + i))
            _, x = hl.while_loop(lambda i, _: i < x % 4, body, (0, x))
            continue

        target, source, how, part, rows = details
        variable, value = variables[target], (variables[source] + x) % MODULUS
        if kind == "read":
            x = (3 * x + hl.reduce_sum(variable[part])) % MODULUS
        elif kind == "whole":
            x = after(getattr(variable, UPDATES[how])(value), x)
        elif kind == "scatter":
            x = after(getattr(variable, SCATTERS[how])(rows, value[:3]), x)
        else:
            key = part if kind == "slice" else x % LENGTH
            x = after(getattr(variable[key], UPDATES[how])(value[key]), x)
    return x


def at_once(program, starts, inputs, wrap):
    variables = [hl.Variable(start) for start in starts]
    run = wrap(lambda x: performed(program, variables, x, lambda _, x: x))
    return [int(run(hl.constant(x))) for x in inputs], [v.value.tolist() for v in variables]


def in_a_session(program, starts, inputs):
    def after(update, x):
        with hl.control_dependencies([update]):
            return hl.identity(x)

    with hl.Graph().as_default(), hl.Session() as session:
        variables, fed = [hl.Variable(start) for start in starts], hl.placeholder(hl.int32, [])
        result = performed(program, variables, fed, after)
        session.run(hl.global_variables_initializer())

        results = [session.run(result, {fed: x}) for x in inputs]
        return results, [value.tolist() for value in session.run(variables)]


@pytest.mark.parametrize("seed", range(150))
def test_the_modes_agree(seed):
    rng = random.Random(seed)
    program = random_block(rng, 3) + random_block(rng, 2)
    starts = [[rng.randrange(MODULUS) for _ in range(LENGTH)] for _ in range(VARIABLES)]
    inputs = [rng.randrange(MODULUS) for _ in range(3)]

    arrays = [np.array(start) for start in starts]
    expected = [modelled(program, arrays, x) for x in inputs], [a.tolist() for a in arrays]

    assert at_once(program, starts, inputs, lambda run: run) == expected
    assert at_once(program, starts, inputs, hl.function) == expected
    assert in_a_session(program, starts, inputs) == expected
