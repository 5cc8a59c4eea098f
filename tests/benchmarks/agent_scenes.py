"""Cutting an agent's recording into scenes, and playing them in a terminal under the agent's name."""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from orca_daemon.agents import View, judge
from orca_daemon.screen import Screen
from orca_daemon.state.profiles import builtin_profiles
from tests.agents.catalogue import AGENTS
from tests.benchmarks.screen_workloads import COLS, ROWS

_STEP = re.compile(rb"[\x1b\n]|\Z")
_SAYS_BLOCKED = re.compile(rb"\x1b\]7501;[^\a\x1b]*state=blocked[^\a\x1b]*(?:\a|\x1b\\)")
_ANSWER_FRAMES = 108  # the model takes 3.6 seconds over the long answer, and we draw 30 frames a second


class Scenes(NamedTuple):
    """Offsets in the recording."""

    answer_begins: int
    answer_ends: int
    dialog_begins: int  # before any sign of the permission dialog
    dialog_ends: int  # where it has been drawn, and its frame has ended


def find_scenes(name, recording):
    profile = next(profile for profile in builtin_profiles() if profile.name == name)
    screen, previous, offset = Screen(COLS, ROWS), 0, 0

    def shows(pattern):
        return re.search(pattern, "\n".join(screen.visible()))

    def is_blocked():
        verdict = judge(profile, View(screen.title, screen.visible(), screen.cursor, COLS, screen.alternate))
        return (verdict and verdict.state == "blocked") or _SAYS_BLOCKED.search(recording, asked, offset)

    def play_until(condition):
        nonlocal previous, offset
        while not condition():
            assert offset < len(recording), f"the recording of {name} lacks a scene"
            previous, offset = offset, _STEP.search(recording, offset + 1).start()
            screen.feed(recording[previous:offset])
        return offset

    question = AGENTS[name].permission.pattern
    answer = play_until(lambda: shows(r"reply \d+ line \d+ ")), play_until(lambda: shows(r"line 11\d "))
    asked = play_until(lambda: shows("DOTOOL"))
    play_until(lambda: shows(question) or is_blocked())
    dialog_begins = previous
    play_until(lambda: shows(question) and is_blocked())
    return Scenes(*answer, dialog_begins, play_until(lambda: not screen.synchronized_output))


class Player:
    """Starts `programs/agent.py` on one recording."""

    def __init__(self, folder, name, recording):
        self.name, self.scenes = name, find_scenes(name, recording)
        self._folder = folder
        self._recording = folder / f"{name}.played"
        self._recording.write_bytes(recording)

    def start(self, client, command, scene, signal_file):
        """`command` is the program's name, by which a profile may know it. Return the terminal's handle."""
        script = self._folder / command
        if not script.exists():
            shutil.copy(Path(__file__).with_name("programs") / "agent.py", script)
        frame = (self.scenes.answer_ends - self.scenes.answer_begins) // _ANSWER_FRAMES + 1
        offsets = self.scenes[:2] if scene == "work" else self.scenes[2:]
        argv = [sys.executable, "-IS", script, self._recording, scene, signal_file, frame, *offsets]
        return client.terminal_create(argv=list(map(str, argv)), cols=COLS, rows=ROWS).terminal.handle
