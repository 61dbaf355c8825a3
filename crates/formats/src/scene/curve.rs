//! Keyframes of a node.

use std::sync::Arc;

use nalgebra::{Quaternion, SVector, UnitQuaternion, Vector4};

use super::Transform;

/// Curves that replace the parts of a node's transform.
#[derive(Clone, Debug, Default)]
pub struct Keyframes {
    pub translation: Option<Arc<Curve<3>>>,
    /// A quaternion's x, y, z and w.
    pub rotation: Option<Arc<Curve<4>>>,
    pub scale: Option<Arc<Curve<3>>>,
}

/// A value over time. It is still before its first key and after its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<const N: usize> {
    pub interpolation: Interpolation,
    /// In seconds, never falling. There is at least one.
    pub times: Vec<f64>,
    /// One for each time; for a cubic curve, three: the slope in, the value, and the slope out.
    pub values: Vec<SVector<f64, N>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// For a rotation, the shortest turn at an even rate.
    Linear,
    Cubic,
}

impl Keyframes {
    /// `rest` gives the parts that have no curve.
    pub fn at(&self, time: f64, rest: &Transform) -> Transform {
        let vector =
            |curve: &Option<Arc<Curve<3>>>| curve.as_ref().map(|c| c.at(time, |a, b, s| a.lerp(b, s)));
        let turn =
            |curve: &Arc<Curve<4>>| UnitQuaternion::try_new(Quaternion::from(curve.at(time, slerp)), 1e-9);
        Transform {
            translation: vector(&self.translation).unwrap_or(rest.translation),
            rotation: self.rotation.as_ref().and_then(turn).unwrap_or(rest.rotation),
            scale: vector(&self.scale).unwrap_or(rest.scale),
        }
    }

    /// How far it turns between two times, in radians, by way of every key. A step is no turn.
    pub fn turn(&self, from: f64, to: f64) -> f64 {
        let Some(curve) = self.rotation.as_ref().filter(|it| it.interpolation != Interpolation::Step) else {
            return 0.0;
        };
        let later = &curve.times[curve.times.partition_point(|&time| time <= from)..];
        let times = [from].into_iter().chain(later.iter().copied().take_while(|&time| time < to)).chain([to]);
        let rotations = Vec::from_iter(times.map(|time| self.at(time, &Transform::default()).rotation));
        rotations.array_windows().map(|[a, b]| a.angle_to(b)).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.translation.is_none() && self.rotation.is_none() && self.scale.is_none()
    }

    /// Whether any curve varies. Exporters often key what stays still.
    pub fn change(&self) -> bool {
        let vectors = self.translation.iter().chain(&self.scale).any(|curve| curve.changes());
        vectors || self.rotation.iter().any(|curve| curve.changes())
    }

    /// The key times of all curves, in no order.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        let vectors = self.translation.iter().chain(&self.scale).flat_map(|curve| &curve.times);
        vectors.chain(self.rotation.iter().flat_map(|curve| &curve.times)).copied()
    }
}

impl Curve<1> {
    pub fn value(&self, time: f64) -> f64 {
        self.at(time, |from, to, share| from.lerp(to, share)).x
    }

    pub fn scaled(&self, scale: f64) -> Self {
        Self { values: self.values.iter().map(|value| value * scale).collect(), ..self.clone() }
    }
}

impl<const N: usize> Curve<N> {
    /// Straight from each key to the next.
    pub fn linear(times: Vec<f64>, values: Vec<SVector<f64, N>>) -> Self {
        Self { interpolation: Interpolation::Linear, times, values }
    }

    pub fn changes(&self) -> bool {
        let is_slope = |index: usize| self.interpolation == Interpolation::Cubic && index % 3 != 1;
        let still = |index: usize| if is_slope(index) { SVector::zeros() } else { *self.key(0) };
        self.values.iter().enumerate().any(|(index, value)| *value != still(index))
    }

    pub(crate) fn key(&self, index: usize) -> &SVector<f64, N> {
        &self.values[if self.interpolation == Interpolation::Cubic { 3 * index + 1 } else { index }]
    }

    fn at(
        &self,
        time: f64,
        blend: impl Fn(&SVector<f64, N>, &SVector<f64, N>, f64) -> SVector<f64, N>,
    ) -> SVector<f64, N> {
        // Times are stored in single precision, so a step that is meant for a frame may lie just after it.
        let slack = if self.interpolation == Interpolation::Step { time.abs() * 1e-7 } else { 0.0 };
        let after = self.times.partition_point(|&key| key <= time + slack);
        if after == 0 || after == self.times.len() {
            return *self.key(after.saturating_sub(1));
        }
        let (from, to) = (self.key(after - 1), self.key(after));
        let span = self.times[after] - self.times[after - 1];
        let s = (time - self.times[after - 1]) / span;
        match self.interpolation {
            Interpolation::Step => *from,
            Interpolation::Linear => blend(from, to, s),
            Interpolation::Cubic => {
                let (leaving, arriving) = (self.values[3 * after - 1], self.values[3 * after]);
                let slopes = (leaving * (1.0 - s) - arriving * s) * (span * s * (1.0 - s));
                from.lerp(to, s * s * (3.0 - 2.0 * s)) + slopes
            }
        }
    }
}

/// Not normalised.
fn slerp(from: &Vector4<f64>, to: &Vector4<f64>, share: f64) -> Vector4<f64> {
    let to = if from.dot(to) < 0.0 { -to } else { *to };
    let angle = 2.0 * libm::atan2((to - from).norm(), (to + from).norm());
    if angle < 1e-6 {
        return from.lerp(&to, share);
    }
    from * libm::sin(angle * (1.0 - share)) + to * libm::sin(angle * share)
}
