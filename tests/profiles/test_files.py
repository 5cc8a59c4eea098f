"""The user's folder of profiles."""

import asyncio
import os
import random
import sys

import pytest

from orca_daemon.agents import View, identify, judge
from orca_daemon.agents.profile import MAX_RULES
from orca_daemon.state.profiles import MAX_FILE_BYTES, MAX_FILES, Profiles

BUILTIN = ["aider", "claude", "codex", "gemini", "opencode"]
MINE = """\
# state = "a comment"
commands = ["mine", "mine-cli"]

[[rules]]
name = "busy"
state = "working"
title = '^Busy'

[[rules]]
name = "asks"
state = "blocked"
reason = "permission"
message = "Run $command"
beforeCursor = '^Run (?P<command>.*)\\? '
"""


@pytest.fixture
async def profiles(tmp_path):
    changes = []
    profiles = Profiles(str(tmp_path), lambda: changes.append(names(profiles)))
    profiles.changes = changes
    yield profiles
    await profiles.close()


def names(profiles):
    return [profile.name for profile in profiles.current]


def titled(title):
    return View(title, [""], (0, 0), 80, False)


async def test_the_built_in_ones_need_no_folder(tmp_path):
    profiles = Profiles(str(tmp_path / "none"), pytest.fail)
    assert names(profiles) == BUILTIN
    await profiles.refresh()
    assert (names(profiles), profiles.warnings) == (BUILTIN, [])


async def test_a_file_is_added_changed_and_removed_and_only_changes_are_announced(profiles, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(MINE)
    await asyncio.gather(*(profiles.refresh() for _ in range(20)))
    mine = identify([["mine-cli"]], profiles.current).profile
    verdict = judge(mine, View(None, ["Run 日本 ls?", ""], (13, 0), 80, False))
    assert verdict == ("blocked", "permission", "Run 日本 ls", "asks", False, False)
    await profiles.refresh()
    assert profiles.current[0] is mine
    file.write_text(MINE.replace("Busy", "Thinking"))
    await profiles.refresh()
    assert judge(profiles.current[0], titled("Thinking")).state == "working"
    file.unlink()
    await profiles.refresh()
    assert profiles.changes == [["mine", *BUILTIN], ["mine", *BUILTIN], BUILTIN]


async def test_an_override_keeps_what_it_does_not_mention(profiles, tmp_path):
    builtin = identify([["gemini"]], profiles.current).profile
    replaced = builtin.rules[-1].name
    rule = f'[[rules]]\nname = "{replaced}"\nstate = "unknown"\ntitle = "mute"'
    (tmp_path / "gemini.toml").write_text(f'commands = ["gem"]\n{rule}')
    await profiles.refresh()
    own = identify([["gem"]], profiles.current).profile
    assert sorted(names(profiles)) == BUILTIN
    assert (own.name, own.packages, own.rules[1:]) == ("gemini", builtin.packages, builtin.rules[:-1])
    box = View("✦  Working…", ["▄▄▄▄", " >", "▀▀▀▀"], (3, 1), 80, False)
    assert judge(own, box).state == "working"
    assert judge(own, box._replace(title="✦  Working… mute")) is None


async def test_an_override_can_use_the_built_in_parts_and_its_own(profiles, tmp_path):
    rule = 'name = "mine"\nstate = "idle"\nbeforeCursor = "{{greeting}}\\n{{box}}"'
    (tmp_path / "codex.toml").write_text(f'[parts]\ngreeting = "Hello|Hi"\n[[rules]]\n{rule}')
    await profiles.refresh()
    verdict = judge(profiles.current[0], View(None, ["Hello", "› fix"], (5, 1), 80, False))
    assert (verdict.rule, verdict.draft) == ("mine", True)


async def test_the_slowest_patterns_on_the_worst_screen_are_given_up(profiles, tmp_path):
    slow = '[[rules]]\nname = "slow"\nstate = "idle"\nscreen = "[ab]*a[ab]{590}c"\n' * (MAX_RULES - 1)
    (tmp_path / "slow.toml").write_text(f'{slow}[[rules]]\nname = "last"\nstate = "working"\ntitle = "^"')
    await profiles.refresh()
    noise = "".join(random.Random(1).choices("ab", k=100_000))
    assert judge(profiles.current[0], titled("")).rule == "last"
    assert judge(profiles.current[0], View(None, [noise], (0, 0), len(noise), False)) is None


async def test_a_file_as_windows_saves_it_reads_like_a_clean_one(profiles, tmp_path):
    (tmp_path / "Mine.TOML").write_bytes(MINE.replace("\n", " \r\n").encode("utf-8-sig"))
    (tmp_path / ".#mine.toml").write_text("an editor's lock")
    await profiles.refresh()
    assert (names(profiles), profiles.warnings) == (["mine", *BUILTIN], [])


@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ('name = "asks"', 'name = "asks', 10, "Illegal character"),
        ("commands", "comands", 2, "'comands' is not a key"),
        ('"mine-cli"', "7", 2, "commands: Expected `str`"),
        ("title", "titel", 7, "'titel' is not a key"),
        ('"blocked"', '"stuck"', 11, "'stuck'"),
        ('"permission"', "true", 12, "reason"),
        ('name = "asks"\n', "", 9, "`name`"),
        ("^Busy", "(?<=a)b", 7, "not valid RE2"),
        ("^Busy", "a)(b", 7, "not valid RE2"),
        ("^Busy", ".{999}", 7, "too large"),
        ("^Busy", "a" * 5000, 7, "at most 4096"),
        ("^Busy", "{{spinner}}", 7, "no part named 'spinner'"),
        ("title = '^Busy'", "", 4, "needs a pattern"),
        ('reason = "permission"', "", 11, "reason"),
        ("$command", "$comand", 13, "group"),
        ("[[rules]]", "[[rule]]", 4, "'rule' is not a key"),
        ('commands = ["mine", "mine-cli"]', "[extra]", 2, "'extra' is not a key"),
        ("a comment", "caf\udce9", 1, "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[:20],
)
async def test_a_bad_file_is_named_with_its_line_and_harms_none(profiles, tmp_path, good, bad, line, cause):
    (tmp_path / "claude.toml").write_bytes(MINE.replace(good, bad).encode(errors="surrogateescape"))
    (tmp_path / "mine.toml").write_text(MINE)
    await profiles.refresh()
    [warning] = profiles.warnings
    assert warning.startswith(f"{tmp_path / 'claude.toml'} cannot be used")
    assert f"line {line}" in warning
    assert cause in warning
    assert names(profiles) == ["mine", *BUILTIN]
    assert identify([["claude"]], profiles.current).name == "claude"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
async def test_what_is_no_small_file_is_refused_unread(profiles, tmp_path):
    (tmp_path / "a.toml").write_text("#" * (MAX_FILE_BYTES + 1))
    (tmp_path / "b.toml").symlink_to("nowhere")
    os.mkfifo(tmp_path / "c.toml")
    await profiles.refresh()
    causes = [warning.rpartition(": ")[2] for warning in profiles.warnings]
    assert causes == ["it is larger than 64 KiB.", "No such file or directory.", "it is not a file."]


async def test_files_past_the_limit_are_left_out_with_a_warning(profiles, tmp_path):
    for number in range(MAX_FILES + 1):
        (tmp_path / f"{number}.toml").touch()
    await profiles.refresh()
    assert len(profiles.current) == MAX_FILES + len(BUILTIN)
    assert f"more than {MAX_FILES}" in profiles.warnings[0]
