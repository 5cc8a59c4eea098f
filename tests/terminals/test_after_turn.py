"""A profile's `afterTurn` command, which fetches the answer of an agent that can run no hook."""

import json
import signal

import pytest

from tests.support import stand_in_agent
from tests.support.cli import create, wait


def start(daemon, folder, script):
    program = stand_in_agent.install(folder, daemon)
    (daemon.home / "agents/agent.toml").write_text(f"hooks.afterTurn = {json.dumps(['sh', '-c', script])}")
    return create(daemon, argv=[program], hooks=True)


def test_it_is_told_of_the_turn_and_gives_the_answer(daemon, tmp_path):
    handle = start(
        daemon, tmp_path, f"""cat >{tmp_path}/turn; echo '{{"answer": "whole", "session": "s"}}'"""
    )
    result = daemon.call("terminal.prompt", terminal=handle, text="Look", wait=True)
    assert (result["answer"], result["answerSource"]) == ("whole", "report")
    assert daemon.call("terminal.explain", terminal=handle)["session"] == "s"
    turn = json.loads((tmp_path / "turn").read_text())
    assert "Done: Look" in turn["screen"]
    assert turn["pid"] == daemon.call("terminal.show", terminal=handle)["terminal"]["foregroundPid"]


@pytest.mark.parametrize("script", ["echo secret; exit 1", "echo secret"])
def test_a_failure_is_logged_without_its_output_and_the_screen_answers(daemon, tmp_path, script):
    handle = start(daemon, tmp_path, script)
    wait(daemon, handle, "settled")
    result = daemon.call("terminal.prompt", terminal=handle, text="Look", wait=True)
    assert result["answerSource"] == "screen"
    log = (daemon.home / "logs/daemon.log").read_text()
    assert "afterTurn" in log and "secret" not in log


def test_the_next_daemon_runs_it_if_this_one_did_not_live_to(daemon, tmp_path):
    handle = start(daemon, tmp_path, f"""[ ! -e {tmp_path}/restarted ] || echo '{{"answer": "whole"}}'""")
    offset = daemon.call("terminal.prompt", terminal=handle, text="Look")["offset"]
    daemon.call("terminal.wait", terminal=handle, for_="settled", since=offset)
    daemon.stop(signal.SIGKILL)
    (tmp_path / "restarted").touch()
    daemon.resume()
    assert wait(daemon, handle, "settled")["answer"] == "whole"
