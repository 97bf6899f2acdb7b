#!/bin/sh
# fuzz.sh FOLDER SECONDS [TARGET...] runs the fuzz targets that were built in FOLDER, in turn.
# Each goes on from the corpus that earlier runs left there. SEED picks another search.
set -eu
cd "$1"
seconds=$2
shift 2

# The targets count their own leaks, so the sanitizer need not record every allocation's stack.
export ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16

for target in ${*:-$(find . -maxdepth 1 -name 'fuzz_*' | sort | sed 's|^./fuzz_||')}; do
    mkdir -p "corpus/$target"
    if ! "./fuzz_$target" "corpus/$target" -seed="${SEED:-1}" -max_total_time="$seconds" \
        -max_len=4096 -entropic=0 -timeout=20 -artifact_prefix="$target-" >"$target.log" 2>&1; then
        grep -v '^#[0-9]*[[:space:]]' "$target.log" | tail -n 80
        echo "To see what the input does: cd $PWD && FUZZ_TRACE=1 ./fuzz_$target FILE"
        exit 1
    fi
    echo "$target: $(tail -n 1 "$target.log")"
done
