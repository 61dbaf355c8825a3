//! Who is near whom, and what happens next. All of it is plain `f64`, whatever the engine's scalar.
//!
//! Nothing that is worked out here for two bodies depends on a third, which is why a body that is never
//! touched changes no bit of the others' motion.

mod agenda;
mod broad_phase;
mod gather;
mod pair;
mod predict;
mod sunk;
mod track;

use agenda::Agenda;
pub(crate) use agenda::Event;
use broad_phase::BroadPhase;
pub(crate) use gather::Roster;
pub(crate) use pair::{Hit, Pair};
pub(crate) use predict::{Horizon, next_hit};
pub(crate) use track::{Blow, Phase, Track};

use crate::Scene;
use crate::motion::Motion;
use crate::recording::Regime;

/// In a crowd, a feature that the step did not foresee may sink this share of the pair's `firmness` before it
/// counts as a hit. Each hit solves the whole crowd again, and the next step would catch the feature anyway.
const CROWD_GIVE: f64 = 0.15;

#[derive(Debug, Default)]
pub(crate) struct Tracker {
    pub tracks: Vec<Track>,
    pub pairs: Vec<Pair>,
    /// The steps of all bodies, in sum.
    pub steps: u64,
    /// Pairs that are out of use, kept for their memory.
    spare: Vec<usize>,
    broad_phase: BroadPhase,
    agenda: Agenda,
    /// Counts the passes over bodies or pairs, each of which marks those that it has seen.
    pass: u64,
}

clone_in_place!(Tracker { tracks, pairs, steps, spare, broad_phase, agenda, pass });

impl Tracker {
    /// Back to before the start, with every body still where the scene has it.
    pub fn reset(&mut self, scene: &Scene) {
        self.tracks.resize_with(scene.bodies.len(), Track::default);
        for (track, model) in self.tracks.iter_mut().zip(&scene.bodies) {
            track.reset(model);
        }
        self.steps = 0;
        self.spare.clear();
        self.spare.extend((0..self.pairs.len()).rev());
        self.broad_phase.reset(scene);
        self.agenda.clear();
    }

    /// Gives a body a new motion, to be renewed at `expiry`. Its hits are void until it is `predict`ed.
    #[inline]
    pub fn set_motion(&mut self, scene: &Scene, body: usize, motion: &Motion, regime: Regime, expiry: f64) {
        self.tracks[body].follow(&scene.bodies[body], motion, regime, expiry);
        self.schedule_renewal(body, expiry);
    }

    /// Ends a body's motion at a time, in place of any earlier plan.
    #[inline]
    pub fn schedule_renewal(&mut self, body: usize, time: f64) {
        let track = &mut self.tracks[body];
        (track.expiry, track.epoch) = (time, track.epoch + 1);
        if time.is_finite() {
            self.agenda.add(
                time,
                Event::Renew(body),
                track.phase == Phase::Keyed,
                [track.rank, 0],
                track.epoch,
            );
        }
    }

    /// Finds the next hit of every pair of some bodies whose motion has just changed.
    pub fn predict(&mut self, scene: &Scene, bodies: &[usize], now: f64) {
        for &body in bodies {
            self.refit(scene, body);
        }
        self.pass += 1;
        for &body in bodies {
            for at in 0..self.tracks[body].pairs.len() {
                let index = self.tracks[body].pairs[at].1;
                let pair = &mut self.pairs[index];
                if std::mem::replace(&mut pair.seen, self.pass) == self.pass {
                    continue;
                }
                let tracks = pair.bodies.map(|body| &self.tracks[body]);
                let is_crowded = tracks.iter().any(|track| track.regime == Regime::Crowded);
                let give = if is_crowded { CROWD_GIVE * pair.scale.firmness } else { 0.0 };
                let earliest = now + pair.scale.step * tracks[0].respite().max(tracks[1].respite());
                let cutoff = tracks[0].cutoff.min(tracks[1].cutoff);
                pair.epoch += 1;
                pair.hit = next_hit(scene, pair, tracks, &Horizon { now, cutoff, give });
                if let Some(hit) = &mut pair.hit {
                    if hit.time < earliest {
                        (hit.time, hit.feature) = (earliest, None);
                    }
                    // Nothing can move a fixed body away, so this motion will not outlast that hit.
                    if tracks[1].phase == Phase::Fixed {
                        self.tracks[body].cutoff = cutoff.min(hit.time);
                    }
                    self.agenda.add(hit.time, Event::Hit(index), false, pair.colliders, pair.epoch);
                }
            }
        }
    }

    /// The next event that is still to happen, and its time. It stays next until its bodies' motion changes.
    #[inline]
    pub fn next_event(&mut self) -> Option<(f64, Event)> {
        self.agenda.first(|event| match event {
            Event::Renew(body) => self.tracks[body].epoch,
            Event::Hit(pair) => self.pairs[pair].epoch,
        })
    }

    #[inline]
    pub fn pair_count(&self) -> usize {
        self.pairs.len() - self.spare.len()
    }

    /// How many bodies, of its own size or larger, a body has just been found deep inside.
    pub fn overlaps(&self, scene: &Scene, body: usize, now: f64) -> usize {
        let is_inside = |pair: &&Pair| {
            pair.probed >= now
                && pair.manifold.distance < -0.5 * pair.scale.depth
                && pair.scale.radius == scene.bodies[body].radius
        };
        self.tracks[body].pairs.iter().map(|&(_, pair)| &self.pairs[pair]).filter(is_inside).count()
    }

    /// Takes a body out of the world.
    pub fn remove(&mut self, body: usize) {
        self.tracks[body].phase = Phase::Absent;
        self.schedule_renewal(body, f64::INFINITY);
        self.forget_neighbours(body);
    }
}
