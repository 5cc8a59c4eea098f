"""The same behaviours under every set-up. One terminal shows them all, since starting one is the slow part.

A command that fails ends in `&& true`, or `set -e` would end the shell, as it does for a person.
"""

import asyncio

import pytest

from tests.setups.table import SETUPS
from tests.support.rpc import DEADLINE
from tests.support.shells import serving


@pytest.mark.parametrize("name", SETUPS)
async def test_launch_run_status_folder_interrupt_and_history(name, new_daemon):
    setup = SETUPS[name]
    async with serving(setup.shell, new_daemon()) as shell:
        (shell.home / "work").mkdir()
        setup.write(shell)
        if name == "powerlevel10k":  # its instant prompt is made during an earlier session
            await shell.rpc.wait(first := await shell.rpc.create(), "prompt")
            await shell.rpc.wait(first, "idle")
            assert list(shell.home.glob(".cache/p10k-instant-prompt-*"))
        terminal = await launch(shell)
        for behaviour in (run, status, folder, interrupt, history):
            await behaviour(shell, terminal)
        if name.startswith("vi-"):
            await command_mode(shell, terminal)
        if setup.proof:
            assert setup.proof[1] in (await shell.run(terminal, setup.proof[0]))[1]
        else:
            async with asyncio.timeout(DEADLINE):  # a theme may draw it late, and a text wait skips prompts
                while setup.prompt not in "".join(await shell.lines(terminal)):
                    await shell.rpc.wait(terminal, "idle", idleMs=100)


async def launch(shell):
    command = "sh -c 'read a; echo $a >>launched; sleep 0.2; exit 6' && true"
    terminal = await shell.rpc.create(command=command)
    await shell.rpc.call("terminal.send", terminal=terminal, text="early", enter=True)
    assert (await shell.rpc.wait(terminal, "prompt"))["exitCode"] == 6
    assert (shell.home / "launched").read_text() == "early\n"
    return terminal


async def run(shell, terminal):
    assert await shell.run(terminal, "echo one\nprintf '%s' 'é!x'") == (0, "one\né!x")
    for number in range(5):
        assert await shell.run(terminal, f"echo {number}") == (0, str(number))


async def status(shell, terminal):
    assert await shell.run(terminal, "sh -c 'exit 3' && true") == (3, "")
    assert await shell.run(terminal, shell.pick("echo $?", fish="echo $status")) == (0, "3")
    assert await shell.enter(terminal, "sh -c 'exit 4' && true") == 4


async def folder(shell, terminal):
    assert (await shell.run(terminal, "cd work"))[0] == 0
    await shell.rpc.wait(terminal, "prompt")
    shown = await shell.rpc.call("terminal.show", terminal=terminal)
    assert shown["terminal"]["cwd"] == str(shell.home / "work")


async def interrupt(shell, terminal):
    command = "sh -c 'echo SLEEPING | tr A-Z a-z; exec sleep 99' && true"
    running = await shell.rpc.start("terminal.run", terminal=terminal, command=command, timeoutMs=30_000)
    await shell.rpc.wait(terminal, "text", pattern="^sleeping")
    await shell.rpc.call("terminal.send", terminal=terminal, interrupt=True)
    result = (await running)["result"]
    assert (result["completed"], result["exitCode"]) == (True, 130)
    assert await shell.run(terminal, "echo alive") == (0, "alive")


async def history(shell, terminal):
    assert await shell.enter(terminal, "echo typed") == 0
    _, listed = await shell.run(terminal, shell.pick("history", zsh="fc -l 1", fish="history | cat"))
    assert "echo typed" in listed
    assert "__orca" not in listed


async def command_mode(shell, terminal):
    await shell.rpc.wait(terminal, "prompt")
    await shell.rpc.call("terminal.send", terminal=terminal, keys=["Escape"])
    await shell.rpc.wait(terminal, "idle", idleMs=600)  # the editor waits to see whether more follows
    assert await shell.run(terminal, "echo did as asked") == (0, "did as asked")
