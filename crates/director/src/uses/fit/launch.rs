//! First guesses at how a body must start to follow a path. A simulation of each then says which is best.

use manyworlds_physics::{BodyState, Parameter, Quantity, Simulation, key_of};
use manyworlds_shot::PathMark;
use manyworlds_shot::offset::turn;
use manyworlds_worlds::Recipe;
use nalgebra::{UnitQuaternion, Vector3};

use crate::problem::Problem;
use crate::problem::objective::Objective;
use crate::tuning::fit::*;

/// `recipe` with each guess for the body of an objective, as far as its limits allow.
pub(super) fn recipes(
    problem: &Problem,
    objective: &Objective,
    recipe: &Recipe,
) -> impl Iterator<Item = Recipe> + use<> {
    let guess = || {
        let (scene, body, follow) = (problem.scene(), objective.goal().bodies[0], objective.goal().follow()?);
        let (time, owner) = (scene.release(body)?, key_of(&scene.blueprint().bodies[body].id));
        let entries = |quantity| (0..3).map(move |component| Parameter { owner, quantity, component });
        let mut plain = recipe.clone();
        let quantities = [Quantity::Position, Quantity::Rotation, Quantity::Velocity, Quantity::Spin];
        plain.steer(
            quantities.into_iter().flat_map(entries).filter(|&it| scene.limit(it) > 0.0).zip([0.0; 12]),
        );
        let mut simulation = Simulation::new(&problem.shot.scene);
        simulation.run_until(time + 2.0 * JUST_AFTER, &plain).ok()?;
        let written = simulation.recording().state(body, time + JUST_AFTER);

        let room = scene.blueprint().bodies[body].vary.position;
        let within =
            |point: Vector3<f64>| point.sup(&(written.position - room)).inf(&(written.position + room));
        let gravity = scene.blueprint().gravity;
        let starts = match follow.is_timed {
            true => timed(&follow.marks, (time, written), &within, &gravity),
            false => shaped(
                &follow.marks,
                BodyState { position: within(follow.marks[0].position), ..written },
                &gravity,
            ),
        };
        let steered = |start: BodyState| {
            let changes = [
                start.position - written.position,
                turn(&written.rotation, &start.rotation),
                start.velocity - written.velocity,
                start.spin - written.spin,
            ];
            let changes = quantities.into_iter().flat_map(entries).zip(changes.iter().flatten());
            let shares = changes.map(|(parameter, change)| (parameter, change / scene.limit(parameter)));
            let mut recipe = plain.clone();
            recipe.steer(shares.filter(|it| it.1.is_finite()));
            recipe
        };
        Some(starts.into_iter().map(steered).collect::<Vec<_>>())
    };
    guess().into_iter().flatten()
}

/// The filter's estimate at the nearest mark, and the flights that reach some later marks on time.
fn timed(
    marks: &[PathMark],
    (time, written): (f64, BodyState),
    within: &dyn Fn(Vector3<f64>) -> Vector3<f64>,
    gravity: &Vector3<f64>,
) -> Vec<BodyState> {
    let (passed, later) = marks.split_at(marks.partition_point(|mark| mark.time <= time));
    let nearest = passed.last().unwrap_or(&marks[0]);
    let lapse = time - nearest.time;
    let mut start = BodyState { position: within(nearest.position), ..written };
    if let Some([velocity, spin]) = nearest.rates {
        start.position = within(nearest.position + (velocity + gravity * (lapse / 2.0)) * lapse);
        start.velocity = velocity + gravity * lapse;
        if let Some(rotation) = nearest.rotation {
            (start.rotation, start.spin) = (UnitQuaternion::from_scaled_axis(spin * lapse) * rotation, spin);
        }
    }
    let flight = |count: usize| {
        let (mark, lapse) = (&later[count - 1], later[count - 1].time - time);
        BodyState { velocity: (mark.position - start.position) / lapse - gravity * (lapse / 2.0), ..start }
    };
    [start].into_iter().chain(ladder(later.len()).map(flight)).collect()
}

/// With no times, the shape of a flight still gives its speed: gravity bends a slow one more.
fn shaped(marks: &[PathMark], mut start: BodyState, gravity: &Vector3<f64>) -> Vec<BodyState> {
    start.rotation = marks[0].rotation.unwrap_or(start.rotation);
    let (up, pull) = (-gravity.try_normalize(0.0).unwrap_or_default(), gravity.norm());
    let split = |mark: &PathMark| {
        let offset = mark.position - start.position;
        (offset - up * up.dot(&offset), up.dot(&offset))
    };
    let mut velocities = Vec::new();
    for count in ladder(marks.len()) {
        // The parabola through the start and two marks.
        let ((across, height), (half, lower)) = (split(&marks[count - 1]), split(&marks[(count - 1) / 2]));
        let (far, near) = (across.norm(), half.norm());
        let bend = (lower / near - height / far) / (far - near);
        let speed = (pull / (2.0 * bend)).sqrt();
        velocities.push((across / far + up * (height / far + bend * far)) * speed);
        velocities.push(up * (2.0 * pull * height).sqrt());
    }
    let way = marks[marks.len() - 1].position - start.position;
    let heading = (marks[marks.len() / 2].position - start.position).normalize();
    velocities.extend(SPEEDS.map(|share| heading * share * (2.0 * pull.max(1.0) * way.norm()).sqrt()));
    velocities.extend(marks[0].rates.map(|rates| rates[0]));
    let launch = |velocity: Vector3<f64>| {
        // A track that was filmed at another speed spins faster by as much as it flies faster.
        let rates = marks[0].rotation.and(marks[0].rates).filter(|rates| rates[0].norm() > 0.0);
        let spin = rates.map_or(start.spin, |[filmed, spin]| spin * (velocity.norm() / filmed.norm()));
        BodyState { velocity, spin, ..start }
    };
    velocities.into_iter().filter(|it| it.norm().is_finite()).map(launch).collect()
}

/// Counts from `most` down to 1, each about two thirds of the last.
fn ladder(most: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(most), |count| Some(count * 2 / 3)).take_while(|&count| count > 0)
}
