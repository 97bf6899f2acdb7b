#!/bin/bash
# Builds and installs the library with no Python in reach, and runs every example against that.
#
#   test_embed.sh PYTHON CMAKE [CMAKE_FLAG...]
set -euo pipefail

root=$PWD examples=$PWD/examples/embed python=$(realpath -s "$1") cmake=$2
shift 2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix library=$work/prefix/lib/librawops.so.0
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig RAWOPS_LIBRARY=$library RUBYLIB=$root/bindings/ruby/lib
strict=(-Wall -Wextra -Werror)
valgrind=(valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all)

# `prints TEXT COMMAND...` runs a command that must succeed and print the text.
prints() {
    "${@:2}" >"$work/output" && grep -qF -- "$1" "$work/output" ||
        { cat "$work/output"; echo "Expected '$1' from: ${*:2}"; exit 1; }
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}

echo "Installing, with no Python on the PATH"
bash tools/path_without_python.sh "$root/build/no-python"
(
    PATH=$root/build/no-python
    quietly "$cmake" -S native -B build/embed "$@" -DRAWOPS_TESTS=OFF -DCMAKE_INSTALL_LIBDIR=lib
    quietly "$cmake" --build build/embed --parallel "$(nproc)"
    quietly "$cmake" --install build/embed --prefix "$prefix"
)
cd "$work"
read -ra flags <<<"$(pkg-config --cflags --libs rawops) -Wl,-rpath,$prefix/lib"

echo "The headers and the symbols"
for header in "$prefix"/include/rawops{,_plugin}.h; do
    cc -std=c99 -pedantic "${strict[@]}" -fsyntax-only -x c "$header"
    c++ -std=c++11 -pedantic "${strict[@]}" -fsyntax-only -x c++ "$header"
done
if nm -g --defined-only "$prefix/lib/librawops.a" | grep ' [A-Z] ' | grep -v ' ro_'; then
    echo "The static library has names that could clash with a program's"
    exit 1
fi

echo "C: shared, static, and under valgrind"
cc -std=c99 -pedantic "${strict[@]}" "$examples/c/train.c" "${flags[@]}" -o train
cc -static "$examples/c/train.c" $(pkg-config --static --cflags --libs rawops) -o train-static 2>log ||
    { cat log; exit 1; }
prints "step 200: loss 0.000000" ./train-static static.safetensors
prints "step 200: loss 0.000000" "${valgrind[@]}" ./train line.safetensors

echo "Loading and unloading"
cc "${strict[@]}" "$root/tests/embed/reload.c" -I"$prefix/include" -ldl -o reload
prints "growth: 0 MB" ./reload "$library" 100
quietly valgrind --error-exitcode=1 --leak-check=full ./reload "$library" 3

echo "C++: find_package and add_subdirectory"
quietly "$cmake" -S "$examples/cpp" -B cpp -DCMAKE_PREFIX_PATH="$prefix"
quietly "$cmake" --build cpp
prints "count: 40000" cpp/counter
quietly "$cmake" -S "$root/tests/embed" -B "$root/build/vendored" "$@" -DRAWOPS_TESTS=OFF
quietly "$cmake" --build "$root/build/vendored" --target train --parallel "$(nproc)"
prints "step 200: loss 0.000000" "$root/build/vendored/train" vendored.safetensors

echo "Ruby and LuaJIT"
prints "predictions: 2.0 5.0 32.0" ruby "$examples/ruby/predict.rb" line.safetensors
prints "v * v + v: 6 12 20" luajit "$examples/luajit/variables.lua" "$prefix/include/rawops.h" "$library"

echo "From Python through C to Ruby"
"$python" "$examples/export_graph.py" line.pb
cc -std=c99 -pedantic "${strict[@]}" "$examples/c/run_graph.c" "${flags[@]}" -o run_graph
prints "step 200: loss 0.000000" "${valgrind[@]}" ./run_graph line.pb graph.safetensors
prints "predictions: 2.0 5.0 32.0" ruby "$examples/ruby/predict.rb" graph.safetensors

echo "A model from Python, trained in C"
"$python" "$examples/export_model.py" untrained
cc -std=c99 -pedantic "${strict[@]}" "$examples/c/train_model.c" "${flags[@]}" -o train_model
prints "step 1000: loss 0.000" "${valgrind[@]}" ./train_model untrained trained
prints '{"y": [[0.2' "$python" -m rawops call trained "x=[[0.5]]"
