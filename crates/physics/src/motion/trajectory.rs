//! One smooth piece of a body's motion, as polynomials in the time since it began.
//!
//! Nothing steps a body along: its motion is read at any moment, until an event gives it another.

use super::Inertia;
use crate::math::{Mat3, Pose, Quat, Real, Twist, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory<T = f64> {
    pub start: T,
    /// The point of the body's own frame that follows `path`: its centre of mass, or a keyed body's origin.
    pub center: Vec3,
    pub path: [Vec3<T>; 3],
    /// The slope of `path`, except while an overlap is pushed out or a heap is stepped: those move a body
    /// without giving it speed.
    pub velocity: [Vec3<T>; 2],
    /// The rotation at the start.
    pub rotation: Quat<T>,
    /// The rotation vector since the start, from its linear term up.
    pub turn: [Vec3<T>; 4],
    pub spin: [Vec3<T>; 4],
    /// Whether `turn` and `spin` solve Euler's equations, along the body's own axes. If not, they are
    /// along the world's, and the spin changes evenly.
    pub tumbles: bool,
}

/// Where a body is at one moment, and how fast that is changing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingPose {
    pub pose: Pose,
    pub center: Vec3,
    pub rate: Twist,
}

impl<T: Real> Trajectory<T> {
    /// A body at rest, with its own point `center` at `position`.
    #[inline(always)]
    pub fn still(start: T, center: Vec3, position: Vec3<T>, rotation: Quat<T>) -> Self {
        Self {
            start,
            center,
            path: [position, Vec3::zero(), Vec3::zero()],
            velocity: const { [Vec3::zero(); 2] },
            rotation,
            turn: const { [Vec3::zero(); 4] },
            spin: const { [Vec3::zero(); 4] },
            tumbles: false,
        }
    }

    /// Gives it a constant acceleration, from the same place. The rotation is the Magnus series of the spin.
    #[inline(always)]
    pub fn accelerate(&mut self, twist: &Twist<T>, acceleration: &Twist<T>) {
        wide!({
            let (spin, rate) = (twist.angular, acceleration.angular);
            (self.path[1], self.path[2]) = (twist.linear, acceleration.linear.scaled(0.5));
            self.velocity = [twist.linear, acceleration.linear];
            (self.turn[0], self.turn[1], self.turn[2]) =
                (spin, rate.scaled(0.5), rate.cross(spin).scaled(1.0 / 12.0));
            (self.spin[0], self.spin[1]) = (spin, rate);
        })
    }

    /// From the same place, at a steady twist.
    pub fn moving(mut self, twist: &Twist<T>) -> Self {
        self.accelerate(twist, &Twist::zero());
        self
    }

    /// Makes its spin follow Euler's equations, by their Taylor series. `spin` and `forced` (the torque
    /// over the inertia) are along the body's own axes. The error grows with the fifth power of the turn.
    #[inline]
    pub fn tumble(&mut self, inertia: &Inertia, spin: Vec3<T>, forced: Vec3<T>) {
        let (w0, l0) = (spin, inertia.momentum(spin));
        let w1 = inertia.spin(l0.cross(w0)) + forced;
        let l1 = inertia.momentum(w1);
        let l2 = (l0.cross(w1) + l1.cross(w0)).scaled(0.5);
        let w2 = inertia.spin(l2);
        let w3 = inertia.spin(l0.cross(w2) + l1.cross(w1) + l2.cross(w0)).scaled(1.0 / 3.0);
        let magnus = |w: Vec3<T>, order: f64, before: Vec3<T>| {
            w.scaled(1.0 / order) + w0.cross(before).scaled(1.0 / 12.0)
        };
        self.turn = [w0, w1.scaled(0.5), magnus(w2, 3.0, w1), magnus(w3, 4.0, w2)];
        self.spin = [w0, w1, w2, w3];
        self.tumbles = true;
    }

    /// Makes the pose move at one steady rate, whatever the velocity does.
    #[inline]
    pub fn glide(&mut self, rate: &Twist<T>) {
        let zero = Vec3::zero();
        (self.path[1], self.path[2], self.turn) = (rate.linear, zero, [rate.angular, zero, zero, zero]);
    }

    /// Adds a position correction, which moves the body and leaves its velocity alone.
    #[inline]
    pub fn correct(&mut self, rate: &Twist<T>) {
        self.path[1] += rate.linear;
        self.turn[0] +=
            if self.tumbles { self.rotation.inverse().rotate(rate.angular) } else { rate.angular };
    }

    #[inline]
    pub fn position(&self, time: T) -> Vec3<T> {
        polynomial::<3, _>(&self.path, time - self.start)
    }

    /// The position of `center`, and the rotation.
    #[inline(always)]
    pub fn place(&self, time: T) -> (Vec3<T>, Quat<T>) {
        let elapsed = time - self.start;
        let rotation = if self.tumbles {
            self.rotation * Quat::exp(polynomial::<4, _>(&self.turn, elapsed) * elapsed)
        } else {
            Quat::exp(polynomial::<3, _>(&self.turn, elapsed) * elapsed) * self.rotation
        };
        (self.position(time), rotation)
    }

    /// The velocity of `center` and the spin, given the rotation at that time.
    #[inline]
    pub fn twist(&self, time: T, rotation: &Mat3<T>) -> Twist<T> {
        let elapsed = time - self.start;
        let angular = if self.tumbles {
            *rotation * polynomial::<4, _>(&self.spin, elapsed)
        } else {
            polynomial::<2, _>(&self.spin, elapsed)
        };
        Twist { linear: polynomial::<2, _>(&self.velocity, elapsed), angular }
    }

    pub fn map<U: Real>(&self, f: impl Fn(T) -> U + Copy) -> Trajectory<U> {
        let each = |vector: Vec3<T>| vector.map(f);
        Trajectory {
            start: f(self.start),
            center: self.center,
            path: self.path.map(each),
            velocity: self.velocity.map(each),
            rotation: self.rotation.map(f),
            turn: self.turn.map(each),
            spin: self.spin.map(each),
            tumbles: self.tumbles,
        }
    }
}

impl Trajectory {
    /// The rate of change of `position`.
    #[inline]
    pub fn slope(&self, time: f64) -> Vec3 {
        self.path[1] + self.path[2] * (2.0 * (time - self.start))
    }

    #[inline]
    pub fn frame(&self, time: f64) -> MovingPose {
        if time == self.start { self.first_frame() } else { self.later_frame(time) }
    }

    /// The frame at any time but the start.
    #[inline(always)]
    pub fn later_frame(&self, time: f64) -> MovingPose {
        let (center, rotation) = self.place(time);
        let (pose, elapsed) = (Pose::about(self.center, center, &rotation), time - self.start);
        let angular = if self.tumbles {
            pose.rotation * (polynomial::<4, _>(&self.spin, elapsed) + (self.turn[0] - self.spin[0]))
        } else {
            self.turn[0] + self.turn[1] * (2.0 * elapsed)
        };
        MovingPose { pose, center, rate: Twist { linear: self.slope(time), angular } }
    }

    /// The frame at the start, which needs no series.
    #[inline]
    fn first_frame(&self) -> MovingPose {
        let pose = Pose::about(self.center, self.path[0], &self.rotation);
        let angular = if self.tumbles { pose.rotation * self.turn[0] } else { self.turn[0] };
        MovingPose { pose, center: self.path[0], rate: Twist { linear: self.path[1], angular } }
    }

    pub fn is_still(&self) -> bool {
        [self.path[1], self.path[2], self.turn[0], self.turn[1]].iter().all(|&term| term == Vec3::ZERO)
    }

    /// Whether it, and its squares, can be computed.
    pub fn is_finite(&self) -> bool {
        let terms =
            self.path.iter().chain(&self.turn).chain([&self.velocity[1], &self.spin[1], &self.rotation.v]);
        terms.fold(Vec3::ZERO, |sum, term| sum + term.abs()).norm_squared().is_finite()
    }
}

impl MovingPose {
    /// The velocity of the body's point that is at a place in the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.rate.at(point - self.center)
    }
}

/// The sum of the first `N` terms.
#[inline]
fn polynomial<const N: usize, T: Real>(terms: &[Vec3<T>], x: T) -> Vec3<T> {
    wide!({
        let mut sum = terms[N - 1];
        for &term in terms[..N - 1].iter().rev() {
            sum = sum * x + term;
        }
        sum
    })
}
