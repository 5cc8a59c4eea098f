"""The results of a search, laid out as grep would. A terminal stands where grep has a file."""

from __future__ import annotations

from orca_cli import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class GrepOutput:
    """It takes the pages of a search in order, and prints no line twice."""

    def __init__(self, flags: dict[str, Any]) -> None:
        both = flags.get("context", 0)
        self.before, self.after = flags.get("beforeContext", both), flags.get("afterContext", both)
        if "onlyMatching" in flags:
            self.before = self.after = 0
        self._flags = flags
        self._named = "noName" not in flags and ("withName" in flags or len(flags.get("terminal", ())) != 1)
        self._names: dict[str, str] = {}
        self._previous: tuple[str, int] | None = None  # the terminal and index of the last line printed

    def lines(self, result: dict[str, Any]) -> Iterator[str]:
        flags, searched = self._flags, result["searched"]
        self._learn_names(searched)
        if "quiet" in flags:
            return
        if flags.keys() & {"withMatches", "withoutMatch"}:
            wanted = "withMatches" in flags
            yield from (self._names[one["terminal"]] for one in searched if bool(one["count"]) == wanted)
        elif "count" in flags:
            yield from (":".join([*self._name(one["terminal"]), str(one["count"])]) for one in searched)
        else:
            yield from self._matches(result["matches"])

    def _learn_names(self, searched: list[dict[str, Any]]) -> None:
        """A title that two terminals have would not say which is meant."""
        new = {one["terminal"]: one["title"] for one in searched if one["terminal"] not in self._names}
        taken = [*self._names.values(), *map(output.one_line, new.values())]
        for handle, title in new.items():
            unique = title and taken.count(output.one_line(title)) == 1
            self._names[handle] = output.one_line(title if unique else handle)

    def _name(self, terminal: str) -> list[str]:
        return [self._names[terminal]] if self._named else []

    def _matches(self, matches: list[dict[str, Any]]) -> Iterator[str]:
        # The daemon gives as many lines on both sides of a match, and each with only one of its neighbours.
        found = {(match["terminal"], match["index"]): match for match in matches}
        texts = {
            (terminal, at): text
            for (terminal, index), match in found.items()
            for at, text in enumerate(
                [*match["before"], match["line"], *match["after"]], index - len(match["before"])
            )
        }
        for terminal, index in found:
            printed = self._previous[1] if self._previous and self._previous[0] == terminal else -1
            for at in range(max(index - self.before, printed + 1), index + self.after + 1):
                if (terminal, at) not in texts:
                    continue
                if (self.before or self.after) and self._previous not in (None, (terminal, at - 1)):
                    yield "--"
                self._previous = terminal, at
                yield from self._line(terminal, texts[terminal, at], found.get((terminal, at)))

    def _line(self, terminal: str, text: str, match: dict[str, Any] | None) -> Iterator[str]:
        fields = self._name(terminal)
        if "lineNumber" in self._flags:
            fields.append(str(match["cursor"]) if match and match["cursor"] is not None else "")
        spans = match["spans"] if match and "onlyMatching" in self._flags else [(0, len(text))]
        for start, end in spans:
            yield (":" if match else "-").join([*fields, text[start:end]])
