//! `preview`: the files that it writes, and what is in them.

use image::{AnimationDecoder, RgbaImage};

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
        (&["-o", "absent/ball.png"], "folder does not exist"),
    ] {
        let ran = folder.run(&[&["preview", "ball.toml"], arguments].concat(), 2);
        assert!(ran.stderr.contains(cause) && folder.listing() == ["ball.toml"], "{ran:?}");
    }
}
