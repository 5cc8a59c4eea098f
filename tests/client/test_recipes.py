"""Runs the code blocks of the docs. A `# prints:` comment names a line that the block must print."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import stand_in_agent
from tests.support.programs import need
from tests.support.rpc import DEADLINE

DOCS = Path(__file__).parents[2] / "docs"
INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-X", "dev", "-c"]}
RECIPES = [
    pytest.param(*block, id=f"{page}-{number}")
    for page in ("automation", "python")
    for number, block in enumerate(
        re.findall(r"```(\w+)\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    )
]


@pytest.mark.parametrize(("language", "code"), RECIPES)
def test_recipe(caller, tmp_path, language, code):
    programs = tmp_path / "bin"
    programs.mkdir()
    stand_in_agent.install(programs, caller)
    if "vim" in code:
        (programs / "vim").symlink_to(need("vim"))
    caller.env["PATH"] = f"{programs}:{Path(sys.executable).parent}:{caller.env['PATH']}"
    # A login shell may set its own PATH.
    for profile in (".bash_profile", ".bashrc"):
        (caller.user_home / profile).write_text(f"PATH='{caller.env['PATH']}'\n")
    caller.start()
    done = subprocess.run(
        [*INTERPRETERS[language], code],
        env=caller.env,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=DEADLINE,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert set(re.findall(r"# prints: (.*)", code)) <= set(done.stdout.splitlines())
