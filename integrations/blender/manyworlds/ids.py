"""What objects and scenes are known by, whatever they are called since: the name under which each was first sent."""

import unicodedata
from collections.abc import Iterable
from itertools import count

import bpy

from . import document, parts


def composed(name: str) -> str:
    """As the program compares names."""
    return unicodedata.normalize("NFC", name)


def of(items: Iterable[bpy.types.ID]) -> dict[bpy.types.ID, str]:
    """The id of each, in the order of those. No two are the same."""
    owners: dict[str, bpy.types.ID] = {}
    # A duplicate inherits the id. It stays with the one that was not renamed, or else with the older.
    ranked = sorted(items, key=lambda it: (it.name != it.manyworlds.known_as, it.session_uid))
    for it in ranked:
        if it.manyworlds.id:
            owners.setdefault(it.manyworlds.id, it)
    known = set(owners.values())
    for it in ranked:
        if it not in known:
            names = (composed(it.name) + (f" ({number})" if number > 1 else "") for number in count(1))
            owners[next(name for name in names if name not in owners)] = it
    return {owners[name]: name for name in sorted(owners)}


def keep(ids: dict[bpy.types.ID, str]) -> None:
    for it, name in ids.items():
        own = it.manyworlds
        if not it.library and (own.id, own.known_as) != (name, it.name):
            own.id, own.known_as = name, it.name


def of_objects(scene: bpy.types.Scene) -> dict[bpy.types.Object, str]:
    """Of those that a take has not made, and of those that its collection instances show."""
    own = (it for it in scene.objects if not it.manyworlds.copy_name)
    return of(set(map(parts.source_of, parts.with_instances(own))))


def present_names(scene: bpy.types.Scene, bodies: dict[str, str]) -> dict[str, str]:
    """From the name and the id of each body of a store, what it would be called if the scene were sent now."""
    now = {name: it.name for it, name in of_objects(scene).items()}
    return {name: document.with_new_stem(composed(known), now) or name for name, known in bodies.items()}
