//! One step of one sparse island. [`Stepper::step`] lists the stages, and each has a file of its own.
//!
//! Impacts are taken one by one, at their exact times. Between them, a step follows the midpoint rule.

mod cache;
mod contacts;
mod convergence;
mod impact;
mod integrate;
mod island;
mod position_correction;
mod priority;
mod sleep;
mod step_size;
mod tension;

use contacts::FeatureContact;
use impact::PendingImpact;

use crate::continuous::{Event, Island};
use crate::dynamics::System;
use crate::math::{Real, Twist};
use crate::solver::Level;
use crate::stats::{Count, Stage, Stats};
use crate::world::{Inputs, WorldState};
use crate::{Diverged, Scene};

/// The working memory of a step. It holds nothing from one step to the next.
#[derive(Debug)]
pub(crate) struct Stepper<T> {
    /// The island to step. Its bodies are the system's first members, in its order.
    pub island: Island,
    system: System<T>,
    /// The pair whose hit began this step.
    hit_pair: Option<usize>,
    /// Grouped by pair, in the island's order.
    contacts: Vec<FeatureContact<T>>,
    /// The pair and id of each touching feature that manifold reduction left out of `contacts`.
    dropped: Vec<(usize, u64)>,
    /// The features of one pair that manifold reduction chooses from, each with a score.
    candidates: Vec<(usize, f64)>,
    impacts: Vec<PendingImpact>,
    /// The solver's twists before an impact.
    before: Vec<Twist<T>>,
}

impl_default! { Stepper<T>: island, system, hit_pair, contacts, dropped, candidates, impacts, before }

impl<T: Real> Stepper<T> {
    /// Gives each body of the island its next motion, from the time of its event.
    pub fn step(
        &mut self,
        scene: &Scene,
        world: &mut WorldState<T>,
        inputs: &Inputs,
        (event, now): (Event, T),
        stats: &mut Stats,
    ) -> Result<(), Diverged> {
        self.gather_island(scene, world, event, now);
        if !self.fall_asleep(scene, world)? {
            self.gather_contacts(scene, world);
            stats.lap(Stage::Contacts);
            if !self.solve_impact(scene, world, inputs) {
                return Ok(());
            }
            self.choose_active_contacts(world);
            self.solve_constraints(scene, world, inputs);
            self.cache_contacts(scene, world);
            self.system.cache_joints(scene, world);
            stats.lap(Stage::Solve);
            self.integrate(scene, world)?;
        }
        world.detector.predict(scene, &self.island.bodies, now.value());
        world.wake_dormant(scene, &self.island.bodies, now);
        stats.add(Count::Steps, 1);
        stats.add(Count::Hits, usize::from(self.hit_pair.is_some()));
        stats.lap(Stage::Predict);
        world.count_step(scene, &self.island.bodies, now.value())
    }

    /// Solves the velocities and then the positions.
    ///
    /// Its larger stages are never inlined. As one function over dual numbers, they keep LLVM's vectoriser busy for
    /// over ten minutes in a release build.
    fn solve_constraints(&mut self, scene: &Scene, world: &WorldState<T>, inputs: &Inputs) {
        self.system.solver.corrections.clear();
        self.system.clear_constraints();
        self.choose_step(scene, world);
        self.system.find_midpoints(scene, world, self.contacts.iter().any(|contact| contact.is_active));
        self.system.apply_forces(scene, world, inputs);
        if self.system.members.iter().all(|member| member.is_ballistic) {
            return;
        }
        self.system.load_bodies(scene, world, |member| &member.midway);
        self.system.damp_mobilities(scene);
        self.stiffen_taut_bodies(scene, world);
        self.system.add_joints(scene, world);
        self.system.add_springs(scene, world, inputs);
        self.add_contacts(world);
        self.integrate_velocities(scene);
        let convergence = self.convergence(scene);
        self.system.solver.solve(convergence);
        self.prioritize_scenery(scene, Level::Velocity);
        self.correct_positions(scene, world, convergence);
    }
}
