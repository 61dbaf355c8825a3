//! Glue, and meshes that come in pieces.

use manyworlds_shot::Shot;

use crate::{build, try_build, warnings};

const FLOOR: &str = "[[body]]\nname = 'floor'\nplane = true\n";

/// Cubes of side 0.1, in the group `stack`, whose middles are at these heights.
fn stack(heights: &[f64]) -> String {
    let cube = |(at, y): (usize, &f64)| {
        format!("[[body]]\nname = 'c{at}'\ngroup = 'stack'\nbox = [0.1, 0.1, 0.1]\nposition = [0, {y}, 0]\n")
    };
    heights.iter().enumerate().map(cube).collect()
}

fn bonds(shot: &Shot) -> Vec<[usize; 2]> {
    shot.scene.blueprint().bonds.iter().map(|bond| bond.bodies).collect()
}

#[test]
fn glue_joins_just_those_that_touch_and_warns_of_the_others() {
    let bodies = format!("{FLOOR}{}", stack(&[0.05, 0.15, 0.252, 0.36]));
    let shot = build(&format!("{bodies}[[glue]]\nbodies = ['stack', 'floor']\nbreaks_at = 7"), &[]);
    assert_eq!(bonds(&shot), [[0, 1], [1, 2], [2, 3]]);
    assert!(shot.scene.blueprint().bonds.iter().all(|bond| bond.breaks_at == 7.0));
    assert!(warnings(&shot).contains("leaves \"c3\" loose"), "{}", warnings(&shot));
    let wider = build(&format!("{bodies}[[glue]]\nbodies = 'c*'\ngap = 0.01"), &[]);
    assert_eq!((bonds(&wider), warnings(&wider)), (vec![[1, 2], [2, 3], [3, 4]], String::new()));
}

#[test]
fn glue_between_bodies_that_do_not_touch_says_how_far_apart_they_are() {
    let text = format!("{FLOOR}{}[[glue]]\nbodies = ['c0', 'floor']", stack(&[0.08]));
    let error = try_build(&text, &[]).unwrap_err().to_string();
    assert!(error.contains("\"c0\", which touches none") && error.contains("from \"floor\""), "{error}");
}

#[test]
fn glue_anchors_the_lowest_course_of_a_fractured_wall() {
    let wall = "[[body]]\nname = 'wall'\nbox = [0.8, 0.3, 0.1]\nposition = [0, 0.15, 0]\n\
                fracture = { pattern = 'bricks', brick = [0.2, 0.1, 0.1], breaks_at = 2 }\n";
    let shot = build(&format!("{FLOOR}{wall}[[glue]]\nbodies = ['wall', 'floor']\nbreaks_at = 9"), &[]);
    let glued = shot.scene.blueprint().bonds.iter().filter(|bond| bond.breaks_at == 9.0);
    assert_eq!(Vec::from_iter(glued.map(|bond| bond.bodies)), [[0, 1], [0, 2], [0, 3], [0, 4]]);
}

#[test]
fn shells_that_touch_are_the_bonded_pieces_of_one_body() {
    let part = |x: f64| format!("{{ box = [0.1, 0.1, 0.1], position = [{x}, 0, 0] }}");
    let parts = [0.0, 0.1, 0.202].map(part).join(", ");
    let shot =
        build(&format!("[[body]]\nname = 'v'\nparts = [{parts}]\nfracture = {{ pattern = 'shells' }}"), &[]);
    assert_eq!((bonds(&shot), shot.scene.blueprint().wholes.len()), (vec![[0, 1], [1, 2]], 1));
}
