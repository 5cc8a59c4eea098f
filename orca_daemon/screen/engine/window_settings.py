"""Settings that change nothing on this screen but matter to a real window, such as the pointer's shape.

They are not emulated. The latest sequence for each is kept as it came, so that a snapshot can repeat it to a
window that was not watching at the time.
"""

import re

from orca_daemon.screen import palette
from orca_daemon.screen.engine.status import MAX_FOLDER_LENGTH

MAX_SETTINGS = 128  # past it, the one that has stood longest goes
MAX_LENGTH = MAX_FOLDER_LENGTH
SHAPE = re.compile(r"\x1b\[[?>][0-9;]+[hlms]|\x1b\][^\x00-\x1f\x7f-\x9f]*\x1b\\")

_MAX_POINTERS = 16
# Repeating one of these would garble the snapshot: VT52, 132 columns, Tektronix, and side margins.
_UNSAFE_MODES = (2, 3, 38, 69)
_RECORD_FIELD = re.compile(r"(?:^|:) *(id|state) *= *([^: ]*)")
_ITERM_SETTING = re.compile(r"(?:SetUserVar|SetColors)=[^=]*=|(?:CursorShape|SetBadgeFormat)=")


class WindowSettings:
    __slots__ = ("sequences",)

    def __init__(self, sequences: dict[str, str] | None = None) -> None:
        self.sequences = dict(sequences or {})  # by "KIND NAME ", the latest last

    def _keep(self, key: str, sequence: str) -> None:
        self.sequences.pop(key, None)
        if len(sequence) <= MAX_LENGTH:
            self.sequences[key] = sequence
        if len(self.sequences) > MAX_SETTINGS:
            del self.sequences[next(iter(self.sequences))]

    def _keep_osc(self, key: str, body: str) -> None:
        self._keep(key, f"\x1b]{body}\x1b\\")

    def forget(self, *starts: str) -> None:
        for key in [key for key in self.sequences if key.startswith(starts)]:
            del self.sequences[key]

    def reset(self) -> None:
        """Like the title and the palette, the icon's name, the folder and colours outlast a full reset."""
        self.forget("mode", "keys", "pointer", "progress", "record")

    def set_mode(self, number: int, enable: bool) -> None:
        if number not in _UNSAFE_MODES:
            self._keep(f"mode {number} ", f"\x1b[?{number}{'h' if enable else 'l'}")

    def set_key_modifiers(self, resource: int, level: int) -> None:
        """xterm's `modifyCursorKeys` and the like. A missing level, which resets one, arrives here as 0."""
        if level:
            self._keep(f"keys {resource} ", f"\x1b[>{resource};{level}m")
        else:
            self.forget(f"keys {resource} " if resource else "keys")

    def set_shift_capture(self, how: int) -> None:
        self._keep("mode shift ", f"\x1b[>{how}s")

    def set_icon_name(self, name: str) -> None:
        self._keep_osc("icon ", f"1;{name}")

    def set_folder(self, url: str) -> None:
        self._keep_osc("folder ", f"7;{url}")

    def set_progress(self, argument: str) -> None:
        """Take what follows `9;4;`."""
        if argument.partition(";")[0] in ("", "0"):
            self.forget("progress")
        else:
            self._keep_osc("progress ", f"9;4;{argument}")

    def report(self, body: str) -> None:
        """OSC 7501 keeps a record for each id. Clearing one clears those under it, as `a/b` is under `a`."""
        fields = dict(_RECORD_FIELD.findall(body))
        key = f"record {fields['id']}/" if fields.get("id") else "record "
        if fields.get("state") == "clear":
            self.forget(key)
        elif "state" in fields:
            self._keep_osc(key, f"7501;{body}")

    def set_pointer(self, argument: str) -> None:
        """OSC 22. As kitty has extended it, `>` pushes shapes and `<` pops one."""
        depth = max((n for n in range(_MAX_POINTERS) if f"pointer {n} " in self.sequences), default=0)
        if argument.startswith(">"):
            for level, shape in zip(range(depth + 1, _MAX_POINTERS), argument[1:].split(","), strict=False):
                self._keep_osc(f"pointer {level} ", f"22;>{shape}")
        elif argument.startswith("<") or not (argument or depth):
            self.forget(f"pointer {depth} ")
        elif not argument.startswith("?"):
            self._keep_osc(f"pointer {depth} ", f"22;>{argument.lstrip('=')}" if depth else f"22;{argument}")

    def set_colours(self, command: int, argument: str) -> None:
        """Keep those that the palette does not: the selection's, for one, and any that is given by name."""
        fields = argument.split(";")
        if command in (4, 5):
            pairs = [(f"{command};{n}", colour) for n, colour in zip(fields[::2], fields[1::2], strict=False)]
        else:
            pairs = list(zip(map(str, range(command, 20)), fields, strict=False))
        for address, colour in pairs:
            if address.startswith(("4;", "10", "11", "12")) and palette.parse(colour):
                self.sequences.pop(f"colour {address} ", None)
            elif colour and "?" not in colour:
                self._keep_osc(f"colour {address} ", f"{address};{colour}")

    def reset_colours(self, command: int, argument: str) -> None:
        address = f"colour {command - 100}"
        if command not in (104, 105):
            self.forget(f"{address} ")
        elif argument:
            self.forget(*(f"{address};{n} " for n in argument.split(";")[:256]))
        else:
            self.forget(f"{address};")

    def set_kitty_colours(self, argument: str) -> None:
        """OSC 21: `NAME=COLOUR` sets one, and a name alone resets it."""
        for field in argument.split(";"):
            name, is_set, colour = field.partition("=")
            if not is_set:
                self.sequences.pop(f"colour 21;{name} ", None)
            elif "?" not in colour:
                self._keep_osc(f"colour 21;{name} ", f"21;{field}")

    def set_iterm(self, argument: str) -> None:
        """OSC 1337, of which most commands act once and leave nothing set."""
        if setting := _ITERM_SETTING.match(argument):
            self._keep_osc(f"iterm {setting[0]} ", f"1337;{argument}")

    def of_modes(self) -> str:
        return "".join(sequence for sequence in self.sequences.values() if sequence[1] == "[")

    def of_others(self) -> str:
        return "".join(sequence for sequence in self.sequences.values() if sequence[1] == "]")
