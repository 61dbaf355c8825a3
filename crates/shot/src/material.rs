//! Named materials. The values are this project's own choice, as typical of dry, everyday things.

use manyworlds_physics::{Combine, Material};

#[derive(Clone, Copy)]
pub(crate) struct NamedMaterial {
    /// In kg/m³.
    pub density: f64,
    pub material: Material,
}

const fn named(density: f64, friction: f64, bounce: f64, rolling_resistance: f64) -> NamedMaterial {
    NamedMaterial {
        density,
        material: Material { friction, bounce, rolling_resistance, ..Material::DEFAULT },
    }
}

impl NamedMaterial {
    /// Anything slides on it, however rough.
    const fn slippery(mut self) -> Self {
        self.material.friction_combine = Some(Combine::Min);
        self
    }

    /// It is the softer of a pair that gives way, and so decides the bounce.
    const fn soft(mut self, rule: Combine) -> Self {
        self.material.bounce_combine = Some(rule);
        self
    }
}

pub(crate) const NAMED: [(&str, NamedMaterial); 14] = [
    ("aluminium", named(2700.0, 0.45, 0.5, 0.01)),
    ("cardboard", named(200.0, 0.5, 0.15, 0.04)),
    ("ceramic", named(2400.0, 0.4, 0.55, 0.01)),
    ("clay", named(1800.0, 0.8, 0.0, 0.1).soft(Combine::Min)),
    ("cloth", named(300.0, 0.6, 0.05, 0.04).soft(Combine::Min)),
    ("concrete", named(2300.0, 0.7, 0.3, 0.025)),
    ("foam", named(50.0, 0.7, 0.3, 0.06)),
    ("glass", named(2500.0, 0.35, 0.65, 0.008)),
    ("ice", named(917.0, 0.03, 0.2, 0.005).slippery()),
    ("plastic", named(1100.0, 0.35, 0.5, 0.02)),
    ("rubber", named(1100.0, 0.9, 0.8, 0.03).soft(Combine::Max)),
    ("steel", named(7850.0, 0.4, 0.6, 0.008)),
    ("stone", named(2600.0, 0.6, 0.35, 0.025)),
    ("wood", named(700.0, 0.45, 0.4, 0.02)),
];
