#!/bin/sh
# Usage: install.sh SOURCE PREFIX
set -eu
python3 -m venv "$2"
ORCA_REQUIRE_EXTENSIONS=1 "$2/bin/pip" install --quiet "$1"
install -m 755 "$1/docker/entrypoint.sh" "$2/bin/orca-entrypoint"
install -m 755 "$1/docker/healthcheck.py" "$2/bin/orca-healthcheck"
