"""Output to parse: logs that are made up, and what real htop and Vim print."""

import argparse
import os
import random
import select
import tempfile
from pathlib import Path

from ptyprocess import PtyProcess

from orca_daemon.screen import OutputFilter
from tests.support.programs import need

COLS, ROWS = 120, 40
SIZE = 400_000
REDRAW_LINE = "\r\x1b[2K"

_LEVELS = [(32, "INFO"), (32, "INFO"), (33, "WARN"), (31, "ERROR"), (36, "DEBUG")]
_WORDS = ["request", "handled", "cache", "miss", "for", "user", "compiled", "module", "in", "retrying"]


def coloured_log(lines):
    """About 100 bytes and three coloured spans to a line."""
    rng = random.Random(0)
    made = []
    for n in range(lines):
        colour, level = rng.choice(_LEVELS)
        made.append(
            f"\x1b[2m12:{n // 60 % 60:02}:{n % 60:02}.{n % 997:03}\x1b[0m \x1b[1;{colour}m{level:5}\x1b[0m "
            f"\x1b[34mapp.worker{n % 8}\x1b[0m {' '.join(rng.choices(_WORDS, k=7))}\r\n"
        )
    return "".join(made).encode()


def build_log(lines):
    """As Cargo or Ninja print: between two lines that stay, a progress line is drawn one to four times."""
    rng = random.Random(0)
    made = []
    for n in range(lines):
        for _ in range(rng.randint(1, 4)):
            bar, busy = "=" * (n * 25 // lines) + ">", ", ".join(rng.choices(_WORDS, k=3))
            made.append(f"{REDRAW_LINE}\x1b[1;36m    Building\x1b[0m [{bar:25}] {n}/{lines}: {busy}")
        name = "-".join(rng.choices(_WORDS, k=2))
        made.append(
            f"{REDRAW_LINE}\x1b[1;32m   Compiling\x1b[0m {name} v0.{n % 40}.{n % 7} (crates/{name})\r\n"
        )
    return "".join(made).encode()


def full_width_log(lines):
    rng = random.Random(0)

    def span():
        return "\x1b[48;2;{};{};{}m".format(*rng.randbytes(3)) + rng.randbytes(COLS // 8).hex()

    return "".join(span() + span() + span() + span() + "\x1b[m\r\n" for _ in range(lines)).encode()


def record_htop():
    # Sorting anew changes most rows, as a busy machine does.
    return _record([need("htop"), "--readonly", "--delay=1"], [b"M", b"P", b"T", b"t", b"t"])


def record_vim():
    command = [need("vim"), "--clean", "-nR", "-c", "set number", argparse.__file__]
    return _record(command, [b"\x06"] * 40 + [b"j"] * 60 + [b"gg"])


def _record(command, keys):
    """Type the keys round and round, each once the program is quiet, until it has printed enough."""
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        program = PtyProcess.spawn(command, cwd=Path(home), env=env, dimensions=(ROWS, COLS))
        output, typed = bytearray(), 0
        try:
            while len(output) < SIZE:
                if select.select([program.fd], [], [], 0.01)[0]:
                    output += os.read(program.fd, 65536)
                elif output:
                    program.write(keys[typed % len(keys)])
                    typed += 1
        finally:
            program.close(force=True)
    return OutputFilter().feed(bytes(output)).data
