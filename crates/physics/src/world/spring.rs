//! Springs and dampers, as soft rows of the solver.

use std::ops::Range;

use super::island::Island;
use crate::JointSpring;
use crate::math::Real;
use crate::solver::{Bound, Row};

/// The most of its cycle, in radians, that a soft limit may go round in a step under the midpoint rule. It is met
/// part of the way through a step, and that rule would throw a body back from a stiffer one faster than it came.
const SOFT_TURN: f64 = 0.5;

impl<T: Real> Island<T> {
    /// Gives a row the impulse of a spring and a damper over the step, by the step's own rule. `stretch` is at the
    /// step's start, `stiffness` is the spring's in this world, and `locked` are the rows that hold its joint.
    pub fn spring_row(
        &self,
        row: Row<T>,
        spring: &JointSpring,
        stiffness: T,
        stretch: T,
        locked: Range<usize>,
    ) -> Option<Row<T>> {
        let (step, mass) = (self.step, row.prepared(&self.solver.mobilities, &self.solver.rows[locked]).mass);
        let scale = if spring.per_mass { mass } else { T::constant(1.0) };
        let (stiffness, damping) = (stiffness * scale, scale * spring.damping);
        let least = |a: T, b: T| if a.value() < b.value() { a } else { b };
        // Beside the stretch, the force goes by the speeds at the step's start and end, with these weights.
        let (early, late) = if self.roster.is_batched {
            (T::zero(), stiffness * step + damping)
        } else {
            let most = mass * (SOFT_TURN * SOFT_TURN / (step * step));
            let midway = if row.bound == Bound::Limit { least(stiffness, most) } else { stiffness };
            let elastic = (stiffness - midway * 0.5) * (0.5 * step);
            // Any more would turn the speed round in each step, where a strong damper should stop it.
            let early = least(damping * 0.5, mass * (1.0 / step));
            (elastic + early, elastic + damping - early)
        };
        (late.value() > 0.0).then(|| {
            let speed = row.jacobian.of(row.bodies.map(|slot| &self.members[slot].twist));
            let target = (damping * spring.speed - stiffness * stretch - early * speed) * late.recip();
            Row::new(row.bodies, row.jacobian, row.bound, target).softened((late * step).recip())
        })
    }
}
