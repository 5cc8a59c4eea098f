import shlex
from pathlib import Path

import pytest

from orca_daemon import agents
from orca_daemon.agents import can_resume, identify, parse_profile, resume_argv

BUILTIN = Path(agents.__file__).with_name("builtin")
PROFILES = [parse_profile(path.stem, path.read_text(), check=False) for path in BUILTIN.glob("*.toml")]


@pytest.mark.parametrize(
    ("started", "resumed", "left_out"),
    [
        ("claude 'Fix it'", "claude --resume S", ""),
        ("claude --verbose 'Fix it' --model=opus", "claude --resume S --verbose --model=opus", ""),
        (
            "claude --add-dir a b --permission-mode plan go",
            "claude --resume S --add-dir a b --permission-mode plan",
            "",
        ),
        ("/opt/claude -r old -d --new secret -p", "/opt/claude --resume S -d", "--new -p"),
        ("claude --system-prompt --odd -- --verbose", "claude --resume S --system-prompt --odd", ""),
        ("claude --plugin-dir=/launch/term_1/hooks", "claude --resume S", ""),
        ("env A=1 npx @openai/codex -sread-only go", "env A=1 npx @openai/codex resume S -sread-only", ""),
        ("codex resume --last -c a=1 -i a.png b.png", "codex resume S -c a=1", ""),
        ("node /bin/gemini -i 'Fix it' -y -di again", "node /bin/gemini --resume S -y", "-d"),
        ("opencode api --prompt 'Fix it' -m a/b -c", "opencode --session S api -m a/b", ""),
        ("aider --model m a.py -m 'Fix it' --load x", "aider --restore-chat-history --model m a.py", ""),
    ],
)
def test_options_are_kept_and_a_prompt_is_not_given_again(started, resumed, left_out):
    argv = shlex.split(started)
    found = resume_argv(identify([argv], PROFILES).profile, argv, "S", "term_1")
    assert found == (shlex.split(resumed), left_out.split())


def test_a_resume_that_names_another_program_is_taken_as_it_is():
    profile = parse_profile("toy", 'resume = ["/opt/revive", "--id={session}"]')
    assert resume_argv(profile, ["toy", "go"], "a b", "term_1").argv == ["/opt/revive", "--id=a b"]


@pytest.mark.parametrize(
    ("resume", "session", "can"),
    [
        ("[]", "S", False),
        ('["toy", "--last"]', None, True),
        *(('["toy", "{session}"]', session, session == "S") for session in ("S", None, "--yolo", "a\0")),
    ],
)
def test_what_a_resume_needs(resume, session, can):
    assert can_resume(parse_profile("toy", f"resume = {resume}"), session) is can
