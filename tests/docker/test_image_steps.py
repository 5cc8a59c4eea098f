"""No Docker engine is assumed, so the Dockerfile's own commands run directly, in a scratch root."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import need

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


def instruction(pattern):
    return re.search(f"^{pattern}$", DOCKERFILE, re.MULTILINE)[1]


def test_the_image_runs_as_a_user_with_its_state_on_the_volume():
    assert instruction("USER (.*)") == "orca"
    volume = instruction("VOLUME (.*)")
    assert instruction(r"ENV .*ORCA_HOME=(\S+).*").startswith(f"{volume}/")
    compose = (ROOT / "docker/compose.yaml").read_text()
    assert f"home:{volume}\n" in compose
    assert f':{instruction("EXPOSE (.*)")}"' in compose


@pytest.mark.timeout(900)
def test_install_steps_entry_point_health_check_and_pairing(tmp_path, new_daemon):
    tini = Path(need("tini"))
    source, prefix = tmp_path / "src", tmp_path / "opt"
    ignored = (ROOT / "docker/Dockerfile.dockerignore").read_text().replace("**/", "").split()
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(*ignored))
    install = instruction("RUN (sh .*)").split()
    paths = {"/src": source, "/opt/orca": prefix}
    subprocess.run([re.sub("^(/src|/opt/orca)", lambda m: str(paths[m[0]]), w) for w in install], check=True)
    shutil.rmtree(source)

    container, laptop = new_daemon(), new_daemon()
    container.env["PATH"] = f"{prefix}/bin:{tini.parent}:{container.env['PATH']}"
    container.env |= {"ORCA_LISTEN": "127.0.0.1:0", "ORCA_PAIRING_ADDRESS": "localhost"}

    # The system's own /etc/profile runs first. It would read this file from /etc/profile.d.
    shutil.copy(
        ROOT / instruction(r"COPY \S+ (\S+) /etc/profile.d/.*"), container.user_home / ".bash_profile"
    )

    def inside(*command):
        return subprocess.run(command, env=container.env, cwd=container.user_home, capture_output=True)

    health_check = json.loads(instruction("HEALTHCHECK .* CMD (.*)"))
    assert inside(*health_check).returncode == 1
    entry_point = [*json.loads(instruction("ENTRYPOINT (.*)")), "--port", "0", "--json"]
    container.process = subprocess.Popen(
        entry_point, env=container.env, cwd=container.user_home, stdout=subprocess.PIPE
    )
    with container.process.stdout as output:
        assert json.loads(output.readline())["type"] == "ready"
    assert inside(*health_check).returncode == 0
    assert json.loads(inside("orca", "status", "--json").stdout)["result"]["screenEngine"] == "compiled"

    code = json.loads(inside("orca", "pair", "--json").stdout)["result"]["code"]
    assert laptop.cli("environment", "add", "--name", "box", "--pairing-code", code).returncode == 0
    assert laptop.cli("terminal", "create", "--title", "job", "--environment", "box").returncode == 0
    ran = laptop.cli(
        "terminal", "run", "--terminal", "job", "--command", "echo $HOME $PATH", "--environment", "box"
    )
    assert ran.stdout.strip() == f"{container.user_home} {container.env['PATH']}"

    assert container.stop() == 0
    assert inside(*health_check).returncode == 1
