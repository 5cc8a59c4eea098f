"""`argv` and `command` at create, in real shells."""

import os
import random
import sys

import pytest

from tests.support.shells import ALL_SHELLS

every_shell = pytest.mark.parametrize("shell", ALL_SHELLS, indirect=True)

PRINTABLE = [
    *"'\"\\`$!%^&|;<>(){}[]*?~#=@,-- a0",
    *(
        "''",
        "\\\\",
        "\\'",
        '\\"',
        "!!",
        "$(a)",
        "${HOME}",
        "$HOME",
        "%PATH%",
        "--",
        "--a=b c",
        "~/",
        "...",
        "-a:b",
    ),
]
ANY = [
    *PRINTABLE,
    *map(chr, range(1, 32)),
    *"\x7f\x85“”„‘’‚‛–é日😀\u202e\ufeff",
    "\n^a^b",
    "\r\n",
    "\x1b[201~",
]


def arguments(rng, pieces, count, longest):
    return ["".join(rng.choices(pieces, k=rng.randint(0, longest))) for _ in range(count)]


@every_shell
async def test_arbitrary_arguments_arrive_byte_for_byte(shell, recorder):
    rng = random.Random(shell.name)
    canary = shell.home / "canary"
    cases = [
        PRINTABLE,
        arguments(rng, PRINTABLE, 25, 5),
        ["", "two\nlines", ""],
        [*ANY, "--%", "", f"\x15touch {canary}\r", *arguments(rng, ANY, 200, 20)],
        ["".join(rng.choices(ANY, k=60_000)).encode()[:100_000].decode(errors="ignore")],
    ]
    for index, case in enumerate(cases):
        options = {"env": {"LANG": "C"}, "exitWithCommand": True} if index == 3 else {}
        terminal = await shell.rpc.create(argv=recorder.argv(*case), **options)
        assert (await recorder.result(shell.rpc, terminal))["argv"] == case
        await shell.rpc.call("terminal.close", terminal=terminal)
    assert not canary.exists()
    plans = [await shell.rpc.call("terminal.create", argv=recorder.argv(*c), dryRun=True) for c in cases]
    assert ["argv.sh" in plan["plan"]["input"] for plan in plans[:2]] == [False, False], "none was typed"


@every_shell
async def test_a_launch_starts_on_a_clear_screen_and_leaves_no_trace(shell, recorder):
    shell.profile(shell.pick("set -a; echo banner", fish="echo banner", nu="print banner", pwsh="'banner'"))
    terminal = await shell.rpc.create(argv=recorder.argv("secret\tprompt"), env={"A": "it's\n$b"})
    env = (await recorder.result(shell.rpc, terminal))["env"]
    await shell.rpc.wait(terminal, "prompt")
    assert (await shell.lines(terminal))[0] == "recorded 1.json"
    assert (env["A"], env["ORCA_TERMINAL"]) == ("it's\n$b", terminal)
    assert not [name for name, value in env.items() if "__orca" in name + value or "]133;" in value]
    assert not env.keys() & {"ENV", "ZDOTDIR", "POSIXLY_CORRECT"}
    assert not list(shell.daemon.home.rglob("argv.sh"))


# PowerShell keeps the echo off until it has started the program.
@pytest.mark.parametrize("shell", [name for name in ALL_SHELLS if name != "pwsh"], indirect=True)
async def test_the_clear_does_not_wipe_the_echo_of_early_input(shell):
    # A slow `clear` leaves time for input to get ahead of it.
    shell.write("bin/clear", "#!/bin/sh\nsleep 0.1; printf '\\033[H\\033[2J'")
    (shell.home / "bin/clear").chmod(0o700)
    path = f"{shell.home}/bin:{os.environ['PATH']}"
    terminal = await shell.rpc.create(argv=["sed", "s/early/late/"], env={"PATH": path})
    await shell.rpc.call("terminal.send", terminal=terminal, text="early", enter=True)
    await shell.rpc.wait(terminal, "text", pattern="^late")
    assert await shell.lines(terminal) == ["early", "late"]


@every_shell
async def test_a_command_runs_inside_the_shell(shell):
    first, second = shell.pick(
        ("kept='a!b\tc'", 'echo "<$kept>"'),
        fish=("set kept 'a!b\tc'", 'echo "<$kept>"'),
        nu=("let kept = 'a!b\tc'", 'print $"<($kept)>"'),
        pwsh=("$kept = 'a!b\tc'", '"<$kept>"'),
    )
    terminal = await shell.rpc.create(command=f"cd /usr\n{first}")
    await shell.enter(terminal, second)
    await shell.rpc.wait(terminal, "text", pattern=r"^<a!b\s+c>")
    assert (await shell.rpc.call("terminal.show", terminal=terminal))["terminal"]["cwd"] == "/usr"


@pytest.mark.parametrize(
    ("shell", "profile"),
    [
        ("bash", "sleep 1"),
        ("bash", "sleep 6"),
        ("bash", "read -r -n 1"),
        ("bash", "read -r"),
        ("bash", "FLUSH"),
        ("bash", "sleep 6; FLUSH"),
        ("bash", "exec zsh -f"),
        ("zsh", "read -k 1"),
        ("dash", "sleep 6; FLUSH"),
        ("fish4", "FLUSH"),
    ],
    indirect=["shell"],
)
async def test_a_profile_that_sleeps_reads_or_flushes_does_not_cost_the_command(shell, profile):
    shell.profile(profile.replace("FLUSH", f"{sys.executable} -c 'import termios; termios.tcflush(0, 0)'"))
    terminal = await shell.rpc.create(command="echo whole >> ran; echo FINISHED | tr A-Z a-z")
    await shell.rpc.wait(terminal, "text", pattern="^finished")
    await shell.rpc.wait(terminal, "idle", idleMs=300)
    assert (shell.home / "ran").read_text() == "whole\n"


def test_a_windows_clients_arguments_are_quoted_for_the_hosts_shell(daemon, recorder):
    windows = {"OS": "Windows_NT", "COMSPEC": r"C:\Windows\System32\cmd.exe", "SHELL": "pwsh.exe"}
    words = ["C:\\Users\\me\\", "%PATH%", 'say "hi"', "it's", "a^b&c", "$env:A"]
    created = daemon.cli(
        "terminal", "create", "--title", "t", "--exit-with-command", "--", *recorder.argv(*words), env=windows
    )
    assert created.returncode == 0, created.stderr
    assert daemon.call("terminal.wait", terminal="t", for_="exit")["exitCode"] == 0
    assert recorder.read()["argv"] == words
