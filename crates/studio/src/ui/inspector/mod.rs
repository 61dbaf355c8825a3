//! The panel that shows and edits whatever is selected.

mod arranged;
mod changes;
#[cfg(test)]
mod coverage;
mod defaults;
mod editors;
mod examples;
mod form;
mod many;
mod nested;
mod numbers;
mod peers;
mod special;
mod times;

use eframe::egui::{self, Label, RichText, Ui};
use manyworlds_shot::keys::{self, KeySpec, Presence, ValueType};
use manyworlds_shot::{Goal, GoalKind};
use toml_edit::{InlineTable, Value};

use super::titles::{TABLES, body_icon, goal_title};
use super::{UiContext, grouped, icons, theme, widgets};
use crate::command::{Addition, EditAction, Switch, UiCommand};
use crate::document::edit::{self, Edit};
use crate::session::{FILE_TO_COME, Item, Session};
use form::{FieldChange, KeyForm};
use peers::Peers;

/// The keys that come first, and are shown even where they are not written.
const IN_PLAIN_VIEW: [&str; 2] = ["material", "mass"];
/// In points: the most that the warnings at the foot take.
const WARNINGS: f32 = 130.0;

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
    let (peers, is_many) = (Peers::of(ui, cx.session), cx.session.has_many_selected());
    if is_many {
        many::title(ui, cx)
    } else {
        title(ui, cx, &item, &table)
    }
    // At the foot, a warning can come and go without moving the row that the pointer is on.
    let warnings = if is_many { Vec::new() } else { super::warnings::of_item(cx.session, &item) };
    if !warnings.is_empty() {
        let frame = egui::Frame::new().inner_margin(egui::Margin { top: 6, ..egui::Margin::ZERO });
        egui::Panel::bottom("warnings").resizable(false).frame(frame).show(ui, |ui| {
            widgets::scrolled(WARNINGS).show(ui, |ui| {
                for text in warnings {
                    ui.add(
                        Label::new(RichText::new(format!("{} {text}", icons::WARNING)).color(cx.palette.key))
                            .wrap(),
                    );
                }
            })
        });
    }
    egui::ScrollArea::vertical().id_salt(&table).auto_shrink(false).show(ui, |ui| {
        ui.set_width(ui.available_width() - 6.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        if is_many {
            many::summary(ui, cx, peers.as_deref())
        } else {
            summary(ui, cx, &item)
        }
        arranged::show(ui, cx);
        if let Some((path, actual)) = limb_table(cx.session) {
            let mut form = KeyForm::new(cx.session, &path, actual);
            form.section(ui, keys::LIMB.title, keys::LIMB.keys);
            let (changes, items) = (form.changes, Vec::from_iter(cx.session.selected_items().cloned()));
            changes.iter().for_each(|change| make(cx, change, &items, limb_table));
        }
        let mut form = KeyForm::new(cx.session, &table, defaults::actual(cx.session));
        form.peers = peers.as_deref();
        sections(cx.session).iter().for_each(|(title, keys)| form.section(ui, title, keys));
        for change in form.changes {
            let own_table = |session: &Session| Some((self::table(session)?, defaults::actual(session)));
            make(cx, &change, &peers::alike(cx.session), own_table);
        }
    });
    cx.session.news.extend(numbers::take_complaint(ui));
}

fn wants_a_file(value: &Value) -> bool {
    value.to_string().contains(Value::from(FILE_TO_COME).to_string().trim())
}

/// Adds a table that is about the selected bodies, and gives the command that asks for its file, if it needs one.
pub fn add_table(session: &mut Session, kind: &'static str) -> Option<UiCommand> {
    let fields = keys::inside(&keys::all(keys::SHOT), kind);
    let names = session.names_of(&session.selected_bodies());
    let value = |field: &KeySpec| match field.value {
        ValueType::Bodies(_) if !names.is_empty() => Value::from_iter(names.iter().copied()),
        _ => examples::initial(session, "", field),
    };
    let new: InlineTable =
        fields.iter().filter(|it| it.absent == keys::Absent::Error).map(|it| (it.name, value(it))).collect();
    if !wants_a_file(&new.clone().into()) {
        session.append(kind, new);
        return None;
    }
    let add = |session: &mut Session| session.document.edit("", [Edit::Append(kind.into(), new)]);
    session.want_file(&format!("add a {kind}"), kind, add);
    Some(UiCommand::Edit(EditAction::PickFile))
}

fn limb_table(session: &Session) -> Option<(String, InlineTable)> {
    let (joint, actual) = defaults::limb(session)?;
    Some((format!("{}.joints.{}", table(session)?, edit::quoted(joint)), actual))
}

/// Makes a change, as one edit, in the table that `locate` finds for each of these items.
fn make(
    cx: &mut UiContext,
    change: &FieldChange,
    items: &[Item],
    locate: fn(&Session) -> Option<(String, InlineTable)>,
) {
    let edits_of = |session: &Session| {
        let (table, actual) = locate(session)?;
        let mut form = KeyForm::new(session, &table, actual);
        (change.make)(&mut form);
        Some((std::mem::take(&mut form.edits), table))
    };
    let make_all = |session: &mut Session| {
        for item in items {
            session.with_only(item, |session| {
                edits_of(session).into_iter().for_each(|(edits, table)| apply(session, &table, edits))
            });
        }
    };
    let wanting = |edit: Edit| {
        if let Edit::Set(path, value) = edit { wants_a_file(&value).then_some(path) } else { None }
    };
    let (edits, table) = edits_of(cx.session).unwrap_or_default();
    // Goals and joints may name the pieces.
    if matches!(&edits[..], [Edit::Remove(path)] if *path == edit::join(&table, "fracture"))
        && cx.session.selected_for_fracture(true).next().is_some()
    {
        return cx.commands.push(UiCommand::Edit(EditAction::Unfracture));
    }
    match edits.into_iter().rev().find_map(wanting) {
        Some(path) => {
            cx.session.want_file(&change.label, &path, make_all);
            cx.commands.push(UiCommand::Edit(EditAction::PickFile));
        }
        None => cx.session.together(&change.label, make_all),
    }
}

/// Edits the active item's table. Where that has keyframes, its pose is set in the one at the playhead.
fn apply(session: &mut Session, table: &str, edits: Vec<Edit>) {
    let item = session.selected.clone();
    for edit in edits {
        session.forget_pieces(table, &edit);
        match (&item, edit) {
            (_, Edit::Set(path, value)) if session.type_pose(table, &path, &value) => {}
            (_, Edit::Set(path, value)) if session.set_places(table, &path, &value) => {}
            (Item::Body(name), edit) if session.layer_of(&item).is_none() => {
                session.edit_body("", name, |_| vec![edit])
            }
            (_, edit) => session.document.edit("", [edit]),
        }
    }
}

/// The selection's path, or for an imported body that has no table yet, the path that it will have.
fn table(session: &Session) -> Option<String> {
    let new = || session.selected_body().map(|_| format!("body.{}", session.document.count("body")));
    let layer = session.layer_of(&session.selected).map(|index| format!("layer.{index}"));
    layer.or_else(|| session.table_of(&session.selected)).or_else(new)
}

fn is_fixed(session: &Session) -> bool {
    let first = session.selected_body().or(session.selected_family().map(|family| family.bodies[0]));
    first.is_some_and(|body| {
        !session.stage.uncut_prop(body).moves && session.shot().bodies[body].layer.is_none()
    })
}

/// The titles and the keys of the active table's sections. The first may have no title.
fn sections(session: &Session) -> Vec<(&'static str, Vec<KeySpec>)> {
    let kind = session.kind_of(&session.selected);
    let sections = match keys::forms(&keys::all(keys::SHOT), kind).next().map(|key| key.value) {
        Some(ValueType::Tables(sections)) => sections,
        _ => keys::SHOT,
    };
    let (is_fixed, table) = (is_fixed(session), table(session).unwrap_or_default());
    let is_written = |key: &str| session.document.get(&edit::join(&table, key)).is_some();
    // An imported body's keyframes belong to its own file.
    let is_played = session.active_body().is_some_and(|body| {
        let prop = session.stage.uncut_prop(body);
        session.shot().bodies[body].uncut().binding.is_some()
            && prop.moves
            && !prop.is_loose
            && !is_written("animation")
    });
    // It has no end, so its copies could not be scattered.
    let is_plane = session.selected_body().is_some_and(|body| session.stage.props[body].bounds.is_none());
    let has_effect = |key: &&KeySpec| {
        let is_idle = (is_fixed && !key.row.is_for_fixed)
            || (is_plane && key.name == "count")
            || (is_played && ["position", "rotation"].contains(&key.name));
        // An arrangement has a section of its own.
        key.name != "arrange" && (!is_idle || is_written(key.name) && !is_fixed)
    };
    let is_first = |key: &KeySpec| {
        matches!(session.selected, Item::Body(_))
            && (IN_PLAIN_VIEW.contains(&key.name) || key.name == "fracture" && is_written(key.name))
    };
    let all = keys::all(sections);
    let first = all.iter().filter(has_effect).filter(|key| is_first(key)).map(|key| {
        key.shown(if key.name == "fracture" || is_written(key.name) && !session.has_many_selected() {
            Presence::Optional
        } else {
            Presence::Always
        })
    });
    let rest = sections.iter().map(|section| {
        let title = if is_fixed && section.title == "Start" { "Place" } else { section.title };
        // A camera's keyframes may hold its rotation, with none in its own table.
        let is_turned = |key: &KeySpec| kind == "camera" && key.name == "rotation" && !is_written("look_at");
        let shown = |key: &KeySpec| if is_turned(key) { key.shown(Presence::Always) } else { *key };
        (
            title,
            Vec::from_iter(section.keys.iter().filter(has_effect).filter(|key| !is_first(key)).map(shown)),
        )
    });
    let has_rows = |(_, keys): &(_, Vec<KeySpec>)| keys.iter().any(|key| form::has_row(key, keys));
    [("", first.collect())].into_iter().chain(rest).filter(has_rows).collect()
}

/// Each field that the selection's menus offer first, with the edits that add it, but for those that ask for a file.
#[cfg(test)]
pub fn addable_fields(session: &Session) -> Vec<(&'static str, Vec<Edit>)> {
    let table = table(session).unwrap();
    let mut form = KeyForm::new(session, &table, defaults::actual(session));
    let usual = |section: &(_, Vec<KeySpec>)| form.addable(&table, &section.1)[0].clone();
    let fields = Vec::from_iter(sections(session).iter().flat_map(usual));
    let added = |field: KeySpec| {
        form.add(&table, &field);
        (field.row.label, std::mem::take(&mut form.edits))
    };
    fields.into_iter().map(added).filter(|(_, edits)| !format!("{edits:?}").contains("\\u{1}file")).collect()
}

fn title(ui: &mut Ui, cx: &mut UiContext, item: &Item, table: &str) {
    ui.horizontal(|ui| {
        let session = &*cx.session;
        let (body, goal) = (session.selected_body(), session.selected_goal());
        let icon = match (body, goal.map(|goal| cx.goal_look(goal.kind))) {
            _ if session.active_body().is_some_and(|it| session.stage.whole(it).is_some()) => {
                RichText::new(icons::FRACTURE)
            }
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
        let is_imported =
            session.active_body().is_some_and(|body| session.shot().bodies[body].uncut().binding.is_some());
        let name = session.document.value(table, "name").and_then(Value::as_str).map(String::from);
        let name = name.filter(|_| {
            !is_imported
                && session.layer_of(item).is_none()
                && matches!(item, Item::Body(_) | Item::Table("camera", _))
        });
        let text = match (item, goal) {
            (_, Some(goal)) => format!("{}: {}", capitalised(goal.kind.word()), goal_title(session, goal)),
            (Item::Body(name), _) => name.clone(),
            (Item::Table(kind, _), _) => capitalised(kind),
            (Item::Shot, _) => "Shot settings".into(),
        };
        let is_body = matches!(item, Item::Body(_));
        widgets::cell(ui, ui.available_width() - if is_body { 106.0 } else { 38.0 }, |ui| match name {
            Some(old) => {
                let new = ui.push_id(table, |ui| widgets::text_field(ui, "Name", &old, "")).inner;
                new.filter(|new| !new.is_empty()).into_iter().for_each(|new| cx.session.rename(&old, &new));
            }
            None => drop(ui.add(Label::new(RichText::new(text).font(theme::bold(12.5)).strong()).truncate())),
        });
        if is_body {
            let is_fractured = cx.session.selected_for_fracture(true).next().is_some();
            cx.icon_button(
                ui,
                if is_fractured {
                    UiCommand::Toggle(Switch::Exploded)
                } else {
                    UiCommand::Edit(EditAction::Fracture)
                },
            );
            cx.icon_button(ui, UiCommand::Edit(EditAction::Drop));
        }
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
    if cx.session.layer_of(item).is_some() {
        ui.add(
            Label::new(RichText::new("A layer plays it as it was approved. Delete leaves it out.").weak())
                .wrap(),
        );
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
    if let Some(piece) = cx.session.selected_body().filter(|&it| cx.session.shot().bodies[it].piece.is_some())
    {
        let mass = defaults::rough(cx.session.shot().scene.blueprint().bodies[piece].mass.mass);
        let text = format!("This piece weighs {mass} kg. The settings below are those of the whole.");
        ui.add(Label::new(RichText::new(text).weak()).wrap());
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
    bonds(ui, cx.session);
}

/// What the selected glue has joined.
fn bonds(ui: &mut Ui, session: &Session) {
    if !matches!(session.selected, Item::Table("glue", _)) {
        return;
    }
    let bonds = session.selected_bonds();
    let (all, holding) =
        (bonds.len() as u64, bonds.iter().filter(|bond| session.bond_holds(bond)).count() as u64);
    let made = format!("It makes {} {}", grouped(all), if all == 1 { "bond" } else { "bonds" });
    let text = if holding == all {
        made
    } else {
        format!("{made}. Broken by this frame: {}", grouped(all - holding))
    };
    ui.add(Label::new(RichText::new(text).weak()).truncate());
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
