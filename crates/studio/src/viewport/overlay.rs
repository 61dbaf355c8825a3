//! The controls that float in the viewport's corners.

use eframe::egui::{
    self, Align, Align2, Color32, Label, Layout, Rect, RichText, Role, Sense, Stroke, Ui, UiBuilder, vec2,
};
use nalgebra::Vector3;

use crate::browser::Statistic;
use crate::command::{Switch, Tool, UiCommand, ViewSide};
use crate::palette::AXES;
use crate::session::{Item, Session};
use crate::ui::{UiContext, grouped, icons, locks, theme, widgets};

const INSET: f32 = 10.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext, rect: Rect) {
    let inside = rect.shrink(INSET);
    let mut corner =
        |name: &str, rect, layout| ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect).layout(layout));
    let left = inside.with_max_x(inside.right() - 84.0);
    super::status::show(&mut corner("status", left, Layout::top_down(Align::Min)), cx);
    let mut right = corner("view", inside, Layout::top_down(Align::Max));
    compass(&mut right, cx);
    switches(&mut right, cx);
    let mut bottom =
        corner("advice", inside.with_min_y(inside.bottom() - 28.0), Layout::right_to_left(Align::Center));
    legend(&mut bottom, cx);
    bottom.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let is_offered = ui.input(|input| !input.raw.hovered_files.is_empty());
        let text = if is_offered {
            "Drop a mesh or a scene to add it, or a shot to open it"
        } else {
            super::tools::advice(cx.session).unwrap_or_else(|| advice(cx.session))
        };
        widgets::chip(cx.palette)
            .show(ui, |ui| ui.add(Label::new(RichText::new(text).size(11.5)).truncate()));
    });
}

/// The world's axes as the view sees them. A click on one looks along it.
fn compass(ui: &mut Ui, cx: &mut UiContext) {
    let (rect, _) = ui.allocate_exact_size(vec2(72.0, 72.0), Sense::hover());
    let sides = [
        (ViewSide::Right, ViewSide::Left),
        (ViewSide::Top, ViewSide::Bottom),
        (ViewSide::Front, ViewSide::Back),
    ];
    let seen = |axis: usize, sign: f64| cx.session.view.pose.rotation.inverse() * Vector3::ith(axis, sign);
    let mut ends: Vec<_> =
        (0..3).flat_map(|axis| [(axis, true, seen(axis, 1.0)), (axis, false, seen(axis, -1.0))]).collect();
    ends.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    for (axis, is_positive, direction) in ends {
        let (at, color) = (rect.center() + vec2(direction.x as f32, -direction.y as f32) * 27.0, AXES[axis]);
        let command = UiCommand::LookFrom(if is_positive { sides[axis].0 } else { sides[axis].1 });
        let name = format!("Look from the {}", command.about().label.to_lowercase());
        let spot = Rect::from_center_size(at, vec2(16.0, 16.0));
        let response = widgets::hotspot(ui, spot, ui.make_persistent_id(&name), Role::Button, &name);
        let ring = if response.hovered() { cx.palette.strong } else { color.gamma_multiply(0.7) };
        let ring = Stroke::new(1.2, ring);
        if is_positive {
            ui.painter().line_segment([rect.center(), at], Stroke::new(2.0, color));
            ui.painter().circle(at, 7.5, color, ring);
            let (letter, ink) = (["X", "Y", "Z"][axis], Color32::from_gray(16));
            ui.painter().text(at, Align2::CENTER_CENTER, letter, theme::bold(10.0), ink);
        } else {
            ui.painter().circle(at, 5.5, color.gamma_multiply(0.18), ring);
        }
        if response.on_hover_text(name).clicked() {
            cx.commands.push(command);
        }
    }
}

fn switches(ui: &mut Ui, cx: &mut UiContext) {
    let mut commands =
        vec![UiCommand::FrameAll, UiCommand::Toggle(Switch::Snap), UiCommand::Toggle(Switch::Surface)];
    commands.extend((!cx.session.shot().cameras.is_empty()).then_some(UiCommand::Toggle(Switch::Camera)));
    commands
        .extend((!cx.session.stage.fractured().is_empty()).then_some(UiCommand::Toggle(Switch::Exploded)));
    commands.push(UiCommand::Toggle(Switch::Paths));
    commands.push(UiCommand::Toggle(Switch::SpeedGraph));
    if cx.session.browser.worlds.is_some() {
        commands.extend([Switch::Ghosts, Switch::Heat].map(UiCommand::Toggle));
    }
    ui.allocate_ui_with_layout(vec2(38.0, 0.0), Layout::top_down(Align::Center), |ui| {
        widgets::chip(cx.palette).inner_margin(3).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            commands.into_iter().for_each(|command| _ = cx.icon_button(ui, command));
            locks::button(ui, cx);
        });
    });
}

/// What the colours of the paths mean.
fn legend(ui: &mut Ui, cx: &mut UiContext) {
    let Some(cloud) = cx.session.browser.cloud.clone().filter(|_| cx.session.tool != Tool::Throw) else {
        return;
    };
    let (measure, palette) = (cx.session.browser.style.color_by, cx.palette);
    widgets::chip(palette).inner_margin(egui::Margin::symmetric(6, 2)).show(ui, |ui| {
        if let Some([low, high]) = cloud.range {
            ui.small(cloud.style.color_by.format(high));
            let (rect, _) = ui.allocate_exact_size(vec2(48.0, 6.0), Sense::hover());
            for step in 0..16_u8 {
                let left = rect.left() + 3.0 * f32::from(step);
                ui.painter().rect_filled(rect.with_min_x(left), 0.0, palette.ramp(f64::from(step) / 15.0));
            }
            ui.small(cloud.style.color_by.format(low));
        }
        let drawn = grouped(cloud.shown.worlds.len() as u64);
        let tip = format!("Colour the paths by another figure. {drawn} are drawn.");
        let label = RichText::new(format!("{} {}", measure.label(), icons::MENU)).size(11.5);
        let button = ui.add(egui::Button::new(label).frame_when_inactive(false));
        let button = button.accessible_name("Colour of the paths").on_hover_text(tip);
        egui::Popup::menu(&button).show(|ui| {
            for it in Statistic::ALL {
                ui.selectable_value(&mut cx.session.browser.style.color_by, it, it.label());
            }
        });
    });
}

/// The next thing to try.
fn advice(session: &Session) -> &'static str {
    let (family, prop) =
        (session.selected_family(), session.active_body().map(|it| session.stage.uncut_prop(it)));
    let released = prop.and_then(|prop| prop.released);
    let is_moving = released.is_some();
    let is_held = is_moving && prop.is_some_and(|prop| !prop.is_loose);
    let is_waiting = released.is_some_and(|released| session.playback.time <= released);
    let is_scatter = family.is_some_and(|it| it.scatter.is_some()) && (is_waiting || released.is_none());
    let is_start = session.playback.time == 0.0;
    let has_worlds = session.browser.worlds.is_some();
    let arrangement = session.selected_arrangement().filter(|_| is_start);
    match session.tool {
        Tool::Throw if is_held => "It leaves as fast as it is carried. The paths are what may vary",
        Tool::Throw if is_moving => "Drag the arrow's tip to aim. The box is what may vary",
        Tool::Throw => "Click a loose body to aim it",
        Tool::Scale if arrangement.is_some() && prop.is_none() => "Drag a handle for more copies, or fewer",
        Tool::Scale => "Drag a handle to stretch, or the centre to scale evenly",
        _ if session.subject().is_none() => "Add a body that can move, from the Add menu or the Arrange menu",
        _ if matches!(session.selected, Item::Table("key", _)) => "Drag the ghost, and the motion follows",
        _ if is_waiting && family.is_some_and(|it| it.ragdoll.is_some()) => {
            "Drag to place the figure, or bend a limb with Pose"
        }
        _ if is_waiting && is_held => {
            "Drag to set how it is held. After its release, a drag steers the throw"
        }
        _ if arrangement.is_some_and(|it| it.curve.is_some()) => {
            "Drag the curve's points, or the arrows to move it all"
        }
        _ if arrangement.is_some() => "Drag to place them all. The inspector says how many there are",
        _ if is_start && session.anchors_of(&session.selected).is_some() => {
            "Drag either end. Each goes with its body"
        }
        _ if is_start && matches!(session.selected, Item::Table("joint", _)) => {
            "Drag the pivot, or the dot at the end of a limit"
        }
        _ if matches!(session.selected, Item::Table("glue", _)) => {
            "A line is a bond between two bodies, and a square is one to the set"
        }
        _ if session.is_exploded() && !session.stage.fractured().is_empty() => {
            "Change the pieces in the inspector, then play to see it break"
        }
        _ if session
            .selected_whole()
            .is_some_and(|it| session.intact_whole(it.middle, session.playback.time).is_none()) =>
        {
            "Drag a piece, or the break's mark on the timeline"
        }
        _ if is_scatter => "Drag the region's arrows, or click one copy after its birth to steer it",
        _ if !is_start => "Drag a moving body, and the whole motion follows",
        _ if has_worlds && session.document.now().choice(session.shot()).is_some() => {
            "Scrub to any frame, and drag the body"
        }
        _ if has_worlds => "Click a path to play it, or draw with Want",
        _ if is_moving => "Drag to place it, aim it with Throw, then Sample",
        _ if session.playing().is_some_and(|playing| playing.misses_a_goal()) => {
            "Press Solve to meet the goals, or Sample to browse. Drag to orbit"
        }
        _ => "Press Sample, or click a body. Drag to orbit",
    }
}
