//! Bounces and the coming to rest, and carrying a world onto an edit.

use eframe::egui::{Key, Modifiers, vec2};

use super::{Artist, BALL, DIE};

/// A fall of 0.8 m, and then a flight that leaves at 0.6 of its speed.
fn second_bounce() -> f64 {
    (2.0 * 0.8 / 9.81_f64).sqrt() * (1.0 + 2.0 * 0.6)
}

#[test]
fn a_bounce_that_is_dragged_along_the_floor_lands_there() {
    let mut artist = Artist::open(BALL);
    for _ in 0..2 {
        artist.press(Modifiers::NONE, Key::ArrowUp);
    }
    assert_eq!(artist.session().playback.time, (second_bounce() * 24.0).round() / 24.0);

    artist.go_to_frame(1001);
    let mark = artist.on_screen([second_bounce(), 0.04, 0.0]) - vec2(0.0, 22.0);
    artist.drag(mark, mark + vec2(40.0, 10.0));
    let [Some(x), None, Some(z)] = artist.session().key_target(0).position else {
        panic!("{}", artist.text())
    };
    assert!(artist.text().contains("bounce = 2\n") && x > second_bounce() + 0.03);
    let landed = artist.position_at("ball", artist.session().bounces(1)[1].time);
    assert!((landed.x - x).hypot(landed.z - z) <= 1e-3 && (landed.y - 0.04).abs() < 1e-3, "{landed}");
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((artist.text().as_str(), artist.session().choice().title.as_str()), (BALL, "As written"));
}

#[test]
fn a_bounce_that_is_dragged_along_the_timeline_comes_on_that_frame() {
    let mut artist = Artist::open(BALL);
    let (mark, track) = (artist.rect("Bounce 2").center(), artist.rect("Timeline").shrink(16.0));
    artist.drag(mark, mark + vec2(track.left() + track.width() * 23.0 / 36.0 - mark.x, 0.0));
    assert!(artist.text().contains("time = \"1024f\""), "{}", artist.text());
    assert!((artist.session().bounces(1)[1].time * 24.0 - 23.0).abs() <= 0.5);
}

#[test]
fn a_body_is_asked_to_come_to_rest_on_the_frame_in_view() {
    let mut artist = Artist::open(DIE);
    let frame = (artist.session().motion().unwrap().settles(1).unwrap() * 24.0).round() as usize - 3;
    artist.go_to_frame(frame);
    artist.click("Add a goal");
    artist.click("Key: comes to rest on this frame");
    super::set_up::assert_every_addable_field_is_valid(&artist);
    let apart = |frame: usize| {
        (artist.position_at("die", frame as f64 / 24.0) - artist.position_at("die", 3.0)).norm()
    };
    assert!(
        artist.meets_the_goals() && apart(frame + 1) < 1e-4 && apart(frame - 2) > 1e-5,
        "{}",
        artist.text()
    );
}

#[test]
fn a_world_is_carried_onto_an_edit_with_a_report_of_what_strays() {
    let other = "[[body]]\nname = 'pea'\nsphere = 0.04\nposition = [0, 0.5, -3]\nvary = { velocity = 0.2 }\n";
    let key = "[[key]]\nbody = 'ball'\ntime = 1.0\nposition = { x = 1.2, z = 0.1 }\n";
    let mut artist = Artist::open(&[BALL, other, key].concat());
    artist.click("Solve");
    artist.click("Keep as a take");
    let pea = artist.position_at("pea", 1.5);
    artist.click("ball");
    artist.fill_in("Position x", "0.1");
    assert!(!artist.meets_the_goals() && artist.shows("The edit left “Take 1” behind"));

    for is_from_the_take in [false, true] {
        if is_from_the_take {
            artist.click("Take 1");
        }
        artist.click("Carry it over");
        assert!(artist.meets_the_goals() && artist.shows("1 of 2 bodies strays"));
        assert_eq!(artist.position_at("pea", 1.5), pea);
        // It starts 10 cm off, and has no cause to stray further.
        let stray = artist.session().director.carried.as_ref().unwrap().strays[0];
        assert!((0.0999..0.12).contains(&stray.distance) && stray.from_frame == 0, "{stray:?}");
    }
}

#[test]
fn a_solve_that_follows_an_edit_at_once_is_of_the_edited_shot() {
    let mut artist =
        Artist::open(&[BALL, "[[key]]\nbody = 'ball'\ntime = 0.25\nposition = { x = 0.3 }\n"].concat());
    artist.fill_in("Gravity y", "-5");
    for command in [crate::UiCommand::Undo, crate::UiCommand::Solve] {
        artist.harness.state_mut().send(command);
    }
    artist.settle();
    assert!(artist.meets_the_goals());
}

#[test]
fn a_solved_world_says_so_when_it_misses_a_goal_that_was_added_since() {
    let key = "[[key]]\nbody = 'ball'\ntime = 1.0\nposition = { x = 1.2, z = 0.1 }\n";
    let mut artist = Artist::open(&[BALL, key].concat());
    artist.click("Solve");
    assert!(artist.shows("Solved") && !artist.shows("misses a goal"));
    artist.harness.state_mut().send(crate::command::UiCommand::Add(crate::command::Addition::AvoidBox));
    artist.settle();
    assert!(artist.shows("Solved") && artist.shows("misses a goal"), "{}", artist.text());
}
