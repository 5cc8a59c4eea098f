import pytest

from orca_daemon.agents import pad_prompt


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Mail a@b.c, or use /tmp! Done", "Mail a@b.c, or use /tmp! Done"),
        ("!important: stop", " !important: stop"),
        ("/etc/hosts is wrong", " /etc/hosts is wrong"),
        ("/clear", "/clear"),
        ("/review @notes", "/review @notes "),
        (" /clear means what?", " /clear means what?"),
        ("Read\n@notes", "Read\n@notes "),
        ("Read @notes ", "Read @notes "),
        ("Explain $HOME", "Explain $HOME "),
        ("Look in C:\\", "Look in C:\\ "),
    ],
)
def test_spaces_keep_special_words_plain(text, typed):
    assert pad_prompt(text) == typed
