import asyncio
import signal

import psutil

from tests.repair.helpers import (
    any_keeper,
    copy_installation,
    exit_code,
    has_ended,
    is_kept,
    keepers,
    kill,
    refused,
    warnings,
)
from tests.support.cli import result, text
from tests.terminals.helpers import eventually


@any_keeper
async def test_a_new_keeper_takes_over_and_a_stop_keeps_the_programs(start, version):
    daemon, handle = await start(version)
    before = daemon.call("terminal.snapshot", terminal=handle)["epoch"]
    for _ in range(2):  # the second keeper's death is no different
        await kill(daemon.keeper())
        assert warnings(daemon) == ""
    assert "1 terminal lives on" in text(daemon, "stop")
    daemon.resume()
    assert is_kept(daemon, handle)
    assert daemon.call("terminal.snapshot", terminal=handle)["epoch"] == before


async def test_a_stop_just_after_the_death_keeps_the_programs(start):
    daemon, handle = await start()
    await kill(daemon.keeper())
    assert is_kept(daemon.restart(), handle)


async def test_after_a_death_with_no_daemon_stop_claims_no_survivor_and_still_ends_jobs(start):
    daemon, handle = await start()
    ran = daemon.call("terminal.run", terminal=handle, command="(nohup sleep 600 &>/dev/null & echo $!)")
    job = psutil.Process(int(ran["output"]))
    daemon.stop()
    await kill(daemon.keeper())
    assert text(daemon, "stop").strip() == "No daemon is running."
    assert result(daemon, "stop", "--close-terminals")["closedTerminals"] == 0
    assert has_ended(job)


async def test_it_is_replaced_without_being_asked(start):
    daemon, handle = await start()
    await kill(daemon.keeper())
    await eventually(lambda: "A new keeper" in (daemon.home / "logs" / "daemon.log").read_text())
    assert is_kept(daemon.restart(signal.SIGKILL), handle)


async def test_an_exit_is_noticed_with_no_status_though_a_job_holds_the_terminal(start):
    daemon, handle = await start()
    await kill(daemon.keeper())
    assert exit_code(daemon, handle, "nohup sleep 600 <&1 & disown; exit 0") is None
    fresh = daemon.call("terminal.create")["terminal"]["handle"]
    assert exit_code(daemon, fresh, "exit 4") == 4


async def test_an_exit_while_no_daemon_runs_is_noticed_too(start):
    daemon, handle = await start()
    shell = psutil.Process(daemon.call("terminal.show", terminal=handle)["terminal"]["pid"])
    await kill(daemon.keeper())
    daemon.stop()
    await kill(shell)
    daemon.resume()
    assert daemon.call("terminal.wait", terminal=handle, for_="exit", timeoutMs=50_000)["satisfied"]
    assert daemon.call("terminal.show", terminal=handle)["terminal"]["exitCode"] is None


async def test_a_program_that_had_closed_its_terminal_can_still_open_it_again(start, tmp_path):
    daemon, _ = await start()
    script = f"echo READY; exec <&- >&- 2>&-; until [ -e {tmp_path}/go ]; do sleep 0.1; done; "
    rpc = await daemon.connect()
    handle = await rpc.create(command=f"exec sh -c '{script} echo BACK >/dev/tty; sleep 600'")
    await rpc.wait(handle, "text", pattern="^READY", since=0)
    await kill(daemon.keeper())
    assert warnings(daemon) == ""
    (tmp_path / "go").touch()
    await rpc.wait(handle, "text", pattern="^BACK", since=0)


async def test_creates_and_closes_around_the_death_all_succeed(start):
    daemon, handle = await start()
    rpc = await daemon.connect()
    doomed = await asyncio.gather(*(rpc.create() for _ in range(6)))
    calls = [await rpc.start("terminal.create") for _ in range(6)]
    daemon.keeper().kill()
    calls += [await rpc.start("terminal.close", terminal=terminal) for terminal in doomed]
    assert all("result" in reply for reply in await asyncio.gather(*calls))
    terminals = daemon.restart().call("terminal.list")["terminals"]
    assert [terminal["status"] for terminal in terminals] == ["running"] * 7
    assert is_kept(daemon, handle)


async def test_where_no_keeper_can_start_status_and_stop_name_what_will_end(new_daemon, tmp_path):
    daemon = new_daemon().start(launcher=copy_installation(tmp_path / "venv"))
    doomed, exiting = (daemon.call("terminal.create", title=title)["terminal"] for title in ("work", "other"))
    shell = psutil.Process(doomed["pid"])
    for terminal in (doomed, exiting):
        daemon.call("terminal.run", terminal=terminal["handle"], command="true")
    (tmp_path / "venv").rename(tmp_path / "moved")
    await kill(daemon.keeper())

    assert exit_code(daemon, exiting["handle"], "exit 0") is None
    assert "moved or removed" in refused(daemon, "terminal.create").message
    named = f"will end when the daemon stops: {doomed['handle']} (work)."
    assert named in text(daemon, "status")
    stop = result(daemon, "stop")
    assert (stop["runningTerminals"], stop["closedTerminals"]) == (0, 1)
    assert named in " ".join(stop["warnings"])
    await eventually(lambda: has_ended(shell))


async def test_repair_is_tried_again_until_it_works(new_daemon, tmp_path):
    daemon = new_daemon().start(launcher=copy_installation(tmp_path / "venv"))
    handle = daemon.call("terminal.create")["terminal"]["handle"]
    daemon.call("terminal.run", terminal=handle, command="kept=yes")
    (tmp_path / "venv").rename(tmp_path / "moved")
    await kill(daemon.keeper())
    assert handle in warnings(daemon)
    (tmp_path / "moved").rename(tmp_path / "venv")
    await eventually(lambda: keepers(daemon))
    assert warnings(daemon) == ""
    assert is_kept(daemon.restart(), handle)
