//! Which paths of a world are drawn.

use manyworlds_physics::{Break, BreakCause};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Playable, Polyline};

use crate::render::{LinePoint, LineSegment, Rgba};

/// No more paths of one world are drawn. They would hide the bodies, and each may have hundreds of segments.
const MOST_PATHS: usize = 250;
/// Of one fractured body. So many show where its pieces go, and leave room in a cloud for many worlds.
const MOST_SHARDS: usize = 24;

fn share(bodies: &[usize], most: usize) -> impl Iterator<Item = usize> {
    bodies.iter().copied().step_by(bodies.len().div_ceil(most).max(1))
}

/// Those of some bodies whose paths are drawn: all of a few, and an even share of many.
pub fn traced(bodies: &[usize]) -> impl Iterator<Item = usize> {
    share(bodies, MOST_PATHS)
}

pub fn path_segments(path: &[[f32; 4]], color: Rgba) -> impl Iterator<Item = LineSegment> {
    let point = move |&[x, y, z, _]: &[f32; 4]| LinePoint { position: [x, y, z], color };
    path.windows(2).map(move |pair| [point(&pair[0]), point(&pair[1])])
}

/// The bodies that are on their own, and the pieces of each whole that is there in full.
fn split<'a>(shot: &Shot, mut bodies: &'a [usize]) -> (Vec<usize>, Vec<&'a [usize]>) {
    let (mut plain, mut wholes) = (Vec::new(), Vec::new());
    while let Some(&first) = bodies.first() {
        let piece = shot.bodies[first].piece.as_ref().filter(|piece| piece.number == 0);
        let pieces = piece.and_then(|piece| bodies.get(..piece.whole.pieces()));
        match pieces.filter(|it| it.iter().copied().eq(first..first + it.len())) {
            Some(pieces) => {
                wholes.push(pieces);
                bodies = &bodies[pieces.len()..];
            }
            None => {
                plain.push(first);
                bodies = &bodies[1..];
            }
        }
    }
    (plain, wholes)
}

fn shards_of_each(wholes: usize) -> usize {
    (MOST_PATHS / wholes.max(1)).clamp(1, MOST_SHARDS)
}

/// About how many [`paths`] a world has.
pub fn path_count(shot: &Shot, bodies: &[usize]) -> usize {
    let (plain, wholes) = split(shot, bodies);
    let shards = wholes.iter().take(MOST_PATHS).map(|it| it.len().min(shards_of_each(wholes.len())));
    traced(&plain).count() + shards.sum::<usize>()
}

/// The paths that are drawn for some bodies. A fractured body has one, from which those of a share of its pieces
/// branch as they come away.
pub fn paths(shot: &Shot, world: &dyn Playable, bodies: &[usize]) -> Vec<Polyline> {
    let (plain, wholes) = split(shot, bodies);
    let mut paths = Vec::from_iter(traced(&plain).map(|body| world.path(body)));
    if wholes.is_empty() {
        return paths;
    }
    let mut left_at = vec![None; shot.bodies.len()];
    for &Break { time, body, cause } in world.breaks().iter() {
        if let (BreakCause::Blow { .. }, Some(own @ None)) = (cause, left_at.get_mut(body)) {
            *own = Some(time as f32);
        }
    }
    for pieces in wholes.iter().step_by(wholes.len().div_ceil(MOST_PATHS)) {
        let distance = |body: usize| {
            shot.bodies[body].piece.as_ref().map_or(0.0, |it| (it.offset() - it.whole.center).norm())
        };
        let middle = pieces.iter().copied().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        paths.extend(middle.map(|body| world.path(body)));
        let gone = pieces.iter().copied().filter(|&body| left_at[body].is_some() && Some(body) != middle);
        let gone = Vec::from_iter(gone);
        let shards = share(&gone, shards_of_each(wholes.len()));
        paths.extend(shards.filter_map(|body| Some(since(world.path(body), left_at[body]?))));
    }
    paths
}

/// The part of a path from a time on.
fn since(mut path: Polyline, time: f32) -> Polyline {
    path.drain(..path.partition_point(|point| point[3] <= time).saturating_sub(1));
    if let [from, to, ..] = &mut path[..]
        && from[3] < time
    {
        let share = (time - from[3]) / (to[3] - from[3]);
        from.iter_mut().zip(to).for_each(|(from, to)| *from += (*to - *from) * share);
    }
    path
}
