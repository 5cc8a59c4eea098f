#!/bin/sh
# Install the project and its test tools into .venv, then run the quick tests.
# Arguments go to pytest; --all adds the slow ones.
set -eu
cd "$(dirname "$0")/.."

[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/python -m pip install --quiet --constraint scripts/constraints.txt --editable '.[dev]'
if command -v npm >/dev/null; then
    (cd tests/screen && npm ci --ignore-scripts --no-audit --no-fund)
fi
# Tests spend much of their time waiting for programs, so three workers suit two cores.
exec .venv/bin/python -m pytest --numprocesses 3 "$@"
