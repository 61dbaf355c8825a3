"""The objects that show a body's copies. The first copy is the object itself, and the others share its mesh."""

from collections.abc import Iterable

import bpy

from .document import stems
from .state import MARK, check_unlocked

# The object that each body is, or is a copy of.
Originals = dict[str, bpy.types.Object]


def originals(scene: bpy.types.Scene, names: Iterable[str]) -> Originals:
    """A shot names the copies or the pieces of `sweet` as `sweet.1`, `sweet.2` and so on."""
    own = {it.name: it for it in scene.objects if not it.manyworlds.copy_name}
    names, found = dict.fromkeys(names), {}
    for name in names:
        stem = next((it for it in stems(name) if it in own), None)
        if stem and (stem == name or stem not in names):
            found[name] = own[stem]
    for it in found.values():
        check_unlocked(it)
    return found


def family(it: bpy.types.Object, bodies: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """An object and all below it that move with it, parents first."""
    below = (child for child in it.children if child not in bodies and not child.library)
    return [it, *(member for child in below for member in family(child, bodies))]


def make(scene: bpy.types.Scene, sources: Originals) -> dict[str, list[bpy.types.Object]]:
    """The family of each body's own object."""
    families: dict[bpy.types.Object, list[bpy.types.Object]] = {}
    collections: dict[bpy.types.Object, bpy.types.Collection] = {}
    cast, bodies = {}, set(sources.values())
    for name, original in sources.items():
        if original not in families:
            cast[name] = families[original] = family(original, bodies)
            continue
        if original not in collections:
            collections[original] = collection_beside(scene, original, "copies")
        cast[name] = _duplicate(families[original], name, collections[original])
    return cast


def collection_beside(scene: bpy.types.Scene, original: bpy.types.Object, word: str) -> bpy.types.Collection:
    collection = bpy.data.collections.new(f"{original.name} {word}")
    collection[MARK] = True
    homes = (it for it in scene.collection.children_recursive if it in original.users_collection)
    next(homes, scene.collection).children.link(collection)
    return collection


def _duplicate(
    members: list[bpy.types.Object], name: str, collection: bpy.types.Collection
) -> list[bpy.types.Object]:
    twins = {member: member.copy() for member in members}
    for member, twin in twins.items():
        twin.name = name if member == members[0] else f"{name} {member.name}"
        if member.parent in twins:
            # A new parent resets the parent inverse.
            twin.parent, twin.matrix_parent_inverse = twins[member.parent], member.matrix_parent_inverse
        own = twin.manyworlds
        own.copy_name, own.original, own.collider = name, member, twins.get(own.collider)
        collection.objects.link(twin)
    return list(twins.values())


def remove(scene: bpy.types.Scene) -> None:
    made = [it for it in scene.objects if it.manyworlds.copy_name]
    collections = {home for it in made for home in it.users_collection if MARK in home}
    meshes = {it.data for it in made if it.data and MARK in it.data}
    if made:
        bpy.data.batch_remove(made)
    if unused := [it for it in meshes if not it.users]:
        bpy.data.batch_remove(unused)
    for collection in collections:
        if not collection.all_objects:
            bpy.data.collections.remove(collection)
