//! Placing, editing, copying and deleting many things at once.

use eframe::egui::{Event, Key, Modifiers, OutputCommand, vec2};
use manyworlds_physics::Shape;
use nalgebra::{UnitQuaternion, Vector3, vector};

use super::Artist;
use super::select::BRICKS;

const NAMES: [&str; 3] = ["left", "middle", "right"];
const HINGE: &str =
    "\n[[joint]]\nkind = 'hinge'\nbodies = ['left', 'middle']\nanchor = [-0.25, 0.05, 0]\naxis = [0, 0, 1]\n";

impl Artist {
    pub fn start_of(&self, name: &str) -> Vector3<f64> {
        self.body(name).pose.translation.vector
    }

    #[track_caller]
    pub fn assert_at(&self, name: &str, place: [f64; 3]) {
        assert!((self.start_of(name) - Vector3::from(place)).norm() < 3e-6, "{name} in\n{}", self.text());
    }

    /// As a keyboard does it, with a key and a text for each character, and all within one frame.
    pub fn type_keys(&mut self, text: &str) {
        for letter in text.chars().map(String::from) {
            let key = if letter == "\n" { Some(Key::Enter) } else { Key::from_name(&letter) };
            let modifiers = Modifiers::NONE;
            let event =
                |key, pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
            let events = &mut self.harness.input_mut().events;
            events.extend(key.map(|key| event(key, true)));
            events.extend((letter != "\n").then_some(Event::Text(letter)));
            events.extend(key.map(|key| event(key, false)));
        }
        self.settle();
    }

    fn undo_gives(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(self.text(), text);
    }

    fn color_of(&self, name: &str) -> [u8; 4] {
        self.session().stage.props[self.session().shot().body(name).unwrap()].color()
    }

    fn copy(&mut self, event: Event) -> String {
        self.harness.event(event);
        self.harness.step();
        let mut commands = self.harness.output().platform_output.commands.iter();
        let text = commands
            .find_map(|it| if let OutputCommand::CopyText(text) = it { Some(text.clone()) } else { None });
        self.settle();
        text.unwrap()
    }

    fn paste(&mut self, text: &str) {
        self.harness.event(Event::Paste(text.into()));
        self.settle();
    }
}

fn all_selected(text: &str) -> Artist {
    let mut artist = Artist::open_tall(text);
    artist.press(Modifiers::COMMAND, Key::A);
    artist
}

#[test]
fn a_drag_of_one_selected_body_moves_them_all_and_is_one_undo() {
    let mut artist = all_selected(BRICKS);
    let from = artist.start_of("left");
    artist.drag(artist.on_screen(from), artist.on_screen(from + vector![0.0, 0.0, 0.1]));
    let shift = artist.start_of("left") - from;
    assert!((shift - vector![0.0, 0.0, 0.1]).norm() < 5e-3, "{shift}");
    artist.assert_at("right", (vector![0.5, 0.05, 0.0] + shift).into());
    artist.undo_gives(BRICKS);
}

#[test]
fn many_bodies_turn_and_grow_about_their_middle() {
    let mut artist = all_selected(BRICKS);
    artist.type_keys("rz90\n");
    artist.assert_at("right", [0.0, 0.55, 0.0]);
    let quarter = UnitQuaternion::from_scaled_axis(Vector3::z() * std::f64::consts::FRAC_PI_2);
    assert!(artist.body("left").pose.rotation.angle_to(&quarter) < 1e-6);

    // The world's Y is now their own X.
    artist.type_keys("sy2\n");
    artist.assert_at("left", [0.0, -0.95, 0.0]);
    let Shape::Cuboid { half_size } = artist.body("left").parts[0].shape else { panic!("not a box") };
    assert_eq!(half_size, vector![0.2, 0.05, 0.05]);
    artist.press(Modifiers::COMMAND, Key::Z);
    artist.undo_gives(BRICKS);
}

#[test]
fn g_then_x_moves_along_x_by_a_typed_amount_and_deletes_nothing() {
    let mut artist = Artist::open(&BRICKS.replace("[0, 0.05, 0]", "[0, 0.05, 0]\nrotation = [0, 90, 0]"));
    let text = artist.text();
    artist.click("middle");
    artist.type_keys("gx");
    artist.type_keys("-15cm");
    artist.assert_at("middle", [-0.15, 0.05, 0.0]);
    artist.press(Modifiers::NONE, Key::Escape);
    assert_eq!((artist.text(), artist.session().document.redo_label()), (text.clone(), None));

    // Its own X is the world's −Z.
    artist.type_keys("gxx0.5/2\n");
    artist.assert_at("middle", [0.0, 0.05, -0.25]);
    artist.undo_gives(&text);

    // Two moves within one slow frame are still two steps.
    artist.type_keys("gy1\ngx2\n");
    artist.assert_at("middle", [2.0, 1.05, 0.0]);
    artist.press(Modifiers::COMMAND, Key::Z);
    artist.undo_gives(&text);

    artist.type_keys("gy2kg\n");
    assert!(artist.text() == text && artist.shows("“2kg” is not"));
    artist.type_keys("x");
    assert_eq!(artist.session().shot().bodies.len(), 3);
}

#[test]
fn after_g_over_the_viewport_the_selection_follows_the_pointer_until_a_click() {
    let mut artist = Artist::open(BRICKS);
    let [from, to] = [0.0, 0.2].map(|x| artist.on_screen([x, 0.05, 0.0]));
    artist.click_at(from);
    artist.type_keys("gx");
    for at in [from.lerp(to, 0.5) + vec2(0.0, 30.0), to] {
        artist.harness.hover_at(at);
        artist.settle();
    }
    artist.click_at(to);
    artist.harness.hover_at(from);
    artist.settle();
    let moved = artist.start_of("middle");
    assert!((moved.x - 0.2).abs() < 1e-3 && (moved.y, moved.z) == (0.05, 0.0), "{moved}");
    assert_eq!(artist.selection(), ["middle"]);
    artist.undo_gives(BRICKS);
}

#[test]
fn a_field_sets_only_its_own_number_in_each_selected_body_that_has_it() {
    let ball = "\n[[body]]\nname = 'ball'\nsphere = 0.1\nfixed = true\nposition = [0, 1, 1]\n";
    let text = BRICKS.to_owned() + ball;
    let mut artist = all_selected(&text);
    artist.click_with(Modifiers::SHIFT, artist.rect("right").center());
    assert!(artist.shows("These fields set all 4 bodies") && !artist.shows("Box x"));

    // The active body is at this height already.
    artist.fill_in("Position y", "5cm");
    artist.assert_at("ball", [0.0, 0.05, 1.0]);
    artist.assert_at("left", [-0.5, 0.05, 0.0]);
    artist.undo_gives(&text);

    artist.fill_in("Velocity z", "3");
    artist.fill_in("Mass", "250 g");
    assert!(
        NAMES.iter().all(|name| artist.body(name).velocity.z == 3.0 && artist.body(name).mass.mass == 0.25)
    );
    assert_eq!((artist.text().matches("velocity").count(), artist.text().matches("mass").count()), (3, 3));
}

#[test]
fn duplicates_bring_their_joints_keep_their_colours_and_take_a_free_place() {
    let text = BRICKS.to_owned() + HINGE;
    let mut artist = Artist::open(&text);
    artist.click("left");
    artist.click_with(Modifiers::SHIFT, artist.rect("middle").center());
    artist.press(Modifiers::COMMAND, Key::D);
    assert_eq!(artist.selection(), ["left2", "middle2"]);
    let aside = artist.start_of("left2") - artist.start_of("left");
    assert!(aside.z > 0.1 && aside.xy().norm() == 0.0, "{aside}");
    let joints = &artist.session().shot().scene.blueprint().joints;
    assert!((joints[1].anchor - joints[0].anchor - aside).norm() < 1e-9);
    assert!(artist.shows("hinge joint: left2, middle2"));
    assert!(
        ["left", "middle"].iter().all(|name| artist.color_of(name) == artist.color_of(&format!("{name}2")))
    );
    artist.undo_gives(&text);

    // A joint to a loose body that is not copied stays behind. The move is measured from the original.
    artist.click("middle");
    artist.press(Modifiers::SHIFT, Key::D);
    artist.type_keys("y0.1\n");
    artist.assert_at("middle2", [0.0, 0.15, 0.0]);
    assert_eq!(artist.session().shot().scene.blueprint().joints.len(), 1);
}

#[test]
fn what_is_copied_can_be_pasted_into_a_shot_in_another_folder() {
    let mut artist = Artist::open(&(BRICKS.to_owned() + HINGE));
    std::fs::write(artist.path("rock.obj"), super::set_up::TETRAHEDRON).unwrap();
    artist.drop_file("rock.obj");
    artist.click("A prop");
    artist.press(Modifiers::COMMAND, Key::A);
    let (rock, copied) = (artist.start_of("rock"), artist.copy(Event::Cut));
    assert_eq!((artist.session().shot().bodies.len(), artist.session().document.count("joint")), (1, 0));

    let mut other = Artist::open("duration = 0.1\n");
    for (text, why) in
        [("hello", "no part of a shot"), ("[[body]]\nname = 'x'\nsphere = -1\n", "cannot be pasted here")]
    {
        other.paste(text);
        assert!(other.shows(why) && other.text() == "duration = 0.1\n");
    }
    other.paste(&copied);
    other.assert_at("rock", rock.into());
    other.paste(&copied);
    assert!(other.start_of("left2").z > 0.1 && other.session().shot().scene.blueprint().joints.len() == 2);
    assert!(other.session().shot().warnings.is_empty(), "{:?}", other.session().shot().warnings);
}

#[test]
fn deleting_bodies_leaves_the_colours_of_the_others() {
    let mut artist = Artist::open(&(BRICKS.to_owned() + HINGE));
    let color = artist.color_of("right");
    artist.click("left");
    for name in ["hinge joint: left, middle", "middle"] {
        artist.click_with(Modifiers::COMMAND, artist.rect(name).center());
    }
    artist.press(Modifiers::NONE, Key::Delete);
    assert_eq!((artist.session().shot().bodies.len(), artist.color_of("right")), (2, color));
    artist.undo_gives(&(BRICKS.to_owned() + HINGE));
}

#[test]
fn a_drop_sets_each_body_on_whatever_is_under_it() {
    let more = "
[[body]]
name = 'tilted'
box = [0.1, 0.1, 0.1]
position = [1, 2, 0]
rotation = [0, 0, 45]
[[body]]
name = 'ball'
sphere = 0.05
position = [0.63, 3, 0]
[[body]]
name = 'top'
box = [0.2, 0.1, 0.1]
position = [0, 2, 0]
[[body]]
name = 'under'
cylinder = { radius = 0.04, height = 0.2 }
position = [0, 1, 0]
[[body]]
name = 'beside'
box = [0.2, 0.1, 0.1]
position = [-0.7, 1, 0]
[[body]]
name = 'sunk'
sphere = 0.1
position = [2, 0.02, 0]
";
    let mut artist = all_selected(&(BRICKS.to_owned() + more));
    artist.press(Modifiers::NONE, Key::End);
    artist.assert_at("middle", [0.0, 0.05, 0.0]);
    artist.assert_at("tilted", [1.0, 0.05 * 2_f64.sqrt(), 0.0]);
    artist.assert_at("under", [0.0, 0.2, 0.0]);
    artist.assert_at("top", [0.0, 0.35, 0.0]);
    artist.assert_at("beside", [-0.7, 0.05, 0.0]);
    artist.assert_at("sunk", [2.0, 0.1, 0.0]);
    // It is 3 cm past the brick's edge, and its radius is 5.
    assert!((artist.start_of("ball").y - 0.14).abs() < 1e-5, "{}", artist.text());
}

#[test]
fn bodies_are_aligned_with_the_active_one_and_spread_with_equal_gaps() {
    let text = BRICKS
        .replace("[0.2, 0.1, 0.1]\nposition = [0.5, 0.05, 0]", "[0.4, 0.1, 0.3]\nposition = [1.5, 0.05, 1]");
    let mut artist = all_selected(&text);
    artist.click("Align fronts");
    artist.assert_at("left", [-0.5, 0.05, 1.1]);
    artist.click("Distribute along X");
    // From −0.4 to 1.3 there are a brick and two gaps.
    artist.assert_at("middle", [0.45, 0.05, 1.1]);
    artist.assert_at("right", [1.5, 0.05, 1.0]);
}

#[test]
fn with_snap_to_surfaces_a_dragged_body_lies_flat_on_a_slope() {
    let ramp = "\n[[body]]\nname = 'ramp'\nfixed = true\nbox = [0.6, 0.02, 0.6]\nposition = [0, 0.2, -0.7]\nrotation = [20, 0, 0]\n";
    let mut artist = Artist::open(&(BRICKS.to_owned() + ramp));
    artist.click("Snap to surfaces");
    let slope = artist.body("ramp").pose;
    let on_top = slope * nalgebra::Point3::new(0.1, 0.01, 0.1);
    artist.drag(artist.on_screen(artist.start_of("left")), artist.on_screen(on_top));
    let own = slope.inv_mul(&artist.body("left").pose);
    assert!(own.rotation.angle() < 1e-4 && (own.translation.y - 0.06).abs() < 1e-5, "{own}");
    assert!((own.translation.vector.xz() - vector![0.1, 0.1]).norm() < 1e-3, "{own}");
}
