"""What the fuzzer's input means: a terminal's output, with commands in it.

The first three bytes choose the columns, the rows and the scrollback. The rest is output, except that
COMMAND starts a command: one byte chooses which, and three are its arguments. Every input is a valid script.
"""

import contextlib
import itertools

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.screen.filter import output_filter, quick, scan
from tests.fuzz import damage

COMMAND = b"\xfe"  # never part of UTF-8
# Small screens have the most edges for each byte of output. The largest sizes are the protocol's limits.
COLUMNS = [*range(1, 21), *range(1, 21), 63, 64, 65, 80, 255, 256, 257, 1000]
ROWS = [*range(1, 9), *range(1, 9), *range(1, 9), *range(1, 9), *range(1, 9), 24, 50, 500]
SCROLLBACK = [0, 1, 2, 5, 30, 5000]
# So that an input runs out of time only if one step is slow, and not because it asks for very many.
MAX_COMMANDS = 24
MAX_REPEATED_BYTES = 16384
QUICK_PASSES = {"compiled": quick.skip_harmless, "python": quick.skip_harmless_in_python}


def pick(choices, byte):
    return choices[byte % len(choices)]


class Player:
    """One screen with its filter. `seen` collects every result, to compare the engines by."""

    def __init__(self, engine, cols, rows, scrollback):
        self.engine = engine
        self.screen = Screen(pick(COLUMNS, cols), pick(ROWS, rows), pick(SCROLLBACK, scrollback), engine)
        self.filter = OutputFilter()
        self.seen = []
        self.last = b""
        self.spare_bytes = MAX_REPEATED_BYTES
        self.damaged = False

    def feed(self, data):
        self.last = data
        self.screen.feed(data)
        scanned = self.filter.feed(data)
        self.seen += [scanned, *(self.screen.answer(query) for _, query in scanned.queries)]

    def cut(self, *_):
        self.filter = OutputFilter(self.filter.state)

    def repeat(self, size, times, _):
        """Make long strings, long lines and full histories. Most repeats are few, as many take long."""
        data = (self.last[-1 - size :] * (2 + times**4 // 2**21))[: self.spare_bytes]
        self.spare_bytes -= len(data)
        self.feed(data)

    def resize(self, cols, rows, _):
        self.screen.resize(pick(COLUMNS, cols), pick(ROWS, rows))

    def copy(self, keep_original, *_):
        """Change one of the two, which must not disturb the other."""
        kept, changed = self.screen.copy(), self.screen
        if keep_original % 2:
            kept, changed = changed, kept
        before = kept.snapshot()
        changed.on_line = None
        changed.feed(self.last)
        assert kept.snapshot() == before
        self.screen = kept

    def snapshot(self, scrollback, *_):
        self.seen.append(self.screen.snapshot(None if scrollback > 127 else scrollback))

    def read(self, cursor, limit, _):
        self.seen.append(self.screen.read(None if cursor > 127 else cursor, None if limit > 127 else limit))

    def look(self, *_):
        screen = self.screen
        screen.fingerprint()
        self.seen += [screen.visible(), screen.visible_lines(), screen.cursor, screen.cursor_line]
        self.seen += [screen.history_rows, screen.pending, screen.title, screen.cwd, screen.take_attention()]
        self.seen += [list(screen.take_notices()), screen.keyboard_flags, screen.synchronized_output]

    def listen(self, off, *_):
        self.screen.on_line = None if off % 4 == 3 else lambda *line: self.seen.append(line)

    def finish(self, *_):
        self.screen.finish()
        self.screen.reset_input_modes()

    def restore(self, scrollback, *_):
        self.screen = Screen.restore(self.screen.checkpoint(), pick(SCROLLBACK, scrollback), self.engine)

    def damage_a_value(self, *how):
        self._restore_damaged(damage.change_value(self.screen.checkpoint(), *how))

    def damage_a_byte(self, *how):
        self._restore_damaged(damage.change_byte(self.screen.checkpoint(), *how))

    def damage_with_output(self, *how):
        self._restore_damaged(damage.overwrite(self.screen.checkpoint(), self.last, *how))

    def damage_version_1(self, *how):
        self._restore_damaged(damage.change_value(damage.VERSION_1, *how))

    def _restore_damaged(self, checkpoint):
        self.damaged = True
        with contextlib.suppress(ValueError, OrcaError):
            self.screen = Screen.restore(checkpoint, 30, self.engine)


COMMANDS = [
    *[Player.cut, Player.repeat, Player.resize, Player.copy, Player.snapshot, Player.read, Player.look],
    *[Player.listen, Player.finish, Player.restore],
    *[Player.damage_a_value, Player.damage_a_byte, Player.damage_with_output, Player.damage_version_1],
]


def _play(script, engine):
    """Return all that was seen, or None if the screen came from a damaged checkpoint."""
    output_filter.skip_harmless = scan.skip_harmless = QUICK_PASSES[engine]
    player = Player(engine, *script[:3].ljust(3))
    rest = script[3:]
    try:
        for _ in range(MAX_COMMANDS):
            output, found, rest = rest.partition(COMMAND)
            if output:
                player.feed(output)
            if not found:
                break
            (command, *arguments), rest = rest[:4].ljust(4), rest[4:]
            pick(COMMANDS, command)(player, *arguments)
        player.look()
        player.snapshot(255)
        player.read(255, 255, 0)
        player.read(0, 255, 0)
    except Exception as error:
        # Nonsense with a right checksum may raise. It must not corrupt memory, hang or exhaust memory.
        if not player.damaged or isinstance(error, SystemError | MemoryError):
            raise
    return None if player.damaged else player.seen


def play(script, engines):
    first = _play(script, engines[0])
    for engine in engines[1:] if first is not None else ():
        for ours, theirs in itertools.zip_longest(first, _play(script, engine)):
            assert ours == theirs, f"{engines[0]}: {ours!r}\n{engine}: {theirs!r}"
