//! The loop over a world's events, for plain worlds and for their derivatives.
//!
//! Nothing public here is generic, so the engine is compiled once for each scalar, in this crate.

use std::sync::Arc;

use nalgebra::SMatrix;

use crate::continuous::{BodyMode, Event};
use crate::heap::{HeapStepper, Heaps, Surroundings, Threading};
use crate::math::{DIRECTIONS, Dual, Real};
use crate::recording::RigidState;
use crate::stats::{Stage, Stats};
use crate::step::Stepper;
use crate::world::{Inputs, WorldState};
use crate::{BodyState, Diverged, Parameter, Parameters, Recording, Relabelling, Scene};

/// A run asks whether to stop after this many steps of bodies, which take about a millisecond.
const STEPS_UNASKED: u64 = 256;

/// Says whether to give up a run, as at a deadline or on Ctrl-C. It is asked between events, once in some hundreds
/// of steps, so it may read a clock.
pub type Stop<'a> = &'a dyn Fn() -> bool;

/// A body's state and its derivatives.
#[derive(Clone, Debug)]
pub struct Sensitivity {
    pub state: BodyState,
    /// One for each parameter, for each of its own units (not for each share). The rows are three each of
    /// position, rotation (a small turn about the world's axes), velocity and spin.
    pub columns: Vec<SMatrix<f64, 12, 1>>,
}

/// One world under way. A clone is a branch; `clone_from` and `restart` reuse memory.
///
/// Where and how often it is stopped never changes the motion. Nor does a body that it never touches.
#[derive(Debug)]
pub struct Simulation {
    scene: Arc<Scene>,
    world: WorldState<f64>,
    heaps: Heaps<f64>,
    steppers: Steppers<f64>,
    time: f64,
}

/// The working memory of a run. A branch starts with its own.
#[derive(Debug)]
struct Steppers<T: Real> {
    sparse: Stepper<T>,
    dense: HeapStepper<T>,
    stats: Stats,
}

impl_default! { Steppers<T>: sparse, dense, stats }

impl Clone for Simulation {
    fn clone(&self) -> Self {
        let (scene, world, heaps) = (self.scene.clone(), self.world.clone(), self.heaps.clone());
        Self { scene, world, heaps, steppers: Steppers::default(), time: self.time }
    }

    fn clone_from(&mut self, source: &Self) {
        // Threads that branch worlds would otherwise all write to the scene's one count.
        if !Arc::ptr_eq(&self.scene, &source.scene) {
            self.scene = source.scene.clone();
        }
        self.world.clone_from(&source.world);
        self.heaps.clone_from(&source.heaps);
        self.time = source.time;
    }
}

impl Simulation {
    /// How many parameters one pass of `differentiate` carries. Fewer cost as much.
    pub const PARAMETERS_A_PASS: usize = DIRECTIONS;

    /// At time 0, with no parameter drawn yet.
    pub fn new(scene: &Arc<Scene>) -> Self {
        let mut world = WorldState::default();
        world.reset(scene);
        Self {
            scene: scene.clone(),
            world,
            heaps: Heaps::default(),
            steppers: Steppers::default(),
            time: 0.0,
        }
    }

    pub fn restart(&mut self) {
        self.world.reset(&self.scene);
        self.heaps.reset();
        self.time = 0.0;
    }

    /// Lets a large heap use the threads of the rayon pool that runs it. That changes its speed, and never its bits.
    pub fn use_threads(&mut self, may: bool) {
        self.steppers.dense.threads = Threading(may);
    }

    /// From now on, times each stage as well as counting.
    pub fn time_stages(&mut self) {
        self.steppers.stats.start_clock();
    }

    pub fn stats(&self) -> &Stats {
        &self.steppers.stats
    }

    /// The bodies of each heap. Those of one heap affect each other's bits, whether or not they still touch.
    pub fn heaps(&self) -> impl Iterator<Item = &[usize]> {
        self.heaps.bodies()
    }

    /// Goes on with only those simulated bodies for which `keep` holds; fixed and keyframed ones stay.
    /// The others' recordings stop here. Bodies that are joined, or tied by a spring, go or stay together.
    pub fn isolate(&mut self, keep: &dyn Fn(usize) -> bool) {
        self.world.isolate(&self.scene, keep);
    }

    /// Works through all that happens before `time`. Stopping at an impact's time leaves that impact to come,
    /// and stopping at 0 leaves everything to come.
    pub fn run_until(&mut self, time: f64, u: &dyn Parameters) -> Result<(), Diverged> {
        self.run_unless(time, u, &|| false).map(drop)
    }

    /// As `run_until`, and says whether it got there. If it was stopped, it can go on later to the same bits.
    pub fn run_unless(&mut self, time: f64, u: &dyn Parameters, stop: Stop) -> Result<bool, Diverged> {
        let inputs = Inputs { u, seeds: &[], since: 0.0 };
        let stopped_at =
            self.steppers.run(&self.scene, (&mut self.world, &mut self.heaps), &inputs, time, stop)?;
        self.time = self.time.max(stopped_at.unwrap_or(time));
        Ok(stopped_at.is_none())
    }

    /// How far it has run.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The steps of all its bodies so far, in sum. Unlike a clock, it measures cost alike on every machine.
    pub fn work(&self) -> u64 {
        self.world.detector.work()
    }

    /// Shows a body, from its start on, under one of its [`Scene::relabellings`].
    pub fn relabel(&mut self, body: usize, relabelling: Relabelling) {
        self.world.recording.segments[body].relabelling = relabelling;
    }

    pub fn recording(&self) -> &Recording {
        &self.world.recording
    }

    /// ∂S/∂u by forward-mode autodiff, going on from here: for each probe, which is a body and a time no earlier
    /// than `time()`. A parameter that has had its effect by now gets zero columns. One with no limit is allowed.
    pub fn differentiate(
        &self,
        u: &dyn Parameters,
        parameters: &[Parameter],
        probes: &[(usize, f64)],
    ) -> Result<Vec<Sensitivity>, Diverged> {
        self.differentiate_unless(u, parameters, probes, &|| false).map(Option::unwrap_or_default)
    }

    /// As `differentiate`; `None` if it was stopped.
    pub fn differentiate_unless(
        &self,
        u: &dyn Parameters,
        parameters: &[Parameter],
        probes: &[(usize, f64)],
        stop: Stop,
    ) -> Result<Option<Vec<Sensitivity>>, Diverged> {
        let mut order: Vec<usize> = (0..probes.len()).collect();
        order.sort_by(|&a, &b| probes[a].1.total_cmp(&probes[b].1));
        let mut found: Vec<Option<Sensitivity>> = vec![None; probes.len()];
        for first in (0..parameters.len().max(1)).step_by(DIRECTIONS) {
            let seeds = &parameters[first..parameters.len().min(first + DIRECTIONS)];
            let inputs = Inputs { u, seeds, since: self.time };
            let (mut world, mut heaps, mut steppers) =
                (self.world.lifted::<Dual>(), self.heaps.lifted(), Steppers::default());
            for &probe in &order {
                let (body, time) = probes[probe];
                if steppers
                    .run(&self.scene, (&mut world, &mut heaps), &inputs, time.max(f64::MIN_POSITIVE), stop)?
                    .is_some()
                {
                    return Ok(None);
                }
                let state = world.state(&self.scene, body, time);
                let sensitivity = found[probe].get_or_insert_with(|| {
                    let state = state.value();
                    let rotation = self.scene.relabelling(body, u).of(state.rotation);
                    Sensitivity { state: BodyState { rotation, ..state }, columns: Vec::new() }
                });
                sensitivity.columns.extend(columns(&state).take(seeds.len()));
            }
        }
        Ok(Some(found.into_iter().flatten().collect()))
    }
}

impl<T: Real> Steppers<T> {
    /// Handles the events before a time. If it is stopped, it returns the time of the next.
    fn run(
        &mut self,
        scene: &Scene,
        (world, heaps): (&mut WorldState<T>, &mut Heaps<T>),
        inputs: &Inputs,
        until: f64,
        stop: Stop,
    ) -> Result<Option<f64>, Diverged> {
        if !world.has_started && until > 0.0 {
            world.start(scene, inputs)?;
        }
        let Self { sparse, dense, stats } = self;
        stats.resume();
        let mut ask_at = 0;
        while let Some((time, event)) = world.next_event(scene, until, inputs)? {
            if world.detector.work() >= ask_at {
                if stop() {
                    return Ok(Some(time));
                }
                ask_at = world.detector.work() + STEPS_UNASKED;
            }
            let now = match event {
                Event::Renew(body) if world.detector.proxies[body].mode == BodyMode::Keyed => {
                    world.follow_keys(scene, body, inputs)?;
                    continue;
                }
                Event::Renew(body) => world.bodies[body].expiry,
                Event::Hit(pair) => world.time_of_hit(pair),
                Event::Heap(heap) => heaps.end(heap),
            };
            let is_dense = world.detector.find_island(scene, event, now.value(), &mut sparse.island);
            stats.lap(Stage::Islands);
            if is_dense {
                dense.step(
                    &mut Surroundings { scene, world, heaps, inputs, stats },
                    event,
                    now,
                    &sparse.island.bodies,
                )?;
            } else {
                sparse.step(scene, world, inputs, (event, now), stats)?;
            }
        }
        Ok(None)
    }
}

fn columns(state: &RigidState<Dual>) -> impl Iterator<Item = SMatrix<f64, 12, 1>> {
    // q̇ = ½ δ q, so the small turn δ is twice the vector part of q̇ q⁻¹.
    let turn = (state.rotation * state.rotation.map(Dual::value).inverse().lift()).v.scaled(2.0);
    let rows = [state.position, turn, state.twist.linear, state.twist.angular];
    (0..DIRECTIONS).map(move |direction| SMatrix::from_fn(|row, _| rows[row / 3][row % 3].slopes[direction]))
}
