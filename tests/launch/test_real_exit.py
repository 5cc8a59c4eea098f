"""`exitWithCommand`, in real shells."""

import sys

import pytest

from tests.support.shells import ALL_SHELLS

pytestmark = pytest.mark.parametrize("shell", ALL_SHELLS, indirect=True)

WAITS = """\
import os, select, signal
wake, told = os.pipe()
os.set_blocking(told, False)
signal.set_wakeup_fd(told)
signal.signal(signal.SIGINT, lambda *_: None)
print("waiting")
raise SystemExit(9 if wake in select.select([0, wake], [], [])[0] else 4)
"""


async def test_the_terminal_ends_with_the_programs_status_and_last_line(shell):
    for name in (".bash_logout", ".zlogout"):
        shell.write(name, "echo goodbye")
    shell.profile(shell.pick("mine() { return 3; }", fish="function mine; return 3; end", nu="", pwsh=""))
    last = "sh -c 'echo last; exit 7'"
    cases = [
        ({"argv": ["sh", "-c", "echo last; exit 7"]}, 7, "last"),
        ({"argv": ["sh", "-c", "echo last; kill -TERM $$"]}, "SIGTERM", "last"),
        ({"argv": ["sh", "-c", "echo last\nkill -KILL $$"]}, "SIGKILL", "last"),
        ({"argv": ["no-such-program"]}, 127, None),
        ({"command": f"{last} # comment"}, 7, "last"),
        ({"command": "sh -c 'echo last >&2'\nexit 5\n"}, 5, "last"),
        ({"command": "sh -c 'kill -TERM $$'"}, 143, None),
    ]
    if shell.family not in ("nu", "pwsh"):
        cases += [({"command": f"{last}; sleep 1 &"}, None, "last"), ({"argv": ["mine"]}, 3, None)]
    for params, status, line in cases:
        terminal = await shell.rpc.create(**params, exitWithCommand=True)
        ending = await shell.ending(terminal)
        assert status in (None, ending), params
        assert line in (None, ["", *await shell.lines(terminal)][-1]), params


async def test_a_syntax_error_ends_it_too(shell):
    terminal = await shell.rpc.create(command="echo 'open", exitWithCommand=True)
    assert await shell.ending(terminal) in (1, 2, 3, 123)


async def test_ctrl_c_and_ctrl_z_are_the_programs_business(shell):
    shell.write("waits", WAITS)
    waits = f"{sys.executable} -IS waits"
    for command, keys, status in [
        (waits, ["C-c"], 9),
        (waits, ["C-z", "Enter"], 4),
        ("sh -c 'echo waiting; exec sleep 600'", ["C-c"], 130),
    ]:
        terminal = await shell.rpc.create(command=command, exitWithCommand=True)
        await shell.rpc.wait(terminal, "text", pattern="^waiting")
        await shell.rpc.call("terminal.send", terminal=terminal, keys=keys)
        assert await shell.ending(terminal) == status, command


async def test_a_job_from_a_startup_file_does_not_keep_the_shell(shell):
    shell.profile(shell.pick("sleep 600 &", nu="job spawn { sleep 10min } | ignore", pwsh=""))
    status = "test -t 0 && exit 7"
    for params in (
        {"argv": ["sh", "-c", status]},
        {"argv": ["sh", "-c", status, "é"]},
        {"command": f"sh -c '{status}'"},
    ):
        terminal = await shell.rpc.create(**params, exitWithCommand=True)
        assert await shell.ending(terminal) == 7, params
        assert "jobs" not in "".join((await shell.lines(terminal))[-1:]), params
