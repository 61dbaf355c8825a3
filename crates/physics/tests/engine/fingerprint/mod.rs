//! The engine's fingerprint is a hash of the worlds here, so they must use all that the engine can do.
//!
//! Each field of a blueprint has a change that must change one of them. A new field does not compile until it has one.

/// A [`Change`] for each field of a struct or of an enum's variant, which must all be listed.
macro_rules! changes {
    ($type:path { $($field:ident: $change:expr),* $(,)? } in $each:expr) => {{
        #[allow(irrefutable_let_patterns)]
        let changes: Vec<Change> = vec![$((
            concat!(stringify!($type), ".", stringify!($field)),
            |blueprint| for it in $each(blueprint) {
                if let $type { $field, .. } = it {
                    $change;
                }
            },
        )),*];
        let _lists_every_field = |it| matches!(it, $type { $($field: _),* });
        changes
    }};
}

mod bodies;
mod contacts;
mod forces;
mod glue;
mod joints;
mod materials;

use manyworlds_physics::*;

use crate::build::*;

/// A field's name, and an edit of that field wherever a blueprint has it.
type Change = (&'static str, fn(&mut Blueprint));

const DURATION: f64 = 1.5;

/// The quick ones come first. None is built with the platform's trigonometry.
fn scenes() -> Vec<Blueprint> {
    [
        materials::scenes(),
        forces::scenes(),
        bodies::scenes(),
        joints::scenes(),
        contacts::scenes(),
        glue::scenes(),
    ]
    .concat()
}

fn hash_of_world(blueprint: Blueprint, seed: u64) -> u64 {
    let world = play_with(blueprint, DURATION, &drawn(seed));
    let bodies = 0..world.scene.blueprint().bodies.len();
    bodies.map(|body| world.end(body)).fold(0, |hash, state| {
        state.position.iter().chain(&state.rotation.coords).fold(hash, |hash, x| mix(hash, x.to_bits()))
    })
}

fn each_body(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Body> {
    blueprint.bodies.iter_mut()
}

#[test]
fn fingerprint_is_the_hash_of_these_worlds() {
    let hash = scenes().into_iter().zip(0..).map(|(scene, seed)| hash_of_world(scene, seed)).fold(0, mix);
    assert_eq!(
        hash, FINGERPRINT,
        "the engine's motion has changed: if that is meant, FINGERPRINT is now {hash:#018x}"
    );
}

#[test]
fn every_field_of_a_blueprint_but_the_names_shows_in_the_fingerprint() {
    let scenes = scenes();
    let hashes = Vec::from_iter(scenes.iter().zip(0..).map(|(it, seed)| hash_of_world(it.clone(), seed)));
    let shows = |change: fn(&mut Blueprint)| {
        scenes.iter().zip(&hashes).zip(0..).any(|((scene, &hash), seed)| {
            let mut changed = scene.clone();
            change(&mut changed);
            hash_of_world(changed, seed) != hash
        })
    };
    let changes =
        [materials::changes(), forces::changes(), bodies::changes(), joints::changes(), glue::changes()]
            .concat();
    let unseen = Vec::from_iter(changes.iter().filter(|(_, change)| !shows(*change)).map(|it| it.0));
    assert_eq!(unseen, ["Force.name", "Body.name"], "no world of the fingerprint depends on these");
}
