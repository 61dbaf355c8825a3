//! The colours of the light and the dark theme, for widgets and pictures alike.

use eframe::egui::Color32;

use crate::render::Rgba;

#[derive(Debug, PartialEq)]
pub struct Palette {
    pub dark: bool,
    pub panel: Color32,
    /// Behind what is typed, and behind charts.
    pub sunken: Color32,
    pub raised: Color32,
    pub hovered: Color32,
    pub line: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// Behind what is selected or switched on.
    pub active: Color32,
    pub outline: Color32,
    pub want: Color32,
    pub avoid: Color32,
    pub key: Color32,
    pub compared: Color32,
    pub sky: [Color32; 2],
    pub ground: Color32,
    /// Colours from low values to high. They leave out green and red, which goals use.
    ramp: [Color32; 4],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

/// The colours of X, Y and Z.
pub const AXES: [Color32; 3] = [hex(0xf0_5560), hex(0x7a_c943), hex(0x45_8ff5)];

impl Palette {
    pub const DARK: Self = Self {
        dark: true,
        panel: hex(0x1b_1d22),
        sunken: hex(0x13_1418),
        raised: hex(0x2a_2d35),
        hovered: hex(0x36_3a44),
        line: hex(0x31_343d),
        text: hex(0xd3_d6de),
        strong: hex(0xf7_f8fa),
        weak: hex(0x92_98a5),
        accent: hex(0x3d_7bf0),
        active: hex(0x27_4478),
        outline: hex(0xff_a52e),
        want: hex(0x3e_d598),
        avoid: hex(0xff_6370),
        key: hex(0xff_d45e),
        compared: hex(0x4f_d6e8),
        sky: [hex(0x19_1b21), hex(0x25_2830)],
        ground: hex(0x35_3a45),
        ramp: [hex(0x3f_a2ff), hex(0x8f_7bff), hex(0xee_74cf), hex(0xff_c27a)],
    };

    pub const LIGHT: Self = Self {
        dark: false,
        panel: hex(0xf6_f7f9),
        sunken: hex(0xff_ffff),
        raised: hex(0xe5_e7ec),
        hovered: hex(0xd7_dae2),
        line: hex(0xd6_d9e0),
        text: hex(0x2a_2e37),
        strong: hex(0x0e_1014),
        weak: hex(0x62_6977),
        accent: hex(0x2a_66dd),
        active: hex(0xc9_dbff),
        outline: hex(0xf2_7d00),
        want: hex(0x0a_8f5b),
        avoid: hex(0xd8_2c3f),
        key: hex(0xb0_7800),
        compared: hex(0x00_8fa8),
        sky: [hex(0xd5_dbe6), hex(0xe9_ecf1)],
        ground: hex(0xd0_d4dc),
        ramp: [hex(0x0f_6fe0), hex(0x63_45e0), hex(0xc9_379f), hex(0xe8_831a)],
    };

    pub fn of(dark: bool) -> &'static Self {
        if dark { &Self::DARK } else { &Self::LIGHT }
    }

    /// The colour of a value that is this share of the way from the lowest to the highest.
    pub fn ramp(&self, share: f64) -> Color32 {
        let place = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) as f32 * 3.0 };
        let low = (place as usize).min(2);
        self.ramp[low].lerp_to_gamma(self.ramp[low + 1], place - low as f32)
    }
}

/// An opaque colour at an opacity, for a picture.
pub fn tint(color: Color32, opacity: f32) -> Rgba {
    [color.r(), color.g(), color.b(), (opacity * 255.0).round() as u8]
}
