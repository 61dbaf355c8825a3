//! Small widgets that several panels share.

use eframe::egui::{
    self, Align, Atom, AtomExt, Button, Color32, Frame, Key, Label, Layout, Margin, Rect, Response, RichText,
    Role, Sense, Stroke, TextEdit, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::theme;
use crate::palette::Palette;

/// A shortcut, with punctuation as it is printed on its key.
pub fn shortcut_text(ui: &Ui, shortcut: &egui::KeyboardShortcut) -> String {
    let (text, key) = (ui.ctx().format_shortcut(shortcut), shortcut.logical_key);
    let is_punctuation = key.symbol_or_name().chars().all(|it| it.is_ascii_punctuation());
    if is_punctuation { text.replace(key.name(), key.symbol_or_name()) } else { text }
}

/// An icon that is as wide when it is empty, so that the labels of a menu line up.
pub fn icon_slot(icon: &'static str) -> Atom<'static> {
    icon.atom_size(vec2(18.0, 16.0))
}

/// A panel's title, with whatever `extras` adds from the right.
pub fn header(ui: &mut Ui, title: &str, extras: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(title).font(theme::bold(12.5)).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), extras);
    });
}

pub fn bare_button(ui: &mut Ui, icon: impl Into<RichText>, name: &str) -> Response {
    let button = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(3.0, 2.0);
        ui.add(Button::new(icon.into()).frame_when_inactive(false).min_size(vec2(20.0, 20.0)))
    };
    ui.scope(button).inner.accessible_name(name).on_hover_text(name)
}

pub fn bare_menu(ui: &mut Ui, icon: &str, name: &str, content: impl FnOnce(&mut Ui)) {
    egui::Popup::menu(&bare_button(ui, icon, name)).show(content);
}

pub fn primary<'a>(palette: &Palette, icon: &str, label: &str) -> Button<'a> {
    let text = if icon.is_empty() { label.into() } else { format!("{icon}  {label}") };
    Button::new(RichText::new(text).font(theme::bold(12.5)).color(Color32::WHITE))
        .fill(palette.accent)
        .min_size(vec2(80.0, 26.0))
}

const ROW_HEIGHT: f32 = 24.0;

/// A list of [`row`]s that may be very long. `show` is called for those in or near sight, and for any that
/// `is_needed`, such as one to scroll to or one of another height. The others only take up their room.
pub fn rows<T>(
    ui: &mut Ui,
    items: impl IntoIterator<Item = T>,
    is_needed: impl Fn(&T) -> bool,
    mut show: impl FnMut(&mut Ui, T),
) {
    /// Rows this far out of sight are still made, so that the keyboard can reach the next.
    const MARGIN: f32 = 20.0 * ROW_HEIGHT;
    let (sight, pitch) = (ui.clip_rect().y_range().expand(MARGIN), ROW_HEIGHT + ui.spacing().item_spacing.y);
    let (mut top, mut skipped) = (ui.cursor().top(), 0);
    let pass_over = |ui: &mut Ui, count: usize| {
        if count > 0 {
            ui.allocate_space(vec2(0.0, pitch * count as f32 - ui.spacing().item_spacing.y));
            ui.skip_ahead_auto_ids(count - 1);
        }
    };
    for item in items {
        if sight.contains(top + pitch * skipped as f32) || is_needed(&item) {
            pass_over(ui, std::mem::take(&mut skipped));
            show(ui, item);
            top = ui.cursor().top();
        } else {
            skipped += 1;
        }
    }
    pass_over(ui, skipped);
}

/// One line of a list. `extras` adds from the right, and the label gets what is left.
pub fn row(
    ui: &mut Ui,
    icon: RichText,
    label: RichText,
    selected: bool,
    extras: impl FnOnce(&mut Ui),
) -> Response {
    row_within(ui, 0, icon, label, selected, extras)
}

/// A row that is inside so many others.
pub fn row_within(
    ui: &mut Ui,
    depth: u8,
    icon: RichText,
    label: RichText,
    selected: bool,
    extras: impl FnOnce(&mut Ui),
) -> Response {
    let indent = 12.0 * f32::from(depth);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, selected, label.text()));
    if !ui.is_rect_visible(rect) {
        return response;
    }
    if selected || response.contains_pointer() {
        let visuals = ui.visuals();
        let fill = if selected { visuals.selection.bg_fill } else { visuals.widgets.inactive.weak_bg_fill };
        ui.painter().rect_filled(rect, 5.0, fill);
    }
    let inside = UiBuilder::new().id_salt(response.id).max_rect(rect.shrink2(vec2(5.0, 0.0)));
    let mut ui = ui.new_child(inside.layout(Layout::right_to_left(Align::Center)));
    ui.spacing_mut().item_spacing.x = 4.0;
    extras(&mut ui);
    let left = ui.available_rect_before_wrap();
    for (text, from) in [(icon, indent), (label, indent + 22.0)] {
        let room = (left.width() - from).max(0.0);
        let wrap = Some(egui::TextWrapMode::Truncate);
        let galley = egui::WidgetText::from(text).into_galley(&ui, wrap, room, egui::TextStyle::Body);
        let at = egui::pos2(left.left() + from, rect.center().y - galley.size().y / 2.0);
        ui.painter().galley(at, galley, ui.visuals().text_color());
    }
    response
}

/// A part of a painted widget that takes the pointer, and that a screen reader knows by its name.
pub fn hotspot(ui: &Ui, rect: Rect, id: egui::Id, role: Role, name: &str) -> Response {
    let sense = if role == Role::Slider { Sense::click_and_drag() } else { Sense::click() };
    let response = ui.interact(rect, id, sense);
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
    response
}

/// A list that is as tall as its contents, up to a height.
pub fn scrolled(height: f32) -> egui::ScrollArea {
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height)
}

/// A menu item with a check mark. Returns whether it was clicked.
pub fn checked_item(ui: &mut Ui, is_checked: bool, label: &str) -> bool {
    let icon = icon_slot(if is_checked { super::icons::CHECK } else { "" });
    ui.button((icon, label)).accessible_name(label).clicked()
}

/// Advice where a list or a panel is empty.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak().size(11.5)).wrap());
}

/// The frame of what floats over the viewport.
pub fn chip(palette: &Palette) -> Frame {
    let frame = Frame::new().fill(palette.panel.gamma_multiply(0.94)).stroke(Stroke::new(1.0, palette.line));
    frame.corner_radius(8).inner_margin(Margin::symmetric(9, 4))
}

/// A bar that is filled to a share of its length.
pub fn meter(ui: &Ui, rect: Rect, share: f32, color: Color32) {
    ui.painter().rect_filled(rect, 2.0, ui.visuals().widgets.hovered.bg_fill);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)), 2.0, color);
}

/// A line of text that gives its new value only once it has been entered or left. Escape gives up.
pub fn text_field(ui: &mut Ui, name: &str, value: &str, hint: &str) -> Option<String> {
    field(ui, name, value, |text| TextEdit::singleline(text).hint_text(hint.to_owned()))
}

/// The same for a text that may have several lines. Shift + Enter starts a new one.
pub fn lines_field(ui: &mut Ui, name: &str, value: &str) -> Option<String> {
    let id = ui.make_persistent_id(("text field", name));
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift);
    let new_line = egui::KeyboardShortcut::new(egui::Modifiers::SHIFT, Key::Enter);
    let new = field(ui, name, value, |text| TextEdit::multiline(text).desired_rows(1).return_key(new_line));
    if !is_entered || !ui.memory(|memory| memory.has_focus(id)) {
        return new;
    }
    ui.memory_mut(|memory| memory.surrender_focus(id));
    ui.data_mut(|data| data.remove_temp::<String>(id))
        .map(|text| text.trim().to_owned())
        .filter(|text| text != value)
}

fn field(ui: &mut Ui, name: &str, value: &str, edit: impl FnOnce(&mut String) -> TextEdit) -> Option<String> {
    let id = ui.make_persistent_id(("text field", name));
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.into());
    let edit = edit(&mut text).id(id).desired_width(ui.available_width());
    let response = ui.add(edit.margin(Margin::symmetric(6, 3))).accessible_name(name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    let is_given_up = ui.input(|input| input.key_pressed(Key::Escape));
    (response.lost_focus() && !is_given_up && text != value).then(|| text.trim().to_owned())
}

/// A drop-down list, which gives the place of the option that was picked.
pub fn choose<S: AsRef<str>>(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    options: impl IntoIterator<Item = S>,
) -> Option<usize> {
    let mut picked = None;
    let combo =
        egui::ComboBox::from_id_salt(name).selected_text(shown).width(ui.available_width()).truncate();
    let list = |ui: &mut Ui| {
        for (place, option) in options.into_iter().enumerate() {
            if ui.selectable_label(option.as_ref() == shown, option.as_ref()).clicked() {
                picked = Some(place);
            }
        }
    };
    combo.height(420.0).show_ui(ui, list).response.accessible_name(name);
    picked
}

/// Gives `content` a strip of this width, in a row.
pub fn cell<R>(ui: &mut Ui, width: f32, content: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(width.max(0.0), ui.spacing().interact_size.y));
    content(&mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

/// Puts the keyboard in a [`text_field`] of the same `Ui`, with all of its text selected.
pub fn focus_text_field(ui: &Ui, name: &str, value: &str) {
    select_text(ui, ui.make_persistent_id(("text field", name)), value.chars().count());
}

/// Focuses a text edit, and selects its first characters.
pub fn select_text(ui: &Ui, id: egui::Id, count: usize) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let range = egui::text::CCursorRange::two(egui::text::CCursor::new(0), egui::text::CCursor::new(count));
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// The radius of a [`badge`], in points.
pub const BADGE: f32 = 7.0;

/// A number or a glyph in a ring, as marks an event.
pub fn badge(
    painter: &egui::Painter,
    palette: &Palette,
    at: egui::Pos2,
    text: &str,
    color: Color32,
    is_lit: bool,
) {
    let (fill, ink) = if is_lit { (color, palette.panel) } else { (palette.panel, color) };
    painter.circle(at, BADGE, fill, Stroke::new(1.0, color));
    painter.text(at, egui::Align2::CENTER_CENTER, text, theme::bold(9.5), ink);
}
