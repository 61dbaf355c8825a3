//! Lenses and plates.

use std::path::Path;

use manyworlds_formats::Projection;

use crate::{build, try_build};

fn camera(keys: &str) -> String {
    format!("[[camera]]\nname = 'main'\n{keys}")
}

/// The vertical angle of view, in degrees.
fn angle(keys: &str, time: f64) -> f64 {
    let Projection::Perspective { fov } = build(&camera(keys), &[]).cameras[0].projection(time) else {
        panic!()
    };
    fov.to_degrees()
}

#[test]
fn a_lens_has_the_angle_of_view_that_its_makers_give() {
    // A 50 mm lens covers 39.6° by 27.0° of a full frame, whichever way up that is held.
    for (keys, expected) in [
        ("focal_length = 50\naspect = 1.5", 27.0),
        ("focal_length = 50\naspect = 0.66667", 39.6),
        ("focal_length = 25\naspect = 1.5\nsensor_width = 18", 27.0),
    ] {
        assert!((angle(keys, 0.0) - expected).abs() < 0.02, "{keys}");
    }
    let by_angle = build(&camera("fov = 27\naspect = 1.5"), &[]);
    assert!((by_angle.cameras[0].focal_length(0.0).unwrap() - 50.0).abs() < 0.02);
}

#[test]
fn a_zoom_of_focal_lengths_is_even_in_millimetres() {
    let zoom =
        "aspect = 1.5\nfocal_length = [{ time = 0, focal_length = 20 }, { time = 2, focal_length = 80 }]";
    assert!((angle(zoom, 1.0) - 27.0).abs() < 0.02);
}

#[test]
fn a_plate_has_a_file_for_each_frame_and_is_not_read_with_the_shot() {
    let path =
        |keys: &str| build(&camera(keys), &[]).cameras[0].plate.as_ref().unwrap().path("in".as_ref(), 1003);
    assert_eq!(path("plate = 'street.jpg'"), Path::new("in/street.jpg"));
    assert_eq!(path("plate = { file = 'a#/b.###.png', offset = -1000 }"), Path::new("in/a#/b.003.png"));
}

#[test]
fn keys_that_cannot_hold_together_are_refused() {
    for (keys, cause) in [
        ("fov = 30\nfocal_length = 50", "focal_length"),
        ("focal_length = 0", "must be positive"),
        ("plate = { file = 'a.png', offset = 3 }", "only to numbered frames"),
    ] {
        let error = try_build(&camera(keys), &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
