"""Which engine runs, and how `status` reports it."""

import re
import subprocess
import sys

import msgspec

from orca_daemon.protocol.hosts import Status
from orca_daemon.screen import DEFAULT_ENGINE


def test_status_names_the_engine(daemon):
    status = daemon.call("status.get")
    assert status["screenEngine"] == DEFAULT_ENGINE
    assert "status.screen-engine.v1" in status["capabilities"]
    assert re.search(f"^screen engine:? +{DEFAULT_ENGINE}$", daemon.cli("status").stdout, re.MULTILINE)


def test_the_status_of_a_host_that_does_not_name_it_can_be_read(daemon):
    status = daemon.call("status.get")
    del status["screenEngine"]
    assert msgspec.convert(status, Status).screen_engine is None


def test_the_switch_selects_python(new_daemon):
    daemon = new_daemon()
    daemon.env["ORCA_NO_EXTENSIONS"] = "1"
    assert daemon.start().call("status.get")["screenEngine"] == "python"


def test_with_the_switch_nothing_compiled_is_imported():
    program = """
import sys, orca_daemon.server.daemon
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("orca_daemon.")))
"""
    files = subprocess.check_output([sys.executable, "-c", program], env={"ORCA_NO_EXTENSIONS": "1"})
    assert {file.rpartition(b".")[2] for file in files.split()} == {b"py"}
