//! The Pose tool.

use eframe::egui::{Key, Modifiers};
use nalgebra::{Point3, Vector3};

use super::Artist;

/// Two rods, each 0.4 long, that hang straight down from a hinge.
const PENDULUM: &str = "\
duration = 0.1

[[body]]
name = 'upper'
box = [0.05, 0.4, 0.05]
position = [0, 0.8, 0]

[[body]]
name = 'lower'
box = [0.05, 0.4, 0.05]
position = [0, 0.4, 0]

[[joint]]
kind = 'hinge'
bodies = ['upper']
anchor = [0, 1, 0]
axis = [0, 0, 1]

[[joint]]
kind = 'hinge'
bodies = ['lower', 'upper']
anchor = [0, 0.6, 0]
axis = [0, 0, 1]
twist = [-90, 0]
";

/// It looks along −Z, with the Pose tool in hand.
fn facing(text: &str) -> Artist {
    let mut artist = Artist::open(text);
    artist.press(Modifiers::NONE, Key::Num1);
    artist.click("Pose");
    artist
}

fn point_of(artist: &Artist, body: &str, point: [f64; 3]) -> Vector3<f64> {
    (artist.session().pose(artist.session().shot().body(body).unwrap(), 0.0) * Point3::from(point)).coords
}

#[test]
fn a_dragged_hand_follows_the_pointer_its_arm_keeps_its_lengths_and_one_undo_takes_it_back() {
    let walker = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/skeletons/walker.bvh");
    let text = format!(
        "duration = 0.1\n[[ragdoll]]\nname = 'man'\nskeleton = '{walker}'\npose = {{ Neck = [9, 0, 0] }}\n"
    );
    let mut artist = facing(&text);
    let places = |artist: &Artist| {
        ["LeftUpperArm", "LeftForearm", "LeftHand", "RightHand"]
            .map(|it| artist.position(&format!("man.{it}")))
    };
    let (before, shift) = (places(&artist), Vector3::new(0.3, 0.45, 0.0));
    let palm = point_of(&artist, "man.LeftHand", [0.07, 0.0, 0.0]);
    artist.drag(artist.on_screen(palm), artist.on_screen(palm + shift));

    let [shoulder, elbow, wrist, other] = places(&artist);
    assert!((wrist - before[2] - shift).norm() < 0.01, "the wrist has moved by {}", wrist - before[2]);
    assert!(((elbow - shoulder).norm() - 0.29).abs() < 1e-6 && ((wrist - elbow).norm() - 0.26).abs() < 1e-6);
    assert!((shoulder - before[0]).norm() + (other - before[3]).norm() < 1e-9);
    assert!(artist.text().contains("Neck = [9, 0, 0], LeftUpperArm = ["), "{}", artist.text());
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.text(), text);
}

#[test]
fn a_dragged_chain_stays_joined_and_its_limit_stays_where_it_was() {
    let mut artist = facing(PENDULUM);
    let (tip, to) = ([0.0, -0.15, 0.025], [0.3, 0.45, 0.025]);
    artist.drag(artist.on_screen(point_of(&artist, "lower", tip)), artist.on_screen(to));
    assert!((point_of(&artist, "lower", tip) - Vector3::from(to)).norm() < 0.002, "{}", artist.text());

    let joints = &artist.session().shot().scene.blueprint().joints;
    for (body, end, joint) in [("upper", 0.2, 0), ("upper", -0.2, 1), ("lower", 0.2, 1)] {
        assert!((point_of(&artist, body, [0.0, end, 0.0]) - joints[joint].anchor).norm() < 1e-4);
    }
    // By the law of cosines. The joint's angle is that of the upper rod against the lower.
    let bend = ((0.3 * 0.3 + 0.55 * 0.55 - 0.4 * 0.4 - 0.35 * 0.35) / (2.0 * 0.4 * 0.35_f64)).acos();
    let [least, most] = joints[1].twist.unwrap();
    assert!(
        (most - bend).abs() < 0.02 && (most - least - 90_f64.to_radians()).abs() < 1e-4,
        "{least} to {most}"
    );
}

#[test]
fn a_chain_that_hangs_by_both_ends_stays_on_both_hooks() {
    let rod = "[[body]]\nname = 'bar'\nbox = [0.4, 0.05, 0.05]\nposition = [0.2, 0.6, 0]\n";
    let hinge = |bodies, x, y| {
        format!("[[joint]]\nkind = 'hinge'\nbodies = {bodies}\nanchor = [{x}, {y}, 0]\naxis = 'z'\n")
    };
    let rods = PENDULUM.split("[[joint]]").next().unwrap().replace("[0, 0.4, 0]", "[0.4, 0.8, 0]");
    let hinges = [
        ("['upper']", 0.0, 1.0),
        ("['upper', 'bar']", 0.0, 0.6),
        ("['bar', 'lower']", 0.4, 0.6),
        ("['lower']", 0.4, 1.0),
    ];
    let mut artist =
        facing(&format!("{rods}{rod}{}", hinges.map(|(bodies, x, y)| hinge(bodies, x, y)).concat()));
    artist.drag(artist.on_screen([0.2, 0.6, 0.025]), artist.on_screen([0.4, 0.62, 0.025]));
    // The bar of a parallelogram stays level.
    let [left, right] = [-0.2, 0.2].map(|end| point_of(&artist, "bar", [end, 0.0, 0.0]));
    assert!(left.x > 0.15 && (left.y - right.y).abs() < 1e-3, "{left} to {right}");
    assert!((point_of(&artist, "lower", [0.0, 0.2, 0.0]) - Vector3::new(0.4, 1.0, 0.0)).norm() < 1e-3);
}
