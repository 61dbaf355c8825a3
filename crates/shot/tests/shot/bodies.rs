use std::f64::consts::{FRAC_PI_2, PI};

use manyworlds_physics::{ForceKind, JointKind, Role, Shape};
use manyworlds_shot::{FrameRate, VisualShape};
use nalgebra::Vector3;

use crate::{assert_close, assert_near, build};

#[test]
fn angles_turn_about_the_fixed_x_then_y_then_z() {
    let shot = build("[[body]]\nname = 'a'\nsphere = 1\nrotation = [90, 90, 0]\nspin = [0, 180, 0]", &[]);
    let body = &shot.scene.blueprint().bodies[0];
    assert_near(body.pose.rotation * Vector3::y(), [1.0, 0.0, 0.0]);
    assert_near(body.spin, [0.0, PI, 0.0]);
}

#[test]
fn parts_add_their_mass_where_they_stand() {
    let parts =
        "parts = [{ box = [1, 1, 1] }, { box = [1, 3, 1], position = [2, 0, 0], rotation = [0, 0, 90] }]";
    let mass =
        build(&format!("[[body]]\nname = 'a'\ndensity = 3\n{parts}"), &[]).scene.blueprint().bodies[0].mass;
    assert_close(mass.mass, 12.0);
    assert_near(mass.center, [1.5, 0.0, 0.0]);
    assert_near(mass.inertia.diagonal(), [2.0, 17.0, 17.0]);
}

#[test]
fn a_collider_has_the_mass_and_the_shown_shape_changes_no_motion() {
    let with = |shape: &str| build(&format!("[[body]]\nname = 'a'\ncollider.sphere = 0.5\n{shape}"), &[]);
    let shot = with("box = [1, 1, 1]\ncolor = '#FF8000'");
    let (body, visual) = (&shot.scene.blueprint().bodies[0], &shot.bodies[0].visuals[0]);
    assert!(matches!(
        (&body.parts[0].shape, &visual.geometry),
        (Shape::Sphere { .. }, VisualShape::Box { .. })
    ));
    assert_close(body.mass.mass, 1000.0 * PI / 6.0);
    assert_eq!(visual.color, Some([255, 128, 0]));
    assert_eq!(shot.motion_key, with("sphere = 2").motion_key);
}

#[test]
fn a_hull_fills_the_gap_between_parts() {
    let parts = "parts = [{ box = [1, 1, 1] }, { box = [1, 1, 1], position = [3, 0, 0] }]";
    let shot = build(&format!("[[body]]\nname = 'a'\ncollider = 'hull'\n{parts}"), &[]);
    assert_close(shot.scene.blueprint().bodies[0].mass.mass, 4000.0);
}

#[test]
fn a_keyframe_without_a_position_lies_between_its_neighbours() {
    let keys = "{ time = 0, position = [0, 0, 0] }, { time = 1, rotation = [0, 90, 0] }, { time = 4, position = [8, 0, 0] }";
    let shot = build(&format!("[[body]]\nname = 'a'\nsphere = 1\nrelease = 1.5\nanimation = [{keys}]"), &[]);
    let Role::Animated { keyframes, release: Some(1.5) } = &shot.scene.blueprint().bodies[0].role else {
        panic!()
    };
    assert_near(keyframes[1].position, [2.0, 0.0, 0.0]);
    assert_near(keyframes[2].rotation.scaled_axis(), [0.0, FRAC_PI_2, 0.0]);
}

const PAIR: &str = "[[body]]\nname = 'a'\nsphere = 0.1\n\
                    [[body]]\nname = 'b'\nsphere = 0.1\nposition = [0, -2, 0]\nrotation = [0, 0, 90]\n";

#[test]
fn a_joint_measures_its_last_body_and_takes_degrees() {
    let joint = "[[joint]]\nkind = 'Ball'\nbodies = ['a', 'b']\nanchor = [0, -1, 0]\nside = [1, 1, 0]\nswing = [90, 45]\n\
                 spring = { stiffness = 2, rest = 90 }\nmotor = { speed = 180 }";
    let shot = build(&format!("{PAIR}{joint}"), &[]);
    let joint = &shot.scene.blueprint().joints[0];
    assert_eq!((joint.kind, joint.base, joint.body), (JointKind::Ball, Some(0), 1));
    assert_near(joint.axis, [0.0, -1.0, 0.0]);
    assert_near(joint.side, [1.0, 0.0, 0.0]);
    assert_eq!(joint.swing, Some([FRAC_PI_2, PI / 4.0]));
    let (spring, motor) = (joint.spring.unwrap(), joint.motor.unwrap());
    assert_close(spring.stiffness * spring.rest, 180.0);
    assert_eq!((motor.speed, motor.strength), (PI, f64::INFINITY));
}

#[test]
fn a_spring_starts_at_rest_and_forces_get_names_of_their_own() {
    let push = "[[push]]\nbody = 'a'\nforce = [1, 0, 0]\n";
    let spring = "[[spring]]\nbodies = ['b']\nanchors = [[1, -2, 0], [1, 3, 0]]\nstiffness = 5";
    let shot = build(&format!("{PAIR}{push}{push}{spring}"), &[]);
    let forces = &shot.scene.blueprint().forces;
    assert_eq!(Vec::from_iter(forces.iter().map(|force| &force.name)), ["a.push", "a.push2", "b.spring"]);
    let ForceKind::Spring(spring) = forces[2].kind else { panic!() };
    assert_close(spring.length, 5.0);
    assert_near(spring.points[0], [0.0, -1.0, 0.0]);
    assert_near(spring.points[1], [1.0, 3.0, 0.0]);
}

#[test]
fn frame_rates_are_exact_ratios() {
    let rates = [
        ("25", (25, 1)),
        ("'24'", (24, 1)),
        ("12.5", (25, 2)),
        ("23.976", (24_000, 1001)),
        ("'30000 / 1001'", (30_000, 1001)),
    ];
    for (typed, (frames, seconds)) in rates {
        assert_eq!(build(&format!("fps = {typed}"), &[]).fps, FrameRate { frames, seconds });
    }
    let shot = build("fps = 23.976", &[]);
    assert_eq!((shot.last_frame(), shot.end_time()), (48, 2.002));
}
