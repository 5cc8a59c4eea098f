import re
import shlex
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from orca_cli import nearest
from orca_cli.usage import UsageError
from orca_cli.verbs import VERBS, load
from orca_daemon.protocol.catalog import METHODS
from tests.support.cli import failure, result, text

MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"


@pytest.mark.parametrize(
    ("verb", "line", "params"),
    [
        ("terminal send", "t --text -n --enter", {"terminal": "t", "text": "-n", "enter": True}),
        ("terminal send", "--text=--json t", {"terminal": "t", "text": "--json"}),
        ("terminal send", "t --text ''", {"terminal": "t", "text": ""}),
        ("terminal send", "t --text a=b", {"terminal": "t", "text": "a=b"}),
        ("terminal send", "t -- --enter", {"terminal": "t", "text": "--enter"}),
        (
            "terminal send",
            "t --keys Up,Up M-, --keys ,",
            {"terminal": "t", "keys": [["Up", "Up"], ["M-,"], [","]]},
        ),
        ("terminal run", "--terminal t --json make", {"terminal": "t", "json": True, "command": "make"}),
        ("terminal create", "-- a --json -- ''", {"argv": ["a", "--json", "--", ""]}),
        ("terminal create", "--env A=b=c --env B=", {"env": [("A", "b=c"), ("B", "")]}),
        ("terminal wait", "a b exit", {"terminal": ["a", "b"], "for": "exit"}),
        ("terminal wait", "exit exit", {"terminal": ["exit"], "for": "exit"}),
        ("terminal wait", "exit --terminal a", {"terminal": ["a"], "for": "exit"}),
        ("terminal wait", "a idle --for exit", {"terminal": ["a", "idle"], "for": "exit"}),
        ("terminal wait", "a b --pattern x", {"terminal": ["a", "b"], "pattern": "x"}),
        ("terminal signal", "t 9", {"terminal": "t", "signal": 9}),
    ],
)
def test_flags_become_parameters(verb, line, params):
    assert load(verb).parse(shlex.split(line)) == params


@pytest.mark.parametrize(
    ("verb", "line", "cause"),
    [
        ("terminal send", "t --text --enter", "--text needs a value"),
        ("terminal send", "t --enter=yes", "takes no value"),
        ("terminal read", "t --limt 3", "Did you mean --limit"),
        ("terminal read", "t --limit many", "--limit takes a whole number"),
        ("terminal show", "--terminal a --terminal b", "twice"),
        ("terminal show", "", "--terminal is required"),
        ("terminal wait", "t --for setled", "Did you mean settled"),
        ("terminal wait", "t --timeout 5", "Did you mean --timeout-ms"),
        ("terminal wait", "t --timeoutMs=5", "Did you mean --timeout-ms"),
        ("terminal list", "-json", "Did you mean --json"),
        ("terminal list", "--colour", r"no flag --colour\.$"),
        ("terminal run", "t make test", "Quote"),
        ("terminal create", "vim", "after `--`"),
        ("terminal create", "--env NAME", "NAME=VALUE"),
        ("terminal wait", "t --for ever", "tui-idle"),
        ("serve", "--port 65536", "--port takes"),
    ],
)
def test_bad_usage_names_its_cause(verb, line, cause):
    with pytest.raises(UsageError, match=cause):
        load(verb).parse(shlex.split(line))


@pytest.mark.parametrize(
    ("family", "words", "meant"),
    [
        ("", "sl", "ls"),
        ("", "staus", "status"),
        ("", "close demo", "terminal close"),
        ("", "termnal lsit", "terminal list"),
        ("", "env", "environment"),
        ("", "Events", "events"),
        ("terminal", "rnu", "terminal run"),
        ("terminal", "kill", "terminal close"),
        ("terminal", "ls", "terminal list"),
        ("project", "delete", None),
        ("terminal", "xyzzy", None),
    ],
)
def test_a_mistyped_verb_gets_the_nearest(family, words, meant):
    assert nearest.verb(family, words.split()) == meant


@pytest.mark.parametrize("name", VERBS)
def test_each_verb_has_working_examples_a_flag_for_each_parameter_and_a_manual(name):
    verb = load(name)
    for example in verb.examples:
        assert example.startswith(f"orca {name}")
        verb.parse(shlex.split(re.split(" (?:[<|]|>>?) ", example)[0])[1 + len(name.split()) :])
    if method := METHODS.get(name.replace(" rm", " remove").replace(" ", ".")):
        parameters = {field.encode_name for field in msgspec.structs.fields(method.params)}
        assert parameters - {"subscription", "caller"} <= {flag.key for flag in verb.flags}
    manual = MANUAL.read_text()
    assert f"`{name}" in manual
    assert [flag.name for flag in verb.flags if flag.name not in manual and not flag.trailing] == []


@pytest.mark.parametrize(
    "line", ["", "terminal", "nonsense", "terminal nonsense", "terminal show", "status -x"]
)
def test_bad_usage_exits_2_in_either_form_and_starts_nothing(caller, line):
    done = caller.cli(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "--help" in done.stderr
    assert failure(caller, *line.split(), status=2)["code"] == "invalid_argument"
    assert caller.cli(*line.split(), "--json").stdout.startswith('{"ok":false')
    assert not caller.home.exists()


@pytest.mark.parametrize(
    "line", ["--help", "help", "terminal -h", "help terminal send", "terminal send --help"]
)
def test_help_has_examples(caller, line):
    assert re.search(r"^Usage: orca .*Examples:\n  orca ", text(caller, *line.split()), re.DOTALL)


def test_the_version_needs_no_daemon(caller):
    assert text(caller, "--version") == f"orca-daemon {result(caller, '--version')['version']}\n"


@pytest.mark.parametrize(
    "line",
    [
        "ls",
        "terminal list",
        "terminal create --title t",
        "terminal send t x",
        "terminal report done --terminal t",
        "status",
    ],
)
def test_a_one_shot_verb_imports_nothing_heavy(daemon, line):
    daemon.call("terminal.create", title="t")
    script = (
        "import sys; old = set(sys.modules); import orca_cli; orca_cli.main(); print(*set(sys.modules) - old)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *line.split(), "--json"],
        env=daemon.env,
        capture_output=True,
        text=True,
    )
    answer, modules = done.stdout.splitlines()
    assert answer.startswith('{"ok":true')
    heavy = "aiohttp argparse asyncio dataclasses http.client msgspec pathlib psutil ssl subprocess typing"
    assert set(modules.split()) & set(heavy.split()) == set()
