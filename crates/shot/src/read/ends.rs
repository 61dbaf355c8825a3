//! The bodies that a joint or a force acts on. Where it names a fractured body, that is the nearest piece.

use manyworlds_physics::{Body, Joint};
use nalgebra::{Point3, Vector3};

use super::BodyNames;
use crate::document::{Result, Value};
use crate::draft::start_center;
use crate::{ShotPiece, limits};

#[derive(Clone, Copy)]
pub struct End {
    pub body: usize,
    /// The centre of mass of what was named, in the world.
    pub center: Vector3<f64>,
}

/// Without an `anchor`, it is the piece nearest the centre of mass.
pub fn end(value: &Value, names: &BodyNames, bodies: &[Body], anchor: Option<Vector3<f64>>) -> Result<End> {
    let Some((first, piece)) = names.first_piece(value.text()?) else {
        return names.body(value).map(|body| End { body, center: start_center(&bodies[body]) });
    };
    let center = (piece.whole_pose(&bodies[first].pose) * Point3::from(piece.whole.center)).coords;
    Ok(End { body: piece.nearest(first, bodies, &anchor.unwrap_or(center)), center })
}

/// One body, or two different ones. The `anchors` are in the order of the names.
pub fn ends(
    value: &Value,
    names: &BodyNames,
    bodies: &[Body],
    anchors: [Option<Vector3<f64>>; 2],
) -> Result<(End, Option<End>)> {
    let items = value.one_or_more(limits::TABLES)?;
    let each = items.iter().enumerate().map(|(at, item)| end(item, names, bodies, anchors[at.min(1)]));
    match each.collect::<Result<Vec<_>>>()?[..] {
        [only] => Ok((only, None)),
        [first, second] if first.body != second.body => Ok((first, Some(second))),
        [_, _] => Err(value.error("names one body twice").help("name it once to tie it to the world")),
        _ => Err(value.expected("one name or two")),
    }
}

/// How much a body bears of a force on all of it. The pieces of a whole bear it by their masses.
pub fn share(names: &BodyNames, body: usize) -> f64 {
    names.shown(body).piece.as_ref().map_or(1.0, ShotPiece::share)
}

/// Moves each end of an imported joint from a whole's first piece to the one that is nearest.
pub fn move_to_nearest(joint: &mut Joint, names: &BodyNames, bodies: &[Body]) {
    for (side, end) in [Some(&mut joint.body), joint.base.as_mut()].into_iter().enumerate() {
        let Some((piece, end)) = end.and_then(|end| Some((names.shown(*end).piece.as_ref()?, end))) else {
            continue;
        };
        let frame = joint.frames.map(|frames| bodies[*end].pose * frames[side]);
        *end = piece.nearest(*end, bodies, &frame.map_or(joint.anchor, |it| it.translation.vector));
        if let Some((frames, frame)) = joint.frames.as_mut().zip(frame) {
            frames[side] = bodies[*end].pose.inv_mul(&frame);
        }
    }
}
