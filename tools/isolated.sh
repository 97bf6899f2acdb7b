#!/bin/sh
# Runs a command that starts Ray, in a network that has nothing but loopback.
#
# Ray tries a public address to learn its own, and asks for cloud metadata, whatever it is told.
# The command also gets its own process table, so all that it starts ends with it.
set -eu

RAY_TMPDIR=$(mktemp -d /tmp/ray.XXXXXX) # Ray's sockets need a short path.
trap 'rm -rf "$RAY_TMPDIR"' EXIT
trap 'exit 130' INT TERM
export RAY_TMPDIR RAY_USAGE_STATS_ENABLED=0
unset RAY_ADDRESS

as_root=$([ "$(id -u)" = 0 ] || echo --map-root-user)
unshare $as_root --net --pid --mount-proc --fork --kill-child \
    sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?' sh "$@"
