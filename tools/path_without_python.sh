#!/bin/bash
# path_without_python.sh FOLDER links every program of the system but Python there, for use as PATH.
set -euo pipefail

mkdir -p "$1"
ln -sf /usr/bin/* "$1"
rm -f "$1"/{python,pypy}*
