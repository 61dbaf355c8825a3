//! Dropping, aligning and distributing the selection. Each goes by the bodies' own surfaces, and not their origins.

use nalgebra::Vector3;

use super::ensemble::{self, Member};
use crate::command::Extreme;
use crate::session::Session;
use crate::view::Bounds;

/// Each member that has a size, with its box.
fn measured(session: &mut Session) -> Vec<(Member, Bounds)> {
    let has_started = session.is_selection_under_way();
    session.seek(if has_started { 0.0 } else { session.playback.time });
    let members = ensemble::members(session).into_iter();
    members.filter_map(|member| session.extent(&bodies(&member)).map(|extent| (member, extent))).collect()
}

fn bodies(member: &Member) -> Vec<usize> {
    member.bodies.iter().map(|it| it.0).collect()
}

fn shift_each(session: &mut Session, label: &str, members: &[(Member, Bounds)], axis: usize, ways: Vec<f64>) {
    if members.iter().any(|it| !it.0.can_move()) {
        session.news.push("A body whose motion comes from a file stays where it is".into());
    }
    session.document.seal();
    session.together(label, |session| {
        // Positions are written to a micrometre.
        for ((member, _), way) in members.iter().zip(ways).filter(|it| it.1.abs() > 5e-7) {
            member.place(session, None, Vector3::ith(axis, way));
        }
    });
    session.document.seal();
}

pub fn drop_to_rest(session: &mut Session) {
    let members = measured(session);
    let drops = session.drops(&Vec::from_iter(members.iter().map(|it| bodies(&it.0))));
    shift_each(session, "drop", &members, 1, drops.into_iter().map(|drop| -drop).collect());
}

/// With the active body.
pub fn align(session: &mut Session, axis: usize, extreme: Extreme) {
    let members = measured(session);
    let place = |(_, extent): &(Member, Bounds)| match extreme {
        Extreme::Least => extent.min[axis],
        Extreme::Middle => extent.centre()[axis],
        Extreme::Most => extent.max[axis],
    };
    let Some(line) = members.last().map(place) else { return };
    shift_each(session, "align", &members, axis, members.iter().map(|it| line - place(it)).collect());
}

/// The two at the ends stay, and the gaps between all become equal.
pub fn distribute(session: &mut Session, axis: usize) {
    let mut members = measured(session);
    members.sort_by(|a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let [(_, first), .., (_, last)] = &members[..] else { return };
    let length = |extent: &Bounds| extent.max[axis] - extent.min[axis];
    let spare = last.max[axis] - first.min[axis] - members.iter().map(|it| length(&it.1)).sum::<f64>();
    let (gap, mut next) = (spare / (members.len() - 1) as f64, first.min[axis]);
    let way = |(_, extent): &(Member, Bounds)| {
        let way = next - extent.min[axis];
        next += length(extent) + gap;
        way
    };
    shift_each(session, "distribute", &members, axis, members.iter().map(way).collect());
}
