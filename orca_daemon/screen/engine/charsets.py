"""The 94-character sets, by the final byte that designates each, as tables for `str.translate`."""

from pyte.charsets import VT100_MAP

ASCII = "B"

_NATIONAL_POSITIONS = "#@[\\]^_`{|}~"
_NATIONAL = {
    "A": "£@[\\]^_`{|}~",
    "4": "£¾i½|^_`¨f¼´",
    "C5": "#@ÄÖÅÜ_éäöåü",
    "R": "£à°ç§^_`éùè¨",
    "Q": "#àâçêî_ôéùèû",
    "K": "#§ÄÖÜ^_`äöüß",
    "Y": "£§°çé^_ùàòèì",
    "E6": "#ÄÆØÅÜ_äæøåü",
    "Z": "£§¡Ñ¿^_`°ñç~",
    "H7": "#ÉÄÖÅÜ_éäöåü",
    "=": "ùàéçêîèôäöüû",
}

TABLES: dict[str, dict[int, int]] = {
    ASCII: {},
    # pyte's line drawing is the Linux console's, which has a shade where DEC has the newline symbol.
    "0": {code: ord(VT100_MAP[code]) for code in range(0x60, 0x7F)} | {ord("h"): ord("␤")},
    **{name: str.maketrans(_NATIONAL_POSITIONS, row) for names, row in _NATIONAL.items() for name in names},
}
