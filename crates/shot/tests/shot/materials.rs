//! Named materials, rules for combining, `[[pair]]`, and which bodies are round.

use std::f64::consts::TAU;

use manyworlds_physics::{Body, Combine};
use manyworlds_shot::keys::MATERIALS;

use crate::{assert_close, build, try_build};

fn body(keys: &str, files: &[(&str, &str)]) -> Body {
    build(&format!("[[body]]\nname = 'a'\n{keys}"), files).scene.blueprint().bodies[0].clone()
}

#[test]
fn keys_beside_a_named_material_win() {
    let steel = body("box = [1, 1, 1]\nmaterial = 'Steel'\nbounce = 0.1", &[]);
    assert_close(steel.mass.mass, 7850.0);
    assert_eq!((steel.material.friction, steel.material.bounce), (0.4, 0.1));
    let ice = body("box = [1, 1, 1]\nmaterial = 'ice'\nmass = 2\ncombine.bounce = 'max'", &[]);
    assert_close(ice.mass.mass, 2.0);
    let rules = (ice.material.friction_combine, ice.material.bounce_combine);
    assert_eq!(rules, (Some(Combine::Min), Some(Combine::Max)));
    for name in MATERIALS {
        let own = body(&format!("sphere = 1\nmaterial = '{name}'\ncombine = 'product'"), &[]).material;
        assert_eq!([own.friction_combine, own.bounce_combine], [Some(Combine::Product); 2]);
    }
}

const CAST: &str = "[[body]]\nname = 'floor'\nplane = true\n\
    [[body]]\nname = 'pea'\nsphere = 0.1\ncopies = [{ position = [0, 1, 0] }, { position = [0, 2, 0] }]\n";

#[test]
fn pair_names_bodies_or_groups() {
    let shot = build(&format!("{CAST}[[pair]]\nbodies = ['pea', 'floor']\nbounce = 0.9"), &[]);
    let [pair] = &shot.scene.blueprint().pairs[..] else { panic!("not one pair") };
    assert_eq!((&pair.bodies, pair.friction, pair.bounce), (&[vec![1, 2], vec![0]], None, Some(0.9)));
}

#[test]
fn slips_in_materials_are_refused_with_their_cause() {
    for (text, cause) in [
        ("material = 'steal'", "did you mean `steel`?"),
        ("combine = 'prodcut'", "did you mean `product`?"),
        ("static_friction = 0.4", "at least the friction, 0.5"),
        ("[[pair]]\nbodies = ['pea', 'floor']", "needs `friction` or `bounce`"),
        ("[[pair]]\nbodies = ['floor', 'floor']\nbounce = 1", "names one body twice"),
        ("[[pair]]\nbodies = ['floor']\nbounce = 1", "a list of 2"),
        ("[[pair]]\nbodies = ['pea', 'flor']\nbounce = 1", "did you mean `floor`?"),
    ] {
        let error = try_build(&format!("{CAST}{text}"), &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// An OBJ file of a prism of radius 0.1 m, along a slanted axis and away from its origin.
fn prism(sides: usize, length: f64) -> String {
    let corner = |at: usize| {
        let (sin, cos) = (TAU * (at / 2) as f64 / sides as f64).sin_cos();
        let (across, along) = (0.1 * cos, length * (at % 2) as f64);
        format!("v {} {} {}\n", 0.6 * across + 0.8 * along + 1.0, 0.6 * along - 0.8 * across, 0.1 * sin)
    };
    let index = |at: usize| format!(" {}", at % (2 * sides) + 1);
    let side = |at: usize| format!("f{}\n", [0, 1, 3, 2].map(|step| index(2 * at + step)).concat());
    let low = String::from_iter((0..sides).map(|at| index(2 * at)));
    let high = String::from_iter((0..sides).rev().map(|at| index(2 * at + 1)));
    String::from_iter((0..2 * sides).map(corner).chain((0..sides).map(side))) + &format!("f{low}\nf{high}\n")
}

#[test]
fn round_bodies_roll_on_their_radius_and_others_have_none() {
    let radius = |keys: &str| body(keys, &[]).material.rolling_radius;
    assert_eq!(radius("sphere = 0.2"), Some(0.2));
    assert_eq!(radius("capsule = { radius = 0.2, height = 3 }"), Some(0.2));
    assert_eq!(
        radius("parts = [{ cylinder = { radius = 0.2, height = 0.1 } }, { box = [0.1, 1, 0.1] }]"),
        Some(0.2)
    );
    assert_eq!(radius("box = [1, 1, 1]"), None);
    assert_eq!(radius("sphere = 0.2\ncollider = { box = [1, 2, 3] }"), None);
    assert_eq!(radius("sphere = 0.2\nfixed = true"), None);
    for length in [0.02, 1.0] {
        let radius =
            |sides| body("mesh = 'a.obj'", &[("a.obj", &prism(sides, length))]).material.rolling_radius;
        assert_eq!([3, 4, 6].map(radius), [None; 3]);
        for found in [8, 12, 17, 64].map(radius) {
            assert!(found.is_some_and(|it| (0.07..0.105).contains(&it)), "{found:?}");
        }
    }
}
