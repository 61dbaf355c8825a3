//! Typing in the inspector, the keys that are rarely needed, and new bodies.

use eframe::egui::{Key, Modifiers};
use manyworlds_physics::Role;
use manyworlds_shot::Region;
use nalgebra::{Point3, vector};

use super::Artist;
use super::cast::SNAKE;
use super::select::BRICKS;

#[test]
fn a_field_takes_a_sum_with_units_says_what_it_refuses_and_loses_nothing_by_a_look() {
    let mut artist = Artist::open(&BRICKS.replace("[0, 0.05, 0]", "[0.123456, 0.05, 0]"));
    let text = artist.text();
    artist.click("middle");
    artist.click("Position x");
    artist.press(Modifiers::NONE, Key::Enter);
    artist.fill_in("Position y", "3 kg");
    assert!(artist.text() == text && artist.shows("“3 kg” is not"));
    artist.fill_in("Position y", "0.075/2 + 2in");
    artist.assert_at("middle", [0.123456, 0.0883, 0.0]);
}

#[test]
fn mass_and_material_are_in_view_without_a_menu_or_a_scroll() {
    let mut artist = Artist::open(BRICKS);
    artist.click("middle");
    artist.click("Made of");
    artist.click("concrete");
    assert!((artist.body("middle").mass.mass - 2300.0 * 0.002).abs() < 1e-9);
    artist.fill_in("Mass", "2 lb");
    assert!((artist.body("middle").mass.mass - 0.907185).abs() < 1e-9);
    artist.click("Remove mass");
    assert!((artist.body("middle").mass.mass - 4.6).abs() < 1e-9);
}

#[test]
fn the_position_of_a_keyframed_body_is_that_of_its_keyframe_at_the_playhead() {
    let keys = "animation = [{ time = 0, position = [0, 1, 0] }, { time = 1, position = [2, 1, 0] }]";
    let mut artist = Artist::open(&format!("duration = 1\n[[body]]\nname = 'bat'\nsphere = 0.1\n{keys}\n"));
    artist.click("bat");
    artist.fill_in("Position z", "3");
    artist.go_to_frame(12);
    artist.fill_in("Position y", "4");
    artist.fill_in("Rotation y", "400");
    let Role::Animated { keyframes, .. } = &artist.body("bat").role else { panic!("not animated") };
    assert_eq!(keyframes[0].position, vector![0.0, 1.0, 3.0]);
    assert!((artist.position("bat") - vector![1.0, 4.0, 1.5]).norm() < 1e-6, "{}", artist.text());
    assert!(artist.text().contains("rotation = [0.0, 400.0, 0.0]"), "{}", artist.text());
}

#[test]
fn a_group_a_rest_pose_and_a_ride_on_a_bone_are_set_without_the_text() {
    let mut artist = Artist::open_tall(&BRICKS.replace("duration = 0.1", "duration = 0.5"));
    artist.click("left");
    artist.add_field("Start", "Group");
    artist.fill_in("Group", "bricks");
    assert_eq!(artist.session().shot().bodies_named("bricks").unwrap(), [1]);
    artist.add_field("Start", "Rest pose");
    artist.fill_in("Position y", "0.3");
    assert!(artist.text().contains("rest = { position = [-0.5, 0.3, 0.0]"), "{}", artist.text());

    std::fs::write(artist.path("snake.bvh"), SNAKE).unwrap();
    artist.click("middle");
    artist.add_field("Start", "Rides on a bone…");
    artist.enter_file_name("snake.bvh");
    artist.click("On");
    artist.click("tail");
    assert!(artist.text().contains("skeleton = \"snake.bvh\""), "{}", artist.text());
    assert!((artist.position_at("middle", 0.1) - vector![0.1, 2.0, 0.8]).norm() < 1e-4, "{}", artist.text());
}

#[test]
fn the_rest_of_the_keys_are_under_more_and_a_short_form_grows_to_take_them() {
    let want = "\n[[want]]\nname = 'there'\nbody = 'left'\ninside = { min = [0, 0, 0], max = [2, 4, 4] }\n";
    let mut artist = Artist::open_tall(&(BRICKS.to_owned() + want));
    artist.click("there");
    artist.add_field("Inside", "Radius");
    let region = &artist.session().stage.markers[0].region;
    assert!(matches!(region, Region::Sphere { center, radius: 3.0 } if *center == vector![1.0, 2.0, 2.0]));

    std::fs::write(artist.path("rock.obj"), super::set_up::TETRAHEDRON).unwrap();
    artist.click("right");
    artist.add_field("Shape", "More");
    artist.click("Mesh");
    artist.enter_file_name("rock.obj");
    assert!((artist.body("right").mass.mass - 1000.0 * 0.008 / 6.0).abs() < 1e-6);

    artist.add_field("Start", "Ignores");
    artist.fill_in("Frames 2", "1");
    assert!(artist.body("right").ignores[0].during[1] < 0.05, "{}", artist.text());
}

#[test]
fn a_painting_is_added_from_the_menu_and_asks_for_its_picture() {
    let mut artist = Artist::open(&format!("{BRICKS}[[camera]]\nname = 'main'\nposition = [0, 0, 3]\n"));
    image::RgbImage::from_pixel(4, 4, image::Rgb([255, 0, 0])).save(artist.path("red.png")).unwrap();
    artist.click("middle");
    artist.click("Add");
    artist.click("Paint…");
    artist.enter_file_name("red.png");
    assert!(artist.session().problem.is_none() && artist.shows("paint: middle"), "{}", artist.text());
}

#[test]
fn a_new_body_appears_clear_of_the_others_in_the_middle_of_the_view_at_a_size_that_shows() {
    let far = "\n[[body]]\nname = 'crate'\nbox = [4, 4, 4]\nposition = [60, 2, -30]\n";
    let mut artist = Artist::open(&(BRICKS.to_owned() + far));
    for name in ["crate", "left"] {
        artist.click(name);
        artist.press(Modifiers::NONE, Key::F);
        let (view, rect) = (artist.session().view, artist.studio().viewport.rect);
        artist.click("Add");
        artist.click("Sphere");
        let session = artist.session();
        let prop = &session.stage.props[session.selected_body().unwrap()];
        let (centre, radius) = (prop.start * Point3::origin(), prop.bounds.unwrap().max.x);
        let seen = artist
            .on_screen(centre)
            .distance(artist.on_screen(centre + view.pose * vector![radius, 0.0, 0.0]));
        assert!(session.view == view && rect.contains(artist.on_screen(centre)), "{}", artist.text());
        assert!((5.0..0.2 * rect.height()).contains(&seen) && session.shot().warnings.is_empty(), "{seen}");
    }
}
