"""The built-in rules, on the short screens in `screens/`.

A screen starts with `=== what it shows`, then `expect: STATE [REASON] [draft] [queued] [| MESSAGE]` or
`expect: nothing`, and maybe `title:`, `cols:` and `started: no`. After an empty line come its rows, in which
`‸` marks the cursor (else it is below them) and `⍽` is a no-break space.
"""

from pathlib import Path

import pytest
from wcwidth import wcswidth

from orca_daemon import agents
from orca_daemon.agents import View, judge, parse_profile

PROFILES = {
    file.stem: parse_profile(file.stem, file.read_text("utf-8"))
    for file in Path(agents.__file__).with_name("builtin").glob("*.toml")
}


def read_screens(name):
    for screen in (
        Path(__file__).with_name("screens").joinpath(f"{name}.txt").read_text("utf-8").split("=== ")[1:]
    ):
        head, _, body = screen.partition("\n\n")
        label, *lines = head.split("\n")
        facts = dict(line.split(": ", 1) for line in lines)
        body = body.replace("⍽", "\xa0").rstrip("\n") + ("\n" if "‸" in body else "\n‸")
        *above, left = body.partition("‸")[0].split("\n")
        rows = [row.rstrip(" ") for row in body.replace("‸", "").split("\n")]
        cursor = wcswidth(left), len(above)
        view = View(
            facts.get("title"), rows, cursor, int(facts.get("cols", 80)), False, "started" not in facts
        )
        yield label, view, facts["expect"]


SCREENS = [(name, *screen) for name in sorted(PROFILES) for screen in read_screens(name)]


def describe(verdict):
    if not verdict:
        return "nothing"
    words = [
        verdict.state,
        verdict.reason,
        verdict.draft and "draft",
        verdict.queued and "queued",
        verdict.message and f"| {verdict.message}",
    ]
    return " ".join(filter(None, words))


@pytest.mark.parametrize(
    ("name", "label", "view", "expected"), SCREENS, ids=[f"{s[0]}: {s[1]}" for s in SCREENS]
)
def test_screen(name, label, view, expected):
    assert describe(judge(PROFILES[name], view)) == expected


@pytest.mark.parametrize("name", sorted(PROFILES))
def test_every_rule_that_gives_a_state_has_a_screen(name):
    verdicts = [judge(PROFILES[name], view) for _, view, _ in read_screens(name)]
    rules = {rule.name for rule in PROFILES[name].rules if rule.state != "unknown"}
    assert {verdict.rule for verdict in verdicts if verdict} == rules


@pytest.mark.parametrize("name", sorted(PROFILES))
def test_a_dialog_that_is_quoted_or_left_above_the_prompt_box_is_no_dialog(name):
    screens = list(read_screens(name))
    ready = next(view for label, view, _ in screens if label == "ready")
    for label, dialog, expected in screens:
        for indent in ("", "  ") if expected.startswith("blocked") else ():
            above = [row and indent + row for row in dialog.rows]
            cursor = ready.cursor[0], ready.cursor[1] + len(above)
            view = ready._replace(rows=[*above, *ready.rows], cursor=cursor)
            assert describe(judge(PROFILES[name], view)) == "idle", label


@pytest.mark.parametrize("name", sorted(PROFILES))
def test_what_a_killed_agent_left_says_nothing_of_the_next_one(name):
    for label, left, _ in read_screens(name):
        rows = [*left.rows, "Killed", f"$ {name}", ""]
        view = left._replace(rows=rows, cursor=(0, len(rows) - 1), started=False)
        assert describe(judge(PROFILES[name], view)) in ("nothing", "starting"), label
