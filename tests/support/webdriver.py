"""Driving the UI in Debian's Firefox and WebKit. Playwright can drive only its own builds of those."""

import contextlib
import os
import socket
import subprocess

from selenium import webdriver
from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.browser import HAS_UNCONFIRMED_INPUT
from tests.support.programs import need
from tests.support.rpc import DEADLINE

_NOTE_FAULTS = """
if (window.faults) return;
window.faults = [];
addEventListener('error', (event) => faults.push(event.message));
addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));
addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));
"""
_FIND = """
const [selector, name] = arguments, within = document.querySelector('dialog[open]') ?? document;
const names = (element) => [
    element.ariaLabel, element.textContent, element.labels?.[0]?.textContent,
    element.querySelector('.name')?.textContent,
];
return [...within.querySelectorAll(selector)]
    .findLast((element) => element.getClientRects().length && names(element).includes(name));
"""


@contextlib.contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = need("firefox-esr"), True
    options.add_argument("-headless")
    # Firefox calls home. A proxy that never listens stops that, and loopback does not go through it.
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{nowhere.getsockname()[1]}"
        options.proxy = webdriver.Proxy({"proxyType": "manual", "httpProxy": address, "sslProxy": address})
        options.set_preference("network.proxy.failover_direct", False)
        options.set_preference("network.proxy.allow_bypass", False)
        service = webdriver.FirefoxService(need("geckodriver"), env=_environment(home))
        with webdriver.Firefox(options, service) as driver:
            yield driver


@contextlib.contextmanager
def webkit(home):
    options = webdriver.WebKitGTKOptions()
    options.accept_insecure_certs = True
    program = need("WebKitWebDriver")
    with _display() as display:
        env = _environment(home) | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program, env=env)) as driver:
            yield driver


def _environment(home):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}


@contextlib.contextmanager
def _display():
    """WebKitGTK has no headless mode."""
    command = [need("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Window:
    """One window with the UI open. Controls are found by the name that a user sees or hears."""

    def __init__(self, driver, url, size):
        self.driver = driver
        driver.set_window_size(*size)
        driver.get("about:blank")
        driver.get(url)

    @property
    def faults(self):
        return self.driver.execute_script("return window.faults ?? []")

    def reload(self):
        assert self.faults == []
        self.until(lambda: not self.driver.execute_script(f"return {HAS_UNCONFIRMED_INPUT}"))
        self.driver.refresh()

    def until(self, condition):
        passing = (StaleElementReferenceException, ElementClickInterceptedException)
        return WebDriverWait(self.driver, DEADLINE / 2, 0.05, passing).until(lambda _: condition())

    def find(self, name, selector="button, a, input, textarea"):
        found = self.until(lambda: self.driver.execute_script(_FIND, selector, name))
        self.driver.execute_script(_NOTE_FAULTS)  # each time, since the page may have loaded anew
        return found

    def click(self, name, selector="button, a"):
        self.until(lambda: self.find(name, selector).click() or True)

    def text(self, selector):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return " ".join(element.get_property("textContent") for element in found).replace("\xa0", " ")

    def sees(self, text, selector=".xterm-rows"):
        self.until(lambda: text in self.text(selector))

    def enter(self, line):
        webdriver.ActionChains(self.driver).send_keys(line, Keys.RETURN).perform()

    def press(self, *keys):
        """Press keys together."""
        chain = webdriver.ActionChains(self.driver)
        for key in keys:
            chain.key_down(key)
        for key in reversed(keys):
            chain.key_up(key)
        chain.perform()
