//! Level courses of bricks, each shifted by half a brick from the last.

use std::collections::BTreeSet;

use manyworlds_formats::Bounds;

use super::{PatternCells, fewest};
use crate::polyhedron::{ClipPlane, Polyhedron};
use crate::{MOST_PIECES, Point, Unbreakable};

/// A brick's length, height and depth, to scale.
const PROPORTIONS: Point = Point::new(2.4, 1.0, 1.2);
/// The most places for bricks in the solid's box. That of a hollow tower is mostly empty.
const MOST_PLACES: usize = 40 * MOST_PIECES;

/// Whole numbers of bricks that fill a box.
struct Courses {
    bounds: Bounds,
    /// The axis along which bricks are long. They are high along Y.
    along: usize,
    counts: [usize; 3],
}

/// `size` is a brick's length, height and depth. Without it, the size is found that gives about `count`.
pub fn cells(
    size: Option<Point>,
    count: usize,
    inside: &[Point],
    bounds: &Bounds,
    room: &Bounds,
) -> Result<PatternCells, Unbreakable> {
    let courses = match size {
        Some(size) => Courses::new(bounds, size),
        None => Courses::of_about(count, bounds, inside),
    };

    if courses.places() > MOST_PLACES {
        return Err(Unbreakable::TooMany(courses.places()));
    }
    let wanted = if size.is_some() { [0, usize::MAX] } else { [fewest(count), count + count / 2] };
    Ok(PatternCells { each: (0..courses.places()).map(|it| courses.cell(it, room)).collect(), wanted })
}

impl Courses {
    fn new(bounds: &Bounds, brick: Point) -> Self {
        let size = bounds.size();
        let (along, brick) = if size.x >= size.z { (0, brick) } else { (2, brick.zyx()) };
        let counts = size.component_div(&brick).map(|it| it.round().clamp(1.0, 1e6) as usize).into();
        Self { bounds: *bounds, along, counts }
    }

    /// The largest bricks of which there are enough.
    fn of_about(count: usize, bounds: &Bounds, inside: &[Point]) -> Self {
        let (mut height, mut courses) = (bounds.size().max(), Self::new(bounds, bounds.size()));
        let mut taken = 1;
        while 20 * taken < 19 * count && courses.places() < MOST_PLACES {
            height *= 0.98;
            let finer = Self::new(bounds, PROPORTIONS * height);
            if finer.counts != courses.counts {
                (taken, courses) = (finer.taken(inside), finer);
            }
        }
        courses
    }

    /// Along each axis. A shifted course has one more brick than the others.
    fn grid(&self) -> [usize; 3] {
        let mut grid = self.counts;
        grid[self.along] += 1;
        grid
    }

    fn places(&self) -> usize {
        self.grid().into_iter().fold(1, usize::saturating_mul)
    }

    fn taken(&self, inside: &[Point]) -> usize {
        BTreeSet::from_iter(inside.iter().map(|point| self.place_of(point))).len()
    }

    /// In bricks, by which a course starts before the box does.
    fn shift(&self, course: usize, axis: usize) -> f64 {
        if axis == self.along && course % 2 == 1 { 0.5 } else { 0.0 }
    }

    fn last(&self, course: usize, axis: usize) -> usize {
        self.counts[axis] - usize::from(self.shift(course, axis) == 0.0)
    }

    fn brick(&self) -> Point {
        self.bounds.size().component_div(&Point::from(self.counts.map(|it| it as f64)))
    }

    fn place_of(&self, point: &Point) -> u32 {
        let within = (point - self.bounds.min).component_div(&self.brick());
        let index = |course, axis: usize| {
            ((within[axis] + self.shift(course, axis)) as usize).min(self.last(course, axis))
        };
        let (course, [x, y, _]) = (index(0, 1), self.grid());
        (index(course, 0) + x * (course + y * index(course, 2))) as u32
    }

    /// The outermost bricks reach to the walls of the `room`. A place past the end of its course is empty.
    fn cell(&self, place: usize, room: &Bounds) -> Polyhedron {
        let ([x, y, _], brick) = (self.grid(), self.brick());
        let (index, mut own) = ([place % x, place / x % y, place / (x * y)], *room);
        let start = |axis: usize, more: f64| {
            self.bounds.min[axis] + brick[axis] * (index[axis] as f64 + more - self.shift(index[1], axis))
        };
        for (axis, &at) in index.iter().enumerate() {
            let last = self.last(index[1], axis);
            if at > last {
                return Polyhedron::default();
            }
            own.min[axis] = if at > 0 { start(axis, 0.0) } else { room.min[axis] };
            own.max[axis] = if at < last { start(axis, 1.0) } else { room.max[axis] };
        }
        // Each half of its top and of its bottom has another brick beyond it.
        let mut cell = Polyhedron::of_box(&own);
        cell.score(&ClipPlane { normal: Point::ith(self.along, 1.0), offset: start(self.along, 0.5) });
        for facet in &mut cell.facets {
            let corners = facet.corners.iter().map(|&corner| cell.vertices[corner as usize]);
            let Some(face) = Bounds::of(corners) else { continue };
            let axis = face.size().imin();
            let outward = (face.center()[axis] - own.center()[axis]).signum() * brick[axis] / 4.0;
            let beyond = self.place_of(&(face.center() + Point::ith(axis, outward)));
            facet.beyond = Some(beyond).filter(|&it| it as usize != place);
        }
        cell
    }
}
