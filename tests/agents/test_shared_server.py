"""Without `--no-daemon`, the first Codex starts a detached server that later ones use."""

import sys

import pytest

from tests.agents.catalogue import AGENTS
from tests.agents.sandbox import Sandbox
from tests.repair.helpers import has_ended

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace")


async def test_a_second_codex_outlives_the_terminal_of_the_first(tmp_path_factory):
    codex = AGENTS["codex"]
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        with (sandbox.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{sandbox.project}"]\ntrust_level = "trusted"\n')
        daemon = sandbox.daemon().start()
        rpc = await daemon.connect()

        async def start():
            handle = await rpc.create(cwd=str(sandbox.project), command="codex")
            await rpc.wait(handle, "text", pattern=codex.ready, since=0)
            return handle

        async def ask(handle):
            turn = await rpc.call("terminal.prompt", terminal=handle, text="DOSAY good day", wait=True)
            assert turn["completed"] and "good day" in turn["answer"], turn

        first, second = await start(), await start()
        await ask(second)  # it draws its prompt box before it has connected
        server = min(daemon.running("--listen"), key=lambda process: process.create_time())
        assert server.environ()["ORCA_TERMINAL"] == first
        await rpc.call("terminal.close", terminal=first)

        await ask(second)
        assert not has_ended(server)
        await rpc.call("terminal.close", terminal=second)
        assert has_ended(server)
        await daemon.disconnect()
