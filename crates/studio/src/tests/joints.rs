//! Joints in the viewport: where new ones go, their handles, and how they follow their bodies.

use eframe::egui::{Key, Modifiers};
use manyworlds_physics::Joint;
use nalgebra::Vector3;

use super::Artist;
use crate::session::Item;

const DOOR: &str = "\
duration = 0.2
gravity = [0, 0, 0]

[[body]]
name = 'door'
box = [0.8, 2, 0.04]
position = [1, 1, 0]

[[body]]
name = 'post'
box = [0.1, 2, 0.1]
position = [1.46, 1, 0]
fixed = true
";

#[track_caller]
fn joint(artist: &Artist) -> Joint {
    assert_eq!(artist.session().problem, None);
    artist.session().shot().scene.blueprint().joints[0].clone()
}

#[track_caller]
fn assert_near(found: Vector3<f64>, expected: [f64; 3]) {
    assert!((found - Vector3::from(expected)).norm() < 1e-4, "{found:?} is not {expected:?}");
}

#[test]
fn a_hinge_goes_on_the_edge_by_its_post_and_stays_there_as_the_door_is_moved_turned_and_resized() {
    let mut artist = Artist::open_tall(DOOR);
    artist.harness.state_mut().session.select(["post", "door"].map(|name| Item::Body(name.into())));
    artist.click_through(&["Add", "Joint", "Hinge"]);
    assert_eq!(joint(&artist).base, Some(1));
    assert_near(joint(&artist).anchor, [1.4, 1.0, 0.0]);
    assert_near(joint(&artist).axis, [0.0, 1.0, 0.0]);

    artist.click("door");
    artist.fill_in("Position z", "2");
    artist.fill_in("Rotation z", "90");
    artist.fill_in("Box x", "1");
    assert_near(joint(&artist).anchor, [1.0, 1.5, 2.0]);
    assert_near(joint(&artist).axis, [-1.0, 0.0, 0.0]);
    (0..3).for_each(|_| artist.press(Modifiers::COMMAND, Key::Z));
    assert_near(joint(&artist).anchor, [1.4, 1.0, 0.0]);
}

#[test]
fn a_pivot_is_clicked_and_the_end_of_its_limit_is_dragged_round_the_arc() {
    let hinge =
        "[[joint]]\nkind = 'hinge'\nbodies = 'door'\nanchor = [0.6, 1, 0]\naxis = 'y'\ntwist = [-20, 100]\n";
    let mut artist = Artist::open(&format!("{DOOR}{hinge}"));
    artist.click_at(artist.on_screen([0.6, 1.0, 0.0]));
    assert_eq!(artist.session().selected, Item::Table("joint", 0));
    artist.press(Modifiers::NONE, Key::Num7);
    let (pivot, end) = (artist.on_screen([0.6, 1.0, 0.0]), artist.rect("Greatest twist").center());
    // A turn about +Y takes +X toward −Z.
    let toward = (artist.on_screen([1.1, 1.0, -0.5]) - pivot).normalized();
    artist.drag(end, pivot + toward * pivot.distance(end));
    assert_eq!(joint(&artist).twist.unwrap().map(|it| it.to_degrees().round()), [-20.0, 45.0]);
}

#[test]
fn a_ropes_end_goes_with_its_body_while_its_hook_stays_in_view_and_in_place() {
    let mut artist = Artist::open(DOOR);
    artist.click_through(&["door", "Add", "Joint", "Rope"]);
    let ends = |artist: &Artist| artist.session().anchors_of(&Item::Table("joint", 0)).unwrap();
    let [tie, hook] = ends(&artist);
    assert_near(tie.coords, [1.0, 2.0, 0.0]);
    assert!(artist.studio().viewport.rect.contains(artist.on_screen(hook)));

    artist.click("door");
    artist.fill_in("Position z", "0.5");
    assert_near(ends(&artist)[0].coords, [1.0, 2.0, 0.5]);
    assert_eq!(ends(&artist)[1], hook);
}
