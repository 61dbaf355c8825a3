//! A few convex hulls that stand for a fragment.
//!
//! Each is the hull of some of the fragment's own points. A cell is convex, so the hulls stay in it, and never
//! overlap those of another.

use crate::Point;
use crate::hull::ShardHull;
use crate::polyhedron::{ClipPlane, Polyhedron, doubled_area};

/// The engine collides a convex mesh as a hull, which is much quicker, if it has no more vertices than this.
const VERTICES: usize = 32;
/// A large, round fragment may have too few such hulls to come within this share of its diagonal. Those that do not
/// are then given up to so many vertices, and collide as meshes.
const LAST_RESORT: (f64, usize) = (2e-3, 256);
/// A hull may fall short of the fragment by the lesser of this many metres, and this share of the fragment's diagonal.
/// It is how far a piece at rest may be seen to sink into the floor.
const SHORT: (f64, f64) = (1.5e-4, 3e-3);
/// A hull may bridge a hollow that is this deep, as a share of that diagonal.
const HOLLOW: f64 = 0.05;
/// So may it a deeper one that holds no more than this share of the fragment's volume, such as a groove.
const AIR: f64 = 0.06;
/// A fragment is divided into no more hulls than these, for the first fault and for the second.
const MOST_HULLS: [usize; 2] = [6, 16];
/// No division leaves less than this share on one side. The engine's tolerances follow a body's thinnest hull.
const LEAST_SHARE: f64 = 0.05;

/// Some of a fragment, with its hull.
struct Lump {
    solid: Polyhedron,
    hull: ShardHull,
    /// How far the solid stands out from the hull.
    short: f64,
    /// How far the hull stands off the solid, with the plane of the face where it does.
    hollow: (f64, ClipPlane),
    /// The volume that the hull has and the solid lacks.
    air: f64,
    is_final: bool,
}

/// With the farthest that they were found to be from the fragment. A flat fragment has none.
pub fn hulls(fragment: &Polyhedron) -> (Vec<ShardHull>, f64) {
    let diagonal = fragment.bounds().map_or(0.0, |bounds| bounds.size().norm());
    let short = SHORT.0.min(SHORT.1 * diagonal);
    // Beside a sharp edge, a point is farther from the hull than from the plane of either face.
    let slack = short / 4.0;
    let mut lumps = Vec::from_iter(Lump::new(fragment.clone(), slack));
    let volume = fragment.volume();
    let hollowness = |lump: &Lump| (lump.hollow.0 / (HOLLOW * diagonal)).min(lump.air / (AIR * volume));
    loop {
        let may_divide = MOST_HULLS.map(|most| f64::from(lumps.len() < most));
        let fault = |lump: &Lump| (may_divide[0] * lump.short / short).max(may_divide[1] * hollowness(lump));
        let open =
            lumps.iter().enumerate().filter(|(_, lump)| !lump.is_final).map(|(at, it)| (at, fault(it)));
        let Some((worst, _)) = open.filter(|it| it.1 > 1.0).max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        match lumps[worst].halves(hollowness(&lumps[worst]) > 1.0, slack) {
            Some([first, second]) => {
                lumps[worst] = first;
                lumps.push(second);
            }
            None => lumps[worst].is_final = true,
        }
    }
    let allowed = short.max(LAST_RESORT.0 * diagonal);
    for lump in lumps.iter_mut().filter(|lump| lump.short > allowed) {
        if let Some(finer) = ShardHull::around(&lump.solid.vertices, LAST_RESORT.1, short) {
            (lump.hull, lump.short) = finer;
        }
    }
    let error = lumps.iter().map(|lump| lump.short.max(lump.hollow.0)).fold(0.0, f64::max);
    (lumps.into_iter().map(|lump| lump.hull).collect(), error)
}

impl Lump {
    fn new(solid: Polyhedron, slack: f64) -> Option<Self> {
        let (hull, short) = ShardHull::around(&solid.vertices, VERTICES, slack)?;
        let walls = hull.planes();
        let depth = |(triangle, _)| {
            let corners = solid.points(triangle);
            let (area, middle) = (doubled_area(corners), corners.iter().sum::<Point>() / 3.0);
            // A sliver has no normal worth following.
            let normal = area.try_normalize(slack * slack)?;
            let ahead = walls.iter().map(|wall| (wall.normal.dot(&normal), wall)).filter(|it| it.0 > 1e-6);
            let way = ahead.map(|(rate, wall)| -wall.height(&middle) / rate).reduce(f64::min)?;
            Some((way, ClipPlane::through(&middle, normal)))
        };
        let hollow = solid.triangles().filter_map(depth).max_by(|a, b| a.0.total_cmp(&b.0));
        let air = hull.volume() - solid.volume();
        Some(Self { hollow: hollow.unwrap_or((0.0, walls[0])), solid, hull, short, air, is_final: false })
    }

    /// Divided across its length, or if that leaves less air in the hulls, along the deepest face of its hollow.
    fn halves(&self, is_hollow: bool, slack: f64) -> Option<[Self; 2]> {
        let corners = &self.hull.vertices;
        let pairs =
            corners.iter().enumerate().flat_map(|(at, a)| corners[..at].iter().map(move |b| (a, b - a)));
        let (end, length) = pairs.max_by(|a, b| a.1.norm_squared().total_cmp(&b.1.norm_squared()))?;
        let across = ClipPlane::through(&(end + length / 2.0), length.normalize());
        // Just clear of that face, which would otherwise stay on both sides.
        let along = ClipPlane { offset: self.hollow.1.offset + 1e-5 * length.norm(), ..self.hollow.1 };
        let least = LEAST_SHARE * self.solid.volume();
        let divide = |plane: ClipPlane| {
            let [first, second] = [plane, plane.opposite()].map(|half| {
                let mut solid = self.solid.clone();
                solid.clip(&half, None);
                (solid.volume() > least).then_some(solid)
            });
            let (first, second) = first.zip(second)?;
            Some([Self::new(first, slack)?, Self::new(second, slack)?])
        };
        let air = |halves: &[Self; 2]| halves[0].air + halves[1].air;
        let planes = [across].into_iter().chain(is_hollow.then_some(along));
        planes.filter_map(divide).min_by(|a, b| air(a).total_cmp(&air(b)))
    }
}
