//! Islands: the bodies that must be stepped together.
//!
//! No island is stored. Each event floods out from its bodies, along joints, springs and the pairs that bore
//! a load in the last step.

use super::pair::STALE;
use super::{Event, Track, Tracker};
use crate::Scene;
use crate::recording::Regime;

/// An island with more links between its bodies than this batches its impacts. Taking them one by one would
/// solve the whole island for each. A joint with limits counts as a link, since it strikes them.
const MANY_LINKS: usize = 6;

/// So does an island of this many bodies, if one of them chatters or was batched with others a step ago.
const HUDDLE: usize = 3;

/// A batched island of this many bodies is a crowd.
const CROWD: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// By rank.
    pub bodies: Vec<usize>,
    /// Those between the bodies, and between them and bodies that are not simulated.
    pub pairs: Vec<usize>,
    /// How many bodies a load must pass through, at most, on its way to the ground.
    pub height: usize,
    /// How many bodies have no links down to the ground: those that have just been taken in.
    pub newcomers: usize,
    /// The bodies in order of their distance from the ground.
    ascent: Vec<usize>,
    /// What kind of step the island takes, if it is not free.
    pub regime: Regime,
    /// Whether the solver takes the step's impacts all at once: in a huddle or a crowd, or where a body chatters.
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
            links += self.flood(scene, body, now, roster);
            flooded += 1;
        }
        let chatters =
            roster.bodies.iter().any(|&body| self.tracks[body].chatters(now, scene.bodies[body].scale.step));
        let is_busy = chatters || roster.bodies.iter().any(|&body| self.tracks[body].regime.gathers());
        roster.regime = Regime::Stepped;
        if links / 2 > MANY_LINKS || (is_busy && roster.bodies.len() >= HUDDLE) {
            self.absorb(scene, now, roster);
            roster.regime = if roster.bodies.len() >= CROWD { Regime::Crowded } else { Regime::Huddled };
        }
        roster.is_batched = roster.regime.gathers() || chatters;
        roster.bodies.sort_unstable_by_key(|&body| scene.bodies[body].rank);

        roster.pairs.clear();
        for &body in &roster.bodies {
            for &(_, index) in &self.tracks[body].pairs {
                let pair = &mut self.pairs[index];
                let (other, was_held) = (pair.other(body), !pair.held.is_empty());
                if self.tracks[other].is_simulated() && self.tracks[other].seen != self.pass {
                    pair.held.clear();
                } else if (scene.bodies[body].rank < scene.bodies[other].rank
                    || !self.tracks[other].is_simulated())
                    && (roster.is_batched || was_held || pair.linked || event == Event::Hit(index))
                {
                    roster.pairs.push(index);
                }
            }
        }
        (roster.height, roster.newcomers) =
            if roster.bodies.len() > 2 { self.height(scene, now, roster) } else { (roster.bodies.len(), 0) };
    }

    /// Climbs the island's links and ties, a level at a time, from the bodies that the outside bears.
    /// Returns the count of levels, and of the bodies that it does not reach.
    fn height(&mut self, scene: &Scene, now: f64, roster: &mut Roster) -> (usize, usize) {
        let member = self.pass;
        self.pass += 1;
        let (pairs, tracks, ascent) = (&self.pairs, &mut self.tracks, &mut roster.ascent);
        let neighbours = |tracks: &[Track], body: usize, visit: &mut dyn FnMut(Option<usize>)| {
            let linked = tracks[body]
                .pairs
                .iter()
                .map(|&(_, pair)| &pairs[pair])
                .filter(|pair| pair.linked || !pair.held.is_empty());
            linked
                .map(|pair| Some(pair.other(body)))
                .chain(scene.bodies[body].ties_at(now).map(|tie| tie.other))
                .for_each(visit);
        };
        ascent.clear();
        for &body in &roster.bodies {
            neighbours(tracks, body, &mut |other| {
                if other.is_none_or(|other| !tracks[other].is_simulated()) && ascent.last() != Some(&body) {
                    ascent.push(body);
                }
            });
        }
        if ascent.is_empty() {
            ascent.push(roster.bodies[0]);
        }
        let (mut height, mut climbed) = (0, 0);
        while climbed < ascent.len() {
            let (level, mut is_new) = (climbed..ascent.len(), false);
            climbed = level.end;
            for at in level {
                let body = ascent[at];
                if std::mem::replace(&mut tracks[body].seen, self.pass) == member {
                    is_new = true;
                    neighbours(tracks, body, &mut |other| {
                        ascent.extend(other.filter(|&other| tracks[other].seen == member))
                    });
                }
            }
            height += usize::from(is_new);
        }
        (height, roster.bodies.iter().filter(|&&body| tracks[body].seen == member).count())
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
    fn flood(&mut self, scene: &Scene, body: usize, now: f64, roster: &mut Roster) -> usize {
        let mut links = 0;
        for at in 0..self.tracks[body].pairs.len() {
            let pair = &self.pairs[self.tracks[body].pairs[at].1];
            let other = pair.other(body);
            if pair.linked && self.tracks[other].is_simulated() {
                links += 1;
                self.enlist(other, roster);
            }
        }
        for tie in scene.bodies[body].ties_at(now) {
            links += usize::from(tie.has_limits);
            tie.other.into_iter().for_each(|other| self.enlist(other, roster));
        }
        links
    }

    /// Takes into an island the bodies that are on course to touch it within a step, with their own islands.
    fn absorb(&mut self, scene: &Scene, now: f64, roster: &mut Roster) {
        let (flooded, mut next) = (roster.bodies.len(), 0);
        while let Some(&body) = roster.bodies.get(next) {
            self.tracks[body].remember(now);
            if next >= flooded {
                self.flood(scene, body, now, roster);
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
        if pair.heeded_from(scene, now) > now {
            return false;
        }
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
        let known = &self.pairs[pair];
        (known.probed == now && known.heeded_from(scene, now) == now)
            || self.look_ahead(scene, pair, now, known.scale.step)
    }
}
