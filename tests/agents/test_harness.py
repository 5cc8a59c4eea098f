"""The sandbox keeps its promises. The benchmark's short form, in its own test, records a real agent."""

import os
import subprocess
import sys

import psutil
import pytest

from tests.agents.catalogue import AGENTS
from tests.agents.sandbox import Sandbox
from tests.repair.helpers import has_ended
from tests.support.programs import need
from tests.terminals.helpers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace")

REPORT = 'echo "home=$HOME key=${OPENAI_API_KEY-none} net=$(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)."'


@pytest.fixture
def sandbox(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-outside")
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        yield sandbox


def test_a_bare_terminal_has_a_private_home_no_outside_variable_and_only_loopback(sandbox):
    with sandbox.terminal("bash", "-c", f"{REPORT}; cat", cols=300) as terminal:
        assert terminal.wait_for(r"home=.*\.$")[0] == f"home={sandbox.home} key=none net=lo."


async def test_so_has_a_daemons_terminal_and_it_finds_the_agents(sandbox):
    daemon = sandbox.daemon().start()
    handle = daemon.call("terminal.create")["terminal"]["handle"]
    daemon.restart()
    rpc = await daemon.connect()
    command = f"{REPORT}; command -v {' '.join(AGENTS)} | wc -l"
    result = await rpc.call("terminal.run", terminal=handle, command=command)
    await daemon.disconnect()
    assert result["output"].splitlines() == [f"home={sandbox.home} key=none net=lo.", "5"]


def test_outside_the_namespace_the_home_gives_no_agent(sandbox):
    path = subprocess.check_output([need("bash"), "-lc", "echo $PATH"], env={"HOME": sandbox.home}, text=True)
    assert os.environ["ORCA_TEST_AGENTS"] not in path


async def test_a_detached_process_ends_with_the_sandbox(tmp_path):
    detach = "setsid sh -c 'echo pid=$$.; exec sleep 600' & cat"
    with Sandbox(tmp_path) as sandbox, sandbox.terminal("bash", "-c", detach) as terminal:
        detached = psutil.Process(int(terminal.wait_for(r"pid=(\d+)\.")[1]))
    await eventually(lambda: has_ended(detached))  # it leaves the namespace just before it ends


def test_the_model_answers_by_keyword_and_logs_the_request(sandbox):
    ask = """
import json, os, urllib.request
body = {"tools": [{"name": "Bash"}], "messages": [{"role": "user", "content": "DOSAY good day"}]}
reply = urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode())
print(json.load(reply)["content"][0]["text"])
input()
"""
    with sandbox.terminal(sys.executable, "-c", ask) as terminal:
        terminal.wait_for("^good day\n\nANSWER-1-END")
    assert sandbox.model_events()[0]["prompt"] == "DOSAY good day"
