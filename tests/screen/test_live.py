"""Real programs, through the daemon."""

import asyncio
import re
import tempfile

import pytest

from tests.support.programs import need
from tests.support.rpc import DEADLINE
from tests.support.xterm import difference, visible
from tests.terminals.helpers import Stream, enter, lines, program, run, shell, show

pytestmark = pytest.mark.usefixtures("each_engine")

COLS, ROWS = 80, 24
SIZE = {"cols": COLS, "rows": ROWS}


async def send(rpc, handle, text, **params):
    await rpc.call("terminal.send", terminal=handle, text=text, **params)


async def screen_where(rpc, handle, condition):
    """Read the screen again after each piece of output, until it satisfies `condition`."""
    stream = await Stream.open(rpc, handle, scrollback=0)
    try:
        while not condition(rows := await rpc.screen(handle)):
            await stream.step()
    except TimeoutError:
        pytest.fail("\n".join(["the screen stayed at:", *rows]))
    await rpc.call("terminal.unsubscribe", subscription=stream.id)
    return rows


async def assert_true(rpc, xterm, handle):
    """The snapshot equals the whole stream up to its offset, as xterm.js draws both."""
    snapshot = await rpc.call("terminal.snapshot", terminal=handle)
    stream = await Stream.open(rpc, handle, offset=0)
    while stream.offset < snapshot["offset"]:
        await stream.step()
    await rpc.call("terminal.unsubscribe", subscription=stream.id)
    expected = xterm.run(COLS, ROWS, bytes(stream.data[: snapshot["offset"]]))
    assert expected["replies"] == []
    assert not difference(xterm.run(COLS, ROWS, snapshot["ansi"]), expected)
    return expected


@pytest.fixture
def document(tmp_path):
    path = tmp_path / "notes.py"
    path.write_text("".join(f'line_{n} = "漢字 {n}"  # é\n' for n in range(1, 201)))
    return path


async def test_vim(rpc, xterm, document):
    handle = await shell(rpc, **SIZE)
    await enter(rpc, handle, f"{need('vim')} --clean -n {document}")
    await screen_where(rpc, handle, lambda rows: rows[0] == 'line_1 = "漢字 1"  # é')
    await send(rpc, handle, ":set number\r100Gzt")
    numbered = [f'{n:3} line_{n} = "漢字 {n}"  # é' for n in range(95, 118)]
    await screen_where(rpc, handle, lambda rows: rows[:23] == numbered)
    await assert_true(rpc, xterm, handle)
    await send(rpc, handle, ":q\r")
    await screen_where(rpc, handle, lambda rows: "--clean" in "".join(rows) and "line_" not in "".join(rows))
    await assert_true(rpc, xterm, handle)


async def test_less(rpc, xterm, document):
    handle = await rpc.create(argv=[need("less"), str(document)], **SIZE)
    await screen_where(rpc, handle, lambda rows: rows[22].startswith("line_23 "))
    await send(rpc, handle, "/line_50\rkk")
    rows = await screen_where(rpc, handle, lambda rows: rows[0].startswith("line_48 ") and rows[23] == ":")
    assert rows[:23] == document.read_text().splitlines()[47:70]
    await assert_true(rpc, xterm, handle)


async def test_htop(rpc, xterm):
    handle = await rpc.create(argv=[need("htop"), "--readonly", "--delay=2"], **SIZE)
    rows = await screen_where(rpc, handle, lambda rows: "F10Quit" in rows[23])
    assert any(re.match(r" *PID USER .* Command", row) for row in rows)
    assert (await assert_true(rpc, xterm, handle))["active"] == "alternate"
    await rpc.call("terminal.resize", terminal=handle, cols=100, rows=30)
    await screen_where(rpc, handle, lambda rows: "F10Quit" in rows[29] and "F10Quit" not in rows[23])


async def test_tmux(rpc, xterm):
    with tempfile.TemporaryDirectory() as short_path:
        first, second = "echo left; read x", "seq 100; read x"
        session = ["new", "-n", "work", first, ";", "split-window", "-h", second]
        argv = [need("tmux"), "-S", f"{short_path}/socket", "-f", "/dev/null", *session]
        handle = await rpc.create(argv=argv, exitWithCommand=True, **SIZE)
        try:
            top = [f"{'left':40}│79", f"{'':40}│80"]
            await screen_where(
                rpc,
                handle,
                lambda rows: rows[:2] == top and rows[21].endswith("│100") and "0:work" in rows[23],
            )
            await assert_true(rpc, xterm, handle)
        finally:
            await (await asyncio.create_subprocess_exec(*argv[:3], "kill-server")).wait()


async def test_output_split_across_reads_is_drawn_as_if_whole(rpc, xterm):
    data = "é漢\x1b[31m😀e\u0301".encode() + b"\xff\xe6\xbc!\x1b]0;t\xc3\xafle\a\x1b[3Cend"
    source = f"""
        tty.setraw(0)
        print("READY", end="\\r\\n")
        for byte in {data!r}:
            os.read(0, 1)
            os.write(1, bytes([byte]))
    """
    handle = await program(rpc, source, **SIZE)
    for _ in data:
        await send(rpc, handle, ".")
        await assert_true(rpc, xterm, handle)
    await rpc.wait(handle, "exit")
    assert (await lines(rpc, handle))[-1] == "é漢😀e\u0301!   end"
    assert (await show(rpc, handle))["programTitle"] == "tïle"
    stream = await Stream.open(rpc, handle, offset=0)
    await stream.until("terminal.exited")
    assert stream.data.endswith(b"READY\r\n" + data)


@pytest.mark.parametrize("name", ["fish", "nu", "pwsh"])
async def test_a_shell_that_asks_questions_prompts_with_nobody_watching(daemon, rpc, name):
    daemon.configure(f'[terminal]\nshell = "{need(name)}"\n')
    handle = await shell(rpc, **SIZE)
    result = await run(rpc, handle, "echo answered", timeoutMs=DEADLINE * 900)
    assert (result["output"].strip(), result["exitCode"]) == ("answered", 0)
    # What each prints when it gives up waiting.
    assert not re.search("could not read response|could not be read", "".join(await lines(rpc, handle)))


async def test_each_query_is_answered_once_in_order_and_never_on_replay(daemon, rpc, xterm):
    source = r"""
        tty.setraw(0)
        print("READY", end="\r\n")
        os.read(0, 1)
        os.write(1, b"\x1b[5;7H\x1b]11;?\a\x1b[6n\x1b[H\x1b[c")
        heard = b""
        while not heard.endswith(b"."):
            heard += os.read(0, 100)
            if heard.endswith(b"c"):
                os.write(1, b"ANSWERED\r\n")
        print(heard.hex())
    """
    handle = await program(rpc, source, cols=200)
    viewers = [await Stream.open(await daemon.connect(), handle) for _ in range(2)]
    await send(rpc, handle, "g")
    for viewer in [*viewers, await Stream.open(rpc, handle, offset=0)]:
        await viewer.until(b"ANSWERED")
        assert viewer.data.endswith(b"\x1b[5;7H\x1b[HANSWERED\r\n")
    snapshot = await rpc.call("terminal.snapshot", terminal=handle)
    assert xterm.run(200, 40, snapshot["ansi"])["replies"] == []
    await send(rpc, handle, ".")
    await rpc.wait(handle, "exit")
    heard = bytes.fromhex((await rpc.screen(handle))[1])
    assert re.fullmatch(rb"\x1b]11;rgb:[0-9a-f/]{14}\a\x1b\[5;7R\x1b\[\?1;2c\.", heard)


async def test_attaching_to_vim_long_after_the_ring_has_wrapped(new_daemon, xterm, document):
    daemon = new_daemon()
    daemon.configure("[limits]\nringBytes = 1048576\n")
    rpc = await daemon.start().connect()
    try:
        handle = await shell(rpc, **SIZE)
        witness = await Stream.open(rpc, handle, offset=0, lossless=True)
        await enter(rpc, handle, f"echo shell-$((6*7)); {need('vim')} --clean -n {document}")
        await witness.until(b"line_20")
        await send(rpc, handle, ":set mouse=a | for n in range(1200) | redraw! | endfor\r")
        await send(rpc, handle, ":call setline(7, toupper('finished')) | 7\r")
        await witness.until(b"FINISHED")
        assert witness.offset > 2**20

        late = await Stream.open(rpc, handle, offset=0)
        reset = await late.until("terminal.reset")
        while witness.offset < reset["offset"]:
            await witness.step()
        state = xterm.run(COLS, ROWS, reset["ansi"])
        assert not difference(state, xterm.run(COLS, ROWS, bytes(witness.data[: reset["offset"]])))
        assert visible(state, ROWS)[6] == "FINISHED"
        assert state["modes"]["bracketedPasteMode"]
        assert state["modes"]["mouseTrackingMode"] != "none"

        await send(rpc, handle, ":q!\r")
        await late.until(b"\x1b[?1049l")
        assert "shell-42" in visible(xterm.run(COLS, ROWS, reset["ansi"], bytes(late.data)), ROWS)
    finally:
        await daemon.disconnect()


@pytest.mark.parametrize(
    ("start", "burst"),
    [
        ("", "x\x1b[2147483647b\x1b[2147483647L\x1b[2147483647@\x1b[2147483647S"),
        ("\x1b]0;", "a"),
        ("", "\x1b[6n"),
    ],
    ids=["huge counts", "endless title", "unread answers"],
)
async def test_hostile_output_harms_no_other_terminal(daemon, rpc, start, burst):
    bystander = await shell(rpc)
    (process,) = (p for p in daemon.processes() if p.pid == daemon.process.pid)
    memory = process.memory_info().rss
    source = f"""
        tty.setraw(0)
        print("READY", end="\\r\\n")
        os.read(0, 1)
        os.write(1, {start.encode()!r})
        while True:
            os.write(1, {burst.encode()!r} * 1000)
    """
    hostile = await program(rpc, source, cols=1000, rows=500)
    await send(rpc, hostile, "g")
    for n in range(5):
        assert (await run(rpc, bystander, f"echo {n}"))["output"] == f"{n}\n"
    assert process.memory_info().rss - memory < 150 * 2**20
    await rpc.call("terminal.close", terminal=hostile)


async def test_polling_with_a_cursor_across_a_clear_and_a_resize(rpc):
    handle = await shell(rpc, **SIZE)
    cursor, seen = 0, []
    for step, command in enumerate(["seq 1 30", "seq 31 40; clear; seq 41 45", "seq 46 99"]):
        await run(rpc, handle, command)
        await rpc.call("terminal.resize", terminal=handle, cols=30 + 40 * step, rows=10 + 20 * step)
        read = await rpc.call("terminal.read", terminal=handle, cursor=cursor)
        cursor = read["nextCursor"]
        seen += [int(line) for line in read["lines"] if line.isdigit()]
    assert seen == list(range(1, 100))
