//! The frames of bodies that move as one.

use super::Trajectory;
use crate::math::{Quat, Real, Vec3};

/// Where a frame stands at the start, and the centre of mass in that frame. Bodies that have never parted stand to
/// each other as they did then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub origin: Vec3,
    pub rotation: Quat,
    pub center: Vec3,
}

impl Default for Seat {
    fn default() -> Self {
        Self { origin: Vec3::ZERO, rotation: Quat::IDENTITY, center: Vec3::ZERO }
    }
}

impl PartialEq for Seat {
    fn eq(&self, other: &Self) -> bool {
        let fields = |it: &Self| (it.origin, it.rotation.v, it.rotation.w, it.center);
        fields(self) == fields(other)
    }
}

impl<T: Real> Trajectory<T> {
    /// The motion of the frame `to`, if it is carried by the frame `from` and this is the motion of that.
    #[cold]
    pub fn carrying(&self, from: &Seat, to: &Seat) -> Self {
        let turn = from.rotation.inverse() * to.rotation;
        let back = turn.inverse().lift::<T>();
        let along_own_axes =
            |terms: [Vec3<T>; 4]| terms.map(|it| if self.tumbles { back.rotate(it) } else { it });
        Self {
            center: to.rotation.inverse().rotate(from.origin - to.origin + from.rotation.rotate(self.center)),
            rotation: self.rotation * turn.lift(),
            turn: along_own_axes(self.turn),
            spin: along_own_axes(self.spin),
            ..*self
        }
    }
}
