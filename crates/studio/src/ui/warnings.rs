//! The shot's warnings, on the things that they concern.

use eframe::egui::{self, Label, RichText, Sense, Ui};
use manyworlds_shot::Diagnostic;

use super::titles::goal_title;
use super::{UiContext, icons, widgets};
use crate::session::{Item, Session};

/// Of the list in the viewport, in points.
const WIDTH: f32 = 330.0;
const HEIGHT: f32 = 220.0;

/// The bodies of the shot that a warning is about. An imported node that was left out is none.
fn bodies(session: &Session, warning: &Diagnostic) -> impl Iterator<Item = usize> {
    warning.note.bodies.iter().filter_map(|name| {
        session.stage.body_named(name).or_else(|| Some(session.stage.whole_named(name)?.pieces.start))
    })
}

/// What to select to mend it.
fn item(session: &Session, warning: &Diagnostic) -> Item {
    match (bodies(session, warning).next(), warning.note.table) {
        (Some(body), _) => session.uncut_item(body),
        (None, Some((kind, index))) if !["body", "ragdoll"].contains(&kind) => Item::Table(kind, index),
        (None, _) => Item::Shot,
    }
}

/// A group of copies, or a figure, has the warnings of each of its bodies.
fn concerns(session: &Session, warning: &Diagnostic, item: &Item) -> bool {
    let Item::Body(name) = item else { return self::item(session, warning) == *item };
    let is_it = |body: usize| {
        session.shot().bodies[body].name == *name
            || session.shot().bodies[body].uncut().name == *name
            || session.stage.family(body).is_some_and(|it| it.name == *name)
    };
    bodies(session, warning).any(is_it)
}

/// A stored shot's refusal is added after the others have been worded.
fn cause(warning: &Diagnostic) -> &str {
    if warning.note.cause.is_empty() { &warning.message } else { &warning.note.cause }
}

fn in_full(warning: &Diagnostic) -> String {
    let advice = warning.note.advice.as_ref().map_or_else(String::new, |advice| format!(" {advice}."));
    format!("{}.{advice}", cause(warning))
}

fn subject(session: &Session, warning: &Diagnostic) -> String {
    let item = item(session, warning);
    match (&item, session.shot().goals.iter().find(|goal| Item::of(goal) == item)) {
        (_, Some(goal)) => goal_title(session, goal),
        (Item::Shot, _) => "The shot".into(),
        (Item::Body(name), _) => match bodies(session, warning).count() {
            0 | 1 => name.clone(),
            count => format!("{name} and {} more", count - 1),
        },
        (Item::Table(kind, index), _) => {
            let name = session.document.value(&format!("{kind}.{index}"), "name").and_then(|it| it.as_str());
            name.map_or_else(|| format!("{kind} {}", index + 1), String::from)
        }
    }
}

/// The first few bodies that have warnings, each with all of its own.
pub fn by_body(session: &Session, most: usize) -> Vec<(usize, String)> {
    let mut warned: Vec<(usize, String)> = Vec::new();
    for warning in &session.shot().warnings {
        for body in bodies(session, warning).take(most) {
            match warned.iter_mut().find(|it| it.0 == body) {
                Some((_, text)) => *text = format!("{text}\n{}", in_full(warning)),
                None => warned.push((body, in_full(warning))),
            }
        }
    }
    warned.truncate(most);
    warned
}

/// For the inspector. The shot's settings list them all, and other items few, to leave their fields in sight.
pub fn of_item(session: &Session, item: &Item) -> Vec<String> {
    let text = |warning: &Diagnostic| match item {
        _ if concerns(session, warning, item) => Some(in_full(warning)),
        Item::Shot => Some(format!("{}: {}", subject(session, warning), in_full(warning))),
        _ => None,
    };
    let mut lines = Vec::from_iter(session.shot().warnings.iter().filter_map(text));
    if *item != Item::Shot && lines.len() > 2 {
        let more = lines.split_off(1).len();
        lines.push(format!("{more} more are listed in the viewport."));
    }
    lines
}

/// A sign for an item's row in a list, if it has any.
pub fn sign(ui: &mut Ui, cx: &UiContext, item: &Item) {
    let own = cx.session.shot().warnings.iter().filter(|warning| concerns(cx.session, warning, item));
    let lines = Vec::from_iter(own.map(in_full));
    if !lines.is_empty() && *item != Item::Shot {
        ui.label(RichText::new(icons::WARNING).small().color(cx.palette.key)).on_hover_text(lines.join("\n"));
    }
}

/// For the viewport: a count, which unfolds into a list. A click on one selects what it is about.
pub fn chip(ui: &mut Ui, cx: &mut UiContext) {
    let shot = cx.session.shot().clone();
    let Some(first) = shot.warnings.first() else { return };
    let id = ui.make_persistent_id("warnings unfolded");
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    widgets::chip(cx.palette).show(ui, |ui| {
        ui.set_max_width(WIDTH.min(ui.available_width()));
        ui.horizontal(|ui| {
            let (caret, verb) = if is_open { (icons::MENU, "Fold") } else { (icons::FOLDED, "Unfold") };
            is_open ^= widgets::bare_button(ui, caret, &format!("{verb} the warnings")).clicked();
            let text = match shot.warnings.len() {
                1 if !is_open => format!("{}: {}", subject(cx.session, first), cause(first)),
                1 => "1 warning".into(),
                count => format!("{count} warnings"),
            };
            let text = RichText::new(format!("{} {text}", icons::WARNING)).color(cx.palette.key);
            is_open ^= ui.add(Label::new(text).truncate().sense(Sense::click())).clicked();
        });
        if is_open {
            widgets::scrolled(HEIGHT).show(ui, |ui| shot.warnings.iter().for_each(|it| entry(ui, cx, it)));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, is_open));
}

fn entry(ui: &mut Ui, cx: &mut UiContext, warning: &Diagnostic) {
    let name = subject(cx.session, warning);
    ui.spacing_mut().item_spacing.y = 1.0;
    if ui.add(egui::Link::new(&name)).accessible_name(format!("Go to {name}")).clicked() {
        cx.session.selected = item(cx.session, warning);
    }
    ui.add(Label::new(RichText::new(in_full(warning)).size(11.5)).wrap());
    ui.add_space(5.0);
}
