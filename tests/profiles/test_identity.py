import shlex

import pytest

from orca_daemon.agents import identify, program_index
from orca_daemon.state.profiles import builtin_profiles

PROFILES = builtin_profiles()
BY_NAME = {profile.name: profile for profile in PROFILES}


def identity(*commands):
    return identify([shlex.split(command) for command in commands], PROFILES)


@pytest.mark.parametrize(
    ("command", "name", "word"),
    [
        ("claude --resume codex", "claude", 0),
        ("/x/node_modules/@anthropic-ai/claude-code/bin/claude.exe", "claude", 0),
        ("node --no-warnings /x/node_modules/@anthropic-ai/claude-code/cli.js -c", "claude", 2),
        ("node --max-old-space-size=8000 /x/bin/gemini", "gemini", 2),
        ("npx -y @openai/codex@latest", "codex", 2),
        ("node /usr/bin/npx opencode-ai", "opencode", 2),
        ("pnpm dlx @google/gemini-cli", "gemini", 2),
        ("sudo -u codex env -u X KEY=a/gemini nice -n 5 claude", "claude", 10),
        ("python3.12 -u -m aider", "aider", 3),
        ("/x/bin/python /x/bin/aider", "aider", 1),
        ("uvx --from aider-chat aider", "aider", 3),
        ("uv tool run aider-chat==0.86.2", "aider", 3),
        (r"'C:\Program Files\x\Claude.EXE'", "claude", 0),
        (r"'C:\n\node.exe' 'C:\n\node_modules\@openai\codex\bin\codex.js'", "codex", 1),
        (r"pwsh -NoProfile -File 'C:\n\gemini.ps1'", "gemini", 3),
        ("codex.cmd", "codex", 0),
    ],
)
def test_an_agent_is_recognised_behind_its_launchers(command, name, word):
    assert identity(command) == (name, BY_NAME[name], 0, False)
    argv = shlex.split(command)
    assert {profile.name: program_index(argv, profile) for profile in PROFILES} == dict.fromkeys(BY_NAME) | {
        name: word
    }


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("vim claude", "vim"),
        ("man codex", "man"),
        ("git commit -m gemini", "git"),
        ("npm install @openai/codex", "npm"),
        ("node server.js claude", "server.js"),
        ("/home/claude/bin/top", "top"),
        ("python -m pytest -k aider", "pytest"),
        ("python /x/bin/pytest", "pytest"),
        ("bash -eo pipefail ./deploy.sh hunter2", "deploy.sh"),
        ("'/opt/My Tools/build'", "build"),
        ("sudo -i", "sudo"),
        ("python", "python"),
        ("bash -lc hunter2", "bash"),
        ("python -uc hunter2", "python"),
        ("node -e hunter2", "node"),
        ("perl -e hunter2", "perl"),
        ("node --token hunter2 server.js", "node"),
        ("env TOKEN=hunter2", "env"),
        ("sudo -p hunter2 ls", "sudo"),
        ("powershell.exe -Command hunter2", "powershell"),
        ("cmd.exe /d /c hunter2", "cmd"),
        ("'worker --password x/hunter2'", "worker"),
    ],
)
def test_another_program_has_its_own_name_and_never_that_of_an_argument(command, name):
    assert identity(command) == (name, None, 0, False)


@pytest.mark.parametrize(
    "command",
    [
        "-bash",
        "/bin/zsh -il",
        "bash --rcfile /x/rc -i",
        "fish -l -C 'source x'",
        "sudo -u x bash",
        "pwsh -NoLogo -NoExit -Command x",
        "cmd.exe /K x",
    ],
)
def test_an_interactive_shell_is_known_as_one(command):
    assert identity(command).is_shell


def test_the_outermost_process_of_the_agent_is_found_under_a_wrapper():
    found = identity("bash ./start.sh", "node /x/bin/codex", "/x/vendor/codex", "claude -p review")
    assert found == ("codex", BY_NAME["codex"], 1, False)


def test_a_command_line_that_npm_has_overwritten_is_read():
    assert identify([["npm exec @openai/codex", "", ""]], PROFILES).name == "codex"


@pytest.mark.parametrize("job", [[], [[]], [[""]]])
def test_a_job_whose_arguments_cannot_be_read_has_no_name(job):
    assert identify(job, PROFILES) == ("", None, 0, False)
