//! A body that has been cut into pieces, as the artist sees it.

use std::ops::Range;
use std::sync::Arc;

use manyworlds_physics::{Body, BodyState};
use nalgebra::{Isometry3, Point3, Translation3, Vector3};

use crate::mesh::CutShape;
use crate::{Shot, ShotBody};

/// Pieces have parted once one is this far from its place among the others, in radians, or in metres for each metre
/// of its distance from them and from the origin. That allows for poses in single precision.
const PARTED: f64 = 1e-6;

/// What a shot's pieces were cut from. It is not among the shot's bodies, and its name is that of their group.
#[derive(Debug)]
pub struct ShotWhole {
    /// As it looks with no cracks.
    pub shown: ShotBody,
    /// Its centre of mass, in its own frame.
    pub center: Vector3<f64>,
    pub(crate) shape: Arc<CutShape>,
}

/// One piece of a whole, whose axes it has.
#[derive(Clone, Debug)]
pub struct ShotPiece {
    pub whole: Arc<ShotWhole>,
    /// Its place among the whole's pieces, from 0.
    pub number: usize,
}

impl ShotWhole {
    pub fn pieces(&self) -> usize {
        self.shape.parts.len()
    }

    /// Where it is, if none of its pieces has parted from the others. `pose` gives that of each, by its number.
    pub fn unbroken_pose(&self, pose: impl Fn(usize) -> Isometry3<f64>) -> Option<Isometry3<f64>> {
        let offset = |number: usize| self.shape.fractured.pieces[number].mass.center;
        let whole = pose(0) * Translation3::from(-offset(0));
        let is_in_place = |number: usize| {
            let own = pose(number);
            let shift = own.translation.vector - (whole * Point3::from(offset(number))).coords;
            let scale = 1.0 + own.translation.vector.norm() + (offset(number) - offset(0)).norm();
            shift.norm() < PARTED * scale && 2.0 * (own.rotation / whole.rotation).imag().norm() < PARTED
        };
        (1..self.pieces()).all(is_in_place).then_some(whole)
    }
}

impl ShotPiece {
    /// Its origin, which is its centre of mass, in the whole's own frame.
    pub fn offset(&self) -> Vector3<f64> {
        self.whole.shape.fractured.pieces[self.number].mass.center
    }

    /// Of the whole's mass.
    pub fn share(&self) -> f64 {
        self.whole.shape.fractured.pieces[self.number].mass.mass / self.whole.shape.solid.mass
    }

    /// Where the whole is, if it has not broken and the piece has this pose.
    pub fn whole_pose(&self, own: &Isometry3<f64>) -> Isometry3<f64> {
        own * Translation3::from(-self.offset())
    }

    /// The same for the velocity of its centre of mass.
    pub fn whole_velocity(
        &self,
        own: &Isometry3<f64>,
        velocity: &Vector3<f64>,
        spin: &Vector3<f64>,
    ) -> Vector3<f64> {
        velocity + spin.cross(&(own.rotation * (self.whole.center - self.offset())))
    }

    pub(crate) fn whole_state(&self, own: &BodyState) -> BodyState {
        let position = self.whole_pose(&own.pose()).translation.vector;
        BodyState { position, velocity: self.whole_velocity(&own.pose(), &own.velocity, &own.spin), ..*own }
    }

    /// The body that is the piece nearest a point of the world, of the whole that this piece is in. `own` is this
    /// piece's body.
    pub(crate) fn nearest(&self, own: usize, bodies: &[Body], point: &Vector3<f64>) -> usize {
        let point = self.whole_pose(&bodies[own].pose).inverse_transform_point(&Point3::from(*point));
        own - self.number + self.whole.shape.fractured.nearest(&point.coords)
    }
}

impl Shot {
    /// Whether the imported scene that a body comes with, if any, is the one that the shot is exported onto.
    pub fn is_written_onto_its_scene(&self, body: usize) -> bool {
        let own =
            self.bodies[body].layer.map_or(Some(self), |layer| Some(&self.layers.get(layer)?.take.shot));
        let scenes = own.and_then(|shot| shot.import.as_ref()).zip(self.import.as_ref());
        scenes.is_some_and(|(a, b)| Arc::ptr_eq(&a.scene, &b.scene))
    }

    /// Each whole that has all of its pieces in the shot, with their bodies. A layer may have left some out.
    pub fn wholes(&self) -> impl Iterator<Item = (&Arc<ShotWhole>, Range<usize>)> {
        self.bodies.iter().enumerate().filter_map(|(first, body)| {
            let whole = &body.piece.as_ref().filter(|piece| piece.number == 0)?.whole;
            let pieces = first..first + whole.pieces();
            let last = self.bodies.get(pieces.end - 1)?.piece.as_ref()?;
            Arc::ptr_eq(&last.whole, whole).then_some((whole, pieces))
        })
    }
}
