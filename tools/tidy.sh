#!/usr/bin/env bash
# Runs clang-tidy on one translation unit of the release build, unless the very same input has passed before.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

file=$(realpath --no-symlinks "${1:?usage: tools/tidy.sh FILE}")
compile=$(jq --raw-output --arg file "$file" 'first(.[] | select(.file == $file)).command' \
  "$root/build/compile_commands.json")
[[ -n $compile ]] || die "$1 is in no CMake target"

# Prints all that decides the verdict. Comments stay in for NOLINT's sake.
describe_input() {
  clang-tidy --version | grep version
  cat "$root/.clang-tidy"
  echo "${compile/ -Werror / }"
  (cd "$root/build" && eval "${compile% -o *}" -E -C -fdirectives-only '"$file"')
}

# Leaving out the checkout's own path lets a fresh clone reuse the verdict.
passed=$cache/tidy/$(describe_input | sed "s|$root||g" | sha256sum | cut -d' ' -f1)
[[ -e $passed ]] && exit
if ! findings=$(env "$huge_pages" clang-tidy --quiet -p "$root/build" "$file" 2>&1); then
  echo "$findings" >&2
  exit 1
fi
mkdir -p "$cache/tidy"
touch "$passed"
