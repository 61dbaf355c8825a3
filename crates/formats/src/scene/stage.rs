//! What is kept of a USD stage so that a take can be written as a layer over it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Keyframes, Transform};

#[derive(Default)]
pub(crate) struct StageSource {
    /// That of its first file, among `files`.
    pub path: String,
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub default_prim: Option<String>,
    /// The names of all prims at the top, read or not.
    pub top_prims: Vec<String>,
    /// One for each node.
    pub origins: Vec<NodeOrigin>,
    /// The variants that the shot chose: for a prim's path, each set's.
    pub variants: BTreeMap<String, BTreeMap<String, String>>,
    /// The paths of the prims that are instances.
    pub instances: BTreeSet<String>,
    /// For the node of each PointInstancer, all of its points, read or not.
    pub points: BTreeMap<usize, Vec<(Transform, Keyframes)>>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum NodeOrigin {
    Prim {
        path: String,
        /// A Scope has no transform.
        is_movable: bool,
        /// Whether it ignores the transforms above it. Its node is then a root.
        is_detached: bool,
    },
    /// This point of the PointInstancer above it.
    Point(usize),
    /// Part of a point's prototype, or half of a transform that shears.
    Part,
}

impl std::fmt::Debug for StageSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StageSource").field("path", &self.path).finish_non_exhaustive()
    }
}
