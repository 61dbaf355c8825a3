//! The compiled scene: all that never changes from one world, or one moment, to the next.

mod body;
mod inertia;
mod joint;
mod keyframes;
mod limits;
mod scale;

use std::collections::BTreeMap;

pub(crate) use body::BodyModel;
use body::Tie;
pub(crate) use inertia::Inertia;
pub(crate) use joint::{ANGULAR_SLOP, JointModel};
pub use keyframes::pose_at;
pub(crate) use keyframes::{keyed_motion, keyed_motion_before};
pub(crate) use scale::{PairScale, Scale};

use crate::math::{Pose, Vec3};
use crate::shape::{Aabb, Bvh, Collider, Shape};
use crate::{Blueprint, Draw, Field, Flow, ForceKind, Ignore, Order, Parameter, Role, mix};

/// A fixed body of up to this many parts gives each its own collider, so that a body inside a room or a
/// tray is paired only with the walls that it is near.
const SEPARATE_PARTS: usize = 64;

/// A compiled scene: immutable, and shared by all of its worlds. Bodies keep the blueprint's indices.
#[derive(Debug)]
pub struct Scene {
    blueprint: Blueprint,
    pub(crate) bodies: Vec<BodyModel>,
    /// For each body, the blueprint's pairs that hold it and on which side, in order.
    pub(crate) pair_sides: Vec<Vec<(usize, usize)>>,
    pub(crate) joints: Vec<JointModel>,
    /// For each joint, its place in the blueprint's [`Order`].
    pub(crate) joint_ranks: Vec<usize>,
    /// In the [`Order`] of their bodies.
    pub(crate) colliders: Vec<Collider>,
    /// The colliders of fixed bodies, apart from planes, and a hierarchy over their places in the world.
    pub(crate) scenery: (Vec<usize>, Bvh),
    /// Each plane's collider, and its pose in the world.
    pub(crate) planes: Vec<(usize, Pose)>,
    /// The level axis along which the bodies start furthest apart.
    pub(crate) sweep_axis: usize,
    pub(crate) force_keys: Vec<u64>,
    /// The start of each span in which a body is held, and that body, in order of time.
    pub(crate) holds: Vec<(f64, usize)>,
    /// Whether any body starts asleep.
    pub(crate) has_sleepers: bool,
    varied: Vec<Draw>,
    limits: BTreeMap<Parameter, f64>,
}

impl Scene {
    pub fn new(blueprint: Blueprint) -> Self {
        let mut colliders = Vec::new();
        let mut bodies = Vec::<BodyModel>::new();
        let order = blueprint.order();
        for (index, body) in order.bodies.iter().map(|&index| (index, &blueprint.bodies[index])) {
            let first = colliders.len();
            let separate = matches!(body.role, Role::Fixed) && body.parts.len() <= SEPARATE_PARTS;
            let (alone, together): (Vec<_>, Vec<_>) = body
                .parts
                .iter()
                .zip(0..)
                .partition(|(part, _)| separate || matches!(part.shape, Shape::Plane));
            colliders.extend(alone.into_iter().map(|part| Collider::new(index, [part])));
            if !together.is_empty() {
                colliders.push(Collider::new(index, together));
            }
            let (leader, own) = (&blueprint.bodies[body.leader.unwrap_or(index)], first..colliders.len());
            bodies.push(BodyModel::new(body, leader, &colliders, own, blueprint.gravity.into()));
        }
        bodies.iter_mut().enumerate().for_each(|(rank, body)| body.rank = rank);
        bodies.sort_by_key(|body| order.bodies[body.rank]);
        let mut joint_ranks = vec![0; order.joints.len()];
        order.joints.iter().enumerate().for_each(|(rank, &joint)| joint_ranks[joint] = rank);
        let joints: Vec<_> = blueprint.joints.iter().map(|joint| JointModel::new(joint, &bodies)).collect();
        tie(&mut bodies, &blueprint, &joints, &order);
        share_ignores(&mut bodies, &blueprint);

        let (mut scenery, mut planes) = (Vec::new(), Vec::new());
        for (index, collider) in
            colliders.iter().enumerate().filter(|(_, collider)| bodies[collider.body].is_fixed)
        {
            match collider.plane() {
                Some(plane) => planes.push((index, plane.placed(&bodies[collider.body].start))),
                None => scenery.push(index),
            }
        }
        let place =
            |&index: &usize| colliders[index].tree.bounds().placed(&bodies[colliders[index].body].start);
        let tree = Bvh::new(scenery.iter().map(place));
        let spread =
            Aabb::of_points(bodies.iter().filter(|body| !body.is_fixed).map(|body| body.start.origin))
                .half_size();
        let sweep_axis = spread.across(Vec3::from(blueprint.gravity).unit()).abs().greatest();

        let force_keys: Vec<u64> = blueprint.forces.iter().map(|force| crate::key_of(&force.id)).collect();
        let varied = limits::varied(&blueprint, &bodies, &force_keys);
        let limits = varied.iter().map(|(draw, limit)| (draw.parameter, *limit)).collect();
        let varied = varied.into_iter().map(|(draw, _)| draw).collect();
        Self {
            pair_sides: pair_sides(&blueprint),
            holds: holds(&blueprint),
            has_sleepers: blueprint.bodies.iter().any(|body| body.starts_asleep),
            blueprint,
            bodies,
            joints,
            joint_ranks,
            colliders,
            scenery: (scenery, tree),
            planes,
            sweep_axis,
            force_keys,
            varied,
            limits,
        }
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// Changes whenever any world of this scene would for the same shot: with the engine, or with the shapes and
    /// masses that were prepared from the shot's meshes. Stores record it, to know whether their recipes still replay.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = crate::FINGERPRINT;
        for body in &self.blueprint.bodies {
            let mass = [body.mass.mass]
                .into_iter()
                .chain(body.mass.center.iter().chain(&body.mass.inertia).copied());
            hash = mass.fold(hash, |hash, number| mix(hash, number.to_bits()));
            for part in &body.parts {
                if let Shape::Mesh(mesh) = &part.shape {
                    hash = mix(hash, mesh.hash);
                }
            }
        }
        hash
    }

    /// The radius of a sphere about the centre of mass that holds the body; infinite for a plane.
    pub fn radius(&self, body: usize) -> f64 {
        self.bodies[body].radius
    }

    /// The earliest time from which physics moves a body in any world, if it ever does.
    pub fn release(&self, body: usize) -> Option<f64> {
        Some(self.bodies[body].release).filter(|release| release.is_finite())
    }

    /// Every parameter with a limit, apart from those of impacts, which a [`Recording`](crate::Recording) lists.
    pub fn varied(&self) -> &[Draw] {
        &self.varied
    }

    /// What a share of 1 comes to, in the parameter's own unit (metres, radians and so on).
    pub fn limit(&self, parameter: Parameter) -> f64 {
        match parameter.quantity {
            crate::Quantity::ImpactTilt => self.blueprint.impact.tilt,
            crate::Quantity::ImpactBounce => self.blueprint.impact.bounce,
            _ => self.limits.get(&parameter).copied().unwrap_or(0.0),
        }
    }
}

fn pair_sides(blueprint: &Blueprint) -> Vec<Vec<(usize, usize)>> {
    let mut sides = vec![Vec::new(); blueprint.bodies.len()];
    for (index, pair) in blueprint.pairs.iter().enumerate() {
        for (side, bodies) in pair.bodies.iter().enumerate() {
            bodies.iter().for_each(|&body| sides[body].push((index, side)));
        }
    }
    sides
}

fn holds(blueprint: &Blueprint) -> Vec<(f64, usize)> {
    let bodies = blueprint.bodies.iter().enumerate();
    let mut holds = Vec::from_iter(bodies.flat_map(|(at, it)| it.held.iter().map(move |span| (span[0], at))));
    holds.sort_by(|a, b| a.0.total_cmp(&b.0));
    holds
}

/// Tells each body of its joints and forces, and of the bodies at their other ends.
fn tie(bodies: &mut [BodyModel], blueprint: &Blueprint, joints: &[JointModel], order: &Order) {
    let ends = |body: usize, other: Option<usize>| {
        [Some((body, other)), other.map(|other| (other, Some(body)))].into_iter().flatten()
    };
    for (index, joint) in order.joints.iter().map(|&index| (index, &blueprint.joints[index])) {
        for (body, other) in ends(joint.body, joint.base) {
            bodies[body].joints.push(index);
            for &during in &joint.during {
                bodies[body].ties.push(Tie { other, during, has_limits: joints[index].stops > 0 });
                match other.filter(|_| !joint.collide) {
                    Some(other) if during == [0.0, f64::INFINITY] => bodies[body].unseen.push(other),
                    Some(other) => bodies[body].ignores.push(Ignore { other, during }),
                    None => {}
                }
            }
        }
    }
    for (index, force) in order.forces.iter().map(|&index| (index, &blueprint.forces[index])) {
        let spring = if let ForceKind::Spring(spring) = force.kind { Some(spring) } else { None };
        for (body, other) in ends(force.body, spring.and_then(|spring| spring.other)) {
            let body = &mut bodies[body];
            body.forces.push(index);
            if let Some(spring) = spring {
                body.ties.push(Tie { other, during: force.during, has_limits: false });
                body.spring_rate = body.spring_rate.max((2.0 * spring.stiffness / body.mass).sqrt());
            } else if let ForceKind::Field(Field { flow: Flow::Vortex { around, inward, .. }, .. }) =
                force.kind
            {
                body.spring_rate = body.spring_rate.max(((around.abs() + inward.abs()) / body.mass).sqrt());
            }
        }
    }
}

/// Tells both bodies of each time in which one ignores the other.
fn share_ignores(bodies: &mut [BodyModel], blueprint: &Blueprint) {
    for (index, body) in blueprint.bodies.iter().enumerate() {
        for &Ignore { other, during } in &body.ignores {
            for [body, other] in [[index, other], [other, index]] {
                if during == [0.0, f64::INFINITY] {
                    bodies[body].unseen.push(other);
                } else {
                    bodies[body].ignores.push(Ignore { other, during });
                }
            }
        }
    }
    for body in bodies {
        body.ignores.sort_by(|a, b| a.during[0].total_cmp(&b.during[0]));
    }
}
