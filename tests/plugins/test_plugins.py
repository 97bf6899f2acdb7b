"""Custom ops. A plugin stays registered, so each process builds and loads each one once."""

import inspect
import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
import rawops
from rawops import errors
from rawops._commands import main

ROOT = Path(__file__).parents[2]
EXAMPLES, PLUGINS = ROOT / "examples/custom_op", ROOT / "tests/plugins"
FACTORS = [[1.0, 2.0], [3.0, 4.0]]
numbers = itertools.count()


def build(source, folder):
    library = folder / f"{source.stem}.so"
    assert main(["build-op", str(source), "-o", str(library)]) == 0
    return library


def plugin(source):
    @pytest.fixture(scope="session")
    def loaded(tmp_path_factory):
        return hl.load_op_library(build(source, tmp_path_factory.mktemp("plugin")))

    return loaded


scaling = plugin(EXAMPLES / "scale_by.c")
averaging = plugin(EXAMPLES / "moving_average.c")
careless = plugin(PLUGINS / "careless.c")
cubes = plugin(PLUGINS / "cubes.c")


@pytest.fixture(scope="session")
def declared(tmp_path_factory):
    return build(PLUGINS / "declared.c", tmp_path_factory.mktemp("plugin"))


@pytest.fixture
def declare(declared, tmp_path, monkeypatch):
    def load(inputs="", outputs="", attrs="", name=None):
        number = next(numbers)
        name = name or f"Declared{number}"
        parts = {"NAME": name, "INPUTS": inputs, "OUTPUTS": outputs, "ATTRS": attrs}
        for part, text in parts.items():
            monkeypatch.setenv(f"OP_{part}", text)
        monkeypatch.setenv("FIRST_OP", f"First{number}")
        rawops.load_op_library(shutil.copy(declared, tmp_path / f"{number}.so"))
        return getattr(hl.raw_ops, name)

    return load


def refused(error, message, load):
    before = rawops.list_ops()
    with pytest.raises(error) as caught:
        load()
    assert message in str(caught.value)
    assert rawops.list_ops() == before


# ---- Calling ----


@pytest.mark.parametrize(
    "make", [list, np.array, np.float32, np.int64, hl.constant, hl.Variable, hl.make_tensor_proto]
)
def test_tensor_attr_forms(scaling, make):
    v = hl.Variable(FACTORS)
    assert scaling.scale_by(v, make(FACTORS)).numpy().tolist() == [[1, 4], [9, 16]]
    assert scaling.scale_by(v, factors=make([2.0])).numpy().tolist() == [[2, 4], [6, 8]]


def test_every_way_to_call(scaling):
    assert float(scaling.scale_by(3.0)) == 3
    assert float(scaling.scale_by(3.0, 2)) == float(scaling.scale_by(3.0, np.float32(2))) == 6
    assert float(hl.raw_ops.ScaleBy(x=3.0, factors=2.0)) == 6
    assert float(rawops.execute("ScaleBy", [3.0], factors=2.0)) == 6
    assert list(inspect.signature(scaling.scale_by).parameters) == ["x", "factors", "name"]
    assert "x: float" in scaling.scale_by.__doc__
    with pytest.raises(errors.InvalidArgumentError, match="ScaleBy.*one element"):
        scaling.scale_by([1.0, 2.0, 3.0, 4.0], FACTORS)


def looped(scaling, x):
    return hl.while_loop(
        lambda i, y: i < 2, lambda i, y: (i + 1, scaling.scale_by(y, FACTORS)), (0, x)
    )[1]


def test_session(scaling, averaging):
    with hl.Graph().as_default(), hl.Session() as session:
        v, x = hl.Variable(FACTORS), hl.placeholder(hl.float32, [None, 2])
        session.run(v.initializer)
        assert session.run(scaling.scale_by(v, FACTORS)).tolist() == [[1, 4], [9, 16]]
        assert session.run(looped(scaling, x), {x: FACTORS}).tolist() == [[1, 8], [27, 64]]
        assert scaling.scale_by(x, 2.0).shape.as_list() == [None, 2]

        session.run(averaging.moving_average(v, np.zeros((2, 2), np.float32), 0.5))
        assert session.run(v).tolist() == [[0.5, 1], [1.5, 2]]
        with pytest.raises(TypeError, match="make it an input"):
            scaling.scale_by(v, x)


def test_function_runs_an_update_that_nothing_needs(scaling, averaging):
    v = hl.Variable(np.zeros((2, 2), np.float32))

    @hl.function
    def step(x):
        averaging.moving_average(v, looped(scaling, x), decay=0.5)

    step(hl.ones([2, 2]))
    step(hl.ones([2, 2]))
    assert v.numpy().tolist() == [[0.75, 3], [6.75, 12]]


def test_attrs_of_every_kind(careless):
    assert careless.echo().numpy().tolist() == [2, 3, -15, 2]
    assert rawops.execute("Echo").numpy().tolist() == [2, 3, -15, 2]
    assert careless.echo([7], hl.float64, 0.5, []).numpy().tolist() == [7, 2, 0.5, 0]
    with pytest.raises(errors.OutOfRangeError):
        careless.echo([])


def test_an_eager_variable_as_an_attr_gives_its_value_when_the_node_is_built(scaling):
    factors = hl.Variable(2.0)
    traced = hl.function(lambda x: scaling.scale_by(x, factors))
    assert float(traced(hl.constant(3.0))) == 6

    with hl.Graph().as_default() as graph:
        node = scaling.scale_by(3.0, factors)
        with pytest.raises(TypeError, match="make it an input"):
            scaling.scale_by(3.0, hl.Variable(2.0))

    factors.assign(5.0)
    assert float(traced(hl.constant(3.0))) == hl.Session(graph=graph).run(node) == 6


# ---- Gradients ----


@pytest.fixture(scope="session", params=["C", "Python"])
def cube(request, cubes):
    if request.param == "C":
        return cubes.cube_with_own_rule

    hl.RegisterGradient("CubeWithHostRule")(lambda op, dy: dy * 3 * op.inputs[0] ** 2)
    return cubes.cube_with_host_rule


def on_tape(f, x):
    with hl.GradientTape() as tape:
        x = hl.convert_to_tensor(x)
        tape.watch(x)
        y = f(x)
    return tape.gradient(y, x)


def in_graph(f, x):
    with hl.Graph().as_default(), hl.Session() as session:
        fed = hl.placeholder(hl.float32)
        return session.run(hl.gradients(f(fed), fed)[0], {fed: x})


def through_function(f, x):
    return on_tape(hl.function(f), x)


def inside_function(f, x):
    return hl.function(lambda x: on_tape(f, x))(hl.constant(x))


every_gradient = pytest.mark.parametrize(
    "gradient", [on_tape, in_graph, through_function, inside_function]
)


@every_gradient
def test_gradient_rules(cube, gradient):
    def twice(x):
        step = lambda i, y: (i + 1, cube(y))
        return hl.while_loop(lambda i, y: i < 2, step, (0, x), (hl.TensorShape([]), None))[1]

    x = [1.0, 2.0]
    assert np.array(gradient(cube, x)).tolist() == [3, 12]
    assert np.array(gradient(twice, x)).tolist() == [9, 9 * 2**8]
    assert np.array(gradient(lambda x: on_tape(cube, x), x)).tolist() == [6, 12]


@every_gradient
def test_a_rule_sets_and_copies_attrs(scaling, cubes, gradient):
    assert np.array(gradient(lambda x: scaling.scale_by(x, FACTORS), FACTORS)).tolist() == FACTORS

    for attrs, slope in [("alpha", -6), ("alpha = 0.5; T = DT_FLOAT", -1.5)]:
        assert gradient(lambda x: -cubes.cube_with_own_rule(x, "LeakyRelu", attrs), 1.0) == slope


@pytest.mark.parametrize(
    ("step", "attrs", "error", "message"),
    [
        ("declare", "", errors.InternalError, "cannot declare"),
        ("index", "", errors.OutOfRangeError, "no output 1"),
        ("null", "", errors.InvalidArgumentError, "it is NULL"),
        ("Absent", "", errors.NotFoundError, "Absent"),
        ("Unique", "", errors.InvalidArgumentError, "2 outputs"),
        ("Neg", "beta = 1", errors.InvalidArgumentError, "column 1"),
        ("Cast", "DstT", errors.InvalidArgumentError, "cannot take the value"),
        ("Cast", "DstT = DT_DOUBLE", errors.InvalidArgumentError, "must be float32"),
        ("Squeeze", "squeeze_dims", errors.InvalidArgumentError, "no such attr"),
        ("Squeeze", "squeeze_dims = [0]", errors.InvalidArgumentError, "must have the shape"),
    ],
)
def test_mistakes_in_a_rule(cubes, step, attrs, error, message):
    with pytest.raises(error, match=message):
        on_tape(lambda x: cubes.cube_with_own_rule(x, step, attrs), [1.0])


def test_an_op_has_one_rule_or_says_that_it_has_none(cubes):
    with pytest.raises(KeyError, match="already"):
        hl.RegisterGradient("CubeWithOwnRule")(lambda op, dy: dy)
    with pytest.raises(LookupError, match="CubeWithoutRule"):
        on_tape(cubes.cube_without_rule, 1.0)


# ---- Careless kernels ----


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        ("fail", errors.DataLossError, "Careless: lost 7"),
        ("forget", errors.InternalError, "output y"),
        ("early", errors.InternalError, "output y"),
        ("input", errors.OutOfRangeError, "no input 5"),
        ("output", errors.OutOfRangeError, "no output -1"),
        ("attr", errors.NotFoundError, "absent"),
        ("kind", errors.InternalError, "read as tensor"),
        ("twice", errors.InternalError, "declared as"),
        ("silent", errors.UnknownError, "-3"),
    ],
)
def test_a_failed_kernel_changes_nothing(careless, mistake, error, message):
    v = hl.Variable([1.0])
    with pytest.raises(error, match=message):
        careless.careless(v, mistake)
    assert v.numpy().tolist() == [1]


@pytest.mark.parametrize("rows", [[], [3, 900, 3]])
def test_an_edit_in_place_is_undone(careless, rows):
    v = hl.Variable(hl.zeros([1000], hl.int32))
    once = np.bincount(rows, minlength=1000) if rows else np.ones(1000)

    def succeed_then_fail():
        careless.bump(v, rows)
        with pytest.raises(errors.DataLossError):
            careless.bump(v, rows, fails=True)

    succeed_then_fail()
    transaction = rawops.begin_transaction([v.handle])
    succeed_then_fail()
    np.testing.assert_array_equal(v.numpy(), 2 * once)
    rawops.abort_transaction(transaction)
    np.testing.assert_array_equal(v.numpy(), once)


def test_the_rows_of_an_edit_are_checked(careless):
    with pytest.raises(errors.InvalidArgumentError, match=r"2 is not in \[0, 2\)"):
        careless.bump(hl.Variable([1, 2]), [0, 2])
    with pytest.raises(errors.InvalidArgumentError, match="rank at least 1"):
        careless.bump(hl.Variable(1), [0])


def test_an_unfilled_output_is_zeros(careless):
    v = hl.Variable([1.0])
    hl.fill([1000], 7.0)
    assert not careless.careless(v).numpy().any()
    assert v.numpy().tolist() == [2]


def test_variables_are_checked(careless):
    with pytest.raises(errors.InternalError, match="READS_ONLY"):
        careless.careless_reader(hl.Variable([1.0]))
    with pytest.raises(errors.InvalidArgumentError, match="must hold float32"):
        careless.careless(hl.Variable([1]))
    with pytest.raises(errors.FailedPreconditionError, match="uninitialized"):
        careless.careless(hl.Variable(None, dtype=hl.float32))


def test_updates_are_atomic_and_spare_snapshots(careless):
    a, b = hl.Variable(0), hl.Variable(0)
    snapshot = a.read_value()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(careless.count_each, [[a, b, a], [b, a]] * 200))
    assert (int(a), int(b), int(snapshot)) == (600, 400, 0)


# ---- Loading ----


def test_loading_twice(scaling, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(scaling.__file__).parent)
    assert rawops.load_op_library("scale_by.so") is scaling

    copy = shutil.copy(scaling.__file__, tmp_path)
    refused(errors.AlreadyExistsError, "ScaleBy", lambda: rawops.load_op_library(copy))


def test_the_command_lists_a_plugins_op(scaling, capsys):
    assert main(["ops", "ScaleBy", "--library", scaling.__file__]) == 0
    assert "factors: tensor" in capsys.readouterr().out


def test_files_that_do_not_load(tmp_path, monkeypatch):
    source = tmp_path / "plain.c"
    source.write_text("int plain;\n")
    monkeypatch.setenv("CFLAGS", "-DRO_PLUGIN_ABI_VERSION=1000")

    for path, error, message in [
        (tmp_path / "missing.so", errors.NotFoundError, "missing.so"),
        (source, errors.InvalidArgumentError, "not a library"),
        (build(source, tmp_path), errors.InvalidArgumentError, "not a rawops plugin"),
        (build(PLUGINS / "declared.c", tmp_path), errors.FailedPreconditionError, "version 1000"),
    ]:
        refused(error, message, lambda: rawops.load_op_library(path))


def test_ops_that_do_not_load(declare):
    refused(errors.AlreadyExistsError, "AddV2", lambda: declare(name="AddV2"))
    refused(errors.InvalidArgumentError, "CamelCase", lambda: declare(name="my op"))
    refused(errors.UnimplementedError, "y: resource", lambda: declare(outputs="y: resource"))


# ---- Signatures ----


@pytest.mark.parametrize(
    "attr",
    [
        "T: {float, int32} = DT_FLOAT",
        "N: int >= 1 = 2",
        "mode: {'a', 'b;c'} = 'b;c'",
        "modes: list({'a', 'b'}) >= 1 = ['a']",
        "types: list({float, int32}) = [DT_INT32]",
        "T: numbertype = DT_HALF",
        "shapes: list(shape) = [{ dim { size: 1 } }, { unknown_rank: true }]",
        "flags: list(bool) = []",
        "x: float = -inf",
        "f: list(func) = []",
        "attr: tensor = { dtype: DT_FLOAT }",
        "attr: tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 2] }",
        "attr: tensor = { dtype: DT_DOUBLE double_val: 0.1 }",
        "attr: tensor = { dtype: DT_INT64 int64_val: 5000000000 }",
        "attr: list(tensor) = [{ dtype: DT_BOOL bool_val: true }]",
        'text: string = "a\\"\\\\"',
    ],
)
def test_attr_strings(declare, attr):
    function = declare(outputs="y: float", attrs=attr)
    assert " ".join(attr.split()) in " ".join(function.__doc__.split())
    assert float(function()) == 0


def test_lists_and_reserved_words(declare):
    function = declare(
        "in: N * T; in_: float; name: L",
        "out: N * T; from: L",
        "N: int >= 1; T: {float, int32} = DT_FLOAT; L: list(type); lambda: int",
    )
    parameters = list(inspect.signature(function).parameters)
    assert parameters == ["in__", "in_", "name_", "lambda_", "name"]

    result = function([1, 2], 1.0, [True], 3)
    assert [t.dtype for t in result.out + result.from_] == [hl.int32, hl.int32, hl.bool]
    assert list(inspect.signature(declare("in: float", attrs="f: func")).parameters)[0] == "in_"


@pytest.mark.parametrize(
    ("part", "text", "column"),
    [
        ("inputs", "x float", 3),
        ("inputs", "x: flaot", 4),
        ("inputs", "x: M * float", 4),
        ("inputs", "x: float y", 10),
        ("outputs", "_y: float", 1),
        ("attrs", "T: {float, int33}", 12),
        ("attrs", "T: {float} = DT_INT32", 14),
        ("attrs", "T: {}", 5),
        ("attrs", "N: int >= one", 11),
        ("attrs", "N: int >= 1 = 0", 15),
        ("attrs", "N: int = 99999999999999999999", 10),
        ("attrs", "mode: {'a', 'b}", 13),
        ("attrs", "a: list(list(int))", 9),
        ("attrs", "a: list(int", 12),
        ("attrs", "f: func = 1", 11),
        ("attrs", "x: float = one", 12),
        ("attrs", "b: bool = 1", 11),
        ("attrs", "T: type = DT_COMPLEX64", 11),
        ("attrs", "s: shape = { size: 1 }", 14),
        ("attrs", "t: tensor = { dtype: DT_FLOAT", 30),
        ("attrs", "t: tensor = { dtype: DT_FLOAT int_val: 1 }", 31),
    ],
)
def test_signature_mistakes(declare, part, text, column):
    message = f'"{text}" at column {column}:'
    refused(errors.InvalidArgumentError, message, lambda: declare(**{part: text}))


def test_a_default_length_obeys_the_implied_minimum(declare):
    load = lambda: declare(outputs="y: N * float", attrs="N: int = -1")
    refused(errors.InvalidArgumentError, '"y: N * float" at column 4', load)
