"""A ragdoll's motion as keys on the bones of its armature.

Every bone is keyed, and its constraints are muted, since any of them may place a deforming bone or a prop. Until
the release each is as it was. From then on it stays as it lay on the limb that it goes with.
"""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from . import bones, curves, rotations, space, state
from .bones import Skeleton, rigid
from .figures import Pose
from .program import Failure
from .tracks import Track

# A bone's values that change by less from one key to the next are still, but for single precision. For a location,
# it is a share of the armature's size.
STILL = 2e-6


class Fall:
    def __init__(self, it: bpy.types.Object, track: Track) -> None:
        """It changes nothing, and fails if the take does not fit."""
        if it.type != "ARMATURE":
            raise Failure(f'"{it.name}" is a ragdoll in the take, and no armature in the scene: solve again')
        self.it, self.track, self.skeleton = it, track, Skeleton(it)
        named = {joint: name for name, joint in self.skeleton.joint_names().items()}
        if lost := sorted(track.limbs.keys() - named.keys()):
            raise Failure(f'"{it.name}" has no deforming bone "{lost[0]}", which the take moves: solve again')
        self.limbs = {named[joint]: poses for joint, poses in track.limbs.items()}
        self.limb_of = {name: self.skeleton.limb_of(name, set(self.limbs)) for name in self.skeleton.bones}
        # The first limb can go nowhere without the bones that it is connected to.
        bone = self.skeleton.bones[first := next(iter(self.limbs))]
        while bone.use_connect and (bone := bone.parent):
            self.limb_of[bone.name] = first
        self.clip: dict[float, Pose] = {}

    def read_clip(self, scene: bpy.types.Scene) -> None:
        """It plays the scene, which must have no take."""
        lead_in = range(scene.frame_start, int(self.track.frames[0]))
        held = (frame for frame in self.track.frames if frame < self.track.release)
        with space.switched([self.it], "hide_viewport", False):
            for frame in (*lead_in, *held, self.track.release):
                space.go_to(scene, frame)
                self.clip[frame] = bones.in_world(self.it)
            self._last_place = space.matrix_of(self.it)

    def key(self, scene: bpy.types.Scene, take: str) -> None:
        """Whatever the armature hangs from must have its keys already. Its own transform is left as it is."""
        it, frames = self.it, [frame for frame in self.clip if frame < self.track.frames[0]]
        numbers = {frame: number for number, frame in enumerate(self.track.frames)}
        frames += self.track.frames
        bases = []
        with space.switched([it], "hide_viewport", False):
            for frame in frames:
                space.go_to(scene, frame)
                bases.append(self._bases(self._pose(frame, numbers.get(frame))))
        space.rewind(scene)
        state.borrow(it, take, state.bone_paths(it))
        state.cut_bones_loose(it)
        size = max(bone.tail_local.length for bone in it.data.bones)
        for bone in it.pose.bones:
            _key_bone(bone, frames, [basis[bone.name] for basis in bases], size)

    def _pose(self, frame: float, number: int | None) -> Pose:
        """In the armature's frame as that is now. `number` is the key's in the take, unless it comes before that."""
        clip, to_own = self.clip[min(frame, self.track.release)], self.it.matrix_world.inverted_safe()
        moves = {
            name: to_own @ poses[number] @ rigid(clip[name]).inverted()
            for name, poses in self.limbs.items()
            if number is not None
        }
        # What goes with no limb stays on the armature.
        stay = to_own if frame <= self.track.release else self._last_place.inverted_safe()
        return {name: moves.get(self.limb_of[name] or "", stay) @ matrix for name, matrix in clip.items()}

    def _bases(self, wanted: Pose) -> Pose:
        """Each is measured from where its parent really gets to, since keys hold no shear and part no connected bones."""
        bases, reached = {}, dict[str, Matrix]()
        for name, bone in self.skeleton.bones.items():
            goal, above = wanted[name].copy(), {}
            if parent := bone.parent:
                above = {"parent_matrix": reached[parent.name], "parent_matrix_local": parent.matrix_local}
                if parent.use_deform and self.limb_of[name] == self.limb_of[parent.name]:
                    goal.translation += reached[parent.name].translation - wanted[parent.name].translation
            basis = bone.convert_local_to_pose(goal, bone.matrix_local, invert=True, **above)
            basis = rigid(basis) @ Matrix.Diagonal(space.scale_of(basis)).to_4x4()
            if bone.use_connect:
                basis.translation = (0, 0, 0)
            bases[name], reached[name] = basis, bone.convert_local_to_pose(basis, bone.matrix_local, **above)
        return bases


def _key_bone(bone: bpy.types.PoseBone, frames: list[float], bases: list[Matrix], size: float) -> None:
    it, rotation = bone.id_data, rotations.path_of(bone)
    places, scales = [basis.translation for basis in bases], [space.scale_of(basis) for basis in bases]
    turns = [rigid(basis).to_quaternion() for basis in bases]
    turning = {frames[at]: turns[at] for at in _changing([turn.to_matrix() for turn in turns], STILL)}
    channels: dict[str, dict[float, Vector]] = {
        "location": {frames[at]: places[at] for at in _changing(places, STILL * size)},
        rotation: rotations.keys(bone, turning, getattr(bone, rotation)[:]),
        "scale": {frames[at]: scales[at] for at in _changing(scales, STILL)},
    }
    for path, column in channels.items():
        curves.key(it, bone.path_from_id(path), list(column), list(column.values()), group=bone.name)


def _changing(values: list[Matrix] | list[Vector], least: float) -> list[int]:
    """The places of those that differ from a neighbour, or else of the first."""
    steps = abs(np.diff(np.reshape(values, (len(values), -1)), axis=0)).max(axis=1) > least
    return [int(at) for at in np.flatnonzero(np.append(steps, False) | np.append(False, steps))] or [0]
