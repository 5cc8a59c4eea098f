"""A stand-in agent, for the cases that a real one cannot be made to meet at the right moment.

Its arguments are a folder, and any of `osc` (it speaks OSC 7501), `alt` (it uses the alternate screen) and
`plain` (no bracketed paste). It notes in the folder's `log` each prompt that it takes and each approval.

| Prompt | What it does                                     |
| ASK    | Asks for permission. Enter approves, `n` denies  |
| HOLD   | Works in silence until SIGUSR1, or Escape        |
| LONG   | Answers with 120 lines                           |
| FAIL   | Fails                                            |
| QUIT   | Exits with status 3                              |
| MENU   | Opens a menu, which Escape closes                |
| FRAME  | Asks as ASK does, in a frame that it never ends  |
| TRAP   | Opens a dialog as soon as it is pasted           |
| BUSY   | Computes once pasted, and loses keys meanwhile   |

`HOLD ASK` does both in turn.
"""

import json
import os
import select
import signal
import sys
import termios
import time
import tty

FOLDER, *OPTIONS = sys.argv[1:]
TRAP = b"\x1b[200~TRAP"
keys = os.fdopen(0, "rb", buffering=0)
released, release = os.pipe()


def show(text, state=None):
    report = f"\x1b]7501;state={state}\x1b\\" if state and "osc" in OPTIONS else ""
    os.write(1, ("\r\x1b[K" + text.replace("\n", "\r\n") + report).encode())


def note(entry):
    with open(os.path.join(FOLDER, "log"), "a") as log:
        log.write(json.dumps(entry) + "\n")


def ask():
    show("Run it? [Y/n] ", "blocked:kind=permission:msg=UnVuIGl0Pw")
    while (key := keys.read(1)) not in b"\rn":
        pass
    note(key == b"\r")


def read_prompt(box):
    while True:
        show("toy> " + box.decode(errors="replace").replace("\r", "|")[-40:])
        if box == b"BUSY":
            until = time.monotonic() + 1
            while time.monotonic() < until:
                termios.tcflush(0, termios.TCIFLUSH)
        data = os.read(0, len(TRAP))
        if data == TRAP:  # the paste's end is still unread, so no Enter can get ahead of the dialog
            ask()
            return read_prompt(b"")
        while data.startswith(b"\x1b[200~") and not data.endswith(b"\x1b[201~"):
            data += os.read(0, 65536)
        if data == b"\r":
            return box.decode().replace("\r", "\n")
        box += data.removeprefix(b"\x1b[200~").removesuffix(b"\x1b[201~")
        box = box.rpartition(b"\x15")[2]


def take_turn(prompt, number):
    """Return what is left in the box."""
    if prompt == "MENU":
        show("Pick one")
        keys.read(1)
        return b""
    if prompt == "FRAME":
        show("\x1b[?2026h")
        ask()
    show("thinking", "working")
    if not prompt.startswith("HOLD"):
        signal.sigtimedwait([], 0.3)
    elif released in select.select([released, keys], [], [])[0]:
        os.read(released, 1)
    elif keys.read(1) == b"\x1b":
        show("Interrupted\n", "idle")
        return prompt.encode()
    if prompt.endswith("ASK"):
        ask()
    if prompt == "QUIT":
        sys.exit(3)
    lines = "".join(f"answer {number} line {line}\n" for line in range(120 if prompt == "LONG" else 2))
    show(*(("Failed\n", "error") if prompt == "FAIL" else (lines, "done")))
    return b""


# A handler alone would miss a signal that comes just before a read.
os.set_blocking(release, False)
signal.set_wakeup_fd(release)
signal.signal(signal.SIGUSR1, lambda *_: None)
tty.setraw(0)
show(("" if "plain" in OPTIONS else "\x1b[?2004h") + ("\x1b[?1049h" if "alt" in OPTIONS else ""), "idle")
left = b""
for number in range(1, 1000):
    note(text := read_prompt(left))
    os.write(1, b"\r\n")
    left = take_turn(text, number)
