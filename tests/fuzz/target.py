"""The process that libFuzzer drives. `python -m tests.fuzz` starts it."""

import inspect
import os
import sys
import zlib

import atheris

from orca_daemon.screen import DEFAULT_ENGINE
from orca_daemon.screen.checkpoint import checks, container, version1
from orca_daemon.screen.filter import _quick
from tests.fuzz.script import play

COMPARE_EVERY = int(os.environ["ORCA_FUZZ_COMPARE_EVERY"])


def cover(*modules):
    """The C reports its own coverage. To cover all the Python would make each input six times slower."""
    for module in modules:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                atheris.instrument_func(function)


def try_input(data):
    """The input itself decides whether it is compared, because libFuzzer expects it always to do the same."""
    play(data, [DEFAULT_ENGINE] if zlib.crc32(data) % COMPARE_EVERY else [DEFAULT_ENGINE, "python"])


if __name__ == "__main__":
    assert "/build/fuzz/" in _quick.__file__, f"{_quick.__file__} was built without the sanitizers"
    cover(checks, container, version1)
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
