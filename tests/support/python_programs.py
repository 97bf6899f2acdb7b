"""Random Python functions of tensors, with every kind of statement that `function` converts."""

import random

HEADER = """
import highlevel as hl

class Box:
    def add(self, amount):
        if amount > 0:
            self.value = self.value + amount

def clip(x):
    if x > 3.0:
        return 3.0 + 0.0 * x
    if x < -3.0:
        return -3.0 + 0.0 * x
    return x
"""

PROLOGUE = """
def program(x, y, n, rows, flag, total):
    z, k = 0.5, 0
    box, table = Box(), {"value": x * 1.0}
    box.value = y * 1.0

    def bump(amount):
        nonlocal z
        z = clip(z + amount)
"""

PLACES = ["x", "y", "z", "box.value", "table['value']"]


class Writer:
    """Writes one program, whose values stay small and whose loops end."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def pick(self, *makers):
        return self.random.choice(makers)()

    def place(self):
        return self.random.choice(PLACES)

    def number(self, depth=2):
        if depth == 0:
            return self.random.choice([*PLACES, "0.75", "float(k)", "total"])

        a, b = self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            lambda: f"({a} + {b})",
            lambda: f"({a} * 0.5 - {b})",
            lambda: f"clip({a} * {b})",
            lambda: f"({a} * 1.0 if {self.test(depth - 1)} else {b} * 1.0)",
            lambda: f"{self.random.choice(['min', 'max'])}({a} + 0.015625, {b} * 1.0)",
            lambda: f"(lambda v: abs(v) if v < 1.0 else v * 0.5)({a})",
        )

    def test(self, depth=1):
        simple = [
            lambda: f"{self.number(0)} > {self.random.choice([-0.37, 0.41, 1.13])}",
            lambda: f"-1.07 < {self.number(0)} < 0.93",
            lambda: self.random.choice(["flag", "k % 2", "n > k", "k == 1", "len(rows) > 2"]),
        ]
        compound = [
            lambda: f"({self.test(0)} and {self.test(0)})",
            lambda: f"({self.test(0)} or {self.test(0)})",
            lambda: f"not {self.test(0)}",
        ]
        return self.pick(*simple, *(compound if depth else []))

    def block(self, depth, in_loop, may_end=True):
        count = self.random.randint(1, 3)
        lines = [line for _ in range(count) for line in self.statement(depth, in_loop)]
        if may_end and self.random.random() < 0.35:
            jumps = ["break", "continue"] * 2 if in_loop else []
            lines.append(self.random.choice([*jumps, self.result()]))
        return ["    " + line for line in lines]

    def result(self):
        return f"return x + {self.number(1)} + box.value + table['value'] + z, n + k"

    def statement(self, depth, in_loop):
        simple = [
            lambda: [f"{self.place()} = clip({self.number()} * 1.0)"],
            lambda: [f"{self.place()} += 0.25"],
            lambda: ["k += 1"],
            lambda: [f"bump({self.number(1)})"],
            lambda: [f"box.add(clip({self.number(1)}))"],
            lambda: ["total.assign_add(0.125)"],
            lambda: [f"t = {self.number(1)} * 1.0", f"{self.place()} = clip(t)"],
        ]
        compound = [self.branch, self.branch, self.for_loop, self.while_loop, self.guarded]
        if depth and self.random.random() < 0.6:
            return self.random.choice(compound)(depth - 1, in_loop)
        return self.pick(*simple)

    def otherwise(self, depth, in_loop):
        return ["else:", *self.block(depth, in_loop)] if self.random.random() < 0.4 else []

    def branch(self, depth, in_loop):
        lines = [f"if {self.test()}:", *self.block(depth, in_loop)]
        if self.random.random() < 0.3:
            lines += [f"elif {self.test()}:", *self.block(depth, in_loop)]
        return lines + self.otherwise(depth, in_loop)

    def for_loop(self, depth, in_loop):
        head = self.random.choice(
            [
                ["for i in range(n):", "    x = x + 0.125 * float(i)"],
                ["for i in hl.range(1, n + 2, 2):"],
                ["for _ in range(2):"],
                ["for row in rows:", "    y = clip(y + row)"],
                ["for j, (a, b) in enumerate(zip(rows, rows[1:])):", "    z = a - b + float(j)"],
            ]
        )
        return [*head, *self.block(depth, True), *self.otherwise(depth, in_loop)]

    def while_loop(self, depth, in_loop):
        self.names += 1
        count = f"count{self.names}"
        test = self.random.choice([f"{count} < n", f"{count} < 2 and {self.test()}"])
        head = [f"{count} = 0", f"while {test}:", f"    {count} += 1"]
        return [*head, *self.block(depth, True), *self.otherwise(depth, in_loop)]

    def guarded(self, depth, in_loop):
        body = self.block(depth, in_loop)
        return self.pick(
            lambda: ["with hl.name_scope('part'):", *body],
            lambda: ["try:", *body, "finally:", "    total.assign_add(0.25)"],
            lambda: ["try:", *body, "except KeyError:", "    pass", "else:", "    k += 1"],
        )


def source(seed):
    """The text of a module that defines `program`."""
    writer = Writer(seed)
    lines = [*writer.block(3, False, may_end=False), "    " + writer.result()]
    return HEADER + PROLOGUE + "\n".join(lines) + "\n"
