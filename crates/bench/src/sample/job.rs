//! A shot as the peers get it: plain shapes, and the starts of manyworlds' own first worlds.

use manyworlds_physics::{Part, Role, Shape, Simulation};
use manyworlds_shot::Shot;
use manyworlds_worlds::Recipe;
use serde::Serialize;

use crate::Result;

/// A peer goes round these again if it has time for more.
const STARTS: u64 = 200;

#[derive(Serialize)]
pub struct PeerScene {
    /// How long to go on playing worlds.
    pub seconds: f64,
    pub step: f64,
    pub steps: usize,
    pub gravity: [f64; 3],
    pub bodies: Vec<PeerBody>,
    /// Each world's start of each body.
    pub starts: Vec<Vec<PeerStart>>,
}

#[derive(Serialize)]
pub struct PeerBody {
    pub fixed: bool,
    pub mass: f64,
    pub center: [f64; 3],
    pub friction: f64,
    pub bounce: f64,
    pub parts: Vec<PeerPart>,
}

/// The examples' parts are never turned within their bodies.
#[derive(Serialize)]
pub struct PeerPart {
    pub position: [f64; 3],
    #[serde(flatten)]
    pub form: PeerShape,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "size", rename_all = "lowercase")]
pub enum PeerShape {
    Plane,
    Sphere([f64; 1]),
    /// A box, by its half sizes.
    Box([f64; 3]),
}

#[derive(Serialize)]
pub struct PeerStart {
    pub position: [f64; 3],
    /// x, y, z, w.
    pub rotation: [f64; 4],
    pub velocity: [f64; 3],
    pub spin: [f64; 3],
}

impl PeerScene {
    pub fn new(shot: &Shot, seconds: f64) -> Result<Self> {
        let (blueprint, step) = (shot.scene.blueprint(), 1.0 / 120.0);
        let body = |body: &manyworlds_physics::Body| {
            Ok(PeerBody {
                fixed: matches!(body.role, Role::Fixed),
                mass: body.mass.mass,
                center: body.mass.center.into(),
                friction: body.material.friction,
                bounce: body.material.bounce,
                parts: body.parts.iter().map(piece).collect::<Result<_>>()?,
            })
        };
        let starts = |world| {
            let mut simulation = Simulation::new(&shot.scene);
            simulation.run_until(f64::MIN_POSITIVE, &Recipe::sampled(0, world))?;
            let states = (0..blueprint.bodies.len()).map(|body| simulation.recording().state(body, 0.0));
            let start = |state: manyworlds_physics::BodyState| PeerStart {
                position: state.position.into(),
                rotation: state.rotation.coords.into(),
                velocity: state.velocity.into(),
                spin: state.spin.into(),
            };
            Ok(states.map(start).collect())
        };
        Ok(Self {
            seconds,
            step,
            steps: (shot.duration / step).round() as usize,
            gravity: blueprint.gravity.into(),
            bodies: blueprint.bodies.iter().map(body).collect::<Result<_>>()?,
            starts: (0..STARTS).map(starts).collect::<Result<_>>()?,
        })
    }
}

fn piece(part: &Part) -> Result<PeerPart> {
    let form = match part.shape {
        _ if part.pose.rotation.angle() != 0.0 => return Err("the peers are given no turned parts".into()),
        Shape::Plane => PeerShape::Plane,
        Shape::Sphere { radius } => PeerShape::Sphere([radius]),
        Shape::Cuboid { half_size } => PeerShape::Box(half_size.into()),
        _ => return Err("the peers are given only planes, spheres and boxes".into()),
    };
    Ok(PeerPart { position: part.pose.translation.vector.into(), form })
}
