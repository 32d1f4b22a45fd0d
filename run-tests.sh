#!/usr/bin/env bash
# Installs everything on Debian or Ubuntu, Ipopt's library included, and runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"

packages=(build-essential pkg-config python3-dev python3-venv coinor-libipopt-dev liblapack-dev libblas-dev glpk-utils
  coinor-cbc)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${packages[@]}"
fi

python3 -m venv .venv
. .venv/bin/activate
pip install --quiet --editable '.[test]'
pytest --numprocesses auto "$@"
