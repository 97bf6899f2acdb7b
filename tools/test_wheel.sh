#!/bin/sh
# Installs a wheel, an sdist or a git URL in a new environment, and runs it outside the checkout.
#
#   test_wheel.sh PYTHON PACKAGE
set -eu
unset PYTHONPATH

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$1" -m venv "$folder/venv"
"$folder/venv/bin/pip" install --quiet --disable-pip-version-check "$2"
cp "$(dirname "$0")/../examples/demo.py" "$folder"
cp "$(dirname "$0")/../examples/custom_op/scale_by.c" "$folder"
cd "$folder"

venv/bin/python demo.py --epochs 1 >demo.log
venv/bin/rawops build-op scale_by.c -o scale_by.so
venv/bin/python - <<END
import pathlib, platform, sys
import highlevel.compat.v2, rawops

for package in (highlevel, rawops):
    folder = pathlib.Path(package.__file__).parent
    assert folder.is_relative_to(sys.prefix), folder
    assert (folder / "py.typed").exists()
assert float(rawops.load_op_library("scale_by.so").scale_by(2.0, 3.0)) == 6
print("The installed package works on Python", platform.python_version())
END
