//! Building on a take, paint, and the goals that are a director's notes.

use eframe::egui::{Key, Modifiers};
use egui_kittest::Harness;

use super::Artist;

/// Two pucks slide along X, and stop after about 1 s.
const PUCKS: &str = "duration = 2
vary = 'loose'

[[body]]
name = 'floor'
plane = true

[[body]]
name = 'near'
box = [0.2, 0.05, 0.2]
position = [-2, 0.025, 0]
velocity = [4, 0, 0]

[[body]]
name = 'far'
box = [0.2, 0.05, 0.2]
position = [-1.6, 0.025, -0.4]
velocity = [4, 0, 0]
";

#[test]
fn a_shot_that_is_built_on_a_take_plays_it_and_saves_it_beside_itself() {
    let mut artist = Artist::open(PUCKS);
    let approved = artist.position_at("near", 0.5);
    artist.click("File");
    artist.click("Build on this take");
    assert!(
        !artist.text().contains("[[body]]") && (artist.position_at("near", 0.5) - approved).norm() < 1e-9
    );

    artist.click("Add");
    artist.click("Sphere");
    artist.click("near");
    assert!(artist.shows("A layer plays it"));
    artist.click("Add a goal");
    artist.click("Want: ends on top of this");
    assert!(artist.shows("ball ends on top of near"), "{}", artist.text());
    artist.click("far");
    artist.press(Modifiers::NONE, Key::Delete);
    assert!(artist.session().stage.body_named("far").is_none(), "{}", artist.text());

    artist.press(Modifiers::COMMAND, Key::S);
    artist.enter_file_name("both.toml");
    assert_eq!(manyworlds_worlds::load_shot(&artist.path("both.toml")).unwrap().bodies.len(), 3);
}

#[test]
fn each_note_makes_a_goal_with_a_title_and_a_beat_is_solved() {
    let mut artist = Artist::open(PUCKS);
    for (entry, title) in [
        ("Want: left standing", "ends standing"),
        ("Want: knocked down", "ends knocked down"),
        ("Want: turns over so many times", "turns once"),
        ("Want: through a hoop", "through a hoop"),
        ("Key: end in a row", "in a row"),
        ("Key: stop on the beat", "one after another"),
    ] {
        if artist.session().selected_goal().is_some() {
            artist.press(Modifiers::COMMAND, Key::Z);
        }
        artist.click("near");
        artist.holding(Modifiers::COMMAND, |artist| artist.click("far"));
        artist.click("Add a goal");
        artist.click(entry);
        assert!(artist.session().problem.is_none() && artist.shows(title), "{entry}: {}", artist.text());
    }
    artist.fill_in("Then every", "3");
    artist.press(Modifiers::NONE, Key::F6);
    let [near, far] = [1, 2].map(|body| artist.session().settles(body).unwrap());
    assert!(artist.meets_the_goals() && (24.0 * (far - near) - 3.0).abs() < 1.0, "{}", artist.text());
}

#[test]
fn the_viewport_draws_a_body_in_its_paint_from_the_first_frame() {
    let paint =
        "[[paint]]\nbody = 'near'\npicture = 'red.png'\ncamera = { position = [0, 0, 9], aspect = 1 }";
    let mut artist = Artist::open_with(PUCKS, Harness::builder().with_size([1280.0, 720.0]).wgpu());
    image::RgbImage::from_pixel(4, 4, image::Rgb([255, 0, 0])).save(artist.path("red.png")).unwrap();
    std::fs::write(artist.path("red.toml"), format!("{PUCKS}{paint}")).unwrap();
    artist.drop_file("red.toml");
    let (at, picture) = (artist.on_screen([-2.0, 0.05, 0.05]), artist.harness.render().unwrap());
    let [red, green, ..] = picture.get_pixel(at.x as u32, at.y as u32).0;
    assert!(red > 120 && red / 2 > green, "{red}, {green}");
}
