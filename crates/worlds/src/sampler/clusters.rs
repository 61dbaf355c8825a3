//! Which bodies of a world can affect each other.

use manyworlds_physics::{ForceKind, Simulation};
use manyworlds_shot::box_tree::BoxTree;

use crate::Linked;
use crate::geometry::{Aabb, TimeSpan};
use crate::recorded::{RecordedMotion, parabola};

/// A body's box reaches this many of its radii from its centre: in a crowd, the engine heeds near misses too.
const RADII: f64 = 1.5;

/// A box that holds a body during a span, and all that is near enough to affect it.
pub(super) fn sweep(run: &RecordedMotion, body: usize, during: TimeSpan) -> Aabb {
    let (mut swept, mut lever) = (Aabb::NOWHERE, 0.0_f64);
    for (segment, span) in run.segments(body, during) {
        (swept, lever) = (swept.join(parabola(segment).bounds(span)), lever.max(segment.lever()));
    }
    let (Aabb { min, max }, reach) = (swept, RADII * run.scene.radius(body) + lever);
    Aabb { min: min.add_scalar(-reach), max: max.add_scalar(reach) }
}

/// For each simulated body, the lowest of those that it is tied to, or that it touches, all but touches or waits
/// for during a span, however indirectly. `sweeps` are the bodies' boxes for that span.
/// `tree` holds those of the simulated bodies. Bodies that share a heap at the `fork` go together too.
pub(super) fn clusters(
    run: &RecordedMotion,
    sweeps: &[Aabb],
    tree: &BoxTree,
    fork: Option<&Simulation>,
    during: TimeSpan,
) -> Vec<Option<usize>> {
    let (blueprint, is_simulated) = (run.scene.blueprint(), |body: usize| run.scene.release(body).is_some());
    let mut linked = Linked::new(run.scene);
    let mut join_if = |pair: [usize; 2], are_linked: &dyn Fn() -> bool| {
        let [a, b] = pair.map(|body| linked.lowest(body));
        if a != b && pair.into_iter().all(is_simulated) && are_linked() {
            linked.join(pair);
        }
    };
    let joints = blueprint.joints.iter().filter_map(|joint| Some([joint.body, joint.base?]));
    let springs = blueprint.forces.iter().filter_map(|force| match force.kind {
        ForceKind::Spring(spring) => Some([force.body, spring.other?]),
        ForceKind::Push { .. } | ForceKind::Torque { .. } | ForceKind::Field(_) => None,
    });
    let touches = run.recording.influences().filter(|touch| touch.end >= during[0]).map(|touch| touch.bodies);
    let heaps = fork
        .into_iter()
        .flat_map(Simulation::heaps)
        .flat_map(|heap| heap.iter().map(|&body| [heap[0], body]));
    joints.chain(springs).chain(touches).chain(heaps).for_each(|pair| join_if(pair, &|| true));
    for (a, swept) in sweeps.iter().enumerate().filter(|it| is_simulated(it.0)) {
        for b in tree.overlapping([swept.min, swept.max]).into_iter().take_while(|&b| b < a) {
            join_if([a, b], &|| {
                run.scene.first_touch((a, run.recording), (b, run.recording), during).is_some()
            });
        }
    }
    (0..sweeps.len()).map(|body| is_simulated(body).then(|| linked.lowest(body))).collect()
}
