//! A ragdoll's shapes and joints, as the engine takes them.

use manyworlds_anatomy::Capsule;
use manyworlds_anatomy::{Limit, SwingTwist};
use manyworlds_physics::{Ignore, Joint, JointKind, MassProperties};
use nalgebra::{Isometry3, Matrix3, Point3, UnitQuaternion, Vector2, Vector3};

use super::Ragdoll;
use crate::VisualShape;
use crate::shape::{DraftShape, ShapeSource};

/// Segments whose roots are nearer to each other than this share of the height never collide.
const CROWDED: f64 = 0.01;

pub struct RagdollRig<'a> {
    pub(super) ragdoll: &'a Ragdoll,
    /// One for each segment but the first.
    pub(super) links: Vec<RigJoint>,
}

/// A joint between two bodies, as it stands at the earliest release.
pub(super) struct RigJoint {
    pub segment: usize,
    pub parent: usize,
    /// In the parent's frame. On the segment it is at the origin.
    anchor: Vector3<f64>,
    /// In the axes of the two bodies.
    limit: Limit,
    /// From 0, limp, to 1, rigid.
    stiffness: f64,
    /// Its turn then.
    start: SwingTwist,
}

impl RigJoint {
    /// The part of two bodies' turn that it is free to make.
    pub fn turn(&self, poses: &[Isometry3<f64>]) -> SwingTwist {
        let turn = self.limit.split(&(poses[self.parent].rotation.inverse() * poses[self.segment].rotation));
        match self.kind() {
            JointKind::Fixed => self.start,
            JointKind::Hinge => SwingTwist { swing: Vector2::zeros(), ..turn },
            _ => turn,
        }
    }

    /// Of the segment, in its parent's frame.
    pub fn pose(&self, turn: SwingTwist) -> Isometry3<f64> {
        Isometry3::from_parts(self.anchor.into(), self.limit.join(turn))
    }

    fn kind(&self) -> JointKind {
        match self.limit.swing {
            _ if self.stiffness >= 1.0 => JointKind::Fixed,
            Some(_) => JointKind::Ball,
            None => JointKind::Hinge,
        }
    }

    /// Turns its frame on the segment, so that the pose in which it is released strains nothing that is locked. A
    /// captured elbow is never a true hinge, and a forearm that the clip has rolled stays so.
    fn settle(&mut self, local: UnitQuaternion<f64>) {
        if self.kind() == JointKind::Hinge {
            let bone = self.limit.parent.inverse() * local * self.limit.own * Vector3::y();
            self.start.twist = libm::atan2(bone.z, bone.y);
        }
        match self.kind() {
            JointKind::Ball => self.start = self.limit.split(&local),
            _ => self.limit.own = local.inverse() * self.limit.join(self.start) * self.limit.own,
        }
    }
}

/// The bodies' poses, from those of the skeleton's joints.
pub(super) fn clip_poses(ragdoll: &Ragdoll, joints: &[Isometry3<f64>]) -> Vec<Isometry3<f64>> {
    let segments = ragdoll.anatomy.segments.iter().enumerate();
    segments.map(|(index, segment)| joints[segment.joint] * ragdoll.body_axes(index)).collect()
}

impl<'a> RagdollRig<'a> {
    /// With a stiffness for each segment's joint.
    pub fn new(ragdoll: &'a Ragdoll, stiffness: &[f64]) -> Self {
        let joints = ragdoll.clip.world(ragdoll.release[0]);
        let poses = clip_poses(ragdoll, &joints);
        let link = |(index, segment): (usize, &manyworlds_anatomy::BodySegment)| {
            let (parent, limit) = (segment.parent?, ragdoll.anatomy.limits[segment.joint]?);
            let above = joints[ragdoll.clip.skeleton.joints[segment.joint].parent?].rotation;
            let local = poses[parent].inv_mul(&poses[index]);
            let limit = Limit {
                parent: poses[parent].rotation.inverse() * above * limit.parent,
                own: ragdoll.body_axes(index).inverse() * limit.own,
                ..limit
            };
            let (anchor, stiffness, start) =
                (local.translation.vector, stiffness[index], SwingTwist::default());
            let mut link = RigJoint { segment: index, parent, anchor, limit, stiffness, start };
            link.settle(local.rotation);
            Some(link)
        };
        Self { ragdoll, links: ragdoll.anatomy.segments.iter().enumerate().filter_map(link).collect() }
    }

    /// Makes room in the limits for every pose in which a world may release it. Returns the most by which each
    /// segment's joint was beyond them.
    pub fn admit_release(&mut self, duration: f64) -> Vec<f64> {
        let [earliest, latest] = self.ragdoll.release;
        let times = self.key_times(duration).into_iter().filter(|time| (earliest..=latest).contains(time));
        let poses = Vec::from_iter(times.chain([earliest, latest]).map(|time| self.poses(time)));
        let mut excess = vec![0.0_f64; self.ragdoll.bodies.len()];
        for link in self.links.iter_mut().filter(|link| link.kind() != JointKind::Fixed) {
            let written = link.limit;
            for poses in &poses {
                let turn = link.turn(poses);
                let beyond = written.join(turn).angle_to(&written.join(written.clamp(turn)));
                excess[link.segment] = excess[link.segment].max(beyond);
                link.limit.widen(turn);
            }
        }
        excess
    }

    /// A segment's capsules, in metres in its body's frame.
    fn capsules(&self, segment: usize) -> impl Iterator<Item = Capsule> {
        let Ragdoll { anatomy, clip, .. } = self.ragdoll;
        let (segment, scale) = (&anatomy.segments[segment], clip.placement.scaling());
        let origin = clip.skeleton.joints[segment.joint].rest.translation.vector;
        segment.capsules.iter().map(move |capsule| Capsule {
            ends: capsule.ends.map(|end| anatomy.axes.inverse() * (end - origin) * scale),
            radius: capsule.radius * scale,
        })
    }

    pub fn pieces(&self, segment: usize) -> Vec<DraftShape> {
        let piece = |capsule: Capsule| {
            let ([from, to], radius) = (capsule.ends, capsule.radius);
            let along = UnitQuaternion::rotation_between(&Vector3::y(), &(to - from)).unwrap_or_default();
            let form = ShapeSource::Primitive(VisualShape::Capsule { radius, height: capsule.length() });
            DraftShape {
                pose: Isometry3::from_parts(from.lerp(&to, 0.5).into(), along),
                ..DraftShape::new(form)
            }
        };
        self.capsules(segment).map(piece).collect()
    }

    fn solid(&self, segment: usize) -> MassProperties {
        let solid = |piece: &DraftShape| Some(piece.solid(true)?.1.placed(&piece.pose));
        MassProperties::sum(&Vec::from_iter(self.pieces(segment).iter().filter_map(solid)))
    }

    /// Each segment's centre of mass in the world, while it follows the clip.
    pub fn centers(&self, time: f64) -> Vec<Point3<f64>> {
        let poses = self.poses(time).into_iter().enumerate();
        poses.map(|(segment, pose)| pose * Point3::from(self.solid(segment).center)).collect()
    }

    /// A segment's inertia for each kilogram: about every axis, the greatest of its own and of a last segment's parent.
    /// A true hand or forearm is so easily twisted that its joints and contacts fight over it, and it jitters.
    pub fn gyration(&self, segment: usize) -> Matrix3<f64> {
        let greatest = |segment: usize| {
            let whole = self.solid(segment);
            whole.inertia.symmetric_eigenvalues().max() / whole.mass
        };
        let is_last = self.links.iter().all(|link| link.parent != segment);
        let parent = self.ragdoll.anatomy.segments[segment].parent.filter(|_| is_last);
        Matrix3::identity() * parent.map_or(0.0, greatest).max(greatest(segment))
    }

    /// The bodies that a segment would rub on in any pose, because its root lies against them: a thigh and the
    /// belly, say.
    pub fn ignores(&self, segment: usize) -> Vec<Ignore> {
        let Ragdoll { anatomy, clip, bodies, .. } = self.ragdoll;
        let (segments, own) = (&anatomy.segments, &anatomy.segments[segment]);
        let Some(parent) = own.parent else { return Vec::new() };
        let root = clip.skeleton.joints[own.joint].rest.translation.vector;
        let reach = own.capsules.iter().map(|it| it.radius).fold(0.0, f64::max) + CROWDED * anatomy.height;
        let rubs = |&other: &usize| {
            let is_near = segments[other].parent == Some(parent) || segments[parent].parent == Some(other);
            other != segment && is_near && segments[other].capsules.iter().any(|it| it.distance(root) < reach)
        };
        let always = |other| Ignore { other: bodies.start + other, during: [0.0, f64::INFINITY] };
        (0..segments.len()).filter(rubs).map(always).collect()
    }

    /// A joint resists turning with a friction. At a stiffness of a half, that just holds all beyond it out level.
    pub fn joints(&self, masses: &[f64]) -> Vec<Joint> {
        const GRAVITY: f64 = 9.81;
        let mut beyond = masses.to_vec();
        let lever = |segment: usize| {
            let levers =
                Vec::from_iter(self.capsules(segment).map(|it| (it.ends[0] + it.ends[1]).norm() / 2.0));
            levers.iter().sum::<f64>() / levers.len() as f64
        };
        let mut moments =
            Vec::from_iter(masses.iter().enumerate().map(|(segment, mass)| mass * lever(segment)));
        for link in self.links.iter().rev() {
            moments[link.parent] += moments[link.segment] + beyond[link.segment] * link.anchor.norm();
            beyond[link.parent] += beyond[link.segment];
        }
        let joint = |link: &RigJoint| {
            let (first, Limit { parent, own, twist, swing }) = (self.ragdoll.bodies.start, link.limit);
            let (body, base) = (first + link.segment, Some(first + link.parent));
            let frames = [(Vector3::zeros(), own), (link.anchor, parent)];
            let rigid = Joint {
                frames: Some(frames.map(|(anchor, axes)| Isometry3::from_parts(anchor.into(), axes))),
                ..Joint::new(link.kind(), body, base, Vector3::zeros(), Vector3::x())
            };
            if rigid.kind == JointKind::Fixed {
                return rigid;
            }
            let friction = GRAVITY * moments[link.segment] * link.stiffness / (1.0 - link.stiffness);
            Joint { twist: Some(twist), swing, friction, ..rigid }
        };
        self.links.iter().map(joint).collect()
    }
}
