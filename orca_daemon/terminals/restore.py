"""Making a terminal's parts: afresh, from what the keeper held, or from the disk.

All but `fresh` block, so they are called in a thread.
"""

import os
import secrets
from datetime import UTC, datetime

import msgspec

from orca_daemon.pty.interface import Survivor
from orca_daemon.screen import Screen
from orca_daemon.state.settings import Limits
from orca_daemon.terminals.memory import Memory, Slot
from orca_daemon.terminals.record import Record, decode_checkpoint, decode_record
from orca_daemon.terminals.ring import Ring
from orca_daemon.terminals.store import Store
from orca_daemon.terminals.terminal import Parts

_SMALLEST_RING = 2**20


def new_epoch() -> int:
    return secrets.randbelow(2**31 - 1) + 1


def fresh(record: Record, limits: Limits, *, shared: bool) -> Parts:
    try:
        memory = Memory.create(limits.ring_bytes, shared=shared)
    except OSError:  # no room for a file. A restart will then keep the program, but not its offsets
        memory = Memory.create(limits.ring_bytes, shared=False)
    ring = Ring.create(memory.mapped, limits.ring_bytes, record.cols, record.rows)
    memory.store(Slot.RECORD, msgspec.json.encode(record))
    return Parts(
        record, memory, ring, Screen(record.cols, record.rows, limits.scrollback_lines), ring.latest()
    )


def from_keeper(survivor: Survivor, stored: Record | None, store: Store, limits: Limits) -> Parts | None:
    """None if neither the memory nor the disk says what this terminal is."""
    where = f"The memory of {survivor.handle}"
    try:
        memory = Memory.open(survivor.memory)
        ring, record = Ring(memory.mapped), decode_record(memory.load(Slot.RECORD), where)
    except (OSError, ValueError, msgspec.DecodeError):
        os.close(survivor.memory)
        if stored is None:
            return None
        stored.epoch, stored.status = new_epoch(), "running"
        return _from_files(stored, store, limits, limits.ring_bytes)
    record.pid, record.status = survivor.pty.pid, "running"  # an exit is reported afresh
    try:
        checkpoint = decode_checkpoint(memory.load(Slot.CHECKPOINT), where)
        if ring.start <= checkpoint.offset <= ring.end:
            parsed = ring.latest()
            parsed.offset, parsed.resize = checkpoint.offset, checkpoint.resize
            screen = Screen.restore(checkpoint.screen, limits.scrollback_lines)
            return Parts(record, memory, ring, screen, parsed, checkpoint.last_output)
    except (ValueError, msgspec.DecodeError):
        pass  # none was needed yet: the ring still has everything
    parsed = ring.earliest()
    _, cols, rows = ring.resize_at(parsed.resize)
    return Parts(record, memory, ring, Screen(cols, rows, limits.scrollback_lines), parsed)


def from_disk(record: Record, store: Store, limits: Limits) -> Parts:
    """A terminal that no keeper holds: it had exited, or else it is lost."""
    parts = _from_files(record, store, limits, _SMALLEST_RING)
    if record.status == "running":
        # The stored screen may be older than what subscribers were sent.
        record.status, record.epoch, record.final_offset = "lost", new_epoch(), parts.ring.end
        record.exited_at = datetime.now(UTC)
        store.write(record.handle, msgspec.json.encode(record), None, sync=False)
    if record.status == "lost":
        parts.screen.finish()
        parts.screen.reset_input_modes()
    return parts


def _from_files(record: Record, store: Store, limits: Limits, ring_size: int) -> Parts:
    if loaded := store.load_screen(record.handle, limits.scrollback_lines):
        checkpoint, screen = loaded
        origin, last_output = checkpoint.offset, checkpoint.last_output
    else:
        screen = Screen(record.cols, record.rows, limits.scrollback_lines)
        origin, last_output = record.final_offset, None
    memory = Memory.create(ring_size, shared=False)
    ring = Ring.create(memory.mapped, ring_size, screen.cols, screen.rows, origin)
    return Parts(record, memory, ring, screen, ring.latest(), last_output)
