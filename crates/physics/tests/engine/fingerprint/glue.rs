//! Wholes, anchors and joints that break.

use manyworlds_physics::*;
use nalgebra::Vector3;

use super::Change;
use crate::breaking::add_diced;
use crate::build::*;

pub fn scenes() -> Vec<Blueprint> {
    let impact = ImpactLimits { tilt: 0.1, bounce: 0.2 };
    let mut dropped = Blueprint { impact, ..under_gravity([floor()]) };
    add_diced(
        &mut dropped,
        cuboid("bar", [0.6, 0.1, 0.1]).at(v(0.0, 1.0, 0.0)).turned(v(0.1, 0.0, 0.6)),
        [4, 1, 1],
        2.5,
    );

    let mut struck =
        under_gravity([floor(), ball("ball", 0.1).at(v(-0.5, 0.7, 0.02)).moving(v(6.0, 0.0, 0.0), STILL)]);
    let post = add_diced(&mut struck, cuboid("post", [0.1, 0.8, 0.1]).at(v(0.0, 0.4, 0.0)), [1, 4, 1], 4.0);
    struck.bonds.push(Bond { bodies: [post[0], 0], breaks_at: 4.0 });

    let rope = Joint {
        breaks_under: Some(10.0),
        ..Joint::new(JointKind::Ball, 0, None, v(0.0, 1.0, 0.0), Vector3::x())
    };
    let swung =
        Blueprint { joints: vec![rope], ..under_gravity([ball("weight", 0.05).at(v(0.5, 1.0, 0.0))]) };
    vec![dropped, struck, swung]
}

fn each_bond(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Bond> {
    blueprint.bonds.iter_mut()
}

fn each_whole(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Whole> {
    blueprint.wholes.iter_mut()
}

pub fn changes() -> Vec<Change> {
    [
        changes!(Bond { bodies: bodies[1] = 0, breaks_at: *breaks_at *= 9.0 } in each_bond),
        changes!(Whole { pieces: pieces.truncate(1), body: body.velocity.x += 1.0 } in each_whole),
    ]
    .concat()
}
