"""The two engines. They share all state, and differ only in the code that runs the hot loops."""

import contextlib
from collections.abc import Callable
from typing import Literal, NamedTuple

from orca_daemon.screen import extensions
from orca_daemon.screen.engine import frozen, reflow
from orca_daemon.screen.engine.parser import MakeFastPath
from orca_daemon.screen.render.history import Rewrap
from orca_daemon.screen.render.painter import Paint, Painter

Engine = Literal["compiled", "python"]


class HotLoops(NamedTuple):
    fast_path: MakeFastPath | None
    rewrap: Rewrap
    text_of: Callable[[bytes], str]
    paint: Paint


ENGINES: dict[Engine, HotLoops] = {"python": HotLoops(None, reflow.rewrap, frozen.text_of, Painter.paint)}

if extensions.WANTED:
    with contextlib.suppress(ImportError):
        from orca_daemon.screen.compiled import loops

        ENGINES["compiled"] = HotLoops(loops.Machine, loops.rewrap, loops.text_of, loops.paint)

DEFAULT_ENGINE: Engine = "compiled" if "compiled" in ENGINES else "python"
