"""`terminal.search` and `orca terminal search`, on real terminals."""

import json
import random
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.cli import create, wait
from tests.support.rpc import RpcError

POEM = """\
The quick brown fox
jumps over
the lazy dog. (a+b)

Foxes and dogs: 3 foxes, 12 dogs
one
two
three
four
a fox again
naïve 漢字 fox
last
"""


def printed(daemon, text, ends=True, **params):
    """A terminal that shows only this text."""
    path = daemon.user_home / f"{random.getrandbits(64):x}"
    path.write_text("\x1bc" + text + ("" if ends else "ready"))
    command = f"cat {path}" + ("" if ends else "; exec sleep 600")
    handle = create(daemon, command=command, exitWithCommand=True, **params)
    wait(daemon, handle, "exit") if ends else wait(daemon, handle, "text", pattern="ready$")
    return handle


@pytest.fixture(scope="module")
def poem(shared):
    return printed(shared, POEM, title="poem")


def search(daemon, pattern, **params):
    return daemon.call("terminal.search", pattern=pattern, **params)


def test_a_line_that_wrapped_and_changed_colour_is_found_where_it_is(shared):
    line = "é漢 " + "x" * 30 + "need\x1b[31mle in a hay\x1b[0mstack" + "y" * 50
    filler = "".join(f"filler {n}\n" for n in range(20))
    handle = printed(shared, f"{line}\n{filler}{line}\nend\n", ends=False, cols=37, rows=10)
    for cols in 37, 80, 20:
        shared.call("terminal.resize", terminal=handle, cols=cols, rows=10)
        result = search(shared, "needle in a haystack", terminal=handle)
        assert [match["source"] for match in result["matches"]] == ["scrollback", "screen"]
        assert (result["limited"], result["truncated"]) == (False, False)
        for match in result["matches"]:
            assert match["line"] == "é漢 " + "x" * 30 + "needle in a haystack" + "y" * 50
            assert (match["terminal"], match["spans"]) == (handle, [[33, 53]])
            for place in {"cursor": match["cursor"], "limit": 1}, {"limit": match["fromEnd"]}:
                assert shared.call("terminal.read", terminal=handle, **place)["lines"][0] == match["line"]
        rows = shared.call("terminal.read", terminal=handle, screen=True)["lines"]
        assert rows[result["matches"][1]["row"]].startswith("é漢 xxx")


@pytest.mark.parametrize("log", [False, True])
def test_both_screens_and_the_unfinished_line_are_searched(shared, log):
    text = "seen below\nseen unfinished\x1b[?1049h\x1b[3;1Hseen above\x1b[5;1H"
    matches = search(shared, "seen", terminal=printed(shared, text, ends=False, log=log))["matches"]
    assert [(m["line"], m["source"], m["cursor"] is None, m["row"]) for m in matches] == [
        ("seen below", "screen", False, None),
        ("seen unfinished", "screen", True, None),
        ("seen above", "alternate", True, 2),
    ]


def test_a_project_or_all_terminals_are_searched(shared):
    shared.call("project.add", name="shop", path=str(shared.user_home))
    outside, inside = printed(shared, "zebra 1\n"), printed(shared, "zebra 2\n", ends=False, project="shop")
    assert [match["terminal"] for match in search(shared, "zebra")["matches"]] == [outside, inside]
    assert [match["line"] for match in search(shared, "zebra", project="shop")["matches"]] == ["zebra 2"]
    for params, code in (
        ({"project": "shp"}, "project_not_found"),
        ({"terminal": "nobody"}, "terminal_not_found"),
        ({"page": "2"}, "invalid_argument"),
        ({"page": "term_0.0.0.0"}, "invalid_argument"),
        ({"terminal": outside, "project": "shop"}, "invalid_argument"),
    ):
        with pytest.raises(RpcError) as refusal:
            search(shared, "zebra", **params)
        assert refusal.value.code == code


def test_limited_and_truncated_are_true_only_when_something_is_missing(shared, poem):
    for limit, limited in (0, True), (3, True), (4, False):
        result = search(shared, "fox", terminal=poem, limit=limit)
        assert (len(result["matches"]), result["limited"], result["truncated"]) == (limit, limited, False)
    overflowed = printed(shared, "".join(f"n{n}\n" for n in range(500)))
    result = search(shared, "^n(0|499)$", terminal=overflowed)
    assert ([match["line"] for match in result["matches"]], result["truncated"]) == (["n499"], True)
    assert {one["terminal"]: one["truncated"] for one in search(shared, "^n0$")["searched"]}[overflowed]


def test_one_reply_is_bounded(shared):
    handle = printed(shared, ("wide " * 199 + "\n") * 6000, log=True, cols=1000)
    result = search(shared, "^wide", terminal=handle, limit=10**6)
    assert result["limited"]
    assert 3 * 2**20 < len(json.dumps(result)) < 5 * 2**20
    assert search(shared, "^wide", terminal=handle, count=True)["searched"][0]["count"] == 6000
    lines = shared.cli("terminal", "search", "-A1", "^wide", handle).stdout.splitlines()
    assert Counter(lines) == {"wide " * 198 + "wide": 6000}
    shared.call("terminal.close", terminal=handle)


@pytest.mark.parametrize("most", [None, 4])
def test_pages_give_each_match_once_although_output_goes_on(shared, most):
    lines = "".join(f"gnu {n}\nother\n" for n in range(5))
    text = f"{lines}gnu unfinished\x1b[?1049h\x1b[H{lines}"
    for log in False, True:
        printed(shared, text, ends=False, log=log, rows=12)
    busy = create(
        shared,
        command=f"printf '\\ec'; seq 80; printf '{lines.encode('unicode_escape').decode()}'; exec cat",
        rows=12,
    )
    wait(shared, busy, "text", pattern="^gnu 4")
    params = {"pattern": "^gnu", "limitPerTerminal": most}
    expected = [(m["terminal"], m["line"]) for m in search(shared, **params)["matches"]]
    found, result = [], {"nextPage": None, "limited": True}
    while not found or result["nextPage"]:
        result = search(shared, **params, limit=3, page=result["nextPage"])
        found += [(m["terminal"], m["line"]) for m in result["matches"]]
        shared.call("terminal.send", terminal=busy, text="more\n")
    assert (found, len(found), result["limited"]) == (expected, 12 if most else 27, bool(most))
    for handle in dict(found):
        shared.call("terminal.close", terminal=handle)


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("(", "invalid_argument"),
        (r"(a)\1", "invalid_argument"),
        (r"\pL{300}7", "limit_exceeded"),
        ("a" * 5000, "limit_exceeded"),
    ],
    ids=["unbalanced", "backreference", "huge", "long"],
)
def test_a_bad_pattern_is_refused(shared, pattern, code):
    with pytest.raises(RpcError) as refusal:
        search(shared, pattern)
    assert refusal.value.code == code


@pytest.mark.parametrize("width", [5000, 900_000])
async def test_a_pattern_that_proves_slow_is_refused_and_delays_no_echo(shared, width):
    letters = "".join(random.Random(1).choices("ab", k=900_000))
    text = "".join(letters[at : at + width] + "\n" for at in range(0, len(letters), width))
    handle, typed = printed(shared, text, log=True), create(shared, argv=["cat"])
    wait(shared, typed, "launched")
    searcher, typist = await shared.connect(), await shared.connect()
    slow = "a[ab]{999}[ab]{999}c"
    replies = [await searcher.start("terminal.search", pattern=slow, terminal=handle) for _ in range(3)]
    await typist.call("terminal.send", terminal=typed, text="still here")
    await typist.wait(typed, "text", pattern="still here")
    assert not replies[-1].done()
    for reply in replies:
        assert "too slow" in (await reply)["error"]["message"]
    await shared.disconnect()
    shared.call("terminal.close", terminal=handle)


@pytest.mark.skipif(sys.platform != "linux", reason="it compares with GNU grep")
@pytest.mark.parametrize(
    "arguments",
    [
        "fox",
        "-i FOX",
        "-iw fox",
        "-x one",
        "-F (a+b)",
        "-F -e (a+b) -e two",
        "-v o",
        "^$",
        "-c fox",
        "-c absent",
        "-m2 fox",
        "-o [0-9]+|漢.",
        "-C1 fox",
        "-A 2 -B1 -i fox",
        "-B3 two|last",
        "-q fox",
        "-Hl fox",
        "-H -A1 dog",
        "absent",
        "-e (",
    ],
)
def test_the_command_prints_and_exits_as_grep_does(shared, poem, arguments):
    (shared.user_home / "poem").write_text(POEM)
    words = arguments.split()
    grep = ["grep", *([] if "-F" in words else ["-E"]), *words, "poem"]
    expected = subprocess.run(grep, cwd=shared.user_home, env=shared.env, capture_output=True, text=True)
    done = shared.cli("terminal", "search", *words, "poem")
    assert (done.stdout, done.returncode) == (expected.stdout, expected.returncode)
    assert bool(done.stderr) == bool(expected.stderr)


def test_the_command_names_terminals_harmlessly_and_numbers_lines_for_read(shared, poem):
    titled, twin = (printed(shared, "okapi\n", title=title) for title in ("a\x1b[2J\nb", "twin"))
    other = printed(shared, "okapi\n", title="twin")
    lines = shared.cli("terminal", "search", "okapi").stdout.splitlines()
    assert lines == ["a\\x1b[2J\\nb:okapi", f"{twin}:okapi", f"{other}:okapi"]
    two = shared.cli("terminal", "search", "-c", "okapi", "--terminal", titled, "--terminal", "poem")
    assert two.stdout.splitlines() == ["a\\x1b[2J\\nb:1", "poem:0"]
    number, _, line = shared.cli("terminal", "search", "-n", "lazy", "poem").stdout.partition(":")
    assert shared.cli("terminal", "read", "poem", "--cursor", number, "--limit", 1).stdout == line
    swapped = shared.cli("terminal", "search", "poem", "lazy")
    assert (swapped.returncode, "the pattern comes first" in swapped.stderr) == (2, True)
