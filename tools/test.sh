#!/usr/bin/env bash
# Installs what is missing, builds, and runs the named stages in order.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

usage="usage: tools/test.sh [release|asan|tsan|lint|all]...  (release by default)"
stages=()
for argument in "${@:-release}"; do
  case $argument in
    release | asan | tsan | lint) stages+=("$argument") ;;
    all) stages+=(release lint asan tsan) ;;
    -h | --help) echo "$usage" && exit ;;
    *) die "$usage" ;;
  esac
done

# The differential tests need Redis 7.4, which Debian 12 lacks. Only CI insists on it.
find_oracle() {
  if SCORIA_ORACLE=${SCORIA_ORACLE:-$("$root/tools/peer.sh" redis-server)}; then
    export SCORIA_ORACLE
  elif [[ ${CI:-} == true ]]; then
    die "CI must run the differential tests, and they need Redis 7.4"
  fi
}

install_applications() {
  install_packages "${application_packages[@]}"
  install_node_modules && return
  [[ ${CI:-} != true ]] || die "CI must run the Node.js clients, and they need Node.js 20 and npm"
  say "skipping the Node.js clients, which need Node.js 20 and npm"
}

run_tests() {
  find_oracle
  [[ $1 != release ]] || install_applications
  build "$1"
  (cd "$root" && ctest --preset "$1" --parallel "$jobs")
  [[ -n $SCORIA_ORACLE ]] || say "skipped the differential tests; 'tools/peer.sh redis-server' says what they need"
}

install_packages "${build_packages[@]}" "${test_packages[@]}"
for stage in "${stages[@]}"; do
  start=$SECONDS
  if [[ $stage == lint ]]; then "$root/tools/lint.sh"; else run_tests "$stage"; fi
  say "$stage passed in $((SECONDS - start)) s"
done
