"""`--read-only`, `--project`, `--environment`, and the terminal that the server runs in."""

import json
import os
import shlex
import socket
import sys

import pytest

from orca_mcp.own_terminal import OwnTerminal
from tests.mcp.session import serving
from tests.support.cli import create, wait
from tests.support.daemon import ORCA
from tests.support.far_host import cable, caller, far  # noqa: F401

WRITES = {"run": {"command": "touch ~/typed"}, "send": {"text": "x"}, "prompt": {"text": "x"}, "close": {}}
READS = {"read": {}, "wait": {"for": "prompt"}, "search": {"pattern": "needle"}}


def handles(daemon):
    return [terminal["handle"] for terminal in daemon.call("terminal.list")["terminals"]]


async def test_read_only_neither_offers_nor_takes_a_change(daemon):
    handle = create(daemon, command="echo hello; cat")
    async with serving(daemon, "--read-only") as orca:
        assert all(tool.annotations.read_only_hint for tool in (await orca.client.list_tools()).tools)
        assert await orca.refused("create") == "forbidden"
        for verb, arguments in WRITES.items():
            assert await orca.refused(verb, terminal=handle, **arguments) == "forbidden"
        await orca.until(handle, "text", pattern="^hello")
        assert (await orca.call("read", terminal=handle))["lines"][-1] == "hello"
    assert handles(daemon) == [handle]


async def test_a_project_hides_every_other_terminal(daemon):
    for name in ("api", "api-secrets"):
        (daemon.user_home / name / "src").mkdir(parents=True)
        daemon.call("project.add", name=name, path=str(daemon.user_home / name))
    loose = create(daemon, title="loose", command="echo needle", clientMutationId="1")
    other = create(daemon, title="build", project="api-secrets", command="echo needle")
    twins = [create(daemon, title="twin"), create(daemon, title="twin")]
    outside = [loose, other, *twins]

    async with serving(daemon, "--project", "api") as orca:
        for name in (loose, other, other[:-2], "loose", "build", "twin", "term_"):
            for verb, arguments in (WRITES | READS).items():
                assert await orca.refused(verb, terminal=name, **arguments) == "terminal_not_found"
                assert not any(handle in orca.text for handle in outside if handle != name)

        made = (await orca.call("create", title="build", cwd="src", clientMutationId="1"))["terminal"]
        assert (made["project"], made["cwd"]) == ("api", str(daemon.user_home / "api/src"))
        impostor = await orca.create(title=other)  # the daemon would take this title for the handle
        for name, meant in (
            ("build", made["handle"]),
            (made["handle"][:-2], made["handle"]),
            (other, impostor),
        ):
            ran = await orca.call("run", terminal=name, command="echo $ORCA_TERMINAL")
            assert ran["output"] == f"{meant}\n"
        assert [one["handle"] for one in (await orca.call("list"))["terminals"]] == [made["handle"], impostor]

        for terminal in (loose, other):
            wait(daemon, terminal, "text", pattern="^needle")
        found = await orca.call("search", pattern="^needle|^term_")
        assert {one["terminal"] for one in found["searched"] + found["matches"]} == {made["handle"], impostor}
        assert (await orca.call("search", pattern="^term_", terminal="build"))["matches"]

        assert await orca.refused("search", pattern="needle", project="api-secrets") == "forbidden"
        assert await orca.refused("list", project="api-secrets") == "forbidden"
        assert await orca.refused("create", project="api-secrets") == "forbidden"
        for cwd in ("/", "~", "..", "src/../../api-secrets", str(daemon.user_home / "api-secrets")):
            assert await orca.refused("create", cwd=cwd) == "forbidden"
        for blank in (None, ""):
            plan = (await orca.call("create", project=blank, dryRun=True))["plan"]
            assert plan["cwd"] == str(daemon.user_home / "api")
        assert await orca.refused("list", environment="far") == "invalid_argument"

        second = await orca.create(title="build")
        assert await orca.refused("close", terminal="build") == "invalid_argument"
        assert second in orca.text and other not in orca.text

    assert handles(daemon) == [*outside, made["handle"], impostor, second]
    assert not (daemon.user_home / "typed").exists()


async def test_an_environment_is_the_only_daemon_that_is_reached(caller, far, cable):  # noqa: F811
    async with serving(caller, "--environment", "far") as orca:
        made = (await orca.call("create"))["terminal"]
        assert handles(far) == [made["handle"]] and made["cwd"] == str(far.user_home)
        far.stop()
        assert await orca.refused("list") == "runtime_unavailable"
        assert caller.cli("environment", "rm", "far").returncode == 0
        await orca.refused("list")
        assert "'far'" in orca.text
    assert not (caller.home / "runtime.json").exists()


CLIENT = """
import asyncio, json, os, sys
from mcp import Client, StdioServerParameters

async def main(orca, home, report, writes):
    outcomes = {}
    async with Client(StdioServerParameters(command=orca, args=["mcp"], env={"ORCA_HOME": home})) as client:
        for verb, arguments in json.loads(writes).items():
            reply = await client.call_tool(f"terminal_{verb}", {"terminal": "me", **arguments})
            outcomes[verb] = reply.structured_content["error"]["data"]
        outcomes["list"] = (await client.call_tool("terminal_list")).content[0].text
        outcomes["read"] = (await client.call_tool("terminal_read", {"terminal": "me"})).is_error
        outcomes["other"] = (await client.call_tool("terminal_close", {"terminal": "other"})).is_error
    with open(report, "w") as file:
        json.dump(outcomes, file)
    print("reported")

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.parametrize(
    "start",
    ["exec env -i", "setsid --fork"],
    ids=["no process has the variable", "it has left the shell's family"],
)
def test_it_will_not_type_into_or_close_its_own_terminal(daemon, tmp_path, start):
    """The official client, like Codex, withholds ORCA_TERMINAL from its server."""
    (script := tmp_path / "client.py").write_text(CLIENT)
    report = tmp_path / "report.json"
    argv = [sys.executable, script, ORCA, daemon.home, report, json.dumps(WRITES)]
    create(daemon, title="other")
    me = create(daemon, title="me", command=f"{start} {shlex.join(map(str, argv))}; cat")
    wait(daemon, me, "text", pattern="^reported", since=0)
    outcomes = json.loads(report.read_text())
    assert f"You run in {me}." in outcomes.pop("list")
    assert outcomes == {verb: {"reason": "own_terminal"} for verb in WRITES} | {"read": False, "other": False}
    assert handles(daemon) == [me]


def test_a_process_id_counts_only_for_a_running_terminal_on_this_machine():
    own, here = OwnTerminal(), socket.gethostname()
    terminal = {"handle": "term_1", "status": "running", "pid": os.getppid(), "program": None}
    assert own.may_be(terminal, here, None)
    assert not own.may_be(terminal, f"not-{here}", None)
    assert not own.may_be(terminal | {"status": "lost"}, here, None)
