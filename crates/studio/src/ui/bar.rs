//! The strip along the top: menus, tools, and the buttons that set the machine to work.

use eframe::egui::{self, Align, Button, Layout, RichText, ThemePreference, Ui, vec2};
use manyworlds_shot::ArrangementKind;

use super::widgets::checked_item;
use super::{UiContext, grouped, icons, theme, widgets};
use crate::command::{Addition as A, EditAction, FileAction, Note, Switch, Tool, UiCommand as C, ViewSide};
use crate::settings::Settings;

/// Below this width, in points, the tools lose their labels.
const ROOMY: f32 = 1260.0;

pub const THROUGH_THE_CAMERA: [C; 3] = [C::Use(Tool::Place), C::Use(Tool::Face), C::Add(A::WantVisible)];

pub fn show(ui: &mut Ui, cx: &mut UiContext, settings: &mut Settings) {
    let is_roomy = ui.available_width() >= ROOMY;
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        // This leaves room for the count of worlds, at the least width that is roomy.
        ui.spacing_mut().button_padding.x = 5.0;
        menu(ui, "File", |ui| file_menu(ui, cx, settings));
        menu(ui, "Edit", |ui| {
            cx.menu_items(ui, [C::Undo, C::Redo]);
            ui.separator();
            super::edit_menu::show(ui, cx);
            ui.separator();
            cx.menu_items(ui, [C::Toggle(Switch::Snap), C::Toggle(Switch::Surface), C::Toggle(Switch::Text)]);
            cx.menu_item(ui, C::SetKeyframe);
        });
        menu(ui, "Add", |ui| {
            scene_menu(ui, cx);
            ui.separator();
            ui.menu_button((widgets::icon_slot(icons::WANT), "Goal"), |ui| goal_menu(ui, cx));
            cx.menu_item(ui, C::Add(A::Formation));
        });
        menu(ui, "Arrange", |ui| arrange_menu(ui, cx));
        menu(ui, "View", |ui| view_menu(ui, cx, settings));
        menu(ui, "Help", |ui| cx.menu_items(ui, [C::Shortcuts, C::Welcome]));
        for tools in Tool::BAR {
            ui.add(egui::Separator::default().spacing(14.0).shrink(4.0));
            tools.iter().for_each(|&it| tool(ui, cx, it, is_roomy));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            solve(ui, cx);
            ui.add_space(6.0);
            sample(ui, cx);
            ui.add_space(10.0);
            count(ui, cx);
        });
    });
}

fn menu(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    let button = ui.add(Button::new(title).frame_when_inactive(false).min_size(vec2(0.0, 26.0)));
    let most = ui.ctx().content_rect().height() - 70.0;
    egui::Popup::menu(&button).show(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        widgets::scrolled(most).show(ui, content)
    });
}

fn file_menu(ui: &mut Ui, cx: &mut UiContext, settings: &Settings) {
    cx.menu_items(ui, [C::New, C::Restart, C::BuildOn, C::Open]);
    ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
        ui.menu_button((widgets::icon_slot(""), "Open recent"), |ui| {
            for path in &settings.recent {
                if ui.button(path.display().to_string()).clicked() {
                    cx.commands.push(C::WithFile(FileAction::Open, path.clone()));
                }
            }
        })
    });
    cx.menu_item(ui, C::Welcome);
    for group in [&[C::Save, C::SaveAs, C::SaveWorlds][..], &[C::Import, C::Export, C::Playblast], &[C::Quit]]
    {
        ui.separator();
        cx.menu_items(ui, group.iter().cloned());
    }
}

pub fn scene_menu(ui: &mut Ui, cx: &mut UiContext) {
    cx.menu_items(ui, [C::Import, C::ImportRagdoll]);
    cx.menu_items(ui, [A::Die, A::Box, A::Sphere, A::Capsule, A::Cylinder, A::Plane].map(C::Add));
    ui.separator();
    let joints = ui.menu_button((widgets::icon_slot(icons::JOINT), "Joint"), |ui| {
        cx.menu_items(ui, [A::Hinge, A::Joint, A::Slider, A::Weld, A::Rope].map(C::Add))
    });
    joints.response.accessible_name("Joint");
    cx.menu_items(ui, [EditAction::Fracture, EditAction::Glue].map(C::Edit));
    cx.menu_items(ui, [A::Push, A::Torque, A::Spring, A::Field, A::Pair, A::Camera].map(C::Add));
    cx.menu_item(ui, C::Plate);
    cx.menu_items(ui, super::edit_menu::PLAIN_TABLES.map(|kind| C::Edit(EditAction::AddTable(kind))));
}

fn arrange_menu(ui: &mut Ui, cx: &mut UiContext) {
    ui.weak(match cx.session.arrangeable() {
        Some(body) => format!("Copies of “{}”", cx.session.table_name(body)),
        None => "New bricks, dominoes or crates".into(),
    });
    cx.menu_items(ui, ArrangementKind::WORDS.map(|it| C::Arrange(it.1)));
    ui.separator();
    cx.menu_items(ui, [C::Use(Tool::Curve), C::Topple, C::ListCopies, C::Unarrange]);
}

pub fn goal_menu(ui: &mut Ui, cx: &mut UiContext) {
    let wants = [A::WantBox, A::WantSphere, A::WantFace, A::WantHit, A::WantBounces];
    cx.menu_items(ui, wants.into_iter().chain([A::AvoidBox, A::AvoidSphere, A::AvoidHit]).map(C::Add));
    cx.menu_items(ui, [A::Key, A::KeyBounce, A::KeySettles].map(C::Add));
    ui.separator();
    cx.menu_items(ui, THROUGH_THE_CAMERA);
    ui.separator();
    cx.menu_items(ui, Note::ALL.map(|note| C::Add(A::Note(note))));
}

fn view_menu(ui: &mut Ui, cx: &mut UiContext, settings: &mut Settings) {
    cx.menu_items(ui, [C::FrameSelection, C::FrameAll]);
    use ViewSide::{Back, Bottom, Front, Left, Right, Top};
    let sides = [Front, Back, Right, Left, Top, Bottom];
    ui.menu_button((widgets::icon_slot(""), "Look from"), |ui| cx.menu_items(ui, sides.map(C::LookFrom)));
    cx.menu_items(ui, [Switch::Orthographic, Switch::Camera].map(C::Toggle));
    ui.separator();
    cx.menu_items(ui, [Switch::Paths, Switch::Rejected, Switch::Ghosts, Switch::Heat].map(C::Toggle));
    cx.menu_items(ui, [Switch::Exploded, Switch::SpeedGraph, Switch::SideBySide].map(C::Toggle));
    cx.menu_item(ui, C::AsWritten);
    ui.separator();
    use ThemePreference::{Dark, Light, System};
    for (theme, label) in [(Dark, "Dark"), (Light, "Light"), (System, "As the system is")] {
        if checked_item(ui, settings.theme == theme, label) {
            settings.theme = theme;
        }
    }
    ui.menu_button((widgets::icon_slot(""), "Size of the interface"), egui::gui_zoom::zoom_menu_buttons);
}

fn tool(ui: &mut Ui, cx: &mut UiContext, tool: Tool, is_roomy: bool) {
    let about = C::Use(tool).about();
    let icon = match tool {
        Tool::Want => RichText::new(about.icon).color(cx.palette.want),
        Tool::Avoid => RichText::new(about.icon).color(cx.palette.avoid),
        Tool::Key | Tool::Sketch => RichText::new(about.icon).color(cx.palette.key),
        _ => RichText::new(about.icon),
    };
    let is_on = cx.session.tool == tool;
    let button = if is_roomy && tool != Tool::Select {
        Button::selectable(is_on, (icon, about.label))
    } else {
        Button::selectable(is_on, icon)
    };
    cx.add(ui, C::Use(tool), button.min_size(vec2(28.0, 26.0)));
}

fn sample(ui: &mut Ui, cx: &mut UiContext) {
    widgets::bare_menu(ui, icons::MENU, "More ways to sample", |ui| {
        ui.weak("Each press adds");
        let suited = format!("As many as suit the shot: {}", grouped(cx.session.browser.suited_batch));
        if checked_item(ui, cx.session.browser.batch == 0, &suited) {
            cx.session.browser.batch = 0;
        }
        for batch in [50, 500, 5_000, 50_000, 500_000] {
            if checked_item(ui, cx.session.browser.batch == batch, &format!("{} worlds", grouped(batch))) {
                cx.session.browser.batch = batch;
            }
        }
        ui.separator();
        cx.menu_items(ui, [C::Refine, C::SaveWorlds, C::ClearWorlds]);
    });
    let share = cx.session.browser.progress.map(|it| it.tried as f32 / it.planned.max(1) as f32);
    if share.is_none() {
        start(ui, cx, C::Sample);
    } else if stop(ui, cx, "Stop sampling", share) {
        cx.session.browser.stop();
    }
}

fn solve(ui: &mut Ui, cx: &mut UiContext) {
    widgets::bare_menu(ui, icons::MENU, "More ways to solve", |ui| {
        cx.menu_items(ui, [C::Solve, C::SolveAfresh, C::SolveSeveral]);
        ui.separator();
        super::locks::menu(ui, cx);
    });
    let share = cx.session.director.solving.as_ref().map(|progress| progress.share());
    if share.is_none() {
        start(ui, cx, C::Solve);
    } else if stop(ui, cx, "Stop solving", share) {
        cx.session.director.stop();
    }
}

fn start(ui: &mut Ui, cx: &mut UiContext, command: C) {
    let about = command.about();
    cx.add(ui, command, widgets::primary(cx.palette, about.icon, about.label).min_size(vec2(92.0, 26.0)));
}

fn stop(ui: &mut Ui, cx: &UiContext, name: &str, share: Option<f32>) -> bool {
    let response = ui.add(Button::new(format!("{}  Stop", icons::STOP)).min_size(vec2(92.0, 26.0)));
    if let Some(share) = share {
        let rect = response.rect.shrink2(vec2(4.0, 0.0));
        widgets::meter(ui, rect.with_min_y(rect.bottom() - 3.0), share, cx.palette.accent);
    }
    let tip = format!("{name}, and keep what has been found  (Escape)");
    response.accessible_name(name).on_hover_text(tip).clicked()
}

fn count(ui: &mut Ui, cx: &UiContext) {
    let Some(tally) = &cx.session.browser.tally else { return };
    let (total, shown) = (grouped(tally.total), tally.shown.count());
    let tip = format!("{total} worlds, of which {} meet every want and avoid", grouped(shown));
    if shown < tally.total {
        let color = if shown == 0 { cx.palette.avoid } else { cx.palette.want };
        ui.label(RichText::new(grouped(shown)).font(theme::bold(14.0)).color(color)).on_hover_text(&tip);
        ui.add_space(4.0);
        ui.label(RichText::new(format!("{total} →")).size(14.0).weak()).on_hover_text(tip);
    } else {
        ui.label(
            RichText::new(format!("{total} world{}", if tally.total == 1 { "" } else { "s" })).size(14.0),
        );
    }
}
