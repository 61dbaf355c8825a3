//! Places that some bodies must fill, whichever body takes which.

use manyworlds_physics::BodyState;

use super::offset::offset;
use super::{Condition, Goal, GoalKind};

/// The places of a `[[formation]]`. Its goal's conditions are asked of each body that takes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Formation {
    /// At least one, and no more than the goal has bodies. An axis that is left out is free.
    pub places: Vec<[Option<f64>; 3]>,
    /// In metres.
    pub tolerance: f64,
}

/// The body that fills a place, or else the nearest that is left for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occupant {
    pub body: usize,
    /// As [`Goal::margin`]: not negative if it fills the place.
    pub margin: f64,
}

impl Formation {
    /// What `goal` asks of one body, if that is to take one of the places.
    pub fn key(&self, goal: &Goal, body: usize, place: usize) -> Goal {
        let position = Condition::Position { target: self.places[place], tolerance: self.tolerance };
        let conditions = [position].into_iter().chain(goal.conditions.iter().cloned()).collect();
        Goal { kind: GoalKind::Key, label: goal.label.clone(), ..Goal::key(body, goal.when, conditions) }
    }

    /// A different body for each place, such that as many places as can be are filled. `state` gives none for a
    /// body that is not born by `time`.
    pub fn occupants(
        &self,
        goal: &Goal,
        time: f64,
        state: impl Fn(usize) -> Option<BodyState>,
    ) -> Vec<Occupant> {
        let states =
            Vec::from_iter(goal.bodies.iter().map(|&it| state(it).map(|it| (it, goal.margin(&it, time)))));
        let margin = |place: usize, member: usize| {
            states[member].map_or(f64::NEG_INFINITY, |(state, margin)| {
                margin.min(self.tolerance - offset(&self.places[place], &state.position).norm())
            })
        };
        let (members, places) = (0..goal.bodies.len(), 0..self.places.len());
        let fitting = |place| Vec::from_iter(members.clone().filter(|&member| margin(place, member) >= 0.0));
        let fits = Vec::from_iter(places.clone().map(fitting));
        let (mut taken, mut visits) = (vec![None; members.len()], vec![usize::MAX; members.len()]);
        let empty =
            Vec::from_iter(places.filter(|&place| !augment(place, &fits, &mut taken, (&mut visits, place))));
        for place in empty {
            let free = members.clone().filter(|&member| taken[member].is_none());
            if let Some(nearest) = free.max_by(|&a, &b| margin(place, a).total_cmp(&margin(place, b))) {
                taken[nearest] = Some(place);
            }
        }
        let mut pairs = Vec::from_iter(members.filter_map(|member| Some((taken[member]?, member))));
        pairs.sort_unstable();
        let occupant =
            |(place, member)| Occupant { body: goal.bodies[member], margin: margin(place, member) };
        pairs.into_iter().map(occupant).collect()
    }
}

/// Gives a place one of the members that fit it, if need be by moving others on: an augmenting path of a matching.
fn augment(
    place: usize,
    fits: &[Vec<usize>],
    taken: &mut [Option<usize>],
    (visits, visit): (&mut [usize], usize),
) -> bool {
    // Looking for a free one first keeps the paths short where a wide tolerance lets many fit.
    let found = fits[place].iter().find(|&&member| taken[member].is_none()).or_else(|| {
        fits[place].iter().find(|&&member| {
            std::mem::replace(&mut visits[member], visit) != visit
                && taken[member].is_some_and(|other| augment(other, fits, taken, (visits, visit)))
        })
    });
    found.inspect(|&&member| taken[member] = Some(place)).is_some()
}
