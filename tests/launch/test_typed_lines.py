"""What is typed into each shell. `test_real_*` proves the POSIX rows against the shells themselves."""

import pytest

from orca_daemon.launch import plan_run
from orca_daemon.launch.shells import quoting
from tests.support.hosts import POSIX_SHELLS, posix, windows


@pytest.mark.parametrize(
    ("quote", "text", "expected"),
    [
        (quoting.quote_posix, "it's $a\\\n", "'it'\\''s $a\\\n'"),
        (quoting.quote_fish, "it's a\\\n", "'it\\'s a\\\\\n'"),
        (quoting.quote_nu, 'it\'s "a\\"\n$b', '"it\'s \\"a\\\\\\"\\n$b"'),
        (quoting.quote_powershell, '`$a "b"\n', '"```$a `"b`"`n"'),
        (quoting.quote_powershell, "“a”; „b", '"““a””; „„b"'),
        (quoting.quote_cmd, "100% %PATH%", '"100"^%" "^%"PATH"^%""'),
        (quoting.quote_cmd, "a\\b\\", '"a\\b\\\\"'),
        (quoting.quote_cmd, "a\\%b", '"a\\\\"^%"b"'),
        (quoting.quote_cmd, 'a\\"&b', '"a\\\\"\\^""&b"'),
        (quoting.spell_powershell, "it's $a", "'it''s $a'"),
        (quoting.spell_powershell, "’$😀", '"$([char]0x2019)`$$([char]0xd83d)$([char]0xde00)"'),
    ],
)
def test_quoting(quote, text, expected):
    assert quote(text) == expected


@pytest.mark.parametrize(
    ("shell", "argv", "typed"),
    [
        *(
            (shell, ["agent", "it's"], "clear; agent 'it'\\''s'")
            for shell in ("bash", "zsh", "dash", "ksh", "sh")
        ),
        ("bash", ["/my tools/agent"], "clear; '/my tools/agent'"),
        ("bash", ["A=1", "agent"], "clear; 'A=1' 'agent'"),
        ("bash", ["time", "agent"], "clear; 'time' 'agent'"),
        ("fish", ["agent", "it's\\"], "clear; agent 'it\\'s\\\\'"),
        ("nu", ["agent", "it's\ntwo"], 'clear; ^"agent" "it\'s\\ntwo"'),
        ("pwsh", ["agent", "--", "a\nb"], 'Clear-Host; & "agent" "--" "a`nb"'),
    ],
)
def test_a_short_printable_argv_is_typed_after_a_clear(shell, argv, typed):
    startup = posix().plan(shell, argv=argv).startup
    assert (startup.text, startup.files) == (" " + typed, {})


@pytest.mark.parametrize("shell", POSIX_SHELLS)
@pytest.mark.parametrize("argument", ["a\x15touch b", "\t", "\x1b", "\r", "\x7f", "é", "--%", "a" * 600])
def test_any_other_argv_goes_by_file(shell, argument):
    startup = posix().plan(shell, argv=["agent", argument]).startup
    assert quoting.is_typeable(startup.text)
    assert argument in startup.files["/home/me/state/argv.sh"]


@pytest.mark.parametrize("shell", POSIX_SHELLS)
def test_only_argv_gets_a_clear(shell):
    assert posix().plan(shell).startup is None
    assert posix().plan(shell, command="make test").startup.text == " make test"


@pytest.mark.parametrize("shell", POSIX_SHELLS)
@pytest.mark.parametrize("command", ['echo "a!b"', "a\nb", "a\tb"])
def test_a_command_that_the_line_editor_would_act_on_is_sourced(shell, command):
    startup = posix().plan(shell, command=command).startup
    ((path, text),) = startup.files.items()
    assert path in startup.text
    assert text.endswith(f"\n{command}\n")


@pytest.mark.parametrize("dialect", ["bash", "git-bash", "zsh", "fish", "nu", "pwsh", "powershell"])
@pytest.mark.parametrize("command", ["!!", "a\tb", "a\x15b", "é", "a" * 5000])
def test_run_types_nothing_for_the_line_editor_to_act_on(dialect, command):
    typed = plan_run(dialect, command, "/jos\u00e9\x15", "r1")
    assert quoting.is_typeable(typed.text)
    assert "!" not in typed.text
    assert list(typed.files.values()) == [command + "\n"]


def test_an_unknown_shell_takes_argv_and_simple_commands_only():
    host = posix(shells=["xonsh"])
    assert host.plan("xonsh", argv=["a", "b"]).startup.text == " clear; /bin/sh '/home/me/state/argv.sh'"
    assert host.plan("xonsh", command="ls").startup.text == " ls"
    assert host.refusal("xonsh", command="a\nb").code == "unsupported"
    assert host.refusal("xonsh", command="ls", exit_with_command=True).code == "unsupported"
    assert windows([r"C:\xonsh.exe"]).refusal(r"C:\xonsh.exe", argv=["a"]).code == "unsupported"
