//! What is drawn, and what is kept.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use manyworlds_physics::{Cause, Diverged, Draw, Parameter, Parameters, Quantity, Scene};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Error, Judge, Plan, Recipe, Sampler, WorldFilter, Worlds};

use crate::shots::{DICE, DIE, NEVER, THROW, goals, grown, is_stored_alike, sample, sampler, shot};
use crate::stores::{Scratch, fill};

#[test]
fn entries_are_even_within_their_limits_and_unrelated() {
    let share = |number, component| {
        let parameter = Parameter { owner: 7, quantity: Quantity::Velocity, component };
        Recipe::sampled(0, number).share(&Draw {
            parameter,
            time: 0.0,
            bodies: [None; 2],
            rotation_limits: [0.0; 3],
        })
    };
    let mean = |of: &dyn Fn(u64) -> f64| (0..40_000).map(of).sum::<f64>() / 40_000.0;
    // Each bound is over four standard errors.
    assert!(
        mean(&|k| share(k, 0)).abs() < 0.012 && (mean(&|k| share(k, 0).powi(2)) - 1.0 / 3.0).abs() < 0.007
    );
    assert!(
        mean(&|k| share(k, 0) * share(k, 1)).abs() < 0.007
            && mean(&|k| share(k, 0) * share(k + 1, 0)).abs() < 0.007
    );
    assert!((0..40_000).all(|k| share(k, 2).abs() <= 1.0));
}

#[test]
fn a_world_depends_on_neither_threads_nor_chunks_nor_the_disk() {
    let (scratch, on) =
        (Scratch::new(), |threads| Sampler::new(shot(DICE), Plan::Sampled { seed: 1 }, threads).unwrap());
    let (one, stored) = (grown(&on(1), 60), Worlds::open(&scratch.store("s", &on(3), 70, 7)).unwrap());
    assert!((0..60).all(|id| is_stored_alike(&one, &stored, id)));
}

#[test]
fn a_cancelled_run_keeps_an_unbroken_span_and_goes_on_from_it() {
    let (sampler, cancel) = (sampler(DIE), AtomicBool::new(false));
    let mut worlds = sampler.empty();
    let tried = sampler
        .grow(&mut worlds, 0..1 << 40, &cancel, &mut |_, _| cancel.store(true, Ordering::Relaxed))
        .unwrap()
        .tried;
    assert!(tried > 0 && worlds.ranges() == [0..tried; 1] && worlds.count() == tried);
    assert_eq!(sampler.grow(&mut worlds, 0..tried + 5, &NEVER, &mut |_, _| {}).unwrap().tried, 5);
}

#[test]
fn a_filter_keeps_just_the_worlds_that_meet_its_criteria() {
    let criteria = "[[want]]\nbody = 'die'\nat = 0.5\ninside = { min = [0.6, 0, -1], max = [3, 1, 1] }\n\
                    [[avoid]]\nbody = 'die'\ninside = { min = [0, 0, 0.1], max = [3, 1, 1] }\n\
                    [[want]]\nbody = 'die'\nhits = 'floor'\ntimes = { max = 6 }";
    let (all, scratch) = (sample(DIE, 300), Scratch::new());
    let judges = Vec::from_iter(goals(all.shot(), criteria).iter().map(|goal| Judge::new(all.shot(), goal)));
    let meets = |&id: &u64| judges.iter().all(|judge| judge.verdict_of(&all.motion(id).unwrap()).met);
    let expected = Vec::from_iter((0..300).filter(meets));
    let filtered =
        Sampler::filtered(shot(DIE), Plan::Sampled { seed: 1 }, WorldFilter::Criteria(criteria.into()), 2)
            .unwrap();
    let kept = Worlds::open(&scratch.store("s", &filtered, 300, 100)).unwrap();
    assert!((10..200).contains(&expected.len()), "{}", expected.len());
    assert_eq!(kept.all().ids(), expected);
    assert!(expected.iter().all(|&id| is_stored_alike(&all, &kept, id)));
    let dropped = (0..).find(|id| !expected.contains(id)).unwrap();
    assert!(kept.world(dropped).unwrap_err().to_string().contains("did not meet the criteria"));
}

#[test]
fn dropping_worlds_at_a_bounce_keeps_the_same_worlds() {
    let beyond = |x: f64| format!("inside = {{ min = [{x}, 0, -9], max = [9, 1, 9] }}");
    for (text, keys) in [
        (DIE, format!("body = 'die', bounce = 1, {}", beyond(0.55))),
        (DIE, "body = 'die', bounce = 2, during = [0.65, 0.9], hits = 'floor'".into()),
        (DICE, format!("body = ['left', 'right'], bounce = 1, {}", beyond(0.15))),
        (DICE, format!("body = ['left', 'right'], all = true, bounce = 1, {}", beyond(-0.13))),
    ] {
        let (all, criteria) = (sample(text, 60), format!("want = [{{ {keys} }}]"));
        let judge = Judge::new(all.shot(), &goals(all.shot(), &criteria)[0]);
        let expected = Vec::from_iter((0..60).filter(|&id| judge.verdict_of(&all.motion(id).unwrap()).met));
        let filtered =
            Sampler::filtered(shot(text), Plan::Sampled { seed: 1 }, WorldFilter::Criteria(criteria), 2);
        let kept = grown(&filtered.unwrap(), 60);
        assert!((3..57).contains(&expected.len()), "{keys}: {}", expected.len());
        assert_eq!(kept.all().ids(), expected, "{keys}");
        assert!(expected.iter().all(|&id| is_stored_alike(&all, &kept, id)), "{keys}");
    }
}

#[test]
fn a_store_of_other_worlds_is_refused_and_left_as_it_was() {
    let scratch = Scratch::new();
    let path = scratch.store("s", &sampler(DIE), 10, 10);
    let before = fs::read(&path).unwrap();
    let filter = WorldFilter::Criteria("[[want]]\nbody = 'die'\nup = '+y'".into());
    for (other, why) in [
        (sampler(&DIE.replace("0.6", "0.61")), "another shot"),
        (Sampler::new(shot(DIE), Plan::Sampled { seed: 2 }, 1).unwrap(), "seed 1, not 2"),
        (
            Sampler::filtered(shot(DIE), Plan::Sampled { seed: 1 }, filter, 1).unwrap(),
            "whatever the criteria",
        ),
    ] {
        assert!(fill(&other, &path, 0..20).unwrap_err().to_string().contains(why), "{why}");
        assert_eq!(fs::read(&path).unwrap(), before);
    }
    let notes = scratch.write("notes", b"not a store");
    assert!(matches!(fill(&sampler(DIE), &notes, 0..1), Err(Error::NotAStore { .. })));
    assert_eq!(fs::read(notes).unwrap(), b"not a store");
}

#[test]
fn editing_only_the_goals_keeps_the_worlds_and_updates_the_stores_shot() {
    let scratch = Scratch::new();
    let path = scratch.store("s", &sampler(DIE), 10, 10);
    let edited = format!("# Now with a goal.\n{DIE}\n[[want]]\nbody = 'die'\nup = '+y'\n");
    assert_eq!(fill(&sampler(&edited), &path, 0..15).unwrap().progress.tried, 5);
    assert_eq!(Worlds::open(&path).unwrap().shot().source.text, edited);
}

#[test]
fn a_second_writer_is_turned_away_while_a_reader_sees_the_store_grow() {
    let (scratch, sampler, stop) = (Scratch::new(), sampler(DIE), AtomicBool::new(false));
    let path = scratch.path("s");
    let mut intrude = |progress: manyworlds_worlds::Progress| {
        if !stop.swap(true, Ordering::Relaxed) {
            assert!(matches!(fill(&sampler, &path, 0..5), Err(Error::Busy { .. })));
            assert!(matches!(sample(THROW, 1).save(&path), Err(Error::Busy { .. })));
            let seen = Worlds::open(&path).unwrap();
            assert_eq!((seen.count(), seen.damage()), (progress.kept, None));
        }
    };
    let filled = sampler.fill(&path, &[0..1 << 40; 1], &stop, &mut intrude).unwrap();
    assert_eq!(Worlds::open(&path).unwrap().all().count(), filled.worlds);
}

/// Where locks are mandatory, any lock on it would keep its readers out.
#[test]
fn a_store_is_not_locked_while_it_is_written_and_nothing_is_left_beside_it() {
    let (scratch, stop) = (Scratch::new(), AtomicBool::new(false));
    let path = scratch.path("s");
    // As a crash leaves it.
    std::fs::write(path.with_file_name(".s.worlds.lock"), "").unwrap();
    let mut look = |_| {
        stop.store(true, Ordering::Relaxed);
        std::fs::File::open(&path).unwrap().try_lock().unwrap();
    };
    sampler(DIE).fill(&path, &[0..1 << 40; 1], &stop, &mut look).unwrap();
    assert_eq!(std::fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_writer_stops_when_another_has_added_to_its_store_under_another_name() {
    let (scratch, sampler, mut has_intruded) = (Scratch::new(), sampler(DIE), false);
    let (path, link) = (scratch.path("s"), scratch.path("link"));
    let mut intrude = |_| {
        assert!(!std::mem::replace(&mut has_intruded, true));
        std::fs::hard_link(&path, &link).unwrap();
        fill(&sampler, &link, 1 << 41..(1 << 41) + 5).unwrap();
    };
    let filled = sampler.fill(&path, &[0..1 << 40; 1], &AtomicBool::new(false), &mut intrude);
    assert!(matches!(filled, Err(Error::Busy { .. })));
    let worlds = Worlds::open(&path).unwrap();
    assert_eq!((worlds.all().count(), worlds.ranges().len(), worlds.damage()), (worlds.count(), 2, None));
}

#[test]
fn a_reader_keeps_its_worlds_when_a_merge_replaces_the_store() {
    let (scratch, sampler) = (Scratch::new(), sampler(DIE));
    let (path, more) = (scratch.store("s", &sampler, 4, 2), scratch.store("more", &sampler, 6, 6));
    let reader = Worlds::open(&path).unwrap();
    manyworlds_worlds::merge(&more, &[], &path, &AtomicBool::new(false)).unwrap();
    assert_eq!((reader.all().count(), reader.damage()), (4, None));
    assert_eq!(reader.refreshed().unwrap().unwrap().all().count(), 6);
}

#[test]
fn a_world_that_goes_non_finite_is_kept_as_failed_and_matches_nothing() {
    let (mut wild, scratch) = (Shot::clone(&shot(DIE)), Scratch::new());
    let mut blueprint = wild.scene.blueprint().clone();
    blueprint.bodies[1].vary.velocity.x = f64::MAX;
    wild.scene = Scene::new(blueprint).into();
    let sampler = Sampler::new(wild.into(), Plan::Sampled { seed: 0 }, 1).unwrap();
    assert_eq!(fill(&sampler, &scratch.path("s"), 0..3).unwrap().progress.failed, 3);
    let worlds = Worlds::open(&scratch.path("s")).unwrap();
    assert_eq!((worlds.count(), worlds.failures()), (3, vec![0, 1, 2]));
    assert_eq!(
        worlds.world(1).unwrap().failure(),
        Some(Diverged { body: 1, time: 0.0, cause: Cause::NotFinite })
    );
    assert_eq!(worlds.find(&goals(worlds.shot(), "[[avoid]]\nbody = 'die'\nup = '+y'")).matches.count(), 0);
    assert!(worlds.motion(1).unwrap_err().to_string().contains("\"die\" is not finite"));
}
