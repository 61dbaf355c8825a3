//! One convex piece, placed in the world.

use super::feature::{Feature, Kind, Locus};
use super::manifold::{Element, Finder};
use crate::math::{Pose, Vec3};
use crate::shape::{Mesh, Polytope, Solid};

pub(super) struct Convex<'a> {
    pub form: Form<'a>,
    pub pose: &'a Pose,
    /// Which of the pair's two bodies it belongs to.
    pub side: usize,
    /// If it is a box.
    pub half_size: Option<Vec3>,
    /// If it is a triangle: its mesh, and its index there.
    pub facet: Option<(&'a Mesh, usize)>,
}

pub(super) enum Form<'a> {
    Capsule { radius: f64, half_height: f64 },
    Cylinder { radius: f64, half_height: f64 },
    Polytope(Polytope<'a>),
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn new(solid: &'a Solid, pose: &'a Pose, side: usize) -> Option<Self> {
        let (form, half_size) = match solid {
            Solid::Plane | Solid::Mesh(_) => return None,
            &Solid::Capsule { radius, half_height } => (Form::Capsule { radius, half_height }, None),
            &Solid::Cylinder { radius, half_height } => (Form::Cylinder { radius, half_height }, None),
            Solid::Cuboid { half_size, hull } => (Form::Polytope(hull.polytope()), Some(*half_size)),
            Solid::Hull(hull) => (Form::Polytope(hull.polytope()), None),
        };
        Some(Self { form, pose, side, half_size, facet: None })
    }

    /// The axis of a capsule or a cylinder.
    #[inline]
    pub fn axis(&self) -> Vec3 {
        self.pose.rotation.y
    }

    /// The least that any of its points comes to along a unit vector.
    pub fn lowest(&self, direction: Vec3) -> f64 {
        let own = self.pose.own_direction(direction);
        self.pose.origin.dot(direction)
            + match self.form {
                Form::Capsule { radius, half_height } => -own.y.abs() * half_height - radius,
                Form::Cylinder { radius, half_height } => {
                    -own.y.abs() * half_height - own.across(Vec3::Y).norm() * radius
                }
                Form::Polytope(polytope) => polytope.lowest(own),
            }
    }

    /// An element as its mesh knows it, so that triangles agree on what they share.
    #[inline(always)]
    fn named(&self, element: Element) -> Element {
        let Some((mesh, index)) = self.facet else { return element };
        let corner = |i: u32| mesh.triangles[index].corners[i as usize];
        match element {
            Element::Vertex(i) => Element::Vertex(corner(i)),
            Element::Edge(i, j) => Element::Edge(corner(i), corner(j)),
            Element::Face(_) => Element::Face(index as u32),
        }
    }

    /// Whether an element can touch something in a direction. Only a triangle's neighbours can forbid it.
    #[inline]
    fn faces(&self, element: Element, direction: Vec3) -> bool {
        let Some((mesh, index)) = self.facet else { return true };
        let (triangle, own) = (&mesh.triangles[index], self.pose.own_direction(direction));
        match element {
            Element::Vertex(i) => mesh.vertex_faces(triangle.corners[i as usize], own),
            Element::Edge(i, j) => {
                mesh.edge_faces(triangle, if (i + 1) % 3 == j { i } else { j } as usize, own)
            }
            Element::Face(_) => true,
        }
    }

    /// The feature of a locus of this piece and a locus of another, if it is in reach and both can touch there.
    #[inline(always)]
    pub fn meet(
        &self,
        finder: &Finder,
        other: &Self,
        kind: Kind,
        loci: [Locus; 2],
        elements: [Element; 2],
    ) -> Option<Feature> {
        let feature =
            finder.feature(self.side, kind, loci, [self.named(elements[0]), other.named(elements[1])])?;
        let normal = self.toward_me(&feature);
        (self.faces(elements[0], -normal) && other.faces(elements[1], normal)).then_some(feature)
    }

    /// A feature's normal, pointing to this piece.
    #[inline]
    pub fn toward_me(&self, feature: &Feature) -> Vec3 {
        if self.side == 0 { feature.proximity.normal } else { -feature.proximity.normal }
    }
}
