"""`orca terminal tail --format asciicast`, played by the real asciinema."""

import json
import signal
import subprocess
import sys

import pytest

from orca_cli.asciicast import Recording
from orca_daemon.screen import Screen
from tests.support.cli import Console, create, failure, text, wait
from tests.support.daemon import ORCA
from tests.support.programs import need

RECORD = ("terminal", "tail", "demo", "--format", "asciicast")
DEMO = r"""
import os, sys, tty
tty.setraw(0)
for step in b"\x1b[2J\x1b[H\x1b[31mbefore\x1b[m\r\n", b"split \xe6\xbc", b"\xa2 \xff \"end\"\r\n":
    os.write(1, step)
    os.read(0, 1)
"""


def played(daemon, path):
    arguments = "play", "--speed", "50", "--idle-time-limit", "1", str(path)
    with Console(daemon, *arguments, launcher=[need("asciinema")]) as console:
        assert console.finish() == 0, console.seen
    screen = Screen(100, 30)
    screen.feed(console.seen)
    return [line for line in screen.visible() if line]


def recorder(daemon, *flags):
    return subprocess.Popen([ORCA, *RECORD, *flags], env=daemon.env, stdout=subprocess.PIPE)


def test_a_recording_has_the_starting_screen_resizes_and_whole_characters(daemon, tmp_path):
    create(daemon, title="demo", argv=[sys.executable, "-c", DEMO], exitWithCommand=True, cols=80, rows=24)
    wait(daemon, "demo", "text", pattern="^before")
    lines = []

    def read_up_to(word):
        while not lines or word not in lines[-1]:
            lines.append(live.stdout.readline())
            assert lines[-1]

    with recorder(daemon, "--scrollback", "0") as live:
        read_up_to(b"before")
        daemon.call("terminal.send", terminal="demo", text=".")
        read_up_to(b"split")
        daemon.call("terminal.resize", terminal="demo", cols=70, rows=20)
        daemon.call("terminal.send", terminal="demo", text="..")
        lines += live.stdout.readlines()
    assert live.returncode == 0
    for name, content in ("live", b"".join(lines).decode()), ("afterwards", text(daemon, *RECORD)):
        header, *events = map(json.loads, content.splitlines())
        assert (header["version"], header["width"], header["height"], header["title"]) == (2, 80, 24, "demo")
        assert [data for _, kind, data in events if kind == "r"] == ["70x20"]
        assert events == sorted(events, key=lambda event: event[0]) and events[-1][0] > 0
        (tmp_path / name).write_text(content)
        assert played(daemon, tmp_path / name)[:2] == ["before", 'split 漢 \ufffd "end"']
    assert "--json" in failure(daemon, *RECORD, status=2)["message"]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_recording_that_is_interrupted_in_the_middle_of_a_line_still_plays(daemon, tmp_path, name):
    create(daemon, title="demo", command="yes $(printf %090d 7) | head -n 9000; echo END$((1))")
    wait(daemon, "demo", "text", pattern="^END1")
    with recorder(daemon) as live:
        content = live.stdout.read(2000)  # of a line that is longer than the pipe holds
        live.send_signal(signal.Signals[name])
        content += live.stdout.read()
    assert live.returncode == 128 + signal.Signals[name]
    assert b"END1" not in content and content.endswith(b"\n")
    (tmp_path / "cut").write_bytes(content)
    assert "7".zfill(90) in played(daemon, tmp_path / "cut")


def test_a_snapshot_that_stands_in_for_missed_output_starts_afresh():
    recording = Recording("demo", (80, 24), iter(range(10)).__next__)
    lines = recording.output(b"a\xe6") + recording.snapshot("now", (40, 10)) + recording.end()
    events = list(map(json.loads, lines.splitlines()))[1:]
    assert events == [[1, "o", "a"], [2, "r", "40x10"], [3, "o", "\x1bcnow"]]
