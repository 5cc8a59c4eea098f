"""Tab in real shells. Each runs in a terminal of the daemon, which gives it a PTY and answers its queries."""

import signal
import subprocess

import pytest

from tests.support.cli import create, text
from tests.support.daemon import ORCA
from tests.support.shells import serving

SETUP = {
    "bash": 'eval "$(orca completion bash)"',
    "zsh": 'eval "$(orca completion zsh)"',
    "fish": "orca completion fish | source",
    "pwsh": "orca completion powershell | Out-String | iex",
}
# What is typed before Tab, and the title that it completes to
AWKWARD = {
    "my": "my build: 2 * [x]",
    "qu": """quo'te" $(touch pwned) `touch pwned`; !! \\n &""",
    "wi": "wide 漢字 {a,b} ’x",
    "00": "007",
}


@pytest.mark.parametrize("name", ["bash", "zsh", "fish3", "fish4", "pwsh"])
async def test_tab_completes_verbs_flags_and_awkward_titles(new_daemon, name):
    async with serving(name, new_daemon()) as shell:
        daemon, rpc = shell.daemon, shell.rpc
        folder = ORCA.rpartition("/")[0]
        path = shell.pick(
            f"PATH={folder}:$PATH", fish=f"set PATH {folder} $PATH", pwsh=f"$env:PATH='{folder}:'+$env:PATH"
        )
        handles = {}
        for start, title in AWKWARD.items():
            handles[start] = create(daemon, title=title, command="exit")
        handles["term_"] = create(daemon, title="line\nbreak", command="exit")
        own = create(daemon, title="own", cwd=str(shell.home), cols=200)
        assert await shell.enter(own, f"{path}; {SETUP[shell.family]}") == 0
        tab = shell.pick("\t", pwsh="\t ")

        async def complete(keys, shown):
            """Type the line and run it. Its output shows what the Tabs made of it."""
            # In one piece: PowerShell takes an Enter that comes while it completes for a new line.
            sent = await rpc.call("terminal.send", terminal=own, text=f"{keys}\r")
            await rpc.wait(own, "text", pattern=shown, since=sent["offset"])
            await rpc.wait(own, "prompt", since=sent["offset"])

        await complete(
            f"orca termi{tab}wai{tab}--timeout{tab}0 own --for ex{tab}", "Gave up waiting for exit"
        )
        for start, handle in handles.items():
            word = handle[:-3] if start == "term_" else start
            await complete(f"echo x; orca terminal show {word}\t", f"handle: +{handle}")
        assert not (shell.home / "pwned").exists()


def offered(daemon, line, shell="fish"):
    answers = daemon.user_home / "answers"
    env = {"_ARGCOMPLETE": "1", "_ARGCOMPLETE_SHELL": shell, "_ARGCOMPLETE_IFS": "\n"}
    env |= {"COMP_LINE": line, "COMP_POINT": str(len(line)), "_ARGCOMPLETE_STDOUT_FILENAME": str(answers)}
    assert text(daemon, env=env | {"_ARGCOMPLETE_SUPPRESS_SPACE": "1"}, stdin=subprocess.DEVNULL) == ""
    return answers.read_text().splitlines()


def test_names_come_from_the_right_host_and_no_daemon_is_started_or_waited_for(caller, far):
    for title in ("#1", "~root", "-dash"):
        handle = create(far, title=title)
    assert offered(caller, "orca terminal close ") == []
    assert offered(caller, "orca ls --environment ") == ["far"]
    line = "orca --environment far terminal close x "
    assert set(offered(caller, line, "bash")) == {"\\#1", "\\~root", handle}
    assert offered(caller, "orca terminal send x ") == []
    far.process.send_signal(signal.SIGSTOP)
    try:
        assert offered(caller, line) == []
    finally:
        far.process.send_signal(signal.SIGCONT)
    assert not (caller.home / "runtime.json").exists()
