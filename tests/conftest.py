import functools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import highlevel as hl
import rawops

ROOT = Path(__file__).parents[1]
SUPPORT = ROOT / "tests/support"

# A job that a shell starts in the background ignores Ctrl-C, and so would its children.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def run_python(tmp_path):
    """Runs Python in a temporary folder, perhaps `under` a tool, and checks its exit status."""

    def run(*arguments, status=0, under=(), **environment):
        done = subprocess.run(
            [*under, sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": f"{ROOT}:{SUPPORT}", **environment},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def run_shell(tmp_path):
    """Runs commands in the same folder, with this `python` and `rawops`, and gives their output."""
    ours = f'python() {{ "{sys.executable}" "$@"; }}; rawops() {{ python -m rawops "$@"; }}\n'

    def run(commands):
        done = subprocess.run(
            ["sh", "-ec", ours + commands],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def run_ruby(tmp_path, run_shell):
    """Runs a Ruby program in the same folder, with this checkout's gem and library."""
    library = Path(rawops.__file__).with_name("librawops.so.0")

    def run(code):
        (tmp_path / "program.rb").write_text(code)
        return run_shell(
            f'RAWOPS_LIBRARY="{library}" ruby -I "{ROOT}/bindings/ruby/lib" program.rb'
        )

    return run


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Makes a shared library of a C file, and gives its path."""

    @functools.cache
    def build(source, *flags):
        library = tmp_path_factory.mktemp("compiled") / f"{source.stem}.so"
        subprocess.run(["cc", "-shared", "-fPIC", source, *flags, "-o", library], check=True)
        return str(library)

    return build


@pytest.fixture(scope="session")
def counting_allocator(compiled):
    """A library to preload, which counts a process's requests for memory and can fail them."""
    library, shared = Path(rawops.__file__).with_name("librawops.so.0"), ROOT / "native/tests"
    flags = [f"-I{rawops.get_include()}", f"-I{shared}", library, f"-Wl,-rpath,{library.parent}"]
    return compiled(SUPPORT / "instruments/counting.c", shared / "allocator.c", *flags)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """What `jit_compile` builds stays out of the user's own cache."""
    os.environ["RAWOPS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def default_threads():
    """Any test may call `rawops.set_num_threads`."""
    yield
    rawops.set_num_threads(0)


@pytest.fixture
def session():
    with hl.Graph().as_default(), hl.Session() as session:
        yield session


@pytest.fixture
def v1(tf):
    """The TensorFlow 1 names of whichever library `tf` is."""
    return tf.compat.v1


@pytest.fixture
def v1_session(v1):
    with v1.Graph().as_default(), v1.Session() as session:
        yield session
