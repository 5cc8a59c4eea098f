"""The status protocol and the ranking of sources, with no terminal."""

import base64
import time
from types import SimpleNamespace

import pytest

from orca_daemon.agents import Verdict
from orca_daemon.terminals.program.ending import Ended, program_end
from orca_daemon.terminals.program.opinion import Opinion
from orca_daemon.terminals.program.standing import NOTHING_KNOWN, TURN_START_SECONDS, Key, Standing
from orca_daemon.terminals.program.status_protocol import MAX_RECORDS, Records
from orca_daemon.terminals.shell.states import Phase
from orca_daemon.terminals.untrusted import one_line


def encoded(text):
    return base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()


def after(*bodies):
    records = Records()
    for body in bodies:
        records.apply(body)
    opinion = records.opinion()
    return opinion and (opinion.state, opinion.reason, opinion.message, opinion.progress)


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["state=idle:future=yes:oops"], ("idle", None, None, None)),
        (["state=idle: state = working :progress=7"], ("working", None, None, 7)),
        (["state=working:progress=101:kind=auth"], ("working", None, None, None)),
        (["state=blocked:kind=auth:msg=" + encoded("café").rstrip("=")], ("blocked", "auth", "café", None)),
        (["state=blocked:kind=novel:title=" + encoded("t")], ("blocked", None, "t", None)),
        (["state=working:progress=5", "state=working"], ("working", None, None, None)),
        (["state=idle", "state=blocked:id=startup/trust"], ("blocked", None, None, None)),
        (["state=done", "state=working:id=background"], ("done", None, None, None)),
        (["state=working:id=a", "state=done:id=b"], ("working", None, None, None)),
        (["state=idle", "state=blocked:id=a/b", "state=clear:id=a"], ("idle", None, None, None)),
        (["state=blocked:id=ab", "state=clear:id=a"], ("blocked", None, None, None)),
        (["state=idle", "state=blocked:id=a", "state=clear"], None),
    ],
)
def test_records(bodies, expected):
    assert after(*bodies) == expected


@pytest.mark.parametrize(
    "body",
    [
        *[
            "",
            "id=a",
            "state=paused",
            "state=Done",
            "state=done:" + "k" * 17 + "=v",
            "state=done:x=" + "y" * 4096,
        ],
        *[f"state=clear:id={name}" for name in ("", "a//b", "/a", "a b", "é", "a" * 33, "/".join("a" * 9))],
        *[f"state=done:msg={encoded(text)}" for text in ("a\nb", "\x1b[2J", "\x9b", b"\xff", "m" * 2049)],
        *["state=done:msg=a", "state=done:title=" + encoded("t" * 193), "state=done:app=" + "a" * 33],
    ],
)
def test_a_bad_report_is_discarded_whole(body):
    assert after("state=working", body) == ("working", None, None, None)


def test_a_flood_of_records_keeps_the_root_and_the_blocked():
    records = Records()
    for body in ["state=idle", "state=blocked:id=asks", *(f"state=done:id=n{n}" for n in range(1000))]:
        records.apply(body)
    assert len(records.by_id) == MAX_RECORDS and {"", "asks"} <= records.by_id.keys()


def test_a_message_is_one_safe_line():
    assert one_line(" a\r\n\tb\x1b\x9b\u202ec ") == "a b c"
    assert len(one_line("x" * 10**6)) == 512


class Story:
    """Each step takes a second, and adds a byte of output."""

    def __init__(self):
        self.standing, self.now, self.line = Standing(), 100, 0

    def sees(self, state, looks=2, draft=False):
        for _ in range(looks):
            self.now += 1
            self.standing.take_verdict(state and Verdict(state, None, None, "rule", draft), self.now)
            self.decides()
        return self.standing.state

    def hears(self, state):
        self.standing.take_call(Opinion("report", "call", state))
        return self.decides()

    def reads(self, *states):
        for state in states:
            self.standing.take_record(f"state={state}")
        self.now += 1
        return self.decides()

    def gets(self, key):
        kind = {"Enter": Key.ENTER, "Escape": Key.INTERRUPT}.get(key, Key.LETTER)
        self.standing.take_input(self.now, self.now, kind)
        return self.now

    def decides(self):
        self.standing.decide(NOTHING_KNOWN, self.now)
        self.standing.give_up_on_turn(self.now, self.now, self.line)
        return self.standing.state


@pytest.fixture
def story():
    return Story()


def test_work_that_gives_way_to_the_box_is_done_until_a_key(story):
    assert [story.sees(state) for state in ("starting", "idle", "working", "idle")][1:] == [
        "idle",
        "working",
        "done",
    ]
    since = story.gets("x")
    assert story.sees("idle") == "idle" and not story.standing.entered_after(since)


@pytest.mark.parametrize(("rest", "state"), [("idle", "done"), ("error", "error")])
def test_a_menu_that_closes_does_not_bring_back_what_was_seen(story, rest, state):
    story.sees("working")
    assert (story.sees(rest), story.sees(None), story.sees(rest)) == (state, "unknown", state)
    story.gets("x")
    assert (story.sees(None), story.sees(rest)) == ("unknown", "idle")
    assert (story.sees("working"), story.sees(rest)) == ("working", state)


def test_a_first_dialog_and_an_interrupt_end_in_idle(story):
    assert (story.sees("blocked"), story.sees("idle"), story.sees("working")) == (
        "blocked",
        "idle",
        "working",
    )
    story.gets("Escape")
    assert story.sees("idle") == "idle"


def test_an_escape_that_interrupted_nothing_does_not_hide_the_end(story):
    story.sees("working")
    story.gets("Escape")
    story.sees("working", looks=10)
    assert story.sees("idle") == "done"


def test_one_look_is_enough_for_a_dialog_but_not_for_rest(story):
    states = [story.sees(state, looks=1) for state in ("working", "idle", None, "working", "blocked")]
    assert states == ["working"] * 4 + ["blocked"]
    assert story.sees(None) == "unknown"


def test_a_call_outranks_the_screen_until_that_changes(story):
    story.sees("working")
    assert (story.hears("blocked"), story.sees("working"), story.sees("blocked")) == ("blocked",) * 3
    assert story.standing.winner.source == "report"
    assert story.sees("working") == "working"


def test_a_call_is_not_undone_by_a_change_that_came_before_it(story):
    story.sees("working")
    story.sees("idle", looks=1)
    assert (story.hears("working"), story.sees("idle")) == ("working", "working")


def test_the_later_of_the_two_kinds_of_report_counts_and_both_outrank_the_screen(story):
    assert (story.reads("working"), story.sees("idle")) == ("working", "working")
    assert (story.hears("blocked"), story.reads("done")) == ("blocked", "done")


def test_a_repeated_report_calls_for_attention_again_only_after_a_turn(story):
    story.reads("done")
    story.gets("x")
    assert story.reads("done") == "idle"
    assert story.reads("working", "done") == "done"
    since = story.gets("Enter")
    assert story.reads("done") == "done" and story.standing.entered_after(since)


def test_an_enter_that_begins_no_turn_settles_again_unless_the_text_is_still_there(story):
    story.sees("idle")
    since = story.gets("Enter")
    story.sees("idle", looks=int(TURN_START_SECONDS) + 1, draft=True)
    assert not story.standing.entered_after(since)
    assert story.sees("idle") == "idle" and story.standing.entered_after(since)


@pytest.mark.parametrize(("text", "settles"), [(b"/help", True), (b"\x1b[200~Fix it\x1b[201~", False)])
def test_an_agent_that_is_slow_to_begin_a_turn_has_not_completed_it(story, text, settles):
    story.standing.shows_work = True
    story.sees("idle")
    story.standing.take_text(text)
    since = story.gets("Enter")
    story.sees("idle", looks=int(TURN_START_SECONDS) * 2)
    assert story.standing.entered_after(since) == settles


@pytest.mark.parametrize("gap", ["before Enter", "after Enter"])
def test_an_agent_that_stalls_within_a_frame_has_not_completed_its_turn(story, gap):
    story.standing.shows_work = True
    story.sees("idle")
    story.standing.take_text(b"Fix it")
    if gap == "before Enter":
        story.standing.take_verdict(None, story.now)
        story.standing.take_verdict(None, story.now + 1)
        story.standing.decide(Opinion("output", "recent output", "working"), story.now)
        story.sees("idle", draft=True)
    since = story.gets("Enter")
    if gap == "after Enter":
        story.sees(None, looks=4)
    story.sees("idle", looks=int(TURN_START_SECONDS) * 2)
    assert not story.standing.entered_after(since)
    assert (story.sees("working"), story.sees("idle")) == ("working", "done")


@pytest.mark.parametrize("whole", ["working", "idle", "blocked"])
@pytest.mark.parametrize("half", ["blocked", "idle", "error"])
def test_an_unfinished_frame_changes_nothing_unless_it_stays_so(story, whole, half):
    standing = story.standing

    def sees_half(seconds):
        story.now += seconds
        standing.take_verdict(Verdict(half, None, "A quote", "other", False), story.now, half_drawn=True)
        story.decides()

    story.sees(whole)
    before = standing.winner, standing.entries
    for seconds in (1, 0.5):
        sees_half(seconds)
    story.sees(whole, looks=1)
    assert (standing.winner, standing.entries) == before
    for seconds in (1, 1):
        sees_half(seconds)
    assert standing.winner.rule == "other"


def test_a_dialog_counts_as_soon_as_its_frame_ends(story):
    story.sees("working")
    dialog = Verdict("blocked", None, None, "rule", False)
    story.standing.take_verdict(dialog, story.now, half_drawn=True)
    assert story.decides() == "working"
    story.standing.take_verdict(dialog, story.now)
    assert story.decides() == "blocked"


@pytest.mark.parametrize("between", ["idle", None, "starting"])
def test_the_box_between_a_queued_prompt_and_its_turn_is_not_the_end(story, between):
    story.sees("idle")
    story.standing.take_verdict(Verdict("working", None, None, "rule", False, queued=True), story.now)
    assert story.decides() == "working"
    assert {story.sees(between), story.sees("idle")} <= {"working", "starting"}
    assert (story.sees("working"), story.sees("idle")) == ("working", "done")


def test_a_queued_prompt_that_is_taken_back_leaves_the_agent_at_rest(story):
    story.standing.take_verdict(Verdict("working", None, None, "rule", False, queued=True), story.now)
    assert story.sees("idle", looks=6) in ("idle", "done")


def test_a_glimpse_of_the_start_does_not_lose_the_turn(story):
    story.sees("working")
    assert (story.sees("starting", looks=1), story.sees("idle")) == ("working", "done")


@pytest.mark.parametrize(("prompted", "kept"), [(True, "quick"), (False, None)])
def test_a_hook_may_give_a_prompts_answer_before_the_screen_shows_work(story, prompted, kept):
    story.sees("idle")
    story.gets("Enter")
    story.standing.prompted, story.standing.reports.answer = prompted, "quick"
    assert (story.sees("working"), story.sees("idle")) == ("working", "done")
    assert story.standing.reports.answer == kept
    story.sees("working")
    assert story.standing.reports.answer is None


def test_a_turn_too_quick_for_the_rules_is_done_once_its_lines_have_stood(story):
    story.standing.shows_work = True
    story.sees("idle")
    story.standing.take_text(b"hello")
    since, story.line = story.gets("Enter"), 5
    assert story.sees("idle", looks=4) == "done" and story.standing.entered_after(since)


def test_the_same_question_after_a_letter_is_a_new_one(story):
    story.reads("blocked")
    since = story.gets("y")
    assert story.reads("blocked") == "blocked" and story.standing.entered_after(since)


@pytest.mark.parametrize(("text", "settles"), [(b"/help", True), (b"Fix it", False)])
def test_with_no_rules_only_a_slash_command_settles_unreported(story, text, settles):
    story.reads("idle")
    story.standing.take_text(text)
    since, story.standing.prompted = story.gets("Enter"), True
    story.sees(None, looks=60)
    assert story.standing.entered_after(since) == settles


def test_the_shell_gets_a_moment_to_give_the_status_of_a_program_that_left_in_silence():
    long_ago = time.monotonic() - 100
    tracker = SimpleNamespace(stay=None, look=lambda: None, left_at=long_ago + 200)
    prompt = SimpleNamespace(phase=Phase.RUNNING)
    shell = SimpleNamespace(prompt=prompt, input_pending=False, at_prompt=lambda: False, last_write=long_ago)
    output = SimpleNamespace(ring=SimpleNamespace(end=9), last_time=long_ago)
    assert program_end(tracker, shell, output, None) > 0
    tracker.left_at = long_ago
    assert program_end(tracker, shell, output, None) == Ended(None)
