//! The coefficients of a touching pair, from the materials of its two bodies.

use super::WorldState;
use crate::math::Real;
use crate::{Combine, Material, PairMaterial, Scene};

impl<T: Real> WorldState<T> {
    /// The pair's kinetic friction, and its static friction if that differs.
    pub fn friction(&self, scene: &Scene, bodies: [usize; 2]) -> (T, Option<T>) {
        if let Some(friction) = of_pair(scene, bodies, |pair| pair.friction) {
            return (T::constant(friction), None);
        }
        let materials = materials(scene, bodies);
        let rules = materials.map(|it| it.friction_combine);
        let sliding = bodies.map(|body| self.bodies[body].friction);
        let excess = materials.map(|it| it.static_friction.map_or(0.0, |most| (most - it.friction).max(0.0)));
        let sticking = || combine(rules, [sliding[0] + excess[0], sliding[1] + excess[1]]);
        (combine(rules, sliding), (excess != [0.0; 2]).then(sticking))
    }

    pub fn restitution(&self, scene: &Scene, bodies: [usize; 2]) -> T {
        let rules = materials(scene, bodies).map(|it| it.bounce_combine);
        let own = || combine(rules, bodies.map(|body| self.bodies[body].bounce));
        of_pair(scene, bodies, |pair| pair.bounce).map_or_else(own, T::constant)
    }
}

/// The pair's rolling and spinning friction, as lengths. With `with_default`, one that neither material gives
/// comes from the rolling radius of a round body.
pub(crate) fn rolling_resistance(scene: &Scene, bodies: [usize; 2], with_default: bool) -> [f64; 2] {
    let [a, b] = materials(scene, bodies);
    let radius =
        a.rolling_radius.into_iter().chain(b.rolling_radius).reduce(f64::min).filter(|_| with_default);
    let default = radius.map_or(0.0, |radius| radius * 0.5 * (a.rolling_resistance + b.rolling_resistance));
    let mean = |a: Option<f64>, b: Option<f64>| match (a, b) {
        (None, None) => default,
        _ => 0.5 * (a.unwrap_or(0.0) + b.unwrap_or(0.0)),
    };
    [mean(a.rolling_friction, b.rolling_friction), mean(a.spinning_friction, b.spinning_friction)]
}

fn materials(scene: &Scene, bodies: [usize; 2]) -> [&Material; 2] {
    bodies.map(|body| &scene.blueprint().bodies[body].material)
}

/// A coefficient from the last of the blueprint's pairs that holds both bodies and gives it.
fn of_pair(scene: &Scene, bodies: [usize; 2], coefficient: fn(&PairMaterial) -> Option<f64>) -> Option<f64> {
    let [own, other] = bodies.map(|body| &scene.bodies[body].pair_sides);
    let shared = own.iter().rev().filter(|&&(pair, side)| other.binary_search(&(pair, 1 - side)).is_ok());
    shared.map(|&(pair, _)| &scene.blueprint().pairs[pair]).find_map(coefficient)
}

fn combine<T: Real>(rules: [Option<Combine>; 2], [a, b]: [T; 2]) -> T {
    match rules.into_iter().flatten().min().unwrap_or(Combine::Mean) {
        Combine::Mean => (a + b) * 0.5,
        Combine::Product => a * b,
        Combine::Min if a.value() <= b.value() => a,
        Combine::Max if a.value() >= b.value() => a,
        Combine::Min | Combine::Max => b,
    }
}
