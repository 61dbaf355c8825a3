"""What a search found, kept on the scene for the Report panel."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import bpy

from . import space
from .document import stems

# Up to this many copies or pieces of an object are each listed by themselves.
MOST_APART = 5


def add(scene: bpy.types.Scene, icon: str, heading: str, text: str, body: str = "", frame: int = -1) -> None:
    finding = scene.manyworlds.report.add()
    finding.icon, finding.name, finding.text, finding.body, finding.frame = icon, heading, text, body, frame


def add_solution(scene: bpy.types.Scene, world: dict[str, Any], avoids: set[str]) -> None:
    """From one world of the JSON that `solve` prints."""
    for goal in world["goals"]:
        if goal["met"] and goal["goal"] in avoids:
            add(scene, "CHECKMARK", goal["goal"], "avoided")
        elif goal["met"]:
            add(scene, "CHECKMARK", goal["goal"], f"met by {goal['body']}", goal["body"])
        else:
            add(scene, "ERROR", goal["goal"], f"missed: {goal['description']}", goal["body"])
    if not all(goal["met"] for goal in world["goals"]):
        add(
            scene,
            "INFO",
            "To come nearer",
            "Choose a looser Vary, or another Seed or more time under Options",
        )
    strays = {it["body"]: it for it in sorted(world["strays"], key=lambda it: -it["distance"])}
    for heading, bodies in _grouped(scene, strays).items():
        frame, angle = min(strays[it]["frame"] for it in bodies), max(strays[it]["angle"] for it in bodies)
        how_far = f"{_length(scene, strays[bodies[0]]['distance'])} and {angle:.1f}°"
        text = f"{'stray' if bodies[1:] else 'strays'} from frame {frame}, by up to {how_far}"
        add(scene, "TRACKING", heading, text, bodies[0], frame)
    if world["kept"]:
        add(scene, "LOCKED", "Exactly as approved", ", ".join(_grouped(scene, world["kept"])))


def _grouped(scene: bpy.types.Scene, bodies: Collection[str]) -> dict[str, list[str]]:
    """By a heading, in their order. Many copies or pieces of one object share one."""
    own = {it.name for it in scene.objects if not it.manyworlds.copy_name}
    objects = {body: next((it for it in stems(body) if it in own), body) for body in bodies}
    counts, groups = Counter(objects.values()), dict[str, list[str]]()
    for body, it in objects.items():
        groups.setdefault(f"{counts[it]} of {it}" if counts[it] > MOST_APART else body, []).append(body)
    return groups


def _length(scene: bpy.types.Scene, metres: float) -> str:
    system = scene.unit_settings.system
    if system == "NONE":
        return f"{metres / space.metres_a_unit(scene):.3g}"
    return bpy.utils.units.to_string(system, "LENGTH", metres, precision=3)


def object_of(scene: bpy.types.Scene, body: str) -> bpy.types.Object | None:
    """A body's first copy is the object itself, and a ragdoll's limb is its armature."""
    shown = (it for it in scene.objects if it.manyworlds.copy_name == body and it.manyworlds.original)
    copy = next((it for it in shown if not (it.parent and it.parent.manyworlds.copy_name == body)), None)
    rigs = (it for it in scene.objects if it.manyworlds.is_ragdoll and body.startswith(f"{it.name}."))
    rig = max(rigs, key=lambda it: len(it.name), default=None)
    return copy or scene.objects.get(body) or scene.objects.get(body.removesuffix(".1")) or rig
