//! Refinement: worlds that share all they can with the one that they are sampled around.
//!
//! Each starts as a clone of the parent at the first moment that anything is drawn again, and simulates only the
//! bodies that can differ: those that the new draws act on, and all that those go on to touch in the parent. If
//! one of them then touches any other body, that body joins them and the world is run again. The result is, bit
//! for bit, what simulating the whole recipe would give.

use std::collections::BTreeSet;

use manyworlds_physics::{Break, Diverged, Impact, Scene, Simulation, Stop, Touch};
use manyworlds_shot::Shot;
use manyworlds_shot::box_tree::BoxTree;

use super::clusters::{clusters, sweep};
use crate::geometry::Aabb;
use crate::layout::RecordLayout;
use crate::record::{Record, Recorder};
use crate::recorded::RecordedMotion;
use crate::{Error, Recipe, Scope, Usage, draws};

/// After this many runs of one world, all its bodies are simulated.
const MOST_RUNS: usize = 3;

#[derive(Debug)]
pub(super) struct Refinement {
    /// Run to the end.
    parent: Simulation,
    /// Its compressed record, whose paths serve for the bodies that stay as they were.
    record: Vec<u8>,
    /// The parent, just before the first entry that is drawn again; `None` if there is no such entry.
    fork: Option<Simulation>,
    end: f64,
    /// Of the parent after the fork. A change to one body of a cluster may reach them all.
    clusters: Vec<Option<usize>>,
    /// For each simulated body, a box that holds it in the parent after the fork.
    sweeps: BoxTree,
    /// For each body, whether its cluster has one that a new draw acts on.
    changed: Vec<bool>,
}

/// A thread's working memory.
#[derive(Default)]
pub(super) struct RefinementBuffers {
    changed: Vec<bool>,
    reached: BTreeSet<usize>,
    touches: Vec<Touch>,
    impacts: Vec<Impact>,
    breaks: Vec<Break>,
}

impl Refinement {
    pub fn new(
        shot: &Shot,
        layout: &RecordLayout,
        recipe: &Recipe,
        scope: &Scope,
        stop: Stop,
    ) -> Result<Self, Error> {
        let (scene, end) = (&shot.scene, layout.end);
        let advanced = |mut simulation: Simulation, time: f64| match simulation.run_unless(time, recipe, stop)
        {
            Ok(true) => Ok(simulation),
            Ok(false) => Err(Error::Cancelled),
            Err(failure) => Err(Error::failed(shot, failure)),
        };
        let start = advanced(Simulation::new(scene), scope.after.clamp(0.0, end))?;
        let parent = advanced(start.clone(), end)?;
        let redrawn =
            || draws(scene, parent.recording()).filter(|draw| scope.covers(draw) && draw.time < end);
        let time = redrawn().map(|draw| draw.time).reduce(f64::min);
        let fork = time.map(|time| advanced(start, time)).transpose()?;

        let (run, during) = (RecordedMotion::new(scene, parent.recording()), [time.unwrap_or(end), end]);
        let sweeps: Vec<Aabb> = (0..shot.bodies.len()).map(|body| sweep(&run, body, during)).collect();
        let simulated = sweeps.iter().enumerate().filter(|it| scene.release(it.0).is_some());
        let tree = BoxTree::from_iter(simulated.map(|(body, swept)| (body, [swept.min, swept.max])));
        let clusters = clusters(&run, &sweeps, &tree, fork.as_ref(), during);
        let (mut is_moved, mut moves_all) = (vec![false; clusters.len()], false);
        for moved in redrawn().map(|draw| draw.bodies.map(|body| clusters[body?])) {
            moved.into_iter().flatten().for_each(|cluster| is_moved[cluster] = true);
            // Gravity, the wind and the material of a fixed body may act on any body.
            moves_all |= moved == [None; 2];
        }
        let changed =
            clusters.iter().map(|cluster| cluster.is_some_and(|it| moves_all || is_moved[it])).collect();
        let mut record = Vec::new();
        Recorder::default().write(&run, layout, Usage::default(), None, &mut record);
        Ok(Self { parent, record, fork, end, clusters, sweeps: tree, changed })
    }

    pub fn record<'a>(&'a self, layout: &'a RecordLayout) -> Record<'a> {
        Record { bytes: &self.record, layout }
    }

    pub fn nothing_varies(&self, shot: &Shot, scope: &Scope) -> Option<String> {
        if self.fork.is_some() {
            return None;
        }
        let names: Vec<String> =
            scope.bodies.iter().map(|&body| format!("\"{}\"", shot.bodies[body].name)).collect();
        let whom = if names.is_empty() { "any body".into() } else { names.join(" or ") };
        let ever = Scope { after: 0.0, bodies: scope.bodies.clone() };
        let latest = draws(&shot.scene, self.parent.recording())
            .filter(|draw| ever.covers(draw))
            .map(|draw| draw.time);
        let help = match latest.filter(|&time| time < scope.after).reduce(f64::max) {
            Some(0.0) => {
                "only its start varies: refine from 0 s, or let impacts vary, with `[impact] normal = 5`"
                    .into()
            }
            Some(time) => {
                format!(
                    "the last thing that varies is at {}: refine from before that",
                    shot.clock().describe(time)
                )
            }
            None => "give it a `vary`, or let impacts vary, with `[impact] normal = 5`".into(),
        };
        Some(format!(
            "nothing varies for {whom} from {} on, so every world is the same\nhelp: {help}",
            shot.clock().brief(scope.after)
        ))
    }

    /// Simulates one of the refinement's recipes; `None` if it is stopped.
    pub fn grow<'a>(
        &'a self,
        scene: &'a Scene,
        recipe: &Recipe,
        simulation: &'a mut Simulation,
        buffers: &'a mut RefinementBuffers,
        stop: Stop,
    ) -> Result<Option<RecordedMotion<'a>>, Diverged> {
        let (parent, RefinementBuffers { changed, reached, touches, impacts, breaks }) =
            (self.parent.recording(), buffers);
        changed.clone_from(&self.changed);
        let Some(fork) = &self.fork else {
            return Ok(Some(RecordedMotion {
                parent: Some((parent, changed)),
                ..RecordedMotion::new(scene, parent)
            }));
        };
        for run in 1.. {
            simulation.clone_from(fork);
            simulation.isolate(&|body| changed[body]);
            let outcome = simulation.run_unless(self.end, recipe, stop);
            if outcome == Ok(false) {
                return Ok(None);
            }
            self.find_reached(scene, simulation, [fork.time(), self.end], changed, reached);
            let is_whole =
                changed.iter().zip(&self.clusters).all(|(changed, cluster)| *changed || cluster.is_none());
            // A failure counts only with all bodies there, since one that was left out might have averted it.
            match outcome {
                Ok(_) if reached.is_empty() => break,
                Err(failure) if is_whole => return Err(failure),
                _ => {}
            }
            let takes_all = outcome.is_err() || run + 1 >= MOST_RUNS;
            for (changed, cluster) in changed.iter_mut().zip(&self.clusters) {
                *changed |= cluster.is_some_and(|cluster| takes_all || reached.contains(&cluster));
            }
        }
        let (recording, is_new) = (simulation.recording(), |[a, b]: [usize; 2]| changed[a] || changed[b]);
        splice(parent.touches(), recording.touches(), |touch| (is_new(touch.bodies), touch.start), touches);
        splice(parent.impacts(), recording.impacts(), |impact| (is_new(impact.bodies), impact.time), impacts);
        splice(parent.breaks(), recording.breaks(), |it| (changed[it.body], it.time), breaks);
        Ok(Some(RecordedMotion {
            scene,
            recording,
            parent: Some((parent, changed)),
            touches,
            impacts,
            breaks,
        }))
    }

    /// Replaces `reached` with the clusters of unchanged bodies that a changed one would have touched.
    fn find_reached(
        &self,
        scene: &Scene,
        simulation: &Simulation,
        [from, to]: [f64; 2],
        changed: &[bool],
        reached: &mut BTreeSet<usize>,
    ) {
        reached.clear();
        let (run, during) =
            (RecordedMotion::new(scene, simulation.recording()), [from, to.min(simulation.time())]);
        let unchanged = |body: usize| Some((body, self.clusters[body].filter(|_| !changed[body])?));
        if (0..changed.len()).all(|body| unchanged(body).is_none()) {
            return;
        }
        for body in (0..changed.len()).filter(|&body| changed[body]) {
            let swept = sweep(&run, body, during);
            for (other, cluster) in
                self.sweeps.overlapping([swept.min, swept.max]).into_iter().filter_map(unchanged)
            {
                let (this, other) = ((body, run.recording), (other, self.parent.recording()));
                if !reached.contains(&cluster) && scene.first_touch(this, other, during).is_some() {
                    reached.insert(cluster);
                }
            }
        }
    }
}

/// Replaces `out` with the parent's events that are not new and the child's that are, in order of time.
fn splice<T: Copy>(
    parent: &[T],
    child: &[T],
    novelty_and_time: impl Fn(&T) -> (bool, f64),
    out: &mut Vec<T>,
) {
    let mut old = parent.iter().filter(|event| !novelty_and_time(event).0).peekable();
    out.clear();
    for new in child.iter().filter(|event| novelty_and_time(event).0) {
        out.extend(std::iter::from_fn(|| {
            old.next_if(|old| novelty_and_time(old).1 <= novelty_and_time(new).1)
        }));
        out.push(*new);
    }
    out.extend(old);
}
