//! Steps and tolerances. Each follows from a body's size and gravity, so that a 16 mm die behaves as a
//! 1.6 m crate does, and none depends on any other body.

use super::{BodyModel, Scene};
use crate::shape::Collider;

/// The longest step in contact, as a share of √(radius / g): 8.5 ms for a 10 cm die.
const STEP: f64 = 0.09;

/// The gap or overlap that counts as touching, as a share of the radius: 35 µm for that die.
const SLOP: f64 = 4e-4;

/// The most that the slop may be, as a share of a thin body's thickness.
const THIN_SLOP: f64 = 0.02;

/// A body that is thinner still gets no more care.
const MOST_THINNESS: f64 = 64.0;

/// Slower approaches land without a bounce, as a share of √(g · radius). It is the speed of a fall from
/// 0.7% of the radius.
const BOUNCE: f64 = 0.12;

/// Under weaker gravity than this, in m/s², steps are timed as on Earth.
const WEIGHTLESS: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub step: f64,
    pub slop: f64,
    /// √(g · radius): the speed that others are measured against.
    pub speed: f64,
    pub bounce_speed: f64,
    /// Of its thinnest part, and at least a tenth of the radius.
    pub thickness: f64,
    /// How many times thinner than that it really is: 1 for most bodies, and 18 for a playing card.
    pub thinness: f64,
}

impl Scale {
    pub fn new(radius: f64, thickness: f64, gravity: f64) -> Self {
        let timing = if gravity < WEIGHTLESS { 9.81 } else { gravity };
        let slop = if thickness > 0.0 { (SLOP * radius).min(THIN_SLOP * thickness) } else { SLOP * radius };
        Self {
            step: STEP * (radius / timing).sqrt(),
            slop: slop.max(0.02 * SLOP * radius),
            speed: (timing * radius).sqrt(),
            bounce_speed: BOUNCE * (gravity * radius).sqrt(),
            thickness: thickness.max(0.1 * radius),
            thinness: if thickness > 0.0 {
                (0.1 * radius / thickness).clamp(1.0, MOST_THINNESS)
            } else {
                1.0
            },
        }
    }
}

/// The same for two colliders: mostly those of the smaller body that can move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairScale {
    pub step: f64,
    pub slop: f64,
    /// A touching feature that closes or parts more slowly than this is steady.
    pub creep: f64,
    pub bounce_speed: f64,
    /// The fastest that an overlap is pushed out.
    pub parting_speed: f64,
    pub radius: f64,
    /// An overlap this deep is still told from having passed through.
    pub depth: f64,
    /// The same, or less where a body is so thin that it would be through by then.
    pub firmness: f64,
    /// The furthest ahead that a probe looks.
    pub reach: f64,
}

impl PairScale {
    pub fn new(scene: &Scene, colliders: [&Collider; 2]) -> Self {
        let bodies = colliders.map(|collider| &scene.bodies[collider.body]);
        let least = |of: fn(&BodyModel) -> f64| {
            bodies.iter().filter(|body| !body.is_fixed).map(|body| of(body)).fold(f64::INFINITY, f64::min)
        };
        let (step, slop, radius) =
            (least(|body| body.scale.step), least(|body| body.scale.slop), least(|body| body.radius));
        let [a, b] = colliders;
        let convex = (0.4 * a.thickness.min(b.thickness))
            .max(0.25 * least(|body| body.scale.thickness))
            .min(0.4 * radius);
        let (depth, reach) = match (a.wall, b.wall) {
            (Some(a), Some(b)) => {
                let wall = if a == 0.0 || b == 0.0 { a.max(b) } else { a.min(b) };
                let depth = (0.25 * wall).max(10.0 * slop).min(convex);
                (depth, depth.max(0.05 * radius))
            }
            (None, None) => (convex, 0.6 * radius),
            (Some(wall), None) | (None, Some(wall)) if wall > 0.0 => {
                (wall.clamp(0.25 * convex, convex), 0.3 * radius)
            }
            _ => (convex, 0.3 * radius),
        };
        let widths = colliders.map(|collider| collider.thickness.min(collider.wall.unwrap_or(f64::INFINITY)));
        let own = (0..2).filter(|&side| !bodies[side].is_fixed).map(|side| widths[side]);
        let thinnest =
            own.chain([widths[0] + widths[1]]).filter(|&width| width > 0.0).fold(f64::INFINITY, f64::min);
        let firmness = depth.min((0.8 * thinnest).max(20.0 * slop));
        let creep = 0.5 * slop / step;
        let (bounce_speed, parting_speed) =
            (least(|body| body.scale.bounce_speed).max(creep), 0.25 * least(|body| body.scale.speed));
        Self { step, slop, creep, bounce_speed, parting_speed, radius, depth, firmness, reach }
    }
}
