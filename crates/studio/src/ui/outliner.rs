//! The left panel: what is in the scene, the goals, and the takes.

use eframe::egui::{self, RichText, Ui};
use manyworlds_shot::{Condition, Geometry, Goal, GoalKind, Hits, Region, When};
use toml_edit::Value;

use super::inspector::face_name;
use super::{Desk, bar, grouped, icons, widgets};
use crate::command::Command;
use crate::document::Take;
use crate::document::edit::Edit;
use crate::session::{Item, Session};

/// The tables that the scene's list shows after the bodies.
pub const TABLES: [(&str, &str); 5] = [
    ("joint", icons::JOINT),
    ("push", icons::FORCE),
    ("torque", icons::FORCE),
    ("spring", icons::FORCE),
    ("camera", icons::CAMERA),
];
/// In characters. Its file's name must fit any system, however it is escaped.
const LONGEST_NAME: usize = 60;

type List = fn(&mut Ui, &mut Desk);

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let height = ui.available_height();
    let lists: [(&str, f32, List, List); 3] = [
        ("Scene", 0.36 * height, scene, |ui, desk| {
            widgets::bare_menu(ui, icons::PLUS, "Add to the scene", |ui| bar::scene_menu(ui, desk))
        }),
        ("Goals", 0.3 * height, goals, |ui, desk| {
            widgets::bare_menu(ui, icons::PLUS, "Add a goal", |ui| bar::goal_menu(ui, desk))
        }),
        ("Takes", f32::INFINITY, takes, |_, _| {}),
    ];
    for (title, most, list, extras) in lists {
        widgets::header(ui, title, |ui| extras(ui, desk));
        egui::ScrollArea::vertical().id_salt(title).max_height(most).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                list(ui, desk);
            },
        );
        if most.is_finite() {
            ui.add(egui::Separator::default().spacing(12.0));
        }
    }
}

fn entry(
    ui: &mut Ui,
    desk: &mut Desk,
    item: Item,
    icon: RichText,
    label: RichText,
    extras: impl FnOnce(&mut Ui, &mut Desk),
) -> egui::Response {
    let response = widgets::row(ui, icon, label, desk.session.selected == item, |ui| extras(ui, desk));
    if response.clicked() || response.secondary_clicked() {
        desk.session.selected = item.clone();
    }
    // What has been selected elsewhere, or has just been added, is brought into sight once.
    let id = egui::Id::unique("last shown in the outliner");
    if desk.session.selected == item && ui.data(|data| data.get_temp::<Item>(id)).as_ref() != Some(&item) {
        ui.data_mut(|data| data.insert_temp(id, item));
        response.scroll_to_me(None);
    }
    if response.double_clicked() {
        desk.commands.push(Command::FrameSelection);
    }
    response.context_menu(|ui| {
        desk.menu_items(ui, [Command::FrameSelection, Command::Duplicate, Command::Delete])
    });
    response
}

pub fn body_icon(session: &Session, body: usize) -> &'static str {
    match &session.shot().bodies[body].visuals[..] {
        _ if session.stage.props[body].is_die() => icons::DIE,
        [only] => match only.geometry {
            Geometry::Plane => icons::PLANE,
            Geometry::Sphere { .. } => icons::SPHERE,
            Geometry::Capsule { .. } => icons::CAPSULE,
            Geometry::Cylinder { .. } => icons::CYLINDER,
            Geometry::Box { .. } => icons::BOX,
            Geometry::Mesh(_) => icons::MESH,
        },
        _ => icons::PARTS,
    }
}

fn scene(ui: &mut Ui, desk: &mut Desk) {
    let note = |ui: &mut Ui, text: &str| drop(ui.label(RichText::new(text).small().weak()));
    let stage = desk.session.stage.clone();
    let length = format!("{} s", stage.shot.duration as f32);
    entry(ui, desk, Item::Shot, RichText::new(icons::SHOT).weak(), "Shot settings".into(), |ui, desk| {
        match stage.shot.warnings.len() {
            0 => note(ui, &length),
            count => {
                _ = ui.label(
                    RichText::new(format!("{} {count}", icons::WARNING)).small().color(desk.palette.key),
                )
            }
        }
    });
    for (index, (body, prop)) in stage.shot.bodies.iter().zip(&stage.props).enumerate() {
        let icon = RichText::new(body_icon(desk.session, index));
        let icon = if prop.moves { icon.color(desk.palette.outline) } else { icon.weak() };
        let role = if !prop.moves {
            "fixed"
        } else if prop.released == Some(0.0) {
            ""
        } else {
            "keyframed"
        };
        entry(ui, desk, Item::Body(body.name.clone()), icon, body.name.as_str().into(), |ui, _| {
            note(ui, role)
        });
    }
    for (kind, icon) in TABLES {
        for index in 0..desk.session.document.count(kind) {
            let text = |key| desk.session.document.value(&format!("{kind}.{index}"), key).map(words);
            let about = text("bodies").or(text("body")).unwrap_or_default();
            let label = text("name").unwrap_or_else(|| {
                format!("{}: {about}", text("kind").map_or(kind.into(), |it| it + " joint"))
            });
            entry(ui, desk, Item::Table(kind, index), RichText::new(icon).weak(), label.into(), |_, _| {});
        }
    }
}

fn words(value: &Value) -> String {
    match value.as_array() {
        Some(array) => array.iter().map(words).collect::<Vec<_>>().join(", "),
        None => value.as_str().unwrap_or_default().into(),
    }
}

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
            Condition::Resting(true) if goal.conditions.len() > 1 => continue,
            Condition::Position { .. } | Condition::Rotation { .. } if goal.kind == GoalKind::Key => continue,
            other => other.word().into(),
        });
    }
    words.extend(goal.hits.iter().map(|hits| {
        let between = if matches!(hits, Hits::InOrder(_)) { " then " } else { " or " };
        format!("hits {}", hits.others().iter().map(name).collect::<Vec<_>>().join(between))
    }));
    let who = if let [only] = &goal.bodies[..] {
        name(only).into()
    } else {
        format!("{} bodies", goal.bodies.len())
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
    let parts = [who, not.into(), when, words.join(", ")];
    goal.name
        .clone()
        .unwrap_or_else(|| parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "))
}

fn goals(ui: &mut Ui, desk: &mut Desk) {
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
            super::inspector::standing(ui, desk, goal);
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
        (None, Some(standing)) if standing.met => drop(ui.colored_label(desk.palette.want, "met")),
        (None, Some(_)) => drop(ui.weak("missed")),
        (None, None) => {}
    }
}

fn takes(ui: &mut Ui, desk: &mut Desk) {
    let takes = desk.session.document.now().takes.clone();
    if takes.is_empty() {
        widgets::hint(ui, "Star a world to keep it with the shot.");
    }
    let (starred, renaming_id) = (desk.session.starred().cloned(), ui.make_persistent_id("renaming"));
    for (index, take) in takes.iter().enumerate() {
        if ui.data(|data| data.get_temp(renaming_id)) == Some(index) {
            if !rename(ui, desk, &takes, index) {
                ui.data_mut(|data| data.remove::<usize>(renaming_id));
            }
            continue;
        }
        let icon = RichText::new(icons::STARRED).color(desk.palette.key);
        let response =
            widgets::row(ui, icon, take.name.as_str().into(), starred.as_ref() == Some(take), |ui| {
                compare(ui, desk, take)
            });
        let mut begins_renaming = response.double_clicked();
        if response.clicked() && !begins_renaming {
            desk.session.choose_take(take);
        }
        response.on_hover_text("Click to play, double-click to rename, right-click for more").context_menu(
            |ui| {
                begins_renaming |= ui.button("Rename").clicked();
                if ui.button("Export…").clicked() {
                    desk.session.choose_take(take);
                    desk.commands.push(Command::Export);
                }
                if ui.button("Delete").clicked() {
                    desk.session.document.change("delete a take", |now| drop(now.takes.remove(index)));
                }
            },
        );
        if begins_renaming {
            ui.data_mut(|data| data.insert_temp(renaming_id, index));
            widgets::focus_text_field(ui, "Name of the take", &take.name);
        }
    }
}

fn compare(ui: &mut Ui, desk: &mut Desk, take: &Take) {
    let is_compared = desk
        .session
        .playback
        .compared
        .as_ref()
        .is_some_and(|it| it.choice.kept.as_ref() == Some(&take.world));
    let icon = RichText::new(icons::COMPARE).color(if is_compared {
        desk.palette.compared
    } else {
        desk.palette.weak
    });
    if widgets::bare_button(ui, icon, &format!("Compare with {}", take.name)).clicked() {
        desk.session.compare((!is_compared).then_some(take));
    }
}

/// Says whether it goes on.
fn rename(ui: &mut Ui, desk: &mut Desk, takes: &[Take], index: usize) -> bool {
    if let Some(name) = widgets::text_field(ui, "Name of the take", &takes[index].name, "") {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        let is_taken = takes
            .iter()
            .enumerate()
            .any(|(other, it)| other != index && it.name.to_lowercase() == name.to_lowercase());
        if is_taken {
            desk.session.news.push(format!("Another take is already named “{name}”"));
        } else if !name.is_empty() {
            desk.session.document.change("rename a take", |now| {
                let shown =
                    now.choice.as_mut().filter(|choice| choice.kept.as_ref() == Some(&takes[index].world));
                shown.into_iter().for_each(|choice| choice.title = name.clone());
                now.takes[index].name = name;
            });
        }
    }
    ui.ctx().text_edit_focused()
}
