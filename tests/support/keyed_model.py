"""What a keyed variable should do, as a Python dict, and random steps to hold one against it."""

import copy

import numpy as np

import highlevel as hl

ROW = (3,)
SLOT = "tally", 5.0


def as_dict(table):
    keys, rows = table.items()
    return dict(zip(keys.numpy().tolist(), rows.numpy().tolist(), strict=True))


def slot_of(table):
    return table._new_slot(*SLOT, ())


class Model:
    """The rows come in the order of their last updates. Each has a stamp, a value and a slot."""

    def __init__(self, table):
        self.start = copy.deepcopy(table)
        self.max_rows, self.min_count = table.max_rows, table.min_count
        self.rows, self.counts, self.clock = {}, {}, 0

    def copy(self):
        other = copy.copy(self)
        other.rows, other.counts = dict(self.rows), dict(self.counts)
        return other

    def read(self, key):
        if key in self.rows:
            return self.rows[key][1:]
        return self.start.sparse_read(hl.constant(key, self.start.key_dtype)).numpy(), SLOT[1]

    def update(self, keys, change):
        """`change` takes a key's place, row and slot, and gives the new row and slot."""
        self.clock += 1
        for key in set(keys) - set(self.rows):
            self.counts[key] = self.counts.get(key, 0) + 1

        for place, key in enumerate(keys):
            if key in self.rows or self.counts[key] >= self.min_count:
                changed = change(place, *self.read(key))
                self.rows.pop(key, None)
                self.rows[key] = self.clock, *changed

        while self.max_rows and len(self.rows) > self.max_rows:
            del self.rows[next(iter(self.rows))]

    def drop(self, is_dropped):
        self.rows = {key: row for key, row in self.rows.items() if not is_dropped(key, row[0])}

    def check(self, table):
        assert as_dict(table) == {key: row.tolist() for key, (_, row, _) in self.rows.items()}
        keys = hl.constant(list(self.rows), table.key_dtype)
        slots = slot_of(table).sparse_read(keys).numpy()
        assert slots.tolist() == [[slot] * ROW[0] for *_, slot in self.rows.values()]
        assert table.size() == len(self.rows) and table.contains(keys).numpy().all()


class Tally(hl.optimizers.Optimizer):
    """Subtracts the gradient, and counts each row's steps in a slot."""

    def __init__(self):
        super().__init__(1.0)

    def build(self, variables):
        super().build(variables)
        self.steps = [slot_of(variable) for variable in variables]

    def update_step(self, gradient, variable, learning_rate):
        self.steps[0].assign_add(hl.ones_like(variable))
        variable.scatter_sub(gradient)


def draw_keys(rng, key_dtype, spread):
    numbers = rng.integers(spread, size=rng.integers(40)).tolist()
    if key_dtype is hl.string:
        return [b"%d" % n + b"\0\xff" * (n % 9) if n else b"" for n in numbers]
    return [(n - 3) << 20 * (n % 3) if n > 1 else [-(2**63), 2**63 - 1][n] for n in numbers]


def draw_step(rng, key_dtype, spread):
    """Two functions that make the same change: one to a table, and one to a model."""
    keys = draw_keys(rng, key_dtype, spread)
    given = hl.constant(keys, key_dtype)
    rows = rng.integers(-8, 8, (len(keys), *ROW)).astype("float32")
    age = int(rng.integers(30))

    def scatter(method, change):
        return (
            lambda table: getattr(table, method)(given, rows),
            lambda model: model.update(keys, lambda i, row, slot: (change(row, rows[i]), slot)),
        )

    def step(model):
        distinct = list(dict.fromkeys(keys))

        def change(place, row, slot):
            for key, gradient in zip(keys, rows, strict=True):
                row = row - gradient if key == distinct[place] else row
            return row, slot + 1

        model.update(distinct, change)

    steps = [
        *[scatter("scatter_add", np.add)] * 3,
        scatter("scatter_sub", np.subtract),
        scatter("scatter_update", lambda _, new: new),
        *[(lambda table: Tally().apply([hl.IndexedSlices(rows, given)], [table]), step)] * 2,
        (lambda table: table.remove(given), lambda model: model.drop(lambda k, _: k in keys)),
        (
            lambda table: table.expire(age),
            lambda model: model.drop(lambda _, stamp: stamp <= model.clock - age),
        ),
    ]
    return steps[rng.integers(len(steps))]


def new_table(key_dtype, max_rows=None, min_count=1, seed=1):
    start = hl.initializers.RandomNormal(seed=seed)
    return hl.KeyedVariable(ROW, key_dtype, hl.float32, start, max_rows, min_count)
