"""Prompt marks, under the user's own files and prompt."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.shells import ALL_SHELLS, RUN_SHELLS, serving


async def stream_until(shell, terminal, pattern):
    subscription = (await shell.rpc.call("terminal.subscribe", terminal=terminal, offset=0))["subscription"]
    data = b""
    while not re.search(pattern, data, re.S):
        data += (await shell.rpc.notification(subscription))[1].get("data", b"")
    return data


@pytest.mark.parametrize("shell", ALL_SHELLS, indirect=True)
async def test_marks_surround_the_users_prompt_which_still_sees_the_status(shell):
    shell.profile(
        shell.pick(
            "PS1='<$?> '",
            bash="set -u; PROMPT_COMMAND='PS1=\"<$?> \"'",
            zsh='rebuild() { PROMPT="<$?> "; }; precmd_functions=(rebuild)',
            ksh='function PS1.get { .sh.value="<$?> "; }',
            fish='function fish_prompt; echo -n "<$status> "; end',
            nu='$env.PROMPT_COMMAND = { $"<($env.LAST_EXIT_CODE)" }; $env.PROMPT_COMMAND_RIGHT = ""',
            pwsh='function prompt { if ($?) { "<0> " } else { "<$LASTEXITCODE> " } }',
        )
    )
    folder = shell.home / "a b%41é#"
    folder.mkdir()
    terminal = await shell.rpc.create(cwd=str(folder))
    assert await shell.enter(terminal, "sh -c 'exit 7'") == 7
    assert (await shell.lines(terminal))[-2:] == ["<0> sh -c 'exit 7'", "<7>"]

    data = await stream_until(shell, terminal, rb"133;D;7.*133;A.*<7.*133;B")
    assert (b"133;C" in data) == (shell.name in RUN_SHELLS)
    url = re.findall(rb"\x1b\]7;([^\x07\x1b]*)", data)[-1].decode()
    assert unquote(urlsplit(url).path) == str(folder)


@pytest.mark.parametrize("shell", ["dash", "ksh", "sh"], indirect=True)
async def test_the_users_env_file_is_still_read(shell, recorder):
    shell.write("rc", "PS1='mine> '")
    terminal = await shell.rpc.create(env={"ENV": "$HOME/rc"}, argv=recorder.argv())
    assert (await recorder.result(shell.rpc, terminal))["env"]["ENV"] == "$HOME/rc"
    await shell.rpc.wait(terminal, "prompt")
    assert (await shell.lines(terminal))[-1] == "mine>"


@pytest.mark.parametrize(
    ("shell", "files"),
    [
        ("dash", {".profile": "export ENV=~/rc", "rc": "PS1='mine> '"}),
        ("ksh", {".kshrc": "PS1='mine> '"}),
        ("bash", {".profile": ". ~/.bashrc", ".bashrc": "set -e; alias printf=false; PS1='mine> '"}),
        (
            "zsh",
            {
                ".zshenv": "ZDOTDIR=~/z",
                "z/.zprofile": "a=mi",
                "z/.zshrc": "b=ne",
                "z/.zlogin": 'PS1="$a$b> "',
            },
        ),
    ],
    indirect=["shell"],
)
async def test_startup_files_load_as_in_any_login_shell(shell, files):
    for name, text in files.items():
        shell.write(name, text)
    terminal = await shell.rpc.create()
    assert await shell.enter(terminal, "false && true") == 1
    assert (await shell.lines(terminal))[-2:] == ["mine> false && true", "mine>"]


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
async def test_bash_is_left_as_a_plain_login_shell(shell):
    terminal = await shell.rpc.create()
    state = "shopt -p; set +o; echo $HISTFILE"
    await shell.run(terminal, f"{{ {state}; }} >ours; $BASH --login -i -c '{state}' >plain")
    assert (shell.home / "ours").read_text() == (shell.home / "plain").read_text()


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
async def test_the_setting_turns_the_marks_off(shell):
    await shell.rpc.call("settings.set", key="terminal.promptMarks", value=False)
    terminal = await shell.rpc.create(command="echo $((6 * 7))x")
    assert b"133;" not in await stream_until(shell, terminal, b"42x")
    assert (await shell.rpc.refused("terminal.run", terminal=terminal, command="true")).code == "unsupported"


@pytest.mark.parametrize("name", ALL_SHELLS)
async def test_a_state_folder_with_an_awkward_name(name, new_daemon, recorder):
    daemon = new_daemon()
    daemon.home = daemon.home.with_name('it\'s $a `b` "é" [c] \\!{}')
    daemon.env |= {"ORCA_HOME": str(daemon.home), "LANG": "C"}
    async with serving(name, daemon) as shell:
        terminal = await shell.rpc.create(argv=recorder.argv("\t"))
        assert (await recorder.result(shell.rpc, terminal))["argv"] == ["\t"]
        await shell.rpc.wait(terminal, "prompt")
        assert name not in RUN_SHELLS or await shell.run(terminal, "\necho a") == (0, "a")
        assert await shell.ending(await shell.rpc.create(command="exit 3", exitWithCommand=True)) == 3


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
@pytest.mark.parametrize("names", ["PROMPT_COMMAND", "PS1 PS0"])
async def test_read_only_prompt_variables(shell, names):
    shell.profile(f"PS1='<$?> ' PROMPT_COMMAND='echo >>~/audit'; readonly {names}")
    terminal = await shell.rpc.create()
    assert await shell.run(terminal, "echo a; (exit 3)") == (3, "a")
    assert await shell.enter(terminal, "(exit 7)") == 7
    await shell.rpc.wait(terminal, "text", pattern="^<7>$")  # a read-only PS1 is drawn after its B mark
    assert await shell.run(terminal, "echo b\n") == (0, "b")
    await shell.rpc.wait(terminal, "prompt")
    assert "readonly" not in "".join(await shell.lines(terminal))
    assert (shell.home / "audit").read_text() == "\n" * 4
