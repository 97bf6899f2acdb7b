#!/bin/bash
# copy_tree.sh FOLDER copies the checkout's sources there, and nothing that was built.
set -euo pipefail
mkdir -p "$1"
tar -c --exclude='./.*' --exclude=./build --exclude=./dist --exclude=./rawops/include \
    --exclude='*.so' --exclude='*.so.*' --exclude=__pycache__ . | tar -x -C "$1"
