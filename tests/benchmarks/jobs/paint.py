"""The time from a click on a terminal in the web UI's list until its screen is painted, in Chromium."""

from playwright.sync_api import sync_playwright

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table
from tests.benchmarks.workloads import SCROLLBACK
from tests.support.browser import CHROMIUM_FLAGS, DESKTOP, App, prepare_clients
from tests.support.programs import need

_EMPTY, _FULL = "No scrollback", f"{SCROLLBACK:,} lines of scrollback"
_FIRST, _LATER = "The page's first terminal, ms", "A later one, ms"

# By the page's own clock. xterm.js draws in an animation frame, and a task posted there follows the paint.
_TIME_THE_PAINT = """(lastLine) => {
    let clicked;
    addEventListener('click', (event) => { clicked = event.timeStamp }, {capture: true, once: true});
    window.paintMs = new Promise((resolve) => new MutationObserver((_, observer) => {
        if (!document.querySelector('.xterm-rows')?.textContent.includes(lastLine)) return;
        observer.disconnect();
        const {port1, port2} = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - clicked);
        port2.postMessage(null);
    }).observe(document.body, {childList: true, subtree: true}));
}"""


def measure(bench):
    table, log = (
        Table("From opening a terminal in the web UI to its first paint"),
        bench.workloads.long("log"),
    )
    prepare_clients()
    with (
        bench.hosts(Orca) as (orca,),
        orca.terminal() as empty,
        orca.terminal() as full,
        orca.terminal() as between,
        sync_playwright() as playwright,
    ):
        log.fill_scrollback(full)
        for stream, title in ((empty, _EMPTY), (full, _FULL), (between, "Between")):
            stream.run(f"echo {title} ends at $((1+1))")
            stream.ask("rename", title=title)
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=CHROMIUM_FLAGS)
        for title in bench.turns([_EMPTY, _FULL]):
            with browser.new_context(**DESKTOP) as context:
                app = App(context, orca.daemon.call("ui.link")["url"])
                table.add(title, _FIRST, _open(app, title))
                for _ in range(bench.size.repeats // 2):
                    _open(app, "Between")
                    table.add(title, _LATER, _open(app, title))
    yield table
    yield Result(
        "The web UI's first paint of a terminal with a full scrollback", table.median(_FULL, _LATER), " ms"
    )


def _open(app, title):
    app.row(title).wait_for()
    app.page.evaluate(_TIME_THE_PAINT, f"{title} ends at 2")
    app.row(title).click()
    return app.page.evaluate("paintMs")
