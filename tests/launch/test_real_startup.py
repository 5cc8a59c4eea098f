"""Start-up files that get between a new shell and its launch."""

import asyncio
import shlex
import sys

import pytest

from tests.support.programs import linux_only, need
from tests.support.rpc import result_of
from tests.support.shells import shell_path

LISTENS = "sh -c 'echo listening; cat >>~/heard'"  # stands for an agent that an earlier terminal started
bash = pytest.mark.parametrize("shell", ["bash"], indirect=True)


async def startup(shell, terminal):
    return (await shell.rpc.call("terminal.show", terminal=terminal))["terminal"]["startup"]


async def gives_up(shell, terminal, kind, **params):
    result = await shell.rpc.call("terminal.wait", terminal=terminal, for_=kind, timeoutMs=30_000, **params)
    assert (result["satisfied"], result.get("reason")) == (False, "not_launched"), result
    return result["warnings"][0]


@pytest.mark.parametrize(
    ("shell", "profile", "name"),
    [
        ("bash", "exec {tmux}", "tmux"),
        ("bash", "{tmux}", "tmux"),
        ("bash", "sleep 5.5; exec {tmux}", "tmux"),
        ("zsh", "{tmux}", "tmux"),
        ("fish4", "exec {tmux}", "tmux"),
        ("dash", "{screen}", "screen"),
        pytest.param("bash", "exec script -qc {listens} /dev/null", "script", marks=linux_only),
    ],
    indirect=["shell"],
)
async def test_nothing_is_typed_into_a_program_that_took_the_terminal(shell, profile, name):
    (shell.home / "screens").mkdir(0o700)
    # With these the server ends with its last terminal.
    shell.write("tmux.conf", "set -g default-shell /bin/sh\nset -g destroy-unattached on")
    shell.write("screenrc", "autodetach off")
    tmux = f"{need('tmux')} -S {shell.home}/socket -f ~/tmux.conf new -A -s main {LISTENS}"
    screen = f"SCREENDIR=~/screens {need('screen')} -q -c ~/screenrc {LISTENS}"
    shell.profile(profile.format(tmux=tmux, screen=screen, listens=shlex.quote(LISTENS)))
    rpc = shell.rpc
    created = await rpc.start("terminal.create", argv=["touch", "ran"], title="t", exitWithCommand=True)
    terminal = (await created)["result"]["terminal"]["handle"]
    early = await rpc.call("terminal.send", terminal=terminal, text="early", enter=True)
    assert early["warnings"]

    for kind in ("launched", "prompt", "settled", "tui-idle", "exit"):
        assert f"handed the terminal to {name}" in await gives_up(shell, terminal, kind)
    await gives_up(shell, terminal, "text", pattern="never", whileRunning=True)
    shown = (await rpc.call("terminal.show", terminal=terminal))["terminal"]
    assert (shown["startup"]["state"], shown["program"]["name"].rstrip(":")) == ("handed_over", name)
    for method, params in (
        ("prompt", {"text": "task"}),
        ("run", {"command": "true"}),
        ("send", {"paste": "task", "enter": True}),
    ):
        assert name in (await rpc.refused(f"terminal.{method}", terminal=terminal, **params)).message

    # A caller that has been told can still use that program.
    await rpc.wait(terminal, "text", pattern="listening")
    late = await rpc.call("terminal.send", terminal=terminal, text="late", enter=True)
    assert "did not go to the shell" in late["warnings"][0]
    await rpc.call("terminal.send", terminal=terminal, keys=["C-d"])
    async with asyncio.timeout(30):
        while not (await rpc.call("terminal.wait", terminal=terminal, for_="exit"))["satisfied"]:
            await rpc.call("terminal.wait", terminal=terminal, for_="idle", idleMs=100)
    heard = (shell.home / "heard").read_text().split()
    assert heard == ["late"] or (heard == ["early", "late"] and "did not go" in early["warnings"][0])
    # With no `exec`, the shell got the terminal back.
    assert (shell.home / "ran").exists() == ("exec" not in profile)
    assert (await startup(shell, terminal) is None) == ("exec" not in profile)


@bash
@linux_only
async def test_create_and_the_command_line_say_so(shell):
    shell.profile(f"exec script -qc {shlex.quote(LISTENS)} /dev/null")
    await gives_up(shell, await shell.rpc.create(command="true"), "launched")
    second = await shell.rpc.call("terminal.create", command="true", title="t")
    assert "handed the terminal to script" in second["warnings"][0]
    shell.daemon.restart()
    for arguments in (["wait", "t", "settled"], ["show", "t"], ["create", "--", "true"]):
        done = await asyncio.to_thread(shell.daemon.cli, "terminal", *arguments)
        assert (done.stdout + done.stderr).count("handed the terminal to script") == 1, done


@pytest.mark.parametrize(
    ("shell", "question", "reason"),
    [
        ("bash", "read -r -p 'Which account: ' a; echo $a >answer", "question"),
        ("bash", "read -r -t 99 -n 1 -p 'Update? [Y/n] ' a; echo $a >answer", "question"),
        ("bash", "read -r -e -p 'Update? ' a; echo $a >answer", "question"),
        ("bash", "{python} -c 'import getpass; print(getpass.getpass())' >answer", "auth"),
        ("zsh", "read -k 1 'a?Would you like to update? [Y/n] '; echo $a >answer", "question"),
        ("fish3", "read -P 'Update? ' a; echo $a >answer", "question"),
        ("fish4", "read -P 'Update? ' a; echo $a >answer", "question"),
        ("dash", "printf 'Update? '; read a; echo $a >answer", "question"),
    ],
    indirect=["shell"],
)
async def test_a_question_is_left_to_the_caller_and_the_launch_follows(shell, question, reason):
    shell.profile(
        "sh -c 'until [ -e ~/ask ]; do sleep 0.02; done'; " + question.format(python=sys.executable)
    )
    rpc = shell.rpc
    terminal = await rpc.create(argv=["sh", "-c", 'read line; echo "got <$line>"; exit 6'])
    early = await rpc.start("terminal.send", terminal=terminal, text="for the program", enter=True)
    assert (await startup(shell, terminal))["state"] == "starting"
    (shell.home / "ask").touch()  # input that follows the question would be its answer
    result_of(await early)
    program = (await rpc.wait(terminal, "settled"))["program"]
    assert (program["state"], program["reason"]) == ("blocked", reason)
    assert "wait for an answer" in await gives_up(shell, terminal, "launched")
    assert (await rpc.refused("terminal.prompt", terminal=terminal, text="task")).code == "terminal_busy"

    await rpc.call("terminal.send", terminal=terminal, text="n", enter=True)
    assert (await rpc.wait(terminal, "prompt"))["exitCode"] == 6
    assert "got <for the program>" in await shell.lines(terminal)
    assert ((shell.home / "answer").read_text(), await startup(shell, terminal)) == ("n\n", None)


@pytest.mark.parametrize(
    ("profile", "other"),
    [
        ("exec {}", "fish4"),
        ("{}", "fish3"),
        ("exec {}", "nu"),
        ("{} -f", "zsh"),
        ("exec ssh-agent {} -f", "zsh"),
    ],
)
@bash
async def test_a_shell_that_took_over_gets_the_launch_in_its_own_language(shell, recorder, profile, other):
    shell.write(".config/nushell/config.nu", "$env.config.show_banner = false")
    shell.profile(profile.format(shell_path(other)))
    words = ["a\\", "'; echo spliced; '", "it's"]
    stays = await shell.rpc.create(argv=recorder.argv(*words))
    assert (await recorder.result(shell.rpc, stays))["argv"] == words
    if "exec" in profile:
        ends = await shell.rpc.create(command="sh -c 'exit 6'", exitWithCommand=True)
        assert await shell.ending(ends) == 6


MARKS = r"\033]133;D;0\007\033]133;A\007$ \033]133;B\007"


@pytest.mark.parametrize(
    ("shell", "profile"),
    [
        ("bash", f"printf '{MARKS}'; sleep 0.5"),
        ("bash", f"printf '{MARKS}\\033]133;C\\007{MARKS}'"),
        ("bash", f"stty -icanon; printf '{MARKS}'; sleep 2; printf '\\n{MARKS}'; stty icanon"),
        ("bash", f"PS1='\\[{MARKS}\\]\\n> '"),
        ("zsh", f"printf '{MARKS}\\n'; sleep 0.5"),
        ("zsh", "zle-line-init() { sleep 0.3; zle reset-prompt; }; zle -N zle-line-init"),
        ("bash", "exec 3< <(exec sleep 99); sleep 99 &"),
    ],
    indirect=["shell"],
)
async def test_a_wait_for_the_prompt_outlasts_the_launch(shell, profile):
    shell.profile(profile)
    terminal = await shell.rpc.create(argv=["sh", "-c", "sleep 0.3; exit 6"])
    assert (await shell.rpc.wait(terminal, "prompt"))["exitCode"] == 6


@bash
async def test_a_profile_that_exits_is_no_success_of_the_command(shell):
    shell.profile("exit 0")
    ended = await shell.rpc.wait(await shell.rpc.create(command="true", exitWithCommand=True), "exit")
    assert "never started" in ended["warnings"][0]
