//! Playblasts and plates.

use std::fs;
use std::io::BufReader;

use eframe::egui::{Key, Modifiers};
use egui_kittest::Harness;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Rgba, RgbaImage};

use super::{Artist, DIE};

const CAN: [(&str, &[u8]); 3] = [
    ("can.obj", include_bytes!("../../../../examples/meshes/can.obj")),
    ("can.mtl", include_bytes!("../../../../examples/meshes/can.mtl")),
    ("can.png", include_bytes!("../../../../examples/meshes/can.png")),
];

/// The actions of an artist who uses only the pointer and the keys, counted. Text with its Enter is one.
struct Counted {
    artist: Artist,
    actions: usize,
}

impl Counted {
    fn click(&mut self, labels: &[&str]) {
        labels.iter().for_each(|label| self.artist.click(label));
        self.actions += labels.len();
    }

    fn enter(&mut self, text: &str) {
        self.artist.enter(text);
        self.actions += 1;
    }
}

fn count(image: &RgbaImage, is_it: impl Fn([i32; 3]) -> bool) -> usize {
    image.pixels().filter(|pixel| is_it([0, 1, 2].map(|channel| pixel[channel].into()))).count()
}

#[test]
fn a_playblast_of_a_textured_prop_is_saved_in_under_40_actions_from_an_empty_shot() {
    let mut hands = Counted { artist: Artist::open(DIE), actions: 0 };
    CAN.iter().for_each(|(name, bytes)| fs::write(hands.artist.path(name), bytes).unwrap());
    let [mesh, gif] = ["can.obj", "can.gif"].map(|name| hands.artist.path(name).display().to_string());
    hands.click(&["File", "New shot", "Add", "Import a mesh or scene…"]);
    hands.enter(&mesh);
    hands.click(&["A prop"]);
    assert!(!hands.artist.shows("with warnings"));
    hands.click(&["File", "Playblast…", "Last frame of the playblast"]);
    hands.enter("4");
    hands.click(&["Choose file…"]);
    hands.enter(&gif);
    assert!(hands.actions < 40 && hands.artist.shows("Saved a playblast"), "{} actions", hands.actions);

    let decoder = GifDecoder::new(BufReader::new(fs::File::open(gif).unwrap())).unwrap();
    let frames = decoder.into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), frames[0].buffer().width()), (5, 640));
    for image in frames.iter().map(|frame| frame.buffer()) {
        // Only the label is green, and only it is red.
        let green = count(image, |[red, green, blue]| green > red + 30 && green > blue + 20);
        let red = count(image, |[red, green, _]| red > green + 50);
        assert!(green > 300 && red > 20, "{green} and {red}");
    }
    assert_ne!(frames[0].buffer(), frames[4].buffer());
}

fn files(artist: &Artist) -> Vec<String> {
    let entries =
        fs::read_dir(artist.path("")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(entries.filter(|name| name != "data" && name != "shot.toml"));
    names.sort();
    names
}

fn ask_for_frames(artist: &mut Artist, last: &str) {
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    for label in ["Format", "Frames: a PNG for each", "Size of the playblast", "320 × 180"] {
        artist.click(label);
    }
    artist.fill_in("Last frame of the playblast", last);
    artist.click("Choose file…");
}

const CAMERA: &str = "[[camera]]\nname = 'wide'\nposition = [0, 1, 3]\nlook_at = [0, 0.3, 0]\n";

#[test]
fn frames_are_numbered_and_a_playblast_that_is_cancelled_leaves_the_old_ones() {
    let mut artist = Artist::open(&format!("start_frame = 1001\n{DIE}{CAMERA}"));
    artist.press(Modifiers::NONE, Key::Num0);
    ask_for_frames(&mut artist, "1002");
    artist.enter_file_name("roll");
    assert_eq!(files(&artist), ["roll.1001.png", "roll.1002.png"]);

    fs::write(artist.path("roll.1001.png"), "old").unwrap();
    ask_for_frames(&mut artist, "1073");
    artist.enter_file_name("roll");
    assert!(artist.shows("roll.####.png is already there"));
    artist.harness.key_press(Key::Enter);
    artist.wait_for(|artist| artist.shows(" of 73"));
    artist.click("Cancel the playblast");
    assert!(files(&artist).len() == 2 && artist.read("roll.1001.png") == "old", "{:?}", files(&artist));
}

#[test]
fn a_dropped_frame_becomes_the_plate_of_a_new_camera_and_follows_the_playhead() {
    let builder = Harness::builder().with_size([900.0, 540.0]).wgpu();
    let mut artist = Artist::open_with(&format!("start_frame = 1001\n{DIE}"), builder);
    let colors = [[200, 30, 30, 255], [30, 30, 200, 255]];
    for (number, color) in (7..).zip(colors) {
        RgbaImage::from_pixel(16, 9, Rgba(color))
            .save(artist.path(&format!("street.{number:03}.png")))
            .unwrap();
    }
    artist.drop_file("street.008.png");
    let text = artist.text();
    assert!(
        text.contains("file = \"street.###.png\", offset = -994") && text.contains("focal_length"),
        "{text}"
    );
    let viewport = artist.studio().viewport.rect;
    let mut seen = |frame: usize, across: f32| {
        artist.go_to_frame(frame);
        let at = viewport.lerp_inside([across, 0.42]);
        artist.harness.render().unwrap().get_pixel(at.x as u32, at.y as u32).0
    };
    assert_eq!([seen(1001, 0.88), seen(1002, 0.88)], colors);
    // Neither outside the camera's picture, nor after its last frame.
    assert!([seen(1002, 0.99), seen(1003, 0.88)].iter().all(|pixel| pixel[2] < 100));
}

#[test]
fn a_playblast_starts_with_the_frames_that_are_played() {
    let mut artist = Artist::open(DIE);
    for (frame, key) in [(3, Key::OpenBracket), (4, Key::CloseBracket)] {
        artist.go_to_frame(frame);
        artist.press(Modifiers::NONE, key);
    }
    artist.click_through(&["File", "Playblast…", "Choose file…"]);
    artist.enter_file_name("range.gif");
    let gif = BufReader::new(fs::File::open(artist.path("range.gif")).unwrap());
    assert_eq!(GifDecoder::new(gif).unwrap().into_frames().count(), 2);
}
