"""How an object's action mixes with its NLA tracks. A take's keys must replace all that is below them."""

from typing import Any

import bpy

from . import curves, space

# The settings under which an action plays as it is keyed.
PLAIN = {
    "action_blend_type": "REPLACE",
    "action_influence": 1.0,
    "action_extrapolation": "HOLD",
    "solo": None,
}


def mixing(it: bpy.types.Object) -> dict[str, Any]:
    data = it.animation_data
    if not data:
        return PLAIN
    solo = next((track.name for track in data.nla_tracks if track.is_solo), None)
    return {name: solo if name == "solo" else getattr(data, name) for name in PLAIN}


def set_mixing(it: bpy.types.Object, settings: dict[str, Any]) -> None:
    data = it.animation_data_create()
    for name in PLAIN.keys() - {"solo"}:
        setattr(data, name, settings[name])
    # Setting a track's Solo toggles it, and clears that of every other.
    for track in data.nla_tracks:
        if track.is_solo != (track.name == settings["solo"]):
            track.is_solo = not track.is_solo


def paths_in_tracks(it: bpy.types.Object) -> set[str]:
    """The properties that the strips which play have curves for."""
    tracks = it.animation_data.nla_tracks if it.animation_data else ()
    strips = [strip for track in tracks if track.is_solo or not track.mute for strip in track.strips]
    # A meta strip holds others.
    for strip in strips:
        strips += strip.strips
    actions = (strip.action for strip in strips if strip.action)
    return _resolved(it, {curve.data_path for action in actions for curve in curves.all_in(action)})


def mixed_values(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> dict[Any, dict[float, Any]]:
    """By object and property, the value on each frame of all that would play otherwise under plain mixing."""
    values: dict[Any, dict[float, Any]] = {}
    for it in objects:
        if mixing(it) != PLAIN:
            in_action = _resolved(it, {curve.data_path for curve in curves.of(it)})
            values |= {(it, path): {} for path in in_action | paths_in_tracks(it)}
    for frame in range(scene.frame_start, scene.frame_end + 1) if values else ():
        space.go_to(scene, frame)
        for (it, path), column in values.items():
            column[frame] = curves.value_of(it, path)
    return values


def _resolved(it: bpy.types.Object, paths: set[str]) -> set[str]:
    """Those that are numbers of this object. An action may have been made for another."""

    def is_numbers(path: str) -> bool:
        try:
            return not isinstance(it.path_resolve(path), str)
        except ValueError:
            return False

    return set(filter(is_numbers, paths))
