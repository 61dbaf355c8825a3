//! Features: the pairs of points, lines and faces by which two bodies can touch.
//!
//! Collision picks features in plain `f64`. Each is then a smooth formula of the two poses, which the
//! solver evaluates in the engine's scalar. That split is why derivatives cost the narrow phase nothing.

mod curved;

pub(super) use curved::Azimuth;

use crate::math::{Pose, Real, Vec3};

/// What the two loci of a feature are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FeatureKind {
    PointPoint,
    PointLine,
    PointFace,
    /// The lowest point of a circle, over a face.
    RimFace,
    /// The cross product of the directions points from the second line to the first.
    LineLine,
    PointRim,
    PointCone,
    RimRim(Azimuth),
    /// A line counts as a cone of no slope.
    RimCone(Azimuth),
    /// The directions are as for two lines.
    ConeCone,
}

impl FeatureKind {
    /// The same, with the first locus turned.
    #[inline]
    fn turned(self, turn: impl FnOnce(Vec3) -> Vec3) -> Self {
        match self {
            Self::RimRim(azimuth) => Self::RimRim(Azimuth::new(turn(azimuth.direction()))),
            Self::RimCone(azimuth) => Self::RimCone(Azimuth::new(turn(azimuth.direction()))),
            other => other,
        }
    }
}

/// A point, line, face or rim, thickened by `radius`. A rim is a circle. A cone is the one that touches a sphere of that
/// radius about the point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Locus<T = f64> {
    pub point: Vec3<T>,
    /// Along a line, out of a face, or the axis of a rim or a cone. A unit vector.
    pub direction: Vec3<T>,
    /// Negative where the solid lies round the rim or the cone, and not within it.
    pub radius: f64,
    /// The radius of a rim's circle, or the part of a cone's normal that is along its axis.
    pub spread: f64,
}

impl<T: Real> Locus<T> {
    #[inline]
    pub fn value(&self) -> Locus {
        Locus {
            point: self.point.value(),
            direction: self.direction.value(),
            radius: self.radius,
            spread: self.spread,
        }
    }
}

impl Locus {
    #[inline]
    pub fn point(point: Vec3, radius: f64) -> Self {
        Self { point, direction: Vec3::ZERO, radius, spread: 0.0 }
    }

    #[inline]
    pub fn line(from: Vec3, to: Vec3, radius: f64) -> Self {
        Self { point: from, direction: (to - from).unit(), radius, spread: 0.0 }
    }

    #[inline]
    pub fn rim(center: Vec3, axis: Vec3, spread: f64, radius: f64) -> Self {
        Self { point: center, direction: axis, radius, spread }
    }

    #[inline]
    pub fn face(point: Vec3, normal: Vec3) -> Self {
        Self { point, direction: normal, radius: 0.0, spread: 0.0 }
    }

    /// This line or cone, reversed if need be so that the cross product of `first` and it points along a normal.
    #[inline]
    pub fn crossing(self, first: &Self, normal: Vec3) -> Self {
        let is_reversed = self.direction.dot(normal.cross(first.direction)) < 0.0;
        if is_reversed { Self { direction: -self.direction, spread: -self.spread, ..self } } else { self }
    }

    #[inline]
    pub fn placed(&self, pose: &Pose) -> Self {
        Self { point: pose.point(self.point), direction: pose.rotation * self.direction, ..*self }
    }
}

/// The gap, normal and point of one feature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactPoint<T = f64> {
    /// Negative where they overlap.
    pub gap: T,
    /// From the second body to the first.
    pub normal: Vec3<T>,
    pub point: Vec3<T>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FeatureGeometry {
    pub kind: FeatureKind,
    /// Whether the first locus belongs to the second body.
    pub swapped: bool,
    pub loci: [Locus; 2],
}

/// A feature as it was found, in world coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    /// The same for the same two elements, whenever they meet.
    pub id: u64,
    pub geometry: FeatureGeometry,
    pub proximity: ContactPoint,
}

/// A feature with each locus in its body's own frame, so that it can be followed as they move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalFeature(FeatureGeometry);

#[inline(always)]
fn measure<T: Real>(kind: FeatureKind, swapped: bool, p: &Locus<T>, q: &Locus<T>) -> ContactPoint<T> {
    wide!({
        let (mut core, mut foot) = (p.point, q.point);
        let normal = match kind {
            FeatureKind::PointPoint => (p.point - q.point).unit(),
            FeatureKind::PointLine => (p.point - q.point).across(q.direction).unit(),
            FeatureKind::PointFace => q.direction,
            FeatureKind::RimFace => {
                core -= q.direction.across(p.direction).unit().scaled(p.spread);
                q.direction
            }
            FeatureKind::LineLine => {
                let normal = p.direction.cross(q.direction).unit();
                let wall = normal.cross(q.direction);
                let slant = p.direction.dot(wall);
                if slant.value().abs() > 1e-9 {
                    core += p.direction * ((q.point - p.point).dot(wall) * slant.recip());
                }
                normal
            }
            kind => {
                let normal;
                [core, foot, normal] = curved::nearest(kind, p, q);
                normal
            }
        };
        ContactPoint {
            gap: (core - foot).dot(normal) - (p.radius + q.radius),
            normal: if swapped { -normal } else { normal },
            point: core - normal.scaled(p.radius),
        }
    })
}

impl FeatureGeometry {
    #[inline(always)]
    pub fn proximity(&self) -> ContactPoint {
        measure(self.kind, self.swapped, &self.loci[0], &self.loci[1])
    }

    /// With each locus moved by its body's pose.
    #[inline]
    pub fn moved(&self, poses: [&Pose; 2]) -> Self {
        let [p, q] = self.owners(poses);
        let kind = self.kind.turned(|azimuth| p.rotation * azimuth);
        Self { kind, loci: [self.loci[0].placed(p), self.loci[1].placed(q)], ..*self }
    }

    /// The two poses, in the order of the loci.
    #[inline]
    fn owners<'a, T>(&self, [a, b]: [&'a Pose<T>; 2]) -> [&'a Pose<T>; 2] {
        if self.swapped { [b, a] } else { [a, b] }
    }
}

impl Feature {
    /// How many times more sharply its gap can bend than a fixed point's. The lowest point of a rim runs
    /// round it, and the faster the flatter it lies.
    #[inline]
    pub fn sharpness(&self) -> f64 {
        let [rim, face] = &self.geometry.loci;
        let is_rim = self.geometry.kind == FeatureKind::RimFace;
        if is_rim { 1.0 / rim.direction.cross(face.direction).norm() } else { 1.0 }
    }

    /// `poses` are those of the two bodies when it was found.
    #[inline(always)]
    pub fn localized(&self, poses: [&Pose; 2]) -> LocalFeature {
        let [p, q] = self.geometry.owners(poses);
        let own = |pose: &Pose, locus: &Locus| Locus {
            point: pose.own_point(locus.point),
            direction: pose.own_direction(locus.direction),
            ..*locus
        };
        let loci = [own(p, &self.geometry.loci[0]), own(q, &self.geometry.loci[1])];
        let kind = self.geometry.kind.turned(|azimuth| p.own_direction(azimuth));
        LocalFeature(FeatureGeometry { kind, loci, ..self.geometry })
    }
}

impl LocalFeature {
    /// As a probe at these poses would give it.
    pub fn placed(&self, id: u64, poses: [&Pose; 2]) -> Feature {
        let geometry = self.0.moved(poses);
        Feature { id, geometry, proximity: geometry.proximity() }
    }

    /// If it is a rim over a face: the rim's axis, and the sine of its tilt.
    #[inline]
    pub fn rim<T: Real>(&self, poses: [&Pose<T>; 2]) -> Option<(Vec3, f64)> {
        let Self(geometry) = self;
        (geometry.kind == FeatureKind::RimFace).then(|| {
            let owners = geometry.owners(poses);
            let [axis, normal] =
                [0, 1].map(|i| owners[i].rotation.of_constant(geometry.loci[i].direction).value());
            (axis, axis.cross(normal).norm())
        })
    }

    #[inline]
    pub fn proximity<T: Real>(&self, poses: [&Pose<T>; 2]) -> ContactPoint<T> {
        use FeatureKind::{PointCone, PointFace, PointLine, PointPoint, PointRim};
        let Self(geometry) = self;
        let [p, q] = geometry.owners(poses);
        let placed = |pose: &Pose<T>, locus: &Locus, directed: bool| Locus {
            point: pose.point(locus.point),
            direction: if directed { pose.rotation.of_constant(locus.direction) } else { Vec3::zero() },
            radius: locus.radius,
            spread: locus.spread,
        };
        let is_point = matches!(geometry.kind, PointPoint | PointLine | PointFace | PointRim | PointCone);
        let kind = geometry.kind.turned(|azimuth| p.rotation.map(|axis| axis.value()) * azimuth);
        measure(
            kind,
            geometry.swapped,
            &placed(p, &geometry.loci[0], !is_point),
            &placed(q, &geometry.loci[1], true),
        )
    }
}

impl ContactPoint {
    #[inline]
    pub fn lift<T: Real>(&self) -> ContactPoint<T> {
        ContactPoint { gap: T::constant(self.gap), normal: self.normal.lift(), point: self.point.lift() }
    }
}

impl<T: Real> ContactPoint<T> {
    #[inline]
    pub fn value(&self) -> ContactPoint {
        ContactPoint { gap: self.gap.value(), normal: self.normal.value(), point: self.point.value() }
    }

    /// The same derivatives on other values.
    #[inline]
    pub fn with_value(&self, value: &ContactPoint) -> Self {
        let (normal, point) = (self.normal.with_value(value.normal), self.point.with_value(value.point));
        Self { gap: self.gap.with_value(value.gap), normal, point }
    }
}
