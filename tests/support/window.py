"""A live window for the CLI: a terminal of a second daemon, which draws, keeps state and answers queries."""

import shlex
import time

from orca_daemon.screen import Screen
from orca_daemon.screen.checkpoint.state import capture
from tests.support.cli import create, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE


def until(look):
    """For what has no event to wait on, such as a window's title."""
    deadline = time.monotonic() + DEADLINE
    while not (found := look()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.03)
    return found


def settings_of(daemon, handle):
    """All of a terminal's state but its text and the cursor's place."""
    shot = daemon.call("terminal.snapshot", terminal=handle)
    screen = Screen(shot["cols"], shot["rows"])
    screen.feed(shot["ansi"].encode())
    state = capture(screen._parser, screen.cols)
    page = state.alternate if screen.alternate else state.main
    names = "mode palette charset designated cursor_style modify_other_keys pen"
    return {
        **{name: getattr(state, name) for name in names.split()},
        **{name: getattr(page, name) for name in ("margins", "tabs", "keyboard")},
        "alternate": screen.alternate,
        "title": state.status.title,
        "window": set(state.window.values()),
    }


class Window:
    """It prints `before`, waits for Enter, runs `orca ARGUMENTS` on `daemon`, and then shows its input."""

    def __init__(self, desk, daemon, *arguments, before="", env=None, size=(90, 20)):
        self.desk = desk
        variables = {"ORCA_HOME": daemon.home, **(env or {})}
        command = ["env", *(f"{name}={value}" for name, value in variables.items()), ORCA, *arguments]
        script = f'printf %s "$1"; echo OWN; read go; {shlex.join(command)}; echo "LEFT $?"; exec cat -v'
        argv = ["sh", "-c", script, "sh", before]
        self.handle = create(desk, argv=argv, cols=size[0], rows=size[1], exitWithCommand=True)
        wait(desk, self.handle, "text", pattern="^OWN$")
        self.own_settings = self.settings()
        self.type("\r")

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            print(*self.screen(), sep="\n")
        self.desk.call("terminal.close", terminal=self.handle)

    def type(self, text):
        self.desk.call("terminal.send", terminal=self.handle, text=text)

    def press(self, *keys):
        """The keys are encoded as the program in the window has asked."""
        self.desk.call("terminal.send", terminal=self.handle, keys=list(keys))

    def screen(self):
        return self.desk.call("terminal.read", terminal=self.handle, screen=True)["lines"]

    def shows(self, text):
        return until(lambda: next((line for line in self.screen() if text in line), None))

    def facts(self):
        return self.desk.call("terminal.show", terminal=self.handle)["terminal"]

    def title_has(self, text):
        until(lambda: text in (self.facts()["programTitle"] or ""))

    def settings(self):
        return settings_of(self.desk, self.handle)
