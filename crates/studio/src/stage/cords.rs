//! Ropes and springs, which have no shape of their own, as lines in the scene.

use std::f64::consts::TAU;

use eframe::egui::Color32;
use manyworlds_physics::{Break, BreakCause, Coordinate, ForceKind, Joint};
use manyworlds_shot::Shot;
use nalgebra::{Isometry3, Point3, Vector3};

use crate::palette::{Palette, tint};
use crate::render::{LineSegment, Picture, WHITE, segments};

/// In the light theme and in the dark. It tells a rope from a path, which is black or white.
const HEMP: [Color32; 2] = [Color32::from_rgb(0x86, 0x5c, 0x28), Color32::from_rgb(0xd0, 0xac, 0x74)];
/// Straight pieces in a slack rope.
const PIECES: u32 = 32;
/// Of a spring, and the straight pieces in each.
const COILS: u32 = 10;
const PIECES_A_COIL: u32 = 12;

/// Draws those that hold at a time, in a world that has these breaks.
pub fn add_cords(
    picture: &mut Picture,
    shot: &Shot,
    palette: &Palette,
    time: f64,
    breaks: &[Break],
    pose: impl Fn(usize) -> Isometry3<f64>,
) {
    let lines = cords(shot, time, breaks, pose);
    if !lines.is_empty() {
        picture.add_lines(&lines.into(), 2.0, tint(HEMP[usize::from(palette.dark)], 1.0));
    }
}

/// Whether one of a shot's joints holds at a time, in a world that has these breaks.
pub fn joint_holds(shot: &Shot, joint: usize, time: f64, breaks: &[Break]) -> bool {
    let own = &shot.scene.blueprint().joints[joint];
    let mut so_far = breaks.iter().take_while(|it| own.breaks_under.is_some() && it.time <= time);
    own.holds_at(time) && so_far.all(|it| it.cause != BreakCause::Overload { joint })
}

fn cords(
    shot: &Shot,
    time: f64,
    breaks: &[Break],
    pose: impl Fn(usize) -> Isometry3<f64>,
) -> Vec<LineSegment> {
    let blueprint = shot.scene.blueprint();
    let on =
        |body: Option<usize>, point: Vector3<f64>| body.map(&pose).unwrap_or_default() * Point3::from(point);
    let down = blueprint.gravity.try_normalize(0.0).unwrap_or(-Vector3::y());
    let (mut lines, mut floors) = (Vec::new(), None);
    for (_, joint) in blueprint.joints.iter().enumerate().filter(|it| joint_holds(shot, it.0, time, breaks)) {
        let Some(([own, other], length)) = joint.frames.zip(rope_length(joint)) else { continue };
        let ends = [on(Some(joint.body), own.translation.vector), on(joint.base, other.translation.vector)];
        let floors = floors.get_or_insert_with(|| {
            let planes = (0..blueprint.bodies.len()).filter(|&body| shot.scene.radius(body).is_infinite());
            Vec::from_iter(planes.map(|body| blueprint.bodies[body].pose))
        });
        let lifted = |point| floors.iter().fold(point, |point, floor| above(floor, point));
        lines.push(hanging(ends, length, &down).into_iter().map(lifted).collect());
    }
    for force in blueprint.forces.iter().filter(|force| (force.during[0]..=force.during[1]).contains(&time)) {
        let ForceKind::Spring(spring) = force.kind else { continue };
        let ends = [on(Some(force.body), spring.points[0]), on(spring.other, spring.points[1])];
        lines.push(helix(ends, 0.25 * shot.scene.radius(force.body).min(1e3)));
    }
    lines.iter().flat_map(|line: &Vec<_>| segments(line, WHITE)).collect()
}

/// `None` for a joint that is no rope. A rod is one that never sags.
pub fn rope_length(joint: &Joint) -> Option<f64> {
    let distance = joint.freedoms.iter().find(|it| it.coordinate == Coordinate::Distance([true; 3]))?;
    distance.limits.filter(|it| it[1] > 0.0).map(|[least, most]| if least > 0.0 { 0.0 } else { most })
}

/// The parabola of this length between two points. That is within a few percent of a hanging chain's curve, and unlike
/// that it holds for one end straight above the other.
fn hanging([from, to]: [Point3<f64>; 2], length: f64, down: &Vector3<f64>) -> Vec<Point3<f64>> {
    // The engine lets a taut rope be this much off, and the sag would magnify that to a tremble.
    if length <= 1.001 * (to - from).norm() {
        return vec![from, to];
    }
    let line = |sag: f64| {
        let shares = (0..=PIECES).map(|piece| f64::from(piece) / f64::from(PIECES));
        Vec::from_iter(shares.map(|share| from.lerp(&to, share) + down * (4.0 * sag * share * (1.0 - share))))
    };
    let [mut low, mut high] = [0.0, length];
    for _ in 0..20 {
        let sag = (low + high) / 2.0;
        let way: f64 = line(sag).array_windows().map(|[a, b]| (b - a).norm()).sum();
        *if way < length { &mut low } else { &mut high } = sag;
    }
    line(low)
}

/// A point that would be under a floor lies just on it.
fn above(floor: &Isometry3<f64>, point: Point3<f64>) -> Point3<f64> {
    let own = floor.inverse_transform_point(&point);
    if own.y < 0.0 { floor * Point3::new(own.x, 1e-3, own.z) } else { point }
}

/// With a straight tenth at each end.
fn helix([from, to]: [Point3<f64>; 2], radius: f64) -> Vec<Point3<f64>> {
    let along = (to - from).try_normalize(0.0).unwrap_or_else(Vector3::y);
    let side = along.cross(&Vector3::z()).try_normalize(1e-3).unwrap_or_else(Vector3::x);
    let coiled = (0..=COILS * PIECES_A_COIL).map(|piece| {
        let coils = f64::from(piece) / f64::from(PIECES_A_COIL);
        let (sin, cos) = (TAU * coils).sin_cos();
        from.lerp(&to, 0.1 + 0.8 * coils / f64::from(COILS))
            + (side * cos + along.cross(&side) * sin) * radius
    });
    [from, from.lerp(&to, 0.1)].into_iter().chain(coiled).chain([from.lerp(&to, 0.9), to]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slack_rope_sags_about_as_far_as_a_chain_of_its_length() {
        // The catenary y = cosh x from −1/2 to 1/2.
        let (length, sag) = (2.0 * 0.5_f64.sinh(), 0.5_f64.cosh() - 1.0);
        let line = hanging([-0.5, 0.5].map(|x| Point3::new(x, 0.0, 0.0)), length, &-Vector3::y());
        assert!((line[line.len() / 2].y / -sag - 1.0).abs() < 0.01);
    }
}
