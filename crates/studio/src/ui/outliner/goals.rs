//! The list of goals, each with how many worlds it leaves.

use eframe::egui::{self, RichText, Ui};
use manyworlds_shot::{Goal, GoalKind};

use super::entry;
use crate::document::edit::Edit;
use crate::session::Item;
use crate::ui::titles::goal_title;
use crate::ui::{UiContext, grouped, icons, inspector, widgets};

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let shot = cx.session.shot().clone();
    if shot.goals.is_empty() {
        let hint = "Say what must happen: draw with Want or Avoid, drag a body on any frame, or press +.";
        widgets::hint(ui, hint);
    }
    for goal in &shot.goals {
        let (icon, color) = cx.goal_look(goal.kind);
        let (icon, label) = (RichText::new(icon), RichText::new(goal_title(cx.session, goal)));
        let (icon, label) = if goal.enabled {
            (icon.color(color), label)
        } else {
            (icon.weak(), label.weak().strikethrough())
        };
        let response = entry(ui, cx, Item::of(goal), icon, label, |ui, cx| goal_extras(ui, cx, goal));
        if response.clicked() && goal.kind == GoalKind::Key {
            cx.session.seek(cx.session.place_of(goal).time);
        }
        response.on_hover_ui(|ui| {
            ui.label(&goal.label);
            inspector::standing(ui, cx, goal);
        });
    }
}

fn goal_extras(ui: &mut Ui, cx: &mut UiContext, goal: &Goal) {
    let title = goal_title(cx.session, goal);
    let mut enabled = goal.enabled;
    if goal.kind == GoalKind::Key {
        let (icon, name) = if enabled { (icons::PINNED, "Unpin") } else { (icons::PIN, "Pin") };
        enabled ^= widgets::bare_button(ui, icon, &format!("{name} {title}")).clicked();
    } else {
        let check = ui.add(egui::Checkbox::without_text(&mut enabled));
        check.accessible_name(format!("Use {title}")).on_hover_text("Switch this goal on or off");
    }
    if enabled != goal.enabled {
        let table = format!("{}.{}", goal.kind.word(), goal.index);
        let edit =
            if enabled { Edit::remove(&table, "enabled") } else { Edit::set(&table, "enabled", false) };
        cx.session.document.edit("switch a goal", [edit]);
    }
    let count = cx.session.browser.count_of(goal);
    let standing = cx.session.status(goal);
    match (count, standing.filter(|_| goal.enabled)) {
        (Some(count), _) if count.left == 0 => drop(ui.colored_label(cx.palette.avoid, "0")),
        (Some(count), _) => drop(ui.strong(grouped(count.left))),
        (None, Some(standing)) if standing.met && goal.has_choice() => {
            let name = &cx.session.shot().bodies[cx.session.body_of(goal)].name;
            ui.label(RichText::new(name).small().color(cx.palette.want));
        }
        (None, Some(standing)) if standing.met => drop(ui.colored_label(cx.palette.want, "met")),
        (None, Some(standing)) if goal.formation.is_some() => {
            let count = standing.filled.iter().filter(|&&it| it).count();
            ui.weak(format!("{count} of {}", standing.filled.len()));
        }
        (None, Some(_)) => drop(ui.weak("missed")),
        (None, None) => {}
    }
}
