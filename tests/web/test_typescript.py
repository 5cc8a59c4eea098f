"""The TypeScript client, packed and installed into another app, against a real daemon."""

import json
import os
import re
import shutil

import pytest

from orca_daemon.protocol import versions, wire
from tests.support.browser import CLIENTS, run
from tests.support.programs import need

PACKAGE = CLIENTS / "typescript"
SCENARIOS = re.findall(r'^test\("([^"]+)"', (PACKAGE / "test" / "client.test.js").read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    # Packing compiles, so each test worker needs a copy of its own.
    folder, source = tmp_path_factory.mktemp("app"), tmp_path_factory.mktemp("source")
    shutil.copytree(
        PACKAGE, source, ignore=shutil.ignore_patterns("node_modules", "dist"), dirs_exist_ok=True
    )
    (source / "node_modules").symlink_to(PACKAGE / "node_modules")
    run(need("npm"), "pack", "--pack-destination", folder, cwd=source)
    (tarball,) = folder.glob("*.tgz")
    (folder / "package.json").write_text('{"private": true, "type": "module"}')
    run(need("npm"), "install", "--no-audit", "--prefer-offline", tarball, cwd=folder)
    shutil.copytree(PACKAGE / "test", folder, dirs_exist_ok=True)
    return folder


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_client(app, daemon, scenario):
    env = os.environ | {"ORCA_URL": daemon.url, "ORCA_TOKEN": daemon.token}
    only = f"--test-name-pattern=^{scenario}$"
    output = run(need("node"), only, "--test-reporter=tap", "client.test.js", cwd=app, env=env, timeout=120)
    assert "# pass 1\n" in output


def test_the_packed_types_accept_right_calls_and_refuse_wrong_ones(app):
    tsc = PACKAGE / "node_modules" / ".bin" / "tsc"
    run(tsc, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "usage.ts", cwd=app)


def test_the_example_in_the_docs_runs(app, daemon):
    example = re.search(
        r"```js\n(.*?)```", (CLIENTS.parent / "docs" / "typescript.md").read_text(), re.DOTALL
    )
    (app / "example.js").write_text(example[1])
    env = os.environ | {"ORCA_URL": daemon.url, "ORCA_TOKEN": daemon.token}
    output = run(need("node"), "example.js", cwd=app, env=env, timeout=120)
    assert "99999\n100000\n" in output and output.endswith("exit status 0\n")


def test_wire_constants_match_the_daemons():
    source = (PACKAGE / "src" / "wire.ts").read_text()
    constants = dict(re.findall(r"export const (\w+) = (.+);", source))
    theirs = vars(wire) | vars(versions)
    assert len(constants) > 5
    assert {name: json.loads(value) for name, value in constants.items()} == {n: theirs[n] for n in constants}


@pytest.mark.parametrize("package", ["typescript", "web"])
def test_strict_types_lint_and_no_drift_from_the_schemas(package):
    run(need("npm"), "run", "check", cwd=CLIENTS / package)
    assert '"resolved"' not in (CLIENTS / package / "package-lock.json").read_text()
