from orca_client import Exited, Output, Reset


def test_a_stream_can_follow_a_restart(blocking, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":first")
    blocking.terminal_create(title="web", argv=["sh", "-c", 'echo "on $DISPLAY."; read x'])
    blocking.terminal_wait("web", "text", pattern="^on :first")
    monkeypatch.setenv("DISPLAY", ":second")
    with blocking.terminal_subscribe("web") as stream:
        restarted = blocking.terminal_restart("web", force=True)
        *_, last = stream
    assert isinstance(last, Exited) and last.restarted is True
    assert restarted.terminal.restarted_at > restarted.terminal.created_at

    seen = b""
    with blocking.terminal_subscribe("web", offset=stream.offset, epoch=stream.epoch) as following:
        while b"on :second." not in seen:
            event = following.receive(30)
            assert not isinstance(event, Reset)
            seen += event.data if isinstance(event, Output) else b""
