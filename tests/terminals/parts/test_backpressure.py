import mmap
import random

from orca_daemon.terminals.output.backpressure import MARGIN, BackPressure
from orca_daemon.terminals.output.ring import Cursor, Ring
from tests.terminals.parts.fakes import Pty

SIZE = 2**20
BATCH = bytes(64 * 1024)


def new_pressure():
    ring = Ring.create(mmap.mmap(-1, Ring.bytes_needed(SIZE)), SIZE, 80, 24)
    return ring, BackPressure(ring), Pty()


def flood(ring, pressure, pty, batches=100):
    for _ in range(batches):
        if not pty.paused:
            ring.append(BATCH, b"")
            pressure.update()


def test_a_program_with_no_hold_is_never_paused():
    ring, pressure, pty = new_pressure()
    pressure.start(pty.set_paused)
    flood(ring, pressure, pty)
    assert ring.end == 100 * len(BATCH)


def test_a_hold_from_before_the_start_pauses_at_once():
    ring, pressure, pty = new_pressure()
    pressure.hold(Cursor(0, 0))
    flood(ring, pressure, pty, batches=12)
    pty.start(None)
    pressure.start(pty.set_paused)
    assert pty.paused


def test_a_stopped_program_stays_paused():
    _, pressure, pty = new_pressure()
    pressure.start(pty.set_paused)
    pressure.hold(cursor := Cursor(0, 0))
    pressure.stop()
    pressure.release(cursor)
    assert pty.paused


def test_the_program_is_paused_exactly_while_the_slowest_hold_is_in_danger():
    chance, (ring, pressure, pty), holds = random.Random(4), new_pressure(), []
    pressure.start(pty.set_paused)
    for _ in range(3000):
        action = chance.randrange(8)
        if action == 0 and len(holds) < 4:
            holds.append(Cursor(chance.randint(ring.start, ring.end), 0))
            pressure.hold(holds[-1])
        elif action == 1 and holds:
            pressure.release(holds.pop(chance.randrange(len(holds))))
        elif action < 4 and holds:
            cursor = chance.choice(holds)
            cursor.offset = chance.randint(cursor.offset, ring.end)
            pressure.update()
        else:
            flood(ring, pressure, pty, batches=3)
        slowest = min((cursor.offset for cursor in holds), default=ring.end)
        assert slowest >= ring.start
        assert pty.paused == (ring.end - slowest >= SIZE - MARGIN)
