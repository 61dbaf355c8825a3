//! The chips at the viewport's top left: the world in view, and whatever is being done to it.

use eframe::egui::{self, Label, RichText, Sense, Ui, vec2};
use manyworlds_shot::length;

use crate::command::{Switch, UiCommand};
use crate::session::{Item, SearchProgress, Session};
use crate::ui::{UiContext, bar, grouped, icons, locks, theme, warnings, widgets};

/// The most bodies that are listed as straying from a carried take. The rest are counted.
const MOST_STRAYS: usize = 6;

fn chip(ui: &mut Ui, cx: &mut UiContext, content: impl FnOnce(&mut Ui, &mut UiContext)) {
    widgets::chip(cx.palette).show(ui, |ui| ui.horizontal(|ui| content(ui, cx)));
}

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let choice = cx.session.choice();
    chip(ui, cx, |ui, cx| {
        if cx.session.starred().is_some() {
            ui.colored_label(cx.palette.key, icons::STARRED);
        }
        ui.add(Label::new(RichText::new(cx.session.title()).font(theme::bold(12.5)).strong()).truncate());
        if let Some(usage) = cx.session.playing().map(|it| it.usage).filter(|usage| usage.most > 0.0) {
            let (rect, _) = ui.allocate_exact_size(vec2(48.0, 5.0), Sense::hover());
            widgets::meter(ui, rect, usage.typical as f32, cx.palette.ramp(usage.typical));
            let [typical, most] = [usage.typical, usage.most].map(|share| (share * 100.0).round());
            let tip = format!(
                "This world typically uses {typical}% of each limit, and at most {most}%. Less is closer to the shot as written."
            );
            ui.weak(format!("{typical}% of limits")).on_hover_text(tip);
        }
        if cx.session.document.now().choice(cx.session.shot()).is_some() {
            // Its title says how it was found, which may have been before the latest goal.
            if cx.session.playing().is_some_and(|it| it.choice == choice && it.misses_a_goal()) {
                ui.colored_label(cx.palette.key, "misses a goal");
            }
            let cross = egui::Button::new(RichText::new(icons::CLOSE).small());
            cx.add(ui, UiCommand::AsWritten, cross.frame_when_inactive(false));
        }
    });
    if choice.frozen().is_some() {
        chip(ui, cx, |ui, cx| {
            let cause = if cx.session.is_foreign() { "from before an edit" } else { "from another engine" };
            ui.colored_label(cx.palette.key, format!("{} Stored motion, {cause}", icons::WARNING));
            cx.button(ui, UiCommand::Carry);
            let tip = "Try its recipe on the shot as it is now. The take itself stays as it is.";
            if ui.button("Simulate again").on_hover_text(tip).clicked() {
                cx.session.simulate_again();
            }
        });
    } else if let Some(title) = cx.session.carriable().map(|old| cx.session.name_of(&old.choice)) {
        chip(ui, cx, |ui, cx| {
            ui.add(Label::new(format!("The edit left “{title}” behind")).truncate());
            cx.button(ui, UiCommand::Carry);
            if close(ui, "Let it go") {
                cx.commands.push(UiCommand::AsWritten);
            }
        });
    }
    warnings::chip(ui, cx);
    locks::chip(ui, cx);
    camera(ui, cx);
    exploded(ui, cx);
    strays(ui, cx);
    if let Some(compared) = cx.session.playback.compared.clone() {
        chip(ui, cx, |ui, cx| {
            let text = format!("{} Beside {}", icons::COMPARE, cx.session.name_of(&compared.choice));
            ui.colored_label(cx.palette.compared, text);
            ui.weak(format!("{:.0}% of limits", compared.usage.typical * 100.0));
            let (command, is_on) =
                (UiCommand::Toggle(Switch::SideBySide), cx.session.is_on(Switch::SideBySide));
            cx.add(ui, command, egui::Button::new("Side by side").small().selected(is_on));
            if close(ui, "Stop comparing") {
                cx.session.compare(None);
            }
        });
    }
    let director = &cx.session.director;
    let search = director.solving.clone().or_else(|| director.searching.clone());
    let is_steering = is_slow(ui, "steering", director.is_working());
    if is_slow(ui, "building", !cx.session.is_built()) {
        chip(ui, cx, |ui, _| _ = ui.weak("Preparing the shot…"));
    }
    let is_slow = is_slow(ui, "simulating", cx.session.playback.is_simulating());
    if let Some(reached) = cx.session.playback.reached() {
        chip(ui, cx, |ui, cx| unfinished(ui, cx, reached));
    } else if is_slow && search.is_none() && !is_steering {
        chip(ui, cx, |ui, _| _ = ui.weak("Simulating…"));
    }
    if search.is_some() || is_steering {
        chip(ui, cx, |ui, cx| searching(ui, cx, search.as_ref()));
    }
}

/// The button comes first, so that it stays put while the figures change.
fn searching(ui: &mut Ui, cx: &mut UiContext, search: Option<&SearchProgress>) {
    cx.add(ui, UiCommand::Stop, egui::Button::new("Stop").small());
    let Some(search) = search else { return drop(ui.label("Steering…")) };
    let (rect, response) = ui.allocate_exact_size(vec2(56.0, 5.0), Sense::hover());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::ProgressIndicator, true, "Progress of the search")
    });
    widgets::meter(ui, rect, search.share(), cx.palette.accent);
    ui.weak(format!("{} s", search.seconds()));
    ui.add(Label::new(search.words()).truncate());
    // The clock goes on while a long step reports nothing.
    ui.ctx().request_repaint_after_secs(0.25);
}

/// How far the world in view has been simulated, and a button to stop there or to go on.
fn unfinished(ui: &mut Ui, cx: &mut UiContext, reached: f64) {
    let last = cx.session.frame_number(cx.session.last_time());
    let frame = cx.session.frame_number(reached).min(last);
    if cx.session.playback.is_simulating() {
        if ui.small_button("Stop").accessible_name("Stop simulating").clicked() {
            cx.session.playback.stop();
        }
        ui.label(format!("Simulating: frame {frame} of {last}"));
    } else {
        if ui.small_button("Go on").clicked() {
            cx.session.playback.simulate();
        }
        ui.colored_label(cx.palette.key, format!("Stopped at frame {frame} of {last}"));
    }
}

/// Whether some work has gone on for long enough that the artist would wonder.
fn is_slow(ui: &Ui, name: &str, is_busy: bool) -> bool {
    const SECONDS: f64 = 0.5;
    let (id, now) = (egui::Id::unique(("busy since", name)), ui.input(|input| input.time));
    if !is_busy {
        ui.data_mut(|data| data.remove::<f64>(id));
        return false;
    }
    let left = SECONDS + ui.data_mut(|data| *data.get_temp_mut_or(id, now)) - now;
    if left > 0.0 {
        ui.ctx().request_repaint_after_secs(left as f32);
    }
    left <= 0.0
}

fn close(ui: &mut Ui, name: &str) -> bool {
    widgets::bare_button(ui, RichText::new(icons::CLOSE).small(), name).clicked()
}

/// How far apart an exploded view has the pieces.
fn exploded(ui: &mut Ui, cx: &mut UiContext) {
    let pieces: usize = cx.session.stage.fractured().iter().map(|whole| whole.pieces.len()).sum();
    if pieces == 0 || !cx.session.is_exploded() {
        return;
    }
    chip(ui, cx, |ui, cx| {
        ui.label(format!("{} Exploded", icons::EXPLODED));
        let [least, most] = Session::EXPLOSIONS;
        let slider =
            egui::Slider::new(&mut cx.session.explosion, least..=most).show_value(false).trailing_fill(true);
        ui.add(slider)
            .accessible_name("Spread of the pieces")
            .on_hover_text("How far apart they are drawn. This does not change the shot");
        ui.weak(format!("{} pieces", grouped(pieces as u64)));
        if close(ui, "End the exploded view") {
            cx.commands.push(UiCommand::Toggle(Switch::Exploded));
        }
    });
}

/// The camera that is looked through, and the goals that can be asked in its picture.
fn camera(ui: &mut Ui, cx: &mut UiContext) {
    let Some(name) = cx.session.looked_through().map(|camera| camera.name.clone()) else { return };
    // In points: what the buttons take with their labels.
    let is_roomy = ui.available_width() >= 520.0;
    chip(ui, cx, |ui, cx| {
        let shot = cx.session.scene().shot.clone();
        if shot.cameras.len() == 1 {
            ui.label(format!("{} {name}", icons::CAMERA));
        } else {
            let names = shot.cameras.iter().map(|camera| &camera.name);
            if let Some(place) =
                widgets::cell(ui, 110.0, |ui| widgets::choose(ui, "Camera in use", &name, names))
            {
                cx.session.use_camera(shot.cameras[place].name.clone());
            }
        }
        for command in bar::THROUGH_THE_CAMERA {
            _ = if is_roomy { cx.button(ui, command) } else { cx.icon_button(ui, command) };
        }
    });
}

/// How far each body strays from the world that this one was carried over from. A click goes to where it begins to.
fn strays(ui: &mut Ui, cx: &mut UiContext) {
    let (session, shot) = (&*cx.session, cx.session.shot());
    let Some(carried) = session.director.carried.as_ref().filter(|it| it.choice == session.choice()) else {
        return;
    };
    let simulated = session.stage.props.iter().filter(|prop| prop.released.is_some()).count();
    let (mut picked, mut is_closed) = (None, false);
    widgets::chip(cx.palette).show(ui, |ui| {
        ui.set_width(270.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.horizontal(|ui| {
            let text = match (carried.strays.len(), simulated) {
                (0, _) => format!("Nothing strays from {}", carried.from),
                (1, 1) => format!("It strays from {}", carried.from),
                (1, all) => format!("1 of {all} bodies strays from {}", carried.from),
                (count, all) => format!("{count} of {all} bodies stray from {}", carried.from),
            };
            widgets::cell(ui, ui.available_width() - 28.0, |ui| {
                ui.add(Label::new(RichText::new(text).strong()).truncate())
            });
            is_closed = close(ui, "Close the report");
        });
        for stray in carried.strays.iter().take(MOST_STRAYS) {
            let (name, time) = (&shot.bodies[stray.body].name, session.clock().time_of(stray.from_frame));
            let how = format!("{}, from frame {}", length(stray.distance), session.frame_number(time));
            let row = widgets::row(ui, RichText::new(icons::CARRY).weak(), name.into(), false, |ui| {
                _ = ui.weak(how)
            });
            if row.clicked() {
                picked = Some((name.clone(), time));
            }
        }
        if let Some(next) = carried.strays.get(MOST_STRAYS) {
            let more = carried.strays.len() - MOST_STRAYS;
            widgets::hint(ui, &format!("and {more} more, by {} at most", length(next.distance)));
        }
    });
    if let Some((name, time)) = picked {
        cx.session.selected = Item::Body(name);
        cx.session.seek(time);
    }
    cx.session.director.carried.take_if(|_| is_closed);
}
