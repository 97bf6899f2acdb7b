#!/bin/sh
# The set-up steps of the Makefile. Each does nothing if it has been done.
#
#   setup.sh venv PYTHON    check for what a build needs, and make .venv
#   setup.sh install GROUP  install requirements/GROUP.txt in .venv
#   setup.sh link           let .venv import this checkout from any folder
set -eu

missing() {
    cat >&2 <<END
rawops needs $1. Install it with:
  Debian, Ubuntu:  sudo apt-get install $2
  Fedora, RHEL:    sudo dnf install $3
END
    exit 1
}

make_venv() {
    # CC may hold flags, or a launcher, so it is left unquoted.
    ${CC:-cc} --version >/dev/null 2>&1 ||
        missing "a C compiler, and '${CC:-cc}' does not run" build-essential gcc
    [ -x .venv/bin/pip ] && return

    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
        missing "Python 3.10 or later (name yours: make SYSTEM_PYTHON=python3.12)" python3 python3
    [ -f "$("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
        missing "Python's headers" python3-dev python3-devel

    echo "Making .venv"
    "$1" -m venv .venv >/dev/null || missing "Python's venv module" python3-venv python3
}

pip_install() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"
}

case $1 in
venv)
    make_venv "$2"
    command -v cmake >/dev/null || [ -x .venv/bin/cmake ] || pip_install cmake
    ;;
install)
    # The stamp is a copy of the list, so a list that was only touched costs nothing.
    if ! cmp -s "requirements/$2.txt" ".venv/$2.installed"; then
        echo "Installing requirements/$2.txt"
        pip_install -r "requirements/$2.txt"
        cp "requirements/$2.txt" ".venv/$2.installed"
    fi
    ;;
link)
    # A .venv that is a link belongs to another checkout.
    [ -L .venv ] || printf '%s\n' "$PWD" "$PWD/bindings/keras" \
        >"$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/rawops.pth"
    ;;
esac
