"""What a profile's hooks add to a launch, and the scripts among them, with no agent."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path, PurePosixPath

import pytest

from orca_daemon.agents import ProfileError, Site, add_hooks, parse_profile
from orca_daemon.state.profiles import builtin_profiles
from tests.support import hosts

BUILTIN = {profile.name: profile for profile in builtin_profiles()}
ODD = '/it\'s "a" $dir {python} \\ 😀'
SITE = Site(PurePosixPath(ODD), f"{ODD}/python", ["orca", f"--home={ODD}"])


def hooked(table, argv=("agent",), taken=()):
    return add_hooks(parse_profile("agent", f"[hooks]\n{table}").hooks, argv, 0, taken, SITE)


def test_each_form_of_a_placeholder_keeps_an_odd_path_whole():
    result = hooked("""
        args = ["{folder}", "x=[{python:json}]", "{report:shell}", "{a.js:url}", "{unknown} {}"]
        files = { "a.js" = "run({report:json})", "sub/b.json" = { list = ["{a.js}", 1, true] } }
    """)
    _, folder, toml, shell, url, untouched = result.argv
    assert (folder, untouched) == (f"{ODD}/hooks", "{unknown} {}")
    assert tomllib.loads(toml) == {"x": [SITE.python]}
    assert shlex.split(shell) == SITE.report
    assert url.startswith("file:///it%27s%20%22a")
    assert json.loads(result.files[f"{folder}/a.js"][4:-1]) == SITE.report
    assert json.loads(result.files[f"{folder}/sub/b.json"]) == {"list": [f"{folder}/a.js", 1, True]}


@pytest.mark.parametrize(
    "line",
    [
        "agent OURS resume",
        "agent -c a=1 resume -c b=2 OURS hello",
        "agent --config=a=1 OURS --config-file x",
        "agent -ca=1 OURS -- -c b",
        "agent OURS -c",
    ],
)
def test_arguments_go_after_those_that_they_must_outrank(line):
    given = [word for word in line.split() if word != "OURS"]
    assert hooked('args = ["OURS"]\nafter = ["-c", "--config"]', given).argv == line.split()


def test_a_variable_of_the_users_is_kept():
    assert hooked('env = { A = "1", B = { c = 2 } }', taken={"A"}).env == {"B": '{"c": 2}'}


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "a\\\\b", "C:x", ""])
def test_a_file_stays_in_its_folder(name):
    with pytest.raises(ProfileError, match="line"):
        hooked(f'files = {{ "{name}" = "" }}')


def plan(host, **params):
    return host.plan(profiles=list(BUILTIN.values()), hooks=True, **params)


@pytest.mark.parametrize("name", BUILTIN)
@pytest.mark.parametrize("host", [hosts.posix, hosts.windows])
def test_every_agent_gets_hooks_in_the_terminals_own_folder(name, host):
    planned = plan(host := host(), argv=[name])
    assert planned.hooks and not planned.warnings
    assert all(path.startswith(host.state) for path in planned.files)
    for path, text in planned.files.items():
        if path.endswith(".py"):
            compile(text, path, "exec")
        elif path.endswith(".json"):
            assert json.loads(text)


def test_arguments_go_to_the_agent_and_not_to_its_launcher():
    typed = plan(hosts.posix(), argv=["npx", "-y", "@anthropic-ai/claude-code", "hello"]).startup.text
    assert shlex.split(typed)[-3:] == [
        "@anthropic-ai/claude-code",
        "--plugin-dir=/home/me/state/hooks",
        "hello",
    ]


@pytest.mark.parametrize("params", [{"command": "claude"}, {}])
def test_hooks_without_argv_are_refused(params):
    assert "hooks needs argv" in hosts.posix().refusal(hooks=True, **params).message


@pytest.mark.parametrize(
    ("host", "params", "cause"),
    [
        (hosts.posix(), {"argv": ["vim"]}, "No profile has hooks for 'vim'"),
        (hosts.posix(), {"argv": ["claude"], "project": hosts.project("/app", "ssh", host="web1")}, "SSH"),
        (hosts.windows(), {"argv": ["claude"], "shell": "wsl"}, "WSL"),
        (
            hosts.posix(OPENCODE_CONFIG="mine.json"),
            {"argv": ["opencode"], "env": {"OPENCODE_CONFIG_CONTENT": "{}"}},
            "to be unset",
        ),
    ],
)
def test_a_launch_that_can_have_no_hooks_says_so(host, params, cause):
    planned = plan(host, **params)
    assert not planned.hooks and cause in planned.warnings[-1]


def written(name, folder, report=()):
    result = add_hooks(BUILTIN[name].hooks, [name], 0, (), Site(folder, sys.executable, report))
    for path, text in result.files.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text)
    return result


@pytest.fixture
def after_turn(tmp_path):
    """Run a profile's `afterTurn` for a process that stands in for the agent."""
    variables = {"GEMINI_CLI_HOME": str(tmp_path), "AIDER_LLM_HISTORY_FILE": "log"}
    with subprocess.Popen(["cat"], cwd=tmp_path, env=os.environ | variables, stdin=subprocess.PIPE) as agent:

        def run(name, screen="", since=0):
            turn = json.dumps({"pid": agent.pid, "since": since, "screen": screen})
            return json.loads(
                subprocess.check_output(written(name, tmp_path).after_turn, input=turn.encode()) or "{}"
            )

        yield run


def test_aiders_answer_is_its_last_response_and_only_a_fresh_one(tmp_path, after_turn):
    log = "TO LLM 1\nUSER LLM RESPONSE x\nLLM RESPONSE 1\nASSISTANT ASSISTANT a\nASSISTANT \nASSISTANT  b\n"
    (tmp_path / "log").write_text(log)
    assert after_turn("aider") == {"answer": "ASSISTANT a\n\n b"}
    assert after_turn("aider", since=2**40) == {}
    (tmp_path / "log").write_text(log + "TO LLM 2\nASSISTANT a\nLLM RESPONSE 2\n\n")
    assert after_turn("aider") == {}


def test_geminis_answer_is_the_one_on_this_screen(tmp_path, after_turn):
    chats = tmp_path / ".gemini/tmp/app/chats"
    chats.mkdir(parents=True)
    (chats.parent / ".project_root").write_text(str(tmp_path))
    answers = {"a": "The **parser** is fixed:\n```py\nx = 1\n```", "b": "The docs are fixed", "c": "OK"}
    for session, answer in answers.items():
        entries = [
            {"sessionId": session},
            {"type": "user"},
            {"type": "gemini", "content": answer},
            {"$set": {}},
        ]
        (chats / f"session-{session}.jsonl").write_text(
            "".join(f"{json.dumps(entry)}\n" for entry in entries)
        )
    for session, screen in [
        ("a", "✦ The parser is fixed:\n 1 x = 1"),
        ("b", "The docs are\nfixed"),
        ("c", "✦ OK"),
    ]:
        assert after_turn("gemini", screen) == {"answer": answers[session], "session": session}
    assert after_turn("gemini", "Something else") == {}
    assert after_turn("gemini", "The docs are fixed\nOK") == {}


@pytest.mark.parametrize(
    ("source", "flags", "printed"),
    [
        ("cli", [], ["from-file", "reported"]),
        ("cli", ["-p", "work"], ["from-profile", "reported"]),
        ("cli", ["-c", 'notify=["echo", "from-flag"]', "-c", "model=plain"], ["from-flag", "reported"]),
        ({"subagent": "review"}, [], ["from-file"]),
        (None, [], ["from-file"]),
    ],
)
def test_codexs_script_runs_the_users_notify_and_reports_only_the_users_thread(
    tmp_path, source, flags, printed
):
    (tmp_path / "config.toml").write_text('notify = ["echo", "from-file"]')
    (tmp_path / "work.config.toml").write_text('notify = ["echo", "from-profile"]')
    if source:
        (day := tmp_path / "sessions/2026/01/02").mkdir(parents=True)
        (day / "rollout-time-T.jsonl").write_text(json.dumps({"payload": {"source": source}}))
    ours = written("codex", tmp_path, ["echo", "reported"]).argv[1:]
    notify = [*tomllib.loads(ours[1])["notify"], '{"thread-id": "T"}']
    codex = [sys.executable, "-", *flags, *ours]
    output = subprocess.check_output(
        codex, input=f"import subprocess; subprocess.run({notify})", env={"CODEX_HOME": tmp_path}, text=True
    )
    assert sorted(line.split()[0] for line in output.splitlines()) == printed
