"""Empties as goals."""

import re
from math import degrees

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from . import fractures, ragdolls, space, staging
from .bodies import Reader, Table, limbs_of
from .program import Failure

# The kinds of moment that name a frame, and those that are a bounce.
ON_FRAME = ("FRAME", "SETTLES", "BOUNCE_FRAME")
AT_BOUNCE = ("BOUNCE", "BOUNCE_FRAME")
# The picture's axes that each kind of place on screen holds.
ON_SCREEN = {"SCREEN": "xy", "SCREEN_X": "x", "SCREEN_Y": "y"}
# The places that only a key can hold.
POINTS = ("LEVEL", "EXACT")
# The turns that have a tolerance.
ANGLED = ("UP", "EXACT", "FACING", "STANDING")


def is_target(it: bpy.types.Object) -> bool:
    return it.type == "EMPTY" and bool(it.manyworlds.target.body or it.manyworlds.target.collection)


def of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those that are switched on."""
    empties = (it for it in scene.objects if is_target(it) and not it.manyworlds.copy_name)
    return sorted((it for it in empties if it.manyworlds.target.enabled), key=lambda it: it.name)


def tables(reader: Reader) -> dict[str, list[Table]]:
    """By the kind of goal."""
    goals: dict[str, list[Table]] = {"key": [], "want": [], "avoid": []}
    # Blender does not place what is disabled in viewports.
    with space.switched(of(reader.scene), "hide_viewport", False):
        for empty in sorted(of(reader.scene), key=reader.id_of):
            for kind, table in _goals(reader, empty):
                goals[kind].append(table)
    return goals


def is_series(target: bpy.types.PropertyGroup) -> bool:
    """Whether it is about all of its bodies, in order."""
    return bool(target.place == "ROW" or (target.has_beat and target.when in ON_FRAME))


def is_of_a_whole(target: bpy.types.PropertyGroup) -> bool:
    return bool(not target.collection and target.body.manyworlds.fracture.enabled)


def _goals(reader: Reader, empty: bpy.types.Object) -> list[tuple[str, Table]]:
    """One for the target's moment, and one each for its hits and its break, which may come at any time."""
    scene, target = reader.scene, empty.manyworlds.target
    frame = target.frame if target.when in ON_FRAME else reader.frames[-1]
    who = _who(reader, empty)
    space.check_simulated(scene, frame, f'The target "{empty.name}" is')
    # The empty may itself be animated, and a marker may have switched the camera.
    scene.frame_set(frame)
    conditions = _place(reader, empty) | _turn(scene, empty) | _sight(reader, empty) | _counts(target)
    hits, is_event = _hits(reader, empty), target.when not in ("END", "FRAME", "ANYTIME")
    breakage = _breakage(reader, empty)
    if not (conditions or hits or is_event or breakage):
        raise Failure(
            f'The target "{empty.name}" asks for nothing: give it a place, a turn, a hit or a break'
        )
    if target.is_avoided and target.place in POINTS:
        raise Failure(
            f'The target "{empty.name}" avoids a single point: set its Place to Inside, or to Anywhere'
        )

    loose = "avoid" if target.is_avoided else "want"
    kind = loose if target.is_avoided or target.place == "INSIDE" else "key"
    which = {"largest": True} if target.piece == "LARGEST" else {"all": True} if target.each else {}
    goals = [("", kind, which | _moment(reader, target, kind) | conditions)] if conditions or is_event else []
    goals += [(": hits", loose, which | hits)] if hits else []
    goals += [(": break", loose, breakage)] if breakage else []
    return [
        (kind, {"name": empty.name + (suffix if at else "")} | who | table)
        for at, (suffix, kind, table) in enumerate(goals)
    ]


def _who(reader: Reader, empty: bpy.types.Object) -> Table:
    target, names = empty.manyworlds.target, _names(reader, empty)
    whole = target.body if is_of_a_whole(target) else None
    if target.piece == "NUMBER":
        if not whole:
            raise Failure(f'The target "{empty.name}" is for a numbered piece, so its Body needs a Fracture')
        return {"body": f"{whole.name}.{target.piece_number.strip()}"}
    who: Table = {"body": names if len(names) > 1 else names[0]}
    if target.piece == "REGION":
        if not (region := target.piece_region):
            raise Failure(f'The target "{empty.name}" is for the pieces in a region: choose one')
        who["part"] = staging.bounds_of(region, fractures.start_of(reader, region, whole))
    return who


def _breakage(reader: Reader, empty: bpy.types.Object) -> Table:
    """It is asked of all the target's bodies together."""
    target = empty.manyworlds.target
    if target.breakage == "FRAME":
        space.check_simulated(reader.scene, target.break_frame, f'The target "{empty.name}" breaks')
    kinds: dict[str, Table] = {
        "ANY": {},
        "BROKEN": {"broken": True},
        "WHOLE": {"broken": False},
        "FRAME": {"breaks": space.time_of(target.break_frame)},
        "BOUNCE": {"breaks_on": target.break_bounce},
    }
    is_counted = target.counts_parts and target.breakage != "WHOLE"
    return kinds[target.breakage] | ({"pieces": target.parts} if is_counted else {})


def _moment(reader: Reader, target: bpy.types.PropertyGroup, kind: str) -> Table:
    time, word = space.time_of(target.frame), "time" if kind == "key" else "at"
    always = {"during": [space.time_of(reader.frames[0]), "end"]}
    moments: dict[str, Table] = {
        # A key at the end is at rest by itself.
        "END": {word: "end"} | ({"resting": True} if kind == "want" else {}),
        "FRAME": {word: time},
        "SETTLES": {"settles": time},
        "BOUNCE": {"bounce": target.bounce},
        "BOUNCE_FRAME": {"bounce": target.bounce, word: time},
        "ANYTIME": always,
    }
    beat = {"every": space.time_of(target.beat)} if target.has_beat and target.when in ON_FRAME else {}
    # Nothing goes through a hoop while it rests.
    return always if (target.place, target.when) == ("THROUGH", "END") else moments[target.when] | beat


def _counts(target: bpy.types.PropertyGroup) -> Table:
    bounces = {"bounces": target.bounces} if target.counts_bounces else {}
    return bounces | ({"turns": space.rounded(target.turns)} if target.counts_turns else {})


def _hits(reader: Reader, empty: bpy.types.Object) -> Table:
    target = empty.manyworlds.target
    others = (hit.body for hit in target.hits if hit.body)
    names = [limbs_of(it) if it in reader.ragdolls else _other(reader, empty, it) for it in others]
    if target.in_order and len(names) > 1:
        return {"hits_in_order": names}
    return {"hits": names} | ({"times": target.times} if target.counts_hits else {}) if names else {}


def _other(reader: Reader, empty: bpy.types.Object, it: bpy.types.Object) -> str:
    """The name of the body that an object is, or is part of."""
    if reader.owners.get(it) not in reader.bodies:
        raise Failure(f'The target "{empty.name}" names "{it.name}", which is not a rigid body of this scene')
    return str(reader.owners[it].name)


def _names(reader: Reader, empty: bpy.types.Object) -> list[str]:
    """That of a body with copies stands for them all."""
    target = empty.manyworlds.target
    if not target.collection and target.body in reader.ragdolls:
        return [_limb(empty)]
    chosen = set(target.collection.all_objects if target.collection else [target.body])
    if names := [it.name for it in reader.directed() if it in chosen]:
        return sorted(names, key=_in_order) if is_series(target) else names
    subject, fault = (target.collection, "has no") if target.collection else (target.body, "is not an")
    raise Failure(f'The target "{empty.name}" is for "{subject.name}", which {fault} active rigid body')


def _limb(empty: bpy.types.Object) -> str:
    """A ragdoll's own name is that of its pelvis."""
    target, rig = empty.manyworlds.target, empty.manyworlds.target.body
    if target.any_limb or not target.bone:
        return limbs_of(rig) if target.any_limb else str(rig.name)
    if name := ragdolls.limb_name(rig, target.bone):
        return name
    raise Failure(
        f'The target "{empty.name}" is for the bone "{target.bone}", which no limb of "{rig.name}" moves: '
        "choose another"
    )


def _in_order(name: str) -> list[str | int]:
    """As the outliner sorts names, with 9 before 10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def _camera(scene: bpy.types.Scene, empty: bpy.types.Object) -> bpy.types.Object:
    if not scene.camera or scene.camera.type != "CAMERA":
        raise Failure(f'The target "{empty.name}" looks through the scene\'s camera, and the scene has none')
    return scene.camera


def _place(reader: Reader, empty: bpy.types.Object) -> Table:
    target, origin = empty.manyworlds.target, empty.matrix_world.translation
    if target.place == "ANY":
        return {}
    if target.place in ON_SCREEN:
        camera = _camera(reader.scene, empty)
        if camera.data.type == "PANO":
            raise Failure(
                f'The target "{empty.name}" is on the screen of a panoramic camera: give it a place'
            )
        # The shot's camera has no shift, so the empty must be seen without it too.
        right, up, depth = world_to_camera_view(reader.scene, camera, origin) + _shift(reader.scene, camera)
        if depth <= 0:
            raise Failure(f'The target "{empty.name}" is behind the camera')
        at = {axis: space.rounded(right if axis == "x" else 1 - up) for axis in ON_SCREEN[target.place]}
        within = space.rounded(target.screen_tolerance / 100)
        return {"screen": {"camera": camera.name, "at": at, "within": within}}
    turn, tolerance = space.turn_of(empty.matrix_world), space.rounded(target.tolerance * reader.unit)
    if target.place == "THROUGH":
        radius = empty.empty_display_size * min(map(abs, space.scale_of(empty.matrix_world).xy))
        circle = {
            "center": space.direction(origin * reader.unit),
            "radius": space.rounded(radius * reader.unit),
        }
        return {"through": circle | {"direction": space.direction(turn @ Vector((0, 0, 1)))}}
    if target.place == "ROW":
        x, _, z = space.direction(turn @ Vector((target.spacing * reader.unit, 0, 0)))
        return {"in_row": {"x": x, "z": z}, "tolerance": tolerance}
    if target.place == "ON_TOP":
        if not target.under:
            raise Failure(f'The target "{empty.name}" is on top of nothing: choose a body')
        return {"on_top_of": _other(reader, empty, target.under)}
    return _spot(reader, empty, tolerance)


def _spot(reader: Reader, empty: bpy.types.Object, tolerance: float) -> Table:
    """A point or a region, of the world or beside another body."""
    target, matrix, table = empty.manyworlds.target, empty.matrix_world.copy(), {}
    if other := target.relative_to:
        table = {"relative_to": _other(reader, empty, other)}
        matrix.translation -= reader.owners[other].matrix_world.translation
    if target.place == "INSIDE":
        return table | {"inside": staging.bounds_of(empty, matrix * reader.unit)}
    x, y, z = space.direction(matrix.translation * reader.unit)
    return table | {
        "position": [x, y, z] if target.place == "EXACT" else {"x": x, "z": z},
        "tolerance": tolerance,
    }


def _shift(scene: bpy.types.Scene, camera: bpy.types.Object) -> Vector:
    """How far the picture's middle is from the camera's axis, in its widths and heights."""
    top_right, _, bottom_left, _ = camera.data.view_frame(scene=scene)
    middle, size = (top_right + bottom_left) / 2, top_right - bottom_left
    return Vector((middle.x / size.x, middle.y / size.y, 0))


def _turn(scene: bpy.types.Scene, empty: bpy.types.Object) -> Table:
    target, turn = empty.manyworlds.target, space.turn_of(empty.matrix_world)
    angle = {"angle": space.rounded(degrees(target.angle))}
    if target.turn == "UP":
        return {"up": space.direction(turn.inverted() @ Vector((0, 0, 1))), **angle}
    if target.turn == "EXACT":
        return {"rotation": space.rotation(turn), **angle}
    if target.turn in ("STANDING", "FALLEN"):
        return {"standing": True, **angle} if target.turn == "STANDING" else {"standing": False}
    if target.turn == "FACING":
        sign, letter = target.axis
        axis = space.direction(float(f"{sign}1") * (letter == it) for it in "XYZ")
        return {"facing": {"axis": axis, "toward": _camera(scene, empty).name}, **angle}
    return {}


def _sight(reader: Reader, empty: bpy.types.Object) -> Table:
    scene, target = reader.scene, empty.manyworlds.target
    lens = target.sight != "ANY" and _camera(scene, empty).data
    if lens and (lens.shift_x or lens.shift_y or lens.type == "PANO"):
        raise Failure(
            f'The target "{empty.name}" asks what a shifted or panoramic camera sees, which manyworlds cannot tell: '
            "set Seen to Either Way, or take the shift off"
        )
    if target.sight == "VISIBLE":
        seen = {"camera": _camera(scene, empty).name, "share": space.rounded(target.share / 100)}
        return {
            "visible": seen | ({"through": _other(reader, empty, target.through)} if target.through else {})
        }
    return {"hidden": _camera(scene, empty).name} if target.sight == "HIDDEN" else {}
