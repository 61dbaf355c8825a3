//! What bodies, tables and goals are called in lists and labels.

use manyworlds_shot::{Breakage, Condition, Goal, GoalKind, Group, VisualShape, When};
use nalgebra::Vector3;

use super::icons;
use crate::session::{Moment, Session};

/// The tables that the scene's list shows after the bodies.
pub const TABLES: [(&str, &str); 10] = [
    ("pair", icons::PARTS),
    ("glue", icons::GLUE),
    ("joint", icons::JOINT),
    ("push", icons::FORCE),
    ("torque", icons::FORCE),
    ("spring", icons::FORCE),
    ("field", icons::FORCE),
    ("camera", icons::CAMERA),
    ("layer", icons::CLIPS),
    ("paint", icons::HEAT),
];

/// Each face's axis, in the order of a die's pips. `scene.wgsl` draws them so.
pub const FACES: [(&str, [f64; 3]); 6] = [
    ("-y", [0., -1., 0.]),
    ("+x", [1., 0., 0.]),
    ("+z", [0., 0., 1.]),
    ("-z", [0., 0., -1.]),
    ("-x", [-1., 0., 0.]),
    ("+y", [0., 1., 0.]),
];

pub fn face_name(axis: &Vector3<f64>, is_die: bool) -> String {
    match FACES.iter().position(|face| Vector3::from(face.1).dot(axis) > 0.999) {
        Some(face) if is_die => (face + 1).to_string(),
        Some(face) => FACES[face].0.to_uppercase().replace('-', "−"),
        None => "one side".into(),
    }
}

pub fn body_icon(session: &Session, body: usize) -> &'static str {
    match &session.shot().bodies[body].visuals[..] {
        _ if session.stage.props[body].is_die() => icons::DIE,
        [only] => match only.geometry {
            VisualShape::Plane => icons::PLANE,
            VisualShape::Sphere { .. } => icons::SPHERE,
            VisualShape::Capsule { .. } => icons::CAPSULE,
            VisualShape::Cylinder { .. } => icons::CYLINDER,
            VisualShape::Box { .. } => icons::BOX,
            VisualShape::Mesh(_) => icons::MESH,
        },
        _ => icons::PARTS,
    }
}

/// A goal's name, or else what it asks in a few words. Its kind is left to its icon.
pub fn goal_title(session: &Session, goal: &Goal) -> String {
    let name = |body: &usize| session.shot().bodies[*body].name.as_str();
    if let (None, Some(formation)) = (&goal.name, &goal.formation) {
        let table = format!("formation.{}", goal.index);
        let text = session.document.value(&table, "text").and_then(|text| text.as_str());
        let places = || format!("{} places", formation.places.len());
        return text.map_or_else(places, |text| format!("“{}”", text.replace('\n', " ")));
    }
    let is_die = goal.bodies.iter().all(|&body| session.stage.props[body].is_die());
    // These go without saying.
    let is_implied = |condition: &&Condition| {
        let pose = condition.pose();
        goal.kind == GoalKind::Key && (pose.position.is_some() || pose.rotation.is_some())
            || **condition == Condition::Resting(true) && goal.conditions.len() + goal.relations.len() > 1
    };
    let phrase = |condition: &Condition| condition.phrase(|axis| face_name(axis, is_die));
    let mut words: Vec<String> = goal.conditions.iter().filter(|it| !is_implied(it)).map(phrase).collect();
    words.extend(goal.sight.as_ref().map(|sight| sight.word().into()));
    words.extend(goal.events.bounces.and(goal.words().into_iter().next()));
    words.extend(goal.events.turns.map(|turns| turns.phrase()));
    let timing = goal.events.breakage.during.map(|[from, to]| {
        match [from + 0.01 * (to - from), to - 0.01 * (to - from)].map(|it| session.frame_number(it)) {
            [first, last] if first == last => format!("breaks on frame {first}"),
            [first, last] => format!("breaks in {first}–{last}"),
        }
    });
    words.extend(Breakage { during: None, ..goal.events.breakage }.words().into_iter().chain(timing));
    words.extend(goal.words_about_others(|body| name(&body)));
    words.dedup();
    words.extend(goal.motion.as_ref().map(|it| it.phrase().into()));
    let who = match (&session.names_of(&goal.bodies)[..], goal.group) {
        ([only], _) if goal.bodies.len() == 1 => (*only).into(),
        ([group], _) if !goal.events.breakage.is_empty() => (*group).into(),
        ([group], Group::Any) if session.stage.whole_named(group).is_some() => {
            format!("any piece of {group}")
        }
        ([group], Group::All) => format!("every {group}"),
        ([group], Group::Any) => format!("any {group}"),
        _ => format!("{} bodies", goal.bodies.len()),
    };
    let event = match Moment::of(goal) {
        Moment::Bounce(number) => format!("bounce {number}"),
        _ => if goal.events.settles { "settles" } else { "" }.into(),
    };
    let when = match goal.when {
        When::End if words.is_empty() => "at the end".into(),
        When::End => "ends".into(),
        When::At(time) => format!("at frame {}", session.frame_number(time)),
        When::During(window) => {
            format!("at {}–{}", session.frame_number(window[0]), session.frame_number(window[1]))
        }
        When::Anytime => String::new(),
    };
    let not = if goal.kind == GoalKind::Avoid { "never" } else { "" };
    let parts = [who, not.into(), event, when, words.join(", ")];
    goal.name
        .clone()
        .unwrap_or_else(|| parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "))
}
