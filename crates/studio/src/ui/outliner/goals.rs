//! The list of goals, each with how many worlds it leaves.

use eframe::egui::{self, RichText, Ui};
use manyworlds_shot::{Condition, FacingTarget, Goal, GoalKind, Group, Hits, Region, When};

use super::entry;
use crate::document::edit::Edit;
use crate::session::{Item, Moment, Session};
use crate::ui::inspector::{self, face_name};
use crate::ui::{Desk, grouped, icons, widgets};

/// Its name, or else what it asks in a few words. Its kind is left to its icon.
pub fn goal_title(session: &Session, goal: &Goal) -> String {
    let name = |body: &usize| session.shot().bodies[*body].name.as_str();
    let is_die = goal.bodies.iter().all(|&body| session.stage.props[body].is_die());
    let mut words: Vec<String> = Vec::new();
    for condition in &goal.conditions {
        words.push(match condition {
            Condition::Inside(Region::Box { .. }) => "in box".into(),
            Condition::Inside(Region::Sphere { .. }) => "in sphere".into(),
            Condition::Inside(Region::Frustum { .. }) => "in rectangle".into(),
            Condition::Up { axis, .. } => format!("{} up", face_name(axis, is_die)),
            Condition::Facing { axis, toward: FacingTarget::Camera(_), .. } => {
                format!("{} to camera", face_name(axis, is_die))
            }
            Condition::Screen(_) => "on screen".into(),
            Condition::Resting(true) if goal.conditions.len() > 1 => continue,
            Condition::Position { .. } | Condition::Rotation { .. } if goal.kind == GoalKind::Key => continue,
            other => other.word().into(),
        });
    }
    words.extend(goal.sight.as_ref().map(|sight| sight.word().into()));
    words.extend(goal.events.bounces.and(goal.words().into_iter().next()));
    words.extend(goal.hits.iter().map(|hits| {
        let between = if matches!(hits, Hits::InOrder(_)) { " then " } else { " or " };
        format!("hits {}", hits.others().iter().map(name).collect::<Vec<_>>().join(between))
    }));
    words.extend(goal.follow.as_ref().map(|_| "follows a path".into()));
    let who = match (&session.names_of(&goal.bodies)[..], goal.group) {
        ([only], _) if goal.bodies.len() == 1 => (*only).into(),
        ([group], Group::All) => format!("every {group}"),
        ([group], Group::Any) => format!("any {group}"),
        _ => format!("{} bodies", goal.bodies.len()),
    };
    let event = match Moment::of(goal) {
        Moment::Bounce(number) => format!("bounce {number}"),
        _ => if goal.events.settles { "settles" } else { "" }.into(),
    };
    let when = match goal.when {
        When::End if words.is_empty() => "at the end".into(),
        When::End => "ends".into(),
        When::At(time) => format!("at frame {}", session.frame_number(time)),
        When::During(window) => {
            format!("at {}–{}", session.frame_number(window[0]), session.frame_number(window[1]))
        }
        When::Anytime => String::new(),
    };
    let not = if goal.kind == GoalKind::Avoid { "never" } else { "" };
    let parts = [who, not.into(), event, when, words.join(", ")];
    goal.name
        .clone()
        .unwrap_or_else(|| parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "))
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let shot = desk.session.shot().clone();
    if shot.goals.is_empty() {
        widgets::hint(
            ui,
            "Say what must happen: draw with Want or Avoid, drag a body on any frame, or press +.",
        );
    }
    for goal in &shot.goals {
        let (icon, color) = desk.goal_look(goal.kind);
        let (icon, label) = (RichText::new(icon), RichText::new(goal_title(desk.session, goal)));
        let (icon, label) = if goal.enabled {
            (icon.color(color), label)
        } else {
            (icon.weak(), label.weak().strikethrough())
        };
        let response = entry(ui, desk, Item::of(goal), icon, label, |ui, desk| goal_extras(ui, desk, goal));
        if response.clicked() && goal.kind == GoalKind::Key {
            desk.session.seek(desk.session.place_of(goal).time);
        }
        response.on_hover_ui(|ui| {
            ui.label(&goal.label);
            inspector::standing(ui, desk, goal);
        });
    }
}

fn goal_extras(ui: &mut Ui, desk: &mut Desk, goal: &Goal) {
    let title = goal_title(desk.session, goal);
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
        desk.session.document.edit("switch a goal", [edit]);
    }
    let count = desk.session.browser.tally.as_ref().and_then(|tally| tally.count(goal.kind, goal.index));
    let standing = desk.session.playing().and_then(|playing| playing.standing(goal.kind, goal.index));
    match (count, standing.filter(|_| goal.enabled)) {
        (Some(count), _) if count.left == 0 => drop(ui.colored_label(desk.palette.avoid, "0")),
        (Some(count), _) => drop(ui.strong(grouped(count.left))),
        (None, Some(standing)) if standing.met && goal.has_choice() => {
            let name = &desk.session.shot().bodies[desk.session.body_of(goal)].name;
            ui.label(RichText::new(name).small().color(desk.palette.want));
        }
        (None, Some(standing)) if standing.met => drop(ui.colored_label(desk.palette.want, "met")),
        (None, Some(_)) => drop(ui.weak("missed")),
        (None, None) => {}
    }
}
