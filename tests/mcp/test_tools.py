"""Every tool, through the official client, against a real daemon."""

import asyncio
import json
import os
import shlex
import signal
import sys

import pytest

from tests.mcp.session import serving
from tests.support import stand_in_agent
from tests.support.programs import need

READERS = {"terminal_list", "terminal_read", "terminal_wait", "terminal_search"}
WRITERS = {"terminal_create", "terminal_run", "terminal_send", "terminal_prompt", "terminal_close"}


async def test_the_tools_are_annotated_and_listing_them_starts_no_daemon(new_daemon):
    daemon = new_daemon()
    async with serving(daemon, mode="legacy") as orca:
        tools = (await orca.client.list_tools()).tools
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READERS
        assert {tool.name for tool in tools if tool.annotations.destructive_hint} == WRITERS
        assert not daemon.home.exists()

        assert await orca.call("list") == {"terminals": []}
        await orca.create(title="kept")
        assert daemon.cli("stop").returncode == 0
        assert (await orca.call("run", terminal="kept", command="echo back"))["output"] == "back\n"
    assert "kept" in daemon.cli("terminal", "list").stdout


async def test_commands_a_server_a_repl_and_an_editor(daemon):
    async with serving(daemon) as orca:
        created = await orca.call("create", title="work")
        handle = created["terminal"]["handle"]
        assert created["terminal"]["cwd"] == str(daemon.user_home) and handle in orca.text
        assert created["terminal"].keys() == daemon.call("terminal.show", terminal=handle)["terminal"].keys()
        planned = await orca.call(
            "create", dryRun=True, cwd="/tmp", env={f"V{n}": "x" * 50 for n in range(999)}
        )
        assert planned["plan"]["cwd"] == "/tmp" and planned["truncated"]

        ran = await orca.call("run", terminal="work", command="printf '\\033[31mcafé\\033[m\\n'; (exit 3)")
        assert (ran["exitCode"], ran["output"], ran["truncated"]) == (3, "café\n", False)
        assert orca.text.startswith("Exit code 3") and orca.text.endswith("\ncafé")

        server = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]
        await orca.create(title="web", argv=server)
        found = await orca.until("web", "text", pattern=r"port \d+", since=0, whileRunning=True)
        assert found["line"] in orca.text
        assert found["line"] in (await orca.call("read", terminal="web"))["lines"]
        assert await orca.refused("run", terminal="web", command="true") == "terminal_busy"
        assert "terminal_wait" in orca.text and "interrupt" in orca.text
        await orca.call("send", terminal="web", interrupt=True)
        await orca.until("web", "prompt")

        await orca.create(title="crash", command="echo no such port; (exit 7)")
        gone = await orca.call("wait", terminal="crash", pattern="Listening", since=0, whileRunning=True)
        assert (gone["satisfied"], gone["exitCode"]) == (False, 7)
        assert "no such port" in (await orca.follow(gone, "read"))["lines"]

        await orca.create(title="repl", argv=[sys.executable, "-q"], env={"PYTHON_BASIC_REPL": 1})
        await orca.until("repl", "text", pattern="^>>>")
        *_, sent = await asyncio.gather(  # a model may make several calls at once
            *(orca.call("send", terminal="repl", text=digit) for digit in "123456789"),
            orca.call("send", terminal="repl", text="+1", enter=True),
        )
        assert (await orca.until("repl", "text", pattern=r"^\d+$", since=sent["offset"]))[
            "line"
        ] == "123456790"

        await orca.create(title="vim", argv=[need("vim"), "-u", "NONE", "-N", "notes"], exitWithCommand=True)
        await orca.until("vim", "text", pattern="notes.*New")
        await orca.call("send", terminal="vim", text="ihello", keys=["Escape"])
        await orca.until("vim", "text", pattern="^hello")
        assert (await orca.call("read", terminal="vim", screen=True))["lines"][:2] == ["hello", "~"]
        await orca.call("send", terminal="vim", text=":wq", enter=True)
        assert (await orca.until("vim", "exit"))["exitCode"] == 0
        assert (daemon.user_home / "notes").read_text() == "hello\n"
        assert await orca.refused("send", terminal="vim", text="x") == "terminal_exited"

        assert (await orca.call("close", terminal="work"))["terminal"]["handle"] == handle
        listed = (await orca.call("list"))["terminals"]
        assert [terminal["title"] for terminal in listed] == ["web", "crash", "repl", "vim"]
        assert len(orca.text.splitlines()) == 4
        assert await orca.refused("read", terminal="work") == "terminal_not_found"
        assert "'web'" in orca.text and "terminal_create" in orca.text


async def test_handing_work_to_an_agent(new_daemon, tmp_path):
    daemon = new_daemon()
    program = stand_in_agent.install(tmp_path, daemon)
    async with serving(daemon.start()) as orca:
        agent = await orca.create(argv=[program], hooks=True)
        turn = await orca.call("prompt", terminal=agent, text="Read it.", wait=True)
        assert (turn["completed"], turn["answer"]) == (True, "Done: Read it.")
        assert orca.text.endswith("Answer:\nDone: Read it.")

        turn = await orca.call("prompt", terminal=agent, text="Clean up.", wait=True)
        assert turn["reason"] == "blocked" and "Run rm -r build?" in orca.text
        assert "Run rm -r build?" in (await orca.follow(turn, "read"))["lines"]
        assert await orca.refused("prompt", terminal=agent, text="Go on.") == "terminal_busy"
        assert "terminal_send" in orca.text
        sent = await orca.call("send", terminal=agent, keys=["Enter"])
        assert (await orca.until(agent, "settled", since=sent["offset"]))["answer"] == "Done: Clean up."

        turn = await orca.call("prompt", terminal=agent, text="Hold on.", wait=True, timeoutMs=2000)
        assert (turn["reason"], turn["submitted"]) == ("timeout", True)
        early = await orca.call("prompt", terminal=agent, text="Too early.", timeoutMs=100)
        assert not early["submitted"] and "nothing was typed" in orca.text
        os.kill(daemon.call("terminal.show", terminal=agent)["terminal"]["foregroundPid"], signal.SIGUSR1)
        assert (await orca.follow(turn, "wait"))["answer"] == "Done: Hold on."

        assert await orca.refused("prompt", terminal=await orca.create(), text="Hello") == "terminal_busy"
        assert "terminal_run" in orca.text


async def test_a_flood_is_cut_and_the_rest_can_be_had(daemon):
    async with serving(daemon) as orca:
        handle = await orca.create()
        ran = await orca.call("run", terminal=handle, command="seq -f 'line %g \"of\" many' 4000")
        expected = [f'line {number} "of" many' for number in range(1, 4001)]
        lines = ran["output"].splitlines()
        assert ran["truncated"] and (lines[0], lines[-1]) == (expected[0], expected[-1])
        [gap] = set(lines) - set(expected)
        assert "left out" in gap and gap in orca.text and len(orca.text) > 12_000

        page, paged = ran, []
        while page is ran or page["limited"]:
            page = await orca.follow(page, "read")
            paged += page["lines"]
        assert paged == expected

        found = await orca.call("search", pattern="^line 2000 ", context=1)
        assert not found["truncated"] and "advice" not in found
        assert orca.text.splitlines()[1:] == [
            expected[1998],
            f"[cursor {found['matches'][0]['cursor']}] {expected[1999]}",
            expected[2000],
        ]
        found = await orca.call("search", pattern="^line", terminal=handle, limit=5000)
        assert found["truncated"] and "4,000 found" in orca.text
        assert (found["matches"][0]["line"], found["matches"][-1]["line"]) == (expected[0], expected[-1])

        read = await orca.call("read", terminal=handle)
        assert read["truncated"] and {expected[0], expected[-1]} <= set(read["lines"])

        await orca.call("run", terminal=handle, command="printf '%030000d%s%030000d\\n' 0 nee''dle 0")
        [match] = (await orca.call("search", pattern="needle"))["matches"]
        assert match["line"][slice(*match["spans"][0])] == "needle" and "0needle0" in orca.text

        for command in ("seq 1000000", "head -c 300000 /dev/zero | tr '\\0' '\"'; echo 1000000"):
            ran = await orca.call("run", terminal=handle, command=command)
            assert ran["truncated"] and ran["output"].endswith("1000000\n")
            assert (await orca.call("read", terminal=handle))["truncated"]
        assert (await orca.call("read", terminal=handle, cursor=0))["truncated"]

        await orca.call("send", terminal=handle, text="yes flood", enter=True)
        await orca.until(handle, "text", pattern="^flood$")
        assert "flood" in (await orca.call("read", terminal=handle))["lines"]


async def test_a_long_list_keeps_those_that_matter_and_names_the_rest(daemon):
    async with serving(daemon, "--max-chars", "4000", bound=4000) as orca:
        await orca.until(await orca.create(title="crashed", command="false", exitWithCommand=True), "exit")
        await orca.create(title="live")
        for number in range(12):  # a bell calls for nobody once its program has ended
            handle = await orca.create(title=f"ended\n{number}", command=r"printf '\a'", exitWithCommand=True)
            await orca.until(handle, "exit")
        listed = await orca.call("list")
        titles = [terminal["title"] for terminal in listed["terminals"]]
        assert listed["truncated"] and (*titles[:2], titles[-1]) == ("crashed", "live", "ended\n11")
        assert all(json.dumps(f"ended\n{number}") in orca.text for number in range(12))


@pytest.fixture
def gate(daemon):
    """A shell command that counts its runs in `gate.runs`, and then blocks until `gate.open()`."""

    class Gate:
        fifo, runs = daemon.user_home / "fifo", daemon.user_home / "runs"
        command = f"echo run >> {shlex.quote(str(runs))}; echo begun; read -r _ < {shlex.quote(str(fifo))}"

        async def open(self):
            await asyncio.to_thread(self.fifo.write_text, "\n")

    os.mkfifo(Gate.fifo)
    return Gate()


async def test_a_long_call_reports_progress_and_returns_with_a_way_to_go_on(daemon, gate):
    async with serving(daemon, "--max-wait-ms", "4500") as orca:
        handle, progress = await orca.create(), []

        async def note(seconds, total, message):
            progress.append(seconds)

        await orca.until(handle, "prompt")
        command = f"{gate.command}; echo needle; seq 500; (exit 4)"
        ran, waited = await asyncio.gather(
            orca.call("run", note, terminal=handle, command=command, timeoutMs=3_600_000),
            orca.call("wait", terminal=handle, for_="text", pattern="^needle"),
        )
        assert (ran["reason"], ran["output"], waited["reason"]) == ("timeout", "begun\n", "timeout")
        assert progress and progress == sorted(set(progress))

        await gate.open()
        assert (await orca.follow(ran, "wait"))["exitCode"] == 4
        assert (await orca.follow(ran, "read"))["lines"] == ["begun", "needle", *map(str, range(1, 501))]
        assert (await orca.follow(waited, "wait"))["line"] == "needle"  # it has long left the screen
        assert gate.runs.read_text() == "run\n"


async def test_a_cancelled_call_ends_in_the_daemon_too(new_daemon, tmp_path):
    daemon = new_daemon()
    program = stand_in_agent.install(tmp_path, daemon)
    async with serving(daemon.start()) as orca:
        agent = await orca.create(argv=[program], hooks=True)
        held = await orca.call("prompt", terminal=agent, text="Hold on.")
        waiting = asyncio.Event()

        async def note(*progress):
            waiting.set()

        second = asyncio.create_task(orca.call("prompt", note, terminal=agent, text="Cancelled."))
        await waiting.wait()
        second.cancel()
        await asyncio.wait([second])
        await orca.call("list")  # the server has had the cancellation by the time it answers this
        os.kill(daemon.call("terminal.show", terminal=agent)["terminal"]["foregroundPid"], signal.SIGUSR1)
        assert (await orca.follow(held, "wait"))["answer"] == "Done: Hold on."
        assert (await orca.call("prompt", terminal=agent, text="Third.", wait=True))["completed"]
        await orca.call("read", terminal=agent)
        assert "Done: Third." in orca.text and "Cancelled" not in orca.text


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
async def test_calls_outlast_a_restart_and_nothing_runs_twice(daemon, gate, how):
    async with serving(daemon) as orca:
        handle = await orca.create()
        async with asyncio.TaskGroup() as calls:
            waited = calls.create_task(orca.call("wait", terminal=handle, pattern="^ended"))
            ran = calls.create_task(orca.call("run", terminal=handle, command=f"{gate.command}; echo ended"))
            await orca.until(handle, "text", pattern="^begun")
            await asyncio.to_thread(daemon.restart, how)
            await gate.open()
        assert (ran.result()["exitCode"], ran.result()["output"]) == (0, "begun\nended\n")
        assert waited.result()["line"] == "ended" and gate.runs.read_text() == "run\n"
        assert (await orca.call("run", terminal=handle, command="echo again"))["output"] == "again\n"
