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
    """The mesh's own materials stay under it. One that shows the object's colour, or is linked to the object, is left alone."""
    if is_on and not it.material_slots and not it.data.library:
        it.data.materials.append(None)
    for slot in it.material_slots:
        if is_on and slot.link == "DATA" and not (slot.material and _reads_color(slot.material.node_tree)):
            slot.link = "OBJECT"
            slot.material = _material()
        elif not is_on and _has_paint(slot):
            slot.material = None
            slot.link = "DATA"


def own_materials(it: bpy.types.Object) -> list[bpy.types.Material]:
    """With those that paint has covered."""
    under = (
        it.data.materials[at] if _has_paint(slot) else slot.material
        for at, slot in enumerate(it.material_slots)
    )
    return [material for material in under if material]


def tint(material: bpy.types.Material) -> bool:
    """Multiplies its base colour by the object's, unless it uses that already. Returns whether it now does."""
    tree = material.node_tree
    if material.library or not tree or _reads_color(tree):
        return _reads_color(tree)
    for surface in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        base, (x, y) = surface.inputs["Base Color"], surface.location
        info, product = tree.nodes.new("ShaderNodeObjectInfo"), tree.nodes.new("ShaderNodeVectorMath")
        info.location, product.location, product.operation = (
            (x - 400, y + 250),
            (x - 200, y + 200),
            "MULTIPLY",
        )
        product.inputs[0].default_value = base.default_value[:3]
        if base.is_linked:
            tree.links.new(base.links[0].from_socket, product.inputs[0])
        tree.links.new(info.outputs["Color"], product.inputs[1])
        tree.links.new(product.outputs["Vector"], base)
    return _reads_color(tree)


def _reads_color(tree: bpy.types.NodeTree | None) -> bool:
    return any(
        node.outputs["Color"].is_linked
        if node.type == "OBJECT_INFO"
        else node.type == "GROUP" and _reads_color(node.node_tree)
        for node in (tree.nodes if tree else ())
    )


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
