//! One point of contact, with Coulomb friction.
//!
//! The impulse is a vector along the world's axes and the friction cone is round. There is no tangent
//! basis, so friction is the same in every direction, and last step's impulse needs no conversion.

use super::{Convergence, Mobility};
use crate::math::{Mat3, Real, Twist, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactConstraint<T> {
    /// The caller's index of the contact.
    pub source: usize,
    pub bodies: [usize; 2],
    /// Whether the second body is fixed, and can be left out of the sums.
    pub is_grounded: bool,
    /// From each body's centre of mass to the point.
    pub arms: [Vec3<T>; 2],
    pub normal: Vec3<T>,
    pub friction: T,
    /// The relative velocity at which it neither presses nor slips.
    pub target: Vec3<T>,
    /// The impulse so far, on the first body.
    pub impulse: Vec3<T>,
    /// The part of the impulse along the normal.
    pub normal_impulse: T,
    /// The change of normal speed for a unit of normal impulse.
    pub compliance: f64,
    pub(super) normal_mass: T,
    /// The change of relative velocity for a unit of impulse, and the inverse of that.
    response: Mat3<T>,
    mass: Mat3,
    /// That change for a unit of impulse along the normal.
    normal_response: Vec3<T>,
    /// One number for all directions of slip: a matrix here would turn friction away from the slip.
    slip_mass: T,
}

impl<T: Real> ContactConstraint<T> {
    #[inline(always)]
    pub fn new(
        source: usize,
        bodies: [usize; 2],
        is_grounded: bool,
        arms: [Vec3<T>; 2],
        normal: Vec3<T>,
        friction: T,
        mobilities: &[Mobility<T>],
    ) -> Self {
        wide!({
            let mut response = point_response(&mobilities[bodies[0]], arms[0]);
            if !is_grounded {
                response += point_response(&mobilities[bodies[1]], arms[1]);
            }
            let normal_response = response * normal;
            let compliance = normal.dot(normal_response);
            Self {
                source,
                bodies,
                is_grounded,
                arms,
                normal,
                friction,
                target: Vec3::zero(),
                impulse: Vec3::zero(),
                normal_impulse: T::zero(),
                compliance: compliance.value(),
                normal_mass: compliance.recip(),
                response,
                mass: response.map(|column| column.value()).symmetric_inverse(),
                normal_response,
                slip_mass: (response.trace() - compliance).recip() * 2.0,
            }
        })
    }

    /// Starts from an impulse, unless that pulls.
    #[inline]
    pub fn warm_start(&mut self, impulse: Vec3<T>) {
        let normal_impulse = impulse.dot(self.normal);
        if normal_impulse.value() > 0.0 {
            (self.impulse, self.normal_impulse) = (impulse, normal_impulse);
        }
    }

    /// The first body's velocity relative to the second's, at the point.
    #[inline]
    pub fn velocity(&self, twists: &[Twist<T>]) -> Vec3<T> {
        wide!({
            let first = twists[self.bodies[0]].at(self.arms[0]);
            if self.is_grounded { first } else { first - twists[self.bodies[1]].at(self.arms[1]) }
        })
    }

    /// The same without derivatives.
    #[inline]
    fn plain_velocity(&self, twists: &[Twist<T>]) -> Vec3 {
        let of = |side: usize| twists[self.bodies[side]].value().at(self.arms[side].value());
        if self.is_grounded { of(0) } else { of(0) - of(1) }
    }

    /// That velocity along the normal. It is negative as the contact closes.
    #[inline]
    pub fn speed(&self, twists: &[Twist<T>]) -> f64 {
        self.normal.value().dot(self.plain_velocity(twists))
    }

    #[inline(always)]
    pub(super) fn apply(&self, impulse: Vec3<T>, twists: &mut [Twist<T>], mobilities: &[Mobility<T>]) {
        wide!({
            let [a, b] = self.bodies;
            twists[a] += mobilities[a].response_at(self.arms[0], impulse);
            if !self.is_grounded {
                twists[b] -= mobilities[b].response_at(self.arms[1], impulse);
            }
        })
    }

    /// Improves the impulse, and returns the square of its change.
    #[inline]
    pub(super) fn relax(&mut self, twists: &mut [Twist<T>], mobilities: &[Mobility<T>]) -> f64 {
        wide!({
            if self.is_idle(twists) {
                return 0.0;
            }
            let (error, before) = (self.velocity(twists) - self.target, self.impulse);
            if !self.stick(error) {
                self.slip(error);
            }
            let change = self.impulse - before;
            self.apply(change, twists, mobilities);
            change.value().norm_squared()
        })
    }

    /// Solves it when it is the only constraint, applying the impulse to the bodies only once.
    #[inline]
    pub(super) fn solve_alone(
        &mut self,
        twists: &mut [Twist<T>],
        mobilities: &[Mobility<T>],
        convergence: Convergence,
    ) {
        wide!({
            if self.is_idle(twists) {
                return;
            }
            let (mut error, first) = (self.velocity(twists) - self.target, self.impulse);
            if !self.stick(error) {
                let tolerance = convergence.tolerance / self.compliance;
                for _ in 0..convergence.sweeps {
                    let before = self.impulse;
                    self.slip(error);
                    if (self.impulse - before).value().norm_squared() < tolerance * tolerance {
                        break;
                    }
                    error += self.response * (self.impulse - before);
                }
            }
            self.apply(self.impulse - first, twists, mobilities);
        })
    }

    #[inline]
    fn is_idle(&self, twists: &[Twist<T>]) -> bool {
        self.normal_impulse.value() == 0.0
            && (self.plain_velocity(twists) - self.target.value()).dot(self.normal.value()) >= 0.0
    }

    /// Takes the impulse that removes the whole error, if friction allows it. Only then are its derivatives worked out.
    #[inline(always)]
    fn stick(&mut self, error: Vec3<T>) -> bool {
        let change = self.mass * error.value();
        let impulse = self.impulse.value() - change;
        let (pressed, friction) = (impulse.dot(self.normal.value()), self.friction.value());
        let holds = pressed > 0.0
            && friction > 0.0
            && impulse.norm_squared() < (1.0 + friction * friction) * pressed * pressed;
        if holds {
            // The change solves `response · change = error`, so its derivatives need none of the inverse's.
            let slopes = || self.mass.apply(error - self.response.of_constant(change));
            self.impulse -= if T::IS_DUAL { slopes().with_value(change) } else { change.lift() };
            self.normal_impulse = self.impulse.dot(self.normal);
        }
        holds
    }

    /// Solves the normal impulse, and then the friction that it allows.
    #[inline(always)]
    fn slip(&mut self, error: Vec3<T>) {
        let normal_impulse = self.normal_impulse - error.dot(self.normal) * self.normal_mass;
        if normal_impulse.value() <= 0.0 {
            (self.impulse, self.normal_impulse) = (Vec3::zero(), T::zero());
            return;
        }
        let slip = error + self.normal_response * (normal_impulse - self.normal_impulse);
        let mut friction = (self.impulse - slip * self.slip_mass).across(self.normal);
        let (squared, most) = (friction.norm_squared(), self.friction * normal_impulse);
        if squared.value() >= most.value() * most.value() {
            friction =
                if squared.value() > 0.0 { friction * (most * squared.sqrt().recip()) } else { Vec3::zero() };
        }
        (self.impulse, self.normal_impulse) = (self.normal * normal_impulse + friction, normal_impulse);
    }
}

/// How a body's point at `arm` answers an impulse there: 1/m − [arm]× I⁻¹ [arm]×.
#[inline]
fn point_response<T: Real>(mobility: &Mobility<T>, arm: Vec3<T>) -> Mat3<T> {
    wide!({
        let Mat3 { x, y, z } = &mobility.inverse_inertia;
        let turned = Mat3 { x: x.cross(arm), y: y.cross(arm), z: z.cross(arm) };
        let mut response = Mat3 {
            x: turned.y * arm.z - turned.z * arm.y,
            y: turned.z * arm.x - turned.x * arm.z,
            z: turned.x * arm.y - turned.y * arm.x,
        };
        response.x.x += mobility.inverse_mass;
        response.y.y += mobility.inverse_mass;
        response.z.z += mobility.inverse_mass;
        response
    })
}
