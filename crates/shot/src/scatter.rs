//! Places for copies of a body, clear of each other and of the set.

use std::f64::consts::TAU;

use manyworlds_physics::{Body, Role, Scene, fraction_of, key_of, mix};
use nalgebra::{Isometry3, Quaternion, SVector, UnitQuaternion, Vector3};

use crate::Region;
use crate::arrangement::Footing;
use crate::box_tree::{BoxTree, around};
use crate::layout::{Placed, StartLayout};

/// A copy that finds no place in this many draws is taken not to fit.
const TRIES: u64 = 2000;
/// A body that sinks less than this share of its radius into another only rests on it.
const RESTING: f64 = 1e-3;
/// A flight that has met nothing after this many steps, each as long as all before it if it can be, is free.
const FLIGHT_STEPS: usize = 64;

/// How one copy is placed.
pub struct Scatter {
    /// Where its origin goes: a box or a sphere.
    pub region: Region,
    /// Whether it is turned at random.
    pub turns: bool,
    pub seed: u64,
    /// What it is set down on from the top of the region, with any heading.
    pub ground: Option<Ground>,
}

pub struct Ground {
    pub footing: Footing,
    /// The steepest that may be under a copy, in radians.
    pub slope: f64,
    /// The least room between copies, in metres.
    pub gap: f64,
}

/// Places each body that has a scatter, in order. The error is the first that does not fit.
///
/// Draws are keyed by the copy's id, so that another copy, or an edit elsewhere, moves only those in its way.
pub fn scatter(scene: &Scene, bodies: &mut [Body], scatters: &[Option<&Scatter>]) -> Result<(), usize> {
    let last_birth = bodies.iter().map(|body| body.born).fold(0.0, f64::max);
    let fixed = Vec::from_iter((0..bodies.len()).filter(|&it| matches!(bodies[it].role, Role::Fixed)));
    let mut flights: Vec<Option<f64>> = scatters.iter().map(|it| it.is_none().then_some(0.0)).collect();
    for body in (0..bodies.len()).filter(|&it| scatters[it].is_none()) {
        let room = Room { layout: StartLayout { scene, bodies }, flights: &flights, scatters };
        flights[body] = Some(room.flight(body, &fixed, last_birth));
    }
    // Copies of one table share a survey of what is in their way. One that serves more births finds more bodies for
    // each to look at, and the two costs balance at about the square root.
    let births_a_survey = 4 * bodies.len().isqrt();
    let mut known: Option<(&Scatter, Neighbours)> = None;
    for (body, scatter) in scatters.iter().enumerate().filter_map(|(body, it)| Some((body, (*it)?))) {
        let is_own = |other: &Scatter| std::ptr::eq(other, scatter);
        let room = Room { layout: StartLayout { scene, bodies }, flights: &flights, scatters };
        let born = bodies[body].born;
        let same =
            known.take().filter(|(last, it)| is_own(last) && (it.births[0]..=it.births[1]).contains(&born));
        let survey = || {
            let next =
                (body..bodies.len()).take(births_a_survey).take_while(|&it| scatters[it].is_some_and(is_own));
            room.neighbours(body, scatter, [born, next.map(|it| bodies[it].born).fold(born, f64::max)])
        };
        let mut neighbours = same.map_or_else(survey, |it| it.1);
        bodies[body].pose = room.find(body, scatter, &neighbours).ok_or(body)?.placed.pose;
        let room = Room { layout: StartLayout { scene, bodies }, flights: &flights, scatters };
        flights[body] = Some(room.flight(body, &fixed, last_birth));
        let room = Room { layout: StartLayout { scene, bodies }, flights: &flights, scatters };
        let (center, radius) = room.in_the_way(body, body, [born, neighbours.births[1]]);
        neighbours.tree.insert(body, around(&center, radius));
        known = Some((scatter, neighbours));
    }
    Ok(())
}

/// The bodies that have been placed so far.
struct Room<'a> {
    layout: StartLayout<'a>,
    /// For each of them, how long it flies before it meets the set, where it is taken to stay.
    flights: &'a [Option<f64>],
    scatters: &'a [Option<&'a Scatter>],
}

/// A body as it is expected to be at some time, and how far from there its `vary` may take it, in metres.
struct Expected {
    placed: Placed,
    /// Of its centre.
    shift: f64,
    /// Of its surface, by turning.
    turn: f64,
}

impl Expected {
    /// Of the sphere that holds it in every world.
    fn reach(&self) -> f64 {
        self.placed.radius + self.shift
    }
}

/// The bodies that some copies of one table may have to keep clear of.
struct Neighbours {
    /// The first and the last of the copies' births.
    births: [f64; 2],
    /// Each body's box, as [`Room::in_the_way`] gives it.
    tree: BoxTree,
}

impl Room<'_> {
    /// `copy` is any of the copies.
    fn neighbours(&self, copy: usize, scatter: &Scatter, births: [f64; 2]) -> Neighbours {
        let lever = self.layout.bodies[copy].mass.center.norm();
        let beyond = self.expect(self.layout.at(copy, births[0]), 0.0).reach() + lever;
        let near = |other: usize| {
            let (center, radius) = self.in_the_way(other, copy, births);
            // A copy that is set down may leave its region.
            (scatter.ground.is_some() || -scatter.region.margin(&center, births[0]) <= beyond + radius)
                .then(|| (other, around(&center, radius)))
        };
        let placed = (0..self.flights.len()).filter(|&other| self.flights[other].is_some());
        Neighbours { births, tree: placed.filter_map(near).collect() }
    }

    /// A placed body as a copy that is born at a time must reckon with it, and the later of their two births.
    fn met(&self, other: usize, birth: f64) -> (Expected, f64) {
        let time = birth.max(self.layout.bodies[other].born);
        (self.expect(self.layout.at(other, time), self.age(other, time)), time)
    }

    /// How long a placed body has flown by a time.
    fn age(&self, body: usize, time: f64) -> f64 {
        (time - self.layout.bodies[body].born).clamp(0.0, self.flights[body].unwrap_or(0.0))
    }

    /// The centre and radius of a sphere. A copy that starts outside it, with a birth in a span, is clear of a
    /// placed body.
    fn in_the_way(&self, other: usize, copy: usize, [first, last]: [f64; 2]) -> (Vector3<f64>, f64) {
        let (there, time) = self.met(other, first);
        // The copy flies until a later body is born, so that body is in the way of a start so much further back.
        let start = self.layout.at(copy, first);
        let [newborn, flown] = [0.0, time - first].map(|age| self.expect(start, age));
        let own_travel = match self.layout.bodies[other].role {
            Role::Fixed => 0.0,
            Role::Loose => self.travel(other, [first, last].map(|birth| self.age(other, birth))),
            Role::Animated { release, .. } if last <= time || release.is_some_and(|it| it <= time) => 0.0,
            Role::Animated { .. } => f64::INFINITY,
        };
        let copy_travel = self.travel(copy, [(time - last).max(0.0), time - first]);
        let radius = there.reach() + flown.shift - newborn.shift + own_travel + copy_travel;
        (there.placed.center - (flown.placed.center - start.center), radius)
    }

    /// The furthest that a body flies between two ages, in any world.
    fn travel(&self, body: usize, [young, old]: [f64; 2]) -> f64 {
        let (body, gravity) = (&self.layout.bodies[body], self.layout.scene.blueprint().gravity);
        (body.velocity.norm() + body.vary.velocity.norm() + gravity.norm() * old) * (old - young)
    }

    fn find(&self, body: usize, scatter: &Scatter, neighbours: &Neighbours) -> Option<Expected> {
        let own = &self.layout.bodies[body];
        let fits = |newborn: &Expected| {
            let near = neighbours.tree.overlapping(around(&newborn.placed.center, newborn.reach()));
            // The latest copies are the likeliest to be in the way.
            near.into_iter().rev().map(|other| self.met(other, own.born)).all(|(other, time)| {
                if time > own.born {
                    self.are_apart(&self.expect(newborn.placed, time - own.born), &other, time)
                } else {
                    self.are_apart(newborn, &other, time)
                }
            })
        };
        let key = mix(key_of(&own.id), scatter.seed);
        let poses = (0..TRIES).filter_map(|attempt| {
            let pose = scatter.draw(mix(key, attempt), &own.pose);
            let Some(ground) = &scatter.ground else { return Some(pose) };
            let stance = ground.footing.stand(self.layout, body, &pose)?;
            stance.slope.is_some_and(|slope| slope <= ground.slope + 1e-6).then_some(stance.pose)
        });
        poses.map(|pose| self.expect(self.layout.place(body, pose), 0.0)).find(fits)
    }

    /// After a free flight of `age` seconds from its start.
    fn expect(&self, start: Placed, age: f64) -> Expected {
        let body = &self.layout.bodies[start.body];
        let ground = self.scatters[start.body].and_then(|it| it.ground.as_ref());
        let margin = ground.map_or(0.0, |it| it.gap / 2.0);
        if !matches!(body.role, Role::Loose) {
            return Expected { placed: start, shift: margin, turn: 0.0 };
        }
        let (vary, mut placed) = (&body.vary, start);
        let flown = (body.velocity + self.layout.scene.blueprint().gravity * (age / 2.0)) * age;
        placed.center += flown;
        placed.pose.translation.vector += flown;
        let swing = vary.rotation.norm().min(2.0) * body.mass.center.norm();
        let angle = vary.rotation.norm() + (body.spin.norm() + vary.spin.norm()) * age;
        let shift = vary.position.norm() + vary.velocity.norm() * age + swing + margin;
        Expected { placed, shift, turn: angle.min(1.0) * placed.radius }
    }

    /// Two copies stay apart in every world. Against the set it is enough that a copy is clear as written, since
    /// it may be meant to lie on a table.
    fn are_apart(&self, copy: &Expected, other: &Expected, time: f64) -> bool {
        let (a, b) = (&copy.placed, &other.placed);
        let both_vary = self.scatters[b.body].is_some();
        let [shift, turn] =
            if both_vary { [copy.shift + other.shift, copy.turn + other.turn] } else { [0.0; 2] };
        if a.least_gap(b) >= shift || !self.layout.can_touch(a.body, b.body, time) {
            return true;
        }
        let play = RESTING * a.radius.min(b.radius);
        let needed = if both_vary { shift + turn } else { -play };
        let encloses = |outer: &Placed, inner: &Placed| {
            outer.radius > inner.radius && self.layout.scene.encloses(outer.body, &outer.pose, inner.center)
        };
        self.layout.gap(a, b, needed + 2.0 * play) >= needed && !encloses(b, a) && !encloses(a, b)
    }

    /// How long a body flies before it meets a fixed one, as far as that matters to those born by `last_birth`.
    fn flight(&self, body: usize, fixed: &[usize], last_birth: f64) -> f64 {
        let own = &self.layout.bodies[body];
        // One that was put down by hand may be lying on another that is loose.
        let lies = self.scatters[body].is_none() && own.velocity == Vector3::zeros();
        if lies || !matches!(own.role, Role::Loose) {
            return 0.0;
        }
        let (start, gravity) = (self.layout.at(body, own.born), self.layout.scene.blueprint().gravity);
        let mut age = 0.0;
        for _ in 0..FLIGHT_STEPS {
            if own.born + age >= last_birth {
                break;
            }
            let now = self.expect(start, age).placed;
            let reach = (now.center - start.center).norm().max(2.0 * now.radius);
            let set = fixed.iter().filter(|&&it| self.flights[it].is_some() || self.scatters[it].is_none());
            let set = set.filter(|&&it| self.layout.can_touch(body, it, own.born + age));
            let gap =
                set.map(|&it| self.layout.gap(&now, &self.layout.at(it, 0.0), reach)).fold(reach, f64::min);
            if gap <= RESTING * now.radius {
                return age;
            }
            // The time in which it could cover that way, if gravity pulled straight along it.
            let (way, speed) = (gap.max(now.radius / 4.0), (own.velocity + gravity * age).norm());
            age += 2.0 * way / (speed + (speed * speed + 2.0 * gravity.norm() * way).sqrt());
        }
        f64::INFINITY
    }
}

impl Scatter {
    fn draw(&self, key: u64, written: &Isometry3<f64>) -> Isometry3<f64> {
        let position = match self.region {
            Region::Box { min, max } => {
                (min + max) / 2.0 + ((max - min) / 2.0).component_mul(&in_cube(mix(key, 0)))
            }
            Region::Sphere { center, radius } => center + in_ball(mix(key, 0)) * radius,
            Region::Frustum { .. } => written.translation.vector,
        };
        if let (Some(_), Region::Box { max, .. }) = (&self.ground, &self.region) {
            let heading = UnitQuaternion::new(Vector3::y() * (TAU * fraction_of(mix(key, 1))));
            let above = Vector3::new(position.x, max.y, position.z);
            return Isometry3::from_parts(above.into(), heading * written.rotation);
        }
        // The direction of a point in the four-dimensional ball is an even draw among rotations.
        let turned = || UnitQuaternion::new_normalize(Quaternion::from(in_ball::<4>(mix(key, 1))));
        Isometry3::from_parts(position.into(), if self.turns { turned() } else { written.rotation })
    }
}

/// Each coordinate from −1 to 1.
fn in_cube<const N: usize>(key: u64) -> SVector<f64, N> {
    SVector::from_fn(|axis, _| 2.0 * fraction_of(mix(key, axis as u64)) - 1.0)
}

fn in_ball<const N: usize>(key: u64) -> SVector<f64, N> {
    let is_inside = |point: &SVector<f64, N>| (1e-12..=1.0).contains(&point.norm_squared());
    (0..).map(|attempt| in_cube(mix(key, attempt))).find(is_inside).unwrap_or_else(|| in_cube(key))
}
