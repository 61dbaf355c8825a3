//! Filtering and looking through sampled worlds.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};
use manyworlds_shot::{Condition, Region};
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;

use super::{Artist, DIE};

const BOX: &str =
    "\n[[want]]\nbody = 'die'\nat = 'end'\ninside = { min = [0.6, 0, -0.3], max = [1.0, 0.3, 0.3] }\n";

/// Each of the 500 worlds, simulated afresh.
fn motions(artist: &Artist) -> impl Iterator<Item = Motion> {
    (0..500).map(|number| Motion::simulate(artist.session().shot(), &Recipe::sampled(0, number)).unwrap())
}

/// Stored paths are true to a millimetre, so a world on a boundary may fall either side.
#[track_caller]
fn assert_matches(artist: &Artist, expected: usize) {
    let found = artist.studio().counts().unwrap().1 as usize;
    assert!(found.abs_diff(expected) <= 4 && (10..490).contains(&expected), "{found}, not {expected}");
}

#[test]
fn a_region_filters_while_it_is_moved_and_can_be_switched_off() {
    let mut artist = Artist::open(&(DIE.to_owned() + BOX));
    artist.sample();
    let before = artist.studio().counts();
    artist.click("die ends in box");
    let [from, to] = [0.8, 1.3].map(|x| artist.on_screen([x, 0.15, 0.0]));
    artist.hold(PointerButton::Primary, from, &[from.lerp(to, 0.5), to]);
    artist.wait_for(|artist| artist.studio().counts().is_some_and(|counts| Some(counts) != before));
    artist.release(PointerButton::Primary, to);

    let Condition::Inside(Region::Box { min, max }) = artist.session().shot().goals[0].conditions[0] else {
        panic!("no box")
    };
    assert!((min - Vector3::new(1.1, 0.0, -0.3)).norm() < 0.002, "{min}");
    let ends = motions(&artist).map(|motion| motion.state(1, 3.0).position);
    assert_matches(&artist, ends.filter(|end| *end > min && *end < max).count());

    artist.click("Use die ends in box");
    assert_eq!(artist.studio().counts(), Some((500, 500)));
    assert!(artist.text().contains("enabled = false"));
}

#[test]
fn a_path_previews_under_the_pointer_and_plays_when_clicked() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    let at = artist.end_of_a_path();
    artist.harness.hover_at(at);
    artist.settle();
    let hovered = artist.session().hovered.unwrap();
    assert_eq!(artist.session().choice().recipe, Recipe::as_written());
    artist.click_at(at);
    assert_eq!(artist.session().choice().recipe, Recipe::sampled(0, hovered));
    assert!(artist.session().playback.time > 0.0);
}

#[test]
fn the_sheet_ranks_and_a_brush_keeps_the_worlds_in_its_range() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    artist.click("Order of the worlds");
    artist.click("Highest");
    let peak = |motion: &Motion| {
        (0..200).map(|step| motion.state(1, f64::from(step) / 1000.0).position.y).fold(0.0, f64::max)
    };
    let first = artist.session().browser.summary.as_ref().unwrap().sheet[0].0;
    artist.click(&format!("Play World {first}"));
    assert!(
        peak(&artist.session().playing().unwrap().motion)
            > motions(&artist).map(|it| peak(&it)).fold(0.0, f64::max) - 0.002
    );

    artist.click("Histogram");
    artist.click("Figure of the histogram");
    artist.click("End X");
    let chart = artist.rect("Histogram of the matches");
    artist.drag(chart.lerp_inside(vec2(0.1, 0.5)), chart.center());
    let brush = artist.session().browser.brushes[0];
    assert_matches(
        &artist,
        motions(&artist).filter(|motion| brush.holds(motion.state(1, 3.0).position.x)).count(),
    );

    artist.click("Clear the selection");
    artist.click("Scatter");
    let chart = artist.rect("Scatter plot");
    artist.drag(chart.lerp_inside(vec2(0.05, 0.95)), chart.lerp_inside(vec2(0.5, 0.3)));
    assert!(
        artist.session().browser.brushes.len() == 2
            && (1..500).contains(&artist.studio().counts().unwrap().1)
    );
}

#[test]
fn the_heat_map_is_hottest_where_the_body_ends() {
    // A ball that only drops, within 5 cm of a place.
    let ball =
        "duration = 2\n[[body]]\nname = 'floor'\nplane = true\n[[body]]\nname = 'ball'\nsphere = 0.02\n";
    let mut artist =
        Artist::open(&(ball.to_owned() + "position = [1, 0.2, -2]\nvary = { position = 0.05 }\n"));
    artist.sample();
    artist.click("Heat map");
    let heat = artist.session().browser.summary.as_ref().unwrap().heat.clone().unwrap();
    let hot = heat.mesh.vertices.iter().filter(|vertex| vertex.color[3] > 200);
    let hot: Vec<_> = hot
        .map(|it| heat.pose.translation.vector + Vector3::from(it.position).cast::<f64>() * heat.scale.x)
        .collect();
    assert!(hot.len() > 100 && hot.iter().all(|at| (at - Vector3::new(1.0, 0.0, -2.0)).amax() < 0.06));
}

#[test]
fn more_like_this_keeps_all_before_the_playhead() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    artist.click_at(artist.end_of_a_path());
    artist.go_to_frame(5);
    let (early, late) = (artist.position("die"), artist.position_at("die", 3.0));
    artist.click("More like this");
    let worlds = artist.session().browser.worlds.clone().unwrap();
    let variation = worlds.motion(7).unwrap();
    assert_eq!(variation.state(1, 5.0 / 24.0).position, early);
    assert_ne!(variation.state(1, 3.0).position, late);

    artist.click("← Back to all sampled worlds");
    assert_eq!(artist.session().browser.worlds.as_ref().unwrap().recipe(7).unwrap(), Recipe::sampled(0, 7));
}

#[test]
fn an_edit_of_the_motion_samples_again_and_undo_brings_the_old_worlds_back() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    artist.sample();
    artist.click("die");
    artist.fill_in("Velocity x", "-1.5");
    let end = artist.session().browser.worlds.as_ref().unwrap().world(0).unwrap().state(1, 0.25).position;
    assert!(end.x < 0.0 && artist.studio().counts() == Some((500, 500)));
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.studio().counts(), Some((1000, 1000)));
}

#[test]
fn sampled_worlds_are_saved_as_a_store_that_opens_and_grows() {
    let mut artist = Artist::open(&(DIE.to_owned() + BOX));
    artist.sample();
    let counts = artist.studio().counts();
    artist.click("File");
    artist.click("Save sampled worlds…");
    artist.enter_file_name("die");
    let mut artist = artist.restart(Some("die.worlds"));
    assert_eq!(artist.studio().counts(), counts);
    artist.sample();
    assert_eq!(artist.studio().counts().unwrap().0, 1000);
}

#[test]
fn sampling_a_shot_in_which_nothing_varies_says_what_to_do() {
    let mut artist = Artist::open("duration = 1\n[[body]]\nname = 'ball'\nsphere = 0.1\n");
    artist.sample();
    assert!(artist.shows("pick a preset under “May vary”") && artist.studio().counts().is_none());
}
