"""Building the web UI, and driving it in Chromium as a user would."""

import re
import subprocess
from pathlib import Path

import filelock
from playwright.sync_api import expect

from tests.support.programs import need
from tests.support.rpc import DEADLINE

CLIENTS = Path(__file__).parents[2] / "clients"

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {
    "viewport": {"width": 390, "height": 780},
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36",
    "ignore_https_errors": True,  # the daemon's own certificate, which a user accepts once
}

# A page that is being left stores the input that is still on its way.
HAS_UNCONFIRMED_INPUT = (
    "dispatchEvent(new Event('pagehide')), localStorage['orca.unsent']?.includes('inputs')"
)

expect.set_options(timeout=DEADLINE * 500)


def run(*command, cwd, **options):
    """Run a program that must succeed, and return what it printed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _outdated(product, sources):
    return not product.exists() or any(path.stat().st_mtime > product.stat().st_mtime for path in sources)


def prepare_clients():
    """Install both npm packages' tools and build the bundle, once for all test workers."""
    npm, web = need("npm"), CLIENTS / "web"
    (web / "dist").mkdir(exist_ok=True)
    with filelock.FileLock(web / "dist" / ".lock"):
        for package in (web, CLIENTS / "typescript"):
            if _outdated(package / "node_modules" / ".package-lock.json", [package / "package-lock.json"]):
                run(npm, "ci", "--ignore-scripts", "--no-audit", cwd=package)
        sources = [*CLIENTS.glob("*/src/**/*"), *web.glob("public/*"), *web.glob("*.js*")]
        if _outdated(web / "dist" / "index.html", sources):
            run(npm, "run", "build", cwd=web)


class App:
    """One browser with the UI open."""

    def __init__(self, context, url, faults=None):
        self.page = context.new_page()
        self.page.set_default_timeout(DEADLINE * 500)
        self.faults = [] if faults is None else faults
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", self._note_violation)
        self.screen = self.page.locator(".xterm-rows")
        self.dialog = self.page.get_by_role("dialog").last
        self.connection = self.page.locator(".sidebar > footer .connection")
        self.page.goto(url)

    def _note_violation(self, message):
        if re.search("Content.Security.Policy|Trusted", message.text):
            self.faults.append(message.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).locator("visible=true").last

    def row(self, name):
        return self.page.locator(".row", has=self.page.get_by_text(name, exact=True))

    def item(self, name):
        """A terminal's place in the inbox."""
        return self.page.locator(".item", has=self.page.get_by_text(name, exact=True))

    def tile(self, name):
        return self.page.get_by_role("region", name=f"Terminal {name}", exact=True)

    def reload(self):
        """Reload once the daemon has confirmed all typing. Any sooner, the new page would rightly hold it."""
        self.until(lambda: not self.page.evaluate(HAS_UNCONFIRMED_INPUT))
        self.page.reload()

    def new_tab(self, url):
        """Another tab of the same browser. Its faults count as this one's."""
        tab = App(self.page.context, url, self.faults)
        expect(tab.connection).to_have_text("Connected")
        return tab

    def alert(self, text):
        return self.page.get_by_role("alert").filter(has_text=text)

    def open(self, name, showing="$"):
        self.row(name).click()
        self.sees(showing)
        return self

    def enter(self, line):
        self.page.keyboard.type(line)
        self.page.keyboard.press("Enter")

    def sees(self, text):
        expect(self.screen).to_contain_text(text)

    def lines(self):
        return [
            line.replace("\xa0", " ").rstrip() for line in self.screen.locator("> div").all_text_contents()
        ]

    def settings(self, tab):
        self.button("Settings").click()
        self.page.get_by_role("tab", name=tab).click()

    def drag(self, start, end):
        """Move one finger across the screen."""
        session = self.page.context.new_cdp_session(self.page)
        steps = [[a + (b - a) * n / 8 for a, b in zip(start, end, strict=True)] for n in range(9)]
        for n, (x, y) in enumerate(steps):
            touch = {"type": "touchMove" if n else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        self.page.wait_for_timeout(200)  # the finger rests; after a fling, Chromium swallows the next tap
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def until(self, condition):
        """Wait for something outside the page, while the page keeps running."""
        for _ in range(DEADLINE * 10):
            if result := condition():
                return result
            self.page.wait_for_timeout(50)
        raise AssertionError("the condition never held")
