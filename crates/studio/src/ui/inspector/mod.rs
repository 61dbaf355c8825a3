//! The panel that shows and edits whatever is selected.

mod defaults;
mod editors;
mod form;
mod special;
mod times;

use eframe::egui::{self, Label, RichText, Ui};
use manyworlds_shot::keys::{self, KeySpec, ValueType};
use manyworlds_shot::{Goal, GoalKind};
use toml_edit::Value;

use super::titles::{TABLES, body_icon, goal_title};
use super::{UiContext, grouped, icons, theme, widgets};
use crate::command::{Addition, Switch, UiCommand};
use crate::document::edit;
use crate::session::{Item, Session};
use form::{KeyForm, shown};

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    if cx.session.document.toml().is_none() {
        return widgets::hint(ui, "The shot's text is not TOML just now. Mend it, or undo.");
    }
    let item = cx.session.selected.clone();
    let Some(table) = table(cx.session) else {
        // It has been deleted, or undone.
        if cx.session.is_built() {
            cx.session.selected = Item::Shot;
        }
        return;
    };
    title(ui, cx, &item, &table);
    egui::ScrollArea::vertical().id_salt(&table).auto_shrink(false).show(ui, |ui| {
        ui.set_width(ui.available_width() - 6.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        summary(ui, cx, &item);
        if let Some((joint, actual)) = defaults::limb(cx.session) {
            let path = format!("{table}.joints.{}", edit::quoted(joint));
            let mut form = KeyForm::new(cx.session, &path, actual);
            form.section(ui, keys::LIMB.title, &shown(keys::LIMB.keys));
            let KeyForm { edits, label, .. } = form;
            if !edits.is_empty() {
                cx.session.document.edit(&label, edits);
            }
        }
        let mut form = KeyForm::new(cx.session, &table, defaults::actual(cx.session));
        sections(cx.session).iter().for_each(|(title, keys)| form.section(ui, title, keys));
        let KeyForm { edits, label, .. } = form;
        match &item {
            _ if edits.is_empty() => {}
            Item::Body(name) => cx.session.edit_body(&label, name, |_| edits),
            _ => cx.session.document.edit(&label, edits),
        }
    });
}

/// The selection's path, or for an imported body that has no table yet, the path that it will have.
fn table(session: &Session) -> Option<String> {
    let new = || session.selected_body().map(|_| format!("body.{}", session.document.count("body")));
    session.table_of(&session.selected).or_else(new)
}

/// The titles and the keys of the selection's sections.
fn sections(session: &Session) -> Vec<(&'static str, Vec<KeySpec>)> {
    let sections = match session.selected {
        Item::Shot => keys::SHOT,
        Item::Body(_) if session.selected_family().is_some_and(|it| it.ragdoll.is_some()) => keys::RAGDOLL,
        Item::Body(_) => keys::BODY,
        Item::Table(kind, _) => match keys::forms(&keys::all(keys::SHOT), kind).next().map(|key| key.value) {
            Some(ValueType::Tables(sections)) => sections,
            _ => &[],
        },
    };
    let is_fixed = matches!(session.selected, Item::Body(_))
        && session.selected_bodies().first().is_some_and(|&body| !session.stage.props[body].moves);
    let rows = |keys| Vec::from_iter(shown(keys).into_iter().filter(|key| key.row.is_for_fixed || !is_fixed));
    let title = |title| if is_fixed && title == "Start" { "Place" } else { title };
    let sections = sections.iter().map(|section| (title(section.title), rows(section.keys)));
    sections.filter(|(_, keys)| !keys.is_empty()).collect()
}

/// Each field that the selection's menus offer, with the edits that add it.
#[cfg(test)]
pub fn addable_fields(session: &Session) -> Vec<(&'static str, Vec<crate::document::edit::Edit>)> {
    let table = table(session).unwrap();
    let mut form = KeyForm::new(session, &table, defaults::actual(session));
    let fields: Vec<_> =
        sections(session).iter().flat_map(|section| form.addable(&table, &section.1)).collect();
    let added = |field: KeySpec| {
        form.add(&table, &field);
        (field.row.label, std::mem::take(&mut form.edits))
    };
    fields.into_iter().map(added).collect()
}

fn title(ui: &mut Ui, cx: &mut UiContext, item: &Item, table: &str) {
    ui.horizontal(|ui| {
        let session = &*cx.session;
        let (body, goal) = (session.selected_body(), session.selected_goal());
        let icon = match (body, goal.map(|goal| cx.goal_look(goal.kind))) {
            _ if let Some(family) = session.selected_family() => {
                RichText::new(if family.ragdoll.is_some() { icons::FIGURE } else { icons::GROUP })
            }
            (Some(body), _) => RichText::new(body_icon(session, body)),
            (_, Some((icon, color))) => RichText::new(icon).color(color),
            _ => RichText::new(
                TABLES
                    .iter()
                    .find(|it| matches!(item, Item::Table(kind, _) if *kind == it.0))
                    .map_or(icons::SHOT, |it| it.1),
            ),
        };
        ui.label(icon.size(14.0));
        // An imported body goes by its node's name.
        let is_imported = body.is_some_and(|body| session.shot().bodies[body].binding.is_some());
        let name = session.document.value(table, "name").and_then(Value::as_str).map(String::from);
        let name = name.filter(|_| !is_imported && matches!(item, Item::Body(_) | Item::Table("camera", _)));
        let text = match (item, goal) {
            (_, Some(goal)) => format!("{}: {}", capitalised(goal.kind.word()), goal_title(session, goal)),
            (Item::Body(name), _) => name.clone(),
            (Item::Table(kind, _), _) => capitalised(kind),
            (Item::Shot, _) => "Shot settings".into(),
        };
        widgets::cell(ui, ui.available_width() - 38.0, |ui| match name {
            Some(old) => {
                let new = ui.push_id(table, |ui| widgets::text_field(ui, "Name", &old, "")).inner;
                new.filter(|new| !new.is_empty()).into_iter().for_each(|new| cx.session.rename(&old, &new));
            }
            None => drop(ui.add(Label::new(RichText::new(text).font(theme::bold(12.5)).strong()).truncate())),
        });
        if *item != Item::Shot {
            cx.icon_button(ui, UiCommand::Delete);
        }
    });
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// What is worth knowing, or doing, before the fields.
fn summary(ui: &mut Ui, cx: &mut UiContext, item: &Item) {
    if let Some(goal) = cx.session.selected_goal() {
        standing(ui, cx, goal);
    }
    if let (Item::Body(name), Some(family)) = (item, cx.session.selected_family())
        && *name != family.name
    {
        let (whole, text) = (
            Item::Body(family.name.clone()),
            if family.ragdoll.is_some() { "Select the figure" } else { "Select all" },
        );
        ui.horizontal(|ui| {
            widgets::cell(ui, ui.available_width() - 124.0, |ui| {
                ui.add(Label::new(RichText::new(name).color(cx.palette.outline)).truncate())
            });
            if ui.add_sized(ui.available_size(), egui::Button::new(text)).clicked() {
                cx.session.selected = whole;
            }
        });
    }
    if let Some(body) = cx.session.selected_body()
        && let stand_ins @ [_, ..] = &cx.session.shot().bodies[body].stand_ins[..]
    {
        let each = Vec::from_iter(stand_ins.iter().map(ToString::to_string));
        ui.add(Label::new(RichText::new(format!("Collides as {}", each.join("; "))).weak()).truncate());
    }
    let is_set =
        |body: usize| !cx.session.stage.props[body].moves && cx.session.stage.props[body].bounds.is_some();
    if cx.session.selected_body().is_some_and(is_set) && cx.session.subject().is_some() {
        ui.horizontal_wrapped(|ui| {
            for (addition, kind, label) in [
                (Addition::WantBox, GoalKind::Want, "End in it"),
                (Addition::WantHit, GoalKind::Want, "Hit it"),
                (Addition::AvoidHit, GoalKind::Avoid, "Miss it"),
            ] {
                let (icon, color) = cx.goal_look(kind);
                cx.add(
                    ui,
                    UiCommand::Add(addition),
                    egui::Button::new((RichText::new(icon).color(color), label)),
                );
            }
        });
    }
    if cx.session.selected_camera().is_some() {
        ui.horizontal(|ui| {
            let through =
                egui::Button::new((icons::CAMERA, "Look through")).selected(cx.session.is_on(Switch::Camera));
            cx.add(ui, UiCommand::Toggle(Switch::Camera), through);
            let tip = "Put the camera where you are looking from. If it is animated, this sets a keyframe";
            if ui.button("Move to this view").on_hover_text(tip).clicked() {
                let pose = cx.session.view.pose;
                cx.session.place("move a camera", item, &pose, &["position", "rotation"]);
                cx.session.look_through();
            }
        });
    }
    super::warnings::of_item(ui, cx, item);
}

/// How the world in view, and the sampled ones, stand to a goal.
pub fn standing(ui: &mut Ui, cx: &UiContext, goal: &Goal) {
    let (session, browser) = (&*cx.session, &cx.session.browser);
    let standing = session.status(goal);
    let line = match standing {
        Some(standing) if standing.met && goal.has_choice() => {
            let name = &session.shot().bodies[session.body_of(goal)].name;
            RichText::new(format!("{} In this world, {name} meets it", icons::CHECK)).color(cx.palette.want)
        }
        Some(standing) if standing.met => {
            RichText::new(format!("{} This world meets it", icons::CHECK)).color(cx.palette.want)
        }
        Some(standing) => RichText::new(format!("{} {}", icons::CLOSE, capitalised(&standing.description)))
            .color(cx.palette.key),
        None => RichText::new(" "),
    };
    ui.add(Label::new(line).wrap());
    let of_key = browser
        .summary
        .iter()
        .flat_map(|it| &it.keys)
        .find(|it| (GoalKind::Key, it.0) == (goal.kind, goal.index));
    let of_criterion = browser.count_of(goal);
    if let Some(tally) = &browser.tally {
        let count = of_key.map(|it| it.1).or(of_criterion.map(|it| it.alone));
        widgets::hint(
            ui,
            &count.map_or(" ".into(), |count| {
                let left = of_criterion.filter(|it| it.left < count);
                let left =
                    left.map_or_else(String::new, |it| format!("; {} with those above", grouped(it.left)));
                format!("{} of {} worlds meet it{left}", grouped(count), grouped(tally.total))
            }),
        );
    }
}
