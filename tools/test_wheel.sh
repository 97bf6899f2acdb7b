#!/bin/sh
# Installs a wheel or a git URL in a new environment, and runs tests on it outside the checkout.
#
#   test_wheel.sh PYTHON_VERSION PACKAGE 'OTHER REQUIREMENTS' [PYTEST ARGUMENT...]
set -eu
unset PYTHONPATH

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
python=$folder/venv/bin/python

base=$(sh tools/find_python.sh "$1")
"$base" -m venv "$folder/venv"
"$python" -m pip install --quiet --disable-pip-version-check "$2" $3 -r requirements/test.txt
shift 3

bash tools/copy_tree.sh "$folder/tree"
cd "$folder/tree"
rm -r rawops highlevel bindings/keras

../venv/bin/rawops --version
"$python" - <<END
import pathlib, platform, sys
import cffi, highlevel, keras_rawops, numpy, rawops

for package in (highlevel, keras_rawops, rawops):
    folder = pathlib.Path(package.__file__).parent
    assert folder.is_relative_to(sys.prefix), folder
    assert (folder / "py.typed").exists()
print(f"Python {platform.python_version()}, NumPy {numpy.__version__}, cffi {cffi.__version__}")
END
"$python" -m pytest -q "$@"
