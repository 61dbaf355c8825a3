//! The compiled scene: all that never changes from one world, or one moment, to the next.

mod assembly;
mod body;
mod cluster;
mod cohort;
mod joint;
mod scale;
mod symmetry;
mod varied;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use assembly::{Assembly, Fragment, Strike};
pub(crate) use body::BodyModel;
use body::Connection;
use cluster::{ClusterMember, ClusterModel};
use cohort::Cohort;
pub(crate) use joint::{ANGULAR_SLOP, JointModel};
pub(crate) use scale::{BodyScale, MOST_TURN, PairScale};

use crate::math::Pose;
use crate::shape::{Bvh, Collider, Part, Primitives, Shape};
use crate::{Blueprint, Draw, Field, Flow, ForceKind, Ignore, Parameter, Playback, Role, SolveOrder, mix};

/// A fixed body of up to this many parts gives each its own collider, so that a body inside a room or a
/// tray is paired only with the walls that it is near.
const SEPARATE_PARTS: usize = 64;

/// A compiled scene: immutable, and shared by all of its worlds. Bodies keep the blueprint's indices.
#[derive(Clone, Debug)]
pub struct Scene {
    blueprint: Blueprint,
    pub(crate) bodies: Vec<BodyModel>,
    pub(crate) joints: Vec<JointModel>,
    /// In the [`SolveOrder`] of their bodies.
    pub(crate) colliders: Vec<Collider>,
    /// The colliders of fixed bodies, apart from planes, and a hierarchy over their places in the world.
    pub(crate) scenery: (Vec<usize>, Bvh),
    /// Each plane's collider, and its pose in the world.
    pub(crate) planes: Vec<(usize, Pose)>,
    pub(crate) force_keys: Vec<u64>,
    /// The start of each span in which a body is held, and that body, in order of time.
    pub(crate) holds: Vec<(f64, usize)>,
    pub(crate) cohorts: Vec<Cohort>,
    /// Whether any body starts asleep.
    pub(crate) has_sleepers: bool,
    /// The earliest that physics takes any body over.
    pub(crate) first_release: f64,
    /// If anything can break: the scene that worlds start with, in which what is glued is one body.
    pub(crate) assembly: Option<Arc<Assembly>>,
    /// Whether it is the scene of an assembly.
    pub(crate) can_break: bool,
    order: SolveOrder,
    primitives: Primitives,
    varied: Vec<Draw>,
    limits: BTreeMap<Parameter, f64>,
}

impl Scene {
    pub fn new(blueprint: Blueprint) -> Self {
        let (mut colliders, mut primitives) = (Vec::new(), Primitives::default());
        let mut bodies = Vec::<BodyModel>::new();
        let order = blueprint.order();
        for (index, body) in order.bodies.iter().map(|&index| (index, &blueprint.bodies[index])) {
            let first = colliders.len();
            let separate = matches!(body.role, Role::Fixed) && body.parts.len() <= SEPARATE_PARTS;
            let is_alone = |(part, _): &(&Part, u32)| separate || matches!(part.shape, Shape::Plane);
            let (alone, together): (Vec<_>, Vec<_>) = body.parts.iter().zip(0..).partition(is_alone);
            let mut compile =
                |parts: &[_]| Collider::new(index, parts, body.role.is_simulated(), &mut primitives);
            colliders.extend(alone.into_iter().map(|part| compile(&[part])));
            if !together.is_empty() {
                colliders.push(compile(&together));
            }
            let (leader, own) = (&blueprint.bodies[body.leader.unwrap_or(index)], first..colliders.len());
            bodies.push(BodyModel::new(body, leader, &colliders, own, blueprint.gravity.into()));
        }
        bodies.iter_mut().enumerate().for_each(|(rank, body)| body.rank = rank);
        bodies.sort_by_key(|body| order.bodies[body.rank]);
        let mut joints = Vec::from_iter(blueprint.joints.iter().map(|joint| JointModel::new(joint, &bodies)));
        order.joints.iter().enumerate().for_each(|(rank, &joint)| joints[joint].rank = rank);
        connect(&mut bodies, &blueprint, &order, &|body| body);

        let (mut scenery, mut planes) = (Vec::new(), Vec::new());
        for (index, collider) in colliders.iter().enumerate().filter(|(_, it)| bodies[it.body].is_fixed) {
            match collider.plane() {
                Some(plane) => planes.push((index, plane.placed(&bodies[collider.body].start))),
                None => scenery.push(index),
            }
        }
        let place =
            |&index: &usize| colliders[index].tree.bounds().placed(&bodies[colliders[index].body].start);
        let tree = Bvh::new(scenery.iter().map(place));

        let mut scene = Self {
            force_keys: blueprint.forces.iter().map(|force| crate::key_of(&force.id)).collect(),
            blueprint,
            bodies,
            joints,
            colliders,
            scenery: (scenery, tree),
            planes,
            holds: Vec::new(),
            cohorts: Vec::new(),
            has_sleepers: false,
            first_release: 0.0,
            assembly: None,
            can_break: false,
            order,
            primitives,
            varied: Vec::new(),
            limits: BTreeMap::new(),
        };
        scene.schedule();
        if let Some(assembly) = Assembly::new(&scene) {
            (scene.varied, scene.limits) = (assembly.scene.varied.clone(), assembly.scene.limits.clone());
            scene.assembly = Some(Arc::new(assembly));
        }
        scene
    }

    /// Works out when its bodies start, and what varies about that.
    fn schedule(&mut self) {
        let Self { blueprint, bodies, force_keys, .. } = self;
        let varied = varied::varied(blueprint, bodies, force_keys);
        self.limits = varied.iter().map(|(draw, limit)| (draw.parameter, *limit)).collect();
        self.varied = varied.into_iter().map(|(draw, _)| draw).collect();
        self.holds = holds(blueprint);
        self.cohorts = cohort::cohorts(blueprint, bodies);
        self.has_sleepers = blueprint.bodies.iter().any(|body| body.starts_asleep);
        self.first_release = bodies.iter().map(|body| body.release).fold(f64::INFINITY, f64::min);
    }

    /// Gives some animated bodies, which are never released, the exact motion that their keyframes stand in for. Other
    /// bodies still meet the keyframes, so no motion changes. But recordings share the playback, and a run leaves
    /// these bodies alone until there is something for them to touch.
    pub fn playing(mut self, playbacks: impl IntoIterator<Item = (usize, Arc<Playback>)>) -> Self {
        for (body, playback) in playbacks {
            if let Some(assembly) = &mut self.assembly {
                Arc::make_mut(assembly).scene.bodies[body].playback = Some(playback.clone());
            }
            self.bodies[body].playback = Some(playback);
        }
        self
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// Changes whenever any world of this scene would for the same shot: with the engine, or with the shapes and
    /// masses that were prepared from the shot's meshes. Stores record it, to know whether their recipes still replay.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = crate::FINGERPRINT;
        for body in self.blueprint.bodies.iter().chain(self.blueprint.wholes.iter().map(|it| &it.body)) {
            let mass = [&body.mass.mass].into_iter().chain(&body.mass.center).chain(&body.mass.inertia);
            hash = mass.fold(hash, |hash, number| mix(hash, number.to_bits()));
            for part in &body.parts {
                if let Shape::Mesh(mesh) = &part.shape {
                    hash = mix(hash, mesh.hash);
                }
            }
        }
        let bonds = self.blueprint.bonds.iter().flat_map(|bond| bond.bodies);
        bonds.fold(hash, |hash, body| mix(hash, body as u64))
    }

    /// The body that moves this one at the start: itself, or one that it is glued to.
    pub fn carrier(&self, body: usize) -> usize {
        self.assembly.as_ref().map_or(body, |assembly| assembly.carriers[body])
    }

    /// The radius of what a body starts as: its cluster, if it carries one.
    pub fn radius_at_start(&self, body: usize) -> f64 {
        self.assembly.as_ref().map_or(self, |assembly| &assembly.scene).radius(body)
    }

    /// Whether a body starts as a part of something that can break.
    pub fn is_glued(&self, body: usize) -> bool {
        let scene = self.assembly.as_ref().map_or(self, |assembly| &assembly.scene);
        scene.bodies[body].is_carried || scene.bodies[body].cluster.is_some()
    }

    /// What owns a body's entries of u: the hash of its id.
    pub fn key(&self, body: usize) -> u64 {
        self.bodies[body].key
    }

    /// The radius of a sphere about the centre of mass that holds the body; infinite for a plane.
    pub fn radius(&self, body: usize) -> f64 {
        self.bodies[body].radius
    }

    /// The earliest time from which physics moves a body in any world, if it ever does.
    pub fn release(&self, body: usize) -> Option<f64> {
        Some(self.bodies[body].release).filter(|release| release.is_finite())
    }

    /// When a body is due to appear. In a world where its place is taken, it may come later.
    #[inline]
    pub fn due(&self, body: usize) -> f64 {
        self.blueprint.bodies[body].born
    }

    /// Whether a body waits to be born while one that moves is in its place.
    pub fn waits_for_room(&self, body: usize) -> bool {
        self.bodies[body].cohort.is_some()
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

fn holds(blueprint: &Blueprint) -> Vec<(f64, usize)> {
    let bodies = blueprint.bodies.iter().enumerate();
    let mut holds = Vec::from_iter(bodies.flat_map(|(at, it)| it.held.iter().map(move |span| (span[0], at))));
    holds.sort_by(|a, b| a.0.total_cmp(&b.0));
    holds
}

/// Tells each body of the joints, forces, ignores and pair materials that it has a part in. `carrier` gives the
/// body that another is ignored as.
fn connect(
    bodies: &mut [BodyModel],
    blueprint: &Blueprint,
    order: &SolveOrder,
    carrier: &dyn Fn(usize) -> usize,
) {
    bodies.iter_mut().for_each(BodyModel::disconnect);
    let ends = |body: usize, other: Option<usize>| {
        [Some((body, other)), other.map(|other| (other, Some(body)))].into_iter().flatten()
    };
    let ignore = |body: &mut BodyModel, other, during: [f64; 2]| match during {
        [0.0, f64::INFINITY] => body.never_meets.push(other),
        _ => body.ignores.push(Ignore { other, during }),
    };
    for (index, joint) in order.joints.iter().map(|&index| (index, &blueprint.joints[index])) {
        for (body, other) in ends(joint.body, joint.base) {
            let body = &mut bodies[body];
            body.joints.push(index);
            for &during in &joint.during {
                body.connections.push(Connection { other, during });
                other.filter(|_| !joint.collide).into_iter().for_each(|other| ignore(body, other, during));
            }
        }
    }
    for (index, force) in order.forces.iter().map(|&index| (index, &blueprint.forces[index])) {
        let (spring, stiffness) = match force.kind {
            ForceKind::Spring(spring) => (Some(spring), 2.0 * spring.stiffness),
            ForceKind::Field(Field { flow: Flow::Vortex { around, inward, .. }, .. }) => {
                (None, around.abs() + inward.abs())
            }
            _ => (None, 0.0),
        };
        for (body, other) in ends(force.body, spring.and_then(|spring| spring.other)) {
            let body = &mut bodies[body];
            body.forces.push(index);
            body.changes.extend(force.during);
            let connection = Connection { other, during: force.during };
            body.connections.extend(spring.and(Some(connection)));
            body.spring_rate = body.spring_rate.max((stiffness / body.mass).sqrt());
        }
    }
    for (index, body) in blueprint.bodies.iter().enumerate().filter(|&(index, _)| carrier(index) == index) {
        for &Ignore { other, during } in &body.ignores {
            let other = carrier(other);
            ignore(&mut bodies[index], other, during);
            ignore(&mut bodies[other], index, during);
        }
    }
    for (index, pair) in blueprint.pairs.iter().enumerate() {
        for (side, listed) in pair.bodies.iter().enumerate() {
            listed.iter().for_each(|&body| bodies[body].pair_sides.push((index, side)));
        }
    }
    for body in bodies {
        body.ignores.sort_by(|a, b| a.during[0].total_cmp(&b.during[0]));
        body.changes.extend(body.connections.iter().flat_map(|it| it.during));
        body.changes.extend(body.ignores.iter().map(|it| it.during[0]));
        body.changes.sort_by(f64::total_cmp);
    }
}
