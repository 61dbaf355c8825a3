//! Friction of each kind, bounce and drag.

use manyworlds_physics::*;

use super::{Change, each_body};
use crate::build::*;

pub fn scenes() -> Vec<Blueprint> {
    let material =
        Material { rolling_friction: 0.002, spinning_friction: 0.001, drag: 0.01, ..Material::default() };
    let vary = Vary { friction: 0.1, bounce: 0.1, drag: 0.005, ..Vary::default() };
    let ball = ball("ball", 0.05).at(v(0.0, 0.2, 0.0)).moving(v(1.0, 0.0, 0.0), v(3.0, 20.0, 0.0));
    vec![under_gravity([floor(), Body { material, vary, ..ball }])]
}

fn each_material(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Material> {
    each_body(blueprint).map(|body| &mut body.material)
}

pub fn changes() -> Vec<Change> {
    changes!(Material {
        friction: *friction *= 0.5,
        bounce: *bounce *= 0.5,
        rolling_friction: *rolling_friction *= 0.5,
        spinning_friction: *spinning_friction *= 0.5,
        drag: *drag *= 0.5,
    } in each_material)
}
