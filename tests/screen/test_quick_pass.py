"""The filter's quick pass, compiled or not, must change nothing but the time that the filter takes."""

import importlib
import itertools
import random

import pytest

from orca_daemon.screen import OutputFilter
from orca_daemon.screen.filter import output_filter, quick, scan
from tests.screen.fragments import FRAGMENTS
from tests.screen.vocabulary import QUERIES, sequences
from tests.support.programs import missing


@pytest.fixture(params=["python", "compiled"])
def skip_harmless(request):
    if request.param == "python":
        return quick.skip_harmless_in_python
    try:
        return importlib.import_module("orca_daemon.screen.filter._quick").skip_harmless
    except ImportError:
        missing("the compiled extension (scripts/build_extension.py)")


@pytest.fixture
def assert_same_as_scan(skip_harmless, monkeypatch):
    """Compare every read's result, and the state after it, with those of `Scan` alone."""

    def check(reads):
        monkeypatch.setattr(output_filter, "skip_harmless", skip_harmless)
        monkeypatch.setattr(scan, "skip_harmless", skip_harmless)
        subject = OutputFilter()
        results = [(subject.feed(read), subject.state) for read in reads]
        monkeypatch.setattr(scan, "skip_harmless", lambda data, start: start)
        sent = held = b""
        for read, (result, state) in zip(reads, results, strict=True):
            thorough, skipped = scan.Scan(sent + held + read, len(sent)), len(sent)
            sent, held = thorough.run()
            expected = thorough.out[skipped:], thorough.queries, thorough.marks, sent + held
            assert (result.data, list(result.queries), list(result.marks), state[2:]) == expected, reads

    return check


def test_random_output_cut_at_random_bytes(assert_same_as_scan):
    for seed in range(500):
        rng = random.Random(seed)
        pieces = [piece.encode() for piece in sequences(rng, 80, 24, 100)]
        pieces += rng.choices(FRAGMENTS, k=rng.choice([0, 5, 200]))
        pieces += [query.encode() for query in rng.choices(QUERIES, k=2)]
        pieces += ["\x1b]0;✳ a · b\a".encode(), b"text " * rng.randrange(50)]
        rng.shuffle(pieces)
        data = b"".join(pieces)
        cuts = sorted(rng.choices(range(len(data)), k=rng.choice([1, 5, 100])))
        assert_same_as_scan([data[start:end] for start, end in itertools.pairwise([0, *cuts, None])])


def test_every_byte_at_every_point_of_a_sequence(assert_same_as_scan):
    starts = [b"", b"\xc2", *(b"\x1b" + start for start in b" [ [6 [18 [> [= [? [?6 ( ] ]1 ]0;t".split(b" "))]
    starts += [b"\x1b]7501", b"\x1b]7501;", b"\x1b]7501;s", b"\x1b]7501;s\x1b"]
    for start, byte in itertools.product(starts, range(256)):
        for rest in b"", b"6n", b"?\a", b";?\a", b"\x1b[c":
            assert_same_as_scan([start + bytes([byte]) + rest])


def test_it_stops_at_a_query_wherever_that_lies(skip_harmless):
    common = "é\x1b[1;31m\x1b[?25l\x1b(B\x1b[2;3H\x1b]8;;http://a\x1b\\\x1b]0;✳\a\x1b[>1u°\r\n".encode() * 3
    common += b"\x1b]7501;state=idle\a\x1b]7501;state=done\x1b\\"
    for padding in range(130):
        harmless = b"x" * padding + common + b"x" * padding
        assert skip_harmless(harmless, 0) == len(harmless)
        for query in b"\x1b[6n", b"\xc2\x9b6n":
            assert skip_harmless(b"\x1bZ" + harmless + query + harmless, 2) == 2 + len(harmless)


@pytest.mark.parametrize(
    ("state", "rest", "data", "queries"),
    [
        (b"\x00\x00\x1b(", b"Bx", b"\x1b(Bx", []),
        (b"\x00\x00\x1b[6", b"nx", b"x", [(0, b"\x1b[6n")]),
        (b"\x00\x02\xe6\xbc", b"\xa2", b"\xa2", []),
        (b"\x00\x01\xe6\x1b[", b"c", b"\x18", [(1, b"\x1b[c")]),
        (b"\x00\x00\xc2", b"\x9b5n", b"", [(0, b"\x1b[5n")]),
        (b"\x00\x05\x1b]0;t", b"\x1b[cx", b"\x18x", [(1, b"\x1b[c")]),
        (b"\x00\x00\x1b]11;?\x1b", b"\\x", b"x", [(0, b"\x1b]11;?\x1b\\")]),
        (b"\x00\x03\x1b[0", b"6nx", b"\x18x", []),
    ],
)
def test_the_states_of_shared_memory_version_1_carry_on(state, rest, data, queries):
    result = OutputFilter(state).feed(rest)
    assert (result.data, list(result.queries)) == (data, queries)
