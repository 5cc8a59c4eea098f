import hashlib
import random

from tests.terminals.helpers import enter, eventually, gone, lines, program, run, shell, show

SLEEPER = """
    tty.setraw(0)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    print("READY", end="\\r\\n")
    signal.sigwait({signal.SIGUSR1})
"""
SHOW_INPUT = """
    tty.setraw(0)
    print({setup!r} + "READY", end="\\r\\n")
    data = b""
    while not data.endswith(b"."):
        data += os.read(0, 999)
    print(f"got {{data}}", end="\\r\\n")
"""
# Like an agent's composer: an Enter within 100 ms of other input is a pasted line break.
COMPOSER = """
    tty.setraw(0)
    print("READY", end="\\r\\n")
    time.sleep(0.5)
    text, last = b"", 0
    while select.select([0], [], []):
        now, data = time.monotonic(), os.read(0, 999)
        if data.startswith(b"\\r") and now - last > 0.1:
            print(f"SUBMITTED {text}", end="\\r\\n")
            text, data = b"", data[1:]
        text, last = text + data, now
"""


async def test_a_megabyte_waits_for_a_program_that_is_not_reading(rpc):
    reader = (
        SLEEPER
        + """
    import hashlib
    print("sum", hashlib.md5(sys.stdin.buffer.read(2**20)).hexdigest())
    """
    )
    handle, text = await program(rpc, reader), random.Random(7).randbytes(2**19).hex()
    for start in range(0, len(text), 2**18):
        sent = await rpc.call("terminal.send", terminal=handle, text=text[start : start + 2**18])
        assert (sent["bytesWritten"], sent["warnings"]) == (2**18, [])
    assert not (await rpc.call("terminal.wait", terminal=handle, for_="idle", idleMs=0, timeoutMs=50))[
        "satisfied"
    ]
    await rpc.call("terminal.signal", terminal=handle, signal="USR1")
    await rpc.wait(handle, "text", pattern=f"sum {hashlib.md5(text.encode()).hexdigest()}")


async def test_input_past_the_limit_is_refused_whole(daemon, rpc):
    daemon.configure("[limits]\ninputBytes = 500000\n")
    handle = await program(rpc, SLEEPER)
    await rpc.call("terminal.send", terminal=handle, text="x" * 400_000)
    error = await rpc.refused("terminal.send", terminal=handle, text="x" * 400_000)
    assert (error.code, "limits.inputBytes" in error.message) == ("limit_exceeded", True)


async def test_an_interrupt_overtakes_queued_input_and_none_of_it_runs(rpc, tmp_path):
    handle = await program(rpc, "print('READY'); time.sleep(600)", exitWithCommand=False)
    await rpc.call("terminal.send", terminal=handle, text=f"touch {tmp_path}/ran\n" * 20_000)
    sent = await rpc.call("terminal.send", terminal=handle, interrupt=True)
    assert "dropped" in sent["warnings"][0]
    await rpc.wait(handle, "prompt", since=sent["offset"])
    assert (await run(rpc, handle, "echo usable"))["output"] == "usable\n"
    assert not (tmp_path / "ran").exists()


async def test_a_line_that_the_kernel_will_cut_gets_a_warning(rpc):
    handle = await program(rpc, "print('READY'); sys.stdin.read()")
    assert (await rpc.call("terminal.send", terminal=handle, text="short\n" * 1000))["warnings"] == []
    assert (
        "4,095"
        in (await rpc.call("terminal.send", terminal=handle, text="x" * 6000, enter=True))["warnings"][0]
    )
    assert (await rpc.call("terminal.send", terminal=await shell(rpc), text="x" * 6000))["warnings"] == []


async def test_enter_submits_a_multi_line_prompt_once_and_whole(rpc):
    handle = await program(rpc, COMPOSER)
    await enter(rpc, handle, "one\ntwo\nthree")
    await rpc.call("terminal.send", terminal=handle, paste="four\nfive")
    await rpc.call("terminal.send", terminal=handle, enter=True)
    await rpc.wait(handle, "text", pattern="SUBMITTED.*five")
    assert (await lines(rpc, handle))[1:] == [r"SUBMITTED b'one\ntwo\nthree'", r"SUBMITTED b'four\rfive'"]


async def test_keys_and_pastes_follow_the_programs_modes(rpc):
    for setup, expected in [
        ("", r"got b'a\rb\x1b[A\x03.'"),
        ("\x1b[?1h\x1b[?2004h", r"got b'\x1b[200~a\rb\x1b[201~\x1bOA\x03.'"),
    ]:
        handle = await program(rpc, SHOW_INPUT.format(setup=setup))
        sent = await rpc.call(
            "terminal.send", terminal=handle, paste="a\x1b[201~\nb", keys=["Up", "C-c", "."]
        )
        assert "removed" in sent["warnings"][0]
        assert (await rpc.wait(handle, "text", pattern="got.*"))["match"] == expected


async def test_a_bad_key_sends_nothing(rpc):
    handle = await program(rpc, SHOW_INPUT.format(setup=""))
    assert "Entr" in (await rpc.refused("terminal.send", terminal=handle, text="lost", keys=["Entr"])).message
    await rpc.call("terminal.send", terminal=handle, text=".")
    assert (await rpc.wait(handle, "text", pattern="got.*"))["match"] == "got b'.'"


async def test_a_guarded_prompt_never_reaches_the_shell(rpc, tmp_path):
    source = SLEEPER + "    import termios; termios.tcflush(0, termios.TCIFLUSH)"
    handle = await program(rpc, source, exitWithCommand=False)
    agent = (await show(rpc, handle))["foregroundPid"]
    text = " " * 200_000 + f"\ntouch {tmp_path}/ran"
    await rpc.call("terminal.send", terminal=handle, text=text, enter=True, ifForegroundPid=agent)
    await rpc.call("terminal.signal", terminal=handle, signal="USR1")
    await rpc.wait(handle, "prompt")
    error = await rpc.refused("terminal.send", terminal=handle, text="x", ifForegroundPid=agent)
    assert error.code == "terminal_busy"
    await rpc.wait(handle, "idle", idleMs=300)
    assert not (tmp_path / "ran").exists()


async def test_a_pipeline_can_be_guarded_by_the_pid_that_is_shown(daemon, rpc):
    handle = await shell(rpc)
    await enter(rpc, handle, "true | cat /dev/tty")
    await eventually(lambda: gone(daemon.call("terminal.show", terminal=handle)["terminal"]["foregroundPid"]))
    job = (await show(rpc, handle))["foregroundPid"]
    sent = await rpc.call("terminal.send", terminal=handle, text="heard", enter=True, ifForegroundPid=job)
    await rpc.wait(handle, "text", pattern="^heard$", since=sent["offset"])


async def test_an_interrupt_closes_the_paste_that_it_cuts_short(rpc):
    source = (
        SLEEPER.replace("READY", "\\x1b[?2004hREADY")
        + """
    data = b""
    while not data.endswith(b"\\x1b[201~\\x03"):
        data += os.read(0, 9999)
    print("closed")
    """
    )
    handle = await program(rpc, source)
    await rpc.call("terminal.send", terminal=handle, paste="x" * 300_000)
    await rpc.call("terminal.send", terminal=handle, interrupt=True)
    await rpc.call("terminal.signal", terminal=handle, signal="USR1")
    await rpc.wait(handle, "text", pattern="^closed")


async def test_a_key_after_escape_arrives_apart_from_it(rpc):
    handle = await program(
        rpc, "tty.setraw(0); print('READY'); print(f'got {[os.read(0, 9) for _ in (1, 2)]}')"
    )
    await rpc.call("terminal.send", terminal=handle, keys=["Escape", "x"])
    assert (await rpc.wait(handle, "text", pattern="got.*"))["match"] == r"got [b'\x1b', b'x']"
