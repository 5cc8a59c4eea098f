"""Checkpoints from the first release, and damaged ones."""

import random
import zlib
from pathlib import Path

import pytest

from orca_daemon.screen import Screen

pytestmark = pytest.mark.usefixtures("each_engine")

# What the release that wrote version 1 saved of a screen of 20 by 4, after this output.
VERSION_1 = Path(__file__).with_name("version1.checkpoint").read_bytes()
OUTPUT = (
    "\x1b]2;title\a\x1b]4;1;#123456\a\x1b[1;31mred \x1b[4:3;58;5;9;48;2;1;2;3mcurly\x1b[m\r\n"
    "漢字 e\u0301 \x1b]8;id=1;http://a\alink\x1b]8;;\a and a line that wraps\r\n\x1b[44m\x1b[K\x1b[m\r\n"
    "one\r\ntwo\r\n\x1b[3g\x1b[5G\x1bH$ vi\x1b[?1049h\x1b[2;3r\x1b[?2004h\x1b[>1u\x1b(0lqk\x1b[7m\x1b[3"
).encode()
CHECKSUM_AT, BODY_AT = 14, 18


def fed():
    screen = Screen(20, 4, 100)
    screen.feed(OUTPUT)
    return screen


def test_version_1_opens_whole_and_carries_on():
    restored, unbroken = Screen.restore(VERSION_1, 100), fed()
    for more in b"", b"2mgreen", b"\x1b[?1049l\tdone\r\n":
        restored.feed(more)
        unbroken.feed(more)
        assert restored.snapshot() == unbroken.snapshot()
        assert restored.read(0, None) == unbroken.read(0, None)


@pytest.mark.parametrize("version", [1, 2])
def test_damage_behind_a_good_checksum_is_refused_or_harmless(version):
    data, rng, refused = VERSION_1 if version == 1 else fed().checkpoint(), random.Random(0), 0
    for _ in range(1000):
        body = bytearray(data[BODY_AT:])
        body[rng.randrange(len(body))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        try:
            screen = Screen.restore(data[:CHECKSUM_AT] + zlib.crc32(body).to_bytes(4) + body, 100)
        except ValueError:
            refused += 1
            continue
        screen.feed(OUTPUT)
        screen.resize(7, 9)
        screen.snapshot()
        screen.feed(b"\x1bcalive")
        assert screen.visible()[0] == "alive"
    assert 0 < refused < 1000
