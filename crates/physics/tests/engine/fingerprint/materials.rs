//! Friction of each kind, bounce, their rules for a pair, and drag.

use manyworlds_physics::*;

use super::{Change, each_body};
use crate::build::*;

pub fn scenes() -> Vec<Blueprint> {
    let vary = Vary { friction: 0.1, bounce: 0.1, drag: 0.005, ..Vary::default() };
    let thrown = ball("ball", 0.05).at(v(0.0, 0.2, 0.0)).moving(v(1.0, 0.0, 0.0), v(3.0, 20.0, 0.0));
    let of = |material| under_gravity([floor(), Body { material, vary, ..thrown.clone() }]);
    let round =
        Material { friction: 0.3, bounce: 0.5, rolling_radius: Some(0.05), drag: 0.01, ..Material::DEFAULT };
    let ruled = |rule| of(Material { friction_combine: Some(rule), bounce_combine: Some(rule), ..round });
    let pairs = vec![PairMaterial { bodies: [vec![0], vec![1]], friction: Some(0.05), bounce: Some(0.6) }];
    let slab = cuboid("slab", [0.3, 0.1, 0.3]).at(v(0.0, 0.05, 0.0));
    let slab = Body { material: Material { static_friction: Some(0.9), ..slab.material }, ..slab };
    vec![
        of(Material { rolling_friction: Some(0.002), spinning_friction: Some(0.001), ..round }),
        ruled(Combine::Min),
        ruled(Combine::Max),
        ruled(Combine::Product),
        Blueprint { pairs, ..of(round) },
        Blueprint { gravity: v(6.0, -10.0, 0.0), ..under_gravity([floor(), slab]) },
    ]
}

fn each_material(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Material> {
    each_body(blueprint).map(|body| &mut body.material)
}

fn each_pair(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut PairMaterial> {
    blueprint.pairs.iter_mut()
}

pub fn changes() -> Vec<Change> {
    [
        changes!(Material {
            friction: *friction *= 0.5,
            static_friction: *static_friction = None,
            bounce: *bounce *= 0.5,
            friction_combine: *friction_combine = None,
            bounce_combine: *bounce_combine = None,
            rolling_friction: *rolling_friction = None,
            spinning_friction: *spinning_friction = None,
            rolling_resistance: *rolling_resistance *= 0.5,
            rolling_radius: *rolling_radius = None,
            drag: *drag *= 0.5,
        } in each_material),
        changes!(PairMaterial {
            bodies: bodies[0].clear(),
            friction: *friction = None,
            bounce: *bounce = None,
        } in each_pair),
    ]
    .concat()
}
