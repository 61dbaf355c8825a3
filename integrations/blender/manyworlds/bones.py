"""An armature as one tree of joints: its deforming bones, and the one that each other bone goes with."""

import re
from collections.abc import Iterator

import bpy
from mathutils import Matrix, Vector

from .program import Failure

# Rigify calls a human's neck and head by these names, from which the program could not tell what they are.
UNNAMED = re.compile(r"(?:DEF-)?spine\.00([456])")


class Skeleton:
    """All is by the names of the bones."""

    def __init__(self, it: bpy.types.Object) -> None:
        self.bones = {bone.name: bone for bone in parents_first(it)}
        deforming = [name for name, bone in self.bones.items() if bone.use_deform]
        if not deforming:
            raise Failure(
                f'"{it.name}" has no bone to make a limb of: tick Deform on some, in their properties'
            )
        self._children: dict[str, list[str]] = {name: [] for name in deforming}
        roots: list[str] = []
        for name in deforming:
            below = set(self._subtree(name))
            parent = next((above for above in self._above(name) if above not in below), None)
            (self._children[parent] if parent else roots).append(name)
        root = max(roots, key=lambda name: len(list(self._subtree(name))))
        self._join(root, [name for name in roots if name != root])
        # The parent of each joint, which comes before it.
        self.parents: dict[str, str | None] = {root: None}
        self.parents |= {child: name for name in self._subtree(root) for child in self._children[name]}

    def _subtree(self, name: str) -> Iterator[str]:
        waiting = [name]
        while waiting:
            yield (name := waiting.pop())
            waiting += reversed(self._children[name])

    def _above(self, name: str) -> Iterator[str]:
        """The joints that a bone and its ancestors are, or stand for: Rigify hangs DEF bones from their ORG twins."""
        for bone in (self.bones[name], *self.bones[name].parent_recursive):
            twins = (bone.name, re.sub(r"^ORG-", "DEF-", bone.name))
            yield from [twin for twin in twins if twin in self._children][:1]

    def _join(self, root: str, strays: list[str]) -> None:
        """A control rig may leave its deforming bones in several trees. Each hangs from the bone that is nearest."""
        nearest = dict.fromkeys(strays, (float("inf"), root))
        while nearest:
            for name in self._subtree(root):
                for stray, known in nearest.items():
                    nearest[stray] = min(known, (self._distance(self.bones[stray].head_local, name), name))
            root = min(nearest, key=nearest.__getitem__)
            self._children[nearest.pop(root)[1]].append(root)

    def _distance(self, point: Vector, name: str) -> float:
        head, along = self.bones[name].head_local, self.bones[name].tail_local - self.bones[name].head_local
        share = min(max((point - head).dot(along) / along.length_squared, 0), 1)
        return float((point - head - along * share).length)

    def is_leaf(self, name: str) -> bool:
        return not self._children[name]

    def joint_names(self) -> dict[str, str]:
        """What the program knows each joint as."""
        names = {name: name for name in self.parents}
        if not any("neck" in name.lower() for name in names):
            found = filter(None, map(UNNAMED.fullmatch, names))
            names |= {it[0]: f"{it[0]} {'head' if it[1] == '6' else 'neck'}" for it in found}
        return names

    def joint_of(self, name: str) -> str | None:
        """The joint that a bone goes with. A control that others hang from, as a rig's root does, has none."""
        bone = self.bones[name]
        if name in self.parents or (not bone.parent and bone.children):
            return next(self._above(name), None)
        # A bendy bone curves toward its handles, so those must stay with it.
        for end in ("bbone_custom_handle_start", "bbone_custom_handle_end"):
            if bent := next((it for it in self.parents if getattr(self.bones[it], end) == bone), None):
                return bent
        middle = (bone.head_local + bone.tail_local) / 2
        return next(self._above(name), None) or min(self.parents, key=lambda it: self._distance(middle, it))

    def limb_of(self, name: str, limbs: set[str]) -> str | None:
        """Of the joints that have a body, the one that moves a bone."""
        joint = self.joint_of(name)
        while joint and joint not in limbs:
            joint = self.parents[joint]
        return joint


def parents_first(it: bpy.types.Object) -> list[bpy.types.Bone]:
    return sorted(it.data.bones, key=lambda bone: len(bone.parent_recursive))


def rigid(matrix: Matrix) -> Matrix:
    """Without scale or shear. Its Y, along which a bone lies, is the matrix's."""
    x, y, _ = (Vector(column) for column in matrix.to_3x3().col)
    y.normalize()
    z = (-x if matrix.is_negative else x).cross(y).normalized()
    return Matrix.LocRotScale(
        matrix.translation, Matrix((y.cross(z), y, z)).transposed().to_quaternion(), None
    )


def in_world(it: bpy.types.Object) -> dict[str, Matrix]:
    """Each bone as it is posed now."""
    world = it.matrix_world
    return {bone.name: world @ bone.matrix for bone in it.pose.bones}
