//! One world's changing state, and the loop over its events. This half of the engine is generic over the scalar.

mod budget;
mod contacts;
mod damping;
mod drift;
mod effort;
mod forces;
mod impact;
mod inputs;
mod island;
mod joint_frame;
mod joints;
mod keyed;
mod material;
mod pace;
mod reduce;
mod release;
mod sleep;
mod spring;
mod squeeze;
mod start;
mod step;
mod surroundings;

pub(crate) use inputs::Inputs;
use island::Island;

use crate::math::{Real, Twist, Vec3};
use crate::motion::Motion;
use crate::recording::{Regime, State};
use crate::reuse::Scratch;
use crate::tracker::{Event, Phase, Tracker};
use crate::{Cause, Diverged, Recording, Scene, Segment, Stop};

/// A run asks whether to stop after this many steps of bodies, which take about a millisecond.
const STEPS_UNASKED: u64 = 256;

#[derive(Debug)]
pub(crate) struct World<T: Real> {
    /// Only a plain world keeps one.
    pub recording: Recording,
    tracker: Tracker,
    has_started: bool,
    /// How many of the scene's `holds` have begun.
    holds_begun: usize,
    gravity: Vec3<T>,
    wind: Vec3<T>,
    bodies: Vec<Dynamics<T>>,
    /// For each pair, the features that bore a load in the last step.
    loads: Vec<Vec<Load<T>>>,
    /// For each joint, the force on each of its rows in the last step.
    joint_loads: Vec<Vec<T>>,
    /// How often each feature of each pair has bounced, in order of a key made of both.
    bounces: Vec<(u64, u64)>,
    island: Scratch<Island<T>>,
}

clone_in_place!(World<T> { recording, tracker, has_started, holds_begun, gravity, wind, bodies, loads, joint_loads, bounces, island });

/// What carries derivatives, or only the solver needs, of one body.
#[derive(Clone, Copy, Debug)]
struct Dynamics<T> {
    motion: Motion<T>,
    expiry: T,
    inverse_mass: T,
    friction: T,
    bounce: T,
    drag: T,
    /// Whether its velocity may be at odds with its joints and contacts, so that they must be struck first.
    is_jolted: bool,
    /// The force of each of its joints in the last step, times that joint's leverage, in sum.
    tension: f64,
    /// How near it is to sleep.
    calm: u32,
    /// Whether it started asleep, and nothing has woken it yet.
    is_dormant: bool,
}

#[derive(Clone, Copy, Debug)]
struct Load<T> {
    id: u64,
    /// The force on the pair's first body, and that of rolling and spinning friction as their block scales it.
    wrench: Twist<T>,
}

impl<T: Real> World<T> {
    /// Handles the events before a time. If it is stopped, it returns the time of the next.
    pub fn run(
        &mut self,
        scene: &Scene,
        until: f64,
        inputs: &Inputs,
        stop: Stop,
    ) -> Result<Option<f64>, Diverged> {
        if !self.has_started && until > 0.0 {
            self.start(scene, inputs)?;
        }
        let mut ask_at = 0;
        while let Some((time, event)) = self.next_event(scene, until, inputs)? {
            if self.tracker.steps >= ask_at {
                if stop() {
                    return Ok(Some(time));
                }
                ask_at = self.tracker.steps + STEPS_UNASKED;
            }
            match event {
                Event::Renew(body) if self.tracker.tracks[body].phase == Phase::Keyed => {
                    self.follow_keys(scene, body, inputs)?
                }
                _ => self.step(scene, event, inputs)?,
            }
        }
        Ok(None)
    }

    /// Gives an event's island its next motion.
    fn step(&mut self, scene: &Scene, event: Event, inputs: &Inputs) -> Result<(), Diverged> {
        self.gather_island(scene, event);
        if !self.fall_asleep(scene, event)? {
            self.gather_contacts(scene);
            self.resolve_impact(scene, inputs);

            self.solve_step(scene, inputs);
            self.rebound(scene, inputs);
            self.move_on(scene)?;
        }
        self.tracker.predict(scene, &self.island.roster.bodies, self.island.now.value());
        self.wake_dormant(scene);
        self.charge(scene)
    }

    fn bounces_at(&self, pair: usize) -> bool {
        let pair = &self.tracker.pairs[pair];
        pair.hit.is_some_and(|hit| hit.speed > pair.scale.bounce_speed)
    }

    /// Makes a body's `motion` the one that collision and the recording know.
    #[inline]
    fn publish(&mut self, scene: &Scene, body: usize, regime: Regime, expiry: T) -> Result<(), Diverged> {
        let motion = self.bodies[body].motion.map(T::value);
        if !motion.is_finite() {
            return Err(Diverged { body, time: motion.start, cause: Cause::NotFinite });
        }
        // However fast a body spins, time must pass.
        let expiry = if expiry.value() > motion.start || regime == Regime::Given {
            expiry
        } else {
            expiry.with_value(motion.start.next_up())
        };
        self.bodies[body].expiry = expiry;
        self.tracker.set_motion(scene, body, &motion, regime, expiry.value());
        if !T::IS_DUAL {
            self.recording.begin(body, Segment { motion, center_of_mass: scene.bodies[body].center, regime });
        }
        Ok(())
    }

    /// At a time that the world has been run to.
    pub fn state(&self, scene: &Scene, body: usize, time: f64) -> State<T> {
        State::new(&self.bodies[body].motion, scene.bodies[body].center, T::constant(time))
    }
}

impl World<f64> {
    /// The same world in another scalar, with no derivatives so far.
    pub fn lifted<T: Real>(&self) -> World<T> {
        let lift = T::constant;
        let body = |body: &Dynamics<f64>| Dynamics {
            motion: body.motion.map(lift),
            expiry: lift(body.expiry),
            inverse_mass: lift(body.inverse_mass),
            friction: lift(body.friction),
            bounce: lift(body.bounce),
            drag: lift(body.drag),
            is_jolted: body.is_jolted,
            tension: body.tension,
            calm: body.calm,
            is_dormant: body.is_dormant,
        };
        let load = |load: &Load<f64>| Load {
            id: load.id,
            wrench: Twist { linear: load.wrench.linear.lift(), angular: load.wrench.angular.lift() },
        };
        World {
            recording: Recording::default(),
            tracker: self.tracker.clone(),
            has_started: self.has_started,
            holds_begun: self.holds_begun,
            gravity: self.gravity.lift(),
            wind: self.wind.lift(),
            bodies: self.bodies.iter().map(body).collect(),
            loads: self.loads.iter().map(|loads| loads.iter().map(load).collect()).collect(),
            joint_loads: self
                .joint_loads
                .iter()
                .map(|loads| loads.iter().copied().map(lift).collect())
                .collect(),
            bounces: self.bounces.clone(),
            island: Scratch::default(),
        }
    }
}
