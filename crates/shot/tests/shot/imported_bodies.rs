//! The bodies of a glTF scene, against the text of `KHR_physics_rigid_bodies`.

use manyworlds_physics::{AsWritten, BodyState, Simulation};
use manyworlds_shot::{Diagnostic, Shot, Source};
use serde_json::{Value, json};

use crate::assert_near;
use crate::import::{physics, scene};

/// `library` is the extension's top-level object. Each key is a sampler, a node and a path.
fn source(nodes: Value, keys: &[(usize, usize, &str)], library: Value, text: &str) -> Source {
    let channel = |&(sampler, node, path): &(usize, usize, &str)| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    let mut files = scene(nodes, keys.iter().map(channel).collect(), json!([]));
    let mut root: Value = serde_json::from_slice(&files["set.gltf"]).unwrap();
    root["extensions"]["KHR_physics_rigid_bodies"] = library;
    files.insert("set.gltf".into(), root.to_string().into_bytes().into());
    Source { files, ..Source::new("shot.toml", format!("duration = 4\nimport = 'set.gltf'\n{text}")) }
}

/// Of the first body, after 2 s.
fn end(source: &Source) -> Result<BodyState, Diagnostic> {
    let mut simulation = Simulation::new(&Shot::build(source, None)?.scene);
    simulation.run_until(2.0, &AsWritten).unwrap();
    Ok(simulation.recording().state(0, 2.0))
}

/// A box of side 2, with more keys for its collider.
fn collider(mut more: Value) -> Value {
    more["geometry"] = json!({ "shape": 0 });
    more
}

fn crate_with(motion: Value, more: Value) -> Value {
    json!({ "name": "crate", "extensions": physics(json!({ "motion": motion, "collider": collider(more) })) })
}

/// The crate starts on it.
fn floor_with(more: Value) -> Value {
    json!({ "translation": [0, -2, 0], "scale": [50, 1, 50], "extensions": physics(json!({ "collider": collider(more) })) })
}

/// A crate of two colliders, on a floor.
fn compound(first: Value, second: Value, floor: Value) -> Value {
    let mut whole = crate_with(json!({}), first);
    whole["children"] = json!([1]);
    let part = json!({ "name": "part", "translation": [2, 0, 0], "extensions": physics(json!({ "collider": collider(second) })) });
    json!([whole, part, floor_with(floor)])
}

#[test]
fn dynamic_body_follows_its_own_keyframes_and_not_its_parents() {
    let nodes = json!([crate_with(json!({}), json!({})), { "children": [0] }]);
    let keyed = |node, text| source(nodes.clone(), &[(0, node, "translation")], json!({}), text);
    assert_near(end(&keyed(0, "")).unwrap().position, [2.0, 0.0, 0.0]);
    assert_near(end(&keyed(1, "")).unwrap().position, [0.0, -19.62, 0.0]);
    assert_near(
        end(&keyed(0, "[[body]]\nname = 'crate'\nrelease = 1.5")).unwrap().velocity,
        [2.0, -4.905, 0.0],
    );
}

#[test]
fn bodies_meet_only_if_the_filters_of_both_allow_it() {
    let nodes = json!([
        crate_with(json!({}), json!({ "collisionFilter": 0 })),
        floor_with(json!({ "collisionFilter": 1 }))
    ]);
    let falls = |own: &Value, floor: &Value| {
        let library = json!({ "collisionFilters": [own, floor] });
        end(&source(nodes.clone(), &[], library, "")).map(|it| it.position.y < -1.0)
    };
    let set = json!({ "collisionSystems": ["set"] });
    for (filter, expected) in [
        (json!({ "notCollideWithSystems": ["set"] }), true),
        (json!({ "notCollideWithSystems": ["props"] }), false),
        (json!({ "collideWithSystems": ["props"] }), true),
        (json!({ "collideWithSystems": ["props", "set"] }), false),
    ] {
        assert_eq!([falls(&filter, &set), falls(&set, &filter)], [Ok(expected), Ok(expected)], "{filter}");
    }
    assert!(
        falls(&json!({ "collisionSystems": 3 }), &set).unwrap_err().message.contains("collision filter 0")
    );
}

#[test]
fn crate_slides_by_its_materials_rule_and_sticks_by_its_static_friction() {
    let speed = |start: f64, own: Value, text: &str| {
        let thrown = crate_with(
            json!({ "mass": 1, "linearVelocity": [start, 0, 0] }),
            json!({ "physicsMaterial": 0 }),
        );
        let library = json!({ "physicsMaterials": [own, { "staticFriction": 0.4, "dynamicFriction": 0.4 }] });
        end(&source(json!([thrown, floor_with(json!({ "physicsMaterial": 1 }))]), &[], library, text))
            .unwrap()
            .velocity
            .x
    };
    for (rule, friction) in [("average", 0.3), ("minimum", 0.2), ("maximum", 0.4), ("multiply", 0.08)] {
        let found = speed(10.0, json!({ "dynamicFriction": 0.2, "frictionCombine": rule }), "");
        assert!((found - (10.0 - friction * 19.62)).abs() < 0.02, "{rule}: {found}");
    }
    // It takes 2.9 N to keep it sliding, and 4.9 N to start it.
    let push = "[[push]]\nbody = 'crate'\nforce = [4, 0, 0]\nduring = [0.5, 2]";
    assert!(speed(0.0, json!({ "staticFriction": 0.6, "dynamicFriction": 0.2 }), push).abs() < 1e-3);
}

#[test]
fn infinite_inertia_keeps_its_spin_and_infinite_mass_its_place() {
    let torque = "[[torque]]\nbody = 'crate'\ntorque = [3, 3, 0]";
    let turned =
        |motion: Value| end(&source(json!([crate_with(motion, json!({}))]), &[], json!({}), torque)).unwrap();
    assert_near(
        turned(json!({ "inertiaDiagonal": [0, 0, 0], "angularVelocity": [0, 0, 1] })).spin,
        [0.0, 0.0, 1.0],
    );
    // A quarter turn about Z takes the free axis from X to Y.
    let half = 0.5_f64.sqrt();
    let windmill =
        turned(json!({ "mass": 0, "inertiaDiagonal": [6, 0, 0], "inertiaOrientation": [0, 0, half, half] }));
    assert_near(windmill.spin, [0.0, 1.0, 0.0]);
    assert_near(windmill.position, [0.0; 3]);
}

#[test]
fn body_with_no_collider_has_mass_and_touches_nothing() {
    let push = "[[push]]\nbody = 'link'\nforce = [6, 0, 0]";
    let mut link = json!({ "name": "link", "extensions": physics(json!({ "motion": { "mass": 3 } })) });
    let with = |link: &Value, text: &str| source(json!([link, floor_with(json!({}))]), &[], json!({}), text);
    assert_near(end(&with(&link, push)).unwrap().velocity, [4.0, -19.62, 0.0]);

    let stored = crate::build_stored(&Source { is_first_edition: true, ..with(&link, "") }).unwrap();
    assert_eq!((stored.bodies.len(), stored.refusal().is_some()), (1, true));

    link["mesh"] = json!(0);
    assert_near(end(&with(&link, push)).unwrap().velocity, [4.0, -19.62, 0.0]);
    assert!(end(&with(&link, "[[body]]\nname = 'link'\ncollider = true")).unwrap().position.norm() < 1e-2);
}

#[test]
fn what_one_rigid_body_cannot_do_is_refused_until_its_table_settles_it() {
    let library = json!({
        "physicsMaterials": [{}, { "dynamicFriction": 0.1 }, { "restitution": 0.9 }],
        "collisionFilters": [{ "collisionSystems": ["set"] }, { "notCollideWithSystems": ["set"] }],
    });
    let (plain, made_of) = (|| json!({}), |index: usize| json!({ "physicsMaterial": index }));
    let filtered = |index: usize| json!({ "collisionFilter": index });
    for (nodes, keys, cause, way_out) in [
        (compound(made_of(0), made_of(1), plain()), &[][..], "several frictions", "friction = 0.3"),
        (compound(made_of(0), made_of(2), plain()), &[], "several restitutions", "bounce = 0.3"),
        (compound(plain(), filtered(1), filtered(0)), &[], "filters disagree", "ignore = []"),
        (
            compound(plain(), plain(), plain()),
            &[(0, 1, "translation")],
            "keyframes move \"part\"",
            "collider = true",
        ),
    ] {
        let with = |text: &str| source(nodes.clone(), keys, library.clone(), text);
        let error = end(&with("")).unwrap_err();
        assert!(error.message.contains(cause) && crate::build_stored(&with("")).is_ok(), "{error}");
        end(&with(&format!("[[body]]\nname = 'crate'\n{way_out}"))).unwrap();
    }
    let error =
        end(&source(compound(plain(), plain(), plain()), &[(0, 0, "scale")], library, "")).unwrap_err();
    assert!(error.message.contains("grow from nothing"), "{error}");
}
