//! A prim's stack of transform operations, as one transform with keyframes.

use std::rc::Rc;
use std::sync::Arc;

use nalgebra::{Matrix4, Rotation3, SVector, UnitQuaternion, Vector3};

use super::layer::UsdValue;
use super::prim::{Prim, quaternion};
use super::stage::UsdStage;
use crate::error::{Faulty, within_limit};
use crate::read::check_coordinates;
use crate::read::text::quoted;
use crate::scene::square_axes;
use crate::{Curve, Keyframes, Transform, split_rigid};

/// How far keyframes may stray from the operations: in metres, and as a share of an axis's length.
const TOLERANCE: f64 = 2e-5;

/// How often a frame may be halved to get within that.
const HALVINGS: usize = 3;

const MOST_OPERATIONS: usize = 64;

#[derive(Default)]
pub struct PrimTransform {
    pub transform: Transform,
    pub keyframes: Keyframes,
    /// If it shears, the turn that comes before `transform`. Together they can say any matrix.
    pub first_turn: Option<UnitQuaternion<f64>>,
    pub is_detached: bool,
    pub has_operations: bool,
}

/// A rotation's axes are listed in the order in which they apply.
enum OperationKind {
    Translate(Vec<usize>),
    Scale(Vec<usize>),
    Rotate(Vec<usize>),
    Orient,
    Matrix,
}

impl OperationKind {
    fn named(name: &str) -> Option<Self> {
        let axes = |letters: &str| {
            let letters = if letters.is_empty() { "XYZ" } else { letters };
            let axes: Option<Vec<_>> = letters.chars().map(|letter| "XYZ".find(letter)).collect();
            axes.filter(|axes| matches!(axes.len(), 1 | 3))
        };
        match name.strip_prefix("xformOp:")?.split(':').next()? {
            "orient" => Some(Self::Orient),
            "transform" => Some(Self::Matrix),
            word => match (word.strip_prefix("translate"), word.strip_prefix("scale")) {
                (Some(letters), _) => axes(letters).map(Self::Translate),
                (_, Some(letters)) => axes(letters).map(Self::Scale),
                _ => axes(word.strip_prefix("rotate")?).map(Self::Rotate),
            },
        }
    }

    fn width(&self) -> usize {
        match self {
            Self::Translate(axes) | Self::Scale(axes) | Self::Rotate(axes) => axes.len(),
            Self::Orient => 4,
            Self::Matrix => 16,
        }
    }
}

struct Operation {
    kind: OperationKind,
    is_inverted: bool,
    /// In seconds. Each has as many numbers as the kind needs.
    samples: Vec<(f64, Rc<UsdValue>)>,
}

impl Operation {
    fn around(&self, time: f64) -> (&[f64], &[f64], f64) {
        let (from, to, share) = samples_around(&self.samples, time);
        (from.numbers(), to.numbers(), share)
    }

    fn values(&self, time: f64) -> Vec<f64> {
        let (from, to, share) = self.around(time);
        from.iter().zip(to).map(|(a, b)| a + (b - a) * share).collect()
    }

    fn matrix(&self, time: f64) -> Matrix4<f64> {
        let values = self.values(time);
        let vector = |axes: &[usize], others: f64| match axes {
            &[axis] => Vector3::from_fn(|row, _| if row == axis { values[0] } else { others }),
            _ => Vector3::from_column_slice(&values),
        };
        let matrix = match &self.kind {
            OperationKind::Translate(axes) => Matrix4::new_translation(&vector(axes, 0.0)),
            OperationKind::Scale(axes) => Matrix4::new_nonuniform_scaling(&vector(axes, 1.0)),
            OperationKind::Rotate(axes) => {
                let turn =
                    |axis: usize| Rotation3::new(Vector3::ith(axis, vector(axes, 0.0)[axis].to_radians()));
                axes.iter().fold(Rotation3::identity(), |before, &axis| turn(axis) * before).to_homogeneous()
            }
            OperationKind::Orient => {
                let (from, to, share) = self.around(time);
                slerp(&quaternion(from), &quaternion(to), share).to_homogeneous()
            }
            // USD multiplies rows by matrices, so it lists what are columns here.
            OperationKind::Matrix => Matrix4::from_column_slice(&values),
        };
        if self.is_inverted { matrix.try_inverse().unwrap_or_else(Matrix4::identity) } else { matrix }
    }

    /// How far its angles change, in degrees.
    fn winding(&self, from: f64, to: f64) -> f64 {
        let OperationKind::Rotate(_) = self.kind else { return 0.0 };
        self.values(from).iter().zip(self.values(to)).map(|(a, b)| (a - b).abs()).sum()
    }
}

/// The values on either side of a time, and how far it is from the first to the second. There is at least one sample.
pub fn samples_around<T>(samples: &[(f64, T)], time: f64) -> (&T, &T, f64) {
    let after = samples.partition_point(|sample| sample.0 <= time);
    let [from, to] = [after.saturating_sub(1), after.min(samples.len() - 1)].map(|it| &samples[it]);
    (&from.1, &to.1, if to.0 > from.0 { (time - from.0) / (to.0 - from.0) } else { 0.0 })
}

fn slerp(from: &UnitQuaternion<f64>, to: &UnitQuaternion<f64>, share: f64) -> UnitQuaternion<f64> {
    from.try_slerp(to, share, 1e-12).unwrap_or(*from)
}

struct OperationStack {
    operations: Vec<Operation>,
    /// It takes the shear out of the operations' product.
    unshear: Matrix4<f64>,
    metres: f64,
}

impl OperationStack {
    fn matrix(&self, time: f64) -> Matrix4<f64> {
        self.operations.iter().fold(Matrix4::<f64>::identity(), |outer, it| outer * it.matrix(time))
            * self.unshear
    }

    fn at(&self, time: f64) -> Transform {
        Transform::from_matrix(&self.matrix(time))
    }

    /// Whether keys at two times say all that happens between them. A pivot, or Euler angles, bend the path.
    fn is_straight(&self, from: f64, to: f64) -> bool {
        let (a, b) = (self.at(from), self.at(to));
        let holds_at = |share: f64| {
            let blend = Transform {
                translation: a.translation.lerp(&b.translation, share),
                rotation: slerp(&a.rotation, &b.rotation, share),
                scale: a.scale.lerp(&b.scale, share),
            };
            let error = blend.matrix() - self.matrix(from + (to - from) * share);
            error.column(3).amax() * self.metres <= TOLERANCE
                && error.fixed_view::<3, 3>(0, 0).amax() <= TOLERANCE * blend.scale.amax()
        };
        self.operations.iter().all(|it| it.winding(from, to) <= 90.0) && holds_at(0.5) && holds_at(0.2)
    }

    /// Adds the times that are needed after `from`, up to `to`.
    fn halve(&self, [from, to]: [f64; 2], halvings: usize, times: &mut Vec<f64>) {
        if halvings == 0 || self.is_straight(from, to) {
            return times.push(to);
        }
        let middle = from.midpoint(to);
        self.halve([from, middle], halvings - 1, times);
        self.halve([middle, to], halvings - 1, times);
    }

    fn key_times(&self, stage: &UsdStage) -> Faulty<Vec<f64>> {
        let animated = || self.operations.iter().filter(|it| it.samples.len() > 1);
        let mut given = Vec::from_iter(animated().flat_map(|it| &it.samples).map(|sample| sample.0));
        given.sort_by(f64::total_cmp);
        given.dedup();
        // USD blends a matrix entry by entry, which shrinks what turns. Between frames, that is never meant.
        let halvings =
            if animated().any(|it| matches!(it.kind, OperationKind::Matrix)) { 0 } else { HALVINGS };
        let (fps, budget) = (stage.settings.frames.fps, &stage.composer.library.budget);
        let mut times = Vec::from_iter(given.first().copied());
        for &[from, to] in given.array_windows() {
            let (first, last) = ((from * fps + 1e-6).ceil(), (to * fps - 1e-6).floor());
            let frames =
                if first > last || self.is_straight(from, to) { 0 } else { (last - first + 1.0) as usize };
            budget.spend_keys(frames)?;
            for next in (0..frames).map(|frame| (first + frame as f64) / fps).chain([to]) {
                let before = times.len();
                self.halve([times[before - 1], next], halvings, &mut times);
                budget.spend_keys(times.len() - before)?;
            }
        }
        Ok(times)
    }
}

pub fn read(stage: &mut UsdStage, prim: &Prim) -> Faulty<PrimTransform> {
    let Some(order) = prim.value("xformOpOrder")? else { return Ok(PrimTransform::default()) };
    let reset = order.words().iter().rposition(|name| &**name == "!resetXformStack!");
    let names = &order.words()[reset.map_or(0, |place| place + 1)..];
    within_limit(names.len(), MOST_OPERATIONS, "operations in one transform")?;
    let mut operations = Vec::new();
    for name in names {
        let own = name.trim_start_matches("!invert!");
        if prim.has_spline(own) {
            stage.note("splines were ignored: export animation as time samples");
        }
        operations.extend(operation(prim, own, own.len() < name.len())?);
    }
    let has_operations = !operations.is_empty();
    let mut stack =
        OperationStack { operations, unshear: Matrix4::identity(), metres: stage.settings.metres };
    let first = stack.matrix(stage.settings.start());
    check_coordinates(&first)?;
    let first_turn = square_axes(&split_rigid(&first).1).map(|axes| axes.inverse());
    stack.unshear = first_turn.map_or(stack.unshear, |turn| turn.inverse().to_homogeneous());
    let times = stack.key_times(stage)?;
    let keys = Vec::from_iter(times.iter().map(|&time| stack.at(time)));
    keys.iter().try_for_each(|key| check_coordinates(&key.matrix()))?;
    let keyframes = Keyframes {
        translation: curve(&times, keys.iter().map(|key| key.translation)),
        rotation: curve(&times, keys.iter().map(|key| key.rotation.coords)),
        scale: curve(&times, keys.iter().map(|key| key.scale)),
    };
    let transform = stack.at(stage.settings.start());
    Ok(PrimTransform { transform, keyframes, first_turn, is_detached: reset.is_some(), has_operations })
}

/// `None` if it has no value, and so does nothing.
fn operation(prim: &Prim, name: &str, is_inverted: bool) -> Faulty<Option<Operation>> {
    let kind =
        OperationKind::named(name).ok_or_else(|| malformed!("{} is no transform operation", quoted(name)))?;
    let Some(attribute) = prim.attribute(name)? else { return Ok(None) };
    let samples = attribute.all()?;
    for (_, value) in &samples {
        ensure!(value.numbers().len() == kind.width(), "{} must be {} numbers", quoted(name), kind.width());
        check_coordinates(value.numbers())?;
    }
    Ok(Some(Operation { kind, is_inverted, samples }))
}

/// `None` if there are fewer than two times.
pub fn curve<const N: usize>(
    times: &[f64],
    values: impl Iterator<Item = SVector<f64, N>>,
) -> Option<Arc<Curve<N>>> {
    (times.len() > 1).then(|| Arc::new(Curve::linear(times.into(), values.collect())))
}
