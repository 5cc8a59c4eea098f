"""xterm.js, the judge of what a terminal shows. `npm ci` in tests/screen installs it."""

import base64
import json
import subprocess
from pathlib import Path

from tests.support.programs import missing, need

FOLDER = Path(__file__).parent.parent / "screen"


class Xterm:
    def __init__(self):
        if not (FOLDER / "node_modules").is_dir():
            missing("@xterm/headless (run `npm ci` in tests/screen)")
        self.process = subprocess.Popen(
            [need("node"), FOLDER / "judge.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def run(self, cols, rows, *steps, scrollback=5000):
        """Return the state of a fresh terminal after steps that are text, bytes or a new (cols, rows)."""
        steps = [step.encode() if isinstance(step, str) else step for step in steps]
        steps = [base64.b64encode(step).decode() if isinstance(step, bytes) else step for step in steps]
        request = {"cols": cols, "rows": rows, "scrollback": scrollback, "steps": steps}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        state = json.loads(self.process.stdout.readline())
        assert "error" not in state, f"xterm.js threw {state['error']}"
        return state

    def close(self):
        self.process.communicate()


def visible(state, rows):
    return [row["text"].rstrip(" ") for row in state[state["active"]]["rows"][-rows:]]


def difference(actual, expected, path="state"):
    """Name the first place where two states differ, or return None."""
    if actual == expected:
        return None
    if isinstance(actual, dict) and isinstance(expected, dict) and actual.keys() == expected.keys():
        parts = [(actual[key], expected[key], f"{path}.{key}") for key in actual]
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        parts = [(a, e, f"{path}[{n}]") for n, (a, e) in enumerate(zip(actual, expected, strict=True))]
    else:
        return f"{path}: {actual!r:.600} != {expected!r:.600}"
    return next(filter(None, (difference(*part) for part in parts)))
