"""What is seen of a body besides its own object: collection instances, and the meshes that are parented to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from .space import ancestry

SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


@dataclass(frozen=True)
class Instance:
    """An object as a collection instance shows it. It stands in for an object, with a name and place of its own."""

    instancer: bpy.types.Object
    source: bpy.types.Object

    def __getattr__(self, name: str) -> Any:
        return getattr(self.source, name)

    @property
    def name(self) -> str:
        return f"{self.instancer.name}/{self.source.name}"

    @property
    def parent(self) -> bpy.types.Object:
        above = self.source.parent
        is_shown = above and above.name in self.instancer.instance_collection.all_objects
        return Instance(self.instancer, above) if is_shown else self.instancer

    @property
    def matrix_world(self) -> Matrix:
        offset = Matrix.Translation(-self.instancer.instance_collection.instance_offset)
        return self.instancer.matrix_world @ offset @ self.source.matrix_world


def source_of(it: bpy.types.Object) -> bpy.types.Object:
    return it.source if isinstance(it, Instance) else it


def with_instances(objects: Iterable[bpy.types.Object]) -> Iterator[bpy.types.Object]:
    for it in objects:
        yield it
        if it.instance_type == "COLLECTION" and it.instance_collection and not it.hide_viewport:
            yield from with_instances(Instance(it, each) for each in it.instance_collection.all_objects)


def is_seen(it: bpy.types.Object) -> bool:
    """Cutters, guides and colliders are not."""
    return not it.hide_render and it.display_type not in ("WIRE", "BOUNDS")


def body_above(it: bpy.types.Object) -> bpy.types.Object | None:
    """For a surface with no rigid body of its own, the nearest one above it that it may be part of."""
    if it.type not in SURFACES or it.rigid_body or it.manyworlds.copy_name:
        return None
    body = next((above for above in ancestry(it) if above.rigid_body), None)
    if not body or not body.manyworlds.children_collide or source_of(it) == body.manyworlds.collider:
        return None
    return body if is_seen(it) or collides(it, body) else None


def collides(it: bpy.types.Object, body: bpy.types.Object) -> bool:
    """A Collider and what is below it stand for the whole body. So does a body that is itself not seen."""
    if collider := body.manyworlds.collider:
        return collider in map(source_of, ancestry(it))
    return is_seen(it) and is_seen(body)


def place_in(body: bpy.types.Object, it: bpy.types.Object) -> Matrix:
    """In the body's own frame. Unlike a matrix in the world, this is up to date even while it is hidden."""
    if it == body:
        return Matrix()
    if isinstance(it, Instance) or it.parent_type != "OBJECT" or it.constraints:
        return body.matrix_world.inverted_safe() @ it.matrix_world
    return place_in(body, it.parent) @ it.matrix_parent_inverse @ it.matrix_basis
