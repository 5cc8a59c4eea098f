"""Stand-ins that let a part be tested with no process and no waiting."""

from orca_daemon.pty.interface import LineDiscipline


class Timer:
    def __init__(self, due, callback, arguments):
        self.due, self.callback, self.arguments, self.cancelled = due, callback, arguments, False

    def cancel(self):
        self.cancelled = True


class Clock:
    """The timers of an event loop."""

    def __init__(self):
        self.now, self.timers = 0.0, []

    def time(self):
        return self.now

    def call_later(self, seconds, callback, *arguments):
        self.timers.append(Timer(self.now + seconds, callback, arguments))
        return self.timers[-1]

    def call_soon(self, callback, *arguments):
        return self.call_later(0, callback, *arguments)

    def advance(self, seconds):
        end = self.now + seconds
        while due := [timer for timer in self.timers if timer.due <= end]:
            timer = min(due, key=lambda timer: timer.due)
            self.timers.remove(timer)
            self.now = timer.due
            if not timer.cancelled:
                timer.callback(*timer.arguments)
        self.now = end


class Pty:
    """It takes `room` bytes of input, and more once `make_room` is called."""

    pid = 2**22 + 1  # past the highest that a system gives

    def __init__(self, room=2**30):
        self.room, self.written, self.unread = room, b"", 0
        self.job, self.canonical, self.paused, self.released = 7, False, False, False
        self.listener = self._writable = None

    def start(self, listener):
        self.listener, self.paused = listener, False

    def prints(self, data):
        self.listener.on_output(data)
        self.listener.on_batch_end()

    def exits(self, status):
        listener, self.listener = self.listener, None
        listener.on_exit(status)

    def set_paused(self, paused):
        self.paused = paused

    def write(self, data):
        taken = bytes(data[: self.room])
        self.written += taken
        self.room -= len(taken)
        return len(taken)

    def when_writable(self, callback):
        self._writable = callback

    def make_room(self, room=2**30):
        self.room = room
        while self.room and (callback := self._writable):
            self._writable = None
            callback()

    def interrupt(self, key):
        return bool(self.write(key))

    def resize(self, cols, rows):
        self.size = cols, rows

    def foreground_pid(self):
        return self.job

    def in_foreground(self, pid):
        return pid == self.job

    def line_discipline(self):
        return LineDiscipline(self.canonical, echo=True)

    def awaits_line(self):
        return False

    def unread_input(self):
        return self.unread

    def note_prompt(self):
        pass

    def has_unread_output(self):
        return False

    async def end(self):
        pass

    def release(self):
        self.released, self.listener = True, None
