import asyncio
import json
import os
import resource
import signal

import psutil
import pytest

from tests.repair.helpers import has_ended
from tests.support.programs import linux_only
from tests.terminals.helpers import changed, enter, eventually, gone, lines, program, run, shell, show


async def test_a_shell_computes(rpc):
    handle = await rpc.create(title="demo")
    await enter(rpc, "demo", "echo $((6*7))")
    await rpc.wait(handle[:9], "text", pattern="^42$")
    assert "42" in await lines(rpc, handle)


async def test_an_ambiguous_name_is_refused(rpc):
    first, _ = await rpc.create(title="twin"), await rpc.create(title="twin")
    for name in ("twin", "term_"):
        error = await rpc.refused("terminal.close", terminal=name)
        assert (error.code, first in error.message) == ("invalid_argument", True)
    assert (await rpc.refused("terminal.show", terminal="nobody")).code == "terminal_not_found"


async def test_a_title_names_the_running_terminal_or_else_the_newest(rpc):
    stubborn = "signal.signal(signal.SIGHUP, signal.SIG_IGN); print('READY'); input()"
    running = await program(rpc, stubborn, title="api")
    older, newer = [await rpc.create(title="api", argv=["true"], exitWithCommand=True) for _ in range(2)]
    for handle in (older, newer):
        await rpc.wait(handle, "exit")
    assert (await show(rpc, "api"))["handle"] == running
    assert (await rpc.refused("terminal.show", terminal="term_")).code == "invalid_argument"

    closing = await rpc.start("terminal.close", terminal="api")
    assert (await rpc.refused("terminal.close", terminal="api")).code == "terminal_not_found"
    assert (await closing)["result"]["terminal"]["handle"] == running
    assert (await show(rpc, "api"))["handle"] == newer


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"cwd": "/no/such/folder"}, "/no/such/folder"),
        ({"colour": "red"}, "colour"),
        ({"cols": 1001}, "cols"),
        ({"rows": 0}, "rows"),
        ({"argv": ["echo", "a\0b"]}, "NUL"),
        ({"argv": ["true"], "command": "true"}, "argv"),
        ({"project": "nowhere"}, "nowhere"),
        ({"shell": "cmd"}, "Windows"),
    ],
)
async def test_a_bad_create_names_its_cause_and_makes_nothing(rpc, params, cause):
    assert cause in (await rpc.refused("terminal.create", **params)).message
    assert (await rpc.call("terminal.list"))["terminals"] == []


async def test_a_shell_that_cannot_be_executed_leaves_nothing(daemon, rpc, tmp_path):
    broken = tmp_path / "bash"
    broken.write_bytes(b"\x7fELF not a program")
    broken.chmod(0o755)
    daemon.configure(f"[terminal]\nshell = '{broken}'\n")
    assert (await rpc.refused("terminal.create")).code == "spawn_failed"
    assert (await rpc.call("terminal.list"))["terminals"] == []
    daemon.configure("")
    await shell(rpc)
    assert len(daemon.keeper().children()) == 1


async def test_a_dry_run_creates_nothing(rpc):
    result = await rpc.call("terminal.create", command="echo hi", dryRun=True)
    assert "terminal" not in result
    assert "echo hi" in result["plan"]["input"]
    assert (await rpc.call("terminal.list"))["terminals"] == []


async def test_racing_repeats_of_a_mutation_make_one_terminal(daemon, rpc):
    handles = await asyncio.gather(*(rpc.create(clientMutationId="m", title="t") for _ in range(8)))
    assert len(set(handles)) == 1
    assert (
        await rpc.refused("terminal.create", clientMutationId="m", title="other")
    ).code == "invalid_argument"
    daemon.restart(signal.SIGKILL)
    assert daemon.call("terminal.create", clientMutationId="m", title="t")["terminal"]["handle"] == handles[0]


@pytest.mark.parametrize(
    ("script", "status"), [("exit 7", (7, None)), ("kill -KILL $$", (None, "SIGKILL")), ("true", (0, None))]
)
async def test_the_exit_status_is_the_programs_own(rpc, script, status):
    handle = await rpc.create(argv=["sh", "-c", script], exitWithCommand=True)
    result = await rpc.wait(handle, "exit")
    terminal = await show(rpc, handle)
    assert (result["exitCode"], result["signal"]) == (terminal["exitCode"], terminal["signal"]) == status
    assert terminal["status"] == "exited"
    for method, params in [
        ("send", {"text": "x"}),
        ("resize", {"cols": 9, "rows": 9}),
        ("run", {"command": ":"}),
    ]:
        assert (await rpc.refused(f"terminal.{method}", terminal=handle, **params)).code == "terminal_exited"


@pytest.mark.parametrize("job", ["sleep 600", "yes"])
async def test_an_exit_is_reported_while_a_background_child_holds_the_pty(rpc, job):
    script = f"trap '' HUP; {job} & exit 3"
    handle = await rpc.create(argv=["sh", "-c", script], exitWithCommand=True)
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 3


async def test_an_exited_terminal_keeps_its_alternate_screen(rpc):
    handle = await rpc.create(command=r"printf '\e[?1049h\e[Hfull screen'", exitWithCommand=True)
    await rpc.wait(handle, "exit")
    assert (await rpc.screen(handle))[0] == "full screen"


async def test_a_signal_reaches_the_foreground_job(rpc):
    handle = await program(rpc, "print('READY'); time.sleep(600)", exitWithCommand=False)
    assert (
        await rpc.refused("terminal.signal", terminal=handle, signal="SIGNOPE")
    ).code == "invalid_argument"
    await rpc.call("terminal.signal", terminal=handle, signal="term")
    assert (await rpc.wait(handle, "prompt"))["exitCode"] == 128 + signal.SIGTERM


async def test_a_resize_reaches_the_program(rpc):
    handle = await shell(rpc, cols=90, rows=20)
    assert (await run(rpc, handle, "stty size"))["output"] == "20 90\n"
    await rpc.wait(handle, "prompt")  # on its way there, readline reads the size and writes it back
    await rpc.call("terminal.resize", terminal=handle, cols=61, rows=13)
    assert (await run(rpc, handle, "stty size"))["output"] == "13 61\n"
    assert len(await rpc.screen(handle)) == 13


@linux_only
async def test_children_start_clean_whatever_the_daemon_inherited(new_daemon):
    def spoil():
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGCHLD})
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    with open(os.devnull) as stray:
        daemon = new_daemon().start(preexec_fn=spoil, pass_fds=[stray.fileno()])
    rpc = await daemon.connect()
    handle = await rpc.create(argv=["sh", "-c", "echo READY; exec sleep 600"], exitWithCommand=True)
    await rpc.wait(handle, "text", pattern="^READY")
    child = psutil.Process((await show(rpc, handle))["pid"])
    with open(f"/proc/{child.pid}/status") as file:
        status = dict(line.split(":\t") for line in file if line.startswith("Sig"))
    assert int(status["SigBlk"], 16) == 0
    assert int(status["SigIgn"], 16) & ~(0b111 << signal.SIGTSTP - 1) == 0  # but for job control's own
    assert child.rlimit(resource.RLIMIT_NOFILE)[0] == 1024  # the usual one
    probe = await shell(rpc)
    assert (await run(rpc, probe, "sh -c 'ls /proc/$$/fd; true' | xargs"))["output"] == "0 1 2\n"
    assert " iutf8" in (await run(rpc, probe, "stty -a"))["output"]

    many = await asyncio.gather(*(rpc.create(command="exec cat") for _ in range(520)))
    assert psutil.Process(daemon.process.pid).num_fds() > 1024
    await rpc.wait(many[-1], "text", pattern="^typed$", since=await enter(rpc, many[-1], "typed"))
    await daemon.disconnect()


STUBBORN = """
    def linger():
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        os.write(w, b"%d " % os.getpid())
        time.sleep(600)
    r, w = os.pipe()
    if not os.fork():
        linger()
    if not os.fork():
        os.setsid()
        if os.fork():
            os._exit(0)
        linger()
    if not os.fork():
        os.setsid()
        if os.fork():
            os._exit(0)
        os.write(w, b"%d " % os.getpid())
        os.execve("/bin/sleep", ["sleep", "600"], {})
    pids = b""
    while pids.count(b" ") < 3:
        pids += os.read(r, 99)
    print("READY " + pids.decode())
    input()
"""


async def test_close_ends_children_that_ignore_signals_or_left_the_session(rpc):
    bystander, handle = await shell(rpc), await program(rpc, STUBBORN)
    pids = (await rpc.wait(handle, "text", pattern="READY.*"))["match"].split()[1:]
    children = [psutil.Process(int(pid)) for pid in pids]
    closing = await rpc.start("terminal.close", terminal=handle)
    assert (await run(rpc, bystander, "echo alive"))["output"] == "alive\n"
    assert (await closing)["result"]["terminal"]["signal"] == "SIGHUP"
    await run(rpc, bystander, "true")
    assert len(pids) == 3
    assert all(map(has_ended, children))
    await eventually(lambda: all(gone(int(pid)) for pid in pids))  # no zombie stays


async def test_closing_an_exited_terminal_ends_what_it_left(daemon, rpc):
    script = "setsid sh -c 'echo PID $$; exec sleep 600 >/dev/null 2>&1' </dev/null & read x"
    handle = await rpc.create(argv=["sh", "-c", script], exitWithCommand=True)
    pid = int((await rpc.wait(handle, "text", pattern=r"^PID \d+"))["match"][4:])
    await enter(rpc, handle, "")
    await rpc.wait(handle, "exit")
    daemon.restart()
    leftover = psutil.Process(pid)
    daemon.call("terminal.close", terminal=handle)
    assert has_ended(leftover)


async def test_the_limits_on_terminals(daemon, rpc):
    daemon.configure("[limits]\nrunningTerminals = 2\nexitedTerminals = 1\n")
    await rpc.call("events.subscribe")
    replies = await asyncio.gather(*[await rpc.start("terminal.create") for _ in range(4)])
    handles = [reply["result"]["terminal"]["handle"] for reply in replies if "result" in reply]
    assert len(handles) == 2
    assert json.dumps(replies).count("limits.runningTerminals") == 2
    for handle in handles:
        await enter(rpc, handle, "exit")
        await rpc.wait(handle, "exit")
    await changed(rpc, handles[0], kind="removed")
    assert [t["handle"] for t in (await rpc.call("terminal.list"))["terminals"]] == handles[1:]


async def test_events_tell_who_needs_attention(rpc, tmp_path):
    assert (await rpc.call("events.subscribe"))["terminals"] == []
    handle = await rpc.create()
    assert (await changed(rpc, handle))["kind"] == "created"
    await changed(rpc, handle, activity="idle", kind="updated")
    await enter(rpc, handle, rf"cd {tmp_path}; printf '\e]2;agent\a\a'; cat")
    busy = await changed(rpc, handle, activity="attention", programTitle="agent", cwd=str(tmp_path))
    await rpc.call("terminal.send", terminal=handle, text="\x1b[I")
    assert (await show(rpc, handle))["activity"] == "attention"
    await enter(rpc, handle, "answer")
    await changed(rpc, handle, activity="working")
    idle = await changed(rpc, handle, activity="idle")
    assert psutil.Process(idle["foregroundPid"]).name() == "cat"
    assert idle["pid"] == busy["pid"] != idle["foregroundPid"]
    await rpc.call("terminal.rename", terminal=handle, title="mine")
    await changed(rpc, handle, title="mine")
    await rpc.call("terminal.close", terminal=handle)
    await changed(rpc, handle, kind="removed")


@pytest.mark.parametrize("title", ["t", "te", "term", "term_", "its own prefix"])
async def test_a_closed_terminals_title_never_picks_another(rpc, title):
    bystander = await rpc.create(title="build")
    title = bystander[:6] if title == "its own prefix" else title
    await rpc.create(title=title)
    await rpc.call("terminal.close", terminal=title)
    assert (await rpc.refused("terminal.close", terminal=title)).code == "terminal_not_found"
    assert (await show(rpc, bystander[:7]))["status"] == "running"


async def test_narrowing_and_a_storm_of_resizes_lose_no_history(daemon, rpc):
    daemon.configure("[limits]\nscrollbackLines = 30000\n")
    handle = await program(
        rpc, "print(*(f'{n:0195}' for n in range(20_000)), 'READY', sep='\\n'); input()", cols=200
    )
    before = await lines(rpc, handle)
    async with asyncio.timeout(20):  # a ceiling: wrapping all of the history each time takes minutes
        for cols in [*range(45, 135), 200]:
            await rpc.call("terminal.resize", terminal=handle, cols=cols, rows=40)
            assert await rpc.screen(handle)
    assert await lines(rpc, handle) == before
