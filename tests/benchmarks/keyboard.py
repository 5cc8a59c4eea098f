"""Timing key echo, alone or while reading a flood from another terminal."""

import random
import select
import statistics
import time

from tests.benchmarks.stream import PROMPT
from tests.support.rpc import DEADLINE

_KEY = b"z"
_GAP_SECONDS = (0.001, 0.004)  # uneven, so that keys do not fall into step with a host's own rhythm
_gaps = random.Random(0)


def start_echoing(stream):
    """The kernel echoes, so no line editor's time waters down the difference between hosts."""
    stream.run("echo $READY; cat")


def let_run(seconds, flood):
    end = time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0:
        if select.select([flood.descriptor] if flood else [], [], [], left)[0]:
            _drain(flood)


def echo_times(stream, count, flood=None):
    """Return the milliseconds that each of `count` keys took to come back."""
    descriptors = [each.descriptor for each in (stream, flood) if each]
    times = []
    for _ in range(count):
        let_run(_gaps.uniform(*_GAP_SECONDS), flood)
        started = time.perf_counter()
        stream.type(_KEY)
        while not stream.passed(_KEY):
            assert time.perf_counter() < started + DEADLINE, "a key never came back"
            ready = select.select(descriptors, [], [], DEADLINE)[0]
            if stream.descriptor in ready:
                stream.pull()
            elif ready:
                _drain(flood)
        times.append((time.perf_counter() - started) * 1000)
    return times


def percentile_99(times):
    return statistics.quantiles(times, n=100, method="inclusive")[-1]


def _drain(flood):
    flood.pull()
    assert not flood.passed(PROMPT), "the flood ended by itself"
