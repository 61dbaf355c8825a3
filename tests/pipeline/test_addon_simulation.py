"""A take of a scene as it is must move as Blender's own simulation of that scene does."""

from math import cos, radians, sin

import bpy
import numpy as np
import pytest
from harness import add_box, add_empty, animate, vertices
from sets import LOCKED, add_constraint, add_instance, limits, play_as_written, push_down

FRAMES = range(1, 37)


def ground():
    it = add_box("ground", (20, 20, 1), (0, 0, -0.5), "PASSIVE")
    it.rigid_body.collision_shape = "BOX"
    return it


def crate(location=(0, 0, 2), **settings):
    it = add_box("crate", 0.4, location, "ACTIVE")
    for name, value in {"collision_shape": "BOX", **settings}.items():
        setattr(it.rigid_body, name, value)
    return it


def floating(**settings):
    bpy.context.scene.use_gravity = False
    return crate(**settings)


def field(kind, location=(1, 0, 0), rotation=(0, 0, 0), **settings):
    bpy.ops.object.effector_add(type=kind, location=location, rotation=rotation)
    for name, value in settings.items():
        setattr(bpy.context.object.field, name, value)
    return bpy.context.object


def joined(kind, location=(0, 0, 2), **settings):
    return add_constraint(kind, ground(), crate(), location, **settings)


def dynamic_goes_on_and_off(scene):
    it = crate()
    animate(it, "rigid_body.enabled", {1: False, 5: True, 12: False, 28: True})
    animate(it, "location", {1: (0, 0, 2), 20: (2, 0, 2)})


def dynamic_is_keyed_in_a_strip(scene):
    it = crate()
    animate(it, "rigid_body.enabled", {1: False, 28: True})
    push_down(it)


def dynamic_is_driven(scene):
    crate().driver_add("rigid_body.enabled").driver.expression = "frame > 26"


def animated_goes_back_on(scene):
    it = crate()
    animate(it, "rigid_body.kinematic", {1: True, 6: False, 14: True, 28: False})
    animate(it, "location", {1: (0, 0, 2), 36: (1, 0, 2)})


def constraint_lets_go(scene):
    empty = joined("FIXED", disable_collisions=False)
    animate(empty, "rigid_body_constraint.enabled", {1: True, 10: False})


def constraint_that_is_off_still_disables_collisions(scene):
    animate(joined("FIXED"), "rigid_body_constraint.enabled", {1: True, 18: False})


def joined_bodies_collide(scene):
    joined("SLIDER", rotation=(0, radians(90), 0), disable_collisions=False)


def motor_reverses(scene):
    slider = joined("SLIDER").rigid_body_constraint
    motor = add_constraint(
        "MOTOR", slider.object1, slider.object2, (0, 0, 2), use_motor_lin=True, motor_lin_max_impulse=9
    )
    animate(motor, "rigid_body_constraint.motor_lin_target_velocity", {1: 1, 15: 1, 20: -2})


def motor_turns_a_free_body(scene):
    add_constraint("MOTOR", ground(), floating(), use_motor_ang=True)


def piston_slides_and_turns(scene):
    scene.gravity = (1, 2, -2)
    joined("PISTON", (0, 0, 2.5), **limits(lin_x=(-0.1, 0.4), ang_x=(-0.5, 0.1)))


def swings_to_the_near_limit(scene):
    scene.gravity = (0, -3, -1)
    joined("GENERIC", (0, 0, 2.5), **limits(**LOCKED | {"ang_x": (-1, 0.2), "ang_y": (-0.9, 0.1)}))


def swings_to_the_far_limit(scene):
    scene.gravity = (-3, 0, -1)
    joined("GENERIC", (0, 0, 2.5), **limits(**LOCKED | {"ang_x": (-1, 0.2), "ang_y": (-0.9, 0.1)}))


def hangs_on_springs(scene):
    scene.gravity.x = 2
    joined("GENERIC_SPRING", use_spring_x=True, use_spring_z=True, spring_stiffness_z=40)


def spring_slackens(scene):
    empty = joined("GENERIC_SPRING", use_spring_z=True, spring_damping_z=3)
    animate(empty, "rigid_body_constraint.spring_stiffness_z", {12: 100, 16: 15})


def hangs_on_an_old_spring(scene):
    joined("GENERIC_SPRING", use_spring_z=True, spring_stiffness_z=40, spring_type="SPRING1")


def location_is_locked(scene):
    scene.gravity.x = 1
    crate().lock_location[2] = True


def gravity_turns(scene):
    crate()
    animate(scene, "gravity", {1: (0, 0, 0), 10: (0, 0, 0), 11: (0, 0, -5), 24: (3, 0, 4)})


def gravity_weight_is_keyed(scene):
    crate()
    animate(scene, "rigidbody_world.effector_weights.gravity", {1: 0, 20: 0, 30: 1})


def speed_stops(scene):
    crate()
    animate(scene, "rigidbody_world.time_scale", {10: 1, 14: 0})


def cache_starts_late_and_ends_early(scene):
    animate(crate(), "location", {1: (-1, 0, 2), 10: (0, 0, 2)})
    scene.rigidbody_world.point_cache.frame_start, scene.rigidbody_world.point_cache.frame_end = 15, 25


def cache_starts_before_the_scene(scene):
    crate(), ground()
    scene.frame_start = 8


def sleeps_until_it_is_hit(scene):
    ground(), crate((0, 0, 0.5), use_deactivation=True, use_start_deactivated=True)
    add_box("stone", 0.4, (0, 0, 2.5), "ACTIVE").rigid_body.collision_shape = "BOX"


def collision_collections_change(scene):
    ground(), add_box("shelf", (1, 1, 0.1), (0, 0, 1.6), "PASSIVE")
    layers = {frame: [at == layer for at in range(20)] for frame, layer in ((1, 1), (13, 0))}
    animate(crate(), "rigid_body.collision_collections", layers)


def slides_down_a_ramp(scene):
    tilt, slope = radians(20), ground()
    slope.location = (0, 0, 0)
    slope.rotation_euler = crate((0.7 * sin(tilt), 0, 0.7 * cos(tilt))).rotation_euler = (0, tilt, 0)


def is_damped(scene):
    crate(linear_damping=0.95)


def is_wholly_damped(scene):
    crate(linear_damping=1)


def spin_is_damped(scene):
    pair = ground(), floating(angular_damping=0.9)
    motor = add_constraint("MOTOR", *pair, use_motor_ang=True, motor_ang_target_velocity=3)
    animate(motor, "rigid_body_constraint.enabled", {1: True, 8: False})


def is_pushed_along_a_path(scene):
    ground(), crate((0, 0, 0.2), friction=1)
    pusher, curve = add_box("pusher", 0.4, (-0.6, 0, 0.22), "PASSIVE"), bpy.data.curves.new("path", "CURVE")
    pusher.rigid_body.kinematic, pusher.rigid_body.collision_shape = True, "BOX"
    curve.dimensions, curve.use_path, curve.path_duration = "3D", True, 36
    points = curve.splines.new("POLY").points
    points.add(1)
    points[1].co = (1, 0, 0, 1)
    pusher.parent = bpy.data.objects.new("path", curve)
    scene.collection.objects.link(pusher.parent)
    curve.driver_add("eval_time").driver.expression = "frame"


def lands_in_a_collection_instance(scene):
    add_instance(ground()), crate()


def wind_blows(scene):
    floating(mass=0.5), field("WIND", rotation=(0.5, 1, 0), strength=30)


def wind_gusts(scene):
    floating(), animate(field("WIND"), "field.strength", {5: 0, 10: 100, 15: 0})
    scene.rigidbody_world.effector_weights.wind = 0.5


def force_falls_off(scene):
    reach = {"use_min_distance": True, "distance_min": 1, "use_max_distance": True, "distance_max": 3}
    floating(), field("FORCE", strength=300, falloff_power=2, **reach)


def force_moves(scene):
    floating(), animate(field("FORCE", strength=-40), "location", {1: (2, 0, 2), 36: (0, 3, 2)})


def vortex_swirls(scene):
    floating(), field("VORTEX", strength=10)


def harmonic_pulls(scene):
    floating(), field("HARMONIC", strength=200, harmonic_damping=0.02, rest_length=0.5)


def swings_only_in_its_plane(scene):
    scene.gravity = (2, 1, -4)
    it = joined("POINT", (0, 0, 2.3)).rigid_body_constraint.object2
    it.lock_location[1], it.lock_rotation = True, (True, False, True)


def drag_slows_a_fall(scene):
    crate(), field("DRAG", linear_drag=0.1, quadratic_drag=1.5)


def fields_that_are_left_out_do_nothing(scene):
    floating(), field("TURBULENCE", strength=50), field("CHARGE", strength=50)
    scene.rigidbody_world.effector_weights.turbulence = 0
    field("WIND", strength=50).hide_viewport = True


SCENES = [
    dynamic_goes_on_and_off,
    dynamic_is_keyed_in_a_strip,
    dynamic_is_driven,
    animated_goes_back_on,
    constraint_lets_go,
    constraint_that_is_off_still_disables_collisions,
    joined_bodies_collide,
    motor_reverses,
    motor_turns_a_free_body,
    piston_slides_and_turns,
    swings_to_the_near_limit,
    swings_to_the_far_limit,
    hangs_on_springs,
    spring_slackens,
    hangs_on_an_old_spring,
    location_is_locked,
    gravity_turns,
    gravity_weight_is_keyed,
    speed_stops,
    cache_starts_late_and_ends_early,
    cache_starts_before_the_scene,
    sleeps_until_it_is_hit,
    collision_collections_change,
    slides_down_a_ramp,
    is_damped,
    is_wholly_damped,
    spin_is_damped,
    is_pushed_along_a_path,
    lands_in_a_collection_instance,
    wind_blows,
    wind_gusts,
    force_falls_off,
    force_moves,
    vortex_swirls,
    harmonic_pulls,
    swings_only_in_its_plane,
    drag_slows_a_fall,
    fields_that_are_left_out_do_nothing,
]


def simulated(frame):
    """Blender's step races with the keys on its settings. A subframe sets those first, and takes no step."""
    bpy.context.scene.frame_set(frame, subframe=0.01)
    return vertices("crate", frame)


@pytest.mark.parametrize("build", SCENES)
def test_a_take_moves_as_blenders_own_simulation_does(addon, build):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]
    build(scene)
    blenders = np.array([simulated(frame) for frame in FRAMES])
    play_as_written(addon)
    scene.rigidbody_world.enabled = False
    ours = np.array([vertices("crate", frame) for frame in FRAMES])
    # Blender's steps are coarse, and its contacts give a little.
    assert abs(ours - blenders).max() < 0.02 + 0.02 * abs(blenders - blenders[0]).max()


def keyed(path, first, last):
    return lambda: animate(crate(), path, {1: first, 20: last})


def grows():
    crate(), animate(ground(), "scale", {1: (1, 1, 1), 20: (1, 1, 2)})


def deforms():
    crate()
    it = ground()
    it.rigid_body.collision_shape, it.rigid_body.use_deform = "MESH", True
    it.modifiers.new("swell", "DISPLACE")
    animate(it, 'modifiers["swell"].strength', {1: 0, 20: 1})


def has_a_moving_child():
    body, child = crate(), add_box("wheel", 0.1, (0, 0, 0))
    child.parent = body
    animate(child, "location", {1: (0, 0, 0), 20: (1, 0, 0)})


def is_frozen_after_a_throw():
    it = crate()
    animate(it, "rigid_body.kinematic", {1: True, 5: False})
    animate(it, "rigid_body.enabled", {1: True, 15: False})


REFUSED = {
    'Mass changes on "crate"': keyed("rigid_body.mass", 1, 2),
    'Friction changes on "crate"': keyed("rigid_body.friction", 0, 1),
    'Damping changes on "crate"': keyed("rigid_body.linear_damping", 0, 1),
    '"crate" has a Bounciness above 1': lambda: crate(restitution=2),
    '"crate" has its rotation locked on one axis': lambda: setattr(
        crate(), "lock_rotation", (True, False, False)
    ),
    '"crate" is Animated at one time': is_frozen_after_a_throw,
    '"crate" is active within the collection instance': lambda: add_instance(crate()),
    '"ground" changes its size': grows,
    '"ground" is Deforming': deforms,
    '"wheel" moves on "crate"': has_a_moving_child,
    '"fixed" changes while it is Breakable': lambda: animate(
        joined("FIXED", use_breaking=True), "rigid_body_constraint.breaking_threshold", {1: 5, 20: 1}
    ),
    '"Turbulence" is of a kind': lambda: (crate(), field("TURBULENCE")),
    '"Wind" has a setting .* Noise': lambda: (crate(), field("WIND", noise=1)),
    '"Wind" falls off': lambda: (crate(), field("WIND", falloff_power=1)),
    '"Force" is carried by a simulated body': lambda: setattr(field("FORCE"), "parent", crate()),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_would_change_the_motion_and_cannot_be_sent_is_refused(addon, message):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]
    REFUSED[message]()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.manyworlds.solve()
    assert not addon.shot.path_of(scene).exists()


@pytest.mark.parametrize("shape", ["BOX", "CONVEX_HULL", "MESH"])
def test_a_child_with_no_rigid_body_lands_on_the_ground_and_freezing_keeps_that(addon, shape):
    ground()
    body, holder = crate((0, 0, 0.5), collision_shape=shape), add_empty("holder", (0, 0, -0.1))
    foot, cutter = add_box("foot", (0.3, 0.3, 0.1), (0, 0, -0.09)), add_box("cutter", 1, (0, 0, 0))
    holder.parent, foot.parent, cutter.parent, cutter.display_type = body, holder, body, "WIRE"
    before = play_as_written(addon)["crate"].positions
    assert vertices("foot", 1060)[:, 2].min() == pytest.approx(0, abs=1e-3)
    bpy.context.view_layer.objects.active = body
    bpy.ops.manyworlds.freeze_collider()
    foot.scale.z = 3
    assert np.array_equal(play_as_written(addon)["crate"].positions, before)
    body.manyworlds.children_collide = False
    assert play_as_written(addon)["crate"].positions[-1, 2] == pytest.approx(0.2, abs=1e-3)


def test_a_pair_bounces_by_the_product_of_its_bouncinesses(addon):
    """Blender's own bounces scatter widely around this, by where in a substep the ball lands."""
    ground().rigid_body.restitution = 0.5
    crate((0, 0, 1.2), collision_shape="SPHERE", restitution=0.9, linear_damping=0)
    assert play_as_written(addon)["crate"].positions[12:, 2].max() - 0.2 == pytest.approx(0.45**2, abs=3e-3)


def test_each_instance_collides_where_it_is_seen(addon):
    shelf = add_box("shelf", (1, 1, 0.2), (5, 0, 0), "PASSIVE")
    inner = add_instance(shelf)
    inner.instance_collection.instance_offset = (5, 0, 0)
    outer = add_instance(inner)
    outer.location, outer.scale = (0, 0, 0.5), (1, 1, 2)
    crate()
    assert play_as_written(addon)["crate"].positions[-1] == pytest.approx((0, 0, 0.9), abs=1e-3)


def test_a_named_material_takes_the_place_of_the_rigid_bodys_friction(addon):
    slides_down_a_ramp(bpy.context.scene)
    body = bpy.data.objects["crate"]
    body.rigid_body.linear_damping, slides = 0, {}
    for item in body.manyworlds.bl_rna.properties["material"].enum_items[1:]:
        body.manyworlds.material = bpy.data.objects["ground"].manyworlds.material = item.identifier
        positions = play_as_written(addon)["crate"].positions
        slides[item.name] = np.linalg.norm(positions[24] - positions[0])
    # The manual gives ice a friction of 0.03.
    assert slides["Ice"] == pytest.approx(9.81 * (sin(radians(20)) - 0.03 * cos(radians(20))) / 2, rel=0.01)
    assert slides["Rubber"] < 1e-3
