import mmap
from unittest.mock import Mock

import pytest

from orca_daemon.concurrency import Changes
from orca_daemon.screen import Screen
from orca_daemon.terminals.output import reader
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.ring import Ring
from orca_daemon.terminals.output.screen import KeptScreen


@pytest.mark.parametrize("quick_limit", [0, 1], ids=["read by read", "gathered"])
def test_a_query_and_the_end_of_a_batch_find_the_screen_up_to_date(monkeypatch, quick_limit):
    monkeypatch.setattr(reader, "_QUICK_SECONDS_PER_BYTE", quick_limit)
    size = 64 * 1024  # so that the ring wraps
    ring, screen = Ring.create(mmap.mmap(-1, Ring.bytes_needed(size)), size, 80, 24), Screen(80, 24)
    answers, lines = [], [f"line {number:05}" for number in range(30_000)]
    subject = reader.Reader(
        Output(ring, KeptScreen(ring, screen, screen.engine), Changes()), answers.append, Mock()
    )
    for batch in range(0, len(lines), 3000):
        for read in range(batch, batch + 3000, 300):
            subject.take("".join(f"\r\n{line}" for line in lines[read : read + 300]).encode())
            if read == batch + 900:
                subject.take(b"\b\b\x1b[6n\x1b[2C")
        assert subject.end_batch()
        assert screen.read(None, 3000).lines == lines[batch : batch + 3000]
    assert answers == [b"\x1b[24;9R"] * 10
