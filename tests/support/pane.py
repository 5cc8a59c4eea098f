"""What tests of the UI's terminal pane share."""

import os
import shlex
import signal
import sys

from playwright.sync_api import expect

from tests.support.browser import CLIENTS

AXE = CLIENTS / "web" / "node_modules" / "axe-core" / "axe.min.js"

_RECORDER = r"""
import os, sys, tty
tty.setraw(0)
with open("pid", "w") as pid:
    print(os.getpid(), file=pid)
with open("typed", "wb", buffering=0) as typed:
    os.write(1, bytes.fromhex(sys.argv[1]) + b"recording\r\n")
    while data := os.read(0, 65536):
        typed.write(data)
"""


def python(source, *arguments):
    return shlex.join([sys.executable, "-c", source, *arguments])


class Recorder:
    """A program that prints `output`, and then keeps every byte that it is sent."""

    def __init__(self, daemon, output=""):
        self._path = daemon.user_home / "typed"
        (daemon.user_home / "recorder.py").write_text(_RECORDER)
        self.command = "clear; " + shlex.join([sys.executable, "recorder.py", output.encode().hex()])

    @property
    def typed(self):
        return self._path.read_bytes().decode()

    def kill(self):
        os.kill(int(self._path.with_name("pid").read_text()), signal.SIGKILL)

    def gets(self, app, expected):
        app.until(lambda: len(self._path.read_bytes()) >= len(expected.encode()))
        assert self.typed == expected


def place_of(app, text):
    """A point on the first characters of some text on the screen."""
    row = app.screen.locator("> div", has_text=text).first
    expect(row).to_be_visible()
    box = app.until(row.bounding_box)
    return box["x"] + 12, box["y"] + box["height"] / 2


def in_view(app, text):
    """Whether text on the screen lies wholly inside the stage."""
    return app.page.evaluate(
        """(text) => {
            const stage = document.querySelector('.stage').getBoundingClientRect();
            const row = [...document.querySelector('.xterm-rows').children]
                .find((row) => row.textContent.includes(text));
            if (!row) return false;
            const characters = [...row.children].flatMap(
                ({firstChild}) => Array.from({length: firstChild.length}, (_, n) => [firstChild, n]));
            const start = row.textContent.indexOf(text), range = new Range();
            const [last, end] = characters[start + text.length - 1];
            range.setStart(...characters[start]);
            range.setEnd(last, end + 1);
            const {left, right, top, bottom} = range.getBoundingClientRect();
            return left >= stage.left - 1 && right <= stage.right + 1
                && top >= stage.top - 2 && bottom <= stage.bottom + 2;
        }""",
        text,
    )


def clipboard(app):
    expect(app.page.get_by_text("Copied", exact=True)).to_be_visible()
    return app.page.evaluate("navigator.clipboard.readText()")


def set_hidden(app, hidden):
    """Send the page to the background, or bring it back. A headless browser does neither by itself."""
    app.page.evaluate(
        """(value) => Object.defineProperty(document, 'hidden', {value, configurable: true})
            .dispatchEvent(new Event('visibilitychange'))""",
        hidden,
    )


def accessibility_faults(app):
    """What axe finds in the panes and the notices. The colours that a program draws in are not ours."""
    app.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text()} }} }}")
    scope = {"include": [".pane", ".notices"], "exclude": [".xterm-rows"]}
    violations = app.page.evaluate("(scope) => axe.run(scope, {preload: false})", scope)["violations"]
    return [(violation["id"], node["html"]) for violation in violations for node in violation["nodes"]]
