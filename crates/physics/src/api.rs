//! The engine's front, ahead of its stages. Every item here keeps its name and signature.
#![allow(unused_variables, dead_code)]

use std::sync::Arc;

use nalgebra::{SMatrix, UnitQuaternion, Vector3};

use crate::{Blueprint, Draw, Parameter, Parameters};

/// A collision shape, in its part's frame.
#[derive(Clone, Debug)]
pub enum Shape {
    /// The solid half-space below y = 0.
    Plane,
    Sphere {
        radius: f64,
    },
    /// Along Y; the height leaves out the caps.
    Capsule {
        radius: f64,
        half_height: f64,
    },
    /// Along Y.
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cuboid {
        half_size: Vector3<f64>,
    },
    Mesh(Arc<Mesh>),
}

/// Triangles, ready to collide. A small convex mesh collides as a solid hull, any other by its real triangles.
#[derive(Debug)]
pub struct Mesh {}

impl Mesh {
    /// Coincident vertices must be merged, and no triangle may be without area. `solid` says of each triangle
    /// whether it belongs to a closed shell and is wound anticlockwise seen from outside; the others are
    /// two-sided sheets. `hull` lists the vertices of the convex hull (all of them will do, but is slower).
    pub fn new(
        vertices: Vec<Vector3<f64>>,
        triangles: Vec<[u32; 3]>,
        solid: Vec<bool>,
        hull: &[u32],
    ) -> Self {
        Self {}
    }
}

/// A compiled scene: immutable, and shared by all of its worlds. Bodies keep the blueprint's indices.
#[derive(Debug)]
pub struct Scene {
    blueprint: Blueprint,
}

impl Scene {
    pub fn new(blueprint: Blueprint) -> Self {
        Self { blueprint }
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// The radius of a sphere about the centre of mass that holds the body; infinite for a plane.
    pub fn radius(&self, body: usize) -> f64 {
        todo!()
    }

    /// Every parameter with a limit, apart from those of impacts, which a [`Recording`] lists.
    pub fn varied(&self) -> &[Draw] {
        todo!()
    }

    /// What a share of 1 comes to, in the parameter's own unit (metres, radians and so on).
    pub fn limit(&self, parameter: Parameter) -> f64 {
        todo!()
    }

    /// The distance between two bodies in these states, or `reach` if it is more. It may be a little
    /// too small when they are apart, and is negative when they overlap.
    pub fn clearance(&self, a: (usize, &BodyState), b: (usize, &BodyState), reach: f64) -> f64 {
        todo!()
    }

    /// The first time in `during` at which two bodies from separate runs would touch.
    pub fn first_touch(
        &self,
        a: (usize, &Recording),
        b: (usize, &Recording),
        during: [f64; 2],
    ) -> Option<f64> {
        todo!()
    }
}

/// A body at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    /// Of the origin of the body's own frame.
    pub position: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
    /// Of the centre of mass.
    pub velocity: Vector3<f64>,
    /// About the world's axes.
    pub spin: Vector3<f64>,
}

/// One smooth piece of a body's motion. It lasts from its start until the start of the body's next.
///
/// The centre of mass of a simulated body follows one parabola. Velocity jumps only between segments.
#[derive(Clone, Copy, Debug)]
pub struct Segment {}

impl Segment {
    pub fn start(&self) -> f64 {
        todo!()
    }

    pub fn at(&self, time: f64) -> BodyState {
        todo!()
    }

    /// The centre of mass at the start, and the slope and acceleration of its parabola.
    pub fn centre(&self) -> [Vector3<f64>; 3] {
        todo!()
    }

    /// The rotation and spin at the start.
    pub fn turn(&self) -> (UnitQuaternion<f64>, Vector3<f64>) {
        todo!()
    }

    /// Whether nothing touches the body, so that it goes on from the segment before as it would have anyway,
    /// unless an [`Impact`] falls at the start.
    pub fn is_free(&self) -> bool {
        todo!()
    }

    /// Whether the body is exactly still: fixed, asleep, or outside its keyframes.
    pub fn is_still(&self) -> bool {
        todo!()
    }
}

/// Two bodies striking each other fast enough to bounce.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub time: f64,
    pub bodies: [usize; 2],
    /// The owner of its parameters: two of `ImpactTilt`, and one of `ImpactBounce`.
    pub key: u64,
    pub point: Vector3<f64>,
    /// From the second body to the first.
    pub normal: Vector3<f64>,
    /// Of approach, along the normal.
    pub speed: f64,
    /// Along the normal, in N·s.
    pub impulse: f64,
}

/// A span of time in which two bodies touch. That of a bounce starts and ends at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub bodies: [usize; 2],
    pub start: f64,
    /// Infinite while they still touch.
    pub end: f64,
}

/// All that has happened in a world so far, at full precision.
#[derive(Clone, Debug, Default)]
pub struct Recording {}

impl Recording {
    /// In order of time, from time 0. A fixed body has one. A body that was left out has none.
    pub fn segments(&self, body: usize) -> &[Segment] {
        todo!()
    }

    /// At any time that the simulation has reached.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        todo!()
    }

    /// In order of time.
    pub fn impacts(&self) -> &[Impact] {
        todo!()
    }

    /// In order of their starts.
    pub fn touches(&self) -> &[Touch] {
        todo!()
    }
}

/// A world whose numbers stopped being finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diverged {
    pub body: usize,
    pub time: f64,
}

impl std::fmt::Display for Diverged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the motion of body {} is not finite at {} s", self.body, self.time)
    }
}

impl std::error::Error for Diverged {}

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
#[derive(Clone, Debug)]
pub struct Simulation {}

impl Simulation {
    /// At time 0, with no parameter drawn yet.
    pub fn new(scene: &Arc<Scene>) -> Self {
        todo!()
    }

    pub fn restart(&mut self) {
        todo!()
    }

    /// Goes on with only those simulated bodies for which `keep` holds; fixed and keyframed ones stay.
    /// The others' recordings stop here. Bodies that are joined, or tied by a spring, go or stay together.
    pub fn isolate(&mut self, keep: &dyn Fn(usize) -> bool) {
        todo!()
    }

    /// Works through all that happens before `time`. Stopping at an impact's time leaves that impact to come,
    /// and stopping at 0 leaves everything to come.
    pub fn run_until(&mut self, time: f64, u: &dyn Parameters) -> Result<(), Diverged> {
        todo!()
    }

    /// Like `run_until`, but stops just before the next impact if that comes first, and says whether it did.
    /// Called again, it resolves that impact and goes on to the next.
    pub fn run_to_impact(&mut self, time: f64, u: &dyn Parameters) -> Result<bool, Diverged> {
        todo!()
    }

    /// How far it has run.
    pub fn time(&self) -> f64 {
        todo!()
    }

    pub fn recording(&self) -> &Recording {
        todo!()
    }

    /// How many parameters one pass of `differentiate` carries. Fewer cost as much.
    pub const PARAMETERS_A_PASS: usize = 12;

    /// ∂S/∂u by forward-mode autodiff, going on from here: for each probe, which is a body and a time no earlier
    /// than `time()`. A parameter that has had its effect by now gets zero columns. One with no limit is allowed.
    pub fn differentiate(
        &self,
        u: &dyn Parameters,
        parameters: &[Parameter],
        probes: &[(usize, f64)],
    ) -> Result<Vec<Sensitivity>, Diverged> {
        todo!()
    }
}

/// Changes whenever any world would: stores record it, to know whether their recipes still replay.
pub const FINGERPRINT: u64 = 0;
