//! The panel that shows and edits whatever is selected.

mod editors;
mod form;
mod schema;

use eframe::egui::{self, Label, RichText, Ui};
use manyworlds_shot::{Goal, GoalKind};
use toml_edit::{InlineTable, Value};

pub use editors::face_name;

use super::outliner::{body_icon, goal_title};
use super::{Desk, grouped, icons, theme, widgets};
use crate::command::{Addition, Command};
use crate::document::edit::{self, number, numbers};
use crate::session::{Item, Session, box_value};
use form::Form;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let item = desk.session.selected.clone();
    let body = desk.session.selected_body();
    let Some(table) = desk
        .session
        .table_of(&item)
        .or(body.map(|_| format!("body.{}", desk.session.document.count("body"))))
    else {
        // It has been deleted, or undone.
        if desk.session.is_built() {
            desk.session.selected = Item::Shot;
        }
        return;
    };
    title(ui, desk, &item, &table);
    let sections = match item {
        Item::Shot => schema::SHOT,
        Item::Body(_) if body.is_some_and(|body| !desk.session.stage.props[body].moves) => schema::FIXED_BODY,
        Item::Body(_) => schema::MOVING_BODY,
        Item::Table("joint", _) => schema::JOINT,
        Item::Table("push", _) => schema::PUSH,
        Item::Table("torque", _) => schema::TORQUE,
        Item::Table("spring", _) => schema::SPRING,
        Item::Table("camera", _) => schema::CAMERA,
        Item::Table("key", _) => schema::KEY,
        Item::Table(..) => schema::CRITERION,
    };
    egui::ScrollArea::vertical().id_salt(&table).auto_shrink(false).show(ui, |ui| {
        ui.set_width(ui.available_width() - 6.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        summary(ui, desk, &item);
        let session = &*desk.session;
        let is_imported = body.is_some_and(|body| session.shot().bodies[body].binding.is_some());
        let facts = [("imported", is_imported), ("cameras", !session.shot().cameras.is_empty())];
        let mut form = Form {
            session,
            table: &table,
            actual: body.map(|body| actual(session, body)).unwrap_or_default(),
            words: &|| words(session),
            facts: facts.iter().filter(|fact| fact.1).map(|fact| fact.0).collect(),
            is_die: session.watched_bodies().iter().all(|&body| session.stage.props[body].is_die()),
            edits: Vec::new(),
            label: String::new(),
        };
        sections.iter().for_each(|section| form.section(ui, section));
        let Form { edits, label, .. } = form;
        match &item {
            _ if edits.is_empty() => {}
            Item::Body(name) => desk.session.edit_body(&label, name, |_| edits),
            _ => desk.session.document.edit(&label, edits),
        }
    });
}

fn title(ui: &mut Ui, desk: &mut Desk, item: &Item, table: &str) {
    ui.horizontal(|ui| {
        let session = &*desk.session;
        let (body, goal) = (session.selected_body(), session.selected_goal());
        let icon = match (body, goal.map(|goal| desk.goal_look(goal.kind))) {
            (Some(body), _) => RichText::new(body_icon(session, body)),
            (_, Some((icon, color))) => RichText::new(icon).color(color),
            _ => RichText::new(if *item == Item::Shot { icons::SHOT } else { icons::INFO }),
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
        widgets::cell(ui, ui.available_width() - 34.0, |ui| match name {
            Some(old) => {
                let new = ui.push_id(table, |ui| widgets::text_field(ui, "Name", &old, "")).inner;
                new.filter(|new| !new.is_empty()).into_iter().for_each(|new| desk.session.rename(&old, &new));
            }
            None => drop(ui.add(Label::new(RichText::new(text).font(theme::bold(12.5)).strong()).truncate())),
        });
        if *item != Item::Shot {
            desk.icon_button(ui, Command::Delete);
        }
    });
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// What is worth knowing, or doing, before the fields.
fn summary(ui: &mut Ui, desk: &mut Desk, item: &Item) {
    if let Some(goal) = desk.session.selected_goal() {
        standing(ui, desk, goal);
    }
    let is_set = |body: usize| {
        !desk.session.stage.props[body].moves && desk.session.stage.props[body].bounds.is_some()
    };
    if desk.session.selected_body().is_some_and(is_set) && desk.session.subject().is_some() {
        ui.horizontal_wrapped(|ui| {
            for (addition, kind, label) in [
                (Addition::WantBox, GoalKind::Want, "End in it"),
                (Addition::WantHit, GoalKind::Want, "Hit it"),
                (Addition::AvoidHit, GoalKind::Avoid, "Miss it"),
            ] {
                let (icon, color) = desk.goal_look(kind);
                desk.add(
                    ui,
                    Command::Add(addition),
                    egui::Button::new((RichText::new(icon).color(color), label)),
                );
            }
        });
    }
    if *item == Item::Shot {
        for warning in &desk.session.shot().warnings {
            let help = warning.help.as_ref().map_or_else(String::new, |help| format!(": {help}"));
            ui.colored_label(desk.palette.key, format!("{} {}{help}", icons::WARNING, warning.message));
        }
    }
}

/// How the world in view, and the sampled ones, stand to a goal.
pub fn standing(ui: &mut Ui, desk: &Desk, goal: &Goal) {
    let (session, browser) = (&*desk.session, &desk.session.browser);
    let standing = session.playing().and_then(|playing| playing.standing(goal.kind, goal.index));
    let line = match standing {
        Some(standing) if standing.met => {
            RichText::new(format!("{} This world meets it", icons::CHECK)).color(desk.palette.want)
        }
        Some(standing) => RichText::new(format!("{} {}", icons::CLOSE, capitalised(&standing.description)))
            .color(desk.palette.key),
        None => RichText::new(" "),
    };
    ui.add(Label::new(line).truncate());
    let of_key = browser
        .survey
        .iter()
        .flat_map(|it| &it.keys)
        .find(|it| (GoalKind::Key, it.0) == (goal.kind, goal.index));
    let of_criterion = browser.tally.as_ref().and_then(|tally| tally.count(goal.kind, goal.index));
    if let Some(tally) = &browser.tally {
        let count = of_key.map(|it| it.1).or(of_criterion.map(|it| it.alone));
        widgets::hint(
            ui,
            &count.map_or(" ".into(), |count| {
                format!("{} of {} sampled worlds meet it", grouped(count), grouped(tally.total))
            }),
        );
    }
}

fn actual(session: &Session, body: usize) -> InlineTable {
    let (physical, prop) = (&session.shot().scene.blueprint().bodies[body], &session.stage.props[body]);
    let [r, g, b, _] = prop.color();
    edit::table([
        ("fixed", (!prop.moves).into()),
        ("position", numbers(&prop.start.translation.vector)),
        ("rotation", numbers(&edit::degrees(&prop.start.rotation))),
        ("velocity", numbers(&physical.velocity)),
        ("spin", numbers(&physical.spin.map(f64::to_degrees))),
        ("friction", number(physical.material.friction)),
        ("bounce", number(physical.material.bounce)),
        ("color", format!("#{r:02x}{g:02x}{b:02x}").into()),
    ])
}

/// What the `$words` of the schema stand for, so that a field which is added starts from what is in view.
fn words(session: &Session) -> Vec<(&'static str, String)> {
    let shot = session.shot();
    let body = session.selected_body().or(session.watched_bodies().first().copied());
    let time =
        session.selected_goal().map_or(session.playback.time, |goal| goal.when.window(shot.duration)[1]);
    let mut words = vec![
        ("$now", number(session.playback.time)),
        ("$end", number(shot.duration)),
        ("$eye", numbers(&session.view.eye().coords)),
        ("$name", "unnamed".into()),
        ("$camera", shot.cameras.first().map_or("", |camera| &camera.name).into()),
    ];
    let camera = session.selected_camera().map(|camera| camera.pose(time));
    let pose = camera.or(body.map(|body| session.pose(body, time))).unwrap_or_default();
    let here = if camera.is_some() { session.view.focus().coords } else { pose.translation.vector };
    words.extend([
        ("$start", numbers(&pose.translation.vector)),
        ("$here", numbers(&here)),
        ("$turn", numbers(&edit::degrees(&pose.rotation))),
    ]);
    if let Some(body) = body {
        let state = session.playing().filter(|it| !it.is_foreign).map(|it| it.motion.state(body, time));
        words.extend([
            ("$box", box_value(&session.region_near(body, time))),
            ("$other", session.other_than(body).map_or("", |other| &shot.bodies[other].name).into()),
            ("$velocity", numbers(&state.map(|it| it.velocity).unwrap_or_default())),
            ("$spin", numbers(&state.map(|it| it.spin.map(f64::to_degrees)).unwrap_or_default())),
        ]);
    }
    words.into_iter().map(|(word, value)| (word, value.to_string())).collect()
}
