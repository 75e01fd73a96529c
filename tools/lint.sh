#!/usr/bin/env bash
# Checks all code with clang-format, shellcheck, flake8 and clang-tidy.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"

# Lists, each ended by a NUL, the project's files that match the patterns, committed or not.
files() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
files '*.py' | xargs -0 --no-run-if-empty flake8 --max-line-length=120

build release # clang-tidy needs the compile commands and the generated headers.
# Nearly every unit is a whole folder, so the system's headers are read once for all its files.
jq --join-output '.[].file | select(endswith(".pb.cc") | not) + "\u0000"' build/compile_commands.json |
  xargs -0 --max-args=1 --max-procs="$jobs" tools/tidy.sh
