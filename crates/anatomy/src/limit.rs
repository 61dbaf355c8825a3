//! How far a joint may turn.

use std::f64::consts::{PI, TAU};

use nalgebra::{Quaternion, RealField, UnitQuaternion, Vector2, Vector3, convert};

/// Measured as the engine measures a joint: between a frame on the joint and one on its parent, as a twist about
/// X and then a swing of X.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// The frame in the axes of the joint's parent, where the twist is 0 and the swing is at the middle of its cone.
    pub parent: UnitQuaternion<f64>,
    /// The frame in the joint's own axes. A ball joint's X lies along its bone, and a hinge's Y does.
    pub own: UnitQuaternion<f64>,
    pub twist: [f64; 2],
    /// The half-angles of the cone, about Y and about Z. A hinge has none.
    pub swing: Option<[f64; 2]>,
}

/// A joint's turn against its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SwingTwist {
    /// The Y and Z of a rotation vector.
    pub swing: Vector2<f64>,
    pub twist: f64,
}

impl SwingTwist {
    /// The twist is taken within half a turn of `near`.
    pub fn of(rotation: &UnitQuaternion<f64>, near: f64) -> Self {
        let twist = 2.0 * libm::atan2(rotation.i, rotation.w);
        let twist = twist + TAU * ((near - twist) / TAU).round();
        let swing = rotation * Self { twist, ..Self::default() }.rotation().inverse();
        Self { twist, swing: swing.scaled_axis().yz() }
    }

    #[inline]
    pub fn rotation(self) -> UnitQuaternion<f64> {
        Self::rotation_of(self.angles())
    }

    /// The same from [`Self::angles`], in plain or dual numbers.
    pub fn rotation_of<T: RealField + Copy>(angles: Vector3<T>) -> UnitQuaternion<T> {
        exp(Vector3::new(T::zero(), angles.y, angles.z)) * exp(Vector3::new(angles.x, T::zero(), T::zero()))
    }

    /// The twist, and then the swing.
    pub fn angles(self) -> Vector3<f64> {
        Vector3::new(self.twist, self.swing.x, self.swing.y)
    }

    pub fn moved(self, angles: Vector3<f64>) -> Self {
        Self { twist: self.twist + angles.x, swing: self.swing + angles.yz() }
    }

    /// Swing and twist go their ways apart, so a blend of two turns within a limit is within it too. The shortest
    /// turn between their rotations may leave it.
    pub fn blend(self, other: Self, share: f64) -> Self {
        self.moved((other.angles() - self.angles()) * share)
    }
}

impl Limit {
    /// The widest cone, which stops short of where a swing has no direction.
    pub const WIDEST: f64 = 0.99 * PI;

    /// It keeps this rotation in its parent's axes.
    pub fn locked(local: &UnitQuaternion<f64>) -> Self {
        Self { parent: *local, own: UnitQuaternion::identity(), twist: [0.0; 2], swing: None }
    }

    /// It turns any way from this rotation, and twists about a direction in its own axes.
    pub fn free(local: &UnitQuaternion<f64>, along: Vector3<f64>) -> Self {
        let own = super::frame(along, Vector3::z());
        Self { parent: local * own, own, twist: [-PI, PI], swing: Some([Self::WIDEST; 2]) }
    }

    pub fn is_locked(&self) -> bool {
        self.swing.is_none() && self.twist[0] == self.twist[1]
    }

    /// Of the twist.
    pub fn middle(&self) -> f64 {
        (self.twist[0] + self.twist[1]) / 2.0
    }

    /// From the joint's rotation in its parent's axes.
    pub fn split(&self, local: &UnitQuaternion<f64>) -> SwingTwist {
        SwingTwist::of(&(self.parent.inverse() * local * self.own), self.middle())
    }

    /// The inverse of [`Self::split`].
    pub fn join(&self, turn: SwingTwist) -> UnitQuaternion<f64> {
        self.parent * turn.rotation() * self.own.inverse()
    }

    /// The nearest turn within the limit.
    pub fn clamp(&self, turn: SwingTwist) -> SwingTwist {
        let swing = self.swing.map_or(Vector2::zeros(), |cone| nearest_in(cone, turn));
        SwingTwist { swing, twist: turn.twist.clamp(self.twist[0], self.twist[1]) }
    }

    /// Makes room for a turn. A hinge stays a hinge.
    pub fn widen(&mut self, turn: SwingTwist) {
        self.twist = [self.twist[0].min(turn.twist), self.twist[1].max(turn.twist)];
        let widened =
            |cone: [f64; 2]| cone.map(|half| (half * share_of(cone, turn).max(1.0)).min(Self::WIDEST));
        self.swing = self.swing.map(widened);
    }

    /// With room for a rotation in the parent's axes. A captured elbow is never a true hinge, so a hinge's axis
    /// tilts as the rotation has it.
    pub fn admitting(mut self, local: &UnitQuaternion<f64>) -> Self {
        let turn = self.split(local);
        self.widen(turn);
        if self.swing.is_none() {
            self.parent *= SwingTwist { twist: 0.0, ..turn }.rotation();
        }
        self
    }
}

/// Never zero, so that a flat cone needs no case of its own.
fn halves(cone: [f64; 2]) -> Vector2<f64> {
    Vector2::from(cone).map(|half| half.max(1e-3))
}

/// 1 on the rim of the cone.
fn share_of(cone: [f64; 2], turn: SwingTwist) -> f64 {
    turn.swing.component_div(&halves(cone)).norm()
}

/// Newton's method on the multiplier of the ellipse's equation. From this start it rises to the root.
fn nearest_in(cone: [f64; 2], turn: SwingTwist) -> Vector2<f64> {
    if share_of(cone, turn) <= 1.0 {
        return turn.swing;
    }
    let (squares, pulls) = (halves(cone).map(|half| half * half), halves(cone).component_mul(&turn.swing));
    let mut multiplier = (pulls.abs() - squares).max().max(0.0);
    let on_circle = |multiplier: f64| pulls.component_div(&squares.add_scalar(multiplier));
    for _ in 0..8 {
        let parts = on_circle(multiplier).map(|part| part * part);
        multiplier +=
            (parts.sum() - 1.0) / (2.0 * parts.component_div(&squares.add_scalar(multiplier)).sum());
    }
    on_circle(multiplier).normalize().component_mul(&Vector2::from(cone))
}

/// A series in the squared angle has a derivative at zero, where the angle has none, and needs no trigonometry.
fn exp<T: RealField + Copy>(turn: Vector3<T>) -> UnitQuaternion<T> {
    /// They reach the last bit for up to a whole turn.
    const TERMS: u32 = 14;
    let half = turn * convert::<f64, T>(0.5);
    let square = half.x * half.x + half.y * half.y + half.z * half.z;
    let series = |odd: u32| {
        let ratio = |n: u32| convert::<f64, T>(1.0 / f64::from((2 * n + odd) * (2 * n + odd - 1)));
        (1..=TERMS).rev().fold(T::one(), |rest, n| T::one() - square * ratio(n) * rest)
    };
    UnitQuaternion::new_unchecked(Quaternion::from_parts(series(0), half * series(1)))
}
