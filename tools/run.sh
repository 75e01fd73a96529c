#!/usr/bin/env bash
# Installs what is missing, builds and serves. The arguments go to scoria-server.
set -euo pipefail
tools=$(dirname "$0")

"$tools/build.sh" >&2
exec "$tools/../build/bin/scoria-server" "$@"
