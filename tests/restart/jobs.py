"""Programs that say how they were started."""

import json
import sys

AWKWARD = [
    "",
    " ",
    "a b",
    "it's",
    '"$HOME"',
    "`id`;*",
    "two\nlines\t\x1b[2J\x15",
    "\\",
    "!!",
    "--%",
    "日本語🙂",
]
_RECORDER = """
import json, os, sys
facts = {"argv": sys.argv[2:], "cwd": os.getcwd(), "env": dict(os.environ), "size": os.get_terminal_size()}
with open(sys.argv[1], "a") as file:
    print(json.dumps(facts), file=file)
print("RUN", len(open(sys.argv[1]).readlines()), flush=True)
if "STAY" in os.environ:
    input()
"""


class Job:
    """It prints `RUN N` at its Nth start, and ends unless it has the variable STAY."""

    def __init__(self, folder, *arguments, name="job"):
        self._log, script = folder / f"{name}.jsonl", folder / f"{name}.py"
        script.write_text(_RECORDER)
        self.argv = [sys.executable, str(script), str(self._log), *arguments]

    @property
    def runs(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]


async def has_run(rpc, handle, count):
    await rpc.wait(handle, "text", pattern=f"^RUN {count}$", since=0)
