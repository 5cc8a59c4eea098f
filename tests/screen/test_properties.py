"""Seeded properties that need no second emulator."""

import random

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import OutputFilter, Screen
from tests.screen.vocabulary import chunks, sequences

pytestmark = pytest.mark.usefixtures("each_engine")


def observe(screen):
    return (
        screen.snapshot(),
        screen.pending,
        screen.read(0, None),
        screen.read(None, None),
        screen.visible_lines(),
    )


def output(rng, count=80):
    return "".join(sequences(rng, 12, 5, count)).encode()


def test_any_chunking_gives_the_same_screen():
    for seed in range(500):
        rng = random.Random(seed)
        data = output(rng)
        data = data[: rng.randint(0, len(data))]
        whole, pieces = Screen(12, 5, 20), Screen(12, 5, 20)
        whole.feed(data)
        for chunk in chunks(rng, data):
            pieces.feed(chunk)
        assert observe(pieces) == observe(whole), data


def test_a_restored_checkpoint_carries_on_as_if_unbroken():
    for seed in range(300):
        rng = random.Random(seed)
        data = output(rng)
        cut = rng.randint(0, len(data))
        original = Screen(12, 5, 20)
        original.feed(data[:cut])
        restored = Screen.restore(original.checkpoint(), 20)
        for screen in original, restored:
            screen.feed(data[cut:])
            screen.resize(7, 8)
        assert observe(restored) == observe(original), data
        assert restored.checkpoint() == original.checkpoint()


def test_a_checkpoint_restores_under_a_smaller_scrollback():
    screen = Screen(10, 2, 100)
    screen.feed(b"".join(b"%d\r\n" % n for n in range(50)))
    assert Screen.restore(screen.checkpoint(), 2).read(None, None) == (["47", "48", "49"], 50, True, False)


def test_a_damaged_or_newer_checkpoint_is_refused():
    data = Screen(10, 2).checkpoint()
    for damaged in b"", data[:15], data[:-1], data[:-1] + b"?", b"x" + data:
        with pytest.raises(ValueError, match="checkpoint"):
            Screen.restore(damaged, 10)
    with pytest.raises(OrcaError, match="format 3"):
        Screen.restore(data[:13] + b"\3" + data[14:], 10)


def test_random_bytes_and_resizes_never_raise():
    alphabet = [*range(256), *b"\x1b\x1b\x1b\x1b[[[[];;;;::??0123456789" * 8]
    for seed in range(300):
        rng = random.Random(seed)
        screen, scanner = (
            Screen(rng.randint(1, 12), rng.randint(1, 5), rng.choice([0, 1, 30])),
            OutputFilter(),
        )
        screen.on_line = rng.choice([None, lambda number, text: text.encode()])
        for _ in range(12):
            data = rng.choice(
                [bytes(rng.choices(alphabet, k=200)), output(rng, 40), "漢\x1b[?7l字\u0301".encode()]
            )
            screen.feed(data)
            for _, query in scanner.feed(data).queries:
                screen.answer(query)
            screen.resize(rng.randint(1, 12), rng.randint(1, 5))
            screen.fingerprint()
            observe(screen)
            assert len(screen.visible()) == screen.rows
            assert screen.cursor[0] in range(screen.cols)
            assert screen.cursor[1] in range(screen.rows)
        screen.finish()
        assert observe(Screen.restore(screen.checkpoint(), 30))[0] == screen.snapshot()
