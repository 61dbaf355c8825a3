//! Directing things that break.

use std::sync::Arc;
use std::time::Duration;

use manyworlds_director::{Drag, DragTarget, SolveOptions, Take};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;

use crate::{G, assert_near, end, is_at_rest, options, run, shot, solved, solved_with};

/// A cube that would land flat at 3.13 m/s.
fn cube_with(breaks_at: f64, goals: &str) -> Arc<Shot> {
    shot(&format!(
        "duration = 1.5\nimpact = {{ normal = 8, bounce = 0.15 }}\n[[body]]\nname = 'floor'\nplane = true\n\
         [[body]]\nname = 'v'\nbox = [0.2, 0.2, 0.2]\nposition = [0, 0.6, 0]\n\
         fracture = {{ pieces = 6, breaks_at = {breaks_at} }}\nvary = {{ velocity = [0.3, 2, 0.3] }}\n{goals}"
    ))
}

#[test]
fn cube_is_thrown_hard_enough_to_break_or_gently_enough_not_to() {
    for (breaks_at, broken) in [(3.5, true), (3.15, false)] {
        let solution = solved(&cube_with(breaks_at, &format!("[[want]]\nbody = 'v'\nbroken = {broken}")));
        let thrown = solution.motion.state(1, 0.0).velocity.y;
        assert_eq!((thrown * thrown + 2.0 * G * 0.5).sqrt() > breaks_at, broken);
    }
}

#[test]
fn cube_breaks_on_the_frame_that_is_asked_for() {
    let shot = cube_with(2.0, "[[key]]\nbody = 'v'\nbreaks = 0.5");
    let solution = solved(&shot);
    let thrown = solution.motion.state(1, 0.0).velocity.y;
    let lands = (thrown + (thrown * thrown + G).sqrt()) / G;
    assert!((lands - 0.5).abs() <= 0.5 / shot.fps.per_second(), "{lands}");
}

#[test]
fn piece_follows_a_drag_after_the_break() {
    let (shot, world) = (cube_with(1.0, ""), Recipe::as_written());
    let end = |recipe: &Recipe| Motion::simulate(&shot, recipe).unwrap().state(3, 1.5).position;
    let target = end(&world) + Vector3::new(0.03, 0.0, -0.02);
    let mut drag = Drag::begin(Arc::clone(&shot), &world, 3, 1.5, &[]).unwrap();
    drag.set_target(DragTarget { position: [Some(target.x), None, Some(target.z)], rotation: None });
    assert!(drag.update(Duration::from_secs(60)).met);
    let found = end(&drag.recipe());
    assert_near(found, [target.x, found.y, target.z], 1e-3);
}

/// A slab breaks in four on a nail, and its pieces must stop in a cross of this radius.
fn assert_pieces_fill_a_cross(radius: f64, seed: u64) {
    let places = [[radius, 0.0], [-radius, 0.0], [0.0, radius], [0.0, -radius]];
    let listed = places.map(|[x, z]| format!("{{ x = {x}, z = {z} }}")).join(", ");
    let shot = shot(&format!(
        "duration = 3\nimpact = {{ normal = 20, bounce = 0.3 }}\nbody = [{{ name = 'floor', plane = true }},\n\
         {{ name = 'nail', fixed = true, sphere = 0.01, position = [0, 1.5, 0] }},\n\
         {{ name = 'v', box = [0.3, 0.06, 0.15], position = [0, 1.7, 0], spin = [0, 400, 0], vary = {{ position = 0.05 }},\
         fracture = {{ pieces = 4, breaks_at = 0.1 }} }}]\n\
         [[formation]]\nbody = 'v'\ntolerance = 0.02\nplaces = [{listed}]",
    ));
    let solution = solved_with(&shot, &options(seed));
    let ends = ["v.1", "v.2", "v.3", "v.4"].map(|piece| end(&shot, &solution, piece));
    for [x, z] in places {
        assert!(ends.iter().any(|it| is_at_rest(it) && (it.position.x - x).hypot(it.position.z - z) <= 0.02));
    }
}

#[test]
fn pieces_of_one_break_fill_a_formation() {
    assert_pieces_fill_a_cross(0.4, 0);
}

/// With these seeds, the break that is chosen first leaves a place out of reach.
#[test]
fn another_break_is_tried_when_the_first_cannot_fill_the_formation() {
    [4, 5].into_iter().for_each(|seed| assert_pieces_fill_a_cross(0.6, seed));
}

/// Thirty pieces are a tangle, from which some fly clear.
fn shattered_box(goals: &str) -> Arc<Shot> {
    shot(&format!(
        "duration = 1.5\nvary = 'natural'\n[[body]]\nname = 'floor'\nplane = true\n[[body]]\nname = 'v'\n\
         box = [0.15, 0.075, 0.1]\nposition = [0, 0.4, 0]\nfracture = {{ pieces = 30, breaks_at = 1.6 }}\n{goals}"
    ))
}

/// The piece that ends furthest out, and a spot 1 cm beyond it.
fn outermost(shot: &Arc<Shot>, motion: &Motion) -> (usize, Vector3<f64>) {
    let ends = (1..shot.bodies.len()).map(|body| (body, motion.state(body, 1.5).position));
    let (body, end) = ends.max_by(|a, b| a.1.xz().norm().total_cmp(&b.1.xz().norm())).unwrap();
    (body, end + Vector3::new(end.x, 0.0, end.z).normalize() * 0.01)
}

#[track_caller]
fn assert_moves_alone(shot: &Arc<Shot>, [before, after]: [&Motion; 2], piece: usize, spot: Vector3<f64>) {
    assert!((after.state(piece, 1.5).position - spot).xz().norm() <= 1e-3);
    for other in (1..shot.bodies.len()).filter(|&it| it != piece) {
        assert_eq!(after.state(other, 1.5), before.state(other, 1.5), "{}", shot.bodies[other].name);
    }
}

#[test]
fn shard_that_flies_clear_is_dragged_without_moving_the_others() {
    let (shot, world) = (shattered_box(""), Recipe::as_written());
    let before = Motion::simulate(&shot, &world).unwrap();
    let (piece, spot) = outermost(&shot, &before);
    let mut drag = Drag::begin(Arc::clone(&shot), &world, piece, 1.5, &[]).unwrap();
    drag.set_target(DragTarget { position: [Some(spot.x), None, Some(spot.z)], rotation: None });
    drag.update(Duration::from_secs(60));
    assert_moves_alone(&shot, [&before, &Motion::simulate(&shot, &drag.recipe()).unwrap()], piece, spot);
}

#[test]
fn key_on_a_shard_of_a_take_is_met_without_moving_the_others() {
    let (plain, recipe) = (shattered_box(""), Recipe::as_written());
    let before = Motion::simulate(&plain, &recipe).unwrap();
    let (piece, spot) = outermost(&plain, &before);
    let (name, x, z) = (&plain.bodies[piece].name, spot.x, spot.z);
    let shot =
        shattered_box(&format!("[[key]]\nbody = '{name}'\ntime = 'end'\nposition = {{ x = {x}, z = {z} }}"));
    let like = Some(Take { shot: plain, recipe, motion: before.clone() });
    let outcome = run(&shot, &SolveOptions { like, simulation_limit: Some(1000), ..options(0) });
    assert_moves_alone(&shot, [&before, &outcome.solutions[0].motion], piece, spot);
}
