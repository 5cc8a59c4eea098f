"""Random terminal output, drawn from every sequence that the screen knows."""

WORDS = ["a", "bc", "lqqk x", "hello world", "0123456789ABCDEF", " ", "é", "─│", "漢", "字漢字", "😀", "x😀y"]
CLUSTERS = ["e\u0301", "漢\u0301", "❤\ufe0f", "👩\u200d💻", "🇩🇪", "กี้", "\b\u0301", "नमस्ते"]
# Ends a pending wrap. A snapshot cannot have one after an empty cell, unless the whole row is empty.
SETTLE = "\x1b[C"
WIDE = set("漢字😀👩")
SGR = [
    *["", "0", "1", "2", "3", "5", "7", "8", "9", "22", "23", "25", "27", "28", "29", "53", "55", "1;31;44"],
    *["31", "39", "42", "49", "93", "104", "38;5;1", "48;5;200", "38:5:77", "38;2;1;2;3", "48:2::9:8:7"],
    *["38:2:1:2:3", "38;5", "48;2;300;1", "0;7", "31;0", ";1", "38;5;9;1", "6", "38;2;1;2;3;48;5;17"],
]
UNDERLINES = ["4", "4:0", "4:2", "4:3", "4:5", "4:9", "4:", "21", "24", "58;5;9", "58:2::1:2:3", "59"]
MODES = [1, 6, 7, 7, 9, 12, 25, 45, 66, 1000, 1002, 1003, 1004, 1006, 1016, 2004, 2026, 3, 5, 2, 1005]
IGNORED = [
    *["\x1b[>4;2m", "\x1b[>1u", "\x1b[<u", "\x1b[=1;1u", "\x1b[?1r", "\x1b[3K", "\x1b[4J", "\x1b[1?2h\0"],
    *[
        "\x1bPzbody\n\x1b\\",
        "\x1b_body\x1b\\",
        "\x1b^body\x1b\\",
        "\x1bXbody\x9c\0",
        "\x1b]777;x\a",
        "\x1b#6",
    ],
    *[
        "\x1b]133;A\a",
        "\x1b[1\x18",
        "\x1b]2;no\x1a",
        "\x1b[1 2m\0",
        "\0",
        "\x7f",
        "\ufeff",
        "\x1b[22;0t",
        "\x80",
    ],
]
QUERIES = [
    *["\x1b[c", "\x1b[0c", "\x1b[>c", "\x1b[=c", "\x1b[5n", "\x1b[6n", "\x1b[?6n", "\x1b[?996n", "\x1bZ"],
    *["\x1b[4$p", "\x1b[?2026$p", "\x1b[>q", "\x1b[>0q", "\x1b[14t", "\x1b[18t", "\x1b[21t", "\x1b[?u"],
    *["\x1b[?4m", "\x1b[?1;1S", "\x1b[x", "\x1b]4;1;?\a", "\x1b]10;?\x1b\\", "\x1b]11;?\a", "\x1b]12;?\a"],
    *[
        "\x1b]52;c;?\a",
        "\x1b]52;;?\x1b\\",
        "\x1bP$qm\x1b\\",
        "\x1bP+q544e\x1b\\",
        "\x1b]1337;ReportCellSize\a",
    ],
    "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\",
]


def sequences(rng, cols, rows, count):
    """Return `count` whole pieces. Each call favours a few kinds, so that those meet often."""

    def number():
        return rng.choice(["", 0, 1, 1, 2, 3, rng.randint(1, cols + 2), rng.randint(1, rows + 2)])

    def switch():
        return rng.choice("hl")

    pick = rng.choice
    basic = [
        lambda: pick(WORDS),
        lambda: pick(WORDS) * rng.randint(1, 4),
        lambda: pick(["\r\n", "\r\n", "\n", "\r", "\b", "\t", "\v", "\f"]),
    ]
    saving = [
        lambda: pick(["\x1b7", "\x1b8", "\x1b[s", "\x1b[u"]),
        lambda: f"\x1b[?{pick([47, 1047, 1048, 1049, 1049])}{switch()}{SETTLE}",
    ]
    # xterm.js restores only half of an underline or a link with the cursor, so the two are not mixed.
    underlining = [
        lambda: f"\x1b[{pick(UNDERLINES)}m",
        lambda: pick(["\x1b]8;;http://a\x1b\\", "\x1b]8;id=1;http://b\a", "\x1b]8;;\a"]),
    ]
    others = [
        lambda: pick(CLUSTERS),
        lambda: f"\x1b[{pick(SGR)}m",
        lambda: f"\x1b[{number()};{number()}{pick('Hf')}",
        lambda: f"\x1b[{number()}{pick('ABCDEFG`ade')}",
        lambda: f"\x1b[{number()}{pick('@PX')}",
        lambda: f"\x1b[{number()}{pick('LMST')}{SETTLE}",
        lambda: f"\x1b[{pick(['', '', '?'])}{pick(['', 0, 1, 2])}K",
        # xterm.js unwraps the wrong row, or throws, after ED 1 from the last column.
        lambda: pick(["\x1b[J", "\x1b[?J", "\x1b[D\x1b[1J", "\x1b[2J", "\x1b[?2J", "\x1b[3J\x1b7"]),
        lambda: f"\x1b[{number()};{number()}r",
        lambda: f"\x1b[{number()}b",
        lambda: f"\x1b[{number()}" + pick([" @", " A", "'}", "'~"]) + SETTLE,
        lambda: pick(["\x1bD", "\x1bE", "\x1bM", "\x84", "\x85", "\x9b2C", "\x1b[\r2C", "\x1b\n[1m"]),
        lambda: pick(["\x1bH", "\x1b[g", "\x1b[3g", f"\x1b[{number()}I", f"\x1b[{number()}Z"]),
        lambda: f"\x1b[?{pick(MODES)}{switch()}",
        lambda: f"\x1b[?{pick([6, 7, 45])}{switch()}",
        lambda: f"\x1b[{pick([4, 4, 20])}{switch()}",
        lambda: pick(["\x1b(0", "\x1b(B", "\x1b)0", "\x1b*K", "\x1b+A", "\x0e", "\x0f", "\x1bn", "\x1b%G"]),
        lambda: pick(['\x1b[1"q', '\x1b[0"q', f"\x1b[{rng.randint(0, 6)} q", "\x1b=", "\x1b>"]),
        # xterm.js keeps three modes across a full reset that other terminals do not.
        lambda: pick(["\x1b[!p", "\x1bc\x1b[?25h\x1b[?12l\x1b[20l", "\x1b]0;títle\a", "\x1b]2;t\x1b\\"]),
        lambda: pick(IGNORED),
    ]
    others += pick([saving, saving, underlining])
    kinds = basic + rng.sample(others, rng.randint(2, len(others)))
    pieces = [pick(kinds)() for _ in range(count)]
    # With these, xterm.js leaves half of a wide character behind.
    if any(piece == "\x1b[?7l" or "'}" in piece for piece in pieces):
        return [piece for piece in pieces if not WIDE & set(piece)]
    return pieces


def chunks(rng, data):
    start = 0
    while start < len(data):
        end = start + rng.choice([1, 1, 2, 3, 7, 50])
        yield data[start:end]
        start = end
