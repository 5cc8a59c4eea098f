import random

import pytest

from orca_daemon.screen import Mark, OutputFilter, Screen
from tests.screen.fragments import FRAGMENTS
from tests.screen.vocabulary import QUERIES, chunks, sequences
from tests.support.xterm import difference


def scan(pieces):
    """Filter as if the daemon crashed and came back after every read."""
    state, data, queries, marks = b"", b"", [], []
    for piece in pieces:
        scanner = OutputFilter(state)
        result = scanner.feed(piece)
        state = scanner.state
        assert len(state) <= 2048
        queries += [(len(data) + at, query) for at, query in result.queries]
        marks += [m._replace(start=m.start + len(data), end=m.end + len(data)) for m in result.marks]
        data += result.data
    return data + OutputFilter(state).flush(), queries, marks


def scan_every_way(data):
    whole = scan([data])
    assert scan(data[n : n + 1] for n in range(len(data))) == whole
    for cut in range(min(len(data), 100)):
        assert scan([data[:cut], data[cut:]]) == whole
    return whole


@pytest.mark.parametrize("query", [query.encode() for query in QUERIES])
def test_a_query_is_removed_and_reported_in_place(query):
    assert scan_every_way(b"ab" + query + b"cd" + query) == (b"abcd", [(2, query), (4, query)], [])


@pytest.mark.parametrize(
    ("spelling", "left", "query"),
    [
        (b"\xc2\x9b6n", b"", b"\x1b[6n"),
        (b"\x1b[0006;1n", b"", b"\x1b[0006;1n"),
        (b"\x1b[6\r\nn", b"\r\n", b"\x1b[6n"),
        (b"\x1b\a[\x7f6\xff\xef\xbb\xbfn", b"\a", b"\x1b[6n"),
        (b"\xc2\x9d011;\n?\xc2\x9c", b"", b"\x1b]011;?\x1b\\"),
        (b"\x1b]11;?\x1b[1m", b"\x1b[1m", b"\x1b]11;?"),
        (b"\x1bP\n1$qm\x1b\\", b"", b"\x1bP1$qm\x1b\\"),
        (b"\x1b]4;1;red;2;?\a", b"\x1b]4;1;red\a", b"\x1b]4;1;red;2;?\a"),
    ],
)
def test_odd_spellings(spelling, left, query):
    data, queries, _ = scan_every_way(spelling)
    assert (data, [found for _, found in queries]) == (left, [query])


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        (b"\x1b[6", b"n"),
        (b"\x1b", b"[c"),
        (b"\xc2", b"\x9b6n"),
        (b"\xe6\xbc", b"\xa2"),
        (b"\x1b]0;t", b"x\a"),
    ],
)
def test_a_query_that_cut_something_short_leaves_a_cancel(start, rest):
    data, queries, _ = scan_every_way(start + b"\x1b[5n\x1b[5n" + rest)
    assert data == start + b"\x18" + rest
    assert queries == [(len(start) + 1, b"\x1b[5n")] * 2


@pytest.mark.parametrize(
    "data",
    [
        *[b"\x1b]52;c;aGk=\a", b"\x1b]11;#000\a", b"\x1b]0;why?\a", b"\x1b]8;;http://a/?\a", b"\x1b[22;0t"],
        *[b"\x1b[u", b"\x1b[>1u", b"\x1b[>4;2m", b"\x1b[>4n", b"\x1b[2 q", b"\x1b[!p", b"\x1bc", b"\x1b(Z"],
        *[b"\x1b[6\x18n", b"\x1b[6", b"\x1b]11;?", b"\x1b", b"\xc2", b"\x9b6n", bytes(range(256))],
    ],
)
def test_anything_else_passes_exactly(data):
    assert scan_every_way(data) == (data, [], [])


@pytest.mark.parametrize("data", [b"\x1b]0;title", b"\x1b]52;c;aGk", b"\x1bPq#0", b"\x1b#", b"\xe6\xbc"])
def test_what_cannot_be_a_query_is_not_held(data):
    assert OutputFilter().feed(data).data == data


def test_the_ground_state_is_empty():
    scanner = OutputFilter()
    for piece in b"\x1b]0;", "é\a\x1b[".encode(), b"6n\xc3", b"\xa9":
        scanner.feed(piece)
    assert scanner.state == b""


@pytest.mark.parametrize(
    "query",
    [
        b"\x1b[" + b"0" * 5000 + b"6n",
        b"\x1b[6" + b";" * 5000 + b"n",
        b"\x1b[6" + b"\0" * 5000 + b"n",
        b"\x1b" + b"\xff" * 5000 + b"[c",
        b"\x1b]" + b"0" * 5000 + b"11;?\a",
        b"\x1b]4;1;?" + b";2;red" * 1000 + b"\x1b\\",
        b"\x1b]4" + b";2;red" * 1000 + b";1;?\a",
        b"\x1bP$q" + b"m" * 5000 + b"\x1b\\",
        b"\x1bP" + b"0" * 5000 + b"$qm\x1b\\",
    ],
    ids=lambda query: query[:8],
)
def test_a_query_too_long_to_hold_is_cancelled(xterm, query):
    assert xterm.run(10, 2, query)["replies"]
    for seed in range(3):
        data, _, _ = scan(chunks(random.Random(seed), query + b"after"))
        state = xterm.run(10, 2, data)
        assert (state["replies"], state["main"]["rows"][0]["text"]) == ([], "after")


def test_prompt_marks_stay_in_the_stream_and_are_located():
    data = b"\xc3\xa9\x1b]133;A;k=v\a$ \x1b[c\x1b]133;B\x1b\\\x1b]133;D;130;x\a\x1b]133;D\a\x1b]133;Do\a"
    kept, _, marks = scan_every_way(data)
    assert kept == data.replace(b"\x1b[c", b"")
    assert marks == [
        Mark(2, 14, "A", None),
        Mark(16, 25, "B", None),
        Mark(25, 39, "D", 130),
        Mark(39, 47, "D", None),
    ]


def test_no_query_survives_or_arises_from_shuffled_fragments(xterm):
    for seed in range(2000):
        rng = random.Random(seed)
        data = b"".join(rng.choices(FRAGMENTS, k=40)) + b"\x1b[m"
        kept, queries, marks = scan([data])
        assert scan(chunks(rng, data)) == (kept, queries, marks), data
        assert scan([kept])[:2] == (kept, []), data
        assert xterm.run(10, 2, kept)["replies"] == [], data


def test_removing_queries_does_not_change_the_screen(xterm):
    for seed in range(200):
        rng = random.Random(seed)
        pieces = sequences(rng, 10, 4, 30)
        for _ in range(5):
            pieces.insert(rng.randint(0, len(pieces)), rng.choice(QUERIES) + "\x1b[C")
        data = "".join(pieces).encode()
        kept = scan(chunks(rng, data))[0]
        assert not difference(xterm.run(10, 4, kept), xterm.run(10, 4, data) | {"replies": []}), data
        screen = Screen(10, 4)
        screen.feed(data)
        assert not OutputFilter().feed(screen.snapshot().encode()).queries
