//! Drawing the regions of wants and avoids.

use eframe::egui::{Key, Modifiers, Rect, vec2};
use manyworlds_shot::Region;
use manyworlds_worlds::{Motion, Recipe};

use super::{Artist, BALL, DIE};
use crate::view::Bounds;

fn drawn_box(artist: &Artist) -> Bounds {
    let Region::Box { min, max } = artist.session().stage.markers[0].region else { panic!("no box") };
    Bounds { min: min.into(), max: max.into() }
}

#[test]
fn from_above_a_box_to_avoid_rejects_the_paths_that_cross_its_rectangle() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    artist.press(Modifiers::NONE, Key::Num7);
    artist.press(Modifiers::SHIFT, Key::B);
    let rect = Rect::from_center_size(artist.on_screen([0.7, 0.05, 0.2]), vec2(80.0, 40.0));
    artist.drag(rect.max, rect.min);
    // No die is thrown higher than this.
    assert!(drawn_box(&artist).max.y < 0.8);

    let misses = |number| {
        let motion = Motion::simulate(artist.session().shot(), &Recipe::sampled(0, number)).unwrap();
        !(0..600)
            .any(|step| rect.contains(artist.on_screen(motion.state(1, f64::from(step) / 400.0).position)))
    };
    let (found, expected) = (artist.studio().counts().unwrap().1, (0..500).filter(|&it| misses(it)).count());
    // Stored paths are true to a millimetre, so a world on a boundary may fall either side.
    assert!(found.abs_diff(expected as u64) <= 4 && (10..490).contains(&expected), "{found}, not {expected}");
}

#[test]
fn from_an_angle_a_box_is_drawn_around_the_path_and_is_about_as_large_as_its_rectangle() {
    let mut artist = Artist::open(BALL);
    artist.press(Modifiers::NONE, Key::B);
    let flying = artist.position_at("ball", 0.2);
    let rect = Rect::from_center_size(artist.on_screen(flying), vec2(60.0, 60.0));
    artist.drag(rect.min, rect.max);
    let bounds = drawn_box(&artist);
    let seen = Rect::from_points(&bounds.corners().map(|corner| artist.on_screen(corner)));
    assert!((bounds.centre().coords - flying).norm() < 0.02 && artist.meets_the_goals(), "{bounds:?}");
    assert!(
        seen.contains_rect(rect.shrink(2.0)) && rect.expand(25.0).contains_rect(seen),
        "{seen} for {rect}"
    );
}

#[test]
fn a_box_that_is_drawn_over_no_path_stands_on_the_floor_under_it() {
    let mut artist = Artist::open(BALL);
    artist.press(Modifiers::NONE, Key::B);
    let rect = Rect::from_center_size(artist.on_screen([1.0, 0.04, 0.3]), vec2(70.0, 40.0));
    artist.drag(rect.min, rect.max);
    let bounds = drawn_box(&artist);
    assert!(
        bounds.min.y == 0.0 && (bounds.centre().xz().coords - nalgebra::Vector2::new(1.0, 0.3)).norm() < 0.03,
        "{bounds:?}"
    );
}

#[test]
fn no_label_lies_under_the_gizmo() {
    let want = "[[want]]\nbody = 'die'\ninside = { min = [0.6, 0, -0.05], max = [0.7, 0.1, 0.05] }\n";
    let mut artist = Artist::open(&(DIE.to_owned() + want));
    let before = artist.rect("Select die in box");
    artist.click("Select die in box");
    // The arrow for Y points straight up from the box's centre, 74 points on a level view.
    let centre = artist.on_screen([0.65, 0.05, 0.0]);
    let arrow = Rect::from_min_max(centre - vec2(3.0, 60.0), centre + vec2(3.0, 0.0));
    assert!(before.intersects(arrow) && !artist.rect("Select die in box").intersects(arrow));
}
