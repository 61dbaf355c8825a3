//! A node, and the nodes below it that move with it, as one body.

use manyworlds_formats::{Binding, Motion, Scene, split_rigid};
use manyworlds_physics::Keyframe;
use nalgebra::{Matrix3, Matrix4, UnitQuaternion, Vector3};

use super::{Importer, listed};
use crate::camera::keyframe;
use crate::document::Result;
use crate::draft::{Draft, Mover, Weight};
use crate::piece::{Form, Piece};
use crate::{limits, trace};

/// A mesh that is thinner than this share of its width is flat.
const FLAT: f64 = 1e-6;

impl Importer<'_> {
    /// The body's own node comes first. `None` if the nodes have no shape.
    pub(super) fn body(
        &mut self,
        scene: &Scene,
        nodes: &[usize],
        has_physics: bool,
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
            self.motion(head, motion, &stretch, &mut draft);
        }
        self.shapes(scene, nodes, &mut draft);
        if draft.shown.is_empty() {
            if node.motion.is_some() || node.mesh.is_some() {
                self.warn(head, "is left out: it has no shape, or is scaled to nothing");
            }
            return Ok(None);
        }
        if !has_physics && draft.mover == Mover::Physics && draft.shown.iter().all(is_flat) {
            draft.mover = Mover::Nothing;
        }
        self.material(scene, nodes, &mut draft);

        let scaled =
            |node: usize| scene.nodes[node].keyframes.scale.as_ref().is_some_and(|curve| curve.changes());
        if scene.ancestry(head).any(scaled) {
            self.warn(head, "is keyed to change its size, which is ignored: a body is rigid");
        }
        let loose = nodes[1..].iter().copied().filter(|&node| {
            let node = &scene.nodes[node];
            node.keyframes.change() && node.camera.is_none()
        });
        if let Some(names) = listed(scene, loose) {
            self.warn(
                head,
                &format!("is rigid, so the keyframes of {names} below it move nothing that collides"),
            );
        }
        Ok(Some(draft))
    }

    fn shapes(&mut self, scene: &Scene, nodes: &[usize], draft: &mut Draft) {
        let mut colliders = Vec::new();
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
                draft.shown.push(Piece::new(Form::Mesh(self.models[mesh].transformed(&to_body), name())));
            }
            if let Some(collider) = &node.collider {
                colliders.push(self.collider(
                    collider.geometry,
                    &to_body,
                    name(),
                    draft.mover == Mover::Nothing,
                ));
            }
        }
        if draft.shown.is_empty() {
            draft.shown = colliders;
        } else if !colliders.is_empty() {
            draft.collider = Some(colliders);
        } else if scene.nodes[nodes[0]].motion.is_some() {
            self.warn(nodes[0], "has no collider, so its mesh collides");
        }
    }

    fn material(&mut self, scene: &Scene, nodes: &[usize], draft: &mut Draft) {
        let mut materials = nodes.iter().filter_map(|&node| scene.nodes[node].collider.as_ref()?.material);
        let Some(first) = materials.next() else { return };
        draft.body.material.friction = first.dynamic_friction.clamp(0.0, limits::COORDINATE);
        draft.body.material.bounce = first.restitution.clamp(0.0, 1.0);
        if materials.any(|other| other != first) {
            self.warn(nodes[0], "has colliders of several materials: the first is used for all");
        }
        if first.static_friction != first.dynamic_friction {
            self.warn(
                nodes[0],
                "has a static friction, which is ignored: its dynamic friction is used for both",
            );
        }
    }

    fn motion(&mut self, node: usize, motion: &Motion, stretch: &Matrix3<f64>, draft: &mut Draft) {
        // A mirror is the one part of the node's space that the body's frame lacks.
        let mirror = Matrix3::from_diagonal(&stretch.diagonal().map(f64::signum));
        let to_world = |vector: Vector3<f64>| {
            (draft.body.pose.rotation * (mirror * vector)).cap_magnitude(limits::COORDINATE)
        };
        let (velocity, spin) =
            (to_world(motion.velocity * self.unit()), to_world(motion.spin * mirror.determinant()));
        if let Some(mass) = motion.mass.filter(|&mass| mass > 0.0) {
            draft.weight = Weight::Mass(mass.clamp(*limits::MASS.start(), *limits::MASS.end()));
        }
        draft.center_of_mass = motion.center_of_mass.map(|center| stretch * center);
        draft.gravity_factor = motion.gravity_factor.clamp(-limits::COORDINATE, limits::COORDINATE);
        match (motion.inertia_diagonal, draft.weight) {
            (Some(moments), Weight::Mass(mass)) if moments.min() > 0.0 => {
                let axes =
                    mirror * motion.inertia_orientation.to_rotation_matrix().into_inner() * self.unit();
                draft.gyration = Some(axes * Matrix3::from_diagonal(&(moments / mass)) * axes.transpose());
            }
            (Some(_), _) => self.warn(node, "has an infinite inertia or one with no mass, which is ignored"),
            (None, _) => {}
        }

        if !motion.kinematic && motion.mass != Some(0.0) {
            (draft.mover, draft.body.velocity, draft.body.spin) = (Mover::Physics, velocity, spin);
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
fn is_flat(piece: &Piece) -> bool {
    let Form::Mesh(model, _) = &piece.form else { return false };
    model.bounds.is_some_and(|bounds| bounds.size().min() <= FLAT * model.extent())
}
