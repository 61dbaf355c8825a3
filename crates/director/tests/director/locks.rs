//! What is locked keeps its motion bit for bit.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_director::{Drag, DragTarget, Error, Locks, SolveOptions, Take, solve};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;

use crate::{assert_near, die_with, options, run, shot, solved_with};

const DIE: usize = 1;
const BYSTANDER: usize = 1;

fn locking(shot: &Arc<Shot>, recipe: &Recipe, locks: Locks) -> SolveOptions {
    let (shot, motion) = (Arc::clone(shot), Motion::simulate(shot, recipe).unwrap());
    SolveOptions { like: Some(Take { shot, recipe: recipe.clone(), motion }), locks, ..options(0) }
}

fn is_same(a: &Motion, b: &Motion, body: usize, until: f64) -> bool {
    (0..=100).map(|step| until * f64::from(step) / 100.0).all(|at| a.state(body, at) == b.state(body, at))
}

/// The cue passes 0.3 m from the bystander. Aimed at (1, 0.3, 0), it would strike it.
fn rink(goals: &str) -> Arc<Shot> {
    shot(&format!(
        "duration = 1\ngravity = [0, 0, 0]
        [[body]]\nname = 'cue'\nsphere = 0.1\nvelocity = [2, 0, 0]\nvary = {{ velocity = 1 }}
        [[body]]\nname = 'bystander'\nsphere = 0.1\nposition = [1, 0.3, 0]\nvary = {{ position = 0.3 }}\n{goals}"
    ))
}

fn bystander() -> Locks {
    Locks { bodies: vec![BYSTANDER], before: 0.0 }
}

#[test]
fn a_die_is_solved_onto_a_new_mark_with_its_first_bounces_locked() {
    let (before, recipe) = (die_with(""), Recipe::sampled(0, 1));
    let approved = Motion::simulate(&before, &recipe).unwrap();
    let lock = approved.bounces(DIE)[0].time + 0.02;
    let mark = approved.state(DIE, 3.0).position + Vector3::new(0.01, 0.0, 0.01);
    let after = die_with(&format!("[[key]]\nbody = 'die'\ntime = 'end'\nposition = {:?}", mark.as_slice()));

    let free = solved_with(&after, &locking(&before, &recipe, Locks::default()));
    assert!(!is_same(&free.motion, &approved, DIE, lock));
    let locked = solved_with(&after, &locking(&before, &recipe, Locks { bodies: Vec::new(), before: lock }));
    assert!(is_same(&locked.motion, &approved, DIE, lock));
    assert_near(locked.motion.state(DIE, 3.0).position, mark.into(), 1e-3);
}

#[test]
fn a_goal_is_missed_rather_than_a_locked_body_moved() {
    let after = rink("[[key]]\nbody = 'cue'\ntime = 0.5\nposition = [1, 0.3, 0]");
    let options = locking(&rink(""), &Recipe::as_written(), Locks::default());
    assert!(solved_with(&after, &options).kept.is_empty());

    let options = SolveOptions { locks: bystander(), simulation_limit: Some(3000), ..options };
    let closest = run(&after, &options).solutions.remove(0);
    assert!(!closest.met && closest.kept == [BYSTANDER]);
    assert!(is_same(&closest.motion, &options.like.unwrap().motion, BYSTANDER, 1.0));
}

/// The knock would come after the dragged moment, and after every goal.
#[test]
fn a_drag_stops_short_of_knocking_a_locked_body_later() {
    let (shot, world) = (rink(""), Recipe::as_written());
    let grabbed = Motion::simulate(&shot, &world).unwrap();
    let dragged = |locks: &Locks, y: f64| {
        let mut drag =
            Drag::begin(Arc::clone(&shot), &world, 0, 0.25, &[]).unwrap().with_locks(locks).unwrap();
        drag.set_target(DragTarget { position: [0.5, y, 0.0].map(Some), rotation: None });
        while !drag.gap().met && !drag.update(Duration::from_millis(5)).stuck {}
        let motion = Motion::simulate(&shot, &drag.recipe()).unwrap();
        (drag.gap().met, is_same(&motion, &grabbed, BYSTANDER, 1.0))
    };
    assert_eq!(dragged(&Locks::default(), 0.15), (true, false));
    assert_eq!(dragged(&bystander(), 0.15), (false, true));
    assert_eq!(dragged(&bystander(), -0.15), (true, true));
}

#[test]
fn a_drag_leaves_locked_frames_alone_and_cannot_grab_them() {
    let (shot, world) = (die_with(""), Recipe::sampled(0, 1));
    let grabbed = Motion::simulate(&shot, &world).unwrap();
    let locks = Locks { bodies: Vec::new(), before: grabbed.bounces(DIE)[0].time + 0.02 };
    let grab = |time| Drag::begin(Arc::clone(&shot), &world, DIE, time, &[]).unwrap().with_locks(&locks);
    assert!(matches!(grab(locks.before), Err(Error::Locked(name)) if name == "die"));

    let (mut drag, end) = (grab(3.0).unwrap(), grabbed.state(DIE, 3.0).position);
    drag.set_target(DragTarget { position: [Some(end.x + 0.01), None, Some(end.z)], rotation: None });
    assert!(drag.search(Duration::from_secs(20), &AtomicBool::new(false), &mut |_| {}).met);
    assert!(is_same(&Motion::simulate(&shot, &drag.recipe()).unwrap(), &grabbed, DIE, locks.before));
}

#[test]
fn a_body_can_be_grabbed_only_once_it_has_parted_from_a_locked_one() {
    // The cue reaches it after 0.15 s.
    let shot = rink("[[body]]\nname = 'struck'\nsphere = 0.1\nposition = [0.5, 0, 0]\nbounce = 1");
    let locks = Locks { bodies: vec![2], before: 0.0 };
    let grab = |time| Drag::begin(Arc::clone(&shot), &Recipe::as_written(), 0, time, &[])?.with_locks(&locks);
    assert!(matches!(grab(0.1), Err(Error::TouchesLocked(name)) if name == "cue"));
    assert!(grab(0.9).is_ok());
}

#[test]
fn locks_that_leave_no_hope_are_refused_at_once() {
    let options = locking(&rink(""), &Recipe::as_written(), bystander());
    let refusal = |after| solve(&after, &options, &AtomicBool::new(false), &mut |_| {}).unwrap_err();
    let keyed = rink("[[key]]\nname = 'aside'\nbody = 'bystander'\ntime = 1\nposition = [1, 0.4, 0]");
    assert!(matches!(refusal(keyed), Error::LockedOut(goal) if goal.contains("aside")));
    // The new ball closes a gap of 0.3 m at 1 m/s, which takes 7.2 frames.
    let struck = rink("[[body]]\nname = 'new'\nsphere = 0.1\nposition = [1, 0.8, 0]\nvelocity = [0, -1, 0]");
    assert!(matches!(refusal(struck), Error::LockBroken { body, frame: 8 } if body == "bystander"));
}
