#!/bin/sh
# fuzz.sh FOLDER SECONDS [TARGET...] runs the fuzz targets that were built in FOLDER, in turn.
#
# Each goes on from the corpus that earlier runs left in CORPUS, and SEED picks another search.
# With `seeded` for SECONDS there is no search and no corpus, and every run tries the same inputs.
set -eu
corpora=$(realpath -m "${CORPUS:-$1/corpus}")
cd "$1"
seconds=$2
shift 2

# About ten seconds' worth for each target that runs ops, and two for the others.
seeded_inputs() {
    case $1 in
    ops) echo 15000 ;;
    model) echo 3000 ;;
    programs | graph_def) echo 8000 ;;
    store) echo 4000 ;;
    *) echo 40000 ;;
    esac
}

fuzz() {
    [ "$1" = model ] && longest=65536 || longest=32768
    set -- "./fuzz_$1" -seed="${SEED:-1}" -max_len=$longest -entropic=0 -timeout=30 \
        -print_funcs=0 -artifact_prefix="$1-"

    if [ "$seconds" = seeded ]; then
        FUZZ_SEEDED=1 "$@" -runs="$(seeded_inputs "$target")"
    else
        mkdir -p "$corpora/$target"
        "$@" -max_total_time="$seconds" "$corpora/$target"
    fi
}

for target in ${*:-fuzz_*}; do
    target=${target#fuzz_}
    if ! fuzz "$target" >"$target.log" 2>&1; then
        grep -av '^#[0-9]*[[:space:]]' "$target.log" | tail -n 80
        echo "To see what the input does: cd $PWD && FUZZ_TRACE=1 ./fuzz_$target FILE"
        exit 1
    fi
    awk -v target="$target" '
        $2 == "DONE" { edges = $4 }
        $1 == "Done" { tried = $2; seconds = $5 }
        END { printf "%s: %d inputs tried in %d s, reaching %d edges\n", target, tried, seconds, edges }
        END { exit !tried }
    ' "$target.log"
done
