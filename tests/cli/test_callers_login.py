"""A new terminal belongs to whoever asked for it, and not to whoever first started the daemon."""

import os
import resource
import signal

import psutil

from orca_client import Client
from tests.support.cli import failure, result, text
from tests.support.programs import linux_only
from tests.support.rpc import Rpc
from tests.support.transports import post

FIRST = {
    "SSH_AUTH_SOCK": "/dead",
    "DISPLAY": ":9",
    "TERM_PROGRAM": "WezTerm",
    "KITTY_WINDOW_ID": "3",
    "FROM_IMAGE": "kept",
}


def variables(home, *flags, **options):
    handle = result(home, "terminal", "create", *flags, **options)["terminal"]["handle"]
    named = [flag for flag in flags if flag.startswith("--environment=")]
    printed = text(home, "terminal", "run", *named, handle, "env; echo umask=$(umask)")
    return dict(line.split("=", 1) for line in printed.splitlines() if "=" in line)


def test_login_variables_come_from_the_caller_and_are_not_stored(caller):
    result(caller, "status", env=FIRST)
    later = {"SSH_AUTH_SOCK": "/live-agent", "ZELLIJ": "0", "MINE": "private", "ODD": "\udcff"}
    seen = variables(caller, env=later, umask=0o027)
    assert (seen["SSH_AUTH_SOCK"], seen["FROM_IMAGE"], seen["umask"]) == ("/live-agent", "kept", "0027")
    assert not seen.keys() & {"DISPLAY", "TERM_PROGRAM", "KITTY_WINDOW_ID", "ZELLIJ", "MINE"}

    seen = variables(caller, "--inherit-env", "--env", "MINE=named", env=later | {"VIRTUAL_ENV": "/v"})
    assert (seen["VIRTUAL_ENV"], seen["MINE"], seen.get("ZELLIJ")) == ("/v", "named", None)

    result(caller, "settings", "set", "terminal.loginVariables", '["MI*"]')
    seen = variables(caller, env=later)
    assert (seen["MINE"], seen["SSH_AUTH_SOCK"]) == ("private", "/dead")

    result(caller, "stop")
    stored = b"".join(path.read_bytes() for path in caller.home.glob("terminals/*.json"))
    assert stored and b"live-agent" not in stored


def test_a_retry_from_another_login_finds_the_first_terminal(caller):
    create = ("terminal", "create", "--client-mutation-id", "once")
    first, again = (result(caller, *create, env={"DISPLAY": name})["terminal"] for name in (":1", ":2"))
    assert first["handle"] == again["handle"]


@linux_only
def test_the_first_callers_process_leaves_no_trace(caller):
    def confined():
        os.umask(0o077)
        os.nice(5)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        signal.signal(signal.SIGQUIT, signal.SIG_IGN)
        for kind, soft in ((resource.RLIMIT_CPU, 600), (resource.RLIMIT_NOFILE, 100)):
            resource.setrlimit(kind, (soft, resource.getrlimit(kind)[1]))

    result(caller, "status", preexec_fn=confined)
    with Client(home=caller.home) as client:
        handle = client.call("terminal.create")["terminal"]["handle"]
        seen = client.terminal_run(handle, "umask; ulimit -St; ulimit -Sn; trap -p QUIT").output
        assert seen.split() == ["0022", "unlimited", "1024"]
        created = client.terminal_create()
    shell = psutil.Process(created.terminal.pid)
    assert set(shell.cpu_affinity()) >= os.sched_getaffinity(0)
    assert bool(created.warnings) == (shell.nice() > max(os.nice(0), 0))


async def test_a_local_browser_gets_the_login_that_opened_it(daemon, rpc):
    link = result(daemon, "ui", env={"SSH_AUTH_SOCK": "/desk", "MINE": "private"})["url"]
    token = post(daemon, {"code": link.partition("#code=")[2]}, "/pair").json["token"]
    browser = await Rpc.connect(daemon.url, token)
    env = (await browser.call("terminal.create", dryRun=True))["plan"]["env"]
    await browser.close()
    assert (env["SSH_AUTH_SOCK"], env.get("MINE")) == ("/desk", None)
    assert "SSH_AUTH_SOCK" not in (await rpc.call("terminal.create", dryRun=True))["plan"]["env"]


def test_another_machine_gets_nothing_unasked(caller, far):
    mine = {"SSH_AUTH_SOCK": "/mine", "MINE": "private"}
    assert not variables(caller, "--environment=far", env=mine).keys() & mine.keys()
    seen = variables(caller, "--environment=far", "--inherit-env", env=mine)
    assert (seen["MINE"], seen.get("SSH_AUTH_SOCK"), seen["HOME"]) == ("private", None, far.env["HOME"])


def test_an_ssh_project_refuses_the_whole_environment(daemon):
    daemon.call("project.add", name="box", path="/srv", runtime={"kind": "ssh", "host": "localhost"})
    refusal = failure(daemon, "terminal", "create", "--project", "box", "--inherit-env", "--dry-run")
    assert "another system" in refusal["message"]
