"""A rule's patterns. They are RE2, whose time is linear in the text, so no pattern can stall the daemon."""

import os
import re
from typing import Any

import re2

MAX_LENGTH = 4096
MAX_INSTRUCTIONS = 600
_MEMORY = 512 * 1024

# Where a pattern looks, cheapest first, and how it is tied there. RE2 starts from the tied end, so it reads
# only the rows that the pattern describes.
PLACES = {
    "title": "(?:%s)",
    "after_cursor": r"\A(?:%s)",
    "before_cursor": r"(?:%s)\z",
    "bottom": r"(?:%s)\z",
    "screen": "(?:%s)",
}


def expand(source: str, parts: dict[str, str]) -> str:
    """Put each part in the place of its `{{name}}`, or raise ValueError."""
    pieces = re.split(r"\{\{(\w+)\}\}", source)
    try:
        pieces[1::2] = [parts[name] for name in pieces[1::2]]
    except KeyError as error:
        raise ValueError(f"there is no part named {error}") from None
    if sum(map(len, pieces)) > MAX_LENGTH:
        raise ValueError(f"a pattern may have at most {MAX_LENGTH} characters")
    pieces[1::2] = [f"(?:{part})" for part in pieces[1::2]]
    return "".join(pieces)


def compile_pattern(source: str, place: str) -> Any:
    """Return a pattern for UTF-8 bytes, or raise ValueError."""
    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MEMORY
    try:
        re2.compile(source.encode(), options)  # alone, so that an error quotes only what the user wrote
        pattern = re2.compile(f"(?m){PLACES[place] % source}".encode(), options)
    except re2.error as error:
        raise ValueError(f"the pattern is not valid RE2: {os.fsdecode(error.args[0])[:120]}") from None
    finally:
        re2.purge()  # its cache would keep patterns that no profile has any more
    if pattern.programsize > MAX_INSTRUCTIONS:
        raise ValueError("the pattern is too large; use smaller repeat counts")
    return pattern
