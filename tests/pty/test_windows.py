"""The Windows back end alone. What Wine's console cannot do is checked as far as pywinpty's door."""

import ctypes
import os
import re
import shutil
import threading
from ctypes import byref

import psutil
import pytest
import winpty

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import make_private_folder, write_private
from orca_daemon.pty.interface import Exit
from tests.pty.recorder import DEADLINE, eventually


class FakeInput:
    """A real console whose input side is a list of calls, and that can stall or time out."""

    def __init__(self):
        self.calls = []
        self.flowing = threading.Event()
        self.flowing.set()
        self.failures = []
        self._make = winpty.PTY

    def open(self, *arguments, **options):
        self._real = self._make(*arguments, **options)
        return self

    def __getattr__(self, name):
        return getattr(self._real, name)

    def set_size(self, cols, rows):
        self.calls.append((cols, rows))

    def write(self, text):
        self.calls.append(text)
        assert self.flowing.wait(DEADLINE)
        if self.failures:
            raise winpty.WinptyError(self.failures.pop())


@pytest.fixture
def fake(monkeypatch):
    fake = FakeInput()
    monkeypatch.setattr(winpty, "PTY", fake.open)
    return fake


async def test_resizes_go_before_later_input_and_only_the_newest_waits(run, fake):
    pty = (await run("idle")).pty
    fake.flowing.clear()
    pty.write(b"first")
    for cols in range(100, 121):
        pty.resize(cols, 40)
    pty.write(b"second")
    fake.flowing.set()
    await eventually(lambda: "second" in fake.calls)
    assert fake.calls == ["first", (120, 40), "second"]


@pytest.mark.parametrize("press", [lambda pty: pty.interrupt(), lambda pty: pty.send_signal("SIGINT")])
async def test_ctrl_c_fits_when_other_input_does_not(run, fake, press):
    pty = (await run("idle")).pty
    fake.flowing.clear()
    taken = 0
    while more := pty.write(b"x" * 1000):
        taken += more
    press(pty)
    fake.flowing.set()
    await eventually(lambda: "".join(fake.calls) == "x" * taken + "\x03")


async def test_a_write_that_times_out_goes_on_where_it_stopped(run, fake):
    pty = (await run("idle")).pty
    fake.failures.append(
        "Timed out after 10000ms; the operation was cancelled after 3 byte(s) were transferred"
    )
    pty.write("aébc".encode())
    await eventually(lambda: fake.calls == ["aébc", "bc"])


async def test_a_signal_that_windows_lacks_is_refused(run):
    program = await run("greet")
    with pytest.raises(OrcaError) as refusal:
        program.pty.send_signal("SIGSTOP")
    assert refusal.value.code == "unsupported"
    await program.shows("ready")
    await program.send(b"on\r")
    assert await program.exit() == Exit(0, None)


async def test_a_raw_command_line_is_passed_as_it_is(run, tmp_path):
    program = await run(argv=[os.environ["COMSPEC"], "unused"], command_line='/c echo ^<raw:"a  b"\\^>')
    assert await program.shows("raw") == '"a  b"\\'


async def test_a_space_in_the_path_cannot_pick_another_program(run, tmp_path):
    (tmp_path / "sp ace").mkdir()
    shell = shutil.copy(os.environ["COMSPEC"], tmp_path / "sp ace")
    shutil.copy(shutil.which("hostname"), tmp_path / "sp.exe")
    assert await (await run(argv=[str(shell), "/c", "exit", "9"])).exit() == Exit(9, None)


async def test_stopping_ends_every_tree(run, backend, tmp_path):
    program = await run("family", "leave")
    await program.exit()
    program.pty.release()
    running = await run("idle")
    pids = [int((tmp_path / "orphan").read_text()), int(await running.shows("ready"))]
    await backend.stop()
    assert not any(map(psutil.pid_exists, pids))
    assert running.status is None


def trustees(path):
    """Whom the access list of `path` names."""
    advapi32, descriptor, text = ctypes.WinDLL("advapi32"), ctypes.c_void_p(), ctypes.c_wchar_p()
    file, access_list = 1, 4
    assert not advapi32.GetNamedSecurityInfoW(str(path), file, access_list, *[None] * 4, byref(descriptor))
    advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, access_list, byref(text), None
    )
    return set(re.findall(r";([^;]+)\)", text.value))


def test_a_private_folder_admits_its_user_alone(tmp_path):
    home = tmp_path / "höme"
    home.mkdir()
    assert len(trustees(home) - {"SY"}) > 1  # Wine lists SYSTEM whatever is set
    make_private_folder(str(home))
    (user,) = trustees(home) - {"SY"}
    assert user.startswith("S-1-5-21-")
    (home / "token").write_text("still writable")


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    file = tmp_path / "runtime.json"
    file.write_text("old")
    with file.open() as reader:
        with pytest.raises(OrcaError) as refusal:
            write_private(str(file), b"new")
        assert (refusal.value.code, file.read_text()) == ("storage_failed", "old")
        threading.Timer(0.2, reader.close).start()
        write_private(str(file), b"new")
    assert (os.listdir(tmp_path), file.read_text()) == ([file.name], "new")
