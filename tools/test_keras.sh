#!/bin/sh
# Tests the Keras backend of this checkout in build/keras, an environment without TensorFlow.
#
#   test_keras.sh PYTHON [PYTEST ARGUMENT...]
set -eu
python=build/keras/bin/python

if ! cmp -s requirements/keras.txt build/keras/installed; then
    "$1" -m venv --clear --without-pip build/keras
    "$1" -m pip --python "$python" install --quiet --disable-pip-version-check --no-compile \
        -r requirements/keras.txt
    cp requirements/keras.txt build/keras/installed
fi
shift

echo "$PWD/bindings/keras" >"$(echo build/keras/lib/*/site-packages)/keras_rawops.pth"
unset KERAS_BACKEND
KERAS_HOME=$PWD/build/keras/home exec "$python" -m pytest -q tests/keras "$@"
