"""Showing a body's paint on its objects."""

import bpy

# One material serves every colour, since it shows each object's own.
MATERIAL = "manyworlds paint"


def linear(color: str) -> list[float]:
    """Blender's colour for a shot's `#rrggbb`."""
    levels = (level / 255 for level in bytes.fromhex(color.removeprefix("#")))
    return [*(it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4 for it in levels), 1]


def is_worn(it: bpy.types.Object) -> bool:
    return any(map(_has_paint, it.material_slots))


def wear(it: bpy.types.Object, is_on: bool) -> None:
    """The mesh's own materials stay under it. A slot that the artist has linked to the object is left alone."""
    if is_on and not it.material_slots and not it.data.library:
        it.data.materials.append(None)
    for slot in it.material_slots:
        if is_on and slot.link == "DATA":
            slot.link = "OBJECT"
            slot.material = _material()
        elif not is_on and _has_paint(slot):
            slot.material = None
            slot.link = "DATA"


def _has_paint(slot: bpy.types.MaterialSlot) -> bool:
    return bool(slot.link == "OBJECT" and slot.material and MATERIAL in slot.material)


def _material() -> bpy.types.Material:
    if known := next((it for it in bpy.data.materials if MATERIAL in it and not it.library), None):
        return known
    material = bpy.data.materials.new(MATERIAL)
    # Sending takes the paint off for a moment, and the artist's changes to the material must outlast that.
    material[MATERIAL], material.use_fake_user = True, True
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    info = tree.nodes.new("ShaderNodeObjectInfo")
    info.location = surface.location.x - 250, surface.location.y
    tree.links.new(info.outputs["Color"], surface.inputs["Base Color"])
    return material
