//! What a heap's step knows of each body that it concerns.

use super::Surroundings;
use super::colouring::Backing;
use crate::continuous::BodyMode;
use crate::math::{Real, Twist, Vec3};

/// What a step knows of each of its system's members, beside what the system does.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeapSlot {
    /// Whether the heap moves it. Fixed, keyed and frozen bodies only bear on it.
    pub is_moved: bool,
    pub is_frozen: bool,
    /// What it is to the bodies that rest on it, if the heap does not move it.
    pub backing: Backing,
    /// Whether keyframes are moving it.
    pub is_driven: bool,
    /// Whether it has a joint or a spring.
    pub is_connected: bool,
    /// The radius of a sphere about its centre that holds it.
    pub radius: f64,
    /// How far from its centre turning moves its surface: its radius, or zero for a sphere.
    pub lever: f64,
    /// Whether it is so thin that it could pass through another within one overlap.
    pub is_thin: bool,
    /// Infinite unless it can move.
    pub bounce_speed: f64,
    /// Its twist at the start of the step, and then its displacement in the step.
    pub pace: Pace,
    /// The speed of the hardest blow that it is on course for in this step, and the greatest momentum behind one.
    pub blow: f64,
    pub momentum: f64,
    /// Whether a keyed body is deep in it, as when a foot presses it onto the floor.
    pub is_squeezed: bool,
    /// How far any point of it moves in this step, at most.
    pub travel: f64,
    /// The share of its mobility that it has in separating overlaps.
    pub yields: f64,
    /// Whether it is too fast to leave what it touches frozen.
    pub is_moving: bool,
    /// From 0 to 1, by the least friction of the contacts that press on it.
    pub grip: f64,
    /// Whether it is quiet enough to freeze in this step, and whether it does.
    pub is_due: bool,
    pub freezes: bool,
}

/// A bound on how fast, or how far, the surface of a body moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    pub center: Vec3,
    /// The most that turning adds.
    pub rim: f64,
}

impl Pace {
    #[inline]
    pub fn new(twist: Twist, lever: f64) -> Self {
        Self { center: twist.linear, rim: twist.angular.norm() * lever }
    }

    /// The most that any point of one body nears another.
    #[inline]
    pub fn against(&self, other: &Self) -> f64 {
        (self.center - other.center).norm() + self.rim + other.rim
    }
}

impl HeapSlot {
    pub fn new<T: Real>(cx: &Surroundings<T>, body: Option<usize>, twist: Twist) -> Self {
        let (model, proxy) =
            (body.map(|it| &cx.scene.bodies[it]), body.map(|it| &cx.world.detector.proxies[it]));
        let radius = proxy.map_or(0.0, |proxy| proxy.bounds.radius);
        let is_keyed = proxy.is_some_and(|it| it.mode == BodyMode::Keyed);
        let is_driven = is_keyed && proxy.is_some_and(|it| !it.bounds.is_still);
        // A cluster that is anchored to the scenery is as firm as that is.
        let is_scenery =
            !is_driven && model.and_then(|it| it.cluster.as_ref()).is_some_and(|it| it.is_anchored);
        let backing = match model.filter(|_| is_keyed && !is_scenery) {
            Some(model) if cx.scene.colliders[model.colliders.start].wall == Some(0.0) => Backing::KeyedSheet,
            Some(_) => Backing::Keyed,
            None => Backing::Still,
        };
        let turns = model.is_some_and(|it| !it.is_fixed && (!it.is_sphere || radius > it.radius));
        let lever = if turns { radius } else { 0.0 };
        let scale = model.filter(|it| !it.is_fixed).map(|it| &it.scale);
        Self {
            is_moved: false,
            is_frozen: proxy.is_some_and(|it| it.mode == BodyMode::Frozen),
            backing,
            is_driven,
            is_connected: model.is_some_and(|it| !it.connections.is_empty()),
            radius,
            lever,
            is_thin: scale.is_some_and(|it| it.thinness > 1.0),
            bounce_speed: scale.map_or(f64::INFINITY, |it| it.bounce_speed),
            pace: Pace::new(twist, lever),
            blow: 0.0,
            momentum: 0.0,
            is_squeezed: false,
            travel: 0.0,
            yields: 1.0,
            is_moving: is_driven,
            grip: 1.0,
            is_due: false,
            freezes: false,
        }
    }

    /// Makes `pace` its displacement in the step.
    #[inline]
    pub fn note_shift(&mut self, shift: Twist) {
        self.pace = Pace::new(shift, self.lever);
        self.travel = self.pace.center.norm() + self.pace.rim;
    }
}
