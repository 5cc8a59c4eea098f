"""The feed's states, with no daemon: the table itself, then a stream on a connection that the test plays."""

import asyncio

import pytest

from orca_client import AsyncStream, LinkChanged, OrcaError, Output
from orca_client._connector import Connector
from orca_client._feed_state import TRANSITIONS, Event, State, after

DOWN, UP = LinkChanged(connected=False), LinkChanged(connected=True)


@pytest.mark.parametrize(
    ("events", "state"),
    [
        ("ASK GRANT", State.LIVE),
        ("ASK FAIL", State.NEW),
        ("ASK GRANT DROP TELL ASK FAIL ASK GRANT TELL", State.LIVE),
        ("ASK GRANT DROP TELL ASK GRANT DROP", State.OFFLINE),
        ("ASK GRANT REVOKE", State.REVOKED),
        ("ASK CLOSE CLOSE", State.CLOSING),
        ("ASK CLOSE GRANT DROP", State.CLOSED),
    ],
)
def test_where_events_lead(events, state):
    reached = State.NEW
    for name in events.split():
        reached = after(reached, Event[name])
    assert reached is state


def reachable(start):
    found = {start}
    while more := {state for known in found for state in TRANSITIONS[known].values()} - found:
        found |= more
    return found


def test_every_state_can_be_reached_and_closed_and_none_comes_back_to_life():
    assert reachable(State.NEW) == set(State)
    assert {after(state, Event.CLOSE) for state in State} == {State.CLOSING, State.CLOSED}
    assert reachable(State.CLOSING) == {State.CLOSING, State.CLOSED}
    assert reachable(State.REVOKED) == {State.REVOKED, State.CLOSED}


def test_a_second_subscription_is_a_fault():
    with pytest.raises(RuntimeError, match="LIVE cannot ASK"):
        after(State.LIVE, Event.ASK)


class PlayedConnection:
    """Each `terminal.subscribe` waits in `asked` until the test answers it."""

    alive, revoked = True, False

    def __init__(self):
        self.streams, self.notified, self.asked = {}, [], asyncio.Queue()

    async def call(self, method, params, on_result=None):
        if method == "terminal.show":
            return {"terminal": {"handle": "term_1"}}
        reply = asyncio.Future()
        self.asked.put_nowait((params, on_result, reply))
        return await reply

    async def notify(self, method, params):
        self.notified.append(method)

    async def close(self):
        self.drop()

    async def grant(self):
        params, on_result, reply = await self.asked.get()
        on_result({"subscription": 1, "epoch": 7})
        reply.set_result(None)
        return params

    async def refuse(self, code):
        _, _, reply = await self.asked.get()
        reply.set_exception(OrcaError(code, "Refused."))

    def drop(self):
        while self.streams:
            self.streams.popitem()[1].lose(self)


@pytest.fixture
def connection():
    return PlayedConnection()


@pytest.fixture
async def connector(connection, short_clock):
    connector = Connector(None, None, autostart=False)
    connector._connection = connection
    yield connector
    await connector.close()


@pytest.fixture
async def stream(connector, connection):
    stream = AsyncStream(connector, "title", 0, None, {"window": 1000})
    await asyncio.gather(stream.__aenter__(), connection.grant())
    return stream


async def test_the_backlog_comes_before_the_loss_and_the_stream_resumes_after_it(stream, connection):
    stream.take(Output(1, 0, b"abc"))
    connection.drop()
    assert [await anext(stream), await anext(stream)] == [Output(1, 0, b"abc"), DOWN]
    resumed = asyncio.create_task(anext(stream))
    await connection.refuse("runtime_unavailable")
    params = await connection.grant()
    assert (params["terminal"], params["offset"], params["epoch"]) == ("term_1", 3, 7)
    assert await resumed == UP


async def test_a_return_that_the_consumer_missed_is_not_mentioned(stream, connection):
    connection.drop()
    assert await anext(stream) == DOWN
    resumed = asyncio.create_task(anext(stream))
    await connection.grant()
    connection.drop()
    await connection.grant()
    assert await resumed == UP
    stream.take(Output(1, 0, b"abc"))
    assert await anext(stream) == Output(1, 0, b"abc")


async def test_a_revoked_stream_hands_out_its_backlog_and_asks_no_more(stream, connection):
    stream.take(Output(1, 0, b"abc"))
    connection.revoked = True
    connection.drop()
    assert (await anext(stream)).data == b"abc"
    for attempt in (anext(stream), stream.write(b"x")):
        with pytest.raises(OrcaError, match="revoked"):
            await attempt
    assert connection.asked.empty()


async def test_the_first_attempt_is_not_repeated_unasked(connector, connection):
    stream = AsyncStream(connector, "title", 0, None, {"window": 1000})
    with pytest.raises(OrcaError, match="Refused"):
        await asyncio.gather(stream.__aenter__(), connection.refuse("runtime_unavailable"))
    await asyncio.gather(stream.__aenter__(), connection.grant())
    assert stream.epoch == 7


async def test_a_subscription_that_is_granted_after_the_close_is_ended(connector, connection):
    stream = AsyncStream(connector, "title", 0, None, {"window": 1000})
    entering = asyncio.create_task(stream.__aenter__())
    connection.asked.put_nowait(await connection.asked.get())
    entering.cancel()
    await asyncio.gather(stream.close(), stream.close(), connection.grant())
    assert (connection.notified, connection.streams) == (["terminal.unsubscribe"], {})


async def test_closing_the_client_joins_a_stream_that_is_still_trying(stream, connection, connector):
    connection.drop()
    assert await anext(stream) == DOWN
    reading = asyncio.create_task(anext(stream, "the end"))
    await connection.asked.get()
    await connector.close()
    assert asyncio.all_tasks() - {reading} == {asyncio.current_task()}
    assert await reading == "the end"
