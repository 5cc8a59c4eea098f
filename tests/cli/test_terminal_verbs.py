import base64
import hashlib
import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.cli import create, failure, result, text, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE


def test_the_main_job_from_a_cold_start(caller):
    text(caller, "terminal", "create", "--title", "demo")
    text(caller, "terminal", "send", "--terminal", "demo", "--text", "echo $((6*7))", "--enter")
    assert text(caller, "terminal", "wait", "demo", "--pattern", "^42$") == "42\n"
    assert "42" in text(caller, "terminal", "read", "--terminal", "demo").splitlines()

    refused = caller.cli("terminal", "create", "--shell", "cmd")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "Windows" in refused.stderr and "[shell_refused: platform]" in refused.stderr
    assert failure(caller, "terminal", "create", "--shell", "cmd")["data"]["reason"] == "platform"
    assert len(result(caller, "terminal", "list")["terminals"]) == 1


def test_a_terminal_starts_in_the_callers_folder(daemon, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "project" / "sub").mkdir(parents=True)
    text(daemon, "project", "add", "p", "project", cwd=tmp_path)

    def folder(*flags, **options):
        return result(daemon, "terminal", "create", "--dry-run", *flags, cwd=tmp_path, **options)["plan"][
            "cwd"
        ]

    assert folder() == str(tmp_path)
    assert folder("--cwd", "sub") == str(tmp_path / "sub")
    assert folder("--project", "p", "--cwd", "sub") == str(tmp_path / "project" / "sub")
    assert folder(env={"ORCA_URL": daemon.url, "ORCA_TOKEN": daemon.token}) == str(tmp_path)
    assert "nowhere" in failure(daemon, "terminal", "create", "--cwd", "nowhere")["message"]
    assert daemon.call("terminal.list")["terminals"] == []


def test_a_terminal_is_made_described_changed_and_closed(daemon):
    arguments = [
        "--env",
        "WORD=a b",
        "--cols",
        90,
        "--",
        "sh",
        "-c",
        'echo "$WORD|$1"; exec cat',
        "sh",
        "--json",
    ]
    handle = text(daemon, "terminal", "create", *arguments).strip()
    wait(daemon, handle, "text", pattern=r"^a b\|--json$")
    assert text(daemon, "terminal", "rename", handle[:-1], "日本") == ""
    text(daemon, "terminal", "resize", "日本", 70, 20)
    assert re.search(r"^cols: +70$", text(daemon, "terminal", "show", "日本"), re.MULTILINE)
    heading, row = text(daemon, "terminal", "list").splitlines()
    assert row.replace("日本", "wide").index("running") == heading.index("STATUS")
    assert len(result(daemon, "terminal", "read", handle, "--screen")["lines"]) == 20
    assert "a b|--json" in text(daemon, "terminal", "snapshot", handle)
    text(daemon, "terminal", "signal", handle, "TERM")
    text(daemon, "terminal", "wait", handle, "prompt")
    text(daemon, "terminal", "close", handle)
    assert failure(daemon, "terminal", "show", handle)["code"] == "terminal_not_found"


def test_run_prints_the_output_and_passes_on_the_status(daemon):
    handle = create(daemon)

    def run(*arguments, **options):
        done = daemon.cli("terminal", "run", handle, *arguments, **options)
        return done.returncode, done.stdout

    assert run("echo one; printf two; (exit 7)") == (7, "one\ntwo\n")
    assert run("true") == (0, "")
    assert run("--stdin", input="\ufeffx=3\r\necho $x\r\n") == (0, "3\n")
    status, printed = run("false", "--json")
    assert (status, json.loads(printed)["result"]["exitCode"]) == (1, 1)
    assert run("echo partial; sleep 600", "--timeout-ms", 2000) == (124, "partial\n")
    assert failure(daemon, "terminal", "run", handle, "true", status=125)["code"] == "terminal_busy"
    assert daemon.cli("terminal", "run", "missing", "true").returncode == 125
    assert daemon.cli("terminal", "run", create(daemon), "exit 9").returncode == 9


def test_an_unsatisfied_wait_exits_1_but_is_no_error(daemon):
    handle = create(daemon)
    done = daemon.cli("terminal", "wait", handle, "--for", "exit", "--timeout-ms", 1, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout) == {
        "ok": True,
        "result": {"satisfied": False, "reason": "timeout", "program": None, "terminal": handle},
    }
    ended = create(daemon, command="exit 7", exitWithCommand=True)
    assert text(daemon, "terminal", "wait", ended, "exit") == "7\n"


def test_send_takes_more_from_standard_input_than_fits_a_message(daemon):
    data = ('é\x01\r\n"' * 900_000).encode()
    command = f"stty raw -echo; echo READY; head -c {len(data) + 1} | sha256sum"
    handle = create(daemon, command=command)
    wait(daemon, handle, "text", pattern="^READY")
    done = daemon.cli(
        "terminal", "send", handle, "--stdin", "--keys", "Tab", "--json", input=data, text=False
    )
    assert json.loads(done.stdout)["result"]["bytesWritten"] == len(data) + 1
    wait(daemon, handle, "text", pattern=hashlib.sha256(data + b"\t").hexdigest())


def test_send_refuses_bad_standard_input_before_typing_any(daemon):
    handle = create(daemon, command="echo READY; sed s/^/got:/")
    wait(daemon, handle, "text", pattern="^READY")
    with open("/dev/zero") as endless:
        assert "inputBytes" in failure(daemon, "terminal", "send", handle, stdin=endless)["message"]
    assert b"not UTF-8" in daemon.cli("terminal", "send", handle, input=b"ok\xff", text=False).stderr
    assert (
        failure(daemon, "terminal", "send", handle, "--text", os.fsdecode(b"\xff"))["code"]
        == "invalid_argument"
    )
    text(daemon, "terminal", "send", handle, input="first\n")
    wait(daemon, handle, "text", pattern="^got:first$")


def test_tail_copies_every_byte_and_ends_with_the_terminal(daemon):
    handle = create(daemon, command="seq 100000", exitWithCommand=True)
    printed = daemon.cli("terminal", "tail", handle, "--lossless", text=False).stdout
    assert b"".join(b"%d\r\n" % n for n in range(1, 100001)) in printed
    events = [
        json.loads(line)["result"] for line in text(daemon, "terminal", "tail", handle, "--json").splitlines()
    ]
    assert b"".join(base64.b64decode(event.get("data", "")) for event in events) == printed
    assert events[-1] == {"type": "exited", "exitCode": 0, "signal": None}
    assert daemon.cli("terminal", "tail", handle, "--offset", 100, text=False).stdout == printed[100:]
    recent = text(daemon, "terminal", "tail", handle, "--scrollback", 0)
    assert "100000" in recent and "99900" not in recent


@pytest.mark.parametrize("line", ["terminal list", "terminal list --json", "terminal tail t", "--help"])
def test_a_closed_pipe_is_quiet(daemon, line):
    create(daemon, title="t")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run(
            [ORCA, *line.split()], env=daemon.env, stdout=pipe, stderr=subprocess.PIPE, timeout=DEADLINE
        )
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("terminal list --json >/dev/full", 1, "No space left"),
        ("terminal run t 'echo hello' >/dev/full", 125, "No space left"),
        ("terminal show nobody --json >/dev/full", 1, "terminal_not_found"),
        ("terminal show nobody 2>&-", 1, ""),
    ],
)
def test_output_that_cannot_be_written_gives_one_plain_error(daemon, line, status, message):
    create(daemon, title="t")
    done = subprocess.run(f"{ORCA} {line}", shell=True, env=daemon.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", bool(message))
    assert message in done.stderr


def test_a_wait_says_when_its_start_has_left_the_ring(daemon):
    daemon.call("settings.set", key="limits.ringBytes", value=2**20)
    terminal = create(daemon, command="seq 400000", exitWithCommand=True)
    wait(daemon, terminal, "exit")
    done = daemon.cli("terminal", "wait", terminal, "--pattern", "^7$", "--since", "0")
    assert done.returncode == 1 and "not searched" in done.stderr
