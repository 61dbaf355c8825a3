//! One smooth piece of a body's motion, and the two halves that it is stored in.

use nalgebra::{UnitQuaternion, Vector3};

use super::{BodyState, RigidState, StepKind};
use crate::Relabelling;
use crate::math::{Mat3, Quat, Vec3};
use crate::motion::{Seat, Trajectory};

/// The terms of a [`Trajectory`] whose pose changes at one steady rate. They are all that a body in a heap has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glide {
    pub start: f64,
    path: [Vec3; 2],
    velocity: [Vec3; 2],
    rotation: Quat,
    turn: Vec3,
    spin: [Vec3; 2],
    step_kind: StepKind,
    /// Whether the segment has [`HigherTerms`] too.
    pub is_curved: bool,
    /// How many segments before it in its chunk have.
    pub curved_before: u32,
}

/// The rest of a [`Trajectory`].
#[derive(Clone, Copy, Debug)]
pub(super) struct HigherTerms {
    center: Vec3,
    bend: Vec3,
    turn: [Vec3; 3],
    spin: [Vec3; 2],
    tumbles: bool,
}

impl Glide {
    #[inline]
    pub fn of(motion: &Trajectory, center_of_mass: Vec3, step_kind: StepKind, curved_before: usize) -> Self {
        let Trajectory { start, center, path, velocity, rotation, turn, spin, tumbles } = motion;
        // Bits are compared, so that even the sign of a zero comes back as it was.
        let bits = |vector: &Vec3| vector.map(f64::to_bits);
        let is_zero = |term: &Vec3| bits(term) == Vec3::splat(0);
        let glides = !tumbles
            && is_zero(&path[2])
            && turn[1..].iter().chain(&spin[2..]).all(is_zero)
            && bits(center) == bits(&center_of_mass);
        Self {
            start: *start,
            path: [path[0], path[1]],
            velocity: *velocity,
            rotation: *rotation,
            turn: turn[0],
            spin: [spin[0], spin[1]],
            step_kind,
            is_curved: !glides,
            curved_before: curved_before as u32,
        }
    }
}

impl HigherTerms {
    const NONE: Self = Self {
        center: Vec3::ZERO,
        bend: Vec3::ZERO,
        turn: [Vec3::ZERO; 3],
        spin: [Vec3::ZERO; 2],
        tumbles: false,
    };

    #[inline]
    pub fn of(motion: &Trajectory) -> Self {
        let Trajectory {
            center,
            path: [.., bend],
            turn: [_, turn @ ..],
            spin: [_, _, spin @ ..],
            tumbles,
            ..
        } = *motion;
        Self { center, bend, turn, spin, tumbles }
    }
}

/// One smooth piece of a body's motion. It lasts from its start until the start of the body's next.
///
/// The centre of mass of a simulated body, or of its cluster, follows one parabola. Velocity jumps only between segments.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub(super) glide: &'a Glide,
    pub(super) higher: Option<&'a HigherTerms>,
    pub(super) seat: &'a Seat,
    /// That of the cluster whose motion it is, if the body is in one.
    pub(super) cluster: Option<&'a Seat>,
    pub(super) relabelling: Relabelling,
}

impl Segment<'_> {
    /// The motion that was recorded, bit for bit.
    #[inline(always)]
    pub(crate) fn motion(&self) -> Trajectory {
        let (glide, higher) = (self.glide, self.higher.unwrap_or(&HigherTerms::NONE));
        let motion = Trajectory {
            start: glide.start,
            center: self.higher.map_or(self.cluster.unwrap_or(self.seat).center, |higher| higher.center),
            path: [glide.path[0], glide.path[1], higher.bend],
            velocity: glide.velocity,
            rotation: glide.rotation,
            turn: [glide.turn, higher.turn[0], higher.turn[1], higher.turn[2]],
            spin: [glide.spin[0], glide.spin[1], higher.spin[0], higher.spin[1]],
            tumbles: higher.tumbles,
        };
        match self.cluster {
            Some(cluster) => motion.carrying(cluster, self.seat),
            None => motion,
        }
    }

    #[inline]
    pub(crate) fn step_kind(&self) -> StepKind {
        self.glide.step_kind
    }

    #[inline]
    pub fn start(&self) -> f64 {
        self.glide.start
    }

    #[inline]
    pub fn at(&self, time: f64) -> BodyState {
        let state = RigidState::new(&self.motion(), self.seat.center, time).value();
        BodyState { rotation: self.relabelling.of(state.rotation), ..state }
    }

    /// The rotation of `at`, without the rest.
    #[inline]
    pub fn rotation_at(&self, time: f64) -> UnitQuaternion<f64> {
        self.relabelling.of(self.motion().place(time).1.into())
    }

    /// The spin of `at`, without the rest.
    #[inline]
    pub fn spin_at(&self, time: f64) -> Vector3<f64> {
        let motion = self.motion();
        let rotation = if motion.tumbles { motion.place(time).1.matrix() } else { Mat3::IDENTITY };
        motion.twist(time, &rotation).angular.into()
    }

    /// The parabola of a simulated body's centre of mass, or of a point that is `lever` from that: its place, slope and
    /// acceleration at the start. In contact, the slope may differ from the velocity.
    #[inline]
    pub fn centre(&self) -> [Vector3<f64>; 3] {
        let [place, slope, bend] = self.motion().path;
        [place.into(), slope.into(), (bend * 2.0).into()]
    }

    /// How far the body's centre of mass is from what follows the parabola: a keyed body's origin, or the centre of
    /// mass of a cluster.
    #[inline]
    pub fn lever(&self) -> f64 {
        if self.cluster.is_none() && self.step_kind() != StepKind::Kinematic {
            return 0.0;
        }
        (self.motion().center - self.seat.center).norm()
    }

    /// The rotation at the start, and its rate of change about the world's axes.
    #[inline]
    pub fn turn(&self) -> (UnitQuaternion<f64>, Vector3<f64>) {
        let Trajectory { rotation, turn: [rate, ..], tumbles, .. } = self.motion();
        (self.relabelling.of(rotation.into()), if tumbles { rotation.rotate(rate) } else { rate }.into())
    }

    /// Whether only steady gravity and damping act on the body.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.step_kind() == StepKind::Ballistic
    }

    /// Whether keyframes are moving the body.
    #[inline]
    pub fn is_keyed(&self) -> bool {
        self.step_kind() == StepKind::Kinematic && !self.motion().is_still()
    }

    /// Whether the body is exactly still: fixed, asleep, or outside its keyframes.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.step_kind() == StepKind::Kinematic && self.motion().is_still()
    }
}
