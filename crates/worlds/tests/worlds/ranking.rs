//! Metrics and diverse picks.

use manyworlds_worlds::{Metric, Worlds};
use nalgebra::Vector3;

use crate::shots::{DIE, THROW, goals, sample};

/// Holds a ranking of all the worlds to the values that it should have, and to its direction.
fn check(worlds: &Worlds, metric: &Metric, most_first: bool, within: f64, expected: impl Fn(u64) -> f64) {
    let ranked = worlds.rank(&worlds.all(), metric, &[]);
    assert_eq!(ranked.len() as u64, worlds.count());
    assert!(ranked.is_sorted_by(|a, b| if most_first { a.1 >= b.1 } else { a.1 <= b.1 }));
    for (id, value) in ranked {
        assert!((value - expected(id)).abs() <= within, "world {id} has {value}, not {}", expected(id));
    }
}

#[test]
fn metrics_of_a_throw_follow_from_its_start() {
    let worlds = sample(THROW, 50);
    let start = |id| worlds.motion(id).unwrap().state(0, 0.0);
    let end = |id| start(id).velocity - Vector3::y() * 5.0;
    check(&worlds, &Metric::Height, true, 1e-3, |id| start(id).velocity.y.powi(2) / 20.0);
    check(&worlds, &Metric::Spin, true, 1e-5, |id| start(id).spin.norm());
    check(&worlds, &Metric::Distance(Vector3::x()), false, 1e-5, |id| (end(id) - Vector3::x()).norm());
    check(&worlds, &Metric::Usage, false, 1e-4, |id| {
        let spin = (start(id).spin.z.to_degrees() - 90.0) / 80.0;
        Vector3::new(start(id).velocity.x - 2.0, start(id).velocity.y - 4.0, spin).norm() / 3.0_f64.sqrt()
    });
    let key = goals(worlds.shot(), "[[key]]\nbody = 'ball'\ntime = 1\nposition = [2, -1, 0]");
    check(&worlds, &Metric::Miss(key), false, 1e-5, |id| {
        (end(id) - Vector3::new(2.0, -1.0, 0.0)).norm() - 1e-3
    });
    assert!(worlds.measure(&worlds.all(), &Metric::Rest, &[]).iter().all(|it| it.1 == f64::INFINITY));
}

#[test]
fn impacts_and_time_to_rest_are_those_of_the_motion() {
    let worlds = sample(DIE, 40);
    check(&worlds, &Metric::Impacts, true, 0.0, |id| {
        worlds.motion(id).unwrap().impacts().unwrap().len() as f64
    });
    check(&worlds, &Metric::Rest, false, 0.01, |id| {
        let motion = worlds.motion(id).unwrap();
        // By its poses, since a body that settles onto the floor moves a little without any velocity.
        let moves = |&time: &f64| {
            let (now, next) = (motion.state(1, time), motion.state(1, time + 0.001));
            (next.position - now.position).norm() > 2e-6
                || now.rotation.angle_to(&next.rotation) > 0.001_f64.to_radians()
        };
        (0..3000).map(|step| f64::from(step) / 1000.0).rfind(moves).unwrap()
    });
}

#[test]
fn a_world_is_most_like_itself() {
    let worlds = sample(DIE, 100);
    let ranked = worlds.rank(&worlds.all(), &Metric::Like(worlds.motion(37).unwrap()), &[]);
    assert!(ranked[0].0 == 37 && ranked[0].1 < 1e-3 && ranked[1].1 > 0.01, "{:?}", &ranked[..2]);
}

#[test]
fn diverse_picks_along_a_line_are_its_ends_and_then_its_middle() {
    let worlds = sample(&THROW.replace("[1, 1, 0], spin = [0, 0, 80]", "[1, 0, 0]"), 300);
    let picks = worlds.diverse(&worlds.all(), 3, &[]);
    let speeds = Vec::from_iter(
        picks.iter().map(|&id| (worlds.motion(id).unwrap().state(0, 0.0).velocity.x - 2.0).abs()),
    );
    assert!(speeds[0] > 0.95 && speeds[1] > 0.95 && speeds[2] < 0.05, "{speeds:?}");
    let mut few = worlds.diverse(&worlds.all().filter(|id| id % 100 == 0), 10, &[]);
    few.sort_unstable();
    assert_eq!(few, [0, 100, 200]);
}
