#!/bin/sh
# find_python.sh VERSION prints the path of that Python, such as 3.10.
# It looks on the PATH, then asks pyenv, and then has micromamba install one under build/.
set -eu
version=$1
conda=$PWD/build/python$version

try() {
    "$@" -c "import sys, venv; sys.version.startswith('$version.') or sys.exit(1); print(sys.executable)" \
        2>/dev/null
}

try "python$version" || try env PYENV_VERSION="$version" pyenv exec python ||
    try "$conda/bin/python" || {
    micromamba create --quiet --yes --prefix "$conda" --override-channels --channel conda-forge \
        "python=$version" >&2 && try "$conda/bin/python"
} || {
    echo "Python $version is needed. Put python$version on the PATH, or install micromamba." >&2
    exit 1
}
