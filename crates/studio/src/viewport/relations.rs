//! What goals ask that has no region of its own: hoops, and the ties between bodies.

use std::f64::consts::TAU;
use std::sync::Arc;

use manyworlds_shot::{Condition, Goal, GoalKind, Hoop, Region, Relation};
use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::palette::{Palette, tint};
use crate::render::{LineSegment, Picture, WHITE, segments};
use crate::session::{Item, Session};
use crate::stage::outline;

/// Hoops always show. A tie shows while its goal is selected, since a long row would hide its bodies.
pub fn add_to(picture: &mut Picture, session: &Session, palette: &Palette) {
    for goal in session.shot().goals.iter().filter(|goal| goal.enabled) {
        let is_selected = Item::of(goal) == session.selected;
        let mut lines = hoop(goal);
        for member in if is_selected { [goal].into_iter().chain(&goal.members).collect() } else { Vec::new() }
        {
            let body = if member.bodies.len() == 1 { member.bodies[0] } else { session.body_of(goal) };
            member.relations.iter().for_each(|relation| lines.extend(tie(session, body, relation)));
        }
        let color = match goal.kind {
            GoalKind::Want => palette.want,
            GoalKind::Avoid => palette.avoid,
            _ => palette.key,
        };
        if !lines.is_empty() {
            picture.add_lines(&Arc::from(lines), if is_selected { 2.5 } else { 1.5 }, tint(color, 0.95));
        }
    }
}

/// Its circle, with an arrow if it must be passed one way.
fn hoop(goal: &Goal) -> Vec<LineSegment> {
    const STEPS: u32 = 48;
    let found = goal.conditions.array_windows::<2>().find_map(|pair| match *pair {
        [Condition::InHoop(hoop), Condition::Crossing { axis, is_one_way }] => Some((hoop, axis, is_one_way)),
        _ => None,
    });
    let Some((Hoop { center, radius, .. }, axis, is_one_way)) = found else { return Vec::new() };
    let turn = UnitQuaternion::face_towards(&axis, &Vector3::ith(axis.iamin(), 1.0));
    let place = |[x, y, z]: [f64; 3]| Point3::from(center + turn * Vector3::new(x, y, z) * radius);
    let angles = (0..=STEPS).map(|step| TAU * f64::from(step) / f64::from(STEPS));
    let circle = Vec::from_iter(angles.map(|angle| place([angle.cos(), angle.sin(), 0.0])));
    let arrow =
        [[0.0, 0.0, -0.6], [0.0, 0.0, 0.6], [0.2, 0.0, 0.3], [-0.2, 0.0, 0.3], [0.0, 0.0, 0.6]].map(place);
    segments(&circle, WHITE).chain(segments(&arrow, WHITE).filter(|_| is_one_way)).collect()
}

/// Where the body should be beside the other, as that stands at the playhead: a region, or a line to the place.
fn tie(session: &Session, body: usize, relation: &Relation) -> Vec<LineSegment> {
    let [own, other] = [body, relation.other].map(|body| session.drawn_pose(body).translation.vector);
    match relation.condition().and_then(Condition::region) {
        Some((&Region::Box { min, max }, _)) => {
            outline(&Region::Box { min: min + other, max: max + other }).to_vec()
        }
        Some((&Region::Sphere { center, radius }, _)) => {
            outline(&Region::Sphere { center: center + other, radius }).to_vec()
        }
        _ => {
            let wanted = relation.condition().and_then(|it| it.nearest_point(&(own - other), 0.0));
            segments(&[other.into(), wanted.map_or(own, |offset| other + offset).into()], WHITE).collect()
        }
    }
}
