import asyncio
import struct

import psutil
import pytest

from tests.terminals.helpers import Stream, enter, lines, program, run, shell, show

SMALL_RING = "[limits]\nringBytes = 1048576\n"
FLOOD = """
    print("READY")
    input()
    for block in range({megabytes} * 10):
        numbers = range(block * 1000, block * 1000 + 1000)
        os.write(1, b"".join(b"%09d\\x1b[31m" % n + b"." * 82 + b"\\x1b[m\\n" for n in numbers))
"""


async def stalls(rpc, handle):
    """Start the flood, and see that it stops short of its end."""
    await rpc.wait(handle, "text", pattern="^000000000", since=await enter(rpc, handle, ""))
    await rpc.wait(handle, "idle", idleMs=500)


def numbers(count):
    return b"".join(b"%d\r\n" % n for n in range(1, count + 1))


@pytest.mark.parametrize("encoding", ["json", "binary"])
async def test_every_line_arrives_and_then_the_exit(rpc, encoding):
    handle = await rpc.create(argv=["seq", "100000"], exitWithCommand=True)
    streams = [await Stream.open(rpc, handle, offset=0, encoding=encoding) for _ in range(3)]
    for stream in streams:
        assert (await stream.until("terminal.exited"))["exitCode"] == 0
        assert stream.data.endswith(numbers(100_000))
        assert [name for name, _ in stream.notes] == ["terminal.resized", "terminal.exited"]
    assert (await lines(rpc, handle))[-2:] == ["99999", "100000"]


async def test_split_and_invalid_bytes_pass_unchanged(rpc):
    sent = "é日😀\x1b[1;31mred\x1b[m".encode() + b"\xff\xc3(\x1b[6"
    source = f"""
        tty.setraw(0)
        print("READY", end="\\r\\n")
        for byte in {sent!r}:
            os.read(0, 1)
            os.write(1, bytes([byte]))
    """
    handle = await program(rpc, source)
    stream = await Stream.open(rpc, handle, offset=0, encoding="binary")
    for _ in sent:
        await rpc.type(stream.id, b".")
        await rpc.call("terminal.read", terminal=handle)
    await stream.until("terminal.exited")
    assert stream.data.endswith(b"\r\n" + sent)
    assert (await lines(rpc, handle))[-1].startswith("é日😀red")


async def test_a_stream_resumes_by_offset_and_resets_otherwise(rpc):
    handle = await shell(rpc)
    await run(rpc, handle, "echo first")
    snapshot = await rpc.call("terminal.snapshot", terminal=handle)
    await run(rpc, handle, "echo second")
    resumed = await Stream.open(rpc, handle, offset=snapshot["offset"], epoch=snapshot["epoch"])
    await resumed.until(b"second\r\n")
    assert resumed.notes[0][0] == "terminal.resized"
    assert b"first" not in resumed.data
    for params in ({}, {"offset": 10**9}, {"offset": 0, "epoch": snapshot["epoch"] + 1}):
        stream = await Stream.open(rpc, handle, **params)
        announced = stream.offset
        method, reset = await stream.step()
        assert (method, reset["offset"], reset["epoch"]) == ("terminal.reset", announced, snapshot["epoch"])
        assert "second" in reset["ansi"]


async def test_a_resize_is_at_its_place_in_a_replay(rpc):
    handle = await shell(rpc, cols=80, rows=24)
    await run(rpc, handle, "echo bef''ore")
    await rpc.call("terminal.resize", terminal=handle, cols=50, rows=10)
    await run(rpc, handle, "echo aft''er")
    stream = await Stream.open(rpc, handle, offset=0)
    await stream.until(b"after")
    first, second = (params for _, params in stream.notes)
    assert [(first["cols"], first["rows"]), (second["cols"], second["rows"])] == [(80, 24), (50, 10)]
    assert stream.data.index(b"before") < second["offset"] <= stream.data.index(b"after")


async def test_the_window_caps_what_is_unacknowledged(rpc):
    handle = await rpc.create(argv=["seq", "20000"], exitWithCommand=True)
    await rpc.wait(handle, "exit")
    stream = await Stream.open(rpc, handle, offset=0, window=5000)
    assert (
        await rpc.refused("terminal.ack", subscription=stream.id, offset=10**6)
    ).code == "invalid_argument"
    acknowledged = 0
    while (await stream.step())[0] != "terminal.exited":
        assert stream.offset - acknowledged <= 5000
        if stream.offset - acknowledged == 5000:
            acknowledged = stream.offset
            await rpc.call("terminal.ack", subscription=stream.id, offset=acknowledged)
    assert stream.data.endswith(numbers(20_000))


async def test_a_subscriber_that_falls_off_the_ring_gets_a_reset(daemon, rpc):
    daemon.configure(SMALL_RING)
    handle = await program(rpc, FLOOD.format(megabytes=6))
    stream = await Stream.open(rpc, handle, offset=0, window=1000)
    await enter(rpc, handle, "")
    await rpc.wait(handle, "exit")
    while (await stream.step())[0] != "terminal.exited":
        await rpc.call("terminal.ack", subscription=stream.id, offset=stream.offset)
    assert 1 <= stream.count("terminal.reset") <= 3
    assert "000059999" in stream.notes[-2][1]["ansi"]


async def test_a_lossless_subscriber_pauses_the_program_instead(daemon, rpc):
    daemon.configure(SMALL_RING)
    handle = await program(rpc, FLOOD.format(megabytes=4))
    stream = await Stream.open(rpc, handle, offset=0, window=100_000, lossless=True, encoding="binary")
    await stalls(rpc, handle)
    assert (await show(rpc, handle))["status"] == "running"
    while (await stream.step())[0] != "terminal.exited":
        await rpc.call("terminal.ack", subscription=stream.id, offset=stream.offset)
    assert stream.count("terminal.reset") == 0
    assert [int(line[:9]) for line in stream.data.split(b"\r\n")[-40_001:-1]] == list(range(40_000))


async def test_a_lossless_subscriber_that_leaves_frees_the_program(daemon, rpc):
    daemon.configure(SMALL_RING)
    handle, other = await program(rpc, FLOOD.format(megabytes=4)), await daemon.connect()
    await Stream.open(other, handle, window=1, lossless=True)
    await stalls(rpc, handle)
    await other.close()
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 0


async def test_a_stalled_subscriber_costs_no_more_than_the_ring(daemon, rpc):
    handle, stalled = await program(rpc, FLOOD.format(megabytes=100)), await daemon.connect()
    await Stream.open(stalled, handle, encoding="binary")
    stalled.socket._response.connection.transport.pause_reading()
    process = psutil.Process(daemon.process.pid)
    before = process.memory_info().rss
    await enter(rpc, handle, "")
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 0
    assert process.memory_info().rss - before < 40 * 2**20  # a ceiling: ring, scrollback and allocator
    assert (await lines(rpc, handle))[-1].startswith("000999999")
    stalled.socket._response.connection.transport.abort()


@pytest.mark.parametrize("flood", ["yes", r"""yes "$(printf '\e[H\e[1;32mredraw\e[K')" """])
async def test_a_flood_leaves_others_responsive_and_stops_on_interrupt(rpc, flood):
    loud, quiet = await shell(rpc), await shell(rpc)
    await rpc.wait(loud, "text", pattern="^(y|redraw)$", since=await enter(rpc, loud, flood))
    for number in range(5):
        assert (await run(rpc, quiet, f"echo {number}"))["output"] == f"{number}\n"
    sent = await rpc.call("terminal.send", terminal=loud, interrupt=True)
    assert (await rpc.wait(loud, "prompt", since=sent["offset"]))["exitCode"] == 130


async def test_close_ends_a_stream_and_later_input_is_rejected(rpc):
    handle = await shell(rpc)
    stream = await Stream.open(rpc, handle)
    await rpc.call("terminal.close", terminal=handle)
    assert (await stream.until("terminal.ended"))["reason"] == "closed"
    await rpc.type(stream.id, b"x")
    assert (await stream.until("terminal.inputRejected"))["code"] == "terminal_not_found"


async def test_a_subscription_belongs_to_its_connection(daemon, rpc):
    handle, other = await shell(rpc), await daemon.connect()
    stream = await Stream.open(rpc, handle)
    await Stream.open(other, await shell(rpc))
    await other.type(stream.id, b"echo intruder\r")
    assert (await other.notification(stream.id))[0] == "terminal.inputRejected"
    assert (await other.refused("terminal.unsubscribe", subscription=stream.id)).code == "invalid_argument"
    await rpc.call("terminal.unsubscribe", subscription=stream.id)
    assert "intruder" not in (await run(rpc, handle, "history"))["output"]


async def test_calls_and_frames_reach_the_program_in_the_order_sent(rpc):
    handle = await program(rpc, "tty.setraw(0); print('READY', end='\\r\\n'); os.execvp('cat', ['cat'])")
    stream = await Stream.open(rpc, handle, offset=0, encoding="binary")
    for number in range(150):
        if number % 3 == 0:
            await rpc.socket.send_bytes(struct.pack(">I", stream.id) + b"%d," % number)
        else:
            await rpc.start(
                "terminal.send", terminal=handle, **{("text", "paste")[number % 3 - 1]: f"{number},"}
            )
    await stream.until(b"149,")
    assert stream.data.partition(b"READY\r\n")[2] == b"".join(b"%d," % number for number in range(150))


async def test_the_size_follows_whoever_types(daemon, rpc):
    handle, phone = await shell(rpc, cols=100, rows=30), await daemon.connect()
    await rpc.call("events.subscribe")

    async def size():
        terminal = await show(rpc, handle)
        return terminal["cols"], terminal["rows"]

    desktop = await Stream.open(rpc, handle, viewport={"cols": 150, "rows": 50})
    small = await Stream.open(phone, handle, viewport={"cols": 40, "rows": 20})
    await phone.type(small.id, b"\x1b[I\x1b[<35;3;4M")
    await phone.call("status.get")
    assert await size() == (100, 30)
    await rpc.type(desktop.id, b"\x15")
    assert await size() == (150, 50)
    await phone.call("terminal.send", terminal=handle, text="stty size", enter=True, subscription=small.id)
    await desktop.until(b"20 40")
    await phone.call("terminal.viewport", subscription=small.id, cols=20, rows=40)
    assert await size() == (20, 40)
    await desktop.until("terminal.resized")
    await phone.close()
    assert (await desktop.until("terminal.resized"))["cols"] == 150
    await rpc.call("terminal.unsubscribe", subscription=desktop.id)
    assert await size() == (100, 30)


async def test_subscriptions_are_bounded(rpc):
    handle = await shell(rpc)
    for _ in range(32):
        await asyncio.gather(*(rpc.call("terminal.subscribe", terminal=handle, offset=0) for _ in range(64)))
    assert (await rpc.refused("terminal.subscribe", terminal=handle)).code == "limit_exceeded"
