"""Striped sweets pour into a glass and form a heart. The take is approved, the glass is changed, and the take is carried.

With the add-on installed, run it in an empty scene, from Blender's Text Editor. docs/guides/advertisement.md has the steps.
"""

from math import copysign, cos, pi, radians, sin, tau

import bpy
import numpy as np
from numpy.typing import NDArray

# In metres. The glass is flat, so that few sweets are hidden behind others.
WIDTH, DEPTH, HEIGHT, WALL, BASE = 0.12, 0.036, 0.15, 0.003, 0.008
SWEET = 0.0095
# The share of the glass that the sweets' own volume fills.
FILL = 0.41
LOGO, LOGO_HEIGHT = 0.11, 0.06
RED, CREAM = (0.85, 0.02, 0.08, 1), (1, 0.9, 0.65, 1)


def add_body(name: str, kind: str, shape: str, material: bpy.types.Material) -> bpy.types.Object:
    """Of the active object."""
    it = bpy.context.object
    it.name = name
    it.data.materials.append(material)
    bpy.ops.rigidbody.object_add(type=kind)
    it.rigid_body.collision_shape = shape
    return it


def new_material(name: str, settings: dict[str, object]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    for setting, value in settings.items():
        material.node_tree.nodes["Principled BSDF"].inputs[setting].default_value = value
    return material


def new_image(name: str, pixels: NDArray[np.float64]) -> bpy.types.Image:
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels = pixels.ravel()
    image.pack()
    return image


def model_glass(mesh: bpy.types.Mesh, flare: float = 0, flutes: float = 0) -> None:
    """`flare` is how much wider it is at the rim, and `flutes` how far its ribs stand out. Both are shares."""
    sides = 48
    rings = [(WALL, 0), (WALL, HEIGHT), (0, HEIGHT), (0, BASE)]
    vertices = []
    for wall, z in rings:
        for side in range(sides):
            x, y = (copysign(abs(it(tau * side / sides)) ** 0.5, it(tau * side / sides)) for it in (cos, sin))
            rib = 1 + flutes * (side % 2) * (wall > 0)
            vertices.append(
                (x * (WIDTH / 2 * (1 + flare * z / HEIGHT) + wall) * rib, y * (DEPTH / 2 + wall) * rib, z)
            )
    faces = [tuple(reversed(range(sides))), tuple(range(3 * sides, 4 * sides))]
    for low in range(0, 3 * sides, sides):
        for side in range(sides):
            a, b = low + side, low + (side + 1) % sides
            faces.append((a, b, b + sides, a + sides))
    mesh.clear_geometry()
    mesh.from_pydata(vertices, [], faces)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=radians(50))


def build_set() -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, 72
    bpy.ops.mesh.primitive_cube_add(size=4, location=(0, 0, -2))
    add_body("table", "PASSIVE", "BOX", new_material("table", {"Base Color": (0.05, 0.25, 0.35, 1)}))
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 0))
    model_glass(bpy.context.object.data)
    add_body(
        "glass",
        "PASSIVE",
        "MESH",
        new_material("glass", {"Base Color": (1, 1, 1, 1), "Transmission Weight": 1, "Roughness": 0}),
    )
    # Otherwise only caustics would light what is in it.
    bpy.context.object.visible_shadow = False
    bpy.ops.object.camera_add(location=(0.06, -0.42, 0.14), rotation=(radians(81.5), 0, radians(8)))
    scene.camera, scene.render.resolution_x, scene.render.resolution_y = bpy.context.object, 1080, 1350
    scene.camera.data.lens, scene.camera.data.clip_start = 70, 0.01
    bpy.ops.object.light_add(type="SUN", rotation=(radians(55), 0, radians(-30)))
    bpy.context.object.data.energy = 4


def build_pour(size: float) -> bpy.types.Object:
    """`size` is a sweet's diameter."""
    candy = new_material("candy", {"Roughness": 0.25})
    stripes = candy.node_tree.nodes.new("ShaderNodeTexImage")
    light = np.arange(64) // 4 % 2 == 0
    stripes.image = new_image("stripes", np.where(light[None, :, None], (1, 1, 1, 1), (0.75, 0.7, 0.7, 1)))
    candy.node_tree.links.new(
        stripes.outputs["Color"], candy.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    )
    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=8, radius=size / 2, location=(0, 0, 0.2))
    bpy.ops.object.shade_smooth()
    sweet = add_body("sweet", "ACTIVE", "SPHERE", candy)
    own = sweet.manyworlds
    sweet.rigid_body.mass, own.count = 0.001, round(FILL * WIDTH * DEPTH * HEIGHT / (pi / 6 * size**3))
    bpy.ops.manyworlds.add_region()
    own.region.empty_display_size, own.region.location = 1, (0, 0, HEIGHT + 0.06)
    own.region.scale = (0.35 * WIDTH, 0.1 * DEPTH, 0.02)
    own.is_born, own.born, own.last_born = True, 1, 48
    return sweet


def build_logo(sweet: bpy.types.Object) -> None:
    x, y = np.meshgrid(np.linspace(-1.2, 1.2, 128), np.linspace(-1, 1.4, 128))
    is_inside = x**2 + (1.25 * y - np.sqrt(abs(x))) ** 2 < 1
    bpy.ops.object.empty_add(type="IMAGE", location=(0, 0, LOGO_HEIGHT), rotation=(radians(90), 0, 0))
    logo = bpy.context.object
    logo.name, logo.empty_display_size = "logo", LOGO
    logo.data = new_image("logo", np.where(is_inside[..., None], RED, (0, 0, 0, 0)))
    bpy.context.scene.manyworlds.picture_empty = logo
    # Those outside the heart keep this colour.
    sweet.color, bpy.context.view_layer.objects.active = CREAM, sweet
    bpy.ops.manyworlds.keep_textures()


def forbid_spills(sweet: bpy.types.Object) -> None:
    bpy.context.view_layer.objects.active = sweet
    bpy.ops.manyworlds.add_target()
    bpy.context.object.name = "a sweet is spilt"
    target = bpy.context.object.manyworlds.target
    target.is_avoided, target.place, target.hits.add().body = True, "ANY", bpy.data.objects["table"]


def make(size: float = SWEET) -> None:
    """Builds the scene, solves it, and approves the take."""
    build_set()
    sweet = build_pour(size)
    build_logo(sweet)
    forbid_spills(sweet)
    bpy.ops.manyworlds.solve()
    bpy.ops.manyworlds.approve()


def flute_the_glass() -> None:
    """Only its outside changes, so its collider is frozen, and every sweet moves as approved."""
    glass = bpy.context.view_layer.objects.active = bpy.data.objects["glass"]
    bpy.ops.manyworlds.freeze_collider()
    model_glass(glass.data, flutes=0.02)
    bpy.ops.manyworlds.carry()


def flare_the_glass() -> None:
    """Its inside changes, so the sweets settle in another way, and are painted again."""
    glass = bpy.data.objects["glass"]
    if glass.manyworlds.collider:
        bpy.data.objects.remove(glass.manyworlds.collider)
    model_glass(glass.data, flare=0.15)
    bpy.ops.manyworlds.carry()


if __name__ == "__main__":
    make()
    flute_the_glass()
    flare_the_glass()
