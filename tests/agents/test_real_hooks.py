"""Each real agent with `hooks`, beside a hook of the user's own, under a daemon with an odd home."""

import json
import sys
import time
from pathlib import Path

import pytest

from tests.agents.catalogue import AGENTS
from tests.agents.sandbox import Sandbox

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace"),
    pytest.mark.timeout(400),
]

_PATIENCE_MS = 50_000
_LONG = [f"line {number} café 日本語" for number in range(1, 121)]


def _merge(path, settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def _add_users_hook(name, home, marker):
    """Have the agent make the file `marker` after a turn, and return the arguments that this needs."""
    hook = [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
    if name == "claude":
        return ["--settings", json.dumps({"hooks": {"Stop": hook}})]
    if name == "codex":
        config = home / ".codex/config.toml"
        config.write_text(f'notify = ["sh", "-c", "touch {marker}"]\n{config.read_text()}')
    elif name == "gemini":
        _merge(home / ".gemini/settings.json", {"hooks": {"AfterAgent": hook}})
    elif name == "opencode":
        (plugin := home / "mine.js").write_text(
            "export const Mine = async () => ({ event: async ({ event }) =>"
            f' event.type === "session.idle" && Bun.write("{marker}", "") }});'
        )
        with (home / ".bash_profile").open("a") as profile:
            profile.write(f"export OPENCODE_CONFIG_CONTENT='{json.dumps({'plugin': [plugin.as_uri()]})}'\n")
    else:
        (home / ".aider.conf.yml").write_text(f"notifications: true\nnotifications-command: touch {marker}\n")
    return []


def _wait_for(call, pattern):
    found = call("wait", for_="text", pattern=pattern, timeoutMs=_PATIENCE_MS)
    assert found["satisfied"], call("read", screen=True)["lines"]


def _get_to_the_prompt(call, agent):
    if dialog := agent.first_dialog:
        _wait_for(call, dialog.pattern)
        call(
            "wait", for_="idle", idleMs=1500, timeoutMs=5000
        )  # keys are ignored just after a dialog is drawn
        if dialog.yes_chosen:
            call("send", keys=["Down"])
            _wait_for(call, dialog.yes_chosen)
        call("send", keys=["Enter"])
    _wait_for(call, agent.ready)
    call("wait", for_="idle", idleMs=3000, timeoutMs=20_000)  # Gemini starts again once it is trusted


@pytest.mark.parametrize("name", AGENTS)
def test_the_answer_is_whole_and_the_users_hook_still_runs(tmp_path_factory, name):
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        marker = sandbox.home / "users-hook-ran"
        argv = [*AGENTS[name].argv, *_add_users_hook(name, sandbox.home, marker)]
        daemon = sandbox.daemon()
        daemon.home = daemon.home.with_name('it\'s "a" $home é')
        daemon.env["ORCA_HOME"] = str(daemon.home)
        with Path(sandbox.home, ".bash_profile").open("a") as profile:
            profile.write("export ORCA_HOME=~/elsewhere ORCA_ENVIRONMENT=no-such\n")
        created = daemon.start().call("terminal.create", argv=argv, cwd=str(sandbox.project), hooks=True)
        assert created["warnings"] == []

        def call(verb, **params):
            return daemon.call(f"terminal.{verb}", terminal=created["terminal"]["handle"], **params)

        _get_to_the_prompt(call, AGENTS[name])
        turn = call("prompt", text="Explain DOLONG", wait=True, timeoutMs=_PATIENCE_MS)
        assert (turn["completed"], turn["answerSource"], turn["truncated"]) == (True, "report", False), (
            "\n".join([str(call("explain")), *call("read", screen=True)["lines"]])
        )
        *lines, gap, ending = turn["answer"].split("\n")
        assert [line.split(" ", 3)[3] for line in lines] == _LONG
        assert gap == "" and ending.endswith("-END")
        assert bool(call("explain")["session"]) == (name != "aider")

        turn = call("prompt", text="DOSAY A **second** answer", wait=True, timeoutMs=_PATIENCE_MS)
        assert turn["answer"].startswith("A **second** answer\n"), turn
        deadline = time.monotonic() + _PATIENCE_MS / 1000
        while not marker.exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)

        if name != "aider":  # it has no kitty keyboard
            for part in ({"text": "above"}, {"keys": ["S-Enter"]}, {"text": "below"}):
                call("send", **part)
                call("wait", for_="idle", idleMs=500, timeoutMs=3000)
            _wait_for(call, "below")
            rows = call("read", screen=True)["lines"]
            assert "above" in rows[max(index for index, row in enumerate(rows) if "below" in row) - 1], rows
            assert not any("above" in event.get("prompt", "") for event in sandbox.model_events())
