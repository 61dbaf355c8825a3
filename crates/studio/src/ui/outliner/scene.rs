//! The list of what is in the scene.

use eframe::egui::{RichText, Ui};
use manyworlds_shot::Geometry;
use toml_edit::Value;

use super::entry;
use crate::session::{Item, Session};
use crate::stage::Family;
use crate::ui::{Desk, icons, widgets};

/// The tables that the scene's list shows after the bodies.
pub const TABLES: [(&str, &str); 7] = [
    ("pair", icons::PARTS),
    ("joint", icons::JOINT),
    ("push", icons::FORCE),
    ("torque", icons::FORCE),
    ("spring", icons::FORCE),
    ("field", icons::FORCE),
    ("camera", icons::CAMERA),
];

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

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let stage = desk.session.stage.clone();
    let length =
        format!("{}–{}", stage.shot.start_frame, desk.session.frame_number(desk.session.last_time()));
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
    for body in 0..stage.props.len() {
        match stage.family(body) {
            None => self::body(ui, desk, body, &stage.shot.bodies[body].name),
            Some(family) if family.bodies[0] == body => self::family(ui, desk, family),
            Some(_) => {}
        }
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

fn note(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().weak());
}

fn tinted(desk: &Desk, icon: &str, body: usize) -> RichText {
    let icon = RichText::new(icon);
    if desk.session.stage.props[body].moves { icon.color(desk.palette.outline) } else { icon.weak() }
}

fn body(ui: &mut Ui, desk: &mut Desk, body: usize, label: &str) {
    let (session, prop) = (&*desk.session, &desk.session.stage.props[body]);
    let role = match prop.released.filter(|&time| time > 0.0).map(|time| session.frame_number(time)) {
        _ if !prop.moves => "fixed".into(),
        Some(frame) if prop.is_loose => format!("born {frame}"),
        Some(frame) if session.stage.family(body).is_none() => {
            let leeway = session.shot().scene.blueprint().bodies[body].vary.release;
            format!(
                "let go {}",
                prop.released.map_or(frame, |earliest| session.frame_number(earliest + leeway))
            )
        }
        None if prop.released.is_none() => "keyframed".into(),
        _ => String::new(),
    };
    let (item, icon) = (Item::Body(session.shot().bodies[body].name.clone()), body_icon(session, body));
    entry(ui, desk, item, tinted(desk, icon, body), label.into(), |ui, _| note(ui, &role));
}

/// One row, which unfolds into one for each body.
fn family(ui: &mut Ui, desk: &mut Desk, family: &Family) {
    let id = ui.make_persistent_id(("unfolded", &family.name));
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    // A ragdoll's own row is that of its first body.
    let (icon, listed) = match family.ragdoll {
        Some(_) => (icons::FIGURE, &family.bodies[1..]),
        None => (icons::GROUP, &family.bodies[..]),
    };
    let shot = desk.session.shot().clone();
    let own = |body: usize| shot.bodies[body].name.get(family.name.len() + 1..).unwrap_or_default();
    let selected = desk.session.selected_body().filter(|body| !is_open && listed.contains(body));
    let icon = tinted(desk, icon, family.bodies[0]);
    entry(ui, desk, Item::Body(family.name.clone()), icon, family.name.as_str().into(), |ui, desk| {
        let (caret, verb) = if is_open { (icons::MENU, "Fold") } else { (icons::FOLDED, "Unfold") };
        is_open ^= widgets::bare_button(ui, caret, &format!("{verb} {}", family.name)).clicked();
        match (selected, family.ragdoll) {
            (Some(body), _) => _ = ui.label(RichText::new(own(body)).small().color(desk.palette.outline)),
            (None, Some(_)) => note(ui, "ragdoll"),
            (None, None) => note(ui, &format!("× {}", family.bodies.len())),
        }
    });
    ui.data_mut(|data| data.insert_temp(id, is_open));
    if is_open {
        ui.indent(id, |ui| {
            for &it in listed {
                body(ui, desk, it, if family.ragdoll.is_some() { own(it) } else { &shot.bodies[it].name });
            }
        });
    }
}

fn words(value: &Value) -> String {
    match value.as_array() {
        Some(array) => array.iter().map(words).collect::<Vec<_>>().join(", "),
        None => value.as_str().unwrap_or_default().into(),
    }
}
