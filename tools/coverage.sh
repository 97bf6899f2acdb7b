#!/bin/sh
# Runs the tests on an instrumented build, and fails if they reach too few lines of C or of Python.
# They run in a copy of the tree, so the checkout keeps its own library.
#
#   coverage.sh PYTHON CMAKE FOLDER PERCENT
set -eu
python=$PWD/$1 cmake=$2 folder=$PWD/$3 least=$4
tree=$folder/tree report=$folder/report

rm -rf "$tree" "$report"
find "$folder" -name '*.gcda' -delete
mkdir "$report"

bash tools/copy_tree.sh "$tree"
"$cmake" --install "$folder" --component python --prefix "$tree" >/dev/null
"$(dirname "$cmake")/ctest" --test-dir "$folder/native" --output-on-failure --no-tests=error

# The benchmarks check no more lines than the other tests.
export PYTHONPATH="$tree" COVERAGE_FILE="$report/python.data"
(
    cd "$tree"
    "$python" -m coverage run -m pytest -q -n auto --ignore tests/project/test_benchmarks.py
)

status=0
echo "C: the lines that did not run are in $3/report/c.txt"
"$python" -m gcovr --root . --filter native/src --filter native/tf_abi --merge-lines --no-markers \
    --merge-mode-functions merge-use-line-min --gcov-suspicious-hits-threshold 0 \
    --txt "$report/c.txt" --fail-under-line "$least" -j "$(nproc)" "$folder/native" || status=1
grep ^TOTAL "$report/c.txt"

echo "Python: the lines that did not run are in $3/report/python.txt"
cd "$tree"
"$python" -m coverage combine --quiet
"$python" -m coverage report --show-missing --fail-under "$least" >"$report/python.txt" || status=1
grep -E '^(TOTAL|Coverage failure)' "$report/python.txt"
exit $status
