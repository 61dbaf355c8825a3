//! Shots, and short ways to sample them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_shot::{Goal, Shot, Source};
use manyworlds_worlds::{Plan, Sampler, Worlds};

pub static NEVER: AtomicBool = AtomicBool::new(false);

pub const DIE: &str = r#"
duration = 3
impact = { normal = 5, bounce = 0.1 }
[[body]]
name = "floor"
plane = true
bounce = 0.5
[[body]]
name = "die"
box = [0.1, 0.1, 0.1]
position = [0, 0.6, 0]
rotation = [17, 29, 40]
velocity = [1.5, 0, 0]
spin = [0, 0, -290]
bounce = 0.5
vary = { velocity = 0.5, spin = 340 }
"#;

/// It wobbles in flight, its origin is far from its centre of mass, and it may strike a wall.
pub const HAMMER: &str = r#"
duration = 2
impact = { normal = 5, bounce = 0.1 }
[[body]]
name = "floor"
plane = true
[[body]]
name = "hammer"
parts = [{ box = [0.03, 0.3, 0.03], position = [0, 0.15, 0] }, { box = [0.14, 0.05, 0.05], position = [0, 0.325, 0] }]
position = [0, 0.6, 0]
velocity = [1.5, 1.5, 0]
spin = [100, 300, -500]
vary = { velocity = 0.6, spin = 200 }
[[body]]
name = "wall"
fixed = true
box = [0.1, 2, 4]
position = [1.5, 1, 0]
"#;

/// A keyframed paddle strikes a ball, and a keyframed stick is let go.
pub const KEYED: &str = r#"
duration = 2
[[body]]
name = "floor"
plane = true
[[body]]
name = "ball"
sphere = 0.05
position = [0.5, 0.05, 0]
vary = { position = [0.1, 0, 0.05] }
[[body]]
name = "paddle"
parts = [{ box = [0.05, 0.2, 0.4], position = [0, 0.1, 0] }]
animation = [{ time = 0.3, position = [0, 0.01, 0] }, { time = 0.9, position = [0.8, 0.01, 0], rotation = [0, 30, 0] }]
[[body]]
name = "stick"
parts = [{ box = [0.3, 0.04, 0.04], position = [0.2, 0, 0] }]
animation = [{ time = 0, position = [0, 1, 2] }, { time = 1, position = [1, 1, 2], rotation = [0, 0, 170] }]
release = 0.7
vary = { velocity = 0.3 }
"#;

/// Three dice that sometimes meet, and one far from them.
pub const DICE: &str = r#"
duration = 2
impact = { normal = 5, bounce = 0.1 }
[[body]]
name = "floor"
plane = true
[[body]]
name = "left"
box = [0.1, 0.1, 0.1]
position = [-0.35, 0.4, 0]
rotation = [17, 29, 40]
velocity = [0.9, 0, 0]
vary = { velocity = 0.5, spin = 300 }
[[body]]
name = "right"
box = [0.1, 0.1, 0.1]
position = [0.35, 0.4, 0]
rotation = [50, 9, 20]
velocity = [-0.9, 0, 0]
vary = { velocity = 0.5, spin = 300 }
[[body]]
name = "front"
box = [0.1, 0.1, 0.1]
position = [0, 0.4, 0.35]
rotation = [5, 70, 33]
velocity = [0, 0, -0.9]
vary = { velocity = 0.5, spin = 300 }
[[body]]
name = "far"
box = [0.1, 0.1, 0.1]
position = [0, 0.4, 9]
rotation = [25, 10, 63]
vary = { velocity = 0.5, spin = 300 }
"#;

/// A ball thrown from the origin with nothing in its way, at 4 ± 1 m/s upward and 90 ± 80° a second.
pub const THROW: &str = r#"
duration = 1
gravity = [0, -10, 0]
[[body]]
name = "ball"
sphere = 0.1
velocity = [2, 4, 0]
spin = [0, 0, 90]
vary = { velocity = [1, 1, 0], spin = [0, 0, 80] }
"#;

pub fn shot(text: &str) -> Arc<Shot> {
    Arc::new(Shot::build(&Source::new("test.toml", text), None).unwrap())
}

pub fn goals(shot: &Shot, text: &str) -> Vec<Goal> {
    shot.parse_goals("criteria", text).unwrap()
}

/// One `[[want]]`, from the keys of an inline table.
pub fn want(shot: &Shot, keys: &str) -> Goal {
    goals(shot, &format!("want = [{{ {keys} }}]")).remove(0)
}

pub fn sampler(text: &str) -> Sampler {
    Sampler::new(shot(text), Plan::Sampled { seed: 1 }, 2).unwrap()
}

pub fn grown(sampler: &Sampler, count: u64) -> Worlds {
    let mut worlds = sampler.empty();
    sampler.grow(&mut worlds, 0..count, &NEVER, &mut |_, _| {}).unwrap();
    worlds
}

pub fn sample(text: &str, count: u64) -> Worlds {
    grown(&sampler(text), count)
}

/// Times from 0 to the end that fall on no frame or step.
pub fn times(end: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |step| end * f64::from(step) / f64::from(count))
}

/// Whether a world is stored alike in two sets, bit for bit.
pub fn is_stored_alike(a: &Worlds, b: &Worlds, id: u64) -> bool {
    let (shot, a, b) = (a.shot(), a.world(id).unwrap(), b.world(id).unwrap());
    let is_alike = |body| times(shot.duration, 37).all(|time| a.state(body, time) == b.state(body, time));
    a.usage() == b.usage() && (0..shot.bodies.len()).all(is_alike)
}
