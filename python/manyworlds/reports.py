"""What calls give as dicts. Each is what its command prints with `--json`, where an infinite number is `None`."""

from typing import Any, NotRequired, TypedDict


class Impact(TypedDict):
    time: float
    """In seconds on screen."""
    body: str
    """One that moves."""
    other: str
    point: list[float]
    normal: list[float]
    """It points from the other to the body."""
    speed: float
    """Of the approach, along the normal."""
    impulse: float
    """In N·s."""
    breaks: int
    """How many bodies it breaks away."""


class Goal(TypedDict):
    """How a world stands to one goal."""

    goal: str
    """Its name, or else its conditions in words."""
    met: bool
    miss: float | None
    """In metres; 0 if it is met."""
    body: str
    """The one that meets it, or that comes closest."""
    time: float
    description: str
    fit: dict[str, float | None] | None
    """For a path to follow: `distance`, `worst` and `angle`."""


class Criterion(TypedDict):
    criterion: str
    alone: int
    """How many worlds meet it."""
    left: int
    """How many meet it and all before it."""
    bodies: NotRequired[list[str | None]]
    """If any of several bodies may meet it, the one that does in each listed world."""


class Explanation(TypedDict):
    total: int
    matches: int
    worlds: list[int]
    values: NotRequired[list[float | None]]
    """If they are ranked, the figure of each."""
    criteria: list[Criterion]
    nearest: list[dict[str, Any]]
    """If none match, for each near miss: `world`, `criterion`, `miss` and `description`."""
    failed: list[dict[str, Any]]
    """For each world that could not be simulated: `world`, `body`, `time` and `cause`."""
    damaged: bool


class Clip(TypedDict):
    name: str
    world: int
    frames: int


class Restarted(TypedDict):
    frame: int
    """The one that the new shot starts from."""
    moving: int
    """How many bodies have not settled by then."""
    goals_left_out: int


class ContactSheet(TypedDict):
    worlds: list[int]
    """Row by row."""
    met: bool
    """If no world meets the criteria, they are those that come nearest."""


class Merged(TypedDict):
    worlds: int
    ranges: list[str]
    """The numbers that have been sampled, such as `0..120` for 0 to 119."""
    gaps: list[str]
    damaged: bool


class Repaired(TypedDict):
    was_damaged: bool
    resampled: list[str]
    ranges: list[str]


class Posed(TypedDict):
    met: bool
    frames: int
    iterations: int
    reaches: list[dict[str, Any]]
    """For each: `joint`, `met`, `missed_frames`, and its worst `miss` and `frame`."""


class Cleaned(TypedDict):
    rows: int
    position: dict[str, Any] | None
    """Its `noise`, `uncertainty`, `bounces`, `cuts` and `outliers`, if it was measured."""
    rotation: dict[str, Any] | None
