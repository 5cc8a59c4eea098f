import mmap

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.ring import Ring
from orca_daemon.terminals.storage import journal
from orca_daemon.terminals.storage.record import Checkpoint

SIZE = 1000


def entries(*steps):
    """One entry for each step, which is output or a size."""
    ring = Ring.create(mmap.mmap(-1, Ring.bytes_needed(SIZE)), SIZE, 20, 5)
    for step in steps:
        start = ring.latest()
        ring.append(step, b"") if isinstance(step, bytes) else ring.resize(*step)
        yield journal.entry_since(ring, start, 1.5)


def replayed(data, offset=0):
    screen, place = Screen(20, 5), Checkpoint(1, offset, 1, None, b"")
    journal.replay(data, screen, place, "The journal")
    return screen.read(None, None).lines, screen.cols, place.offset


def test_output_and_resizes_are_replayed_in_order():
    data = b"".join(map(journal.encode, entries(b"one\r\n\xe6\x97", (10, 4), b"\xa5two")))
    assert replayed(data) == (["one", "日two"], 10, 11)


def test_entries_from_before_the_stored_screen_are_passed_over():
    assert replayed(b"".join(map(journal.encode, entries(b"old", b"new"))), offset=3) == (["new"], 20, 6)


def test_a_journal_cut_anywhere_gives_its_whole_entries():
    first, second = map(journal.encode, entries(b"one", b"two"))
    for size in range(len(second)):
        assert replayed(first + second[:size]) == (["one"], 20, 3)
        assert replayed(first + bytes(size)) == (["one"], 20, 3)


def test_output_that_has_left_the_ring_makes_no_entry():
    assert list(entries(bytes(SIZE + 1))) == [None]


def test_a_journal_from_a_newer_version_is_refused():
    (entry,) = entries(b"text")
    entry.version += 1
    with pytest.raises(OrcaError, match="newer"):
        replayed(journal.encode(entry))
