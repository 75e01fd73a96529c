#!/usr/bin/env bash
# check.sh GENERATOR PAGE fails unless the page is what the generator prints.
set -euo pipefail

expected=$("$1")
if ! diff --unified=0 "$2" - <<<"$expected"; then
  echo "docs/commands.md is stale. Regenerate it with: cmake --build build --target manual" >&2
  exit 1
fi
