//! Noticing the blows and the loads that may break something. A step only notes them, and `breaking` does the rest.

use super::WorldState;
use crate::Scene;
use crate::continuous::Event;
use crate::math::{Pose, Real, Vec3};
use crate::scene::Strike;

/// A point strikes with the fastest of its pair if it closes at this share of that one's speed.
const TOGETHER: f64 = 0.8;

/// A keyed body that has no mass of its own strikes an anchored cluster as one this many times its lightest piece.
const KEYED_MASS: f64 = 30.0;

/// Two bodies that are about to strike each other hard enough to break one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blow {
    pub bodies: [usize; 2],
    pub point: Vec3,
    /// From the second body to the first.
    pub normal: Vec3,
    pub speed: f64,
    /// The reduced mass at the point.
    pub mass: f64,
    /// For each body, whether it may break.
    pub threatens: [bool; 2],
}

/// What must break before the world goes on. It is empty between events.
#[derive(Debug, Default)]
pub(crate) struct Stresses {
    pub blows: Vec<Blow>,
    /// The joint that is furthest over its limit, and by what factor. The others may hold once it has gone.
    pub overload: Option<(usize, f64)>,
}

impl Stresses {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.blows.is_empty() && self.overload.is_none()
    }

    /// Notes the force on a joint, and says whether that is too much for it.
    pub fn load(&mut self, scene: &Scene, joint: usize, force: f64) -> bool {
        let excess = scene.blueprint().joints[joint].breaks_under.map_or(0.0, |most| force / most);
        if excess > self.overload.map_or(1.0, |(_, worst)| worst) {
            self.overload = Some((joint, excess));
        }
        excess > 1.0
    }
}

impl<T: Real> WorldState<T> {
    /// Notes the blow of an event that is a hit, and says whether that takes the place of its step.
    pub fn note_hit(&mut self, scene: &Scene, event: Event, now: f64) -> bool {
        let Event::Hit(index) = event else { return false };
        let pair = &self.detector.pairs[index];
        let (bodies, speed) = (pair.bodies, pair.hit.map_or(0.0, |hit| hit.speed));
        if bodies.iter().any(|&body| speed > scene.bodies[body].breaks_at)
            && self.detector.update_manifold(scene, index, now)
        {
            let pair = &self.detector.pairs[index];
            let frames = bodies.map(|body| self.detector.proxies[body].frame(now));
            let near = pair.manifold.distance.max(0.0) + pair.scale.slop;
            let touching = pair.manifold.features.iter().map(|it| it.proximity).filter(|it| it.gap <= near);
            let points = touching.map(|it| {
                let velocity = frames[0].velocity_at(it.point) - frames[1].velocity_at(it.point);
                (it.point, it.normal, -velocity.dot(it.normal))
            });
            let blow = self.blow(scene, bodies, now, points);
            self.stresses.0.blows.extend(blow);
        }
        // Keyframes go on through whatever they do not break.
        let is_keyed = !bodies.iter().any(|&body| self.detector.proxies[body].is_simulated());
        if is_keyed {
            self.detector.pairs[index].cancel_hit();
        }
        is_keyed || !self.stresses.0.blows.is_empty()
    }

    /// The blow of a pair's points, each with its normal and its speed of approach, if it may break either body.
    pub fn blow(
        &self,
        scene: &Scene,
        bodies: [usize; 2],
        now: f64,
        points: impl Iterator<Item = (Vec3, Vec3, f64)> + Clone,
    ) -> Option<Blow> {
        let (_, normal, speed) = points.clone().reduce(|a, b| if b.2 > a.2 { b } else { a })?;
        let striking = points.filter(|it| it.2 >= TOGETHER * speed);
        let (sum, count) = striking.fold((Vec3::ZERO, 0.0), |(sum, count), it| (sum + it.0, count + 1.0));
        let point = sum * (1.0 / count);
        let compliance: f64 =
            bodies.iter().map(|&body| self.compliance(scene, body, now, point, normal)).sum();
        let mass = if compliance > 0.0 { 1.0 / compliance } else { self.keyed_mass(scene, bodies) };
        let threatens = bodies.map(|body| {
            let model = &scene.bodies[body];
            // What is left of a cluster takes the same impact again, which must not count twice.
            (compliance == 0.0 || self.bodies[body].struck_at != now)
                && model
                    .cluster
                    .as_ref()
                    .is_some_and(|it| Strike::can_free([mass, speed], it.lightest, model.breaks_at))
        });
        threatens.contains(&true).then_some(Blow { bodies, point, normal, speed, mass, threatens })
    }

    /// The change of speed that a unit of impulse gives a point of a body.
    fn compliance(&self, scene: &Scene, body: usize, now: f64, point: Vec3, normal: Vec3) -> f64 {
        let proxy = &self.detector.proxies[body];
        if !proxy.is_simulated() {
            return 0.0;
        }
        let frame = proxy.frame(now);
        let moment = frame.pose.own_direction((point - frame.center).cross(normal));
        self.bodies[body].inverse_mass.value() * (1.0 + moment.dot(scene.bodies[body].inertia.spin(moment)))
    }

    /// The mass behind a blow that keyframes give: that of the body which moves.
    fn keyed_mass(&self, scene: &Scene, bodies: [usize; 2]) -> f64 {
        let mover = bodies[usize::from(self.detector.proxies[bodies[0]].bounds.is_still)];
        let pieces = bodies.iter().filter_map(|&body| scene.bodies[body].cluster.as_ref());
        scene.bodies[mover].mass.max(KEYED_MASS * pieces.map(|it| it.lightest).fold(0.0, f64::max))
    }

    /// A body's pose, without derivatives.
    pub fn pose(&self, body: usize, now: f64) -> Pose {
        self.detector.proxies[body].frame(now).pose
    }

    /// The bodies that a touch at a point is recorded for: of a cluster, the one that is there.
    #[inline]
    pub fn touchers(&self, scene: &Scene, bodies: [usize; 2], now: f64, point: Vec3) -> [usize; 2] {
        bodies.map(|body| {
            let cluster = scene.bodies[body].cluster.as_ref();
            cluster
                .and_then(|it| it.nearest(self.pose(body, now).own_point(point)))
                .map_or(body, |it| it.representative)
        })
    }
}
