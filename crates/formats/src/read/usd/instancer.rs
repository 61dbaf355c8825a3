//! The points of a PointInstancer.

use std::rc::Rc;
use std::sync::Arc;

use nalgebra::{SVector, UnitQuaternion, Vector3};
use rustc_hash::FxHashSet;

use super::layer::{Name, UsdValue};
use super::prim::{Prim, quaternion};
use super::stage::UsdStage;
use super::xform::curve;
use crate::error::{Faulty, within_limit};
use crate::read::check_coordinates;
use crate::scene::MAX_NODES;
use crate::{Curve, Keyframes, Transform};

pub struct InstancerPoint {
    pub transform: Transform,
    pub keyframes: Keyframes,
    /// The path of what it shows. `None` if it is hidden.
    pub prototype: Option<Name>,
}

/// One of an instancer's arrays, with a value for every point.
struct PointArray {
    first: Rc<UsdValue>,
    /// Empty unless it is animated.
    samples: Vec<(f64, Rc<UsdValue>)>,
    times: Vec<f64>,
    width: usize,
}

impl PointArray {
    fn read(
        stage: &mut UsdStage,
        prim: &Prim,
        name: &str,
        width: usize,
        count: usize,
    ) -> Faulty<Option<Self>> {
        let Some(attribute) = prim.attribute(name)? else { return Ok(None) };
        let (first, mut samples) = (attribute.value()?, Vec::new());
        if first.numbers().is_empty() {
            return Ok(None);
        }
        ensure!(
            first.numbers().len() == width * count,
            "its `{name}` are not as many as its {count} `protoIndices`"
        );
        if attribute.samples.len() > 1 {
            stage.composer.library.budget.spend_keys(attribute.samples.len() * count / 3)?;
            samples = attribute.all()?;
        }
        if samples.iter().any(|sample| sample.1.numbers().len() != width * count) {
            stage.note("a PointInstancer that gains or loses points is read as it is on the first frame");
            samples.clear();
        }
        samples.iter().map(|it| &it.1).chain([&first]).try_for_each(|it| check_coordinates(it.numbers()))?;
        Ok(Some(Self { first, times: samples.iter().map(|sample| sample.0).collect(), samples, width }))
    }

    fn of<const N: usize>(
        &self,
        point: usize,
        make: fn(&[f64]) -> SVector<f64, N>,
    ) -> (SVector<f64, N>, Option<Arc<Curve<N>>>) {
        let own = |all: &UsdValue| make(&all.numbers()[point * self.width..][..self.width]);
        (own(&self.first), curve(&self.times, self.samples.iter().map(|sample| own(&sample.1))))
    }
}

pub fn read(stage: &mut UsdStage, prim: &Prim) -> Faulty<Vec<InstancerPoint>> {
    let Some(choices) = prim.value("protoIndices")? else { return Ok(Vec::new()) };
    let (prototypes, count) = (prim.targets("prototypes")?, choices.numbers().len());
    within_limit(count, MAX_NODES, "points in a PointInstancer: leave it out with `without`")?;
    let mut array = |name: &str, width: usize| PointArray::read(stage, prim, name, width, count);
    let (positions, scales) = (array("positions", 3)?, array("scales", 3)?);
    let orientations = match array("orientationsf", 4)? {
        None => array("orientations", 4)?,
        precise => precise,
    };
    let ids = prim.value("ids")?;
    let mut hidden =
        FxHashSet::from_iter(prim.listed("inactiveIds")?.iter().filter_map(|it| it.parse::<i64>().ok()));
    // Like a prim, a point is hidden only if it never shows.
    let invisible = prim.attribute("invisibleIds")?.map(|it| it.all()).transpose()?.unwrap_or_default();
    let sets = invisible.iter().map(|it| FxHashSet::from_iter(it.1.numbers().iter().map(|&id| id as i64)));
    hidden.extend(sets.reduce(|always, now| &always & &now).unwrap_or_default());

    let point = |(index, &choice): (usize, &f64)| {
        let prototype = prototypes.get(choice as usize).filter(|_| choice >= 0.0);
        let prototype =
            prototype.ok_or_else(|| malformed!("it has no prototype {choice}, only {}", prototypes.len()))?;
        let id = ids.as_ref().and_then(|it| it.numbers().get(index)).map_or(index as i64, |&id| id as i64);
        let (mut transform, mut keyframes) = (Transform::default(), Keyframes::default());
        if let Some(positions) = &positions {
            (transform.translation, keyframes.translation) = positions.of(index, Vector3::from_column_slice);
        }
        if let Some(scales) = &scales {
            (transform.scale, keyframes.scale) = scales.of(index, Vector3::from_column_slice);
        }
        if let Some(orientations) = &orientations {
            let (first, keys) = orientations.of(index, |wxyz| quaternion(wxyz).coords);
            (transform.rotation, keyframes.rotation) = (UnitQuaternion::new_unchecked(first.into()), keys);
        }
        Ok(InstancerPoint {
            transform,
            keyframes,
            prototype: (!hidden.contains(&id)).then(|| prototype.clone()),
        })
    };
    choices.numbers().iter().enumerate().map(point).collect()
}
