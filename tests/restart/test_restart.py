import contextlib
import json
import os
import shlex
import signal
from pathlib import Path

import pytest

from tests.restart.jobs import AWKWARD, Job, has_run
from tests.support.daemon import ORCA
from tests.support.programs import need
from tests.support.transports import connect_device, pair, post, request
from tests.terminals.helpers import Stream, changed, enter, eventually, gone, lines, program, run, shell, show

STAY = {"STAY": "1"}


async def restart(rpc, handle, **params):
    return await rpc.call("terminal.restart", terminal=handle, **params)


async def ended(rpc, job, **params):
    handle = await rpc.create(argv=job.argv, exitWithCommand=True, **params)
    await rpc.wait(handle, "exit")
    return handle


def files_with(text, home):
    """The daemon may rename or remove a file meanwhile."""
    found = []
    for path in (Path(folder, name) for folder, _, names in os.walk(home) for name in names):
        with contextlib.suppress(FileNotFoundError):
            if path.is_file() and text in path.read_bytes():
                found.append(path)
    return found


async def test_the_same_launch_runs_below_the_old_output(shared, tmp_path):
    job = Job(tmp_path, *AWKWARD)
    login = {"env": {"SSH_AUTH_SOCK": "/first", "FROM_CALLER": "inherited"}}
    options = {"cwd": str(tmp_path), "env": {"A": "b\nc"}, "cols": 70, "caller": login, "inheritEnv": True}
    handle = await ended(shared, job, title="same", **options)
    before = await show(shared, handle)
    cursor = (await shared.call("terminal.read", terminal=handle))["nextCursor"]
    assert (before["restartable"], before["resumable"], before["restartedAt"]) == (True, False, None)

    for count in (2, 3):
        result = await restart(shared, "same", caller={"env": {"SSH_AUTH_SOCK": "/later", "NEW": "1"}})
        assert (await shared.wait(handle, "exit"))["exitCode"] == 0
        assert await lines(shared, handle) == [f"RUN {number}" for number in range(1, count + 1)]
    same = ("handle", "title", "createdAt", "cols", "rows", "shell")
    assert [result["terminal"][key] for key in same] == [before[key] for key in same]
    assert result["terminal"]["restartedAt"] > before["exitedAt"] and result["warnings"] == []
    first, second, _ = job.runs
    assert first["argv"] == AWKWARD and first["env"]["FROM_CALLER"] == "inherited"
    assert second == first | {"env": first["env"] | {"SSH_AUTH_SOCK": "/later"}}
    since = await shared.call("terminal.read", terminal=handle, cursor=cursor)
    assert [line for line in since["lines"] if line.startswith("RUN")] == ["RUN 2", "RUN 3"]


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "dash", "nu", "pwsh"])
async def test_a_launch_keeps_its_shell_and_spares_the_scrollback(shared, shared_daemon, tmp_path, name):
    (shared_daemon.user_home / ".zshrc").touch()
    job = Job(tmp_path)
    await shared.call("settings.set", key="terminal.shell", value=need(name))
    handle = await shared.create(argv=job.argv, env=STAY)
    await shared.call("settings.set", key="terminal.shell", value=None)
    await has_run(shared, handle, 1)
    assert (await restart(shared, handle, force=True))["terminal"]["shell"] == name
    await has_run(shared, handle, 2)
    shown = await lines(shared, handle)
    assert [line for line in shown if "RUN" in line or "job.py" in line] == ["RUN 1", "RUN 2"], shown
    await shared.call("terminal.close", terminal=handle)


async def test_a_running_terminal_is_restarted_only_by_force(shared, tmp_path):
    handle = await shell(shared, cwd=str(tmp_path))
    job = int(
        (await run(shared, handle, "cd /; nohup sleep 600 >/dev/null 2>&1 & echo $!"))["output"].split()[-1]
    )
    error = await shared.refused("terminal.restart", terminal=handle)
    assert (error.code, error.data["reason"], gone(job)) == ("terminal_busy", "running", False)
    await restart(shared, handle, force=True)
    await eventually(lambda: gone(job))
    assert (await run(shared, handle, "pwd"))["output"] == f"{tmp_path}\n"


async def test_jobs_from_before_a_restart_live_until_the_close(shared):
    handle = await shell(shared)
    job = int((await run(shared, handle, "nohup sleep 600 >/dev/null 2>&1 & echo $!"))["output"].split()[-1])
    await enter(shared, handle, "disown; exit")
    await shared.wait(handle, "exit")
    await restart(shared, handle)
    assert not gone(job)
    await shared.call("terminal.close", terminal=handle)
    await eventually(lambda: gone(job))


async def test_a_terminal_can_restart_itself(shared):
    handle = await shell(shared)
    await shared.call("events.subscribe")
    pid = (await show(shared, handle))["pid"]
    await enter(shared, handle, f"{shlex.quote(ORCA)} terminal restart --force $ORCA_TERMINAL")
    while (await changed(shared, handle, status="running"))["pid"] == pid:
        pass
    assert (await run(shared, handle, "echo new"))["output"] == "new\n"


async def test_a_program_that_died_on_the_alternate_screen_leaves_no_mode_behind(shared, tmp_path):
    source = rf"""
        if os.path.exists({str(tmp_path / "ran")!r}):
            print("READY again")
            input()
        open({str(tmp_path / "ran")!r}, "w")
        print("above\x1b[?1049h\x1b[?1000h\x1b[>1u\x1b[2;3r\x1b]2;old\a\x1b[HREADY\x1b(0\x1b]2;cut", end="")
        os.kill(os.getpid(), signal.SIGKILL)
    """
    handle = await program(shared, source)
    assert (await shared.wait(handle, "exit"))["signal"] == "SIGKILL"
    await restart(shared, handle)
    await shared.wait(handle, "text", pattern="again", since=0)
    assert await lines(shared, handle) == ["above", "READY", "READY again"]
    ansi = (await shared.call("terminal.snapshot", terminal=handle))["ansi"]
    assert not [left for left in ("?1049h", "?1000h", ">1u", "2;3r", "2;old") if left in ansi]
    assert (await show(shared, handle))["programTitle"] is None


async def test_streams_waits_and_events_across_a_restart(shared, tmp_path):
    job = Job(tmp_path)
    handle = await shared.create(argv=job.argv, env=STAY, exitWithCommand=True)
    await has_run(shared, handle, 1)
    sent = await shared.call("terminal.send", terminal=handle, text="once", clientMutationId="a")
    await shared.call("events.subscribe")
    stream = await Stream.open(shared, handle, offset=0)
    waiting = await shared.start("terminal.wait", terminal=handle, for_="exit")
    result = await restart(shared, handle, force=True)

    assert (await waiting)["result"]["signal"] == "SIGHUP"
    assert (await stream.until("terminal.exited"))["restarted"] is True
    assert (await changed(shared, handle, pid=result["terminal"]["pid"]))["kind"] == "updated"
    following = await Stream.open(shared, handle, offset=stream.offset, epoch=stream.epoch)
    whole = await Stream.open(shared, handle, offset=0, epoch=stream.epoch)
    for either in (following, whole):
        await either.until(b"RUN 2\r\n")
        assert either.count("terminal.reset") == 0
    assert whole.data == stream.data + following.data and stream.offset < result["offset"]

    assert (await shared.wait(handle, "text", pattern="RUN .", since=0))["match"] == "RUN 2"
    assert not (
        await shared.call("terminal.wait", terminal=handle, for_="text", pattern="RUN 1", timeoutMs=0)
    )["satisfied"]
    assert await shared.call("terminal.send", terminal=handle, text="once", clientMutationId="a") == sent


async def test_a_slow_subscriber_gets_the_old_programs_own_bytes(shared, shared_daemon):
    handle = await program(shared, "print('READY'); print(str(os.getpid()) * 2000)")
    await shared.wait(handle, "exit")
    file = shared_daemon.home / "terminals" / f"{handle}.ring"
    await eventually(file.exists)
    quick, slow = (
        await Stream.open(shared, handle, offset=0),
        await Stream.open(shared, handle, offset=0, window=99),
    )
    await quick.until("terminal.exited")
    await restart(shared, handle)
    await shared.wait(handle, "exit")
    await eventually(file.exists)
    while (await slow.step())[0] != "terminal.exited":
        await shared.call("terminal.ack", subscription=slow.id, offset=slow.offset)
    assert (slow.data, slow.count("terminal.reset")) == (quick.data, 0)


@pytest.mark.parametrize("params", [{}, {"force": True}, {"force": True, "clientMutationId": "one"}])
async def test_restarts_at_once_start_one_program(shared, shared_daemon, tmp_path, params):
    job = Job(tmp_path)
    handle = await shared.create(argv=job.argv, env=STAY, exitWithCommand=True)
    await enter(shared, handle, "")
    await shared.wait(handle, "exit")
    batch = [request("terminal.restart", number, terminal=handle, **params) for number in range(5)]
    replies = post(shared_daemon, batch).json  # in one message, or the first could end before the last came
    outcomes = [
        reply["result"]["terminal"]["pid"] if "result" in reply else reply["error"]["data"]["code"]
        for reply in replies
    ]
    pid = (await show(shared, handle))["pid"]
    assert (
        outcomes.count(pid)
        == 5 - outcomes.count("terminal_busy")
        == (5 if "clientMutationId" in params else 1)
    )
    await has_run(shared, handle, 2)
    assert len(job.runs) == 2


async def test_a_close_during_a_restart_ends_the_new_program(shared):
    deaf = "signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP, signal.SIGTERM})"
    handle = await program(shared, f"{deaf}; print('READY'); input()")
    restarting = await shared.start("terminal.restart", terminal=handle, force=True)
    while (error := await shared.refused("terminal.restart", terminal=handle)).data["reason"] == "running":
        pass
    closed = await shared.call("terminal.close", terminal=handle)
    pid = (await restarting)["result"]["terminal"]["pid"]
    assert (error.data["reason"], closed["terminal"]["pid"], gone(pid)) == ("restarting", pid, True)


async def test_a_launch_that_cannot_start_changes_nothing(shared, tmp_path):
    job, folder = Job(tmp_path), tmp_path / "folder"
    folder.mkdir()
    over = await ended(shared, job, cwd=str(folder))
    running = await shell(shared, cwd=str(folder))
    before = await show(shared, over)
    folder.rmdir()
    for handle in (over, running):
        assert str(folder) in (await shared.refused("terminal.restart", terminal=handle, force=True)).message
    assert (await shared.refused("terminal.restart", terminal=over)).code == "invalid_argument"
    assert (await run(shared, running, "echo alive"))["output"] == "alive\n"
    assert (await show(shared, over))["exitedAt"] == before["exitedAt"]
    folder.mkdir()
    await restart(shared, over)
    await has_run(shared, over, 2)
    assert (await lines(shared, over))[0] == "RUN 1"


async def test_a_project_that_has_changed_does_not_move_the_launch(shared, tmp_path):
    job = Job(tmp_path)
    await shared.call("project.add", name="moved", path=str(tmp_path))
    handle = await ended(shared, job, project="moved")
    await shared.call("project.remove", name="moved")
    await shared.call("project.add", name="moved", path="/")
    (warning,) = (await restart(shared, handle))["warnings"]
    await has_run(shared, handle, 2)
    assert "moved has been changed" in warning and job.runs[1]["cwd"] == str(tmp_path)


async def test_a_launch_is_private_and_goes_with_the_terminal(shared, shared_daemon, tmp_path):
    login = {"env": {"SSH_AUTH_SOCK": "/socket-of-a-login"}}
    handle = await ended(shared, Job(tmp_path, "secret-argument"), env={"KEY": "secret-value"}, caller=login)
    file = shared_daemon.home / "terminals" / f"{handle}.launch"
    assert (file.stat().st_mode & 0o777, json.loads(file.read_text())["version"]) == (0o600, 1)
    assert "secret-value" in file.read_text() and "socket-of-a-login" not in file.read_text()
    await restart(shared, handle)
    await shared.wait(handle, "exit")

    viewer = await connect_device(shared_daemon, pair(shared_daemon, "view")["token"])
    seen = [await viewer.call(method) for method in ("terminal.list", "events.subscribe", "status.get")]
    for verb in ("show", "explain", "read", "snapshot"):
        seen.append(await viewer.call(f"terminal.{verb}", terminal=handle))
    await viewer.close()
    assert "secret-" not in f"{seen}{(shared_daemon.home / 'logs' / 'daemon.log').read_text()}"
    await shared.call("terminal.close", terminal=handle)
    assert not list(shared_daemon.home.rglob(f"{handle}*"))


async def test_a_restart_outlives_the_daemon_and_is_not_repeated(daemon, rpc, tmp_path):
    job = Job(tmp_path)
    handle = await rpc.create(argv=job.argv, env=STAY)
    await has_run(rpc, handle, 1)
    first = await restart(rpc, handle, force=True, clientMutationId="once")
    await has_run(rpc, handle, 2)
    daemon.restart(signal.SIGKILL)
    rpc = await daemon.connect()
    again = await restart(rpc, handle, force=True, clientMutationId="once")
    assert (again["terminal"]["pid"], again["offset"]) == (first["terminal"]["pid"], first["offset"])
    assert await lines(rpc, handle) == ["RUN 1", "RUN 2"]
    error = await rpc.refused("terminal.restart", terminal=handle, clientMutationId="once")
    assert "other parameters" in error.message

    await rpc.call("settings.set", key="limits.runningTerminals", value=1)
    await restart(rpc, handle, force=True)
    await has_run(rpc, handle, 3)
    await enter(rpc, handle, "\rexit")
    await rpc.wait(handle, "exit")
    await rpc.create()
    assert (await rpc.refused("terminal.restart", terminal=handle)).code == "limit_exceeded"


async def test_without_stored_contents_only_a_reboot_loses_the_launch(daemon, rpc, tmp_path):
    job, bash = Job(tmp_path), tmp_path / "bash"
    bash.symlink_to(need("bash"))
    await rpc.call("settings.set", key="terminal.shell", value=str(bash))
    earlier = await ended(rpc, job, env={"KEY": "secret-value"})
    await rpc.call("settings.set", key="terminal.storeContents", value=False)
    await eventually(lambda: not list(daemon.home.glob("terminals/*.launch")))
    handle = await ended(rpc, job, env={"KEY": "secret-value"}, cwd=str(tmp_path))
    await restart(rpc, earlier)
    await rpc.wait(earlier, "exit")

    # The keeper has the only copy, and must have it again after a spawn that fails.
    bash.unlink()
    assert "no longer installed" in (await rpc.refused("terminal.restart", terminal=handle)).message
    bash.write_text("#!/no/such/interpreter\n")
    bash.chmod(0o700)
    assert (await rpc.refused("terminal.restart", terminal=handle)).code == "spawn_failed"
    bash.unlink()
    bash.symlink_to(need("bash"))
    daemon.restart()
    rpc = await daemon.connect()
    await restart(rpc, handle)
    await rpc.wait(handle, "exit")
    assert await lines(rpc, handle) == ["RUN 2", "RUN 4"]
    assert not files_with(b"secret-", daemon.home)

    daemon.reboot()
    rpc = await daemon.connect()
    assert not (await show(rpc, handle))["restartable"]
    (warning,) = (await restart(rpc, handle))["warnings"]
    assert "No launch is stored" in warning
    assert ((await run(rpc, handle, "pwd"))["output"], len(job.runs)) == (f"{tmp_path}\n", 4)
