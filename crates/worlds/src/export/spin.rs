//! More keys for fast spins. A player takes the shorter way between two keys, so a turn of over 180° would play
//! backward, and a lesser one would blur along the wrong arc.

use std::f64::consts::PI;

use manyworlds_formats::{AnimationFormat, Timeline, WIDEST_TURN};
use manyworlds_shot::{Clock, Shot};

use super::{ExportOptions, MAX_SUBFRAMES, animation, most_keys};
use crate::Motion;

/// Into how many parts the time between two keys is split at most. It bounds the work at a keyframed jump.
const FINEST_SPLIT: f64 = 1024.0;
/// Where [`WIDEST_TURN`] would take too many keys, this one, in radians, still plays forward.
const WIDEST_FORWARD_TURN: f64 = 0.9 * PI;
/// A BVH file gets more rows if its figure turns further than the first of these between two, in radians, and
/// then turns no further than the second. Between rows, Euler angles stray by about the square of the turn. An
/// ordinary fall keeps its rate, since many programs take each row for a frame.
const EULER_TURNS: [f64; 2] = [PI / 3.0, PI / 12.0];

pub struct Spins<'a> {
    pub shot: &'a Shot,
    pub motion: &'a Motion,
    pub clock: Clock,
}

#[derive(Clone, Copy)]
enum Spinner {
    Body(usize),
    /// Of the imported scene, by its own keyframes.
    Node(usize),
}

/// How the spans between a timeline's keys are split.
struct Split<'a> {
    timeline: &'a Timeline,
    widest_turn: f64,
    /// In subframes.
    shortest_span: f64,
}

impl Spins<'_> {
    /// Halves each span between two keys until nothing turns far in it, or says why that cannot be done.
    pub fn add_keys(
        &self,
        timeline: &mut Timeline,
        format: AnimationFormat,
        worlds: usize,
    ) -> Result<(), String> {
        let (spinners, even) = (self.spinners(), timeline.keys());
        let shortest_span = 1.0 / format.finest_split(timeline).min(FINEST_SPLIT);
        'turns: for widest_turn in [WIDEST_TURN, WIDEST_FORWARD_TURN] {
            let (split, mut places) = (Split { timeline, widest_turn, shortest_span }, vec![0.0]);
            for key in 1..even {
                self.split(&split, [key as f64 - 1.0, key as f64], &spinners, &mut places)?;
                if places.len() > most_keys(self.shot, worlds) {
                    continue 'turns;
                }
            }
            timeline.places = if places.len() > even { places } else { Vec::new() };
            return Ok(());
        }
        Err("its fast spins need more keys than a file may have, or they would play backward: export fewer clips \
             or a shorter shot, or write .csv, which states each spin"
            .into())
    }

    /// BVH has one rate throughout, so all of it gets more rows. Returns what to tell the user.
    pub fn raise_rate(&self, timeline: &mut Timeline, options: &ExportOptions) -> Option<String> {
        let ragdoll = self.shot.ragdolls.iter().find(|ragdoll| options.holds(&ragdoll.name))?;
        // The other joints have limits, and so cannot spin.
        let root = Spinner::Body(ragdoll.bodies.start);
        let turns =
            (1..timeline.keys()).map(|key| self.turn(root, [key - 1, key].map(|it| timeline.time(it))));
        let widest = turns.fold(0.0, f64::max) * timeline.subframes as f64;
        if widest <= EULER_TURNS[0] * timeline.subframes as f64 {
            return None;
        }
        let room = most_keys(self.shot, 1) / timeline.frames;
        timeline.subframes =
            ((widest / EULER_TURNS[1]).ceil() as usize).min(room).clamp(timeline.subframes, MAX_SUBFRAMES);
        Some(format!(
            "{:?} turns {:.0}° a frame, so the file has {} rows for each frame: import it at its own frame time, as \
             Blender does with Scale FPS",
            ragdoll.name,
            widest.to_degrees(),
            timeline.subframes
        ))
    }

    fn spinners(&self) -> Vec<Spinner> {
        let bodies = (0..self.shot.bodies.len()).filter(|&body| !animation::is_fixed(self.shot, body));
        let nodes = self.shot.import.iter().flat_map(|it| it.scene.nodes.iter().enumerate());
        let nodes = nodes.filter(|(_, node)| node.keyframes.rotation.is_some());
        bodies.map(Spinner::Body).chain(nodes.map(|(index, _)| Spinner::Node(index))).collect()
    }

    /// Adds the place of each key after the start of a span, up to its end.
    fn split(
        &self,
        split: &Split,
        [from, to]: [f64; 2],
        among: &[Spinner],
        places: &mut Vec<f64>,
    ) -> Result<(), String> {
        let (times, middle) = ([from, to].map(|place| split.timeline.time_at(place)), from.midpoint(to));
        let fast =
            Vec::from_iter(among.iter().copied().filter(|&it| self.turn(it, times) > split.widest_turn));
        if !fast.is_empty() && middle - from >= split.shortest_span {
            self.split(split, [from, middle], &fast, places)?;
            return self.split(split, [middle, to], &fast, places);
        }
        for spinner in fast {
            if let Spinner::Body(body) = spinner
                && self.turns(body, times).iter().all(|&turn| turn >= PI)
            {
                return Err(format!(
                    "{:?} spins too fast at {:.3} s for keys to follow, and would play backward: write .usda, ask \
                     for more subframes or an earlier start frame, or write .csv, which states each spin",
                    self.shot.bodies[body].name, times[0]
                ));
            }
        }
        places.push(to);
        Ok(())
    }

    /// In radians, between two times on screen.
    fn turn(&self, spinner: Spinner, times: [f64; 2]) -> f64 {
        match spinner {
            Spinner::Body(body) => {
                let [first, middle, last] = self.turns(body, times);
                first.midpoint(last).midpoint(middle)
            }
            Spinner::Node(node) => self.shot.import.as_ref().map_or(0.0, |it| {
                it.scene.nodes[node].keyframes.turn(it.start + times[0], it.start + times[1])
            }),
        }
    }

    /// How far a body would turn between two times, at the spin that it has at the first, midway and at the last.
    fn turns(&self, body: usize, times: [f64; 2]) -> [f64; 3] {
        let [from, to] = times.map(|time| self.clock.physical(time));
        [from, from.midpoint(to), to].map(|time| self.motion.state(body, time).spin.norm() * (to - from))
    }
}
