//! Meshes cut into pieces. Expected volumes, centres and areas are those of the uncut shapes.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use manyworlds_formats::{Bounds, Mapping, Mesh, MeshMaterial};
use manyworlds_fracture::FracturePattern::*;
use manyworlds_fracture::*;
use manyworlds_physics::{MassProperties, mix};
use nalgebra::{Matrix4, Vector3};

const PATTERNS: [FracturePattern; 5] =
    [Even, Near(None), Radial { center: None, axis: None }, Splinters(None), Bricks(None)];

fn plan(pattern: FracturePattern, pieces: usize) -> FracturePlan {
    FracturePlan { pieces, seed: 1, pattern, rough: 0.0 }
}

fn block(size: [f64; 3], at: [f64; 3]) -> Mesh {
    Mesh::cuboid(size.into()).transformed(&Matrix4::new_translation(&at.into()))
}

/// A profile of radii and heights, turned about Y.
fn turned(profile: &[[f64; 2]]) -> Mesh {
    let (mut mesh, rings) = (Mesh::default(), profile.len() as u32);
    for step in 0..24 {
        let (sin, cos) = libm::sincos(TAU * f64::from(step) / 24.0);
        mesh.vertices.extend(profile.iter().map(|[r, y]| Vector3::new(r * sin, *y, r * cos)));
        for ring in 0..rings {
            let at = |more: u32, up: u32| (step + more) % 24 * rings + (ring + up) % rings;
            mesh.triangles.extend([[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]);
        }
    }
    mesh.welded()
}

/// Its wall is a hundredth of its width.
fn bowl() -> Mesh {
    turned(&[[0.0, 0.0], [0.05, 0.0], [0.1, 0.08], [0.098, 0.08], [0.049, 0.002], [0.0, 0.002]])
}

fn ring() -> Mesh {
    turned(&[[0.1, 0.0], [0.15, 0.0], [0.15, 0.04], [0.1, 0.04]])
}

fn mass(mesh: &Mesh) -> MassProperties {
    MassProperties::polyhedron((0..mesh.triangles.len()).map(|it| mesh.corners(it)))
}

fn area(mesh: &Mesh, triangle: usize) -> Vector3<f64> {
    let [a, b, c] = mesh.corners(triangle);
    (b - a).cross(&(c - a)) / 2.0
}

/// In the whole's frame. Inner faces are red.
fn meshes(whole: &Mesh, cut: &Fractured) -> Vec<Mesh> {
    let inner =
        InnerLook { color: Some([255, 0, 0]), material: Arc::new(MeshMaterial::inner(None)), tile: 0.5 };
    let each = ShardLooks::new(whole, inner).meshes(cut).into_iter().zip(&cut.pieces);
    each.map(|(mesh, shard)| mesh.transformed(&Matrix4::new_translation(&shard.mass.center))).collect()
}

fn inner_faces(mesh: &Mesh) -> impl Iterator<Item = usize> {
    (0..mesh.triangles.len()).filter(|&it| mesh.colors[it][0] == [255, 0, 0])
}

fn is_closed(mesh: &Mesh) -> bool {
    let mut balance = BTreeMap::<_, i32>::new();
    for (from, to) in mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
    }
    balance.values().all(|&it| it == 0)
}

#[track_caller]
fn assert_adds_up(whole: &Mesh, plan: &FracturePlan, expected: MassProperties) -> Fractured {
    let cut = fracture(whole, plan).unwrap();
    let meshes = meshes(whole, &cut);
    let sum = MassProperties::sum(&Vec::from_iter(meshes.iter().map(mass)));
    assert!(meshes.iter().all(|mesh| is_closed(mesh) && mass(mesh).mass > 0.0), "{plan:?}");
    assert!((sum.mass / expected.mass - 1.0).abs() < 1e-9, "{plan:?}: {} of {}", sum.mass, expected.mass);
    assert!((sum.center - expected.center).norm() < 1e-9, "{plan:?}");
    cut
}

#[test]
fn every_pattern_gives_about_so_many_closed_pieces_that_add_up_to_the_whole() {
    for whole in [block([0.4, 0.3, 0.2], [5.0, 0.0, 0.0]), block([1.0, 1.2, 0.004], [0.0; 3]), bowl(), ring()]
    {
        for pattern in PATTERNS {
            let count = assert_adds_up(&whole, &plan(pattern, 40), mass(&whole)).pieces.len();
            assert!((32..=60).contains(&count), "{count} pieces of {pattern:?}");
        }
    }
}

#[test]
fn overlapping_shells_are_cut_as_the_one_solid_that_they_enclose() {
    let mut cross = block([3.0, 1.0, 1.0], [0.0; 3]);
    cross.append(&block([1.0, 3.0, 1.0], [0.0; 3]));
    assert_adds_up(&cross, &plan(Even, 12), MassProperties { mass: 5.0, ..mass(&cross) });
    // Welded, these two share a wall, and four triangles meet at each of its edges.
    let mut pair = block([1.0; 3], [0.0; 3]);
    pair.append(&block([1.0; 3], [1.0, 0.0, 0.0]));
    assert_adds_up(&pair.welded(), &plan(Even, 5), mass(&pair));
}

#[test]
fn a_cavity_stays_empty_and_a_shell_apart_is_bonded_to_the_rest() {
    let mut whole = block([0.05; 3], [0.3, 0.3, 0.3]);
    (0..12).for_each(|triangle| whole.turn_over(triangle));
    whole.append(&block([1.0; 3], [0.0; 3]));
    whole.append(&block([0.6; 3], [2.0, 0.0, 0.0]));
    let cut = assert_adds_up(&whole, &plan(Even, 6), mass(&whole));
    let is_apart = |piece: usize| cut.pieces[piece].mass.center.x > 1.0;
    assert_eq!(cut.bonds.iter().filter(|&&[a, b]| is_apart(a) != is_apart(b)).count(), 1);
}

#[test]
fn rough_faces_have_more_area_and_match_but_collide_as_flat() {
    let whole = block([0.4, 0.3, 0.2], [0.0; 3]);
    let [flat, rough] = [0.0, 1.0]
        .map(|rough| assert_adds_up(&whole, &FracturePlan { rough, ..plan(Even, 8) }, mass(&whole)));
    let faces = |cut: &Fractured| {
        let each = |mesh: &Mesh| Vec::from_iter(inner_faces(mesh).map(|it| area(mesh, it)));
        Vec::from_iter(meshes(&whole, cut).iter().flat_map(each))
    };
    let [less, more] = [&flat, &rough].map(|cut| faces(cut).iter().map(Vector3::norm).sum::<f64>());
    assert!(more > 1.02 * less, "{more} against {less}");
    // Each bit of a cut has a twin that faces the other way, so any odd function of the normal sums to nothing.
    assert!(
        faces(&rough).iter().map(|it| it.product() / it.norm_squared().max(1e-30)).sum::<f64>().abs() < 1e-9
    );
    let held: f64 = rough.pieces.iter().flat_map(|shard| &shard.hulls).map(ShardHull::volume).sum();
    assert!((held / 0.024 - 1.0).abs() < 1e-4 && rough.pieces.iter().all(|shard| shard.hulls.len() == 1));
}

#[test]
fn outer_faces_keep_their_coordinates_normals_and_area() {
    let (mut whole, material) = (Mesh::sphere(0.1), Arc::new(MeshMaterial::inner(None)));
    let uv = |point: Vector3<f64>| [(3.0 * point.x + point.z) as f32, point.y as f32];
    let triangles = 0..whole.triangles.len();
    whole.mappings = triangles
        .clone()
        .map(|it| Some(Mapping { material: material.clone(), uvs: whole.corners(it).map(uv) }))
        .collect();
    let mut outer = 0.0;
    for mesh in meshes(&whole, &fracture(&whole, &plan(Even, 10)).unwrap()) {
        for (triangle, mapping) in mesh.mappings.iter().flatten().enumerate() {
            let corners = mesh.corners(triangle);
            if !Arc::ptr_eq(&mapping.material, &material) {
                // A picture of half a metre lies on a cut with no stretching.
                let apart = libm::hypotf(
                    mapping.uvs[0][0] - mapping.uvs[1][0],
                    mapping.uvs[0][1] - mapping.uvs[1][1],
                );
                assert!((f64::from(apart) * 0.5 - (corners[0] - corners[1]).norm()).abs() < 1e-6);
                continue;
            }
            outer += area(&mesh, triangle).norm();
            for ((corner, found), normal) in corners.into_iter().zip(mapping.uvs).zip(mesh.normals[triangle])
            {
                assert!((0..2).all(|axis| (found[axis] - uv(corner)[axis]).abs() < 1e-5));
                assert!((normal.cast() - corner.normalize()).norm() < 0.04);
            }
        }
    }
    assert!((outer / triangles.map(|it| area(&whole, it).norm()).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn hulls_reach_as_far_as_their_piece_in_every_direction() {
    for whole in [bowl(), Mesh::sphere(0.05)] {
        let cut = fracture(&whole, &plan(Even, 20)).unwrap();
        for (shard, mesh) in cut.pieces.iter().zip(meshes(&whole, &cut)) {
            for way in (0..200)
                .map(|it| Vector3::from_fn(|axis, _| (mix(it, axis as u64) % 201) as f64 - 100.1).normalize())
            {
                let reach =
                    |points: &[Vector3<f64>]| points.iter().map(|it| it.dot(&way)).fold(f64::MIN, f64::max);
                let short = reach(&mesh.vertices)
                    - shard.hulls.iter().map(|it| reach(&it.vertices)).fold(f64::MIN, f64::max);
                assert!((-1e-12..2e-4).contains(&short), "{short} m short");
            }
        }
    }
}

#[test]
fn bricks_lie_in_running_bond_and_are_bonded_to_those_that_they_touch() {
    let wall = block([0.8, 0.3, 0.1], [0.0; 3]);
    let cut = fracture(&wall, &plan(Bricks(Some(Vector3::new(0.2, 0.1, 0.1))), 2)).unwrap();
    // Courses of 4, 5 and 4 have 3, 4 and 3 upright joints, and each of the two beds has 8 halves.
    assert_eq!((cut.pieces.len(), cut.bonds.len()), (13, 10 + 16));
    assert_eq!(cut.pieces.iter().filter(|it| (it.mass.mass - 0.001).abs() < 1e-12).count(), 2);
}

#[test]
fn pieces_are_finer_near_a_point_long_along_a_grain_and_pointed_at_a_blow() {
    let (slab, corner) = (block([1.0, 1.0, 0.01], [0.0; 3]), Vector3::new(0.4, 0.4, 0.0));
    let near = fracture(&slab, &plan(Near(Some(corner)), 60)).unwrap();
    // A disc of this radius has a sixth of the slab in it.
    assert!(near.pieces.iter().filter(|it| (it.mass.center - corner).norm() < 0.3).count() > 22);
    let splinters = fracture(&slab, &plan(Splinters(Some(Vector3::y())), 60)).unwrap();
    let sizes =
        meshes(&slab, &splinters).into_iter().filter_map(|it| Bounds::of(it.vertices)).map(|it| it.size());
    let sum: Vector3<f64> = sizes.sum();
    assert!(sum.y > 4.0 * sum.x, "{sum:?}");
    let radial = fracture(&slab, &plan(Radial { center: None, axis: None }, 60)).unwrap();
    let points_inward = |shard: &&Shard| {
        let (out, inertia) = (shard.mass.center.normalize(), shard.mass.inertia);
        let around = Vector3::z().cross(&out);
        out.dot(&(inertia * out)) < around.dot(&(inertia * around))
    };
    assert!(radial.pieces.iter().filter(points_inward).count() > 40);
}

#[test]
fn pieces_that_were_welded_into_one_mesh_are_found_again() {
    let whole = block([0.4, 0.3, 0.2], [0.0; 3]);
    let (cut, mut joined) = (fracture(&whole, &plan(Even, 15)).unwrap(), Mesh::default());
    meshes(&whole, &cut).iter().for_each(|mesh| joined.append(mesh));
    let found = fracture(&joined.welded(), &plan(Shells, 2)).unwrap();
    assert_eq!(found.pieces.len(), cut.pieces.len());
    assert!(found.pieces.iter().zip(&cut.pieces).all(|(a, b)| (a.mass.center - b.mass.center).norm() < 1e-7));
}

#[test]
fn what_cannot_be_cut_says_why() {
    let cube = block([1.0; 3], [0.0; 3]);
    assert_eq!(fracture(&cube, &plan(Shells, 2)), Err(Unbreakable::OnePiece));
    assert_eq!(fracture(&Mesh::rectangle(1.0, 1.0), &plan(Even, 5)), Err(Unbreakable::NotClosed));
    let dust = fracture(&cube, &plan(Bricks(Some(Vector3::repeat(1e-5))), 2));
    assert!(matches!(dust, Err(Unbreakable::TooMany(_))), "{dust:?}");
}

#[test]
fn cuts_are_the_same_with_any_number_of_threads_and_match_their_version() {
    let hash = |threads: usize| {
        let plans = PATTERNS
            .map(|it| plan(it, 12))
            .into_iter()
            .chain([FracturePlan { rough: 0.5, ..plan(Even, 12) }]);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut whole = bowl();
        whole.append(&ring().transformed(&Matrix4::new_scaling(0.55)));
        let cuts = plans.map(|plan| format!("{:?}", pool.install(|| fracture(&whole, &plan)).unwrap()));
        String::from_iter(cuts).bytes().map(u64::from).fold(0, mix)
    };
    let found = hash(1);
    assert_eq!(hash(3), found);
    assert_eq!(found, CUTS, "the cuts have changed: set CUTS to {found:#x}");
}
