//! Casting: which body of a formation takes which place. It is an assignment problem, and costs hardly any simulation.

use std::collections::BTreeMap;

use manyworlds_physics::{BodyState, Draw, Parameters, Quantity};
use manyworlds_shot::offset::offset;
use manyworlds_shot::{Formation, Goal};
use manyworlds_worlds::{Judge, Recipe};
use nalgebra::Vector3;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use rayon::prelude::*;

use super::scatter::unavoidable_subsets;
use super::subsets::divide;
use crate::problem::budget::Budget;
use crate::problem::objective::Objective;
use crate::problem::part::Subproblem;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Trial};
use crate::search::Search;
use crate::search::options::Methods;
use crate::tuning::cast::*;

/// The keys that fill all of a shot's formations.
#[derive(Default)]
pub(crate) struct Cast {
    pub keys: Vec<Goal>,
    pub unreached: Vec<Unreached>,
}

/// A body that cannot get to the place that it is needed in, even with no other in its way.
pub(crate) struct Unreached {
    /// The formation's place among the shot's goals.
    pub goal: usize,
    pub body: usize,
    pub place: [Option<f64>; 3],
    /// That body alone, and the closest that it came.
    pub problem: Problem,
    pub closest: Trial,
}

/// What one body can do.
struct Actor {
    body: usize,
    /// With all that it is tied to, if it can be aimed by its own start, or as a piece by its own bounces.
    alone: Option<Vec<usize>>,
    /// At the formation's time, in the world that the search starts from.
    given: Option<BodyState>,
    range: ActorRange,
}

/// Where a body can be brought by that time.
enum ActorRange {
    /// About so far from where it is if it is not aimed.
    Around(Vector3<f64>, f64),
    /// Where it is in some runs, and how near to a place they must come. A piece is steered only by its bounces,
    /// which may take it far one way and hardly at all another.
    Among(Vec<Vector3<f64>>, f64),
}

/// `whole` has the shot's other objectives.
pub(crate) fn cast(whole: &Problem, random: &mut Random, budget: &Budget) -> Cast {
    let (mut cast, mut taken) = (Cast::default(), Vec::new());
    for (index, goal) in whole.shot.goals.iter().enumerate().filter(|it| it.1.enabled) {
        let Some(formation) = &goal.formation else { continue };
        let time = Judge::new(&whole.shot, goal).window()[1];
        let bare = Problem { objectives: Vec::new(), reference: None, lasts: time, ..whole.clone() };
        let actors = actors(&bare, goal, random.word(), budget);
        let mut costs = costs(formation, goal, &actors, time);
        // A body cannot be in two formations at one moment.
        for (column, _) in actors.iter().enumerate().filter(|it| taken.contains(&(it.1.body, time))) {
            (0..costs.rows).for_each(|place| costs[(place, column)] += BARRED);
        }
        for round in 1.. {
            let (_, chosen) = kuhn_munkres_min(&costs);
            let unreached = audition(&bare, (index, goal, formation), (&actors, &chosen), random, budget);
            if unreached.is_empty() || round == RECASTS {
                let keys =
                    chosen.iter().enumerate().map(|(place, &it)| formation.key(goal, actors[it].body, place));
                cast.keys.extend(keys);
                cast.unreached.extend(unreached.into_iter().map(|it| it.1));
                taken.extend(chosen.iter().map(|&it| (actors[it].body, time)));
                break;
            }
            unreached.iter().for_each(|&(place, _)| costs[(place, chosen[place])] += BARRED);
        }
    }
    cast
}

fn actors(bare: &Problem, goal: &Goal, seed: u64, budget: &Budget) -> Vec<Actor> {
    let (scene, time) = (bare.scene(), bare.lasts);
    let tied = match &bare.from {
        Some(from) => unavoidable_subsets(bare, from, budget),
        None => divide(bare, std::iter::empty(), goal.bodies.clone()),
    };
    let tied: BTreeMap<usize, &Vec<usize>> =
        tied.iter().flat_map(|all| all.iter().map(move |&it| (it, all))).collect();
    let vary = |body: usize| &scene.blueprint().bodies[body].vary;
    let is_aimed = |body: usize| {
        tied.contains_key(&body)
            && (bare.from.is_some() || (vary(body).velocity + vary(body).position).max() > 0.0)
    };
    // The others go where they are knocked, which only the whole world tells.
    let world =
        goal.bodies.iter().any(|&it| !is_aimed(it)).then(|| bare.try_world(&bare.base, budget)).flatten();
    let actor = |&body: &usize| {
        let (start, radius) = (scene.blueprint().bodies[body].pose.translation.vector, size(scene, body));
        if !is_aimed(body) {
            let given = world.as_ref().map(|world| world.recording().state(body, time));
            let range = ActorRange::Around(given.map_or(start, |it| it.position), radius);
            return Actor { body, alone: None, given, range };
        }
        let part = Subproblem::alone(bare, tied[&body], &bare.base, budget);
        let own = part.indices.partition_point(|&it| it < body);
        let unaimed = |number| {
            let sample = Recipe::sampled(seed, number);
            let u = |draw: &Draw| match draw.parameter.quantity {
                Quantity::Position | Quantity::Velocity => 0.0,
                _ => sample.share(draw),
            };
            let trial = part.problem.try_world(&u, budget)?;
            let landing = part.problem.landing(&trial).unwrap_or(time);
            Some((trial.recording().state(own, time).position, landing - scene.release(body)?))
        };
        let range = if bare.from.is_some() {
            // Those that cannot be kept apart must all be right at once.
            let company = tied[&body].len();
            let ends = (0..PIECE_REHEARSALS / (company * company) as u64).filter_map(unaimed).map(|it| it.0);
            ActorRange::Among(ends.collect(), PIECE_NEAR_IN_RADII * radius / company as f64)
        } else {
            let runs = Vec::from_iter((0..REHEARSALS).filter_map(unaimed));
            let centre =
                runs.iter().map(|it| it.0).reduce(|a, b| a + b).map_or(start, |sum| sum / runs.len() as f64);
            let flight = runs.first().map_or(0.0, |it| it.1.max(0.0));
            ActorRange::Around(
                centre,
                vary(body).position.max() + vary(body).velocity.max() * flight + radius,
            )
        };
        let given = part.origin(budget).map(|it| it.recording().state(own, time));
        Actor { body, alone: Some(tied[&body].clone()), given, range }
    };
    goal.bodies.par_iter().map(actor).collect()
}

impl Actor {
    /// The share of its reach that a place takes.
    fn strain(&self, place: &[Option<f64>; 3]) -> f64 {
        match &self.range {
            ActorRange::Around(centre, reach) => offset(place, centre).norm() / reach,
            ActorRange::Among(ends, near) => {
                let mut misses = Vec::from_iter(ends.iter().map(|end| offset(place, end).norm()));
                misses.sort_by(f64::total_cmp);
                misses.get(PIECE_NEAREST).or(misses.last()).map_or(f64::INFINITY, |miss| miss / near)
            }
        }
    }
}

/// A row for each place. With the squares of the distances, the best assignment has no two ways that cross, and uses
/// little of the limits. A body that is in its place already stays there.
fn costs(formation: &Formation, goal: &Goal, actors: &[Actor], time: f64) -> Matrix<i64> {
    Matrix::from_fn(formation.places.len(), actors.len(), |(place, actor)| {
        let (place, actor) = (&formation.places[place], &actors[actor]);
        let is_there = actor.given.is_some_and(|state| {
            offset(place, &state.position).norm() <= formation.tolerance && goal.margin(&state, time) >= 0.0
        });
        let strain = actor.strain(place);
        let cost = MOVING + strain * strain + OVERREACH * (strain - 1.0).max(0.0).powi(2);
        if is_there { 0 } else { ((cost * UNIT) as i64).min(BARRED) }
    })
}

/// Sends the bodies that have farthest to go to their places, each alone. It gives those that stay far off.
fn audition(
    bare: &Problem,
    (index, goal, formation): (usize, &Goal, &Formation),
    (actors, chosen): (&[Actor], &[usize]),
    random: &mut Random,
    budget: &Budget,
) -> Vec<(usize, Unreached)> {
    let strain = |&place: &usize| actors[chosen[place]].strain(&formation.places[place]);
    let mut hard = Vec::from_iter((0..chosen.len()).filter(|place| strain(place) > 1.0));
    hard.sort_by(|a, b| strain(b).total_cmp(&strain(a)));
    let hard = Vec::from_iter(hard.into_iter().take(AUDITIONS).map(|place| (place, random.fork())));
    let try_alone = |(place, random): (usize, Random)| {
        let (actor, own) = (&actors[chosen[place]], budget.aside());
        let objectives = vec![Objective::new(&bare.shot, &formation.key(goal, actor.body, place))];
        let whole = Problem { objectives, ..bare.clone() };
        let part = Subproblem::alone(&whole, actor.alone.as_ref()?, &bare.base, &own);
        let mut search = Search::new(part.problem.clone(), part.origin(&own), Methods::ALL, random);
        let is_far = |search: &Search| {
            search.best().is_some_and(|it| it.miss > FAR_IN_RADII * size(bare.scene(), actor.body))
        };
        while is_far(&search) && !search.is_barren() && own.effort() < ALLOWANCE && !own.is_over() {
            search.round(&own);
        }
        budget.absorb(&own);
        let closest = Trial::clone(search.best().filter(|_| is_far(&search) && !own.is_over())?);
        let (body, problem) = (actor.body, part.problem);
        Some((place, Unreached { goal: index, body, place: formation.places[place], problem, closest }))
    };
    hard.into_par_iter().filter_map(try_alone).collect()
}
