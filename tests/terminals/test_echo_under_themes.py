"""A text wait matches a command's output and not the command, however the prompt draws it."""

import pytest

from tests.support.programs import need
from tests.terminals.helpers import enter, run, shell

THEMES = {
    "a part at the right": "RPROMPT='[right]'; PROMPT='%# '; COLUMNS=42",
    "two lines, redrawn": (
        "PROMPT=$'top %*\\n%# '; finish() { zle reset-prompt }; zle -N zle-line-finish finish;"
        "zle -N zle-line-pre-redraw finish"
    ),
    "shortened on Enter": (
        "precmd() { PROMPT=$'top\\nlong> ' }; "
        "finish() { PROMPT='> '; zle reset-prompt }; zle -N zle-line-finish finish"
    ),
    "a suggestion": "suggest() { POSTDISPLAY=${BUFFER:+' # or DONE'} }; zle -N zle-line-pre-redraw suggest",
    "repeated above a rule": 'preexec() { print -r -- "running $1 now"; print -- ------ }',
}


async def matches(rpc, handle, since):
    """From a wait that looks back, one that looks at the screen, and one that starts when all is over."""
    waits = [
        await rpc.start("terminal.wait", terminal=handle, for_="text", pattern="DONE", **params)
        for params in ({"since": since}, {})
    ]
    lines = [(await wait)["result"]["line"] for wait in waits]
    await rpc.wait(handle, "prompt")
    return [*lines, (await rpc.wait(handle, "text", pattern="DONE"))["line"]]


@pytest.mark.parametrize("theme", THEMES)
async def test_only_output_matches(daemon, rpc, theme):
    daemon.configure(f"[terminal]\nshell = '{need('zsh')}'\n")
    (daemon.user_home / ".zshrc").write_text(THEMES[theme])
    handle = await shell(rpc)
    since = (await rpc.call("terminal.send", terminal=handle, text="sleep 0.5; echo DONE"))["offset"]
    for params in ({"since": since}, {}):
        drafted = await rpc.call(
            "terminal.wait", terminal=handle, for_="text", pattern="DONE", timeoutMs=200, **params
        )
        assert not drafted["satisfied"], drafted
    await enter(rpc, handle, "")
    assert await matches(rpc, handle, since) == ["DONE"] * 3


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
async def test_no_line_of_a_run_matches_but_output_with_the_same_text_does(daemon, rpc, name):
    daemon.configure(f"[terminal]\nshell = '{need(name)}'\n")
    handle = await shell(rpc)
    since = (await rpc.call("terminal.send", terminal=handle, text=""))["offset"]
    await run(rpc, handle, "true DONE\ntrue DONE too\nsleep 0.5; echo '\nDONE\n'", timeoutMs=0)
    assert await matches(rpc, handle, since) == ["DONE"] * 3
    assert (await rpc.wait(handle, "text", pattern="DONE", timeoutMs=0))["line"] == "DONE"


async def test_output_that_repeats_an_answer_still_matches_at_the_next_prompt(rpc):
    handle = await rpc.create(command='read -p "Name? " name; echo "Hello, $name"')
    await rpc.wait(handle, "text", pattern=r"^Name\?")
    await enter(rpc, handle, "Ada")
    await rpc.wait(handle, "prompt")
    assert (await rpc.wait(handle, "text", pattern="^Hello", timeoutMs=0))["line"] == "Hello, Ada"
