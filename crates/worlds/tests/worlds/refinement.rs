//! Sampling around a world.

use manyworlds_physics::{Parameter, Quantity, key_of};
use manyworlds_worlds::{Metric, Motion, Plan, Recipe, Sampler, Scope, Worlds};

use crate::shots::{DICE, DIE, KEYED, grown, is_stored_alike, shot, times, want};

fn refiner(text: &str, parent: &Recipe, bodies: &[usize], after: f64) -> Sampler {
    let plan =
        Plan::Refined { parent: parent.clone(), scope: Scope { after, bodies: bodies.into() }, seed: 0 };
    Sampler::new(shot(text), plan, 2).unwrap()
}

fn is_same(a: &Motion, b: &Motion, body: usize, until: f64) -> bool {
    times(until, 101).all(|time| a.state(body, time) == b.state(body, time))
}

#[test]
fn a_refined_world_is_stored_just_as_if_all_of_it_had_been_simulated() {
    let mut changed_by_a_touch = 0;
    let cases =
        [(DICE, 1, 0.0), (DICE, 2, 0.2), (DICE, 3, 0.0), (DICE, 1, 0.3), (DICE, 0, 0.5), (KEYED, 3, 0.5)];
    for (number, (text, body, after)) in (0..18).zip(cases.into_iter().cycle()) {
        let parent = Recipe::sampled(3, number);
        let refined = grown(&refiner(text, &parent, &[body], after), 40);
        let shot = refined.shot().clone();
        let whole =
            Worlds::takes(shot.clone(), Vec::from_iter((0..40).map(|id| refined.recipe(id).unwrap())))
                .unwrap();
        assert!((0..40).all(|id| is_stored_alike(&refined, &whole, id)), "parent {number}");
        let impacts = |worlds: &Worlds| worlds.measure(&worlds.all(), &Metric::Impacts, &[]);
        assert_eq!(impacts(&refined), impacts(&whole));
        if text == DICE {
            let hits = [want(&shot, "body = 'front', hits = ['left', 'right']")];
            assert_eq!(refined.find(&hits).matches.ids(), whole.find(&hits).matches.ids());
            let original = Motion::simulate(&shot, &parent).unwrap();
            let motions = Vec::from_iter((0..40).map(|id| refined.motion(id).unwrap()));
            let kept = |other| motions.iter().filter(|motion| is_same(motion, &original, other, 2.0)).count();
            changed_by_a_touch +=
                (1..4).filter(|&other| other != body && (1..40).contains(&kept(other))).count();
        }
    }
    assert!(changed_by_a_touch > 0, "no case had a body that only some worlds reach");
}

#[test]
fn all_before_the_moment_and_all_that_is_not_reached_stay_bit_for_bit() {
    let parent = Recipe::sampled(3, 7);
    let refined = grown(&refiner(DICE, &parent, &[4], 0.3), 20);
    let original = Motion::simulate(refined.shot(), &parent).unwrap();
    for motion in (0..20).map(|id| refined.motion(id).unwrap()) {
        assert!((1..4).all(|body| is_same(&motion, &original, body, 2.0)));
        assert!(is_same(&motion, &original, 4, 0.3) && !is_same(&motion, &original, 4, 2.0));
    }
}

#[test]
fn refinements_chain_even_with_one_seed_and_number() {
    let first = grown(&refiner(DIE, &Recipe::sampled(0, 0), &[], 0.2), 1);
    let second = grown(&refiner(DIE, &first.recipe(0).unwrap(), &[], 0.5), 1);
    let (first, second) = (first.motion(0).unwrap(), second.motion(0).unwrap());
    assert!(is_same(&first, &second, 1, 0.5) && !is_same(&first, &second, 1, 3.0));
}

#[test]
fn a_steered_entry_is_kept_before_the_moment_and_drawn_again_after_it() {
    let mut parent = Recipe::as_written();
    parent.steer([(Parameter { owner: key_of("die"), quantity: Quantity::Velocity, component: 0 }, 1.0)]);
    let speed =
        |after| grown(&refiner(DIE, &parent, &[], after), 1).motion(0).unwrap().state(1, 0.0).velocity.x;
    assert!(speed(0.1) == 2.0 && speed(0.0) < 2.0);
}

#[test]
fn refining_a_body_at_rest_says_that_nothing_varies_and_from_when_it_would() {
    let parent = Recipe::sampled(0, 0);
    let last = Motion::simulate(&shot(DIE), &parent).unwrap().impacts().unwrap().last().unwrap().time;
    let late = refiner(DIE, &parent, &[1], 2.9);
    assert!(late.nothing_varies().unwrap().contains(&format!("{last:.3} s")));
    assert_eq!(grown(&late, 3).count(), 3);
    assert_eq!(refiner(DIE, &parent, &[1], last).nothing_varies(), None);
}

#[test]
fn worlds_refined_in_a_heap_replay_to_the_paths_that_were_stored() {
    let crates = (0..14).map(|k| {
        let position = [0.3 * f64::from(k % 2), 0.3 + 0.42 * f64::from(k / 2), 0.04 * f64::from(k % 3)];
        format!("[[body]]\nname = '{k}'\nbox = [0.2, 0.14, 0.17]\nposition = {position:?}\nvary = {{ rotation = 40 }}\n")
    });
    let text = format!(
        "duration = 2\nimpact.normal = 5\n[[body]]\nname = 'floor'\nplane = true\n{}",
        String::from_iter(crates)
    );
    for (number, after) in [(0, 0.7), (1, 1.0), (2, 1.1), (3, 1.2)] {
        let parent = Recipe::sampled(0, number);
        let motion = Motion::simulate(&shot(&text), &parent).unwrap();
        let late = motion
            .impacts()
            .unwrap()
            .iter()
            .find(|impact| impact.time > after)
            .map_or(1, |it| it.bodies[0].max(it.bodies[1]));
        let refined = grown(&refiner(&text, &parent, &[late], after), 6);
        let whole =
            Worlds::takes(shot(&text), Vec::from_iter((0..6).map(|id| refined.recipe(id).unwrap()))).unwrap();
        assert!((0..6).all(|id| is_stored_alike(&refined, &whole, id)), "parent {number}");
    }
}
