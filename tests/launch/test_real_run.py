"""The shell's side of `terminal.run`."""

import pytest

from tests.support.shells import OLD_BASH, RUN_SHELLS

every_shell = pytest.mark.parametrize("shell", RUN_SHELLS, indirect=True)

NOISY_HOOKS = {
    "bash": r"""
        set -u -a
        noise() { echo noise; printf '\e]133;D;99\a\e]133;A\a'; PS1='mine> '; }
        PROMPT_COMMAND=(noise 'echo more noise')
        PS0='\e]133;C\anoise\n'
    """,
    "zsh": r"""
        setopt no_unset all_export ksh_arrays no_clobber rc_quotes
        precmd() { echo noise; printf '\e]133;D;99\a\e]133;A\a'; }
        rebuild() { PROMPT='mine> '; }
        noise() { printf '\e]133;C\a'; echo noise; }
        precmd_functions=(rebuild)
        preexec_functions=(noise)
    """,
    "fish": r"""
        function before --on-event fish_preexec; printf '\e]133;C\a'; echo noise; end
        function after --on-event fish_postexec; echo noise; printf '\e]133;D;99\a'; end
        function fish_prompt; echo -n 'mine> '; end
    """,
    "nu": """
        $env.config.hooks.pre_execution = [{ print noise }]
        $env.config.hooks.pre_prompt = [{ print noise }]
        $env.config.hooks.env_change.PWD = [{ print noise }]
        $env.config.shell_integration.osc133 = false
    """,
    "pwsh": """
        Set-StrictMode -Version Latest
        function prompt { Write-Host "noise`e]133;D;99`a"; sh -c 'exit 99'; 'mine> ' }
    """,
}


@pytest.mark.parametrize("hooks", ["plain", "noisy"])
@every_shell
async def test_each_command_gives_its_own_output_and_status(shell, hooks):
    if hooks == "noisy":
        shell.profile(NOISY_HOOKS[shell.family])
    terminal = await shell.rpc.create(cols=80, rows=10)
    assign, show = shell.pick(
        ("kept=42", "echo $kept"),
        fish=("set kept 42", "echo $kept"),
        nu=("let kept = 42", "$kept"),
        pwsh=("$kept = 42", "$kept"),
    )
    for command, expected in [
        ("echo hello", (0, "hello")),
        ("printf unfinished", (0, "unfinished")),
        ("sh -c 'echo err >&2; exit 7'", (7, "err")),
        ("", (0, "")),
        ("# only a comment", (0, "")),
        (f"cd /usr\n{assign}\n", (0, "")),
        ("sh -c pwd", (0, "/usr")),
        (show, (0, "42")),
        ("sh -c 'echo one\necho two' # comment", (0, "one\ntwo")),
        ("sh -c 'printf %s \"$0\" | od -An -c | tr -d \" \"' '!!\t\x15\x1b'", (0, r"!!\t025033")),
        ("echo 'é “日”'", (0, "é “日”")),
        ("sh -c 'seq 300'", (0, "\n".join(map(str, range(1, 301))))),
        (f"echo {'a' * 20_000}", (0, "a" * 20_000)),
        ("sh -c 'env | grep -c __[o]rca'", (1, "0")),
    ]:
        assert await shell.run(terminal, command) == expected, command[:80]
    for command in ("echo 'open", 'echo "open', "echo (", "echo a |", "no-such-program"):
        status, output = await shell.run(terminal, command)
        assert (status and output) or (command, shell.family) == ("echo a |", "nu"), command
        assert await shell.run(terminal, show) == (0, "42"), command


@every_shell
async def test_ctrl_c_ends_a_run_and_exit_ends_the_shell(shell):
    terminal = await shell.rpc.create()
    command = "sh -c 'echo waiting; exec sleep 600'"
    running = await shell.rpc.start("terminal.run", terminal=terminal, command=command)
    await shell.rpc.wait(terminal, "text", pattern="^waiting")
    await shell.rpc.call("terminal.send", terminal=terminal, interrupt=True)
    assert (await running)["result"]["exitCode"] == 130
    assert (await shell.rpc.call("terminal.run", terminal=terminal, command="exit 3"))["exitCode"] == 3
    assert await shell.ending(terminal) == 3


@every_shell
async def test_a_command_may_replace_the_prompt_and_its_hooks(shell):
    terminal = await shell.rpc.create()
    replace = shell.pick(
        bash="unset PROMPT_COMMAND; PROMPT_COMMAND='echo noise'; PS1='new> ' PS0=",
        zsh="precmd_functions=() preexec_functions=() PROMPT='new> '",
        fish="function fish_prompt; echo -n 'new> '; end",
        nu="$env.config.hooks.pre_execution = []; $env.PROMPT_COMMAND = 'new'",
        pwsh="function prompt { 'new> ' }",
    )
    assert await shell.run(terminal, replace) == (0, "")
    assert await shell.run(terminal, "echo after") == (0, "after")
    await shell.rpc.wait(terminal, "prompt")
    assert (await shell.lines(terminal))[-1].startswith("new>")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish3", "fish4"], indirect=True)
async def test_the_last_status_and_shell_options_carry_over(shell):
    terminal = await shell.rpc.create()
    await shell.run(terminal, "sh -c 'exit 7'")
    assert await shell.run(terminal, shell.pick("echo $?", fish="echo $status")) == (0, "7")
    assert await shell.run(terminal, r"printf '\033]133;D;9\007'; echo on") == (0, "on")
    if shell.family != "fish":
        await shell.run(terminal, "declare -a list=(a); false")
        assert await shell.run(terminal, "set -e; echo ${list[@]}") == (0, "a")
        assert await shell.run(terminal, "set +e; set -x") == (0, "")
        assert "__orca" not in (await shell.run(terminal, "true"))[1] or (shell.name == "bash" and OLD_BASH)


@pytest.mark.parametrize("shell", ["bash", "zsh"], indirect=True)
async def test_an_alias_for_eval_is_not_used(shell):
    shell.profile("alias eval=true")
    terminal = await shell.rpc.create()
    for command in ("echo a; (exit 3)", "echo a\n(exit 3)"):
        assert await shell.run(terminal, command) == (3, "a")


@pytest.mark.parametrize("shell", ["pwsh"], indirect=True)
async def test_powershell_has_one_status_for_programs_and_cmdlets(shell):
    terminal = await shell.rpc.create()
    for command, status in [
        ("sh -c 'exit 3'", 3),
        ("Get-Item /gone", 1),
        ("sh -c 'exit 3'", 3),
        ("Get-Date", 0),
        ("Get-Item /gone; sh -c 'exit 3'", 3),
        ("sh -c 'exit 4'; Get-Item /gone", 1),
        ("throw 'no'", 1),
        ("Write-Error 'no'", 1),
        ("return", 0),
    ]:
        assert (await shell.run(terminal, command))[0] == status, command
    assert (await shell.run(terminal, "[pscustomobject]@{a = 1}"))[1].split() == ["a", "-", "1"]


@pytest.mark.parametrize("shell", ["dash"], indirect=True)
async def test_a_shell_with_no_command_mark_is_unsupported(shell):
    terminal = await shell.rpc.create()
    assert (await shell.rpc.refused("terminal.run", terminal=terminal, command="true")).code == "unsupported"


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
async def test_a_script_saved_on_windows(shell):
    saved = "\ufeffn=7\r\n(exit $n)\r\n"
    assert await shell.ending(await shell.rpc.create(command=saved, exitWithCommand=True)) == 7
    terminal = await shell.rpc.create()
    assert await shell.run(terminal, saved) == await shell.run(terminal, saved[:-1]) == (7, "")
    assert await shell.run(terminal, "n='\r\n'; echo ${#n}") == (0, "2")
