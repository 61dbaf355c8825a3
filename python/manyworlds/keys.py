"""A shot's keys as types, with which an editor completes and checks a shot that is written in Python.

This file is made from the declarations in crates/shot/src/keys: UPDATE_DOCS=1 cargo test --workspace --test shot manual
"""

# fmt: off
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict


class Array(Protocol):
    """A NumPy array, or anything else that can make a list of itself."""

    def tolist(self) -> Any: ...


Text = str | PathLike[str]


class PartCapsule(TypedDict, total=False):
    radius: float
    """Its radius. (m) Required."""
    height: float
    """Its height without its caps. (m) Required."""


class PartCylinder(TypedDict, total=False):
    radius: float
    """Its radius. (m) Required."""
    height: float
    """Its full height. (m) Required."""


class Part(TypedDict, total=False):
    box: Sequence[float] | Array
    """A box of these full sizes. The studio draws a moving cube as a die. (m)"""
    sphere: float
    """A sphere of this radius. (m)"""
    capsule: PartCapsule
    """A capsule along Y. Its height leaves out its caps."""
    cylinder: PartCylinder
    """A cylinder along Y."""
    plane: bool
    """The solid half-space below the body's own y = 0. It is always fixed."""
    mesh: Text
    """A glTF, GLB, USD, FBX, OBJ, STL or PLY file. It collides as it was modelled, holes and hollows too."""
    scale: float | Sequence[float] | Array
    """A factor on its size, applied after `units` and `up`. By default 1."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    parts: Sequence["Part"]
    """Several shapes as one body, each with its place. Where they overlap, both have mass."""
    position: Sequence[float] | Array
    """Where it is in the body's own frame. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""
    hull: bool
    """Takes the convex hull of this shape in its place. By default False."""
    color: str
    """Its colour, in place of a mesh's own."""


class InlineCameraFov(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    fov: float
    """The value at this keyframe. (°) Required."""


class InlineCameraFocalLength(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    focal_length: float
    """The value at this keyframe. (mm) Required."""


class InlineCameraHeight(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    height: float
    """The value at this keyframe. (m) Required."""


class InlineCameraAnimation(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    position: Sequence[float] | Array
    """Where its origin is. (m)"""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z."""
    ease: Literal["none", "in", "out", "both"]
    """With `in` it slows to a stop as it arrives here, and with `out` it leaves from rest. By default "none"."""


class InlineCamera(TypedDict, total=False):
    position: Sequence[float] | Array
    """Where it stands. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned. Unturned, it looks along −Z with +Y up. By default [0, 0, 0]."""
    look_at: Sequence[float] | Array
    """In place of `rotation`, a point that it faces at each keyframe. (m)"""
    fov: float | Sequence[InlineCameraFov]
    """The angle of view, from bottom to top. Or: Keyframes, between which it changes evenly. By default 40."""
    focal_length: float | Sequence[InlineCameraFocalLength]
    """In place of `fov`, the focal length of its lens. Or: Keyframes, between which it changes evenly."""
    height: float | Sequence[InlineCameraHeight]
    """In place of `fov`, the height of an orthographic view. Or: Keyframes, between which it changes evenly."""
    aspect: float
    """The picture's width over its height."""
    sensor_width: float
    """The width of the film that the picture covers. (mm)"""
    animation: Sequence[InlineCameraAnimation]
    """Keyframes that it follows."""


class Speed(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    speed: float
    """The value at this keyframe. (×) Required."""


class Vary(TypedDict, total=False):
    preset: Literal["subtle", "natural", "loose", "none"]
    """The same, beside limits of its own, which win."""
    gravity: float | Sequence[float] | Array
    """How much gravity may differ. (m/s²) By default 0."""
    wind: float | Sequence[float] | Array
    """How much the wind may differ. (m/s) By default 0."""


class Impact(TypedDict, total=False):
    normal: float
    """The most that each impact's normal may tilt. (°) By default 0."""
    bounce: float
    """The most that its restitution may change, as a fraction of itself. It never rises above 1. By default 0."""


class Gravity(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    value: Sequence[float] | Array
    """The value at this keyframe. (m/s²) Required."""


class Wind(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    value: Sequence[float] | Array
    """The value at this keyframe. (m/s) Required."""


class Import(TypedDict, total=False):
    file: Text
    """A USD stage, a glTF or FBX scene, or an OBJ file of several objects. Required."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    scale: float
    """A factor on its size, applied after `units` and `up`. By default 1."""
    only: Sequence[Text]
    """The paths or names of the nodes to take, with all below them. `*` stands for any part of a name."""
    without: Sequence[Text]
    """Those to leave out, with all below them."""
    variants: Sequence[Text]
    """USD variants to use in place of the stage's own, each as `"/Set/Pot{model=Fancy}"`."""
    fixed: bool
    """Whether nodes are fixed where the scene does not say. By default False."""
    loose: Sequence[Text]
    """The paths or names of nodes that physics moves, with all below them, whatever `fixed` or the scene says."""
    start: float | str
    """The time in the file at which the shot starts."""


class BodyRideSkeleton(TypedDict, total=False):
    file: Text
    """Its path, from the shot's own file. Required."""
    clip: Text
    """The name of an animation in a glTF file, or of a take in an FBX file."""
    start: float | str
    """Where the clip is when the shot starts: seconds, or its own frame counted from 0."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    scale: float
    """A factor on its size, applied after `units` and `up`. By default 1."""
    position: Sequence[float] | Array
    """Where its origin is. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""


_BodyRide = TypedDict("_BodyRide", {"from": float | str}, total=False)


class BodyRide(_BodyRide, total=False):
    on: Text
    """An animated body or node, a ragdoll's limb before its release, or a joint of `skeleton`. Required."""
    skeleton: Text | BodyRideSkeleton
    """A BVH or glTF file. It is not drawn, and does not collide."""
    position: Sequence[float] | Array
    """The offset, in the carrier's own axes. (m)"""
    rotation: Sequence[float] | Array
    """The turn against the carrier."""


class BodyTrack(TypedDict, total=False):
    file: Text
    """Its path, from the shot's own file. Required."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in. By default "m"."""
    up: Literal["y", "z"]
    """The axis that is up in the file. By default "y"."""
    body: Text
    """Which body to read, if the file's `body` column names several."""
    fps: float
    """For a track that has a `frame` column and no `time`. (fps)"""
    range: Sequence[float] | Array
    """Which rows to use, in the track's own seconds. (s)"""
    start: float | str
    """The time in the shot of its first row. By default 0."""
    end: float | str
    """In place of `start`, that of its last row. With 0, the shot begins where the track stops."""


class BodyScatter(TypedDict, total=False):
    min: Sequence[float] | Array
    """The lowest corner of a box. (m)"""
    max: Sequence[float] | Array
    """Its highest corner. (m)"""
    center: Sequence[float] | Array
    """The centre of a sphere. (m)"""
    radius: float
    """Its radius. (m)"""
    seed: int
    """Each number scatters them another way. By default 0."""


class BodyArrange(TypedDict, total=False):
    kind: Literal["row", "grid", "wall", "ring", "pyramid", "tower", "curve", "surface"]
    """The pattern. Required."""
    count: int
    """How many there are. A curve without it has as many as fit."""
    across: int
    """How many lie side by side in one layer. By default 1."""
    high: int
    """How many layers there are. By default 1."""
    deep: int
    """How many lie one behind another. By default 1."""
    square: bool
    """Each layer is a square, and not a row. By default False."""
    gap: float
    """The room between neighbours in one layer. (m)"""
    rise: float
    """The room between layers. Without it, each rests on the one below. (m) By default 0."""
    twist: float
    """How far each layer is turned against the one below. (°)"""
    points: Sequence[Sequence[float] | Array] | Array
    """The curve passes smoothly through these. They are measured from the body's `position`, along its axes. (m)"""
    closed: bool
    """The curve returns to its first point. By default False."""
    on: Text | Sequence[Text]
    """Each copy is set down on these bodies, and leans with their surface."""
    area: Sequence[float] | Array
    """The size along X and Z of the part to cover, about the body's `position`. A plane needs one. (m)"""
    slope: float
    """Steeper parts stay bare. (°) By default 15."""
    seed: int
    """Each number scatters them another way. By default 0."""
    turn: Sequence[float] | Array
    """How each copy is turned in its place. The body's `rotation` turns the whole. By default [0, 0, 0]."""


class BodyCopiesRest(TypedDict, total=False):
    position: Sequence[float] | Array
    """Where its origin is. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""


class BodyCopiesVary(TypedDict, total=False):
    preset: Literal["subtle", "natural", "loose", "none"]
    """The same, beside limits of its own, which win."""
    velocity: float | Sequence[float] | Array
    """How much its starting velocity may differ, along the world's axes. (m/s) By default 0."""
    spin: float | Sequence[float] | Array
    """How much its starting spin may differ. (°/s) By default 0."""
    release: float | str
    """How much sooner or later it may be let go. By default 0."""
    position: float | Sequence[float] | Array
    """How far from its `position` it may start. (m) By default 0."""
    rotation: float | Sequence[float] | Array
    """How far from its `rotation` it may start. (°) By default 0."""
    mass: float
    """How much its mass may differ. It must be below the mass. (kg) By default 0."""
    friction: float
    """How much its friction may differ, as long as that stays at least 0. By default 0."""
    bounce: float
    """How much its bounce may differ, as long as that stays from 0 to 1. By default 0."""
    drag: float
    """How much its drag may differ, as long as that stays at least 0. (kg/m) By default 0."""


class BodyCopies(TypedDict, total=False):
    position: Sequence[float] | Array
    """Where its origin is. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""
    velocity: Sequence[float] | Array
    """The velocity of its centre of mass. (m/s) By default [0, 0, 0]."""
    spin: Sequence[float] | Array
    """How fast it turns about the world's axes. (°/s) By default [0, 0, 0]."""
    born: float | str
    """When it appears. It waits longer if its place is taken. By default 0."""
    asleep: bool
    """It stays where it starts until something touches it. By default False."""
    rest: BodyCopiesRest
    """The pose for which its joints and springs are written."""
    box: Sequence[float] | Array
    """Sizes of its own, if the body is a box. A `mass` goes with the volume. (m)"""
    vary: Literal["subtle", "natural", "loose", "none"] | BodyCopiesVary
    """A preset: limits that suit the body's size and speed."""


class BodyIgnore(TypedDict, total=False):
    bodies: Text | Sequence[Text]
    """Those that it passes through. Required."""
    during: Sequence[float | str] | Array
    """When it does so."""


class BodyCollider(TypedDict, total=False):
    box: Sequence[float] | Array
    """A box of these full sizes. The studio draws a moving cube as a die. (m)"""
    sphere: float
    """A sphere of this radius. (m)"""
    capsule: PartCapsule
    """A capsule along Y. Its height leaves out its caps."""
    cylinder: PartCylinder
    """A cylinder along Y."""
    plane: bool
    """The solid half-space below the body's own y = 0. It is always fixed."""
    mesh: Text
    """A glTF, GLB, USD, FBX, OBJ, STL or PLY file. It collides as it was modelled, holes and hollows too."""
    scale: float | Sequence[float] | Array
    """A factor on its size, applied after `units` and `up`. By default 1."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    parts: Sequence["Part"]
    """Several shapes as one body, each with its place. Where they overlap, both have mass."""
    position: Sequence[float] | Array
    """Where it is in the body's own frame. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""
    hull: bool
    """Takes the convex hull of this shape in its place. By default False."""


class BodyFractureInside(TypedDict, total=False):
    color: str
    """The colour of the cut faces."""
    picture: Text
    """A PNG or a JPEG that repeats across them."""
    size: float
    """The side of the square that one picture covers. (m)"""


class BodyFracture(TypedDict, total=False):
    pieces: int
    """About how many pieces it is cut into. By default 30."""
    breaks_at: float
    """The slowest approach that does damage. (m/s) By default 3."""
    pattern: Literal["even", "near", "radial", "splinters", "bricks", "shells"]
    """How the cuts run. With `shells` there are none: the mesh is already in pieces. By default "even"."""
    seed: int
    """Each number cuts it another way. By default 0."""
    point: Sequence[float] | Array
    """For `near` and `radial`: where the pieces are finest, in the body's own frame. (m)"""
    axis: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """For `radial`: the direction of the blow, about which the cracks spread."""
    grain: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """For `splinters`: the direction in which they are long."""
    brick: Sequence[float] | Array
    """For `bricks`: the length, height and depth of one, in place of `pieces`. (m)"""
    gap: float
    """For `shells`: pieces that are nearer than this hold together. (m)"""
    rough: float
    """How jagged the cuts look. They collide as if they were flat. By default 0."""
    inside: str | BodyFractureInside
    """How the cut faces look."""
    thickness: float
    """The thickness that an open sheet is given, such as a pane or a paper cup. (m)"""


class BodyCombine(TypedDict, total=False):
    friction: Literal["mean", "min", "max", "product"]
    """The rule for friction."""
    bounce: Literal["mean", "min", "max", "product"]
    """The rule for bounce."""


class BodyDamping(TypedDict, total=False):
    linear: float
    """The rate at which its velocity dies away. (1/s) By default 0."""
    angular: float
    """The rate at which its spin dies away. (1/s) By default 0."""


class Body(TypedDict, total=False):
    name: Text
    """A name of its own, or that of an imported node to adjust. Required."""
    fixed: bool
    """Nothing moves it. By default False."""
    position: Sequence[float] | Array
    """Where its origin is. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""
    velocity: Sequence[float] | Array
    """The velocity of its centre of mass. (m/s) By default [0, 0, 0]."""
    spin: Sequence[float] | Array
    """How fast it turns about the world's axes. (°/s) By default [0, 0, 0]."""
    animation: Sequence[InlineCameraAnimation]
    """Keyframes that it follows. Nothing pushes it off them."""
    ride: Text | BodyRide
    """It keeps its offset from an animated body, node or bone."""
    track: Text | BodyTrack
    """A measured motion that it follows, and goes on from."""
    release: float | str
    """When physics takes it over from its keyframes or its ride."""
    count: int
    """Makes so many copies, `name.1`, `name.2` and so on. Each varies on its own."""
    scatter: BodyScatter
    """Where the copies go, with no overlap. Without a `rotation`, each is turned at random."""
    arrange: BodyArrange
    """In place of `count` and `scatter`, lays the copies out as a row, a wall, along a curve and so on."""
    copies: Sequence[BodyCopies]
    """In place of `count` and `scatter`, lists each copy with a start of its own."""
    born: float | str | Sequence[float | str] | Array
    """When it appears. It waits longer if its place is taken. Or: With `count` or `arrange`, the copies appear one after another, evenly in physical time. By default 0."""
    asleep: bool
    """It stays where it starts until something touches it. By default False."""
    held: Sequence[Sequence[float | str] | Array] | Array | Sequence[float | str]
    """Spans in which physics does not move it. Or: One such span."""
    ignore: Text | Sequence[Text] | BodyIgnore | Sequence[Text | Sequence[Text] | BodyIgnore]
    """Bodies that it passes through, as a thrown prop passes through fingers. Or: Several of those, each for a time of its own."""
    rest: BodyCopiesRest
    """The pose for which its joints and springs are written."""
    group: Text
    """Puts it in a group, whose name stands for all of its members."""
    id: Text
    """Its variation is drawn by this, so that a new name keeps every world."""
    vary: Literal["subtle", "natural", "loose", "none"] | BodyCopiesVary
    """A preset: limits that suit the body's size and speed."""
    box: Sequence[float] | Array
    """A box of these full sizes. The studio draws a moving cube as a die. (m)"""
    sphere: float
    """A sphere of this radius. (m)"""
    capsule: PartCapsule
    """A capsule along Y. Its height leaves out its caps."""
    cylinder: PartCylinder
    """A cylinder along Y."""
    plane: bool
    """The solid half-space below the body's own y = 0. It is always fixed."""
    mesh: Text
    """A glTF, GLB, USD, FBX, OBJ, STL or PLY file. It collides as it was modelled, holes and hollows too."""
    scale: float | Sequence[float] | Array
    """A factor on its size, applied after `units` and `up`. By default 1."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    parts: Sequence["Part"]
    """Several shapes as one body, each with its place. Where they overlap, both have mass."""
    collider: Literal["hull"] | BodyCollider | bool
    """It collides and weighs as the convex hull of its shape. Or: It collides and weighs as this shape, and its own is only shown. Or: With `false`, it has its mass and its look, and touches nothing."""
    color: str
    """Its colour, in place of a mesh's own."""
    mottle: float
    """Each copy is lighter or darker than its `color` by up to this share, so that bricks can be told apart. By default 0."""
    fracture: int | BodyFracture
    """Cuts it into pieces, `name.1`, `name.2` and so on. They are one body until a blow parts them."""
    material: Literal["aluminium", "cardboard", "ceramic", "clay", "cloth", "concrete", "foam", "glass", "ice", "plastic", "rubber", "steel", "stone", "wood"]
    """Sets the density, friction, bounce and rolling friction that are not given."""
    friction: float
    """Coulomb's coefficient of sliding friction. By default 0.5."""
    static_friction: float
    """The coefficient while it does not slip, which is at least `friction`."""
    bounce: float
    """Restitution: the share of its speed that it keeps in an impact. By default 0.3."""
    combine: Literal["mean", "min", "max", "product"] | BodyCombine
    """How a touching pair makes one friction, and one bounce, of its two. Or: A rule for each."""
    density: float
    """It fills the whole shape, so give a hollow prop its `mass` instead. (kg/m³) By default 1000."""
    mass: float
    """Its whole mass. (kg)"""
    center_of_mass: Sequence[float] | Array
    """In the body's own frame. It moves the mass and keeps the inertia. (m)"""
    rolling_friction: float
    """The torque that resists rolling, for each newton that presses a pair together. (m)"""
    spinning_friction: float
    """The same for spinning on the spot. (m)"""
    drag: float
    """The air pushes with `drag` × speed². A good `drag` is 0.6 × area × drag coefficient. (kg/m) By default 0."""
    damping: BodyDamping | float
    """Its velocity and spin die away as exp(−rate · t), whatever its mass. Or: One rate for both."""
    lock_rotation: Sequence[bool] | bool
    """Whether each of its own X, Y and Z is locked. Nothing changes its spin about a locked axis. Or: Locks all three."""


class RagdollJoints(TypedDict, total=False):
    stiffness: float
    """From 0, which is limp, to 1, which holds its pose."""
    twist: Sequence[float] | Array
    """The least and the greatest turn about the axis, or a hinge's angle. (°)"""
    swing: Sequence[float] | Array | float
    """The half-angles of a cone that the axis stays in. The first is for turns about `side`. Or: The half-angle of a round cone."""
    mass: float
    """The mass of this limb. (kg)"""
    radius: float
    """The radius of its capsules. (m)"""
    kind: Literal["ball", "hinge", "fixed"]
    """Makes it another kind of joint."""
    axis: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """The axis of a hinge, in the skeleton's rest pose."""


class Ragdoll(TypedDict, total=False):
    name: Text
    """A name of its own, which its first body has too. Required."""
    skeleton: Text
    """A BVH file, an FBX file with joints, or a glTF file with a skin. Required."""
    clip: Text
    """The name of an animation in a glTF file, or of a take in an FBX file."""
    start: float | str
    """Where the clip is when the shot starts: seconds, or its own frame counted from 0."""
    height: float
    """From sole to crown, in place of `units` and `scale`. (m)"""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    scale: float
    """A factor on its size, applied after `units` and `up`. By default 1."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    position: Sequence[float] | Array
    """Where the clip's origin goes. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned: about X, then Y, then Z. By default [0, 0, 0]."""
    color: str
    """Its colour, in place of a mesh's own."""
    pose: Mapping[str, Sequence[float] | Array]
    """Turns joints in their own axes, on every frame of the clip."""
    joints: Mapping[str, RagdollJoints]
    """Changes the limbs that these joints carry."""
    id: Text
    """Its variation is drawn by this, so that a new name keeps every world."""
    release: float | str
    """When physics takes it over from its clip. By default 0."""
    stiffness: float
    """From 0, which is limp, to 1, which holds its pose. By default 0.15."""
    velocity: Sequence[float] | Array
    """What the whole figure gains at its release, on top of the clip's own velocity. (m/s) By default [0, 0, 0]."""
    spin: Sequence[float] | Array
    """The spin that it gains then. (°/s) By default [0, 0, 0]."""
    ignore: Text | Sequence[Text] | BodyIgnore | Sequence[Text | Sequence[Text] | BodyIgnore]
    """Bodies that it passes through, as a thrown prop passes through fingers. Or: Several of those, each for a time of its own."""
    vary: Literal["subtle", "natural", "loose", "none"] | BodyCopiesVary
    """A preset: limits that suit the body's size and speed."""
    mass: float
    """A human's goes by the cube of its height. Any other figure has the density of water. (kg)"""
    friction: float
    """Coulomb's coefficient of sliding friction. By default 0.6."""
    static_friction: float
    """The coefficient while it does not slip, which is at least `friction`."""
    bounce: float
    """Restitution: the share of its speed that it keeps in an impact. By default 0.1."""
    combine: Literal["mean", "min", "max", "product"] | BodyCombine
    """How a touching pair makes one friction, and one bounce, of its two. Or: A rule for each."""
    drag: float
    """The air pushes with `drag` × speed². A good `drag` is 0.6 × area × drag coefficient. (kg/m) By default 0."""


class Pair(TypedDict, total=False):
    bodies: Sequence[Text | Sequence[Text]]
    """The two that touch. Either may be a group or a list. Required."""
    friction: float
    """Coulomb's coefficient of sliding friction."""
    bounce: float
    """Restitution: the share of its speed that it keeps in an impact."""


class JointSoft(TypedDict, total=False):
    stiffness: float
    """In N·m for each degree, or for a travel in N/m. By default 0."""
    damping: float
    """In N·m for each degree a second, or for a travel in N·s/m. By default 0."""


class JointSpring(TypedDict, total=False):
    stiffness: float
    """In N·m for each degree, or for a travel in N/m. By default 0."""
    damping: float
    """In N·m for each degree a second, or for a travel in N·s/m. By default 0."""
    rest: float
    """The twist in degrees, or the travel in metres, that it pulls toward. By default 0."""
    strength: float
    """The greatest torque or force that it gives."""


class JointMotor(TypedDict, total=False):
    speed: float
    """In degrees a second, or for a travel in m/s. Required."""
    strength: float
    """The greatest torque or force that it gives."""


class JointLinearX(TypedDict, total=False):
    limits: Sequence[float] | Array
    """From the start pose. Equal ends lock the axis there. Angles may be up to 360° apart."""
    soft: JointSoft
    """Lets it pass its limits, against a spring."""
    spring: JointSpring
    """Pulls it toward `rest`."""
    motor: JointMotor
    """Drives it. With `speed = 0` and a `strength`, it is friction."""


class JointLinear(TypedDict, total=False):
    x: JointLinearX | Literal["locked", "free"]
    """The limits, spring and motor of this axis. Or: Locks it or frees it altogether."""
    y: JointLinearX | Literal["locked", "free"]
    """The limits, spring and motor of this axis. Or: Locks it or frees it altogether."""
    z: JointLinearX | Literal["locked", "free"]
    """The limits, spring and motor of this axis. Or: Locks it or frees it altogether."""


class Joint(TypedDict, total=False):
    name: Text
    """What messages call it."""
    kind: Literal["ball", "hinge", "universal", "slider", "fixed", "rope", "generic"]
    """A ball turns every way. A hinge only twists, a universal swings, and a slider travels. Required."""
    bodies: Text | Sequence[Text]
    """The base and the moving body, or one body to join to the world. Required."""
    anchor: Sequence[float] | Array
    """Where it is in the world, at the start. A slider, a fixed joint or a generic one needs none. (m)"""
    anchors: Sequence[Sequence[float] | Array] | Array
    """Its ends at the start, in the order of `bodies`. With one body, the second is on the world. (m)"""
    length: float | Sequence[float] | Array
    """The greatest distance between the anchors. Or: The least and the greatest. Equal ends make a rod."""
    soft: JointSoft
    """Makes it elastic beyond its length."""
    axis: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """In the world, at the start. A hinge and a slider need one."""
    side: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """A direction across the axis. A universal joint's pins are `side` and `axis` × `side`."""
    twist: Sequence[float] | Array
    """The least and the greatest turn about the axis, or a hinge's angle. (°)"""
    swing: Sequence[float] | Array | float
    """The half-angles of a cone that the axis stays in. The first is for turns about `side`. Or: The half-angle of a round cone."""
    travel: Sequence[float] | Array
    """The least and the greatest travel along the axis, from the start pose. (m)"""
    bounce: float
    """The share of its speed that it keeps when it meets a hard limit, or a rope pulls taut. By default 0."""
    friction: float
    """A torque that resists turning. On a slider it is a force. (N·m) By default 0."""
    spring: JointSpring
    """Pulls the swing to 0, and the twist or the travel to `rest`."""
    motor: JointMotor
    """Drives the twist or the travel at a steady speed."""
    linear: JointLinear | Literal["locked", "free"]
    """Its travel along each axis, in metres. An axis that is left out is free. Or: Locks it or frees it altogether."""
    angular: JointLinear | Literal["locked", "free"]
    """Its turning about each axis, in degrees. An axis that is left out is free. Or: Locks it or frees it altogether."""
    collide: bool
    """Whether its bodies collide with each other while it holds."""
    breaks_under: float
    """The force above which it lets go for good. (N)"""
    during: Sequence[float | str] | Array | Sequence[Sequence[float | str] | Array]
    """When it holds. Or: Several such spans, between which it lets go."""


class Glue(TypedDict, total=False):
    name: Text
    """What messages call it."""
    bodies: Text | Sequence[Text]
    """Those of these that touch at the start are joined. They may be fixed. Required."""
    breaks_at: float
    """The slowest approach that does damage. (m/s) By default 3."""
    gap: float
    """Bodies that are nearer than this count as touching. (m)"""


class Push(TypedDict, total=False):
    name: Text
    """Names what varies in it."""
    body: Text
    """The body that it applies to. Required."""
    force: Sequence[float] | Array
    """A steady force. (N) Required."""
    vary: float | Sequence[float] | Array
    """How much the force may differ. (N) By default 0."""
    point: Sequence[float] | Array
    """Where it acts, in the body's own frame. (m)"""
    local: bool
    """The vector is in the body's own axes, and turns with it. By default False."""
    during: Sequence[float | str] | Array
    """When it acts."""
    id: Text
    """Its variation is drawn by this, so that a new name keeps every world."""


class Torque(TypedDict, total=False):
    name: Text
    """Names what varies in it."""
    body: Text
    """The body that it applies to. Required."""
    torque: Sequence[float] | Array
    """A steady torque. (N·m) Required."""
    vary: float | Sequence[float] | Array
    """How much the torque may differ. (N·m) By default 0."""
    local: bool
    """The vector is in the body's own axes, and turns with it. By default False."""
    during: Sequence[float | str] | Array
    """When it acts."""
    id: Text
    """Its variation is drawn by this, so that a new name keeps every world."""


class SpringVary(TypedDict, total=False):
    length: float
    """How much the length may differ, up to the length itself. (m) By default 0."""
    stiffness: float
    """How much the stiffness may differ. It must be below the stiffness. (N/m) By default 0."""


class Spring(TypedDict, total=False):
    name: Text
    """Names what varies in it."""
    bodies: Text | Sequence[Text]
    """Two bodies, or one to tie to the world. Required."""
    anchors: Sequence[Sequence[float] | Array] | Array
    """Its ends at the start, in the order of `bodies`. With one body, the second is on the world. (m)"""
    stiffness: float
    """Its force for each metre of stretch. (N/m) Required."""
    damping: float
    """Its force for each m/s at which it stretches. (N·s/m) By default 0."""
    length: float
    """The length at which it neither pulls nor pushes. (m)"""
    vary: SpringVary
    during: Sequence[float | str] | Array
    """When it acts."""
    id: Text
    """Its variation is drawn by this, so that a new name keeps every world."""


class Field(TypedDict, total=False):
    name: Text
    """What messages call it."""
    bodies: Text | Sequence[Text]
    """The bodies and groups that it moves."""
    force: Sequence[float] | Array
    """A force that points the same way everywhere, like a steady wind. (N)"""
    strength: float
    """In place of `force`, a push away from `center`. A negative strength attracts. (N)"""
    center: Sequence[float] | Array
    """The point from which distances are measured. (m)"""
    axis: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """Makes it a vortex: `strength` drives bodies anticlockwise, for each metre from this line."""
    inward: float
    """A vortex's pull toward its line. (N/m) By default 0."""
    falloff: float
    """At d metres beyond the nearer `reach`, the force is divided by (1 + d) to this power. By default 0."""
    reach: Sequence[float] | Array
    """It has its full strength within the first distance, and none beyond the second. (m)"""
    during: Sequence[float | str] | Array
    """When it acts."""


class Layer(TypedDict, total=False):
    take: Text
    """A `.worlds` file of one world. Its bodies join the shot, and play exactly as stored. Required."""
    start: float | str
    """Where the take is when the shot starts: its own seconds or frame, or `"end"`. By default 0."""
    without: Sequence[Text]
    """The names of the take's bodies and groups that are left out."""
    name: Text
    """What messages call it."""


class Paint(TypedDict, total=False):
    body: Text | Sequence[Text]
    """The bodies, groups or copies that are painted. Required."""
    picture: Text
    """A PNG or JPEG file. It fills the camera's frame. Required."""
    camera: Text | InlineCamera
    """The camera that sees the picture. Required."""
    time: float | str
    """When the picture is whole. Each body has its colour from the first frame. By default "end"."""
    name: Text
    """What messages call it."""


class CameraPlate(TypedDict, total=False):
    file: Text
    """A PNG or a JPEG. A run of `#` in its name stands for the frame's number. Required."""
    offset: int
    """Added to the shot's frame numbers to give the plate's. By default 0."""


class Camera(TypedDict, total=False):
    name: Text
    """A name of its own. One with an imported camera's name replaces it. Required."""
    position: Sequence[float] | Array
    """Where it stands. (m) By default [0, 0, 0]."""
    rotation: Sequence[float] | Array
    """How it is turned. Unturned, it looks along −Z with +Y up. By default [0, 0, 0]."""
    look_at: Sequence[float] | Array
    """In place of `rotation`, a point that it faces at each keyframe. (m)"""
    fov: float | Sequence[InlineCameraFov]
    """The angle of view, from bottom to top. Or: Keyframes, between which it changes evenly. By default 40."""
    focal_length: float | Sequence[InlineCameraFocalLength]
    """In place of `fov`, the focal length of its lens. Or: Keyframes, between which it changes evenly."""
    height: float | Sequence[InlineCameraHeight]
    """In place of `fov`, the height of an orthographic view. Or: Keyframes, between which it changes evenly."""
    aspect: float
    """The picture's width over its height."""
    sensor_width: float
    """The width of the film that the picture covers. (mm)"""
    plate: Text | CameraPlate
    """A picture, or numbered frames, to show behind the scene."""
    animation: Sequence[InlineCameraAnimation]
    """Keyframes that it follows."""


class WantFacing(TypedDict, total=False):
    axis: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """An axis of the body. Or: Any direction in the body. Required."""
    toward: Sequence[float] | Array | Text | InlineCamera
    """The place that it points at. Or: The camera that it points at. Required."""


class WantScreenAt(TypedDict, total=False):
    x: float
    y: float


class WantScreen(TypedDict, total=False):
    camera: Text | InlineCamera
    """The camera whose picture counts. Required."""
    at: Sequence[float] | Array | WantScreenAt
    """Across and down, from 0 at the picture's left and top to 1. Required."""
    within: float
    """How nearly, in heights of the picture. By default 0.01."""


class WantVisible(TypedDict, total=False):
    camera: Text | InlineCamera
    """The camera whose picture counts. Required."""
    share: float
    """The share of the body that must show. By default 0.9."""
    through: Text | Sequence[Text]
    """Bodies that hide nothing, such as glass."""


class WantHidden(TypedDict, total=False):
    camera: Text | InlineCamera
    """The camera whose picture counts. Required."""
    share: float
    """Less than this share of the body may show. By default 0.01."""
    through: Text | Sequence[Text]
    """Bodies that hide nothing, such as glass."""


class WantThrough(TypedDict, total=False):
    body: Text
    """A fixed ring or frame, whose opening is the hoop."""
    center: Sequence[float] | Array
    """In place of a body, the centre of a circle. (m)"""
    radius: float
    """Its radius. (m)"""
    direction: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """The way that it must go. A circle is at right angles to this, and needs it."""


class WantInRow(TypedDict, total=False):
    x: float
    """(m)"""
    y: float
    """(m)"""
    z: float
    """(m)"""


class WantInside(TypedDict, total=False):
    min: Sequence[float] | Array
    """The lowest corner of a box. (m)"""
    max: Sequence[float] | Array
    """Its highest corner. (m)"""
    center: Sequence[float] | Array
    """The centre of a sphere. (m)"""
    radius: float
    """Its radius. (m)"""
    camera: Text | InlineCamera
    """The region is all that this camera shows."""
    rect: Sequence[float] | Array
    """A part of its picture: left, top, right and bottom, from 0 at the top left to 1. By default [0, 0, 1, 1]."""


class WantTimes(TypedDict, total=False):
    min: int
    """The least that will do."""
    max: int
    """The most that will do."""


class WantSpeed(TypedDict, total=False):
    min: float
    """The least that will do. (m/s)"""
    max: float
    """The most that will do. (m/s)"""


class WantBounces(TypedDict, total=False):
    min: int
    """The least that will do."""
    max: int
    """The most that will do."""


class WantTurns(TypedDict, total=False):
    count: float
    """So many whole turns, to within a quarter of one."""
    min: float
    """In place of `count`, the least that will do."""
    max: float
    """The most that will do."""
    about: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """An axis of the world. A turn counts if it is anticlockwise, seen from that side."""


class Want(TypedDict, total=False):
    body: Text | Sequence[Text]
    """A body, a group or a list. Any of them may meet the goal. Required."""
    at: float | str
    """When it must hold."""
    during: Sequence[float | str] | Array
    """In place of one time, a span at some moment of which it must hold."""
    up: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """This axis of the body points up. Or: The same for any direction in the body."""
    rotation: Sequence[float] | Array
    """The body is turned so."""
    facing: WantFacing
    """An axis of the body points from its origin at a place or a camera."""
    screen: WantScreen
    """Its origin is at this place in a camera's picture."""
    visible: Text | InlineCamera | WantVisible
    """Most of the body is in this camera's picture, with no other body before it."""
    hidden: Text | InlineCamera | WantHidden
    """Next to nothing of it is."""
    standing: bool
    """Whether the side that was up at the start still is. With `false`, the body is knocked down."""
    through: Text | WantThrough
    """Its origin passes through a hoop. Other conditions hold as it does."""
    on_top_of: Text
    """It touches this body, and its origin is over that body and higher than its middle."""
    in_row: Sequence[float] | Array | WantInRow
    """Each body's origin is this far from that of the one before it in `body`. The row may lie anywhere. (m)"""
    relative_to: Text
    """`position`, `inside` and `outside` are measured from this body's origin, along the world's axes."""
    resting: bool
    """Whether it moves under 2 mm and 1° a second."""
    inside: WantInside
    """Its origin is in this box, sphere, or part of a camera's picture."""
    outside: WantInside
    """Its origin is not."""
    hits: Text | Sequence[Text]
    """It touches any of these."""
    times: int | WantTimes
    """How often it `hits`. Touches of one body under 0.04 s apart count as one. Or: The least and the most times."""
    hits_in_order: Text | Sequence[Text]
    """It touches each of these in turn. Other conditions hold while it touches the last."""
    speed: WantSpeed
    """Bounds on the speed of its centre of mass."""
    in_view: Text | InlineCamera
    """Its origin is within this camera's picture. Other bodies do not hide it."""
    out_of_view: Text | InlineCamera
    """Its origin is not."""
    angle: float
    """How nearly `up`, `facing`, `rotation` and `standing` must hold. (°) By default 10."""
    tolerance: float
    """How nearly `in_row` must hold, as a straight-line distance. (m) By default 0.01."""
    all: bool
    """Each of the bodies must meet it, at its own moment. By default False."""
    every: float | str
    """The bodies meet it one after another, in the order of `body`, each this much later than the last."""
    name: Text
    """What messages call it."""
    enabled: bool
    """With `false`, the goal is kept in the file and asks nothing. By default True."""
    bounce: int
    """The goal's moment is this bounce, as the body arrives. `hits` says what it must bounce on."""
    settles: float | str | Sequence[float | str] | Array | bool
    """The goal's moment is when it comes to rest for good, which it must do on this frame. Or: It does so within this span. Or: It does so at the goal's own time, or at any."""
    bounces: int | WantBounces
    """How often it bounces, as a viewer would count. Or: The least and the most bounces."""
    turns: float | WantTurns
    """How many times it turns over."""
    broken: bool
    """Whether it has lost a piece, come unglued or broken a joint by then."""
    pieces: int | WantTimes
    """It is in about so many parts by then, give or take a fifth. Pieces that hold together are one part. Or: The least and the most parts."""
    breaks: float | str | Sequence[float | str] | Array
    """It first breaks on this frame. Or: It first breaks within this span."""
    breaks_on: int
    """It first breaks at the landing that would have been this bounce."""
    largest: bool
    """The other conditions are about the piece in the middle of its heaviest part. By default False."""
    part: WantInside
    """The goal is about only the pieces in this region of their body's own frame, or the other bodies that start in it."""


class KeyVelocity(TypedDict, total=False):
    x: float
    """(m/s)"""
    y: float
    """(m/s)"""
    z: float
    """(m/s)"""


class KeySpin(TypedDict, total=False):
    x: float
    """(°/s)"""
    y: float
    """(°/s)"""
    z: float
    """(°/s)"""


class Key(TypedDict, total=False):
    body: Text | Sequence[Text]
    """A body, a group or a list. Any of them may meet the goal. Required."""
    time: float | str
    """When it must hold. At `"end"` the body must be at rest too."""
    during: Sequence[float | str] | Array
    """In place of one time, a span at some moment of which it must hold."""
    position: Sequence[float] | Array | WantInRow
    """Where its origin is. (m)"""
    up: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """This axis of the body points up. Or: The same for any direction in the body."""
    rotation: Sequence[float] | Array
    """The body is turned so."""
    facing: WantFacing
    """An axis of the body points from its origin at a place or a camera."""
    screen: WantScreen
    """Its origin is at this place in a camera's picture."""
    visible: Text | InlineCamera | WantVisible
    """Most of the body is in this camera's picture, with no other body before it."""
    hidden: Text | InlineCamera | WantHidden
    """Next to nothing of it is."""
    standing: bool
    """Whether the side that was up at the start still is. With `false`, the body is knocked down."""
    through: Text | WantThrough
    """Its origin passes through a hoop. Other conditions hold as it does."""
    on_top_of: Text
    """It touches this body, and its origin is over that body and higher than its middle."""
    in_row: Sequence[float] | Array | WantInRow
    """Each body's origin is this far from that of the one before it in `body`. The row may lie anywhere. (m)"""
    relative_to: Text
    """`position`, `inside` and `outside` are measured from this body's origin, along the world's axes."""
    velocity: Sequence[float] | Array | KeyVelocity
    """The velocity of its centre of mass. (m/s)"""
    spin: Sequence[float] | Array | KeySpin
    """How fast it turns about the world's axes. (°/s)"""
    tolerance: float
    """How nearly `position` and `in_row` must hold, as a straight-line distance, and `velocity` in m/s. (m) By default 0.001."""
    angle: float
    """How nearly `up`, `facing`, `rotation` and `standing` must hold, and `spin` in degrees a second. (°) By default 1."""
    all: bool
    """Each of the bodies must meet it, at its own moment. By default False."""
    every: float | str
    """The bodies meet it one after another, in the order of `body`, each this much later than the last."""
    name: Text
    """What messages call it."""
    enabled: bool
    """With `false`, the goal is kept in the file and asks nothing. By default True."""
    bounce: int
    """The goal's moment is this bounce, as the body arrives. `hits` says what it must bounce on."""
    settles: float | str | Sequence[float | str] | Array | bool
    """The goal's moment is when it comes to rest for good, which it must do on this frame. Or: It does so within this span. Or: It does so at the goal's own time, or at any."""
    bounces: int | WantBounces
    """How often it bounces, as a viewer would count. Or: The least and the most bounces."""
    turns: float | WantTurns
    """How many times it turns over."""
    broken: bool
    """Whether it has lost a piece, come unglued or broken a joint by then."""
    pieces: int | WantTimes
    """It is in about so many parts by then, give or take a fifth. Pieces that hold together are one part. Or: The least and the most parts."""
    breaks: float | str | Sequence[float | str] | Array
    """It first breaks on this frame. Or: It first breaks within this span."""
    breaks_on: int
    """It first breaks at the landing that would have been this bounce."""
    largest: bool
    """The other conditions are about the piece in the middle of its heaviest part. By default False."""
    part: WantInside
    """The goal is about only the pieces in this region of their body's own frame, or the other bodies that start in it."""


class FollowPath(TypedDict, total=False):
    time: float | str
    """The time of this keyframe, later than that of the one before. Required."""
    position: Sequence[float] | Array
    """Where its origin is. (m) Required."""


class Follow(TypedDict, total=False):
    body: Text
    """The body that it applies to. Required."""
    track: Text | BodyTrack
    """A measured motion to follow, from a CSV file."""
    path: Sequence[Sequence[float] | Array] | Array | Sequence[FollowPath]
    """In place of a track, points that the body must pass. It may go any way between them. Or: The same, each with its time."""
    tolerance: float
    """How far from the path the body may typically be. (m)"""
    timing: Literal["exact", "free"]
    """If it is free, only the order of the points counts, and the body may move on after the last."""
    angle: float
    """How far from a track's rotations it may typically be. (°) By default 15."""
    turns: bool
    """Whether a track's rotations are followed. By default True."""
    during: Sequence[float | str] | Array
    """When the path is followed. Without it, a timed path that reaches beyond the shot is refused."""
    name: Text
    """What messages call it."""
    enabled: bool
    """With `false`, the goal is kept in the file and asks nothing. By default True."""


class FormationMesh(TypedDict, total=False):
    file: Text
    """Its path, from the shot's own file. Required."""
    units: Literal["m", "cm", "mm", "in", "ft"]
    """The unit of length that the file was made in."""
    up: Literal["y", "z"]
    """The axis that is up in the file."""
    scale: float
    """A factor on its size, applied after `units` and `up`. By default 1."""


class Formation(TypedDict, total=False):
    body: Text | Sequence[Text]
    """A group, a body with copies, or a list. Those that are left over may go anywhere else. Required."""
    time: float | str
    """When the places are filled. At `"end"` their bodies must be at rest too. By default "end"."""
    text: Text
    """Letters, over which as many places as there are bodies are spread. It may have several lines."""
    font: Text
    """A TrueType or OpenType file. Thin letters need the fewest bodies."""
    picture: Text
    """A PNG or JPEG file. The places cover what is opaque, or else what differs from its top left corner."""
    outline: bool
    """Whether they run round the edge of that instead. By default False."""
    mesh: Text | FormationMesh
    """A mesh, each of whose vertices is a place."""
    places: Sequence[Sequence[float] | Array | WantInRow] | Array
    """The places themselves: where the bodies' origins must be. (m)"""
    center: Sequence[float] | Array | WantInRow
    """Where its middle lies, or a mesh's origin. Without `y`, level places leave the height free. (m)"""
    turn: Sequence[float] | Array
    """Unturned, a text or a picture lies flat with its top toward −Z. `[90, 0, 0]` stands it up, facing +Z. By default [0, 0, 0]."""
    width: float
    """From its first place to its last. If not all the bodies fit in that, it has fewer places. (m)"""
    spacing: float
    """The least distance between two places. (m)"""
    up: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | Sequence[float] | Array
    """This axis of the body points up. Or: The same for any direction in the body."""
    rotation: Sequence[float] | Array
    """The body is turned so."""
    tolerance: float
    """How near to its place each body must be. (m) By default 0.001."""
    angle: float
    """How nearly `up` and `rotation` must hold. (°) By default 1."""
    name: Text
    """What messages call it."""
    enabled: bool
    """With `false`, the goal is kept in the file and asks nothing. By default True."""


_ShotKeys = TypedDict("_ShotKeys", {"import": Text | Import}, total=False)


class ShotKeys(_ShotKeys, total=False):
    start_frame: int
    """The number of the frame at time 0: in the shot, in an export, and in an imported scene. By default 0."""
    duration: float | str
    """The frame on which the shot ends. Or: How long it lasts on screen. Required."""
    fps: float | Text
    """It sets where the motion is sampled, and never changes it. Or: A ratio, such as `"24000/1001"`. 23.976, 29.97 and 59.94 stand for the exact ratios. By default 24."""
    speed: float | Sequence[Speed]
    """Physical seconds for each second on screen. Below 1 is slow motion. Or: Keyframes, between which it changes evenly. By default 1."""
    vary: Literal["subtle", "natural", "loose", "none"] | Vary
    """A preset for impacts, and for each body that has no `vary` of its own."""
    impact: Impact
    gravity: Sequence[float] | Array | Sequence[Gravity]
    """The acceleration of a falling body. Or: Keyframes, between which it changes evenly. By default [0, -9.81, 0]."""
    wind: Sequence[float] | Array | Sequence[Wind]
    """The velocity of the air, which moves bodies that have `drag`. Or: Keyframes, between which it changes evenly. By default [0, 0, 0]."""
    body: Sequence[Body]
    """A rigid body, with a name and one shape."""
    ragdoll: Sequence[Ragdoll]
    """A figure of jointed bodies, made from a skeleton."""
    pair: Sequence[Pair]
    """The friction or the bounce between two particular bodies."""
    joint: Sequence[Joint]
    """A joint between two bodies, or between one and the world."""
    glue: Sequence[Glue]
    """Joins bodies that touch, until a blow parts them."""
    push: Sequence[Push]
    """A force on one body."""
    torque: Sequence[Torque]
    """A torque on one body."""
    spring: Sequence[Spring]
    """A spring between two points."""
    field: Sequence[Field]
    """A force that depends on where a body is."""
    layer: Sequence[Layer]
    """An approved take, on which new bodies are simulated."""
    paint: Sequence[Paint]
    """Colours that make a picture appear."""
    camera: Sequence[Camera]
    """A camera, which goals may look through."""
    want: Sequence[Want]
    """Something that must happen."""
    avoid: Sequence[Want]
    """Something that must not happen."""
    key: Sequence[Key]
    """A goal that is exact enough to steer toward."""
    follow: Sequence[Follow]
    """A path or a track that a body must follow."""
    formation: Sequence[Formation]
    """Places that a crowd must fill, such as the letters of a word."""


class Criteria(TypedDict, total=False):
    camera: Sequence[Camera]
    """A camera, which goals may look through."""
    want: Sequence[Want]
    """Something that must happen."""
    avoid: Sequence[Want]
    """Something that must not happen."""
    key: Sequence[Key]
    """A goal that is exact enough to steer toward."""
    follow: Sequence[Follow]
    """A path or a track that a body must follow."""
    formation: Sequence[Formation]
    """Places that a crowd must fill, such as the letters of a word."""
