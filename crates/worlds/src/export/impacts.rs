//! The list of impacts, for sound and effects.

use std::collections::BTreeMap;

use manyworlds_formats::{ImpactRow, Timeline};
use manyworlds_physics::{Break, BreakCause, Impact};
use manyworlds_shot::Shot;
use nalgebra::Vector3;

use super::animation::is_fixed;
use crate::Motion;

/// Some impacts of a motion, and its joints' breaks, up to the last frame.
pub fn impact_rows(shot: &Shot, motion: &Motion, impacts: &[Impact], timeline: &Timeline) -> Vec<ImpactRow> {
    let (clock, name) = (shot.clock(), |body: usize| shot.bodies[body].name.clone());
    let end = clock.physical(timeline.time(timeline.keys() - 1)).max(shot.duration);
    let (mut freed, mut rows) = (BTreeMap::<u64, usize>::new(), Vec::new());
    for &Break { time, body, cause } in motion.breaks().iter().filter(|it| it.time <= end) {
        match cause {
            BreakCause::Blow { impact, .. } => *freed.entry(impact).or_default() += 1,
            BreakCause::Overload { joint } => {
                rows.extend(shot.scene.blueprint().joints.get(joint).map(|joint| {
                    let start = shot.scene.blueprint().bodies[body].start();
                    let own = joint
                        .frames
                        .map_or(start.inverse_transform_point(&joint.anchor.into()), |[own, _]| {
                            own.translation.vector.into()
                        });
                    ImpactRow {
                        time: clock.screen(time),
                        bodies: [name(body), joint.base.map(name).unwrap_or_default()],
                        point: (motion.state(body, time).pose() * own).coords,
                        normal: Vector3::zeros(),
                        speed: 0.0,
                        impulse: 0.0,
                        breaks: 1,
                    }
                }))
            }
        }
    }
    for impact in shot.with_layer_impacts(impacts).iter().filter(|impact| impact.time <= end) {
        // The first of the two is one that moves, since it is what a sound or an effect belongs to.
        let Impact { time, bodies: [a, b], key, point, normal, speed, impulse } = *impact;
        let (bodies, normal) = if is_fixed(shot, a) { ([b, a], -normal) } else { ([a, b], normal) };
        let (time, breaks) = (clock.screen(time), freed.get(&key).copied().unwrap_or(0));
        rows.push(ImpactRow { time, bodies: bodies.map(name), point, normal, speed, impulse, breaks });
    }
    rows.sort_by(|a, b| a.time.total_cmp(&b.time));
    rows
}
