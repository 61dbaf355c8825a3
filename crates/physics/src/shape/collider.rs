//! The parts of a body, compiled for collision.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Aabb, Bvh, CollisionMesh, Hollow, Hull, Lathe, Part, Shape};
use crate::math::{Pose, Vec3};

/// A body meets a round stand-in if that is within this many of the pair's slops of its mesh, which is 2.4% of the
/// smaller body's radius. A bead would be seen to sink into the facets of a barrel.
const UNSEEN: f64 = 60.0;

/// The slices of a part are named by its index, plus this much for each.
const SLICE: u32 = 1 << 15;

/// The shape of each size of box and cylinder, by the bits of that size. Copies share one, which then stays in the cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct Primitives {
    cuboids: BTreeMap<[u64; 3], Arc<Hull>>,
    cylinders: BTreeMap<[u64; 2], Arc<Lathe>>,
}

/// What the broad phase pairs: all the parts of a body that moves, or one part of a fixed body.
#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub body: usize,
    pub pieces: Vec<Piece>,
    /// A hierarchy over the pieces, in the body's own frame.
    pub tree: Bvh,
    /// The thickness of the thinnest convex piece.
    pub thickness: f64,
    /// The thickness of the thinnest mesh's walls, if there is any mesh.
    pub wall: Option<f64>,
    /// If it has round stand-ins: the same with its meshes' triangles, and how far the two lie apart.
    faceted: Option<(Box<Collider>, f64)>,
    has_torus: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub shape: PieceShape,
    placing: Placing,
    /// The part's place in its body, which goes into the names of its features.
    pub index: u32,
    /// What planes and spheres meet in place of a mesh.
    pub hollow: Option<Arc<Hollow>>,
}

/// A piece's pose in its body's own frame. Most need no product of matrices.
#[derive(Clone, Debug)]
enum Placing {
    Centered,
    Shifted(Vec3),
    Turned(Pose),
}

#[derive(Clone, Debug)]
pub(crate) enum PieceShape {
    Plane,
    /// A sphere is a capsule of no height.
    Capsule {
        radius: f64,
        half_height: f64,
    },
    Lathe(Arc<Lathe>),
    /// About Y. `rim` is the radius of the circle in the middle of its tube.
    Torus {
        rim: f64,
        radius: f64,
    },
    Hull(Arc<Hull>),
    Mesh(Arc<CollisionMesh>),
}

impl Collider {
    /// A ball that physics moves has no facets for any body, so that its turning can be ignored.
    pub fn new(body: usize, parts: &[(&Part, u32)], is_simulated: bool, primitives: &mut Primitives) -> Self {
        let (mut faceted, mut round, mut error) = (Vec::new(), Vec::new(), None::<f64>);
        for &(part, index) in parts {
            let (pose, shape) = (Pose::from(part.pose), PieceShape::new(&part.shape, primitives));
            faceted.push(Piece::new(shape.clone(), pose, index));
            let Some(stand_in) =
                (if let Shape::Mesh(mesh) = &part.shape { mesh.round.as_ref() } else { None })
            else {
                round.push(Piece::new(shape, pose, index));
                continue;
            };
            if stand_in.hollow.is_some() {
                round.push(Piece { hollow: stand_in.hollow.clone(), ..Piece::new(shape, pose, index) });
            }
            let slices = stand_in.pieces.iter().zip((index..).step_by(SLICE as usize));
            round.extend(
                slices.map(|(shape, index)| Piece::new(shape.clone(), &pose * &stand_in.pose, index)),
            );
            error = Some(error.unwrap_or(0.0).max(stand_in.error));
        }
        let is_ball = is_simulated && matches!(round[..], [Piece { shape: PieceShape::Capsule { .. }, .. }]);
        match error.filter(|_| !is_ball) {
            Some(error) => Self {
                faceted: Some((Box::new(Self::of_pieces(body, faceted, 0.0)), error)),
                ..Self::of_pieces(body, round, error)
            },
            None => Self::of_pieces(body, round, 0.0),
        }
    }

    /// Its boxes are grown by `margin`.
    fn of_pieces(body: usize, pieces: Vec<Piece>, margin: f64) -> Self {
        let bounds =
            |piece: &Piece| piece.shape.bounds().grown(margin).placed(&piece.placed(&Pose::IDENTITY));
        let tree = Bvh::new(pieces.iter().map(bounds));
        let has_torus = pieces.iter().any(|piece| matches!(piece.shape, PieceShape::Torus { .. }));
        let thickness = pieces.iter().map(|piece| piece.shape.thickness()).fold(f64::INFINITY, f64::min);
        let wall = |piece: &Piece| {
            if let PieceShape::Mesh(mesh) = &piece.shape { Some(mesh.thickness) } else { None }
        };
        let wall = pieces.iter().filter_map(wall).reduce(f64::min);
        Self { body, tree, thickness, wall, faceted: None, has_torus, pieces }
    }

    /// What two colliders are to each other, in a pair with this slop. A torus meets a mesh by its own triangles.
    #[inline]
    pub fn as_they_meet(colliders: [&Self; 2], slop: f64) -> [&Self; 2] {
        if colliders[0].faceted.is_none() && colliders[1].faceted.is_none() {
            return colliders;
        }
        let is_seen = |collider: &Self| collider.faceted.as_ref().is_some_and(|it| it.1 > UNSEEN * slop);
        let colliders = colliders.map(|it| if is_seen(it) { it.faceted() } else { it });
        let has_mesh = colliders.iter().any(|it| it.wall.is_some());
        colliders.map(|it| if it.has_torus && has_mesh { it.faceted() } else { it })
    }

    /// The same with no round stand-ins.
    #[inline]
    pub(super) fn faceted(&self) -> &Self {
        self.faceted.as_ref().map_or(self, |it| &it.0)
    }

    /// Whether it is one convex piece.
    #[inline]
    pub fn is_convex(&self) -> bool {
        self.pieces.len() == 1 && self.wall.is_none() && !self.has_torus
    }

    /// A plane is always alone in its collider.
    #[inline]
    pub fn plane(&self) -> Option<&Piece> {
        self.pieces.first().filter(|piece| matches!(piece.shape, PieceShape::Plane))
    }

    /// Visits each pair of its pieces and another's whose boxes are within reach. `within` is its body's pose in the
    /// other body's frame.
    pub fn search_pieces(&self, other: &Self, within: &Pose, reach: f64, mut visit: impl FnMut([&Piece; 2])) {
        self.tree.search_pairs(within, &other.tree, reach, &mut |i, subtree| {
            let piece = &self.pieces[i];
            let near = piece.shape.bounds().placed(&piece.placed(within)).grown(reach);
            subtree.search(|bounds| bounds.overlaps(&near), |j| visit([piece, &other.pieces[j]]));
        });
    }

    /// The thickness of its thinnest convex piece or mesh wall.
    pub fn least_thickness(&self) -> f64 {
        self.thickness.min(self.wall.unwrap_or(f64::INFINITY))
    }

    /// How far it reaches from a point of the body's own frame.
    pub fn radius_about(&self, center: Vec3) -> f64 {
        let reach = |piece: &Piece| piece.shape.radius_about(piece.placed(&Pose::IDENTITY).own_point(center));
        self.pieces
            .iter()
            .chain(self.faceted.iter().flat_map(|it| &it.0.pieces))
            .map(reach)
            .fold(0.0, f64::max)
    }

    /// Whether it is one sphere about this point, which no turn changes.
    pub fn is_sphere_about(&self, center: Vec3) -> bool {
        self.faceted.is_none()
            && matches!(&self.pieces[..], [piece @ Piece { shape: PieceShape::Capsule { radius, half_height: 0.0 }, .. }]
            if (piece.placed(&Pose::IDENTITY).origin - center).norm() < 1e-12 * radius)
    }
}

impl Piece {
    fn new(shape: PieceShape, pose: Pose, index: u32) -> Self {
        let placing = match pose.origin {
            _ if pose.rotation.columns() != Vec3::AXES => Placing::Turned(pose),
            Vec3::ZERO => Placing::Centered,
            origin => Placing::Shifted(origin),
        };
        Self { shape, placing, index, hollow: None }
    }

    /// Its pose, given its body's.
    #[inline(always)]
    pub fn placed(&self, body: &Pose) -> Pose {
        match &self.placing {
            Placing::Centered => *body,
            Placing::Shifted(origin) => Pose { origin: body.point(*origin), rotation: body.rotation },
            Placing::Turned(own) => body * own,
        }
    }
}

impl PieceShape {
    fn new(shape: &Shape, primitives: &mut Primitives) -> Self {
        match shape {
            Shape::Plane => Self::Plane,
            &Shape::Sphere { radius } => Self::Capsule { radius, half_height: 0.0 },
            &Shape::Capsule { radius, half_height } => Self::Capsule { radius, half_height },
            &Shape::Cylinder { radius, half_height } => {
                let lathe = primitives.cylinders.entry([radius, half_height].map(f64::to_bits));
                Self::Lathe(lathe.or_insert_with(|| Arc::new(Lathe::cylinder(radius, half_height))).clone())
            }
            &Shape::Cuboid { half_size } => {
                let hull = primitives.cuboids.entry(half_size.data.0[0].map(f64::to_bits));
                Self::Hull(hull.or_insert_with(|| Arc::new(Hull::cuboid(half_size.into()))).clone())
            }
            Shape::Mesh(mesh) => mesh.convex.clone().map_or_else(|| Self::Mesh(mesh.clone()), Self::Hull),
        }
    }

    /// Its box in its own frame. A plane has none.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let centered = |half_size| Aabb::around(Vec3::ZERO, half_size);
        match self {
            Self::Plane => centered(Vec3::ZERO),
            &Self::Capsule { radius, half_height } => {
                centered(Vec3::new(radius, half_height + radius, radius))
            }
            Self::Lathe(lathe) => lathe.bounds,
            &Self::Torus { rim, radius } => centered(Vec3::new(rim + radius, radius, rim + radius)),
            Self::Hull(hull) => hull.bounds,
            Self::Mesh(mesh) => mesh.tree.bounds(),
        }
    }

    /// A point inside it, if it is convex.
    pub fn inner_point(&self) -> Vec3 {
        let vertices = match self {
            Self::Hull(hull) if hull.half_size.is_none() => hull.polytope().vertices,
            Self::Lathe(lathe) => return lathe.bounds.center(),
            _ => return Vec3::ZERO,
        };
        vertices.iter().fold(Vec3::ZERO, |sum, &vertex| sum + vertex) * (1.0 / vertices.len() as f64)
    }

    fn thickness(&self) -> f64 {
        match self {
            Self::Plane | Self::Mesh(_) => f64::INFINITY,
            Self::Capsule { radius, .. } | Self::Torus { radius, .. } => 2.0 * radius,
            Self::Lathe(lathe) => lathe.thickness,
            Self::Hull(hull) => hull.thickness(),
        }
    }

    fn radius_about(&self, center: Vec3) -> f64 {
        let furthest = |points: &[Vec3]| points.iter().map(|&p| (p - center).norm()).fold(0.0, f64::max);
        let (aside, above) = (center.across(Vec3::Y).norm(), center.y.abs());
        match self {
            Self::Plane => f64::INFINITY,
            Self::Capsule { radius, half_height } => libm::hypot(aside, above + half_height) + radius,
            Self::Lathe(lathe) => lathe.radius_about(center),
            Self::Torus { rim, radius } => libm::hypot(aside + rim, above) + radius,
            Self::Hull(hull) => furthest(hull.polytope().vertices),
            Self::Mesh(mesh) => furthest(&mesh.vertices),
        }
    }
}
