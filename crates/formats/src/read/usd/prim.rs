//! A composed prim, and the values of its properties.

use std::rc::Rc;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use rustc_hash::FxHashSet;

use super::compose::PrimIndex;
use super::layer::{Fields, ListItem, Name, Stored, UsdLayer, UsdValue};
use super::site::Opinion;
use crate::FilePlace;
use crate::error::{Fault, Faulty, Locate};
use crate::read::check_coordinates;
use crate::read::text::quoted;

pub struct Prim {
    pub index: PrimIndex,
    pub type_name: Name,
    /// Its applied API schemas.
    pub schemas: Vec<Name>,
    pub is_instance: bool,
    opinions: Vec<Opinion>,
    /// The stage's first moment, in seconds. What cannot be animated here is read as it is then.
    start: f64,
}

/// The strongest opinion of an attribute's value.
pub struct Attribute<'a> {
    pub layer: &'a UsdLayer,
    /// In the stage's seconds, rising. A value that is not animated has one.
    pub samples: Vec<(f64, Stored)>,
    start: f64,
}

impl Attribute<'_> {
    fn first(&self) -> &Stored {
        &self.samples[self.samples.partition_point(|sample| sample.0 <= self.start).saturating_sub(1)].1
    }

    /// At the stage's first moment.
    pub fn value(&self) -> Faulty<Rc<UsdValue>> {
        self.layer.value(self.first())
    }

    pub fn all(&self) -> Faulty<Vec<(f64, Rc<UsdValue>)>> {
        self.samples.iter().map(|(time, stored)| Ok((*time, self.layer.value(stored)?))).collect()
    }

    /// Attributes with the same identity have the same value, as do those of all references to one asset.
    pub fn identity(&self) -> [u64; 2] {
        let place = match self.first() {
            Stored::Value(value) => Rc::as_ptr(value).addr() as u64,
            Stored::Text(at, _) => *at as u64,
            Stored::Packed(packed) => *packed,
        };
        [std::ptr::from_ref(self.layer).addr() as u64, place]
    }
}

impl Prim {
    pub fn new(index: PrimIndex, start: f64) -> Faulty<Self> {
        let opinions = index.site.opinions();
        let mut prim = Self {
            index,
            type_name: Name::default(),
            schemas: Vec::new(),
            is_instance: false,
            opinions,
            start,
        };
        for opinion in prim.opinions.iter().rev() {
            let name = opinion.layer.field(&opinion.spec().fields, "typeName")?;
            let name = name.as_deref().and_then(|it| it.words().first()).filter(|name| !name.is_empty());
            prim.type_name = name.unwrap_or(&prim.type_name).clone();
        }
        prim.schemas = prim.listed("apiSchemas")?;
        prim.is_instance = prim.index.site.is_instance()?;
        Ok(prim)
    }

    pub fn path(&self) -> &str {
        &self.index.site.path
    }

    pub fn name(&self) -> &str {
        self.path().rsplit('/').next().unwrap_or_default()
    }

    /// Says that a fault lies with this prim.
    pub fn blame(&self, fault: Fault) -> Fault {
        fault.at(|| FilePlace::Item(format!("prim {}", self.path())))
    }

    pub fn has_schema(&self, name: &str) -> bool {
        self.schemas.iter().any(|it| &**it == name)
    }

    /// Whether any layer speaks of it.
    pub fn exists(&self) -> bool {
        !self.opinions.is_empty()
    }

    pub fn has_metadata(&self, field: &str) -> bool {
        self.opinions.iter().any(|it| it.spec().fields.get(field).is_some())
    }

    pub fn metadata(&self, field: &str) -> Faulty<Option<Rc<UsdValue>>> {
        self.opinions.iter().find_map(|it| Some(it.layer.value(it.spec().fields.get(field)?))).transpose()
    }

    /// Metadata that layers edit as a list.
    pub fn listed(&self, field: &str) -> Faulty<Vec<Name>> {
        let mut list = Vec::new();
        for opinion in self.opinions.iter().rev() {
            if let Some(UsdValue::Edits(edits)) =
                opinion.layer.field(&opinion.spec().fields, field)?.as_deref()
            {
                edits.apply(&mut list, |item| Some((item.clone(), ())));
            }
        }
        Ok(list.into_iter().map(|(item, ())| item.word).collect())
    }

    /// Whether it is a `def`, and is active. A class that it merely inherits does not make it one.
    pub fn is_present(&self) -> Faulty<bool> {
        for opinion in &self.opinions {
            match opinion.layer.field(&opinion.spec().fields, "specifier")?.as_deref().map(UsdValue::numbers)
            {
                Some([0.0]) => return self.is_active(),
                Some([2.0]) if !opinion.is_inherited() => break,
                _ => {}
            }
        }
        Ok(false)
    }

    pub fn is_active(&self) -> Faulty<bool> {
        Ok(self.metadata("active")?.is_none_or(|it| it.numbers() != [0.0]))
    }

    /// Those of weaker layers come first.
    pub fn children(&self) -> Vec<Name> {
        let mut seen = FxHashSet::default();
        let all = self.opinions.iter().rev().flat_map(|it| &it.spec().children);
        all.filter(|&name| seen.insert(name)).cloned().collect()
    }

    /// The variants that a set has.
    pub fn variants(&self, set: &str) -> Vec<&str> {
        let keys = self.opinions.iter().flat_map(|it| it.spec().below.keys());
        let name = |key| str::strip_prefix(key, '{')?.strip_prefix(set)?.strip_prefix('=')?.strip_suffix('}');
        let mut names = Vec::from_iter(keys.filter_map(|key| name(key)).filter(|name| !name.is_empty()));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn property(&self, name: &str) -> impl DoubleEndedIterator<Item = (&Opinion, &Fields)> {
        self.opinions.iter().filter_map(move |it| Some((it, it.spec().properties.get(name)?)))
    }

    pub fn has_property_in(&self, namespace: &str) -> bool {
        self.opinions.iter().any(|it| it.spec().properties.keys().any(|name| name.starts_with(namespace)))
    }

    pub fn has_spline(&self, name: &str) -> bool {
        self.property(name).any(|(_, fields)| fields.get("spline").is_some())
    }

    /// A word in a property's metadata, such as its `interpolation`.
    pub fn note_on(&self, name: &str, field: &str) -> Faulty<Option<Name>> {
        let value = self.property(name).find_map(|(it, fields)| Some(it.layer.value(fields.get(field)?)));
        Ok(value.transpose()?.and_then(|it| it.words().first().cloned()))
    }

    /// A relationship's targets, or an attribute's connections, as paths of the stage.
    pub fn targets(&self, name: &str) -> Faulty<Vec<Name>> {
        let mut list = Vec::new();
        for (opinion, fields) in self.property(name).rev() {
            let Some(stored) = fields.get("targetPaths").or(fields.get("connectionPaths")) else { continue };
            if let UsdValue::Edits(edits) = &*opinion.layer.value(stored)? {
                let adopt =
                    |it: &ListItem| Some(ListItem { path: opinion.in_stage(&it.path)?.into(), ..it.clone() });
                edits.apply(&mut list, |item| Some((adopt(item)?, ())));
            }
        }
        Ok(list.into_iter().map(|(item, ())| item.path).filter(|path| !path.is_empty()).collect())
    }

    /// `None` if it has no value.
    pub fn attribute(&self, name: &str) -> Faulty<Option<Attribute<'_>>> {
        for (Opinion { layer, retime, .. }, fields) in self.property(name) {
            let mut samples = match (layer.field(fields, "timeSamples")?.as_deref(), fields.get("default")) {
                (Some(UsdValue::Samples(samples)), _) if !samples.is_empty() => samples.clone(),
                (_, Some(stored)) => vec![(0.0, stored.clone())],
                _ => continue,
            };
            samples.retain(|sample| !sample.1.is_blocked());
            samples.iter_mut().for_each(|sample| sample.0 = retime.apply(sample.0 / layer.rate));
            if !samples.is_sorted_by_key(|it| it.0)
                || check_coordinates(samples.iter().map(|it| &it.0)).is_err()
            {
                return Err(layer.blame(malformed!("the times of {} are not rising numbers", quoted(name))));
            }
            return Ok((!samples.is_empty()).then_some(Attribute { layer, samples, start: self.start }));
        }
        Ok(None)
    }

    pub fn value(&self, name: &str) -> Faulty<Option<Rc<UsdValue>>> {
        self.attribute(name)?.map(|it| it.value()).transpose()
    }

    pub fn word(&self, name: &str) -> Faulty<Option<Name>> {
        Ok(self.value(name)?.and_then(|it| it.words().first().cloned()))
    }

    /// They may be infinite, as USD has it where there is no limit.
    pub fn numbers<const N: usize>(&self, name: &str) -> Faulty<Option<[f64; N]>> {
        let Some(value) = self.value(name)? else { return Ok(None) };
        let numbers =
            <[f64; N]>::try_from(value.numbers()).ok().filter(|it| !it.iter().any(|it| it.is_nan()));
        numbers.map(Some).ok_or_else(|| malformed!("{} must be {N} numbers", quoted(name)))
    }

    /// `None` if it is infinite, too.
    pub fn number(&self, name: &str) -> Faulty<Option<f64>> {
        Ok(self.numbers(name)?.filter(|it| check_coordinates(it).is_ok()).map(|[number]| number))
    }

    pub fn vector(&self, name: &str) -> Faulty<Option<Vector3<f64>>> {
        Ok(self.numbers::<3>(name)?.filter(|it| check_coordinates(it).is_ok()).map(Vector3::from))
    }

    pub fn flag(&self, name: &str, default: bool) -> Faulty<bool> {
        Ok(self.number(name)?.map_or(default, |it| it != 0.0))
    }

    pub fn rotation(&self, name: &str) -> Faulty<UnitQuaternion<f64>> {
        Ok(self.numbers::<4>(name)?.map(|wxyz| quaternion(&wxyz)).unwrap_or_default())
    }
}

/// From four numbers, the real part first. One of no length is no turn.
pub fn quaternion(wxyz: &[f64]) -> UnitQuaternion<f64> {
    let quaternion = Quaternion::new(wxyz[0], wxyz[1], wxyz[2], wxyz[3]);
    UnitQuaternion::try_new(quaternion, 1e-9).filter(|_| quaternion.norm().is_finite()).unwrap_or_default()
}
