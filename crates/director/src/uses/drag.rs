//! Dragging: a key that moves with the mouse.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use manyworlds_physics::Simulation;
use manyworlds_shot::offset::{offset, turn};
use manyworlds_shot::{Condition, Goal, Shot, When};
use manyworlds_worlds::{Judge, Recipe};
use nalgebra::UnitQuaternion;

use crate::Error;
use crate::methods::steer::steer_to_goals;
use crate::plan::finish::{Finishing, comes_free};
use crate::problem::budget::Budget;
use crate::problem::influence::late_enough;
use crate::problem::locks::Locks;
use crate::problem::objective::Objective;
use crate::problem::poses::PoseSamples;
use crate::problem::random::Random;
use crate::problem::{Problem, Trial};
use crate::search::Search;
use crate::search::options::Methods;
use crate::tuning::drag::*;
use crate::tuning::schedule::REPORT_INTERVAL;

/// Where a dragged body should be. What is left out is free.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DragTarget {
    /// Of the body's origin, along each axis; met within 1 mm.
    pub position: [Option<f64>; 3],
    /// Met within 1°.
    pub rotation: Option<UnitQuaternion<f64>>,
}

/// What is left between a dragged body and its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DragGap {
    /// In metres.
    pub distance: f64,
    /// In radians.
    pub angle: f64,
    /// Whether the target is met, with every pin held.
    pub met: bool,
    /// Whether small changes have stopped helping, so that it is time for [`Drag::search`].
    pub stuck: bool,
    /// How many runs have been made for this target.
    pub simulations: u64,
}

/// How far the work on one target has come.
#[derive(Clone, Copy, PartialEq)]
enum DragStage {
    Following,
    /// The body has gone as far as its own bounces take it, clear of a tangle.
    AtItsLimit,
    Roaming,
}

/// One grab of one body at one moment. It is `Send`: keep it on a worker thread.
pub struct Drag {
    shot: Arc<Shot>,
    /// The world as it was grabbed.
    grabbed: Recipe,
    body: usize,
    time: f64,
    pins: Vec<Objective>,
    target: DragTarget,
    /// The best world so far, in which every pin and lock holds.
    shown: Arc<Trial>,
    /// For the present target.
    search: Search,
    simulations: u64,
    /// The last world whose pins it has tried to put back.
    repaired: Option<Arc<Trial>>,
    /// If the body is in a tangle.
    finishing: Option<Finishing>,
    stage: DragStage,
    random: Random,
}

impl Drag {
    /// Grabs a body of any world. Those of `pins` that are enabled and that the world meets stay met; pass the
    /// shot's other keys.
    pub fn begin(
        shot: Arc<Shot>,
        world: &Recipe,
        body: usize,
        time: f64,
        pins: &[Goal],
    ) -> Result<Self, Error> {
        if !(0.0..=shot.end_time()).contains(&time) {
            return Err(Error::outside(&shot, time));
        }
        if shot.scene.release(body).is_none_or(|from| time < from) {
            return Err(Error::NotSimulated(shot.bodies[body].name.clone()));
        }

        let mut simulation = Simulation::new(&shot.scene);
        let horizon = pins.iter().map(|pin| Judge::new(&shot, pin).horizon()).fold(time, f64::max);
        simulation.run_until(horizon, world).map_err(|diverged| Error::failed(&shot, diverged))?;
        let is_met = |pin: &&Goal| Judge::new(&shot, pin).meets(simulation.recording());
        // A formation is held as it stands, with each body in the place that it has.
        let each = |pin: &Goal| match &pin.formation {
            Some(formation) if pin.enabled => {
                let occupants = Judge::new(&shot, pin).occupants(simulation.recording());
                let others = occupants.iter().enumerate().filter(|it| it.1.body != body);
                others.map(|(place, it)| formation.key(pin, it.body, place)).collect()
            }
            _ => vec![pin.clone()],
        };
        let mut pins = Objective::of_goals(&shot, &Vec::from_iter(pins.iter().filter(is_met).flat_map(each)));
        pins.iter_mut().for_each(|pin| pin.is_pin = true);

        let mut problem = Problem::new(Arc::clone(&shot), pins.clone(), world.clone());
        let shown = problem.adopt(world.clone(), simulation);
        // In a tangle, only a body's own last impacts can change without changing all else. If it flies clear by
        // then it is simulated alone, and if not, all are from a saved state.
        let is_tangled = problem.is_tangled_at(&shown, &[(body, time)]);
        let is_free = is_tangled && comes_free(&problem, &shown, (body, time), 0.0);
        if is_tangled && !is_free {
            let (recording, scene) = (shown.recording(), &shot.scene);
            let rest = recording.still_from(body, time);
            let since = late_enough(scene, recording, (body, rest), REACH_IN_RADII * scene.radius(body));
            let since = since.or(scene.release(body)).unwrap_or(0.0);
            problem.from = problem.replay(world, since, &Budget::default()).map(Arc::new);
            problem.steered = vec![body];
        }
        let mut random = Random::new(0);
        let search = Search::new(problem, Some(shown.clone()), Methods::ALL, random.fork());
        let (grabbed, target, shown) = (world.clone(), DragTarget::default(), Arc::new(shown));
        Ok(Self {
            shot,
            grabbed,
            body,
            time,
            pins,
            target,
            shown,
            search,
            simulations: 0,
            repaired: None,
            finishing: is_tangled.then(Finishing::default),
            stage: DragStage::Following,
            random,
        })
    }

    /// Keeps some of the grabbed world exactly as it is. Call it before the first target is set.
    pub fn with_locks(mut self, locks: &Locks) -> Result<Self, Error> {
        if locks.cover(self.body, self.time) {
            return Err(Error::Locked(self.shot.bodies[self.body].name.clone()));
        }
        if !locks.is_empty() {
            let (problem, mut world) = (&mut self.search.problem, self.shown.simulation.clone());
            problem.lock(locks, &mut world, &Budget::default())?;
            if problem.locked.as_ref().is_some_and(|locked| locked.rests_on(self.body, self.time)) {
                return Err(Error::TouchesLocked(self.shot.bodies[self.body].name.clone()));
            }
            self.shown = Arc::new(problem.adopt(self.grabbed.clone(), world));
        }
        Ok(self)
    }

    /// Work goes on from the best world so far, and stays close to it.
    pub fn set_target(&mut self, target: DragTarget) {
        if target == self.target {
            return;
        }
        self.target = target;
        let key = self.key();
        let objectives = self
            .pins
            .iter()
            .cloned()
            .chain((!key.conditions.is_empty()).then(|| Objective::new(&self.shot, &key)));
        let mut problem = Problem::new(Arc::clone(&self.shot), objectives.collect(), self.grabbed.clone());
        let state = |body, time| Some(self.shown.recording().state(body, time));
        problem.reference =
            Some(PoseSamples::of(PoseSamples::probes(&[self.body], [0.0, problem.horizon()], PROBES), state));
        let Problem { locked, from, steered, .. } = self.search.problem.clone();
        problem = Problem { locked, from, steered, ..problem };
        let origin = problem.adopt(self.shown.recipe.clone(), self.shown.simulation.clone());
        // A pass of derivatives through a tangle takes many frames.
        let derivatives =
            problem.from.is_none() || !problem.is_tangled_at(&origin, &[(self.body, self.time)]);
        let methods = Methods { derivatives, ..Methods::ALL };
        self.search = Search::new(problem, Some(origin), methods, self.random.fork());
        (self.simulations, self.stage) = (0, DragStage::Following);
        self.show_best();
    }

    fn key(&self) -> Goal {
        let DragTarget { position, rotation } = self.target;
        let is_placed = position.iter().any(Option::is_some);
        let position = is_placed.then_some(Condition::Position { target: position, tolerance: TOLERANCE });
        let rotation = rotation.map(|target| Condition::Rotation { target, angle: ANGLE });
        Goal::key(self.body, When::At(self.time), position.into_iter().chain(rotation).collect())
    }

    /// Works toward the target for about this long at most. Call it again while the gap is not met.
    pub fn update(&mut self, budget: Duration) -> DragGap {
        self.work(&Budget::for_frame(Instant::now().checked_add(budget)), &mut |_| {})
    }

    /// Searches further afield, until the target is met, `limit` has passed or `cancel` is set. The motion may
    /// change more than with `update`. `progress` is called on this thread when the world has come closer, and
    /// otherwise up to 20 times a second.
    pub fn search(
        &mut self,
        limit: Duration,
        cancel: &AtomicBool,
        progress: &mut dyn FnMut(&Self),
    ) -> DragGap {
        self.search.roam();
        self.stage = DragStage::Roaming;
        self.work(&Budget::until(Instant::now().checked_add(limit), cancel), progress)
    }

    fn work(&mut self, budget: &Budget, progress: &mut dyn FnMut(&Self)) -> DragGap {
        let (earlier, mut reported) = (self.simulations, Instant::now());
        while !self.shown.met && !self.is_at_an_end() && !budget.is_over() {
            self.round(budget);
            self.repair(budget);
            self.simulations = earlier + budget.simulations();
            if self.show_best() || reported.elapsed() >= REPORT_INTERVAL {
                progress(self);
                reported = Instant::now();
            }
        }
        self.gap()
    }

    fn is_at_an_end(&self) -> bool {
        self.search.is_barren() || self.stage == DragStage::AtItsLimit
    }

    fn round(&mut self, budget: &Budget) {
        let (search, random) = (&mut self.search, &mut self.random);
        match self.finishing.as_mut().filter(|_| search.problem.from.is_none()) {
            None => search.round(budget),
            Some(finishing) if self.stage == DragStage::Roaming => finishing.round(search, random, budget),
            Some(finishing) => {
                // It may outlast the frame, since mending that was cut short would be lost.
                let own = budget.aside();
                if !finishing.mend_best(search, random, &own) {
                    self.stage = DragStage::AtItsLimit;
                }
                budget.absorb(&own);
            }
        }
    }

    /// Says whether the world has changed.
    fn show_best(&mut self) -> bool {
        let best = self.search.best().filter(|best| !Arc::ptr_eq(best, &self.shown));
        best.map(|best| self.shown = Arc::clone(best)).is_some()
    }

    /// Where the target and the pins cannot all be met, the search settles between them. Putting the pins back
    /// from there gives a world that can be shown, and that is about as near to the target as they allow.
    fn repair(&mut self, budget: &Budget) {
        let is_new = |it: &&Arc<Trial>| self.repaired.as_ref().is_none_or(|last| !Arc::ptr_eq(last, it));
        let Some(nearest) = self.search.nearest().filter(|it| !it.holds).filter(is_new).cloned() else {
            return;
        };
        let pins = Problem {
            objectives: self
                .search
                .problem
                .objectives
                .iter()
                .filter(|objective| objective.is_pin)
                .cloned()
                .collect(),
            ..self.search.problem.clone()
        };
        let trial = pins.adopt(nearest.recipe.clone(), nearest.simulation.clone());
        let trial = steer_to_goals(&pins, trial, (false, REPAIRS), budget);
        if !trial.met && budget.is_over() {
            return;
        }
        if trial.met {
            self.search.offer(self.search.problem.adopt(trial.recipe, trial.simulation));
        }
        self.repaired = Some(nearest);
    }

    pub fn gap(&self) -> DragGap {
        let (state, met) = (self.shown.recording().state(self.body, self.time), self.shown.met);
        DragGap {
            distance: offset(&self.target.position, &state.position).norm(),
            angle: self.target.rotation.map_or(0.0, |target| turn(&state.rotation, &target).norm()),
            met,
            stuck: !met && (self.is_at_an_end() || self.simulations >= PATIENCE),
            simulations: self.simulations,
        }
    }

    /// The same world, as far as it has been simulated. `Motion::continued` plays it without starting again.
    pub fn simulation(&self) -> Simulation {
        self.shown.simulation.clone()
    }

    /// The best world so far. `Motion::simulate` plays it.
    pub fn recipe(&self) -> Recipe {
        self.shown.recipe.clone()
    }
}
