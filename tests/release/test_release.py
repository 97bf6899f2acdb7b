"""What the first release gave its users works unchanged on today's build.

The files come from git's history, so a later change to an example cannot hide a break.
"""

import subprocess
from pathlib import Path

import pytest
from manual import blocks, script

import highlevel as hl
import rawops

RELEASE = "5bfed3c"
ROOT = Path(__file__).parents[2]
LIBRARY = Path(rawops.__file__).with_name("librawops.so.0")


def git(*arguments):
    done = subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True)
    assert done.returncode == 0, f"{done.stderr.decode()}A shallow clone lacks commit {RELEASE}."
    return done.stdout


def pages_with(label):
    found = git("grep", "--name-only", f"^```{label}$", RELEASE, "--", "*.md").decode()
    return [line.removeprefix(f"{RELEASE}:") for line in found.splitlines()]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's tree without its Python packages, so that today's are the ones imported."""
    folder = tmp_path_factory.mktemp("release")
    archive = git("archive", RELEASE, "--", ".", ":!rawops", ":!highlevel")
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


@pytest.fixture
def build(release, run_shell):
    """Compiles an example against the release's header, and links it to today's library."""

    def build(compiler, example, program):
        source, headers = release / "examples/embed" / example, release / "native/include"
        linking = f"{LIBRARY} -Wl,-rpath,{LIBRARY.parent} -pthread"
        run_shell(f"{compiler} -I{headers} {source} {linking} -o {program}")

    return build


# ---- The manual ---------------------------------------------------------------------------------


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_of_its_manual_runs(page, release, tmp_path, run_python):
    (tmp_path / "page.py").write_text(script((release / page).read_text(), "python"))
    run_python("page.py")


@pytest.mark.parametrize("page", pages_with("python ray"))
def test_its_examples_for_ray_are_among_those_that_the_cluster_runs(page, release):
    todays = (ROOT / "docs/guides" / Path(page).name).read_text()
    theirs = blocks((release / page).read_text(), "python ray")
    assert theirs == blocks(todays, "python ray")[: len(theirs)]


# ---- C, and the languages that call it ----------------------------------------------------------


def test_its_c_example_trains_a_line_that_its_ruby_example_reads(release, build, run_shell):
    build("cc", "c/train.c", "train")
    assert "step 200: loss 0.000000" in run_shell("./train line.safetensors")

    predict = f"ruby {release}/examples/embed/ruby/predict.rb line.safetensors"
    assert "predictions: 2.0 5.0 32.0" in run_shell(f"RAWOPS_LIBRARY={LIBRARY} {predict}")


def test_its_graph_goes_from_python_to_c(release, build, run_python, run_shell):
    run_python(release / "examples/embed/export_graph.py", "line.pb")
    build("cc", "c/run_graph.c", "run_graph")
    assert "step 200: loss 0.000000" in run_shell("./run_graph line.pb line.safetensors")


def test_its_cpp_example_runs(build, run_shell):
    build("c++ -std=c++17", "cpp/counter.cpp", "counter")
    assert "count: 40000" in run_shell("./counter")


def test_its_lua_example_runs(release, run_shell):
    files = f"{release}/examples/embed/luajit/variables.lua {release}/native/include/rawops.h"
    assert "v * v + v: 6 12 20" in run_shell(f"luajit {files} {LIBRARY}")


# ---- Custom ops ---------------------------------------------------------------------------------


@pytest.fixture
def plugin(release, compiled):
    """Loads an example that was compiled against the release's header."""
    examples, headers = release / "examples/custom_op", release / "native/include"
    return lambda name: hl.load_op_library(compiled(examples / name, f"-I{headers}"))


def test_its_custom_op_runs_and_has_its_gradient(plugin):
    scale_by = plugin("scale_by.c").scale_by
    v, factors = hl.Variable([[1.0, 1.0], [2.0, 2.0]]), [[1.0, 2.0], [3.0, 4.0]]

    with hl.GradientTape() as tape:
        scaled = hl.function(lambda: scale_by(v, factors))()
    assert scaled.numpy().tolist() == scale_by(v, factors).numpy().tolist() == [[1, 2], [6, 8]]
    assert tape.gradient(scaled, v).numpy().tolist() == factors


def test_its_custom_op_updates_a_variable(plugin):
    v = hl.Variable([4.0, 8.0])
    plugin("moving_average.c").moving_average(v, [0.0, 4.0], decay=0.75)
    assert v.numpy().tolist() == [3, 7]


def test_its_commands_build_and_call_the_custom_op(release, run_shell):
    (commands,) = blocks((release / "docs" / "custom-ops.md").read_text(), "sh")
    run_shell(f"cp {release}/examples/custom_op/scale_by.c .")
    assert "[6. 8.]" in run_shell(commands)


# ---- Stored files -------------------------------------------------------------------------------


def test_its_own_tests_of_its_stored_files_pass(release, run_python):
    tests = [
        "test_files.py::test_the_files_of_the_first_release_open",
        "test_files.py::test_a_partitioned_checkpoint_of_tensorflow_opens",
        "test_graph_def.py::test_the_stored_graph_still_runs",
    ]
    run_python("-m", "pytest", "-q", *(release / "tests" / test for test in tests))


def test_its_bundle_from_the_middle_of_a_save_opens(release):
    assert hl.train.load_variable(release / "tests/files/interim", "v") == 2
