//! Which column of a track holds what, and in which unit.

use crate::Unit;
use crate::error::Faulty;
use crate::read::text::{is_garbled, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Time,
    Frame,
    Body,
    Position,
    Quaternion,
    Angles,
    Velocity,
    Spin,
    Gyro,
}

/// The names of a field's columns, in lower case and with only their letters. Those of a vector have the axis
/// after or before them. The first is the one that messages use.
const NAMES: [(Signal, &[&str]); 9] = [
    (Signal::Time, &["time", "t", "seconds", "timestamp"]),
    (Signal::Frame, &["frame", "framenumber"]),
    (Signal::Body, &["body"]),
    (Signal::Position, &["", "p", "pos", "position", "t", "translate", "translation", "loc", "location"]),
    (Signal::Quaternion, &["q", "quat", "quaternion"]),
    (Signal::Angles, &["r", "rot", "rotate", "rotation"]),
    (Signal::Velocity, &["v", "vel", "velocity"]),
    (Signal::Spin, &["w", "spin"]),
    (Signal::Gyro, &["g", "gyr", "gyro", "gyroscope"]),
];

impl Signal {
    fn axes(self) -> &'static [&'static str] {
        match self {
            Self::Time | Self::Frame | Self::Body => &[""],
            Self::Quaternion => &["x", "y", "z", "w"],
            _ => &["x", "y", "z"],
        }
    }

    /// The usual heading of one of its columns.
    pub fn heading(self, axis: usize) -> String {
        let name = NAMES.iter().find(|it| it.0 == self).map_or("", |it| it.1[0]);
        format!("{name}{}", self.axes()[axis])
    }

    fn has_unit(self) -> bool {
        !matches!(self, Self::Frame | Self::Body | Self::Quaternion)
    }

    /// The seconds, metres or radians in a unit, if it suits the field.
    fn factor(self, unit: &str) -> Option<f64> {
        let unit = unit.trim().to_lowercase();
        let each_second = || ["/s", "/sec"].into_iter().find_map(|it| unit.strip_suffix(it));
        let length = |unit: &str| unit.parse().ok().map(Unit::metres);
        let angle = |unit: &str| match unit {
            "°" | "deg" | "degree" | "degrees" => Some(1f64.to_radians()),
            "rad" | "radian" | "radians" => Some(1.0),
            _ => None,
        };
        match (self, unit.as_str()) {
            (Self::Time, "s" | "sec" | "second" | "seconds") => Some(1.0),
            (Self::Time, "ms") => Some(1e-3),
            (Self::Time, "us" | "µs" | "μs") => Some(1e-6),
            (Self::Time, "ns") => Some(1e-9),
            (Self::Time, _) => None,
            (Self::Position, unit) => length(unit),
            (Self::Velocity, _) => length(each_second()?),
            (Self::Angles, unit) => angle(unit),
            (Self::Spin | Self::Gyro, "dps") => angle("deg"),
            (Self::Spin | Self::Gyro, _) => angle(each_second()?),
            (Self::Frame | Self::Body | Self::Quaternion, _) => Some(1.0),
        }
    }
}

#[derive(Clone, Copy)]
pub struct CsvColumn {
    pub index: usize,
    pub field: Signal,
    pub axis: usize,
    /// To seconds, metres or radians, if the sheet states the unit.
    pub factor: Option<f64>,
}

impl CsvColumn {
    fn set_unit(&mut self, unit: &str) -> Faulty<()> {
        if !unit.is_empty() {
            let heading = self.field.heading(self.axis);
            let unknown = || malformed!("{} is no unit for `{heading}`", quoted(unit));
            self.factor = Some(self.field.factor(unit).ok_or_else(unknown)?);
        }
        Ok(())
    }
}

/// The columns that were recognised, in order of axis.
pub struct Columns(pub Vec<CsvColumn>);

impl Columns {
    /// How many cells of a row are headings.
    pub fn count(cells: &[String]) -> usize {
        cells.iter().filter(|cell| recognise(cell).is_some()).count()
    }

    pub fn new(headings: &[String]) -> Faulty<Self> {
        let mut all: Vec<CsvColumn> = Vec::new();
        let known = headings.iter().enumerate().filter_map(|(index, it)| Some((index, recognise(it)?)));
        let known: Vec<_> = known.collect();
        // Four columns that are called rotations are a quaternion's.
        let has_w = known.iter().any(|(_, it)| (it.0, it.1) == (Signal::Angles, 3));
        for (index, (field, axis, unit)) in known {
            let field = if has_w && field == Signal::Angles { Signal::Quaternion } else { field };
            if let Some(other) = all.iter().find(|it| (it.field, it.axis) == (field, axis)) {
                let [a, b] = [other.index, index].map(|at| quoted(&headings[at]));
                bail!("the columns {a} and {b} mean the same: remove one");
            }
            let mut column = CsvColumn { index, field, axis, factor: None };
            column.set_unit(unit)?;
            all.push(column);
        }
        all.sort_by_key(|column| column.axis);
        let columns = Self(all);
        for CsvColumn { field, index, .. } in &columns.0 {
            if let Some(axis) =
                (0..field.axes().len()).find(|&axis| columns.of(*field).all(|it| it.axis != axis))
            {
                let (there, missing) = (quoted(&headings[*index]), field.heading(axis));
                bail!("there is a column {there}, but no `{missing}`");
            }
        }
        Ok(columns)
    }

    /// Takes the units from the row below the headings, if that is what it holds.
    pub fn take_units(&mut self, cells: &[String]) -> Faulty<bool> {
        let unit = |column: &CsvColumn| {
            cells.get(column.index).map_or("", |it| it.trim_matches(['(', ')', '[', ']']))
        };
        let states_one = |it: &CsvColumn| it.field.has_unit() && it.field.factor(unit(it)).is_some();
        let is_units = self.0.iter().any(states_one);
        for column in self.0.iter_mut().filter(|_| is_units) {
            column.set_unit(unit(column))?;
        }
        Ok(is_units)
    }

    /// A unit that is stated for one column of a vector holds for the others, unless they state their own.
    pub fn share_units(&mut self) -> Faulty<()> {
        for at in 0..self.0.len() {
            let CsvColumn { field, axis, factor: None, .. } = self.0[at] else { continue };
            let stated = Vec::from_iter(self.of(field).filter_map(|column| column.factor));
            if stated.iter().any(|&factor| factor != stated[0]) {
                let heading = field.heading(axis);
                bail!("`{heading}` has no unit, and those beside it have two: state its own");
            }
            self.0[at].factor = stated.first().copied();
        }
        Ok(())
    }

    pub fn of(&self, field: Signal) -> impl Iterator<Item = &CsvColumn> {
        self.0.iter().filter(move |column| column.field == field)
    }

    pub fn has(&self, field: Signal) -> bool {
        self.of(field).next().is_some()
    }
}

/// The field, axis and unit of a heading such as `Position X (cm)` or `time_ms`.
fn recognise(heading: &str) -> Option<(Signal, usize, &str)> {
    let named = |name: &str| {
        let name: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        NAMES.iter().find_map(|&(field, names)| {
            let axes = if field == Signal::Angles { Signal::Quaternion.axes() } else { field.axes() };
            let stems = |axis: &str| [name.strip_suffix(axis), name.strip_prefix(axis)];
            let is_it = |axis: &&str| stems(axis).iter().flatten().any(|stem| names.contains(stem));
            Some((field, axes.iter().position(is_it)?))
        })
    };
    let (name, unit) = heading.split_once(['(', '[']).unwrap_or((heading, ""));
    let suffixed = || {
        let (name, unit) = heading.rsplit_once(['_', ' '])?;
        named(name)
            .filter(|(field, _)| field.has_unit() && (field.factor(unit).is_some() || is_garbled(unit)))
            .zip(Some(unit))
    };
    let ((field, axis), unit) = named(name).zip(Some(unit.trim_end_matches([')', ']']))).or_else(suffixed)?;
    Some((field, axis, unit))
}
