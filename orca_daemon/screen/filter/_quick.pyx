# cython: boundscheck=False, wraparound=False
"""The compiled twin of quick.py: a state machine that takes one step for each byte.

Full-screen output is dense with short sequences, on which a scanner made of branches mostly guesses wrong.
So a step has no branch. A state is a bit position, and each byte has one word, which holds at every state's
position the six bits of the state that follows.
"""

import re

from libc.stdint cimport uint64_t
from libc.string cimport strncmp

cdef enum:
    STOP = 0  # what no rule below allows. Nothing leads out of it
    TEXT = 6
    C1_LEAD = 12
    ESCAPE = 18
    CSI = 24
    PRIVATE_CSI = 30
    OSC = 36
    OSC_NUMBER = 42
    OSC_TEXT = 48
    OSC_ESCAPE = 54
    CHARSET = 60  # only four bits are left for it, which is enough for STOP and TEXT

    STATE_BITS = 63
    RUN = 16  # few enough bytes for a compiler to unroll a loop over them
    BLOCK = 4 * RUN

# State -> the bytes that it allows -> the next state
_RULES = {
    TEXT: {rb"[^\x1b\xc2]": TEXT, rb"\x1b": ESCAPE, rb"\xc2": C1_LEAD},
    C1_LEAD: {rb"[\xa0-\xbf]": TEXT},
    ESCAPE: {rb"\[": CSI, rb"\]": OSC, rb"[()]": CHARSET, rb"[78=>DEM\\]": TEXT},
    CSI: {rb"[0->]": CSI, rb"\?": PRIVATE_CSI, rb"[@-bd-mopr-su-wy-~]": TEXT},
    PRIVATE_CSI: {rb"[0-;]": PRIVATE_CSI, rb"[hl]": TEXT},
    OSC: {rb"[0-27-9]": OSC_NUMBER},
    OSC_NUMBER: {rb";": OSC_TEXT},
    OSC_TEXT: {rb"[ -\xc1\xc3-\xff]": OSC_TEXT, rb"\x07": TEXT, rb"\x1b": OSC_ESCAPE},
    OSC_ESCAPE: {rb"\\": TEXT},
    CHARSET: {rb"[0B]": TEXT},
}

cdef uint64_t STEPS[256]


cdef fill_steps():
    for state, rules in _RULES.items():
        for allowed, following in rules.items():
            for byte in b"".join(re.findall(allowed, bytes(range(256)))):
                STEPS[byte] |= following << state


fill_steps()


cdef inline bint is_text(const unsigned char* block) noexcept:
    """Written with no branch, so that compilers test the whole block at once."""
    cdef unsigned char found = 0
    cdef int n
    for n in range(BLOCK):
        found |= (block[n] == 0x1B) | (block[n] == 0xC2)
    return not found


def skip_harmless(bytes data not None, size_t start):
    cdef const unsigned char* text = data
    cdef size_t size = len(data), at = min(start, size), end
    while True:
        at = skip_by_rules(text, at, size)
        end = skip_report(text, at)
        if end == at:
            return at
        at = end


cdef size_t skip_report(const unsigned char* text, size_t start) noexcept:
    """A status report, for which no states are left. The NUL that follows any `bytes` ends each step."""
    cdef size_t at = start + 7
    if strncmp(<const char*>text + start, b"\x1b]7501;", 7) or not c"a" <= text[at] <= c"z":
        return start
    while text[at] >= 0x20 and text[at] != 0xC2:
        at += 1
    if text[at] == c"\a":
        return at + 1
    return at + 2 if text[at] == 0x1B and text[at + 1] == c"\\" else start


cdef size_t skip_by_rules(const unsigned char* text, size_t at, size_t size) noexcept:
    cdef size_t harmless = at  # the last position at which the state was seen to be TEXT
    cdef uint64_t state = TEXT
    cdef int run, n

    while size - at >= BLOCK and state != STOP:
        if state != TEXT or not is_text(text + at):
            for run in range(BLOCK // RUN):
                for n in range(RUN):
                    state = STEPS[text[at + run * RUN + n]] >> (state & STATE_BITS)
            state &= STATE_BITS
        at += BLOCK
        harmless = at if state == TEXT else harmless

    # Go over the last stretch again, and look at the state after every byte.
    at, state = harmless, TEXT
    while at < size and state != STOP:
        state = (STEPS[text[at]] >> state) & STATE_BITS
        at += 1
        harmless = at if state == TEXT else harmless
    return harmless
