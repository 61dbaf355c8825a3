//! Units of length and up axes, and the change between them.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::str::FromStr;

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3};

/// FBX measures a camera's film in inches.
pub(crate) const MILLIMETRES_AN_INCH: f64 = 25.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Metres,
    Centimetres,
    Millimetres,
    Inches,
    Feet,
}

impl Unit {
    pub const ALL: [Self; 5] = [Self::Metres, Self::Centimetres, Self::Millimetres, Self::Inches, Self::Feet];

    /// The length of one unit.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Centimetres => 0.01,
            Self::Millimetres => 0.001,
            Self::Inches => 0.0254,
            Self::Feet => 0.3048,
        }
    }

    /// The symbol first.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Metres => &["m", "metre", "metres", "meter", "meters"],
            Self::Centimetres => &["cm", "centimetre", "centimetres", "centimeter", "centimeters"],
            Self::Millimetres => &["mm", "millimetre", "millimetres", "millimeter", "millimeters"],
            Self::Inches => &["in", "inch", "inches"],
            Self::Feet => &["ft", "foot", "feet"],
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spellings()[0])
    }
}

impl FromStr for Unit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let word = text.trim().to_lowercase();
        let unit = Self::ALL.into_iter().find(|unit| unit.spellings().contains(&word.as_str()));
        unit.ok_or_else(|| format!("`{text}` is not a unit: use m, cm, mm, in or ft"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

impl fmt::Display for UpAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Y { "Y" } else { "Z" })
    }
}

impl FromStr for UpAxis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().trim_start_matches('+') {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err(format!("`{text}` is not an up axis: use y or z")),
        }
    }
}

/// The unit and up axis of a file's numbers. The default is the standard one: metres, with Y up.
///
/// With Z up, the standard point (x, y, z) is written (x, −z, y), as Blender and USD have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Space {
    pub unit: Unit,
    pub up: UpAxis,
}

impl Space {
    /// Takes a point of this space to the standard one.
    pub fn to_standard(self) -> Matrix3<f64> {
        self.axes().transpose() * self.unit.metres()
    }

    /// Takes a standard point to this space.
    pub fn to_file(self) -> Matrix3<f64> {
        self.axes() * self.units_a_metre()
    }

    pub(crate) fn units_a_metre(self) -> f64 {
        1.0 / self.unit.metres()
    }

    fn axes(self) -> Matrix3<f64> {
        match self.up {
            UpAxis::Y => Matrix3::identity(),
            UpAxis::Z => Matrix3::new(1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0),
        }
    }

    /// The turn that takes standard directions to this space's.
    pub(crate) fn turn(self) -> UnitQuaternion<f64> {
        match self.up {
            UpAxis::Y => UnitQuaternion::identity(),
            UpAxis::Z => {
                UnitQuaternion::new_unchecked(Quaternion::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0))
            }
        }
    }

    /// Components are moved, not multiplied, so that no bit changes.
    pub(crate) fn direction(self, v: &Vector3<f64>) -> Vector3<f64> {
        match self.up {
            UpAxis::Y => *v,
            UpAxis::Z => Vector3::new(v.x, 0.0 - v.z, v.y),
        }
    }

    pub(crate) fn point(self, v: &Vector3<f64>) -> Vector3<f64> {
        self.direction(v) * self.units_a_metre()
    }

    /// The same turn, for a body whose own axes are converted too.
    pub(crate) fn rotation(self, q: &UnitQuaternion<f64>) -> UnitQuaternion<f64> {
        UnitQuaternion::new_unchecked(Quaternion::from_parts(q.w, self.direction(&q.imag())))
    }
}

/// What a file says of its own numbers. Most formats say nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StatedSpace {
    /// The length of one unit, which is above zero.
    pub metres: Option<f64>,
    pub up: Option<UpAxis>,
    /// The turn to the standard axes, in a file that says more than which is up.
    pub axes: Option<Matrix3<f64>>,
}

impl StatedSpace {
    /// Takes a point of this space to the standard one.
    pub fn to_standard(self) -> Matrix3<f64> {
        let usual = || Space { unit: Unit::Metres, up: self.up.unwrap_or_default() }.to_standard();
        self.axes.unwrap_or_else(usual) * self.metres.unwrap_or(1.0)
    }
}

/// The unit and up axis that an export is asked for. What is left open is the standard one, or in a BVH file
/// the skeleton's own. An FBX file's unit is the centimetre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conversion {
    pub unit: Option<Unit>,
    pub up: Option<UpAxis>,
}

impl Conversion {
    pub fn space(self) -> Space {
        Space { unit: self.unit.unwrap_or_default(), up: self.up.unwrap_or_default() }
    }
}

impl From<Space> for Conversion {
    fn from(space: Space) -> Self {
        Self { unit: Some(space.unit), up: Some(space.up) }
    }
}
