"""Answering a dialog only if it is still the one that was shown."""

import sys

import pytest

from tests.support import cli

# Two questions that look alike. One signal redraws the spinner, and another changes the text.
ASKER = r"""
import os, select, signal, tty
def ask(text="rm a", spinner="⠋"):
    os.write(1, f"\x1b[2J\x1b[H{spinner} Run {text}?\r\n\x1b]7501;state=blocked:kind=permission\x07".encode())
tty.setraw(0)
wake, told = os.pipe()
os.set_blocking(told, False)
signal.set_wakeup_fd(told)
signal.signal(signal.SIGUSR1, lambda *_: ask(spinner="⠙"))
signal.signal(signal.SIGUSR2, lambda *_: ask("rm -r b"))
ask()
while True:
    if wake in select.select([0, wake], [], [])[0]:
        os.read(wake, 1)
    elif (key := os.read(0, 1)) in b"y1":
        ask()
    elif key != b" ":
        os.write(1, b"got " + key.hex().encode() + b"\r\n")
"""


@pytest.fixture
async def asker(rpc):
    handle = await rpc.create(argv=[sys.executable, "-c", ASKER])
    await rpc.wait(handle, "blocked")
    return handle


async def dialog(rpc, handle):
    return (await rpc.call("terminal.dialog", terminal=handle))["dialog"]


async def test_an_answer_counts_once_although_the_next_dialog_looks_the_same(rpc, asker):
    shown = await dialog(rpc, asker)
    assert shown["lines"] == ["⠋ Run rm a?"]
    await rpc.call("terminal.signal", terminal=asker, signal="USR1")
    await rpc.wait(asker, "text", pattern="⠙")
    await rpc.call("terminal.send", terminal=asker, text="1", ifDialog=shown["id"])
    refusal = await rpc.refused("terminal.send", terminal=asker, text="1", ifDialog=shown["id"])
    assert (refusal.code, refusal.data["reason"]) == ("terminal_busy", "dialog_changed")


async def test_new_text_refuses_the_answer(rpc, asker):
    shown = await dialog(rpc, asker)
    await rpc.call("terminal.signal", terminal=asker, signal="USR2")
    await rpc.wait(asker, "text", pattern="rm -r b")
    assert (await rpc.refused("terminal.send", terminal=asker, text="y", ifDialog=shown["id"])).data[
        "program"
    ]


async def test_enter_does_not_answer_the_next_dialog(rpc, asker):
    shown = await dialog(rpc, asker)
    # Enter waits for the space to be read, which is after the next dialog has been drawn.
    sent = await rpc.call("terminal.send", terminal=asker, text="y ", enter=True, ifDialog=shown["id"])
    await rpc.call("terminal.send", terminal=asker, text="z")
    await rpc.wait(asker, "text", pattern="^got 7a")
    assert "got 0d" not in await rpc.screen(asker)
    assert all("withheld" in warning for warning in sent["warnings"])


def test_a_password_is_answered_from_the_command_line(daemon):
    handle = cli.create(daemon, command="read -rsp 'Password: ' p; echo; echo \"<$p>\"")
    cli.wait(daemon, handle, "blocked")
    shown = cli.result(daemon, "terminal", "dialog", handle)["dialog"]
    assert shown["lines"][-1] == "Password:"
    cli.result(daemon, "terminal", "send", handle, "secret", "--enter", "--if-dialog", shown["id"])
    cli.wait(daemon, handle, "text", pattern="^<secret>")
    assert cli.result(daemon, "terminal", "dialog", handle)["dialog"] is None
