"""The list of commands, and each one's output, in real shells."""

import pytest

from tests.support.shells import RUN_SHELLS, needs_new_bash, serving


@pytest.fixture
async def shell(request, new_daemon):
    async with serving(request.param, new_daemon()) as shell:
        yield shell


async def listed(shell, terminal, *fields):
    commands = (await shell.rpc.call("terminal.commands", terminal=terminal))["commands"]
    return [tuple(command[field] for field in fields) for command in commands]


async def output(shell, terminal, command, **params):
    read = await shell.rpc.call("terminal.read", terminal=terminal, command=command, **params)
    assert not read["truncated"]
    return read["lines"]


@pytest.mark.parametrize("shell", RUN_SHELLS, indirect=True)
async def test_typed_launched_and_run_commands_alike(shell):
    shell.write("say", '#!/bin/sh\nprintf "$1"; exit "$2"')
    (shell.home / "say").chmod(0o700)
    (shell.home / "sub é").mkdir()
    shell.profile(shell.pick("", bash="HISTCONTROL=ignoreboth"))
    say, home, sub = f"{shell.home}/say", str(shell.home), f"{shell.home}/sub é"
    terminal = await shell.rpc.create(argv=[say, "launched\\n", "6"], cols=200)
    await shell.rpc.wait(terminal, "prompt")
    typed, ran, long = f"{say} 'a;b\\n\\n100%%' 3", f"{say} 'ran\\n' 0", f"{say} '' 0 {'x' * 2500}"
    for line in ("cd 'sub é'", typed, typed, " echo secret", f" {typed}"):
        await shell.enter(terminal, line)
    await shell.run(terminal, ran)
    await shell.run(terminal, " echo hidden")
    await shell.enter(terminal, long)

    *found, last = await listed(shell, terminal, "id", "source", "command", "cwd", "exitCode")
    assert found == [
        (1, "launch", f"{say} 'launched\\n' 6", home, 6),
        (2, "typed", "cd 'sub é'", home, 0),
        (3, "typed", typed, sub, 3),
        (4, "typed", typed, sub, 3),
        (5, "run", ran, sub, 0),
    ]
    newest = (await shell.rpc.call("terminal.show", terminal=terminal))["terminal"]["lastCommand"]
    assert last[2] == newest["command"] and newest["durationMs"] >= 0
    assert last[2] == long or (newest["shortened"] and long.startswith(last[2]))

    lines = await listed(shell, terminal, "promptLine", "outputLine")
    above = await shell.rpc.call("terminal.read", terminal=terminal, cursor=lines[2][0])
    assert "100%%' 3" in "".join(above["lines"][: lines[2][1] - lines[2][0]])

    for cols in (31, 200):
        await shell.rpc.call("terminal.resize", terminal=terminal, cols=cols, rows=20)
    for source in ({}, {"cursor": 0}):  # the ring, and the transcript
        printed = [await output(shell, terminal, number, **source) for number in (1, 2, 3, 5)]
        assert printed == [["launched"], [], ["a;b", "", "100%"], ["ran"]], source


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
async def test_a_nested_shell_runs_until_it_exits(shell):
    shell.write("hooked", shell.daemon.cli("shell", "hook", "bash").stdout)
    terminal = await shell.rpc.create()
    for line in ("bash --rcfile hooked", "false"):
        await shell.enter(terminal, line)
    fields = "command", "running", "exitCode"
    assert await listed(shell, terminal, *fields) == [
        ("bash --rcfile hooked", True, None),
        ("false", False, 1),
    ]
    await shell.enter(terminal, "exit 4")
    assert await listed(shell, terminal, *fields) == [
        ("bash --rcfile hooked", False, 4),
        ("false", False, 1),
        ("exit 4", False, 4),
    ]


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
@needs_new_bash
async def test_pasted_interrupted_and_last_commands(shell):
    terminal = await shell.rpc.create()
    await shell.rpc.wait(terminal, "prompt")
    sent = await shell.rpc.call("terminal.send", terminal=terminal, paste="echo one\necho two", enter=True)
    await shell.rpc.wait(terminal, "prompt", since=sent["offset"])
    marks = r"printf 'a\n\e]133;D;9\ab\n\e]133;C\ac\n'"
    await shell.enter(terminal, marks)
    await shell.run(terminal, "if then")
    sleep = "sh -c 'echo $((7 * 6)); exec sleep 600'"
    await shell.rpc.call("terminal.send", terminal=terminal, text=sleep, enter=True)
    await shell.rpc.wait(terminal, "text", pattern="^42")
    assert await output(shell, terminal, "last") == ["42"]
    sent = await shell.rpc.call("terminal.send", terminal=terminal, interrupt=True)
    await shell.rpc.wait(terminal, "prompt", since=sent["offset"])
    await shell.rpc.call("terminal.send", terminal=terminal, text="exit 5", enter=True)
    await shell.ending(terminal)
    assert await listed(shell, terminal, "command", "exitCode") == [
        ("echo one\necho two", 0),
        (marks, 0),
        ("if then", 2),
        (sleep, 130),
        ("exit 5", 5),
    ]
    assert [await output(shell, terminal, number) for number in (1, 2)] == [["one", "two"], ["a", "b", "c"]]
