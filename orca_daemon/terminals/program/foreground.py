"""Which program has a terminal: the launch that is yet to start, a job, or none at a shell's prompt."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import psutil

from orca_daemon.agents import Profile, identify
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Screen
from orca_daemon.terminals import job as jobs
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.shell.states import Phase
from orca_daemon.terminals.untrusted import one_line

_FRESH_SECONDS = 2.0  # a job this young is examined at every look, since it may `exec` or start the agent
_SHORTEST_PAUSE_SECONDS = 0.02  # each report in the output causes a look, and a flood may be full of them
_LONGEST_PAUSE_SECONDS = 4.0
_MAX_NAME_LENGTH = 64
_HEADLESS_JOB = "pipeline"  # the name of a job whose first process has ended
_LAUNCH_STEPS = ("clear", "printf", "argv.sh", _HEADLESS_JOB)  # what the line that starts a launch runs first
_AROUND_A_PROMPT = (Phase.PROMPTING, Phase.READY, Phase.FINISHED)


class Occupant(NamedTuple):
    name: str
    profile: Profile | None
    job: int  # 0 for a launch that has not started
    pid: int  # the process that the name or the profile is of
    is_shell: bool = False  # an interactive one


class Foreground:
    def __init__(self, pty: Pty, shell: Shell, profiles: Callable[[], Sequence[Profile]]) -> None:
        self._pty = pty
        self._shell = shell
        self._profiles = profiles
        self._known: Occupant | None = None
        self._launch: tuple[Occupant, float] | None = None  # and until when the shell may be starting it
        self._job_began = self._examine_at = 0.0

    def forget(self) -> None:
        """Have the next look examine the processes afresh."""
        self._examine_at = 0.0

    def find(self, screen: Screen, *, in_command: bool) -> Occupant | None:
        """`in_command` says that a program was there at the last look."""
        shell = self._shell
        if shell.launching:
            identity = identify([shell.launch_argv], self._profiles())
            launch = Occupant(_tidy(identity.name), identity.profile, 0, 0)
            self._launch = None if identity.is_shell else (launch, time.monotonic() + _FRESH_SECONDS)
            return launch
        if question := shell.launcher and shell.launcher.question:
            return Occupant(_tidy(question[0].name), None, self._pty.foreground_pid() or 0, question[0].pid)
        if front := shell.launcher and shell.launcher.new_owner:
            self._launch = None
            if self._pty.foreground_pid() == self._pty.pid != front.pid:  # it runs within the shell's own job
                return Occupant(_tidy(front.name), None, self._pty.pid, front.pid)
        phase = shell.prompt.phase
        if phase in _AROUND_A_PROMPT and shell.in_foreground():
            self._launch = None
            return None
        if sys.platform == "win32" and not shell.has_written:  # asking about a process that is loading blocks
            return None
        occupant = self._examine(self._pty.foreground_pid() or self._pty.pid)
        on_the_way = occupant.is_shell or occupant.name in _LAUNCH_STEPS
        if self._launch and on_the_way and time.monotonic() < self._launch[1]:
            return self._launch[0]
        self._launch = None
        if not occupant.is_shell:
            return occupant
        if screen.bracketed_paste:  # shells turn it off while they run a command
            return None
        discipline = self._pty.line_discipline()
        if discipline and discipline.canonical and not discipline.echo:  # `read -s`
            return occupant
        if not self.is_own_shell(occupant.job):
            return None if (discipline and not discipline.canonical) or self._pty.awaits_line() else occupant
        return occupant if phase is Phase.RUNNING or (phase is Phase.SUBMITTED and in_command) else None

    def is_own_shell(self, job: int) -> bool:
        return job in (self._pty.pid, self._shell.prompt.shell_job)

    def _examine(self, job: int) -> Occupant:
        known, now = self._known, time.monotonic()
        if not known or known.job != job or known.is_shell:
            self._job_began = now
        elif now < self._examine_at and (known.pid == job or psutil.pid_exists(known.pid)):
            return known
        age = now - self._job_began
        pause = min(math.floor(age / _FRESH_SECONDS), _LONGEST_PAUSE_SECONDS)
        self._examine_at = now + max(pause, _SHORTEST_PAUSE_SECONDS)
        members, profiles = jobs.members(job), self._profiles()
        if not members:
            self._known = known if known and known.job == job else Occupant(_HEADLESS_JOB, None, job, job)
            return self._known
        identity = identify([member.argv for member in members], profiles)
        own = members[0].pid == job and self.is_own_shell(job) and self._shell.is_itself(members[0].argv)
        # A shell with no job control, such as PowerShell, runs its commands within its own job.
        if own and len(members) > 1 and self._shell.prompt.phase is not Phase.STARTING:
            members, own = members[1:], False
            identity = identify([member.argv for member in members], profiles)
        if own:
            self._known = Occupant(self._shell.name, None, job, job, is_shell=True)
        else:
            name, pid = _tidy(identity.name), members[identity.index].pid
            self._known = Occupant(name, identity.profile, job, pid, identity.is_shell)
            if identity.profile:  # the agent has been found, and its end will show
                self._examine_at = now + _LONGEST_PAUSE_SECONDS
        return self._known


def _tidy(name: str) -> str:
    """JSON cannot carry a name that is not UTF-8."""
    return (one_line(name.encode(errors="replace").decode()) or "?")[:_MAX_NAME_LENGTH]
