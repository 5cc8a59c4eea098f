"""The page, its files and its manifest, as the daemon serves them."""

import http.client
import json
import re

import pytest


@pytest.fixture
def get(daemon):
    def get(path):
        connection = http.client.HTTPConnection(daemon.url.removeprefix("http://"))
        connection.request("GET", path)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        return response, body

    return get


def test_the_page_has_a_strict_policy_and_names_nothing_outside(get):
    response, page = get("/")
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert not re.search(r"unsafe|\*|https?:|data:", policy)
    assert policy != get("/")[0].headers["Content-Security-Policy"]  # a new nonce each time
    files = re.findall(r'(?:href|src)="([^"]+)"', page.decode())
    assert "app.js" in files
    assert {get(f"/{name}")[0].status for name in files} == {200}


def test_only_the_bundle_is_served(get):
    for path in ("/missing.js", "/../build.js", "/..%2Fbuild.js", "/index.html"):
        assert get(path)[0].status == 404, path


def test_licences_ship_with_the_bundle(get):
    notices = get("/licenses.txt")[1].decode()
    assert "@xterm/xterm 6" in notices and "Permission is hereby granted" in notices


def test_a_checkout_has_the_development_identity(get):
    manifest = json.loads(get("/manifest.webmanifest")[1])
    assert (manifest["id"], manifest["name"]) == ("/orca-dev", "Orca Dev")
    assert manifest["display_override"] == ["window-controls-overlay"]
    assert {get(f"/{icon['src']}")[0].status for icon in manifest["icons"]} == {200}


def test_chromium_finds_the_app_installable(desktop):
    session = desktop.page.context.new_cdp_session(desktop.page)
    assert session.send("Page.getAppManifest")["errors"] == []
    errors = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {error["errorId"] for error in errors} <= {"in-incognito"}


def test_the_header_keeps_clear_of_the_windows_own_controls(desktop, create):
    """A headless browser has no such controls, so the room that they would take is set by hand."""
    create("work")
    desktop.open("work").page.locator(".app").evaluate(
        "app => { app.style.setProperty('--controls-left', '80px');"
        " app.style.setProperty('--controls-right', '140px') }"
    )
    boxes = [part.bounding_box() for part in desktop.page.locator(".bar :is(img, button):visible").all()]
    assert min(box["x"] for box in boxes) >= 80
    assert max(box["x"] + box["width"] for box in boxes) <= 1280 - 140
