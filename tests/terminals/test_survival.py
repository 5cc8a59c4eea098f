import resource
import signal

import pytest

from tests.terminals.helpers import Stream, enter, eventually, gone, lines, program, run, shell, show

any_stop = pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["graceful", "kill"])
NOT_READING = """
    tty.setraw(0)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    os.write(1, b"READY\\r\\n")
    signal.sigwait({signal.SIGUSR1})
    print("intact", sys.stdin.read(300_000) == "abc" * 100_000)
"""


@any_stop
async def test_a_terminal_is_the_same_after_a_restart(daemon, rpc, how, tmp_path):
    handle = await shell(rpc, cols=70, rows=12)
    await run(rpc, handle, f"cd {tmp_path}; kept=yes; seq 300")
    await rpc.call("terminal.resize", terminal=handle, cols=60, rows=10)
    await rpc.call("terminal.rename", terminal=handle, title="renamed")
    await run(rpc, handle, "true")  # so the shell has answered the resize
    await rpc.wait(handle, "prompt")
    await rpc.wait(handle, "idle", idleMs=300)

    def state():
        terminal = daemon.call("terminal.show", terminal=handle)["terminal"]
        del terminal["activity"], terminal["lastOutputAt"]
        return terminal, *(daemon.call(f"terminal.{verb}", terminal=handle) for verb in ("read", "snapshot"))

    before = state()
    daemon.restart(how)
    assert state() == before
    assert (await run(await daemon.connect(), handle, "echo $kept"))["output"] == "yes\n"


@any_stop
async def test_the_screen_survives_although_the_ring_has_wrapped(daemon, rpc, how):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    source = r"""
        print("under\x1b[?1049h\x1b[?2004h\x1b[Hheader", end="")
        for n in range(150_000):
            sys.stdout.buffer.write(b"\x1b[5;1Hframe %d\x1b[K" % n)
        print("\r\nREADY", end="")
        input()
        print("\x1b[?1049l")
    """
    handle = await program(rpc, source)
    before = await rpc.call("terminal.snapshot", terminal=handle)
    daemon.restart(how)
    rpc = await daemon.connect()
    assert await rpc.call("terminal.snapshot", terminal=handle) == before
    await enter(rpc, handle, "")
    await rpc.wait(handle, "exit")
    assert (await rpc.screen(handle))[0] == "under"


@any_stop
async def test_an_exit_while_no_daemon_runs_is_reported(daemon, rpc, how):
    source = """
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        print("READY")
        signal.sigwait({signal.SIGUSR1})
        print("last words")
        sys.exit(9)
    """
    handle = await program(rpc, source)
    pid = (await show(rpc, handle))["pid"]
    daemon.stop(how)
    next(p for p in daemon.processes() if p.pid == pid).send_signal(signal.SIGUSR1)
    await eventually(lambda: gone(pid))
    for _ in range(2):  # from the keeper, and then from the disk
        daemon.resume()
        terminal = daemon.call("terminal.show", terminal=handle)["terminal"]
        assert (terminal["status"], terminal["exitCode"]) == ("exited", 9)
        assert daemon.call("terminal.read", terminal=handle)["lines"][-1] == "last words"
        daemon.stop()
    await eventually(lambda: not daemon.processes())  # the keeper has nothing to keep


@any_stop
async def test_a_query_split_by_a_restart_is_still_answered(daemon, rpc, how):
    source = r"""
        tty.setraw(0)
        os.write(1, b"READY\r\n\x1b[")
        os.read(0, 1)
        os.write(1, b"6n")
        print(f"got {os.read(0, 99)}")
    """
    handle = await program(rpc, source)
    daemon.restart(how)
    rpc = await daemon.connect()
    await rpc.call("terminal.send", terminal=handle, text="x")
    assert (await rpc.wait(handle, "text", pattern="got.*"))["match"] == r"got b'\x1b[2;1R'"


@any_stop
async def test_a_launch_that_was_waiting_runs_once(daemon, rpc, how, tmp_path):
    (daemon.user_home / ".bash_profile").write_text("sleep 2\n")
    handle = await rpc.create(command=f"echo ran >> {tmp_path}/count")
    daemon.restart(how)
    await (await daemon.connect()).wait(handle, "prompt")
    daemon.restart(how)
    await run(await daemon.connect(), handle, "true")
    assert (tmp_path / "count").read_text() == "ran\n"


async def test_a_prompt_that_was_reported_survives_a_kill_while_the_screen_lags(daemon, rpc):
    handle = await shell(rpc, cols=500, rows=200)
    since = await enter(rpc, handle, r"printf '\e#8\e[2J%.0s' {1..20000}; (exit 3)")
    assert (await rpc.wait(handle, "prompt", since=since))["exitCode"] == 3
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert (await rpc.wait(handle, "prompt"))["exitCode"] == 3
    assert (await run(rpc, handle, "echo usable"))["output"] == "usable\n"


async def test_queued_input_survives_a_graceful_restart(daemon, rpc):
    handle = await program(rpc, NOT_READING)
    await rpc.call("terminal.send", terminal=handle, text="abc" * 100_000)
    daemon.restart()
    daemon.call("terminal.signal", terminal=handle, signal="USR1")
    await (await daemon.connect()).wait(handle, "text", pattern="intact True")


async def test_programs_run_on_when_only_the_keeper_dies(daemon, rpc):
    handle = await shell(rpc)
    stream = await Stream.open(rpc, handle)
    daemon.keeper().kill()
    assert (await run(rpc, handle, "echo still here"))["output"] == "still here\n"
    await enter(rpc, handle, "exit 0")
    assert (await stream.until("terminal.exited"))["exitCode"] is None
    assert (await show(rpc, handle))["status"] == "lost"
    assert "still here" in await lines(rpc, handle)
    assert (await run(rpc, await rpc.create(), "echo new"))["output"] == "new\n"


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@any_stop
async def test_a_lossless_subscriber_pauses_a_program_after_a_restart_too(daemon, rpc, how):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    source = r"""
        print("READY")
        while True:
            os.write(1, b"\x1b[H\x1b[1;32mredrawn\x1b[K" * 1000)
    """
    handle = await program(rpc, source)
    rpc = await daemon.restart(how).connect()
    stream = await Stream.open(rpc, handle, lossless=True, window=1)
    await rpc.wait(handle, "idle", idleMs=1000)
    assert (await rpc.call("terminal.snapshot", terminal=handle))["offset"] - stream.offset <= 2**20


async def test_everything_is_kept_under_a_limit_on_file_size(new_daemon):
    daemon = new_daemon().start(preexec_fn=file_size_limit(2**30))
    rpc = await daemon.connect()
    handle = await program(rpc, NOT_READING)
    await rpc.call("terminal.send", terminal=handle, text="abc" * 100_000)
    before = await rpc.call("terminal.snapshot", terminal=handle)
    assert (await rpc.call("status.get"))["warnings"] == []
    daemon.stop()
    rpc = await daemon.start(preexec_fn=file_size_limit(2**30)).connect()
    assert await rpc.call("terminal.snapshot", terminal=handle) == before
    await (await Stream.open(rpc, handle, offset=0, epoch=before["epoch"])).until(b"READY")
    await rpc.call("terminal.signal", terminal=handle, signal="USR1")
    await rpc.wait(handle, "text", pattern="intact True")
    await daemon.disconnect()


@pytest.mark.parametrize("megabytes", [4, 16])
def test_a_limit_on_file_size_that_is_too_low_is_named(new_daemon, megabytes):
    daemon = new_daemon().start(preexec_fn=file_size_limit(megabytes * 2**20))
    created = daemon.call("terminal.create")
    assert ["ulimit -f" in warning for warning in created["warnings"]] == [True] * (megabytes < 8)
    assert any("ulimit -f" in warning for warning in daemon.call("status.get")["warnings"])


async def test_a_bell_that_was_answered_does_not_ring_again_after_a_kill(daemon, rpc):
    handle = await shell(rpc)
    await run(rpc, handle, r"printf '\a'")
    assert (await show(rpc, handle))["activity"] == "attention"
    await run(rpc, handle, "true")
    assert (await show(await daemon.restart(signal.SIGKILL).connect(), handle))["activity"] != "attention"
