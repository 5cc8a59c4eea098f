"""The example client in docs/protocol.md, run as it is printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/protocol.md").read_text()
CLIENT = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.mark.parametrize(
    ("argv", "status"), [('["seq", "100000"]', 0), ('["sh", "-c", "seq 100000; exit 7"]', 7)]
)
def test_it_gets_every_byte_and_the_exit_status(daemon, argv, status):
    program = CLIENT.replace('["seq", "100000"]', argv)
    done = subprocess.run([sys.executable, "-c", program], env=daemon.env, capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")
    assert "".join(f"{n}\r\n" for n in range(1, 100001)).encode() in done.stdout
