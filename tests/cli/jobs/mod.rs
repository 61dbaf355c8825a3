//! The jobs of the manual, each checked from the file that it exports.

mod phone;
mod revision;
mod sweets;
mod tumbles;

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

use crate::harness::Folder;

/// Each body's pose at each frame of an exported CSV file.
pub fn paths(folder: &Folder, file: &str) -> BTreeMap<String, Vec<Isometry3<f64>>> {
    let mut paths = BTreeMap::<String, Vec<_>>::new();
    for line in folder.read(file).lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let [x, y, z, qx, qy, qz, qw] = std::array::from_fn(|at| cells[3 + at].parse::<f64>().unwrap());
        let rotation = UnitQuaternion::new_unchecked(Quaternion::new(qw, qx, qy, qz));
        let pose = Isometry3::from_parts(Vector3::new(x, y, z).into(), rotation);
        paths.entry(cells[2].into()).or_default().push(pose);
    }
    paths
}
