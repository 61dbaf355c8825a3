//! The controls that lock motion, and the chip that says what is locked.

use eframe::egui::{Button, Label, Popup, RichText, Ui, vec2};

use super::{UiContext, icons, widgets};
use crate::command::{LockScope, UiCommand};

/// More bodies and groups than this are counted, and not named.
const MOST_NAMED: usize = 3;

pub fn menu(ui: &mut Ui, cx: &mut UiContext) {
    use LockScope::{Nothing, Others, Selection, UpToNow};
    cx.menu_items(ui, [Others, Selection, UpToNow, Nothing].map(UiCommand::LockMotion));
}

/// One of the buttons down the viewport's side.
pub fn button(ui: &mut Ui, cx: &mut UiContext) {
    let button = Button::selectable(!cx.session.motion_locks().is_empty(), icons::PINNED);
    let response = ui.add(button.min_size(vec2(28.0, 26.0))).accessible_name("Lock motion");
    let response = response.on_hover_text("Keep some of the motion as it is, while you drag or solve");
    Popup::menu(&response).show(|ui| menu(ui, cx));
}

pub fn chip(ui: &mut Ui, cx: &mut UiContext) {
    let (session, locks) = (&*cx.session, cx.session.motion_locks());
    if locks.is_empty() {
        return;
    }
    let is_free = |body: &usize| {
        session.stage.props[*body].released.is_some() && locks.bodies.binary_search(body).is_err()
    };
    let free = Vec::from_iter(session.stage.moving().filter(is_free));
    let bodies = match [&locks.bodies, &free].map(|bodies| session.names_of(bodies)) {
        [locked, _] if locked.len() <= MOST_NAMED => locked.join(", "),
        [_, free] if (1..=MOST_NAMED).contains(&free.len()) => format!("all but {}", free.join(", ")),
        _ => format!("{} bodies", locks.bodies.len()),
    };
    let frames = (locks.before > 0.0).then(|| format!("up to frame {}", session.frame_number(locks.before)));
    let parts = Vec::from_iter(Some(bodies).filter(|it| !it.is_empty()).into_iter().chain(frames));
    widgets::chip(cx.palette).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(icons::PINNED);
            ui.add(Label::new(format!("Motion locked: {}", parts.join(", and everything "))).truncate());
            let cross = Button::new(RichText::new(icons::CLOSE).small()).frame_when_inactive(false);
            cx.add(ui, UiCommand::LockMotion(LockScope::Nothing), cross);
        })
    });
}
