"""What a program finds in its tty, and what a send meets there."""

from tests.terminals.helpers import eventually, program, shell


async def test_an_interrupt_is_ctrl_c_when_the_tty_has_no_interrupt_key(rpc):
    source = """
        tty.setcbreak(0)
        os.system("stty intr undef")
        print("READY")
        print("got", os.read(0, 9).hex())
    """
    handle = await program(rpc, source)
    await rpc.call("terminal.send", terminal=handle, interrupt=True)
    assert (await rpc.wait(handle, "text", pattern=r"got \w+", since=0))["match"] == "got 03"


async def test_the_tty_has_the_size_in_pixels_that_the_screen_reports(rpc):
    source = r"""
        import fcntl, struct, termios
        tty.setcbreak(0)
        while True:
            os.write(1, b"\x1b[14t")
            _, _, width, height = struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))
            print("READY", width, height, os.read(0, 99) == b"\x1b[4;%d;%dt" % (height, width))
            os.read(0, 1)
    """
    handle = await program(rpc, source, cols=100, rows=30)
    await rpc.wait(handle, "text", pattern="READY 900 540 True", since=0)
    await rpc.call("terminal.resize", terminal=handle, cols=1000, rows=500)
    await rpc.call("terminal.send", terminal=handle, text="x")
    await rpc.wait(handle, "text", pattern="READY 9000 9000 True", since=0)


async def test_entering_a_line_that_another_caller_began_is_a_warning(daemon, rpc):
    handle, person = await shell(rpc), await daemon.connect()

    async def warns(shown, **params):
        sent = await rpc.call("terminal.send", terminal=handle, **params)
        await rpc.wait(handle, "text", pattern=f"^{shown}$", since=sent["offset"])
        await rpc.wait(handle, "prompt")
        return bool(sent["warnings"])

    def last_row():
        return [row for row in daemon.call("terminal.read", terminal=handle, screen=True)["lines"] if row][-1]

    async def draft(text, shown):
        sent = await person.call("terminal.send", terminal=handle, text=text)
        await rpc.wait(handle, "idle", idleMs=200, since=sent["offset"])
        await eventually(lambda: last_row().endswith(shown))

    prompt = last_row()
    await draft("echo draft", "draft")
    assert await warns("draftecho other", text="echo other", enter=True)
    await draft("\x1b[A", "other")
    assert await warns("draftecho other more", paste=" more", keys=["Enter"])
    await draft("echo dropped", "dropped")
    assert not await warns("clean", text="\x15echo clean\n")
    await draft("x\x7f", prompt)
    assert not await warns("empty", text="echo empty", enter=True)
    await rpc.call("terminal.send", terminal=handle, text="echo one")
    assert not await warns("one two", text=" two", enter=True)
