"""What the conformance suite runs in its terminals, on every platform: programs.py FUNCTION ARGUMENTS."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time

WINDOWS = sys.platform == "win32"


def say(name, value=""):
    print(f"<{name}:{value}>", flush=True)


def await_file(name):
    while not os.path.exists(name):
        time.sleep(0.02)


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-S", __file__, *arguments], **options)


def raw_reader():
    """Turn off echo and line editing, and return a function that reads some input."""
    if WINDOWS:
        import ctypes

        ctypes.windll.kernel32.SetConsoleMode(ctypes.windll.kernel32.GetStdHandle(-10), 0)
    else:
        import tty

        tty.setraw(0)
    return lambda: sys.stdin.buffer.raw.read(4096)


def leave(code):
    say("bye")
    os._exit(int(code))


def describe(*arguments):
    facts = {
        "arguments": arguments,
        "cwd": os.getcwd(),
        "env": {name: value for name, value in os.environ.items() if name.startswith("GIVEN")},
        "size": list(os.get_terminal_size()),
        "terminal": [os.isatty(descriptor) for descriptor in range(3)],
    }
    with open("facts.json", "w") as file:
        json.dump(facts, file)


def count(last):
    for first in range(1, int(last) + 1, 500):
        print("\n".join(map(str, range(first, min(first + 500, int(last) + 1)))))


def flood():
    """Print until there is a file `stop`, and keep the number of lines so far in the size of a file."""
    lines = 0
    with open("progress", "wb", buffering=0) as progress:
        while not os.path.exists("stop"):
            print("\n".join(f"{number:070}" for number in range(lines, lines + 100)), flush=True)
            lines += progress.write(bytes(100))


def greet():
    say("ready")
    say("got", input())


def digest(size):
    read = raw_reader()
    say("ready")
    await_file("go")
    data = b""
    while len(data) < int(size):
        data += read()
    say("digest", hashlib.md5(data).hexdigest())


def size_on_enter():
    say("ready")
    input()
    say("size", "{}x{}".format(*os.get_terminal_size()))


def idle(name="ready"):
    say(name, os.getpid())
    for _ in range(6000):  # Python handles a signal that comes just before a sleep only after that sleep
        time.sleep(0.1)


def interruptible():
    greet()  # Wine's console looks at no input until a program has read some
    try:
        idle("busy")
    except KeyboardInterrupt:
        say("interrupted")


def stubborn(name):
    for number in ["SIGINT", "SIGTERM", "SIGBREAK" if WINDOWS else "SIGHUP"]:
        signal.signal(getattr(signal, number), signal.SIG_IGN)
    with open(f"{name}.new", "w") as file:
        file.write(str(os.getpid()))
    os.rename(f"{name}.new", name)
    time.sleep(600)


def escape():
    """Leave an orphan with no terminal."""
    start(
        "stubborn", "orphan", start_new_session=True, creationflags=getattr(subprocess, "DETACHED_PROCESS", 0)
    )


def family(then):
    start("stubborn", "child")
    start("escape").wait()
    await_file("child")
    await_file("orphan")
    if then == "stay":
        say("ready")
        stubborn("parent")
    leave(5)


def chatter():
    if not WINDOWS:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    open("chatting", "w").close()
    while True:
        print("still here", flush=True)
        time.sleep(0.005)


def leave_chatter():
    start("chatter")
    await_file("chatting")
    leave(5)


def tidy():
    def on_hangup(*_):
        open("tidied", "w").close()
        os._exit(0)

    signal.signal(signal.SIGBREAK if WINDOWS else signal.SIGHUP, on_hangup)
    idle()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
