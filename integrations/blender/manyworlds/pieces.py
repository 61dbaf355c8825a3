"""The objects that show the pieces of a fractured body."""

import bpy

from . import copies
from .state import MARK
from .surfaces import Surface
from .tracks import Track

# What a piece takes over from its object, so that it renders as that does.
INHERITED = (
    *("color", "pass_index", "lightgroup", "hide_render", "is_holdout", "is_shadow_catcher"),
    *(
        f"visible_{ray}"
        for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
    ),
)


def make(
    scene: bpy.types.Scene, wholes: dict[str, list[bpy.types.Object]], motion: dict[str, Track]
) -> dict[str, list[bpy.types.Object]]:
    """From the family of each whole, on the first frame. Copies are cut alike, so their pieces share meshes."""
    cast = {}
    homes: dict[bpy.types.Object, bpy.types.Collection] = {}
    meshes: dict[bpy.types.Object, list[bpy.types.Mesh]] = {}
    for whole, family in wholes.items():
        original, pieces = family[0].manyworlds.original or family[0], motion[whole].pieces
        if original not in homes:
            surface = Surface(family)
            homes[original] = copies.collection_beside(scene, original, "pieces")
            meshes[original] = [surface.mesh(name, shard) for name, (shard, _) in pieces.items()]
        for name, mesh in zip(pieces, meshes[original], strict=True):
            it, mesh[MARK] = bpy.data.objects.new(name, mesh), True
            for setting in INHERITED:
                setattr(it, setting, getattr(original, setting))
            it.manyworlds.copy_name, it.manyworlds.original = name, original
            homes[original].objects.link(it)
            cast[name] = [it]
    return cast


def number_of(it: bpy.types.Object) -> str:
    """What follows its object's name in that of a piece: `7`, or `2.7` in a copy. It is empty for all else."""
    own = it.manyworlds
    is_piece = own.original and it.type == "MESH" and MARK in it.data
    return str(own.copy_name.removeprefix(f"{own.original.name}.")) if is_piece else ""
