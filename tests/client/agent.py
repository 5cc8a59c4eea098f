"""Stands in for a coding agent: it works under a spinner, answers, and takes a pasted prompt."""

import os
import sys
import time
import tty


def work(prompt):
    for frame in "|/-\\" * 2:
        print(f"\r\x1b[K{frame} thinking", end="", flush=True)
        time.sleep(0.05)
    print(f"\r\x1b[KDone: {' '.join(prompt.split())}\r\n> ", end="", flush=True)


tty.setraw(0)
print("\x1b[?2004h", end="")
work(sys.argv[1])
typed = b""
while data := os.read(0, 4096):
    typed += data
    if typed.endswith(b"\x1b[201~\r"):
        work(typed.removeprefix(b"\x1b[200~").removesuffix(b"\x1b[201~\r").decode())
        typed = b""
