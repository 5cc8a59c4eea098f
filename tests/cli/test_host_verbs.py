import html
import os
import re
import stat
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support.cli import failure, result, text
from tests.support.scripted_host import ScriptedHost


def test_status_shows_warnings_and_the_log(caller):
    caller.configure("")
    (caller.home / "projects.json").write_text("{")
    shown = text(caller.start(), "status")
    assert re.search(r"^warning: .*projects\.json", shown, re.MULTILINE)
    assert str(caller.home / "logs" / "daemon.log") in shown


def test_projects_are_added_listed_and_removed(daemon, tmp_path):
    text(daemon, "project", "add", "here", cwd=tmp_path)
    text(daemon, "project", "add", "web", "/srv", "--host", "web.invalid", "--user", "me", "--port", 2222)
    assert [row.split() for row in text(daemon, "project", "list").splitlines()[1:]] == [
        ["here", "host", str(tmp_path)],
        ["web", "ssh", "me@web.invalid:2222", "/srv"],
    ]
    assert (
        failure(daemon, "project", "add", "x", "--host", "web.invalid", status=2)["code"]
        == "invalid_argument"
    )
    text(daemon, "project", "rm", "web")
    assert failure(daemon, "project", "rm", "--name", "web")["code"] == "project_not_found"


def test_settings_are_read_changed_and_restored(daemon):
    for key, value in [
        ("terminal.shell", "sh"),
        ("terminal.promptMarks", "false"),
        ("limits.scrollbackLines", "77"),
        ("server.allowedHosts", '["a.invalid"]'),
    ]:
        text(daemon, "settings", "set", key, value)
        assert text(daemon, "settings", "get", key) == f"{value}\n"
    assert re.search(r"^sh +yes", text(daemon, "shell", "list"), re.MULTILINE)
    text(daemon, "settings", "set", "limits.scrollbackLines", "--unset")
    assert re.search(r"^limits.scrollbackLines +5000$", text(daemon, "settings", "get"), re.MULTILINE)
    assert "terminal.shell?" in failure(daemon, "settings", "get", "terminal.shel")["message"]


def test_ui_keeps_its_code_out_of_the_browsers_arguments(caller, tmp_path):
    browser, record = tmp_path / "browser", tmp_path / "arguments"
    browser.write_text(f'#!/bin/sh\necho "$@" > {record}\n')
    browser.chmod(0o700)
    link = {"url": 'http://127.0.0.1:1/#code=secret"><b>', "expiresAt": "2030-01-01T00:00:00Z"}
    with ScriptedHost({"ui.link": link}) as host:
        env = host.env | {"BROWSER": str(browser), "WSL_DISTRO_NAME": "Debian"}  # a file, as on macOS
        assert result(caller, "ui", env=env) == link
        assert not record.exists()
        assert text(caller, "ui", env=env) == link["url"] + "\n"
    assert "secret" not in record.read_text()
    page = Path(unquote(record.read_text().strip().removeprefix("file://")))
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert html.escape(link["url"]) in page.read_text() and "<b>" not in page.read_text()


BROWSER = """
import http.client, os, sys, urllib.parse
url = urllib.parse.urlsplit(sys.argv[1])
print(sys.argv[1], file=sys.stderr)
def get(path):
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("GET", path)
    with connection.getresponse() as response:
        response.read()
        print(response.status, response.getheader("Location"), file=sys.stderr)
get("/")
if os.getuid() == 0:
    os.seteuid(65534)
    get(url.path)
    os.seteuid(0)
get(url.path)
get(url.path)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has browsers that cannot read the home")
def test_ui_redirects_a_sandboxed_browser_once_and_no_other_user(caller, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport encodings.idna{BROWSER}")
    browser.chmod(0o700)
    link = {"url": "http://127.0.0.1:1/#code=secret", "expiresAt": "2030-01-01T00:00:00Z"}
    with ScriptedHost({"ui.link": link}) as host:
        argument, *answers, _ = caller.cli("ui", env=host.env | {"BROWSER": str(browser)}).stderr.splitlines()
    assert argument.startswith("http://127.0.0.1:") and "secret" not in argument
    refused = ["403 None"] * (2 if os.getuid() == 0 else 1)
    assert answers == [*refused, f"303 {link['url']}", "403 None"]
