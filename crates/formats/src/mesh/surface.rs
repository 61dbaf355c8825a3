//! Finding the shells of a mesh, and which side of each is outside.

use nalgebra::Vector3;

use super::{Bounds, Mesh};

/// A shell that holds less than this share of the cube of its diagonal is a sheet with two skins, not a solid.
const THINNEST_SOLID: f64 = 1e-9;

/// How many of the largest shells are tried as the container of a cavity. It bounds the work on rubble.
const CONTAINERS_TRIED: usize = 16;

/// A mesh, welded and wound so that each closed shell faces away from its material.
#[derive(Clone, Debug)]
pub struct Surface {
    /// It keeps triangles whose corners lie in a line, since they close seams.
    pub mesh: Mesh,
    pub shells: Vec<Shell>,
    /// Whether every edge has exactly two triangles.
    pub closed: bool,
    /// How many triangles of closed shells the file had inside out.
    pub turned_over: usize,
}

/// Triangles that hang together by their edges.
#[derive(Clone, Debug)]
pub struct Shell {
    pub triangles: Vec<u32>,
    /// Whether it encloses some volume, with no gap.
    pub closed: bool,
    /// Zero unless it is closed. Negative for a cavity: a shell inside another, and wound against it.
    pub volume: f64,
    /// The centre of its volume, or if it has none, of its area.
    pub center: Vector3<f64>,
    pub area: f64,
    pub bounds: Bounds,
}

/// The figures that describe a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    /// The count of triangles as in the file.
    pub triangles: usize,
    /// After welding.
    pub vertices: usize,
    pub shells: usize,
    pub closed: bool,
    pub area: f64,
    /// What the shells enclose, summed, and its centre. `None` unless the mesh is closed.
    pub volume: Option<f64>,
    pub center_of_mass: Option<Vector3<f64>>,
    /// What the shells that are cavities enclose.
    pub cavity_volume: f64,
    pub bounds: Option<Bounds>,
}

impl Mesh {
    pub fn measure(&self) -> Measures {
        let Surface { mesh, shells, closed, .. } = Surface::new(self);
        let volume: f64 = shells.iter().map(|shell| shell.volume.abs()).sum();
        let moment: Vector3<f64> = shells.iter().map(|shell| shell.center * shell.volume.abs()).sum();
        Measures {
            triangles: self.triangles.len(),
            vertices: mesh.vertices.len(),
            shells: shells.len(),
            closed,
            area: shells.iter().map(|shell| shell.area).sum(),
            volume: closed.then_some(volume),
            center_of_mass: (closed && volume > 0.0).then(|| moment / volume),
            cavity_volume: shells.iter().fold(0.0, |sum, shell| sum - shell.volume.min(0.0)),
            bounds: self.bounds(),
        }
    }
}

impl Surface {
    pub fn new(mesh: &Mesh) -> Self {
        let mut mesh = mesh.welded();
        let edges = Edges::of(&mesh);
        let mut patches = Patches::grow(&edges);
        patches.join_at_crowded_edges(&edges);
        let gaps = patches.gaps(&edges);
        let mut members = vec![Vec::new(); gaps.len()];
        for (triangle, &patch) in patches.of_triangle.iter().enumerate() {
            members[patch as usize].push(triangle as u32);
            if patches.turned[triangle] {
                mesh.turn_over(triangle);
            }
        }
        let shell = |(triangles, gap): (Vec<u32>, bool)| Shell::measure(&mesh, triangles, !gap);
        let mut shells: Vec<Shell> = members.into_iter().zip(gaps).filter_map(shell).collect();
        let inside_out = inside_out(&mesh, &shells);
        let mut turned_over = 0;
        for (shell, inside_out) in shells.iter_mut().zip(inside_out).filter(|(shell, _)| shell.closed) {
            turned_over +=
                shell.triangles.iter().filter(|&&t| patches.turned[t as usize] != inside_out).count();
            if inside_out {
                shell.triangles.iter().for_each(|&triangle| mesh.turn_over(triangle as usize));
                shell.volume = -shell.volume;
            }
        }
        let closed = !mesh.triangles.is_empty() && edges.all().all(|sides| sides.len() == 2);
        Self { mesh, shells, closed, turned_over }
    }

    /// For each triangle, whether its shell is closed.
    pub fn solid(&self) -> Vec<bool> {
        let mut solid = vec![false; self.mesh.triangles.len()];
        let closed = self.shells.iter().filter(|shell| shell.closed);
        closed.flat_map(|shell| &shell.triangles).for_each(|&triangle| solid[triangle as usize] = true);
        solid
    }
}

impl Shell {
    /// The volume has the sign of the winding. `None` if there are no triangles.
    fn measure(mesh: &Mesh, triangles: Vec<u32>, watertight: bool) -> Option<Self> {
        let bounds = Bounds::of(triangles.iter().flat_map(|&triangle| mesh.corners(triangle as usize)))?;
        // Sums are taken about the middle, or a shell far from the origin would lose its digits.
        let middle = bounds.center();
        let (mut volume, mut area) = (0.0, 0.0);
        let (mut volume_moment, mut area_moment) = (Vector3::zeros(), Vector3::zeros());
        for &triangle in &triangles {
            let [a, b, c] = mesh.corners(triangle as usize).map(|corner| corner - middle);
            let (cone, face) = (a.dot(&b.cross(&c)) / 6.0, (b - a).cross(&(c - a)).norm() / 2.0);
            volume += cone;
            volume_moment += (a + b + c) * (cone / 4.0);
            area += face;
            area_moment += (a + b + c) * (face / 3.0);
        }
        let diagonal = bounds.size().norm();
        let closed = watertight && volume.abs() > THINNEST_SOLID * diagonal * diagonal * diagonal;
        let offset = if closed { volume_moment / volume } else { area_moment / area.max(f64::MIN_POSITIVE) };
        let volume = if closed { volume } else { 0.0 };
        Some(Self { triangles, closed, volume, center: middle + offset, area, bounds })
    }

    fn holds(&self, mesh: &Mesh, other: &Self) -> bool {
        // Vectors compare by every component.
        if !(self.bounds.min < other.bounds.min && other.bounds.max < self.bounds.max) {
            return false;
        }
        // The solid angle of a closed shell is 4π from inside and 0 from outside (Van Oosterom and Strackee).
        let point = mesh.corners(other.triangles[0] as usize)[0];
        let half_angle = |&triangle: &u32| {
            let [a, b, c] = mesh.corners(triangle as usize).map(|corner| (corner - point).normalize());
            libm::atan2(a.dot(&b.cross(&c)), 1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        };
        self.triangles.iter().map(half_angle).sum::<f64>().abs() > std::f64::consts::PI
    }
}

/// Which shells must be turned over: those wound inwards, unless they are cavities, which follow their container.
fn inside_out(mesh: &Mesh, shells: &[Shell]) -> Vec<bool> {
    /// Triangles visited in all, after which the remaining shells count as solids: a second or so.
    const BUDGET: usize = 20_000_000;
    let mut largest: Vec<&Shell> = shells.iter().filter(|shell| shell.closed).collect();
    largest.sort_by(|a, b| b.volume.abs().total_cmp(&a.volume.abs()));
    largest.truncate(CONTAINERS_TRIED);
    let mut spent = 0;
    let mut decide = |shell: &Shell| {
        let mut opposed = largest.iter().filter(|outer| outer.volume * shell.volume < 0.0);
        let container = opposed.find(|outer| {
            spent += if outer.bounds.min < shell.bounds.min { outer.triangles.len() } else { 0 };
            spent < BUDGET && outer.holds(mesh, shell)
        });
        container.map_or(shell.volume, |outer| outer.volume) < 0.0
    };
    shells.iter().map(&mut decide).collect()
}

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The lower vertex, then the higher.
    edge: u64,
    triangle: u32,
    /// Whether the triangle runs from the lower to the higher.
    rising: bool,
}

struct Edges {
    /// Sorted, so that the sides along an edge are together.
    sides: Vec<HalfEdge>,
}

impl Edges {
    fn of(mesh: &Mesh) -> Self {
        let mut sides = Vec::with_capacity(3 * mesh.triangles.len());
        for (triangle, &[a, b, c]) in (0..).zip(&mesh.triangles) {
            sides.extend([(a, b), (b, c), (c, a)].map(|(from, to)| HalfEdge {
                edge: u64::from(from.min(to)) << 32 | u64::from(from.max(to)),
                triangle,
                rising: from < to,
            }));
        }
        sides.sort_unstable_by_key(|side| (side.edge, side.triangle));
        Self { sides }
    }

    fn all(&self) -> impl Iterator<Item = &[HalfEdge]> {
        self.sides.chunk_by(|a, b| a.edge == b.edge)
    }
}

/// Sets of triangles that are wound alike.
struct Patches {
    of_triangle: Vec<u32>,
    /// Whether each triangle must be turned over to agree with most of its patch.
    turned: Vec<bool>,
    count: usize,
}

impl Patches {
    /// Floods across the edges that have exactly two triangles.
    fn grow(edges: &Edges) -> Self {
        let triangles = edges.sides.len() / 3;
        // For each triangle: how many neighbours, and for each, which and whether it is wound the other way.
        let mut neighbours = vec![(0u8, [(0u32, false); 3]); triangles];
        for sides in edges.all() {
            if let [a, b] = sides {
                for (from, to) in [(a, b), (b, a)] {
                    let (count, list) = &mut neighbours[from.triangle as usize];
                    list[*count as usize] = (to.triangle, from.rising == to.rising);
                    *count += 1;
                }
            }
        }
        let mut this =
            Self { of_triangle: vec![u32::MAX; triangles], turned: vec![false; triangles], count: 0 };
        let mut patch = Vec::new();
        for seed in 0..triangles {
            if this.of_triangle[seed] != u32::MAX {
                continue;
            }
            this.of_triangle[seed] = this.count as u32;
            patch.clear();
            patch.push(seed);
            let mut next = 0;
            while let Some(&triangle) = patch.get(next) {
                let (count, list) = &neighbours[triangle];
                for &(other, opposed) in &list[..*count as usize] {
                    if this.of_triangle[other as usize] == u32::MAX {
                        this.of_triangle[other as usize] = this.count as u32;
                        this.turned[other as usize] = this.turned[triangle] != opposed;
                        patch.push(other as usize);
                    }
                }
                next += 1;
            }
            if 2 * patch.iter().filter(|&&triangle| this.turned[triangle]).count() > patch.len() {
                patch.iter().for_each(|&triangle| this.turned[triangle] ^= true);
            }
            this.count += 1;
        }
        this
    }

    /// For each patch, whether along some edge it runs more often one way than the other.
    fn gaps(&self, edges: &Edges) -> Vec<bool> {
        let (mut gaps, mut balance) = (vec![false; self.count], vec![0i32; self.count]);
        for sides in edges.all() {
            for side in sides {
                let rising = side.rising != self.turned[side.triangle as usize];
                balance[self.patch(side)] += if rising { 1 } else { -1 };
            }
            sides.iter().for_each(|side| {
                gaps[self.patch(side)] |= std::mem::take(&mut balance[self.patch(side)]) != 0
            });
        }
        gaps
    }

    /// Solids that share a face fall apart into open patches, since four triangles meet at its edges. Together
    /// those patches are watertight again. Some patches are left with no triangles.
    fn join_at_crowded_edges(&mut self, edges: &Edges) {
        fn root(parents: &mut [usize], mut patch: usize) -> usize {
            while parents[patch] != patch {
                parents[patch] = parents[parents[patch]];
                patch = parents[patch];
            }
            patch
        }
        let gaps = self.gaps(edges);
        let mut parents: Vec<usize> = (0..self.count).collect();
        for sides in edges.all().filter(|sides| sides.len() > 2) {
            let mut open = sides.iter().map(|side| self.patch(side)).filter(|&patch| gaps[patch]);
            let Some(first) = open.next() else { continue };
            for patch in open {
                let (a, b) = (root(&mut parents, first), root(&mut parents, patch));
                parents[a.max(b)] = a.min(b);
            }
        }
        self.of_triangle.iter_mut().for_each(|patch| *patch = root(&mut parents, *patch as usize) as u32);
    }

    fn patch(&self, side: &HalfEdge) -> usize {
        self.of_triangle[side.triangle as usize] as usize
    }
}
