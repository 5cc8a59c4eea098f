import signal
import sys

import pytest

from tests.support.programs import need
from tests.terminals.helpers import Stream, enter, program, run, shell, show


async def gives_up(rpc, handle, kind, **params):
    result = await rpc.call("terminal.wait", terminal=handle, for_=kind, **{"timeoutMs": 500, **params})
    assert not result["satisfied"], result
    return result["reason"]


@pytest.mark.parametrize("name", ["bash", "zsh", "dash", "fish", "nu", "pwsh"])
@pytest.mark.parametrize("at_once", [True, False], ids=["while starting", "at the prompt"])
async def test_the_echo_of_a_command_does_not_match(daemon, rpc, name, at_once):
    daemon.configure(f"[terminal]\nshell = '{need(name)}'\n")
    handle = await rpc.create() if at_once else await shell(rpc)
    since = await enter(rpc, handle, "sleep 1sec; echo DONE" if name == "nu" else "sleep 1; echo DONE")
    waits = [
        await rpc.start("terminal.wait", terminal=handle, for_="text", pattern="DONE", **params)
        for params in ({"since": since}, {})
    ]
    assert [(await wait)["result"]["line"] for wait in waits] == ["DONE", "DONE"]
    assert (await rpc.wait(handle, "text", pattern="DONE"))["line"] == "DONE"
    await rpc.wait(handle, "prompt", since=since)


async def test_the_echo_of_an_empty_line_is_not_the_next_prompt(daemon, rpc):
    slow = "for ((i = 0; i < 30000; i++)); do :; done"  # a program would take the foreground, and so show
    (daemon.user_home / ".bash_profile").write_text(f"PROMPT_COMMAND='{slow}'; PS1='ready> '\n")
    handle = await shell(rpc)
    await rpc.wait(handle, "prompt", since=await enter(rpc, handle, ""))
    assert [row for row in await rpc.screen(handle) if row] == ["ready>", "ready>"]


async def test_a_recalled_or_typed_ahead_command_is_an_echo_too(daemon, rpc):
    handle, hold = await shell(rpc), daemon.user_home / "hold"
    command = "while [ -e ~/hold ]; do sleep 0.02; done; echo DONE"
    await rpc.wait(handle, "prompt", since=await enter(rpc, handle, command))
    hold.touch()
    since = (await rpc.call("terminal.send", terminal=handle, keys=["Up", "Enter"]))["offset"]
    stream = await Stream.open(rpc, handle, offset=since)
    await stream.until(b"\x1b]133;C")
    await enter(rpc, handle, "echo AHEAD")
    await stream.until(b"echo AHEAD\r\n")
    hold.unlink()
    assert (await rpc.wait(handle, "text", pattern="DONE", since=since))["line"] == "DONE"
    assert (await rpc.wait(handle, "text", pattern="AHEAD", since=since))["line"] == "AHEAD"


# A shell that reads two lines, runs the first, and is held up once it has drawn the second.
SLOW_EDITOR = r"""
    def mark(kind, text=""):
        print(f"\x1b]133;{kind}\a{text}", end="")
    print("READY")
    mark("A", "$ "), mark("B")
    first, second = input(), input()
    mark("C", "ran\n"), mark("D;0"), mark("A", "$ "), mark("B", second)
    input()
"""


async def test_a_typed_ahead_command_is_an_echo_while_the_editor_still_has_it(rpc):
    handle = await program(rpc, SLOW_EDITOR)
    await rpc.wait(handle, "text", pattern=r"^\$")
    since = await enter(rpc, handle, "first")
    await enter(rpc, handle, "echo AHEAD")
    await rpc.wait(handle, "text", pattern="^ran$", since=since)
    await rpc.wait(handle, "idle", idleMs=50)
    assert await gives_up(rpc, handle, "text", pattern="AHEAD", since=since) == "timeout"


# A shell that gets keys before it has started a command, so that the kernel does not echo them.
RAW_EDITOR = r"""
    def mark(kind, text=""):
        print(f"\x1b]133;{kind}\a{text}", end="")
    tty.setraw(0)
    print("READY\r")
    mark("A", "$ "), mark("B")
    print(os.read(0, 100).decode())
    ahead = os.read(0, 100).decode().strip()
    mark("C"), mark("D;0"), mark("A", "$ "), mark("B", ahead)
    os.read(0, 1)
"""


@pytest.mark.parametrize("text", ["echo AHEAD", "echo AHEAD\r"])
async def test_what_was_typed_unseen_is_an_echo_when_the_next_prompt_shows_it(rpc, text):
    handle = await program(rpc, RAW_EDITOR)
    await rpc.wait(handle, "text", pattern=r"^\$")
    stream = await Stream.open(rpc, handle, offset=0)
    since = (await rpc.call("terminal.send", terminal=handle, text="first\r"))["offset"]
    await stream.until(b"first\r\n")
    await rpc.call("terminal.send", terminal=handle, text=text)
    await stream.until(b"AHEAD")
    for params in ({"since": since}, {}):
        assert await gives_up(rpc, handle, "text", pattern="AHEAD", **params) == "timeout"


async def test_the_prompt_matches_after_a_command_has_read_a_key(rpc):
    handle = await shell(rpc)
    await rpc.wait(
        handle, "text", pattern=r"^Sure\?", since=await enter(rpc, handle, "PS1='next> '; read -n1 -p Sure?")
    )
    since = (await rpc.call("terminal.send", terminal=handle, text="y"))["offset"]
    await rpc.wait(handle, "text", pattern="next> $", since=since)


async def test_what_the_shell_says_at_a_prompt_is_not_an_echo(rpc):
    handle = await shell(rpc)
    await rpc.wait(handle, "text", pattern="syntax error", since=await enter(rpc, handle, "if then"))
    await rpc.wait(handle, "prompt")
    await run(rpc, handle, "(sleep 0.3; echo LA''TE) &")
    await rpc.wait(handle, "text", pattern="LATE")


async def test_since_hides_what_came_before(rpc):
    handle = await shell(rpc)
    await run(rpc, handle, "echo OL''D")
    await rpc.wait(handle, "text", pattern="OLD", timeoutMs=0)
    assert (
        await gives_up(rpc, handle, "text", pattern="OLD", since=await enter(rpc, handle, "true"))
        == "timeout"
    )


async def test_a_line_inside_a_flood_is_seen_during_and_after(rpc):
    handle = await shell(rpc)
    during = await rpc.start("terminal.wait", terminal=handle, for_="text", pattern="^needle$")
    since = await enter(rpc, handle, r"seq 200000; printf 'nee\e[31md'; sleep 0.1; echo le; seq 200000")
    assert (await during)["result"]["match"] == "needle"
    await rpc.wait(handle, "prompt", since=since)
    await rpc.wait(handle, "text", pattern="^needle$", since=since)


async def test_a_line_longer_than_the_screen_is_wide_matches_whole(rpc):
    handle = await shell(rpc, cols=20, rows=5)
    await rpc.wait(
        handle, "text", pattern="^a0{300}z$", since=await enter(rpc, handle, r"printf 'a%0300dz\n' 0")
    )


async def test_a_full_screen_program_that_rewrites_one_cell_is_seen(rpc):
    source = r"""
        tty.setraw(0)
        print("\x1b[?1049h\x1b[HREADY\x1b[5;1Hstate: 0 of 1\x1b[7;1Hold news", end="")
        os.read(0, 1)
        print("\x1b[5;8H1", end="")
        os.read(0, 1)
    """
    handle = await program(rpc, source)
    await rpc.wait(handle, "text", pattern="old news")
    since = (await rpc.call("terminal.send", terminal=handle, text="x"))["offset"]
    await rpc.wait(handle, "text", pattern="state: 1 of 1", since=since)
    assert await gives_up(rpc, handle, "text", pattern="old news", since=since) == "timeout"


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"for_": "text"}, "pattern"),
        ({"for_": "text", "pattern": "(unclosed"}, "RE2"),
        ({"for_": "text", "pattern": r"(a)\1"}, "RE2"),
        ({"for_": "text", "pattern": "a" * 5000}, "4096"),
        ({"for_": "exit", "pattern": "a"}, "pattern"),
        ({"for_": "idle", "since": 10**9}, "since"),
        ({"for_": "ever"}, "ever"),
    ],
)
async def test_a_bad_wait_is_refused(rpc, params, cause):
    assert cause in (await rpc.refused("terminal.wait", terminal=await rpc.create(), **params)).message


async def test_a_pattern_that_would_backtrack_stalls_nothing(rpc):
    handle = await program(rpc, "print('a' * 3000 + '!'); print('READY'); input()")
    assert await gives_up(rpc, handle, "text", pattern="^(a+)+$") == "timeout"


async def test_an_exit_ends_the_other_waits(rpc):
    handle = await rpc.create(command="echo last; exit 4")
    result = await rpc.call("terminal.wait", terminal=handle, for_="text", pattern="never")
    assert result == {"satisfied": False, "reason": "exited", "exitCode": 4, "signal": None, "program": None}
    await rpc.wait(handle, "text", pattern="^last$")
    assert await gives_up(rpc, handle, "prompt") == "exited"


async def test_idle_with_since_needs_some_output(rpc):
    handle = await program(rpc, "tty.setraw(0); print('READY', end=''); os.read(0, 1); time.sleep(600)")
    await rpc.wait(handle, "idle", idleMs=50)
    since = (await rpc.call("terminal.send", terminal=handle, text="x"))["offset"]
    assert await gives_up(rpc, handle, "idle", idleMs=50, since=since) == "timeout"


async def test_no_prompt_is_reported_while_the_launch_waits(daemon, rpc, tmp_path):
    (daemon.user_home / ".bash_profile").write_text("sleep 1\n")
    for kind in ("prompt", "idle", "tui-idle"):
        handle = await rpc.create(command=f"touch {tmp_path}/{kind}")
        await rpc.wait(handle, kind, idleMs=500)
        assert (await show(rpc, handle))["lastCommand"]  # it has begun, and may be quiet while it runs
        assert kind != "prompt" or (tmp_path / kind).exists()


@pytest.mark.parametrize(
    "frame",
    [
        r"'\r' + '|/-\\'[n % 4]",
        r"'\r\x1b[3%dmshimmer' % (n % 7)",
        r"'\x1b]2;⠋ Working\a'",
        r"'\x1b]9;4;3\a'",
    ],
    ids=["spinner", "colours", "title", "progress"],
)
async def test_a_working_tui_is_not_idle_until_it_rests(rpc, frame):
    source = f"""
        print("READY")
        n = 0
        while not select.select([0], [], [], 0.03)[0]:
            print({frame}, end="")
            n += 1
        while True:
            print("\\x1b]2;done\\a\\x1b]9;4;0\\a\\x1b[H\\x1b[2Jthe same frame again", end="")
            time.sleep(0.03)
    """
    handle = await program(rpc, source)
    assert await gives_up(rpc, handle, "tui-idle", idleMs=1000, timeoutMs=2000) == "timeout"
    await rpc.wait(handle, "tui-idle", idleMs=300, since=await enter(rpc, handle, ""))


async def test_a_python_repl_is_driven_without_sleeps(rpc):
    handle = await rpc.create(argv=[sys.executable, "-q"])
    await rpc.wait(handle, "text", pattern=">>> $")
    since = await enter(rpc, handle, "import time; time.sleep(0.3); print('DONE')")
    assert (await rpc.wait(handle, "text", pattern="DONE", since=since))["line"] == "DONE"
    await rpc.wait(handle, "text", pattern=">>> $", since=since)
    await rpc.call("terminal.send", terminal=handle, keys=["C-d"])
    assert (await rpc.wait(handle, "prompt"))["exitCode"] == 0


async def test_vim_is_driven_without_sleeps(rpc, tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("first line\n")
    handle = await rpc.create(argv=[need("vim"), "--clean", str(path)], exitWithCommand=True)
    await rpc.wait(handle, "text", pattern="^first line")
    sent = await rpc.call(
        "terminal.send", terminal=handle, text="osecond", keys=["Up", "Home", "x", "Escape"]
    )
    await rpc.wait(handle, "text", pattern="xfirst", since=sent["offset"])
    await enter(rpc, handle, ":wq")
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 0
    assert path.read_text() == "xfirst line\nsecond\n"


async def test_output_that_equals_its_echo_matches(rpc):
    handle = await program(rpc, "print('READY'); os.execvp('cat', ['cat'])")
    since = await enter(rpc, handle, "again")
    await rpc.wait(handle, "text", pattern="^again$", since=since)
    await rpc.wait(handle, "text", pattern="^again$", timeoutMs=0)


async def test_a_slow_pattern_holds_up_no_other_call(rpc):
    handle = await program(rpc, "print(os.urandom(5000).hex()); print('READY'); input()")
    pattern = "[0-f]*a" + "[0-f]{1000}" * 8 + "z"
    slow = await rpc.start(
        "terminal.wait", terminal=handle, for_="text", pattern=pattern, since=0, timeoutMs=300
    )
    assert (await rpc.call("status.get"))["runningTerminals"] == 1
    assert (await slow)["result"]["reason"] == "timeout"


async def test_half_of_a_line_does_not_match(rpc):
    handle = await shell(rpc)
    since = await enter(rpc, handle, "seq -f 'port=%g' 100000 102000")
    await rpc.wait(handle, "prompt", since=since)
    assert await gives_up(rpc, handle, "text", pattern=r"^port=\d{1,5}$", since=since) == "timeout"


async def test_a_wait_says_when_its_start_has_left_the_ring(daemon, rpc):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    handle = await program(rpc, "print('READY'); input(); print('filler\\n' * 300_000)")
    await enter(rpc, handle, "")
    await rpc.wait(handle, "exit")
    assert (await rpc.call("terminal.wait", terminal=handle, for_="text", pattern="READY", since=0))[
        "truncated"
    ]


async def test_marks_that_a_program_prints_are_no_prompt(rpc):
    source = r"print('\x1b]133;A\a\x1b]133;B\aREADY'); input()"
    assert await gives_up(rpc, await program(rpc, source, exitWithCommand=False), "prompt") == "timeout"


async def test_waits_stay_right_after_a_crash(daemon, rpc):
    ended = await rpc.create(command="echo FINI''SHED", exitWithCommand=True)
    busy, failed = await shell(rpc), await shell(rpc)
    since = await enter(rpc, busy, "sleep 600; echo DONE")
    await rpc.wait(failed, "prompt", since=await enter(rpc, failed, "false"))
    await rpc.wait(ended, "exit")
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert await gives_up(rpc, busy, "text", pattern="DONE", since=since) == "timeout"
    assert (await rpc.wait(failed, "prompt"))["exitCode"] == 1
    await rpc.wait(ended, "text", pattern="^FINISHED", since=0)


async def test_the_prompt_matches_after_a_pager_and_text_typed_at_it_does_not(rpc):
    handle = await shell(rpc)
    await run(rpc, handle, "PS1='next> '")
    await rpc.wait(handle, "text", pattern="^1$", since=await enter(rpc, handle, f"seq 99 | {need('less')}"))
    since = (await rpc.call("terminal.send", terminal=handle, keys=["Down", "q"]))["offset"]
    await rpc.wait(handle, "text", pattern="^next> $", since=since)
    await rpc.call("terminal.send", terminal=handle, text="echo DONE")
    assert await gives_up(rpc, handle, "text", pattern="DONE") == "timeout"
