"""Following the program in a terminal: when to look at it, and telling others what was found.

A look asks who is in the foreground, applies the profile's rules to the screen, and lets `Standing` decide.
Reports and prompt marks are acted on at once. Other output and input only start a timer, which stops once
nothing is left to happen, so an idle terminal costs nothing.
"""

import asyncio
import math
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Protocol

import msgspec

from orca_daemon.agents import Profile, View, identify, judge
from orca_daemon.protocol.programs import MAX_ANSWER_LENGTH, ReportParams
from orca_daemon.protocol.terminals import Program
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Notice
from orca_daemon.terminals import job as jobs
from orca_daemon.terminals.input.keys import interrupts, submits
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.activity import IDLE_SECONDS, Activity, next_look
from orca_daemon.terminals.program.foreground import Foreground, Occupant
from orca_daemon.terminals.program.opinion import Opinion
from orca_daemon.terminals.program.password import password_prompt
from orca_daemon.terminals.program.screen_reading import ScreenReading
from orca_daemon.terminals.program.standing import NOTHING_KNOWN, Key, Reports, Standing
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Heard
from orca_daemon.terminals.untrusted import one_line

REPORT_RULE = "terminal.report"
START_SECONDS = 30.0  # an agent that has shown neither its box nor work by then is not `starting` any more

_SOON_SECONDS = 0.03  # from a lone piece of output to the look, so that its frame is complete
_RULES_SECONDS = 0.22  # between looks, while the state rests on a profile's rules
_LOOK_SECONDS = 0.5  # between other looks
_GLANCE_SECONDS = 0.17  # this long after a look, the next is nearly due
_FOLLOW_SECONDS = 2.0  # the longest that glances stand in for a whole look
_OWN_COMMAND = "orca"
_VERSION = 1

_OUTPUT = Opinion("output", "recent output, or a title or progress that says so", "working")


class ProfileSource(Protocol):
    @property
    def current(self) -> Sequence[Profile]: ...

    def refresh_soon(self) -> None:
        """Look for changes to the user's files, in the background."""


class Stay(msgspec.Struct):
    """One program's time in the foreground."""

    job: int
    pid: int
    profile: str | None
    began: float
    standing: Standing
    program: Program | None = None

    @property
    def identity(self) -> tuple[int, int, str | None]:
        return self.job, self.pid, self.profile

    def has_started(self, now: float) -> bool:
        """A dialog does not count, since an agent goes on loading after one."""
        screen = self.standing.screen
        return bool(screen.rest) or screen.in_turn or now >= self.began + START_SECONDS


class _Stored(Heard):
    stay: Stay | None


class Tracker:
    def __init__(
        self,
        pty: Pty,
        output: Output,
        shell: Shell,
        activity: Activity,
        memory: Memory,
        profiles: ProfileSource,
        on_change: Callable[[], None],
    ) -> None:
        self.stay: Stay | None = None
        self.occupant: Occupant | None = None
        self.left_at = -math.inf  # when a program was last found gone
        self.fetching: bool | None = None  # whether `AfterTurn` is getting an answer; None without one
        self.follower: Callable[[], None] | None = None  # hears of each change, until the program ends
        self.on_state: Callable[[Occupant, Standing], None] | None = None  # hears of it before all others
        self._pty = pty
        self._output = output
        self._shell = shell
        self._activity = activity
        self._memory = memory
        self._profiles = profiles
        self._on_change = on_change
        self._foreground = Foreground(pty, shell, lambda: profiles.current)
        self._timer: asyncio.TimerHandle | None = None
        self._looked_at = self._followed_at = self._due = self._output_at = -math.inf
        self._judged: tuple[int, int, Profile, bool] | None = None  # all that the latest verdict rests on
        self._echo_end = -1  # where the output ends once the last key, if a letter, has been echoed
        self._suspended: Stay | None = None  # stopped, as by Ctrl-Z, and it may come back
        self._stopped = False
        if Heard.read(stored := memory.load(Slot.PROGRAM)).version == _VERSION:
            self.stay = msgspec.json.decode(stored, type=_Stored).stay

    @property
    def program(self) -> Program | None:
        return self.stay.program if self.stay else None

    @property
    def standing(self) -> Standing | None:
        return self.stay.standing if self.stay else None

    def is_reading(self) -> bool:
        """False if the program is known not to be waiting for input, which the shell would then get."""
        occupant = self.occupant
        if not occupant or occupant.name == _OWN_COMMAND:  # which has just made the report
            return False
        return self._pty.awaits_line() or jobs.may_be_polling(occupant.job)

    def is_at_rest(self) -> bool:
        """False while a process of the agent itself is busy. Its tools and servers do not count."""
        if not (self.occupant and (profile := self.occupant.profile)):
            return True
        own = (one for one in jobs.members(self.occupant.job) if identify([one.argv], [profile]).profile)
        return all(jobs.is_at_rest(member.pid) for member in own)

    def stop(self) -> None:
        """What is stored stays, for the next daemon."""
        self._stopped = True
        self.stay = self.occupant = self.follower = self.on_state = None
        self._set_timer(None)

    # What happens

    def on_output(self) -> None:
        self._output_at = self._output.last_time
        if self.stay and self.stay.profile and self._glance(self.stay):
            return
        if self.stay or not self._shell.prompt.ready:
            self._look_soon()

    def on_mark(self, kind: str) -> None:
        if self.stay and kind != "C":
            self.look()
        elif kind == "C":  # not at once, as the shell has yet to start the program
            self._look_soon()

    def on_notices(self, notices: Iterable[Notice]) -> None:
        heard = False
        for kind, text in notices:
            if kind == "status":
                if not heard:
                    self._find_giver()
                if self.stay:
                    self.stay.standing.take_record(text)
                heard = True
            elif kind == "status-reset" and self.stay and self.stay.standing.reports.records.by_id:
                self.stay.standing.reports.records.clear()
                heard = True
        if heard:
            self.look(store=True)

    def on_input(self, data: bytes) -> None:
        end, letter = self._output.ring.end, len(data) == 1 and 0x20 <= data[0] < 0x7F
        # A look would delay this key's echo, and find nothing if the only output was the last key's.
        typing_on, self._echo_end = letter and end == self._echo_end, end + 1 if letter else -1
        if self.stay and not typing_on:
            self._catch_up()
        if stay := self.stay:
            now = time.monotonic()
            standing = stay.standing
            if typing_on and standing.seen and standing.winner.state != "blocked":
                standing.take_input(now, end, Key.LETTER)
                return
            key = Key.ENTER if submits(data) else Key.INTERRUPT if interrupts(data) else Key.OTHER
            standing.take_text(data)
            standing.take_input(now, end, Key.LETTER if letter else key)
            if submitted := standing.submitted_at == now:
                standing.line_at_submit, self._looked_at = self._output.screen.live.cursor_line, -math.inf
            self._publish(store=submitted)
            self._look_soon()

    def report(self, params: ReportParams) -> bool:
        """Say whether there was a program for it to be about."""
        self._find_giver()
        self.look(thorough=True)
        if not self.stay:
            return False
        standing = self.stay.standing
        if params.state:
            reason = params.reason if params.state == "blocked" else None
            standing.take_call(Opinion("report", REPORT_RULE, params.state, reason, one_line(params.message)))
            self._decide(self.stay)  # before the answer is noted, since a new turn forgets the last answer
        reports = standing.reports
        if params.answer is not None:
            reports.answer = params.answer[-MAX_ANSWER_LENGTH:]
            reports.answer_cut = len(params.answer) > MAX_ANSWER_LENGTH
        reports.session = params.session or reports.session
        self._publish(store=True)
        self._output.changes.announce()
        return True

    def mark_seen(self) -> None:
        self.look()
        if self.stay:
            self.stay.standing.mark_seen()
            self._publish(store=True)

    def profiles_changed(self) -> None:
        if self.stay:
            self.look(thorough=True)

    # Looking

    def look(self, *, thorough: bool = False, store: bool = False) -> None:
        """Bring the state up to date. A `thorough` look takes no short cut, as is needed before typing."""
        if self._stopped:
            return
        self._looked_at = self._followed_at = now = time.monotonic()
        entries = self.stay and self.stay.standing.entries
        if thorough:
            self._foreground.forget()
        changed = self._follow(now)
        if stay := self.stay:
            self._judge(stay, now, thorough=thorough)
            self._decide(stay)
            if stay.standing.submitted_at:
                screen = self._output.screen.live
                line = None if screen.alternate else screen.cursor_line
                stay.standing.give_up_on_turn(now, self._output.ring.end, line)
                self._decide(stay)
        self._publish(store=store or changed or entries != (stay and stay.standing.entries))
        self._set_timer(self._next_look(now))

    def lower_opinions(self) -> tuple[Opinion | None, Opinion | None, Opinion]:
        """Those of the tty, of a start that is under way, and of the output."""
        stay, occupant, now = self.stay, self.occupant, time.monotonic()
        assert stay and occupant
        starting = None
        if not occupant.job:
            starting = Opinion("profile" if stay.profile else "tty", "the launch has not begun", "starting")
        elif stay.profile and not stay.has_started(now):
            starting = Opinion("profile", "the prompt box has not shown yet", "starting")
        busy = now < self._output_at + IDLE_SECONDS or self._activity.says_working
        password = password_prompt(self._pty, self._output.screen.live)
        if not password and (question := self._shell.launcher and self._shell.launcher.question):
            password = Opinion("tty", "a start-up file reads an answer", "blocked", "question", question[1])
        return password, starting, _OUTPUT if busy else NOTHING_KNOWN

    def _follow(self, now: float) -> bool:
        """Find the program in the foreground, and say whether it is another than before."""
        before = self.stay
        self.occupant = occupant = self._foreground.find(self._output.screen.live, in_command=bool(before))
        is_own_shell = self._foreground.is_own_shell
        shell_is_back = occupant is None or is_own_shell(occupant.job)
        if shell_is_back and before and before.job and not is_own_shell(before.job):
            self._suspended = before if jobs.is_alive(before.job) else self._suspended
        if occupant is None:
            self.stay, self.left_at = None, now if before else self.left_at
            return before is not None
        profile = occupant.profile.name if occupant.profile else None
        identity = occupant.job, occupant.pid, profile
        if before and before.identity == identity:
            return False
        if self._suspended and self._suspended.identity == identity:
            self.stay, self._suspended, self._judged = self._suspended, None, None
            return True
        if before and ((before.pid == occupant.pid and before.job) or self._reports_last(before)):
            standing = before.standing
            standing.screen = ScreenReading()
            if profile:  # an Enter for the shell or a wrapper is not one that the agent has to answer
                standing.submitted_at = None
        else:
            standing = Standing(now)
        self.stay = Stay(occupant.job, occupant.pid, profile, now, standing, self.program)
        rules = occupant.profile.rules if occupant.profile else ()
        standing.shows_work = any(rule.state == "working" for rule in rules)
        self._judged = None
        self._profiles.refresh_soon()
        return True

    def _reports_last(self, stay: Stay) -> bool:
        """Whether what was reported during that stay still holds, now that another process is in front."""
        giver = stay.standing.reports.giver
        return not (stay.profile and stay.job) and (giver is None or jobs.is_alive(giver))

    def _find_giver(self) -> None:
        """A report ends with the job that gave it. One from the shell's own command line lasts as long."""
        self._follow(time.monotonic())
        stay, occupant = self.stay, self.occupant
        if stay and occupant and stay.standing.reports.giver != occupant.job:
            shells = not occupant.job or occupant.name == _OWN_COMMAND
            shells = shells or self._foreground.is_own_shell(occupant.job)
            stay.standing.reports.giver = None if shells or not jobs.has_written(stay.job) else stay.job

    def _judge(self, stay: Stay, now: float, *, thorough: bool) -> None:
        occupant, ring, screen = self.occupant, self._output.ring, self._output.screen.live
        standing = stay.standing
        if not (occupant and occupant.profile and occupant.job):
            return
        if not thorough and _says_working(standing.reports):
            return
        started = stay.has_started(now)
        place = ring.end, ring.resizes, occupant.profile, started
        if place != self._judged or standing.screen.due:
            self._judged = place
            view = View(screen.title, screen.visible(), screen.cursor, screen.cols, screen.alternate, started)
            standing.take_verdict(judge(occupant.profile, view), now, half_drawn=screen.synchronized_output)

    def _decide(self, stay: Stay) -> None:
        standing = stay.standing
        fallback = NOTHING_KNOWN if any(standing.ranked()) else next(filter(None, self.lower_opinions()))
        standing.decide(fallback, self._output.ring.end)

    def _publish(self, *, store: bool) -> None:
        stay, occupant = self.stay, self.occupant
        if stay and occupant:
            standing, before = stay.standing, stay.program
            name = occupant.name if stay.profile else standing.reports.records.app or occupant.name
            winner, state, message = standing.winner, standing.state, standing.message
            same = before and (before.name, before.state) == (name, state)
            since = before.since if before and same else datetime.now(UTC)
            stay.program = Program(name, state, winner.reason, message, winner.source, since, winner.progress)
            store = store or stay.program != before
        # Stored before anyone hears of it, so that a crash cannot take back what a caller was told.
        if store:
            self._memory.store(
                Slot.PROGRAM, msgspec.json.encode(_Stored(_VERSION, self._output.ring.end, stay))
            )
            if self.on_state and stay and occupant:
                self.on_state(occupant, stay.standing)
            self._on_change()
            if self.follower:
                self.follower()
            self._output.changes.announce()

    # The timer

    def _glance(self, stay: Stay) -> bool:
        """Spare a busy agent's timer, since waking the daemon for a whole look costs more than the rules do.

        If one is nearly due, apply the rules now, and look only if they see a change. Say if that was done.
        """
        now, standing, screen = self._output_at, stay.standing, stay.standing.screen
        if now - self._looked_at < _GLANCE_SECONDS or standing.winner.source == "report":
            return False
        if standing.winner is NOTHING_KNOWN or standing.submitted_at or screen.due:
            return False
        before = screen.latest
        self._judge(stay, now, thorough=False)
        if screen.latest != before or now > self._followed_at + _FOLLOW_SECONDS:
            self.look()
        else:
            self._looked_at = now
            self._set_timer(now + _LOOK_SECONDS)
        return True

    def _catch_up(self) -> None:
        """Look now if output has come since the last look."""
        if self._looked_at < self._output_at:
            self.look()

    @property
    def _interval(self) -> float:
        stay = self.stay
        if not (stay and stay.profile) or _says_working(stay.standing.reports):
            return _LOOK_SECONDS
        # A short turn must not slip between two looks.
        return _SOON_SECONDS if time.monotonic() < stay.standing.turn_expected_until() else _RULES_SECONDS

    def _look_soon(self) -> None:
        due = self._looked_at + self._interval
        if not self._timer or self._due > due:
            due = max(due, time.monotonic() + _SOON_SECONDS)
            if not self._timer or self._due > due:
                self._set_timer(due)

    def _next_look(self, now: float) -> float | None:
        """The next moment at which the state can change with no more input or output."""
        moments = []
        # No event tells that a job has started or that the echo has gone off, but output comes just before.
        if not self._shell.at_prompt() and now < self._activity.last_event + IDLE_SECONDS:
            moments.append(next_look(now))
        if stay := self.stay:
            standing = stay.standing
            moments += [standing.screen.due or 0, standing.turn_expected_until()]
            if standing.state == "starting":
                moments.append(stay.began + START_SECONDS if stay.job else now + _LOOK_SECONDS)
            elif standing.winner is _OUTPUT:
                moments.append(self._output_at + IDLE_SECONDS)
        return min((moment for moment in moments if moment > now), default=None)

    def _set_timer(self, due: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if due is not None:
            # The loop's clock is coarser than ours, and must not wake us just before the moment.
            delay = max(due - time.monotonic(), 0) + 0.002
            self._timer, self._due = asyncio.get_running_loop().call_later(delay, self.look), due


def _says_working(reports: Reports) -> bool:
    """While a program says in its own output that it is working, its screen need not be read."""
    own = reports.records.opinion() if reports.records.by_id and not reports.call else None
    return own is not None and own.state == "working"
