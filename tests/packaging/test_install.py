"""The project as a user gets it: built from a clean copy, and installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request
import zipfile

import pytest
from packaging.tags import sys_tags
from packaging.utils import parse_wheel_filename

from tests.support.browser import run
from tests.support.programs import need

BUILD = (sys.executable, "-m", "build", "--no-isolation")
# Without the switches that CI sets, and without optimisation, which takes most of the compiler's time.
USERS_ENV = {name: value for name, value in os.environ.items() if not name.endswith("_EXTENSIONS")}
USERS_ENV["CFLAGS"] = "-O0"

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def install(tmp_path, new_daemon):
    """Install into a new virtual environment, and start that installation's daemon."""

    def install(*source, path=os.environ["PATH"], dependencies=False):
        venv = tmp_path / "venv"
        run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
        options = []
        if not dependencies:
            # Borrowed, to save time. A folder's own .pth files are not followed, so the checkout stays out.
            (site,) = venv.glob("lib/*/site-packages")
            (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
            options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
        pip = [sys.executable, "-m", "pip", "--python", venv / "bin" / "python"]
        env = USERS_ENV | {"PATH": path}
        run(*pip, "install", "--no-compile", *options, *source, cwd=tmp_path, env=env)
        daemon = new_daemon()
        daemon.env.pop("ORCA_NO_EXTENSIONS", None)
        daemon.orca = str(venv / "bin" / "orca")
        return daemon.start(launcher=[daemon.orca], cwd=tmp_path)

    return install


def broken(parent, *programs):
    """A folder in which these programs fail."""
    (tools := parent / "tools").mkdir()
    for name in programs:
        (tools / name).write_text("#!/bin/sh\nexit 1\n")
        (tools / name).chmod(0o755)
    return tools


def orca(daemon, *arguments):
    command = [daemon.orca, *arguments, "--json"]
    done = subprocess.run(command, env=daemon.env, cwd=daemon.user_home, capture_output=True, text=True)
    reply = json.loads(done.stdout)
    assert done.returncode == (0 if reply["ok"] else 1)
    return reply.get("result") or reply["error"]


def fetch(daemon, path):
    try:
        return urllib.request.urlopen(daemon.url + path).read().decode()
    except urllib.error.HTTPError as error:
        return f"{error.code} {error.read().decode()}"


def assert_the_main_job_works(daemon, engine):
    assert orca(daemon, "status")["screenEngine"] == engine
    orca(daemon, "terminal", "create", "--title", "demo")
    orca(daemon, "terminal", "send", "--terminal", "demo", "--text", "echo $((6*7))", "--enter")
    assert daemon.call("terminal.wait", terminal="demo", for_="text", pattern="^42$")["satisfied"]
    assert "42" in orca(daemon, "terminal", "read", "--terminal", "demo")["lines"]
    refusal = orca(daemon, "terminal", "create", "--shell", "cmd")
    assert refusal["code"] == "shell_refused" and "Windows" in refusal["message"]
    assert len(orca(daemon, "terminal", "list")["terminals"]) == 1


def assert_the_ui_is_served(daemon, name):
    assert orca(daemon, "ui")["url"].startswith(f"{daemon.url}/#code=")
    assert f"<title>{name}</title>" in fetch(daemon, "/")
    assert "terminal.subscribe" in fetch(daemon, "/app.js")
    assert "@xterm/xterm" in fetch(daemon, "/licenses.txt")
    assert json.loads(fetch(daemon, "/manifest.webmanifest"))["name"] == name


def test_a_wheel_built_from_an_sdist_without_node(clone, install, tmp_path):
    need("npm")
    need("cc")
    run(*BUILD, "--sdist", "--outdir", tmp_path / "built", cwd=clone, env=USERS_ENV)
    (sdist,) = tmp_path.glob("built/*.tar.gz")
    run(need("tar"), "xf", sdist, cwd=tmp_path)
    env = USERS_ENV | {"PATH": f"{broken(tmp_path, 'node', 'npm')}:{os.environ['PATH']}"}
    source = tmp_path / sdist.name.removesuffix(".tar.gz")
    run(*BUILD, "--wheel", "--outdir", tmp_path / "built", cwd=source, env=env)
    (wheel,) = tmp_path.glob("built/*.whl")
    (tag,) = parse_wheel_filename(wheel.name)[3]
    assert tag in set(sys_tags()) and tag.abi != "none" and tag.platform != "any"
    folders = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert folders == {"orca_daemon", "orca_client", "orca_cli", "orca_mcp"}
    assert run(need("git"), "status", "--porcelain", "--ignored", "clients", "orca_daemon", cwd=clone) == ""
    shutil.rmtree(clone)
    daemon = install(wheel)
    assert_the_main_job_works(daemon, "compiled")
    assert_the_ui_is_served(daemon, "Orca")
    run(tmp_path / "venv/bin/python", source / "scripts/check_install.py", cwd=tmp_path, env=daemon.env)


def test_a_git_url_with_only_the_declared_dependencies(clone, install):
    need("npm")
    need("cc")
    daemon = install(f"git+{clone.as_uri()}", dependencies=True)
    assert_the_main_job_works(daemon, "compiled")
    assert_the_ui_is_served(daemon, "Orca")


def test_an_editable_install(clone, install):
    need("npm")
    need("cc")
    daemon = install("--editable", clone)
    assert_the_main_job_works(daemon, "compiled")
    assert_the_ui_is_served(daemon, "Orca Dev")
    assert run(need("git"), "status", "--porcelain", cwd=clone) == ""


@pytest.mark.parametrize("failing", [[], ["node", "npm", "cc", "gcc", "clang"]], ids=["missing", "failing"])
def test_without_node_and_a_compiler_it_has_no_ui_and_runs_in_python(clone, install, tmp_path, failing):
    daemon = install(clone, path=str(broken(tmp_path, *failing)))
    assert_the_main_job_works(daemon, "python")
    error = orca(daemon, "ui")
    assert error["code"] == "unsupported" and "Install Node.js" in error["message"]
    assert fetch(daemon, "/") == f"404 {error['message']}"


def test_the_switch_makes_a_pure_wheel_even_of_a_tree_that_was_compiled_in_place(without_ui, tmp_path):
    (without_ui / "orca_daemon/screen/left.so").touch()
    env = USERS_ENV | {"ORCA_NO_EXTENSIONS": "1"}
    run(*BUILD, "--wheel", "--outdir", tmp_path / "built", cwd=without_ui, env=env)
    (wheel,) = tmp_path.glob("built/*-py3-none-any.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith((".so", ".c"))]


def test_a_failed_build_is_an_error_if_the_extension_is_required(without_ui):
    env = USERS_ENV | {"ORCA_REQUIRE_EXTENSIONS": "1"}
    (without_ui / "orca_daemon/broken.pyx").write_text("cdef cdef")
    done = subprocess.run([*BUILD, "--wheel"], cwd=without_ui, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "The extension did not compile" in done.stdout + done.stderr


def test_an_sdist_is_not_made_without_the_ui(without_ui):
    done = subprocess.run([*BUILD, "--sdist"], cwd=without_ui, capture_output=True, text=True)
    assert done.returncode == 1 and "must hold the web UI" in done.stdout + done.stderr
