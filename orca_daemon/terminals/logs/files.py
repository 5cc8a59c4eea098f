"""The folders of the logs. Whatever touches the disk blocks, so it is called in a thread."""

import contextlib
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from orca_daemon.protocol.local.files import FOLDER_MODE, remove_unfinished_writes, write_private
from orca_daemon.protocol.local.home import storage_error
from orca_daemon.screen import Stretch
from orca_daemon.state.settings import Settings
from orca_daemon.terminals.logs.segment import Segment, segments_in

_SUFFIX = ".log"
_LATEST = "latest.log"  # it sorts after the numbered files, so `cat *.log` gives the lines in order
_SEGMENTS = 16  # a full log loses this fraction of its cap at a time


class LogFiles:
    """One terminal's log. It outlasts the `Terminal`, which a restart of its program replaces."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.end = 0  # the number after the last line that has been written
        self.failure: str | None = None  # of the latest write
        self.damaged = False  # somebody else has deleted or changed a file
        self._segments: list[Segment] = []
        self._open: Segment | None = None  # the one that is being added to
        self._unsynced: dict[int, Segment] = {}
        self._latest = b""
        self._lock = threading.Lock()

    def load(self) -> None:
        """Carry on from what an earlier daemon left."""
        remove_unfinished_writes(str(self.folder))
        with contextlib.suppress(OSError):
            self._latest = (self.folder / _LATEST).read_bytes()
        for segment in reversed(segments_in(self.folder)):
            segment.measure()
            try:
                if not self.end:
                    self.end = segment.recover() or 0
                    self._open = segment if self.end and not self._segments else None
            except (OSError, ValueError):
                self.damaged = True
            if segment.size:
                self._segments.insert(0, segment)

    def append(self, stretches: Sequence[Stretch], cap: int) -> None:
        """Raises `storage_failed`. `end` then says which of them were written."""
        with self._lock:
            try:
                if self._open and not self._open.is_intact():
                    self.damaged, self._open = True, None
                for batch in _batches([each for each in stretches if each.end > self.end], cap // _SEGMENTS):
                    self._make_room(cap - sum(len(each.text) for each in batch) - len(self._latest))
                    self._append(batch, cap // _SEGMENTS)
                self._make_room(cap - len(self._latest))
            except OSError as error:
                raise storage_error(f"write the log in {self.folder}", error) from error

    def _append(self, batch: list[Stretch], segment_bytes: int) -> None:
        segment = self._open
        if not segment or segment.is_full(segment_bytes):
            self._make_folder()
            segment = Segment(self.folder, batch[0].first)
        segment.append(batch)
        if segment is not self._open:
            self._segments = [*(old for old in self._segments if old.first != segment.first), segment]
        self._open = self._unsynced[segment.first] = segment
        self.end = batch[-1].end

    def _make_folder(self) -> None:
        for folder in self.folder.parent, self.folder:  # `makedirs` gives the mode to the last one only
            os.makedirs(folder, FOLDER_MODE, exist_ok=True)

    def _make_room(self, allowed: int) -> None:
        while len(self._segments) > 1 and sum(segment.size for segment in self._segments) > allowed:
            try:
                self._segments[0].remove()
            except PermissionError:  # Windows refuses while anyone reads it, so the next write tries again
                return
            self._unsynced.pop(self._segments.pop(0).first, None)

    def set_latest(self, text: bytes) -> None:
        """Keep the lines that a program may still redraw in a file of their own, which is replaced whole."""
        path = self.folder / _LATEST
        with self._lock:
            if text == self._latest:
                return
            try:
                self._make_folder()
                write_private(str(path), text, sync=False) if text else path.unlink(missing_ok=True)
            except OSError as error:
                raise storage_error(f"write {path}", error) from error
            self._latest = text

    def sync(self) -> None:
        """Return once the lines would survive a power cut. Others can be written meanwhile."""
        with self._lock:
            segments, self._unsynced = self._unsynced, {}
        try:
            for segment in segments.values():
                segment.sync()
        except OSError as error:
            raise storage_error(f"write the log in {self.folder}", error) from error

    def check(self) -> None:
        with self._lock:
            self.damaged |= not all(segment.is_intact() for segment in self._segments)
            self.damaged |= bool(self._latest) and not (self.folder / _LATEST).exists()

    def read(self, start: int, stop: int, *, backwards: bool = False) -> Iterator[Stretch]:
        """The stretches with lines from `start` up to `stop`, as far as the disk still has them."""
        segments = [segment for segment in segments_in(self.folder) if segment.first < stop]
        while len(segments) > 1 and segments[1].first <= start:
            del segments[0]
        for segment in reversed(segments) if backwards else segments:
            yield from segment.read(start, stop, backwards=backwards)

    def remove(self) -> None:
        with self._lock:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.end, self.failure, self.damaged = 0, None, False
            self._segments, self._open, self._unsynced, self._latest = [], None, {}, b""


def _batches(stretches: list[Stretch], limit: int) -> Iterator[list[Stretch]]:
    """Gather them into writes of at most `limit` bytes, unless a single line is longer."""
    batch: list[Stretch] = []
    size, rest = 0, stretches[::-1]
    while rest:
        stretch = rest.pop()
        if len(stretch.text) > limit and stretch.end - stretch.first > 1:
            middle = (stretch.first + stretch.end) // 2
            rest += stretch.within(middle, stretch.end), stretch.within(stretch.first, middle)
            continue
        if batch and size + len(stretch.text) > limit:
            yield batch
            batch, size = [], 0
        batch.append(stretch)
        size += len(stretch.text)
    if batch:
        yield batch


class Logs:
    """The logs of all terminals, each in a folder named after its handle."""

    def __init__(self, folder: Path) -> None:
        self.configure(Settings())
        self._folder = folder
        self._logs: dict[str, LogFiles] = {}

    def configure(self, settings: Settings) -> None:
        self.enabled, self.cap = settings.terminal.store_contents, settings.limits.log_bytes

    def __bool__(self) -> bool:
        return bool(self._logs)

    def of(self, handle: str) -> LogFiles:
        """It does not touch the disk."""
        if handle not in self._logs:
            self._logs[handle] = LogFiles(self._folder / f"{handle}{_SUFFIX}")
        return self._logs[handle]

    def load(self, handle: str) -> None:
        self.of(handle).load()

    def check(self) -> None:
        """Look for files that somebody has deleted. A write notices that only for the one that it adds to."""
        for files in list(self._logs.values()):
            files.check()

    @property
    def warnings(self) -> Iterator[str]:
        logs = list(self._logs.items())
        if failing := [(handle, failure) for handle, files in logs if (failure := files.failure)]:
            names = _named([handle for handle, _ in failing])
            yield f"Terminals keep working, but the log of {names} may lose lines. {failing[0][1]}"
        if damaged := [handle for handle, files in logs if files.damaged]:
            yield (
                f"A file in the log of {_named(damaged)} was deleted or changed, so some of its lines can no "
                "longer be read or searched. Later lines are logged as usual."
            )

    def remove(self, handle: str) -> None:
        if files := self._logs.pop(handle, None):
            files.remove()

    def remove_all(self) -> None:
        for files in list(self._logs.values()):
            files.remove()
        self.keep_only(set())

    def keep_only(self, handles: set[str]) -> None:
        for folder in self._folder.glob(f"*{_SUFFIX}"):
            if folder.stem not in handles:
                shutil.rmtree(folder, ignore_errors=True)


def _named(handles: list[str]) -> str:
    return handles[0] + (f" and {len(handles) - 1} more" if len(handles) > 1 else "")
