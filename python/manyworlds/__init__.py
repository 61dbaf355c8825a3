"""Direct rigid-body animation by browsing and steering thousands of plausible worlds.

A `Shot` says what is set up, what may vary and what must happen. Sample it into `Worlds` and pick one, or solve it;
either gives a `Take` to read or export. Y is up, and the units are metres, kilograms, seconds and degrees.

    shot = manyworlds.Shot.example("die")
    worlds = shot.sample(3000)
    ends = worlds.states("die", "end").position
    shot.solve().take.export("die.glb")

Bad input raises `Error`, and whatever is guessed or ignored issues a `ShotWarning`. Long calls let other threads run,
show their `Progress`, and heed Ctrl-C. `keys` has a shot's keys as types, and `reports` what calls give as dicts.
"""

from . import _native, keys, reports
from ._errors import Error, ShotWarning
from ._files import clean_track, examples, inspect, merge, pose, repair, schema
from ._options import ExportOptions, Look, Query, Sampling, StrPath, Time
from ._progress import Progress
from ._results import Jacobian, Motion, States
from ._shot import Shot
from ._solution import Solution
from ._take import Take
from ._worlds import Worlds

__version__ = _native.VERSION
HAS_STUDIO = _native.HAS_STUDIO
"""Whether this build has the window and the previews."""

__all__ = [
    "HAS_STUDIO",
    "Error",
    "ExportOptions",
    "Jacobian",
    "Look",
    "Motion",
    "Progress",
    "Query",
    "Sampling",
    "Shot",
    "ShotWarning",
    "Solution",
    "States",
    "StrPath",
    "Take",
    "Time",
    "Worlds",
    "clean_track",
    "examples",
    "inspect",
    "keys",
    "merge",
    "pose",
    "repair",
    "reports",
    "schema",
]
