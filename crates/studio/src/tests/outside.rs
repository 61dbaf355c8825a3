//! Stores and takes that other programs write while the studio is open.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use eframe::egui::{Key, Modifiers};
use manyworlds_shot::{Shot, Source};
use manyworlds_worlds::{Motion, Plan, Recipe, Sampler, Worlds};

use super::{Artist, DIE};

fn die() -> Arc<Shot> {
    Arc::new(Shot::build(&Source::new("die.toml", DIE), None).unwrap())
}

fn fill(artist: &Artist, name: &str, seed: u64, numbers: Range<u64>) {
    let sampler = Sampler::new(die(), Plan::Sampled { seed }, 1).unwrap();
    sampler.fill(&artist.path(name), &[numbers], &AtomicBool::new(false), &mut |_| {}).unwrap();
}

fn wait_for_worlds(artist: &mut Artist, count: u64) {
    artist.wait_for(|artist| artist.studio().counts().is_some_and(|counts| counts.0 == count));
    artist.settle();
}

fn open_store(count: u64) -> Artist {
    let artist = Artist::open(DIE);
    fill(&artist, "farm.worlds", 0, 0..count);
    artist.restart(Some("farm.worlds"))
}

fn take_names(artist: &Artist) -> Vec<&str> {
    artist.session().document.now().takes.iter().map(|take| take.name.as_str()).collect()
}

fn write_take(artist: &Artist, name: &str, recipe: Recipe) {
    std::fs::create_dir_all(artist.path("shot.takes")).unwrap();
    let path = artist.path(&format!("shot.takes/{name}.worlds"));
    Worlds::takes(die(), vec![recipe]).unwrap().save(&path).unwrap();
}

#[test]
fn a_store_that_is_being_filled_shows_its_new_worlds_and_keeps_the_one_in_view() {
    let mut artist = open_store(1);
    artist.click("Play World 0");
    fill(&artist, "farm.worlds", 0, 1..40);
    wait_for_worlds(&mut artist, 40);
    assert_eq!(artist.session().choice().title, "World 0");

    // Those that the studio has sampled itself give way to the store's copies of them.
    artist.harness.state_mut().session.browser.batch = 20;
    artist.click("Sample");
    fill(&artist, "farm.worlds", 0, 100..110);
    wait_for_worlds(&mut artist, 70);
    fill(&artist, "farm.worlds", 0, 40..100);
    wait_for_worlds(&mut artist, 110);
    assert!(!artist.shows("damaged"));
}

#[test]
fn a_store_that_is_replaced_is_followed_only_if_it_has_the_same_worlds() {
    let mut artist = open_store(10);
    let replace = |artist: &Artist, seed, count| {
        fill(artist, "next.worlds", seed, 0..count);
        std::fs::rename(artist.path("next.worlds"), artist.path("farm.worlds")).unwrap();
    };
    replace(&artist, 0, 30);
    wait_for_worlds(&mut artist, 30);
    assert!(artist.session().browser.worlds.as_ref().unwrap().world(29).is_ok());
    replace(&artist, 1, 50);
    artist.wait_for(|artist| artist.shows("other worlds have been written"));
    assert_eq!(artist.studio().counts(), Some((30, 30)));
}

#[test]
fn a_take_that_another_program_writes_appears_and_outlasts_an_undo_and_a_save() {
    let mut artist = Artist::open(DIE);
    artist.fill_in("Frame rate", "30");
    write_take(&artist, "Solve 1", Recipe::sampled(3, 7));
    artist.wait_for(|artist| take_names(artist) == ["Solve 1"]);
    artist.press(Modifiers::COMMAND, Key::Z);
    assert!(artist.text() == DIE && !artist.session().document.is_changed());

    artist.click("Solve 1");
    let expected = Motion::simulate(&die(), &Recipe::sampled(3, 7)).unwrap().state(1, 3.0).position;
    assert_eq!(artist.position_at("die", 3.0), expected);
    artist.press(Modifiers::COMMAND, Key::S);
    assert!(artist.path("shot.takes/Solve 1.worlds").exists());
}

#[test]
fn a_take_that_was_never_saved_makes_way_for_one_on_disk_of_the_same_name() {
    let mut artist = Artist::open(DIE);
    artist.click("Keep as a take");
    write_take(&artist, "Take 1", Recipe::sampled(3, 7));
    artist.wait_for(|artist| take_names(artist) == ["Take 2", "Take 1"]);
    artist.press(Modifiers::COMMAND, Key::S);

    // By the time that a later take has been seen, so have the studio's own files.
    write_take(&artist, "Z", Recipe::sampled(3, 8));
    artist.wait_for(|artist| take_names(artist).contains(&"Z"));
    assert_eq!(take_names(&artist), ["Take 2", "Take 1", "Z"]);
    let recipe = |name: &str| Worlds::open(&artist.path(name)).unwrap().recipe(0).unwrap();
    assert_eq!(recipe("shot.takes/Take 1.worlds"), Recipe::sampled(3, 7));
    assert_eq!(recipe("shot.takes/Take 2.worlds"), Recipe::as_written());
}
