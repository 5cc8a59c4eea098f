"""A long conversation with each real agent, since starting one takes longer than most checks."""

import asyncio
import re
import signal
import sys

import pytest

from tests.agents.catalogue import AGENTS
from tests.agents.conversation import Conversation
from tests.agents.sandbox import Sandbox

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace"),
    pytest.mark.timeout(900),
]

MAIN_SCREEN = ("--settings", '{"tui":"default"}')
QUOTED_DIALOGS = """\
Do you want to proceed?
❯ 1. Yes
  2. No

Would you like to run the following command?
› 1. Yes, proceed (y)
Press enter to confirm or esc to cancel

│ Allow execution of [Shell]? │
┃  △ Permission required
┃   Allow once   Allow always   Reject

Run shell command? (Y)es/(N)o [Yes]:"""
AWKWARD_PROMPTS = [
    "one: first\n\n  second, indented\nthird DOSAY ok",
    "two: " + " ".join(f"word{number}" for number in range(1500)) + " DOSAY ok",
    "three: DOSAY look at @note",
    "/four/path is wrong DOSAY ok",
    "!touch five.txt DOSAY ok",
    "six: DOSAY look in C:\\",
]


def summary(program):
    return program["state"], program["reason"]


async def start(talk, name):
    agent = AGENTS[name]
    await talk.wait("tui-idle", idleMs=300)
    assert any((await talk.call("read", screen=True))["lines"])  # some stay blank for seconds
    program = (await talk.wait("settled"))["program"]
    assert program["name"] == name
    if dialog := agent.first_dialog:
        assert program["state"] == "blocked"
        assert await talk.states_until("blocked") == ["starting", "blocked"]
        assert (await talk.refused("prompt", text="Too early")).data["reason"] == "blocked"
        if dialog.yes_chosen:
            await talk.press("Down")
            await talk.wait("text", pattern=dialog.yes_chosen)
        program = (await talk.wait("settled", since=await talk.press("Enter")))["program"]
    assert program["state"] == "idle"
    assert set(await talk.states_until("idle")) <= {"starting", "blocked", "idle"}


async def long_answer(talk, hooks):
    turn = await talk.prompt("Explain DOLONG")
    assert turn["completed"] and turn["program"]["state"] == "done", turn
    assert (await talk.states_until("done"))[-2:] == ["working", "done"]
    missing = [number for number in range(1, 121) if f"line {number} café 日本語" not in turn["answer"]]
    assert turn["truncated"] or not missing
    assert 120 not in missing
    assert turn["answerSource"] == ("report" if hooks else "screen")
    assert not (hooks and turn["truncated"])
    assert (await talk.call("show"))["terminal"]["activity"] == "attention"


async def ask_permission(talk, keyword, command):
    turn = await talk.prompt(f"Make a file {keyword}")
    assert (turn.get("reason"), *summary(turn["program"])) == ("blocked", "blocked", "permission"), turn
    assert turn["program"]["message"]
    # A report may come before the dialog is drawn, and opencode may draw the dialog before the command.
    async with asyncio.timeout(30):
        while command not in ((rules := await talk.rules_say())["message"] or ""):
            await asyncio.sleep(0.1)
    assert summary(rules) == ("blocked", "permission")
    assert (await talk.call("show"))["terminal"]["activity"] == "attention"


async def denied_permission(talk, name):
    await ask_permission(talk, "DOTOOL", "touch made.txt")
    for refusal in (
        await talk.refused("send", paste="Also add a test", enter=True),
        await talk.refused("prompt", text="Also add a test"),
    ):
        assert (refusal.code, refusal.data["reason"]) == ("terminal_busy", "blocked")
    program = (await talk.wait("settled", since=await talk.answer(*AGENTS[name].deny)))["program"]
    assert program["state"] in ("idle", "done")
    assert not (talk.sandbox.project / "made.txt").exists()


async def silent_tool_and_a_daemon_kill(talk):
    await ask_permission(talk, "DOSLEEP", "sleep 8 && touch slept.txt")
    await talk.forget_states()
    since = await talk.press("Enter")
    await talk.states_until("working")
    await talk.daemon.disconnect()
    talk.daemon.restart(signal.SIGKILL)
    await talk.connect()
    program = (await talk.wait("settled", since=since))["program"]
    assert (talk.sandbox.project / "slept.txt").exists()
    assert program["state"] == "done"


async def interrupt(talk, name, *, retrying):
    """Interrupt a model that is silent, or one whose failure the agent is retrying."""
    await talk.forget_states()
    await talk.prompt(f"Think hard {'DOFAIL' if retrying else 'DOSLOW'}", wait=False)
    await talk.states_until("working")
    async with asyncio.timeout(60):
        while len(talk.requests("Think hard")) < (2 if retrying else 1):
            await asyncio.sleep(0.1)
    assert (await talk.call("show"))["terminal"]["program"]["state"] == "working"
    for key in AGENTS[name].interrupt:
        since = await talk.press(key)
    state = (await talk.wait("settled", since=since))["program"]["state"]
    assert state == "idle" or (retrying and state == "error")


async def quoted_dialogs(talk):
    turn = await talk.prompt(f"Quote it DOSAY {QUOTED_DIALOGS}")
    assert turn["completed"], turn
    assert (await talk.rules_say())["state"] != "blocked"
    [request] = talk.requests("Quote it")
    assert not re.search("DO(SLOW|FAIL)Quote", request)  # Claude Code puts an interrupted prompt back


async def failing_model(talk):
    turn = await talk.prompt("Fail DOREFUSE 400")
    assert (turn.get("reason"), turn["program"]["state"]) == ("error", "error"), turn
    turn = await talk.prompt("Recover DOSAY fine")
    assert turn["completed"] and "fine" in turn["answer"], turn


async def awkward_prompts(talk):
    (talk.sandbox.project / "notebook").touch()
    for text in AWKWARD_PROMPTS:
        turn = await talk.prompt(text)
        assert turn["completed"], (text[:20], turn)
        [request] = talk.requests(text[:12])
        assert text in request
    assert not (talk.sandbox.project / "five.txt").exists()


@pytest.mark.parametrize(
    ("name", "arguments", "hooks"),
    [
        *(pytest.param(name, (), False, id=f"{name}-narrow") for name in AGENTS),
        *(pytest.param(name, (), True, id=f"{name}-hooks") for name in AGENTS),
        pytest.param("claude", MAIN_SCREEN, False, id="claude-main-screen"),
    ],
)
async def test_a_conversation(tmp_path_factory, name, arguments, hooks):
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        talk = Conversation(sandbox)
        await talk.start([*AGENTS[name].argv, *arguments], **{"hooks": True} if hooks else {"cols": 45})
        try:
            await start(talk, name)
            await long_answer(talk, hooks)
            await denied_permission(talk, name)
            await silent_tool_and_a_daemon_kill(talk)
            await interrupt(talk, name, retrying=hooks)
            await quoted_dialogs(talk)
            await failing_model(talk)
            if not (hooks or arguments):
                await awkward_prompts(talk)
        except Exception:
            print(await talk.describe())
            raise
        finally:
            await talk.daemon.disconnect()
