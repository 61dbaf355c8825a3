//! The view, and the drawing. `UPDATE_SNAPSHOTS=1` writes the snapshots anew.

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, TouchPhase, vec2,
};
use egui_kittest::{Harness, SnapshotOptions};

use super::{Artist, DIE};

/// It ends before anything lands, so that the pictures do not hang on the engine's last bits.
const FLIGHT: &str = "\
duration = 0.5
body = [
  { name = 'floor', plane = true },
  { name = 'post', fixed = true, cylinder = { radius = 0.1, height = 0.4 }, position = [1.2, 0.2, -0.5], color = '#c86432' },
  { name = 'die', box = [0.3, 0.3, 0.3], position = [0, 0.5, 0], velocity = [2, 2.2, 0], vary = { velocity = 0.3 } },
]
want = [{ body = 'die', at = 'end', inside = { min = [0.95, 0.2, -0.2], max = [1.3, 0.6, 0.2] } }]
avoid = [{ body = 'die', inside = { center = [0.5, 0.3, 0.5], radius = 0.15 } }]
";

#[test]
fn the_window_is_drawn_as_before_in_both_themes() {
    // Versions of the software driver differ a little along edges.
    let options = SnapshotOptions::new().threshold(2.0).max_failed_pixels(600);
    let mut artist = Artist::open_with(FLIGHT, Harness::builder().with_size([900.0, 540.0]).wgpu());
    artist.click("die");
    artist.harness.remove_cursor();
    artist.settle();
    artist.harness.snapshot_options("dark", &options);

    artist.click("View");
    artist.click("Light");
    artist.sample();
    artist.click("Histogram");
    artist.click("Figure of the histogram");
    artist.click("End X");
    artist.click("Colour of the paths");
    artist.click("Height");
    artist.harness.remove_cursor();
    artist.settle();
    artist.harness.run_steps(10);
    artist.harness.snapshot_options("light", &options);
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    artist.click_at(artist.end_of_a_path());
    artist.press(Modifiers::COMMAND, Key::S);
    artist.press(Modifiers::NONE, Key::Escape);
    artist.harness.run_steps(100);
    artist.settle();
    std::thread::sleep(std::time::Duration::from_millis(800));
    artist.harness.run();
    assert!(!artist.harness.ctx.has_requested_repaint(), "{:?}", artist.harness.ctx.repaint_causes());
}

#[test]
fn the_view_moves_by_the_habits_of_blender_maya_and_a_trackpad() {
    use PointerButton::{Middle, Primary, Secondary};
    let mut artist = Artist::open(DIE);
    let from = artist.studio().viewport.rect.center_top() + vec2(0.0, 70.0);
    // Whether it has orbited, panned and zoomed.
    let mut moved = |action: &dyn Fn(&mut Artist)| {
        let before = artist.session().view;
        action(&mut artist);
        let after = artist.session().view;
        let is_zoomed = after.distance != before.distance;
        [
            after.pose.rotation.angle_to(&before.pose.rotation) > 1e-6,
            !is_zoomed && (after.focus() - before.focus()).norm() > 1e-6,
            is_zoomed,
        ]
    };
    let (orbit, pan, zoom) = ([true, false, false], [false, true, false], [false, false, true]);
    let (none, shift, ctrl, alt) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND, Modifiers::ALT);
    let blender = [(Middle, none, orbit), (Middle, shift, pan), (Middle, ctrl, zoom)];
    for (button, keys, expected) in
        blender.into_iter().chain([(Primary, alt, orbit), (Middle, alt, pan), (Secondary, alt, zoom)])
    {
        let drag = |artist: &mut Artist| {
            artist.harness.event(Event::ModifiersChanged(keys));
            artist.harness.step();
            artist.hold(button, from, &[from + vec2(10.0, 0.0), from + vec2(20.0, 0.0)]);
            artist.release(button, from + vec2(20.0, 0.0));
        };
        assert_eq!(moved(&drag), expected, "{button:?} with {keys:?}");
    }
    let (fingers, wheel) = (MouseWheelSource::Trackpad, MouseWheelSource::Wheel);
    let scroll = |source, modifiers| Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(5.0, 9.0),
        phase: TouchPhase::Move,
        source,
        modifiers,
    };
    for (event, expected) in [
        (scroll(fingers, none), orbit),
        (scroll(fingers, shift), pan),
        (scroll(wheel, none), zoom),
        (Event::Zoom(1.1), zoom),
    ] {
        let send = |artist: &mut Artist| {
            artist.harness.event(event.clone());
            artist.settle();
        };
        assert_eq!(moved(&send), expected, "{event:?}");
    }
}

#[test]
fn the_view_looks_through_a_camera_until_it_is_moved() {
    let camera = "\n[[camera]]\nname = 'wide'\nposition = [1, 2, 3]\nlook_at = [0.5, 0.1, 0]\n";
    let mut artist = Artist::open(&(DIE.to_owned() + camera));
    artist.press(Modifiers::NONE, Key::Num0);
    let middle = artist.studio().viewport.rect.center();
    assert!(
        artist.session().view.eye() == [1.0, 2.0, 3.0].into()
            && artist.on_screen([0.5, 0.1, 0.0]).distance(middle) < 0.01
    );
    artist.drag(middle + vec2(0.0, 100.0), middle + vec2(50.0, 100.0));
    assert!(
        artist.session().view.eye() != [1.0, 2.0, 3.0].into()
            && !artist.session().is_on(crate::Switch::Camera)
    );
}
