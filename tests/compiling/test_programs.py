"""Loops, branches, arrays and variables, compiled against interpreted."""

import random
import runpy
import subprocess
import threading

import numpy as np
import pytest
import python_programs

import highlevel as hl
import rawops

pytestmark = pytest.mark.usefixtures("quick_compiler")

ROWS = np.random.default_rng(0).normal(size=(20, 4))


def ops_of(profile):
    return {total.op for total in profile.ops}


def outcome(function, *arguments):
    try:
        return [np.asarray(x) for x in hl.nest.flatten(function(*arguments))]
    except hl.errors.OpError as error:
        return type(error), str(error).split(": ", 1)[1].split("\n")[:2]


def assert_same(program, *calls, **options):
    """Gives the ops that the compiled function left to the executor."""
    plain, compiled = (hl.function(program, jit_compile=jit, **options) for jit in (False, True))

    for arguments in calls:
        tensors = list(map(hl.constant, arguments))
        expected, _ = outcome(plain, *tensors), outcome(compiled, *tensors)
        with hl.profile() as profile:
            got = outcome(compiled, *tensors)

        assert type(got) is type(expected), (got, expected)
        if isinstance(expected, tuple):
            assert got == expected
            continue
        for have, want in zip(got, expected, strict=True):
            assert (have.dtype, have.shape) == (want.dtype, want.shape)
            tolerance = 1e-5 if have.dtype == np.float32 else 1e-11
            np.testing.assert_allclose(have, want, tolerance, tolerance)
        assert any(name.startswith("Compiled_") for name in ops_of(profile))
    return {name for name in ops_of(profile) if not name.startswith("Compiled_")}


# A program's state is a counter, two short vectors, a long one and a variable.


def random_block(rng, depth):
    kinds = ["mix", "swap", "put", "take", "sort", "update", "read", "array"]
    kinds += ["if", "case", "loop", "loop", "call"] * bool(depth)
    return [
        (kind, rng.randrange(1, 5), [random_block(rng, depth - 1) for _ in range(3 * bool(depth))])
        for kind in rng.choices(kinds, k=rng.randint(1, 4))
    ]


def performed(block, variable, n, a, b, long):
    def inner(block, *state):
        return lambda: performed(block, variable, *state)

    for kind, k, blocks in block:
        state = n, a, b, long
        if kind == "mix":
            n, a = (n * 7 + hl.reduce_sum(a)) % 101, (a * b[::-1] + k) % 89
        elif kind == "swap":
            a, b = b, hl.reshape(a, [2, 2])[::-1, :][None, ...][0, k % 2, 0] + a
        elif kind == "put":
            a = hl.tensor_scatter_nd_update(a, [[n % 4]], [long[k]])
            long = hl.tensor_scatter_nd_add(long, [[n], [k]], b[:2])
        elif kind == "take":
            a, b = a, hl.gather(long, a % 7) % 97
        elif kind == "sort":
            a, long = hl.sort(a), long % 83 + 1
        elif kind == "update":
            variable.assign_add(a % 5)
        elif kind == "read":
            b = variable % 79
        elif kind == "array":
            a = hl.scan(lambda total, x: (total + x) % 71, a)
        elif kind == "if":
            n, a, b, long = hl.cond(n % 2 == 0, inner(blocks[0], *state), inner(blocks[1], *state))
        elif kind == "case":
            n, a, b, long = hl.switch_case(n % 4, [inner(block, *state) for block in blocks])
        elif kind == "call":
            n, a, b, long = hl.function(inner(blocks[0], *state), autograph=False)()
        else:
            body = lambda i, *state: (i + 1, *inner(blocks[0], *state)())
            _, n, a, b, long = hl.while_loop(lambda i, *_: i < state[0] % 4, body, (0, *state))
    return n, a, b, long


def check_random_program(seed):
    rng = random.Random(seed)
    program, variable = random_block(rng, 3) + random_block(rng, 2), hl.Variable([0] * 4)

    def run(*state):
        variable.assign([1, 2, 3, 4])
        return *performed(program, variable, *state), variable.read_value(), *state

    long = np.arange(rng.choice([200, 2000]), dtype=np.int32)
    vectors = [[rng.randrange(50) for _ in range(4)] for _ in range(2)]
    assert_same(run, *[(n, *vectors, long) for n in (3, 6, 41)], autograph=False)


@pytest.mark.parametrize("seed", range(8))
def test_random_programs(seed):
    check_random_program(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8, 30))
def test_random_programs_optimised(seed, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-fsanitize=undefined -fsanitize-undefined-trap-on-error -O1")
    check_random_program(seed)


@pytest.mark.slow
def test_random_programs_under_address_sanitizer(run_python):
    """The sanitizer's library has to come first, so this takes a process of its own."""
    sanitizer = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    check = f"runpy.run_path({__file__!r})['check_random_program']"
    run_python(
        *("-W", "error", "-c", f"import runpy; list(map({check}, range(30, 33)))"),
        CC="gcc",
        CFLAGS="-fsanitize=address -O1",
        LD_PRELOAD=sanitizer,
        ASAN_OPTIONS="detect_leaks=0",
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_python_programs_with_gradients(seed, tmp_path):
    (tmp_path / "program.py").write_text(python_programs.source(seed))
    program, total = runpy.run_path(str(tmp_path / "program.py"))["program"], hl.Variable(0.0)

    def run(x, y, n, rows):
        total.assign(0.0)
        with hl.GradientTape() as tape:
            tape.watch([x, y, rows])
            value, count = program(x, y, n, rows, seed % 2 == 0, total)
        return value, count, total, tape.gradient(value, [x, y, rows], unconnected_gradients="zero")

    rows = np.float32(ROWS)
    assert_same(run, *[(*rows[n, :2], n, rows[n + 4]) for n in range(4)])


def recurrent(rows, weights):
    with hl.GradientTape() as tape:
        tape.watch([rows, weights])
        states, state = hl.TensorArray(hl.float64, len(rows)), hl.zeros([1, 4], hl.float64)
        for i in hl.range(len(rows)):
            state = hl.tanh(state @ weights + rows[i])
            if state[0, 0] > 0:
                state *= 0.5
            states = states.write(i, state)
        loss = hl.reduce_mean(states.stack() ** 2)
    return loss, tape.gradient(loss, [rows, weights])


def test_a_gradient_through_a_loop():
    assert not {"MatMul", "Tanh", "TanhGrad"} & assert_same(recurrent, (ROWS, ROWS[:4]))


def test_a_scan_needs_no_step_of_the_executor():
    assert assert_same(lambda rows: hl.scan(lambda a, x: 0.9 * a + x, rows), (ROWS,)) == set()


def test_products_of_vectors():
    def program(m, v):
        return hl.linalg.matvec(m, v), hl.matmul(m, m, transpose_a=True), hl.reduce_max(m, 0)

    assert assert_same(program, (ROWS.T, ROWS[:, 0])) == set()


def test_long_and_branching_sums_in_an_index():
    def program(x, i):
        j = i
        for _ in range(1200):
            i += 1
        for _ in range(40):
            j = j + j
        return x[i % 7], x[j : j + 2], x[i - 1199 : i - 1197]

    assert_same(program, (ROWS, 0), (ROWS, 3), autograph=False)


def test_a_window_needs_no_step_of_the_executor():
    def program(x, i):
        return x[1 + i : i + 4] * x[i - 1 : i + 2]

    assert assert_same(program, (ROWS, 1), (ROWS, 5)) == set()


def test_parts_of_a_tensor_and_their_gradients():
    def program(x, i):
        with hl.GradientTape() as tape:
            tape.watch(x)
            parts = hl.slice(x, [i, 1], [3, 2]), hl.roll(x, i, 0), hl.roll(x, -1, 1), x[i, ::-2]
            total = hl.add_n([hl.reduce_sum(part**2) for part in parts])
        return parts, tape.gradient(total, x), x[i : i + 3]

    assert_same(program, *[(ROWS, i) for i in (0, 7, 17, 18, -1)])


def array_program(dynamic_size, clear_after_read):
    def program(size, writes, reads):
        array = hl.TensorArray(hl.int32, size, dynamic_size, clear_after_read)
        for i in writes:
            array = array.write(i, [i, 1])

        total = hl.zeros([2], hl.int32)
        for i in reads:
            total += array.read(i)
        return total, array.size(), array.stack()

    return program


@pytest.mark.parametrize("dynamic_size", [False, True])
@pytest.mark.parametrize("clear_after_read", [False, True])
def test_the_rules_of_an_array(dynamic_size, clear_after_read):
    calls = [(3, [0, 1], [2, 2]), (3, [0, 0], [2, 2]), (3, [1, 70], [0, 0]), (3, [2, -1], [0, 0])]
    calls += [(3, [0, 1], [1, 1]), (3, [0, 1], [2, 3]), (3, [0, 1], [2, 0]), (-1, [0, 1], [2, 2])]
    assert_same(array_program(dynamic_size, clear_after_read), *calls)


def test_arrays_that_cannot_be_dense():
    def program(rows):
        old = hl.TensorArray(hl.float64, 2, clear_after_read=False).write(0, rows[0])
        new = old.write(1, rows[1])
        ragged = hl.TensorArray(hl.float64, 3, infer_shape=False)
        for i in hl.range(3):
            ragged = ragged.write(i, rows[:i, 0])
        filled = hl.TensorArray(hl.float64, 20).unstack(rows)
        return old.stack(), new.gather([1]), ragged.concat(), filled.read(3)

    assert_same(program, (ROWS,))

    returned = hl.function(lambda x: hl.TensorArray(x.dtype, 1).write(0, x), jit_compile=True)
    assert returned(hl.constant(2.0)).read(0) == 2


def test_values_whose_shape_varies():
    def program(x, n):
        grow = lambda i, x: (i + 1, hl.concat([x, x[-1:] * 2], 0))
        invariants = hl.TensorShape([]), hl.TensorShape([None])
        x = hl.while_loop(lambda i, _: i < n, grow, (0, x), invariants)[1]
        return x, hl.cond(n > 1, lambda: hl.ones([2]), lambda: hl.ones([3])) * 2

    assert_same(program, ([1.0], 0), ([1.0], 4))


def test_open_shapes_are_compiled_for_each_size():
    def program(rows):
        return hl.foldl(lambda a, x: a * 0.5 + x, rows)

    signature = [hl.TensorSpec([None, 4], hl.float64)]
    assert assert_same(program, (ROWS,), (ROWS[:3],), input_signature=signature) == set()


def test_updates_before_an_error_stay_and_threads_lose_none():
    count = hl.Variable(0)

    @hl.function(jit_compile=True)
    def run(rows, turns):
        total = rows[0]
        for i in hl.range(turns):
            count.assign_add(1)
            total += rows[i]
        return total

    with pytest.raises(hl.errors.InvalidArgumentError, match="20"):
        run(ROWS, hl.constant(30))
    assert count == 21

    work = lambda: [run(ROWS, hl.constant(20)) for _ in range(200)]
    threads = [threading.Thread(target=work) for _ in range(3)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert count == 21 + 3 * 200 * 20


def test_a_transaction_that_fails_is_undone():
    source, target = hl.Variable([5, 5]), hl.Variable([0, 0])

    @hl.function(jit_compile=True)
    def move(amounts):
        for amount in amounts:
            with hl.transaction(source, target):
                source.assign_sub([amount, 0])
                target.assign_add([amount, 4 // amount])

    with pytest.raises(hl.errors.InvalidArgumentError, match="zero"):
        move(hl.constant([2, 0, 1]))
    assert [x.numpy().tolist() for x in hl.snapshot([source, target])] == [[3, 5], [2, 2]]


def test_seeded_numbers_and_callbacks():
    def walk(x):
        for _ in hl.range(5):
            x = x / 2 + hl.random.normal([2]) + hl.numpy_function(np.cos, [x], x.dtype)
            x.set_shape([2])
        return x

    ends = []
    for compiles in (False, True):
        hl.random.set_seed(1)
        ends.append(hl.function(walk, jit_compile=compiles)(hl.ones([2])))
    np.testing.assert_allclose(*ends, rtol=1e-6)


def test_many_arrays_fit_a_small_stack():
    @hl.function(jit_compile=True)
    def run(x):
        rows = [x + i for i in range(80)]  # As arrays, they would take 640 KB.
        return hl.cond(x[0] > 0, lambda: [row[::-1] for row in rows], lambda: rows)[-1][0]

    x, found = hl.ones([1000], hl.float64), []
    thread = threading.Thread(target=lambda: found.append(run(x)))
    run(x)

    usual = threading.stack_size(256 * 1024)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert found == [80]


def test_a_function_of_thousands_of_branches_is_not_compiled():
    @hl.function(jit_compile=True, autograph=False)
    def run(x):
        is_positive = x > 0
        for _ in range(3000):
            x = hl.cond(is_positive, lambda: x + 1, lambda: x)
        return x

    with pytest.warns(RuntimeWarning, match="too long"):
        assert run(hl.constant(1)) == 3001


def test_a_variable_that_changes_shape():
    v = hl.Variable([1.0, 2.0])
    double = hl.function(lambda: v * 2, jit_compile=True)
    assert double().numpy().tolist() == [2, 4]

    v.assign([1.0, 2.0, 3.0], validate_shape=False)
    assert double().numpy().tolist() == [2, 4, 6]

    w = hl.Variable([1.0, 2.0, 3.0])

    @hl.function(jit_compile=True)
    def shrink():
        rawops.assign_variable_op(w.handle, w[1:])
        return w + 1

    with pytest.warns(RuntimeWarning, match="a variable may change shape"):
        assert shrink().numpy().tolist() == [3, 4]


def test_a_false_hint_is_an_error():
    @hl.function(jit_compile=True)
    def run(x):
        kept = hl.boolean_mask(x, x > 0)
        kept.set_shape([2])
        return kept + 1

    assert run(hl.constant([1, 0, 2])).numpy().tolist() == [2, 3]
    with pytest.raises(hl.errors.InvalidArgumentError, match=r"compiled for the shape \[2\]"):
        run(hl.constant([1, 1, 2]))


def test_tapes_and_outer_functions():
    cube = hl.function(lambda x: x * x * x, jit_compile=True)
    x = hl.Variable(2.0)
    with hl.GradientTape() as tape:
        y = cube(x)
    assert tape.gradient(y, x) == 12

    outer = hl.function(lambda x: cube(x) + 1)
    with hl.profile() as profile:
        assert outer(hl.constant(2.0)) == 9
    assert any(name.startswith("Compiled_") for name in ops_of(profile))


def test_the_op_refuses_other_arguments():
    add = hl.function(lambda x: hl.sort(x) + 41, jit_compile=True)
    x = hl.constant([2, 1])
    with hl.profile() as profile:
        add(x)

    (name,) = [name for name in ops_of(profile) if name.startswith("Compiled_")]
    other = hl.function(lambda x: x).get_concrete_function(hl.TensorSpec([9])).graph
    for inputs in ([], [x], [hl.ones([2])]):
        for functions in ([], [other] * 3):
            with pytest.raises(hl.errors.InvalidArgumentError):
                rawops.execute(name, [inputs], Tout=[hl.int32], functions=functions)
