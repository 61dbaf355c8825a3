//! How hard the solver works.
//!
//! A load passes through one body in a sweep, and through a light one under a heavy one only in part. So the
//! effort follows the island's height and the ratio of its masses, and not its size: a wide heap costs the
//! same for each body, and a tower gets what it needs to stand.

use super::World;
use crate::Scene;
use crate::math::Real;
use crate::recording::Regime;
use crate::solver::Effort;

/// The tolerance for a body on the ground, as a share of its natural speed. Errors add up, and lever each
/// other, along a stack, so it is divided by the square of the height.
const TOLERANCE: f64 = 2e-4;

/// The tolerance grows by this share of the island's typical speed; in a crowd, by the second.
const SPEED_TOLERANCE: [f64; 2] = [1e-3, 1e-2];

/// A body is astir if it is faster than this share of the natural speed; an island, if a quarter of its bodies are.
const ASTIR: f64 = 0.05;

/// Contacts need only be exact as they come to rest. While astir, they get this many sweeps for each level.
const ASTIR_SWEEPS: f64 = 4.0;

/// The most levels that bodies which fall into an island count for, before they have links.
const FALLING_LEVELS: usize = 2;

/// Otherwise the solver gets this many, times the square of the height.
const CALM_SWEEPS: f64 = 8.0;

/// However tall the island, a solve relaxes no more constraints than this in all.
const MOST_WORK: usize = 400_000;

/// The sweeps that a crowd may always take, and that any other island may.
const LEAST_SWEEPS: [usize; 2] = [12, 32];

impl<T: Real> World<T> {
    /// For the constraints that the solver now holds.
    #[inline]
    pub(super) fn effort(&self, scene: &Scene) -> Effort {
        let (island, is_crowd) = (&*self.island, self.island.roster.regime == Regime::Crowded);
        let (mut natural, mut lightest, mut heaviest) = (f64::INFINITY, f64::INFINITY, 0.0_f64);
        let (mut astir, mut pace, mut thinness) = (0, 0.0, 1.0_f64);
        for (body, member) in island.simulated() {
            let model = &scene.bodies[body];
            let speed = member.twist.value().top_speed(model.radius) / model.scale.speed;
            (natural, lightest, heaviest) =
                (natural.min(model.scale.speed), lightest.min(model.mass), heaviest.max(model.mass));
            astir += usize::from(speed > ASTIR);
            pace += speed.min(1.0);
            thinness = thinness.max(model.scale.thinness);
        }
        let count = island.roster.bodies.len();
        // An error that a crate would never show takes one card through another.
        let care = if count > 1 { thinness } else { 1.0 };
        // Joints that are stepped smoothly are always solved in full, so that a chain keeps its energy.
        let is_astir = 4 * astir >= count && (island.joints.is_empty() || is_crowd);
        // Still newcomers may all stand on each other, as a tower does at the start. Falling ones are spread wide.
        let newcomers = island.roster.newcomers.min(if is_astir { FALLING_LEVELS } else { usize::MAX });
        let height = (island.roster.height + newcomers) as f64;
        let of_speed = pace / count as f64 * SPEED_TOLERANCE[usize::from(is_crowd && is_astir)];
        let sweeps = (heaviest / lightest).sqrt()
            * height
            * if is_astir { ASTIR_SWEEPS } else { CALM_SWEEPS * height };
        let constraints = 1 + island.solver.contacts.len() + island.solver.rows.len() / 3;
        Effort {
            tolerance: natural / care
                * if is_crowd && is_astir {
                    TOLERANCE + of_speed
                } else {
                    (TOLERANCE + of_speed) / (height * height)
                },
            sweeps: ((sweeps.max(LEAST_SWEEPS[0] as f64) * care.sqrt()) as usize)
                .min(MOST_WORK / constraints)
                .max(LEAST_SWEEPS[usize::from(!is_crowd)]),
        }
    }
}
