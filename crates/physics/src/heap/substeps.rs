//! The solve: velocities in substeps, and then positions.
//!
//! Contacts are rigid. An impulse that is warm started and relaxed acts as a very stiff spring, whose rest point moves
//! until it bears its load, so nothing sags for long. What does sink is lifted by the solve of positions, which gives
//! no body any speed.

use super::blocks::Pass;
use super::colouring::Backing;
use super::manifold::GRAIN;
use super::{HeapStepper, Surroundings};
use crate::math::{Real, SharedTwist, Twist, Vec3};
use crate::solver::{Convergence, Level, conjugate_weight};
use crate::stats::{Count, Stage};

/// The tolerance of a heap at rest, as a share of the natural speed of its smallest body.
const TOLERANCE: f64 = 1e-4;

/// It grows by this share of the root of the mean square of its bodies' speeds.
const SPEED_TOLERANCE: f64 = 2e-2;

/// The most sweeps in a substep, if all bodies weigh the same. It grows with the root of the ratio of their masses.
const SWEEPS: f64 = 3.0;

/// In a heap that moves at this share of its natural speed, it grows only with the fourth root.
const BRISK: f64 = 0.1;

/// A heap of few manifolds may take more, up to `SMALL_SWEEPS`, so long as it relaxes no more than this in all.
const SMALL_WORK: usize = 64;
const SMALL_SWEEPS: usize = 16;

/// The most sweeps in any case. A structure whose contacts have no forces yet may take them all, to find those that
/// hold it up before it has moved.
const MOST_SWEEPS: usize = 1000;

/// It is then solved to this share of the tolerance, since errors lever each other up a tall one.
const COLD_TOLERANCE: f64 = 0.03;

/// Plain sweeps, which are all that a warm start needs, before conjugate directions join in.
const PLAIN_SWEEPS: usize = 3;

/// Positions are solved to this many slops.
const POSITION_TOLERANCE: f64 = 0.5;

/// A body that keyframes press on may sink this many slops into the scenery in a step, or else its contacts with the
/// scenery are relaxed again, this many times at most.
const SINKING: f64 = 0.25;
const SCENERY_SWEEPS: usize = 24;

/// A push out of a keyed body is stuck if it falls short by this many slops.
const STUCK: f64 = 10.0;

/// Bodies that touched keep doing so until they are this many slops apart.
const PARTED: f64 = 10.0;

/// Bodies that are worth a thread's task.
pub(super) const BODY_GRAIN: usize = 512;

/// How hard a step's solves try.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effort {
    tolerance: f64,
    sweeps: usize,
    /// Whether it is still, or mostly so, with contacts that have yet to be given a force.
    is_cold: bool,
    /// The least slop of any body.
    slop: f64,
}

impl<T: Real> HeapStepper<T> {
    pub(super) fn solve_velocities(&mut self, cx: &mut Surroundings<T>) {
        self.prepare(cx);
        for substep in 0..self.substeps {
            self.add_joints(cx);
            let Effort { tolerance, sweeps, is_cold, .. } = self.effort;
            let (tolerance, sweeps) = if is_cold && substep == 0 {
                (COLD_TOLERANCE * tolerance, MOST_SWEEPS)
            } else {
                (tolerance, sweeps)
            };
            self.solve(cx, Level::Velocity, Convergence { tolerance, sweeps });
            self.run(Pass::Advance(self.system.step));
            self.advance(cx, substep + 1 == self.substeps);
        }
        cx.stats.lap(Stage::Substeps);
        self.store(cx);
        cx.stats.lap(Stage::Rows);
    }

    /// Gives the bodies a substep of their forces, makes the rows, and applies the impulses that those start with.
    #[inline(never)]
    fn prepare(&mut self, cx: &mut Surroundings<T>) {
        let (scene, system) = (cx.scene, &mut self.system);
        system.step = self.step;
        system.find_joints(scene, cx.world);
        system.find_midpoints(scene, cx.world, false);
        system.apply_forces(scene, cx.world, cx.inputs);
        system.load_bodies(scene, cx.world, |member| &member.now);
        system.step = self.step / self.substeps as f64;
        system.damp_mobilities(scene);
        let (slots, step, substep) = (&self.slots, self.step, system.step);
        self.threads.each(&mut system.members, BODY_GRAIN, |slot, member| {
            member.predicted = member.twist;
            let Some(body) = member.body.filter(|_| slots[slot].is_moved) else { return };
            let (inertia, rotation) = (&scene.bodies[body].inertia, &member.now.pose.rotation);
            if !inertia.has_steady_spin {
                let change = inertia.gyroscopic_change(rotation, member.twist.angular, step);
                member.acceleration.angular += change.scaled(1.0 / step);
            }
            member.predicted += member.acceleration.scaled(substep);
        });
        self.twists.clear();
        self.twists.extend(system.members.iter().map(|member| T::Shared::new(&member.predicted)));
        self.previous.clear();
        self.previous.extend(system.members.iter().map(|member| member.twist));
        self.shifts.clear();
        self.shifts.resize(slots.len(), Twist::zero());
        self.find_connected(cx);
        self.effort = self.effort(cx);
        cx.stats.lap(Stage::Members);
        self.blocks.load(&self.colouring, &self.heap.contacts, &self.system, self.threads);
        self.run(Pass::WarmStart);
        cx.stats.lap(Stage::Rows);
    }

    fn effort(&self, cx: &Surroundings<T>) -> Effort {
        let (mut natural, mut slop, mut thinness) = (f64::INFINITY, f64::INFINITY, 1.0_f64);
        let (mut lightest, mut heaviest, mut speeds) = (f64::INFINITY, 0.0_f64, 0.0);
        for (body, member) in self.system.simulated() {
            let (model, twist) = (&cx.scene.bodies[body], member.twist.value());
            (natural, slop) = (natural.min(model.scale.speed), slop.min(model.scale.slop));
            (lightest, heaviest) = (lightest.min(model.mass), heaviest.max(model.mass));
            thinness = thinness.max(model.scale.thinness);
            let speed =
                twist.linear.norm_squared() + twist.angular.norm_squared() * model.radius * model.radius;
            speeds += speed.min(model.scale.speed * model.scale.speed);
        }
        let count = self.system.bodies.len();
        let speed = (speeds / count as f64).sqrt();
        // An error that a crate would never show takes one card through another.
        let care = if count > 1 { thinness } else { 1.0 };
        // While a heap moves, what a heavy body presses in is soon lifted again.
        let ratio = if speed > BRISK * natural { (heaviest / lightest).sqrt() } else { heaviest / lightest };
        let work = self.colouring.manifolds() + self.system.joints.len();
        let sweeps = SWEEPS.max((SMALL_WORK / work.max(1)).min(SMALL_SWEEPS) as f64) * (care * ratio).sqrt();
        Effort {
            tolerance: (TOLERANCE * natural + SPEED_TOLERANCE * speed) / care,
            sweeps: (sweeps as usize).min(MOST_SWEEPS),
            is_cold: 2 * self.cold > self.colouring.manifolds()
                || (self.cold > 0 && speed < TOLERANCE * natural),
            slop,
        }
    }

    fn run(&mut self, pass: Pass) {
        self.blocks.run(pass, &self.colouring.colours, &self.twists, self.threads);
    }

    /// Sweeps the joints and then the contacts, until nothing changes much.
    fn solve(
        &mut self,
        cx: &mut Surroundings<T>,
        level: Level,
        Convergence { tolerance, sweeps }: Convergence,
    ) {
        let mut energy = 0.0;
        for sweep in 1..=sweeps {
            let is_conjugate = sweep >= PLAIN_SWEEPS && sweep < sweeps;
            if is_conjugate && sweep == PLAIN_SWEEPS {
                self.extrapolate(level, None);
            }
            let joints = self.relax_joints();
            self.run(Pass::Relax(level));
            cx.stats.add(Count::Sweeps, 1);
            cx.stats.add(Count::Relaxed, self.colouring.manifolds());
            if sweep == sweeps {
                break;
            }
            let contacts = self.blocks.change(&self.colouring.colours, is_conjugate);
            if joints.greatest.max(contacts.greatest) < tolerance * tolerance {
                break;
            }
            if is_conjugate {
                let before = std::mem::replace(&mut energy, joints.energy + contacts.energy);
                self.extrapolate(level, Some(conjugate_weight(before, energy)));
            }
        }
        // The joints have the last word. What a hard landing leaves unsolved would otherwise tear them.
        self.relax_joints();
        self.prioritize_scenery(level);
    }

    /// Nonsmooth nonlinear conjugate gradients, as for sparse islands. With no weight, it begins a new search.
    fn extrapolate(&mut self, level: Level, weight: Option<f64>) {
        self.run(Pass::Extrapolate(level, weight));
        self.extrapolate_joints(weight);
        self.search.resize(self.twists.len(), [Twist::zero(); 2]);
        let twists = &self.twists;
        self.threads.each(&mut self.search, BODY_GRAIN, |slot, [last, direction]| {
            let mut twist = twists[slot].get();
            *direction = weight.map_or(Twist::zero(), |weight| {
                twist += direction.scaled(weight);
                twists[slot].set(&twist);
                twist - *last
            });
            *last = twist;
        });
    }

    /// A body that keyframes squeeze has no solution. Relaxing the scenery again leaves the error with the others.
    /// A heap with joints is left as it was solved, since this would tear them.
    fn prioritize_scenery(&mut self, level: Level) {
        if !self.limits.has_keyed || !self.system.joints.is_empty() {
            return;
        }
        let depth = SINKING * self.effort.slop;
        let tolerance = if matches!(level, Level::Velocity) { depth / self.step } else { depth };
        for least in [Backing::KeyedSheet, Backing::Still] {
            let colours = self.colouring.backed_by(least..=Backing::Still);
            for _ in 0..SCENERY_SWEEPS {
                if self.blocks.change(colours, false).greatest < tolerance * tolerance {
                    break;
                }
                self.blocks.run(Pass::Relax(level), colours, &self.twists, self.threads);
            }
        }
    }

    /// Moves the bodies on by a substep. The next would add the same forces and warm start from the same impulses,
    /// so it starts by repeating this one's change of twist, which needs no pass over the contacts.
    fn advance(&mut self, cx: &mut Surroundings<T>, is_last: bool) {
        let (twists, substep) = (&self.twists, self.system.step);
        for ((shared, previous), shift) in twists.iter().zip(&mut self.previous).zip(&mut self.shifts) {
            let twist = shared.get();
            *shift += twist.scaled(substep);
            let change = twist - std::mem::replace(previous, twist);
            shared.set(&if is_last { Twist::zero() } else { twist + change });
        }
        self.finish_joints(cx, is_last);
    }

    /// Keeps the forces for the next step, and notes who touches and who has landed hard.
    #[inline(never)]
    fn store(&mut self, cx: &mut Surroundings<T>) {
        let slots = &self.slots;
        let (blocks, places, rate) = (&self.blocks, &self.colouring.places, 1.0 / self.system.step);
        self.threads.each(&mut self.heap.contacts, GRAIN, |index, contact| {
            (contact.flags.touches, contact.flags.has_landed) = (false, false);
            if contact.points.is_empty() && !contact.flags.is_touching {
                return;
            }
            let before = std::mem::replace(&mut contact.force, Vec3::ZERO);
            let (rows, mut is_loaded) = (&contact.rows, false);
            let is_squeezed = rows.count > 0 && contact.slots.iter().any(|&slot| slots[slot].is_squeezed);
            for (part, &lane) in places[index][..rows.parts()].iter().enumerate() {
                let lane = lane as usize;
                for (at, &point) in rows.part(part).iter().enumerate() {
                    let (point, outcome) =
                        (&mut contact.points[usize::from(point)], blocks.outcome(lane, at));
                    let resists = at == 0 && rows.resistance.is_some();
                    let angular = if resists { blocks.resistance(lane) } else { Vec3::zero() };
                    point.wrench = Twist { linear: outcome.impulse, angular }.scaled(rows.sign() * rate);
                    point.impulse = outcome.total;
                    contact.force += point.wrench.linear.value();
                    is_loaded |= outcome.total.value() > 0.0;
                    let lands = outcome.total.value() > 0.0 && -point.speed > contact.hard_speed;
                    contact.flags.has_landed |= lands && !is_squeezed;
                    // The impulse that stopped it is no guide to the one that will hold it. Nor is that of a squeeze,
                    // which grows without end.
                    if lands || is_squeezed {
                        point.wrench = Twist::zero();
                    }
                }
            }
            contact.force_change = contact.force - before;
            let slops = if contact.flags.is_touching { PARTED } else { 1.0 };
            contact.flags.touches = is_loaded || contact.gap < slops * contact.scale.slop;
        });
        let now = self.system.now.value();
        for index in 0..self.heap.contacts.len() {
            let contact = &mut self.heap.contacts[index];
            let Some(pair) = contact.pair else { continue };
            cx.stats.add(Count::Probes, usize::from(std::mem::take(&mut contact.flags.has_probed)));
            if std::mem::take(&mut contact.flags.is_new) {
                cx.world.contact_cache[pair].clear();
            }
            for side in (0..2).filter(|_| contact.flags.is_touching || contact.flags.touches) {
                let slot = &mut self.slots[contact.slots[side]];
                if slot.is_frozen {
                    let change = if side == 0 { contact.force_change } else { -contact.force_change };
                    cx.heaps.rests[contact.bodies[side]].unbalance += change;
                } else if contact.force != Vec3::ZERO {
                    slot.grip = slot.grip.min(contact.grip());
                }
            }
            if std::mem::replace(&mut contact.flags.is_touching, contact.flags.touches)
                != contact.flags.touches
            {
                cx.world.detector.pairs[pair].linked = contact.flags.touches;
                if contact.flags.touches {
                    cx.world.begin_touch(cx.scene, pair, now, |_| contact.nearest_point());
                } else {
                    cx.world.end_touch(pair, now);
                }
            }
            if contact.flags.has_landed {
                self.note_landing(index, pair);
            }
        }
    }

    /// If a keyed body could not push something out of itself, readies a new solve in which none tries, and returns
    /// true. Pushing a body that has nowhere to go would only shake it sideways.
    fn stop_pushing_if_stuck(&mut self) -> bool {
        let keyed = self.colouring.backed_by(Backing::Keyed..=Backing::Keyed);
        self.blocks.run(Pass::MeasurePositions, keyed, &self.twists, self.threads);
        let is_stuck = self.blocks.change(keyed, false).greatest.sqrt() > STUCK * self.effort.slop;
        if !is_stuck || !self.system.joints.is_empty() {
            return false;
        }
        self.twists.iter().for_each(|twist| twist.set(&Twist::zero()));
        self.blocks.run(
            Pass::BeginPositions { pushes: true },
            &self.colouring.colours,
            &self.twists,
            self.threads,
        );
        self.blocks.run(Pass::BeginPositions { pushes: false }, keyed, &self.twists, self.threads);
        true
    }

    /// Lifts what the substeps let sink, and closes the joints. The solver's twists are displacements here.
    pub(super) fn solve_positions(&mut self, cx: &mut Surroundings<T>) {
        let tolerance = POSITION_TOLERANCE * self.effort.slop;
        self.run(Pass::BeginPositions { pushes: true });
        let has_open_joints = self.add_joint_corrections(cx);
        if has_open_joints
            || self.blocks.change(&self.colouring.colours, false).greatest > 4.0 * tolerance * tolerance
        {
            let tolerance = tolerance.max(self.effort.tolerance * self.system.step);
            // Separation cannot mend what this leaves of a jointed body's overlap.
            let sweeps = self.effort.sweeps * if self.connected.is_empty() { 1 } else { 2 };
            let convergence = Convergence { tolerance, sweeps };
            self.solve(cx, Level::Position, convergence);
            if self.stop_pushing_if_stuck() {
                self.solve(cx, Level::Position, convergence);
            }
            self.shifts.iter_mut().zip(&self.twists).for_each(|(shift, twist)| *shift += twist.get());
        }
        cx.stats.lap(Stage::Positions);
    }
}
