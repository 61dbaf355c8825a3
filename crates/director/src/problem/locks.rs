//! What the artist has asked a search or a drag to leave exactly as it is.

use std::sync::Arc;

use manyworlds_physics::{Recording, Simulation};

use crate::Error;
use crate::problem::Problem;
use crate::problem::budget::Budget;
use crate::problem::frozen::Frozen;
use crate::problem::influence::{is_simulated, simulated};
use crate::problem::objective::Objective;
use crate::problem::take::Take;

/// Motion that is kept bit for bit, even at the cost of a goal. The default locks nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locks {
    /// These keep their whole motion. So does any other body, until it last touches one of them.
    pub bodies: Vec<usize>,
    /// Every body keeps its motion up to this physical time, unless it is 0.
    pub before: f64,
}

impl Locks {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.before <= 0.0
    }

    /// Whether they name a body's state at a time.
    pub fn cover(&self, body: usize, time: f64) -> bool {
        self.bodies.contains(&body) || self.before > 0.0 && time <= self.before
    }
}

impl Problem {
    /// Locks the motion of the base, which `world` has begun and is run on to the end.
    pub fn lock(&mut self, locks: &Locks, world: &mut Simulation, budget: &Budget) -> Result<(), Error> {
        let end = self.shot.end_time();
        if !(0.0..=end).contains(&locks.before) {
            return Err(Error::outside(&self.shot, locks.before));
        }
        let ran = world.run_unless(end, &self.base, &|| budget.is_cancelled());
        if !ran.map_err(|diverged| Error::failed(&self.shot, diverged))? {
            return Err(Error::Interrupted);
        }
        let bodies = simulated(self.scene()).filter(|body| locks.bodies.contains(body)).collect();
        let frozen = Frozen::exactly(self.scene(), world.recording(), bodies).and_all_before(locks.before);
        self.locked = Some(Arc::new(frozen));
        Ok(())
    }

    /// The same for a search, which is refused at once if the locks leave it no hope.
    pub fn lock_for_search(
        &mut self,
        locks: &Locks,
        take: Option<&Take>,
        budget: &Budget,
    ) -> Result<(), Error> {
        if locks.is_empty() {
            return Ok(());
        }
        let mut world = self.start();
        self.lock(locks, &mut world, budget)?;
        if let Some(error) = take.and_then(|take| self.broken_lock(locks, take, world.recording())) {
            return Err(error);
        }
        let is_decided = |objective: &Objective| {
            let mut bodies = objective.bodies().filter(|&body| is_simulated(self.scene(), body)).peekable();
            bodies.peek().is_some() && bodies.all(|body| locks.cover(body, objective.window[1]))
        };
        match self.objectives.iter().find(|it| is_decided(it) && !it.judge.meets(world.recording())) {
            Some(missed) => Err(Error::LockedOut(missed.goal().label.clone())),
            None => Ok(()),
        }
    }

    /// Of the locked body that an edit takes off the take's motion first.
    fn broken_lock(&self, locks: &Locks, take: &Take, recording: &Recording) -> Option<Error> {
        let departure = |body| {
            let time = take.departure(&self.shot, body, &|time| recording.state(body, time))?;
            locks.cover(body, time).then_some((body, time))
        };
        let (body, time) =
            simulated(self.scene()).filter_map(departure).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (body, frame) = (self.shot.bodies[body].name.clone(), self.shot.clock().frame_number(time));
        Some(Error::LockBroken { body, frame })
    }
}
