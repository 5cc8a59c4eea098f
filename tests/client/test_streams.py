import asyncio
import signal
import tracemalloc

import pytest

from orca_client import (
    AsyncClient,
    Ended,
    Exited,
    LinkChanged,
    OrcaError,
    Output,
    Reset,
    Resized,
    _connection,
)
from tests.support.cli import create, wait
from tests.support.rpc import DEADLINE

FLOOD = "yes $(printf %0100d 0) | head -c 30000000"
DOWN, UP = LinkChanged(connected=False), LinkChanged(connected=True)


@pytest.fixture
async def remote(far, caller, short_clock):
    async with AsyncClient(environment="far", home=caller.home) as client:
        yield client


def numbers(count):
    return b"".join(b"%d\r\n" % n for n in range(1, count + 1))


def joined(events, offset=0):
    """The bytes of an unbroken stream."""
    assert not any(isinstance(event, Reset) for event in events)
    outputs = [event for event in events if isinstance(event, Output)]
    for output in outputs:
        assert output.offset == offset
        offset += len(output.data)
    return b"".join(output.data for output in outputs)


async def until(stream, wanted):
    """Take events up to an equal one, or up to output that has these bytes."""
    events, data = [], b""
    async with asyncio.timeout(DEADLINE):
        async for event in stream:
            events.append(event)
            data += getattr(event, "data", b"")
            if wanted in data if isinstance(wanted, bytes) else event == wanted:
                return events
    raise AssertionError(f"the stream ended after {events[-3:]}")


def test_the_blocking_stream_has_every_byte_then_the_status(blocking):
    blocking.terminal_create(title="t", command="read; seq 100000; exit 7", exit_with_command=True)
    with blocking.terminal_subscribe("t", offset=0, window=10_000) as stream:
        blocking.terminal_wait("t", "idle", idle_ms=1)
        events = []
        with pytest.raises(TimeoutError):
            while True:
                events.append(stream.receive(timeout=0.05))
        stream.write(b"\r")
        events += stream
        assert stream.receive() is None
    assert isinstance(events[0], Resized) and (type(events[-1]), events[-1].exit_code) == (Exited, 7)
    assert joined(events).count(numbers(100000)) == 1
    assert stream.offset == len(joined(events))


async def test_a_connection_that_is_cut_again_and_again_loses_and_repeats_nothing(far, remote, cable):
    handle = create(far, command="seq 200000", exitWithCommand=True)
    cable.cut_after = 150_001
    async with remote.terminal_subscribe(handle, offset=0, window=50_000) as stream:
        events = [event async for event in stream]
    assert joined(events).count(numbers(200000)) == 1
    assert events.count(DOWN) > 5 and events[-1].exit_code == 0


async def test_ten_minutes_offline_by_a_shortened_clock(far, remote, cable):
    create(far, title="t", command="echo READY$((1)); read; seq 5000; echo END$((1)); cat")
    async with remote.terminal_subscribe("t", offset=0) as stream:
        events = await until(stream, b"READY1")
        cable.unplug()
        events += await until(stream, DOWN)
        with pytest.raises(OrcaError, match="nothing was sent"):
            await stream.write(b"never")
        far.call("terminal.send", terminal="t", enter=True)
        far.call("terminal.rename", terminal="t", title="renamed")
        create(far, title="t")
        resumed = asyncio.create_task(until(stream, b"END1"))
        await asyncio.to_thread(cable.await_attempts, cable.attempts + 250)  # over 600 s of real delays
        cable.plug()
        events += await resumed
    assert joined(events).count(numbers(5000)) == 1
    assert [event for event in events if isinstance(event, LinkChanged)] == [DOWN, UP]


async def test_a_silent_connection_is_noticed_even_by_a_blocked_writer(far, remote, cable, monkeypatch):
    handle = create(far, command="echo READY$((1)); cat")
    wait(far, handle, "text", pattern="^READY1")
    monkeypatch.setattr(_connection, "HEARTBEAT_SECONDS", 1.0)
    async with remote.terminal_subscribe(handle, offset=0) as stream:
        events = await until(stream, b"READY1")
        cable.silence()
        far.call("terminal.send", terminal=handle, text="meanwhile")
        with pytest.raises(OrcaError):
            await asyncio.wait_for(stream.write(b"x" * 2**26), DEADLINE / 3)
        events += await until(stream, b"meanwhile")
    assert DOWN in events and joined(events).endswith(b"meanwhile")


async def test_a_stream_follows_a_restart_to_another_port(client, daemon, short_clock):
    handle = create(daemon, command="echo READY$((1)); read; seq 1000", exitWithCommand=True)
    async with client.terminal_subscribe(handle, offset=0) as stream:
        events = await until(stream, b"READY1")
        daemon.stop(signal.SIGKILL)
        daemon.start()
        events += await until(stream, UP)
        await stream.write(b"\r")
        events += [event async for event in stream]
    assert joined(events).count(numbers(1000)) == 1 and events[-1].exit_code == 0


async def test_another_epoch_starts_with_a_reset_and_its_place_can_be_resumed(client, daemon):
    handle = create(daemon, command="echo READY$((1)); cat")
    wait(daemon, handle, "text", pattern="^READY1")
    epoch = (await client.terminal_snapshot(handle)).epoch
    async with client.terminal_subscribe(handle, offset=0, epoch=epoch + 1) as first:
        reset = await anext(first)
    assert "READY1" in reset.ansi and (first.offset, first.epoch) == (reset.offset, epoch)
    await client.terminal_send(handle, "more")
    async with client.terminal_subscribe(handle, offset=first.offset, epoch=first.epoch) as second:
        assert joined(await until(second, b"more"), reset.offset).endswith(b"more")


async def test_revocation_stops_streams_and_events_for_good(far, remote, cable):
    async with remote.terminal_subscribe(create(far)) as stream, remote.events_subscribe() as changes:
        attempts = cable.attempts
        far.call("device.revoke", device=far.call("device.list")["devices"][0]["id"])
        for feed in (stream, changes):
            with pytest.raises(OrcaError) as caught:
                await until(feed, None)
            assert caught.value.code == "unauthorized"
    assert cable.attempts == attempts


async def test_a_terminal_closed_while_offline_ends_its_stream(far, remote, cable):
    handle = create(far)
    async with remote.terminal_subscribe(handle) as stream:
        cable.unplug()
        far.call("terminal.close", terminal=handle)
        cable.plug()
        last = [event async for event in stream][-1]
    assert (type(last), last.reason) == (Ended, "closed")
    with pytest.raises(OrcaError, match=handle):
        await anext(remote.terminal_subscribe(handle))


async def test_a_stalled_consumer_costs_a_window_and_holds_up_nothing(client, daemon):
    handle = create(daemon, command=f"read; {FLOOD}")
    async with client.terminal_subscribe(handle, scrollback=100, window=2**18) as stream:
        tracemalloc.start()
        await client.terminal_send(handle, enter=True)
        assert (await client.terminal_wait(handle, "prompt", timeout_ms=120_000)).satisfied
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        await client.terminal_send(handle, "last")
        async for event in stream:
            if b"last" in getattr(event, "data", b"") or "last" in getattr(event, "ansi", ""):
                break
    assert peak < 4 * 2**20
    assert stream.offset > 30_000_000


async def test_leaving_a_lossless_stream_lets_its_program_go_on(client, daemon):
    handle = create(daemon, command=f"read; {FLOOD}", exitWithCommand=True)
    async with client.terminal_subscribe(handle, lossless=True) as stream:
        await client.terminal_send(handle, enter=True)
        await until(stream, b"0\r\n0")
    assert (await client.terminal_wait(handle, "exit", timeout_ms=45_000)).satisfied


async def test_a_viewport_applies_on_typing_and_after_a_reconnection(far, remote, cable):
    handle = create(far, cols=100, rows=30)
    async with remote.terminal_subscribe(handle, viewport=(40, 10)) as stream:
        assert (await remote.terminal_show(handle)).terminal.cols == 100
        await stream.write(b"x")
        assert (await remote.terminal_show(handle)).terminal.cols == 40
        cable.cut()
        await until(stream, DOWN)
        await stream.set_viewport(50, 12)
        await until(stream, UP)
        await stream.write(b"x")
        assert (await remote.terminal_show(handle)).terminal.cols == 50


async def test_events_make_up_for_what_happened_offline(far, remote, cable):
    kept, gone = create(far), create(far)
    async with remote.events_subscribe() as changes:
        assert list(changes.terminals) == [kept, gone]
        cable.unplug()
        await until(changes, DOWN)
        far.call("terminal.rename", terminal=kept, title="renamed")
        far.call("terminal.close", terminal=gone)
        new = create(far)
        cable.plug()
        assert await anext(changes) == UP
        seen = [await anext(changes) for _ in range(3)]
        assert [(c.kind, c.terminal.handle) for c in seen] == [
            ("updated", kept),
            ("removed", gone),
            ("created", new),
        ]
        assert changes.terminals[kept].title == "renamed" and gone not in changes.terminals
        await remote.terminal_close(new)
        async for change in changes:
            if change.kind == "removed":
                break
        assert list(changes.terminals) == [kept]
