"""The way that Apple's bash 3.2 starts and marks commands. A newer bash is made to take it too."""

import pytest

from tests.support.shells import serving

WITHOUT_PS0 = "__orca_trapping=(1)\n"


bash = pytest.mark.parametrize("shell", ["bash"], indirect=True)


@pytest.fixture
async def apples(new_daemon):
    async with serving("bash", new_daemon(), as_apples=True) as shell:
        yield shell


async def test_it_is_a_login_shell_with_its_whole_history(apples):
    shell = apples
    old = "".join(f"echo {number}\n" for number in range(700))
    (shell.home / ".bash_history").write_text(old)
    shell.write(".bash_logout", "echo >~/left")
    shell.profile(WITHOUT_PS0 + "HISTSIZE=5000 HISTFILESIZE=5000")
    terminal = await shell.rpc.create()
    check = (
        "shopt -q login_shell && history | grep -c '[0-9]  echo' && ! env | grep 'HIST\\|PROMPT_\\|__orca'"
    )
    assert await shell.run(terminal, check) == (0, "700")
    await shell.rpc.call("terminal.send", terminal=terminal, text="logout", enter=True)
    assert await shell.ending(terminal) == 0 and (shell.home / "left").exists()
    saved = (shell.home / ".bash_history").read_text()
    assert saved.startswith(old) and saved.endswith(f"echo 699\n{check}\nlogout\n")


@bash
async def test_each_command_is_marked_once_and_sees_the_last_ones_results(shell):
    shell.profile(WITHOUT_PS0 + "HISTCONTROL=ignorespace")
    terminal = await shell.rpc.create(command="echo launched")
    typed = ["PROMPT_COMMAND+=$'\\ntrue'", "false a; false b", "echo $? $_", "false | true"]
    for line in (typed[0], "", *typed[1:], "echo ${PIPESTATUS[@]}", "", " echo secret"):
        await shell.enter(terminal, line)
    assert {"1 b", "1 0"} <= set(lines := await shell.lines(terminal)), "\n".join(lines)
    for broken in ("if then", "echo a |"):
        assert (await shell.run(terminal, broken))[0] == 2
    await shell.run(terminal, "if then\necho once >>count")
    assert (await shell.run(terminal, "cat count"))[1].count("once") <= 1
    assert (await shell.run(terminal, "shopt -s extglob\ncase a in @(a|b)) echo yes; esac")) == (0, "yes")
    commands = (await shell.rpc.call("terminal.commands", terminal=terminal))["commands"]
    listed = [command["command"] for command in commands if command["source"] != "run"]
    assert [text for text in listed if "PIPESTATUS" not in text] == ["echo launched", *typed]


@bash
async def test_input_follows_a_launch_without_waiting(shell):
    shell.profile(WITHOUT_PS0)
    terminal = await shell.rpc.create(command="read -r word; echo got-$word")
    assert (await shell.rpc.wait(terminal, "launched", timeoutMs=4000))["satisfied"]
    await shell.rpc.call("terminal.send", terminal=terminal, text="it", enter=True)
    await shell.rpc.wait(terminal, "text", pattern="^got-it", timeoutMs=4000)
