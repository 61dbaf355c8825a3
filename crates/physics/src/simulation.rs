//! The loop over a world's events, for plain worlds and for their derivatives.
//!
//! Nothing public here is generic, so the engine is compiled once for each scalar, in this crate.

use std::sync::Arc;

use nalgebra::SMatrix;

use crate::breaking::Breaker;
use crate::continuous::{BodyMode, Event};
use crate::heap::{HeapStepper, Heaps, Surroundings, Threading};
use crate::math::{DIRECTIONS, Dual, Real};
use crate::recording::RigidState;
use crate::scene::Assembly;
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
    state: RunState<f64>,
    steppers: Steppers<f64>,
    time: f64,
}

/// All that a run changes.
#[derive(Debug)]
struct RunState<T> {
    world: WorldState<T>,
    heaps: Heaps<T>,
    /// If anything in the scene can break.
    assembly: Option<Arc<Assembly>>,
}

clone_in_place! { RunState<T>: world, heaps, assembly }
impl_default! { RunState<T>: world, heaps, assembly }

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
        Self {
            scene: self.scene.clone(),
            state: self.state.clone(),
            steppers: Steppers::default(),
            time: self.time,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        // Threads that branch worlds would otherwise all write to the scene's one count.
        if !Arc::ptr_eq(&self.scene, &source.scene) {
            self.scene = source.scene.clone();
        }
        self.state.clone_from(&source.state);
        self.time = source.time;
    }
}

impl Simulation {
    /// How many parameters one pass of `differentiate` carries. Fewer cost as much.
    pub const PARAMETERS_A_PASS: usize = DIRECTIONS;

    /// At time 0, with no parameter drawn yet.
    pub fn new(scene: &Arc<Scene>) -> Self {
        let mut simulation = Self {
            scene: scene.clone(),
            state: RunState::default(),
            steppers: Steppers::default(),
            time: 0.0,
        };
        simulation.restart();
        simulation
    }

    pub fn restart(&mut self) {
        let RunState { world, heaps, assembly } = &mut self.state;
        assembly.clone_from(&self.scene.assembly);
        world.reset(&self.scene, stepped(&self.scene, assembly));
        heaps.reset();
        self.time = 0.0;
        self.state.record_carried();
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
        self.state.heaps.bodies()
    }

    /// Goes on with only those simulated bodies for which `keep` holds; fixed and keyframed ones stay.
    /// The others' recordings stop here. Bodies that are joined, glued or tied by a spring go or stay together.
    pub fn isolate(&mut self, keep: &dyn Fn(usize) -> bool) {
        let RunState { world, assembly, .. } = &mut self.state;
        let carried = |body: usize| assembly.as_ref().map_or(&[][..], |it| it.cluster(body));
        let keeps = |body: usize| keep(body) || carried(body).iter().any(|&it| keep(it));
        world.isolate(&self.scene, stepped(&self.scene, assembly), &keeps);
        self.state.record_carried();
    }

    /// Works through all that happens before `time`. Stopping at an impact's time leaves that impact to come,
    /// and stopping at 0 leaves everything to come.
    pub fn run_until(&mut self, time: f64, u: &dyn Parameters) -> Result<(), Diverged> {
        self.run_unless(time, u, &|| false).map(drop)
    }

    /// As `run_until`, and says whether it got there. If it was stopped, it can go on later to the same bits.
    pub fn run_unless(&mut self, time: f64, u: &dyn Parameters, stop: Stop) -> Result<bool, Diverged> {
        let inputs = Inputs { u, seeds: &[], since: 0.0 };
        let outcome = self.steppers.run(&self.scene, &mut self.state, &inputs, time, stop);
        self.state.record_carried();
        let stopped_at = outcome?;
        self.time = self.time.max(stopped_at.unwrap_or(time));
        Ok(stopped_at.is_none())
    }

    /// How far it has run.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The steps of all its bodies so far, in sum. Unlike a clock, it measures cost alike on every machine.
    pub fn work(&self) -> u64 {
        self.state.world.detector.work()
    }

    /// Shows a body, from its start on, under one of its [`Scene::relabellings`].
    pub fn relabel(&mut self, body: usize, relabelling: Relabelling) {
        self.state.world.recording.segments[body].relabelling = relabelling;
    }

    pub fn recording(&self) -> &Recording {
        &self.state.world.recording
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
            let RunState { world, heaps, assembly } = &self.state;
            let mut run =
                RunState::<Dual> { world: world.lifted(), heaps: heaps.lifted(), assembly: assembly.clone() };
            let mut steppers = Steppers::default();
            for &probe in &order {
                let (body, time) = probes[probe];
                if steppers.run(&self.scene, &mut run, &inputs, time.max(f64::MIN_POSITIVE), stop)?.is_some()
                {
                    return Ok(None);
                }
                let state = run.state(&self.scene, body, time);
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

/// The scene that a world's steps see.
#[inline]
fn stepped<'a>(base: &'a Scene, assembly: &'a Option<Arc<Assembly>>) -> &'a Scene {
    assembly.as_ref().map_or(base, |assembly| &assembly.scene)
}

impl RunState<f64> {
    /// Steps record only the motion of carriers. This gives it to the rest of their clusters.
    fn record_carried(&mut self) {
        if let Some(assembly) = &self.assembly {
            (0..assembly.carriers.len()).for_each(|it| self.world.recording.carry(it, assembly.cluster(it)));
        }
    }
}

impl<T: Real> RunState<T> {
    /// A body's state at a time that the world has been run to.
    fn state(&self, base: &Scene, body: usize, time: f64) -> RigidState<T> {
        let (scene, own) = (stepped(base, &self.assembly), &base.bodies[body]);
        let carrier = self.assembly.as_ref().map_or(body, |assembly| assembly.carriers[body]);
        if scene.bodies[carrier].cluster.is_none() {
            return self.world.state(scene, body, time);
        }
        let motion = self.world.bodies[carrier].motion.carrying(&scene.bodies[carrier].seat(), &own.seat());
        RigidState::new(&motion, own.center, T::constant(time))
    }
}

impl<T: Real> Steppers<T> {
    /// Handles the events before a time. If it is stopped, it returns the time of the next.
    fn run(
        &mut self,
        base: &Scene,
        state: &mut RunState<T>,
        inputs: &Inputs,
        until: f64,
        stop: Stop,
    ) -> Result<Option<f64>, Diverged> {
        if !state.world.has_started && until > 0.0 {
            state.world.start(stepped(base, &state.assembly), inputs)?;
        }
        self.stats.resume();
        let mut ask_at = 0;
        loop {
            let (scene, world) = (stepped(base, &state.assembly), &mut state.world);
            let Some((time, event)) = world.next_event(scene, until, inputs)? else { return Ok(None) };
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
                Event::Heap(heap) => state.heaps.end(heap),
            };
            if !(scene.can_break && world.note_hit(scene, event, now.value())) {
                self.step(scene, (world, &mut state.heaps), inputs, event, now)?;
            }
            while !state.world.stresses.0.is_empty() {
                self.handle_breaks(base, state, inputs, now)?;
            }
        }
    }

    /// Steps the island of an event.
    #[inline]
    fn step(
        &mut self,
        scene: &Scene,
        (world, heaps): (&mut WorldState<T>, &mut Heaps<T>),
        inputs: &Inputs,
        event: Event,
        now: T,
    ) -> Result<(), Diverged> {
        let Self { sparse, dense, stats } = self;
        let is_dense = world.detector.find_island(scene, event, now.value(), &mut sparse.island);
        stats.lap(Stage::Islands);
        if is_dense {
            dense.step(
                &mut Surroundings { scene, world, heaps, inputs, stats },
                event,
                now,
                &sparse.island.bodies,
            )
        } else {
            sparse.step(scene, world, inputs, (event, now), stats)
        }
    }

    /// Fragments touch each other on all sides, so their first step is that of a heap.
    #[cold]
    fn handle_breaks(
        &mut self,
        base: &Scene,
        state: &mut RunState<T>,
        inputs: &Inputs,
        now: T,
    ) -> Result<(), Diverged> {
        let RunState { world, heaps, assembly: Some(assembly) } = state else {
            unreachable!("only an assembly has bonds, or joints that break")
        };
        let seeds = Breaker { base, assembly, world, heaps, inputs, now }.run()?;
        let (scene, stats) = (&assembly.scene, &mut self.stats);
        stats.lap(Stage::Breaks);
        let Some(&first) = seeds.first() else { return Ok(()) };
        self.dense.step(
            &mut Surroundings { scene, world, heaps, inputs, stats },
            Event::Renew(first),
            now,
            &seeds,
        )
    }
}

fn columns(state: &RigidState<Dual>) -> impl Iterator<Item = SMatrix<f64, 12, 1>> {
    // q̇ = ½ δ q, so the small turn δ is twice the vector part of q̇ q⁻¹.
    let turn = (state.rotation * state.rotation.map(Dual::value).inverse().lift()).v.scaled(2.0);
    let rows = [state.position, turn, state.twist.linear, state.twist.angular];
    (0..DIRECTIONS).map(move |direction| SMatrix::from_fn(|row, _| rows[row / 3][row % 3].slopes[direction]))
}
