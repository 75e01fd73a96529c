#!/usr/bin/env bash
# Measures Scoria, Kvrocks and Redis side by side: tools/compare.sh [SUITE] [options]. See --help.
set -euo pipefail
tools=$(dirname "$0")

"$tools/build.sh" >&2
programs=$tools/../build/bin
kvrocks=$("$tools/peer.sh" kvrocks)
redis=$("$tools/peer.sh" redis-server)
exec "$programs/scoria-bench" compare --scoria "$programs/scoria-server" --kvrocks "$kvrocks" --redis "$redis" "$@"
