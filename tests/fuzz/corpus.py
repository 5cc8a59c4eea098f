"""Where the fuzzer starts from: scripts and words made from the screen tests' vocabulary."""

import random

from tests.fuzz.script import COLUMNS, COMMAND, COMMANDS, SCROLLBACK, Player
from tests.screen import vocabulary
from tests.screen.fragments import FRAGMENTS

SEEDS = 150
EXTREMES = [b"2147483647", b"4294967296", b"65536", b"99999999999999999999", b";" * 33, b":" * 9]
EXTREMES += ["\u0301".encode() * 16, b"\xf4\x8f\xbf\xbf", b"\xf4\x90\x80\x80", b"\xed\xa0\x80"]


def seeds():
    for seed in range(SEEDS):
        rng = random.Random(seed)
        pieces = [piece.encode() for piece in vocabulary.sequences(rng, 10, 4, rng.choice([10, 40, 100]))]
        extras = [
            rng.choice(vocabulary.QUERIES).encode(),
            b"\x1b[%b%c" % (EXTREMES[0], rng.randrange(64, 127)),
        ]
        extras += [COMMAND + bytes([rng.randrange(len(COMMANDS))]) + rng.randbytes(3) for _ in range(5)]
        for extra in extras:
            pieces.insert(rng.randint(0, len(pieces)), extra)
        yield rng.randbytes(3) + b"".join(pieces)
    # A long history of wide rows, whose snapshot is larger than any buffer that is filled on the way.
    size = bytes([len(COLUMNS) - 1, 1, SCROLLBACK.index(5000)])
    most_repeats = COMMAND + bytes([COMMANDS.index(Player.repeat), 255, 255, 0])
    for cells in "\x1b[1;4:3;38;2;1;2;3;58;2;4;5;6m😀\x1b[mx", "\x1b[41m漢\x1b[K\x1b[mé", "😀😀😀\r\n":
        yield size + cells.encode() + most_repeats


def write_seeds(folder):
    folder.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds()):
        (folder / str(number)).write_bytes(seed)


def write_dictionary(path):
    pieces = [piece for seed in range(30) for piece in vocabulary.sequences(random.Random(seed), 3, 3, 100)]
    words = {piece.encode() for piece in pieces + vocabulary.QUERIES} | {*FRAGMENTS, *EXTREMES}
    words |= {COMMAND + bytes([number, 1, 1, 1]) for number in range(len(COMMANDS))}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(words) if len(word) <= 64)
    path.write_text("".join(f'"{word}"\n' for word in escaped))
