//! The section for the pattern that the selected copies are laid out in.

use eframe::egui::{Button, CollapsingHeader, Ui};
use manyworlds_shot::keys::{self, KeySpec};
use manyworlds_shot::{Arrangement, ArrangementKind as Kind, length};
use toml_edit::Value;

use super::form::KeyForm;
use crate::command::{Tool, UiCommand};
use crate::document::edit::{Edit, number, table};
use crate::session::Session;
use crate::ui::{UiContext, grouped, widgets};
use crate::view::Bounds;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let Some(arrangement) = cx.session.selected_arrangement().cloned() else { return };
    let path = format!("body.{}.arrange", arrangement.table);
    if cx.session.document.get(&path).is_none() || cx.session.has_many_selected() {
        return;
    }
    let actual = table([("count", (arrangement.count as i64).into()), ("gap", number(arrangement.gap))]);
    let (points, others): (Vec<_>, _) =
        keys::inside(&keys::all(keys::BODY), "arrange").into_iter().partition(|key| key.name == "points");
    let section = |ui: &mut Ui, cx: &mut UiContext, title: &str, keys: &[KeySpec]| {
        let mut form = KeyForm::new(cx.session, &path, actual.clone());
        form.section(ui, title, keys);
        for change in form.changes {
            let mut form = KeyForm::new(cx.session, &path, actual.clone());
            (change.make)(&mut form);
            let edits = form.edits;
            apply(cx, &path, arrangement.kind, &change.label, edits);
        }
    };
    section(ui, cx, "Arrangement", &others);
    widgets::hint(ui, &summary(cx.session, &arrangement));
    if matches!(arrangement.kind, Kind::Row | Kind::Curve) {
        ui.horizontal(|ui| {
            let draw = arrangement.curve.is_some().then_some(UiCommand::Use(Tool::Curve));
            for command in [UiCommand::Topple].into_iter().chain(draw) {
                let button =
                    Button::new(command.about().label).selected(command == UiCommand::Use(cx.session.tool));
                cx.add(ui, command, button);
            }
        });
    }
    if arrangement.curve.is_some() {
        CollapsingHeader::new("The curve's points").show(ui, |ui| section(ui, cx, "", &points));
    }
    ui.separator();
}

/// Makes the edits of a row, and those that must go with them.
fn apply(cx: &mut UiContext, path: &str, kind: Kind, label: &str, edits: Vec<Edit>) {
    let mut all = Vec::new();
    for edit in edits {
        let changed =
            if let Edit::Set(key, value) = &edit { key.strip_prefix(path).zip(Some(value)) } else { None };
        match changed {
            Some((".kind", word)) => {
                let kind = Kind::WORDS.iter().find(|it| Some(it.0) == word.as_str());
                return cx.commands.extend(kind.map(|it| UiCommand::Arrange(it.1)));
            }
            // On a curve, each of these two follows from the other.
            Some((".count", _)) if kind == Kind::Curve => all.push(Edit::remove(path, "gap")),
            Some((".gap", _)) if kind == Kind::Curve => all.push(Edit::remove(path, "count")),
            Some((".on", _)) if cx.session.document.value(path, "on").is_none() => {
                all.extend(ground(cx.session).map(|names| Edit::set(path, "on", names)));
                continue;
            }
            _ => {}
        }
        all.push(edit);
    }
    cx.session.document.edit(label, all);
}

/// How many copies there are, and how much room they take.
fn summary(session: &Session, arrangement: &Arrangement) -> String {
    let count = format!(
        "{} {}",
        grouped(arrangement.count as u64),
        if arrangement.count == 1 { "copy" } else { "copies" }
    );
    if let Some(curve) = &arrangement.curve {
        let size = arrangement.bounds.size();
        let crowded = match arrangement.gap {
            ..0.0 => ". They overlap: lengthen it, or have fewer",
            gap if size.y > 2.0 * size.x && gap < 0.1 * size.y => {
                ". They are too close to topple: draw a longer curve"
            }
            _ => "",
        };
        return format!("{count} along {}{crowded}", length(curve.length()));
    }
    // The outermost copies of every pattern are in its lowest layer and its highest.
    let bodies = session.selected_family().map_or(&[][..], |family| &family.bodies);
    let step = arrangement.footprint.div_ceil(1000).max(1);
    let outer = bodies.iter().take(arrangement.footprint).step_by(step).chain(bodies.last());
    let props = outer.map(|&body| &session.stage.props[body]);
    let corners =
        props.flat_map(|prop| Vec::from_iter(prop.corners(&arrangement.frame.inv_mul(&prop.start))));
    let size = Bounds::of(corners).map(|it| 2.0 * it.half_size()).unwrap_or_default();
    format!("{count}, {} wide and {} high", length(size.x), length(size.y))
}

/// All of the set that could bear the selected copies.
fn ground(session: &Session) -> Option<Value> {
    let own = session.selected_arrangement()?.table;
    let is_set = |&body: &usize| {
        let is_placed = session.stage.family(body).is_none_or(|it| it.scatter.is_none());
        !session.stage.props[body].moves && session.shot().bodies[body].table != Some(own) && is_placed
    };
    let set = Vec::from_iter((0..session.stage.props.len()).filter(is_set));
    (!set.is_empty()).then(|| Value::from_iter(session.names_of(&set)))
}
