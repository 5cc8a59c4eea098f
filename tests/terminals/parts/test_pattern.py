import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.waits.pattern import Candidate, Pattern

LINES = ["first line", "", "port 8080  ok", "日本語 end"]


@pytest.mark.parametrize(
    ("source", "match", "line"),
    [
        (r"port \d+", "port 8080", "port 8080  ok"),
        (r"^$", "", ""),
        (r"end$", "end", "日本語 end"),
        (r"\Aport", "port", "port 8080  ok"),
        (r"line\z", "line", "first line"),
        (r"(?-m)^日", "日", "日本語 end"),
        (r"(?s)first.*", "first line", "first line"),
        (r"8080[^x]*", "8080  ok", "port 8080  ok"),
        (r"line\s+port", None, None),
        (r"ok\n", None, None),
    ],
)
def test_lines_searched_together_match_as_they_do_alone(source, match, line):
    for candidates in ([Candidate("\n".join(LINES))], [Candidate(text) for text in LINES]):
        found = Pattern(source).find(candidates)
        assert ((found.match, found.line) if found else (None, None)) == (match, line)


def test_a_match_within_an_echo_does_not_count():
    echo = [Candidate("/src $ echo DONE", typed="echo DONE")]
    assert Pattern("DONE").find(echo) is None
    assert Pattern("/src").find(echo)


def test_a_match_needs_a_changed_cell():
    row = [Candidate("0 failed, 0 passed, 1 failed", changed=" " * 20 + "1")]
    assert Pattern(r"\d failed").find(row).match == "1 failed"
    assert Pattern("passed").find(row) is None


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        (r"\pL{300}7", "20,000"),
        (r".{1000}" * 3, "20,000"),
        (r"\pL" * 1300, "64 Unicode"),
        ("a" * 4097, "4096"),
    ],
    ids=["repeated class", "repeats", "many classes", "long"],
)
def test_a_costly_pattern_is_refused_with_its_limit(source, limit):
    with pytest.raises(OrcaError, match=limit) as refusal:
        Pattern(source)
    assert refusal.value.code == "limit_exceeded"


@pytest.mark.parametrize("source", [r"\pL{16}7", ".{1000}.{900}", "[0-f]{1000}" * 19, "x" * 4096])
def test_a_large_pattern_within_the_limits_works(source):
    assert Pattern(source).find([Candidate("a" * 19_000 + "x" * 4096 + "7")])
