"""The program under the soak: `printer.py STYLE`. For each line `FIRST COUNT` typed, it prints those records.

Each record carries its number, so a reader can tell exactly what is missing. No two halves of records make a
query, which the daemon would take out of the stream.
"""

import sys
import tty

# What each style draws once, and then for each record. Only a checkpoint remembers the first for long.
STYLES = {
    "log": ("", "\x1b[1;3{colour}m{number:010d}\x1b[m 日本 ........ ........ ........ ........\r\n"),
    "full-screen": (
        "\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[7m header \x1b[m",
        "\x1b[{row};{column}H\x1b[4{colour}m{number:010d}\x1b[m 日本 ........ ........ ........\x1b[K",
    ),
}
_PER_WRITE = 200


def records(style, first, count):
    draw = STYLES[style][1].format
    return "".join(
        draw(number=n, colour=n % 8, row=2 + n % 23, column=1 + n % 31) for n in range(first, first + count)
    ).encode()


def main(style):
    tty.setraw(0)
    print(f"{STYLES[style][0]}\r\nREADY", end="", flush=True)
    for line in sys.stdin:
        first, count = map(int, line.split())
        for start in range(first, first + count, _PER_WRITE):
            sys.stdout.buffer.write(records(style, start, min(_PER_WRITE, first + count - start)))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
