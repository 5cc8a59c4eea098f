"""Stands in for a coding agent. It gives its state by OSC 7501, and its answers to the hook that it is given.

A word in the prompt picks the turn: `Clean` asks for permission, `Fail` fails, `Quit` exits with 7, and
`Hold` works until it gets SIGUSR1.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import tty
from pathlib import Path

PROFILE = """
[hooks]
args = ["--hook", "{report:json}"]
"""
_PASTE, _SUBMIT = b"\x1b[200~", b"\x1b[201~\r"


def install(folder, daemon):
    """Put the command `agent` in the folder, and give the daemon its profile. Return its path."""
    (daemon.home / "agents").mkdir(parents=True, exist_ok=True)
    (daemon.home / "agents/agent.toml").write_text(PROFILE)
    program = folder / "agent"
    program.write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    program.chmod(0o700)
    return str(program)


def say(state, text="", message=""):
    status = f"state={state}:msg={base64.b64encode(message.encode()).decode()}"
    print(f"{text}\x1b]7501;{status}\a", end="", flush=True)


def take_turn(prompt):
    say("working", "\r\nthinking\r\n")
    if "Quit" in prompt:
        sys.exit(7)
    if "Fail" in prompt:
        return say("error", "> ", "The model is down")
    if "Hold" in prompt:
        signal.sigwait({signal.SIGUSR1})
    if "Clean" in prompt:
        say("blocked:kind=permission", "Run rm -r build?\r\n", "Run rm -r build?")
        if os.read(0, 99) != b"\r":
            return say("idle", "> ")
        say("working", "running\r\n")
    answer = f"Done: {prompt}"
    if "--hook" in sys.argv:
        hook = [*json.loads(sys.argv[2]), "--field", "answer=last.text"]
        subprocess.run(hook, input=json.dumps({"last": {"text": answer}}), text=True, check=True)
    return say("done", f"{answer}\r\n> ")


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    tty.setraw(0)
    say("idle", "\x1b[?2004h> ")
    typed = b""
    while data := os.read(0, 4096):
        typed += data
        if typed.endswith(_SUBMIT):
            take_turn(" ".join(typed.removeprefix(_PASTE).removesuffix(_SUBMIT).decode().split()))
            typed = b""
