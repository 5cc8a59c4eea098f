"""The contents that a terminal starts with: blank, from before a restart, from the keeper or from disk.

Whatever their source, the screen stands at the end of the ring, and one path makes a terminal of them.
All functions but `blank` block, so they are called in a thread.
"""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Pty, Survivor
from orca_daemon.screen import DEFAULT_ENGINE, Engine, Screen
from orca_daemon.state.settings import Limits
from orca_daemon.terminals.logs.writer import write_now
from orca_daemon.terminals.output.ring import Cursor, Resize, Ring, header_memory
from orca_daemon.terminals.output.screen import feed
from orca_daemon.terminals.storage.commands import Commands
from orca_daemon.terminals.storage.launch import StoredLaunch, decode_launch
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import (
    Heard,
    Record,
    decode_checkpoint,
    decode_record,
    encode_checkpoint,
)
from orca_daemon.terminals.storage.store import Store

_REPLAY_BYTES = 64 * 1024


class Contents(NamedTuple):
    record: Record
    memory: Memory
    ring: Ring
    screen: Screen | Callable[[], Screen]  # a function that loads it, if the program has ended
    engine: Engine
    checkpointed: Cursor  # how far the checkpoint in `memory` reaches
    program_title: str | None = None
    commands: Commands | None = None  # None for a new terminal
    launch: StoredLaunch | None = None
    launch_saved: bool = False  # the disk has it too


class LeftBehind(NamedTuple):
    """Copies for those who still read a terminal's earlier program, whose files are about to be replaced."""

    screen: Screen
    ring: bytes | None


def new_epoch() -> int:
    return secrets.randbelow(2**31 - 1) + 1


def blank(record: Record, limits: Limits, *, shared: bool, launch: StoredLaunch | None = None) -> Contents:
    memory, mapped = Memory.create(limits.ring_bytes, shared=shared)
    ring = Ring.create(mapped, limits.ring_bytes, record.cols, record.rows)
    memory.store_record(record)
    screen = Screen(record.cols, record.rows, limits.scrollback_lines)
    return _with_launch(Contents(record, memory, ring, screen, screen.engine, ring.latest()), launch)


def continued(
    record: Record,
    launch: StoredLaunch,
    load: Callable[[], Screen],
    old: Ring,
    limits: Limits,
    *,
    shared: bool,
) -> tuple[Contents, LeftBehind]:
    """For a restart: the old output under its old offsets, and the old text above a blank screen."""
    screen, image = load(), None
    try:
        image = old.load_image() if old.on_disk else None
    except OSError:  # the file has gone, and with it the raw output
        old = Ring.create(header_memory(), 0, *old.dimensions, old.end)
    left = LeftBehind(screen.copy(), image)
    memory, mapped = Memory.create(limits.ring_bytes, shared=shared)
    ring = old.continue_in(mapped, limits.ring_bytes)
    if ring.dimensions != (record.cols, record.rows):
        ring.resize(record.cols, record.rows)
    screen.resize(record.cols, record.rows)
    seam = screen.make_way()
    for start in range(0, len(seam), _REPLAY_BYTES):
        ring.append(seam[start : start + _REPLAY_BYTES], b"")
    record.start_offset = ring.end
    memory.store_record(record)
    memory.store(Slot.CHECKPOINT, encode_checkpoint(screen, ring.latest(), None))
    return _with_launch(Contents(record, memory, ring, screen, screen.engine, ring.latest()), launch), left


def _with_launch(contents: Contents, launch: StoredLaunch | None) -> Contents:
    if launch:
        contents.memory.store(Slot.LAUNCH, msgspec.json.encode(launch))
    return contents._replace(launch=launch)


def restore_all(survivors: list[Survivor], store: Store, limits: Limits) -> list[tuple[Contents, Pty | None]]:
    """Return every terminal that an earlier daemon left, oldest first."""
    records = store.load_records()
    store.remove_leftovers()
    store.launch_files.keep_only({survivor.handle for survivor in survivors})
    if not store.keep_contents:
        store.remove_contents()
        store.logs.remove_all()
    restored: list[tuple[Contents, Pty | None]] = []
    for survivor in survivors:
        with _safe_engine(survivor.handle, store) as engine:
            contents = _from_keeper(survivor, records.pop(survivor.handle, None), store, limits, engine)
        if contents:
            restored.append((_with_stored_launch(contents, store), survivor.pty))
        else:
            store.notices.append(f"Nothing was stored of {survivor.handle}, so it cannot be served.")
    for record in records.values():
        with _safe_engine(record.handle, store) as engine:
            restored.append((_with_stored_launch(_from_disk(record, store, limits, engine), store), None))
    return sorted(restored, key=lambda pair: pair[0].record.created_at)


def _with_stored_launch(contents: Contents, store: Store) -> Contents:
    handle = contents.record.handle
    saved = store.load_launch(handle)
    launch = decode_launch(contents.memory.load(Slot.LAUNCH), f"The memory of {handle}") or saved
    return contents._replace(launch=launch, launch_saved=launch == saved)


@contextlib.contextmanager
def _safe_engine(handle: str, store: Store) -> Iterator[Engine]:
    """Choose the engine that restores a terminal.

    Output that crashed the compiled engine is still in the ring, and would crash every later start too. So a
    note on disk marks the terminal while it is restored, and one that is found there selects Python.
    """
    if DEFAULT_ENGINE == "python":
        yield "python"
    elif store.was_restoring(handle):
        store.notices.append(
            f"A daemon died while it restored {handle}, so that terminal uses the slower Python screen "
            "engine. Restart the daemon to try the compiled one again."
        )
        yield "python"
    else:
        store.note_restoring(handle, True)
        try:
            yield "compiled"
        finally:
            store.note_restoring(handle, False)


def _from_keeper(
    survivor: Survivor, stored: Record | None, store: Store, limits: Limits, engine: Engine
) -> Contents | None:
    """None if neither the memory nor the disk says what this terminal is."""
    where = f"The memory of {survivor.handle}"
    try:
        memory, mapped = Memory.open(survivor.memory)
        ring, record = Ring(mapped), decode_record(memory.load(Slot.RECORD), where)
    except (OSError, ValueError, msgspec.DecodeError):
        return _without_memory(stored, survivor, store, limits, engine) if stored else None
    had_ended = record.status != "running"
    record.pid, record.status = survivor.pty.pid, "running"  # if it has exited, the PTY reports that again
    start, screen = ring.earliest(), None
    # There is no checkpoint until the ring is close to full for the first time.
    with contextlib.suppress(ValueError, msgspec.DecodeError):
        checkpoint = decode_checkpoint(memory.load(Slot.CHECKPOINT), where)
        if ring.start <= checkpoint.offset <= ring.end:
            screen = Screen.restore(checkpoint.screen, limits.scrollback_lines, engine)
            start = Cursor(checkpoint.offset, checkpoint.resize)
            record.last_output = record.last_output or checkpoint.last_output
    screen = screen or Screen(*ring.resize_at(start.resize)[1:], limits.scrollback_lines, engine)
    cursor = Cursor(start.offset, start.resize)
    log_lines = _resume_log(record, store, screen)
    _replay(ring, cursor, screen, Heard.read(memory.load(Slot.PROGRAM)).offset, log_lines)
    screen.take_notices()  # later ones stay, since the last daemon may have died before it acted on them
    _replay(ring, cursor, screen, ring.end, log_lines)
    if had_ended:
        screen.finish()  # as the last daemon did, so its log may have the last line already
    screen.take_attention()  # the record knows whether those bells have been answered since
    commands = Commands.decode(memory.load(Slot.COMMANDS), where)
    return Contents(record, memory, ring, screen, engine, start, commands=commands)


def _resume_log(record: Record, store: Store, screen: Screen) -> Callable[[], None]:
    """Return a function that logs the screen's new lines."""
    if not record.log:
        return lambda: None
    store.logs.load(record.handle)
    screen.hold_lines()
    return partial(write_now, store.logs, record.handle, screen)


def _replay(ring: Ring, cursor: Cursor, screen: Screen, end: int, after_step: Callable[[], None]) -> None:
    while step := ring.advance(cursor, min(_REPLAY_BYTES, max(end - cursor.offset, 0))):
        screen.resize(step.cols, step.rows) if isinstance(step, Resize) else feed(screen, step)
        after_step()


def _without_memory(
    record: Record, survivor: Survivor, store: Store, limits: Limits, engine: Engine
) -> Contents:
    """There was no room for its shared memory, so the screen comes from disk and offsets start afresh."""
    record.epoch, record.status = new_epoch(), "running"
    screen, offset = _screen_at_start(record, store, limits, engine)
    screen.take_attention()
    screen.take_notices()
    _resume_log(record, store, screen)
    memory, mapped = Memory.create(limits.ring_bytes, shared=False)
    memory.failures["ring, offsets and queued input"] = "it was made with no room for shared memory"
    memory.keep_open(survivor.memory)
    ring = Ring.create(mapped, limits.ring_bytes, screen.cols, screen.rows, offset)
    commands = store.load_commands(record.handle)
    return Contents(record, memory, ring, screen, engine, ring.latest(), commands=commands)


def _from_disk(record: Record, store: Store, limits: Limits, engine: Engine) -> Contents:
    """A terminal that no keeper holds: it had exited, or else it is lost."""
    screen, offset = _screen_at_start(record, store, limits, engine)
    if record.status == "running":
        # A new epoch, because the stored screen may be older than what subscribers were sent.
        record.status, record.epoch, record.final_offset = "lost", new_epoch(), offset
        record.exited_at = datetime.now(UTC)
        with contextlib.suppress(OrcaError):  # then the next start finds it lost again
            store.write_record(record.handle, record.for_disk(), sync=False)
    if record.log:
        _resume_log(record, store, screen)
        screen.finish()
        write_now(store.logs, record.handle, screen, everything=True)
    ring = store.load_ring(record.handle)
    if ring is None or ring.end != offset:
        ring = Ring.create(header_memory(), 0, screen.cols, screen.rows, offset)
    load = partial(load_ended_screen, record, store, limits.scrollback_lines, engine)
    if (commands := store.load_commands(record.handle)).running():
        screen.finish()
        commands.end_all(offset, screen.next_cursor)
    return Contents(record, Memory(), ring, load, engine, ring.latest(), screen.title, commands)


def _screen_at_start(record: Record, store: Store, limits: Limits, engine: Engine) -> tuple[Screen, int]:
    """Return the screen on disk, else a blank one, and the offset at which it stands."""
    try:
        if loaded := store.load_screen(record.handle, limits.scrollback_lines, engine):
            checkpoint, screen = loaded
            record.last_output = checkpoint.last_output
            return screen, checkpoint.offset
    except OrcaError as error:
        if error.code != "storage_failed":
            raise
        store.notices.append(error.message)
    return Screen(record.cols, record.rows, limits.scrollback_lines, engine), record.final_offset


def load_ended_screen(record: Record, store: Store, scrollback: int, engine: Engine) -> Screen:
    """This daemon has written the file, or has checked it as it started."""
    loaded = store.load_screen(record.handle, scrollback, engine, vetted=True)
    screen = loaded[1] if loaded else Screen(record.cols, record.rows, scrollback, engine)
    if not loaded:
        screen.note_loss()
    if record.status == "lost":
        screen.finish()
        screen.reset_input_modes()
    return screen
