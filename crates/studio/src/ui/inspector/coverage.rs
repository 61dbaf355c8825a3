//! Holds that every key that a shot declares can be set in the inspector, by walking the declarations.

use eframe::egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use manyworlds_shot::GoalKind;
use manyworlds_shot::keys::{self, KeySpec, Presence, ValueType};
use toml_edit::{DocumentMut, InlineTable, Value};

use super::examples::initial;
use super::form::{FACTS, KeyForm, has_row, label_of};
use crate::document::edit::Edit;
use crate::session::Session;
use crate::tests::artist::{Artist, DIE};
use crate::ui::titles::TABLES;

/// Each list of keys that a table may have, at any depth, with where it is first found.
fn tables(place: &str, keys: Vec<KeySpec>, found: &mut Vec<(String, Vec<KeySpec>)>) {
    let outline = |keys: &[KeySpec]| Vec::from_iter(keys.iter().map(|key| (key.name, key.help)));
    if keys.is_empty() || found.iter().any(|it| outline(&it.1) == outline(&keys)) {
        return;
    }
    found.push((place.into(), keys.clone()));
    // An axis of these is a number in its row.
    for key in keys.iter().filter(|key| !matches!(key.value, ValueType::SomeAxes(..))) {
        tables(&format!("{place}/{}", key.name), key.value.keys(), found);
    }
}

/// Makes the document one table, `t`, that has all that a field needs and not the field, and returns the facts it needs.
fn prepare(session: &mut Session, field: &KeySpec, fields: &[KeySpec]) -> Vec<&'static str> {
    let mut table = InlineTable::new();
    table.extend(field.kinds.first().map(|kind| ("kind", Value::from(*kind))));
    let need = field.row.needs.first().copied();
    if let Some(need) = need.filter(|need| !FACTS.contains(need)) {
        let other = keys::forms(fields, need).next();
        // A copy or a part takes what it needs from its body.
        table.insert(need, other.map_or(true.into(), |other| initial(session, "t", other)));
    }
    let mut toml = DocumentMut::new();
    Edit::set("", "t", table).apply(&mut toml);
    session.document.amend(|now| now.text = toml.to_string().into());
    Vec::from_iter(need)
}

fn form<'a>(session: &'a Session, facts: &[&str]) -> KeyForm<'a> {
    let form = KeyForm::new(session, "t", InlineTable::new());
    form.facts.iter().zip(FACTS).for_each(|(cell, fact)| _ = cell.set(facts.contains(&fact)));
    form
}

#[test]
fn every_declared_key_is_offered_and_then_has_a_widget_of_its_own() {
    let mut artist = Artist::open(&format!("{}[[camera]]\nname = 'main'\n", DIE.replace("3.0", "0.1")));
    artist.click("die");
    let session = &mut artist.harness.state_mut().session;
    let (mut found, mut count) = (Vec::new(), 0);
    tables("", keys::all(keys::SHOT), &mut found);
    let draw = |ui: &mut eframe::egui::Ui,
                (session, shown): &mut (&mut Session, Option<(KeySpec, Vec<&str>)>)| {
        shown.iter().for_each(|(field, facts)| form(session, facts).fields(ui, "t", &[*field]))
    };
    let mut harness = Harness::builder().with_size([320.0, 400.0]).build_ui_state(draw, (session, None));
    crate::ui::theme::install(&harness.ctx);
    harness.step();
    for (place, fields) in &found {
        for field in fields.iter().filter(|field| has_row(field, fields)) {
            let (name, (session, shown)) =
                (format!("{place}/{} as “{}”", field.name, label_of(field)), harness.state_mut());
            let facts = prepare(session, field, fields);
            let mut form = form(session, &facts);
            let offered = form.addable("t", fields).concat();
            let is_offered = offered.iter().any(|it| (it.name, it.help) == (field.name, field.help));
            assert!(
                is_offered || (field.row.presence == Presence::Always && form.applies("t", field)),
                "{name} is not offered"
            );

            form.add("t", field);
            let edits = form.edits;
            session.document.edit("add", edits);
            let value =
                session.document.value("t", field.name).unwrap_or_else(|| panic!("{name} is not added"));
            assert!(field.value.fits(value), "{name} is added as {value}");

            *shown = Some((*field, facts));
            harness.step();
            let roles = [
                Role::SpinButton,
                Role::TextInput,
                Role::MultilineTextInput,
                Role::CheckBox,
                Role::ComboBox,
                Role::Button,
                Role::ColorWell,
            ];
            let widgets = roles.into_iter().flat_map(|role| harness.query_all_by_role(role)).count();
            let only_says = harness.query_by_label("Yes").is_some();
            let removers = harness.query_all_by_label_contains("Remove ").count();
            assert!(widgets > removers || only_says, "{name} has no widget");
            assert!(
                harness.query_all_by_label_contains(" as text").next().is_none(),
                "{name} is edited as TOML"
            );
            count += 1;
        }
    }
    assert!(count > 300, "only {count} keys were found");
}

#[test]
fn a_key_with_no_row_is_set_in_the_title_the_lists_or_another_row() {
    let mut found = Vec::new();
    tables("", keys::all(keys::SHOT), &mut found);
    for (place, fields) in &found {
        for field in fields.iter().filter(|field| !has_row(field, fields)) {
            let has = |test: fn(&KeySpec) -> bool| fields.iter().any(|it| test(it) && has_row(it, fields));
            let listed = TABLES
                .iter()
                .map(|it| it.0)
                .chain(GoalKind::ALL.map(GoalKind::word))
                .chain(["body", "ragdoll"]);
            let is_set = match field.value {
                ValueType::Tables(_) => listed.into_iter().any(|kind| kind == field.name),
                ValueType::Preset => has(|it| matches!(it.value, ValueType::Preset)),
                ValueType::Span => has(|it| matches!(it.value, ValueType::Moment)),
                _ => ["/body", "/ragdoll", "/camera"].contains(&place.as_str()),
            };
            assert!(is_set, "{place}/{} cannot be set", field.name);
        }
    }
}
