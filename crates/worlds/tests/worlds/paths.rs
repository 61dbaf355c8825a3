//! Compressed paths and takes, held to the motion that they were made from.

use manyworlds_worlds::{Fidelity, Motion, Playable, Recipe, Worlds};
use nalgebra::Vector3;

use crate::breaks::BAR;
use crate::shots::{DICE, DIE, HAMMER, KEYED, THROW, sample, shot, times};
use crate::stores::Scratch;

const BULLET: &str = "duration = 8\n[[body]]\nname = 'b'\nsphere = 0.06\nvelocity = [300, 40, 0]\nspin = [0, 9000, 0]\n\
                      vary = { velocity = 20 }";

/// It jumps at its release, onto moving keyframes, and at last from rest onto still ones.
const JUMPY: &str = "duration = 3\n[[body]]\nname = 'floor'\nplane = true\n\
    [[body]]\nname = 'b'\nbox = [0.2, 0.1, 0.1]\nrelease = 0.2\nheld = [[0.9, 1.2], [2.8, 'end']]\ndamping = 0.1\n\
    animation = [{ time = 0, position = [0, 0.3, 0], rotation = [0, 0, 0] }, { time = 2, position = [1, 0.3, 0], rotation = [0, 200, 0] }]\n\
    vary = { position = 0.1, rotation = 40 }";

#[test]
fn every_path_stays_within_its_stated_tolerance() {
    let tiny_die = DIE.replace("0.1, 0.1, 0.1", "0.016, 0.016, 0.016");
    for (text, count) in [
        (DIE, 150),
        (&tiny_die, 30),
        (HAMMER, 30),
        (KEYED, 10),
        (DICE, 15),
        (BULLET, 3),
        (JUMPY, 5),
        (BAR, 8),
    ] {
        let worlds = sample(text, count);
        for id in 0..count {
            let (stored, exact) = (worlds.world(id).unwrap(), worlds.motion(id).unwrap());
            let impacts = exact.impacts().unwrap();
            for body in 0..worlds.shot().bodies.len() {
                let tolerance = worlds.tolerance(body);
                assert!(tolerance.distance <= 1e-3);
                for time in times(worlds.shot().duration, 1499) {
                    let (a, b) = (stored.state(body, time), exact.state(body, time));
                    let place = format!("{}, world {id}, {time} s", worlds.shot().bodies[body].name);
                    let (off, turned) = ((a.position - b.position).norm(), a.rotation.angle_to(&b.rotation));
                    assert!(off <= tolerance.distance, "{place}: {off} m");
                    assert!(turned <= tolerance.angle, "{place}: {turned} rad");
                    // Within a tick of a jump in velocity, the two may be on either side of it.
                    let jumps =
                        [-1e-4, 1e-4].map(|dt| (exact.state(body, time + dt).velocity - a.velocity).norm());
                    let slip = (a.velocity - b.velocity).norm().min(jumps[0]).min(jumps[1]);
                    let is_clear = impacts.iter().all(|impact| (impact.time - time).abs() > 2e-4);
                    // Pieces part in steps of a heap, whose paths keep only the mean velocity of each.
                    let is_clear = is_clear && exact.breaks().first().is_none_or(|it| time < it.time);
                    assert!(slip <= tolerance.speed || !is_clear, "{place}: {slip} m/s");
                }
            }
        }
    }
}

#[test]
fn end_poses_are_kept_far_more_closely_than_paths() {
    for text in [DIE, THROW] {
        let worlds = sample(text, 20);
        let (body, end) = (worlds.shot().bodies.len() - 1, worlds.shot().duration);
        for id in 0..20 {
            let (a, b) =
                (worlds.world(id).unwrap().state(body, end), worlds.motion(id).unwrap().state(body, end));
            assert!(
                (a.position - b.position).norm() < 1e-6
                    && a.rotation.angle_to(&b.rotation) < 0.007_f64.to_radians()
            );
        }
    }
}

#[test]
fn a_world_of_the_die_takes_under_680_bytes() {
    let bytes = Scratch::new().bytes_of(&sample(DIE, 1000)).len();
    assert!(bytes < 680 * 1000, "{bytes}");
}

#[test]
fn a_polyline_follows_the_origin_from_start_to_end() {
    let worlds = sample(HAMMER, 3);
    for id in 0..3 {
        let exact = worlds.motion(id).unwrap();
        let points = worlds.world(id).unwrap().path(1);
        assert_eq!([points[0][3], points[points.len() - 1][3]], [0.0, 2.0]);
        for pair in points.windows(2) {
            let [x, y, z, time] = std::array::from_fn(|at| f64::from(pair[0][at] + pair[1][at]) / 2.0);
            assert!((exact.state(1, time).position - Vector3::new(x, y, z)).norm() < 3.1e-3);
        }
    }
}

#[test]
fn a_take_is_exact_at_frames_and_within_a_hundredth_of_a_millimetre_between() {
    for text in [DIE, HAMMER, KEYED, JUMPY] {
        let (shot, recipe, scratch) = (shot(text), Recipe::sampled(5, 8), Scratch::new());
        let exact = Motion::simulate(&shot, &recipe).unwrap();
        Worlds::takes(shot.clone(), vec![recipe]).unwrap().save(&scratch.path("take")).unwrap();
        let take = Worlds::open(&scratch.path("take")).unwrap().motion(0).unwrap();
        assert_eq!(
            (take.fidelity(), take.impacts(), take.touches()),
            (Fidelity::Take, exact.impacts(), exact.touches())
        );
        for body in 0..shot.bodies.len() {
            for time in (0..=shot.last_frame()).map(|frame| shot.fps.time_of(frame)) {
                assert_eq!(take.state(body, time), exact.state(body, time), "at {time} s");
            }
            for time in times(shot.duration + 0.04, 2003) {
                let (a, b) = (take.state(body, time), exact.state(body, time));
                let (off, turned) =
                    ((a.position - b.position).norm(), (a.rotation.inverse() * b.rotation).imag().norm());
                assert!(off < 1e-5 && turned < 1e-5, "{off} m and {turned} at {time} s");
            }
        }
    }
}
