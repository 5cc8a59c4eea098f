"""What one WebSocket promises: order, independence, the heartbeat and close codes."""

import asyncio
import random
import struct

import aiohttp
import psutil

from tests.support.transports import post, request, with_limits


async def subscribe(socket, terminal, **params):
    await socket.send_json(request("terminal.subscribe", terminal=terminal, encoding="binary", **params))
    return (await socket.receive_json())["result"]["subscription"]


async def test_a_slow_call_holds_up_no_other(rpc):
    terminal = await rpc.create()
    waiting = await rpc.start("terminal.wait", terminal=terminal, for_="exit")
    await rpc.call("status.get")
    assert not waiting.done()
    await rpc.call("terminal.send", terminal=terminal, text="exit 3\r")
    assert (await waiting)["result"]["exitCode"] == 3


async def test_input_keeps_its_order_across_calls_batches_and_frames(daemon, rpc, websocket):
    file = daemon.user_home / "typed"
    words = [f"{number:04}," for number in range(1500)]
    script = f"stty raw -echo; echo READY; head -c {5 * len(words)} > {file}"
    terminal = await rpc.create(argv=["sh", "-c", script], exitWithCommand=True)
    await rpc.wait(terminal, "text", pattern="^READY")
    socket = await websocket(daemon)
    subscription = await subscribe(socket, terminal)
    dice, left = random.Random(1), words[::-1]

    def send():
        call = request("terminal.send", terminal=terminal, text=left.pop())
        return call if dice.random() < 0.5 else {key: call[key] for key in call if key != "id"}

    while left:
        way = dice.randrange(3)
        if way == 0:
            await socket.send_bytes(struct.pack(">I", subscription) + left.pop().encode())
        else:
            await socket.send_json(send() if way == 1 else [send() for _ in left[: dice.randint(1, 4)]])
    await rpc.wait(terminal, "exit")
    assert file.read_text() == "".join(words)


async def test_input_sent_just_before_a_close_still_arrives(daemon, rpc, websocket):
    terminal = await rpc.create()
    socket = await websocket(daemon)
    await socket.send_json(request("terminal.send", terminal=terminal, text="exit 5\r"))
    await socket.close()
    assert (await rpc.wait(terminal, "exit"))["exitCode"] == 5


async def test_a_post_is_cancelled_when_its_caller_leaves(new_daemon):
    daemon = new_daemon().start(launcher=with_limits(MAX_CONNECTIONS=1))
    terminal = daemon.call("terminal.create")["terminal"]["handle"]
    wait = request("terminal.wait", terminal=terminal, **{"for": "exit"})

    async def until_status(status):
        while (await asyncio.to_thread(post, daemon, request("status.get"))).status != status:
            pass

    async def wait_on():
        while (await session.post(f"{daemon.url}/rpc", json=wait)).status == 429:
            pass

    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {daemon.token}"}) as session:
        waiting = asyncio.create_task(wait_on())
        await until_status(429)
        waiting.cancel()
    await asyncio.wait_for(until_status(200), 30)


async def test_a_stalled_subscriber_disturbs_nobody_and_can_still_interrupt(daemon, rpc, websocket):
    flood = await rpc.create(command=f"yes {'x' * 99}", exitWithCommand=True)
    stalled = await websocket(daemon)
    await subscribe(stalled, flood)
    await stalled.send_json(request("terminal.subscribe", "second", terminal=flood))
    watcher = (await rpc.call("terminal.subscribe", terminal=flood, encoding="binary"))["subscription"]
    while (await rpc.notification(watcher))[1]["offset"] < 30e6:
        pass
    await rpc.call("terminal.unsubscribe", subscription=watcher)
    await stalled.send_json(request("terminal.signal", "stop", terminal=flood, signal="KILL"))
    await rpc.wait(flood, "exit")
    exits = 0
    while exits < 2:
        exits += "terminal.exited" in str((await stalled.receive()).data[:60])


async def test_ending_one_blocked_stream_leaves_the_others_running(daemon, rpc, websocket):
    flood = await rpc.create(command=f"read; yes {'x' * 99} | head -n 300000", exitWithCommand=True)
    socket = await websocket(daemon)
    first = await subscribe(socket, flood)
    await socket.send_json(request("terminal.subscribe", terminal=flood, encoding="binary"))
    await rpc.call("terminal.send", terminal=flood, text="\r")
    await rpc.wait(flood, "exit")
    await socket.send_json(request("terminal.unsubscribe", subscription=first))
    async for frame in socket:
        if frame.type is aiohttp.WSMsgType.TEXT and frame.json().get("method") == "terminal.exited":
            assert frame.json()["params"]["subscription"] != first
            return
    raise AssertionError("the connection closed")


async def test_replies_that_are_not_read_do_not_pile_up(daemon, websocket):
    socket = await websocket(daemon)
    before = psutil.Process(daemon.process.pid).memory_info().rss
    for number in range(40):  # 300 MB of replies
        await socket.send_json([request("rpc.discover", number)] * 200)
    for number in range(40):
        assert f'"id":{number}}}]' in (await socket.receive_str())[-20:]
        assert psutil.Process(daemon.process.pid).memory_info().rss - before < 150e6


async def test_a_silent_client_is_closed_and_one_that_answers_pings_is_not(new_daemon, websocket):
    daemon = new_daemon().start(launcher=with_limits(PING_SECONDS=0.5))
    answering = await daemon.connect()
    silent = await websocket(daemon, autoping=False)
    while (frame := await silent.receive()).type is aiohttp.WSMsgType.PING:
        pass
    assert (frame.data, frame.extra) == (4002, "no heartbeat")
    await answering.call("status.get")
    await daemon.disconnect()


async def test_a_stop_closes_with_restarting(daemon, websocket):
    socket = await websocket(daemon)
    await socket.send_json(request("daemon.stop"))
    reply = await socket.receive_json()
    assert reply["result"] == {"runningTerminals": 0, "closedTerminals": 0, "warnings": []}
    frame = await socket.receive()
    assert (frame.data, frame.extra) == (1012, "restarting")
    assert daemon.process.wait(30) == 0


async def test_a_notification_takes_effect_although_its_sender_leaves_at_once(daemon, rpc, websocket):
    await rpc.call("events.subscribe")
    socket = await websocket(daemon)
    await socket.send_json({"jsonrpc": "2.0", "method": "terminal.create", "params": {"title": "unanswered"}})
    await socket.close()
    assert (await rpc.notification())[1]["terminal"]["title"] == "unanswered"
