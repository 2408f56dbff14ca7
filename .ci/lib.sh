# Shared by .ci/run and .ci/release. Needs Rust 1.100 and Node.js 26; installs the rest on Debian.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
python=$temporary_directory/python/bin/python
export CARGO_INCREMENTAL=0

# Runs a command, and prints how long it took.
run_step() {
  local start=$SECONDS
  "$@"
  echo "[$((SECONDS - start)) s] $*"
}

install_apt_packages() {
  local sudo_prefix=()
  [ "$(id -u)" = 0 ] || sudo_prefix=(sudo)
  "${sudo_prefix[@]}" apt-get update -qq
  "${sudo_prefix[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

install_tools() {
  cargo fmt --version >/dev/null && cargo clippy --version >/dev/null || rustup component add rustfmt clippy
  command -v chromium >/dev/null || install_apt_packages chromium
  command -v firefox-esr >/dev/null || command -v firefox >/dev/null || install_apt_packages firefox-esr
  python3 -m venv "$temporary_directory/python" ||
    { install_apt_packages python3-venv && python3 -m venv "$temporary_directory/python"; }
  "$python" -m pip install --quiet --disable-pip-version-check 'typst>=0.15,<0.16' 'jsonschema>=4,<5' 'markdown-it-py>=4,<5'
}
