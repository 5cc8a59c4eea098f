"""Record what the real agents print: the first dialog, a long answer, and a tool call with its question.

python -m tests.agents.record FOLDER [NAME ...]     # writes FOLDER/NAME.raw
"""

import argparse
import tempfile
from pathlib import Path

from tests.agents.catalogue import AGENTS
from tests.agents.sandbox import Sandbox

_ENTER, _DOWN = "\r", "\x1b[B"
# Agents ignore keys for a moment after they draw a dialog, and take an Enter that follows text at once for
# part of a paste. Nothing on the screen says when that moment is over.
_HESITATE_SECONDS = 1


def record(name, cols=120, rows=40, arguments=()):
    agent = AGENTS[name]
    with (
        tempfile.TemporaryDirectory(prefix="orca-agent-") as folder,
        Sandbox(folder) as sandbox,
        sandbox.terminal(*agent.argv, *arguments, cols=cols, rows=rows) as terminal,
    ):
        if agent.first_dialog:
            accept(terminal, agent.first_dialog)
        terminal.wait_for(agent.ready)
        submit(terminal, "Explain it all DOLONG")
        terminal.wait_for(r"ANSWER-\d+-END")
        submit(terminal, "Make a file DOTOOL")
        accept(terminal, agent.permission)
        terminal.wait_for(agent.after_tool)
        terminal.watch(_HESITATE_SECONDS)
        assert (sandbox.project / "made.txt").exists(), f"{name} did not run the command"
        return bytes(terminal.output)


def accept(terminal, dialog):
    terminal.wait_for(dialog.pattern)
    terminal.watch(_HESITATE_SECONDS)
    if dialog.yes_chosen:
        terminal.type(_DOWN)
        try:
            terminal.wait_for(dialog.yes_chosen, 10)
        except TimeoutError:  # on a busy machine, the key came too soon
            terminal.type(_DOWN)
            terminal.wait_for(dialog.yes_chosen)
    terminal.type(_ENTER)


def submit(terminal, prompt):
    terminal.watch(_HESITATE_SECONDS)
    terminal.type(prompt)
    terminal.wait_for(prompt)
    terminal.watch(_HESITATE_SECONDS)
    terminal.type(_ENTER)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.agents.record")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(AGENTS)}; default: all")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or AGENTS:
        (arguments.folder / f"{name}.raw").write_bytes(record(name))
