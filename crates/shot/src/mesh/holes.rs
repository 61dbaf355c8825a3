//! Telling a solid with a few holes, such as a chair's leg with no top, from a sheet, such as a paper cup.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use manyworlds_formats::{Shell, Surface};
use manyworlds_physics::MassProperties;
use nalgebra::Vector3;

/// A solid's holes that nothing covers add up to at most this share of its area. The mouth of a tall glass
/// is 9% of its area, and must stay open.
const UNCOVERED: f64 = 0.05;
/// All of its holes, covered or not, add up to at most this share. A flat sheet's come to 1.
const ALL_HOLES: f64 = 0.75;
/// The shells and triangles that may be visited in all to see whether holes are covered: about a second.
const BUDGET: usize = 20_000_000;

type Corners = [Vector3<f64>; 3];

pub struct Mender<'a> {
    surface: &'a Surface,
    budget: usize,
}

impl<'a> Mender<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        Self { surface, budget: BUDGET }
    }

    /// The solid that an open shell stands for, if it does. Its mass is negative if it is wound inside out.
    pub fn solid(&mut self, shell: &Shell) -> Option<MassProperties> {
        let holes = holes(self.surface, shell);
        let mut uncovered: f64 = holes.iter().map(|hole| area(hole)).sum();
        if uncovered > ALL_HOLES * shell.area {
            return None;
        }
        let solid =
            MassProperties::polyhedron(triangles(self.surface, shell).chain(holes.iter().flatten().copied()));
        // As thin as this, the volume is that of rounding, or of two skins laid on each other.
        if solid.mass.abs() < 1e-6 * shell.area * shell.bounds.size().norm() {
            return None;
        }
        for hole in &holes {
            if uncovered > UNCOVERED * shell.area && self.is_covered(shell, hole, solid.mass.signum()) {
                uncovered -= area(hole);
            }
        }
        (uncovered <= UNCOVERED * shell.area && solid.denser(solid.mass.signum()).is_sound()).then_some(solid)
    }

    /// Whether what lies just beyond a hole is inside another shell. `side` is −1 if the shell is inside out.
    fn is_covered(&mut self, own: &Shell, hole: &[Corners], side: f64) -> bool {
        let normal: Vector3<f64> = hole.iter().map(|[a, b, c]| (b - a).cross(&(c - a))).sum();
        let Some(outward) = (normal * side).try_normalize(0.0) else { return false };
        // The nearer point finds a thin cover, and the farther one a cover across a small gap.
        [0.02, 0.2].into_iter().any(|depth| {
            let point = hole[0][2] + outward * (depth * area(hole).sqrt());
            let near = |other: &&Shell| other.bounds.min < point && point < other.bounds.max;
            self.spend(self.surface.shells.len())
                && self.surface.shells.iter().filter(near).filter(|&other| !std::ptr::eq(other, own)).any(
                    |other| {
                        self.spend(other.triangles.len())
                            && winding(triangles(self.surface, other), &point).abs() > 0.55
                    },
                )
        })
    }

    fn spend(&mut self, visits: usize) -> bool {
        self.budget = self.budget.saturating_sub(visits);
        self.budget > 0
    }
}

pub fn triangles(surface: &Surface, shell: &Shell) -> impl Iterator<Item = Corners> {
    shell.triangles.iter().map(|&triangle| surface.mesh.corners(triangle as usize))
}

/// A lid for each hole: a fan of triangles whose last corner is the middle of its rim.
pub fn holes(surface: &Surface, shell: &Shell) -> Vec<Vec<Corners>> {
    let lid = |rim: Vec<[u32; 2]>| {
        let rim = Vec::from_iter(rim.iter().map(|side| side.map(|it| surface.mesh.vertices[it as usize])));
        let middle = rim.iter().map(|[a, _]| a).sum::<Vector3<f64>>() / rim.len() as f64;
        rim.into_iter().map(|[a, b]| [a, b, middle]).collect()
    };
    rims(surface, shell).into_iter().map(lid).collect()
}

/// The sides around each hole, as a lid would run along them.
pub fn rims(surface: &Surface, shell: &Shell) -> Vec<Vec<[u32; 2]>> {
    let mut sides = Vec::with_capacity(3 * shell.triangles.len());
    for &triangle in &shell.triangles {
        let [a, b, c] = surface.mesh.triangles[triangle as usize];
        sides.extend([(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to), from < to)));
    }
    sides.sort_unstable();
    // The sides that no other runs against. As many lead into each vertex as out of it, so they form loops.
    let mut onward = BTreeMap::<u32, Vec<u32>>::new();
    for edge in sides.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (low, high, _) = edge[0];
        let rising = edge.iter().filter(|side| side.2).count();
        let (from, to) = if 2 * rising > edge.len() { (low, high) } else { (high, low) };
        for _ in 0..(2 * rising).abs_diff(edge.len()) {
            onward.entry(from).or_default().push(to);
        }
    }
    let mut holes = Vec::new();
    for mut vertex in Vec::from_iter(onward.keys().copied()) {
        let mut rim = Vec::new();
        while let Some(next) = onward.get_mut(&vertex).and_then(Vec::pop) {
            rim.push([next, vertex]);
            vertex = next;
        }
        if !rim.is_empty() {
            holes.push(rim);
        }
    }
    holes
}

fn area(triangles: &[Corners]) -> f64 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum()
}

/// The share of all directions that a surface covers, seen from a point: ±1 inside a closed one, and 0 outside.
fn winding(triangles: impl Iterator<Item = Corners>, point: &Vector3<f64>) -> f64 {
    let half_angle = |triangle: Corners| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize());
        libm::atan2(a.dot(&b.cross(&c)), 1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
    };
    triangles.map(half_angle).sum::<f64>() / TAU
}
