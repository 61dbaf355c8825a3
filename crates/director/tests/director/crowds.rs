//! Many bodies at once: formations, relabelling, placing and mending.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use manyworlds_director::{Drag, DragTarget, Ending, Solution, SolveOptions, Take, solve};
use manyworlds_physics::{AsWritten, Relabelling, Simulation};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Layer, Motion, Recipe};
use nalgebra::Vector3;

use crate::{G, is_at_rest, options, run, shot, solved, solved_with, tilt};

const FLOOR: &str =
    "duration = 2\nimpact = { normal = 5, bounce = 0.1 }\n[[body]]\nname = 'floor'\nplane = true\n";

/// Blocks of 8 cm that rain on a strip of the floor.
fn rain(count: usize, goals: &str) -> Arc<Shot> {
    shot(&format!(
        "{FLOOR}[[body]]\nname = 'block'\nbox = [0.08, 0.08, 0.08]\ncount = {count}\n\
         scatter = {{ min = [-0.6, 0.6, -0.3], max = [0.6, 1.2, 0.3] }}\n\
         vary = {{ rotation = 180, velocity = 1.5, spin = 300 }}\n{goals}"
    ))
}

fn row(count: usize, pitch: f64) -> Vec<[f64; 3]> {
    (0..count).map(|at| [pitch * (at as f64 - (count - 1) as f64 / 2.0), 0.04, 0.0]).collect()
}

fn formation(places: &[[f64; 3]], more: &str) -> String {
    format!("[[formation]]\nbody = 'block'\nplaces = {places:?}\ntolerance = 0.01\n{more}")
}

/// The body in each place, by a fresh run.
#[track_caller]
fn occupants(shot: &Shot, solution: &Solution, places: &[[f64; 3]], time: f64) -> Vec<usize> {
    let motion = Motion::simulate(shot, &solution.recipe).unwrap();
    let occupant = |&place: &[f64; 3]| {
        let is_there =
            |&body: &usize| (motion.state(body, time).position - Vector3::from(place)).norm() <= 0.01;
        (1..shot.bodies.len()).find(is_there).unwrap_or_else(|| panic!("no block is at {place:?}"))
    };
    places.iter().map(occupant).collect()
}

fn take_of(shot: &Arc<Shot>, solution: Solution) -> Option<Take> {
    Some(Take { shot: Arc::clone(shot), recipe: solution.recipe, motion: solution.motion })
}

#[test]
fn each_place_gets_a_block_the_right_way_up_and_the_rest_keep_out_of_the_way() {
    let places = row(7, 0.14);
    let shot = rain(9, &formation(&places, "up = '+z'"));
    let solution = solved(&shot);
    for body in occupants(&shot, &solution, &places, 2.0) {
        let state = solution.motion.state(body, 2.0);
        assert!(is_at_rest(&state) && (state.rotation * Vector3::z()).y > 0.999);
    }
}

#[test]
fn a_formation_in_mid_air_is_reached_by_free_flight() {
    let places = [[-0.3, 0.5, 0.0], [-0.1, 0.6, 0.0], [0.1, 0.5, 0.0], [0.3, 0.6, 0.0]];
    let shot = rain(4, &formation(&places, "time = 0.3"));
    let solution = solved(&shot);
    for body in occupants(&shot, &solution, &places, 0.3) {
        let [start, then] = [1e-9, 0.3].map(|time| solution.motion.state(body, time));
        let thrown = start.position + start.velocity * 0.3 - Vector3::y() * (G * 0.3 * 0.3 / 2.0);
        assert!((then.position - thrown).norm() < 1e-6 && start.velocity.amax() <= 1.5 + 1e-6);
    }
}

#[test]
fn a_crowd_is_the_same_on_any_number_of_threads_and_differs_with_the_seed() {
    let shot = rain(6, &formation(&row(6, 0.2), ""));
    let recipe = |seed, threads| solved_with(&shot, &SolveOptions { threads, ..options(seed) }).recipe;
    assert_eq!(recipe(1, 1), recipe(1, 3));
    assert_ne!(recipe(1, 1), recipe(2, 1));
}

#[test]
fn a_place_that_no_block_can_reach_is_reported_with_the_limit_before_any_is_placed() {
    let mut places = row(12, 0.14);
    places[11] = [9.0, 0.04, 0.0];
    let outcome = run(&rain(12, &formation(&places, "")), &options(0));
    let solution = &outcome.solutions[0];
    assert_eq!((outcome.ending, solution.met), (Ending::OutOfReach, false));
    let description = &solution.goals[0].description;
    assert!(description.contains("block.") && description.contains("[9.000, 0.040, 0.000]"), "{description}");
    assert!(solution.pressed.iter().any(|it| it.name.ends_with(".velocity.x") && it.limit.starts_with('+')));
}

#[test]
fn moving_one_place_keeps_the_blocks_far_from_it_bit_for_bit() {
    let mut places = row(8, 0.3);
    let before = rain(8, &formation(&places, ""));
    let old = solved(&before);
    let (bodies, motion) = (occupants(&before, &old, &places, 2.0), old.motion.clone());
    places[7][2] = 0.2;
    let after = rain(8, &formation(&places, ""));
    let new = solved_with(&after, &SolveOptions { like: take_of(&before, old), ..options(0) });
    assert_eq!(occupants(&after, &new, &places, 2.0), bodies);
    for &body in &bodies[..7] {
        assert_eq!(new.motion.state(body, 2.0), motion.state(body, 2.0));
    }
}

#[test]
fn a_solve_that_is_stopped_goes_on_from_the_blocks_that_it_has_placed() {
    let places = row(12, 0.2);
    let (shot, cancel) = (rain(12, &formation(&places, "")), AtomicBool::new(false));
    let whole = run(&shot, &options(0)).simulations;
    let limited = SolveOptions { simulation_limit: Some(whole * 3 / 4), ..options(0) };
    let mut stopped = run(&shot, &limited);
    assert_eq!(stopped.ending, Ending::OutOfSimulations);
    let stopped = stopped.solutions.remove(0);
    let motion = stopped.motion.clone();
    let finished = solved_with(&shot, &SolveOptions { like: take_of(&shot, stopped), ..options(0) });
    let kept = occupants(&shot, &finished, &places, 2.0);
    let kept = kept.iter().filter(|&&body| finished.motion.state(body, 2.0) == motion.state(body, 2.0));
    assert!(kept.count() >= 4);

    let mut seen = None;
    let large = rain(40, &formation(&row(30, 0.085), ""));
    let mut watch = |progress: &manyworlds_director::SolveProgress| {
        seen = seen.or(progress.placed);
        cancel.store(seen.is_some(), Relaxed);
    };
    assert_eq!(solve(&large, &options(0), &cancel, &mut watch).unwrap().ending, Ending::Cancelled);
    assert_eq!(seen.unwrap()[1], 40);
}

/// Dice that fall close together, and must all show a six.
fn dice(count: usize, side: f64) -> Arc<Shot> {
    shot(&format!(
        "{FLOOR}[[body]]\nname = 'die'\nbox = [0.03, 0.03, 0.03]\ncount = {count}\n\
         scatter = {{ min = [0, 0.3, 0], max = [{side}, 0.9, {side}] }}\n\
         vary = {{ rotation = 180, velocity = 0.1, spin = 300 }}\n\
         [[want]]\nbody = 'die'\nall = true\nat = 'end'\nup = '+y'\nresting = true\n"
    ))
}

#[test]
fn relabelled_dice_show_one_face_and_move_as_the_unlabelled_ones_do() {
    let shot = dice(30, 0.35);
    let outcome = run(&shot, &options(0));
    let solution = &outcome.solutions[0];
    // By chance alone it would take 6³⁰ worlds.
    assert!(solution.met && outcome.simulations < 200, "{}", outcome.simulations);
    let mut bare = solution.recipe.clone();
    bare.layers.retain(|layer| !matches!(layer, Layer::Relabelled(_)));
    let bare = Motion::simulate(&shot, &bare).unwrap();
    for body in 1..=30 {
        assert!(tilt(&solution.motion.state(body, 2.0)) <= 10.0);
        let turn = |time| {
            let [shown, bare] = [&solution.motion, &bare].map(|it| it.state(body, time));
            assert_eq!((shown.position, shown.spin), (bare.position, bare.spin));
            bare.rotation.inverse() * shown.rotation
        };
        assert!([0.3, 0.5, 2.0].into_iter().all(|time| turn(time).angle_to(&turn(0.0)) < 1e-6));
    }
}

#[test]
fn a_relabelled_start_stays_within_its_limits() {
    let shot = shot(&format!(
        "{FLOOR}[[body]]\nname = 'die'\nbox = [0.03, 0.03, 0.03]\nposition = [0, 0.3, 0]\nrotation = [10, 20, 30]\n\
         vary = {{ rotation = [100, 10, 60], spin = 300 }}\n"
    ));
    let (written, mut changed) = (shot.scene.blueprint().bodies[1].pose.rotation, 0);
    for (number, relabelling) in (0..20).flat_map(|number| Relabelling::all().map(move |it| (number, it))) {
        let mut recipe = Recipe::sampled(0, number);
        recipe.relabel(shot.scene.key(1), relabelling);
        let mut world = Simulation::new(&shot.scene);
        world.run_until(1e-9, &recipe).unwrap();
        let turn =
            (world.recording().state(1, 0.0).rotation * written.inverse()).scaled_axis().map(f64::to_degrees);
        assert!(turn.abs() <= Vector3::new(100.001, 10.001, 60.001), "{turn}");
        changed += usize::from(world.recording().relabelling(1) != Relabelling::NONE);
    }
    assert!(changed > 0);
}

#[test]
fn a_body_has_the_symmetries_of_its_shape_and_its_mass() {
    for (shape, count) in [
        ("box = [1, 1, 1]", 24),
        ("box = [1, 2, 1]", 8),
        ("box = [1, 2, 3]", 4),
        ("sphere = 1", 24),
        ("cylinder = { radius = 1, height = 1 }", 8),
        ("parts = [{ sphere = 1, position = [2, 0, 0] }, { sphere = 1, position = [-2, 0, 0] }]", 8),
        ("parts = [{ box = [1, 1, 1], position = [0.1, 0, 0] }]", 1),
        ("box = [1, 1, 1]\n[[push]]\nbody = 'it'\nforce = [1, 0, 0]\nlocal = true", 1),
    ] {
        let shot =
            shot(&format!("duration = 1\n[[body]]\nname = 'it'\nvary = {{ rotation = 180 }}\n{shape}"));
        assert_eq!(shot.scene.relabellings(0, &AsWritten).count(), count, "{shape}");
    }
}

#[test]
fn an_excerpt_moves_as_its_bodies_do_in_the_whole() {
    let shot =
        rain(3, "[[body]]\nname = 'far'\nbox = [0.1, 0.2, 0.3]\nposition = [9, 1, 0]\nvary = 'natural'");
    let (recipe, excerpt) = (Recipe::sampled(3, 4), shot.excerpt(&[0, 4]));
    let [whole, alone] = [&*shot, &excerpt].map(|shot| Motion::simulate(shot, &recipe).unwrap());
    assert_eq!(whole.state(4, 2.0), alone.state(1, 2.0));
    assert!(alone.state(1, 2.0).position.y < 0.2);
}

/// A wall of 45 bricks that a ball knocks down.
fn wall(goals: &str) -> Arc<Shot> {
    let mut text =
        format!("{FLOOR}[[body]]\nname = 'brick'\nbox = [0.4, 0.2, 0.2]\nbounce = 0.3\ncopies = [");
    for (row, column) in (0..7).flat_map(|row| (0..7 - row % 2).map(move |column| (row, column))) {
        let (x, y) = (0.4 * f64::from(column - 3) + 0.2 * f64::from(row % 2), 0.2 * f64::from(row) + 0.1);
        write!(text, "{{ position = [{x}, {y}, 0] }},").unwrap();
    }
    let ball = "sphere = 0.3\nmass = 200\nposition = [0, 0.9, -1]\nvelocity = [0, 0.5, 8]\nvary = { velocity = 0.5 }";
    shot(
        &format!("{text}]\n[[body]]\nname = 'ball'\n{ball}\n{goals}").replace("duration = 2", "duration = 3"),
    )
}

/// The brick that lies farthest from where the wall stood, as written, and where.
fn farthest_brick(shot: &Shot) -> (usize, Vector3<f64>) {
    let motion = Motion::simulate(shot, &Recipe::as_written()).unwrap();
    let ends =
        shot.bodies_named("brick").unwrap().into_iter().map(|body| (body, motion.state(body, 3.0).position));
    ends.max_by(|a, b| a.1.z.total_cmp(&b.1.z)).unwrap()
}

#[test]
fn a_brick_of_a_struck_wall_is_brought_to_a_mark() {
    let mark = farthest_brick(&wall("")).1 + Vector3::new(0.03, 0.0, -0.02);
    let (x, z) = (mark.x, mark.z);
    let shot = wall(&format!(
        "[[key]]\nbody = 'brick'\ntime = 'end'\nposition = {{ x = {x}, z = {z} }}\ntolerance = 0.002"
    ));
    let solution = solved(&shot);
    let end = solution.motion.state(solution.goals[0].verdict.body, 3.0);
    assert!(is_at_rest(&end) && (end.position - mark).xz().norm() <= 0.002);
}

#[test]
fn dragging_a_brick_of_a_struck_wall_leaves_the_blow_as_it_was() {
    let shot = wall("");
    let (brick, end) = farthest_brick(&shot);
    let mut drag = Drag::begin(Arc::clone(&shot), &Recipe::as_written(), brick, 3.0, &[]).unwrap();
    drag.set_target(DragTarget { position: [Some(end.x + 0.02), None, Some(end.z)], rotation: None });
    let gap =
        (0..20).map(|_| drag.update(std::time::Duration::from_millis(5))).find(|gap| gap.distance < 0.01);
    assert!(gap.is_some(), "{:?}", drag.gap());
    let [before, after] =
        [Recipe::as_written(), drag.recipe()].map(|it| Motion::simulate(&shot, &it).unwrap());
    assert!((1..shot.bodies.len()).all(|body| before.state(body, 0.2) == after.state(body, 0.2)));
    assert_eq!(drag.simulation().recording().state(brick, 3.0), after.state(brick, 3.0));
}
