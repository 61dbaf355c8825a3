//! Goals that are asked through a camera.

use eframe::egui::{Key, Modifiers, vec2};
use manyworlds_shot::{Condition, Region};
use nalgebra::Vector3;

use super::{Artist, BALL};

const CAMERA: &str = "[[camera]]\nname = 'main'\nposition = [0.5, 0.4, 3]\nfov = 40\n";

#[test]
fn a_click_in_the_picture_sends_a_body_there_and_leaving_the_camera_brings_the_view_back() {
    let mut artist = Artist::open(&[BALL, CAMERA].concat());
    let view = artist.session().view;
    artist.go_to_frame(1007);
    artist.press(Modifiers::NONE, Key::Num0);
    artist.click("Place on screen");
    let spot = artist.on_screen(artist.position("ball") + Vector3::new(0.1, -0.1, 0.0));
    artist.click_at(spot);
    // The leeway is a hundredth of the picture's height.
    assert!(artist.on_screen(artist.position("ball")).distance(spot) < 4.0, "{}", artist.text());

    let further = spot + vec2(-25.0, 0.0);
    artist.drag(artist.on_screen(artist.position("ball")), further);
    assert!(artist.meets_the_goals() && !artist.text().split("[[key]]").nth(1).unwrap().contains("position"));
    artist.press(Modifiers::NONE, Key::Num0);
    assert_eq!(artist.session().view, view);
}

#[test]
fn a_clicked_side_and_visibility_are_asked_of_one_copy_which_the_report_names() {
    // The first is hidden by the wall, and the second has its back to the camera.
    let shot = "duration = 0.25\nbody = [{ name = 'floor', plane = true },
        { name = 'wall', fixed = true, box = [0.5, 1, 0.1], position = [-0.2, 0.5, 0.5] },
        { name = 'tin', box = [0.2, 0.3, 0.2], copies = [{ position = [-0.3, 0.15, 0] },
          { position = [0.5, 0.15, 0], rotation = [0, 180, 0] }, { position = [0.8, 0.15, 0] }] }]\n";
    let mut artist = Artist::open(&[shot, CAMERA].concat());
    artist.press(Modifiers::NONE, Key::Num0);
    artist.click("Face the camera");
    artist.click_at(artist.on_screen([0.8, 0.15, 0.1]));
    artist.click("Keep visible");
    let goal = "[[want]]\nbody = \"tin\"\nat = \"end\"\nresting = true\n\
                facing = { axis = \"+z\", toward = \"main\" }\nvisible = \"main\"\n";
    assert!(artist.text().ends_with(goal), "{}", artist.text());
    assert!(artist.shows("In this world, tin.3 meets it"));
}

#[test]
fn a_rectangle_that_is_drawn_through_a_camera_is_of_that_cameras_picture() {
    let mut artist = Artist::open(&[BALL, CAMERA].concat());
    artist.press(Modifiers::NONE, Key::Num0);
    artist.click("Want");
    // From the middle of the picture, half way to its bottom and as far to the right.
    let half = 3.0 * 20_f64.to_radians().tan();
    artist
        .drag(artist.on_screen([0.5, 0.4, 0.0]), artist.on_screen([0.5 + half / 2.0, 0.4 - half / 2.0, 0.0]));
    let Condition::Inside(Region::Frustum { camera, rect }) = &artist.session().shot().goals[0].conditions[0]
    else {
        panic!("{}", artist.text())
    };
    let expected = [0.5, 0.5, 0.5 + 0.25 * 9.0 / 16.0, 0.75];
    assert!(
        camera.name == "main" && rect.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3),
        "{rect:?}"
    );
}

#[test]
fn an_animated_camera_is_moved_to_the_view_and_its_other_keyframes_look_where_they_did() {
    let camera = "[[camera]]\nname = 'main'\nlook_at = [0, 0, 0]\n\
                  animation = [{ time = 0, position = [3, 0, 0] }, { time = 1, position = [0, 0, 3] }]\n";
    let mut artist = Artist::open(&[BALL, camera].concat());
    let view = artist.session().view.pose;
    artist.go_to_frame(1013);
    artist.click("main");
    artist.click("Move to this view");
    let pose = |time| artist.session().shot().cameras[0].pose(time);
    let moved = view.inv_mul(&pose(0.5));
    assert!(moved.translation.vector.norm() < 1e-5 && moved.rotation.angle() < 1e-4, "{}", artist.text());
    assert!((pose(0.0) * -Vector3::z() + Vector3::x()).norm() < 1e-4);
}

#[test]
fn a_new_keyframe_has_angles_that_go_on_from_those_around_it() {
    let camera = "[[camera]]\nname = 'main'\n\
                  animation = [{ time = 0, rotation = [0, 0, 0] }, { time = 1, rotation = [0, 840, 0] }]\n";
    let mut artist = Artist::open(&[BALL, camera].concat());
    artist.go_to_frame(1013);
    artist.click("main");
    artist.click("Move to this view");
    let written = artist.session().document.value("camera.0.animation.1", "rotation").unwrap();
    let yaw = crate::document::edit::as_numbers(written, 3).unwrap()[1];
    let pose = artist.session().shot().cameras[0].pose(0.5);
    assert!((yaw - 420.0).abs() <= 180.0, "{}", artist.text());
    assert!(artist.session().view.pose.rotation.angle_to(&pose.rotation) < 1e-4, "{}", artist.text());
}

#[test]
fn a_zoom_is_keyed_in_the_inspector_and_the_picture_follows_it() {
    let mut artist = Artist::open(&[BALL, CAMERA].concat());
    artist.click("main");
    artist.add_field("Camera", "Use zoom keys");
    assert!(artist.text().contains("fov = [{ time = \"1001f\", fov = 40"), "{}", artist.text());

    let zoom = CAMERA.replace("40", "[{ time = '1001f', fov = 40 }, { time = '1013f', fov = 20 }]");
    let mut artist = Artist::open(&[BALL, &zoom].concat());
    artist.press(Modifiers::NONE, Key::Num0);
    let rise = |artist: &Artist| artist.on_screen([0.5, 0.4, 0.0]).y - artist.on_screen([0.5, 0.6, 0.0]).y;
    let wide = rise(&artist);
    artist.go_to_frame(1013);
    let expected = 20_f32.to_radians().tan() / 10_f32.to_radians().tan();
    assert!((rise(&artist) / wide - expected).abs() < 1e-3);
}

#[test]
fn a_set_opens_framed_on_what_happens_and_lists_its_camera() {
    let mut artist = Artist::open(BALL);
    let stage = "#usda 1.0\n(metersPerUnit = 1)\n\
        def Cube \"Ground\" {\n double size = 200\n double3 xformOp:translate = (0, -101, 0)\n\
        uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}\n\
        def Camera \"Lens\" {\n}\n";
    std::fs::write(artist.path("set.usda"), stage).unwrap();
    let import = "[import]\nfile = 'set.usda'\nfixed = true\n";
    std::fs::write(artist.path("staged.toml"), [BALL, import].concat()).unwrap();
    artist = artist.restart(Some("staged.toml"));
    assert!(artist.session().view.distance < 20.0, "{}", artist.session().view.distance);
    artist.press(Modifiers::NONE, Key::A);
    assert!(artist.session().view.distance > 200.0);

    artist.click("Lens");
    assert_eq!(artist.session().looked_through().unwrap().name, "Lens");
}
