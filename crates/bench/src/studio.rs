//! How long the studio's UI thread works for a frame, and how soon a moved region's count follows.
//!
//! The studio is the real one, driven by pointer events at 60 frames a second. A frame's time is that thread's own
//! on the processor, for its panels, its picture and their tessellation. A heap also has a GPU, so that handing its
//! bodies over counts too. The wait for that GPU does not.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use eframe::egui_wgpu::{RenderState, WgpuConfiguration};
use eframe::wgpu::PollType;
use manyworlds_studio::egui::{self, Event, PointerButton, Pos2, RawInput, Rect, vec2};
use manyworlds_studio::{Addition, Studio, StudioConfig, Switch, UiCommand};
use manyworlds_worlds::{Motion, Plan, Recipe, Sampler};

use crate::Result;
use crate::common::{example, quantile, table};
use crate::heaps::scenes;

const FRAME: Duration = Duration::from_micros(16_667);
/// Frames of each activity, and moves of the region.
const COUNT: usize = 200;

#[derive(clap::Args)]
pub struct StudioArgs {
    /// How many worlds of the die are open at the start
    #[arg(long, default_value_t = 100_000)]
    worlds: u64,
    /// Time a heap of this many crates instead, as it is simulated, played, orbited, selected and scrubbed
    #[arg(long, value_parser = clap::value_parser!(u32).range(100..))]
    crates: Option<u32>,
    /// Time this shot in the same way
    #[arg(long, conflicts_with = "crates")]
    shot: Option<PathBuf>,
    /// Frames of each thing that is done to a heap
    #[arg(long, default_value_t = COUNT)]
    frames: usize,
}

struct Window {
    context: egui::Context,
    studio: Studio,
    gpu: Option<RenderState>,
    opened: Instant,
    next_frame: Instant,
    /// Whether to press Sample again whenever sampling ends.
    keeps_sampling: bool,
    milliseconds: Vec<f64>,
}

impl Window {
    fn open(file: PathBuf, folder: &Path, gpu: Option<RenderState>) -> Result<Self> {
        let setup = StudioConfig {
            file: Some(file),
            examples: Vec::new(),
            data_folder: folder.into(),
            system_dialogs: false,
        };
        let (context, opened) = (egui::Context::default(), Instant::now());
        let studio = Studio::new(&context, gpu.as_ref(), setup.load()?);
        Ok(Self {
            context,
            studio,
            gpu,
            opened,
            next_frame: opened,
            keeps_sampling: false,
            milliseconds: Vec::new(),
        })
    }

    fn frame(&mut self, events: Vec<Event>) {
        std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        self.next_frame = Instant::now() + FRAME;
        if self.keeps_sampling && !self.studio.is_sampling() {
            self.studio.send(UiCommand::Sample);
        }
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let input = RawInput {
            events,
            screen_rect,
            time: Some(self.opened.elapsed().as_secs_f64()),
            ..Default::default()
        };
        let began = ThreadTime::now();
        let mut output = self.context.run_ui(input, |ui| self.studio.show(ui));
        self.context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        output.drop_without_applying_deltas();
        self.milliseconds.push(began.elapsed().as_secs_f64() * 1e3);
        self.gpu.iter().for_each(|gpu| drop(gpu.device.poll(PollType::wait_indefinitely())));
    }

    fn run(&mut self, command: UiCommand) {
        self.studio.send(command);
        self.frame(Vec::new());
    }

    fn settle(&mut self) {
        while self.studio.is_busy() {
            self.frame(Vec::new());
        }
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.press(PointerButton::Primary, pos, pressed);
    }

    fn press(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        let modifiers = Default::default();
        self.frame(vec![Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers }]);
    }
}

fn row(name: &str, milliseconds: &mut Vec<f64>) {
    let [median, high, most] = [0.5, 0.95, 1.0].map(|share| quantile(milliseconds, share));
    println!("| {name} | {median:.1} | {high:.1} | {most:.1} |");
    milliseconds.clear();
}

pub fn run(options: &StudioArgs) -> Result {
    let folder = tempfile::tempdir()?;
    let heap = options.crates.map(|count| scenes::crates(count).save(folder.path())).transpose()?;
    if let Some(file) = heap.or(options.shot.clone()) {
        let config = WgpuConfiguration::default();
        let instance = pollster::block_on(config.wgpu_setup.new_instance());
        let gpu = pollster::block_on(RenderState::create(&config, &instance, None, Default::default()))?;
        println!("Drawn by {}.\n", gpu.adapter.get_info().name);
        return heap_frames(Window::open(file, folder.path(), Some(gpu))?, options.frames);
    }
    let shot = Arc::new(example("die")?);
    let (file, sampler) =
        (folder.path().join("die.worlds"), Sampler::new(shot.clone(), Plan::Sampled { seed: 0 }, 0)?);
    let mut worlds = sampler.empty();
    sampler.grow(&mut worlds, 0..options.worlds, &AtomicBool::new(false), &mut |_, _| {})?;
    worlds.save(&file)?;

    let mut window = Window::open(file, folder.path(), None)?;
    window.settle();
    // A box is added, and selected, around where the die ends as written.
    window.run(UiCommand::Add(Addition::WantBox));
    window.settle();
    let end =
        Motion::simulate(&shot, &Recipe::as_written())?.state(shot.body("die")?, shot.duration).position;
    let centre = window.studio.on_screen(end.into()).ok_or("the region is out of sight")?;
    let place =
        |step: usize| centre + vec2(-60.0, 0.0) + vec2(80.0, 40.0) * egui::Vec2::angled(0.1 * step as f32);

    table(&["with sampling under way", "median, ms", "95%, ms", "most, ms"]);
    window.keeps_sampling = true;
    window.button(centre, true);
    window.milliseconds.clear();
    let (mut delays, mut matches) = (Vec::new(), std::collections::BTreeSet::new());
    for step in 0..COUNT {
        // From the start of the frame that sees the move to the end of the first that has its count.
        let moved = window.next_frame.max(Instant::now());
        window.frame(vec![Event::PointerMoved(place(step))]);
        while window.studio.counts().is_none() {
            window.frame(Vec::new());
        }
        delays.push(moved.elapsed().as_secs_f64() * 1e3);
        matches.extend(window.studio.counts().map(|counts| counts.1));
    }
    window.button(place(COUNT), false);
    if matches.len() < COUNT / 2 {
        return Err("the region did not follow the pointer".into());
    }
    row("from a move of a region to its count", &mut delays);
    row("a frame, while a region is moved", &mut window.milliseconds);

    (0..COUNT).for_each(|step| window.frame(vec![Event::PointerMoved(place(step) - vec2(250.0, 0.0))]));
    row("a frame, while the pointer crosses the cloud", &mut window.milliseconds);
    window.run(UiCommand::Toggle(Switch::Loop));
    window.run(UiCommand::Toggle(Switch::Ghosts));
    (0..COUNT).for_each(|_| window.frame(Vec::new()));
    row("a frame, while the matches play as ghosts", &mut window.milliseconds);
    let total = window.studio.counts().map_or(0, |counts| counts.0);
    println!("\nThe worlds grew from {} to {total}.", options.worlds);
    Ok(())
}

/// Times what is done, and refuses a row in which nothing came of it.
fn time<T: PartialEq>(
    window: &mut Window,
    name: &str,
    outcome: impl Fn(&Studio) -> T,
    act: impl FnOnce(&mut Window),
) -> Result {
    let before = outcome(&window.studio);
    window.milliseconds.clear();
    act(window);
    if outcome(&window.studio) == before {
        return Err(format!("nothing changed {name}").into());
    }
    row(name, &mut window.milliseconds);
    Ok(())
}

fn heap_frames(mut window: Window, frames: usize) -> Result {
    table(&["a frame", "median, ms", "95%, ms", "most, ms"]);
    let window = &mut window;
    window.settle();
    row("while the shot is simulated", &mut window.milliseconds);
    let middle = window.studio.on_screen([0.0; 3]).ok_or("the origin is out of sight")?;
    let (playhead, view) = (Studio::playhead, |studio: &Studio| studio.on_screen([1.0; 3]));
    let over_the_heap =
        |step: usize| middle + vec2((step * 37 % 200) as f32 - 100.0, -((step * 11 % 40) as f32));

    window.run(UiCommand::Toggle(Switch::Loop));
    window.run(UiCommand::Play);
    time(window, "while it plays under the pointer", playhead, |window| {
        (0..frames).for_each(|step| window.frame(vec![Event::PointerMoved(over_the_heap(step))]));
    })?;
    let drag = |window: &mut Window, button: PointerButton, place: &dyn Fn(usize) -> Pos2| {
        window.press(button, place(0), true);
        (1..frames).for_each(|step| window.frame(vec![Event::PointerMoved(place(step))]));
        window.press(button, place(frames - 1), false);
    };
    let (mut row_of_frames, mut turn) = (0, 1.0);
    let mut scrub_and_orbit = |window: &mut Window, with: &str| {
        (row_of_frames, turn) = (row_of_frames + 1, -turn);
        let on_timeline =
            |step: usize| Pos2::new(900.0 + ((step * 37 + row_of_frames * 29) % 100) as f32 * 8.0, 1070.0);
        time(window, &format!("while the timeline is scrubbed{with}"), playhead, |window| {
            drag(window, PointerButton::Primary, &on_timeline)
        })?;
        let round = |step: usize| middle + vec2(turn * 100.0 * step as f32 / frames as f32, 0.0);
        time(window, &format!("while the view orbits{with}"), view, |window| {
            drag(window, PointerButton::Middle, &round)
        })
    };
    scrub_and_orbit(window, "")?;
    time(window, "while bodies are clicked, one after another", Studio::selected_count, |window| {
        for at in (0..frames / 3).map(over_the_heap) {
            [true, false].into_iter().for_each(|pressed| window.button(at, pressed));
            window.frame(Vec::new());
        }
    })?;
    scrub_and_orbit(window, ", with one selected")?;
    let (key, modifiers) = (egui::Key::A, egui::Modifiers::COMMAND);
    window.frame(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    window.settle();
    if window.studio.selected_count() < 2 {
        return Err("the bodies were not selected".into());
    }
    scrub_and_orbit(window, ", with all selected")
}
