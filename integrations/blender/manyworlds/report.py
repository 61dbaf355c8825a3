"""What a search found, kept on the scene for the Report panel."""

from typing import Any

import bpy

from . import space


def add(scene: bpy.types.Scene, icon: str, heading: str, text: str, body: str = "", frame: int = -1) -> None:
    finding = scene.manyworlds.report.add()
    finding.icon, finding.name, finding.text, finding.body, finding.frame = icon, heading, text, body, frame


def add_solution(scene: bpy.types.Scene, world: dict[str, Any]) -> None:
    """From one world of the JSON that `solve` prints."""
    for goal in world["goals"]:
        if goal["met"]:
            add(scene, "CHECKMARK", goal["goal"], f"met by {goal['body']}", goal["body"])
        else:
            add(scene, "ERROR", goal["goal"], f"missed: {goal['description']}", goal["body"])
    for stray in sorted(world["strays"], key=lambda it: -it["distance"]):
        how_far = f"{_length(scene, stray['distance'])} and {stray['angle']:.1f}°"
        text = f"strays from frame {stray['frame']}, by up to {how_far}"
        add(scene, "TRACKING", stray["body"], text, stray["body"], stray["frame"])
    if world["kept"]:
        add(scene, "LOCKED", "Exactly as approved", ", ".join(world["kept"]))
    if not all(goal["met"] for goal in world["goals"]):
        add(
            scene,
            "INFO",
            "To come nearer",
            "Choose a looser Vary, or another Seed or more time under Options",
        )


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
