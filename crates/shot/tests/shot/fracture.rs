//! Bodies that are cut into pieces.

use manyworlds_physics::{BodyState, ForceKind, MassProperties, Role};
use manyworlds_shot::Shot;
use nalgebra::Vector3;

use crate::restart::{assert_goes_on, restart};
use crate::{assert_close, assert_near, build, try_build, warnings};

const SLAB: &str = "[[body]]\nname = 'v'\nbox = [0.4, 0.1, 0.2]\n";
/// A box of side 1 with no top.
const CUP: &str = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\n\
                   f 1 2 3 4\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";
const PANE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

/// Of what is shown of all bodies, in the world and at a density of 1.
fn shown(shot: &Shot) -> MassProperties {
    let each = shot.bodies.iter().zip(&shot.scene.blueprint().bodies).map(|(shown, body)| {
        let mesh = shown.mesh();
        MassProperties::polyhedron((0..mesh.triangles.len()).map(|it| mesh.corners(it))).placed(&body.pose)
    });
    MassProperties::sum(&Vec::from_iter(each))
}

#[test]
fn pieces_have_the_mass_momentum_and_axes_of_their_whole() {
    let start =
        "position = [1, 2, 3]\nrotation = [10, 20, 30]\nvelocity = [1, 0, 0]\nspin = [0, 90, 0]\nmass = 6";
    let shot = build(&format!("{SLAB}{start}\nfracture = 20"), &[]);
    let blueprint = shot.scene.blueprint();
    let (pieces, whole) = (&blueprint.bodies, &blueprint.wholes[0].body);
    assert_eq!((shot.bodies_named("v").unwrap(), shot.body("v.20").unwrap()), (Vec::from_iter(0..20), 19));
    let sum = MassProperties::sum(&Vec::from_iter(pieces.iter().map(|it| it.mass.placed(&it.pose))));
    assert_close(sum.mass, 6.0);
    assert_near(sum.center, [1.0, 2.0, 3.0]);
    assert!((sum.inertia - whole.mass.placed(&whole.pose).inertia).norm() < 1e-12);
    assert_near(pieces.iter().map(|it| it.velocity * it.mass.mass).sum(), [6.0, 0.0, 0.0]);
    assert!(
        pieces.iter().all(|it| it.mass.center == Vector3::zeros() && it.pose.rotation == whole.pose.rotation)
    );
    assert!(pieces.iter().all(|it| it.parts.len() == 1) && warnings(&shot).is_empty());
}

#[test]
fn bonded_pieces_touch_and_none_overlap() {
    let shot = build("[[body]]\nname = 'v'\nmesh = 'cup.obj'\nfracture = 25", &[("cup.obj", CUP)]);
    let blueprint = shot.scene.blueprint();
    let loose = manyworlds_physics::Blueprint { bodies: blueprint.bodies.clone(), ..Default::default() };
    let scene = manyworlds_physics::Scene::new(loose);
    let state = |body: usize| {
        let (pose, still) = (blueprint.bodies[body].pose, Vector3::zeros());
        BodyState { position: pose.translation.vector, rotation: pose.rotation, velocity: still, spin: still }
    };
    for (a, b) in (0..shot.bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let gap = scene.clearance((a, &state(a)), (b, &state(b)), 0.01);
        let is_bonded = blueprint.bonds.iter().any(|bond| bond.bodies == [a, b]);
        assert!(gap > -1e-9 && (gap < 1e-4 || !is_bonded), "{a} and {b} are {gap} m apart");
    }
}

#[test]
fn a_cup_grows_inward_and_a_pane_to_both_sides() {
    let text = "[[body]]\nname = 'v'\nmesh = 'a.obj'\nfracture = { pieces = 8, thickness = 0.01 }";
    let pane = shown(&build(text, &[("a.obj", PANE)]));
    assert_close(pane.mass, 0.01);
    assert_near(pane.center, [0.5, 0.5, 0.0]);
    let cup = build(text, &[("a.obj", CUP)]);
    assert_close(shown(&cup).mass, 1.0 - 0.98 * 0.98 * 0.99);
    for (shown, body) in cup.bodies.iter().zip(&cup.scene.blueprint().bodies) {
        let bounds = shown.mesh().transformed(&body.pose.to_homogeneous()).bounds().unwrap();
        assert!(bounds.min.min() > -1e-9 && bounds.max.max() < 1.0 + 1e-9);
    }
}

#[test]
fn copies_are_scattered_and_varied_as_their_plain_bodies_are() {
    let copies = "count = 3\nscatter = { min = [0, 0, 0], max = [1, 1, 1] }\nborn = [0, 1]\nvary = 'natural'\ngroup = 'all'";
    let [plain, cut] = ["", "fracture = 5"].map(|more| build(&format!("{SLAB}{copies}\n{more}"), &[]));
    for (body, whole) in plain.scene.blueprint().bodies.iter().zip(&cut.scene.blueprint().wholes) {
        assert_eq!(format!("{body:?}"), format!("{:?}", whole.body));
        assert!(whole.pieces.iter().all(|&it| cut.scene.blueprint().bodies[it].born == body.born));
    }
    assert_eq!(
        ["v", "all", "v.2", "v.2.5"].map(|name| cut.bodies_named(name).unwrap().len()),
        [15, 15, 5, 1]
    );
}

#[test]
fn a_fixed_body_has_loose_pieces_of_its_density() {
    let shot = build(&format!("{SLAB}fixed = true\ndensity = 500\nfracture = 4"), &[]);
    let blueprint = shot.scene.blueprint();
    assert!(matches!(blueprint.wholes[0].body.role, Role::Fixed));
    assert_close(blueprint.bodies.iter().map(|it| it.mass.mass).sum(), 4.0);
}

#[test]
fn a_joint_holds_the_piece_at_its_anchor_and_pieces_share_a_push() {
    let cut = "fracture = { pattern = 'bricks', brick = [0.1, 0.1, 0.2] }\n";
    let ties = "[[joint]]\nkind = 'ball'\nbodies = 'v'\nanchor = [0.08, 0.05, 0]\nbreaks_under = 50\n\
                [[push]]\nbody = 'v'\nforce = [0, 8, 0]\n[[field]]\nforce = [4, 0, 0]";
    let shot = build(&format!("{SLAB}{cut}{ties}"), &[]);
    let blueprint = shot.scene.blueprint();
    assert_near(blueprint.bodies[blueprint.joints[0].body].pose.translation.vector, [0.05, 0.0, 0.0]);
    assert_eq!((blueprint.joints[0].breaks_under, blueprint.forces.len()), (Some(50.0), 8));
    for force in &blueprint.forces {
        match force.kind {
            ForceKind::Push { force, .. } => assert_near(force, [0.0, 2.0, 0.0]),
            ForceKind::Field(field) => {
                let manyworlds_physics::Flow::Uniform(force) = field.flow else { panic!("{field:?}") };
                assert_near(force, [1.0, 0.0, 0.0]);
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn colours_change_no_motion_and_a_seed_does() {
    let key = |more: &str| build(&format!("{SLAB}fracture = {{ pieces = 6, {more} }}"), &[]).motion_key;
    assert_eq!(key("seed = 0"), key("inside = '#ff0000'"));
    assert_ne!(key("seed = 0"), key("seed = 1"));
}

#[test]
fn a_whole_in_flight_can_be_restarted() {
    let text = format!("{SLAB}velocity = [1, 2, 0]\nfracture = 6");
    assert_eq!(assert_goes_on(&text, 10, 1e-6).bodies.len(), 6);
}

#[test]
fn a_broken_whole_cannot_be_restarted() {
    let shot = build(
        &format!(
            "[[body]]\nname = 'floor'\nplane = true\n{SLAB}position = [0, 0.2, 0]\nvelocity = [0, -9, 0]\nfracture = 4"
        ),
        &[],
    );
    assert!(restart(&shot, 10).unwrap_err().to_string().contains("\"v\" has broken by then"));
}

#[test]
fn what_cannot_be_fractured_is_refused_with_its_cause() {
    let cases = [
        ("[[body]]\nname = 'v'\nplane = true\nfracture = 5".into(), "cannot cut a plane"),
        (format!("{SLAB}fracture = {{ pieces = 20000 }}"), "10000"),
        (format!("{SLAB}fracture = {{ pattern = 'shells' }}"), "comes out as one piece"),
        (
            format!("{SLAB}fracture = {{ pattern = 'bricks', brick = [1e-4, 1e-4, 1e-4] }}"),
            "the limit is 10000",
        ),
        (
            format!("{SLAB}fracture = 3\n[[body]]\nname = 'v.2'\nsphere = 1"),
            "name of another body or group, \"v.2\"",
        ),
        ("[[body]]\nname = 'v'\nmesh = 'line.obj'\nfracture = 3".into(), "cannot cut it"),
    ];
    for (text, cause) in cases {
        let error = try_build(&text, &[("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3")]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let idle = build(&format!("{SLAB}fracture = {{ pieces = 3, grain = '+x' }}"), &[]);
    assert!(warnings(&idle).contains("pattern = \"splinters\""));
}
