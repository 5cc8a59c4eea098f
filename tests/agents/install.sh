#!/bin/bash
# Usage: install.sh FOLDER
# Installs the five coding agents that the tests drive, and links their commands into FOLDER/bin, which is
# the folder to name in ORCA_TEST_AGENTS. It starts none of them, and does nothing if they are up to date.
set -euo pipefail

node_agents="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5"
python_agents="aider-chat==0.86.2"

mkdir -p "$1/bin"
cd "$1"
[ "$(cat versions 2>/dev/null)" != "$node_agents $python_agents" ] || exit 0

[ -x node/bin/node ] || micromamba create -qy -p "$PWD/node" -c conda-forge nodejs=22
PATH=$PWD/node/bin:$PATH npm install --silent --prefix "$PWD" $node_agents
python3 -m venv aider
aider/bin/pip install --quiet $python_agents
ln -sf "$PWD"/node/bin/node "$PWD"/node_modules/.bin/{claude,codex,gemini,opencode} "$PWD"/aider/bin/aider bin/
echo "$node_agents $python_agents" >versions
