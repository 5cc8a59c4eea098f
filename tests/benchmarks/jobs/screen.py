"""The screen alone, with no daemon around it."""

from tests.benchmarks import screen
from tests.benchmarks.report import Result, Table

_LEAST_RATIO = {"coloured log": 8, "htop": 3, "vim": 3}


def measure(bench):
    screen.ROUNDS = bench.size.rounds
    table = Table("The screen alone")
    for name, figures in screen.measure().items():
        if name in _LEAST_RATIO:
            for column, value in figures.items():
                table.add(name, column, value)
            yield Result(f"Parsing, {name}", figures["ratio"], "× stock pyte", "at least", _LEAST_RATIO[name])
        else:
            for content, megabytes in figures.items():
                yield Result(f"{name}, {content.removesuffix(' MB')}", megabytes, " MB", "under", 6)
    yield table
