"""What `make packages` puts in dist/ installs in an empty folder, and trains a model there."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import highlevel as hl
import rawops

ROOT = Path(__file__).parents[2]

# y = 2 * x + 1, as TensorFlow saved it. One step moves it to the point (1, 5).
LINE = ROOT / "tests/files/objects_model"

TRAIN_IN_PYTHON = """
import sys
import highlevel as hl

assert hl.__file__.startswith(sys.prefix), hl.__file__
model = hl.saved_model.load("line")
model.signatures["train"](x=[1.0], y=[5.0], rate=0.25)
hl.saved_model.save(model, "trained", model.signatures)
"""

TRAIN_IN_RUBY = """
require 'rawops'

model = Rawops::Model.load('line')
model.call('train', x: [1.0], y: [5.0], rate: 0.25)
model.save('trained')
"""


def package(ending):
    (found,) = (ROOT / "dist").glob(f"rawops-{rawops.__version__}{ending}")
    return found


def prediction(folder):
    signature = hl.saved_model.load(folder).signatures["serving_default"]
    return signature(x=[1.0])["y"].numpy().tolist()


@pytest.fixture
def line(tmp_path):
    return shutil.copytree(LINE, tmp_path / "line")


def test_the_gem_has_our_version(run_ruby):
    assert run_ruby("require 'rawops'; print Rawops::VERSION") == rawops.__version__


def test_the_gem_builds_without_python(line, tmp_path, run_shell):
    (tmp_path / "train.rb").write_text(TRAIN_IN_RUBY)
    run_shell(f"""
        unset RAWOPS_LIBRARY RUBYLIB
        bash {ROOT}/tools/path_without_python.sh programs
        export PATH=$PWD/programs GEM_HOME=$PWD/gems
        gem install --local --no-document {package(".gem")}
        ruby train.rb
    """)
    assert (prediction(line), prediction(tmp_path / "trained")) == ([3], [5])


def test_the_wheel_needs_no_compiler(line, tmp_path, run_shell):
    (tmp_path / "train.py").write_text(TRAIN_IN_PYTHON)
    run_shell(f"""
        unset PYTHONPATH
        python -m venv --without-pip venv
        python -m pip --python venv/bin/python install --quiet --no-compile {package("-*.whl")}
        PATH= venv/bin/python train.py
    """)
    assert (prediction(line), prediction(tmp_path / "trained")) == ([3], [5])


def test_the_wheel_is_manylinux_and_has_one_runtime():
    wheel = package("-cp310-abi3-manylinux*.whl")
    libraries = {name for name in zipfile.ZipFile(wheel).namelist() if ".so" in Path(name).suffixes}
    assert libraries == {
        "rawops/_native.abi3.so",
        "rawops/librawops.so.0",
        "rawops/librawops_tf.so.0",
    }


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_a_program_links_to_the_archive(static, tmp_path, run_shell):
    archive = package(f"-{sys.platform}-{os.uname().machine}.tar.gz")
    library = tmp_path / archive.name.removesuffix(".tar.gz") / "lib"
    flags = "-static $(pkg-config --static" if static else "$(pkg-config"

    output = run_shell(f"""
        tar -xf {archive}
        export PKG_CONFIG_PATH={library}/pkgconfig LD_LIBRARY_PATH={library}
        cc {ROOT}/examples/embed/c/train.c {flags} --cflags --libs rawops) -o train
        ./train line.safetensors
    """)
    assert "step 200: loss 0.000000" in output
