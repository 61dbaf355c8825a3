//! Translation, rotation and scale.

use nalgebra::{Isometry3, Matrix3, Matrix4, Rotation3, UnitQuaternion, Vector3};

/// Axes count as square when the cosine between them is below this. Files hold single precision.
const SQUARE: f64 = 1e-5;

/// Scales, then turns, then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
    /// It may be uneven, negative or zero.
    pub scale: Vector3<f64>,
}

impl Default for Transform {
    fn default() -> Self {
        Isometry3::identity().into()
    }
}

impl From<Isometry3<f64>> for Transform {
    fn from(pose: Isometry3<f64>) -> Self {
        Self { translation: pose.translation.vector, rotation: pose.rotation, scale: Vector3::repeat(1.0) }
    }
}

impl Transform {
    pub fn matrix(&self) -> Matrix4<f64> {
        let linear = self.rotation.to_rotation_matrix().matrix() * Matrix3::from_diagonal(&self.scale);
        linear.to_homogeneous().append_translation(&self.translation)
    }

    /// The nearest transform to an affine matrix. It is exact unless the matrix shears. A mirror becomes a
    /// negative scale along X.
    pub fn from_matrix(matrix: &Matrix4<f64>) -> Self {
        let (pose, stretch) = split_rigid(matrix);
        Self { scale: stretch.diagonal(), ..pose.into() }
    }

    /// Whether a matrix takes right angles between the axes to right angles, as every transform's does.
    pub(crate) fn can_hold(linear: &Matrix3<f64>) -> bool {
        let gram = linear.transpose() * linear;
        let square =
            |(i, j): (usize, usize)| gram[(i, j)].abs() <= SQUARE * (gram[(i, i)] * gram[(j, j)]).sqrt();
        [(0, 1), (0, 2), (1, 2)].into_iter().all(square)
    }
}

/// An affine matrix without its translation.
pub(crate) fn linear(matrix: &Matrix4<f64>) -> Matrix3<f64> {
    matrix.fixed_view::<3, 3>(0, 0).into_owned()
}

/// If a matrix shears, the turn whose axes it keeps at right angles.
pub(crate) fn square_axes(matrix: &Matrix3<f64>) -> Option<UnitQuaternion<f64>> {
    let gram = (!Transform::can_hold(matrix)).then(|| matrix.transpose() * matrix)?;
    let axes = gram.try_symmetric_eigen(f64::EPSILON, 1000)?.eigenvectors;
    let rotation = Rotation3::from_matrix_unchecked(axes * axes.determinant().signum());
    Some(UnitQuaternion::from_rotation_matrix(&rotation))
}

/// Splits an affine matrix into a rigid pose and the stretch that comes before it: `matrix = pose * stretch`.
///
/// The pose's X lies along the matrix's, and its Y as near as it can. The stretch is diagonal unless the matrix
/// shears, and its X is negative if the matrix mirrors.
pub fn split_rigid(matrix: &Matrix4<f64>) -> (Isometry3<f64>, Matrix3<f64>) {
    let linear = linear(matrix);
    let [x, y, z] = [0, 1, 2].map(|axis| linear.column(axis).try_normalize(1e-150).unwrap_or_default());
    let sign = if x.dot(&y.cross(&z)) < 0.0 { -1.0 } else { 1.0 };
    // An axis that is scaled to nothing takes its direction from the others.
    let first = |tries: &[Vector3<f64>]| tries.iter().find_map(|v| v.try_normalize(1e-9));
    let x = first(&[x * sign, y.cross(&z)]).unwrap_or_else(Vector3::x);
    let across = [y, z.cross(&x), Vector3::y(), Vector3::z()].map(|v| v - x * x.dot(&v));
    let y = first(&across).unwrap_or_else(Vector3::y);
    let axes = Matrix3::from_columns(&[x, y, x.cross(&y)]);
    let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
    (Isometry3::from_parts(matrix.column(3).xyz().into(), rotation), axes.transpose() * linear)
}
