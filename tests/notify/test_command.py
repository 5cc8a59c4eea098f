"""`notify.command`, and the rules for when anyone is notified."""

import asyncio
import json

import psutil
import pytest

from tests.pty.recorder import eventually
from tests.support import cli
from tests.support.transports import LISTEN, connect_device, pair, patched


async def use(rpc, command):
    await rpc.call("settings.set", key="notify.command", value=command)


async def report(rpc, handle, state, message=None):
    await rpc.call("terminal.report", terminal=handle, state=state, message=message)


async def look(rpc, handle):
    subscription = (await rpc.call("terminal.subscribe", terminal=handle))["subscription"]
    await rpc.call("terminal.look", subscription=subscription)
    return subscription


async def test_each_change_of_state_is_told_once_and_as_data(rpc, inbox, program, tmp_path):
    await use(rpc, inbox.command)
    handle = await program(rpc, "fix")
    hostile = f"$(touch {tmp_path}/ran) `x` \"; '"
    for state in ("working", "blocked", "blocked", "working", "done", "done", "working", "error"):
        await report(rpc, handle, state, hostile)
        await rpc.call("terminal.resize", terminal=handle, cols=80 + len(state), rows=24)
    events = [await inbox.next() for _ in range(3)]
    assert [event["kind"] for event in events] == ["blocked", "done", "error"]
    assert (events[0]["title"], events[0]["body"]) == ("fix needs you", hostile)
    assert events[0]["terminal"]["handle"] == handle
    assert not (tmp_path / "ran").exists()


async def test_a_programs_own_notification_and_a_failure(rpc, inbox):
    await use(rpc, inbox.command)
    await rpc.call("terminal.close", terminal=await rpc.create(argv=["sleep", "99"]))
    await rpc.wait(await rpc.create(argv=["true"], exitWithCommand=True), "exit")
    handle = await rpc.create(command=r"printf '\033]9;built\007'")
    event = await inbox.next()
    assert (event["kind"], event["body"]) == ("notification", "built")
    await rpc.wait(handle, "prompt")
    await rpc.call("terminal.send", terminal=handle, text="exit 3\r")
    event = await inbox.next()
    assert (event["kind"], event["body"], event["terminal"]["exitCode"]) == ("failed", "Exit status 3", 3)


async def test_a_failure_lasts_until_it_is_seen(daemon):
    handle = cli.create(daemon, argv=["false"], exitWithCommand=True)
    cli.wait(daemon, handle, "exit")
    assert daemon.restart().call("terminal.show", terminal=handle)["terminal"]["failed"]
    assert not daemon.call("terminal.seen", terminal=handle)["terminal"]["failed"]
    assert not daemon.restart().call("terminal.show", terminal=handle)["terminal"]["failed"]


async def test_a_restart_repeats_nothing(daemon, rpc, inbox, program):
    await use(rpc, inbox.command)
    handle = await program(rpc)
    await report(rpc, handle, "blocked")
    assert (await inbox.next())["kind"] == "blocked"
    await asyncio.to_thread(daemon.restart)
    await report(await daemon.connect(), handle, "done")
    assert (await inbox.next())["kind"] == "done"


async def test_nobody_is_told_what_a_person_is_looking_at(new_daemon, inbox, program):
    daemon = new_daemon().start(*LISTEN)
    rpc, page = await daemon.connect(), await daemon.connect()
    await use(rpc, inbox.command)
    handle = await program(rpc)
    subscription = await look(page, handle)
    await report(rpc, handle, "blocked")
    await page.call("terminal.look", subscription=subscription, looking=False)
    await report(rpc, handle, "done")
    assert (await inbox.next())["kind"] == "done"

    await page.call("terminal.look", subscription=subscription)
    await page.call("terminal.unsubscribe", subscription=subscription)
    viewer = await connect_device(daemon, pair(daemon, "view")["token"])
    await look(viewer, handle)
    await report(rpc, handle, "error")
    assert (await inbox.next())["kind"] == "error"
    await viewer.close()
    await daemon.disconnect()


async def test_someone_who_has_walked_away_is_told_after_all(new_daemon, inbox, program):
    daemon = new_daemon().start(launcher=patched("orca_daemon.notify.audience", LOOK_SECONDS=1))
    rpc = await daemon.connect()
    await use(rpc, inbox.command)
    handle = await program(rpc)
    await look(rpc, handle)
    await report(rpc, handle, "blocked")
    assert (await inbox.next())["kind"] == "blocked"
    await daemon.disconnect()


@pytest.mark.parametrize(
    ("command", "trouble"),
    [
        (["/no/hush-hush"], "could not be started"),
        (["sh", "-c", "echo hush-hush; echo hush-hush >&2; exit 7"], "status 7"),
        (["sh", "-c", "sleep 999; : hush-hush"], "timed out"),
    ],
)
async def test_trouble_shows_in_status_and_quotes_nothing(new_daemon, inbox, program, command, trouble):
    daemon = new_daemon().start(*LISTEN, launcher=patched("orca_daemon.notify.outbox", TIMEOUT_SECONDS=1.5))
    rpc = await daemon.connect()
    await use(rpc, command)
    await report(rpc, await program(rpc), "blocked")
    await eventually(lambda: any(trouble in warning for warning in daemon.call("status.get")["warnings"]))
    assert trouble in daemon.cli("notify", "test").stderr

    device = await connect_device(daemon, pair(daemon)["token"])
    told = [await device.call("settings.get"), await rpc.call("status.get")]
    assert "hush-hush" not in json.dumps(told) + (daemon.home / "logs/daemon.log").read_text()
    assert (await device.refused("notify.test")).code == "unsupported"
    assert (await rpc.call("settings.get"))["settings"]["notify"]["command"] == command
    assert not psutil.wait_procs(daemon.running("sleep"), 30)[1]

    await use(rpc, inbox.command)
    assert (await rpc.call("status.get"))["warnings"] == []
    await device.close()
    await daemon.disconnect()


@pytest.mark.parametrize("value", ["notify-send hi", [""], ["a\0"]])
async def test_a_command_that_is_no_argv_is_refused(rpc, value):
    assert (await rpc.refused("settings.set", key="notify.command", value=value)).code == "invalid_argument"


async def test_a_failed_command_is_news_unless_someone_was_there(new_daemon, inbox):
    patience = patched("orca_daemon.terminals.program.attention", UNWATCHED_SECONDS=1)
    daemon = new_daemon().start(launcher=patience)
    rpc = await daemon.connect()
    await use(rpc, inbox.command)
    handle = await rpc.create(command="sh -c 'exit 4' hush-hush")
    assert (await inbox.next())["body"] == "Exit status 4"
    await rpc.call("terminal.run", terminal=handle, command="sleep 1.2; false")
    await rpc.call("terminal.send", terminal=handle, text="read a; (exit 5)\r")
    await rpc.wait(handle, "idle", idleMs=1200)
    await rpc.call("terminal.send", terminal=handle, enter=True)
    assert (await rpc.wait(handle, "prompt"))["exitCode"] == 5
    await rpc.call("terminal.send", terminal=handle, text="sleep 1.2; (exit 6)\r")
    assert (await inbox.next())["body"] == "Exit status 6: sleep 1.2; (exit 6)"
    await daemon.disconnect()


async def test_nobody_is_told_of_the_terminal_that_is_attached(daemon, rpc, inbox, program):
    await use(rpc, inbox.command)
    shown, other = await program(rpc, "shown"), await program(rpc, "other")
    with cli.Console(daemon, "attach", "shown") as console:
        await asyncio.to_thread(console.expect, b"up2")
        console.type(b"here")
        await asyncio.to_thread(console.expect, b"here")
        for handle in (shown, other):
            await report(rpc, handle, "blocked")
        assert (await inbox.next())["title"] == "other needs you"
