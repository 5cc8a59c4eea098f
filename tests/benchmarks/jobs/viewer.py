"""What the owner notices while a `view` device asks for as much costly work as it may."""

import collections
import contextlib
import json
import multiprocessing
import threading
import time

from tests.benchmarks import usage
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.keyboard import echo_times, start_echoing
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds
from tests.benchmarks.websocket import TEXT, WebSocket
from tests.support.transports import LISTEN, pair, request

_ECHO, _KEYS, _RUN = "Slowest echo, ms", "Slowest `send`, ms", "Slowest `run`, ms"
_GROWTH = "The daemon's growth, MiB"


def _floods(handle, share):
    """Each flood's name, its messages, and whether the device reads the replies."""

    def calls(count, verb, params=lambda number: {}):
        return [request(f"terminal.{verb}", n, terminal=handle, **params(n)) for n in range(count // share)]

    def wait(pattern, **params):
        return {"for": "text", "pattern": pattern, "timeoutMs": 60_000, **params}

    costly = calls(256, "wait", lambda n: wait(rf"\pL{{300}}{n}"))
    snapshots = calls(1500, "snapshot")
    replays = calls(2000, "wait", lambda n: wait(f"never printed {n}", since=0))
    reads = calls(2048, "read", lambda n: {"limit": 10_000})
    searches = calls(1000, "search", lambda n: {"pattern": f".|{n}", "limit": 10_000, "context": 2})
    return [
        (f"A batch of {len(costly):,} waits with costly patterns", [costly], True),
        (f"{len(snapshots):,} snapshots", snapshots, True),
        (f"{len(searches):,} searches that match every line", searches, True),
        (f"{len(replays):,} text waits from offset 0", replays, True),
        (f"{len(reads):,} full reads, with no reply read", reads, False),
    ]


def measure(bench):
    table, log = Table("While a `view` device floods the daemon"), bench.workloads.long("log")
    names = [name for name, *_ in _floods(None, bench.size.viewer_share)]
    for number, name in enumerate(names):
        # A new daemon for each, because one that has grown would hide the next flood's growth.
        with (
            bench.hosts(Orca, arguments=LISTEN) as (orca,),
            orca.terminal() as watched,
            orca.terminal() as other,
        ):
            log.fill_scrollback(watched)
            start_echoing(watched)
            orca.screen(watched)
            _, messages, reads_replies = _floods(watched.handle, bench.size.viewer_share)[number]
            token, pid = pair(orca.daemon, "view")["token"], orca.process.pid
            usage.reset_peak(pid)
            before = usage.peak(pid)
            with _device(orca.port, token, messages, reads_replies) as replies:
                for row, times in _work_as_owner(watched, other, bench.size.viewer_seconds).items():
                    table.add(name, row, max(times))
                table.add(name, _GROWTH, (usage.peak(pid) - before) / 1024)
            table.add(name, "Calls answered", replies[False])
            table.add(name, "Calls refused", replies[True])
    yield table
    for column, what, unit, limit in (
        (_ECHO, "slowest key echo", " ms", 1000),
        (_KEYS, "slowest `send`", " ms", 1000),
        (_RUN, "slowest `run`", " ms", 1000),
        (_GROWTH, "the daemon's growth", " MiB", 200),
    ):
        worst = max(table.worst(name, column) for name in names)
        yield Result(f"Beside a `view` device's flood, {what}", worst, unit, "under", limit)


def _work_as_owner(watched, other, seconds):
    """Type into the terminal that the device is asking about, and run commands in another."""

    def send():
        watched.ask("send", text="y")
        watched.until(b"y")

    def run():
        assert other.ask("run", command="true")["exitCode"] == 0

    times, end = collections.defaultdict(list), time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        times[_ECHO] += echo_times(watched, 1)
        times[_KEYS].append(milliseconds(send))
        times[_RUN].append(milliseconds(run))
    return times


@contextlib.contextmanager
def _device(port, token, messages, reads_replies):
    """Flood from another process, so that reading the replies does not delay the owner's client.

    Yields the counts of replies, indexed by whether they were refusals.
    """
    processes = multiprocessing.get_context("spawn")
    replies, begun = processes.RawArray("i", 2), processes.Event()
    device = processes.Process(target=_flood, args=(port, token, messages, reads_replies, replies, begun))
    device.start()
    try:
        assert begun.wait(60), "the device did not connect"
        yield replies
        assert device.is_alive(), "the device's flood ended early"
    finally:
        device.kill()
        device.join()


def _flood(port, token, messages, reads_replies, replies, begun):
    """Send all the messages, and again each time that all are answered."""
    websocket = WebSocket(port, "/rpc", [f"Authorization: Bearer {token}"])
    payloads = [json.dumps(message).encode() for message in messages]

    def send_all():
        for payload in payloads:
            websocket.send(TEXT, payload)

    begun.set()
    while reads_replies:
        threading.Thread(target=send_all).start()  # the daemon may take no more calls until we read
        unanswered = len(payloads)
        while unanswered:
            received = websocket.socket.recv(2**20)
            assert received, "the daemon closed the device's connection"
            for _, payload in websocket.messages(received):
                message = json.loads(payload)
                for reply in message if isinstance(message, list) else [message]:
                    code = reply.get("error", {}).get("data", {}).get("code")
                    assert "result" in reply or code == "limit_exceeded", reply
                    replies["error" in reply] += 1
                unanswered -= 1
    send_all()
    threading.Event().wait()
