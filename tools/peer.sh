#!/usr/bin/env bash
# Prints the path of a server that Scoria is compared with, after installing it from conda-forge if need be.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

name=${1:-}
case $name in
  redis-server) package=redis-server=7.4 version='v=7.4.' ;;
  kvrocks) package=kvrocks version=kvrocks ;;
  *) die "usage: tools/peer.sh redis-server|kvrocks" ;;
esac
prefix=$cache/peers/$name

print_if_installed() {
  local program
  for program in "$prefix/bin/$name" "$(command -v "$name")"; do
    if [[ -x $program && $("$program" --version 2>&1) == *"$version"* ]]; then
      echo "$program"
      return
    fi
  done
  return 1
}

print_if_installed && exit
installer=$(command -v micromamba mamba conda | sed -n 1p) || true
[[ -n $installer ]] ||
  die "$package is not in Debian 12. Put it on PATH, or install micromamba, mamba or conda to get it from conda-forge."
say "installing $package in $prefix"
"$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
print_if_installed || die "$prefix/bin/$name does not run"
