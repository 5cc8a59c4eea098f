"""The sequences that take back what a program has set, and leave the text. A full reset would erase it."""

from orca_daemon.screen.engine import modes
from orca_daemon.screen.engine.emulator import MAX_KEYBOARD_STACK, Emulator
from orca_daemon.screen.engine.page import TAB_WIDTH

# Each of the two screens has its own keyboard flags, margins and saved cursor. The soft reset takes back the
# last two, and also the pen and the character sets.
_FOR_EACH_SCREEN = f"\x1b[<{MAX_KEYBOARD_STACK}u\x1b[!p"
_FOR_BOTH = (
    "\x1b]8;;\x1b\\"  # an open link
    "\x1b]2;\x1b\\"  # the title
    "\x1b[0 q"  # the cursor's shape
    "\x1b[>4;0m"  # modifyOtherKeys
    "\x1b]104\x1b\\\x1b]110\x1b\\\x1b]111\x1b\\\x1b]112\x1b\\"  # the palette
)


def undo_settings(emulator: Emulator) -> str:
    """It ends on the main screen, with the cursor anywhere."""
    parts = ["\x18"]  # ends a sequence that the program died in the middle of
    if emulator.page is emulator.alternate:
        parts += [_FOR_EACH_SCREEN, "\x1b[?1049l"]
    parts += [_FOR_EACH_SCREEN, _FOR_BOTH]
    # Also those that are off here: a viewer may have missed that they were turned off when it was lost.
    parts += [modes.sequence(mode, mode in modes.DEFAULT) for mode in sorted(modes.KNOWN)]
    if emulator.status.progress_active:
        parts.append("\x1b]9;4;0\x1b\\")
    usual = range(0, emulator.columns, TAB_WIDTH)
    if sorted(stop for stop in emulator.main.tabs if stop < emulator.columns) != list(usual):
        parts += ["\x1b[3g", *(f"\x1b[{stop + 1}G\x1bH" for stop in usual)]
    return "".join(parts)
