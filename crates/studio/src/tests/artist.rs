//! Hands for the tests: a window on a shot in a scratch folder, and ways to point at it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, HarnessBuilder};
use manyworlds_physics::Body;
use nalgebra::Vector3;
use tempfile::TempDir;

use crate::session::Session;
use crate::{Studio, StudioConfig};

pub const DIE: &str = "\
# One die, thrown along a floor.
duration = 3.0 # seconds

[impact]
normal = 5
bounce = 0.1

[[body]]
name = \"floor\"
plane = true

# The hero.
[[body]]
name = \"die\"
box = [0.1, 0.1, 0.1]
position = [0.0, 0.6, 0.0] # from the hand
rotation = [17, 29, 40]
velocity = [1.5, 0.0, 0.0]
spin = [0, 0, -290]
vary = { velocity = 0.5, spin = 340 }
";

/// It has no friction, so that its flights follow from its throw and its bounce alone.
pub const BALL: &str = "\
duration = 1.5
start_frame = 1001

[[body]]
name = 'floor'
plane = true
friction = 0
bounce = 0.6

[[body]]
name = 'ball'
sphere = 0.04
position = [0, 0.84, 0]
velocity = [1, 0, 0]
friction = 0
bounce = 0.6
vary = { velocity = 1.0 }
";

/// No work in these tests takes this long, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Artist {
    pub harness: Harness<'static, Studio>,
    pub folder: Arc<TempDir>,
    /// Clicks, drags and presses of a key so far. Text with its Enter is one.
    pub actions: usize,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Artist {
    pub fn open(text: &str) -> Self {
        Self::open_with(text, Harness::builder().with_size([1280.0, 720.0]))
    }

    pub fn open_with(text: &str, builder: HarnessBuilder<Studio>) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        std::fs::write(folder.path().join("shot.toml"), text).unwrap();
        Self::start(folder, Some("shot.toml"), builder)
    }

    /// In a window tall enough for a body's whole inspector.
    pub fn open_tall(text: &str) -> Self {
        Self::open_with(text, Harness::builder().with_size([1280.0, 1000.0]))
    }

    /// Another run of the studio, in the same folder. This one ends with no warning, as in a crash.
    pub fn restart(self, file: Option<&str>) -> Self {
        drop(self.harness);
        Self::start(self.folder, file, Harness::builder().with_size([1280.0, 720.0]))
    }

    fn start(folder: Arc<TempDir>, file: Option<&str>, builder: HarnessBuilder<Studio>) -> Self {
        let (file, data_folder) = (file.map(|name| folder.path().join(name)), folder.path().join("data"));
        let examples = vec![manyworlds_shot::Source::new("die.toml", DIE)];
        let start = StudioConfig { file, examples, data_folder, system_dialogs: false }.load().unwrap();
        let builder = builder.with_step_dt(1.0 / 30.0).with_render_cursor(false);
        let harness =
            builder.build_eframe(|it| Studio::new(&it.egui_ctx, it.wgpu_render_state.as_ref(), start));
        let mut artist = Self { harness, folder, actions: 0 };
        artist.settle();
        artist
    }

    pub fn studio(&self) -> &Studio {
        self.harness.state()
    }

    pub fn session(&self) -> &Session {
        &self.studio().session
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn text(&self) -> String {
        self.session().document.now().text.to_string()
    }

    #[track_caller]
    pub fn body(&self, name: &str) -> &Body {
        assert_eq!(self.session().problem, None);
        let shot = self.session().shot();
        &shot.scene.blueprint().bodies[shot.body(name).unwrap()]
    }

    /// At the playhead.
    pub fn position(&self, name: &str) -> Vector3<f64> {
        self.position_at(name, self.session().playback.time)
    }

    pub fn position_at(&self, name: &str, time: f64) -> Vector3<f64> {
        self.session().pose(self.session().shot().body(name).unwrap(), time).translation.vector
    }

    /// Of the one moving body in a CSV file.
    pub fn exported_position(&self, name: &str, frame: usize) -> Vector3<f64> {
        let text = self.read(name);
        Vector3::from_iterator(
            text.lines().nth(1 + frame).unwrap().split(',').skip(3).map(|it| it.parse().unwrap()),
        )
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.harness.step();
        while !is_done(self) {
            assert!(began.elapsed() < PATIENCE, "the studio never got there");
            std::thread::sleep(Duration::from_millis(4));
            self.harness.step();
        }
    }

    /// Until all work is done, and the window shows it.
    #[track_caller]
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.wait_for(|artist| !artist.studio().is_busy());
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Of the topmost widget with this name.
    #[track_caller]
    pub fn rect(&self, label: &str) -> Rect {
        self.harness
            .query_all_by_label(label)
            .next_back()
            .unwrap_or_else(|| panic!("nothing is named {label:?}"))
            .rect()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center());
    }

    /// Each in turn, as through a menu.
    #[track_caller]
    pub fn click_through(&mut self, labels: &[&str]) {
        labels.iter().for_each(|label| self.click(label));
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) {
        let at = self.rect(label).center();
        self.hold(PointerButton::Secondary, at, &[]);
        self.release(PointerButton::Secondary, at);
    }

    /// Turns the wheel over the inspector to bring a field into sight, if it is not.
    #[track_caller]
    pub fn reveal(&mut self, label: &str) {
        let (field, beside) = (self.rect(label).center(), self.studio().viewport.rect);
        if !(beside.top() + 50.0..beside.bottom() - 100.0).contains(&field.y) {
            let top = beside.right_top() + egui::vec2(30.0, 120.0);
            let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
            let delta = egui::vec2(0.0, top.y - field.y);
            self.harness.hover_at(top);
            self.harness.event(Event::MouseWheel {
                unit,
                delta,
                phase,
                source: egui::MouseWheelSource::Unknown,
                modifiers: Modifiers::NONE,
            });
            self.harness.run_steps(12);
            self.actions += 1;
        }
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.hold(PointerButton::Primary, at, &[]);
        self.release(PointerButton::Primary, at);
    }

    /// Presses a button and moves through some places, without waiting for the studio.
    pub fn hold(&mut self, button: PointerButton, from: Pos2, through: &[Pos2]) {
        let modifiers = self.harness.ctx.input(|input| input.modifiers);
        self.harness.hover_at(from);
        self.harness.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        through.iter().for_each(|&at| self.harness.hover_at(at));
        self.harness.step();
    }

    pub fn release(&mut self, button: PointerButton, pos: Pos2) {
        self.actions += 1;
        self.harness.event(Event::PointerButton { pos, button, pressed: false, modifiers: Modifiers::NONE });
        self.settle();
    }

    /// By way of a detour, so that even a short drag is no click.
    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        let far = from + (to - from).normalized() * 9.0;
        self.hold(PointerButton::Primary, from, &[far, far.lerp(to, 0.5), to]);
        self.release(PointerButton::Primary, to);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.actions += 1;
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// In place of what the focused field holds.
    pub fn enter(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn fill_in(&mut self, label: &str, text: &str) {
        self.click(label);
        self.enter(text);
    }

    pub fn enter_file_name(&mut self, name: &str) {
        self.enter(self.path(name).to_str().unwrap());
    }

    /// From a section's own menu.
    pub fn add_field(&mut self, section: &str, field: &str) {
        self.click(&format!("Add to “{section}”"));
        self.click(field);
    }

    /// Whether the world in view meets every goal of a shot that has some.
    pub fn meets_the_goals(&self) -> bool {
        let (goals, playing) = (&self.session().shot().goals, self.session().playing().unwrap());
        !goals.is_empty() && goals.iter().all(|goal| playing.standing(goal.kind, goal.index).unwrap().met)
    }

    pub fn drop_file(&mut self, name: &str) {
        let file = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(file);
        self.settle();
    }

    pub fn go_to_frame(&mut self, frame: usize) {
        self.fill_in("Current frame", &frame.to_string());
    }

    /// 500 worlds.
    pub fn sample(&mut self) {
        self.harness.state_mut().session.browser.batch = 500;
        self.click("Sample");
    }

    pub fn on_screen(&self, point: impl Into<[f64; 3]>) -> Pos2 {
        self.studio().on_screen(point.into()).unwrap()
    }

    /// The end of one of the cloud's paths that is well inside the viewport, and clear of any gizmo.
    pub fn end_of_a_path(&self) -> Pos2 {
        let (cloud, clear) =
            (self.session().browser.cloud.as_ref().unwrap(), self.studio().viewport.rect.shrink(90.0));
        let markers: Vec<_> =
            self.session().stage.markers.iter().map(|marker| self.on_screen(marker.centre)).collect();
        let mut ends =
            cloud.shown.worlds.iter().map(|path| self.on_screen(path.world.state(1, 3.0).position));
        ends.find(|end| clear.contains(*end) && markers.iter().all(|marker| marker.distance(*end) > 90.0))
            .unwrap()
    }
}
