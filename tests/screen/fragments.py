"""Parts of sequences. Shuffled, they make the odd spellings and the broken sequences that test a scanner."""

FRAGMENTS = [
    *[b"\x1b", b"\x1b[", b"[", b"]", b"\x1b]", b"\x1bP", b"\x1b_", b"\x1b\\", b"\\", b"\a", b"\n", b"\x18"],
    *[b"6", b"n", b"c", b"?", b";", b"11;", b"4;1;", b"$", b"p", b"q", b">", b"0", b"m", b"(", b"B"],
    *[b"\xc2", b"\x9b", b"\x9c", b"\x9d", b"\x90", b"\x85", b"\xff", b"\x7f", b"\xc3\xa9"],
    *[b"\xef\xbb", b"\xbf", b"\x1b[6n", b"\x1b]11;?", b"\x1b]133;A"],
]
