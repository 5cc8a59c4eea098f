import asyncio
import random

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.input.queue import InputQueue, Item
from tests.terminals.parts.fakes import Clock, Pty


class Watcher:
    prompt = False

    def __init__(self):
        self.seen = []

    def at_prompt(self):
        return self.prompt

    def on_input(self, data):
        self.seen.append(data)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(asyncio, "get_running_loop", lambda clock=Clock(): clock)  # noqa: B008
    return asyncio.get_running_loop()


def new_queue(room=2**30, limit=100_000):
    pty, watcher = Pty(room), Watcher()
    return InputQueue(pty, limit, watcher, lambda: None), pty, watcher


def item(data, **options):
    return Item(data, len(data), **options)


def test_input_arrives_whole_and_in_order_however_the_pty_takes_it():
    chance, (queue, pty, watcher), sent = random.Random(3), new_queue(room=0, limit=10**7), []
    for _ in range(300):
        sent.append(chance.randbytes(chance.randrange(1, 40_000)))
        queue.add(item(sent[-1]))
        pty.make_room(chance.randrange(35_000))
    pty.make_room()
    assert (pty.written, watcher.seen, bool(queue)) == (b"".join(sent), sent, False)


def test_keys_keep_their_place_and_arrive_whole():
    chance, (queue, pty, watcher), sent = random.Random(5), new_queue(room=0), []
    for _ in range(300):
        sent.append(chance.randbytes(chance.randrange(1, 8)))
        queue.add_keys(sent[-1]) if chance.random() < 0.8 else queue.add(item(sent[-1]))
        pty.make_room(chance.randrange(12))
    pty.make_room()
    assert (pty.written, watcher.seen, bool(queue)) == (b"".join(sent), sent, False)


def test_a_send_past_the_limit_is_refused_whole_and_room_comes_back():
    queue, pty, _ = new_queue(room=0, limit=10)
    queue.add(item(b"123456"))
    with pytest.raises(OrcaError, match="inputBytes"):
        queue.add(item(b"ab"), item(b"cde"))
    pty.make_room(1)
    queue.add(item(b"ab"), item(b"cde"))
    pty.make_room()
    assert pty.written == b"123456abcde"


def test_an_answer_overtakes_queued_input_but_never_splits_an_item():
    queue, pty, _ = new_queue(room=2)
    queue.add(item(b"first"), item(b"second"))
    queue.add_urgent(b"<answer>")
    pty.make_room()
    assert pty.written == b"first<answer>second"


def test_held_input_waits_and_is_encoded_only_when_it_goes(clock):
    (queue, pty, _), modes = new_queue(), [b"early"]
    queue.set_held(True)
    queue.add(Item(lambda: modes[0], 1))
    queue.add_urgent(b"launch ")
    queue.set_held(False)
    assert pty.written == b"launch "
    modes[0] = b"late"
    clock.advance(0)
    assert pty.written == b"launch late"


def test_enter_keeps_its_distance_from_when_the_program_read_the_text(clock):
    queue, pty, _ = new_queue()
    pty.unread = 4
    queue.add(item(b"text"), item(b"\r", gap=0.25), item(b"next"))
    clock.advance(5)
    pty.unread = 0
    clock.advance(0.2)
    assert pty.written == b"text"
    clock.advance(0.1)
    assert pty.written == b"text\rnext"


def test_enter_also_waits_until_the_program_has_drawn_the_text(clock):
    (queue, pty, _), enter, drawn = new_queue(), item(b"\r", gap=0.25), []
    enter.caught_up = lambda: bool(drawn)
    queue.add(item(b"text"), enter)
    clock.advance(2)
    drawn.append(True)
    clock.advance(0.2)
    assert pty.written == b"text"
    clock.advance(0.1)
    assert pty.written == b"text\r"


def test_enter_waits_for_a_program_that_has_become_busy_during_the_gap(clock):
    (queue, pty, _), enter, busy = new_queue(), item(b"\r", gap=0.25), []
    enter.caught_up = lambda: not busy
    queue.add(item(b"text"), enter)
    clock.advance(0.1)
    busy.append(True)
    clock.advance(2)
    assert pty.written == b"text"
    busy.clear()
    clock.advance(0.1)
    assert pty.written == b"text\r"


@pytest.mark.parametrize("reader", ["shell", "kernel"])
def test_a_reader_of_whole_lines_needs_no_gap(reader):
    queue, pty, watcher = new_queue()
    watcher.prompt, pty.canonical = reader == "shell", reader == "kernel"
    queue.add(item(b"text"), item(b"\r", gap=0.25))
    assert pty.written == b"text\r"


def test_an_interrupt_drops_the_queue_and_closes_a_paste_that_it_cuts(clock):
    queue, pty, _ = new_queue(room=3)
    queue.add(item(b"<paste>", closer=b">"), item(b"more"))
    assert queue.interrupt() == 8
    queue.add(item(b"after"))
    pty.make_room()
    assert pty.written == b"<pa>\x03"
    clock.advance(1)
    assert pty.written == b"<pa>\x03after"


def test_guarded_input_is_dropped_once_its_program_has_left():
    queue, pty, _ = new_queue(room=2)
    queue.add(item(b"agent", guard=pty.job), item(b"\r", guard=pty.job), item(b"anyone"))
    pty.job += 1
    pty.make_room()
    assert pty.written == b"aganyone"


def test_only_unguarded_input_is_handed_over():
    queue, pty, _ = new_queue(room=2)
    queue.add(item(b"begun"), item(b"guarded", guard=pty.job), item(b"!"))
    assert (queue.take_all(guarded=False), bool(queue)) == (b"gun!", False)
