# shellcheck shell=bash disable=SC2034
# What the other scripts share. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/scoria
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Compilers spend much of their time in page faults, which huge pages avoid.
huge_pages=GLIBC_TUNABLES=glibc.malloc.hugetlb=1

build_packages=(
  g++ cmake ninja-build pkg-config ccache protobuf-compiler
  libabsl-dev libcli11-dev libfast-float-dev libfmt-dev libjemalloc-dev libhiredis-dev liblz4-dev libprotobuf-dev librocksdb-dev
  liblzf-dev libspdlog-dev libssl-dev libuv1-dev libxxhash-dev
  liblua5.1-0-dev lua-bitop-dev lua-cjson-dev
)
test_packages=(libgmock-dev libgtest-dev openssl python3-redis redis-tools)
application_packages=(prometheus-redis-exporter python3-celery python3-django-redis ruby-sidekiq)
lint_packages=(clang-format clang-tidy flake8 git jq shellcheck)

say() {
  echo "scoria: $*" >&2
}

die() {
  say "$@"
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here; going on as if the equivalents of these packages are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs the npm packages of the client tests, unless they are up to date. Fails without Node.js 20 and npm.
install_node_modules() (
  cd "$root/tests/clients/applications/node" || return
  cmp --silent package-lock.json node_modules/.installed-lock && return
  command -v npm >/dev/null && node --eval 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' &&
    npm ci --ignore-scripts --omit=optional --no-audit --no-fund --loglevel=error >&2 &&
    cp package-lock.json node_modules/.installed-lock
)

# build PRESET [CMAKE_OPTION...] configures and builds a preset.
build() (
  cd "$root" &&
    cmake --preset "$1" --log-level=WARNING "${@:2}" >/dev/null &&
    env "$huge_pages" cmake --build --preset "$1" --parallel "$jobs"
)
