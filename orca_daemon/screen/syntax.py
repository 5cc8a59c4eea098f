"""The grammar of escape sequences, as far as the parser and the output filter share it."""

import re

CAN = "\x18"
# For a character class: the C0 controls that do not end a sequence. CAN, SUB and ESC do.
CONTROLS = r"\x00-\x17\x19\x1c-\x1f"
MAX_PARAMETERS = 32
MAX_VALUE = 2**31 - 1

_CONTROL = re.compile(f"[{CONTROLS}]")
_STRING = re.compile(f"\x1b[{CONTROLS}]*+[]PX^_]")
_CSI = re.compile(r"\x1b\[([<-?]?)([0-;]*)([ -/]*[@-~])")
_OSC = re.compile(r"\x1b\]0*([0-9]{1,4})(?:;(.*))?")
_OSC_END = re.compile(r"\x1b\\$|[\x00-\x1a\x1c-\x1f]")

# C1 controls in their seven-bit form. Those that do nothing still end a sequence.
_SEVEN_BIT = dict.fromkeys(range(0x80, 0xA0), CAN) | {
    ord(final) + 0x40: f"\x1b{final}" for final in "DEHPX[\\]^_"
}
# xterm.js drops DEL, byte order marks and invalid UTF-8 wherever they are, even inside a sequence.
_IRREGULAR = re.compile("[\x7f-\x9f\ufeff\udc80-\udcff]")


def normalize(text: str) -> str:
    if text.isascii():
        return text.replace("\x7f", "")
    return _IRREGULAR.sub(lambda match: _SEVEN_BIT.get(ord(match[0]), ""), text)


def _value(digits: str) -> int:
    if len(digits) < 10:
        return int(digits or 0)
    return min(int(digits.lstrip("0")[:11] or 0), MAX_VALUE)


def parse_csi(sequence: str) -> tuple[str, list[list[int]]] | None:
    """Return the name (prefix, intermediates and final byte) and each parameter's colon-separated parts."""
    match = _CSI.fullmatch(sequence)
    if not match:
        return None
    prefix, body, suffix = match.groups()
    fields = body.split(";", MAX_PARAMETERS)[:MAX_PARAMETERS]
    if ":" not in body:
        return prefix + suffix, [[_value(field)] for field in fields]
    # "4:" is a plain underline, where "4:0" is none.
    return prefix + suffix, [list(map(_value, field.rstrip(":").split(":", 8)[:8])) for field in fields]


def parse_osc(sequence: str) -> tuple[int, str] | None:
    """Return the number and the argument, unless the sequence was cancelled."""
    if not sequence.startswith("\x1b]") or sequence.endswith((CAN, "\x1a")):
        return None
    match = _OSC.fullmatch(_OSC_END.sub("", sequence))
    return (int(match[1]), match[2] or "") if match else None


def split_controls(sequence: str) -> tuple[list[str], str]:
    """Return the controls inside a sequence that take effect, and the sequence without any.

    Those in the body of a string do nothing, except for the BEL that ends an OSC.
    """
    string = _STRING.match(sequence)
    controls = _CONTROL.findall(sequence, 0, string.end() if string else len(sequence))
    bell = "\a" if string and string[0][-1] == "]" and sequence[-1] == "\a" else ""
    return controls, _CONTROL.sub("", sequence) + bell
