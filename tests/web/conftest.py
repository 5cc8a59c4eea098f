import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import stand_in_agent
from tests.support.browser import CHROMIUM_FLAGS, DESKTOP, PHONE, App, prepare_clients
from tests.support.programs import need


@pytest.fixture(scope="session", autouse=True)
def clients():
    prepare_clients()


# Not for the session: while it is open, Playwright holds the thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def daemon(new_daemon):
    daemon = new_daemon()
    (daemon.user_home / ".bash_profile").write_text("PS1='$ '\n")
    return daemon.start("--listen", "127.0.0.1:0")


@pytest.fixture
def visit(browser, daemon):
    """Open a URL in a new browser. An uncaught error or a breach of the page's policy fails the test."""
    apps = []

    def visit(url, device=DESKTOP, **options):
        apps.append(App(browser.new_context(**device, **options), url))
        return apps[-1]

    yield visit
    for app in apps:
        app.page.context.close()
    assert [fault for app in apps for fault in app.faults] == []


@pytest.fixture
def desktop(visit, daemon):
    app = visit(
        daemon.call("ui.link")["url"], permissions=["clipboard-read", "clipboard-write", "notifications"]
    )
    expect(app.connection).to_have_text("Connected")
    return app


@pytest.fixture
def pair_phone(visit, daemon):
    def pair(scope="control"):
        app = visit(daemon.call("pairing.create", scope=scope)["url"], PHONE)
        expect(app.connection).to_have_text("Connected")
        return app

    return pair


@pytest.fixture
def create(daemon):
    """Create a terminal that other calls can name by its title."""
    return lambda title, **params: daemon.call("terminal.create", title=title, **params)["terminal"]["handle"]


@pytest.fixture
def agent(daemon, create, tmp_path):
    """Start the stand-in agent, and give it a prompt if there is one."""
    program = stand_in_agent.install(tmp_path, daemon)

    def agent(title, prompt=None):
        handle = create(title, argv=[program], hooks=True)
        daemon.call("terminal.wait", terminal=handle, for_="settled")
        if prompt:
            daemon.call("terminal.prompt", terminal=handle, text=prompt, wait=True)
        return handle

    return agent


@pytest.fixture
def far(new_daemon):
    """Another machine's daemon, not yet an environment."""
    return new_daemon().start("--listen", "127.0.0.1:0")


@pytest.fixture
def size_of(daemon):
    def size_of(title):
        terminal = daemon.call("terminal.show", terminal=title)["terminal"]
        return terminal["cols"], terminal["rows"]

    return size_of
