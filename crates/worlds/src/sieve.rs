//! Quick tests that rule out whole pieces of a path. They never rule a piece in: the search does that.

use manyworlds_shot::{Condition, RESTING_SPEED, Region};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use crate::geometry::{Aabb, Parabola, TimeSpan, greater, lesser};

/// The points `p` with `normal · p + offset ≥ 0`, as a unit normal and an offset.
type HalfSpace = (Vector3<f64>, f64);

/// What a goal's conditions imply, in forms that can be tested against a box, a parabola or a turn.
#[derive(Clone, Debug)]
pub(crate) struct SieveBounds {
    /// The origin must be in this box,
    bounds: Aabb,
    /// and within these sides of frustums,
    sides: Vec<HalfSpace>,
    /// and out of each of these.
    holes: Vec<Hole>,
    /// The least and greatest speed, and the metres a second that a metre of margin stands for.
    speed: Option<([f64; 2], f64)>,
    cone: Option<Cone>,
    needs_rest: bool,
    needs_position: bool,
    needs_velocity: bool,
    needs_rotation: bool,
}

#[derive(Clone, Debug)]
enum Hole {
    Convex(Vec<HalfSpace>),
    Ball(Vector3<f64>, f64),
}

/// The rotations within an angle of a set of them. The quaternions that turn an axis upward form a great
/// circle, and those of one rotation a pair of points. Either way, the cosine of half a rotation's angle from
/// the set is the length of its projection on the set's span.
#[derive(Clone, Debug)]
struct Cone {
    span: [Quaternion<f64>; 2],
    angle: f64,
    weight: f64,
}

impl SieveBounds {
    const OPEN: Self = Self {
        bounds: Aabb::EVERYWHERE,
        sides: Vec::new(),
        holes: Vec::new(),
        speed: None,
        cone: None,
        needs_rest: false,
        needs_position: false,
        needs_velocity: false,
        needs_rotation: false,
    };

    pub fn of(conditions: &[Condition]) -> Self {
        let mut outline = Self::OPEN;
        for condition in conditions {
            outline.add(condition);
            let (position, velocity, rotation) = match condition {
                Condition::Inside(_)
                | Condition::Outside(_)
                | Condition::Position { .. }
                | Condition::Screen(_) => (true, false, false),
                Condition::Rotation { .. } | Condition::Up { .. } | Condition::Spin { .. } => {
                    (false, false, true)
                }
                Condition::Facing { .. } => (true, false, true),
                Condition::Velocity { .. } | Condition::Speed { .. } => (false, true, false),
                Condition::Resting(_) => (false, true, true),
            };
            outline.needs_rest |= matches!(condition, Condition::Resting(true));
            outline.needs_position |= position;
            outline.needs_velocity |= velocity;
            outline.needs_rotation |= rotation;
        }
        outline
    }

    fn add(&mut self, condition: &Condition) {
        let weight = condition.weight();
        match condition {
            Condition::Inside(region) | Condition::Outside(region) if !region.is_still() => {}
            Condition::Inside(Region::Box { min, max }) => self.confine(*min, *max),
            Condition::Inside(Region::Sphere { center, radius }) => {
                self.confine(center.add_scalar(-radius), center.add_scalar(*radius));
            }
            Condition::Inside(Region::Frustum { camera, rect }) => {
                self.sides.extend(camera.sides(*rect, 0.0))
            }
            Condition::Outside(region) => self.holes.push(match region {
                Region::Box { min, max } => Hole::Convex(faces(&Aabb { min: *min, max: *max }).to_vec()),
                Region::Sphere { center, radius } => Hole::Ball(*center, *radius),
                Region::Frustum { camera, rect } => Hole::Convex(camera.sides(*rect, 0.0).to_vec()),
            }),
            Condition::Position { target, tolerance } => {
                let edge = |side: f64| {
                    Vector3::from(
                        target.map(|at| at.map_or(side * f64::INFINITY, |at| at + side * tolerance)),
                    )
                };
                self.confine(edge(-1.0), edge(1.0));
            }
            Condition::Rotation { target, angle } => {
                self.cone = Some(Cone { span: [**target, Quaternion::default()], angle: *angle, weight });
            }
            Condition::Up { axis, angle } => {
                let upright = *upright(axis);
                let span = [upright, Quaternion::from_imag(Vector3::y()) * upright];
                self.cone = Some(Cone { span, angle: *angle, weight });
            }
            Condition::Speed { min, max } => self.speed = Some(([*min, *max], 1.0 / weight)),
            Condition::Resting(true) => self.speed = Some(([f64::NEG_INFINITY, RESTING_SPEED], 1.0 / weight)),
            Condition::Screen(_)
            | Condition::Facing { .. }
            | Condition::Velocity { .. }
            | Condition::Spin { .. }
            | Condition::Resting(false) => {}
        }
    }

    fn confine(&mut self, min: Vector3<f64>, max: Vector3<f64>) {
        self.bounds = self.bounds.meet(Aabb { min, max });
    }
}

/// A rotation that takes a unit axis to +Y: half a turn about the direction midway between them.
fn upright(axis: &Vector3<f64>) -> UnitQuaternion<f64> {
    let midway = (axis + Vector3::y()).try_normalize(1e-9).unwrap_or(Vector3::x());
    UnitQuaternion::new_unchecked(Quaternion::from_imag(midway))
}

fn faces(Aabb { min, max }: &Aabb) -> [HalfSpace; 6] {
    let (x, y, z) = (Vector3::x(), Vector3::y(), Vector3::z());
    [(x, -min.x), (-x, max.x), (y, -min.y), (-y, max.y), (z, -min.z), (-z, max.z)]
}

/// The most that a point of a box reaches along a direction.
#[inline]
fn reach(bounds: &Aabb, direction: &Vector3<f64>) -> f64 {
    let along = |axis: usize| greater(direction[axis] * bounds.min[axis], direction[axis] * bounds.max[axis]);
    along(0) + along(1) + along(2)
}

/// Lets through all that might have a margin of `floor` or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sieve<'a> {
    outline: &'a SieveBounds,
    floor: f64,
    /// The least squared projection on the cone's span.
    projection: f64,
}

impl Sieve<'static> {
    /// Lets everything through, and needs positions only.
    pub fn for_positions() -> Self {
        static POSITIONS: SieveBounds = {
            let mut outline = SieveBounds::OPEN;
            outline.needs_position = true;
            outline
        };
        Self::new(&POSITIONS, f64::NEG_INFINITY)
    }
}

impl<'a> Sieve<'a> {
    #[inline]
    pub fn new(outline: &'a SieveBounds, floor: f64) -> Self {
        let projection = outline.cone.as_ref().map_or(0.0, |cone| {
            // The Taylor series of cos² of half the angle, cut where it errs low, and so lets more through.
            let squared = greater(cone.angle - floor / cone.weight, 0.0).powi(2);
            greater(1.0 - squared / 4.0 * (1.0 - squared / 12.0 * (1.0 - squared / 30.0)), 0.0)
        });
        Self { outline, floor, projection }
    }

    pub fn floor(&self) -> f64 {
        self.floor
    }

    pub fn raise(&mut self, floor: f64) {
        *self = Self::new(self.outline, floor);
    }

    /// Whether only a body at rest will do.
    pub fn needs_rest(&self) -> bool {
        self.outline.needs_rest && self.floor >= 0.0
    }

    pub fn needs_position(&self) -> bool {
        self.outline.needs_position
    }

    pub fn needs_velocity(&self) -> bool {
        self.outline.needs_velocity
    }

    pub fn needs_rotation(&self) -> bool {
        self.outline.needs_rotation
    }

    /// Whether an origin that stays within `slack` metres of a box might do.
    #[inline(always)]
    pub fn admits(&self, bounds: &Aabb, slack: f64) -> bool {
        let (outline, depth) = (self.outline, self.floor - slack);
        let is_swallowed = |hole: &Hole| match hole {
            // Outside, the nearest point may be a corner, which is farther than any one side says.
            Hole::Convex(sides) => {
                sides.iter().all(|(normal, offset)| reach(bounds, &-normal) - offset < lesser(depth, 0.0))
            }
            Hole::Ball(center, radius) => {
                (bounds.max - center).sup(&(center - bounds.min)).norm() - radius < depth
            }
        };
        outline.bounds.gap(bounds) <= -depth
            && outline.sides.iter().all(|(normal, offset)| reach(bounds, normal) + offset >= depth)
            && !outline.holes.iter().any(is_swallowed)
    }

    /// Whether a velocity that changes evenly from one of these to the other might do.
    #[inline(always)]
    pub fn admits_velocities(&self, [first, last]: &[Vector3<f64>; 2]) -> bool {
        let Some(([least, most], per_metre)) = self.outline.speed else { return true };
        let (least, most) = (greater(least + self.floor * per_metre, 0.0), most - self.floor * per_metre);
        let fastest = || greater(first.norm_squared(), last.norm_squared());
        Aabb::of(*first).join(Aabb::of(*last)).gap(&Aabb::of(Vector3::zeros())) <= most
            && fastest() >= least * least
    }

    /// The span, less the ends at which an origin within `slack` metres of the parabola cannot do.
    pub fn trim(&self, parabola: &Parabola, [mut from, mut to]: TimeSpan, slack: f64) -> Option<TimeSpan> {
        if !self.outline.needs_position || self.floor == f64::NEG_INFINITY {
            return Some([from, to]);
        }
        // How long a depth below zero takes to reach zero, at this rate and acceleration.
        let wait = |depth: f64, rate: f64, acceleration: f64| {
            let divisor = rate + (rate * rate - 2.0 * acceleration * depth).sqrt();
            (divisor > 0.0).then(|| -2.0 * depth / divisor)
        };
        // Each side is met with the parabola's own depth, rate and acceleration across it.
        let mut cut = |depth: f64, rate: f64, acceleration: f64| {
            let at = |time: f64| {
                let dt = time - parabola.time;
                (depth + slack - self.floor + (rate + 0.5 * acceleration * dt) * dt, rate + acceleration * dt)
            };
            if let (depth @ ..0.0, rate) = at(from) {
                from += wait(depth, rate, acceleration)?;
            }
            if let (depth @ ..0.0, rate) = at(to) {
                to -= wait(depth, -rate, acceleration)?;
            }
            (from <= to).then_some(())
        };
        let (Parabola { position, velocity, acceleration, .. }, Aabb { min, max }) =
            (parabola, self.outline.bounds);
        for axis in 0..3 {
            cut(position[axis] - min[axis], velocity[axis], acceleration[axis])?;
            cut(max[axis] - position[axis], -velocity[axis], -acceleration[axis])?;
        }
        for (normal, offset) in &self.outline.sides {
            cut(normal.dot(position) + offset, normal.dot(velocity), normal.dot(acceleration))?;
        }
        Some([from, to])
    }

    /// How a rotation stands to the cone, if there is one. Its quaternion may have any length and sign.
    #[inline(always)]
    pub fn bearing(&self, [x, y, z, w]: [f64; 4]) -> Option<Bearing> {
        let dot = |with: &Quaternion<f64>| with.i * x + with.j * y + with.k * z + with.w * w;
        let Cone { span: [u, v], .. } = self.outline.cone.as_ref()?;
        let (rotation, projected) = ([x, y, z, w], [dot(u), dot(v)]);
        let excess = projected[0] * projected[0] + projected[1] * projected[1]
            - self.projection * (x * x + y * y + z * z + w * w);
        Some(Bearing { rotation, projected, excess })
    }

    /// Whether a rotation on the shortest turn between two might do. If so, for unit quaternions, about how far
    /// along the likeliest is.
    #[inline(always)]
    pub fn admits_turn(&self, from: &Bearing, to: &Bearing) -> Option<f64> {
        // Along the chord, the excess is a quadratic with these Bézier coefficients.
        let (a, b) = (from.rotation, to.rotation);
        let dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
        let across = from.projected[0] * to.projected[0] + from.projected[1] * to.projected[1];
        let (first, middle, last) =
            (from.excess, (across - self.projection * dot) * 1.0_f64.copysign(dot), to.excess);
        ((first >= 0.0) | (last >= 0.0) | (middle * middle.abs() >= first * last)).then(|| {
            if middle > greater(first, last) {
                (middle - first) / (2.0 * middle - first - last)
            } else {
                f64::from(first <= last)
            }
        })
    }
}

/// A quaternion, its projection on a cone's span, and by how much the square of that is more than it must be.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    rotation: [f64; 4],
    projected: [f64; 2],
    excess: f64,
}
