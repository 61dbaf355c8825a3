//! Where a formation's places come from, and who fills them.

use image::{ImageFormat, Rgba, RgbaImage};
use manyworlds_physics::BodyState;
use manyworlds_shot::{Shot, Source};
use nalgebra::Vector3;

use crate::{assert_close, assert_near, build, try_build};

fn crowd(count: usize, formation: &str) -> String {
    format!(
        "[[body]]\nname = 'ball'\nsphere = 0.05\ncount = {count}\nscatter = {{ min = [0, 0, 0], max = [9, 9, 9] }}\n\
         [[formation]]\nbody = 'ball'\n{formation}"
    )
}

/// With a free height as 0.
fn places(shot: &Shot) -> Vec<Vector3<f64>> {
    let all = &shot.goals[0].formation.as_ref().unwrap().places;
    all.iter().map(|place| place.map(Option::unwrap_or_default).into()).collect()
}

fn least_gap(places: &[Vector3<f64>]) -> f64 {
    let gaps = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(move |b| (a - b).norm()));
    gaps.fold(f64::INFINITY, f64::min)
}

fn span(places: &[Vector3<f64>], axis: usize) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| places.iter().map(|it| it[axis]).reduce(pick).unwrap())
}

#[test]
fn a_letter_gets_a_place_for_each_body_along_its_strokes() {
    let shot = build(&crowd(12, "text = 'L'"), &[]);
    let places = places(&shot);
    let ([left, right], [top, bottom]) = (span(&places, 0), span(&places, 2));
    assert_eq!(places.len(), 12);
    assert!((least_gap(&places) - 0.105).abs() < 1e-3 && bottom - top > right - left);
    assert!(places.iter().all(|it| it.x < left + 0.04 || it.z > bottom - 0.04), "{places:?}");
    assert!(shot.goals[0].formation.as_ref().unwrap().places.iter().all(|place| place[1].is_none()));
}

#[test]
fn a_text_stands_where_it_is_put_and_a_narrow_one_has_fewer_places() {
    let standing = "text = 'T'\nturn = [90, 0, 0]\ncenter = [1, 2, 3]\nwidth = 0.5\nspacing = 0.1";
    let places = places(&build(&crowd(40, standing), &[]));
    let ([left, right], [_, top]) = (span(&places, 0), span(&places, 1));
    assert_near(Vector3::new(left, right, places[0].z), [0.75, 1.25, 3.0]);
    assert!((8..20).contains(&places.len()) && least_gap(&places) >= 0.1 - 1e-9, "{}", places.len());
    assert!(places.iter().all(|it| it.y > top - 0.05 || (it.x - 1.0).abs() < 0.05), "{places:?}");
}

#[test]
fn a_disc_is_covered_or_outlined_whether_it_is_cut_out_dark_or_light() {
    for (inside, outside) in
        [([9, 9, 9, 255], [9, 9, 9, 0]), ([0, 0, 0, 255], [255; 4]), ([255; 4], [0, 0, 0, 255])]
    {
        let is_inside = |x: u32, y: u32| (f64::from(x) - 50.0).hypot(f64::from(y) - 30.0) < 25.0;
        let picture =
            RgbaImage::from_fn(120, 64, |x, y| Rgba(if is_inside(x, y) { inside } else { outside }));
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png).unwrap();
        let radii = |more: &str| {
            let text =
                format!("duration = 1\n{}", crowd(30, &format!("picture = 'a.png'\nwidth = 2\n{more}")));
            let files = [("a.png".into(), png.get_ref()[..].into())].into();
            let shot = Shot::build(&Source { files, ..Source::new("shot.toml", text) }, None).unwrap();
            Vec::from_iter(places(&shot).iter().map(Vector3::norm))
        };
        assert!(radii("outline = true").iter().all(|radius| (radius - 1.0).abs() < 0.04));
        // The outermost of 30 dots lie at about 0.84 of the disc's radius, so 45% of its area is within 0.8 of theirs.
        assert!((11..=16).contains(&radii("").iter().filter(|&&radius| radius < 0.8).count()));
    }
}

#[test]
fn each_vertex_of_a_mesh_is_one_place() {
    let square = "v 0 0 0\nv 100 0 0\nv 100 100 0\nv 0 0 0\nv 100 100 0\nv 0 100 0\nf 1 2 3\nf 4 5 6\n";
    let text = crowd(5, "mesh = { file = 'a.obj', units = 'cm' }\ncenter = [0, 1, 0]\ntime = 0.5");
    let places = places(&build(&text, &[("a.obj", square)]));
    assert_eq!((places.len(), span(&places, 1)), (4, [1.0, 2.0]));
    assert_close(least_gap(&places), 1.0);
}

#[test]
fn a_body_that_fits_two_places_leaves_the_one_that_only_it_could_lose() {
    let shot = build(&crowd(2, "places = [[0, 0, 0], [1, 0, 0]]\ntolerance = 0.6"), &[]);
    let (goal, (rotation, velocity, spin)) = (&shot.goals[0], Default::default());
    let state = |body: usize| {
        Some(BodyState { position: Vector3::x() * [0.45, -0.5][body], rotation, velocity, spin })
    };
    let occupants = goal.formation.as_ref().unwrap().occupants(goal, 2.0, state);
    assert_eq!(
        Vec::from_iter(occupants.iter().map(|it| (it.body, it.margin >= 0.0))),
        [(1, true), (0, true)]
    );
}

#[test]
fn a_formation_that_cannot_be_made_says_why() {
    for (count, keys, cause) in [
        (2, "", "has no places"),
        (1, "places = [[0, 0, 0], [1, 0, 0]]", "has 2 places, and `body` names 1"),
        (
            2,
            "places = [[0, 0, 0]]\ncenter = [0, 0, 0]",
            "applies only to a `text` or a `picture` or a `mesh`",
        ),
        (2, "text = ' '", "must be some text"),
        (2, "text = '語'", "which the font lacks"),
        (2, "text = 'A'\nfont = 'a.obj'", "not a TrueType or OpenType file"),
        (2, "picture = 'a.obj'", "not a PNG or JPEG"),
        (2, &format!("text = '{}'", "A".repeat(401)), "limit of 400 letters"),
    ] {
        let error = try_build(&crowd(count, keys), &[("a.obj", "v 0 0 0")]).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("shot.toml:"), "{error}");
    }
    assert_eq!(places(&build(&crowd(1, "text = 'A'\nwidth = 1"), &[])), [Vector3::zeros()]);
}
