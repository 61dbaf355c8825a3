//! Fonts, spacing and colours of the widgets.

use std::sync::Arc;

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontFamily, FontId, Margin, Shadow, Stroke, TextStyle, Theme, vec2,
};

use crate::palette::Palette;

const BOLD: &str = "bold";

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

/// Installs the fonts and styles. They take effect from the next frame.
pub fn install(context: &egui::Context) {
    const FONTS: [(&str, &[u8]); 4] = [
        ("regular", include_bytes!("../fonts/Inter-Regular.otf")),
        (BOLD, include_bytes!("../fonts/Inter-SemiBold.otf")),
        ("icons", include_bytes!("../fonts/Phosphor.ttf")),
        ("filled icons", include_bytes!("../fonts/Phosphor-Fill.ttf")),
    ];
    let mut fonts = egui::FontDefinitions::default();
    for (name, bytes) in FONTS {
        let mut data = FontData::from_static(bytes);
        if name.ends_with("icons") {
            (data.tweak.scale, data.tweak.y_offset_factor) = (1.15, 0.12);
        }
        fonts.font_data.insert(name.into(), Arc::new(data));
    }
    let fallbacks = fonts.families.remove(&FontFamily::Proportional).unwrap_or_default();
    for (family, first) in [(FontFamily::Proportional, "regular"), (FontFamily::Name(BOLD.into()), BOLD)] {
        let names = [first, "icons", "filled icons"].map(String::from).into_iter().chain(fallbacks.clone());
        fonts.families.insert(family, names.collect());
    }
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| restyle(style, &Palette::DARK));
    context.style_mut_of(Theme::Light, |style| restyle(style, &Palette::LIGHT));
}

fn restyle(style: &mut egui::Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(12.5)),
        (TextStyle::Button, FontId::proportional(12.5)),
        (TextStyle::Heading, bold(17.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 4.0);
    spacing.button_padding = vec2(7.0, 3.0);
    spacing.interact_size = vec2(24.0, 22.0);
    spacing.window_margin = Margin::same(14);
    spacing.menu_margin = Margin::same(6);
    spacing.indent = 10.0;
    spacing.tooltip_width = 320.0;
    spacing.combo_height = 320.0;
    spacing.scroll.dormant_handle_opacity = 0.35;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = Stroke::new(1.0, palette.hovered);
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(7);
    let color = Color32::from_black_alpha(if palette.dark { 110 } else { 40 });
    visuals.window_shadow = Shadow { offset: [0, 8], blur: 28, spread: 0, color };
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 14, spread: 0, color };
    visuals.extreme_bg_color = palette.sunken;
    visuals.weak_text_color = Some(palette.weak);
    visuals.warn_fg_color = palette.key;
    visuals.error_fg_color = palette.avoid;
    visuals.selection.bg_fill = palette.active;
    visuals.selection.stroke = Stroke::new(1.0, palette.strong);
    // A blinking cursor would keep the window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, palette.panel, palette.text),
        (&mut widgets.inactive, palette.raised, palette.text),
        (&mut widgets.hovered, palette.hovered, palette.strong),
        (&mut widgets.active, palette.active, palette.strong),
        (&mut widgets.open, palette.hovered, palette.strong),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke) = (fill, fill, Stroke::new(1.3, text));
        (widget.bg_stroke, widget.corner_radius, widget.expansion) =
            (Stroke::NONE, CornerRadius::same(5), 0.0);
    }
    // That of an empty check box.
    widgets.inactive.bg_fill = palette.hovered.lerp_to_gamma(palette.weak, 0.2);
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, palette.line);
}

/// A die's five.
pub fn window_icon() -> egui::IconData {
    const SIDE: u16 = 128;
    let pixel = |index: u16| {
        let half = f32::from(SIDE) / 2.0;
        let at =
            (vec2(f32::from(index % SIDE), f32::from(index / SIDE)) + egui::Vec2::splat(0.5 - half)).abs();
        let outside = (at - egui::Vec2::splat(36.0)).max(egui::Vec2::ZERO).length() - 22.0;
        let off_pip = at.length().min((at - egui::Vec2::splat(28.0)).length()) - 11.0;
        let color = Color32::WHITE.lerp_to_gamma(Palette::DARK.accent, (off_pip + 0.5).clamp(0.0, 1.0));
        crate::palette::tint(color, (0.5 - outside).clamp(0.0, 1.0))
    };
    let rgba = (0..SIDE * SIDE).flat_map(pixel).collect();
    egui::IconData { rgba, width: SIDE.into(), height: SIDE.into() }
}
