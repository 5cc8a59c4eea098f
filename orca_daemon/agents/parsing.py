"""From a profile's TOML to a `Profile`, or to an error that names the line."""

import re
import tomllib
from string import Template
from typing import Any

import msgspec

from orca_daemon.agents.patterns import PLACES, compile_pattern, expand
from orca_daemon.agents.profile import Profile, Rule

Path = list[str | int]  # of a value in the file, such as ["rules", 2, "state"]

_PATTERN_KEYS = {
    field.name: field.encode_name for field in msgspec.structs.fields(Rule) if field.name in PLACES
}


class ProfileError(ValueError):
    pass


class _Fault(Exception):
    def __init__(self, path: Path, cause: object) -> None:
        self.path, self.cause = path, cause


def parse_profile(name: str, text: str, base: Profile | None = None, *, check: bool = True) -> Profile:
    """Read the profile `name`. What it leaves out comes from `base`, and its rules go before those of `base`.

    Without `check`, patterns are not compiled until they are used.
    """
    try:
        table = tomllib.loads(text + "\n")  # so that an error in the last line has a line number too
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ProfileError(str(error)) from None
    try:
        profile = _convert({"name": name, "commands": [name]} | table)
        parts = (base.parts if base else {}) | profile.parts
        rules = tuple(_expand(rule, parts, ["rules", index]) for index, rule in enumerate(profile.rules))
        profile = msgspec.structs.replace(profile, rules=rules)
        for index, rule in enumerate(rules if check else ()):
            _check(rule, ["rules", index])
    except _Fault as fault:
        raise ProfileError(f"{fault.cause} (at line {_line_of(fault.path, text)})") from None
    return _overlay(base, profile, table) if base else profile


def _convert(table: dict[str, Any]) -> Profile:
    try:
        return msgspec.convert(table, Profile)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$")
        path: Path = [key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", where)]
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            raise _Fault([*path, unknown[1]], f"{unknown[1][:80]!r} is not a key here") from None
        keys = [key for key in path if isinstance(key, str)]
        raise _Fault(path, ": ".join([*keys[-1:], cause[:200]])) from None


def _expand(rule: Rule, parts: dict[str, str], path: Path) -> Rule:
    sources = {}
    for place, key in _PATTERN_KEYS.items():
        try:
            sources[place] = expand(getattr(rule, place), parts)
        except ValueError as error:
            raise _Fault([*path, key], error) from None
    return msgspec.structs.replace(rule, **sources)


def _check(rule: Rule, path: Path) -> None:
    groups: set[str] = set()
    for place, key in _PATTERN_KEYS.items():
        if source := getattr(rule, place):
            try:
                groups.update(name.decode() for name in compile_pattern(source, place).groupindex)
            except ValueError as error:
                raise _Fault([*path, key], error) from None
    if not rule.patterns:
        raise _Fault(path, "a rule needs a pattern: title, bottom, beforeCursor, afterCursor or screen")
    if (rule.state == "blocked") != (rule.reason is not None):
        raise _Fault([*path, "state"], "a rule has a reason if, and only if, its state is blocked")
    message = Template(rule.message or "")
    if not (message.is_valid() and groups.issuperset(message.get_identifiers())):
        raise _Fault([*path, "message"], "each $name in a message needs a group (?P<name>...); $$ is a $")


def _overlay(base: Profile, profile: Profile, table: dict[str, Any]) -> Profile:
    fields = msgspec.structs.fields(Profile)
    given = {field.name: getattr(profile, field.name) for field in fields if field.encode_name in table}
    replaced = {rule.name for rule in profile.rules}
    given["rules"] = (*profile.rules, *(rule for rule in base.rules if rule.name not in replaced))
    return msgspec.structs.replace(base, **given)


def _line_of(path: Path, text: str) -> int:
    """Find a value's line, or that of what holds it. No TOML parser tells, so mark it and write the file."""
    import tomlkit  # slow to import, and seldom needed
    from tomlkit.items import AoT

    document = tomlkit.parse(text)
    item: Any = document
    for key in path:
        try:
            item = item[key] if isinstance(key, int) else item.item(key)
        except (LookupError, AttributeError):
            break
        (item[0] if isinstance(item, AoT) and key == path[-1] else item).trivia.indent += "\0"
    return document.as_string().rpartition("\0")[0].count("\n") + 1
