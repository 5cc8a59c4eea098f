"""A key that arrives alone skips aiohttp's queue. That must change neither its bytes nor its place."""

import json
import random
import struct

import pytest

from orca_daemon.concurrency import Tasks
from orca_daemon.server.allowance import Allowance
from orca_daemon.server.inlet import Inlet
from tests.support.transports import request
from tests.terminals.helpers import program


def masked(payload, first=0x82, mask=b"\x01\x80\xff\x37"):
    body = bytes(byte ^ mask[at % 4] for at, byte in enumerate(payload))
    length = bytes([0x80 | len(body)]) if len(body) < 126 else struct.pack(">BH", 0xFE, len(body))
    return bytes([first]) + length + mask + body


@pytest.fixture
def inlet():
    delivered, taken = [], []
    inlet = Inlet(None, delivered.append, Allowance("control"), Tasks())
    inlet.shortcut = lambda frame: taken.append(frame) or True
    return inlet, delivered, taken


def test_every_short_frame_is_unmasked(inlet):
    inlet, delivered, taken = inlet
    dice = random.Random(1)
    payloads = [dice.randbytes(size) for size in range(4, 126)] + [bytes(5)]
    for payload in payloads:
        inlet.receive(masked(payload, mask=dice.randbytes(4)))
    assert (taken, delivered) == (payloads, [])


KEY = masked(b"\0\0\0\1k")


@pytest.mark.parametrize(
    "data",
    [KEY * 2, KEY[:-1], masked(b"abc"), masked(b"abcde", 0x81), masked(b"abcde", 0x02), masked(bytes(126))],
    ids=["two", "cut", "no subscription", "text", "fragment", "long"],
)
def test_anything_else_goes_to_aiohttp(inlet, data):
    inlet, delivered, taken = inlet
    inlet.receive(data)
    assert (taken, delivered) == ([], [data])


@pytest.mark.parametrize("size", [50, 1000])
def test_a_piece_of_a_message_is_never_taken_for_a_key(inlet, size):
    inlet, delivered, taken = inlet
    paste = masked(bytes(size) + KEY, mask=bytes(4))
    inlet.receive(paste + paste[:3])
    inlet.handled(size + len(KEY))
    inlet.receive(paste[3 : -len(KEY)])
    inlet.receive(KEY)
    inlet.handled(size + len(KEY))
    assert (taken, b"".join(delivered)) == ([], paste * 2)
    inlet.receive(KEY)
    assert taken == [b"\0\0\0\1k"]


async def test_keys_sends_and_batches_arrive_in_the_order_sent(rpc, tmp_path):
    source = f"""
        tty.setraw(0)
        print("READY")
        data = b""
        while not data.endswith(b"."):
            data += os.read(0, 65536)
        open("{tmp_path}/input", "wb").write(data)
    """
    handle = await program(rpc, source)
    subscription = (await rpc.call("terminal.subscribe", terminal=handle))["subscription"]
    dice, texts = random.Random(4), [f"{number} " for number in range(1500)]
    for text in texts:
        send = request("terminal.send", 0, terminal=handle, text=text)
        match dice.randrange(5):
            case 0:
                await rpc.socket.send_json(send)
            case 1:
                del send["id"]
                read = {"jsonrpc": "2.0", "method": "terminal.read", "params": {"terminal": handle}}
                await rpc.socket.send_str(json.dumps([read, {"jsonrpc": "2.0", "method": "none"}, send]))
            case _:
                await rpc.type(subscription, text.encode())
        if dice.random() < 0.1:
            await rpc.call("terminal.show", terminal=handle)  # so that the next key arrives alone
    await rpc.type(subscription, b".")
    await rpc.wait(handle, "exit")
    assert (tmp_path / "input").read_text() == "".join(texts) + "."
