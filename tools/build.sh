#!/usr/bin/env bash
# Installs what is missing and leaves optimized programs in build/bin/.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}"
build release -DSCORIA_TESTS=OFF
