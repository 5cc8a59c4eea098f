"""The two engines. They share all state, and differ only in the code that runs the hot loops."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from orca_daemon.screen.engine import frozen, reflow
from orca_daemon.screen.engine.parser import FastPath
from orca_daemon.screen.render.history import Rewrap
from orca_daemon.screen.render.painter import Painter

Engine = Literal["compiled", "python"]


class HotLoops(NamedTuple):
    fast_path: FastPath | None
    rewrap: Rewrap
    text_of: Callable[[bytes], str]
    painter: type[Painter]


ENGINES: dict[Engine, HotLoops] = {"python": HotLoops(None, reflow.rewrap, frozen.text_of, Painter)}

DEFAULT_ENGINE: Engine = "compiled" if "compiled" in ENGINES else "python"
