# For the suites that time whole commands. benches/run preloads the runtime, and bench.mk sets BENCH
# to the folder of the built programs.
set -euo pipefail
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# microseconds COMMAND...: prints how long it ran. Its output is shown only if it fails.
microseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output" >&2; return 1; }
    echo $((${EPOCHREALTIME/./} - start))
}

# print_milliseconds cost|fact NAME UNIT MICROSECONDS: a figure, as measure.c prints them.
print_milliseconds() { printf '%s\t%s\t%s\t%se-3\t0\n' "$@"; }
