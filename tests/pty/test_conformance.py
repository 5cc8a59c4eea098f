"""What every back end owes the terminal pool, tried with real programs."""

import asyncio
import hashlib
import json
import os
import shutil
import sys
import threading

import psutil
import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Exit
from tests.pty.recorder import eventually

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and "WINEPREFIX" in os.environ
not_on_wine = pytest.mark.skipif(WINE, reason="Wine's console has neither resizing nor a close event")


def alive(pid):
    try:
        return psutil.pid_exists(pid) and (WINDOWS or psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


async def stalled(progress):
    """Return the number of lines that the `flood` program has printed, once it stays the same."""
    await eventually(progress.exists)
    for _ in range(30):
        before = progress.stat().st_size
        await asyncio.sleep(1)
        if progress.stat().st_size == before:
            return before
    raise AssertionError("the program never blocked")


async def test_a_program_gets_its_arguments_folder_environment_and_size(run, tmp_path):
    folder = tmp_path / "a földer 日本"
    folder.mkdir()
    arguments = ["", "two words", 'a "quote"', "back\\", "line\nbreak", "%PATH% $HOME", "é😀"]
    env = {"GIVEN": "a=b é", "GIVEN_TOO": "x\ny"}
    program = await run("describe", *arguments, cwd=str(folder), env=env, cols=101, rows=33)
    assert await program.exit() == Exit(0, None)
    assert json.loads((folder / "facts.json").read_text()) == {
        "arguments": arguments,
        "cwd": str(folder),
        "env": env,
        "size": [101, 33],
        "terminal": [True] * 3,
    }


@pytest.mark.parametrize("missing", ["program", "folder"])
async def test_what_cannot_start_is_refused(run, tmp_path, missing):
    nowhere = str(tmp_path / "nowhere")
    with pytest.raises(OrcaError) as refusal:
        await run("leave", 0, **({"argv": [nowhere]} if missing == "program" else {"cwd": nowhere}))
    assert refusal.value.code == "spawn_failed"
    assert "nowhere" in refusal.value.message
    assert await (await run("leave", 0)).exit() == Exit(0, None)


async def test_every_line_comes_before_the_exit(run):
    program = await run("count", 100_000)
    assert await program.exit() == Exit(0, None)
    assert program.text.split() == [str(number) for number in range(1, 100_001)]


@pytest.mark.parametrize("code", [7, 255, *([259, 70_000] if WINDOWS else [])])
async def test_the_exit_status_is_the_programs(run, code):
    assert await (await run("leave", code)).exit() == Exit(code, None)


@pytest.mark.parametrize(("given", "name"), [("SIGKILL", "SIGKILL"), ("term", "SIGTERM"), (9, "SIGKILL")])
async def test_death_by_a_signal_is_not_a_status(run, given, name):
    program = await run("idle")
    await program.shows("ready")
    program.pty.send_signal(given)
    assert await program.exit() == Exit(None, name)


async def test_an_unknown_signal_is_refused(run):
    program = await run("greet")
    for name in "SIGNOPE", "", 999, -1:
        with pytest.raises(OrcaError) as refusal:
            program.pty.send_signal(name)
        assert refusal.value.code == "invalid_argument"


async def test_a_background_child_that_keeps_printing_does_not_delay_the_exit(run):
    program = await run("leave_chatter")
    assert await program.exit() == Exit(5, None)
    assert "<bye:>" in program.text


async def test_a_pause_blocks_the_program_and_loses_nothing(run, tmp_path):
    program = await run("flood")
    await eventually(lambda: len(program.output) > 1000)
    program.pty.set_paused(True)
    heard = len(program.output)
    printed = await stalled(tmp_path / "progress")
    assert len(program.output) == heard
    assert printed * 72 - heard < 4 * 2**20

    program.pty.set_paused(False)
    await eventually(lambda: (tmp_path / "progress").stat().st_size > printed)
    (tmp_path / "stop").touch()
    assert await program.exit() == Exit(0, None)
    assert list(map(int, program.text.split())) == list(range((tmp_path / "progress").stat().st_size))


async def test_the_last_output_and_the_exit_ignore_a_pause(run):
    program = await run("greet")
    await program.shows("ready")
    program.pty.set_paused(True)
    await program.send(b"last\r")
    assert await program.exit() == Exit(0, None)
    assert "<got:last>" in program.text


async def test_a_character_split_between_writes_arrives_whole(run):
    program = await run("greet")
    await program.shows("ready")
    for byte in "é€ж\r".encode():
        await program.send(bytes([byte]))
        await asyncio.sleep(0.01)
    assert await program.shows("got") == "é€ж"


async def test_input_waits_in_order_for_a_program_that_reads_late(run, tmp_path):
    data = b"".join(b"%07d " % number for number in range(2**17))
    program = await run("digest", len(data))
    await program.shows("ready")
    taken = program.pty.write(data)
    assert 0 < taken < len(data)
    sending = asyncio.create_task(program.send(data[taken:]))
    assert await (await run("leave", 7)).exit() == Exit(7, None)  # the loop is free meanwhile
    (tmp_path / "go").touch()
    await sending
    assert await program.shows("digest") == hashlib.md5(data).hexdigest()


async def test_input_after_the_exit_does_no_harm(run):
    program = await run("leave", 3)
    await program.exit()
    await program.send(b"too late\r")
    program.pty.resize(90, 30)
    await program.pty.end()
    assert await program.exit() == Exit(3, None)


@not_on_wine
async def test_a_resize_reaches_the_program(run):
    program = await run("size_on_enter")
    await program.shows("ready")
    program.pty.resize(120, 40)
    await program.send(b"\r")
    assert await program.shows("size") == "120x40"


async def test_an_interrupt_overtakes_unread_input(run):
    program = await run("interruptible")
    await program.shows("ready")
    await program.send(b"go\r")
    await program.shows("busy")
    while program.pty.write(b"unread\r" * 1000):
        pass
    await eventually(program.pty.interrupt)
    await program.exit()
    assert "<interrupted:>" in program.text or WINE  # which ends a program without calling its handler


async def test_the_program_is_in_the_foreground_until_it_ends(run):
    program = await run("idle")
    pid = int(await program.shows("ready"))
    assert program.pty.foreground_pid() == program.pty.pid
    assert program.pty.in_foreground(pid)
    assert not any(map(program.pty.in_foreground, [os.getpid(), 0, -1, 2**40]))
    program.pty.send_signal("SIGKILL")
    await program.exit()
    assert not program.pty.in_foreground(pid)


async def test_a_signal_goes_to_the_shells_job_and_not_the_shell(run):
    python = [sys.executable, "-S", os.path.join(os.path.dirname(__file__), "programs.py"), "idle"]
    shell = await run(argv=[os.environ["COMSPEC"]] if WINDOWS else [shutil.which("bash"), "--norc"], cols=400)
    await shell.send(" ".join(f'"{word}"' for word in python).encode() + b"\r")
    job = int(await shell.shows("ready"))
    assert shell.pty.foreground_pid() != shell.pty.pid
    assert shell.pty.in_foreground(job)
    assert not shell.pty.in_foreground(shell.pty.pid)

    shell.pty.send_signal("SIGKILL")
    await eventually(lambda: shell.pty.foreground_pid() == shell.pty.pid)
    assert not shell.pty.in_foreground(job)
    await shell.send(b"exit 4\r")
    assert await shell.exit() == Exit(4, None)


@not_on_wine
async def test_ending_is_polite_first(run, tmp_path):
    program = await run("tidy")
    await program.shows("ready")
    await program.pty.end()
    assert (tmp_path / "tidied").exists()


@pytest.mark.parametrize("parent", ["stay", "leave"])
async def test_ending_reaches_children_that_ignore_it_or_got_away(run, tmp_path, parent):
    bystander = await run("idle")
    program = await run("family", parent)
    if parent == "stay":
        await eventually((tmp_path / "parent").exists)
    else:
        assert await program.exit() == Exit(5, None)
        program.pty.release()
    pids = [program.pty.pid, *(int((tmp_path / name).read_text()) for name in ["child", "orphan"])]
    assert alive(pids[-1])
    await program.pty.end()
    assert not any(map(alive, pids))
    assert (await program.exit()).code == (None if parent == "stay" else 5)
    assert alive(int(await bystander.shows("ready")))


@pytest.mark.parametrize("paused", [False, True])
async def test_a_flooding_program_can_be_ended(run, tmp_path, paused):
    program = await run("flood")
    await eventually(lambda: len(program.output) > 1000)
    if paused:
        program.pty.set_paused(True)
        await stalled(tmp_path / "progress")
    await program.pty.end()
    assert not alive(program.pty.pid)
    assert await program.exit() == Exit(None, "SIGHUP")


async def test_a_released_terminal_says_nothing_more(run):
    program = await run("chatter")
    await eventually(lambda: "still here" in program.text)
    program.pty.release()
    heard = len(program.output)
    await program.pty.end()
    await (await run("leave", 0)).exit()
    assert (len(program.output), program.status) == (heard, None)


async def test_closed_terminals_leave_no_descriptor_or_thread(run):
    async def open_and_close():
        program = await run("greet")
        await program.send(b"typed")
        await program.shows("ready")
        await program.pty.end()
        program.pty.release()

    def held():
        me = psutil.Process()
        pool = [thread for thread in threading.enumerate() if thread.name.startswith("asyncio_")]
        return me.num_threads() - len(pool) + (0 if WINDOWS else me.num_fds())  # the loop's pool is bounded

    await asyncio.gather(*(open_and_close() for _ in range(6)))
    before = held()
    for _ in range(5):
        await open_and_close()
    await eventually(lambda: held() <= before)
