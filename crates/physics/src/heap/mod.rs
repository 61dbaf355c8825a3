//! Heaps: islands with too many impacts to take one by one. [`HeapStepper::step`] lists the stages.
//!
//! A heap keeps its bodies and their contacts from step to step, and is one entry in the queue of events. Its contacts
//! are speculative: a point that is still apart may close only its gap, so most impacts never become overlaps. Each
//! step is cut into substeps of backward Euler, and leaves each body a straight glide to where it ends.
//!
//! Nothing that a heap does depends on a body that does not come near it, on the processor's lanes or on threads.

mod block;
mod blocks;
mod blows;
mod bounce;
mod colouring;
mod contact;
mod freezing;
mod integrate;
mod joints;
mod manifold;
mod members;
mod pairs;
mod probe_cache;
mod separation;
mod slot;
mod splitting;
mod state;
mod step_size;
mod substeps;
mod threads;
mod waking;

use std::collections::VecDeque;

use blocks::Blocks;
use colouring::Colouring;
use manifold::ProbeMemory;
use slot::{HeapSlot, Pace};
use splitting::Component;
use state::Heap;
pub(crate) use state::Heaps;
use step_size::StepLimits;
use substeps::Effort;
pub(crate) use threads::Threading;

use crate::continuous::Event;
use crate::dynamics::System;
use crate::math::{Real, Twist};
use crate::solver::Solver;
use crate::stats::{Count, Stage, Stats};
use crate::world::{Inputs, WorldState};
use crate::{Diverged, Scene};

/// All that a step reads or changes, beside its own heap.
pub(crate) struct Surroundings<'a, T> {
    pub scene: &'a Scene,
    pub world: &'a mut WorldState<T>,
    pub heaps: &'a mut Heaps<T>,
    pub inputs: &'a Inputs<'a>,
    pub stats: &'a mut Stats,
}

/// The working memory of a heap's step. It holds nothing from one step to the next.
#[derive(Debug)]
pub(crate) struct HeapStepper<T: Real> {
    pub threads: Threading,
    /// The heap that is being stepped, and its index among the world's.
    heap: Heap<T>,
    id: usize,
    /// In seconds. The system's own `step` is a substep while those run.
    step: f64,
    substeps: usize,
    limits: StepLimits,
    effort: Effort,
    /// How many contacts are new, and touch at rest with no force to start from.
    cold: usize,
    system: System<T>,
    slots: Vec<HeapSlot>,
    /// The pairs with awake bodies that are not in the heap, each with the body that is.
    border: Vec<(usize, usize)>,
    colouring: Colouring,
    blocks: Box<dyn Blocks<T>>,
    /// For each slot: the twist that the solver works on, that twist a substep ago, and the displacement so far.
    twists: Vec<T::Shared>,
    previous: Vec<Twist<T>>,
    shifts: Vec<Twist<T>>,
    /// For each slot: its twist before the last sweep, and the direction of search.
    search: Vec<[Twist<T>; 2]>,
    /// The slots of the bodies that have joints or springs, and of what those hold on to.
    connected: Vec<usize>,
    bounces: Solver<T>,
    probe_memory: ProbeMemory<T>,
    /// The contacts that wait to be separated, or the bodies that wait to be woken.
    queue: VecDeque<usize>,
    /// The bodies that have been quiet for long enough to freeze.
    candidates: Vec<usize>,
    components: Vec<Component>,
}

impl_default! { HeapStepper<T>:
    threads, heap, id, step, substeps, limits, effort, cold, system, slots, border, colouring, twists, previous, shifts, search, connected,
    bounces, probe_memory, queue, candidates, components; blocks: blocks::widest()
}

impl<T: Real> HeapStepper<T> {
    /// Gives each body of a heap its next motion. The heap is that of the event, or is made of `seeds`.
    pub fn step(
        &mut self,
        cx: &mut Surroundings<T>,
        event: Event,
        now: T,
        seeds: &[usize],
    ) -> Result<(), Diverged> {
        self.open(cx, event, now, seeds);
        if self.heap.bodies.is_empty() {
            // Keyframes have taken its last body.
            self.heap.landings.clear();
            self.split(cx);
            return Ok(());
        }
        self.gather(cx);
        if cx.scene.can_break && self.note_blows(cx) {
            return self.interrupt(cx);
        }
        self.choose_rows(cx);
        self.solve_velocities(cx);
        self.solve_positions(cx);
        self.separate(cx);
        self.choose_frozen(cx);
        self.integrate(cx)?;
        self.predict_border(cx);
        cx.world.wake_dormant(cx.scene, &self.system.bodies, now);
        self.split(cx);
        cx.stats.add(Count::HeapSteps, 1);
        cx.stats.add(Count::Bodies, self.system.bodies.len());
        cx.stats.lap(Stage::Motions);
        cx.world.count_step(cx.scene, &self.system.bodies, now.value())
    }

    /// Finds the step's bodies, contacts and length, and gives the last step's landings their bounce. Each round
    /// may take in more bodies, which begin another.
    fn gather(&mut self, cx: &mut Surroundings<T>) {
        let (mut bodies, mut contacts) = (0, 0);
        while bodies < self.heap.bodies.len() {
            bodies = self.find_pairs(cx, bodies);
            self.bounce(cx);
            self.choose_step(cx, contacts);
            self.update_manifolds(cx, contacts);
            let known = std::mem::replace(&mut contacts, self.heap.contacts.len());
            self.wake_frozen(cx, known);
            self.absorb_border(cx);
        }
    }
}
