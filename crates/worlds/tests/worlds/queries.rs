//! Queries, held to a brute-force scan of the simulated motion.

use manyworlds_shot::{Goal, Shot};
use manyworlds_worlds::{Judge, Motion, Worlds};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::shots::{DICE, DIE, HAMMER, KEYED, NEVER, goals, sample, sampler, times, want};

/// A scan looks this many times a second, and at each side of every touch.
const SCAN_RATE: f64 = 2000.0;

/// The best margin that a scan sees.
fn scan(shot: &Shot, goal: &Goal, motion: &Motion) -> f64 {
    let (body, window) = (goal.bodies[0], goal.when.window(shot.duration));
    let spans = goal.hits.as_ref().map_or(vec![window], |hits| hits.moments(body, motion.touches(), window));
    let moments = spans.into_iter().flat_map(|[from, to]| {
        let even = times(to - from, ((to - from) * SCAN_RATE) as u32 + 1).map(move |time| from + time);
        let edges = motion.touches().iter().flat_map(|touch| [touch.start, touch.start + 1e-9]);
        even.chain(edges.filter(move |&time| (from..=to + 2e-9).contains(&time)))
    });
    moments.map(|time| goal.margin(&motion.state(body, time), time)).fold(f64::NEG_INFINITY, f64::max)
}

/// A criterion about some moment of a motion, so that other worlds fall on both sides of it.
fn criterion(random: &mut StdRng, shot: &Shot, body: usize, motion: &Motion) -> String {
    let time = random.random_range(0.2..1.2);
    let [x, y, z]: [f64; 3] = motion.state(body, time).position.into();
    let size: f64 = random.random_range(0.02..0.3);
    let speed = motion.state(body, time).velocity.norm();
    let camera = format!("{{ position = [{x}, {}, {}], look_at = [{x}, {y}, {z}] }}", y + 0.5, z + 2.0);
    let region = match random.random_range(0..3) {
        0 => format!(
            "{{ min = {:?}, max = {:?} }}",
            [x, y, z].map(|it| it - size),
            [x, y, z].map(|it| it + size)
        ),
        1 => format!("{{ center = [{x}, {y}, {z}], radius = {size} }}"),
        _ => format!(
            "{{ camera = {camera}, rect = [{0}, {0}, {1}, {1}] }}",
            0.5 - size / 2.0,
            0.5 + size / 2.0
        ),
    };
    let (axis, angle) = (["+x", "-y", "+z"][random.random_range(0..3)], random.random_range(5..60));
    let conditions = [
        format!("inside = {region}"),
        format!("outside = {region}"),
        format!("up = '{axis}', angle = {angle}"),
        format!("rotation = [10, 80, 0], angle = {}", 30 + angle),
        format!("facing = {{ axis = '{axis}', toward = [1, 1, 1] }}, angle = {angle}"),
        format!("speed = {{ min = {speed}, max = {} }}", speed + 0.5),
        format!("inside = {region}, up = '{axis}', angle = 70"),
        format!("inside = {region}, hits = 'floor'"),
        format!("hits = 'floor', times = {{ min = {} }}", random.random_range(1..5)),
        format!("resting = {}", random.random_bool(0.5)),
    ];
    let when = match random.random_range(0..5) {
        0 => format!(", at = {time}"),
        1 => ", at = 'end'".into(),
        2 => String::new(),
        _ => format!(", during = [{}, {}]", time - 0.15, time + random.random_range(0.0..0.7)),
    };
    let condition = &conditions[random.random_range(0..conditions.len())];
    format!("body = '{}', {condition}{when}", shot.bodies[body].name)
}

/// By how much a stored path may move a goal's margin, in metres as the goal weighs them.
fn doubt(worlds: &Worlds, goal: &Goal) -> f64 {
    let tolerance = worlds.tolerance(goal.bodies[0]);
    let doubts = goal.conditions.iter().map(|condition| match condition.word() {
        "inside" | "outside" => tolerance.distance,
        "speed" => tolerance.speed * condition.observable().weight(),
        "resting" | "moving" => 1e-4,
        _ => (tolerance.angle + 2.0 * tolerance.distance) * condition.observable().weight(),
    });
    doubts.fold(0.0, f64::max)
}

#[test]
fn queries_and_verdicts_agree_with_a_brute_force_scan() {
    let (mut random, mut outcomes) = (StdRng::seed_from_u64(5), [0; 2]);
    for (text, body, count, queries) in
        [(DIE, 1, 30, 120), (HAMMER, 1, 15, 80), (KEYED, 3, 6, 40), (DICE, 2, 8, 30)]
    {
        let worlds = sample(text, count);
        let (shot, motions) =
            (worlds.shot(), Vec::from_iter((0..count).map(|id| worlds.motion(id).unwrap())));
        for _ in 0..queries {
            let model = &motions[random.random_range(0..motions.len())];
            let keys = criterion(&mut random, shot, body, model);
            let goal = want(shot, &keys);
            let (found, judge) = (worlds.find(std::slice::from_ref(&goal)).matches, Judge::new(shot, &goal));
            for (id, motion) in (0..).zip(&motions) {
                let (seen, verdict) = (scan(shot, &goal, motion), judge.verdict_of(motion));
                let case = format!("world {id}, {keys}: a scan sees {seen}, and the judge {verdict:?}");
                if seen.is_finite() {
                    // The judge finds all that the scan does, and what it finds is there.
                    let sides = [0.0, 1e-9]
                        .map(|dt| goal.margin(&motion.state(body, verdict.time + dt), verdict.time));
                    assert!(verdict.margin >= seen - 1e-6 - 2e-4 * seen.abs(), "{case}");
                    assert!(sides.iter().any(|margin| (margin - verdict.margin).abs() < 1e-6), "{case}");
                } else {
                    assert_eq!(verdict.met, seen > 0.0, "{case}");
                }
                if verdict.margin.abs() > doubt(&worlds, &goal) || !seen.is_finite() {
                    assert_eq!(found.contains(id), verdict.met, "{case}");
                    outcomes[usize::from(verdict.met)] += 1;
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

const THREE: &str = "
    [[want]]\nbody = 'die'\ninside = { min = [0.9, 0, -1], max = [3, 1, 1] }
    [[want]]\nbody = 'die'\nat = 'end'\nup = '+y'
    [[avoid]]\nbody = 'die'\ninside = { min = [0, 0, 0.1], max = [3, 1, 1] }";

#[test]
fn counts_say_what_each_criterion_leaves() {
    let worlds = sample(DIE, 600);
    let goals = goals(worlds.shot(), THREE);
    let (found, mut left) = (worlds.find(&goals), worlds.all());
    for (goal, count) in goals.chunks(1).zip(&found.counts) {
        let alone = worlds.find(goal).matches;
        left = left.filter(|id| alone.contains(id));
        assert_eq!((count.alone, count.left), (alone.count(), left.count()));
        assert!(count.left > 0 && count.alone < 600);
    }
    assert_eq!(found.matches.ids(), left.ids());
}

#[test]
fn only_a_changed_criterion_and_new_worlds_are_judged_again() {
    let (sampler, judged) =
        (sampler(DIE), |worlds: &Worlds, text: &str| worlds.find(&goals(worlds.shot(), text)).judged);
    let mut worlds = crate::shots::grown(&sampler, 200);
    assert_eq!(judged(&worlds, THREE), 600);
    assert_eq!(judged(&worlds, &THREE.replace("avoid", "want")), 0);
    assert_eq!(judged(&worlds, &THREE.replace("0.9", "0.95")), 200);
    let earlier = worlds.clone();
    sampler.grow(&mut worlds, 0..250, &NEVER, &mut |_, _| {}).unwrap();
    assert_eq!((judged(&worlds, THREE), earlier.count()), (150, 200));
}

#[test]
fn a_goal_is_judged_again_when_its_camera_or_its_path_changes_but_not_its_name() {
    let worlds = sample(DIE, 20);
    let judged = |text: &str| worlds.find(&goals(worlds.shot(), text)).judged;
    let in_view = "[[camera]]\nname = 'c'\nposition = [0, 1, 7]\n[[want]]\nbody = 'die'\nin_view = 'c'\n";
    let follow = "[[follow]]\nbody = 'die'\npath = [[0, 1, 0], [1, 0, 7]]\n";
    for text in [in_view, follow] {
        let edits = [text.to_owned(), format!("{text}name = 'mine'"), text.replace('7', "8")];
        assert_eq!(edits.map(|text| judged(&text)), [20, 0, 20], "{text}");
    }
}

#[test]
fn nearest_misses_are_the_worlds_that_end_nearest_to_a_point() {
    let worlds = sample(DIE, 500);
    let goal =
        want(worlds.shot(), "body = 'die', at = 'end', inside = { center = [1, 0.3, 0], radius = 0.1 }");
    let gap = |id| {
        (worlds.motion(id).unwrap().state(1, 3.0).position - nalgebra::Vector3::new(1.0, 0.3, 0.0)).norm()
            - 0.1
    };
    let mut expected = Vec::from_iter((0..500).map(|id| (gap(id), id)));
    expected.sort_by(|a, b| a.0.total_cmp(&b.0));
    let misses = worlds.nearest_misses(&[goal], 5);
    assert_eq!(misses.len(), 5);
    for (miss, (gap, id)) in misses.iter().zip(expected) {
        assert!(miss.id == id && (miss.verdict.margin + gap).abs() < 1e-5, "{miss:?}");
    }
}

#[test]
fn passing_over_far_worlds_does_not_change_the_nearest_misses() {
    let worlds = sample(DIE, 200);
    let unreachable = "[[want]]\nbody = 'die'\ninside = { min = [1, 0.5, 0], max = [1.1, 0.6, 0.1] }\n\
                       [[avoid]]\nbody = 'die'\noutside = { center = [0.3, 0.3, 0], radius = 0.5 }";
    for goals in goals(worlds.shot(), unreachable).chunks(1) {
        let ids = |most| Vec::from_iter(worlds.nearest_misses(goals, most).iter().map(|miss| miss.id));
        assert_eq!(ids(4), ids(200)[..4]);
    }
}

#[test]
fn a_world_that_misses_one_goal_is_nearer_than_one_that_misses_two_by_as_much() {
    let worlds = sample(DICE, 60);
    let goals = ["left", "right", "far"]
        .map(|die| want(worlds.shot(), &format!("body = '{die}', at = 'end', up = '+y'")));
    let misses = worlds.nearest_misses(&goals, 60);
    let missed = |id| goals.chunks(1).filter(|goal| !worlds.find(goal).matches.contains(id)).count();
    assert!(
        misses.iter().all(|miss| miss.missed == missed(miss.id))
            && misses.is_sorted_by_key(|miss| miss.total)
    );
    assert!(misses[0].missed == 1 && misses[misses.len() - 1].missed == 3);
}
