//! Building a shot.

use eframe::egui::{Event, Key, Modifiers, PointerButton, vec2};
use manyworlds_physics::{JointKind, Role, Shape};
use nalgebra::{UnitQuaternion, Vector3};

use super::{Artist, DIE};
use crate::session::Item;
use crate::ui::inspector::addable_fields;
use crate::{Addition, UiCommand};

pub const TETRAHEDRON: &str =
    "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 0.2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const START: Vector3<f64> = Vector3::new(0.0, 0.6, 0.0);

#[test]
fn the_start_screen_opens_an_example_or_a_recent_file() {
    let mut artist = Artist::open("duration = 1\n[[body]]\nname = 'pea'\nsphere = 0.01\n").restart(None);
    artist.click("Example: die");
    assert_eq!((artist.text().as_str(), artist.shows("Example: die")), (DIE, false));
    let mut artist = artist.restart(None);
    artist.click("shot.toml");
    assert_eq!(artist.session().shot().bodies[0].name, "pea");
}

#[test]
fn a_move_along_an_axis_snaps_and_saving_changes_only_that_line() {
    let mut artist = Artist::open(DIE);
    artist.click_at(artist.on_screen(START));
    let along = (artist.on_screen(START + Vector3::x() * 0.1) - artist.on_screen(START)).normalized();
    let handle = artist.on_screen(START) + along * 50.0;
    artist.click("Snap");
    artist.drag(handle, handle + along * 90.0 + along.rot90() * 20.0);
    let x = artist.body("die").pose.translation.x;
    assert!(x > 0.05 && (x * 100.0 - (x * 100.0).round()).abs() < 1e-9, "{x}");

    artist.press(Modifiers::COMMAND, Key::S);
    assert_eq!(artist.read("shot.toml"), DIE.replace("[0.0, 0.6, 0.0]", &format!("[{x:?}, 0.6, 0.0]")));
}

#[test]
fn a_ring_turns_a_body_the_way_that_the_pointer_goes_round() {
    let mut artist = Artist::open(&DIE.replace("[17, 29, 40]", "[0, 0, 0]"));
    artist.click("die");
    for key in [Key::Num1, Key::F, Key::R] {
        artist.press(Modifiers::NONE, key);
    }
    // Seen from +Z, a quarter turn anticlockwise.
    let centre = artist.on_screen(START);
    artist.drag(centre + vec2(41.0, -41.0), centre + vec2(-41.0, -41.0));
    let expected = UnitQuaternion::from_scaled_axis(Vector3::z() * std::f64::consts::FRAC_PI_2);
    assert!(artist.body("die").pose.rotation.angle_to(&expected) < 1e-3);
}

#[test]
fn a_scale_handle_stretches_one_side_and_escape_gives_a_drag_up() {
    let text = DIE.replace("[17, 29, 40]", "[0, 0, 0]");
    let mut artist = Artist::open(&text);
    artist.click("die");
    for key in [Key::Num1, Key::F, Key::S] {
        artist.press(Modifiers::NONE, key);
    }
    let [from, to] = [60.0, 120.0].map(|x| artist.on_screen(START) + vec2(x, 0.0));
    artist.hold(PointerButton::Primary, from, &[from.lerp(to, 0.5), to]);
    assert_ne!(artist.text(), text);
    artist.harness.key_press(Key::Escape);
    artist.release(PointerButton::Primary, to);
    assert_eq!(artist.text(), text);

    artist.drag(from, to);
    let Shape::Cuboid { half_size } = artist.body("die").parts[0].shape else { panic!("not a box") };
    assert_eq!(half_size, Vector3::new(0.1, 0.05, 0.05));
}

#[test]
fn the_throw_arrow_aims_the_start_velocity_and_shows_its_spread() {
    let mut artist = Artist::open(&DIE.replace("[1.5, 0.0, 0.0]", "[0.0, 0.0, 0.0]"));
    artist.press(Modifiers::NONE, Key::Num1);
    artist.click("Throw");
    artist.drag(artist.on_screen(START), artist.on_screen(START) + vec2(80.0, -40.0));
    let velocity = artist.body("die").velocity;
    assert!(
        velocity.x > 0.0 && (velocity.x / velocity.y - 2.0).abs() < 0.02 && velocity.z == 0.0,
        "{velocity}"
    );
    assert!((artist.position_at("die", 0.25).x - 0.25 * velocity.x).abs() < 1e-9);
    assert!(!artist.session().playback.spread.is_empty());
}

#[test]
fn a_gizmo_sets_a_keyframe_of_an_animated_body() {
    let paddle = "[[body]]\nname = 'paddle'\nbox = [0.3, 0.1, 0.1]\nanimation = [{ time = 0, position = [1, 0.3, 0] }]\n";
    let mut artist = Artist::open(&(DIE.to_owned() + paddle));
    artist.go_to_frame(24);
    artist.drag(artist.on_screen([1.0, 0.3, 0.0]), artist.on_screen([0.8, 0.3, 0.0]));
    let Role::Animated { keyframes, .. } = &artist.body("paddle").role else { panic!("not animated") };
    assert_eq!(
        Vec::from_iter(keyframes.iter().map(|it| (it.time, (it.position.x * 100.0).round()))),
        [(0.0, 100.0), (1.0, 80.0)]
    );
}

#[test]
fn a_dropped_mesh_is_added_by_a_path_that_survives_saving_elsewhere() {
    let mut artist = Artist::open(DIE);
    std::fs::write(artist.path("my \"rock\".obj"), TETRAHEDRON).unwrap();
    artist.drop_file("my \"rock\".obj");
    artist.click("Part of the set");
    assert!(matches!(artist.body("my \"rock\"").role, Role::Fixed));

    std::fs::create_dir(artist.path("deeper")).unwrap();
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    artist.enter_file_name("deeper/other");
    let shot = manyworlds_shot::Shot::load(&artist.path("deeper/other.toml")).unwrap();
    assert_eq!(Vec::from_iter(shot.source.files.keys()), ["../my \"rock\".obj"]);
}

#[test]
fn a_broken_mesh_is_refused_with_its_cause_and_changes_nothing() {
    let mut artist = Artist::open(DIE);
    std::fs::write(artist.path("broken.obj"), "v 0 0 0\nf 1 2 3\n").unwrap();
    artist.drop_file("broken.obj");
    artist.click("A prop");
    assert!(artist.shows("broken.obj") && artist.text() == DIE);
}

#[test]
fn a_typed_value_is_set_and_one_that_the_shot_refuses_shows_its_cause() {
    let mut artist = Artist::open(DIE);
    artist.click("die");
    artist.fill_in("Velocity y", "2.5");
    assert_eq!(artist.body("die").velocity, Vector3::new(1.5, 2.5, 0.0));

    artist.harness.state_mut().send(UiCommand::Toggle(crate::Switch::Text));
    artist.settle();
    artist.click("The shot's TOML");
    artist.harness.key_press_modifiers(Modifiers::COMMAND, Key::End);
    artist.harness.event(Event::Text("fricton = 1".into()));
    artist.settle();
    assert!(artist.shows("unknown key `fricton`") && artist.shows("did you mean `friction`"));
}

pub fn assert_every_addable_field_is_valid(artist: &Artist) {
    let session = artist.session();
    for (label, edits) in addable_fields(session) {
        let mut toml = session.document.toml().unwrap().clone();
        edits.into_iter().for_each(|edit| edit.apply(&mut toml));
        let source = manyworlds_shot::Source { text: toml.to_string(), ..session.shot().source.clone() };
        assert_eq!(
            manyworlds_shot::Shot::build(&source, None).err(),
            None,
            "{label} of {:?}",
            session.selected
        );
    }
}

#[test]
fn everything_that_can_be_added_makes_a_valid_shot() {
    use Addition::*;
    let mut artist = Artist::open(&DIE.replace("3.0", "0.5"));
    let bodies =
        [Camera, Die, Box, Sphere, Capsule, Cylinder, Plane, Joint, Push, Torque, Spring, Field, Pair];
    let goals = [WantBox, WantSphere, WantFace, WantHit, AvoidBox, AvoidSphere, AvoidHit, Key];
    let goals = goals.into_iter().chain([WantVisible, WantBounces, KeyBounce]);
    for addition in bodies.into_iter().chain(goals) {
        let before = artist.session().document.depth();
        artist.harness.state_mut().send(UiCommand::Add(addition));
        artist.settle();
        assert_eq!(
            (artist.session().document.depth(), &artist.session().problem),
            (before + 1, &None),
            "{addition:?}"
        );
        assert_every_addable_field_is_valid(&artist);
        if addition != Camera {
            artist.harness.state_mut().send(UiCommand::Undo);
            artist.settle();
        }
    }
}

#[test]
fn a_joint_changes_kind_and_follows_its_body_through_a_rename_and_a_delete() {
    let joint = "\n[[joint]]\nkind = 'ball'\nbodies = ['die']\nanchor = [0, 1, 0]\nswing = 40\n";
    let mut artist = Artist::open(&(DIE.to_owned() + joint));
    artist.click("ball joint: die");
    for kind in ["rope", "generic", "hinge"] {
        artist.click("Kind");
        artist.click(kind);
        assert_eq!(artist.session().problem, None, "{kind}");
        assert_every_addable_field_is_valid(&artist);
    }
    artist.click("die");
    artist.fill_in("Name", "bob");
    assert_eq!(
        (artist.session().selected.clone(), &artist.session().problem),
        (Item::Body("bob".into()), &None)
    );
    assert_eq!(artist.session().shot().scene.blueprint().joints[0].kind, JointKind::Hinge);

    artist.press(Modifiers::NONE, Key::Delete);
    assert_eq!(artist.text(), DIE[..DIE.find("\n# The hero").unwrap()]);
}

#[test]
fn a_file_changed_outside_is_read_again_and_undo_brings_back_the_edits() {
    let mut artist = Artist::open(DIE);
    artist.fill_in("Duration", "2");
    std::fs::write(artist.path("shot.toml"), DIE.replace("3.0", "1.25")).unwrap();
    artist.wait_for(|artist| artist.session().shot().duration == 1.25);
    assert!(!artist.session().document.is_changed());
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.session().shot().duration, 2.0);
}

#[test]
fn a_mesh_changed_outside_is_read_again() {
    let mut artist = Artist::open(DIE);
    std::fs::write(artist.path("rock.obj"), TETRAHEDRON).unwrap();
    artist.drop_file("rock.obj");
    artist.click("A prop");
    let mass = artist.body("rock").mass.mass;
    std::fs::write(artist.path("rock.obj"), TETRAHEDRON.replace("v 0.2", "v 0.40")).unwrap();
    artist.wait_for(|artist| (artist.body("rock").mass.mass / mass - 2.0).abs() < 1e-6);
}
