//! One value, read as the type that its key calls for.

mod table;

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::str::FromStr;

use manyworlds_formats::{Color, Warning};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use toml::de::{DeTable, DeValue};

pub(crate) use self::table::Table;
use self::table::{Contents, path_to, within};
use super::{Result, TomlText, shortened, suggest};
use crate::keys::{self, KeySpec, ValueType};
use crate::{Diagnostic, limits};

#[derive(Clone)]
pub(crate) struct Value<'a> {
    pub(super) document: TomlText<'a>,
    pub(super) raw: &'a DeValue<'a>,
    pub offset: usize,
    /// As in [`Table`]. The items of a list go by the list's.
    pub(super) path: String,
    pub(super) owner: Rc<str>,
    /// Its key, and the declarations of the table that has that key.
    pub(super) name: &'a str,
    pub(super) siblings: Rc<[KeySpec]>,
}

impl<'a> Value<'a> {
    /// A message about this value. `what` follows its name.
    pub fn error(&self, what: impl AsRef<str>) -> Diagnostic {
        self.remark(format!("`{}`{} {}", self.path, within(&self.owner), what.as_ref())).worded(format!(
            "{} {}",
            crate::note::label(&self.siblings, self.name),
            what.as_ref()
        ))
    }

    /// A message at this value's place, which names its own subject.
    pub fn remark(&self, message: String) -> Diagnostic {
        self.document.at(self.offset, message)
    }

    /// What the reader of the file that it names had to say.
    pub fn passed_on(&self, warning: &Warning) -> Diagnostic {
        Diagnostic { is_refusal: warning.is_refusal, ..self.remark(warning.to_string()) }
    }

    /// Says what it should have been, and what it is.
    pub fn expected(&self, what: impl AsRef<str>) -> Diagnostic {
        let found = match self.raw {
            DeValue::String(text) => format!("{:?}", shortened(text)),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.error(format!("must be {}, not {found}", what.as_ref()))
    }

    pub fn is_first_edition(&self) -> bool {
        self.document.is_first_edition
    }

    pub fn is_list(&self) -> bool {
        self.raw.is_array()
    }

    pub fn is_table(&self) -> bool {
        self.raw.is_table()
    }

    /// Whether it is a table with this key.
    pub fn has(&self, key: &str) -> bool {
        self.raw.as_table().is_some_and(|table| table.contains_key(key))
    }

    pub fn as_text(&self) -> Option<&'a str> {
        self.raw.as_str()
    }

    /// Whether it is this word, in any case.
    pub fn is_word(&self, word: &str) -> bool {
        self.as_text().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    pub fn text(&self) -> Result<&'a str> {
        self.as_text()
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.expected("some text, in quotes"))
    }

    pub fn flag(&self) -> Result<bool> {
        self.raw.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// One of a few words, in any case.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let chosen = options.iter().find(|(word, _)| self.is_word(word)).map(|&(_, it)| it);
        chosen.ok_or_else(|| {
            let help = suggest(text, options.iter().map(|&(word, _)| word));
            self.error(format!("cannot be {:?}", shortened(text))).help(help)
        })
    }

    /// The types that its key is declared with.
    fn types(&self) -> impl Iterator<Item = ValueType> {
        keys::forms(&self.siblings, self.name).map(|key| key.value)
    }

    pub(super) fn inner_keys(&self) -> Vec<KeySpec> {
        keys::inside(&self.siblings, self.name)
    }

    pub(super) fn raw_table(&self) -> Result<&'a DeTable<'a>> {
        self.raw.as_table().ok_or_else(|| self.expected("a table, in braces"))
    }

    /// With the keys that are declared for it. Any other is refused.
    pub fn table(&self) -> Result<Table<'a>> {
        self.table_of(self.inner_keys().into())
    }

    pub(super) fn table_of(&self, keys: Rc<[KeySpec]>) -> Result<Table<'a>> {
        let contents = match self.raw.as_table() {
            Some(raw) => Contents::Full(raw),
            None if self.types().any(|it| matches!(it, ValueType::ShortTable(_))) => {
                Contents::Short(self.clone())
            }
            None => return Err(self.expected(format!("a table, {{ {} }}", keys::names(&keys).join(", ")))),
        };
        let Self { document, offset, path, owner, .. } = self.clone();
        Table { document, contents, keys, offset, path, owner }.checked()
    }

    /// The keys and values of a table whose keys are names, in the file's order.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        let mut entries = Vec::from_iter(self.raw_table()?.iter().map(|(name, raw)| {
            let (name, offset) = (&**name.get_ref(), raw.span().start);
            (name, Self { raw: raw.get_ref(), offset, path: path_to(&self.path, name), ..self.clone() })
        }));
        entries.sort_by_key(|(_, value)| value.offset);
        Ok(entries)
    }

    pub fn list(&self, lengths: RangeInclusive<usize>) -> Result<Vec<Self>> {
        let items = self.raw.as_array().filter(|items| lengths.contains(&items.len()));
        let items = items.ok_or_else(|| match lengths.into_inner() {
            (least, most) if least == most => self.expected(format!("a list of {most}")),
            (least, most) => self.expected(format!("a list of {least} to {most}")),
        })?;
        Ok(items
            .iter()
            .map(|raw| Self { raw: raw.get_ref(), offset: raw.span().start, ..self.clone() })
            .collect())
    }

    /// The items of a list, or else the value alone.
    pub fn one_or_more(&self, most: usize) -> Result<Vec<Self>> {
        if self.is_list() { self.list(1..=most) } else { Ok(vec![self.clone()]) }
    }

    pub fn array<T: Copy + Default, const N: usize>(
        &self,
        read: impl Fn(&Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = self.list(N..=N).map_err(|error| match self.raw.as_array() {
            Some(items) if items.len() > N => error.help("write a decimal with a point: 1.5"),
            _ => error,
        })?;
        let mut array = [T::default(); N];
        for (place, item) in array.iter_mut().zip(&items) {
            *place = read(item)?;
        }
        Ok(array)
    }

    pub fn number(&self) -> Result<f64> {
        let number = match self.raw {
            DeValue::Integer(it) => i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64),
            DeValue::Float(it) => it.as_str().parse().ok(),
            _ => return Err(self.expected("a number")),
        };
        // Adding 0 turns −0 into 0, so that the two spellings make one shot.
        number.filter(|it| it.is_finite()).map(|it| it + 0.0).ok_or_else(|| self.expected("a finite number"))
    }

    pub fn within(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let number = self.number()?;
        match range.into_inner() {
            (least, _) if least > 0.0 && number <= 0.0 => Err(self.expected("positive")),
            (least, _) if number < least => Err(self.expected(format!("at least {least}"))),
            (_, most) if number > most => Err(self.expected(format!("at most {most}"))),
            _ => Ok(number),
        }
    }

    /// A number within its key's declared range, with degrees turned into radians.
    pub fn amount(&self) -> Result<f64> {
        let Some((value, spec)) = self.types().find_map(|it| Some((it, it.number_spec()?))) else {
            return self.signed();
        };
        let number = self.within(spec.range[0]..=spec.range[1])?;
        if matches!(value, ValueType::Whole(_)) && number.fract() != 0.0 {
            return Err(self.expected("a whole number"));
        }
        Ok(spec.to_si(number))
    }

    /// Three of those, or one for all axes if its key allows that.
    pub fn amounts(&self) -> Result<Vector3<f64>> {
        match self.types().next() {
            Some(ValueType::Number(_)) => self.amount().map(Vector3::repeat),
            Some(ValueType::PerAxis(_)) if !self.is_list() => self.amount().map(Vector3::repeat),
            _ => self.array(Self::amount).map(Vector3::from),
        }
    }

    pub fn whole(&self, range: RangeInclusive<i32>) -> Result<i32> {
        let number = self.within(f64::from(*range.start())..=f64::from(*range.end()))?;
        if number.fract() == 0.0 { Ok(number as i32) } else { Err(self.expected("a whole number")) }
    }

    /// A coordinate, a speed or the like, of either sign.
    pub fn signed(&self) -> Result<f64> {
        self.within(-limits::COORDINATE..=limits::COORDINATE)
    }

    /// A coefficient or a limit.
    pub fn unsigned(&self) -> Result<f64> {
        self.within(0.0..=limits::COORDINATE)
    }

    pub fn vector(&self) -> Result<Vector3<f64>> {
        self.array(Self::signed).map(Vector3::from)
    }

    /// `[least, most]`.
    pub fn interval(&self, read: impl Fn(&Self) -> Result<f64>) -> Result<[f64; 2]> {
        let [least, most] = self.array(read)?;
        if least > most {
            return Err(self.error("has its ends the wrong way round").help("put the lesser first"));
        }
        Ok([least, most])
    }

    /// `"+y"`, `"-X"`, `"z"` or three numbers, as a unit vector.
    pub fn direction(&self) -> Result<Vector3<f64>> {
        if self.is_list() {
            return self
                .vector()?
                .try_normalize(1e-12)
                .ok_or_else(|| self.error("has no direction: it is all zeros"));
        }
        let text = self.as_text().unwrap_or_default().trim().to_lowercase();
        let (sign, letter) = match text.strip_prefix(['-', '−']) {
            Some(letter) => (-1.0, letter),
            None => (1.0, text.strip_prefix('+').unwrap_or(&text)),
        };
        let axis = ["x", "y", "z"].iter().position(|&it| it == letter.trim());
        let axis = axis.ok_or_else(|| self.expected("an axis, such as \"+y\", \"-x\" or [1, 1, 0]"))?;
        Ok(Vector3::ith(axis, sign))
    }

    /// Degrees about the fixed X, Y and Z axes in that order, or a quaternion.
    pub fn rotation(&self) -> Result<UnitQuaternion<f64>> {
        let expected = || self.expected("three angles, or a quaternion [x, y, z, w] of length 1");
        let items = self.list(3..=4).map_err(|_| expected())?;
        if items.len() == 3 {
            let angles = self.vector()?.map(f64::to_radians);
            return Ok(UnitQuaternion::from_euler_angles(angles.x, angles.y, angles.z));
        }
        // A loose test: it passes [0, 1, 0, 1], and stops an axis and angle, or three angles with a decimal comma.
        let quaternion = Quaternion::from(self.array::<_, 4>(Self::number)?);
        let plausible = quaternion.coords.amax() < 1.01 && quaternion.norm() > 0.5;
        plausible.then(|| UnitQuaternion::new_normalize(quaternion)).ok_or_else(expected)
    }

    /// `"#rgb"` or `"#rrggbb"`.
    pub fn color(&self) -> Result<Color> {
        let text = self.as_text().unwrap_or_default().trim().trim_start_matches('#');
        let digits: Option<Vec<u8>> = text.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[red, green, blue]) => Ok([red, green, blue].map(|digit| digit * 17)),
            Some(digits) if digits.len() == 6 => Ok([0, 2, 4].map(|at| digits[at] * 16 + digits[at + 1])),
            _ => Err(self.expected("a colour, such as \"#e0a030\"")),
        }
    }

    /// A word that its type reads, and whose error says what is allowed.
    pub fn parsed<T: FromStr<Err = String>>(&self) -> Result<T> {
        self.text()?.parse().map_err(|help| self.error("is not known").help(help))
    }
}
