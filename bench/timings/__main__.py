"""usage: python3 -m timings PART [ARGUMENT...]"""

import sys
from collections.abc import Callable

from timings import (
    choices,
    corpus,
    large,
    planner,
    plans,
    scale,
    schemes,
    search,
    space,
    width,
    writes,
)

PARTS: dict[str, Callable[..., None]] = {
    "load": corpus.load,
    "build": writes.build,
    "search": search.run,
    "insert": writes.insert,
    "growth": writes.growth,
    "schemes": schemes.run,
    "width": width.run,
    "scale": scale.run,
    "planner": planner.run,
    "choices": choices.run,
    "space": space.run,
    "sizes": large.sizes,
    "filters": large.filters,
    "outside": plans.outside,
    "workers": plans.workers,
    "limits": large.limits,
    "parallel": large.parallel,
    "cold": large.cold,
}

PARTS[sys.argv[1]](*sys.argv[2:])
