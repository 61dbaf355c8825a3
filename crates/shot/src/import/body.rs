//! A node, and the nodes below it that move with it, as one body.

use manyworlds_formats::{Binding, NodeMotion, SceneGraph, SceneNode, split_rigid};
use manyworlds_physics::{CollisionFilter, Keyframe};
use nalgebra::{Matrix3, Matrix4, UnitQuaternion, Vector3};

use super::{Importer, listed};
use crate::camera::keyframe;
use crate::document::Result;
use crate::draft::{Draft, Mover, Weight};
use crate::keys::COLLIDER_KEYS;
use crate::shape::{DraftShape, ShapeSource};
use crate::{VisualShape, limits, trace};

/// A mesh that is thinner than this share of its width is flat.
const FLAT: f64 = 1e-6;

/// A scale that changes by less than this share of itself is steady. Baked keyframes have such noise.
const RIGID: f64 = 1e-3;

/// What gives a body with no shape its steps, and any mass and inertia that the scene leaves out.
const STAND_IN: VisualShape = VisualShape::Sphere { radius: 0.05 };

/// The kilograms of a body that has infinite mass, and yet can turn.
const IMMOVABLE: f64 = 1e9;

impl Importer<'_> {
    /// The body's own node comes first. `None` if the nodes have no shape.
    pub(super) fn body(
        &mut self,
        scene: &SceneGraph,
        nodes: &[usize],
        has_physics: bool,
        is_loose: bool,
    ) -> Result<Option<Draft>> {
        let (head, node) = (nodes[0], &scene.nodes[nodes[0]]);
        let matrix = self.matrix(head, 0.0);
        if !matrix.iter().all(|entry| entry.abs() <= limits::COORDINATE) {
            let most = limits::COORDINATE;
            return Err(self
                .file
                .remark(format!("node {:?} is moved or scaled by more than {most}", node.name)));
        }
        let (pose, stretch) = split_rigid(&matrix);
        let mut draft = Draft::new(&node.name, self.file.offset);
        draft.body.pose = pose;
        draft.binding = Some(Binding { node: head, to_body: stretch.to_homogeneous() });
        if scene.is_animated(head) {
            draft.keyframes = self.keyframes(head);
            draft.mover = Mover::Keyframes { release: None };
        } else if self.options.fixed || node.collider.is_some() {
            draft.mover = Mover::Nothing;
        }
        if let Some(motion) = &node.motion {
            self.motion(scene, head, motion, &stretch, &mut draft);
        }
        if is_loose {
            draft.mover = Mover::Physics;
        }
        self.shapes(scene, nodes, &mut draft);
        let changes_size = self.changes_size(scene, head);
        if draft.shown.is_empty() && !self.give_stand_in(scene, nodes, &mut draft) {
            let has_shape =
                |&node: &usize| scene.nodes[node].mesh.is_some() || scene.nodes[node].collider.is_some();
            if changes_size && nodes.iter().any(has_shape) {
                let help = "take its keys of scale out of the scene, and give it a [[body]] with `born`";
                self.warnings.push(self.refusal(
                    head,
                    "is keyed to grow from nothing, and a body is rigid",
                    help,
                ));
            } else if node.motion.is_some() || node.mesh.is_some() {
                self.warn(head, "is left out: it is scaled to nothing");
            }
            return Ok(None);
        }
        if !has_physics && !is_loose && draft.mover == Mover::Physics && draft.shown.iter().all(is_flat) {
            draft.mover = Mover::Nothing;
        }
        self.material(scene, nodes, &mut draft);
        if draft.body.filter == CollisionFilter::NONE {
            return Ok(Some(draft));
        }
        let help = "give it a [[body]] with `collider = true` to keep the shape that it starts with, or with another `collider`";
        if changes_size {
            self.object(&mut draft, COLLIDER_KEYS, "is keyed to change its size, and a body is rigid", help);
        }
        // Where the body has colliders, its meshes are only shown.
        let has_colliders = nodes.iter().any(|&node| scene.nodes[node].collider.is_some());
        let collides = |node: &SceneNode| node.collider.is_some() || node.mesh.is_some() && !has_colliders;
        let is_keyed_apart = |&node: &usize| {
            let mut between = scene.ancestry(node).take_while(|&above| above != head);
            collides(&scene.nodes[node]) && between.any(|above| scene.nodes[above].keyframes.change())
        };
        if let Some(names) = listed(scene, nodes.iter().copied().filter(is_keyed_apart)) {
            self.object(
                &mut draft,
                COLLIDER_KEYS,
                &format!("is rigid, and keyframes move {names} within it"),
                help,
            );
        }
        Ok(Some(draft))
    }

    fn changes_size(&self, scene: &SceneGraph, node: usize) -> bool {
        let scaled =
            |node: usize| scene.nodes[node].keyframes.scale.as_ref().is_some_and(|curve| curve.changes());
        let stretch = |time: f64| split_rigid(&self.matrix(node, time.clamp(0.0, self.options.duration))).1;
        let first = stretch(0.0);
        scene.ancestry(node).any(scaled)
            && self
                .key_times(node)
                .into_iter()
                .any(|time| (stretch(time) - first).amax() > RIGID * first.amax())
    }

    /// A body with no shape, such as a link between two joints, still has mass. Returns whether these nodes are one.
    fn give_stand_in(&mut self, scene: &SceneGraph, nodes: &[usize], draft: &mut Draft) -> bool {
        let is_scaled_away = self.matrix(nodes[0], 0.0).fixed_view::<3, 3>(0, 0).amax() == 0.0;
        if scene.nodes[nodes[0]].motion.is_none() || is_scaled_away || self.is_outdated(nodes[0]) {
            return false;
        }
        draft.collider = Some(vec![DraftShape::new(ShapeSource::Primitive(STAND_IN))]);
        draft.body.filter = CollisionFilter::NONE;
        true
    }

    fn shapes(&mut self, scene: &SceneGraph, nodes: &[usize], draft: &mut Draft) {
        // `exact` is what is shown, with the true shapes of those meshes that stand for one.
        let (mut colliders, mut exact, is_fixed) = (Vec::new(), Vec::new(), draft.mover == Mover::Nothing);
        let own = draft.binding.map_or_else(Matrix4::identity, |binding| binding.to_body);
        for &index in nodes {
            let node = &scene.nodes[index];
            // Going down from the body's own node gives copies of one prop the same bits, and so one model.
            let below = scene.ancestry(index).take_while(|&above| above != nodes[0]);
            let local = |node: usize| scene.nodes[node].transform_at(Some(self.original.start)).matrix();
            let to_body =
                rounded(&(own * below.fold(Matrix4::identity(), |below, node| local(node) * below)));
            if to_body.fixed_view::<3, 3>(0, 0).amax() == 0.0 {
                continue;
            }
            let name = || format!("node {:?}", node.name);
            if let Some(mesh) = node.mesh {
                let shown =
                    DraftShape::new(ShapeSource::Mesh(self.models[mesh].transformed(&to_body), name()));
                exact.push(node.primitive.map_or_else(
                    || shown.clone(),
                    |(shape, pose)| {
                        self.collider(shape, &(to_body * pose.to_homogeneous()), name(), is_fixed)
                    },
                ));
                draft.shown.push(shown);
            }
            if let Some(collider) = &node.collider {
                let to_body = to_body * collider.pose.to_homogeneous();
                colliders.push(self.collider(collider.geometry, &to_body, name(), is_fixed));
            }
        }
        if colliders.is_empty() && exact.iter().any(|it| matches!(it.form, ShapeSource::Primitive(_))) {
            draft.collider = Some(exact);
        }
        if draft.shown.is_empty() {
            draft.shown = colliders;
        } else if !colliders.is_empty() {
            draft.collider = Some(colliders);
        } else if scene.nodes[nodes[0]].motion.is_some() {
            draft.body.filter = CollisionFilter::NONE;
            self.warn(
                nodes[0],
                "has no collider, so it touches nothing unless a [[body]] gives it `collider = true`",
            );
        }
    }

    fn motion(
        &mut self,
        scene: &SceneGraph,
        node: usize,
        motion: &NodeMotion,
        stretch: &Matrix3<f64>,
        draft: &mut Draft,
    ) {
        // A mirror is the one part of the node's space that the body's frame lacks.
        let mirror = Matrix3::from_diagonal(&stretch.diagonal().map(f64::signum));
        let to_world = |vector: Vector3<f64>| {
            (draft.body.pose.rotation * (mirror * vector)).cap_magnitude(limits::COORDINATE)
        };
        let (velocity, spin) =
            (to_world(motion.velocity * self.unit()), to_world(motion.spin * mirror.determinant()));
        let moments = motion.inertia_diagonal.unwrap_or_default();
        let is_pinned =
            motion.mass == Some(0.0) && moments.max() > 0.0 && !motion.kinematic && !self.is_outdated(node);
        let mass = motion
            .mass
            .filter(|&mass| mass > 0.0)
            .map(|it| it.clamp(*limits::MASS.start(), *limits::MASS.end()));
        if let Some(mass) = mass.or(is_pinned.then_some(IMMOVABLE)) {
            draft.weight = Weight::Mass(mass);
        } else if let Some(density) = motion.density {
            let (least, most) = limits::MASS.into_inner();
            draft.weight =
                Weight::Density((density / scene.stated.metres.unwrap_or(1.0).powi(3)).clamp(least, most));
        }
        draft.center_of_mass = motion.center_of_mass.map(|center| stretch * center);
        draft.body.gravity_factor = if is_pinned {
            0.0
        } else {
            motion.gravity_factor.clamp(-limits::COORDINATE, limits::COORDINATE)
        };
        let axes = mirror * motion.inertia_orientation.to_rotation_matrix().into_inner();
        if motion.inertia_diagonal.is_some() {
            let infinite = (0..3).filter(|&axis| moments[axis] == 0.0);
            draft.body.locked_axes = infinite.map(|axis| axes.column(axis).into_owned()).collect();
        }
        if moments.max() > 0.0 && !self.file.is_first_edition() || moments.min() > 0.0 && mass.is_some() {
            // Any moment will do about an axis that is locked.
            let finite =
                moments.map(|it| if it > 0.0 { it } else { moments.max() }) * self.unit() * self.unit();
            draft.inertia = Some((axes * Matrix3::from_diagonal(&finite) * axes.transpose(), mass));
        }

        // Its own keyframes come before physics. Those of the nodes above it have no hold on it.
        let keys = &scene.nodes[node].keyframes;
        let is_keyed =
            keys.translation.iter().any(|it| it.changes()) || keys.rotation.iter().any(|it| it.changes());
        let is_dynamic = !motion.kinematic && (motion.mass != Some(0.0) || is_pinned);
        if is_dynamic && (!is_keyed || self.is_outdated(node)) {
            (draft.mover, draft.body.velocity, draft.body.spin) = (Mover::Physics, velocity, spin);
            draft.body.starts_asleep = motion.starts_asleep;
        } else if draft.keyframes.is_empty() && velocity.norm() + spin.norm() > 0.0 {
            let (clock, start) = (&self.options.clock, keyframe(0.0, &draft.body.pose));
            let until = clock.physical(self.options.duration + 1.0);
            draft.keyframes = trace::to_screen(&steady(start, velocity, spin, until), clock);
            draft.mover = Mover::Keyframes { release: None };
        } else if draft.keyframes.is_empty() {
            draft.mover = Mover::Nothing;
        }
    }
}

/// Keyframes for a steady velocity and spin, with at most a radian's turn between two.
fn steady(start: Keyframe, velocity: Vector3<f64>, spin: Vector3<f64>, until: f64) -> Vec<Keyframe> {
    let spans = (spin.norm() * until).ceil().clamp(1.0, limits::KEYFRAMES as f64);
    let at = |span: usize| {
        let time = until * span as f64 / spans;
        Keyframe {
            time,
            position: start.position + velocity * time,
            rotation: UnitQuaternion::new(spin * time) * start.rotation,
        }
    };
    (0..=spans as usize).map(at).collect()
}

/// Without the last bits, in which the scales of copies that are turned differently disagree.
fn rounded(matrix: &Matrix4<f64>) -> Matrix4<f64> {
    let (_, exponent) = libm::frexp(matrix.fixed_view::<3, 3>(0, 0).amax());
    let grain = libm::ldexp(1.0, (exponent - 36).clamp(-1000, 0));
    matrix.map(|entry| (entry / grain).round() * grain + 0.0)
}

/// Such as a ground plane or a wall.
fn is_flat(piece: &DraftShape) -> bool {
    let ShapeSource::Mesh(model, _) = &piece.form else { return false };
    model.bounds.is_some_and(|bounds| bounds.size().min() <= FLAT * model.extent())
}
