"""The daemon, the keeper and every program are killed at once, and `restart --lost` brings them back."""

import json
import re
import sys

import pytest

from orca_daemon.protocol.local.home import Home
from orca_daemon.terminals.storage.store import Store
from tests.agents.catalogue import AGENTS
from tests.agents.conversation import Conversation
from tests.agents.sandbox import Sandbox
from tests.restart.jobs import AWKWARD, Job, has_run
from tests.support.cli import result, text
from tests.terminals.helpers import eventually, lines, run, shell, show


async def test_a_job_comes_back_exactly_and_its_log_goes_on(daemon, rpc, tmp_path):
    job, gone = Job(tmp_path, *AWKWARD), tmp_path / "gone"
    gone.mkdir()
    homeless = await shell(rpc, title="homeless", cwd=str(gone))
    flooded = await shell(rpc, title="flooded", log=True)
    worker = await rpc.create(title="worker", argv=job.argv, cwd=str(tmp_path), env={"STAY": "a\nb"})
    over = await rpc.create(argv=["true"], exitWithCommand=True)
    await run(rpc, flooded, "echo needle-$((6*7)); seq 2000000")
    await has_run(rpc, worker, 1)
    for handle, last in ((flooded, "2000000"), (worker, "RUN 1")):
        await eventually(lambda handle=handle, last=last: last in stored_lines(daemon, handle))
    await rpc.wait(over, "exit")
    gone.rmdir()

    daemon.reboot()
    rpc = await daemon.connect()
    assert [t["status"] for t in daemon.call("terminal.list")["terminals"]] == ["lost"] * 3 + ["exited"]
    assert len(job.runs) == 1
    assert text(daemon, "terminal", "search", "-x", "needle-42") == "flooded:needle-42\n"

    done = daemon.cli("terminal", "restart", "--lost", env={"SSH_AUTH_SOCK": "/after-the-reboot"})
    assert done.stdout == f"{flooded}  restarted  flooded\n{worker}  restarted  worker\n"
    assert done.returncode == 1 and "homeless" in done.stderr and str(gone) in done.stderr
    await has_run(rpc, worker, 2)
    first, second = job.runs
    assert first["argv"] == AWKWARD
    assert second == first | {"env": first["env"] | {"SSH_AUTH_SOCK": "/after-the-reboot"}}
    assert await lines(rpc, worker) == ["RUN 1", "RUN 2"]
    assert (await show(rpc, over))["status"] == "exited"

    await run(rpc, flooded, "echo needle-$((6*8)); seq 20000")
    found = text(daemon, "terminal", "search", "-x", r"needle-\d+|2000000", "flooded")
    assert found.split() == ["needle-42", "2000000", "needle-48"]

    gone.mkdir()
    (again,) = result(daemon, "terminal", "restart", "--lost")["restarted"]
    assert (again["terminal"]["handle"], again["resumed"]) == (homeless, False)
    assert daemon.cli("terminal", "restart", "--lost").stderr.strip().endswith("No terminal is lost.")


def stored_lines(daemon, handle):
    """What a reboot would leave of it now."""
    loaded = Store(Home(str(daemon.home)), keep_contents=True).load_screen(handle, 100, "python")
    return loaded[1].read(None, 100).lines if loaded else []


def has_stored(folder, answer):
    """Claude Code writes a turn down a moment after its hook has reported it."""
    return any(answer in path.read_text() for path in folder.glob("*/*.jsonl"))


async def get_ready(talk, name):
    """Agree to whatever it asks at its start."""
    while (await talk.wait("settled"))["program"]["state"] == "blocked":
        if chosen := AGENTS[name].first_dialog.yes_chosen:
            await talk.press("Down")
            await talk.wait("text", pattern=chosen)
        await talk.wait("settled", since=await talk.press("Enter"))


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace")
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", AGENTS)
async def test_a_real_agent_goes_on_with_its_conversation(tmp_path_factory, name):
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        talk = Conversation(sandbox)
        await talk.start(AGENTS[name].argv, hooks=True)
        try:
            await get_ready(talk, name)
            assert not (await talk.call("show"))["terminal"]["resumable"]
            (answer,) = re.findall(r"ANSWER-\d+-END", (await talk.prompt("First DOSAY one"))["answer"])
            file = talk.daemon.home / "terminals" / f"{talk.handle}.launch"
            await eventually(lambda: json.loads(file.read_text())["conversation"])
            await eventually(
                lambda: name != "claude" or has_stored(sandbox.home / ".claude/projects", answer)
            )

            await talk.daemon.disconnect()
            talk.daemon.reboot()
            await talk.connect()
            (back,) = result(talk.daemon, "terminal", "restart", "--lost", "--resume")["restarted"]
            assert (back["resumed"], back["warnings"]) == (True, [])
            await get_ready(talk, name)
            turn = await talk.prompt("Second DOSAY two")
            assert (turn["completed"], turn["answerSource"]) == (True, "report"), turn
            request = next(e for e in sandbox.model_events() if "Second" in e["prompt"] and not e["aside"])
            assert answer in request["earlier_answers"]
            assert len(talk.requests("First")) == 1
        except Exception:
            print(await talk.describe())
            raise
        finally:
            await talk.daemon.disconnect()
