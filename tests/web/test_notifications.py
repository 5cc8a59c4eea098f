"""Notifications from the open page, and pushes to its service worker."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.push import PushService, signed_claims, trusting

# Noted as each is shown: getNotifications() is not reliable in a headless browser.
NOTE_NOTIFICATIONS = """() => {
    const { showNotification } = ServiceWorkerRegistration.prototype;
    self.shown = [];
    ServiceWorkerRegistration.prototype.showNotification = function (title, options) {
        return showNotification.call(this, title, options).then(() => shown.push({ title, ...options }));
    };
}"""
# The browser would subscribe with its maker's service, so it is given the stand-in's subscription instead.
SUBSCRIBE_WITH = """(json) => {
    const unsubscribe = async () => delete localStorage.pushKey;
    const subscription = { ...json, toJSON: () => json, unsubscribe };
    PushManager.prototype.getSubscription = async () => (localStorage.pushKey ? subscription : null);
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
        localStorage.pushKey = applicationServerKey;
        return subscription;
    };
}"""
# Only the system can tap a notification, and so let a worker raise a window.
TAP = """async ({ data }) => {
    let work;
    WindowClient.prototype.focus = async () => {};
    clients.openWindow = async (url) => new URL(url, location).href;
    const event = new Event('notificationclick');
    dispatchEvent(Object.assign(event, { notification: { data, close() {} }, waitUntil: (p) => (work = p) }));
    return work;
}"""


@pytest.fixture
def service(tmp_path):
    service = PushService(tmp_path)
    yield service
    service.close()


@pytest.fixture
def daemon(new_daemon, service):
    return trusting(new_daemon(), service).start()


def test_the_page_notifies_once_opted_in_but_not_of_the_terminal_in_view(desktop, daemon, agent):
    def finish(name, prompt="Work"):
        agent(name, prompt)
        expect(desktop.item(name)).to_be_visible()

    desktop.page.evaluate(NOTE_NOTIFICATIONS)
    finish("early")
    desktop.settings("Notifications")
    desktop.page.get_by_label("Notify me").check()
    desktop.until(lambda: desktop.page.evaluate("localStorage['orca.preferences']"))
    desktop.page.keyboard.press("Escape")
    desktop.open("early", showing="Done")
    daemon.call("terminal.prompt", terminal="early", text="Clean", wait=True)
    finish("<b>late", "Clean")
    (shown,) = desktop.until(lambda: desktop.page.evaluate("shown"))
    assert (shown["title"], shown["body"]) == ("<b>late needs you", "Run rm -r build?")

    desktop.page.keyboard.press("Control+Shift+A")
    expect(desktop.page).to_have_title(re.compile(r"^\(2\) <b>late"))


def test_a_push_reaches_the_worker_with_the_page_closed_and_a_tap_opens_its_terminal(
    desktop, daemon, agent, service
):
    context, browser = desktop.page.context, service.browser()
    context.add_init_script(f"({SUBSCRIBE_WITH})({json.dumps(browser.subscription)})")
    desktop.page.reload()
    expect(desktop.connection).to_have_text("Connected")
    desktop.settings("Notifications")
    with context.expect_event("serviceworker") as started:
        desktop.page.get_by_label("Push to this device").check()
    worker = started.value
    desktop.button("Send a test push").click()
    expect(desktop.dialog).to_contain_text("The push service has taken it.")
    _, headers, body = service.next()
    assert signed_claims(headers["Authorization"], desktop.page.evaluate("localStorage.pushKey"))
    assert browser.decrypt(body)["kind"] == "test"
    desktop.page.keyboard.press("Escape")

    # Nothing is pushed about the terminal in view, so the next push is about the other.
    agent("watched")
    desktop.open("watched", showing=">").page.keyboard.press("Control+Shift+E")
    desktop.enter("in view")
    expect(desktop.row("in view")).to_be_visible()
    daemon.call("terminal.prompt", terminal="in view", text="Clean", wait=True)
    expect(desktop.item("in view")).to_be_visible()
    desktop.page.goto("about:blank")
    handle = agent("<b>fix", "Clean")
    message = browser.decrypt(service.next()[2])

    worker.evaluate(NOTE_NOTIFICATIONS)
    session, registrations = context.new_cdp_session(desktop.page), []
    session.on(
        "ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"])
    )
    session.send("ServiceWorker.enable")
    registration = desktop.until(lambda: registrations)[0]["registrationId"]
    push = {"origin": daemon.url, "registrationId": registration, "data": json.dumps(message)}
    session.send("ServiceWorker.deliverPushMessage", push)
    (shown,) = desktop.until(lambda: worker.evaluate("shown"))
    assert (shown["title"], shown["body"]) == ("<b>fix needs you", "Run rm -r build?")

    assert worker.evaluate(TAP, shown) == f"{daemon.url}/#terminal={handle}"
    desktop.page.goto(daemon.url)
    expect(desktop.connection).to_have_text("Connected")
    worker.evaluate(TAP, shown)
    expect(desktop.tile("<b>fix")).to_contain_text("Run rm -r build?")

    desktop.settings("Notifications")
    desktop.page.get_by_label("Push to this device").uncheck()
    desktop.until(lambda: not desktop.page.evaluate("localStorage.pushKey"))
    assert "endpoint" not in (daemon.home / "push.json").read_text()
