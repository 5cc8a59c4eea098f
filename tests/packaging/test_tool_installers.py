"""pipx and uv: installing, and upgrading under a running program. The extension and the UI are left out."""

import os
import re
import sys

import psutil
import pytest

from tests.support.browser import run

INSTALLERS = {
    "uv": ("uv", "tool", "install", "--force", "--python", sys.executable),
    "pipx": ("pipx", "install", "--force", "--backend", "pip"),
}
PROFILE = 'commands = ["toy"]\n[hooks]\nargs = ["{report:shell}"]\n'
AGENT = """#!/bin/sh
echo started
while read -r answer; do
    echo "{\\"text\\": \\"$answer\\"}" | eval "$1 --field answer=text"
    echo reported
done
"""


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("tool", "first", "then"), [("uv", "wheel", "git"), ("pipx", "git", "wheel")])
def test_an_upgrade_keeps_programs_hooks_and_the_service(without_ui, tmp_path, new_daemon, tool, first, then):
    folders = {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "PIPX_HOME": "tools", "PIPX_BIN_DIR": "bin"}
    env = {**os.environ, "UV_NATIVE_TLS": "1", "ORCA_NO_EXTENSIONS": "1", "PIP_NO_COMPILE": "0"}
    env |= {name: str(tmp_path / folder) for name, folder in (folders | {"PIPX_MAN_DIR": "man"}).items()}
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "-o", tmp_path, cwd=without_ui, env=env)
    sources = {"wheel": next(tmp_path.glob("*.whl")).as_uri(), "git": f"git+{without_ui.as_uri()}"}
    daemon, orca = new_daemon(), [str(tmp_path / "bin/orca")]

    def install(requirement):
        run(sys.executable, "-m", *INSTALLERS[tool], requirement, cwd=tmp_path, env=env)

    install(f"orca-daemon @ {sources[first]}")
    assert "needs the mcp extra" in daemon.cli("mcp", launcher=orca).stderr
    (daemon.home / "agents").mkdir(parents=True)
    (daemon.home / "agents/toy.toml").write_text(PROFILE)
    (agent := tmp_path / "toy").write_text(AGENT)
    agent.chmod(0o700)
    daemon.start(launcher=orca, cwd=tmp_path)
    shell = psutil.Process(
        daemon.call("terminal.create", title="a", argv=[str(agent)], hooks=True)["terminal"]["pid"]
    )
    assert daemon.call("terminal.wait", terminal="a", for_="text", pattern="^started")["satisfied"]
    unit = daemon.cli("service", "install", "--dry-run", launcher=orca).stdout

    install(f"orca-daemon[mcp] @ {sources[then]}")
    assert daemon.cli("stop", launcher=orca).returncode == daemon.process.wait(30) == 0
    python = re.search(rf"{re.escape(str(tmp_path))}/tools/\S*/python[\d.]*", unit)[0]
    daemon.start(launcher=[python, "-P", "-m", "orca_cli"], cwd=tmp_path)  # as the service would
    daemon.call("terminal.send", terminal="a", text="still here", enter=True)
    assert daemon.call("terminal.wait", terminal="a", for_="text", pattern="^reported")["satisfied"]
    assert shell.is_running()
    assert daemon.call("terminal.dialog", terminal="a")["answer"] == "still here"
    assert daemon.cli("mcp", launcher=orca).returncode == 0
