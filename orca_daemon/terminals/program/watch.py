"""Passing a running terminal's input and output on to the parts that follow its shell and its program."""

from dataclasses import dataclass

from orca_daemon.screen import Mark, Screen
from orca_daemon.terminals.program.activity import Activity
from orca_daemon.terminals.program.attention import Attention
from orca_daemon.terminals.program.tracker import Tracker
from orca_daemon.terminals.shell.shell import Shell


@dataclass(slots=True)
class Watch:
    screen: Screen
    shell: Shell
    activity: Activity
    attention: Attention
    tracker: Tracker

    def start(self) -> None:
        self.tracker.on_notices(self.screen.take_notices())  # what an earlier daemon did not live to act on
        self.tracker.look(store=bool(self.tracker.follower))  # nor, perhaps, to fetch the last answer

    def on_typing(self, data: bytes) -> None:
        self.activity.on_input()
        self.attention.on_input(data)
        self.tracker.on_input(data)

    def on_output(self) -> None:
        self.shell.on_output()
        self.activity.on_output()
        self.activity.read_status(self.screen)
        self._take_notices()
        self.tracker.on_output()

    def on_mark(self, mark: Mark) -> None:
        self._take_notices()  # first, since they belong to whoever had the terminal before the mark
        self.shell.on_mark(mark)
        self.tracker.on_mark(mark.kind)

    def on_query(self, query: bytes) -> None:
        self.shell.on_query(query)

    def store_prompt(self) -> None:
        self.shell.store_prompt()

    def _take_notices(self) -> None:
        if self.screen.take_attention():
            self.attention.on_bell(at_prompt=self.shell.at_prompt())
        if notices := self.screen.take_notices():
            self.attention.on_notices(notices)
            self.tracker.on_notices(notices)
