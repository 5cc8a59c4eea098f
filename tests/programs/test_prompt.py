"""`terminal.prompt`, and the sends that must not approve a dialog."""

import asyncio
import signal
import sys
import time

import psutil
import pytest

from tests.repair.helpers import stopped
from tests.support.daemon import ORCA
from tests.terminals.helpers import enter, lines, shell, show


async def test_a_conversation_gets_each_answer_alone_and_whole(toy):
    first = await toy.prompt("one\ntwo $(three)\n")
    second = await toy.prompt("LONG")
    assert toy.log == ["one\ntwo $(three)", "LONG"]
    assert (first["completed"], first["program"]["state"], first["answerSource"]) == (True, "done", "screen")
    assert "answer 1 line 1" in first["answer"] and "answer 1" not in second["answer"]
    answered = [line for line in second["answer"].splitlines() if line.startswith("answer")]
    assert (answered, second["truncated"]) == ([f"answer 2 line {n}" for n in range(120)], False)


async def test_prompts_that_come_together_take_turns(toy):
    results = await asyncio.gather(*[toy.prompt(text, wait=text != "b") for text in "abc"])
    assert toy.log == list("abc")
    assert [(one["submitted"], one["completed"]) for one in results] == [(1, 1), (1, 0), (1, 1)]
    assert "answer 3" in results[2]["answer"] and "answer 2" not in results[2]["answer"]


async def test_a_prompt_waits_for_a_program_that_is_starting(start_toy):
    toy = await start_toy(profile=True)
    assert (await toy.prompt("x" * 200_000))["completed"]
    assert toy.log == ["x" * 200_000]


async def test_an_agent_is_still_starting_between_its_first_dialog_and_its_box(rpc, toy_profile, tmp_path):
    toy_profile[0].write_text(toy_profile[1])
    script = tmp_path / "toy.py"
    script.write_text("input('Run it? [Y/n] '); input('loading')")
    handle = await rpc.create(argv=[sys.executable, str(script)])
    await rpc.wait(handle, "blocked")
    await rpc.call("events.subscribe")
    await enter(rpc, handle, "")
    while (state := (await rpc.notification())[1]["terminal"]["program"]["state"]) == "blocked":
        pass
    assert state == "starting"


async def test_nothing_lands_in_a_permission_dialog(toy):
    await toy.rpc.call("events.subscribe")
    asking = asyncio.create_task(toy.prompt("HOLD ASK"))
    await toy.working()  # rules take a turn for done only if they have seen it at work
    await toy.release()
    asked = await asking
    assert (asked["completed"], asked["reason"], asked["program"]["message"]) == (False, "blocked", "Run it?")
    for method, params in [
        ("prompt", {"text": "more"}),
        ("send", {"paste": "more", "enter": True}),
        ("send", {"paste": "more", "keys": ["Enter"]}),
    ]:
        error = await toy.refused(method, **params)
        assert (error.code, error.data["reason"]) == ("terminal_busy", "blocked")
        assert error.data["program"]["reason"] == "permission" and "Run it?" in error.message
    sent = await toy.call("send", text="n")
    assert (await toy.settled(since=sent["offset"]))["state"] == "done"
    assert toy.log == ["HOLD ASK", False]


async def test_force_sends_the_paste_anyway(toy):
    await toy.prompt("ASK")
    sent = await toy.call("send", paste="yes", enter=True, force=True)
    await toy.settled(since=sent["offset"])
    assert toy.log == ["ASK", True]


@pytest.mark.parametrize("method", ["prompt", "send"])
async def test_a_dialog_that_opens_between_the_paste_and_the_enter_is_not_approved(toy, method):
    if method == "prompt":
        result = await toy.prompt("TRAP")
        assert (result["submitted"], result["reason"], len(result["warnings"])) == (False, "blocked", 1)
    else:
        assert "Enter was not pressed" in (await toy.call("send", paste="TRAP", enter=True))["warnings"][0]
    await toy.rpc.wait(toy.handle, "blocked")
    sent = await toy.call("send", text="n")
    await toy.rpc.wait(toy.handle, "text", pattern="^toy>", since=sent["offset"])
    assert toy.log == [False]


async def test_an_error_and_an_exit_are_told_apart(toy):
    failed = await toy.prompt("FAIL")
    assert (failed["completed"], failed["reason"]) == (False, "error")
    ended = await toy.prompt("QUIT")
    assert (ended["reason"], ended["exitCode"], ended["program"]) == ("exited", 3, None)
    assert (await toy.refused("prompt", text="echo hi")).data["reason"] == "no_program"


async def test_a_timeout_says_whether_the_prompt_went(toy):
    assert (await toy.hold())["submitted"]
    late = await toy.prompt("next", timeoutMs=50)
    assert (late["submitted"], late["reason"], late["answer"]) == (False, "timeout", None)
    assert toy.log == ["HOLD"]


@pytest.mark.parametrize("line", [None, "bash --norc", "exec bash --norc", "dash"])
async def test_a_shell_never_gets_a_prompt(rpc, line):
    handle = await shell(rpc, env={"PS1": "inner$ "})
    if line:
        await rpc.wait(handle, "settled", since=await enter(rpc, handle, line))
    error = await rpc.refused("terminal.prompt", terminal=handle, text="echo oops")
    assert (error.code, error.data["reason"]) == ("terminal_busy", "no_program")
    assert not any("oops" in text for text in await lines(rpc, handle))


async def test_a_program_of_unknown_state_gets_none_either(rpc):
    handle = await rpc.create(argv=["cat"])
    result = await rpc.call("terminal.prompt", terminal=handle, text="oops", timeoutMs=500)
    assert (result["submitted"], result["reason"]) == (False, "timeout")


async def test_a_menu_gets_none_although_the_program_says_that_it_is_idle(start_toy):
    toy = await start_toy("osc", profile=True)
    await toy.prompt("first")
    await toy.prompt("MENU", wait=False)
    prompt = asyncio.create_task(toy.prompt("last"))
    await toy.rpc.wait(toy.handle, "text", pattern="^Pick one")
    await toy.call("send", keys=["Escape"])
    assert (await prompt)["completed"]
    assert toy.log == ["first", "MENU", "last"]


async def test_a_persons_draft_is_kept_and_one_that_the_agent_put_back_is_cleared(start_toy):
    toy = await start_toy(profile=True)
    await toy.hold()
    sent = await toy.call("send", keys=["Escape"])
    assert (await toy.settled(since=sent["offset"]))["state"] == "idle"
    await toy.prompt("fresh")
    await toy.call("send", text="mine")
    assert (await toy.refused("prompt", text="other")).data["reason"] == "draft"
    assert toy.log == ["HOLD", "fresh"]


async def test_a_draft_that_a_stalled_agent_has_not_drawn_yet_is_not_joined(rpc, start_toy):
    toy = await start_toy(profile=True, exitWithCommand=True)  # so no shell takes the terminal back
    await toy.settled()
    with stopped(psutil.Process((await show(rpc, toy.handle))["foregroundPid"])):
        await toy.call("send", text="mine")
        result = await toy.prompt("other", timeoutMs=600)
        assert (result["submitted"], result["reason"]) == (False, "timeout")
    await toy.settled(since=(await toy.call("send", enter=True))["offset"])
    assert toy.log == ["mine"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
async def test_enter_waits_while_the_agent_is_busy_after_the_paste(start_toy):
    toy = await start_toy(profile=True)
    assert (await toy.prompt("BUSY", timeoutMs=20_000))["completed"]
    assert toy.log == ["BUSY"]


async def test_a_dialog_in_an_open_frame_counts_only_when_the_wait_for_its_end_is_over(start_toy):
    toy = await start_toy(profile=True)
    await toy.settled()
    began = time.monotonic()
    assert (await toy.prompt("FRAME"))["reason"] == "blocked"
    assert time.monotonic() - began >= 1  # a slow machine only adds to it


async def test_lines_are_refused_where_each_would_be_a_prompt(start_toy):
    toy = await start_toy("osc", "plain")
    assert (await toy.refused("prompt", text="one\ntwo")).code == "unsupported"
    assert (await toy.refused("prompt", text=" \n\x1b")).code == "invalid_argument"
    assert (await toy.prompt("one"))["completed"]
    assert toy.log == ["one"]


async def test_an_answer_from_the_alternate_screen_is_marked_unless_a_hook_gave_it(start_toy):
    toy = await start_toy("osc", "alt")
    drawn = await toy.prompt("LONG")
    assert drawn["truncated"] and "answer 1 line 119" in drawn["answer"]
    await toy.hold(clientMutationId="m")
    await toy.call("report", answer="all of it", session="s1")
    await toy.release()
    told = await toy.prompt("HOLD", clientMutationId="m")
    assert (told["answer"], told["answerSource"], told["truncated"]) == ("all of it", "report", False)
    assert (await toy.rpc.wait(toy.handle, "settled"))["answer"] == "all of it"
    assert (await toy.prompt("again"))["answerSource"] == "screen"


async def test_an_answer_longer_than_the_scrollback_is_marked(rpc, start_toy):
    await rpc.call("settings.set", key="limits.scrollbackLines", value=10)
    toy = await start_toy("osc")
    assert (await toy.prompt("LONG"))["truncated"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_repeat_types_nothing_and_follows_the_turn_across_a_restart(toy, daemon, how):
    first = await toy.prompt("one", clientMutationId="a")
    await toy.hold(clientMutationId="b")
    before = (await show(toy.rpc, toy.handle))["program"]
    await daemon.disconnect()
    toy.rpc = await daemon.restart(how).connect()
    assert (await show(toy.rpc, toy.handle))["program"] == before
    assert await toy.prompt("one", clientMutationId="a") == first
    assert (await toy.refused("prompt", text="two", clientMutationId="a")).code == "invalid_argument"
    await toy.release()
    assert "answer 2 line 1" in (await toy.prompt("HOLD", clientMutationId="b"))["answer"]
    assert toy.log == ["one", "HOLD"]


async def test_a_repeated_send_sends_nothing_even_after_a_restart_or_the_exit(daemon, rpc):
    handle = await rpc.create(argv=["sh", "-c", "echo go; head -n2"], exitWithCommand=True)
    await rpc.wait(handle, "text", pattern="^go$")
    send = {"terminal": handle, "text": "once", "enter": True, "clientMutationId": "m"}
    first, again = await asyncio.gather(rpc.call("terminal.send", **send), rpc.call("terminal.send", **send))
    await rpc.wait(handle, "idle", idleMs=50)
    await daemon.disconnect()
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert first == again == await rpc.call("terminal.send", **send)
    assert (await rpc.refused("terminal.send", **send | {"text": "other"})).code == "invalid_argument"
    await enter(rpc, handle, "last")
    await rpc.wait(handle, "exit")
    assert await rpc.call("terminal.send", **send) == first
    assert sorted(await lines(rpc, handle))[-4:] == ["last", "last", "once", "once"]


async def test_hooks_that_write_the_conversation_to_disk_are_left_out_when_contents_are_not_stored(rpc):
    create = {"argv": ["aider"], "hooks": True, "dryRun": True}
    assert "AIDER_LLM_HISTORY_FILE" in (await rpc.call("terminal.create", **create))["plan"]["env"]
    await rpc.call("settings.set", key="terminal.storeContents", value=False)
    result = await rpc.call("terminal.create", **create)
    assert "AIDER_LLM_HISTORY_FILE" not in result["plan"]["env"]
    assert "storeContents" in result["warnings"][0]


@pytest.mark.parametrize("mode", ["sane", "raw"])
async def test_a_script_that_is_done_and_reads_nothing_leaves_no_prompt_for_the_shell(rpc, mode):
    handle = await rpc.create(argv=["sh", "-c", f"stty {mode}; printf '\\033]7501;state=done\\007'; sleep 1"])
    error = await rpc.refused("terminal.prompt", terminal=handle, text="echo oops")
    assert error.data["reason"] == "no_program"
    assert not any("oops" in text for text in await lines(rpc, handle))


async def test_a_loop_on_the_command_line_is_one_program(rpc):
    turn = (
        'orca terminal report --state working; sleep 0.3; orca terminal report --state done --answer "re $l"'
    )
    command = f'orca() {{ {ORCA} "$@"; }}; orca terminal report --state idle; while read l; do {turn}; done'
    handle = await rpc.create(command=command)
    for text in ("one", "two"):
        result = await rpc.call("terminal.prompt", terminal=handle, text=text, wait=True)
        assert (result["completed"], result["answer"]) == (True, f"re {text}")


async def test_with_no_profile_a_draft_is_known_from_the_keys(start_toy):
    toy = await start_toy("osc")
    await toy.settled()
    await toy.call("send", text="mine ")
    assert (await toy.refused("prompt", text="other")).data["reason"] == "draft"
    await toy.call("send", keys=["C-u"])
    assert (await toy.prompt("other"))["completed"] and toy.log == ["other"]


async def test_a_late_hook_is_not_taken_for_the_next_answer(start_toy, toy_profile):
    toy_profile[0].write_text(toy_profile[1] + "[hooks]\nenv = { TOY_HOOK = '{report}' }")
    toy = await start_toy("osc", hooks=True)
    await toy.prompt("one", wait=False)
    await toy.rpc.wait(toy.handle, "text", pattern="answer 1 line 1")
    second = asyncio.create_task(toy.prompt("two"))
    await toy.rpc.wait(toy.handle, "idle", idleMs=700)
    assert toy.log == ["one"]
    await toy.call("report", answer="to one")
    await toy.rpc.wait(toy.handle, "text", pattern="answer 2 line 1")
    await toy.call("report", answer="to two")
    assert (await second)["answer"] == "to two"


async def test_a_repeat_gets_the_first_result_after_later_prompts_and_the_exit(start_toy):
    toy = await start_toy("osc", exitWithCommand=True)
    first = await toy.prompt("one", wait=False, clientMutationId="a")
    last = await toy.prompt("QUIT", clientMutationId="b")
    assert (last["reason"], last["exitCode"]) == ("exited", 3)
    assert await toy.prompt("one", wait=False, clientMutationId="a") == first
    assert await toy.prompt("QUIT", clientMutationId="b") == last
