//! The list of what is in the scene, and the search of it.

use std::collections::HashSet;
use std::sync::Arc;

use eframe::egui::{Context, Id, Key, Margin, RichText, TextEdit, Ui};

use super::listing::{ListView, Listing, SceneRow};
use super::{entry, respond};
use crate::command::{EditAction, UiCommand};
use crate::session::{Item, Mark};
use crate::ui::titles::{TABLES, body_icon};
use crate::ui::{UiContext, grouped, icons, warnings, widgets};

fn id(name: &str) -> Id {
    Id::unique(("scene list", name))
}

pub fn focus_search(context: &Context) {
    context.memory_mut(|memory| memory.request_focus(id("search")));
}

fn listing(ui: &Ui, cx: &UiContext, view: &ListView) -> Arc<Listing> {
    let kept =
        ui.data(|data| data.get_temp::<Arc<Listing>>(id("rows"))).filter(|it| it.is_of(cx.session, view));
    let listing = kept.unwrap_or_else(|| Arc::new(Listing::new(cx.session, view)));
    ui.data_mut(|data| data.insert_temp(id("rows"), listing.clone()));
    listing
}

fn list_view(ui: &Ui) -> ListView {
    ui.data(|data| data.get_temp(id("view"))).unwrap_or_default()
}

/// What goes in the list's title, from the right. In the search, Enter selects all that is found, and Escape ends it.
pub fn search(ui: &mut Ui, cx: &mut UiContext) {
    let mut view = list_view(ui);
    ui.spacing_mut().item_spacing.x = 2.0;
    let hidden = RichText::new(icons::HIDDEN).color(cx.palette.outline);
    if cx.session.visibility.hides_any()
        && widgets::bare_button(ui, hidden, "Show all that is hidden").clicked()
    {
        cx.commands.push(UiCommand::Edit(EditAction::ShowAll));
    }
    if !view.search.is_empty() && widgets::bare_button(ui, icons::CLOSE, "Clear the search").clicked() {
        view.search.clear();
    }
    let field = TextEdit::singleline(&mut view.search)
        .id(id("search"))
        .hint_text(format!("{} Search", icons::SEARCH));
    let field = field.desired_width(ui.available_width() - 4.0).margin(Margin::symmetric(6, 2));
    let is_left = ui.add(field).accessible_name("Search the scene").lost_focus();
    if is_left && ui.input(|input| input.key_pressed(Key::Escape)) {
        view.search.clear();
    } else if is_left && ui.input(|input| input.key_pressed(Key::Enter)) && !view.search.trim().is_empty() {
        let rows = &listing(ui, cx, &view).rows;
        let bodies = cx.session.items_of(rows.iter().flat_map(|row| row.0.bodies(&cx.session.stage)));
        let tables = rows.iter().filter(|row| matches!(row.0, SceneRow::Table(..)));
        let tables = Vec::from_iter(tables.flat_map(|row| row.0.items(cx.session)));
        cx.session.select(if bodies.is_empty() { tables } else { bodies });
    }
    ui.data_mut(|data| data.insert_temp(id("view"), view));
}

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let mut view = list_view(ui);
    let listing = listing(ui, cx, &view);
    if view.search.trim().is_empty() {
        settings(ui, cx);
    } else if listing.rows.is_empty() {
        widgets::hint(ui, "Nothing has such a name.");
    }
    let active = listing.active(cx.session);
    let selected = selected_bodies(ui, cx);
    widgets::rows(
        ui,
        0..listing.rows.len(),
        |&place| Some(place) == active,
        |ui, place| {
            let ((row, depth), is_active) = (listing.rows[place], Some(place) == active);
            let session = &*cx.session;
            let is_selected = match row {
                SceneRow::Table(kind, index) => session.is_selected(&Item::Table(kind, index)),
                SceneRow::ImportedCamera(camera) => {
                    session.looked_through().is_some_and(|it| it.name == session.shot().cameras[camera].name)
                }
                // A ragdoll is selected by its first body.
                SceneRow::Family(first)
                    if session.stage.family(first).is_some_and(|it| it.ragdoll.is_some()) =>
                {
                    selected.contains(&first)
                }
                _ => row.bodies(&session.stage).all(|body| selected.contains(&body)),
            };
            let (icon, label) = look(cx, row, depth);
            let response = widgets::row_within(ui, depth, icon, label, is_selected, |ui| {
                extras(ui, cx, row, &mut view, is_active && !is_selected);
                if let (SceneRow::Group(_), _) | (_, []) = (row, &cx.session.shot().warnings[..]) {
                    return;
                }
                row.items(cx.session).iter().for_each(|item| warnings::sign(ui, cx, item));
            });
            if let SceneRow::ImportedCamera(_) = row {
                if response.on_hover_text("Click to look through it").clicked() {
                    cx.session.use_camera(row.name(cx.session));
                    cx.session.look_through();
                }
                return;
            }
            // Shift takes all the rows from the active one to this.
            if let Some(from) =
                active.filter(|_| response.clicked() && ui.input(|input| input.modifiers.shift))
            {
                let mut rows = listing.rows[from.min(place)..=from.max(place)].to_vec();
                if place < from {
                    rows.reverse();
                }
                cx.session.select_more(Vec::from_iter(rows.iter().flat_map(|it| it.0.items(cx.session))));
            }
            respond(ui, cx, &response, [is_selected, is_active], |session| row.items(session));
        },
    );
    ui.data_mut(|data| data.insert_temp(id("view"), view));
}

fn selected_bodies(ui: &Ui, cx: &UiContext) -> Arc<HashSet<usize>> {
    let (bodies, id) = (cx.session.selected_bodies(), id("selected"));
    let kept = ui
        .data(|data| data.get_temp::<Arc<(Vec<usize>, Arc<HashSet<usize>>)>>(id))
        .filter(|it| it.0 == bodies);
    let pair = kept.unwrap_or_else(|| Arc::new((bodies.clone(), Arc::new(bodies.into_iter().collect()))));
    ui.data_mut(|data| data.insert_temp(id, pair.clone()));
    pair.1.clone()
}

fn settings(ui: &mut Ui, cx: &mut UiContext) {
    let (shot, key) = (cx.session.shot().clone(), cx.palette.key);
    let length = format!("{}–{}", shot.start_frame, cx.session.frame_number(cx.session.last_time()));
    entry(ui, cx, Item::Shot, RichText::new(icons::SHOT).weak(), "Shot settings".into(), |ui, _| match shot
        .warnings
        .len()
    {
        0 => note(ui, &length),
        count => _ = ui.label(RichText::new(format!("{} {count}", icons::WARNING)).small().color(key)),
    });
}

fn note(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().weak());
}

fn is_marked(cx: &UiContext, row: SceneRow, mark: Mark) -> bool {
    !matches!(row, SceneRow::Table(..) | SceneRow::ImportedCamera(_))
        && row.bodies(&cx.session.stage).all(|body| cx.session.is_marked(mark, body))
}

/// A row's icon and label.
fn look(cx: &UiContext, row: SceneRow, depth: u8) -> (RichText, RichText) {
    let (stage, mut name) = (&cx.session.stage, row.name(cx.session));
    let first = row.bodies(stage).next();
    let figure = first.and_then(|body| stage.family(body)).filter(|family| family.ragdoll.is_some());
    let icon = RichText::new(match row {
        SceneRow::Body(body) => body_icon(cx.session, body),
        SceneRow::Family(_) if figure.is_some() => icons::FIGURE,
        SceneRow::Family(_) if stage.whole_named(&name).is_some() => icons::FRACTURE,
        SceneRow::Family(_) => icons::GROUP,
        SceneRow::Group(_) => icons::FOLDER,
        SceneRow::ImportedCamera(_) => icons::CAMERA,
        SceneRow::Table(kind, _) => TABLES.iter().find(|it| it.0 == kind).map_or(icons::PARTS, |it| it.1),
    });
    if let Some(figure) = figure.filter(|_| depth > 0) {
        name = name.get(figure.name.len() + 1..).unwrap_or_default().into();
    }
    match first {
        _ if is_marked(cx, row, Mark::Hidden) => (icon.weak(), RichText::new(name).weak()),
        Some(body) if stage.uncut_prop(body).moves => (icon.color(cx.palette.outline), name.into()),
        _ => (icon.weak(), name.into()),
    }
}

/// From the right: the fold, the eye and the lock, and a note. `holds_active` is for a row that has the active body
/// folded into it.
fn extras(ui: &mut Ui, cx: &mut UiContext, row: SceneRow, view: &mut ListView, holds_active: bool) {
    match row {
        SceneRow::Table(..) => return,
        SceneRow::ImportedCamera(_) => return note(ui, "imported"),
        _ => {}
    }
    let (name, is_pointed_at) = (row.name(cx.session), ui.rect_contains_pointer(ui.max_rect()));
    ui.spacing_mut().item_spacing.x = 1.0;
    if !matches!(row, SceneRow::Body(_)) && view.search.trim().is_empty() {
        let is_open = view.unfolded.contains(&name);
        let (caret, verb) = if is_open { (icons::MENU, "Fold") } else { (icons::FOLDED, "Unfold") };
        if widgets::bare_button(ui, caret, &format!("{verb} {name}")).clicked()
            && !view.unfolded.remove(&name)
        {
            view.unfolded.insert(name.clone());
        }
    }
    let marks = [
        (Mark::Hidden, [(icons::EYE, "Hide"), (icons::HIDDEN, "Show")]),
        (Mark::Locked, [(icons::UNLOCKED, "Lock"), (icons::LOCKED, "Unlock")]),
    ];
    let states = marks.map(|(mark, _)| is_marked(cx, row, mark));
    for ((mark, looks), is_on) in
        marks.into_iter().zip(states).filter(|_| is_pointed_at || states.contains(&true))
    {
        let (icon, verb) = looks[usize::from(is_on)];
        let icon = RichText::new(if is_on || is_pointed_at { icon } else { "" });
        if widgets::bare_button(ui, if is_on { icon } else { icon.weak() }, &format!("{verb} {name}"))
            .clicked()
        {
            cx.session.set_mark(mark, &row.items(cx.session), !is_on);
        }
    }
    let (session, stage) = (&*cx.session, &cx.session.stage);
    match (row, &session.selected) {
        _ if is_pointed_at || states.contains(&true) => {}
        (_, Item::Body(active)) if holds_active => {
            let own = active.strip_prefix(&format!("{name}.")).unwrap_or(active);
            ui.label(RichText::new(own).small().color(cx.palette.outline));
        }
        (SceneRow::Body(body), _) => note(ui, &role(cx, body)),
        (SceneRow::Family(body), _) if stage.family(body).is_some_and(|it| it.ragdoll.is_some()) => {
            note(ui, "ragdoll")
        }
        (SceneRow::Family(_), _) if let Some(whole) = stage.whole_named(&name) => {
            note(ui, &format!("{} pieces", grouped(whole.pieces.len() as u64)))
        }
        _ => {
            let is_first = |&body: &usize| stage.whole(body).is_none_or(|whole| whole.pieces.start == body);
            note(ui, &format!("× {}", row.bodies(stage).filter(is_first).count()))
        }
    }
}

fn role(cx: &UiContext, body: usize) -> String {
    let (session, prop) = (&*cx.session, &cx.session.stage.props[body]);
    match prop.released.filter(|&time| time > 0.0) {
        _ if !prop.moves => "fixed".into(),
        Some(birth) if prop.is_loose => format!("born {}", session.frame_number(birth)),
        Some(earliest) if session.stage.family(body).is_none() => {
            let leeway = session.shot().scene.blueprint().bodies[body].vary.release;
            format!("let go {}", session.frame_number(earliest + leeway))
        }
        None if prop.released.is_none() => "keyframed".into(),
        _ => String::new(),
    }
}
