//! Islands: the bodies that must be stepped together.
//!
//! No island is stored. Each event floods out from its bodies, along joints, springs and the pairs that bore
//! a load in the last step.

use super::pair::STALE;
use super::{Event, Tracker};
use crate::Scene;
use crate::recording::Regime;

/// An island with more links between its bodies than this is a crowd, and batches its impacts. Taking them
/// one by one would solve the whole island for each.
const CROWD: usize = 6;

/// So is an island of this many bodies, if one of them chatters or has just been in a crowd.
const BUSY_CROWD: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// In rising order.
    pub bodies: Vec<usize>,
    /// Those between the bodies, and between them and bodies that are not simulated.
    pub pairs: Vec<usize>,
    pub is_crowd: bool,
    /// Whether the solver takes the step's impacts all at once: in a crowd, or where a body chatters.
    pub is_batched: bool,
}

impl Tracker {
    /// Lists the island of an event.
    pub fn gather(&mut self, scene: &Scene, event: Event, now: f64, roster: &mut Roster) {
        self.pass += 1;
        roster.bodies.clear();
        match event {
            Event::Renew(body) => self.enlist(body, roster),
            Event::Hit(pair) => {
                self.pairs[pair].bodies.into_iter().for_each(|body| self.enlist(body, roster))
            }
        }
        let (mut links, mut flooded) = (0, 0);
        while let Some(&body) = roster.bodies.get(flooded) {
            links += self.flood(scene, body, roster);
            flooded += 1;
        }
        let chatters =
            roster.bodies.iter().any(|&body| self.tracks[body].chatters(now, scene.bodies[body].scale.step));
        let is_busy =
            chatters || roster.bodies.iter().any(|&body| self.tracks[body].regime == Regime::Crowded);
        roster.is_crowd = links / 2 > CROWD || (is_busy && roster.bodies.len() >= BUSY_CROWD);
        roster.is_batched = roster.is_crowd || chatters;
        if roster.is_crowd {
            self.absorb(scene, now, roster);
        }
        roster.bodies.sort_unstable();

        roster.pairs.clear();
        for &body in &roster.bodies {
            for &(_, index) in &self.tracks[body].pairs {
                let pair = &mut self.pairs[index];
                let (other, was_held) = (pair.other(body), !pair.held.is_empty());
                if self.tracks[other].is_simulated() && self.tracks[other].seen != self.pass {
                    pair.held.clear();
                } else if (body < other || !self.tracks[other].is_simulated())
                    && (roster.is_batched || was_held || pair.linked || event == Event::Hit(index))
                {
                    roster.pairs.push(index);
                }
            }
        }
    }

    #[inline]
    fn enlist(&mut self, body: usize, roster: &mut Roster) {
        let track = &mut self.tracks[body];
        if track.is_simulated() && std::mem::replace(&mut track.seen, self.pass) != self.pass {
            roster.bodies.push(body);
        }
    }

    /// Enlists the bodies that are linked or tied to one, and counts its links to simulated ones.
    #[inline]
    fn flood(&mut self, scene: &Scene, body: usize, roster: &mut Roster) -> usize {
        let mut links = 0;
        for at in 0..self.tracks[body].pairs.len() {
            let pair = &self.pairs[self.tracks[body].pairs[at].1];
            let other = pair.other(body);
            if pair.linked && self.tracks[other].is_simulated() {
                links += 1;
                self.enlist(other, roster);
            }
        }
        scene.bodies[body].ties.iter().flatten().for_each(|&other| self.enlist(other, roster));
        links
    }

    /// Takes into a crowd the bodies that are on course to touch it within a step, with their own islands.
    fn absorb(&mut self, scene: &Scene, now: f64, roster: &mut Roster) {
        let (flooded, mut next) = (roster.bodies.len(), 0);
        while let Some(&body) = roster.bodies.get(next) {
            self.tracks[body].remember(now);
            if next >= flooded {
                self.flood(scene, body, roster);
            }
            for at in 0..self.tracks[body].pairs.len() {
                let index = self.tracks[body].pairs[at].1;
                let other = self.pairs[index].other(body);
                if self.tracks[other].is_simulated()
                    && self.tracks[other].seen != self.pass
                    && self.is_on_course(scene, index, now)
                {
                    self.enlist(other, roster);
                }
            }
            next += 1;
        }
    }

    fn is_on_course(&mut self, scene: &Scene, pair: usize, now: f64) -> bool {
        let step = self.pairs[pair].scale.step;
        self.look_ahead(scene, pair, now, step) && {
            let pair = &self.pairs[pair];
            let [a, b] = pair.bodies.map(|body| self.tracks[body].frame(now));
            pair.manifold.features.iter().map(|feature| &feature.proximity).any(|at| {
                at.gap + step * at.normal.dot(a.velocity_at(at.point) - b.velocity_at(at.point))
                    < pair.scale.slop
            })
        }
    }

    /// Makes sure that a pair's manifold holds what could touch within `step`, even if either body were
    /// stopped dead. False if nothing could, in which case there may be no manifold.
    #[inline]
    pub fn look_ahead(&mut self, scene: &Scene, pair: usize, now: f64, step: f64) -> bool {
        let pair = &mut self.pairs[pair];
        let tracks = pair.bodies.map(|body| &self.tracks[body]);
        let speed = |side: usize| tracks[side].motion.slope(now).norm() + tracks[side].bounds.rim_speed;
        let reach = step * (speed(0) + speed(1) + pair.scale.bounce_speed);
        if !pair.has_probed(now, reach) {
            if pair.coarse_gap(scene, tracks, now).0 > reach + pair.scale.slop {
                return false;
            }
            let frames = [tracks[0].frame(now), tracks[1].frame(now)];
            if tracks.iter().all(|track| track.regime != Regime::Crowded) {
                pair.probe(scene, &frames, now, reach);
            } else if !pair.follow(&frames, tracks.map(|track| track.bounds.radius), now, reach) {
                pair.probe(scene, &frames, now, reach + 1.5 * STALE * pair.scale.depth);
            }
        }
        true
    }

    /// Makes sure that a pair's manifold holds what touches now.
    #[inline]
    pub fn look(&mut self, scene: &Scene, pair: usize, now: f64) -> bool {
        self.pairs[pair].probed == now || self.look_ahead(scene, pair, now, self.pairs[pair].scale.step)
    }
}
