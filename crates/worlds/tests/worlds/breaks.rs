//! Breaks, as goals see them and as stores keep them.

use manyworlds_worlds::{Crux, Motion, Plan, Recipe, Sampler, Scope, Worlds};

use crate::judge::verdict;
use crate::shots::{grown, is_stored_alike, sample, shot, want};
use crate::stores::Scratch;

/// A spinning bar that breaks in some worlds, and a die that is far from it.
pub const BAR: &str = r#"
duration = 1.2
impact = { normal = 5, bounce = 0.1 }
[[body]]
name = "floor"
plane = true
[[body]]
name = "bar"
box = [0.6, 0.1, 0.1]
position = [0, 0.7, 0]
rotation = [5, 0, 20]
spin = [40, 200, 90]
fracture = { pieces = 6, breaks_at = 3.9 }
vary = { velocity = [0, 1.5, 0], spin = 200 }
[[body]]
name = "die"
box = [0.1, 0.1, 0.1]
position = [0, 0.9, 9]
vary = { rotation = 90 }
"#;

/// Three slabs that are glued one on another. They land flat at 0.5 s and 5 m/s, which pays for the lowest alone.
const STACK: &str = r#"
duration = 1
fps = 20
gravity = [0, -10, 0]
glue = [{ bodies = ["stack"], breaks_at = 4.5 }]
body = [
    { name = "floor", plane = true, bounce = 0 },
    { name = "low", group = "stack", box = [1, 0.1, 1], position = [0, 1.3, 0], bounce = 0 },
    { name = "middle", group = "stack", box = [1, 0.1, 1], position = [0, 1.4, 0], bounce = 0 },
    { name = "top", group = "stack", box = [1, 0.2, 1], position = [0, 1.55, 0], bounce = 0 },
]
"#;

#[test]
fn goals_know_when_and_into_how_many_parts_something_breaks() {
    let shot = shot(STACK);
    for (keys, is_met) in [
        ("body = 'stack', broken = true", true),
        ("body = 'stack', broken = true, at = 0.45", false),
        ("body = ['middle', 'top'], broken = false", true),
        ("body = 'stack', broken = false, part = { min = [-1, 1.35, -1], max = [1, 2, 1] }", true),
        ("body = 'low', broken = true", true),
        ("body = 'stack', pieces = 2", true),
        ("body = 'stack', pieces = { min = 3 }", false),
        ("body = 'stack', breaks = '10f'", true),
        ("body = 'stack', breaks = '11f'", false),
        ("body = 'stack', breaks_on = 1", true),
        ("body = 'stack', breaks_on = 2", false),
        ("body = 'stack', at = 'end', inside = { min = [-1, 0, -1], max = [1, 0.1, 1] }", true),
        (
            "body = 'stack', at = 'end', inside = { min = [-1, 0, -1], max = [1, 0.1, 1] }, largest = true",
            false,
        ),
        (
            "body = 'stack', at = 'end', inside = { min = [-1, 0.2, -1], max = [1, 1, 1] }, largest = true",
            true,
        ),
    ] {
        assert_eq!(verdict(&shot, keys).met, is_met, "{keys}");
    }
    assert_eq!(verdict(&shot, "body = 'stack', pieces = 3").crux, Crux::Pieces(2));
}

#[test]
fn whole_that_survives_one_bounce_breaks_on_its_second() {
    // It meets a ledge at 2 m/s, leaves it sideways, and lands on the floor at over 6.
    let shot = shot(
        "duration = 1.5\ngravity = [0, -10, 0]\nbody = [{ name = 'floor', plane = true },\n\
         { name = 'ledge', fixed = true, box = [0.2, 2, 1], position = [0, 1, 0], bounce = 0.8, friction = 0 },\n\
         { name = 'v', box = [0.1, 0.1, 0.1], position = [-0.2, 2.25, 0], velocity = [1, 0, 0], bounce = 0.8, friction = 0,\
         fracture = { pieces = 4, breaks_at = 4 } }]",
    );
    assert_eq!(verdict(&shot, "body = 'v', breaks_on = 1").crux, Crux::BreaksOn(2));
    assert!(verdict(&shot, "body = 'v', bounce = 1, hits = 'ledge'").met);
}

#[test]
fn joint_that_lets_go_counts_as_broken() {
    let hung = |force: f64| {
        let joint =
            format!("{{ kind = 'ball', bodies = ['w'], anchor = [0, 1, 0], breaks_under = {force} }}");
        shot(&format!("duration = 0.2\nbody = [{{ name = 'w', sphere = 0.1, mass = 1 }}]\njoint = [{joint}]"))
    };
    assert_eq!(
        [9.0, 11.0].map(|force| verdict(&hung(force), "body = 'w', broken = true").met),
        [true, false]
    );
}

#[test]
fn goal_about_breaking_is_refused_for_a_body_that_cannot() {
    let error = shot(BAR).parse_goals("criteria", "want = [{ body = 'die', broken = true }]").unwrap_err();
    assert!(error.to_string().contains("cannot break"), "{error}");
}

#[test]
fn stores_and_takes_keep_their_breaks() {
    let (worlds, scratch) = (sample(BAR, 20), Scratch::new());
    let motions = Vec::from_iter((0..20).map(|id| worlds.motion(id).unwrap()));
    let broken = Vec::from_iter((0..20).filter(|&id| !motions[id as usize].breaks().is_empty()));
    assert!((3..18).contains(&broken.len()), "{broken:?}");
    let path = scratch.path("bar.worlds");
    worlds.save(&path).unwrap();
    let opened = Worlds::open(&path).unwrap();
    assert_eq!(opened.find(&[want(opened.shot(), "body = 'bar', broken = true")]).matches.ids(), broken);
    let take = worlds.take(broken[0]).unwrap();
    let id = take.all().ids()[0];
    assert_eq!(take.motion(id).unwrap().breaks(), motions[broken[0] as usize].breaks());
}

#[test]
fn world_that_is_refined_before_or_after_a_break_is_as_if_all_of_it_had_been_simulated() {
    let shot = shot(BAR);
    let breaks = |recipe: &Recipe| Motion::simulate(&shot, recipe).unwrap().breaks().len();
    let parent = (0..).map(|number| Recipe::sampled(0, number)).find(|it| breaks(it) >= 3).unwrap();
    for (body, after) in [("bar.1", 0.0), ("bar.4", 0.0), ("bar.2", 0.2), ("bar.3", 0.45), ("die", 0.0)] {
        let scope = Scope { after, bodies: vec![shot.body(body).unwrap()] };
        let refined = grown(
            &Sampler::new(shot.clone(), Plan::Refined { parent: parent.clone(), scope, seed: 0 }, 2).unwrap(),
            8,
        );
        let whole = Worlds::takes(shot.clone(), Vec::from_iter((0..8).map(|id| refined.recipe(id).unwrap())))
            .unwrap();
        assert!((0..8).all(|id| is_stored_alike(&refined, &whole, id)), "{body} from {after} s");
        let goal = [want(&shot, "body = 'bar', pieces = { min = 3 }")];
        assert_eq!(refined.find(&goal).matches.ids(), whole.find(&goal).matches.ids());
    }
}
