//! Takes, saving, and never losing work.

use eframe::egui::{Key, Modifiers, PointerButton, ViewportCommand, ViewportEvent, ViewportId};

use super::{Artist, DIE};

/// Stars the world at a place on the sheet.
fn star(artist: &mut Artist, place: usize) {
    let id = artist.session().browser.summary.as_ref().unwrap().sheet[place].0;
    artist.click(&format!("Play World {id}"));
    artist.click("Keep as a take");
}

fn from_menu_of(artist: &mut Artist, take: &str, item: &str) {
    let at = artist.rect(take).center();
    artist.hold(PointerButton::Secondary, at, &[]);
    artist.release(PointerButton::Secondary, at);
    artist.click(item);
}

fn takes_on_disk(artist: &Artist) -> Vec<String> {
    let entries = std::fs::read_dir(artist.path("shot.takes")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn takes_are_starred_named_compared_saved_and_exported() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    star(&mut artist, 0);
    let first = artist.position_at("die", 3.0);
    star(&mut artist, 1);
    let second = artist.position_at("die", 3.0);
    from_menu_of(&mut artist, "Take 1", "Rename");
    artist.enter("wide/left");
    artist.click("Compare with wide/left");
    assert_eq!(artist.session().playback.compared.as_ref().unwrap().motion.state(1, 3.0).position, first);
    artist.press(Modifiers::COMMAND, Key::S);
    assert_eq!(takes_on_disk(&artist), ["Take 2.worlds", "_in-view.worlds", "wide%2Fleft.worlds"]);

    let mut artist = artist.restart(Some("shot.toml"));
    assert_eq!(artist.position_at("die", 3.0), second);
    from_menu_of(&mut artist, "wide/left", "Export…");
    artist.press(Modifiers::NONE, Key::Enter);
    artist.enter_file_name("take.csv");
    assert_eq!(artist.exported_position("take.csv", 72), first);

    from_menu_of(&mut artist, "Take 2", "Delete");
    artist.press(Modifiers::COMMAND, Key::S);
    // The export has put another world in view.
    assert_eq!(takes_on_disk(&artist), ["_in-view.worlds", "_in-view.worlds1", "wide%2Fleft.worlds"]);
    artist.press(Modifiers::COMMAND, Key::Z);
    artist.press(Modifiers::COMMAND, Key::S);
    assert_eq!(takes_on_disk(&artist).len(), 4);
}

#[test]
fn a_saved_world_that_an_edit_drops_is_kept_on_disk() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    star(&mut artist, 0);
    artist.press(Modifiers::COMMAND, Key::S);
    let saved = std::fs::read(artist.path("shot.takes/_in-view.worlds")).unwrap();
    artist.click("die");
    artist.fill_in("Velocity x", "-1");
    artist.press(Modifiers::COMMAND, Key::S);
    assert_eq!(std::fs::read(artist.path("shot.takes/_in-view.worlds1")).unwrap(), saved);
}

#[test]
fn a_take_keeps_its_motion_after_the_shot_is_edited() {
    let mut artist = Artist::open(DIE);
    artist.click("Keep as a take");
    let end = artist.position_at("die", 3.0);
    artist.click("die");
    artist.fill_in("Velocity x", "-1");
    artist.click("Add to the scene");
    artist.click("Sphere");
    artist.click("Take 1");
    assert!(artist.shows("Stored motion") && artist.session().scene().props.len() == 2);
    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("Choose file…");
    artist.enter_file_name("take.csv");
    assert!((artist.exported_position("take.csv", 72) - end).norm() < 1e-12);

    artist.click("Simulate again");
    assert!(artist.position_at("die", 0.25).x < 0.0 && !artist.shows("Stored motion"));
}

#[test]
fn closing_with_unsaved_work_asks_first() {
    let close = |artist: &mut Artist| {
        artist
            .harness
            .input_mut()
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .events
            .push(ViewportEvent::Close);
        artist.harness.step();
        assert!(
            artist.harness.output().viewport_output[&ViewportId::ROOT]
                .commands
                .contains(&ViewportCommand::CancelClose)
        );
        artist.settle();
    };
    let mut artist = Artist::open(DIE);
    artist.fill_in("Duration", "2");
    close(&mut artist);
    artist.click("Cancel");
    assert!(!artist.studio().may_close && artist.read("shot.toml") == DIE);
    close(&mut artist);
    artist.click("Save");
    assert!(artist.studio().may_close && artist.read("shot.toml") == DIE.replace("3.0", "2.0"));
    assert!(!artist.restart(None).shows("Recover"));
}

#[test]
fn a_save_that_fails_says_why_and_keeps_the_window_open() {
    let mut artist = Artist::open(DIE);
    artist.fill_in("Duration", "2");
    std::fs::remove_file(artist.path("shot.toml")).unwrap();
    std::fs::create_dir(artist.path("shot.toml")).unwrap();
    artist.press(Modifiers::COMMAND, Key::Q);
    artist.click("Save");
    assert!(
        artist.shows("not an ordinary file")
            && !artist.studio().may_close
            && artist.session().document.is_changed()
    );
}

#[test]
fn work_is_recovered_after_a_crash() {
    let mut artist = Artist::open(DIE);
    artist.fill_in("Duration", "2");
    artist.click("Keep as a take");
    artist.wait_for(|artist| artist.studio().autosave.has(artist.session().document.now()));

    let mut artist = artist.restart(None);
    artist.click("Recover");
    assert!(
        artist.session().shot().duration == 2.0 && artist.shows("Take 1") && artist.read("shot.toml") == DIE
    );
    artist.press(Modifiers::COMMAND, Key::S);
    assert!(
        artist.read("shot.toml") == DIE.replace("3.0", "2.0") && takes_on_disk(&artist) == ["Take 1.worlds"]
    );
    assert!(!artist.restart(None).shows("Recover"));
}

#[test]
fn a_file_is_replaced_only_after_a_warning() {
    let mut artist = Artist::open(DIE);
    std::fs::write(artist.path("take.glb"), "precious").unwrap();
    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("Choose file…");
    artist.enter_file_name("take");
    assert!(artist.shows("take.glb is already there") && artist.read("take.glb") == "precious");
    artist.click("Replace");
    assert!(std::fs::read(artist.path("take.glb")).unwrap().starts_with(b"glTF"));
}

#[test]
fn a_rename_another_length_and_another_order_keep_the_sampled_chosen_and_starred_worlds() {
    let mut artist = Artist::open(DIE);
    artist.harness.state_mut().session.browser.batch = 20;
    artist.click("Sample");
    artist.click("Sample");
    artist.harness.state_mut().session.choose_world(37);
    artist.harness.state_mut().session.star();
    artist.settle();
    let expected = artist.position_at("die", 1.0);
    let check = |artist: &Artist, duration: f64| {
        let session = artist.session();
        let (worlds, body) = (session.browser.worlds.as_ref().unwrap(), session.shot().body("hero").unwrap());
        assert_eq!((worlds.count(), worlds.shot().duration), (40, duration));
        assert!((worlds.world(37).unwrap().state(body, 1.0).position - expected).norm() < 1e-3);
        assert_eq!(artist.position_at("hero", 1.0), expected);
        assert!(session.choice().title == "World 37" && session.starred().is_some());
    };
    artist.fill_in("Duration", "4");
    artist.click("die");
    artist.fill_in("Name", "hero");
    check(&artist, 4.0);

    // Another program makes it shorter, and lists the floor last.
    let text = artist.text();
    let (floor, hero) = (text.find("[[body]]").unwrap(), text.rfind("[[body]]").unwrap());
    let top = text[..floor].replace("duration = 4", "duration = 2");
    std::fs::write(artist.path("shot.toml"), [&top, &text[hero..], "\n", &text[floor..hero]].concat())
        .unwrap();
    artist.wait_for(|artist| artist.session().shot().bodies[0].name == "hero");
    artist.settle();
    check(&artist, 2.0);
}
