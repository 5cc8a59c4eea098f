"""`config.toml`, as people save it and as `settings.set` edits it."""

import asyncio
from pathlib import Path

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.state.config import KEYS, Config, read_settings
from orca_daemon.state.settings import Settings

SAMPLE = '# Mine\n[terminal]\nshell = "zsh"  # for now\n\n[limits]\nscrollbackLines = 9\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.toml"


@pytest.fixture
def config(file):
    return Config(str(file), Settings(), lambda settings: None)


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE,
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", " \t\n  "),
        SAMPLE.strip(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(file, text):
    file.write_bytes(text.encode())
    settings = read_settings(str(file))
    assert (settings.terminal.shell, settings.limits.scrollback_lines) == ("zsh", 9)


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"[terminal]\n\nshell = zsh", "line 3"),
        (b"[terminal", "line 1"),
        (b"[terminal]\n# caf\xe9\n", "line 2 is not UTF-8"),
        (b"[terminal]\nshel = 'zsh'", "'terminal.shel' is not a setting; the nearest is terminal.shell"),
        (b"shell = 'zsh'", "terminal.shell"),
        (b"[limits]\nringBytes = 5", "limits.ringBytes"),
        (b"[terminal]\npromptMarks = 'no'", "terminal.promptMarks"),
        (b"[server]\nallowedHosts = ['https://a.example']", "server.allowedHosts"),
        (b"[server]\nallowedOrigins = ['*']", "server.allowedOrigins"),
    ],
)
def test_a_broken_file_is_named_with_its_line_or_key(file, data, named):
    file.write_bytes(data)
    with pytest.raises(OrcaError) as refusal:
        read_settings(str(file))
    assert str(file) in refusal.value.message
    assert named in refusal.value.message


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_an_edit_keeps_comments_line_ends_and_a_link(tmp_path, file, config, line_end):
    real = tmp_path / "dotfiles.toml"
    real.write_text(SAMPLE, newline=line_end)
    file.symlink_to(real)
    await config.set("terminal.shell", "bash")
    await config.set("limits.scrollbackLines", None)
    expected = '# Mine\n[terminal]\nshell = "bash"  # for now\n\n[limits]\n'
    assert real.read_bytes().decode() == expected.replace("\n", line_end)
    assert file.is_symlink()


@pytest.mark.parametrize(
    "text", ["", "# only a comment", "limits.ringBytes = 2097152", "limits = {ringBytes = 2097152}"]
)
async def test_edits_made_at_once_are_all_kept_in_any_style_of_file(file, config, text):
    file.write_text(text)
    odd = 'C:\\a "b"\n[limits]\x1b'
    await asyncio.gather(config.set("limits.exitedTerminals", 3), config.set("server.tlsKey", odd))
    settings = read_settings(str(file))
    assert (settings.limits.exited_terminals, settings.server.tls_key) == (3, odd)


@pytest.mark.parametrize(
    ("key", "value"), [("limits.ringBytes", 1), ("limits.x", None), ("", 1), ("limits", 1)]
)
async def test_a_bad_edit_changes_nothing(file, config, key, value):
    file.write_text(SAMPLE)
    with pytest.raises(OrcaError, match="Nothing was changed"):
        await config.set(key, value)
    assert file.read_text() == SAMPLE


async def test_a_running_daemon_follows_the_file_and_survives_a_broken_one(daemon, rpc):
    await rpc.call("settings.set", key="limits.runningTerminals", value=1)
    terminal = await rpc.create()
    assert (await rpc.refused("terminal.create")).code == "limit_exceeded"
    assert (
        await rpc.refused("settings.set", key="terminal.shell", value="no-such")
    ).code == "invalid_argument"

    daemon.configure("[limits]\nrunningTerminals = 0\n")
    assert "limits.runningTerminals" in (await rpc.refused("terminal.create")).message
    assert "config.toml" in (await rpc.call("status.get"))["warnings"][0]
    assert (await rpc.call("terminal.run", terminal=terminal, command="true"))["exitCode"] == 0

    await rpc.call("settings.set", key="limits.runningTerminals", value=2)
    assert (await rpc.call("status.get"))["warnings"] == []
    await rpc.create()


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    assert [key for key in KEYS if f"`{key}`" not in page] == []
