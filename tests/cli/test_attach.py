import signal
import sys

import pytest

from tests.support.cli import Console, create, failure, pair, wait
from tests.support.daemon import ORCA
from tests.support.programs import need
from tests.support.xterm import Xterm, visible

DETACH = b"\x1d"
MESS = r"\e[?1049h\e[?1;1003;1006;1004;2004h\e[?25;7l\e[4h\e[3;9r\e[?6h\e=\e[41m\e(0MESSY\e]8;;http://x\a\e[3"
# Not a shell's trap, which misses a resize that comes while its `stty` is in the foreground.
REPORTER = r"""
import os, signal, sys, threading
def echo():
    for line in sys.stdin:
        os.write(1, b"got " + line.encode())
signal.signal(signal.SIGWINCH, lambda *_: None)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
threading.Thread(target=echo).start()
os.write(1, b"BEFORE%d\n" % 2)
while signal.sigwait([signal.SIGWINCH]):
    os.write(1, b"%d %d\n" % os.get_terminal_size()[::-1])
"""


@pytest.fixture(scope="module")
def xterm():
    judge = Xterm()
    yield judge
    judge.close()


def size(daemon, handle):
    terminal = daemon.call("terminal.show", terminal=handle)["terminal"]
    return terminal["cols"], terminal["rows"]


def screen(daemon, handle):
    return daemon.call("terminal.read", terminal=handle, screen=True)["lines"]


def test_attach_shows_the_past_types_follows_resizes_and_gives_the_size_back(daemon):
    handle = create(daemon, argv=[sys.executable, "-c", REPORTER], cols=120, rows=40)
    wait(daemon, handle, "text", pattern="^BEFORE2")
    with Console(daemon, "terminal", "attach", handle, size=(90, 25)) as console:
        console.expect(b"BEFORE2")
        wait(daemon, handle, "text", pattern="^25 90$")
        console.type("é\r".encode())
        console.expect("got é".encode())
        console.resize(70, 20)
        console.expect(b"20 70")
        console.type(b"last\r" + DETACH + b"never\r")
        assert console.finish() == 0
        assert b"Detached" in console.seen
    wait(daemon, handle, "text", pattern="40 120$")
    wait(daemon, handle, "text", pattern="got last$")
    assert "never" not in "".join(screen(daemon, handle))


def test_a_running_vim_looks_the_same_and_ctrl_c_is_the_programs(daemon, xterm, tmp_path):
    file = tmp_path / "notes"
    file.write_text("".join(f"line {n}\n" for n in range(99)))
    handle = create(daemon, argv=[need("vim"), "-u", "NONE", "-N", str(file)], exitWithCommand=True)
    wait(daemon, handle, "text", pattern="line 30")
    with Console(daemon, "terminal", "attach", handle, size=(60, 15)) as console:
        console.expect(b"line 1")
        console.type(b"\x03")
        console.expect(b":qa")
        console.type(b"ggOtyped\x1b:echo 6*7 . 'END'\r")
        console.expect(b"42END")
        assert visible(xterm.run(60, 15, console.seen), 15) == screen(daemon, handle)
        console.type(b":wq\r")
        assert console.finish() == 0
        assert b"status 0" in console.seen
    assert file.read_text().startswith("typed\nline 0\n")


@pytest.mark.parametrize("ending", ["detach", "exit", "close", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"])
def test_the_callers_terminal_is_left_sane(daemon, xterm, ending):
    handle = create(daemon, command=f"echo READY$((1)); read; printf '{MESS}'; read -s", exitWithCommand=True)
    with Console(daemon, "terminal", "attach", handle) as console:
        console.expect(b"READY1")
        console.type(b"\r")
        console.expect(b"MESSY")
        assert console.modes() != console.initial_modes
        if ending == "close":
            daemon.call("terminal.close", terminal=handle)
        elif ending.startswith("SIG"):
            console.process.send_signal(signal.Signals[ending])
        else:
            console.type(DETACH if ending == "detach" else b"\r")
        assert console.finish() == (128 + signal.Signals[ending] if ending.startswith("SIG") else 0)
        assert console.modes() == console.initial_modes
        assert b"Traceback" not in console.seen
    # What a later program would draw is the same as on a terminal that was never used.
    probe = "\x1b[H\x1b[2J\x1b[3Jabc\rq" + "x" * 150 + "\r\n" * 40 + "end"
    used, fresh = (xterm.run(100, 30, before, probe) for before in (console.seen, b""))
    assert used["active"] == fresh["active"] and used["modes"] == fresh["modes"]
    assert used[used["active"]]["rows"] == fresh[fresh["active"]]["rows"]


def test_a_killed_programs_keyboard_is_turned_off_in_the_callers_terminal_too(daemon):
    handle = create(daemon, argv=["sh", "-c", r"printf '\033[>1uon%d' 2; exec sleep 600"])
    wait(daemon, handle, "text", pattern="^on2")
    with Console(daemon, "terminal", "attach", handle) as console:
        console.expect(rb"\x1b\[>1u")
        daemon.call("terminal.signal", terminal=handle, signal="KILL")
        console.expect(rb"\x1b\[=0u\x1b\[>4;0m\x1b\]133;D")


def test_ctrl_c_in_a_flood_skips_to_the_prompt(daemon):
    handle = create(daemon, command="read; yes $(printf %0100d 0) | head -c 6000000; echo END$((1))")
    with Console(daemon, "terminal", "attach", handle) as console:
        console.expect(b"head")
        daemon.call("terminal.send", terminal=handle, enter=True)  # any key at the console would skip too
        wait(daemon, handle, "prompt")  # meanwhile the caller's terminal takes nothing
        console.type(b"\x03")
        console.expect(b"END1")
    assert len(console.seen) < 3_000_000


def test_read_only_neither_types_nor_resizes(daemon):
    handle = create(daemon, command="echo READY$((1)); cat", cols=80, rows=24)
    with Console(daemon, "terminal", "attach", handle, "--read-only") as console:
        console.expect(b"READY1")
        console.type(b"mine\r")
        daemon.call("terminal.send", terminal=handle, text="theirs\r")
        console.expect(b"theirs")
        assert size(daemon, handle) == (80, 24)
        console.type(b"\x03")
        assert console.finish() == 0
    assert "mine" not in "".join(screen(daemon, handle))


def test_create_attach_starts_at_the_callers_size_and_outlasts_a_crash(daemon):
    with Console(
        daemon, "terminal", "create", "--attach", "--command", "stty size", size=(77, 21)
    ) as console:
        console.expect(b"21 77")
        daemon.stop(signal.SIGKILL)
        console.expect(b"Reconnecting")
        daemon.resume()
        console.expect(b"21 77")
        console.type(b"echo $((6*7)); exit 3\r")
        assert console.finish() == 0
        assert b"42\r\n" in console.seen and b"status 3" in console.seen


def test_a_lost_link_is_shown_and_what_was_typed_meanwhile_is_accounted_for(far, caller, cable, xterm):
    handle = create(far, command="clear; echo READY$((1)); cat >/dev/null")
    with Console(
        caller, "terminal", "attach", handle, "--environment", "far", "--detach-key", "C-q"
    ) as console:
        console.expect(b"READY1")
        cable.unplug()
        console.expect(b"Reconnecting")
        console.type(b"lost")
        console.expect(b"\a")
        far.call("terminal.send", terminal=handle, text="meanwhile\r")
        cable.plug()
        console.expect(b"meanwhile")
        console.type(b"back")
        console.expect(b"back")
        assert visible(xterm.run(100, 30, console.seen), 30) == screen(far, handle)
        cable.unplug()
        console.expect(b"Reconnecting")
        console.type(b"\x11")
        assert console.finish() == 0
        assert b"4 bytes" in console.seen


def test_a_viewer_must_attach_read_only_and_revocation_ends_it(far, caller):
    handle = create(far, command="echo READY$((1))")
    pair(far, caller, "watch", "view")
    attach = ("terminal", "attach", handle, "--environment", "watch")
    with Console(caller, *attach) as console:
        assert console.finish() == 1
        assert b"--read-only" in console.seen
    with Console(caller, *attach, "--read-only") as console:
        console.expect(b"READY1")
        far.call("device.revoke", device=far.call("device.list")["devices"][-1]["id"])
        assert console.finish() == 1
        assert b"revoked" in console.seen and console.modes() == console.initial_modes


@pytest.mark.parametrize("command", ["{} terminal attach me", "env -u ORCA_TERMINAL {} terminal tail me"])
def test_a_terminal_is_not_shown_in_itself(daemon, command):
    create(daemon, title="me")
    line = f"ORCA_HOME={daemon.home} {command.format(ORCA)}"
    ran = daemon.call("terminal.run", terminal="me", command=line, timeoutMs=45_000)
    assert ran["exitCode"] == 1 and "itself" in ran["output"]


def test_attach_without_a_terminal_is_refused_and_creates_nothing(daemon):
    assert "tail" in failure(daemon, "terminal", "create", "--attach")["message"]
    assert daemon.call("terminal.list")["terminals"] == []
    assert "tail" in failure(daemon, "terminal", "attach", create(daemon))["message"]
