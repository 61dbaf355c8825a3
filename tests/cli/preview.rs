//! `preview`: the files that it writes, and what is in them.

use image::{AnimationDecoder, Rgba, RgbaImage};

use crate::harness::Folder;

/// A red ball crosses a camera's picture, which is 4 m by 2 m, at 2 m/s.
const BALL: &str = "\
duration = 1
fps = 4
start_frame = 1001
gravity = [0, 0, 0]
body = [{ name = 'ball', sphere = 0.25, color = '#ff0000', position = [-1, 0.5, 0], velocity = [2, 0, 0], vary = { velocity = 0.5 } }]
camera = [{ name = 'side', position = [0, 0, 5], height = 2, aspect = 2 }]
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    folder
}

fn read(folder: &Folder, name: &str) -> RgbaImage {
    image::open(folder.path(name)).unwrap().into_rgba8()
}

/// The middle of the red pixels.
fn ball_in(image: &RgbaImage) -> [f64; 2] {
    let is_red = |pixel: &image::Rgba<u8>| pixel[0] > 60 && pixel[0] / 3 > pixel[1];
    let red: Vec<_> = image.enumerate_pixels().filter(|it| is_red(it.2)).map(|it| [it.0, it.1]).collect();
    [0, 1].map(|axis| red.iter().map(|at| f64::from(at[axis]) + 0.5).sum::<f64>() / red.len() as f64)
}

#[test]
fn each_frame_shows_the_body_where_the_camera_sees_it() {
    let folder = folder();
    let look = ["--camera", "side", "--size", "160x80"];
    folder.run(&[&["preview", "ball.toml", "-o", "ball.#####.png"], &look[..]].concat(), 0);
    folder.run(&[&["preview", "ball.toml", "-o", "ball.gif"], &look[..]].concat(), 0);
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("ball.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), folder.listing().len()), (5, 7));
    for (frame, of_gif) in frames.iter().enumerate() {
        assert_eq!(of_gif.delay().numer_denom_ms(), (250, 1));
        for image in [&read(&folder, &format!("ball.0{}.png", 1001 + frame)), of_gif.buffer()] {
            let [x, y] = ball_in(image);
            assert!(
                (x - (40.0 + 20.0 * frame as f64)).abs() < 1.0 && (y - 20.0).abs() < 1.0,
                "{frame}: {x}, {y}"
            );
        }
    }
}

#[test]
fn a_store_becomes_a_sheet_of_different_worlds() {
    let folder = folder();
    folder.run(&["sample", "ball.toml", "-n", "40", "-o", "ball.worlds"], 0);
    folder.run(
        &["preview", "ball.worlds", "-n", "2", "--camera", "side", "--size", "160x80", "-o", "sheet.png"],
        0,
    );
    let sheet = read(&folder, "sheet.png");
    assert_eq!(sheet.dimensions(), (2 * 160 + 12, 80 + 8));
    let [first, second] =
        [4, 168].map(|left| ball_in(&image::imageops::crop_imm(&sheet, left, 4, 160, 80).to_image()));
    assert!((first[0] - second[0]).hypot(first[1] - second[1]) > 10.0, "{first:?}, {second:?}");
}

#[test]
fn what_cannot_be_drawn_is_refused_and_leaves_no_file() {
    let folder = folder();
    for (arguments, cause) in [
        (&["-o", "ball.jpg"][..], "ends in .png or .gif"),
        (&["-o", "ball.png", "--frame", "3"], "from 1001 to 1005"),
        (&["-o", "ball.png", "--camera", "top"], "the shot has side"),
        (&["-o", "ball.png", "--size", "0x10"], "from 16 to 8192"),
        (&["-o", "ball.png", "--world", "3"], "needs a store"),
        (&["-o", "ball.gif", "--frame", "1002"], "needs a .png"),
        (&["-o", "ball.gif", "--from", "1004", "--to", "1002"], "comes after"),
        (&["-o", "ball.gif", "--strip", "3"], "a filmstrip is one .png"),
        (&["-o", "ball.png", "--hold", "1"], "for a GIF or a film"),
        (&["-o", "ball.gif", "--hold", "NaN"], "from 0 to 60 seconds"),
        (&["-o", "absent/ball.png"], "folder does not exist"),
    ] {
        let ran = folder.run(&[&["preview", "ball.toml"], arguments].concat(), 2);
        assert!(ran.stderr.contains(cause) && folder.listing() == ["ball.toml"], "{ran:?}");
    }
}

/// The arguments for a small picture through the ball's camera.
fn from_the_side<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["preview", "ball.toml", "--camera", "side", "--size", "160x80"], more].concat()
}

#[test]
fn a_filmstrip_has_even_steps_and_each_frame_its_own_number_unless_that_is_left_out() {
    let folder = folder();
    for (flags, has_numbers) in [(&[][..], true), (&["--no-numbers"], false)] {
        folder.run(&from_the_side(&[&["--strip", "3", "-o", "strip.png"], flags].concat()), 0);
        let strip = read(&folder, "strip.png");
        assert_eq!(strip.dimensions(), (3 * 164 + 4, 88));
        let part = |cell: u32, width, height| {
            image::imageops::crop_imm(&strip, 4 + 164 * cell, 4, width, height).to_image()
        };
        // The first cell's number is in front of its ball.
        for cell in 1..3 {
            assert!((ball_in(&part(cell, 160, 80))[0] - f64::from(40 + 40 * cell)).abs() < 1.0);
        }
        assert_eq!(part(1, 50, 24) != part(2, 50, 24), has_numbers);
    }
}

#[test]
fn a_texture_is_drawn_the_right_way_up_on_every_copy_and_shaded_by_the_meshs_own_normals() {
    let folder = Folder::new();
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];
    let quarter = |x: u32, y: u32| image::Rgb(colors[(x / 8 + y / 8 * 2) as usize]);
    image::RgbImage::from_fn(16, 16, quarter).save(folder.path("card.png")).unwrap();
    folder.write("card.mtl", "newmtl card\nmap_Kd card.png\n");
    let copies =
        "mesh = 'card.obj', fixed = true, copies = [{ position = [-1, 0, 0] }, { position = [1, 0, 0] }]";
    folder
        .write("ball.toml", BALL.replace("body = [", &format!("body = [{{ name = 'card', {copies} }}]\n#")));
    let drawn = |normal: &str| {
        let corners =
            "v -0.9 -0.9 0\nv 0.9 -0.9 0\nv 0.9 0.9 0\nv -0.9 0.9 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1";
        folder.write(
            "card.obj",
            format!("mtllib card.mtl\nusemtl card\n{corners}\nvn {normal}\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"),
        );
        folder.run(&from_the_side(&["--no-numbers", "-o", "still.png"]), 0);
        read(&folder, "still.png")
    };
    let (to_the_sky, to_the_floor) = (drawn("0 1 1"), drawn("0 -1 1"));
    for (left, (quarter, color)) in
        [20, 100].into_iter().flat_map(|left| (0..).zip(colors).map(move |it| (left, it)))
    {
        let [lit, unlit] =
            [&to_the_sky, &to_the_floor].map(|it| it[(left + quarter % 2 * 40, 20 + quarter / 2 * 40)]);
        for channel in 0..3 {
            assert_eq!(lit[channel] > 150, color[channel] > 0, "{lit:?}");
            assert!(color[channel] == 0 || unlit[channel] < lit[channel] - 50, "{lit:?} and {unlit:?}");
        }
    }
}

#[test]
fn a_shadows_edge_is_softer_the_farther_it_falls_and_the_floor_has_a_grid_only_if_that_is_asked_for() {
    let folder = Folder::new();
    // The sun throws a slab's shadow 0.3 of its height along X, so that its edge is in the middle of a picture 8 cm
    // wide. The slab itself is above the camera.
    let row = |height: f64, flags: &[&str]| {
        let x = 0.6 - 0.3 * height;
        let slab =
            format!("{{ name = 'slab', fixed = true, box = [1, 0.002, 2], position = [{x}, {height}, 0] }}");
        let camera =
            "{ name = 'side', position = [1.1, 0.08, 0], rotation = [-90, 0, 0], fov = 28, aspect = 2 }";
        folder.write(
            "ball.toml",
            format!(
                "duration = 0.1\nbody = [{{ name = 'floor', plane = true }}, {slab}]\ncamera = [{camera}]"
            ),
        );
        folder.run(&from_the_side(&[&["--light", "--no-numbers", "-o", "still.png"], flags].concat()), 0);
        let image = read(&folder, "still.png");
        Vec::from_iter((0..160).map(|x| image[(x, 40)][1]))
    };
    let penumbra = |row: &[u8]| row.iter().filter(|&&it| it > row[0] + 3 && it < row[159] - 3).count();
    let [low, high] = [0.09, 0.6].map(|height| row(height, &[]));
    assert!(penumbra(&high) > penumbra(&low) && high.is_sorted_by(|a, b| *a <= b + 1), "{low:?}\n{high:?}");
    assert_ne!(row(0.09, &["--grid"]), low);
}

#[test]
fn a_plate_fills_the_cameras_picture_frame_by_frame_and_is_never_written_over() {
    let folder = folder();
    folder.write(
        "ball.toml",
        BALL.replace("aspect = 2", "aspect = 2, plate = { file = 'p.#.png', offset = -1000 }"),
    );
    let plate =
        |number: u8, x: u32, y: u32| Rgba([0, 60 * number, if x < 16 && y >= 8 { 200 } else { 0 }, 255]);
    for number in 1..=2 {
        RgbaImage::from_fn(32, 16, |x, y| plate(number, x, y))
            .save(folder.path(&format!("p.{number}.png")))
            .unwrap();
    }
    let before = folder.listing();
    let lost = folder.run(&from_the_side(&["-o", "out.#.png"]), 2).stderr;
    assert!(lost.contains("p.3.png: no such file") && folder.listing() == before, "{lost}");
    let over = folder.run(&from_the_side(&["--no-plate", "-o", "p.2.png"]), 2).stderr;
    assert!(over.contains("it is an input"), "{over}");

    // A store finds it too.
    folder.run(&["simulate", "ball.toml", "-o", "take.worlds"], 0);
    let mut arguments = from_the_side(&["--to", "1002", "--no-numbers", "-o", "out.#.png"]);
    arguments[1] = "take.worlds";
    folder.run(&arguments, 0);
    for number in 1..=2 {
        let image = read(&folder, &format!("out.100{number}.png"));
        for (x, y) in [(1, 1), (158, 1), (1, 78), (70, 50), (90, 50), (158, 78)] {
            assert_eq!(image[(x, y)], plate(number, x / 5, y / 5));
        }
        assert!((ball_in(&image)[0] - f64::from(20 + 20 * number)).abs() < 1.0);
    }
}

#[cfg(unix)]
mod film {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// Runs `preview` with a script in ffmpeg's place, or with no ffmpeg. Gives its status and what it said.
    fn film(folder: &Folder, script: Option<&str>, name: &str) -> (Option<i32>, String) {
        let programs = Folder::new();
        if let Some(script) = script {
            programs
                .write("ffmpeg", format!("#!/bin/sh\nPATH=/usr/bin:/bin\nfor last; do :; done\n{script}\n"));
            std::fs::set_permissions(programs.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        }
        let mut command =
            folder.command(&from_the_side(&["--no-numbers", "--hold", "0.5", &format!("--output={name}")]));
        let output = command.env("PATH", programs.path("")).env_remove("MANYWORLDS_FFMPEG").output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn ffmpeg_is_sent_every_frame_and_never_the_films_name() {
        let (folder, name) = (folder(), "-y $(date); 'a':b%d.mp4");
        assert_eq!(film(&folder, Some("{ echo \"$@\"; cat; } > \"$last\""), name).0, Some(0));
        assert_eq!(folder.listing(), [name, "ball.toml"]);
        let bytes = std::fs::read(folder.path(name)).unwrap();
        let (arguments, frames) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let arguments = str::from_utf8(arguments).unwrap();
        assert!(arguments.contains("rgba -video_size 160x80 -framerate 4 ") && !arguments.contains("date"));
        let across = |frame: &[u8]| ball_in(&RgbaImage::from_raw(160, 80, frame.into()).unwrap())[0].round();
        assert_eq!(
            Vec::from_iter(frames.chunks(4 * 160 * 80).map(across)),
            [40., 60., 80., 100., 120., 120., 120.]
        );
    }

    #[test]
    fn without_an_ffmpeg_that_works_the_cause_is_given_and_an_old_film_stays() {
        let folder = folder();
        folder.write("ball.mp4", "old");
        for (script, cause) in [
            (None, "a film needs ffmpeg, and it is not installed"),
            (Some("echo Unknown encoder >&2; exit 1"), "ffmpeg could not make ball.mp4: Unknown encoder"),
            (Some("cat > \"$last\"; echo No space left >&2; exit 1"), "No space left"),
        ] {
            let (status, said) = film(&folder, script, "ball.mp4");
            assert!(status == Some(2) && said.contains(cause), "{status:?}: {said}");
            assert!(folder.listing() == ["ball.mp4", "ball.toml"] && folder.read("ball.mp4") == "old");
        }
    }
}
