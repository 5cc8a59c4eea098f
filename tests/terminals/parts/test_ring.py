import mmap
import os
import random

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.output.ring import RESIZES_KEPT, Resize, Ring
from orca_daemon.terminals.storage.memory import Memory, Slot
from tests.support.programs import posix_only

SIZE = 100_000


def new_ring():
    memory = mmap.mmap(-1, Ring.bytes_needed(SIZE))
    return memory, Ring.create(memory, SIZE, 80, 24)


def test_any_stretch_still_in_the_ring_reads_back():
    chance, (_, ring), everything = random.Random(1), new_ring(), bytearray()
    for _ in range(200):
        data = chance.randbytes(chance.randrange(30_000))
        ring.append(data, b"")
        everything += data
        assert (ring.start, ring.end) == (max(0, len(everything) - SIZE), len(everything))
        start = chance.randint(ring.start, ring.end)
        stop = chance.randint(start, ring.end)
        assert ring.read(start, stop) == everything[start:stop]


def test_a_write_cut_short_leaves_the_ring_as_it_was(monkeypatch):
    memory, ring = new_ring()
    for _ in range(9):
        ring.append(b"a" * 60_000, b"\x1b[")
    monkeypatch.setattr(ring, "_commit", lambda: None)
    ring.append(b"b" * 60_000, b"")
    ring.resize(1, 1)
    reopened = Ring(memory)
    assert (reopened.end, reopened.resizes, reopened.filter_state) == (540_000, 1, b"\x1b[")
    assert reopened.read(reopened.start, reopened.end) == b"a" * SIZE


def test_resizes_come_at_their_place():
    _, ring = new_ring()
    ring.append(b"abc", b"")
    ring.resize(10, 5)
    ring.resize(11, 6)
    ring.append(b"de", b"")
    cursor = ring.seek(1)
    steps = list(iter(lambda: ring.advance(cursor, 100), b""))
    assert steps == [Resize(1, 80, 24), b"bc", Resize(3, 10, 5), Resize(3, 11, 6), b"de"]


def test_an_offset_whose_size_is_forgotten_is_outside_the_ring():
    _, ring = new_ring()
    for number in range(RESIZES_KEPT + 10):
        ring.append(b"x", b"")
        ring.resize(1 + number % 500, 5)
    assert ring.seek(5) is None
    assert ring.seek(ring.end + 1) is None
    assert ring.earliest().offset == 11


def test_a_ring_from_a_newer_version_is_refused():
    memory, _ = new_ring()
    memory[4] += 1
    with pytest.raises(OrcaError, match="newer"):
        Ring(memory)


@posix_only
def test_slots_outlive_their_writer_and_leave_the_ring_alone():
    memory, mapped = Memory.create(SIZE, shared=True)
    ring = Ring.create(mapped, SIZE, 80, 24)
    for number in range(RESIZES_KEPT * 2):
        ring.resize(1 + number % 500, 5)
    for value in (b"first", b"second, longer", b"3"):
        memory.store(Slot.RECORD, value)
    reopened, mapped = Memory.open(memory.descriptor)
    assert [reopened.load(slot) for slot in Slot] == [b"3"] + [b""] * (len(Slot) - 1)
    assert Ring(mapped).resize_at(ring.resizes - 1) == ring.resize_at(ring.resizes - 1)
    memory.close()


@posix_only
def test_slots_never_overlap_and_the_file_stays_short():
    chance, (memory, mapped) = random.Random(2), Memory.create(SIZE, shared=True)
    values = dict.fromkeys(Slot, b"")
    Ring.create(mapped, SIZE, 80, 24)
    for _ in range(2000):
        slot = chance.choice(list(Slot))
        values[slot] = chance.randbytes(chance.choice([0, 10, 1000, 20_000]) + chance.randrange(2))
        memory.store(slot, values[slot])
        if chance.random() < 0.1:
            memory, _ = Memory.open(memory.descriptor)
        assert {slot: memory.load(slot) for slot in Slot} == values
    assert os.fstat(memory.descriptor).st_size < Ring.bytes_needed(SIZE) + 10 * 20_001
    memory.close()
