"""`terminal.run` has the effect of a careful person's typing, whatever state the line editor is in."""

import asyncio
import re
from urllib.parse import unquote

import pytest

from tests.launch.test_real_marks import stream_until
from tests.support.rpc import DEADLINE
from tests.support.shells import RUN_SHELLS, needs_new_bash

every_shell = pytest.mark.parametrize("shell", RUN_SHELLS, indirect=True)

VI_MODE = {
    "bash": "set -o vi; bind 'set show-mode-in-prompt on'",
    "zsh": "bindkey -v",
    "fish": "fish_vi_key_bindings",
    "nu": "$env.config.edit_mode = 'vi'",
    "pwsh": "Set-PSReadLineOption -EditMode Vi",
}
# Each is answered with another kind of sequence: CSI, DCS and OSC.
QUERIES = (r"\033[c", r"\033[>q", r"\033]11;?\007")


async def press(shell, terminal, **input):
    await shell.rpc.call("terminal.send", terminal=terminal, **input)
    await shell.rpc.wait(terminal, "idle", idleMs=600)


async def press_and_see(shell, terminal, wanted="", **input):
    """Wait until the editor has drawn something, and shows that text. A text wait skips the command line."""
    sent = await shell.rpc.call("terminal.send", terminal=terminal, **input)
    await shell.rpc.wait(terminal, "idle", since=sent["offset"], idleMs=600)
    async with asyncio.timeout(DEADLINE):
        while wanted not in (screen := "\n".join(await shell.lines(terminal))):
            await shell.rpc.wait(terminal, "idle", idleMs=100)
    return screen


async def recalled(shell, terminal, wanted=""):
    """The screen's last lines after Up. The prompt is then left empty."""
    await shell.run(terminal, "clear")
    await shell.rpc.wait(terminal, "prompt")
    screen = await press_and_see(shell, terminal, wanted, keys=["Up", "Up"])
    await press_and_see(shell, terminal, interrupt=True)
    return screen


@every_shell
async def test_the_editors_state_does_not_matter(shell):
    terminal = await shell.rpc.create()
    for mode in ("", VI_MODE[shell.family]):
        await shell.run(terminal, mode)
        # In vi mode PSReadLine takes the `r` of a colour's `rgb:` for a command, and crashes on it.
        for query in QUERIES[:2] if mode and shell.family == "pwsh" else QUERIES:
            await shell.run(terminal, f"/usr/bin/printf '{query}'")
            assert await shell.run(terminal, "echo ok") == (0, "ok"), (mode, query)
        await shell.rpc.wait(terminal, "prompt")
        await press(shell, terminal, keys=["Escape"])
        assert await shell.run(terminal, "echo asked") == (0, "asked"), mode


@every_shell
async def test_no_pager_starts_and_the_history_holds_the_command(shell):
    env = {"PAGER": "less", "MANPAGER": "most"}
    terminal = await shell.rpc.create(env=env, rows=10)
    await shell.run(terminal, "sh -c 'git init -q; seq 100 >a; git add a'")
    assert (await shell.run(terminal, "git diff --cached"))[1].endswith("+100")
    await recalled(shell, terminal, "git diff --cached")
    await shell.run(terminal, "echo one\necho two")
    assert "__orca" not in await recalled(shell, terminal, "echo two")
    await shell.run(terminal, f"echo {'a' * 70_000}")
    assert "__orca" not in await recalled(shell, terminal)

    show = "sh -c 'echo \"<$PAGER,$GIT_PAGER,$MANPAGER>\"'"
    await shell.enter(terminal, show)
    assert "<less,,most>" in await shell.lines(terminal)
    await shell.run(
        terminal,
        shell.pick(
            "export PAGER=cat", fish="set -gx PAGER cat", nu="$env.PAGER = 'cat'", pwsh="$env:PAGER = 'cat'"
        ),
    )
    assert await shell.run(terminal, show) == (0, "<cat,,most>")

    # A typed command's mark has its text, unless a space hides it.
    await shell.enter(terminal, " echo hidden")
    await shell.enter(terminal, "echo 'é;%41'")
    data = await stream_until(shell, terminal, rb"cmdline_url=echo%20(%27|')%C3")
    texts = [unquote(url.decode()) for url in re.findall(rb"133;C;cmdline_url=([^;\x07\x1b]*)", data)]
    assert texts[-1] == "echo 'é;%41'"
    assert "echo hidden" not in texts


@pytest.mark.parametrize("shell", ["bash", "zsh"], indirect=True)
@pytest.mark.parametrize("editor", ["on", "off"])
async def test_the_shells_state_is_as_after_typing(shell, editor):
    if editor == "off":
        shell.profile(shell.pick(bash="set +o emacs +o vi", zsh="unsetopt zle"))
    terminal = await shell.rpc.create()
    for command in ('echo "a!b" # comment', f'echo "a!b" # {"x" * 20_000}'):
        assert await shell.run(terminal, command) == (0, "a!b")
    assert (await shell.run(terminal, "echo 'open"))[0]
    assert await shell.run(terminal, "if true; then echo whole; fi") == (0, "whole")
    if (editor, shell.name) == ("off", "zsh"):
        return  # there the command goes through a plain eval

    await shell.run(terminal, "trap 'echo trapped' ERR")
    for start in ("", "true\n", "source /dev/null; "):
        assert await shell.run(terminal, f"{start}false") == (1, "trapped")
        await shell.run(terminal, f"{start}test -f last && :")
        assert await shell.run(terminal, 'echo "$? $_"') == (0, "1 last")
    await shell.run(terminal, "trap - ERR; set -eu")
    for start in ("", "true\n", "source /dev/null; "):
        assert await shell.run(terminal, f"{start}test -f missing && echo found") == (1, "")
    ended = await shell.rpc.call("terminal.run", terminal=terminal, command="false\necho survived")
    assert "survived" not in ended["output"]
    assert await shell.ending(terminal) == 1


@pytest.mark.parametrize("shell", ["bash", "zsh"], indirect=True)
async def test_a_run_leaves_options_variables_and_hooks_alone(shell):
    terminal = await shell.rpc.create()
    state = shell.pick(
        bash="{ set +o; shopt; env; trap; declare -p PROMPT_COMMAND PS0 PS1 HISTIGNORE histchars; }",
        zsh="{ setopt; env; typeset -p precmd_functions preexec_functions PS1 PROMPT_EOL_MARK; }",
    )
    await shell.enter(terminal, f"{state} >before 2>&1")
    for command in ("true", "echo hi!", "true\ntrue", "source /dev/null", "echo ("):
        await shell.run(terminal, command)
    await shell.enter(terminal, f"{state} >after 2>&1")
    assert (shell.home / "before").read_text() == (shell.home / "after").read_text()


@pytest.mark.parametrize("shell", ["bash", "zsh"], indirect=True)
async def test_a_profile_that_sends_the_prompt_elsewhere(shell):
    shell.profile("exec 2>>~/errors")
    terminal = await shell.rpc.create()
    assert await shell.run(terminal, "echo a; (exit 3)") == (3, "a")
    assert await shell.run(terminal, "echo b\necho c") == (0, "b\nc")
    assert await shell.enter(terminal, "(exit 7)") == 7


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
async def test_a_preexec_made_of_a_debug_trap_fires_once_for_each_command(shell):
    shell.profile("""
        before() { [[ $armed ]] || return 0; armed=; echo "$BASH_COMMAND" >>~/seen; }
        PROMPT_COMMAND='armed=1'
        trap before DEBUG
    """)
    terminal = await shell.rpc.create()
    await shell.run(terminal, "echo one")
    await shell.enter(terminal, "echo two")
    await shell.run(terminal, "echo three\necho four")
    assert (shell.home / "seen").read_text() == "echo one\necho two\necho three\n"


@pytest.mark.parametrize("shell", ["zsh"], indirect=True)
async def test_text_that_the_shell_itself_put_on_the_line_is_a_draft(shell):
    terminal = await shell.rpc.create()
    await shell.run(terminal, "print -z 'echo mine'")
    assert (
        "already typed"
        in (await shell.rpc.refused("terminal.run", terminal=terminal, command="true")).message
    )
    await shell.rpc.call("terminal.send", terminal=terminal, enter=True)
    await shell.rpc.wait(terminal, "text", pattern="^mine")


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
@needs_new_bash
async def test_the_key_alone_does_nothing_and_a_lost_key_is_a_refusal(shell):
    terminal = await shell.rpc.create()
    await shell.rpc.wait(terminal, "prompt")
    await press_and_see(shell, terminal, "echo ke", text="echo ke")
    # bash erases the line while the hook reads the terminal.
    await press_and_see(shell, terminal, "echo ke", keys=["C-M-S-F12"])
    await shell.rpc.call("terminal.send", terminal=terminal, text="pt", enter=True)
    await shell.rpc.wait(terminal, "text", pattern="^kept")

    await shell.run(terminal, r"""bind '"\e[24;8~": redraw-current-line'""")
    refusal = await shell.rpc.refused("terminal.run", terminal=terminal, command="touch ran", timeoutMs=1000)
    assert (refusal.code, "did not answer" in refusal.message) == ("terminal_busy", True)
    assert not (shell.home / "ran").exists()
