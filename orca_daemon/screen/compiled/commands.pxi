# The controls and sequences that are compiled. Each function says whether it ran the one that it was given.

from orca_daemon.screen.engine.commands import COMMANDS, OSC
from orca_daemon.screen.syntax import normalize

# The private modes that are no more than a flag, and those that only Python can change. The rest are only kept.
cdef frozenset MOUSE_MODES = modes.MOUSE_TRACKING | modes.MOUSE_ENCODING
cdef frozenset PLAIN_MODES = modes.KNOWN - modes.ANSI - MOUSE_MODES - {DECOM}
cdef frozenset PYTHON_MODES = modes.ALTERNATE_SCREENS | {DECOM, modes.ANSI_CHARSETS, modes.SAVE_CURSOR}


cdef inline bint run_control(Machine m, uint8_t control) except -1:
    if control == c"\r":
        m.x = 0
    elif c"\n" <= control <= c"\f":
        linefeed(m)
    elif control == c"\t":
        tab(m)
    elif control == c"\b" and not m.reverse_wrap:
        backspace(m)
    elif control == 0x0E or control == 0x0F:
        m.charset = control == 0x0E
        m.use_glyphs(m.designated[m.charset])
    elif control == c"\a" or control == c"\b":
        return False
    return True


cdef inline bint run_escape(Machine m, uint8_t final) except -1:
    if final == c"7":
        save_cursor(m)
    elif final == c"8":
        restore_cursor(m)
    elif final == c"D":
        index(m)
    elif final == c"E":
        m.x = 0
        index(m)
    elif final == c"M":
        reverse_index(m)
    else:
        return final == c"\\"
    return True


cdef inline bint designate(Machine m, uint8_t intermediate, uint8_t final) except -1:
    if intermediate not in b"()" or final not in b"B0":
        return False
    cdef Index slot = intermediate == c")"
    cdef str name = "B" if final == c"B" else "0"
    m.designated[slot] = name
    if slot == m.charset:
        m.use_glyphs(name)
    return True


cdef bint change_private_mode(Machine m, int number, bint enable) except -1:
    mode = <int64_t>number << 5
    if <object>mode not in PLAIN_MODES:
        if <object>mode not in MOUSE_MODES:
            if <object>mode in PYTHON_MODES:
                return False
            m.emulator.window.set_mode(number, enable)
            return True
        m.mode -= modes.MOUSE_TRACKING if mode in modes.MOUSE_TRACKING else modes.MOUSE_ENCODING
    if enable:
        m.mode.add(mode)
    else:
        m.mode.discard(mode)
    if number == 2026 and enable:
        m.in_frame = True
    elif number == 2026:
        end_frame(m)
    elif number == 7 or number == 45:
        m.read_modes()
    return True


cdef bint set_up_keyboard(Machine m, str sequence) except -1:
    """Python's handlers for these use nothing that `Machine` has copied, so there is no need to hand over."""
    handler, arguments = COMMANDS[sequence]
    handler(m.emulator, *arguments)
    return True


cdef bint take_note(Machine m, int number, str text) except -1:
    """Likewise for a title, a folder, a link or a status report, except that a link is part of the pen."""
    if number == 8:
        m.emulator.pen = from_style(m.pen)
    if handler := OSC.get(number):
        handler(m.emulator, number, normalize(text))
    if number == 8:
        m.pen = to_style(m.emulator.pen)
    return True


cdef inline bint run_csi(Machine m, uint8_t final, int first, int second) except -1:
    """One with no prefix and no intermediates, other than SGR."""
    cdef Index count = first or 1
    if final in b"Hf":
        cursor_position(m, count, second or 1)
    elif final == c"K":
        erase_in_line(m, first)
    elif final == c"A":
        cursor_up(m, count)
    elif final == c"B":
        cursor_down(m, count)
    elif final in b"Ca":
        move(m, count, 0)
    elif final == c"D":
        move(m, -count, 0)
    elif final == c"E":
        cursor_down(m, count)
        m.x = 0
    elif final == c"F":
        cursor_up(m, count)
        m.x = 0
    elif final in b"G`":
        place(m, count - 1, m.y)
    elif final == c"d":
        place(m, m.x, count - 1)
    elif final == c"J" and first <= 2:
        erase_in_display(m, first)
    elif final == c"X":
        confine(m)
        erase_cells(m, m.x, m.x + count)
    elif final in b"@P":
        return shift_cells(m, count, final == c"@")
    elif final in b"LM":
        shift_at_cursor(m, count, final == c"L")
    elif final == c"S":
        shift_up(m, m.top, count)
    elif final == c"T":
        shift_down(m, m.top, count, PLAIN)
    elif final == c"b":
        return repeat(m, count)
    elif final == c"r":
        set_margins(m, count, second)
    elif final == c"s":
        save_cursor(m)
    elif final == c"u":
        restore_cursor(m)
    else:
        return False
    return True
