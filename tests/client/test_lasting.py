"""The rules by which a slow call is repeated, with a scripted daemon and clock."""

import pytest

from orca_daemon.calling import lasting
from orca_daemon.protocol.errors import OrcaError

CUT, DOWN = OrcaError("outcome_unknown", "Cut."), OrcaError("runtime_unavailable", "Down.")
DONE = {"done": True}
WAIT = "terminal.wait", {"terminal": "t", "for": "text", "pattern": "x"}
RUN = "terminal.run", {"terminal": "t", "command": "x"}


def shown(offset=7, epoch=1, pid=10):
    return {"terminal": {"handle": "term_1", "pid": pid}, "offset": offset, "epoch": epoch}


class Script:
    """Each call takes `seconds` and gets the next answer. The last answer repeats."""

    def __init__(self):
        self.now, self.sent, self.revived = 0.0, [], []

    def play(self, method, params, *answers, seconds=0):
        answers, steps = list(answers), lasting.follow(method, params)
        try:
            step = next(steps)
            while True:
                answer = None
                if isinstance(step, lasting.Pause):
                    self.now += step.seconds
                elif isinstance(step, lasting.Revive):
                    self.revived.append(self.now)
                else:
                    answer = answers.pop(0) if answers[1:] else answers[0]
                    if step.method == method:
                        self.sent.append(step.params)
                        self.now += seconds
                step = steps.throw(answer) if isinstance(answer, OrcaError) else steps.send(answer)
        except StopIteration as end:
            return end.value
        except OrcaError as error:
            return error


@pytest.fixture
def script(monkeypatch):
    script = Script()
    monkeypatch.setattr(lasting, "time", type("Clock", (), {"monotonic": lambda: script.now}))
    return script


def test_a_repeat_keeps_the_handle_the_place_and_the_deadline(script):
    assert script.play(*WAIT, shown(), CUT, DOWN, shown(offset=99), DONE, seconds=100) == DONE
    assert [(params["terminal"], params["alsoSince"]) for params in script.sent] == [("term_1", 7)] * 2
    assert 199_000 < script.sent[1]["timeoutMs"] < 200_000


def test_when_offsets_start_afresh_a_wait_searches_all_the_new_output(script):
    script.play(*WAIT, shown(), CUT, shown(epoch=2), DONE)
    assert script.sent[1]["alsoSince"] == 0


@pytest.mark.parametrize("then", [shown(epoch=2), shown(pid=11), OrcaError("unauthorized", "Revoked.")])
def test_a_run_is_not_repeated_where_its_id_may_be_forgotten(script, then):
    error = script.play(*RUN, shown(), CUT, then)
    assert (error.code, error.data, len(script.sent)) == ("outcome_unknown", {}, 1)


@pytest.mark.parametrize(("timeout_ms", "seconds"), [(3_600_000, 60), (5000, 5)])
def test_a_daemon_that_stays_away_ends_the_call_with_its_id(script, timeout_ms, seconds):
    error = script.play(RUN[0], RUN[1] | {"timeoutMs": timeout_ms}, shown(), CUT, DOWN)
    assert (error.code, script.now) == ("outcome_unknown", pytest.approx(seconds))
    assert error.data == {"clientMutationId": script.sent[0]["clientMutationId"]}
    assert [round(moment) for moment in script.revived] == [10] * (seconds > 10)


def test_a_host_that_cuts_every_attempt_is_given_up_too(script):
    assert script.play(*WAIT, *[shown(), CUT] * 5000).code == "outcome_unknown"
    assert script.now == pytest.approx(60)


def test_a_call_that_never_left_says_so(script):
    assert script.play(*RUN, shown(), DOWN).code == "runtime_unavailable"
    assert script.play(*RUN, CUT).code == "runtime_unavailable"


def test_an_old_host_gets_the_plain_call_once_unless_the_id_is_the_callers(script):
    old = OrcaError("incompatible_runtime", "Old.")
    assert script.play(*RUN, shown(), old, CUT) is CUT
    assert script.sent[1:] == [{"terminal": "term_1", "command": "x"}]
    assert script.play(RUN[0], RUN[1] | {"clientMutationId": "mine"}, shown(), old, DONE) is old
