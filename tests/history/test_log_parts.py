"""A log's parts with no daemon: what a screen hands over, the files, and reading across them."""

import random
import resource
import struct

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import Screen, Stretch, engines
from orca_daemon.terminals.logs.files import LogFiles
from orca_daemon.terminals.logs.text import FrozenText

CAP = 2**20


def agent_like(rng, frames):
    """Lines, floods, progress bars, repaints and clears, in which no two lines are the same."""
    count = 0

    def lines(many):
        nonlocal count
        count += many
        return "".join(f"é{n} {'x' * rng.choice((0, 3, 25))}\r\n" for n in range(count - many, count))

    for _ in range(frames):
        yield rng.choice(
            (
                lambda: lines(rng.choice((1, 2, 90))),
                lambda: "10%\r50%\r\x1b[K" + lines(1),
                lambda: lines(2) + "\x1b[2A\r\x1b[J" + lines(3),
                lambda: "\x1b[?2026h" + lines(1) + "\x1b[?2026l",
                lambda: "\x1b[H\x1b[2J\x1b[3J",
                lambda: "\x1b[?1049hfull screen\r\n\x1b[?1049l",
            )
        )()


def numbered(stretches):
    return [pair for stretch in stretches for pair in enumerate(stretch.lines(), stretch.first)]


@pytest.mark.parametrize("engine", engines.ENGINES)
@pytest.mark.parametrize("scrollback", [0, 30])
@pytest.mark.parametrize("seed", range(8))
def test_a_small_screen_and_its_log_read_as_a_screen_that_forgets_nothing(tmp_path, engine, scrollback, seed):
    rng, files = random.Random(seed), LogFiles(tmp_path / "log")
    whole, small = Screen(40, 8, 100_000, engine), Screen(40, 8, scrollback, engine)
    small.hold_lines()
    frames = list(agent_like(rng, 150))
    while frames:
        data = "".join(frames.pop(0) for _ in range(min(rng.randint(1, 12), len(frames)))).encode()
        whole.feed(data)
        small.feed(data)
        files.append(small.take_lines(files.end), CAP)
    expected, text = numbered(whole.stretches(0)), FrozenText(small.copy(), files, [], files.end)
    assert numbered(text.stretches(0)) == expected
    assert expected[-1][0] > len(expected)  # repaints have made the numbers skip

    cursor, lines = 0, []
    while (read := text.read_from(cursor, rng.randint(1, 70), 2**53)).lines:
        assert not read.truncated
        cursor, lines = read.next_cursor, lines + read.lines
    assert lines == [line for _, line in expected]
    first, last = sorted(rng.sample(range(len(expected)), 2))
    part = text.read_from(expected[first][0], None, expected[last][0])
    assert (part.lines, part.truncated, part.limited) == (lines[first:last], False, False)

    small.feed(b"end\r\n" * 60)
    files.append(small.take_lines(files.end), CAP)
    text, lines = FrozenText(small, files, [], files.end), lines + ["end"] * 60
    for limit in None, 0, 5, 100, len(lines) - 1, len(lines), len(lines) + 1:
        read = text.read_last(limit)
        assert read.lines == lines[0 if limit is None else max(len(lines) - limit, 0) :]
        assert (read.limited, read.truncated) == (len(read.lines) < len(lines), False)


def stretch(first, end):
    return Stretch(first, first, end, "".join(f"line {n:06}\n" for n in range(first, end)).encode())


def reopened(files):
    (again := LogFiles(files.folder)).load()
    return again


def on_disk(files):
    return b"".join(path.read_bytes() for path in sorted(files.folder.glob("*.log")))


@pytest.mark.parametrize(
    ("kind", "damage", "end"),
    [
        ("log", lambda data: data + b"line 000020\nli", 20),
        ("log", lambda data: data[:-5], 10),
        ("log", lambda data: data[:-30] + bytes(30), 10),
        ("index", lambda data: data[:-7], 10),
        ("index", lambda data: data + bytes(80), 20),
        ("index", lambda data: data + b"\xff" * 40, 20),
        ("index", lambda data: b"", 0),
    ],
)
def test_what_a_crash_left_half_written_is_cut_off_and_written_again(tmp_path, kind, damage, end):
    files = LogFiles(tmp_path / "log")
    files.append([stretch(0, 10), stretch(10, 20)], CAP)
    (path,) = files.folder.glob(f"*.{kind}")
    path.write_bytes(damage(path.read_bytes()))
    files = reopened(files)
    assert files.end == end
    files.append([stretch(0, 10), stretch(10, 20), stretch(20, 30)], CAP)
    files.check()
    assert (on_disk(files), files.damaged) == (stretch(0, 30).text, False)
    assert numbered(files.read(0, 30)) == numbered([stretch(0, 30)])


def test_a_write_that_fails_halfway_leaves_whole_lines(tmp_path):
    files = LogFiles(tmp_path / "log")
    files.append([stretch(0, 10)], CAP)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OrcaError) as failure:
            files.append([stretch(10, 200)], CAP)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (failure.value.code, on_disk(files)) == ("storage_failed", stretch(0, 10).text)
    files.append([stretch(10, 200)], CAP)
    assert (on_disk(files), files.damaged) == (stretch(0, 200).text, False)


def test_the_cap_holds_across_restarts_and_most_of_it_is_used(tmp_path):
    files, rng = LogFiles(tmp_path / "log"), random.Random(1)
    while files.end < 400_000:
        files = reopened(files) if rng.random() < 0.2 else files
        files.append([stretch(files.end, files.end + rng.choice((1, 500, 20_000)))], CAP)
        assert sum(path.stat().st_size for path in files.folder.iterdir()) <= CAP
    kept = on_disk(files)
    assert len(kept) > 0.8 * CAP
    assert kept == stretch(files.end - kept.count(b"\n"), files.end).text


def test_a_log_from_a_newer_release_is_refused_and_left_intact(tmp_path):
    files = LogFiles(tmp_path / "log")
    files.append([stretch(0, 10)], CAP)
    (index,) = files.folder.glob("*.index")
    index.write_bytes(newer := b"ORCL" + struct.pack("<I", 2) + b"anything")
    with pytest.raises(OrcaError) as refusal:
        reopened(files)
    assert refusal.value.code == "incompatible_runtime"
    assert (index.read_bytes(), on_disk(files)) == (newer, stretch(0, 10).text)


def test_a_screen_that_is_older_than_its_log_carries_on_after_it(tmp_path):
    files, screen = LogFiles(tmp_path / "log"), Screen(40, 8, 30)
    screen.feed(stretch(0, 100).text.replace(b"\n", b"\r\n"))
    files.append([stretch(0, 500)], CAP)
    text = FrozenText(screen.copy(), files, [], files.end)
    assert text.read_from(90, None, None) == (stretch(90, 500).lines(), 500, False, False)
    assert text.read_last(3).lines == stretch(497, 500).lines()
    assert screen.skip_to(files.end)
    screen = Screen.restore(screen.checkpoint(), 30)
    screen.feed(b"line 000500\r\n")
    text = FrozenText(screen, files, [], files.end)
    assert text.read_from(0, None, None) == (stretch(0, 501).lines(), 501, False, False)
    assert text.read_last(None).lines == stretch(0, 501).lines()
